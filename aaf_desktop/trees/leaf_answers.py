"""Reading the answers with which a block's paths end, and giving them others."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from aaf_desktop.basics.ragged import kept_offsets
from aaf_desktop.trees.nodes import Trees
from aaf_desktop.trees.sets import Sets
from aaf_desktop.trees.side_tables import tree_with


class Leaf(NamedTuple):
    """The hypothesis with which a complete path ends."""

    depth: int
    value: str
    answer: str


def leaves_by_text(trees: Trees) -> list[list[Leaf]]:
    nodes = trees.leaves[trees.choosable]
    columns = trees.depth[nodes].tolist(), trees.values_of(nodes), trees.answers_of(nodes)
    leaves = list(map(Leaf, *columns))
    cuts = kept_offsets(trees.path_offsets, trees.choosable).tolist()
    return [leaves[start:stop] for start, stop in pairwise(cuts)]


def with_leaf_answers(trees: Trees, answers: Sequence[Mapping[Leaf, str]]) -> Trees:
    """`answers` has, for each text, the new answer of each of its leaves."""
    if entries := trees.side_table:
        # A hypothesis stands twice in a side table: where it is offered, and where it is chosen.
        levels = [
            replace(
                level,
                offered=_answered(level.offered, depth, answers[0]),
                chosen=_answered(level.chosen, depth - 1, answers[0]),
            )
            for depth, level in enumerate(entries.levels)
        ]
        return tree_with(entries.with_levels(levels))
    column = np.array(trees.answers or [None] * len(trees.values), object)
    column[trees.leaves[trees.choosable]] = [
        _unless_whole(of_text[leaf], leaf.value)
        for of_text, leaves in zip(answers, leaves_by_text(trees), strict=True)
        for leaf in leaves
    ]
    listed = column.tolist()
    return replace(trees, answers=listed if listed.count(None) < len(listed) else None)


def _answered(sets: Sets, depth: int, answers: Mapping[Leaf, str]) -> Sets:
    labels = []
    for label in sets.labels:
        answer = answers.get(Leaf(depth, label.value, label.answer), label.answer)
        labels.append(label.with_answer(_unless_whole(answer, label.value)))
    return replace(sets, labels=labels)


def _unless_whole(answer: str, value: str) -> str | None:
    return None if answer == value else answer
