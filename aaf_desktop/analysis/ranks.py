"""Ranks: where a rating puts the paths that score best. The first place is rank 0."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from aaf_desktop.model.ragged import Floats, Ints

_ROUNDING = 1e-12  # relative, because products of clamped confidences are as small as 1e-24


def lowest_equal(values: Floats) -> Floats:
    """The least rating that differs from each of these by float rounding alone."""
    return values * np.where(values > 0, 1 - _ROUNDING, 1 + _ROUNDING)


class Rank(NamedTuple):
    """`rank` counts the paths rated higher and half of the others rated equal.

    `group_rank` counts the distinct ratings above.
    """

    path: int
    rank: float
    group_rank: int


class Ranking:
    """One run's paths in the order of a rating, in groups that are rated equal."""

    def __init__(self, values: Floats) -> None:
        self._values = np.where(np.isnan(values), -np.inf, values)
        rising = np.sort(self._values)
        starts = np.flatnonzero(rising[:-1] < lowest_equal(rising[1:])) + 1
        self._edges = np.concatenate([[0], starts, [len(rising)]])
        self._floors = rising[self._edges[:-1]]

    @property
    def groups(self) -> int:
        return len(self._floors)

    @property
    def top(self) -> int:
        """The path that the rating chooses: of those rated best, the first in the tree."""
        return int(np.argmax(self._values >= self._floors[-1]))

    def best_of(self, paths: Ints) -> Rank:
        path = int(paths[self._values[paths].argmax()])
        group = int(np.searchsorted(self._floors, self._values[path], "right")) - 1
        start, stop = self._edges[group : group + 2].tolist()
        higher, equal = len(self._values) - stop, stop - start - 1
        return Rank(path, higher + equal / 2, self.groups - 1 - group)


def best_paths(f1: Floats, count: int = 1) -> Ints:
    """The `count` paths with the best F1, and all that tie with them; none without a hit."""
    with_hit = np.flatnonzero(f1 > 0)
    if len(with_hit) <= count:
        return with_hit
    scores = f1[with_hit]
    return np.compress(scores >= np.sort(scores)[-count], with_hit)


def chance_rank(paths: int, wanted: int) -> float:
    """The rank at which a random order is expected to reach the first of the `wanted` paths."""
    return (paths - wanted) / (wanted + 1)


def chance_within(paths: int, wanted: int, places: int) -> float:
    """How likely a random order is to have one of the `wanted` paths in its first `places`."""
    if places > paths - wanted:
        return 1.0

    def log_orders(among: int) -> float:
        return math.lgamma(among + 1) - math.lgamma(among - wanted + 1)

    return -math.expm1(log_orders(paths - places) - log_orders(paths))
