"""Averages over texts, under either rule for undefined values."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from aaf_desktop.basics.ragged import Floats

UNDEFINED = {
    "zero": "every judged text counts, and an undefined value is 0",
    "skip": "undefined values are skipped, and F1 is undefined without a hit (Fuchß's thesis)",
}


class MeanAndRange(NamedTuple):
    """Of the defined values, which number `texts`."""

    texts: int
    mean: float
    least: float
    most: float

    def times(self, factor: float) -> MeanAndRange:
        return MeanAndRange(self.texts, self.mean * factor, self.least * factor, self.most * factor)


def mean_and_range(values: ArrayLike) -> MeanAndRange:
    given = np.asarray(values, np.float64)
    defined = given[~np.isnan(given)]
    if not len(defined):
        return MeanAndRange(0, math.nan, math.nan, math.nan)
    return MeanAndRange(
        len(defined), float(defined.mean()), float(defined.min()), float(defined.max())
    )


def as_averaged(values: Floats, undefined: str, *, is_f1: bool = False) -> Floats:
    """Values as they enter an average, where NaN stays out."""
    if undefined == "zero":
        return np.where(np.isnan(values), 0.0, values)
    return np.where(values == 0, np.nan, values) if is_f1 else values
