"""The one place where tables are read as people save them, and written for spreadsheets."""

from __future__ import annotations

import csv
import io
import json
import math
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from numbers import Real
from pathlib import Path
from typing import Any

from aaf_desktop.files.delimited import FORMULA, find_layout, numbered_rows, table_cells
from aaf_desktop.files.json_files import json_bytes, read_json, read_json_lines
from aaf_desktop.files.text import reading, stream_lines, suffix_of
from aaf_desktop.files.writing import write_bytes
from aaf_desktop.model.errors import AafError, suggest
from aaf_desktop.model.table import Cell
from aaf_desktop.model.words import keyword, normal

JSON_LINES = (".jsonl", ".ndjson")
TABLE_SUFFIXES = (".csv", ".tsv", *JSON_LINES)

_DECIMAL_COMMA = re.compile(r"[+−-]?(0,\d+|\d+,(\d{1,2}|\d{4,})|\d{4,},\d+)")
_UNKNOWN = {"", "nan", "na", "n/a", "#n/a", "null", "none", "-", "?"}


@dataclass(frozen=True)
class Record:
    """One row. Cells are stripped text under their column's `keyword`; a missing cell is "".

    In the `comma_columns`, a comma in a number is known to be a decimal one.
    """

    place: str
    cells: Mapping[str, str]
    comma_columns: Collection[str] = ()

    def __getitem__(self, column: str) -> str:
        return self.cells.get(column, "")

    def number(self, column: str) -> float:
        """The cell as a number; NaN where it is blank or says "unknown"."""
        try:
            return parse_number(self[column], decimal_comma=column in self.comma_columns)
        except AafError as error:
            error.place = f'{self.place}, column "{column}"'
            raise


@dataclass(frozen=True)
class Records:
    columns: Sequence[str]
    rows: Sequence[Record]

    def require(self, columns: Iterable[str]) -> None:
        for column in columns:
            if column not in self.columns:
                found = ", ".join(filter(None, self.columns)) or "none"
                close = suggest(column, self.columns).startswith("Did")
                raise AafError(
                    f'there is no column "{column}" (found: {found})',
                    remedy="Check the header's spelling." if close else "Add it to the header.",
                )


def parse_number(text: str, *, decimal_comma: bool = False) -> float:
    """Read "0.5", "0,5", "50 %", "1,234.5" and "−3". A lone "1,234" needs `decimal_comma`."""
    digits = re.sub(r"[\s']", "", text).replace("−", "-").casefold()
    if digits in _UNKNOWN:
        return math.nan
    divisor = 100 if digits.endswith("%") else 1
    digits = digits.removesuffix("%")
    if re.fullmatch(r"[+-]?[1-9]\d{0,2},\d{3}", digits) and not decimal_comma:
        remedy = "Write it with a decimal point and no thousands separator."
        raise AafError(f'"{text}" could be a fraction or thousands', remedy=remedy)
    if re.fullmatch(r"[+-]?\d{1,3}((,\d{3})+\.\d*|(,\d{3}){2,})", digits):
        digits = digits.replace(",", "")
    elif re.fullmatch(r"[+-]?\d{1,3}(\.\d{3})+,\d*", digits):
        digits = digits.replace(".", "")
    try:
        return float(digits.replace(",", ".").replace("_", "?")) / divisor
    except ValueError:
        raise AafError(f'"{text}" is not a number') from None


def has_decimal_comma(cells: Iterable[str]) -> bool:
    """Whether a cell such as "0,512" settles that "1,234" in the same column is a fraction."""
    return any("," in cell and _DECIMAL_COMMA.fullmatch(cell) for cell in cells)


def is_delimited(path: Path) -> bool:
    """Whether a table of this name is read as CSV or TSV."""
    return suffix_of(path) not in (".json", *JSON_LINES)


def read_table(
    path: Path,
    required: Collection[str] = (),
    *,
    known: Collection[str] = (),
    quoting: bool = True,
    headless: Sequence[str] = (),
) -> Records:
    """Read CSV or TSV with a header, JSON Lines, or a JSON list of objects.

    The names in `required` and `known` (in `keyword` form) find the header below any title,
    and with it the delimiter. Without `quoting`, quote marks are ordinary characters. A
    file with none of these names has no header if it is as wide as the columns in `headless`.
    """
    with reading(path):
        if suffix_of(path) in JSON_LINES:
            records = _from_objects((f"line {n}", item) for n, item in read_json_lines(path))
        elif suffix_of(path) == ".json":
            document = read_json(path)
            if not isinstance(document, list):
                raise AafError("a table in JSON must be a list of objects, one per row")
            records = records_of(document)
        else:
            columns, rows = _parse_delimited(path, {*required, *known}, quoting, headless)
            records = Records(columns, _with_settled_commas(columns, list(rows)))
        records.require(required)
    return records


def stream_table(
    path: Path, required: Collection[str] = (), *, known: Collection[str] = (), quoting: bool = True
) -> Iterator[Record]:
    """The rows of `read_table`, one at a time, from a file of any size."""
    with reading(path):
        if suffix_of(path) in JSON_LINES:
            for number, item in read_json_lines(path):
                records = _from_objects([(f"line {number}", item)])
                try:
                    records.require(required)
                except AafError as error:
                    error.place = f"line {number}"
                    raise
                yield from records.rows
        elif suffix_of(path) == ".json":
            yield from read_table(path, required).rows
        else:
            columns, rows = _parse_delimited(path, {*required, *known}, quoting)
            Records(columns, ()).require(required)
            yield from rows


def records_of(objects: Iterable[Any]) -> Records:
    """Rows that are already in memory, as dicts."""
    return _from_objects((f"row {number}", item) for number, item in enumerate(objects, 1))


def _from_objects(objects: Iterable[tuple[str, Any]]) -> Records:
    rows = []
    for place, item in objects:
        if not isinstance(item, Mapping):
            raise AafError("a row must be an object with named fields", place=place)
        rows.append(Record(place, {keyword(str(key)): _cell(v) for key, v in item.items()}))
    if not rows:
        raise AafError("there are no rows")
    return Records(list(dict.fromkeys(key for row in rows for key in row.cells)), rows)


def _cell(value: object) -> str:
    if value is None or (isinstance(value, Real) and value != value):
        return ""
    if isinstance(value, float) and value.is_integer() and abs(value) < 2**53:
        return str(int(value))  # data frames turn a column of ids with gaps into floats
    return normal(_json_text(value) if isinstance(value, list | dict) else str(value)).strip()


def _json_text(value: object) -> str:
    try:
        return json_bytes(value).decode()
    except TypeError:  # a number beyond 64 bits, or deep nesting
        try:
            return json.dumps(value, ensure_ascii=False, separators=(",", ":"), default=str)
        except (RecursionError, ValueError):
            raise AafError("a cell is nested too deeply") from None


def _parse_delimited(
    path: Path, names: Collection[str], quoting: bool, headless: Sequence[str] = ()
) -> tuple[list[str], Iterator[Record]]:
    layout = find_layout(path, names, quoting=quoting, headless=headless)
    lines = islice(stream_lines(path), layout.first_line - 1, None)
    rows = numbered_rows(lines, layout.delimiter, layout.quoting, layout.first_line)
    comma_columns = layout.columns if layout.delimiter == ";" else ()
    return layout.columns, (
        Record(f"line {line}", dict(zip(layout.columns, cells, strict=True)), comma_columns)
        for line, cells in table_cells(rows, layout)
    )


def _with_settled_commas(columns: Sequence[str], rows: list[Record]) -> list[Record]:
    settled = [name for name in columns if has_decimal_comma(row[name] for row in rows)]
    if not settled or rows[0].comma_columns:
        return rows
    return [replace(row, comma_columns=settled) for row in rows]


def write_csv(path: Path, columns: Sequence[str], rows: Iterable[Sequence[Cell]]) -> None:
    """Write CSV that Excel opens correctly, with formulas disarmed by an apostrophe."""
    buffer = io.StringIO()
    writer = csv.writer(buffer)
    writer.writerow(map(_disarmed, columns))
    writer.writerows(map(_disarmed, row) for row in rows)
    text = buffer.getvalue()
    # Excel needs the byte-order mark only beyond ASCII, and programs are glad to be spared it.
    write_bytes(path, text.encode("ascii" if text.isascii() else "utf-8-sig"))


def _disarmed(cell: Cell) -> Cell:
    if isinstance(cell, str):
        return f"'{cell}" if FORMULA.match(cell) else cell
    return None if isinstance(cell, float) and math.isnan(cell) else cell
