"""Where a batch's work runs: in this process, in spawned workers, or on a Dask cluster."""

from __future__ import annotations

import queue
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, Protocol

from aaf_desktop.engine.worker import Worker
from aaf_desktop.model.errors import AafError, Cancelled
from aaf_desktop.model.progress import Progress, quiet

Work = Callable[..., Any]
"""Called with the keyword `progress`."""

_CONNECT_SECONDS = 10


class Executor(Protocol):
    @property
    def workers(self) -> int: ...

    @property
    def shares_disk(self) -> bool: ...

    def submit(self, work: Work, progress: Progress) -> Future[Any]:
        """`progress` may be called from another thread, or never."""

    def close(self) -> None:
        """Stop whatever is still running."""


def open_executor(workers: int = 1, scheduler: str | None = None) -> Executor:
    if scheduler:
        return Cluster(scheduler)
    return Processes(workers) if workers > 1 else Here()


class Here:
    workers = 1
    shares_disk = True

    def submit(self, work: Work, progress: Progress) -> Future[Any]:
        future: Future[Any] = Future()
        try:
            future.set_result(work(progress=progress))
        except AafError as error:
            future.set_exception(error)
        return future

    def close(self) -> None:
        pass


class Processes:
    """Unlike the standard pool, it survives a killed worker, which fails only its own work."""

    shares_disk = True

    def __init__(self, workers: int) -> None:
        self.workers = workers
        self._threads = ThreadPoolExecutor(workers)
        self._idle: queue.SimpleQueue[Worker] = queue.SimpleQueue()
        self._closing = False
        for _ in range(workers):
            self._idle.put(Worker(one_thread=True))

    def submit(self, work: Work, progress: Progress) -> Future[Any]:
        def report(message: str, done: int = 0, total: int = 0) -> None:
            if self._closing:
                raise Cancelled
            progress(message, done, total)

        def call() -> Any:
            worker = self._idle.get()
            try:
                return worker.call(work, report)
            finally:
                self._idle.put(worker)

        return self._threads.submit(call)

    def close(self) -> None:
        self._closing = True
        self._threads.shutdown(cancel_futures=True)
        idle = [self._idle.get() for _ in range(self.workers)]
        with ThreadPoolExecutor(self.workers) as closing:
            list(closing.map(Worker.close, idle))


class Cluster:
    shares_disk = False

    def __init__(self, address: str) -> None:
        try:
            from distributed import Client
        except ImportError:
            remedy = 'Install it with: pip install ".[cluster]"'
            raise AafError('a scheduler needs the "cluster" extra', remedy=remedy) from None
        try:
            self._client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise AafError(f'the scheduler at "{address}" cannot be reached ({error})') from None
        self.workers: int = sum(self._client.nthreads().values())
        if not self.workers:
            self._client.close()
            raise AafError(f'the scheduler at "{address}" has no workers', remedy="Start one.")
        self._executor = self._client.get_executor(pure=False)

    def submit(self, work: Work, progress: Progress) -> Future[Any]:
        future: Future[Any] = self._executor.submit(work, progress=quiet)
        return future

    def close(self) -> None:
        self._executor.shutdown(wait=False)
        self._client.close()
