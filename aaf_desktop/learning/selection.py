"""Folds, and choosing the features and the penalty by cross-validation within them."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from aaf_desktop.basics.progress import Progress
from aaf_desktop.basics.ragged import Floats, Ints
from aaf_desktop.learning.examples import PathExamples
from aaf_desktop.learning.softmax import (
    FeatureLevel,
    FitSettings,
    FittedWeights,
    Fitter,
    SoftmaxLoss,
)
from aaf_desktop.measuring.statistics.comparison import compare_counts
from aaf_desktop.measuring.statistics.grouping import FOLDS, assign_folds
from aaf_desktop.metrics.metric import Metric
from aaf_desktop.ratings.ordering import first_best

CANDIDATES = (
    FitSettings(FeatureLevel.SCORES, 1),
    FitSettings(FeatureLevel.SCORES, 10),
    FitSettings(FeatureLevel.AGREEMENT, 1),
    FitSettings(FeatureLevel.AGREEMENT, 10),
    FitSettings(FeatureLevel.WORDS, 1, 5),
    FitSettings(FeatureLevel.WORDS, 1, 0.5),
    FitSettings(FeatureLevel.CONTEXT, 1, 1),
)
"""From the simplest to the richest."""

_MOST_TEXTS, _MOST_PATHS = 3000, 100_000  # to choose on; the weights are then fitted on all
_TRIAL_STEPS = 12  # enough to tell the candidates apart
_INTERVAL_IN_ERRORS = 2 * 1.96


def selection_sample(examples: PathExamples, seed: int) -> Ints:
    texts = np.random.default_rng(seed).permutation(len(examples))[:_MOST_TEXTS]
    fitting = int((np.cumsum(np.diff(examples.offsets)[texts]) <= _MOST_PATHS).sum())
    return np.sort(texts[: max(fitting, 20 * FOLDS)])


class _Tested(NamedTuple):
    """For each text of the sample: its loss, and the counts of the path that is rated first."""

    losses: Floats
    counts: Floats


class _Trial(NamedTuple):
    """A fit without two folds, and how it does on each of them."""

    fitted: FittedWeights
    tested: dict[int, _Tested]


@dataclass(eq=False)
class SettingsChooser:
    """Chooses among the `CANDIDATES` without a look at the fold that is to be reported.

    `counts` and `merit` have a row for each path, and `plain_counts` one for each text. The other
    folds serve as inner folds. A fit without folds 1 and 2 then tests fold 2 for the choice for
    fold 1, and the reverse. The same fits serve the choice for all texts.
    """

    examples: PathExamples
    metric: Metric
    counts: Floats
    merit: Floats
    plain_counts: Floats
    folds: Ints
    sample: Ints
    progress: Progress
    _trials: dict[frozenset[int], dict[FitSettings, _Trial]] = field(default_factory=dict)

    def choose(self, reported: int | None) -> FitSettings | None:
        """None unless the best candidate beats the plain rating by a standard error.

        Candidates are compared by their loss, which varies far less by chance than the metric.
        """
        inner = [fold for fold in self._texts if fold != reported]
        if len(inner) < 2:
            return None
        best, *others = self._candidates
        tested = self._cross_validated(best, inner, reported)
        for settings in others:
            own = self._cross_validated(settings, inner, reported)
            saved = tested.losses - own.losses
            is_richer = settings.level > best.level
            if saved.mean() > (saved.std() / math.sqrt(len(saved)) if is_richer else 0):
                best, tested = settings, own
        plain = np.concatenate([self.plain_counts[self._texts[fold]] for fold in inner])
        gain = compare_counts(self.metric, plain, tested.counts)
        change = gain.change if self.metric.higher_is_better else -gain.change
        return best if change > (gain.high - gain.low) / _INTERVAL_IN_ERRORS else None

    def within(self, texts: Ints, seed: int) -> SettingsChooser:
        """Chooses on these texts alone, in folds that ignore their groups."""
        folds = np.full(len(self.folds), -1)
        folds[texts] = assign_folds(texts, seed)
        return replace(self, folds=folds, sample=np.intersect1d(self.sample, texts), _trials={})

    def start_for(self, settings: FitSettings, reported: int | None) -> FittedWeights:
        """Weights that are near those to be fitted, and owe nothing to the reported fold."""
        fold = next(fold for fold in self._texts if fold != reported)
        return self._trial(settings, fold, reported).fitted

    def start_without(
        self, settings: FitSettings, fold: int, reported: int | None
    ) -> FittedWeights | None:
        """The same for a fit without both folds, if it has been tried."""
        tried = (
            own for left_out, own in self._trials.items() if {fold, reported} - {None} <= left_out
        )
        return next((own[settings].fitted for own in tried), None)

    @cached_property
    def _texts(self) -> dict[int, Ints]:
        """The sample's texts in each fold."""
        folds = self.folds[self.sample]
        return {fold: self.sample[folds == fold] for fold in np.unique(folds).tolist()}

    @cached_property
    def _candidates(self) -> list[FitSettings]:
        has_context = self.examples.is_crossed().any()
        return [own for own in CANDIDATES if own.level < FeatureLevel.CONTEXT or has_context]

    def _cross_validated(
        self, settings: FitSettings, inner: Sequence[int], reported: int | None
    ) -> _Tested:
        parts = [self._trial(settings, fold, reported).tested[fold] for fold in inner]
        return _Tested(*map(np.concatenate, zip(*parts, strict=True)))

    def _trial(self, settings: FitSettings, fold: int, reported: int | None) -> _Trial:
        if reported is None:
            folds = list(self._texts)
            reported = folds[folds.index(fold) - 1]
        left_out = frozenset({fold, reported})
        if left_out not in self._trials:
            self._trials[left_out] = self._try_without(left_out)
        return self._trials[left_out][settings]

    def _try_without(self, left_out: frozenset[int]) -> dict[FitSettings, _Trial]:
        """Each candidate starts from the weights of the one before."""
        pairs = math.comb(len(self._texts), 2)
        tick = partial(self.progress, "Choosing the features", len(self._trials), pairs)
        texts = self.sample[~np.isin(self.folds[self.sample], list(left_out))]
        fitter, fitted, trials = Fitter(self.examples, self.merit, texts), None, {}
        for settings in self._candidates:
            fitted = fitter.fit(settings, tick, start=fitted, steps=_TRIAL_STEPS)
            tested = {fold: self._test(fitted, fold) for fold in left_out & self._texts.keys()}
            trials[settings] = _Trial(fitted, tested)
        return trials

    def _test(self, fitted: FittedWeights, fold: int) -> _Tested:
        offsets, rows = self.examples.rows_of(self._texts[fold])
        ratings = fitted.rate(self.examples, self._texts[fold])
        losses, _ = SoftmaxLoss(offsets, self.merit[rows])(ratings)
        return _Tested(losses, self.counts[rows[first_best(offsets, ratings)]])
