"""A participant's way through a study: their journal, their order, and their results."""

from __future__ import annotations

import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from aaf_desktop.files.places import data_folder, is_shipped
from aaf_desktop.files.writing import file_stem
from aaf_desktop.model.errors import AafError
from aaf_desktop.model.judgments import Verdict
from aaf_desktop.model.text_ids import fingerprint, text_key
from aaf_desktop.model.words import counted, shorten
from aaf_desktop.study.interview import Interview
from aaf_desktop.study.journal import Journal, JournalState, read_journal
from aaf_desktop.study.material import CLASSES, StudyText, groups_of, question_id, size_of
from aaf_desktop.study.questions import QuestionGroup, screens_of, shuffled
from aaf_desktop.study.results import Reply, StudyResults, TextReplies, save_results
from aaf_desktop.study.study_file import RESULTS_SUFFIX, Study

_VERDICTS = {verdict.value: verdict for verdict in Verdict}


def participant_key(participant: str) -> str:
    """The form in which ids are compared."""
    return text_key(participant).casefold()


def study_facts(study: Study) -> str:
    """The line under the title of the first page."""
    contact = f" Contact: {shorten(study.contact, 200)}" if study.contact else ""
    return f"{counted(len(study.texts), 'text')}, {size_of(study.texts)}.{contact}"


def journal_name(study: Study) -> str:
    """The id comes from a stranger's file, so only its hash goes into a path."""
    person = f"\n{study.person}" if study.people > 1 else ""
    return fingerprint(f"{study.id}\n{study.part}{person}", 16)


def _journals(study: Study, home: Path | None) -> Path:
    return (home or data_folder()) / "journals" / journal_name(study)


def journal_path(study: Study, participant: str, home: Path | None = None) -> Path:
    """`home` stands in for the user's data folder where that cannot be written."""
    return _journals(study, home) / f"{file_stem(participant_key(participant))}.jsonl"


@dataclass(frozen=True)
class UnfinishedAttempt:
    participant: str
    answers: int


def unfinished(study: Study, home: Path | None = None) -> list[UnfinishedAttempt]:
    """Who has begun this study on this computer and not finished it, the latest first."""
    found = []
    for path in _journals(study, home).glob("*.jsonl"):
        with suppress(AafError, OSError):  # it is explained when its owner gives their id
            state = read_journal(path)
            if "participant" in state.facts and not state.facts.get("finished"):
                begun = UnfinishedAttempt(str(state.facts["participant"]), len(state.answers))
                found.append((path.stat().st_mtime, begun))
    return [begun for _, begun in sorted(found, key=lambda pair: -pair[0])]


def take_part(
    study: Study, participant: str, replies: dict[str, str], home: Path | None = None
) -> Interview:
    """Begin or resume. `replies` to the questionnaire are added to the earlier ones."""
    if not participant_key(participant):
        raise AafError("please enter an id", remedy="Any name or code will do.")
    journal = Journal(journal_path(study, participant, home))
    try:
        given = {question: reply for question, reply in replies.items() if reply}
        journal.remember(
            participant=journal.state.facts.get("participant", text_key(participant)),
            questionnaire=_questionnaire(journal.state) | given,
        )
    except AafError:
        journal.close()
        raise
    # Lower case, and not `participant_key`, because the page's script cannot fold case.
    order = shuffled(study_screens(study), text_key(participant).lower())
    return Interview(order, CLASSES, journal)


def study_screens(study: Study) -> list[QuestionGroup]:
    """The screens are the same for everyone; their order, and that of their lines, is not."""
    return screens_of(shuffled(groups_of(study.texts, study.prompts), study.id))


def _questionnaire(state: JournalState) -> dict[str, str]:
    replies = state.facts.get("questionnaire")
    return {key: str(reply) for key, reply in replies.items()} if isinstance(replies, dict) else {}


def results_of(study: Study, state: JournalState) -> StudyResults:
    replies = _questionnaire(state)
    return StudyResults(
        study.id,
        study.title,
        str(state.facts.get("participant", "")),
        tuple(TextReplies(t.text, t.layers, _replies(t, state), t.id) for t in study.texts),
        {field.question: replies.get(field.question, "") for field in study.questionnaire},
        study.part,
        study.parts,
        study.keyed,
        study.person,
        study.coverage,
    )


def _replies(text: StudyText, state: JournalState) -> tuple[Reply, ...]:
    replies = []
    candidates = (candidate for rivals in text.sets for candidate in rivals.candidates)
    for key, candidate in zip(text.asked(), candidates, strict=True):
        name = question_id(key)
        answer = state.answers.get(name)
        verdict = _VERDICTS.get(answer.value or 0) if answer else None
        replies.append(
            Reply(
                key[1].layer,
                key[1].word,
                key[1].value,
                candidate.description,
                verdict,
                skipped=answer is not None and verdict is None,
                bulk=answer is not None and answer.bulk,
                seconds=answer.seconds if answer else None,
                note=state.notes.get(name, ""),
                after=key[1].after,
            )
        )
    return tuple(replies)


def results_stem(results: StudyResults) -> str:
    """How the name of a results file begins; the participant's id follows."""
    words = "-".join(re.findall(r"\w+", results.title.casefold()))[:30].strip("-")
    person = f"-person{results.person}" if results.person > 1 else ""
    part = f"-part{results.part}" if results.parts > 1 else ""
    return file_stem(f"{words or 'study'}-{fingerprint(results.study, 4)}{person}{part}")


def results_places(results: StudyResults, study_path: Path) -> list[Path]:
    """Where the results may go, best first: beside the study, or with the user's data."""
    study = results_stem(results)
    name = f"{study}-{file_stem(participant_key(results.participant))}{RESULTS_SUFFIX}"
    beside = [] if is_shipped(study_path) else [study_path.absolute().parent]
    return [folder / name for folder in (*beside, data_folder() / "results")]


def hand_in(results: StudyResults, study_path: Path) -> Path:
    """Save the results in the first place that takes them, and say which."""
    *preferred, last = results_places(results, study_path)
    for path in preferred:
        with suppress(AafError):
            save_results(results, path)
            return path
    save_results(results, last)
    return last
