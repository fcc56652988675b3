"""Writing that leaves either the whole new file or the old one."""

from __future__ import annotations

import os
import re
import secrets
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from itertools import product
from pathlib import Path
from typing import BinaryIO

from aaf_desktop.basics.errors import AafError
from aaf_desktop.trees.text_ids import fingerprint

draft_watchers: list[Callable[[Path], None]] = []
"""Told of each draft before it exists, so that a killed worker's drafts can be removed."""

_WINDOWS_DEVICES = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)


@contextmanager
def writing(path: Path) -> Iterator[BinaryIO]:
    """Write a draft beside `path`, and rename it into place when the block ends well."""
    from filelock import FileLock

    target = Path(os.path.realpath(path))  # a link stays, and the file behind it is replaced
    draft = target.parent / f".{target.name[:40]}.{secrets.token_hex(4)}.part"
    for watcher, leftover in product(draft_watchers, (draft, _lock_of(draft))):
        watcher(leftover)
    with failing_to_write(path):
        if path.exists() and not path.is_file():  # renaming would put a file in a device's place
            with path.open("wb") as file:
                yield file
            return
        check_writable(path)
        target.parent.mkdir(parents=True, exist_ok=True)
        _tidy_once(target.parent)
        try:
            with FileLock(_lock_of(draft)):
                with draft.open("xb") as file:
                    with suppress(OSError):  # a private file stays private
                        shutil.copymode(target, draft)
                    yield file
                    file.flush()
                    os.fsync(file.fileno())
                draft.replace(target)
        finally:
            for leftover in (draft, _lock_of(draft)):
                with suppress(OSError):
                    leftover.unlink()


@contextmanager
def failing_to_write(path: Path) -> Iterator[None]:
    """Turn the system's errors into ours."""
    try:
        yield
    except OSError as error:
        raise AafError(
            f"cannot be written: {error.strerror or error}",
            file=path,
            remedy="Choose another place, or make room there.",
        ) from error


def check_writable(path: Path) -> None:
    """A rename asks only the folder's permission, and an administrator's write asks none."""
    if path.is_file() and not (path.stat().st_mode & 0o222 and os.access(path, os.W_OK)):
        remedy = "Choose another name, or make it writable."
        raise AafError("this file is read-only", file=path, remedy=remedy)


def remove_abandoned_drafts(folder: Path) -> None:
    """Remove what killed programs left. A draft that is still being written is locked."""
    from filelock import FileLock

    left = (file for file in folder.glob(".*.????????.*") if file.suffix in (".part", ".held"))
    for draft in {file.with_suffix(".part") for file in left}:
        with suppress(OSError):  # which filelock's Timeout is, too
            with FileLock(_lock_of(draft), timeout=0):
                draft.unlink(missing_ok=True)
            _lock_of(draft).unlink()


def _lock_of(draft: Path) -> Path:
    return draft.with_suffix(".held")


@lru_cache(maxsize=64)
def _tidy_once(folder: Path) -> None:
    remove_abandoned_drafts(folder)


def write_bytes(path: Path, data: bytes) -> None:
    with writing(path) as file:
        file.write(data)


def write_text(path: Path, text: str) -> None:
    write_bytes(path, text.encode())


def file_stem(name: str) -> str:
    """A stem that every system accepts. Names that had to be changed stay distinct."""
    stem = re.sub(r"[^\w.-]+", "-", name).strip("-.")[:60]
    if stem == name and stem and not _WINDOWS_DEVICES.match(stem):
        return stem
    return f"{stem.replace('.', '-')[:48]}-{fingerprint(name)}".lstrip("-")


def unused_path(path: Path) -> Path:
    """`path`, or the same with a number if a file of that name exists."""
    candidate, number = path, 1
    while candidate.exists():
        number += 1
        candidate = path.with_stem(f"{path.stem}-{number}")
    return candidate
