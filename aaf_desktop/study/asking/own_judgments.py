"""Classifying open runs oneself: the answers go into the data set's own judgments."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from aaf_desktop.basics.errors import AafError
from aaf_desktop.basics.progress import Progress, quiet
from aaf_desktop.files.places import data_folder
from aaf_desktop.stores.gold.judgment_forms import judgments_path
from aaf_desktop.stores.store import names_dataset_file, store_judgments, store_of
from aaf_desktop.study.asking.interview import EarlierAnswer, Interview
from aaf_desktop.study.asking.journal import Journal, JournalEvent
from aaf_desktop.study.making.pool import pool_runs
from aaf_desktop.study.material import CLASSES, HypothesisKey, groups_of, question_id
from aaf_desktop.study.media import folders_near
from aaf_desktop.study.questions import QuestionGroup, shuffled
from aaf_desktop.trees.annotations import Note
from aaf_desktop.trees.dataset import Dataset
from aaf_desktop.trees.gold.judgments import (
    Judgment,
    JudgmentChanges,
    Judgments,
    Subject,
    Verdict,
    judged_subject,
    key_of,
)
from aaf_desktop.trees.run import Run
from aaf_desktop.trees.text_ids import TextId, TextKey, fingerprint, words_of
from aaf_desktop.views.annotating import notes_on_texts

ORIGIN = "Some classes were given by one person in the wizard."


@dataclass(frozen=True)
class ClassifyTask:
    """`keys` says what each question id stands for, and `earlier` what the gold says of it."""

    dataset: Dataset
    groups: Sequence[QuestionGroup]
    keys: Mapping[str, HypothesisKey]
    earlier: Mapping[str, EarlierAnswer]
    journal: Path


def prepare_task(
    dataset: Dataset, *, only_unjudged: bool, progress: Progress = quiet
) -> ClassifyTask:
    journal = _journal_path(dataset)  # which refuses runs that have no place for judgments
    gold: dict[TextKey, dict[Subject, EarlierAnswer]] = defaultdict(dict)
    references_by_model = _references_are_model_labelled(dataset.judgments)

    def noting_gold() -> Iterator[Run]:
        for run in dataset:
            known = gold[key_of(run)]
            for about, verdict in dataset.verdicts(run).items():
                known[about] = EarlierAnswer(verdict, references_by_model, is_reference=True)
            for about, judgment in dataset.judgments.with_origins(key_of(run)).items():
                known[about] = EarlierAnswer(judgment.verdict, judgment.model_labelled)
            yield run

    pool = pool_runs(noting_gold(), progress=progress)
    if not any(text.sets for text in pool.texts):
        raise AafError("there are no hypotheses to classify", remedy="Open a run that has some.")
    keys, earlier = {}, {}
    for key in (key for text in pool.texts for key in text.asked()):
        keys[question_id(key)] = key
        if judged := judged_subject(gold[key[0]], key[1]):
            earlier[question_id(key)] = gold[key[0]][judged]
    texts = pool.texts
    if only_unjudged:
        texts = [text.narrowed(lambda key: question_id(key) not in earlier) for text in texts]
    folders = folders_near(block.file for block in dataset.blocks if block.file)
    groups = [
        group
        for text in texts
        for group in shuffled(groups_of([pool.with_found_media(text, folders)], pool.prompts), "")
    ]
    if not groups:
        raise AafError("every hypothesis of these runs is already judged")
    return ClassifyTask(dataset, groups, keys, earlier, journal)


def _references_are_model_labelled(judgments: Judgments) -> bool:
    """References have no origins, so they are meant by a mark that no judgment accounts for."""
    origins = (own for text in judgments.by_text for own in judgments.with_origins(text).values())
    return judgments.model_labelled and not any(own.model_labelled for own in origins)


def _journal_path(dataset: Dataset) -> Path:
    """One journal for each place where judgments are kept."""
    first = dataset.blocks[0]
    place = store_of(first).path
    if first.file and not names_dataset_file(place):
        place = judgments_path(first.file)
    return data_folder() / "journals" / f"{fingerprint(str(place.resolve()), 16)}.jsonl"


class OwnJudgments:
    """An interview whose journal keeps each answer until it is stored with the runs.

    Only what the person answers is stored as theirs. Undoing an answer puts back what it had
    replaced, with that judgment's own origin.
    """

    def __init__(self, task: ClassifyTask) -> None:
        self._dataset = task.dataset
        self._stored: dict[str, int] = {}
        self._stored_notes: dict[str, str] = {}
        self._replaced: dict[tuple[int, Subject], Judgment | None] = {}
        self._positions: dict[TextKey, list[int]] = defaultdict(list)
        for position, text in enumerate(k for block in task.dataset.blocks for k in block.keys):
            self._positions[text].append(position)
        journal = Journal(task.journal)
        self._keys = dict(task.keys)
        if journal.state.answers:  # perhaps from when every text was known by its words
            by_words = {question_id((words_of(t), s)): (t, s) for t, s in task.keys.values()}
            self._keys = by_words | self._keys
        self.interview = Interview(task.groups, CLASSES, journal, earlier=task.earlier)

    def store(self) -> JudgmentChanges:
        """Write what has changed since the last call, and return the change to the gold in use.

        That gold may have come from elsewhere, so an undo differs from what the store gets back.
        """
        answers = self.interview.state.answers
        now = {name: a.value for name, a in answers.items() if name in self._keys and a.value}
        changes: dict[int, dict[Subject, Judgment | None]] = defaultdict(dict)
        in_use: dict[TextKey, dict[Subject, Verdict | Judgment | None]] = defaultdict(dict)
        for name in (
            name for name in now | self._stored if now.get(name) != self._stored.get(name)
        ):
            text, about = self._keys[name]
            own = Judgment(Verdict(now[name]), "person") if name in now else None
            in_use[text][about] = own or self._dataset.judgments.by_text.get(text, {}).get(about)
            for position in self._positions[text]:
                changes[position][about] = own or self._replaced[position, about]
        for position, before in store_judgments(self._dataset, changes, ORIGIN).items():
            for about, judgment in before.items():
                self._replaced.setdefault((position, about), judgment)
        self._stored = now
        return in_use

    def new_notes(self) -> list[tuple[TextId, Note]]:
        """Those that the journal has and the data set may lack. An erased one is empty."""
        notes: dict[TextKey, list[Note]] = defaultdict(list)
        for name, text in self.interview.state.notes.items():
            if name in self._keys and text != self._stored_notes.get(name, ""):
                key, about = self._keys[name]
                notes[key].append(Note(text, about.anywhere))
        return notes_on_texts(self._dataset, notes)

    def mark_notes_stored(self) -> None:
        self._stored_notes = {x: text for x, text in self.interview.state.notes.items() if text}

    def settle(self) -> None:
        """Let the journal forget what is stored, so that it never overrules a later change."""
        if self._stored:
            self.interview.journal.record(JournalEvent("settle", tuple(self._stored)))
            self._stored = {}
        if noted := tuple(name for name in self._stored_notes if name in self._keys):
            self.interview.journal.record(JournalEvent("note", noted))
            self._stored_notes = {}
