"""Classifying open runs oneself: the answers extend the judgments that lie beside the runs."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from aaf_desktop.engine.opening import OpenRun
from aaf_desktop.files.judgments import judgments_path, update_judgments
from aaf_desktop.files.places import data_folder
from aaf_desktop.files.writing import fingerprint
from aaf_desktop.model.errors import AafError
from aaf_desktop.model.judgments import Judgments, Subject, Verdict, text_key, verdict_of
from aaf_desktop.model.progress import Progress, quiet
from aaf_desktop.study.interview import EarlierAnswer, Interview
from aaf_desktop.study.journal import Journal, JournalEvent
from aaf_desktop.study.material import CLASSES, HypothesisKey, groups_of, question_id
from aaf_desktop.study.pool import pool_runs
from aaf_desktop.study.questions import QuestionGroup, shuffled

ORIGIN = "Classified by one person in the wizard."

VerdictChanges = dict[str, dict[Subject, Verdict | None]]


@dataclass(frozen=True)
class ClassifyTask:
    """`keys` says what each question id stands for, and `before` how things stood."""

    runs: Sequence[OpenRun]
    groups: Sequence[QuestionGroup]
    keys: dict[str, HypothesisKey]
    before: Judgments


def prepare_task(
    runs: Sequence[OpenRun], before: Judgments, *, only_unjudged: bool, progress: Progress = quiet
) -> ClassifyTask:
    texts = pool_runs((opened.run for opened in runs), progress=progress).texts
    if not any(text.sets for text in texts):
        raise AafError("there are no hypotheses to classify", remedy="Open a run that has some.")
    if only_unjudged:
        texts = [
            t.narrowed(lambda key: verdict_of(before.of(key[0]), key[1]) is None) for t in texts
        ]
    keys = {question_id(key): key for text in texts for key in text.asked()}
    if not keys:
        raise AafError("every hypothesis of these runs is already judged")
    groups = [group for text in texts for group in shuffled(groups_of([text], {}), "")]
    return ClassifyTask(runs, groups, keys, before)


class OwnJudgments:
    """A sitting whose journal keeps each answer until it is stored beside the runs."""

    def __init__(self, task: ClassifyTask) -> None:
        self._task = task
        self._stored: dict[str, int] = {}
        place = str(judgments_path(task.runs[0].path).resolve())
        journal = Journal(data_folder() / "journals" / f"{fingerprint(place, 16)}.jsonl")
        given = {
            name: EarlierAnswer(int(verdict))
            for name, (text, about) in task.keys.items()
            if (verdict := verdict_of(task.before.of(text), about))
        }
        self.interview = Interview(task.groups, CLASSES, journal, earlier=given)

    def store(self) -> VerdictChanges:
        """Write what has changed since the last call, and return it."""
        task, answers = self._task, self.interview.state.answers
        now = {name: a.value for name, a in answers.items() if name in task.keys and a.value}
        changes: VerdictChanges = defaultdict(dict)
        for name in [*now, *self._stored]:
            if now.get(name) != self._stored.get(name):
                text, about = task.keys[name]
                verdict = Verdict(now[name]) if name in now else task.before.of(text).get(about)
                changes[text][about] = verdict
        files: dict[Path, tuple[Path, VerdictChanges]] = {}
        for opened in task.runs:
            if (text := text_key(opened.run.text)) in changes:
                _, own = files.setdefault(judgments_path(opened.path), (opened.path, {}))
                own[text] = changes[text]
        for run_path, own in files.values():
            update_judgments(run_path, own, ORIGIN)
        self._stored = now
        return changes

    def settle(self) -> None:
        """Let the journal forget what is stored, so that it never overrules a later change."""
        if self._stored:
            self.interview.journal.record(JournalEvent("settle", tuple(self._stored)))
            self._stored = {}
