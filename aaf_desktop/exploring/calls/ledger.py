"""What a batch has spent, counted in one place for all of its workers."""

from __future__ import annotations

import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import astuple, dataclass
from pathlib import Path
from struct import Struct
from typing import Protocol

_RECORD = Struct("<qqq")


@dataclass
class Totals:
    """`set_aside` are the tokens that the calls under way may still spend."""

    calls: int = 0
    tokens: int = 0
    set_aside: int = 0


class Ledger(Protocol):
    def totals(self) -> AbstractContextManager[Totals]:
        """Nobody else has them meanwhile, and changes to them are kept."""


class MemoryLedger:
    def __init__(self) -> None:
        self._totals, self._lock = Totals(), threading.Lock()

    @contextmanager
    def totals(self) -> Iterator[Totals]:
        with self._lock:
            yield self._totals


_file_turn = threading.Lock()  # the file's lock is polled for, so threads queue here


@dataclass(frozen=True)
class FileLedger:
    """For the processes of one machine. The file exists, and is empty at first."""

    path: Path

    @contextmanager
    def totals(self) -> Iterator[Totals]:
        from filelock import FileLock

        lock = FileLock(self.path.with_suffix(".lock"))
        with _file_turn, lock.acquire(poll_interval=0.001), self.path.open("r+b", 0) as file:
            totals = Totals(*_RECORD.unpack(file.read().ljust(_RECORD.size, b"\0")))
            yield totals
            file.seek(0)
            file.write(_RECORD.pack(*astuple(totals)))
