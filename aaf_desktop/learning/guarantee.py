"""The threshold on a probability above which an accuracy is guaranteed."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np
from scipy.special import betaincinv, ndtri, stdtrit

from aaf_desktop.basics.errors import AafError
from aaf_desktop.basics.ragged import Flags, Floats, Ints

CONFIDENCE = 0.9

_MOST_THRESHOLDS = 200
_DIGITS = 4


def check_accuracy(accuracy: object) -> None:
    if accuracy is not None and not (isinstance(accuracy, float) and 0 < accuracy < 1):
        cause = f"the accuracy must be a number above 0 and below 1, and is {accuracy!r}"
        raise AafError(cause, remedy="For 90 %, give 0.9.")


def fewest_groups(accuracy: float) -> int:
    """With fewer, all could be right by chance, though the accuracy is not reached."""
    return math.ceil(math.log(1 - CONFIDENCE) / math.log(accuracy))


def least_accuracy(right: Flags, groups: Ints) -> float:
    """The lower confidence bound of Korn and Graubard (1998): that of Clopper and Pearson, for as
    many independent texts as these groups are worth. It is 0 for a single group."""
    sizes, hits = np.bincount(groups), np.bincount(groups, right)
    texts, share = len(right), float(right.mean())
    even_groups = texts**2 / float(sizes @ sizes)
    if even_groups < 2 or not share:
        return 0.0
    scatter = float(((hits - share * sizes) ** 2).sum()) * even_groups / (even_groups - 1)
    design_effect = max(1.0, scatter / (texts * share * (1 - share))) if share < 1 else 1.0
    worth = texts / design_effect * (ndtri(CONFIDENCE) / stdtrit(even_groups - 1, CONFIDENCE)) ** 2
    bound = float(betaincinv(worth * share, worth * (1 - share) + 1, 1 - CONFIDENCE))
    # However many texts they hold, few groups may all have missed a kind that is always wrong.
    return min(bound, math.pow(1 - CONFIDENCE, 1 / even_groups))


def guaranteed_threshold(
    probabilities: Sequence[Floats], right: Flags, groups: Ints, accuracy: float
) -> float | None:
    """The lowest threshold that passes under each of the `probabilities`, or None.

    Thresholds are tested downward until one fails, which needs no correction for their number
    (Angelopoulos and others, Learn then Test). The first is the one that the first probabilities
    expect to pass most clearly: higher ones have so few texts that two errors would end it all.
    """
    falling = np.sort(probabilities[0])[::-1]
    places = np.linspace(0, len(falling) - 1, _MOST_THRESHOLDS).astype(int)
    thresholds = np.unique(np.floor(falling[places] * 10**_DIGITS) / 10**_DIGITS)[::-1]
    counts = np.searchsorted(-falling, -thresholds, side="right").clip(1)
    clearness = (np.cumsum(falling)[counts - 1] / counts - accuracy) * np.sqrt(counts)
    lowest = None
    for threshold in thresholds[clearness.argmax() :].tolist():
        for answered in (own >= threshold for own in probabilities):
            if not answered.any() or least_accuracy(right[answered], groups[answered]) < accuracy:
                return lowest
        lowest = threshold
    return lowest
