"""Ranks: where a rating puts the paths that score best. The first place is rank 0.

Paths stand in one array for many runs, cut by `offsets`.
"""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from aaf_desktop.basics.ragged import Flags, Floats, Ints, count_groups, kept_offsets, owners
from aaf_desktop.ratings.ordering import lowest_equal


def _sort_keys(offsets: Ints, paths: Ints | None, values: Floats) -> NDArray[Any]:
    """Keys that order by run, and within it by value; of all paths, or of the given ones.

    NumPy sorts and searches complex numbers in just that way. One run alone, which may be huge,
    keeps its floats, since those sort several times as fast.
    """
    if len(offsets) == 2:
        return values
    keys = np.empty(len(values), np.complex128)
    keys.real = owners(offsets) if paths is None else _runs_of(offsets, paths)
    keys.imag = values
    return keys


def _values_in(keys: NDArray[Any]) -> Floats:
    return keys.imag if np.iscomplexobj(keys) else keys


def _runs_of(offsets: Ints, paths: Ints) -> Ints:
    return np.searchsorted(offsets, paths, "right") - 1


class PathRanks(NamedTuple):
    """`rank` counts the paths rated higher and half of the others rated equal.

    `group_rank` counts the distinct ratings above.
    """

    path: Ints
    rank: Floats
    group_rank: Ints


class RatingOrder:
    """Each run's paths in the order of a rating, in groups that are rated equal."""

    def __init__(self, offsets: Ints, values: Floats) -> None:
        self._offsets, self._values = offsets, values
        keys = np.sort(_sort_keys(offsets, None, values))
        rising = _values_in(keys)
        is_edge = np.ones(len(values) + 1, bool)
        is_edge[1:-1] = rising[:-1] < lowest_equal(rising[1:])
        is_edge[offsets] = True
        self._edges = np.flatnonzero(is_edge)
        self._floors = keys[self._edges[:-1]]
        self._group_offsets = np.searchsorted(self._edges, offsets)

    @property
    def groups(self) -> Ints:
        """For each run, the number of distinct ratings."""
        return np.diff(self._group_offsets)

    def best_of(self, cuts: Ints, paths: Ints, *, ties_help: bool = False) -> PathRanks:
        """The best ranked of each stretch of `paths`. A stretch holds some paths of one run.

        With `ties_help`, the paths of a stretch that are rated equal are no rivals: the rank is
        where a random order of their group is expected to reach the first of them.
        """
        values, starts = self._values[paths], cuts[:-1]
        highest = np.maximum.reduceat(values, starts)
        leaders = np.flatnonzero(values == np.repeat(highest, np.diff(cuts)))
        path = paths[leaders[np.searchsorted(leaders, starts)]]
        group = np.searchsorted(self._floors, _sort_keys(self._offsets, path, highest), "right") - 1
        after = _runs_of(self._offsets, path) + 1
        start, stop = self._edges[group], self._edges[group + 1]
        tied = np.diff(np.searchsorted(leaders, cuts)) if ties_help else np.ones_like(path)
        rank = self._offsets[after] - stop + chance_rank(stop - start, tied)
        return PathRanks(path, rank, self._group_offsets[after] - 1 - group)


def places_of(offsets: Ints, values: Floats, paths: Ints) -> Ints:
    """For one path of each run, how many come before it. Of two that tie, the earlier does."""
    sizes = np.diff(offsets)
    path = np.repeat(paths, sizes)
    is_earlier, value = np.arange(len(values)) < path, values[path]
    is_before = np.where(is_earlier, values >= lowest_equal(value), lowest_equal(values) > value)
    return count_groups(offsets, is_before)


def best_paths(offsets: Ints, merit: Floats, is_hit: Flags, count: int = 1) -> Ints:
    """Of each run, the `count` hits with the highest merit, and all that tie with them."""
    hits, cuts = np.flatnonzero(is_hit), kept_offsets(offsets, is_hit)
    if not len(hits):
        return hits
    merit = merit[hits]
    rising = _values_in(np.sort(_sort_keys(cuts, None, merit)))
    least = rising.take(np.maximum(cuts[:-1], cuts[1:] - count), mode="clip")
    return hits[merit >= np.repeat(least, np.diff(cuts))]


def chance_rank(paths: Ints, wanted: Ints) -> Floats:
    """The rank at which a random order is expected to reach the first of the `wanted` paths."""
    return np.asarray((paths - wanted) / (wanted + 1))


def chance_within(paths: int, wanted: int, places: int) -> float:
    """How likely a random order is to have one of the `wanted` paths in its first `places`."""
    if places > paths - wanted:
        return 1.0

    def log_orders(among: int) -> float:
        return math.lgamma(among + 1) - math.lgamma(among - wanted + 1)

    return -math.expm1(log_orders(paths - places) - log_orders(paths))
