"""All by which texts can be told apart: their columns, words, length, reference and tags."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from aaf_desktop.basics.words import keyword
from aaf_desktop.measuring.statistics.grouping import NO_GROUPS, column_named, grouping_choices
from aaf_desktop.metrics.criterion import Criterion
from aaf_desktop.trees.annotations import TAG_SEPARATOR
from aaf_desktop.trees.dataset import Dataset
from aaf_desktop.trees.gold.corrections import CorrectedValues

ID, WORDS, LENGTH, REFERENCE, TAG = "text_id", "text", "length", "reference", "tag"

_LENGTHS = {0: "0", 2: "1-2", 5: "3-5", 10: "6-10", 20: "11-20", 40: "21-40", 100: "41-100"}
_LONGEST = "over 100"


class TextsByValue(NamedTuple):
    """The runs that have each value of a column. A run may have several tags, or none.

    A column `is_biased` if its values depend on the results, as tags do: they are given to errors.
    """

    name: str
    rows: Mapping[str, Sequence[int]]
    is_biased: bool = False
    is_ordered: bool = False


def column_choices(dataset: Dataset) -> list[str]:
    columns = [name for name in grouping_choices(dataset) if name != NO_GROUPS]
    words = [WORDS] if any(dataset.words) else []
    references = [REFERENCE] if dataset.references else []
    tags = "tags" if TAG in map(keyword, columns) else TAG
    return list(dict.fromkeys([*columns, *words, LENGTH, *references, tags]))


def texts_by_value(dataset: Dataset, name: str, criterion: Criterion) -> TextsByValue:
    """A column of the user's own goes before one of ours with its name."""
    wanted = "" if keyword(name) in map(keyword, dataset.column_names) else keyword(name)
    if wanted in (TAG, "tags"):
        return TextsByValue(wanted, rows_by_tag(dataset), is_biased=True)
    if wanted == LENGTH:
        return TextsByValue(LENGTH, _by_length(dataset), is_ordered=True)
    if wanted == REFERENCE:
        references = (criterion.references_of(dataset, text_id) for text_id in dataset.ids)
        return TextsByValue(REFERENCE, rows_by_cell(next(iter(x), "") for x in references))
    if wanted in (ID, WORDS):
        return TextsByValue(wanted, rows_by_cell(dataset.ids if wanted == ID else dataset.words))
    spelling, cells = column_named(dataset, name)
    return TextsByValue(spelling, rows_by_cell(cells))


def annotation_columns(dataset: Dataset, layer: str) -> dict[str, list[str]]:
    """For the row per text, where anything is annotated. `layer` is the judged one."""
    if not dataset.annotations.by_text:
        return {}
    texts = list(map(dataset.annotations.of, dataset.ids))
    right = (dataset.references.of(layer, text_id) for text_id in dataset.ids)
    return {
        "tags": [TAG_SEPARATOR.join(text.tag_names) for text in texts],
        "notes": ["\n".join(text.note_lines) for text in texts],
        "corrected": [", ".join(made.layer for made in text.corrections) for text in texts],
        "original_reference": [
            next(iter(x.original or ()), "") if isinstance(x, CorrectedValues) else ""
            for x in right
        ],
    }


def rows_by_cell(cells: Iterable[str]) -> dict[str, list[int]]:
    rows: dict[str, list[int]] = {}
    for row, cell in enumerate(cells):
        rows.setdefault(cell, []).append(row)
    return rows


def rows_by_tag(dataset: Dataset) -> dict[str, list[int]]:
    positions = dataset.positions
    return {
        name: sorted(positions[text_id] for text_id in ids if text_id in positions)
        for name, ids in dataset.annotations.tagged.items()
    }


def _by_length(dataset: Dataset) -> dict[str, list[int]]:
    """In words. Speech has none, so there the first layer's reference counts."""
    said = dataset.references.layers.get(dataset.layers[0], {})
    bounds, names = list(_LENGTHS), [*_LENGTHS.values(), _LONGEST]
    texts = (
        words or next(iter(said.get(text_id, ())), "")
        for text_id, words in zip(dataset.ids, dataset.words, strict=True)
    )
    rows = rows_by_cell(names[bisect_left(bounds, len(text.split()))] for text in texts)
    return {name: rows[name] for name in names if name in rows}
