"""One writer at a time in a folder, and changes of several files that happen whole or not at all.

A change is drafted in a hidden folder. Renaming that folder decides it, and then its files are
moved into place. If the writer dies before they are, whoever comes next moves the rest.
"""

from __future__ import annotations

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from aaf_desktop.files.writing import check_writable, failing_to_write

_LOCK, _DRAFTED, _DECIDED = ".lock", ".change.part", ".change"
_NEW, _GONE = "new", "gone"


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Wait until nobody else holds the folder. A process that dies lets go of it."""
    from filelock import FileLock

    with failing_to_write(folder):
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / _LOCK):
            shutil.rmtree(folder / _DRAFTED, ignore_errors=True)
            _carry_out(folder)
            yield


def finish_change(folder: Path) -> None:
    """Call this before reading a folder. It locks and writes nothing unless a change is decided."""
    if (folder / _DECIDED).is_dir():
        with locked(folder):
            pass


class FolderChange:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def draft(self, name: str) -> Path:
        """Where to write what will be the folder's file of this name."""
        check_writable(self._folder / name)
        return self._folder / _DRAFTED / _NEW / name

    def remove(self, name: str) -> None:
        """Unless a draft takes its place."""
        check_writable(self._folder / name)
        if not self.draft(name).exists():
            (self._folder / _DRAFTED / _GONE / name).touch()


@contextmanager
def changing(folder: Path) -> Iterator[FolderChange]:
    """Hold the folder, and carry out the change when the block ends well."""
    with locked(folder):
        try:
            for part in (_NEW, _GONE):
                (folder / _DRAFTED / part).mkdir(parents=True)
            yield FolderChange(folder)
            (folder / _DRAFTED).rename(folder / _DECIDED)
        finally:
            shutil.rmtree(folder / _DRAFTED, ignore_errors=True)
        _carry_out(folder)


def _carry_out(folder: Path) -> None:
    """Every step can be taken again. Links are not followed, so nothing outside is touched."""
    decided = folder / _DECIDED
    if not decided.is_dir() or any(p.is_symlink() for p in (decided, *decided.iterdir())):
        return
    for mark in list(decided.glob(f"{_GONE}/*")):
        (folder / mark.name).unlink(missing_ok=True)
        mark.unlink()
    for draft in list(decided.glob(f"{_NEW}/[!.]*")):
        if (folder / draft.name).is_file():
            shutil.copymode(folder / draft.name, draft)
        draft.replace(folder / draft.name)
    shutil.rmtree(decided)
