"""Learning in which order `adaptive` makes the last layer's calls, and when it stops.

Each fold's guide is fitted on the other folds, as its rating is.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.special import expit
from threadpoolctl import threadpool_limits

from aaf_desktop.basics.progress import Progress
from aaf_desktop.basics.ragged import Flags, Floats, Ints
from aaf_desktop.learning.examples import gather_examples, survey_layers
from aaf_desktop.learning.probability_models import logistic_weights
from aaf_desktop.learning.softmax import FitSettings, Fitter
from aaf_desktop.learning.weights import weighted_layers
from aaf_desktop.measuring.diagnosis.figures import Diagnosis
from aaf_desktop.measuring.replay.recordings import Recording, recordings, stages_of
from aaf_desktop.measuring.replay.replaying import may_save_calls
from aaf_desktop.measuring.replay.settings import grown
from aaf_desktop.ratings.held_out import HeldOutRating
from aaf_desktop.ratings.learned.learned_rating import MOST_LAYERS, SIGNS, Guide, LearnedRating
from aaf_desktop.ratings.learned.scoring import LayerWeights
from aaf_desktop.ratings.rating import Rating
from aaf_desktop.spending.adaptive import Adaptive, is_adaptive
from aaf_desktop.spending.branches import Growth, Stage
from aaf_desktop.spending.guiding import last_branches, promises, standing
from aaf_desktop.trees.dataset import Dataset

CHANGED_AT_MOST = 0.125
"""Stopping may change so many choices for each in which the rating overrules greedy."""

_MOST_PATHS = 100_000  # to learn from
_WATCHED_CALLS = 4  # of the last layer; hardly any text goes further
_FEWEST_CHANGES = 10
_THRESHOLDS = np.geomspace(0.5, 0.002, 49)
_WHOLE = -1


def with_guides(
    rating: HeldOutRating[LearnedRating],
    held_out: Diagnosis,
    folds: Ints,
    settings: Sequence[FitSettings | None],
    progress: Progress,
) -> HeldOutRating[LearnedRating]:
    """`settings` are those of each fold, and last those of the whole rating.

    Only stages of ranked lists get a guide. Samples stop by their lead, and a search by its budget.
    """
    dataset = held_out.dataset
    stages = stages_of(dataset) if may_save_calls(held_out.outcomes) else None
    if not stages or not settings[_WHOLE] or not _can_be_guided(stages) or is_adaptive(dataset):
        return rating
    runs = np.random.default_rng(held_out.seed).permutation(np.flatnonzero(folds >= 0))
    fitting = np.cumsum(np.array(dataset.path_counts)[runs]) <= _MOST_PATHS
    runs = np.sort(runs[: max(int(fitting.sum()), 100)])
    sample, folds = dataset.take(runs.tolist()), folds[runs]
    parts = list(recordings(sample, stages, rating))
    chosen = np.cumsum([0, *sample.path_counts[:-1]]) + held_out.outcomes.chosen.path[runs]
    by_fold = {fold: own for fold, own in enumerate(settings[:-1]) if own} | {_WHOLE: settings[-1]}
    groups = held_out.grouping.numbers[runs]
    with threadpool_limits(1, user_api="blas"):
        orders = _fit_orders(parts, chosen, folds, groups, by_fold, progress)
    watched = []
    for number, part in enumerate(parts):
        progress("Learning when to stop", number, len(parts))
        if order := orders.get(int(folds[part.runs[0]])):
            watched.append(_watch(part, order, chosen))
    if not watched:
        return rating
    moments = _Moments(*map(np.concatenate, zip(*watched, strict=True)))

    def guided(own: Rating | None, fold: int) -> Rating | None:
        others = folds != fold
        overruled = held_out.overrules[runs] & others & np.isin(folds, list(orders))
        stop = _fit_stop(moments.of(others[moments.run]), int(overruled.sum()))
        if not (stop and fold in orders and isinstance(own, LearnedRating)):
            return own
        return replace(own, guide=Guide(orders[fold], *stop))

    with_folds = (x._replace(rating=guided(x.rating, n)) for n, x in enumerate(rating.folds))
    return replace(rating, whole=guided(rating.whole, _WHOLE), folds=tuple(with_folds))  # type: ignore[arg-type]


def _can_be_guided(stages: Sequence[Stage]) -> bool:
    *earlier, last = stages
    are_lists = not any(stage.is_sampled or stage.repeats for stage in stages)
    branches = not last.plain and not all(stage.plain for stage in earlier)
    return are_lists and branches and len(stages) <= MOST_LAYERS


def _fit_orders(
    parts: Sequence[Recording],
    chosen: Ints,
    folds: Ints,
    groups: Ints,
    settings: Mapping[int, FitSettings | None],
    progress: Progress,
) -> dict[int, list[LayerWeights]]:
    """A rating of the earlier layers alone. It seeks the branch of the `chosen` path."""
    blocks, merits, runs = [], [], []
    for part in parts:
        branches, trees = part.branches, part.branches.trees
        ends = np.flatnonzero(np.isin(part.path, chosen[part.runs]) & (trees.depth > 0))
        worth = np.bincount(trees.parent[ends], minlength=len(trees.parent)).astype(np.float64)
        is_above = trees.depth < len(branches.stages) - 1
        nodes, block = branches.block_of(is_above, last_branches(branches))
        if len(nodes):
            blocks.append(block)
            merits.append(worth[nodes[block.trees.leaves[block.trees.choosable]]])
            runs.append(part.runs[np.unique(trees.tree[nodes])])
    if not blocks:
        return {}
    above, run = Dataset(blocks), np.concatenate(runs)
    layers = survey_layers(above)[:-1]
    examples = gather_examples(above, layers, np.ones(len(run), bool), groups[run], progress)
    orders = {}
    for number, (fold, own) in enumerate(settings.items()):
        assert own
        tick = partial(progress, "Learning the order of calls", number, len(settings))
        fitter = Fitter(examples, np.concatenate(merits), np.flatnonzero(folds[run] != fold))
        orders[fold] = weighted_layers(layers, examples, fitter.fit(own, tick, start=None))
    return orders


class _Moments(NamedTuple):
    """Each time that a run could have stopped, in order, and whether its choice changes later."""

    run: Ints
    signs: Floats
    changes: Flags

    def of(self, rows: Flags) -> _Moments:
        return _Moments(self.run[rows], self.signs[rows], self.changes[rows])


def _watch(part: Recording, order: list[LayerWeights], chosen: Ints) -> _Moments:
    """Replays texts under their own fold's rating and order, without stopping."""
    branches, last = part.branches, len(part.branches.stages) - 1
    assert isinstance(part.rating, LearnedRating)
    guide = Guide(order, doubt={}, threshold=0.0)
    rating = replace(part.rating, guide=guide)
    ends = np.flatnonzero(np.isin(part.path, chosen[part.runs]))
    final = np.full(len(branches), -1)
    final[branches.text[ends]] = branches.answer[ends]
    moments = [_Moments(final[:0], np.zeros((0, len(SIGNS))), np.zeros(0, bool))]

    def next_calls(growth: Growth) -> Ints:
        calls = Adaptive().next_calls(growth, rating)
        waits = growth.total(growth.open, branches.layer[growth.open] < last) > 0
        may_stop = (growth.total(growth.open) > 0) & ~waits
        answer, signs = standing(growth, rating, promises(branches, guide))
        texts = np.flatnonzero(may_stop & (answer >= 0))
        moments.append(_Moments(part.runs[texts], signs[texts], (answer != final)[texts]))
        made = np.bincount(branches.text, growth.made * (branches.layer == last))
        return calls * (waits | (made < _WATCHED_CALLS))[branches.text]

    grown(branches, next_calls)
    return _Moments(*map(np.concatenate, zip(*moments, strict=True)))


def _fit_stop(moments: _Moments, overruled: int) -> tuple[dict[str, float], float] | None:
    """The model of doubt, and the highest threshold at which few choices change."""
    if min(moments.changes.sum(), (~moments.changes).sum()) < _FEWEST_CHANGES:
        return None
    with threadpool_limits(1, user_api="blas"):
        fitted = logistic_weights(SIGNS[1:], moments.signs[:, 1:], moments.changes).round(4)
    doubt = expit((moments.signs * fitted).sum(axis=1))

    def changed(threshold: float) -> int:
        stops = np.flatnonzero(doubt <= threshold)
        return int(
            moments.changes[stops[np.unique(moments.run[stops], return_index=True)[1]]].sum()
        )

    safe = (x for x in _THRESHOLDS.tolist() if changed(x) <= CHANGED_AT_MOST * overruled)
    weights = dict(zip(SIGNS, fitted.tolist(), strict=True))
    return weights, round(next(safe, _THRESHOLDS[-1]), 4)
