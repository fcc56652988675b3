"""Taking only the texts that have certain values, as `--where COLUMN=VALUE` does."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import cache

import numpy as np

from aaf_desktop.basics.errors import AafError, suggest
from aaf_desktop.basics.words import keyword, shorten
from aaf_desktop.measuring.defaults import criterion_for
from aaf_desktop.measuring.diagnosis.assembling import diagnose_dataset
from aaf_desktop.measuring.diagnosis.figures import Diagnosis, TextOutcome
from aaf_desktop.measuring.errors.mistakes import is_error
from aaf_desktop.measuring.text_columns import TextsByValue, rows_by_cell, texts_by_value
from aaf_desktop.measuring.variants import one_run_per_text
from aaf_desktop.metrics.metric_catalog import GivenMetric
from aaf_desktop.ratings.saved_ratings import GivenRating, as_rating
from aaf_desktop.trees.dataset import Dataset

Where = Mapping[str, str | Iterable[str]]
"""A text must have, in each of these columns, one of the values."""

_OF_RESULTS = ("outcome", "lost_in", "greedy_value", "chosen_value", "best_value")
_MOST_SUGGESTED = 1000


def select_texts(
    dataset: Dataset,
    where: Where | None,
    *,
    layer: str | int | None = None,
    metric: GivenMetric | None = None,
    rating: GivenRating | None = None,
    normalise: bool = False,
    mapping: str = "strict",
    strategy: str | None = None,
) -> Dataset:
    """All runs of the texts that fit. The keywords say how an outcome is meant."""
    if not where:
        return dataset
    criterion = criterion_for(dataset, layer, metric, normalise=normalise, mapping=mapping)

    @cache
    def diagnosis() -> Diagnosis:
        runs = one_run_per_text(dataset, strategy)
        chosen = [] if rating is None or rating == "all" else [as_rating(rating, runs)]
        return diagnose_dataset(runs, criterion, chosen)

    ids, titles, is_biased = set(dataset.ids), [], False
    for name, given in where.items():
        if keyword(name) in set(_OF_RESULTS) - set(map(keyword, dataset.column_names)):
            runs, column = diagnosis().dataset, _by_result(diagnosis(), keyword(name))
        else:
            runs, column = dataset, texts_by_value(dataset, name, criterion)
        values = [_spelling(x, column) for x in ([given] if isinstance(given, str) else given)]
        ids &= {runs.ids[row] for value in values for row in column.rows[value]}
        titles.append(f"{column.name} = {' or '.join(map(shorten, values))}")
        is_biased |= column.is_biased
    if not ids:
        raise AafError(f"no text has {' and '.join(titles)}")
    return dataset.select(ids, " and ".join(titles), is_biased=is_biased)


def _by_result(diagnosis: Diagnosis, name: str) -> TextsByValue:
    rows = rows_by_cell(row[name] or "" for row in diagnosis.iter_rows())
    if name == "outcome":
        errors = np.flatnonzero(is_error(diagnosis.outcomes) & diagnosis.counted).tolist()
        rows = {outcome.label: list[int]() for outcome in TextOutcome} | rows | {"error": errors}
    return TextsByValue(name, rows, is_biased=True)


def _spelling(value: str, column: TextsByValue) -> str:
    """A slip of the keyboard must not pass for a value that no text has."""
    if value in column.rows:
        return value
    alike = [known for known in column.rows if keyword(known) == keyword(value)]
    if len(alike) != 1:
        remedy = suggest(value, list(column.rows)[:_MOST_SUGGESTED])
        raise AafError(f'no text has the {column.name} "{shorten(value)}"', remedy=remedy)
    return alike[0]
