"""The columns of the official report, and how its percentages are rounded."""

from __future__ import annotations

from collections.abc import Iterable
from fractions import Fraction
from typing import NamedTuple


def percent(part: int, whole: int) -> int | None:
    """Cut down to tenths of a percent, then round half to even: 64.56 gives 64."""
    return round(Fraction(1000 * part // whole, 10)) if whole else None


class MucCounts(NamedTuple):
    """`icr` and `ipa` are the parts of `cor` and `par` that a person granted.

    `possible_incorrect` is what fallout divides by; only set slots have it.
    """

    cor: int = 0
    par: int = 0
    inc: int = 0
    icr: int = 0
    ipa: int = 0
    spu: int = 0
    mis: int = 0
    non: int = 0
    possible_incorrect: int = 0

    @property
    def pos(self) -> int:
        return self.cor + self.par + self.inc + self.mis

    @property
    def act(self) -> int:
        return self.cor + self.par + self.inc + self.spu

    @property
    def recall(self) -> int | None:
        return percent(2 * self.cor + self.par, 2 * self.pos)

    @property
    def precision(self) -> int | None:
        return percent(2 * self.cor + self.par, 2 * self.act)

    @property
    def overgeneration(self) -> int | None:
        return percent(self.spu, self.act)

    @property
    def fallout(self) -> int | None:
        return percent(self.inc + self.spu, self.possible_incorrect)

    def f_measure(self, precision_weight: float = 0.5) -> float | None:
        """Officially made from the rounded precision and recall."""
        precision, recall = self.precision, self.recall
        if precision is None or recall is None:
            return None
        if not precision or not recall:
            return 0.0
        return round(1 / (precision_weight / precision + (1 - precision_weight) / recall), 2)


def total(counts: Iterable[MucCounts]) -> MucCounts:
    return MucCounts(*map(sum, zip(*counts, strict=True)))
