"""F1 of each way of deciding, and whether exploring does better than the greedy pipeline."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from aaf_desktop.basics.result_table import Table
from aaf_desktop.basics.words import counted
from aaf_desktop.lab.senses.corpus import SenseKey
from aaf_desktop.lab.senses.decisions import SenseDecision
from aaf_desktop.measuring.statistics.comparison import compare_means

_METHODS = {
    "first_sense": "First sense",
    "greedy": "Greedy",
    "explored": "Explored and rated",
    "best_reachable": "Best reachable",
}


@dataclass(frozen=True)
class SenseComparison:
    """F1, `gain` and its 95 % `interval` are in percentage points."""

    scored: int
    answered: int
    right: dict[str, int]
    f1: dict[str, float]
    repaired: int
    broken: int
    gain: float
    interval: tuple[float, float]
    p: float

    def tables(self, setting: str) -> list[Table]:
        unknown = self.scored - self.answered
        note = f" WordNet lacks the lemma of {counted(unknown, 'noun')}." if unknown else ""
        low, high = self.interval
        return [
            Table(
                "senses",
                f"Senses of {counted(self.scored, 'noun')}",
                ["Method", "Right", "F1"],
                [[title, self.right[name], self.f1[name]] for name, title in _METHODS.items()],
                f"{setting} Best reachable: the right sense is among those offered.{note}",
                digits=1,
            ),
            Table(
                "senses-gain",
                "Explored against greedy",
                ["Repaired", "Broken", "F1 gain", "95 % from", "to", "p"],
                [[self.repaired, self.broken, self.gain, low, high, self.p]],
                "Paired permutation test and interval, both over sentences.",
            ),
        ]


def compare(sentences: Sequence[Sequence[SenseDecision]], key: SenseKey) -> SenseComparison:
    """Sentences are the unit of the test, because their nouns are decided together."""
    marks = [[_marks(d, key[d.id]) for d in sentence if d.id in key] for sentence in sentences]
    marks = [sentence for sentence in marks if sentence]
    nouns = [noun for sentence in marks for noun in sentence]
    answered = sum(bool(d.offered) for sentence in sentences for d in sentence if d.id in key)
    per_noun = 200 / (len(nouns) + answered)  # F1 is 2 × right / (answered + all)
    right = {method: sum(noun[method] for noun in nouns) for method in _METHODS}
    greedy, explored = (
        np.array([sum(noun[method] for noun in sentence) for sentence in marks], float)
        for method in ("greedy", "explored")
    )
    found = compare_means(greedy, explored)
    return SenseComparison(
        scored=len(nouns),
        answered=answered,
        right=right,
        f1={method: count * per_noun for method, count in right.items()},
        repaired=sum(noun["explored"] > noun["greedy"] for noun in nouns),
        broken=sum(noun["explored"] < noun["greedy"] for noun in nouns),
        gain=(right["explored"] - right["greedy"]) * per_noun,
        interval=(found.low * len(marks) * per_noun, found.high * len(marks) * per_noun),
        p=found.p,
    )


def _marks(decision: SenseDecision, right: frozenset[str]) -> dict[str, bool]:
    return {
        "first_sense": decision.first in right,
        "greedy": decision.greedy in right,
        "explored": decision.explored in right,
        "best_reachable": not right.isdisjoint(decision.offered),
    }
