"""The one error type for mistakes that a user can put right."""

from __future__ import annotations

import difflib
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager


class AafError(Exception):
    """Bad input, or anything else that the user can put right. Its message is one line.

    Args:
        cause: What is wrong.
        file: The file in which it is.
        place: Where in that file.
        remedy: What to do, as a sentence.

    >>> print(aaf.AafError("the score is missing", file="a.txt", place="line 3", remedy="Add it."))
    a.txt, line 3: the score is missing. Add it.
    """

    def __init__(
        self,
        cause: str,
        *,
        file: str | os.PathLike[str] | None = None,
        place: str | None = None,
        remedy: str | None = None,
    ) -> None:
        super().__init__(cause)
        self.cause = cause
        self.file = None if file is None else os.fspath(file)
        self.place = place
        self.remedy = remedy

    def __str__(self) -> str:
        where = ", ".join(part for part in (self.file, self.place) if part)
        message = f"{where}: {self.cause}" if where else self.cause[:1].upper() + self.cause[1:]
        if not message.endswith((".", "?", "!")):
            message += "."
        return " ".join(f"{message} {self.remedy or ''}".strip().splitlines())


@contextmanager
def at_place(place: str) -> Iterator[None]:
    """Name the place in errors that name none."""
    try:
        yield
    except AafError as error:
        error.place = error.place or place
        raise


class Cancelled(BaseException):
    """The user stopped the job. Like `KeyboardInterrupt`, it passes `except Exception`."""


def described(error: BaseException) -> str:
    """Another program's exception, by its kind and, if it has one, its message."""
    return f"{type(error).__name__}: {error}" if str(error) else type(error).__name__


def suggest(name: object, valid: Iterable[str]) -> str:
    """A remedy for an unknown name: the nearest valid one, or else all of them."""
    names = {option.casefold(): option for option in valid}
    nearest = difflib.get_close_matches(str(name).casefold(), names, n=1)
    if nearest:
        return f'Did you mean "{names[nearest[0]]}"?'
    return f"Choose from: {', '.join(names.values())}." if names else ""


def wrong_type(given: object, needed: str, accepted: str) -> AafError:
    """For a public function's argument: what is `needed` there, and what is `accepted` as that."""
    cause = f"{needed} is needed here, and not this {type(given).__name__}"
    return AafError(cause, remedy=f"Give {accepted}.")
