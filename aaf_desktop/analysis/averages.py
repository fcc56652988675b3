"""Averages over texts, under either rule for undefined values."""

from __future__ import annotations

import math
from collections.abc import Iterable
from statistics import fmean
from typing import NamedTuple

from aaf_desktop.analysis.scores import Score

UNDEFINED = {
    "zero": "every judged text counts, and an undefined value is 0",
    "skip": "undefined values are skipped, and F1 is undefined without a hit, as in the thesis",
}


class Spread(NamedTuple):
    """Mean and range of the defined values, and how many those are."""

    texts: int
    mean: float
    least: float
    most: float


def spread(values: Iterable[float]) -> Spread:
    defined = [value for value in values if not math.isnan(value)]
    if not defined:
        return Spread(0, math.nan, math.nan, math.nan)
    return Spread(len(defined), fmean(defined), float(min(defined)), float(max(defined)))


def counting(value: float, undefined: str) -> float:
    """A value as it enters an average; NaN stays out."""
    return 0.0 if undefined == "zero" and math.isnan(value) else value


def counting_score(score: Score, undefined: str) -> Score:
    if undefined == "skip" and score.f1 == 0:
        score = score._replace(f1=math.nan)
    return Score(*(counting(value, undefined) for value in score))
