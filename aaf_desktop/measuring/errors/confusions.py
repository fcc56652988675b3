"""What is mistaken for what: whole values, words, or the hypotheses within a result."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from aaf_desktop.basics.progress import Progress, quiet
from aaf_desktop.basics.ragged import Ints
from aaf_desktop.measuring.diagnosis.figures import Diagnosis
from aaf_desktop.measuring.errors.mistakes import fate_of, is_error, results_and_gold
from aaf_desktop.measuring.word_errors import align_words
from aaf_desktop.trees.gold.references import normalised_value

ConfusedUnit = Literal["value", "word", "hypothesis"]


class Confusion(NamedTuple):
    """`rows` has the run of each time that it happens. A side that has nothing is empty."""

    reference: str
    chosen: str
    rows: Sequence[int]

    @property
    def times(self) -> int:
        return len(self.rows)


@dataclass(frozen=True, eq=False)
class Confusions:
    """`pairs` has the most frequent first, and `errors` the runs whose chosen result is wrong."""

    unit: ConfusedUnit
    pairs: Sequence[Confusion]
    errors: Ints
    totals: dict[str, int]
    """How many are substituted, deleted and inserted."""
    per_run: Ints
    """How many there are in each run of the data set."""


def find_confusions(diagnosis: Diagnosis, progress: Progress = quiet) -> Confusions:
    """Of several references, words are compared with the nearest, and a value with the first."""
    outcomes, criterion = diagnosis.outcomes, diagnosis.criterion
    errors = np.flatnonzero(is_error(outcomes) & diagnosis.counted)
    unit: ConfusedUnit = "word" if criterion.metric.compares_words else "value"
    spelt = normalised_value if criterion.normalise else str
    rows: dict[tuple[str, str], list[int]] = defaultdict(list)
    for row, result, references, hypotheses in results_and_gold(outcomes, errors, progress):
        if criterion.metric.compares_words:
            aligned = align_words(result, references, normalise=criterion.normalise)
        elif hypotheses is not None:
            aligned, unit = list(hypotheses), "hypothesis"
        else:
            rows[spelt(next(iter(references), "")), spelt(result)].append(row)
            continue
        for fate, reference, chosen in aligned:
            if fate != "right":
                rows[reference, chosen].append(row)
    totals = dict.fromkeys(("substituted", "deleted", "inserted"), 0)
    by_times: dict[int, list[Confusion]] = defaultdict(list)  # sorting all would stall a window
    for (reference, chosen), within in rows.items():
        totals[fate_of(reference, chosen)] += len(within)
        by_times[len(within)].append(Confusion(reference, chosen, within))
    pairs = [pair for times in sorted(by_times, reverse=True) for pair in by_times[times]]
    each = np.fromiter((row for within in rows.values() for row in within), np.int64)
    per_run = np.bincount(each, minlength=len(diagnosis.dataset))
    return Confusions(unit=unit, pairs=pairs, errors=errors, totals=totals, per_run=per_run)
