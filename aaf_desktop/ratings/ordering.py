"""Putting paths in the order of their ratings. Ties keep the tree's order.

The paths of many trees stand in one array, cut by `offsets`.
"""

from __future__ import annotations

import numpy as np

from aaf_desktop.basics.ragged import Floats, Ints, owners
from aaf_desktop.trees.nodes import Trees

_ROUNDING = 1e-12  # relative, because products of clamped confidences are as small as 1e-24


def lowest_equal(values: Floats) -> Floats:
    """The least rating that differs from each of these by float rounding alone."""
    return values * np.where(values > 0, 1 - _ROUNDING, 1 + _ROUNDING)


def best_first(values: Floats, top: int | None = None) -> Ints:
    """The numbers of one tree's paths, by falling rating."""
    if top is None or top >= len(values):
        return np.argsort(-values, kind="stable")
    contenders = np.flatnonzero(values >= np.partition(values, -top)[-top])
    return contenders[np.argsort(-values[contenders], kind="stable")[:top]]


def first_best(offsets: Ints, values: Floats) -> Ints:
    """For each tree, the position of its greatest value."""
    best = lowest_equal(np.maximum.reduceat(values, offsets[:-1]))
    leaders = np.flatnonzero(values >= np.repeat(best, np.diff(offsets)))
    return leaders[np.searchsorted(leaders, offsets[:-1])]


def chosen_paths(trees: Trees, ratings: Floats) -> Ints:
    """Each tree's path that is rated first; greedy's where no path may be chosen."""
    if trees.choosable.all():
        return first_best(trees.path_offsets, ratings)
    finite = np.where(trees.choosable, np.maximum(ratings, -1e308), -np.inf)
    first = first_best(trees.path_offsets, finite)
    return np.where(trees.choosable[first], first, trees.greedy)


def places(offsets: Ints, values: Floats) -> Ints:
    """For each value, how many of its tree come before it."""
    tree = owners(offsets)
    is_behind = np.ones(len(values), bool)
    is_behind[first_best(offsets, values)] = False
    place = np.empty(len(values), np.int64)
    place[np.lexsort((-values, is_behind, tree))] = np.arange(len(values)) - offsets[tree]
    return place
