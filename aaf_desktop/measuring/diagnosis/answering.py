"""What a calibrated rating answers, and how well, against the gold."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from aaf_desktop.basics.ragged import Flags, Floats
from aaf_desktop.measuring.outcomes import Outcomes
from aaf_desktop.ratings.calibration import Calibration, Decisions

PERCENTS = tuple(range(10, 101, 10))
_BINS = 10


class Answered(NamedTuple):
    """The `share` of the texts that are answered, and the `accuracy` on them, or NaN for none."""

    share: float
    accuracy: float


@dataclass(frozen=True, eq=False)
class Answering:
    """Over the `counted` runs. On a text that was learnt from, all is its fold's."""

    calibration: Calibration
    decisions: Decisions
    outcomes: Outcomes
    counted: Flags

    @property
    def answered(self) -> Answered | None:
        """None unless an accuracy was asked for."""
        if self.calibration.accuracy is None:
            return None
        answered = self.decisions.answered[self.counted]
        right = self.outcomes.chosen.right[self.counted][answered]
        return Answered(float(answered.mean()), float(right.mean()) if len(right) else math.nan)

    @property
    def unknown(self) -> int:
        """How many texts have no probability."""
        return int(np.isnan(self.decisions.chosen[self.counted]).sum())

    @property
    def has_probabilities(self) -> bool:
        return self.unknown < int(self.counted.sum())

    @cached_property
    def calibration_error(self) -> float:
        """The mean distance of probability from accuracy, in ten bins of equal width."""
        known = self.counted & ~np.isnan(self.decisions.chosen)
        if not known.any():
            return math.nan
        probabilities, right = self.decisions.chosen[known], self.outcomes.chosen.right[known]
        bins = np.minimum(probabilities * _BINS, _BINS - 1).astype(int)
        return float(np.abs(np.bincount(bins, probabilities - right)).sum() / len(bins))

    @cached_property
    def chosen_at(self) -> dict[int, float]:
        """The accuracy on the surest so many percent of the texts."""
        return self._curve(self.decisions.chosen, self.outcomes.chosen.right)

    @cached_property
    def greedy_at(self) -> dict[int, float]:
        """The same for greedy's results, by their own calibrated confidence."""
        return self._curve(self.decisions.greedy, self.outcomes.greedy.right)

    def _curve(self, probabilities: Floats, right: Flags) -> dict[int, float]:
        """Texts of equal probability count alike, so that their order in the file does not."""
        doubts = -np.nan_to_num(probabilities[self.counted])
        _, level, sizes = np.unique(doubts, return_inverse=True, return_counts=True)
        hits = np.cumsum(np.repeat(np.bincount(level, right[self.counted]) / sizes, sizes))
        return {x: float(hits[self._texts_in(x) - 1] / self._texts_in(x)) for x in PERCENTS}

    def _texts_in(self, percent: int) -> int:
        return math.ceil(int(self.counted.sum()) * percent / 100)

    def surest(self, percent: int) -> Flags:
        runs, flags = np.flatnonzero(self.counted), np.zeros_like(self.counted)
        order = np.argsort(-np.nan_to_num(self.decisions.chosen[runs]), kind="stable")
        flags[runs[order[: self._texts_in(percent)]]] = True
        return flags
