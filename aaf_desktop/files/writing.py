"""Writing that leaves either the whole new file or the old one."""

from __future__ import annotations

import os
import re
import secrets
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from typing import BinaryIO

from aaf_desktop.files.locks import hold, is_abandoned
from aaf_desktop.model.errors import AafError
from aaf_desktop.model.text_ids import fingerprint

draft_watchers: list[Callable[[Path], None]] = []
"""Told of each draft before it exists, so that a killed worker's drafts can be removed."""

_WINDOWS_DEVICES = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)


@contextmanager
def writing(path: Path) -> Iterator[BinaryIO]:
    """Write a draft beside `path`, and rename it into place when the block ends well."""
    target = Path(os.path.realpath(path))  # a link stays, and the file behind it is replaced
    draft = target.parent / f".{target.name[:40]}.{secrets.token_hex(4)}.part"
    for watcher in draft_watchers:
        watcher(draft)
    try:
        if path.exists() and not path.is_file():  # renaming would put a file in a device's place
            with path.open("wb") as file:
                yield file
            return
        target.parent.mkdir(parents=True, exist_ok=True)
        _tidy_once(target.parent)
        with draft.open("xb") as file:
            hold(file)
            yield file
            file.flush()
            os.fsync(file.fileno())
            os.utime(draft)  # so that it is not taken for abandoned before it is renamed
        draft.replace(target)
    except OSError as error:
        raise AafError(
            f"cannot be written: {error.strerror or error}",
            file=path,
            remedy="Choose another place, or make room there.",
        ) from None
    finally:
        with suppress(OSError):
            draft.unlink()


def remove_abandoned_drafts(folder: Path) -> None:
    """Remove what killed programs left. A draft that is still being written is locked."""
    for draft in folder.glob(".*.????????.part"):
        with suppress(OSError):
            if is_abandoned(draft):
                draft.unlink()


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
