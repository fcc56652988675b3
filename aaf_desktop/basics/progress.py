"""How a long job reports, and how it is stopped."""

from __future__ import annotations

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Protocol


class Progress(Protocol):
    """Called several times a second; raises `Cancelled` to stop the job.

    A `total` of 0 means that the length of the work is unknown.
    """

    def __call__(self, message: str, done: int = 0, total: int = 0) -> None: ...


def quiet(message: str, done: int = 0, total: int = 0) -> None:
    """Report to nobody."""


def step(progress: Progress, title: str, position: int, count: int) -> Progress:
    """The progress of one of `count` equal steps, reported as part of the whole."""
    if count == 1:
        return progress

    def report(message: str, done: int = 0, total: int = 0) -> None:
        progress(title, position * 100 + (100 * done // total if total else 0), count * 100)

    return report


_way_is_free = threading.Event()
_way_is_free.set()
_LONGEST_WAIT = 0.25  # seconds; the window may be showing a dialog, or waiting for the job


@contextmanager
def right_of_way() -> Iterator[None]:
    """Other threads pause at `give_way` meanwhile.

    Painting lets go of the interpreter thousands of times, and would wait for a job after each.
    """
    was_free = _way_is_free.is_set()
    _way_is_free.clear()
    try:
        yield
    finally:
        if was_free:
            _way_is_free.set()


def give_way() -> None:
    """For long work to call every few milliseconds."""
    if not _way_is_free.is_set() and threading.current_thread() is not threading.main_thread():
        _way_is_free.wait(_LONGEST_WAIT)
