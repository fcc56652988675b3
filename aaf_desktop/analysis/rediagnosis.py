"""Bringing a diagnosis up to date after a few texts were judged, without measuring the rest."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import fields, replace
from typing import Any

import numpy as np

from aaf_desktop.analysis.choices import choose_in_block, joined_choices
from aaf_desktop.analysis.diagnosis import Diagnosis
from aaf_desktop.analysis.rankings import rank_in_block
from aaf_desktop.analysis.rating_catalog import with_criterion
from aaf_desktop.analysis.ratings import Rating
from aaf_desktop.model.dataset import Dataset


def rediagnose(
    found: Diagnosis, dataset: Dataset, rows: Collection[int], ratings: Sequence[Rating]
) -> Diagnosis:
    """`dataset` has the same runs as before, and other gold only for the texts in `rows`.

    `ratings` must include those that `found` compares.
    """
    by_name = {rating.name: rating for rating in (*ratings, found.chosen_rating)}
    compared = [with_criterion(by_name[name], found.criterion) for name in found.choices.by_rating]
    choose = rank_in_block if found.criterion.metric.rank else choose_in_block
    parts = [
        choose(dataset, block, found.criterion, compared, list(found.choices.best_at))
        for block in dataset.take(rows).blocks
    ]
    choices = _patched(found.choices, joined_choices(parts), sorted(rows))
    return replace(found, dataset=dataset, choices=choices, counted=choices.judged)


def _patched(whole: Any, part: Any, rows: list[int]) -> Any:
    """A copy of the columns in which these rows come from `part`."""
    if isinstance(whole, np.ndarray):
        column = whole.copy()
        column[rows] = part
        return column
    if isinstance(whole, Mapping):
        return {key: _patched(whole[key], part[key], rows) for key in whole}
    if isinstance(whole, Sequence):
        cells = list(whole)
        for row, cell in zip(rows, part, strict=True):
            cells[row] = cell
        return cells
    columns = (_patched(getattr(whole, f.name), getattr(part, f.name), rows) for f in fields(whole))
    return type(whole)(*columns)
