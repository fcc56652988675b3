"""A figure with its interval, and two ways of choosing compared on the same texts.

`groups` gives each text the number of its group. Without them, the texts are independent.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from aaf_desktop.basics.ragged import Flags, Floats, Ints
from aaf_desktop.measuring.outcomes import Picks
from aaf_desktop.measuring.statistics.significance import mean_interval, paired_test
from aaf_desktop.metrics.metric import Metric, as_mean, ratio
from aaf_desktop.metrics.metric_catalog import ACCURACY

_ROUNDING = 1e-12
_NUDGE = 1e-6


class Comparison(NamedTuple):
    """`change` is `after` less `before`, and `low` and `high` bound it at 95 %.

    `better` and `worse` count texts, in the metric's direction.
    """

    texts: int = 0
    before: float = math.nan
    after: float = math.nan
    change: float = math.nan
    low: float = math.nan
    high: float = math.nan
    p: float = math.nan
    better: int = 0
    worse: int = 0

    @property
    def is_clear(self) -> bool:
        """Whether interval and test agree that the change is no chance."""
        return self.p < 0.05 and (self.low > 0 or self.high < 0)

    def is_gain(self, metric: Metric) -> bool:
        return self.is_clear and (self.change > 0) == metric.higher_is_better

    def is_loss(self, metric: Metric) -> bool:
        return self.is_clear and not self.is_gain(metric)

    def gain(self) -> dict[str, float]:
        """The change with its interval and test, under the keys of `--json`."""
        return {name: getattr(self, name) for name in self._fields[3:]}


class Estimate(NamedTuple):
    """A figure over texts, with its 95 % interval.

    It would be `least` if all unjudged results were wrong, and `most` if they were right.
    """

    figure: float = math.nan
    low: float = math.nan
    high: float = math.nan
    least: float = math.nan
    most: float = math.nan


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
    return metric.figure_over(counts) + shares


def estimate(metric: Metric, counts: Floats, groups: Ints | None = None) -> Estimate:
    """`counts` has a row for each text."""
    if not len(counts):
        return Estimate()
    figure, values = metric.figure_over(counts), _per_text(metric, counts)
    is_share = metric.figure is ratio and values.min() >= 0 and values.max() <= 1
    low, high = mean_interval(values, _or_each(groups, counts), (0, 0, 1, 1) if is_share else ())
    floor, ceiling = (0, 1) if is_share else metric.limits
    floor = max(floor, 0 if counts.min() >= 0 else -math.inf)
    low, high = np.clip([low, high], [floor, figure], [figure, ceiling]).tolist()
    return Estimate(figure, low, high, figure, figure)


def compare_counts(
    metric: Metric, before: Floats, after: Floats, seed: int = 0, groups: Ints | None = None
) -> Comparison:
    """`before` and `after` have a row of the metric's counts for each text."""
    if not len(before):
        return Comparison()
    groups = _or_each(groups, before)
    old, new = metric.figure_over(before), metric.figure_over(after)
    change = 0.0 if abs(new - old) < _ROUNDING else new - old
    gains = _cleaned(metric.merits(after) - metric.merits(before))
    swaps, (low, high) = (
        _swaps(metric, before, after),
        change_interval(metric, before, after, groups),
    )
    span = metric.limits[1] - metric.limits[0]
    low, high = np.clip([low, high], [-span, change], [change, span]).tolist()
    by_group = _cleaned(np.bincount(groups, swaps).astype(np.float64))
    is_one_group = len(groups) > 1 and groups.min() == groups.max()
    return Comparison(
        texts=len(before),
        before=old,
        after=new,
        change=change,
        low=low,
        high=high,
        p=math.nan if is_one_group else paired_test(by_group, seed=seed),
        better=int((gains > 0).sum()),
        worse=int((gains < 0).sum()),
    )


def compare_means(
    before: Floats, after: Floats, seed: int = 0, groups: Ints | None = None
) -> Comparison:
    """For one share per text, where higher is better."""
    return compare_counts(ACCURACY, as_mean(before), as_mean(after), seed, groups)


def estimate_picks(metric: Metric, picks: Picks, groups: Ints) -> Estimate:
    """The interval reaches from that of all open results wrong to that of all right."""
    measured = estimate(metric, picks.counts, groups)
    if not picks.is_open.any():
        return measured
    least, most = (
        estimate(metric, _settled(metric, picks, picks.is_open, right=right), groups)
        for right in (False, True)
    )
    return measured._replace(low=least.low, high=most.high, least=least.figure, most=most.figure)


def compare_picks(
    metric: Metric, before: Picks, after: Picks, seed: int, groups: Ints
) -> Comparison:
    """Interval and test hold whatever the open results turn out to be."""
    measured = compare_counts(metric, before.counts, after.counts, seed, groups)
    differs = before.value != after.value
    if not ((before.is_open | after.is_open) & differs).any():
        return measured
    worst, best = (
        compare_counts(
            metric,
            _settled(metric, before, before.is_open & differs, right=not helps),
            _settled(metric, after, after.is_open & differs, right=helps),
            seed,
            groups,
        )
        for helps in (False, True)
    )
    if math.isnan(measured.low):
        return measured
    p = max(worst.p, best.p) if worst.change * best.change > 0 else 1.0
    return measured._replace(low=worst.low, high=best.high, p=p)


def _settled(metric: Metric, picks: Picks, rows: Flags, *, right: bool) -> Floats:
    assert picks.classes
    counts = metric.count_classes(picks.classes.with_unjudged_as(right=right))
    return np.where(rows[:, None], counts, picks.counts)


def _or_each(groups: Ints | None, counts: Floats) -> Ints:
    return np.arange(len(counts)) if groups is None else groups


def _cleaned(changes: Floats) -> Floats:
    """A change that is only float rounding is none."""
    return np.where(np.abs(changes) < _ROUNDING, 0.0, changes)


def _swaps(metric: Metric, before: Floats, after: Floats) -> Floats:
    """Swapping one text's two results moves the change by about this much."""
    slope = _slope(metric, (before + after).sum(axis=0) / 2)
    return _cleaned((after - before) @ slope * len(before))


def change_interval(
    metric: Metric, before: Floats, after: Floats, groups: Ints
) -> tuple[float, float]:
    """Where few texts differ, they hide how much others could. So, as Agresti and Min do for
    right and wrong, half a text is added that gains, half a one that loses, and one that ties.
    They gain and lose as much as any text does, which also makes up for skewed changes."""
    swaps = _swaps(metric, before, after)
    before, after, differing = (
        _per_text(metric, before),
        _per_text(metric, after),
        swaps[swaps != 0],
    )
    if len(differing):
        size = float(np.abs(differing).max())
    else:
        size = 1.0 if np.isin(before, (0, 1)).all() else float(before.std())
    return mean_interval(after - before, groups, (size, -size, 0, 0), weight=0.5)
