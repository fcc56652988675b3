"""A spawned process that runs functions, reports their progress and can be stopped."""

from __future__ import annotations

import itertools
import logging
import multiprocessing
import os
import pickle
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any, TypeVar

from aaf_desktop.basics.errors import AafError
from aaf_desktop.basics.progress import Progress, quiet
from aaf_desktop.files.system_errors import system_error
from aaf_desktop.files.writing import draft_watchers

T = TypeVar("T")

_POLL = 0.05  # seconds
_GRACE = 1.0
_notices = logging.getLogger("aaf_desktop")


class WorkerFault(Exception):
    """An unexpected exception in a worker; the message is its traceback."""


class WorkerEnded(AafError):
    """The process died during a call."""


class Worker:
    """Starts at the first call, and again after it was killed."""

    def __init__(self, *, one_thread: bool = False) -> None:
        self._one_thread = one_thread
        self._process: _Process | None = None
        self._starting = threading.Lock()

    def __enter__(self) -> Worker:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def call(self, work: Callable[..., T], progress: Progress = quiet, *, aside: bool = False) -> T:
        """Run `work(progress=...)`, which must be picklable, as must its result.

        `progress` is called here, also while the worker is silent. If it raises, the worker is
        killed and its half-written files are removed. Work that is done `aside` gets a thread
        there, so that several threads here may call at once.
        """
        packed = pickle.dumps(work)
        with self._starting:
            if self._process is None or self._process.has_ended:
                self.close()
                self._process = _Process(self._one_thread)
            process = self._process
        try:
            failure, result = process.call(packed, aside, progress)
        except BaseException as error:
            code = process.kill()
            if isinstance(error, EOFError | ConnectionError):
                remedy = "It may have run out of memory, or an agent may have crashed."
                cause = f"the worker process ended (code {code})"
                raise WorkerEnded(cause, remedy=remedy) from None
            raise
        if failure:
            raise failure
        return result  # type: ignore[no-any-return]

    def close(self) -> None:
        if self._process:
            self._process.end()
            self._process = None


class _Process:
    """A thread hands each of its messages to the call that it belongs to."""

    def __init__(self, one_thread: bool) -> None:
        context = multiprocessing.get_context("spawn")
        self._pipe, far_end = context.Pipe()
        self._process = context.Process(target=_serve, args=(far_end, one_thread))
        self._process.start()
        far_end.close()
        self.has_ended = False
        self._code: int | None = None
        self._numbers = itertools.count()
        self._inboxes: dict[int, SimpleQueue[tuple[str, Any]]] = {}
        self._drafts: list[Path] = []
        self._sending, self._killing = threading.Lock(), threading.Lock()
        self._reader = threading.Thread(target=self._hand_out, daemon=True)
        self._reader.start()

    def call(self, work: bytes, aside: bool, progress: Progress) -> tuple[Exception | None, Any]:
        number = next(self._numbers)
        inbox = self._inboxes[number] = SimpleQueue()
        state: tuple[Any, ...] = ("Starting",)
        try:
            with self._sending:
                if self.has_ended:
                    raise EOFError
                self._pipe.send((number, work, aside))
            while True:
                with suppress(Empty):
                    kind, content = inbox.get(timeout=_POLL)
                    if kind == "ended":
                        return pickle.loads(content)  # type: ignore[no-any-return]
                    if kind == "died":
                        raise EOFError
                    if kind == "progress":
                        state = content
                    else:
                        _notices.warning("%s", content)
                progress(*state)
        finally:
            del self._inboxes[number]

    def _hand_out(self) -> None:
        with suppress(EOFError, OSError, pickle.UnpicklingError):  # its last message is cut short
            # Its own children may still hold the pipe open.
            while self._process.is_alive() or self._pipe.poll():
                if self._pipe.poll(_POLL):
                    self._deliver(*self._pipe.recv())
        self.has_ended = True
        for inbox in [*self._inboxes.values()]:
            inbox.put(("died", None))

    def _deliver(self, number: int | None, kind: str, content: Any) -> None:
        inboxes = self._inboxes.copy()
        if kind == "draft":
            self._drafts.append(content)
        elif inbox := inboxes.get(min(inboxes, default=-1) if number is None else number):
            inbox.put((kind, content))

    def kill(self) -> int | None:
        with self._killing:
            if not self._pipe.closed:
                self._process.kill()
                self._reader.join()
                self._process.join()
                for draft in self._drafts:
                    with suppress(OSError):
                        draft.unlink()
                self._code = self._process.exitcode
                self._process.close()
                with self._sending:
                    self._pipe.close()
        return self._code

    def end(self) -> None:
        """An idle worker gets a moment to end by itself, and so to release what it holds."""
        with suppress(OSError), self._sending:
            self._pipe.send(None)
        self._reader.join(_GRACE)
        self.kill()


class _NoticeRelay(logging.Handler):
    def __init__(self, hear: Callable[[str], object]) -> None:
        super().__init__(logging.WARNING)
        self._hear = hear

    def emit(self, record: logging.LogRecord) -> None:
        self._hear(record.getMessage())


@contextmanager
def notices_to(hear: Callable[[str], object]) -> Iterator[None]:
    """Pass on each warning that the package logs within the block."""
    relay = _NoticeRelay(hear)
    _notices.addHandler(relay)
    try:
        yield
    finally:
        _notices.removeHandler(relay)


@contextmanager
def held_notices() -> Iterator[list[str]]:
    """Collect the warnings of the whole process within the block, and pass on none."""
    held: list[str] = []
    listening, _notices.handlers = _notices.handlers, [_NoticeRelay(held.append)]
    try:
        yield held
    finally:
        _notices.handlers = listening


def _serve(pipe: Any, one_thread: bool) -> None:
    if one_thread:  # the numeric libraries of several workers would fight over the cores
        os.environ.setdefault("OMP_NUM_THREADS", "1")
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent hears Ctrl+C too, and decides
    threading.Thread(target=_end_with_parent, daemon=True).start()
    lock = threading.Lock()

    def send(number: int | None, kind: str, content: Any) -> None:
        with lock:
            pipe.send((number, kind, content))

    sys.stdout = sys.stderr  # what an agent prints is not part of the result
    _notices.addHandler(_NoticeRelay(partial(send, None, "notice")))
    draft_watchers.append(partial(send, None, "draft"))
    with suppress(EOFError):
        while order := pipe.recv():
            number, work, aside = order
            if aside:
                threading.Thread(
                    target=_do, args=(work, partial(send, number)), daemon=True
                ).start()
            else:
                _do(work, partial(send, number))


def _do(work: bytes, send: Callable[[str, Any], None]) -> None:
    last = ("", 0.0)

    def progress(message: str, done: int = 0, total: int = 0) -> None:
        nonlocal last
        if message != last[0] or time.monotonic() - last[1] > _POLL:
            last = (message, time.monotonic())
            send("progress", (message, done, total))

    try:
        outcome = pickle.dumps((None, pickle.loads(work)(progress=progress)))
    except AafError as error:
        outcome = pickle.dumps((error, None))
    except OSError as error:
        outcome = pickle.dumps((system_error(error), None))
    except BaseException:  # in a thread, nothing else would tell the caller
        outcome = pickle.dumps((WorkerFault(traceback.format_exc()), None))
    send("ended", outcome)


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
