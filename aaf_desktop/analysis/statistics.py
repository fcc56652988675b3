"""Tests and intervals for per-text figures. The same seed always gives the same answer."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from functools import lru_cache
from statistics import NormalDist

import numpy as np
from numpy.typing import ArrayLike

from aaf_desktop.model.ragged import Floats

RESAMPLES = 10_000
_EXACT_PAIRS = 13  # 2**13 sign patterns are fewer than the resamples
_RESAMPLED_PAIRS = 2_000  # beyond, the sum of the signs is as good as normal
_BATCH_CELLS = 1_000_000
_ROUNDING = 1e-12


def paired_test(a: ArrayLike, b: ArrayLike, *, seed: int = 0) -> float:
    """The two-sided p of a permutation test that swaps values within pairs.

    It is exact where few pairs differ, and otherwise estimated, and then never 0.
    An undefined value gives NaN.
    """
    first, second = np.asarray(a, np.float64), np.asarray(b, np.float64)
    if first.shape != second.shape:
        raise ValueError("a paired test needs two series of the same length")
    differences = first - second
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
    values: Floats, added: Sequence[float] = (), *, weight: float = 1.0
) -> tuple[float, float]:
    """Student's 95 % interval for the mean; NaN for fewer than two values.

    The `added` values count as further ones, each with this weight.
    """
    if len(values) < 2:
        return math.nan, math.nan
    sample = np.append(values, added)
    weights = np.append(np.ones(len(values)), [weight] * len(added))
    count = weights.sum()
    mean = float(weights @ sample / count)
    variance = weights @ (sample - mean) ** 2 / (count - 1)
    reach = _student(len(values) - 1) * math.sqrt(variance / count)
    return mean - reach, mean + reach


@lru_cache(maxsize=128)
def _student(freedom: int) -> float:
    """The 97.5 % point of Student's t, without SciPy, which the bundle leaves out."""
    if freedom < 100:  # the angle of t / sqrt(freedom) has the density cos ** (freedom - 1)
        edges = np.linspace(0, math.pi / 2, 2**16)
        mass = np.cumsum(np.cos((edges[:-1] + edges[1:]) / 2) ** (freedom - 1))
        return math.sqrt(freedom) * math.tan(np.interp(0.95 * mass[-1], mass, edges[1:]))
    z = NormalDist().inv_cdf(0.975)
    return z + (z**3 + z) / (4 * freedom) + (5 * z**5 + 16 * z**3 + 3 * z) / (96 * freedom**2)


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
