"""A table as columns, in which a large one costs no Python per row."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from aaf_desktop.basics.errors import AafError
from aaf_desktop.basics.progress import Progress, quiet
from aaf_desktop.basics.ragged import Floats
from aaf_desktop.basics.words import counted, keyword
from aaf_desktop.files.decoding import reading
from aaf_desktop.files.parquet import is_parquet, parquet_batches
from aaf_desktop.files.tables.delimited import find_layout, stream_stretches
from aaf_desktop.files.tables.table_files import (
    Records,
    cell_text,
    has_decimal_comma,
    is_delimited,
    parse_number,
    read_table,
)
from aaf_desktop.files.tables.workbooks import is_workbook, read_sheet


@dataclass(frozen=True, eq=False)
class Columns:
    """Each column's cells, under its `keyword`. `place` says where a row stands in the file."""

    cells: Mapping[str, Sequence[str]]
    count: int
    place: Callable[[int], str]
    decimal_comma: bool = False
    nested: Collection[str] = ()

    def require(self, names: Iterable[str]) -> None:
        Records(list(self.cells), ()).require(names)

    def numbers(self, name: str) -> Floats:
        """NaN where a cell is blank or says "unknown"."""
        cells = self.cells[name]
        try:
            if "_" not in "".join(cells):  # Python reads 1_000, and a table's author never means it
                return np.fromiter(map(float, cells), np.float64, len(cells))
        except ValueError:
            pass
        distinct = dict.fromkeys(cells, np.nan)
        comma = self.decimal_comma or has_decimal_comma(distinct)
        for cell in distinct:
            try:
                distinct[cell] = parse_number(cell, decimal_comma=comma)
            except AafError as error:
                error.place = f'{self.place(cells.index(cell))}, column "{name}"'
                raise
        return np.fromiter(map(distinct.__getitem__, cells), np.float64, len(cells))


def columns_of(records: Records) -> Columns:
    rows = records.rows
    cells = {name: [row[name] for row in rows] for name in records.columns}
    return Columns(cells, len(rows), lambda row: rows[row].place, nested=records.nested)


def read_columns(
    path: Path,
    known: Collection[str] = (),
    *,
    headless: Sequence[str] = (),
    sheet: str | None = None,
    check: Callable[[Mapping[str, Sequence[str]]], None] = lambda cells: None,
    progress: Progress = quiet,
) -> Columns:
    """Read any table that `read_table` reads. `check` may refuse each stretch of it as it comes."""
    if is_workbook(path):
        table = read_sheet(path, known, headless=headless, sheet=sheet)
        by_name = {name: [row[n] for row in table.rows] for n, name in enumerate(table.columns)}
        return Columns(by_name, len(table.rows), table.place)
    if is_parquet(path):
        return _parquet_columns(path, check, progress)
    if not is_delimited(path):
        return columns_of(read_table(path, known=known, headless=headless))
    with reading(path):
        layout = find_layout(path, known, headless=headless)
        columns: list[list[str]] = [[] for _ in layout.columns]
        starts: list[int] = []
        lines: list[Sequence[int]] = []
        for numbers, stretch in stream_stretches(path, layout):
            check(dict(zip(layout.columns, stretch, strict=True)))
            starts.append(len(columns[0]))
            lines.append(numbers)
            for column, cells in zip(columns, stretch, strict=True):
                column += cells
            progress(f"Reading {path.name}: {counted(len(columns[0]), 'row')}")

    def place(row: int) -> str:
        stretch = bisect_right(starts, row) - 1
        return f"line {lines[stretch][row - starts[stretch]]}"

    cells_by_name = dict(zip(layout.columns, columns, strict=True))
    return Columns(cells_by_name, len(columns[0]), place, layout.delimiter == ";")


def _parquet_columns(
    path: Path, check: Callable[[Mapping[str, Sequence[str]]], None], progress: Progress
) -> Columns:
    columns: dict[str, list[str]] = {}
    nested: set[str] = set()
    count = 0
    with reading(path):
        for batch in parquet_batches(path):
            stretch = {keyword(name): list(map(cell_text, cells)) for name, cells in batch.items()}
            check(stretch)
            nested.update(keyword(x) for x in batch if {list, dict} & set(map(type, batch[x])))
            for name, cells in stretch.items():
                columns.setdefault(name, []).extend(cells)
                count = len(columns[name])
            progress(f"Reading {path.name}: {counted(count, 'row')}")
    return Columns(columns, count, lambda row: f"row {row + 1}", nested=nested)
