"""The one job runner: a thread per job, with progress, cancel and errors."""

from __future__ import annotations

import re
import threading
import time
from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QObject, Qt, Signal

from aaf_desktop.basics.errors import Cancelled
from aaf_desktop.basics.progress import Progress, give_way, right_of_way

Work = Callable[..., Any]
"""Called with the keyword `progress`."""

_FIGURES = re.compile(r"[0-9][0-9,.]*")
_STEPS_KEPT = 20
_HEAD_START_SECONDS = 0.4
MANY_PATHS = 20_000
"""Measuring a run with more paths than this keeps the interpreter busy for long."""


def after_painting(work: Work) -> Work:
    """For long work in Python. Sharing the interpreter with it, the window would take twice as
    long to show the change that started it."""

    def delayed(progress: Progress) -> Any:
        time.sleep(_HEAD_START_SECONDS)
        progress("Starting")
        return work(progress=progress)

    return delayed


class Job:
    """`state` is the latest message, done and total, and `steps` the last message of each step.

    Nobody would lose a job that `is_costly` without being asked. One that `brings_data` ends with
    something to show.
    """

    def __init__(
        self,
        title: str,
        key: str | None,
        done: Callable[[Any], object] | None,
        failed: Callable[[BaseException], object] | None,
    ) -> None:
        self.title, self.key = title, key
        self.done, self.failed = done, failed
        self.state = ("", 0, 0)
        self.steps: list[str] = []
        self.began = time.monotonic()
        self.cancelled = self.is_costly = self.brings_data = False
        self.thread: threading.Thread | None = None

    def cancel(self) -> None:
        """No callback comes after this."""
        self.cancelled = True

    def report(self, message: str, done: int = 0, total: int = 0) -> None:
        give_way()
        if self.cancelled:
            raise Cancelled
        if message != self.state[0]:
            goes_on = _FIGURES.sub("", message) == _FIGURES.sub("", self.state[0])
            self.steps = [*(self.steps[:-1] if goes_on else self.steps[-_STEPS_KEPT:]), message]
        self.state = (message, done, total)


class JobRunner(QObject):
    changed = Signal()
    """A job began or ended."""
    failed = Signal(object)
    """The error of a job that has no handler of its own."""
    _ended = Signal(object, object, object)

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.running: list[Job] = []
        self._ended.connect(self._finish, Qt.ConnectionType.QueuedConnection)

    def start(
        self,
        title: str,
        work: Work,
        done: Callable[[Any], object] | None = None,
        *,
        failed: Callable[[BaseException], object] | None = None,
        process: bool = False,
        key: str | None = None,
        is_costly: bool = False,
        brings_data: bool = False,
    ) -> Job:
        """Run `work` in the background, then `done` or `failed` in the window's thread.

        Work that keeps Python busy for long needs a `process`, or it would starve the window;
        it and its result must then be picklable. A job replaces the running one of its `key`.
        """
        if key:
            self.cancel(key)
        job = Job(title, key, done, failed)
        job.is_costly, job.brings_data = is_costly or process, brings_data
        job.thread = threading.Thread(target=self._run, args=(job, work, process), name=title)
        self.running.append(job)
        job.thread.start()
        self.changed.emit()
        return job

    def cancel(self, key: str) -> None:
        for job in self.running:
            if job.key == key:
                job.cancel()

    def shut_down(self) -> None:
        """Cancel all jobs and wait for them."""
        for job in self.running:
            job.cancel()
        for job in self.running:
            if job.thread:
                job.thread.join()

    def _run(self, job: Job, work: Work, process: bool) -> None:
        try:
            if process:
                from aaf_desktop.exploring.batches.worker import Worker

                with Worker() as worker:
                    result = worker.call(work, job.report)
            else:
                result = work(progress=job.report)
        except BaseException as error:
            self._ended.emit(job, None, error)
        else:
            self._ended.emit(job, [result], None)  # in a list, or Qt would convert it

    def _finish(self, job: Job, result: list[Any], error: BaseException | None) -> None:
        if job.thread:
            job.thread.join()
        self.running.remove(job)
        try:
            if job.cancelled:
                return
            if error is not None:
                (job.failed or self.failed.emit)(error)
            elif job.done:
                with right_of_way():
                    job.done(result[0])
        finally:
            self.changed.emit()
