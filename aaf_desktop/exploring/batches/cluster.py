"""A batch's work on a Dask cluster."""

from __future__ import annotations

import logging
import threading
import time
import uuid
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import astuple
from typing import Any

from aaf_desktop.basics.errors import AafError, Cancelled
from aaf_desktop.basics.progress import Progress, quiet
from aaf_desktop.exploring.batches.worker import notices_to
from aaf_desktop.exploring.calls.ledger import Totals

_CONNECT_SECONDS = 10
_RESTART_SECONDS = 15.0  # time for Dask to replace a dead worker
_POLL_SECONDS = 0.5

_log = logging.getLogger(__name__)


class Cluster:
    """Work that ends its worker fails, and is not run again: its agents may be paid for."""

    shares_disk, lanes = False, 1

    def __init__(self, address: str) -> None:
        try:
            from distributed import Client
        except ImportError:
            remedy = "Install it with: python -m pip install distributed"
            raise AafError("a scheduler needs Dask distributed", remedy=remedy) from None
        try:
            self._client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise AafError(f'the scheduler at "{address}" cannot be reached ({error})') from None
        self.workers: int = sum(self._client.nthreads().values())
        if not self.workers:
            self._client.close()
            raise AafError(f'the scheduler at "{address}" has no workers', remedy="Start one.")
        self._address = address
        self.ledger = _ClusterLedger(f"aaf-{uuid.uuid4().hex}", self._client)
        self._threads = ThreadPoolExecutor(self.workers)
        self._empty_since: float | None = None
        self._closing = False

    def submit(
        self, work: Callable[..., Any], progress: Progress, *, aside: bool = False
    ) -> Future[Any]:
        return self._threads.submit(self._call, work)

    def _call(self, work: Callable[..., Any]) -> Any:
        from distributed import Event

        if self._empty_since is not None:
            self._check_workers()
        begun = Event(f"aaf-{uuid.uuid4().hex}", self._client)
        remote = self._client.submit(_once, work, begun.name, pure=False)
        ended = threading.Event()
        remote.add_done_callback(lambda _: ended.set())
        try:
            while not ended.wait(_POLL_SECONDS):
                if self._closing:
                    raise Cancelled
                self._check_workers()
            failure, result, notices = remote.result()
        finally:
            with suppress(Exception):  # a lost scheduler must not hide the work's own outcome
                remote.cancel()
                begun.clear()
        for notice in notices:
            _log.warning("%s", notice)
        if failure:
            raise failure
        return result

    def _check_workers(self) -> None:
        """Dask itself would wait for ever for a new one."""
        if self._client.nthreads():
            self._empty_since = None
        elif self._empty_since is None:
            self._empty_since = time.monotonic()
        elif time.monotonic() - self._empty_since > _RESTART_SECONDS:
            remedy = "Start them again and repeat the command, which keeps the finished runs."
            raise AafError(f'all workers of "{self._address}" have ended', remedy=remedy)

    def close(self) -> None:
        self._closing = True
        self._threads.shutdown(wait=False, cancel_futures=True)
        self._client.close()


class _ClusterLedger:
    """The scheduler keeps the totals. On a worker, it goes through that worker's client."""

    def __init__(self, name: str, client: Any = None) -> None:
        self._name, self._client = name, client

    def __reduce__(self) -> tuple[Any, ...]:
        return _ClusterLedger, (self._name,)

    @contextmanager
    def totals(self) -> Iterator[Totals]:
        from distributed import Lock, get_client

        client = self._client = self._client or get_client()
        with client.as_current(), Lock(self._name):
            totals = Totals(*client.get_metadata(self._name, ()))
            yield totals
            client.set_metadata(self._name, astuple(totals))


def _once(work: Callable[..., Any], mark: str) -> tuple[AafError | None, Any, list[str]]:
    """Runs on a worker. Dask repeats the work of one that died, so the scheduler keeps a mark."""
    from distributed import Event

    begun = Event(mark)
    if begun.is_set():
        remedy = "It may have run out of memory, or an agent may have crashed."
        return AafError("the cluster's worker ended during this work", remedy=remedy), None, []
    begun.set()
    notices: list[str] = []
    with notices_to(notices.append):
        try:
            return None, work(progress=quiet), notices
        except AafError as error:
            return error, None, notices
