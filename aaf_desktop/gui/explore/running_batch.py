"""A batch that the window runs: its runs are opened as they are finished."""

from __future__ import annotations

import time
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal

from aaf_desktop.agents.batch_request import BatchRequest
from aaf_desktop.basics.errors import AafError
from aaf_desktop.basics.words import shorten
from aaf_desktop.exploring.batches.batch import FailedText, explore_batch, log_failure, shortfall
from aaf_desktop.exploring.batches.tasks import FinishedText
from aaf_desktop.gui.loading import open_runs
from aaf_desktop.gui.workspace import Workspace
from aaf_desktop.stores.runs.run_files import runs_saved_since

_LOOK_MILLISECONDS = 1500


class RunningBatch(QObject):
    ended = Signal(bool)
    """Whether every text was tried, so that there is nothing to resume."""

    def __init__(self, workspace: Workspace, request: BatchRequest) -> None:
        texts = request.texts()
        if not texts:
            raise AafError("type a sentence, or choose a file of texts")
        self._folder = Path(request.folder)
        work = partial(
            explore_batch,
            texts,
            request.source(),
            request.plan(),
            self._folder,
            calls=request.calls(),
            on_failure=log_failure,
        )
        work = partial(work, workers=request.workers, resume=bool(request.file), top=1)
        super().__init__(workspace)
        self._workspace, self._began = workspace, time.time()
        self._shown: set[Path] = set()
        self._is_complete = False
        title = (
            f"Exploring {Path(request.file).name if request.file else shorten(texts[0].text, 40)}"
        )
        self._job = workspace.jobs.start(
            title, work, self._show_outcomes, process=True, brings_data=True
        )
        self._timer = QTimer(self, interval=_LOOK_MILLISECONDS)
        self._timer.timeout.connect(self._look)
        workspace.jobs.changed.connect(self._notice_the_end)
        if len(texts) > 1:
            self._timer.start()

    def _look(self) -> None:
        """Only while nothing else is being opened or measured, so that work never piles up."""
        jobs = self._workspace.jobs
        if all(job.is_costly for job in jobs.running):
            jobs.start(
                "Looking for new runs",
                lambda progress: runs_saved_since(self._folder, self._began),
                self._show_new,
                key=f"new runs {id(self)}",
            )

    def _show_new(self, files: Sequence[Path]) -> None:
        if new := [file for file in files if file not in self._shown]:
            self._open(new)

    def _open(self, files: Sequence[Path]) -> None:
        open_runs(self._workspace, files, select=not self._shown)
        self._shown.update(files)

    def _show_outcomes(self, outcomes: Sequence[FinishedText | FailedText]) -> None:
        workspace = self._workspace
        failed = [own for own in outcomes if isinstance(own, FailedText)]
        self._is_complete = not any(failure.is_still_to_do for failure in failed)
        files = [own.path for own in outcomes if isinstance(own, FinishedText) and own.path]
        if files:
            # One at least is opened now, since the gold beside them is complete only at the end.
            self._open([file for file in files[:-1] if file not in self._shown] + files[-1:])
            if len(files) > 1:
                workspace.opened.emit([self._folder])
            workspace.said.emit(f"Saved in {files[0] if len(files) == 1 else self._folder}")
        if undone := shortfall(outcomes):
            causes = [x.error for x in failed if not x.is_still_to_do and x.error is not undone]
            workspace.jobs.failed.emit(AafError(" ".join(map(str, [undone, *causes[:3]]))))

    def _notice_the_end(self) -> None:
        jobs = self._workspace.jobs
        if self._job not in jobs.running:
            self._timer.stop()
            jobs.changed.disconnect(self._notice_the_end)
            jobs.cancel(f"new runs {id(self)}")
            self.ended.emit(self._is_complete)
            self.deleteLater()
