"""A participant's way through a study: their journal, their order, and their results."""

from __future__ import annotations

import re
from contextlib import suppress
from pathlib import Path

from aaf_desktop.basics.errors import AafError
from aaf_desktop.basics.words import counted, shorten
from aaf_desktop.files.places import data_folder, is_shipped
from aaf_desktop.files.writing import file_stem, unused_path
from aaf_desktop.study.asking.interview import Interview
from aaf_desktop.study.asking.journal import AnyJournal, Journal, JournalState, read_journal
from aaf_desktop.study.material import CLASSES, StudyText, groups_of, question_id, size_of
from aaf_desktop.study.questions import QuestionGroup, screens_of, shuffled
from aaf_desktop.study.results import Reply, StudyResults, TextReplies, save_results
from aaf_desktop.study.study_file import RESULTS_SUFFIX, Study
from aaf_desktop.trees.gold.judgments import Verdict
from aaf_desktop.trees.text_ids import fingerprint, text_key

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


def journal_path(study: Study, participant: str, home: Path | None = None) -> Path:
    """`home` stands in for the user's data folder where that cannot be written."""
    folder = (home or data_folder()) / "journals" / journal_name(study)
    return folder / f"{file_stem(participant_key(participant))}.jsonl"


def has_begun(study: Study, participant: str, home: Path | None = None) -> bool:
    """Whether someone has used this id for this study on this computer."""
    with suppress(AafError, OSError):  # `take_part` explains what is wrong with the file
        return "participant" in read_journal(journal_path(study, participant, home)).facts
    return False


def take_part(
    study: Study, participant: str, replies: dict[str, str], home: Path | None = None
) -> Interview:
    """Begin or resume. `replies` to the questionnaire are added to the earlier ones."""
    if not participant_key(participant):
        raise AafError("please enter an id", remedy="Any name or code will do.")
    journal = Journal(journal_path(study, participant, home))
    try:
        given = {question: reply for question, reply in replies.items() if reply}
        if not journal.state.facts:
            journal.remember(results_files=[])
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


def hand_in(results: StudyResults, study_path: Path, journal: AnyJournal) -> Path:
    """Save the results in the first place that takes them, and say which."""
    *preferred, last = (_free_for(journal, path) for path in results_places(results, study_path))
    for path in preferred:
        with suppress(AafError):
            return save_results_of(journal, results, path)
    return save_results_of(journal, results, last)


def save_results_of(journal: AnyJournal, results: StudyResults, path: Path) -> Path:
    save_results(results, path)
    if (written := journal.state.facts.get("results_files")) is not None:
        with suppress(AafError):  # the next file would then get a number
            journal.remember(results_files=list(dict.fromkeys([*written, str(path.resolve())])))
    return path


def _free_for(journal: AnyJournal, path: Path) -> Path:
    """Someone who had the same id, and has removed their journal, keeps their results file."""
    written = journal.state.facts.get("results_files")
    if written is None:  # a journal from when the file under its id could only be its own
        return path
    numbered = (file for file in map(Path, written) if file.parent == path.resolve().parent)
    return next((file for file in numbered if file.stem.startswith(path.stem)), unused_path(path))
