"""A large table, read into columns. It gives the same cells as `read_table`, many times faster."""

from __future__ import annotations

import csv
import re
from bisect import bisect_right
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, islice, repeat
from pathlib import Path

import numpy as np

from aaf_desktop.files.delimited import Layout, find_layout, numbered_rows, rearmed, table_cells
from aaf_desktop.files.tables import (
    Records,
    has_decimal_comma,
    is_delimited,
    parse_number,
    read_table,
)
from aaf_desktop.files.text import reading, stream_chunks
from aaf_desktop.files.workbooks import is_workbook, read_sheet
from aaf_desktop.model.errors import AafError
from aaf_desktop.model.progress import Progress, quiet
from aaf_desktop.model.ragged import Floats
from aaf_desktop.model.words import counted, keyword

_DISARMED = re.compile(r"'[=+\-@\t\r]")
_SLOW_BATCH = 5000  # rows
_SAMPLED = 200  # cells that show whether a column repeats itself


@dataclass(frozen=True, eq=False)
class Columns:
    """Each column's cells, under its `keyword`. `place` says where a row stands in the file."""

    cells: Mapping[str, Sequence[str]]
    count: int
    place: Callable[[int], str]
    decimal_comma: bool = False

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
    return Columns(cells, len(rows), lambda row: rows[row].place)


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
    if not is_delimited(path):
        return columns_of(read_table(path, known=known, headless=headless))
    with reading(path):
        layout = find_layout(path, known, headless=headless)
        columns: list[list[str]] = [[] for _ in layout.columns]
        starts: list[int] = []
        lines: list[Sequence[int]] = []
        for numbers, stretch in _stretches(path, layout):
            check(dict(zip(layout.columns, stretch, strict=True)))
            starts.append(len(columns[0]))
            lines.append(numbers)
            for column, cells in zip(columns, stretch, strict=True):
                column += _shared(cells)
            progress(f"Reading {path.name}: {counted(len(columns[0]), 'row')}")

    def place(row: int) -> str:
        stretch = bisect_right(starts, row) - 1
        return f"line {lines[stretch][row - starts[stretch]]}"

    cells_by_name = dict(zip(layout.columns, columns, strict=True))
    return Columns(cells_by_name, len(columns[0]), place, layout.delimiter == ";")


def _shared(cells: list[str]) -> Iterable[str]:
    """Equal cells become one object, which saves most of the memory of ids and layers."""
    if len(set(cells[:_SAMPLED])) * 2 > _SAMPLED:
        return cells
    first: dict[str, str] = {}
    return map(first.setdefault, cells, cells)


Stretch = tuple[Sequence[int], list[list[str]]]
"""Some rows: the number of each one's line, and their cells by column."""


def _stretches(path: Path, layout: Layout) -> Iterator[Stretch]:
    """Each chunk of lines is split at once if it is plain, and otherwise row by row."""
    chunks, line, to_skip = stream_chunks(path), 1, layout.first_line - 1
    for whole in chunks:
        chunk = whole[to_skip:]
        line, to_skip = line + len(whole) - len(chunk), to_skip - len(whole) + len(chunk)
        text = "".join(chunk)
        quoted = layout.quoting and '"' in text
        if quoted and text.count('"') % 2:  # a quoted cell may go on in the next chunk
            chunk += next(chunks, [])
            text = "".join(chunk)
        try:
            cells = _split_quoted(chunk, layout) if quoted else _split_plain(chunk, text, layout)
        except csv.Error:
            yield from _row_by_row(chain(chunk, chain.from_iterable(chunks)), line, layout)
            return
        if cells and _has_only_data(cells, layout):
            if _DISARMED.search(text):
                cells = [list(map(rearmed, column)) for column in cells]
            yield range(line, line + len(chunk)), cells
        else:
            yield from _row_by_row(chunk, line, layout)
        line += len(chunk)


def _split_plain(lines: Sequence[str], text: str, layout: Layout) -> list[list[str]] | None:
    width, mark = len(layout.columns), layout.delimiter
    if set(map(str.count, lines, repeat(mark))) != {width - 1}:
        return None
    cells = text.removesuffix("\n").replace("\n", mark).split(mark)
    return [list(map(str.strip, cells[n::width])) for n in range(width)]


def _split_quoted(lines: Sequence[str], layout: Layout) -> list[list[str]] | None:
    rows = list(csv.reader(lines, delimiter=layout.delimiter, skipinitialspace=True, strict=True))
    if len(rows) != len(lines) or set(map(len, rows)) != {len(layout.columns)}:
        return None
    return [list(map(str.strip, column)) for column in zip(*rows, strict=True)]


def _has_only_data(cells: Sequence[Sequence[str]], layout: Layout) -> bool:
    """No blank row, and no header that is repeated."""
    first, name = set(cells[0]), layout.columns[0]
    if "" in first and not all(map(any, zip(*cells, strict=True))):
        return False
    initial = name[:1]
    return not any(cell.casefold()[:1] == initial and keyword(cell) == name for cell in first)


def _row_by_row(lines: Iterable[str], first_line: int, layout: Layout) -> Iterator[Stretch]:
    rows = table_cells(numbered_rows(lines, layout.delimiter, layout.quoting, first_line), layout)
    while batch := list(islice(rows, _SLOW_BATCH)):
        by_column = zip(*(cells for _, cells in batch), strict=True)
        yield [line for line, _ in batch], list(map(list, by_column))
