"""Folds, and choosing the features and the penalty by cross-validation within them."""

from __future__ import annotations

import heapq
import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from aaf_desktop.analysis.block_ratings import first_best
from aaf_desktop.analysis.comparison import compare_counts
from aaf_desktop.analysis.metrics import Metric
from aaf_desktop.learning.examples import PathExamples
from aaf_desktop.learning.fitting import FeatureLevel, FitSettings, SoftmaxLoss, fit_weights
from aaf_desktop.model.progress import Progress
from aaf_desktop.model.ragged import Floats, Ints

FOLDS = 5
CANDIDATES = (
    FitSettings(FeatureLevel.SCORES, 1),
    FitSettings(FeatureLevel.SCORES, 10),
    FitSettings(FeatureLevel.AGREEMENT, 1),
    FitSettings(FeatureLevel.AGREEMENT, 10),
    FitSettings(FeatureLevel.WORDS, 1, 0.5),
    FitSettings(FeatureLevel.WORDS, 1, 5),
    FitSettings(FeatureLevel.CONTEXT, 1, 1),
)
"""From the simplest to the richest."""

_MOST_TEXTS, _MOST_PATHS = 3000, 100_000  # to choose on; the weights are then fitted on all
_INTERVAL_IN_ERRORS = 2 * 1.96


def assign_folds(groups: Sequence[str], seed: int) -> Ints:
    """A fold for each text. A group stays whole, and the folds get about equally many texts."""
    sizes = Counter(groups)
    names = sorted(sizes)
    shuffled = [names[n] for n in np.random.default_rng(seed).permutation(len(names))]
    loads, fold_of = [(0, fold) for fold in range(FOLDS)], {}
    for name in sorted(shuffled, key=lambda own: -sizes[own]):
        load, fold_of[name] = loads[0]
        heapq.heapreplace(loads, (load + sizes[name], fold_of[name]))
    return np.array([fold_of[name] for name in groups])


def selection_sample(examples: PathExamples, seed: int) -> Ints:
    texts = np.random.default_rng(seed).permutation(len(examples))[:_MOST_TEXTS]
    fitting = int((np.cumsum(np.diff(examples.offsets)[texts]) <= _MOST_PATHS).sum())
    return np.sort(texts[: max(fitting, 20 * FOLDS)])


class _Tested(NamedTuple):
    """For each text of the sample: its loss, and the counts of the path that is rated first."""

    losses: Floats
    counts: Floats


@dataclass(eq=False)
class SettingsChooser:
    """Chooses among the `CANDIDATES` without a look at the fold that is to be reported.

    `counts` and `merit` have a row for each path, and `plain_counts` one for each text. The other
    folds serve as inner folds. A fit without folds 1 and 2 then tests fold 2 for the choice for
    fold 1, and the reverse, which halves the work.
    """

    examples: PathExamples
    metric: Metric
    counts: Floats
    merit: Floats
    plain_counts: Floats
    folds: Ints
    sample: Ints
    progress: Progress
    _fits: dict[tuple[FitSettings, frozenset[int]], dict[int, _Tested]] = field(
        default_factory=dict
    )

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
        parts = []
        for fold in inner:
            left_out = frozenset({fold} if reported is None else {fold, reported})
            if (settings, left_out) not in self._fits:
                self._fits[settings, left_out] = self._test_on(settings, left_out)
            parts.append(self._fits[settings, left_out][fold])
        return _Tested(*map(np.concatenate, zip(*parts, strict=True)))

    def _test_on(self, settings: FitSettings, left_out: frozenset[int]) -> dict[int, _Tested]:
        """One fit without these folds, and how it does on each."""
        fits = len(self._candidates) * math.comb(len(self._texts) + 1, 2)
        tick = partial(self.progress, "Choosing the features", len(self._fits), fits)
        texts = self.sample[~np.isin(self.folds[self.sample], list(left_out))]
        fitted, tested = fit_weights(self.examples, self.merit, texts, settings, tick), {}
        for fold in left_out & self._texts.keys():
            offsets, rows = self.examples.rows_of(self._texts[fold])
            ratings = fitted.rate(self.examples, rows)
            losses, _ = SoftmaxLoss(offsets, self.merit[rows])(ratings)
            tested[fold] = _Tested(losses, self.counts[rows[first_best(offsets, ratings)]])
        return tested
