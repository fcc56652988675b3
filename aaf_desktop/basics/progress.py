"""How a long job reports, and how it is stopped."""

from __future__ import annotations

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
