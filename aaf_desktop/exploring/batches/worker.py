"""A spawned process that runs functions, reports their progress and can be stopped."""

from __future__ import annotations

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
from pathlib import Path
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
    """Starts at the first call, and again after it was killed. One call runs at a time."""

    def __init__(self, *, one_thread: bool = False) -> None:
        self._one_thread = one_thread
        self._process: Any = None
        self._pipe: Any = None

    def __enter__(self) -> Worker:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def call(self, work: Callable[..., T], progress: Progress = quiet) -> T:
        """Run `work(progress=...)`, which must be picklable, as must its result.

        `progress` is called here, also while the worker is silent. If it raises, the worker is
        killed and its half-written files are removed.
        """
        if self._process is None:
            context = multiprocessing.get_context("spawn")
            self._pipe, far_end = context.Pipe()
            process = context.Process(target=_serve, args=(far_end, self._one_thread))
            process.start()
            self._process = process
            far_end.close()
        drafts: list[Path] = []
        try:
            self._pipe.send(work)
            failure, result = self._listen(progress, drafts)
        except BaseException as error:
            code = self._kill(drafts)
            if isinstance(error, EOFError | ConnectionError):
                remedy = "It may have run out of memory, or an agent may have crashed."
                cause = f"the worker process ended (code {code})"
                raise WorkerEnded(cause, remedy=remedy) from None
            raise
        if failure:
            raise failure
        return result  # type: ignore[no-any-return]

    def _listen(self, progress: Progress, drafts: list[Path]) -> tuple[Exception | None, Any]:
        state: tuple[Any, ...] = ("Starting",)
        while True:
            if self._pipe.poll(_POLL):
                kind, content = self._pipe.recv()
                if kind == "ended":
                    return content  # type: ignore[no-any-return]
                if kind == "progress":
                    state = content
                elif kind == "draft":
                    drafts.append(content)
                else:
                    _notices.warning("%s", content)
            elif not self._process.is_alive() and not self._pipe.poll():
                raise EOFError  # its own children may still hold the pipe open
            progress(*state)

    def _kill(self, drafts: list[Path]) -> int:
        self._process.kill()
        self._process.join()
        with suppress(EOFError, OSError, pickle.UnpicklingError):  # its last message is cut short
            while self._pipe.poll():
                kind, content = self._pipe.recv()
                drafts += [content] if kind == "draft" else []
        for draft in drafts:
            with suppress(OSError):
                draft.unlink()
        code: int = self._process.exitcode
        self._process.close()
        self._pipe.close()
        self._process = self._pipe = None
        return code

    def close(self) -> None:
        """An idle worker gets a moment to end by itself, and so to release what it holds."""
        if self._process is not None:
            with suppress(OSError):
                self._pipe.send(None)
            self._process.join(_GRACE)
            self._kill([])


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
    last = ("", 0.0)

    def send(kind: str, content: Any) -> None:
        with lock:
            pipe.send((kind, content))

    def progress(message: str, done: int = 0, total: int = 0) -> None:
        nonlocal last
        if message != last[0] or time.monotonic() - last[1] > _POLL:
            last = (message, time.monotonic())
            send("progress", (message, done, total))

    sys.stdout = sys.stderr  # what an agent prints is not part of the result
    _notices.addHandler(_NoticeRelay(lambda notice: send("notice", notice)))
    draft_watchers.append(lambda draft: send("draft", draft))
    while True:
        try:
            if (work := pipe.recv()) is None:
                return
            send("ended", (None, work(progress=progress)))
        except AafError as error:
            send("ended", (error, None))
        except OSError as error:
            send("ended", (system_error(error), None))
        except Exception:
            send("ended", (WorkerFault(traceback.format_exc()), None))


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
