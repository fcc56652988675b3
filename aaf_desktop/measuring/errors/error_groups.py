"""Where the errors gather: the chosen results' figure for each value of a column."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from aaf_desktop.basics.progress import Progress, quiet
from aaf_desktop.basics.ragged import Ints
from aaf_desktop.measuring.diagnosis.figures import Diagnosis
from aaf_desktop.measuring.errors.confusions import Confusions
from aaf_desktop.measuring.outcomes import only_rows
from aaf_desktop.measuring.statistics.comparison import Estimate, estimate_picks
from aaf_desktop.measuring.text_columns import LENGTH, WORDS, TextsByValue, texts_by_value

_MOST_GROUPS = 200
_SAMPLED_TEXTS = 5000


class ErrorGroup(NamedTuple):
    """`rows` are its runs with gold, and `errors` counts their confusions."""

    value: str
    rows: Ints
    errors: int
    estimate: Estimate


class ErrorGroups(NamedTuple):
    """The `groups` with most errors come first, and `left_out` counts further ones."""

    column: TextsByValue
    groups: Sequence[ErrorGroup]
    left_out: int
    whole: ErrorGroup


def telling_column(diagnosis: Diagnosis) -> str:
    """The words where they recur, as a system's prompts do; else the speaker, or the length."""
    words = diagnosis.dataset.words[:_SAMPLED_TEXTS]
    return WORDS if 1 < len(set(words)) < len(words) / 2 else diagnosis.group or LENGTH


def group_errors(
    diagnosis: Diagnosis, confusions: Confusions, name: str, progress: Progress = quiet
) -> ErrorGroups:
    outcomes, counted = diagnosis.outcomes, diagnosis.counted
    column, wrong = texts_by_value(diagnosis.dataset, name, diagnosis.criterion), confusions.per_run
    within = diagnosis.grouping.within(column.name, is_biased=column.is_biased).numbers

    def group(value: str, rows: Ints, groups: Ints) -> ErrorGroup:
        progress("Grouping the errors")
        picks = only_rows(outcomes.chosen, rows)
        estimate = estimate_picks(diagnosis.criterion.metric, picks, groups[rows])
        return ErrorGroup(value, rows, int(wrong[rows].sum()), estimate)

    has_gold, in_run = counted.tolist(), wrong.tolist()
    values = [value for value, rows in column.rows.items() if any(has_gold[n] for n in rows)]
    if not column.is_ordered:
        errors = np.array([sum(in_run[n] for n in column.rows[value]) for value in values])
        values = [values[n] for n in np.argsort(-errors, kind="stable").tolist()]
    shown = {value: np.array(column.rows[value]) for value in values[:_MOST_GROUPS]}
    return ErrorGroups(
        column=column,
        groups=[group(value, rows[counted[rows]], within) for value, rows in shown.items()],
        left_out=len(values) - len(shown),
        whole=group("All", np.flatnonzero(counted), diagnosis.grouping.numbers),
    )
