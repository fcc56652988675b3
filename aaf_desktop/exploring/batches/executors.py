"""Where a batch's work runs: in this process, in spawned workers, or on a Dask cluster."""

from __future__ import annotations

import queue
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, Protocol

from aaf_desktop.basics.errors import AafError, Cancelled
from aaf_desktop.basics.progress import Progress
from aaf_desktop.exploring.batches.cluster import Cluster
from aaf_desktop.exploring.batches.worker import Worker, WorkerEnded

BatchWork = Callable[..., Any]
"""Called with the keyword `progress`."""


class Executor(Protocol):
    @property
    def workers(self) -> int: ...

    @property
    def shares_disk(self) -> bool: ...

    def submit(self, work: BatchWork, progress: Progress) -> Future[Any]:
        """`progress` may be called from another thread, or never."""

    def close(self) -> None:
        """Stop whatever is still running."""


def open_executor(
    workers: int = 1, scheduler: str | None = None, *, isolated: bool = False, restart: bool = True
) -> Executor:
    """With `isolated`, even a single worker is a process of its own, whose crash we outlive."""
    if scheduler:
        return Cluster(scheduler)
    return WorkerPool(workers, restart) if workers > 1 or isolated else InProcess()


class InProcess:
    workers = 1
    shares_disk = True

    def submit(self, work: BatchWork, progress: Progress) -> Future[Any]:
        future: Future[Any] = Future()
        try:
            future.set_result(work(progress=progress))
        except AafError as error:
            future.set_exception(error)
        return future

    def close(self) -> None:
        pass


class WorkerPool:
    """Unlike the standard pool, it survives a killed worker, which fails only its own work.

    Without `restart`, it fails all later work too: a new worker would count calls from 0 again.
    """

    shares_disk = True

    def __init__(self, workers: int, restart: bool = True) -> None:
        self.workers = workers
        self._restart, self._has_lost_one = restart, False
        self._threads = ThreadPoolExecutor(workers)
        self._idle: queue.SimpleQueue[Worker] = queue.SimpleQueue()
        self._closing = False
        for _ in range(workers):
            self._idle.put(Worker(one_thread=workers > 1))

    def submit(self, work: BatchWork, progress: Progress) -> Future[Any]:
        def report(message: str, done: int = 0, total: int = 0) -> None:
            if self._closing:
                raise Cancelled
            progress(message, done, total)

        def call() -> Any:
            if self._has_lost_one and not self._restart:
                cause = "the worker that counted the calls has ended, so no more are made"
                raise AafError(cause, remedy="Repeat the command without the text that ended it.")
            worker = self._idle.get()
            try:
                return worker.call(work, report)
            except WorkerEnded:
                self._has_lost_one = True
                raise
            finally:
                self._idle.put(worker)

        return self._threads.submit(call)

    def close(self) -> None:
        self._closing = True
        self._threads.shutdown(cancel_futures=True)
        idle = [self._idle.get() for _ in range(self.workers)]
        with ThreadPoolExecutor(self.workers) as closing:
            list(closing.map(Worker.close, idle))
