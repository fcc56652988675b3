"""The part of a tree that fits a picture: the best branches, and counts for the rest."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from aaf_desktop.analysis.ratings import best_first
from aaf_desktop.model.ragged import Floats, Ints
from aaf_desktop.model.run import Entry, Run

WHOLE_UP_TO = 15  # paths
BEST_SHOWN = 5


@dataclass(frozen=True)
class Box:
    """An entry, or without one the `branches` and `paths` that were folded away.

    `row` is the vertical position, in rows.
    """

    entry: Entry | None
    depth: int
    row: float
    children: list[Box] = field(default_factory=list)
    branches: int = 0
    paths: int = 0


def fold(run: Run, order: Ints, pinned: Iterable[int]) -> Box:
    """Lay out the first paths of `order`, and the `pinned` ones."""
    shown = order if run.path_count <= WHOLE_UP_TO else order[:BEST_SHOWN]
    below: defaultdict[Entry | None, set[int]] = defaultdict(set)
    for number in {*shown.tolist(), *pinned}:
        for entry in run.path(number).entries:
            below[entry.parent].add(entry.index)
    rows = 0

    def place(entry: Entry) -> Box:
        nonlocal rows
        entries = [Entry(run, entry.depth + 1, index) for index in sorted(below[entry])]
        children = [place(child) for child in entries]
        if hidden := len(entry.child_range) - len(entries):
            paths = len(entry.path_range) - sum(len(child.path_range) for child in entries)
            children.append(Box(None, entry.depth + 1, rows, branches=hidden, paths=paths))
        if hidden or not children:
            rows += 1
        row = (children[0].row + children[-1].row) / 2 if children else rows - 1
        return Box(entry, entry.depth, row, children)

    return place(run.root)


def unfolded(entry: Entry, shown: Iterable[Entry], ratings: Floats) -> list[int]:
    """The best few paths through an entry that take none of the branches already shown."""
    paths = entry.path_range
    hidden = np.ones(len(paths), bool)
    for child in shown:
        hidden[child.path_range.start - paths.start : child.path_range.stop - paths.start] = False
    candidates = np.flatnonzero(hidden) + paths.start
    best: list[int] = candidates[best_first(ratings[candidates], BEST_SHOWN)].tolist()
    return best
