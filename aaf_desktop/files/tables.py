"""The one place where tables are read as people save them, and written for spreadsheets."""

from __future__ import annotations

import csv
import io
import math
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from aaf_desktop.files.json_files import json_bytes, read_json, read_json_lines
from aaf_desktop.files.text import read_text, reading, suffix_of
from aaf_desktop.files.writing import write_bytes
from aaf_desktop.model import limits
from aaf_desktop.model.errors import AafError, suggest
from aaf_desktop.model.table import Cell
from aaf_desktop.model.words import keyword, normal

JSON_LINES = (".jsonl", ".ndjson")
TABLE_SUFFIXES = (".csv", ".tsv", *JSON_LINES)

_DELIMITERS = ",;\t|"
_HEADER_WITHIN = 30  # rows
_FORMULA = re.compile(r"'*[=+\-@\t\r]")
_UNKNOWN = {"", "nan", "na", "n/a", "#n/a", "null", "none", "-", "?"}

csv.field_size_limit(limits.TEXT_FILE_BYTES)


@dataclass(frozen=True)
class Record:
    """One row. Cells are stripped text under their column's `keyword`; a missing cell is ""."""

    place: str
    cells: Mapping[str, str]
    decimal_comma: bool = False

    def __getitem__(self, column: str) -> str:
        return self.cells.get(column, "")

    def number(self, column: str) -> float:
        """The cell as a number; NaN where it is blank or says "unknown"."""
        try:
            return parse_number(self[column], decimal_comma=self.decimal_comma)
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


def read_table(
    path: Path,
    required: Collection[str] = (),
    *,
    known: Collection[str] = (),
    quoting: bool = True,
) -> Records:
    """Read CSV or TSV with a header, JSON Lines, or a JSON list of objects.

    The names in `required` and `known` (in `keyword` form) find the header below any title,
    and with it the delimiter. Without `quoting`, quote marks are ordinary characters.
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
            records = _parse_delimited(read_text(path), {*required, *known}, quoting)
        records.require(required)
    return records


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
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    if isinstance(value, float) and value.is_integer() and abs(value) < 2**53:
        return str(int(value))  # data frames turn a column of ids with gaps into floats
    return normal(
        json_bytes(value).decode() if isinstance(value, list | dict) else str(value)
    ).strip()


def _parse_delimited(text: str, names: Collection[str], quoting: bool) -> Records:
    if not text.strip():
        raise AafError("the file is empty")
    delimiter, skipped, columns = _find_header(text[: 2**16], names, quoting)
    for name in names:
        if columns.count(name) > 1:
            raise AafError(f'two columns are named "{name}"', remedy="Rename or remove one.")
    reader = _reader(text, delimiter, quoting)
    rows: list[tuple[int, list[str]]] = []
    line = 0
    try:
        for position, cells in enumerate(reader):
            if position > skipped and any(cell.strip() for cell in cells):
                rows.append((line + 1, cells))
            line = reader.line_num
    except csv.Error:
        raise AafError("a quote mark is never closed", place=f"line {line + 1}") from None
    if quoting and rows and _ends_inside_quotes(text, rows[-1][0], delimiter):
        raise AafError("a quote mark is never closed", place=f"line {rows[-1][0]}")
    records = []
    for line, cells in rows:
        if any(cell.strip() for cell in cells[len(columns) :]):
            raise AafError(
                f"the row has {len(cells)} cells, but the header has {len(columns)}",
                place=f"line {line}",
                remedy=f"Put text that contains {delimiter!r} in double quotes.",
            )
        if keyword(cells[0]) != columns[0] or list(map(keyword, cells)) != columns:
            named = dict(zip(columns, map(_rearmed, cells), strict=False))
            records.append(Record(f"line {line}", named, decimal_comma=delimiter == ";"))
    return Records(columns, records)


def _reader(text: str, delimiter: str, quoting: bool, *, strict: bool = False) -> Any:
    return csv.reader(
        io.StringIO(text),
        delimiter=delimiter,
        quoting=csv.QUOTE_MINIMAL if quoting else csv.QUOTE_NONE,
        skipinitialspace=True,
        strict=strict,
    )


def _ends_inside_quotes(text: str, last_row: int, delimiter: str) -> bool:
    """An open quote swallows the rest of the file, and only a strict reader says so."""
    try:
        list(_reader(text.split("\n", last_row - 1)[-1], delimiter, True, strict=True))
    except csv.Error as error:
        return "end of data" in str(error)
    return False


def _find_header(start: str, names: Collection[str], quoting: bool) -> tuple[str, int, list[str]]:
    """The first row with most known names or, where it has none, as wide as the rows below."""
    candidates = []
    for delimiter in _DELIMITERS:
        rows = list(islice(_reader(start, delimiter, quoting), _HEADER_WITHIN))
        widths = [len(row) for row in rows if any(row)]
        usual = max(widths, key=widths.count, default=0)
        for position, row in enumerate(rows):
            columns = list(map(keyword, row))
            filled = sum(map(bool, columns))
            if filled:
                fits = len(row) >= usual > 1 and filled * 2 > usual
                merit = (len(set(columns) & set(names)), fits, usual, -position)
                candidates.append((merit, delimiter, position, columns))
    if not candidates:
        raise AafError("there is no header row")
    return max(candidates, key=lambda candidate: candidate[0])[1:]


def _rearmed(cell: str) -> str:
    cell = cell.strip()
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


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
        return f"'{cell}" if _FORMULA.match(cell) else cell
    return None if isinstance(cell, float) and math.isnan(cell) else cell
