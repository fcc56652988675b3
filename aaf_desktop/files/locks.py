"""One writer at a time, among threads and processes."""

from __future__ import annotations

import os
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from aaf_desktop.model.errors import AafError

_GRACE = 0.2  # seconds


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Wait until nobody else holds the folder. A process that dies lets go of it."""
    with ExitStack() as held:
        try:
            folder.mkdir(parents=True, exist_ok=True)
            _lock(folder, held)
        except OSError as error:
            remedy = "Choose another place, or make room there."
            raise AafError(
                f"cannot be written: {error.strerror}", file=folder, remedy=remedy
            ) from None
        yield


def hold(draft: BinaryIO) -> None:
    """Mark a draft as being written, until it is closed."""
    if sys.platform != "win32":
        import fcntl

        with suppress(OSError):
            fcntl.flock(draft, fcntl.LOCK_EX)


def is_abandoned(draft: Path) -> bool:
    """Whether nobody holds a draft. One that was just made or just closed gets a moment's grace."""
    if time.time() - draft.stat().st_mtime < _GRACE:
        return False
    if sys.platform != "win32":  # Windows refuses to remove a file that is open
        import fcntl

        with draft.open("r+b") as file:
            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except OSError:
                return False
    return True


def _lock(folder: Path, held: ExitStack) -> None:
    """The folder itself is locked where the system can, so that no lock file is left in it."""
    if sys.platform != "win32":
        import fcntl

        handle = os.open(folder, os.O_RDONLY)
        held.callback(os.close, handle)
        with suppress(OSError):  # network file systems lock only files
            fcntl.flock(handle, fcntl.LOCK_EX)
            return
    from filelock import FileLock

    held.enter_context(FileLock(folder / ".lock"))
