"""What a folder knows of its runs as a whole: their order, and which scores were added later."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import msgspec

from aaf_desktop.files.decoding import reading
from aaf_desktop.files.json_files import check_envelope, envelope, read_json, typed, write_json
from aaf_desktop.files.outputs import json_kind
from aaf_desktop.trees.dataset import ScoreOrigin

VERSION = 1
INDEX = "order.aafindex"  # not *.json, which EAGLE would take for a run
INDEX_FILE = json_kind("a folder's index", "index")


@dataclass(frozen=True)
class FolderIndex:
    """`runs` are files without their suffix. The first `reliable` stand as their sources had them.

    Runs that are not listed follow, by their names.
    """

    runs: tuple[str, ...] = ()
    reliable: int = 0
    score_origins: tuple[ScoreOrigin, ...] | None = None

    @cached_property
    def _ranks(self) -> dict[str, int]:
        return {stem: rank for rank, stem in enumerate(self.runs)}

    def rank(self, file: Path) -> int:
        return self._ranks.get(file.stem, len(self.runs))

    def count_reliable(self, files: Sequence[Path]) -> int:
        return sum(self.rank(file) < self.reliable for file in files)


def save_index(index: FolderIndex, path: Path) -> None:
    write_json(path, envelope("index", VERSION) | msgspec.to_builtins(index))


def load_index(folder: Path) -> FolderIndex:
    path = folder / INDEX
    if not path.is_file():
        return FolderIndex()
    with reading(path):
        document = read_json(path, compose=False)
        check_envelope(document, "index", VERSION)
        return typed(document, FolderIndex)
