"""JSON with a record for each hypothesis, whose columns the user names by their paths."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import Any

from aaf_desktop.basics.errors import AafError, at_place, suggest
from aaf_desktop.basics.words import keyword
from aaf_desktop.files.decoding import start_of
from aaf_desktop.files.json_items import begins_as_json
from aaf_desktop.files.tables.columns import Columns, columns_of
from aaf_desktop.files.tables.table_files import records_of
from aaf_desktop.sources.json_paths import is_expression, names_in, path_name, search
from aaf_desktop.sources.nested_json.lists import Node, hypothesis_lists
from aaf_desktop.sources.nested_json.records import OWN_KEY, json_records
from aaf_desktop.sources.source_format import ReadOptions


def _is_path(column: str) -> bool:
    return "." in column or is_expression(column)


def names_paths(path: Path, options: ReadOptions) -> bool:
    is_named = options.column("records") or any(map(_is_path, options.columns.values()))
    return bool(is_named) and begins_as_json(start_of(path))


def has_record_per_hypothesis(path: Path, options: ReadOptions) -> bool:
    """Whether the value is one thing in a record, and not one in each item of a list."""
    first = next(json_records(path, options), ("", {}))[1]
    column = options.column("value") or ""
    value = search(column, first) if column else None
    if isinstance(value, list | dict):
        return False
    is_row = {"layer", "value"} <= set(map(keyword, first))
    return is_row or (value is not None and _is_path(column)) or not hypothesis_lists(first)


def flat_table(path: Path, options: ReadOptions) -> tuple[Columns, ReadOptions]:
    """The table with a column for each path, and the options that name these columns."""
    paths = {keyword(field): column.strip() for field, column in options.columns.items()}
    paths.pop("records", None)
    names = {
        column: path_name(column) if field == "confidence" else f"{names_in(column)[-1]} ({field})"
        for field, column in paths.items()
        if _is_path(column)
    }
    # What a grade is computed from would, as a score, let a rating know the truth.
    gold = set(names_in(paths["correct"])) if paths.get("correct") in names else set()
    gold -= set(paths.values())
    places, rows = [], []
    for place, record in json_records(path, options):
        with at_place(place):
            cells = {key: cell for key, cell in _plain(record).items() if key not in gold}
            rows.append(cells | {name: search(way, record) for way, name in names.items()})
        places.append(place)
    for way, name in names.items():
        if rows and all(row[name] is None for row in rows):
            raise AafError(f'no record has the key "{way}"', remedy=suggest(way, rows[0]))
    table = replace(columns_of(records_of(rows)), place=places.__getitem__)
    return table, replace(options, columns={f: names.get(way, way) for f, way in paths.items()})


def _plain(record: Node) -> dict[str, Any]:
    cells = {key: value for key, value in record.items() if not isinstance(value, dict | list)}
    if OWN_KEY in cells:
        cells.setdefault("text_id", cells.pop(OWN_KEY))
    return cells
