"""The order and the stop that are learnt along with a rating."""

from __future__ import annotations

from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from aaf_desktop.basics.ragged import Flags, Floats, Ints
from aaf_desktop.ratings.learned.learned_rating import SIGNS, Guide, LearnedRating, blank_layer
from aaf_desktop.spending.branches import Branches, Growth

_LEAST_SHARE = 1e-4

_promises: WeakKeyDictionary[Branches, tuple[Guide, Floats]] = WeakKeyDictionary()


def last_branches(branches: Branches) -> Flags:
    """The nodes below which the last layer's agent is called."""
    nodes = len(branches.trees.parent)
    waits: Flags = (branches.capacity[:nodes] > 0) & (
        branches.trees.depth == len(branches.stages) - 2
    )
    return waits


def promises(branches: Branches, guide: Guide) -> Floats:
    """For each entry, its share of its text's promise. Only those of the last layer have any.

    It needs all earlier layers, and so is asked for only when they are known.
    """
    if branches not in _promises or _promises[branches][0] is not guide:
        is_above = branches.trees.depth < len(branches.stages) - 1
        last = blank_layer(branches.trees.layers[-1].name)
        order = LearnedRating("order", [*guide.order, last], is_fold=True)
        ratings = branches.ratings(is_above, last_branches(branches), order)
        _promises[branches] = guide, np.pad(_shares(branches, ratings), (0, len(branches)))
    return _promises[branches][1]


def _shares(branches: Branches, ratings: Floats) -> Floats:
    """The softmax of each text's ratings, by node."""
    tree, starts = branches.trees.tree, branches.trees.offsets[:-1]
    weights = np.exp(ratings - np.maximum(np.maximum.reduceat(ratings, starts), -1e300)[tree])
    shares: Floats = weights / np.maximum(np.add.reduceat(weights, starts), 1)[tree]
    return shares


class Standing(NamedTuple):
    """For each text: the `answer` that would be chosen now, or -1, and a row of `SIGNS`."""

    answer: Ints
    signs: Floats


def standing(growth: Growth, rating: LearnedRating, promise: Floats) -> Standing:
    branches, entries, finished = growth.branches, growth.open, growth.finished
    is_asked = growth.known & ~growth.stopped[branches.trees.tree]
    shares = _shares(branches, branches.ratings(is_asked, branches.is_final, rating))[finished]
    text, answer = branches.text[finished], np.full(len(branches), -1)
    leaders = finished[shares == growth.highest(finished, shares)[text]][::-1]
    answer[branches.text[leaders]] = branches.answer[leaders]
    agrees = branches.answer[finished] == answer[text]
    signs = {
        "other answers": growth.total(finished, shares * ~agrees),
        "open branches": growth.total(entries, promise[entries]),
        "next branch": np.maximum(growth.highest(entries, promise[entries]), 0),
        "calls": growth.calls.astype(np.float64),
    }
    logs = {name: np.log(sign + _LEAST_SHARE) for name, sign in signs.items()}
    logs["constant"] = np.ones(len(branches))
    return Standing(answer, np.column_stack([logs[name] for name in SIGNS]))


def guided_calls(growth: Growth, rating: LearnedRating) -> tuple[Floats, Flags]:
    """The promise of each open entry, and for each text whether it wants another call."""
    guide = rating.guide
    assert guide
    if not growth.known.any():
        return np.zeros(len(growth.open)), np.ones(len(growth.branches), bool)
    promise = promises(growth.branches, guide)
    if not guide.threshold:
        return promise[growth.open], np.ones(len(growth.branches), bool)
    answer, signs = standing(growth, rating, promise)
    log_odds = (signs * [guide.doubt[name] for name in SIGNS]).sum(axis=1)
    doubts = log_odds > np.log(guide.threshold / (1 - guide.threshold))
    return promise[growth.open], doubts | (answer < 0)
