"""Where a batch's work runs: in this process, in spawned workers, or on a Dask cluster."""

from __future__ import annotations

import queue
import tempfile
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any, Protocol

from aaf_desktop.basics.errors import AafError, Cancelled
from aaf_desktop.basics.progress import Progress
from aaf_desktop.exploring.batches.cluster import Cluster
from aaf_desktop.exploring.batches.worker import Worker
from aaf_desktop.exploring.calls.ledger import FileLedger, Ledger, MemoryLedger

BatchWork = Callable[..., Any]
"""Called with the keyword `progress`."""

_SPARE_LANES = 64


class Executor(Protocol):
    """Each of its `workers` has as many texts in hand as it has `lanes`."""

    workers: int
    lanes: int
    shares_disk: bool

    @property
    def ledger(self) -> Ledger: ...

    def submit(self, work: BatchWork, progress: Progress, *, aside: bool = False) -> Future[Any]:
        """`progress` may be called from another thread, or never.

        Work that is not done `aside` has a worker's main thread, where a user's module is loaded.
        """

    def close(self) -> None:
        """Stop whatever is still running."""


def open_executor(
    workers: int = 1, scheduler: str | None = None, *, isolated: bool = False, concurrency: int = 1
) -> Executor:
    """With `isolated`, even a single worker is a process of its own, whose crash we outlive."""
    if scheduler:
        return Cluster(scheduler)
    # More texts than calls, so that no call waits while a text is being saved.
    calls = concurrency // workers
    lanes = calls + min(2 * calls, _SPARE_LANES) if calls > 1 else 1
    return WorkerPool(workers, lanes) if workers > 1 or isolated else InProcess(lanes)


class _Lanes:
    """A thread for each text in hand, whose progress cancels it once the executor closes."""

    shares_disk = True

    def __init__(self, workers: int, lanes: int) -> None:
        self.workers, self.lanes = workers, lanes
        self._threads = ThreadPoolExecutor(workers * lanes, "text")
        self._closing = False

    def _in_a_lane(self, work: BatchWork, progress: Progress) -> Future[Any]:
        def report(message: str, done: int = 0, total: int = 0) -> None:
            if self._closing:
                raise Cancelled
            progress(message, done, total)

        return self._threads.submit(work, progress=report)

    def close(self) -> None:
        self._closing = True
        self._threads.shutdown(cancel_futures=True)


class InProcess(_Lanes):
    def __init__(self, lanes: int) -> None:
        super().__init__(1, lanes)
        self.ledger = MemoryLedger()

    def submit(self, work: BatchWork, progress: Progress, *, aside: bool = False) -> Future[Any]:
        if aside:
            return self._in_a_lane(work, progress)
        future: Future[Any] = Future()
        try:
            future.set_result(work(progress=progress))
        except AafError as error:
            future.set_exception(error)
        return future


class WorkerPool(_Lanes):
    """Unlike the standard pool, it survives a killed worker, which fails only its own work."""

    def __init__(self, workers: int, lanes: int) -> None:
        super().__init__(workers, lanes)
        self._folder = tempfile.TemporaryDirectory(prefix="aaf-")
        self.ledger = FileLedger(Path(self._folder.name) / "spent")
        self.ledger.path.touch()
        self._all = [Worker(one_thread=workers > 1) for _ in range(workers)]
        self._free: queue.SimpleQueue[Worker] = queue.SimpleQueue()
        for worker in self._all * lanes:
            self._free.put(worker)

    def submit(self, work: BatchWork, progress: Progress, *, aside: bool = False) -> Future[Any]:
        def call(progress: Progress) -> Any:
            worker = self._free.get()
            try:
                return worker.call(work, progress, aside=aside)
            finally:
                self._free.put(worker)

        return self._in_a_lane(call, progress)

    def close(self) -> None:
        super().close()
        with ThreadPoolExecutor(self.workers) as closing:
            list(closing.map(Worker.close, self._all))
        self._folder.cleanup()
