"""Keeps the findings in step with the data, the criterion and the rating, in the background."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from aaf_desktop.basics.errors import AafError
from aaf_desktop.gui.jobs import MANY_PATHS, Job, JobRunner, Work, after_painting
from aaf_desktop.window_state.criterion_choice import CriterionChoice

if TYPE_CHECKING:
    from aaf_desktop.ratings.rating import Rating
    from aaf_desktop.trees.dataset import Dataset
    from aaf_desktop.window_state.findings import Findings

_KEY = "findings"
_TEXTS_MEASURED_QUICKLY = 10_000


class LiveFindings(QObject):
    """`latest` stays while its successor is worked out, unless it is about other runs.

    `problem` says why there is none, if none is on its way.
    """

    changed = Signal()

    def __init__(self, jobs: JobRunner) -> None:
        super().__init__(jobs)
        self.latest: Findings | None = None
        self.problem = ""
        self._jobs = jobs
        self._job: Job | None = None
        self._asked: tuple[Dataset, CriterionChoice, Rating] | None = None
        self._is_amending = False
        self._has_newer_gold = False
        jobs.changed.connect(self._notice_cancelling)

    @property
    def is_pending(self) -> bool:
        return self._job is not None

    @property
    def is_measuring_all(self) -> bool:
        """Whether `latest` may be by another criterion or rating than the one asked for."""
        return self.is_pending and not self._is_amending

    def clear(self) -> None:
        self._jobs.cancel(_KEY)
        self._job, self._asked, self.latest, self.problem = None, None, None, ""
        self.changed.emit()

    def measure(self, dataset: Dataset, choice: CriterionChoice, rating: Rating) -> None:
        self._asked = dataset, choice, rating
        if self.latest and self.latest.diagnosis.dataset.blocks is not dataset.blocks:
            self.latest = None
        self.measure_again()

    def measure_again(self) -> None:
        if self._asked:
            self._start(is_amending=False)
            self.changed.emit()

    def note_judged(self, dataset: Dataset) -> None:
        """Some text has other gold now. A measuring that is under way goes on, and is amended."""
        if self._asked:
            self._asked, self._has_newer_gold = (dataset, *self._asked[1:]), True
            if not self.is_pending:
                self._start(is_amending=self.latest is not None)

    def _would_slow_painting(self) -> bool:
        """Many texts do so while they are first shown, and a large run whenever it is measured."""
        assert self._asked
        dataset = self._asked[0]
        if len(dataset) > _TEXTS_MEASURED_QUICKLY:
            return self.latest is None
        return max(dataset.path_counts, default=0) > MANY_PATHS

    def _start(self, *, is_amending: bool) -> None:
        from aaf_desktop.window_state.findings import find

        assert self._asked
        work: Work = partial(find, *self._asked, self.latest)
        if self._would_slow_painting():
            work = after_painting(work)
        self._is_amending, self._has_newer_gold, self.problem = is_amending, False, ""
        self._job = None
        self._job = self._jobs.start("Measuring", work, self._arrive, failed=self._fail, key=_KEY)

    def _arrive(self, findings: Findings) -> None:
        self._job, self.latest = None, findings
        if self._has_newer_gold:
            self._start(is_amending=True)
        self.changed.emit()

    def _fail(self, error: BaseException) -> None:
        self._give_up(str(error))
        if not isinstance(error, AafError):
            self._jobs.failed.emit(error)

    def _notice_cancelling(self) -> None:
        if self._job and self._job not in self._jobs.running:
            self._give_up("Measuring was cancelled.")

    def _give_up(self, problem: str) -> None:
        self._job, self.latest, self.problem = None, None, problem
        self.changed.emit()
