"""Trees that grow call by call: what is known of them, and which calls are still open."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from aaf_desktop.basics.ragged import Flags, Floats, Ints, offsets_of
from aaf_desktop.ratings.ordering import chosen_paths
from aaf_desktop.ratings.rating import Rating
from aaf_desktop.trees.dataset import Block
from aaf_desktop.trees.hypothesis import Scale
from aaf_desktop.trees.nodes import Ending, Trees
from aaf_desktop.trees.run import Provenance


class Stage(NamedTuple):
    """A layer, as far as it is known before any call. A `plain` one never branches."""

    scale: Scale | None
    plain: bool = False
    repeats: bool = False

    @property
    def is_sampled(self) -> bool:
        return self.scale == "sample"

    @property
    def only_lowers(self) -> bool:
        """Whether a step here can make a path no more probable."""
        return self.plain or self.scale in ("probability", "log-probability", "cost", "sample")


@dataclass(frozen=True, eq=False)
class Branches:
    """`trees` hold all that a replay may come upon, or what a live run has so far.

    An entry is a place where an agent is called. It is numbered as `Trees.sibling_set` numbers its
    children: first one below each node, then each tree's root. `capacity` counts an entry's calls:
    none where the path ends, one for a ranked list, and one for each sample.

    Nothing that is worked out here looks below a node, so a replay cannot see ahead.
    """

    trees: Trees
    words: Sequence[str]
    stages: Sequence[Stage]
    capacity: Ints

    def __len__(self) -> int:
        return len(self.trees)

    @cached_property
    def text(self) -> Ints:
        """Of each entry."""
        return np.concatenate([self.trees.tree, np.arange(len(self))])

    @cached_property
    def layer(self) -> Ints:
        """The depth of the agent that each entry calls."""
        return np.concatenate([self.trees.depth + 1, np.zeros(len(self), np.int64)])

    @cached_property
    def place(self) -> Ints:
        """Puts one layer's entries in the tree's order."""
        return np.concatenate([self.trees.first_path, np.zeros(len(self), np.int64)])

    @cached_property
    def is_sample(self) -> Flags:
        return np.array([stage.is_sampled for stage in self.stages])[self.trees.depth]

    @cached_property
    def turn(self) -> Ints:
        """For each node, the calls of its entry that come before the one that gives it."""
        return np.where(self.is_sample, self.trees.sibling_rank, 0)

    @cached_property
    def is_final(self) -> Flags:
        """The nodes with which a path ends that may be chosen."""
        is_final: Flags = self.trees.is_leaf & (self.trees.ending == Ending.COMPLETE)
        return is_final

    @cached_property
    def steps(self) -> Floats:
        """An unknown confidence counts for nothing, since its layer's lowest is not known yet."""
        steps = np.where(np.isnan(self.trees.confidence), 0.0, self.trees.declared_steps)
        return np.clip(steps, -1e300, 1e300)

    def _down_to_entries(self, per_node: Floats) -> Floats:
        total = np.concatenate([per_node, np.zeros(len(self))])
        for nodes in self.trees.by_depth[1:]:
            total[nodes] += total[self.trees.parent[nodes]]
        return total

    @cached_property
    def joint(self) -> Floats:
        """The log-probability of the way to each entry."""
        return self._down_to_entries(self.steps)

    @cached_property
    def regret(self) -> Floats:
        """What the way to each entry gives up against the best choice at each of its steps."""
        sets, best = self.trees.sibling_set, np.full(len(self.text), -np.inf)
        np.maximum.at(best, sets, self.steps)
        return self._down_to_entries(best[sets] - self.steps)

    @cached_property
    def worst_rank(self) -> Ints:
        """The lowest place among siblings on the way to each entry; 0 on greedy's path."""
        ranks = np.concatenate([self.trees.sibling_rank, np.zeros(len(self), np.int64)])
        for nodes in self.trees.by_depth[1:]:
            ranks[nodes] = np.maximum(ranks[nodes], ranks[self.trees.parent[nodes]])
        return ranks

    @cached_property
    def answer(self) -> Ints:
        """Each node's answer, as the first final node of its text that has it; -1 for no vote."""
        trees, answer = self.trees, np.full(len(self.trees.parent), -1)
        nodes = np.flatnonzero(self.is_final)
        nodes = nodes[~trees.lack_answers(nodes)]
        is_plain, voters = np.array([stage.plain for stage in self.stages]), nodes
        for _ in range(is_plain.sum()):  # a plain agent's result has no value of its own
            goes_up = is_plain[trees.depth[voters]] & (trees.parent[voters] >= 0)
            voters = np.where(goes_up, trees.parent[voters], voters)
        firsts: dict[tuple[int, str], int] = {}
        keys = zip(trees.tree[nodes].tolist(), trees.answers_of(voters), strict=True)
        answer[nodes] = list(map(firsts.setdefault, keys, nodes.tolist()))
        return answer

    def chosen(self, known: Flags, rating: Rating) -> Ints:
        """The last node of the path that is chosen among the `known` nodes, or -1 without any."""
        chosen, (nodes, block) = np.full(len(self), -1), self.block_of(known, self.is_final)
        if len(nodes):
            ends = nodes[block.trees.leaves[chosen_paths(block.trees, rating.rate(block))]]
            chosen[self.trees.tree[ends]] = ends
        return chosen

    def ratings(self, known: Flags, ends: Flags, rating: Rating) -> Floats:
        """For each node, the rating of the path that `ends` there, among the `known` nodes."""
        ratings, (nodes, block) = np.full(len(known), -np.inf), self.block_of(known, ends)
        if len(nodes):
            ratings[nodes[block.trees.leaves]] = rating.rate(block)
        return ratings

    def block_of(self, known: Flags, ends: Flags) -> tuple[Ints, Block]:
        """The known nodes of the texts in which one is among the `ends` that may be chosen."""
        texts = np.unique(self.trees.tree[known & ends])
        nodes = np.flatnonzero(known & np.isin(self.trees.tree, texts))
        ending = np.where(ends[nodes], Ending.COMPLETE, Ending.NOT_EXPANDED)
        trees = replace(with_only(self.trees, nodes), ending=ending)
        return nodes, Block(
            ids=list(map(str, texts.tolist())),
            words=[self.words[text] for text in texts.tolist()],
            columns={},
            path_counts=np.bincount(trees.tree[trees.is_leaf]).tolist(),
            layers=tuple(layer.name for layer in trees.layers),
            provenance=Provenance(),
            load=lambda: trees,
        )


def with_only(trees: Trees, nodes: Ints) -> Trees:
    """These nodes in this order, which must keep each tree together. Trees without any vanish."""
    position = np.full(len(trees.parent) + 1, -1)
    position[nodes] = np.arange(len(nodes))
    sizes = np.bincount(trees.tree[nodes])
    return Trees(
        layers=trees.layers,
        offsets=offsets_of(sizes[sizes > 0]),
        parent=position[trees.parent[nodes]],
        depth=trees.depth[nodes],
        values=trees.values_of(nodes),
        confidence=trees.confidence[nodes],
        ending=trees.ending[nodes],
        scores={name: score[nodes] for name, score in trees.scores.items()},
        answers=trees.answers_of(nodes) if trees.has_answers else None,
    )


@dataclass(frozen=True, eq=False)
class Growth:
    """`made` counts each entry's calls so far. Texts that have `stopped` have none open."""

    branches: Branches
    made: Ints
    stopped: Flags

    @cached_property
    def known(self) -> Flags:
        """The nodes that the calls have given."""
        return self.branches.turn < self.made[self.branches.trees.sibling_set]

    @cached_property
    def open(self) -> Ints:
        """The entries that could be called now."""
        branches = self.branches
        is_reached = np.concatenate([self.known, np.ones(len(branches), bool)])
        is_open = is_reached & (self.made < branches.capacity) & ~self.stopped[branches.text]
        return np.flatnonzero(is_open)

    @cached_property
    def finished(self) -> Ints:
        """The known nodes that could be chosen, in the texts that go on."""
        branches = self.branches
        return np.flatnonzero(self.known & branches.is_final & ~self.stopped[branches.trees.tree])

    @cached_property
    def calls(self) -> Ints:
        """Of each text."""
        return self.total(np.arange(len(self.made)), self.made).astype(np.int64)

    def total(self, entries: Ints, numbers: Floats | Ints | Flags | None = None) -> Floats:
        """For each text, the sum over some entries or nodes."""
        branches = self.branches
        return np.bincount(branches.text[entries], numbers, len(branches)).astype(np.float64)

    def highest(self, entries: Ints, numbers: Floats) -> Floats:
        """For each text; minus infinity where it has none of these entries or nodes."""
        highest = np.full(len(self.branches), -np.inf)
        np.maximum.at(highest, self.branches.text[entries], numbers)
        return highest

    def lead(self, votes: Floats) -> Floats:
        """For each text, how far its first answer is ahead, if the `finished` have these votes."""
        answer = self.branches.answer[self.finished]
        answers, same = np.unique(answer[answer >= 0], return_inverse=True)
        tally = np.bincount(same, votes[answer >= 0], len(answers)).astype(np.float64)
        first = np.maximum(self.highest(answers, tally), 0)
        is_first = tally == first[self.branches.text[answers]]
        second = np.maximum(self.highest(answers[~is_first], tally[~is_first]), 0)
        return np.where(self.total(answers, is_first) > 1, 0.0, first - second)
