"""The side table of a tree: for each agent call, what it was given and what it offered."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from aaf_desktop.basics.ragged import Flags, Ints
from aaf_desktop.trees.hypothesis import Scale
from aaf_desktop.trees.sets import Sets

Counted = Literal["offered", "selected", "result", "first result"]
"""Which hypotheses of an entry count for a branch: see `Entries.holdings`."""

CLOSING = "end"
"""The name of the level below the last layer."""

BASELINE_WIDTH = 3  # what EAGLE's baseline takes from a set in which several may be right


class Remark(NamedTuple):
    """`note` is a plain result, or why there are no hypotheses; `extra` is as in `BareSet`."""

    note: str = ""
    extra: str = ""


@dataclass(frozen=True, eq=False)
class Layer:
    """All entries of one agent, ordered by parent.

    `chosen` holds what each entry was given from its parent's sets, and `recorded` whether the
    file said so at all. Without `ids`, an entry's id is the layer's name and its position.
    """

    name: str
    parent: Ints
    offered: Sets
    chosen: Sets
    recorded: Flags
    remark: Ints
    remarks: Sequence[Remark]
    ids: Sequence[str] | None = None
    scale: Scale | None = None

    def __len__(self) -> int:
        return len(self.parent)

    @property
    def title(self) -> str:
        """The name without the suffix that EAGLE's class names share."""
        return self.name.removesuffix("HypothesisSpec") or self.name

    @cached_property
    def best(self) -> Sets:
        return self.offered.best()

    @cached_property
    def baseline(self) -> Sets:
        return self.offered.best(BASELINE_WIDTH)

    def id_of(self, index: int) -> str:
        return f"{self.name}-{index}" if self.ids is None else self.ids[index]

    def has_note(self, note: str) -> Flags:
        """For each entry, whether this is its note."""
        return np.array([remark.note == note for remark in self.remarks], bool)[self.remark]


class Holding(NamedTuple):
    """Of the branches that were asked about, those `among` them hold these `entries` of `sets`."""

    among: Flags
    sets: Sets
    entries: Ints


@dataclass(frozen=True, eq=False)
class Entries:
    """The entries of one tree, layer by layer.

    Where the last layer branches, each of its choices leads to an entry that offers nothing. Those
    are `closing`, and a note on one says why its path is never chosen. Where it does not, as in
    EAGLE's files, a path ends with the best of what its last entry offers. `extra` is as in
    `BareSet`.
    """

    layers: Sequence[Layer]
    closing: Layer | None = None
    extra: str = ""

    @cached_property
    def levels(self) -> list[Layer]:
        """The layers, and the closing one. An entry's depth is a position in this list."""
        return [*self.layers] if self.closing is None else [*self.layers, self.closing]

    def with_levels(self, levels: Sequence[Layer]) -> Entries:
        count = len(self.layers)
        return Entries(levels[:count], levels[count] if len(levels) > count else None, self.extra)

    @cached_property
    def is_baseline(self) -> bool:
        """One path on which nothing was selected: what EAGLE writes without exploration."""
        return len(self.layers) > 1 and all(
            len(layer) == 1 and not layer.recorded[0] for layer in self.layers
        )

    @cached_property
    def child_offsets(self) -> list[Ints]:
        """Per level, where each entry's children start in the next."""
        below = [layer.parent for layer in self.levels[1:]] + [np.empty(0, np.int32)]
        return [
            np.searchsorted(parents, np.arange(len(layer) + 1, dtype=np.int32))
            for layer, parents in zip(self.levels, below, strict=True)
        ]

    @cached_property
    def path_entries(self) -> Ints:
        """A row per path and a column per level: the entry's position, or -1 past the leaf."""
        blocks = []
        for depth, offsets in enumerate(self.child_offsets):
            entries = np.flatnonzero(np.diff(offsets) == 0)
            block = np.full((len(entries), len(self.levels)), -1, np.int32)
            for above in range(depth, -1, -1):
                block[:, above] = entries
                entries = self.levels[above].parent[entries]
            blocks.append(block)
        paths = np.concatenate(blocks)
        if len(paths) > len(blocks[-1]):
            paths = paths[np.lexsort(paths.T[::-1])]
        return np.asfortranarray(paths)

    @cached_property
    def path_spans(self) -> list[tuple[Ints, Ints]]:
        """Per level, the first path through each entry, and how many pass through it."""
        spans = []
        for entries in self.path_entries.T:
            paths = np.flatnonzero(entries >= 0)
            count = np.bincount(entries[paths])
            spans.append((paths[np.cumsum(count) - count], count))
        return spans

    @cached_property
    def node_entries(self) -> list[tuple[Ints, Ints]]:
        """Per layer, for each node: the entry that offered it, and the entry that it leads to.

        First comes a node for each entry of the level below. Then, unless the last layer
        branches, comes one for each leaf's result, which leads to -1.
        """
        nothing = np.empty(0, np.int32)
        per_layer = []
        for depth in range(len(self.layers)):
            parents = self.levels[depth + 1].parent if depth + 1 < len(self.levels) else nothing
            leaves = np.flatnonzero(np.diff(self.child_offsets[depth]) == 0).astype(np.int32)
            results = leaves if self.closing is None or depth == 0 else nothing
            below = np.arange(len(parents) + len(results), dtype=np.int32)
            below[len(parents) :] = -1
            per_layer.append((np.concatenate([parents, results]), below))
        return per_layer

    def leaf_results(self, layer: Layer) -> Sets:
        return layer.baseline if self.is_baseline else layer.best

    def holdings(self, depth: int, source: Ints, below: Ints, view: Counted) -> Iterator[Holding]:
        """What branches hold that lead from the `source` entries of a layer to those `below`.

        Under "offered" that is all that the source offers. Otherwise it is what the branch selects.
        Where nothing is selected, as at a leaf, it is all under "selected", and the best under
        "result". "First result" is that without ties for a place that only one can have.
        """
        layer, pending = self.layers[depth], source >= 0
        takes_best = view.endswith("result")
        if view != "offered" and depth + 1 < len(self.levels):
            level = self.levels[depth + 1]
            selecting = (below >= 0) & level.recorded[below]
            if selecting.any():
                yield Holding(selecting, level.chosen, below[selecting])
            pending &= ~selecting
            if takes_best and (unrecorded := pending & (below >= 0)).any():
                yield Holding(unrecorded, _under(view, layer.baseline), source[unrecorded])
                pending &= ~unrecorded
        if pending.any():
            sets = _under(view, self.leaf_results(layer)) if takes_best else layer.offered
            yield Holding(pending, sets, source[pending])

    def node_holdings(
        self, view: Counted, nodes: Ints | None = None
    ) -> Iterator[tuple[int, Ints, Holding]]:
        """What these nodes, or all, hold: a depth, positions among the nodes, and their holding."""
        start = 0
        for depth, (source, below) in enumerate(self.node_entries):
            stop = start + len(source)
            if nodes is None:
                asked: Ints = np.arange(start, stop, dtype=np.int32)
            else:
                asked = np.flatnonzero((start <= nodes) & (nodes < stop))
                source, below = source[nodes[asked] - start], below[nodes[asked] - start]
            for holding in self.holdings(depth, source, below, view) if len(asked) else ():
                yield depth, asked[holding.among], holding
            start = stop

    def joined_values(self, nodes: Ints, *, answers: bool = False) -> list[str]:
        """Each node's values, or its answers, in one string. That of -1 is empty."""
        values = np.full(len(nodes), "", object)
        for _, asked, (_, sets, entries) in self.node_holdings("first result", nodes):
            joined = (sets.of_answers if answers else sets).joined_values(entries)
            values[asked] = np.fromiter(joined, object, len(entries))
        return list(values.tolist())


def _under(view: Counted, results: Sets) -> Sets:
    return results.first_of_ties if view == "first result" else results
