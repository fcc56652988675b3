"""The one place where tables are read as people save them, and written for spreadsheets."""

from __future__ import annotations

import csv
import io
import json
import math
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import islice
from numbers import Real
from pathlib import Path
from typing import Any

from aaf_desktop.basics.errors import AafError, at_place, suggest
from aaf_desktop.basics.result_table import Cell
from aaf_desktop.basics.words import keyword, normal
from aaf_desktop.files.decoding import first_text, reading, stream_lines, suffix_of
from aaf_desktop.files.json_files import json_bytes
from aaf_desktop.files.json_items import begins_as_json, json_documents
from aaf_desktop.files.parquet import PARQUET, is_parquet, result_table, write_parquet
from aaf_desktop.files.tables.delimited import FORMULA, find_layout, stream_stretches
from aaf_desktop.files.tables.workbooks import (
    WORKBOOK_SUFFIXES,
    is_workbook,
    read_sheet,
    sheet_lines,
)
from aaf_desktop.files.writing import write_bytes, writing

JSON_LINES = (".jsonl", ".ndjson")
TABLE_SUFFIXES = (".csv", ".tsv", *JSON_LINES, PARQUET, *WORKBOOK_SUFFIXES)
WRITTEN_SUFFIXES = (".csv", PARQUET)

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
    """The `nested` columns held lists or objects, which their cells spell as JSON."""

    columns: Sequence[str]
    rows: Sequence[Record]
    nested: Collection[str] = ()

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
    """Whether a table is read as CSV or TSV."""
    return not is_workbook(path) and not _is_json(path)


def has_rows(path: Path) -> bool:
    """Whether its name or its first bytes say that it is a table."""
    return suffix_of(path) in TABLE_SUFFIXES or is_workbook(path) or is_parquet(path)


def _is_json(path: Path) -> bool:
    return suffix_of(path) in (".json", *JSON_LINES) or begins_as_json(first_text(path))


def first_lines(path: Path, count: int = 5) -> str:
    """The start of a table as text, enough to tell what it holds."""
    if not is_workbook(path):
        return "".join(islice(stream_lines(path), count))
    return "\n".join(line for _, line in sheet_lines(path)[:count])


def read_table(
    path: Path,
    required: Collection[str] = (),
    *,
    known: Collection[str] = (),
    quoting: bool = True,
    headless: Sequence[str] = (),
) -> Records:
    """Read CSV or TSV with a header, a workbook, Parquet, JSON Lines, or a JSON list of objects.

    The names in `required` and `known` (in `keyword` form) find the header below any title,
    and with it the delimiter. Without `quoting`, quote marks are ordinary characters. A
    file with none of these names has no header if it is as wide as the columns in `headless`.
    """
    with reading(path):
        if is_workbook(path):
            table = read_sheet(path, {*required, *known}, headless=headless)
            cells = (dict(zip(table.columns, row, strict=True)) for row in table.rows)
            listed = [Record(table.place(n), own) for n, own in enumerate(cells)]
            records = Records(table.columns, _with_settled_commas(table.columns, listed))
        elif _is_json(path):
            records = _from_objects(_json_rows(path))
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
        if is_workbook(path) or suffix_of(path) == ".json":
            yield from read_table(path, required, known=known).rows
        elif _is_json(path):
            for place, item in _json_rows(path):
                records = _from_objects([(place, item)])
                with at_place(place):
                    records.require(required)
                yield from records.rows
        else:
            columns, rows = _parse_delimited(path, {*required, *known}, quoting)
            Records(columns, ()).require(required)
            yield from rows


def _json_rows(path: Path) -> Iterator[tuple[str, Any]]:
    for place, document in json_documents(path):
        if place:
            yield place, document
        elif isinstance(document, list):
            yield from ((f"row {number}", item) for number, item in enumerate(document, 1))
        elif suffix_of(path) == ".json":
            raise AafError("a table in JSON must be a list of objects, one per row")
        else:
            yield "line 1", document


def records_of(objects: Iterable[Any]) -> Records:
    """Rows that are already in memory, as dicts."""
    return _from_objects((f"row {number}", item) for number, item in enumerate(objects, 1))


def _from_objects(objects: Iterable[tuple[str, Any]]) -> Records:
    rows, column = [], cache(keyword)
    nested: set[str] = set()
    for place, item in objects:
        if not isinstance(item, Mapping):
            raise AafError("a row must be an object with named fields", place=place)
        rows.append(Record(place, {column(str(key)): cell_text(v) for key, v in item.items()}))
        nested.update(column(str(key)) for key, v in item.items() if isinstance(v, list | dict))
    if not rows:
        raise AafError("there are no rows")
    return Records(list(dict.fromkeys(key for row in rows for key in row.cells)), rows, nested)


def cell_text(value: object) -> str:
    """A value from JSON or a data frame, as the cell of a table."""
    if isinstance(value, str):
        return normal(value).strip()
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
    comma_columns = layout.columns if layout.delimiter == ";" else ()
    return layout.columns, (
        Record(f"line {line}", dict(zip(layout.columns, cells, strict=True)), comma_columns)
        for stretch in stream_stretches(path, layout)
        for line, *cells in zip(stretch.lines, *stretch.columns, strict=True)
    )


def _with_settled_commas(columns: Sequence[str], rows: list[Record]) -> list[Record]:
    settled = [name for name in columns if has_decimal_comma(row[name] for row in rows)]
    if not settled or rows[0].comma_columns:
        return rows
    return [replace(row, comma_columns=settled) for row in rows]


def write_table(path: Path, columns: Sequence[str], rows: Iterable[Sequence[Cell]]) -> None:
    """Write Parquet if the name says so.

    Else write CSV that Excel opens correctly, with formulas disarmed by an apostrophe.
    """
    if path.suffix.lower() == PARQUET:
        with writing(path) as file:
            write_parquet(result_table(columns, list(rows)), file)
        return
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


def leading_comment(path: Path) -> str:
    """A first line that begins with "#" says where a table's gold comes from."""
    if not is_delimited(path):
        return ""
    first = first_text(path).lstrip("\ufeff").partition("\n")[0].strip()
    return first.lstrip("# ") if first.startswith("#") else ""


def names_a_model(comment: str) -> bool:
    return "model-labelled" in comment
