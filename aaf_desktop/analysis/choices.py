"""For each text, what greedy, each rating and the truth would choose, and how good that is."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from itertools import chain
from typing import Any

import numpy as np

from aaf_desktop.analysis.block_ratings import first_best, places, rate_block
from aaf_desktop.analysis.criterion import Criterion
from aaf_desktop.analysis.path_counts import count_paths
from aaf_desktop.analysis.ratings import Rating
from aaf_desktop.analysis.results import PathCounts
from aaf_desktop.model.dataset import Block, Dataset
from aaf_desktop.model.ragged import Flags, Floats, Ints, count_groups, offsets_of
from aaf_desktop.model.trees import Trees

NOT_LOST, NEVER_OFFERED = -1, -2
"""What `TextChoices.lost_in` holds in place of a layer."""


@dataclass(frozen=True, eq=False)
class Choice:
    """One path of each text: its number in its run, its result, its counts, and if it is right."""

    path: Ints
    value: Sequence[str]
    counts: Floats
    right: Flags


@dataclass(frozen=True, eq=False)
class TextChoices:
    """Columns with an item for each text. Without gold, only paths and values mean anything.

    `lost_in` is the layer where greedy leaves the last right path. `by_rating` has the counts of
    each rating's choice, and `best_at` those of the best among the chosen rating's first k paths.
    `unjudged` says that the gold is silent on greedy's or the chosen result.
    """

    judged: Flags
    greedy: Choice
    chosen: Choice
    best: Choice
    lost_in: Ints
    unjudged: Flags
    by_rating: Mapping[str, Floats]
    best_at: Mapping[int, Floats]


def joined_choices(parts: Sequence[Any]) -> Any:
    """The columns of several blocks, end to end."""
    first = parts[0]
    if isinstance(first, np.ndarray):
        return np.concatenate(parts)
    if isinstance(first, Mapping):
        return {key: joined_choices([part[key] for part in parts]) for key in first}
    if isinstance(first, Sequence):
        return list(chain.from_iterable(parts))
    return type(first)(
        *(joined_choices([getattr(p, f.name) for p in parts]) for f in fields(first))
    )


def chosen_paths(trees: Trees, ratings: Floats) -> Ints:
    """Each tree's path that is rated first; greedy's where no path may be chosen."""
    first = first_best(
        trees.path_offsets, np.where(trees.choosable, np.maximum(ratings, -1e308), -np.inf)
    )
    return np.where(trees.choosable[first], first, trees.greedy)


def choose_in_block(
    dataset: Dataset,
    block: Block,
    criterion: Criterion,
    ratings: Sequence[Rating],
    widths: Sequence[int],
) -> TextChoices:
    """The first of the `ratings` is the chosen one. `widths` are the k of `best_at`."""
    own = count_paths(dataset, block, criterion)
    trees, reach = block.trees, own.with_alternatives or own
    offsets, rated = trees.path_offsets, rate_block(block, ratings[0])
    greedy, chosen = trees.greedy, chosen_paths(trees, rated)
    merit = np.where(own.reachable, reach.merit, -np.inf)
    merit[greedy], merit[chosen] = reach.merit[greedy], reach.merit[chosen]
    best = first_best(offsets, merit)
    rated[chosen] = np.inf
    place = places(offsets, rated)

    def choice(paths: Ints, counted: PathCounts) -> Choice:
        values = counted.values_of(trees, paths)
        return Choice(paths - offsets[:-1], values, counted.counts[paths], counted.right[paths])

    def best_among(width: int) -> Floats:
        if width == 1:
            return own.counts[chosen]
        return reach.counts[first_best(offsets, np.where(place < width, merit, -np.inf))]

    return TextChoices(
        judged=own.judged,
        greedy=choice(greedy, own),
        chosen=choice(chosen, own),
        best=choice(best, reach),
        lost_in=lost_in(trees, greedy, own.right, reach.right),
        unjudged=own.unjudged[greedy] | own.unjudged[chosen],
        by_rating={
            rating.name: own.counts[chosen_paths(trees, rate_block(block, rating)) if n else chosen]
            for n, rating in enumerate(ratings)
        },
        best_at={width: best_among(width) for width in widths},
    )


def lost_in(trees: Trees, greedy: Ints, right: Flags, reachable: Flags) -> Ints:
    """The first layer in which greedy takes a node with no right path below it."""
    right_before = offsets_of(reachable.astype(np.int64))
    nodes = trees.leaves[greedy]
    lost = trees.depth[nodes].astype(np.int64)
    for _ in trees.layers:
        first = trees.first_path[nodes]
        is_dead_end = right_before[first + trees.paths_below[nodes]] == right_before[first]
        lost = np.where(is_dead_end, trees.depth[nodes], lost)
        nodes = np.where(trees.parent[nodes] < 0, nodes, trees.parent[nodes])
    never = count_groups(trees.path_offsets, reachable) == 0
    return np.select([right[greedy], never], [NOT_LOST, NEVER_OFFERED], lost)
