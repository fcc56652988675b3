"""Learning a rating from a data set, and measuring it on texts that it has not seen."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from aaf_desktop.basics.errors import AafError
from aaf_desktop.basics.progress import Progress
from aaf_desktop.basics.ragged import Flags, Floats, Ints, count_groups
from aaf_desktop.basics.words import counted
from aaf_desktop.learning.earlier_layers import cut_to_greedy
from aaf_desktop.learning.examples import gather_examples, survey_layers
from aaf_desktop.learning.guide_training import with_guides
from aaf_desktop.learning.rated_already import RatedAlready, without_close_calls
from aaf_desktop.learning.selection import SettingsChooser, selection_sample
from aaf_desktop.learning.softmax import FitSettings, FittedWeights, Fitter
from aaf_desktop.learning.weights import weighted_layers
from aaf_desktop.learning.what_was_learnt import what_was_learnt
from aaf_desktop.measuring.diagnosis.figures import Diagnosis
from aaf_desktop.measuring.grading import grade_paths
from aaf_desktop.measuring.measure import measure
from aaf_desktop.measuring.statistics.grouping import (
    Grouping,
    assign_folds,
    find_grouping,
    refuse_biased,
)
from aaf_desktop.metrics.criterion import Criterion
from aaf_desktop.metrics.metric_catalog import GRADE
from aaf_desktop.ratings.held_out import Fold, HeldOutRating, marks_by_fold
from aaf_desktop.ratings.learned.learned_rating import LearnedRating
from aaf_desktop.ratings.learned.scoring import LayerWeights
from aaf_desktop.ratings.ordering import chosen_paths
from aaf_desktop.ratings.rating import Rating
from aaf_desktop.ratings.rating_catalog import default_rating, with_criterion
from aaf_desktop.ratings.step_ratings import Joint, NamedScore
from aaf_desktop.trees.dataset import Dataset

FEWEST_TEXTS, FEWEST_GROUPS = 10, 2


class Training(NamedTuple):
    """`held_out` measures the `rating`, and so each text by what was learnt without its fold.

    `settings` are those of the whole rating, and `fold_settings` those chosen without each fold;
    None stands for the plain rating. `folds` has each run's fold, or -1 if it was not learnt from.

    `without_earlier_layers` is the held-out figure had the earlier layers kept only greedy's
    choice. It is there where they have alternatives, and where learning clearly gains.
    """

    rating: HeldOutRating[LearnedRating]
    held_out: Diagnosis
    plain: str
    settings: FitSettings | None
    fold_settings: Sequence[FitSettings | None]
    folds: Ints
    without_earlier_layers: float | None


class _JudgedPaths(NamedTuple):
    """`usable` flags the runs with gold and a choosable path, and `is_example` those paths among
    all. `counts` and `merit` are theirs, and `plain_counts` has a row for each usable run."""

    usable: Flags
    is_example: Flags
    counts: Floats
    merit: Floats
    plain_counts: Floats
    plain_ratings: Floats


def _judge_paths(
    dataset: Dataset, criterion: Criterion, plain: Rating, progress: Progress
) -> _JudgedPaths:
    parts = []
    for start, block in zip(dataset.starts, dataset.blocks, strict=False):
        progress("Measuring the paths", start, len(dataset))
        trees, graded = block.trees, grade_paths(dataset, block, criterion)
        usable = graded.judged & (count_groups(trees.path_offsets, trees.choosable) > 0)
        rows, rated = trees.choosable & usable[trees.path_tree], plain.rate(block)
        chosen = graded.counts[chosen_paths(trees, rated)]
        parts.append((usable, rows, graded.counts[rows], graded.merit[rows], chosen[usable], rated))
    return _JudgedPaths(*map(np.concatenate, zip(*parts, strict=True)))


class _TooLittleGold(AafError):
    pass


def _run_folds(grouping: Grouping, usable: Flags, seed: int) -> Ints:
    if (texts := int(usable.sum())) < FEWEST_TEXTS:
        cause = f"learning needs gold for at least {FEWEST_TEXTS} texts, and there is gold for"
        raise _TooLittleGold(
            f"{cause} {texts}", remedy="Give more references, or classify more texts."
        )
    if grouping.count(usable) < FEWEST_GROUPS:
        raise _TooLittleGold(
            f"the texts with gold are {grouping.phrase(usable)}, so no other group is left to "
            "test on",
            remedy="Give gold for more groups. Or group by none (--group none), for a rating and "
            "a figure that hold for this group alone.",
        )
    folds = np.full(len(usable), -1)
    folds[usable] = assign_folds(grouping.numbers[usable], seed)
    return folds


class _Fit(NamedTuple):
    """Both are None where nothing beat the plain rating."""

    settings: FitSettings | None
    weights: FittedWeights | None


class _Learner:
    """Learns from the runs with gold. `folds` has each run's fold, or -1."""

    def __init__(
        self,
        dataset: Dataset,
        criterion: Criterion,
        plain: Rating,
        grouping: Grouping,
        seed: int,
        progress: Progress,
    ) -> None:
        self._dataset, self._criterion, self._plain = dataset, criterion, plain
        self._grouping, self._seed, self._progress = grouping, seed, progress
        # A ranking's metric says nothing of one path, so its paths are worth their grades.
        per_path = replace(criterion, metric=GRADE) if criterion.metric.rank else criterion
        self._judged = judged = _judge_paths(dataset, per_path, plain, progress)
        self.folds = _run_folds(grouping, judged.usable, seed)
        self._count = int(self.folds.max()) + 1
        self._layers = survey_layers(dataset)
        groups = grouping.numbers[judged.usable]
        self._examples = gather_examples(dataset, self._layers, judged.usable, groups, progress)
        self._chooser = SettingsChooser(
            examples=self._examples,
            metric=per_path.metric,
            counts=judged.counts,
            merit=judged.merit,
            plain_counts=judged.plain_counts,
            folds=self.folds[judged.usable],
            sample=selection_sample(self._examples, seed),
            progress=progress,
        )

    def fit_without(self, fold: int | None) -> _Fit:
        chooser, reported = self._chooser, fold
        texts = np.flatnonzero(chooser.folds != fold)
        if self._count == FEWEST_GROUPS:  # no third group is there to choose the features on
            chooser, reported = chooser.within(texts, self._seed), None
        done = self._count if fold is None else fold
        tick = partial(self._progress, "Learning", done, self._count + 1)
        # The products are small: BLAS's threads would wait for each other, and double the time.
        with threadpool_limits(1, user_api="blas"):
            if (settings := chooser.choose(reported)) is None:
                return _Fit(None, None)
            start = chooser.start_for(settings, reported)
            fitter = Fitter(self._examples, chooser.merit, texts)
            return _Fit(settings, fitter.fit(settings, tick, start=start))

    @cached_property
    def fold_fits(self) -> list[_Fit]:
        return list(map(self.fit_without, range(self._count)))

    def rating(self, name: str, whole: _Fit) -> HeldOutRating[LearnedRating]:
        """Where no fit has weights, nothing was learnt, and so nothing needs holding out."""
        if not any(fit.weights for fit in (*self.fold_fits, whole)):
            return HeldOutRating(self._whole_rating(name, whole))
        ratings = (
            LearnedRating(name, self._weighted(fit), is_fold=True) if fit.weights else self._plain
            for fit in self.fold_fits
        )
        folds = map(Fold, marks_by_fold(self._dataset, self.folds), ratings)
        return HeldOutRating(self._whole_rating(name, whole), tuple(folds))

    def _weighted(self, fit: _Fit) -> list[LayerWeights]:
        return weighted_layers(self._layers, self._examples, fit.weights, self._plain)

    def _whole_rating(self, name: str, fit: _Fit) -> LearnedRating:
        plain, criterion = self._plain, self._criterion
        titles = [layer["name"] for layer in self._layers]
        if len(titles) < len(self._dataset.layers):
            titles[-1] += " and below"
        goal = f"{criterion.metric.title} in {criterion.layer_name(self._dataset)}"
        return LearnedRating(
            name=name,
            layers=self._weighted(fit),
            description=f"Learnt from {counted(len(self._examples), 'text')}, for {goal}.",
            summary=what_was_learnt(self._examples, titles, fit.weights, fit.settings, plain.name),
            plain=None if fit.weights or isinstance(plain, Joint | NamedScore) else plain,
        )

    def diagnosis(self, rating: HeldOutRating[LearnedRating]) -> Diagnosis:
        """Of this learner's own rating, beside the plain one."""
        dataset, examples = self._dataset, self._examples
        ratings, paths = self._judged.plain_ratings.copy(), np.flatnonzero(self._judged.is_example)
        for fold, fit in enumerate(self.fold_fits):
            if fit.weights:
                tested = np.flatnonzero(self._chooser.folds == fold)
                offsets, rows = examples.rows_of(tested)
                rated = fit.weights.rate(examples, tested)
                ratings[paths[rows]] = without_close_calls(offsets, rated)
        cuts = np.cumsum([sum(block.path_counts) for block in dataset.blocks])[:-1]
        known = dict(zip(dataset.blocks, np.split(ratings, cuts), strict=True))
        compared = RatedAlready(rating.whole, rating.folds, known), self._plain
        outcomes = measure(dataset, self._criterion, compared, progress=self._progress)
        outcomes = outcomes._replace(ratings=(rating, self._plain))
        return Diagnosis(outcomes, outcomes.judged, self._grouping, seed=self._seed)


def train(
    dataset: Dataset,
    criterion: Criterion,
    name: str,
    group: str | None,
    seed: int,
    progress: Progress,
) -> Training:
    """The data set must have one run per text."""
    refuse_biased(dataset)
    plain = with_criterion(default_rating(dataset.typical_block), criterion)
    grouping = find_grouping(dataset, group)
    learner = _Learner(dataset, criterion, plain, grouping, seed, progress)
    fold_settings = [fit.settings for fit in learner.fold_fits]
    whole, folds = learner.fit_without(None), learner.folds
    rating = learner.rating(name, whole)
    held_out = learner.diagnosis(rating)
    without_earlier_layers = None
    gains = whole.weights and held_out.gain.is_gain(criterion.metric)
    if gains and (cut := cut_to_greedy(dataset, criterion.depth_in(dataset))):
        del learner  # its matrices are the largest thing in memory
        with suppress(_TooLittleGold):  # greedy's branches may end without a result
            learner = _Learner(cut, criterion, plain, grouping, seed, progress)
            folds_alone = learner.rating(name, _Fit(None, None))
            without_earlier_layers = learner.diagnosis(folds_alone).chosen
    return Training(
        rating=with_guides(rating, held_out, folds, [*fold_settings, whole.settings], progress),
        held_out=held_out,
        plain=plain.name,
        settings=whole.settings,
        fold_settings=fold_settings,
        folds=folds,
        without_earlier_layers=without_earlier_layers,
    )
