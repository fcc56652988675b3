"""Tests and intervals for per-text figures. The same seed always gives the same answer."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import ArrayLike

from aaf_desktop.basics.ragged import Floats, Ints

RESAMPLES = 10_000
_EXACT_PAIRS = 13  # 2**13 sign patterns are fewer than the resamples
_RESAMPLED_PAIRS = 2_000  # beyond, the sum of the signs is as good as normal
_BATCH_CELLS = 1_000_000
_ROUNDING = 1e-12


def paired_test(differences: Floats, *, seed: int = 0) -> float:
    """The two-sided p of a permutation test that swaps the two sides of each difference.

    It is exact where few differ, and otherwise estimated, and then never 0.
    An undefined value gives NaN.
    """
    if not np.isfinite(differences).all():
        return math.nan
    differences = differences[differences != 0]
    count = len(differences)
    observed = abs(differences.sum()) - _ROUNDING * np.abs(differences).sum()

    def as_extreme(swapped: ArrayLike) -> int:
        sums = np.where(swapped, -differences, differences).sum(axis=1)
        return int(np.count_nonzero(np.abs(sums) >= observed))

    if count <= _EXACT_PAIRS:
        patterns = np.arange(1 << count)[:, None] >> np.arange(count) & 1
        return as_extreme(patterns) / len(patterns)
    if count > _RESAMPLED_PAIRS:
        z = abs(differences.sum()) / math.sqrt((differences**2).sum())
        return max(math.erfc(z / math.sqrt(2)), 1 / (RESAMPLES + 1))
    random = np.random.default_rng(seed)
    extreme = sum(
        as_extreme(random.integers(2, size=shape, dtype=bool)) for shape in _batches(count)
    )
    return (extreme + 1) / (RESAMPLES + 1)


def mean_interval(
    values: Floats, groups: Ints, added: Sequence[float] = (), *, weight: float = 1.0
) -> tuple[float, float]:
    """Student's 95 % interval for the mean; NaN for fewer than two groups.

    Values of one group may go together in any way. A few large groups say less than as many equal
    ones, so the variance is that of Bell and McCaffrey, and the degrees of freedom go by the
    effective number of groups. The `added` values count as further groups, each with this weight.
    """
    from scipy.special import stdtrit

    sizes = np.bincount(groups)
    sums, sizes = np.bincount(groups, values)[sizes > 0], sizes[sizes > 0]
    if len(sizes) < 2:
        return math.nan, math.nan
    count = len(values) + weight * len(added)
    mean = float(values.sum() + weight * sum(added)) / count
    squares = ((sums - mean * sizes) ** 2 / (1 - sizes / count)).sum()
    squares += weight * sum((value - mean) ** 2 for value in added) / (1 - 1 / count)
    freedom = max(len(values) ** 2 / (sizes**2).sum() - 1, 1)
    reach = float(stdtrit(freedom, 0.975)) * math.sqrt(squares) / count
    return mean - reach, mean + reach


def bootstrap_interval(values: ArrayLike, *, seed: int = 0) -> tuple[float, float]:
    """The 95 % percentile interval for the mean; NaN for fewer than two values."""
    sample = np.asarray(values, np.float64)
    if len(sample) < 2:
        return math.nan, math.nan
    random = np.random.default_rng(seed)
    means: Floats = np.concatenate(
        [
            sample[random.integers(len(sample), size=shape)].mean(axis=1)
            for shape in _batches(len(sample))
        ]
    )
    low, high = np.quantile(means, [0.025, 0.975])
    return float(low), float(high)


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's correction for several tests, in the given order. NaN is no test, and stays NaN."""
    tested = sorted((p, index) for index, p in enumerate(p_values) if not math.isnan(p))
    corrected, floor = [math.nan] * len(p_values), 0.0
    for position, (p, index) in enumerate(tested):
        corrected[index] = floor = max(floor, min(1.0, (len(tested) - position) * p))
    return corrected


def _batches(width: int) -> Iterator[tuple[int, int]]:
    """Shapes that add up to all the resamples, each small enough to hold."""
    rows = max(1, _BATCH_CELLS // width)
    for done in range(0, RESAMPLES, rows):
        yield min(rows, RESAMPLES - done), width
