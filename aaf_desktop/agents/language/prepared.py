"""Arrays that take a while to compute, kept in the cache folder."""

from __future__ import annotations

import logging
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock, Timeout
from numpy.typing import NDArray

from aaf_desktop.files.places import cache_folder
from aaf_desktop.files.writing import writing
from aaf_desktop.model.errors import AafError
from aaf_desktop.model.progress import Progress

Arrays = dict[str, NDArray[Any]]

_FOLDER = "language-4"  # counted up whenever anything that is kept here is computed differently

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
                np.savez(file, allow_pickle=False, **arrays)
        except AafError:
            _log.warning(
                f"{cache_folder()} cannot be written, so every start prepares its data anew. "
                "Name another folder in AAF_CACHE."
            )
        return arrays


def _read(path: Path) -> Arrays:
    try:
        with path.open("rb") as file, np.load(file) as stored:
            return dict(stored)
    except (OSError, ValueError, EOFError, zipfile.BadZipFile):
        return {}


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
