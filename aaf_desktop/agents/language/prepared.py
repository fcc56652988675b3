"""Arrays that take a while to compute, kept in the cache folder."""

from __future__ import annotations

import io
import logging
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock, Timeout
from numpy.typing import NDArray

from aaf_desktop.basics.errors import AafError
from aaf_desktop.basics.progress import Progress
from aaf_desktop.files.places import cache_folder
from aaf_desktop.files.writing import writing

Arrays = dict[str, NDArray[Any]]

_FOLDER = "language-5"  # counted up whenever anything that is kept here is computed differently

_log = logging.getLogger(__name__)


def prepared(name: str, compute: Callable[[], Arrays], progress: Progress) -> Arrays:
    """The arrays kept under `name`; computed if they are missing or damaged.

    Of several processes one computes and the others wait. The system frees a killed one's lock.
    """
    path = cache_folder() / _FOLDER / f"{name}.npz"
    if arrays := _read(path):
        return arrays
    with _turn(path, progress):
        if arrays := _read(path):
            return arrays
        arrays = compute()
        try:
            with writing(path) as file:
                archive = io.BytesIO()
                np.savez(archive, allow_pickle=False, **arrays)
                file.write(archive.getbuffer())
                file.write(_checksum(archive.getbuffer()))
        except AafError:
            _log.warning(
                f"{cache_folder()} cannot be written, so every start prepares its data anew. "
                "Name another folder in AAF_CACHE."
            )
        return arrays


def _checksum(archive: memoryview) -> bytes:
    """Ends the file. A zip archive's own checksums leave out its directory."""
    return zlib.crc32(archive).to_bytes(4)


def _read(path: Path) -> Arrays:
    try:
        data = path.read_bytes()
    except OSError:
        return {}
    if len(data) <= 4 or data[-4:] != _checksum(memoryview(data)[:-4]):
        return {}
    with np.load(io.BytesIO(data)) as stored:
        return dict(stored)


@contextmanager
def _turn(path: Path, progress: Progress) -> Iterator[None]:
    lock = FileLock(path.with_suffix(".lock"))
    with suppress(OSError):  # without a lock the work may be done twice, which does no harm
        path.parent.mkdir(parents=True, exist_ok=True)
        while not lock.is_locked:
            try:
                lock.acquire(timeout=0.2)
            except Timeout:
                progress("Waiting for another process that prepares the language data")
    try:
        yield
    finally:
        lock.release()
