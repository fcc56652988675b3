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
from aaf_desktop.learning.adaptive_calibrating import UnseenRatings, with_adaptive_calibrations
from aaf_desktop.learning.calibrating import HeldOutChoices, JudgedTexts, calibrate, settings_in
from aaf_desktop.learning.earlier_layers import cut_to_greedy
from aaf_desktop.learning.examples import gather_examples, survey_layers
from aaf_desktop.learning.guide_training import with_guides
from aaf_desktop.learning.rated_already import RatedAlready, without_close_calls
from aaf_desktop.learning.selection import SettingsChooser, selection_sample
from aaf_desktop.learning.softmax import FitSettings, FittedWeights, Fitter
from aaf_desktop.learning.weights import weighted_layers
from aaf_desktop.learning.what_was_learnt import what_was_learnt
from aaf_desktop.measuring.diagnosis.answering import Answered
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
from aaf_desktop.ratings.calibration import Calibration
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

    `answered_adaptively` has the held-out figures of each replayed calibration, in their order.
    """

    rating: HeldOutRating[LearnedRating]
    held_out: Diagnosis
    plain: str
    settings: FitSettings | None
    fold_settings: Sequence[FitSettings | None]
    folds: Ints
    without_earlier_layers: float | None
    answered_adaptively: dict[str, Answered]


class _JudgedPaths(NamedTuple):
    """`usable` flags the runs with gold and a choosable path, and `is_example` those paths among
    all. `counts`, `merit` and `right` are theirs; `plain_counts` has a row per usable run."""

    usable: Flags
    is_example: Flags
    counts: Floats
    merit: Floats
    right: Flags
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
        of_paths = graded.counts[rows], graded.merit[rows], graded.right[rows]
        parts.append((usable, rows, *of_paths, chosen[usable], rated))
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


_KnownWeights = dict[tuple[FitSettings, bytes], FittedWeights]
"""By their settings, and the flags of the texts that they saw."""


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
        self._unseen: list[tuple[Ints, dict[int, _Fit]]] = []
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

    def _chooser_without(self, fold: int | None) -> tuple[SettingsChooser, int | None]:
        """And the fold that it must not look at."""
        if self._count > FEWEST_GROUPS:
            return self._chooser, fold
        texts = np.flatnonzero(self._chooser.folds != fold)  # no third group is there to test on
        return self._chooser.within(texts, self._seed), None

    def fit_without(self, fold: int | None) -> _Fit:
        chooser, reported = self._chooser_without(fold)
        texts = np.flatnonzero(self._chooser.folds != fold)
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

    def calibration(self, whole: _Fit, accuracy: float | None) -> Calibration:
        judged = self._judged
        texts = JudgedTexts(
            dataset=self._dataset,
            usable=judged.usable,
            groups=self._examples.groups,
            offsets=self._examples.offsets,
            right=judged.right,
        )
        fits: list[tuple[int | None, _Fit]] = [(None, whole), *enumerate(self.fold_fits)]
        known: _KnownWeights = {
            (fit.settings, (self._chooser.folds != fold).tobytes()): fit.weights
            for fold, fit in fits
            if fit.settings and fit.weights
        }
        with threadpool_limits(1, user_api="blas"):
            choices = [self._choices_without(x, fit.settings, known) for x, fit in fits]
            return calibrate(
                texts, self._layers, self._criterion, choices, accuracy, self._progress
            )

    def _choices_without(
        self, fold: int | None, settings: FitSettings | None, known: _KnownWeights
    ) -> HeldOutChoices:
        """How weights with these settings rate unseen texts, without any gold of the `fold`."""
        examples, judged = self._examples, self._judged
        chooser, reported = (self._chooser, None) if fold is None else self._chooser_without(fold)
        folds = np.where(chooser.folds == reported, -1, chooser.folds)
        ratings = judged.plain_ratings[judged.is_example]
        done = 0 if fold is None else fold + 1
        tick = partial(self._progress, "Testing the folds", done, self._count + 1)
        fits = dict.fromkeys(np.unique(folds[folds >= 0]).tolist(), _Fit(None, None))
        self._unseen.append((folds, fits))
        for inner in fits if settings else ():
            assert settings
            seen, tested = (folds >= 0) & (folds != inner), np.flatnonzero(folds == inner)
            if (key := (settings, seen.tobytes())) not in known:
                fitter = Fitter(examples, judged.merit, np.flatnonzero(seen))
                start = chooser.start_without(settings, inner, reported)
                known[key] = fitter.fit(settings, tick, start=start)
            ratings[examples.rows_of(tested)[1]] = known[key].rate(examples, tested)
            fits[inner] = _Fit(settings, known[key])
        return HeldOutChoices(folds, ratings)

    def unseen_ratings(self) -> tuple[Flags, list[UnseenRatings]]:
        """Which paths are right, and the ratings whose choices `calibration` went by."""
        judged, unseen = self._judged, []
        right = np.zeros_like(judged.is_example)
        right[judged.is_example] = judged.right
        for of_texts, fits in self._unseen:
            folds = self.folds.copy()
            folds[judged.usable] = of_texts
            ratings = {inner: self._fold_rating("unseen", fit) for inner, fit in fits.items()}
            unseen.append(UnseenRatings(folds, ratings))
        return right, unseen

    def _fold_rating(self, name: str, fit: _Fit) -> Rating:
        if not fit.weights:
            return self._plain
        return LearnedRating(name, self._weighted(fit), is_fold=True)

    def rating(
        self, name: str, whole: _Fit, calibration: Calibration | None = None
    ) -> HeldOutRating[LearnedRating]:
        """Without weights or a calibration, nothing was learnt, and nothing needs holding out."""
        if not calibration and not any(fit.weights for fit in (*self.fold_fits, whole)):
            return HeldOutRating(self._whole_rating(name, whole))
        ratings = (self._fold_rating(name, fit) for fit in self.fold_fits)
        folds = map(Fold, marks_by_fold(self._dataset, self.folds), ratings)
        return HeldOutRating(self._whole_rating(name, whole), tuple(folds), calibration=calibration)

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
                by_fold = fit.weights.rate(examples, tested)
                ratings[paths[rows]] = without_close_calls(offsets, by_fold)
        cuts = np.cumsum([sum(block.path_counts) for block in dataset.blocks])[:-1]
        known = dict(zip(dataset.blocks, np.split(ratings, cuts), strict=True))
        rated = RatedAlready(rating.whole, rating.folds, known, calibration=rating.calibration)
        outcomes = measure(
            dataset,
            self._criterion,
            (rated, self._plain),
            with_decisions=True,
            progress=self._progress,
        )
        outcomes = outcomes._replace(ratings=(rating, self._plain))
        return Diagnosis(outcomes, outcomes.judged, self._grouping, seed=self._seed)


def train(
    dataset: Dataset,
    criterion: Criterion,
    name: str,
    group: str | None,
    seed: int,
    progress: Progress,
    *,
    accuracy: float | None = None,
) -> Training:
    """The data set must have one run per text."""
    refuse_biased(dataset)
    if accuracy is not None and criterion.metric.rank:
        cause = f"{criterion.metric.title} measures a whole ranking, which is not right or wrong"
        raise AafError(cause, remedy="To promise an accuracy, give --metric accuracy.")
    if accuracy is not None and len(settings_in(dataset)) > 1:
        cause = "these runs were explored with different settings, and a promise holds for one"
        raise AafError(cause, remedy="Learn on the runs of one setting, at best on full ones.")
    plain = with_criterion(default_rating(dataset.typical_block), criterion)
    grouping = find_grouping(dataset, group)
    learner = _Learner(dataset, criterion, plain, grouping, seed, progress)
    fold_settings = [fit.settings for fit in learner.fold_fits]
    whole, folds = learner.fit_without(None), learner.folds
    calibration = None if criterion.metric.rank else learner.calibration(whole, accuracy)
    rating = learner.rating(name, whole, calibration)
    held_out = learner.diagnosis(rating)
    unseen = learner.unseen_ratings() if accuracy is not None else None
    without_earlier_layers = None
    gains = whole.weights and held_out.gain.is_gain(criterion.metric)
    if gains and (cut := cut_to_greedy(dataset, criterion.depth_in(dataset))):
        del learner  # its matrices are the largest thing in memory
        with suppress(_TooLittleGold):  # greedy's branches may end without a result
            learner = _Learner(cut, criterion, plain, grouping, seed, progress)
            folds_alone = learner.rating(name, _Fit(None, None))
            without_earlier_layers = learner.diagnosis(folds_alone).chosen
    rating = with_guides(rating, held_out, folds, [*fold_settings, whole.settings], progress)
    answered: dict[str, Answered] = {}
    if unseen:
        with threadpool_limits(1, user_api="blas"):
            rating, answered = with_adaptive_calibrations(rating, held_out, *unseen, progress)
    return Training(
        rating=rating,
        held_out=held_out,
        plain=plain.name,
        settings=whole.settings,
        fold_settings=fold_settings,
        folds=folds,
        without_earlier_layers=without_earlier_layers,
        answered_adaptively=answered,
    )
