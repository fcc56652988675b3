"""Two ways of choosing, compared on the same texts under any metric."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from aaf_desktop.analysis.metrics import ACCURACY, Metric, as_mean, ratio
from aaf_desktop.analysis.statistics import mean_interval, paired_test
from aaf_desktop.model.ragged import Floats

_ROUNDING = 1e-12
_NUDGE = 1e-6


class Comparison(NamedTuple):
    """`change` is `after` less `before`, and `low` and `high` bound it at 95 %.

    `better` and `worse` count texts, in the metric's direction.
    """

    texts: int
    before: float
    after: float
    change: float
    low: float
    high: float
    p: float
    better: int
    worse: int

    def gain(self) -> dict[str, float]:
        """The change with its interval and test, under the keys of `--json`."""
        return {name: getattr(self, name) for name in self._fields[3:]}


class Estimate(NamedTuple):
    """A figure over texts, with its 95 % interval."""

    figure: float
    low: float
    high: float


def figure_of(metric: Metric, counts: Floats) -> float:
    return float(metric.figure(counts.sum(axis=0))) if len(counts) else math.nan


def _slope(metric: Metric, totals: Floats) -> Floats:
    """How the figure changes with each total."""
    if metric.figure is ratio:
        return np.array([1 / totals[1], -totals[0] / totals[1] ** 2])
    nudges = np.diag(np.maximum(np.abs(totals), 1) * _NUDGE)
    nudged = metric.figure(totals + nudges) - metric.figure(totals)
    return np.where(totals != 0, nudged / np.diag(nudges), 0.0)


def _per_text(metric: Metric, counts: Floats) -> Floats:
    """A number for each text, whose mean is the figure and varies as the figure does.

    For a mean over texts these are the texts' own figures. For WER or BLEU, they are the first
    terms of the figure's expansion around the totals (the delta method).
    """
    if metric.figure is ratio and (counts[:, 1] == 1).all():
        return counts[:, 0]
    slope = _slope(metric, counts.sum(axis=0))
    shares: Floats = len(counts) * (counts - counts.mean(axis=0)) @ slope
    return figure_of(metric, counts) + shares


def estimate(metric: Metric, counts: Floats) -> Estimate:
    if len(counts) < 2:
        return Estimate(figure_of(metric, counts), math.nan, math.nan)
    figure, values = figure_of(metric, counts), _per_text(metric, counts)
    is_share = metric.figure is ratio and values.min() >= 0 and values.max() <= 1
    low, high = mean_interval(values, (0, 0, 1, 1) if is_share else (), weight=1)
    floor = 0.0 if counts.min() >= 0 else -math.inf
    return Estimate(
        figure, max(min(low, figure), floor), min(max(high, figure), 1.0 if is_share else math.inf)
    )


def compare_counts(metric: Metric, before: Floats, after: Floats, seed: int = 0) -> Comparison:
    """`before` and `after` have a row of the metric's counts for each text."""
    if not len(before):
        return Comparison(0, *[math.nan] * 6, 0, 0)  # type: ignore[call-arg, arg-type]
    old, new = figure_of(metric, before), figure_of(metric, after)
    change = 0.0 if abs(new - old) < _ROUNDING else new - old
    gains = _cleaned(metric.merits(after) - metric.merits(before))
    # Swapping one text's two results moves the change by about this much.
    swaps = _cleaned(
        (after - before) @ _slope(metric, (before + after).sum(axis=0) / 2) * len(before)
    )
    low, high = _change_interval(_per_text(metric, before), _per_text(metric, after), swaps)
    p = paired_test(swaps, np.zeros(len(swaps)), seed=seed)
    better, worse = int((gains > 0).sum()), int((gains < 0).sum())
    return Comparison(
        len(before), old, new, change, min(low, change), max(high, change), p, better, worse
    )


def compare_means(before: Floats, after: Floats, seed: int = 0) -> Comparison:
    """For one figure per text, where higher is better."""
    return compare_counts(ACCURACY, as_mean(before), as_mean(after), seed)


def _cleaned(changes: Floats) -> Floats:
    """A change that is only float rounding is none."""
    return np.where(np.abs(changes) < _ROUNDING, 0.0, changes)


def _change_interval(before: Floats, after: Floats, swaps: Floats) -> tuple[float, float]:
    """Where few texts differ, they hide how much others could. So, as Agresti and Min do for
    right and wrong, half a text is added that gains, half a one that loses, and one that ties.
    They gain and lose as much as any text does, which also makes up for skewed changes."""
    differing = swaps[swaps != 0]
    if len(differing):
        size = float(np.abs(differing).max())
    else:
        size = 1.0 if np.isin(before, (0, 1)).all() else float(before.std())
    return mean_interval(after - before, (size, -size, 0, 0), weight=0.5)
