"""The trees of many texts as columns, with a row for each node. Measuring works on these."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import IntEnum
from functools import cached_property
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from aaf_desktop.model.ragged import Flags, Floats, Ints, offsets_of, owners, take_groups
from aaf_desktop.model.run import Scale

LEAST_PROBABILITY = 1e-12
"""What a probability of 0 counts as, so that such paths can still be told apart."""


class LayerScale(NamedTuple):
    """A layer's name, and what its confidences are. `inferred` says that nobody declared that."""

    name: str
    scale: Scale | None = None
    inferred: bool = False


class Ending(IntEnum):
    """Whether a path that ends at a node may be chosen, and why not."""

    COMPLETE = 0
    PRUNED = 1
    NOT_EXPANDED = 2

    @property
    def note(self) -> str:
        """How a run records it, on the path's leaf."""
        return "" if self is Ending.COMPLETE else self.name.replace("_", " ").lower()


@dataclass(frozen=True, eq=False)
class Trees:
    """A node is one choice: a hypothesis or, from a run with several sets, one selection.

    The nodes of tree `t` are `offsets[t]:offsets[t + 1]`, and siblings stand in their given
    order. `parent` is a node's position here, or -1 in the first layer. Paths are numbered through
    all trees, each tree's in the order of its `Run`.
    """

    layers: Sequence[LayerScale]
    offsets: Ints
    parent: Ints
    depth: Ints
    values: Sequence[str]
    confidence: Floats
    ending: Ints
    scores: Mapping[str, Floats] = field(default_factory=dict)
    refs: Sequence[str] | None = None
    descriptions: Sequence[str] | None = None
    selection_steps: Floats | None = None
    """Given where a node may hold several hypotheses, whose mean is its `confidence`."""

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @cached_property
    def tree(self) -> Ints:
        """For each node, the number of its tree."""
        return owners(self.offsets)

    @cached_property
    def by_depth(self) -> list[Ints]:
        """The nodes of each layer."""
        order = np.argsort(self.depth, kind="stable")
        return np.split(order, np.searchsorted(self.depth[order], range(1, len(self.layers))))

    @cached_property
    def sibling_set(self) -> Ints:
        """For each node, a number that it shares with its siblings alone."""
        return np.where(self.parent < 0, len(self.parent) + self.tree, self.parent)

    @cached_property
    def is_leaf(self) -> Flags:
        return are_leaves(self.parent)

    @cached_property
    def paths_below(self) -> Ints:
        """For each node, how many paths pass through it."""
        count = self.is_leaf.astype(np.int64)
        for nodes in self.by_depth[:0:-1]:
            np.add.at(count, self.parent[nodes], count[nodes])
        return count

    @cached_property
    def first_path(self) -> Ints:
        """For each node, the first of the paths through it. The others follow that one."""
        if len(self.layers) == 1:
            return np.arange(len(self.parent))
        first = np.zeros(len(self.parent), np.int64)
        for depth, unordered in enumerate(self.by_depth):
            nodes = unordered[np.argsort(self.parent[unordered], kind="stable")]
            before = offsets_of(self.paths_below[nodes])[:-1]
            if depth:
                parents = self.parent[nodes]
                before += first[parents] - before[np.searchsorted(parents, parents)]
            first[nodes] = before
        return first

    @cached_property
    def leaves(self) -> Ints:
        """For each path, its last node."""
        nodes = np.flatnonzero(self.is_leaf)
        leaves = np.empty(len(nodes), np.int64)
        leaves[self.first_path[nodes]] = nodes
        return leaves

    @cached_property
    def path_tree(self) -> Ints:
        return self.tree[self.leaves]

    @cached_property
    def path_offsets(self) -> Ints:
        return offsets_of(np.bincount(self.path_tree, minlength=len(self)))

    @cached_property
    def choosable(self) -> Flags:
        """The paths that a rating may choose."""
        complete: Flags = self.ending[self.leaves] == Ending.COMPLETE
        return complete

    def path_nodes(self, depth: int | None) -> Ints:
        """For each path, its node in that layer, or -1 if it ends above. None is its last node."""
        nodes = self.leaves
        if depth is None:
            return nodes
        for _ in range(len(self.layers) - 1 - depth):
            nodes = np.where(self.depth[nodes] > depth, self.parent[nodes], nodes)
        return np.where(self.depth[nodes] == depth, nodes, -1)

    def values_of(self, nodes: Ints) -> list[str]:
        """The value of -1 is empty."""
        found: list[str] = self._value_array[nodes].tolist()
        return found

    @cached_property
    def _value_array(self) -> NDArray[np.object_]:
        return np.fromiter(chain(self.values, [""]), object, len(self.values) + 1)

    def values_above(self, node: int) -> tuple[str, ...]:
        above = []
        while (node := int(self.parent[node])) >= 0:
            above.append(self.values[node])
        return tuple(reversed(above))

    def along_paths(self, per_node: Floats, combine: np.ufunc = np.add) -> Floats:
        """For each path, its nodes' numbers combined from the first layer down."""
        total = per_node.astype(np.float64)
        with np.errstate(invalid="ignore", over="ignore"):
            for nodes in self.by_depth[1:]:
                total[nodes] = combine(total[self.parent[nodes]], total[nodes])
        return total[self.leaves]

    def layer_bounds(self, per_node: Floats) -> tuple[Floats, Floats]:
        """For each node, the least and the greatest finite number of its layer in its tree."""
        group = self.tree.astype(np.int64) * len(self.layers) + self.depth
        finite = np.where(np.isfinite(per_node), per_node, np.nan)
        low, high = np.full((2, len(self) * len(self.layers)), np.nan)
        np.fmin.at(low, group, finite)
        np.fmax.at(high, group, finite)
        return low[group], high[group]

    def known_or_lowest(self, per_node: Floats) -> Floats:
        """An unknown number counts as its layer's lowest; leaving it out would make it certain."""
        unknown = np.isnan(per_node)
        return (
            np.where(unknown, self.layer_bounds(per_node)[0], per_node)
            if unknown.any()
            else per_node
        )

    @cached_property
    def steps(self) -> Floats:
        """What each node adds to a path's log-probability."""
        if self.selection_steps is not None:
            return self.selection_steps
        steps = self.known_or_lowest(self.confidence).copy()
        for layer, nodes in zip(self.layers, self.by_depth, strict=True):
            if layer.scale == "probability":
                steps[nodes] = logarithms(steps[nodes])
        return np.where(np.isnan(steps), 0.0, steps)

    @cached_property
    def sibling_rank(self) -> Ints:
        """For each node, how many siblings are more confident, or as confident and earlier."""
        order = np.lexsort((-self.confidence, self.sibling_set))
        sets = self.sibling_set[order]
        rank = np.empty(len(order), np.int64)
        rank[order] = np.arange(len(order)) - np.searchsorted(sets, sets)
        return rank

    @cached_property
    def greedy(self) -> Ints:
        """For each tree, the path that takes the most confident node at every step."""
        return np.flatnonzero(self.along_paths(self.sibling_rank.astype(np.float64)) == 0)

    def take(self, trees: Ints) -> Trees:
        offsets, nodes = take_groups(self.offsets, trees)
        shift = np.repeat(offsets[:-1] - self.offsets[trees], np.diff(offsets))
        parent = self.parent[nodes]

        def taken(column: Sequence[str]) -> list[str]:
            return [column[node] for node in nodes.tolist()]

        return replace(
            self,
            offsets=offsets,
            parent=np.where(parent < 0, -1, parent + shift),
            depth=self.depth[nodes],
            values=taken(self.values),
            confidence=self.confidence[nodes],
            ending=self.ending[nodes],
            scores={name: score[nodes] for name, score in self.scores.items()},
            refs=self.refs and taken(self.refs),
            descriptions=self.descriptions and taken(self.descriptions),
            selection_steps=None if self.selection_steps is None else self.selection_steps[nodes],
        )

    def node_ranges(self) -> Iterator[range]:
        cuts = self.offsets.tolist()
        return map(range, cuts, cuts[1:])


def are_leaves(parent: Ints) -> Flags:
    childless: Flags = np.bincount(parent + 1, minlength=len(parent) + 1)[1:] == 0
    return childless


def logarithms(probabilities: Floats) -> Floats:
    """Only 0 is raised to `LEAST_PROBABILITY`; a smaller probability keeps its own logarithm."""
    return np.log(np.where(probabilities <= 0, LEAST_PROBABILITY, probabilities))
