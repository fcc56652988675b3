"""Finding a value anywhere in a run."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from aaf_desktop.model.progress import Progress, quiet
from aaf_desktop.model.ragged import Flags, Ints, count_groups
from aaf_desktop.model.run import Entry, Run
from aaf_desktop.model.sets import Sets
from aaf_desktop.model.words import normal


def matcher(query: str) -> Callable[[str], bool]:
    """Whether a value contains the query, in any case."""
    wanted = normal(query).strip().casefold()
    return lambda value: wanted in value.casefold()


@dataclass(frozen=True)
class SearchHits:
    """The entries that offer a match, layer by layer, and the paths whose result holds one."""

    run: Run
    query: str
    depths: Ints
    indices: Ints
    paths: Flags

    def __len__(self) -> int:
        return len(self.indices)

    def entry(self, position: int) -> Entry:
        return Entry(self.run, int(self.depths[position]), int(self.indices[position]))


def search(run: Run, query: str, *, progress: Progress = quiet) -> SearchHits:
    matches = matcher(query)

    def holds_match(sets: Sets) -> Flags:
        progress("Searching")
        return count_groups(sets.entry_offsets, sets.rows_with(matches)) > 0

    entries = [np.flatnonzero(holds_match(layer.offered)) for layer in run.layers]
    paths = np.zeros(run.path_count, bool)
    for depth, found in enumerate(entries):
        if len(found):
            paths |= run.per_path(depth, "result", holds_match) > 0
    depths = np.repeat(np.arange(len(entries)), [len(found) for found in entries])
    return SearchHits(run, query, depths, np.concatenate(entries), paths)
