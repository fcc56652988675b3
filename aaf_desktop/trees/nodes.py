"""The trees of one or many texts: columns with a row for each node, and a side table."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import IntEnum
from functools import cached_property, partial
from itertools import chain
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from aaf_desktop.basics.progress import give_way
from aaf_desktop.basics.ragged import (
    Flags,
    Floats,
    Ints,
    distinct,
    offsets_of,
    owners,
    reduce_groups,
    sum_groups,
    take_groups,
)
from aaf_desktop.trees.entries import Counted, Entries
from aaf_desktop.trees.hypothesis import UNRANKED, Scale
from aaf_desktop.trees.sets import Sets

Cell = TypeVar("Cell")

LEAST_PROBABILITY = 1e-12
"""What a probability of 0 counts as, so that such paths can still be told apart."""

JOINT_STEP = "joint_step"
"""The named score that holds the `steps` of a layer whose ranks overrule its confidences."""

_FEW_NODES = 2000  # whose values are all joined at once, and kept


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
    FAILED = 3
    """The only node of a text for which the system gave nothing."""

    @property
    def note(self) -> str:
        """How a run records it, on the path's leaf."""
        return "" if self is Ending.COMPLETE else self.name.replace("_", " ").lower()

    @classmethod
    def with_note(cls, note: str) -> Ending:
        """Any other note is an agent's reason for having no hypotheses."""
        return next((ending for ending in cls if ending.note == note), cls.NOT_EXPANDED)


class Hypotheses(NamedTuple):
    """Columns with a row per hypothesis. `node` is one that holds it, or -1 if that is unknown."""

    tree: Ints
    depth: Ints
    node: Ints
    words: Sequence[str | None]
    values: Sequence[str]


class Held(NamedTuple):
    """The `holder`-th of some nodes holds the `row`-th of the `hypotheses`; an item per pair."""

    hypotheses: Hypotheses
    holder: Ints
    row: Ints


@dataclass(frozen=True, eq=False)
class Trees:
    """A node is one choice. It holds one hypothesis, or a selection from several sets.

    The nodes of tree `t` are `offsets[t]:offsets[t + 1]`, and siblings stand in their given
    order. `parent` is a node's position here, or -1 in the first layer. Paths are numbered through
    all trees, in tree order.

    `side_table` is there where the nodes do not say everything: what else was offered, and which
    hypotheses a selection holds. Their values are then joined in `values`, and `confidence` is
    their mean. Such a tree stands alone.

    `answers` are what is compared and voted on. None stands for the whole value, and "" for no
    answer. Read them with `answers_of`.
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
    answers: Sequence[str | None] | None = None
    side_table: Entries | None = None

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
        count = self.is_leaf.astype(np.int32)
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

    def result_nodes(self, depth: int | None) -> Ints:
        """For each path, the node that is its result in a layer, or -1 if it has none.

        A pruned leaf is no result. With None, the result is where the path ends, if it is complete.
        """
        nodes = self.path_nodes(depth)
        if depth is None:
            return np.where(self.choosable, nodes, -1)
        is_void = np.isin(self.ending[nodes], (Ending.PRUNED, Ending.FAILED))
        return np.where(self.is_leaf[nodes] & is_void, -1, nodes)

    @property
    def failed(self) -> Flags:
        """The trees of texts for which the system gave nothing."""
        is_alone = np.diff(self.offsets) == 1
        failed: Flags = is_alone & (self.ending[self.offsets[:-1]] == Ending.FAILED)
        return failed

    def reason_of_failure(self, tree: int) -> str:
        if self.side_table is not None:
            return self.side_table.layers[0].offered.labels[0].description
        return self.descriptions[self.offsets[tree]] if self.descriptions else ""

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
        if self.side_table is not None and len(self.parent) > _FEW_NODES:
            return self.side_table.joined_values(nodes)
        values: list[str] = self._value_array[nodes].tolist()
        return values

    @cached_property
    def _value_array(self) -> NDArray[np.object_]:
        return np.fromiter(chain(self.values, [""]), object, len(self.values) + 1)

    def answers_of(self, nodes: Ints) -> list[str]:
        """What is compared and voted on: by default the whole value. That of -1 is empty."""
        if not self.has_answers:
            return self.values_of(nodes)
        if self.side_table is not None:
            return self.side_table.joined_values(nodes, answers=True)
        answers: list[str] = self._answer_array[nodes].tolist()
        return answers

    @cached_property
    def _answer_array(self) -> NDArray[np.object_]:
        pairs = zip(self.values, self.answers or (), strict=True)
        return np.array([*(value if x is None else x for value, x in pairs), ""], object)

    @cached_property
    def has_answers(self) -> bool:
        """Whether any answer was extracted from its value."""
        if self.side_table is None:
            return bool(self.answers)
        return any(layer.offered.has_answers for layer in self.side_table.layers)

    @property
    def is_unranked(self) -> bool:
        """Whether the last layer holds samples, or the results of named systems."""
        return self.layers[-1].scale in UNRANKED

    @cached_property
    def takes_answers(self) -> Flags:
        """The layers in which "" is no answer. Elsewhere it is one, as an empty transcript is."""
        return np.array([self.has_answers or layer.scale in UNRANKED for layer in self.layers])

    def lack_answers(self, nodes: Ints) -> Flags:
        if not self.takes_answers.any():
            return np.zeros(len(nodes), bool)
        is_empty = np.array([not answer for answer in self.answers_of(nodes)], bool)
        lack: Flags = is_empty & self.takes_answers[self.depth[nodes]]
        return lack

    def descriptions_of(self, nodes: Ints) -> list[str]:
        """Of each node's first hypothesis."""
        if self.side_table is None:
            return [self.descriptions[n] if self.descriptions else "" for n in nodes.tolist()]
        described = [""] * len(nodes)
        for _, asked, (_, sets, entries) in self.side_table.node_holdings("first result", nodes):
            for place, entry in zip(asked.tolist(), entries.tolist(), strict=True):
                labels = (label for rows in sets.rows_of(entry) for label, _ in rows)
                described[place] = next((label.description for label in labels), "")
        return described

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
                give_way()
                total[nodes] = combine(total[self.parent[nodes]], total[nodes])
        return total[self.leaves]

    def _bounds(self, per_node: Floats) -> tuple[Floats, Floats]:
        """By tree and layer, the least and the greatest finite number."""
        group = self.tree.astype(np.int64) * len(self.layers) + self.depth
        finite = np.where(np.isfinite(per_node), per_node, np.nan)
        low, high = np.full((2, len(self) * len(self.layers)), np.nan)
        np.fmin.at(low, group, finite)
        np.fmax.at(high, group, finite)
        return low.reshape(len(self), -1), high.reshape(len(self), -1)

    def known_or_lowest(self, per_node: Floats) -> Floats:
        """An unknown number counts as its layer's lowest; leaving it out would make it certain."""
        unknown = np.isnan(per_node)
        if not unknown.any():
            return per_node
        return np.where(unknown, self._bounds(per_node)[0][self.tree, self.depth], per_node)

    @cached_property
    def confidence_bounds(self) -> tuple[Floats, Floats]:
        """By tree and layer, the least and the greatest finite confidence that is offered."""
        if self.side_table is None:
            return self._bounds(self.confidence)
        bounds = [layer.offered.bounds or (np.nan, np.nan) for layer in self.side_table.layers]
        low, high = np.array(bounds).T
        return low[None], high[None]

    @cached_property
    def steps(self) -> Floats:
        """What each node adds to a path's log-probability.

        As in an import, an undeclared layer within 0 and 1 holds probabilities.
        """
        low, high = self.confidence_bounds
        is_undeclared = np.array([layer.scale is None for layer in self.layers])
        return self._steps(self._declared_probabilities | is_undeclared & (low >= 0) & (high <= 1))

    @property
    def declared_steps(self) -> Floats:
        """As `steps`, but an undeclared layer counts as it is, and so alike in all trees."""
        if all(layer.scale for layer in self.layers):
            return self.steps
        return self._steps(self._declared_probabilities)

    @property
    def _declared_probabilities(self) -> Flags:
        return np.tile([layer.scale == "probability" for layer in self.layers], (len(self), 1))

    def _steps(self, are_probabilities: Flags) -> Floats:
        """`are_probabilities` goes by tree and layer."""
        if self.side_table is None:
            steps = self.known_or_lowest(self.confidence).copy()
            is_probability = are_probabilities[self.tree, self.depth]
            steps[is_probability] = logarithms(steps[is_probability])
        else:
            steps, lowest = np.zeros(len(self.parent)), self.confidence_bounds[0][0]
            for depth, nodes, (_, sets, entries) in self.side_table.node_holdings("result"):
                per_entry = _selection_steps(sets, lowest[depth], are_probabilities[0, depth])
                steps[nodes] = per_entry[entries]
        if JOINT_STEP in self.scores:
            given = self.known_or_lowest(self.scores[JOINT_STEP])
            steps = np.where(np.isnan(given), steps, given)
        return np.where(np.isnan(steps), 0.0, steps)

    def reduce_confidences(
        self, view: Counted, reduce: Callable[[Floats, Floats, Floats], Floats]
    ) -> Floats:
        """One number per node from the known confidences that count for it; NaN without any.

        `reduce` gets columns with the layers' bounds, and then rows of confidences.
        """
        if self.side_table is not None:
            reduced = np.full(len(self.parent), np.nan)
            for depth, nodes, (_, sets, entries) in self.side_table.node_holdings(view):
                known, (low, high) = sets.with_confidences, self.confidence_bounds
                of_rows = partial(reduce, low[:, depth], high[:, depth])
                reduced[nodes] = reduce_groups(known.entry_offsets, known.confidence, of_rows)[
                    entries
                ]
            return reduced
        group = self.sibling_set if view == "offered" else np.arange(len(self.parent))
        nodes = np.flatnonzero(~np.isnan(self.confidence))
        nodes = nodes[np.argsort(group[nodes], kind="stable")]
        offsets = offsets_of(np.bincount(group[nodes], minlength=len(self.parent) + len(self)))

        def of_groups(members: Ints) -> Floats:
            place = self.tree[members[:, :1]], self.depth[members[:, :1]]
            low, high = self.confidence_bounds
            return reduce(low[place], high[place], self.confidence[members])

        return reduce_groups(offsets, nodes, of_groups)[group]

    def holds_several(self, depth: int | None = None) -> bool:
        """Whether a result in this layer, or in any, may be several right hypotheses."""
        layers = self.side_table.layers if self.side_table else ()
        return any(
            not layer.offered.are_single_choices
            for layer in (layers if depth is None else layers[depth : depth + 1])
        )

    def held_by(self, nodes: Ints, view: Counted, *, apart: bool = False) -> Held:
        """The answers of these nodes. Unless they are kept `apart`, equal ones may be one."""
        if self.side_table is None:
            each = np.arange(len(nodes))
            return Held(
                self._hypotheses(nodes, [None] * len(nodes), self.answers_of(nodes)), each, each
            )
        holders, rows, firsts = [nodes[:0]], [nodes[:0]], [nodes[:0]]
        pairs: list[tuple[str | None, str]] = []
        for _, asked, (_, sets, entries) in self.side_table.node_holdings(view, nodes):
            taken = sets.take(entries)
            holder, kinds = asked[owners(taken.entry_offsets)], taken.kinds()
            listed = kinds if apart else distinct(kinds)
            row = np.arange(len(kinds)) if apart else np.searchsorted(listed, kinds)
            first = np.empty(len(listed), np.int64)
            first[row] = nodes[holder]
            holders.append(holder)
            rows.append(row + len(pairs))
            firsts.append(first)
            pairs += sets.of_answers.words_and_values(listed)
        words, values = [word for word, _ in pairs], [value for _, value in pairs]
        hypotheses = self._hypotheses(np.concatenate(firsts), words, values)
        return Held(hypotheses, np.concatenate(holders), np.concatenate(rows))

    def offered(self, *, whole: bool = False) -> Hypotheses:
        """All answers, or `whole` values, held by a node or not. Equal ones may be one."""
        if self.side_table is None:
            nodes = np.arange(len(self.parent))
            values = self.answers_of(nodes) if self.answers and not whole else self.values
            return self._hypotheses(nodes, [None] * len(nodes), values)
        offers = (layer.offered for layer in self.side_table.layers)
        by_layer = [(sets if whole else sets.of_answers).distinct_hypotheses for sets in offers]
        depth = np.repeat(np.arange(len(by_layer)), list(map(len, by_layer)))
        return Hypotheses(
            tree=np.zeros_like(depth),
            depth=depth,
            node=np.full_like(depth, -1),
            words=[word for pairs in by_layer for word, _ in pairs],
            values=[value for pairs in by_layer for _, value in pairs],
        )

    def _hypotheses(
        self, nodes: Ints, words: Sequence[str | None], values: Sequence[str]
    ) -> Hypotheses:
        return Hypotheses(self.tree[nodes], self.depth[nodes], nodes, words, values)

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
        ends = np.empty(len(self), np.int64)
        is_taken = np.zeros(len(self.parent) + 1, bool)
        is_taken[-1] = True  # the root, which is the first layer's parent
        for layer in self.by_depth:
            rivals = layer[is_taken[self.parent[layer]]]
            rivals = rivals[np.lexsort((-self.confidence[rivals], self.tree[rivals]))]
            taken = rivals[np.diff(self.tree[rivals], prepend=-1) != 0]
            is_taken[taken] = True
            ends[self.tree[taken]] = taken
        return self.first_path[ends]

    def alone(self, tree: int) -> Trees:
        """One of the trees, with only the layers that it reaches."""
        taken = self.take(np.array([tree]))
        depth = int(taken.depth.max()) + 1
        return taken if depth == len(self.layers) else replace(taken, layers=self.layers[:depth])

    def take(self, trees: Ints) -> Trees:
        if len(self) == len(trees) == 1:
            return self
        offsets, nodes = take_groups(self.offsets, trees)
        shift = np.repeat(offsets[:-1] - self.offsets[trees], np.diff(offsets))
        parent = self.parent[nodes]

        def taken(column: Sequence[Cell]) -> list[Cell]:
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
            answers=self.answers and taken(self.answers),
        )

    def node_ranges(self) -> Iterator[range]:
        cuts = self.offsets.tolist()
        return map(range, cuts, cuts[1:])


def are_leaves(parent: Ints) -> Flags:
    childless: Flags = np.bincount(parent + 1, minlength=len(parent) + 1)[1:] == 0
    return childless


def failed_trees(layers: Sequence[LayerScale], reasons: Sequence[str]) -> Trees:
    """Each has one empty node, which is no result. Its description says why."""
    count = len(reasons)
    return Trees(
        layers=layers,
        offsets=np.arange(count + 1),
        parent=np.full(count, -1),
        depth=np.zeros(count, np.int32),
        values=[""] * count,
        confidence=np.full(count, np.nan),
        ending=np.full(count, Ending.FAILED, np.int8),
        descriptions=reasons if any(reasons) else None,
    )


def logarithms(probabilities: Floats) -> Floats:
    """Only 0 is raised to `LEAST_PROBABILITY`; a smaller probability keeps its own logarithm."""
    return np.log(np.where(probabilities <= 0, LEAST_PROBABILITY, probabilities))


def _selection_steps(sets: Sets, lowest: float, are_probabilities: bool) -> Floats:
    """For each entry. Of several hypotheses of which only one is right, the mean counts."""
    known = np.where(np.isnan(sets.confidence), lowest, sets.confidence)
    sums = sum_groups(sets.row_offsets, logarithms(known) if are_probabilities else known)
    sizes = np.where(sets.only_one, np.maximum(np.diff(sets.row_offsets), 1), 1)
    return sum_groups(sets.set_offsets, sums / sizes)
