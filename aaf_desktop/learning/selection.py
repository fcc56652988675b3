"""Folds, and choosing the features and the penalty by cross-validation within them."""

from __future__ import annotations

import heapq
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np

from aaf_desktop.analysis.block_ratings import first_best
from aaf_desktop.analysis.comparison import compare_counts, figure_of
from aaf_desktop.analysis.metrics import Metric
from aaf_desktop.learning.examples import PathExamples
from aaf_desktop.learning.fitting import FeatureLevel, FitSettings, fit_weights
from aaf_desktop.model.ragged import Floats, Ints

FOLDS = 5
CANDIDATES = (
    FitSettings(FeatureLevel.SCORES, 1),
    FitSettings(FeatureLevel.SCORES, 10),
    FitSettings(FeatureLevel.AGREEMENT, 1),
    FitSettings(FeatureLevel.AGREEMENT, 10),
    FitSettings(FeatureLevel.WORDS, 1, 1),
    FitSettings(FeatureLevel.WORDS, 1, 10),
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
    tick: Callable[[], None]
    _chosen: dict[tuple[FitSettings, frozenset[int]], Floats] = field(default_factory=dict)

    def choose(self, reported: int | None) -> FitSettings | None:
        """None if nothing beats the plain rating by more than one standard error."""
        texts = self.sample[self.folds[self.sample] != reported]
        plain, sign = self.plain_counts[texts], 1 if self.metric.higher_is_better else -1
        best, best_counts = None, plain
        for settings in self._candidates():
            counts = self._cross_validated(settings, texts, reported)
            if sign * (figure_of(self.metric, counts) - figure_of(self.metric, best_counts)) > 0:
                best, best_counts = settings, counts
        gain = compare_counts(self.metric, plain, best_counts)
        return best if sign * gain.change > (gain.high - gain.low) / _INTERVAL_IN_ERRORS else None

    def _candidates(self) -> list[FitSettings]:
        has_context = self.examples.is_crossed().any()
        return [own for own in CANDIDATES if own.level < FeatureLevel.CONTEXT or has_context]

    def _cross_validated(self, settings: FitSettings, texts: Ints, reported: int | None) -> Floats:
        counts = self.plain_counts.copy()
        for fold in np.unique(self.folds[texts]).tolist():
            left_out = frozenset({fold} if reported is None else {fold, reported})
            if (settings, left_out) not in self._chosen:
                self._chosen[settings, left_out] = self._fit_without(settings, left_out)
            tested = self.sample[np.isin(self.folds[self.sample], list(left_out))]
            is_own = self.folds[tested] == fold
            counts[tested[is_own]] = self._chosen[settings, left_out][is_own]
        return counts[texts]

    def _fit_without(self, settings: FitSettings, left_out: frozenset[int]) -> Floats:
        """The counts of what it chooses in the sample's texts of these folds."""
        is_tested = np.isin(self.folds[self.sample], list(left_out))
        if is_tested.all():
            return self.plain_counts[self.sample]
        fitted = fit_weights(
            self.examples, self.merit, self.sample[~is_tested], settings, self.tick
        )
        offsets, rows = self.examples.rows_of(self.sample[is_tested])
        return self.counts[rows[first_best(offsets, fitted.rate(self.examples, rows))]]

    @property
    def share_done(self) -> float:
        folds = len(np.unique(self.folds))
        return len(self._chosen) / (len(self._candidates()) * folds * (folds + 1) / 2)
