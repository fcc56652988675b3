"""The append-only record of a person's answers. Undo, resuming and timing all come from it."""

from __future__ import annotations

import logging
import os
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from filelock import FileLock, Timeout

from aaf_desktop.basics.errors import AafError
from aaf_desktop.basics.words import counted
from aaf_desktop.files.decoding import decode, read_bytes, reading
from aaf_desktop.files.json_files import check_envelope, envelope, json_bytes, parse_json, typed

VERSION = 1


class CannotSave(AafError):
    """The disk is full or read-only."""


@dataclass(frozen=True)
class GivenAnswer:
    """A `value` of None is a skip. In a `bulk` answer, the questions share the time taken."""

    value: int | None
    seconds: float = 0.0
    bulk: bool = False


@dataclass(frozen=True)
class JournalEvent:
    """One line. Answers are numbered by `step`, and an undo or a redo names the step it means.

    "settle" forgets answers that have been stored for good elsewhere.
    """

    event: Literal["answer", "undo", "redo", "note", "facts", "settle"]
    questions: tuple[str, ...] = ()
    step: int = 0
    answer: GivenAnswer | None = None
    note: str = ""
    facts: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class UndoStep:
    event: JournalEvent
    before: Mapping[str, GivenAnswer]


class JournalState:
    """What a journal's events add up to. `last` is the question that was touched last."""

    def __init__(self) -> None:
        self.answers: dict[str, GivenAnswer] = {}
        self.notes: dict[str, str] = {}
        self.facts: dict[str, Any] = {}
        self.done: list[UndoStep] = []
        self.undone: list[UndoStep] = []
        self.steps = 0
        self.last: str | None = None

    def apply(self, event: JournalEvent) -> None:
        match event.event:
            case "answer":
                self.steps = max(self.steps, event.step)
                self.undone.clear()
                self._answer(event)
            case "undo" if self.done and self.done[-1].event.step == event.step:
                step = self.done.pop()
                self._forget(step.event)
                self.answers |= step.before
                self.undone.append(step)
                self.last = step.event.questions[0]
            case "redo" if self.undone and self.undone[-1].event.step == event.step:
                self._answer(self.undone.pop().event)
            case "note":
                self.notes |= dict.fromkeys(event.questions, event.note)
            case "facts":
                self.facts |= event.facts
            case "settle":
                self._forget(event)
                self.done, self.undone, self.last = [], [], None

    def _answer(self, event: JournalEvent) -> None:
        if event.answer and event.questions:
            before = {key: self.answers[key] for key in event.questions if key in self.answers}
            self.done.append(UndoStep(event, before))
            self.answers |= dict.fromkeys(event.questions, event.answer)
            self.last = event.questions[0]

    def _forget(self, event: JournalEvent) -> None:
        for key in event.questions:
            self.answers.pop(key, None)


def _replay(data: bytes) -> tuple[JournalState, int, str]:
    """The state, the length of the data without a torn end, and what the user should know."""
    state, damaged, torn = JournalState(), 0, b""
    lines = data.split(b"\n")
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        try:
            document = parse_json(decode(line))
            event = typed(document, JournalEvent) if number > 1 else None
        except AafError:
            if number == len(lines):
                torn = line
            else:
                damaged += 1
            continue
        if event:
            state.apply(event)
        else:
            check_envelope(document, "journal", VERSION)
    notice = ""
    if damaged:
        notice = (
            f"{counted(damaged, 'line')} of your saved answers could not be read. "
            "The other answers are kept; please review them."
        )
    elif torn:
        notice = (
            "The program stopped while it was saving one answer, so that question comes again. "
            "All earlier answers are kept."
        )
    return state, len(data) - len(torn), notice


def read_journal(path: Path) -> JournalState:
    """Look into a journal, even one that is in use or was saved again by an editor."""
    with reading(path):
        data = read_bytes(path)
        if b"\0" in data[:4]:  # UTF-16, whose lines cannot be decoded one by one
            data = decode(data).encode()
        state, _, notice = _replay(data)
        if notice and not (state.steps or state.facts):
            raise AafError("this is not a journal of answers, or none of them can be read")
    if notice:
        logging.getLogger(__name__).warning("%s: %s", path, notice)
    return state


class UnsavedJournal:
    """Takes a journal's place where nothing is to be kept, as in practice."""

    notice = ""

    def __init__(self) -> None:
        self.state = JournalState()

    def record(self, event: JournalEvent) -> None:
        self.state.apply(event)

    def remember(self, **facts: Any) -> None:
        self.record(JournalEvent("facts", facts=facts))

    def close(self) -> None:
        """There is no file to close."""


class Journal:
    """A journal that is open for writing, in one window at a time.

    `notice` explains what had to be repaired on opening, if anything.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        with ExitStack() as stack:
            try:
                path.parent.mkdir(parents=True, exist_ok=True)
                stack.enter_context(FileLock(f"{path}.lock", timeout=0, thread_local=False))
                self._file = stack.enter_context(path.open("a+b", buffering=0))
                self._file.seek(0)
                data = self._file.readall()
            except Timeout:
                remedy = "Go on in that window, or close it and try again."
                cause = "these answers are already open in another window"
                raise AafError(cause, remedy=remedy) from None
            except OSError as error:
                raise self._unwritable(error) from None
            with reading(path):
                self.state, self._length, self.notice = _replay(data)
            if not self._length:
                self._append(json_bytes(envelope("journal", VERSION)))
                _sync_folder(path.parent)
            elif not data[: self._length].endswith(b"\n"):
                self._append(b"")
            self._open = stack.pop_all()

    def record(self, event: JournalEvent) -> None:
        """Put the event on disk, and only then into the state."""
        self._append(json_bytes({key: value for key, value in vars(event).items() if value}))
        self.state.apply(event)

    def remember(self, **facts: Any) -> None:
        self.record(JournalEvent("facts", facts=facts))

    def close(self) -> None:
        self._open.close()

    def remove(self) -> None:
        """Close it, and take it off the disk."""
        self.close()
        try:
            for file in (self.path, Path(f"{self.path}.lock")):
                file.unlink(missing_ok=True)
        except OSError as error:
            raise AafError(f"cannot be removed: {error.strerror}", file=self.path) from None

    def _append(self, line: bytes) -> None:
        rest = line + b"\n"
        try:
            self._file.truncate(self._length)  # drops what a crash or a full disk left of a line
            while rest:
                rest = rest[self._file.write(rest) :]
            os.fsync(self._file.fileno())
        except OSError as error:
            with suppress(OSError):
                self._file.truncate(self._length)
            raise self._unwritable(error) from None
        self._length += len(line) + 1

    def _unwritable(self, error: OSError) -> CannotSave:
        return CannotSave(
            f"answers cannot be saved here: {error.strerror or error}",
            file=self.path.parent,
            remedy="Make room on the disk, or make it writable, and try again.",
        )


AnyJournal = Journal | UnsavedJournal


def _sync_folder(folder: Path) -> None:
    """Make a new file's name survive a power cut. Windows cannot open folders, and need not."""
    with suppress(OSError):
        handle = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(handle)
        finally:
            os.close(handle)
