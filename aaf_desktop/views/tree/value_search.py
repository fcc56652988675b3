"""Finding a value anywhere in a run."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from aaf_desktop.basics.progress import Progress, quiet
from aaf_desktop.basics.ragged import Flags, Ints, count_groups, offsets_of
from aaf_desktop.basics.words import normal
from aaf_desktop.trees.run import Entry, Run
from aaf_desktop.trees.sets import Sets


def matcher(query: str) -> Callable[[str], bool]:
    """Whether a value contains the query, in any case."""
    wanted = normal(query).strip().casefold()
    return lambda value: wanted in value.casefold()


@dataclass(frozen=True)
class SearchHits:
    """The entries that offer a match, layer by layer, and the paths whose result holds one.

    `offsets` counts the matching hypotheses before each of these entries, and then all.
    """

    run: Run
    query: str
    depths: Ints
    indices: Ints
    offsets: Ints
    paths: Flags

    def __len__(self) -> int:
        return int(self.offsets[-1])

    def locate(self, position: int) -> tuple[Entry, int]:
        """The entry that offers this match, and how many of its matches come before."""
        n = int(np.searchsorted(self.offsets, position, side="right")) - 1
        entry = Entry(self.run, int(self.depths[n]), int(self.indices[n]))
        return entry, position - int(self.offsets[n])


def search(run: Run, query: str, *, progress: Progress = quiet) -> SearchHits:
    matches = matcher(query)

    def count_matches(sets: Sets) -> Ints:
        progress("Searching")
        return count_groups(sets.entry_offsets, sets.rows_with(matches))

    counts = [count_matches(layer.offered) for layer in run.layers]
    entries = list(map(np.flatnonzero, counts))
    paths = np.zeros(run.path_count, bool)
    for depth, found in enumerate(entries):
        if len(found):
            paths |= run.per_path(depth, count_matches) > 0
    depths = np.repeat(np.arange(len(entries)), [len(found) for found in entries])
    offsets = offsets_of(np.concatenate([own[own > 0] for own in counts]))
    return SearchHits(run, query, depths, np.concatenate(entries), offsets, paths)
