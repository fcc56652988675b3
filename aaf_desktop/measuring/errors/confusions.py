"""What is mistaken for what: whole values, words, or the hypotheses within a result."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from aaf_desktop.basics.progress import Progress, quiet
from aaf_desktop.basics.ragged import Ints
from aaf_desktop.measuring.diagnosis.figures import Diagnosis
from aaf_desktop.measuring.errors.mistakes import fate_of, is_error, results_and_gold
from aaf_desktop.measuring.word_errors import AlignedWord, align_words
from aaf_desktop.trees.gold.references import normalised_value

NONE_KNOWN = "(no right value known)"
"""Stands for the reference where the gold says only what is wrong."""
ConfusedUnit = Literal["value", "word", "hypothesis"]
Confusion = tuple[str, str, int]
"""The reference, what is chosen for it, and how many times. A side that has nothing is empty.

There may be 100,000, and the garbage collector passes over plain tuples only.
"""


@dataclass(frozen=True, eq=False)
class Confusions:
    """`pairs` has the most frequent first, and `errors` the runs whose chosen result is wrong.

    `totals` says how many are substituted, deleted and inserted, and `per_run` how many each run
    has. `pair` and `run` have an item for each time that one happens.
    """

    unit: ConfusedUnit
    pairs: Sequence[Confusion]
    errors: Ints
    totals: dict[str, int]
    per_run: Ints
    pair: Ints
    run: Ints

    def runs_with(self, number: int) -> Ints:
        return np.unique(self.run[self.pair == number])


def find_confusions(diagnosis: Diagnosis, progress: Progress = quiet) -> Confusions:
    """Of several references, words are compared with the nearest, and a value with the first."""
    outcomes, criterion = diagnosis.outcomes, diagnosis.criterion
    errors = np.flatnonzero(is_error(outcomes) & diagnosis.counted)
    unit: ConfusedUnit = "word" if criterion.metric.compares_words else "value"
    spelt = normalised_value if criterion.normalise else str
    numbers: dict[tuple[str, str], int] = {}
    pair, per_run = list[int](), np.zeros(len(diagnosis.dataset), np.int64)
    for row, result, references, hypotheses in results_and_gold(outcomes, errors, progress):
        if unit == "word":
            mistaken = _word_edits(spelt(result), list(map(spelt, references)))
        elif hypotheses is not None:
            mistaken, unit = _not_right(hypotheses), "hypothesis"
        else:
            mistaken = [(spelt(references[0]) if references else NONE_KNOWN, spelt(result))]
        pair += [numbers.setdefault(sides, len(numbers)) for sides in mistaken]
        per_run[row] = len(mistaken)
    times = np.bincount(np.array(pair, np.int64))
    order, listed = np.argsort(-times, kind="stable"), list(numbers)
    pairs = [(*listed[n], x) for n, x in zip(order.tolist(), times[order].tolist(), strict=True)]
    totals = dict.fromkeys(("substituted", "deleted", "inserted"), 0)
    for reference, chosen, count in pairs:
        totals[fate_of(reference, chosen)] += count
    return Confusions(
        unit=unit,
        pairs=pairs,
        errors=errors,
        totals=totals,
        per_run=per_run,
        pair=np.argsort(order)[np.array(pair, np.int64)],
        run=np.repeat(np.arange(len(per_run)), per_run),
    )


def _not_right(aligned: Iterable[AlignedWord]) -> list[tuple[str, str]]:
    return [(reference, result) for fate, reference, result in aligned if fate != "right"]


def _word_edits(result: str, references: Sequence[str]) -> list[tuple[str, str]]:
    """Those of `align_words`, which would spend most of its time on the words that are right."""
    from rapidfuzz.distance import Levenshtein

    if len(references) != 1:
        return _not_right(align_words(result, references))
    wanted, given = references[0].split(), result.split()
    edits: list[Any] = Levenshtein.editops(wanted, given).as_list()  # its stub has five fields
    return [
        ("" if edit == "insert" else wanted[at], "" if edit == "delete" else given[given_at])
        for edit, at, given_at in edits
    ]
