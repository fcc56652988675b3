"""The one place where tables are read as people save them, and written for spreadsheets."""

from __future__ import annotations

import csv
import io
import logging
import math
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, islice
from numbers import Real
from pathlib import Path
from typing import Any

from aaf_desktop.files.json_files import json_bytes, read_json, read_json_lines
from aaf_desktop.files.text import reading, stream_lines, suffix_of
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

_log = logging.getLogger(__name__)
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
            columns, rows = _parse_delimited(
                stream_lines(path), {*required, *known}, quoting, headless
            )
            records = Records(columns, list(rows))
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
            columns, rows = _parse_delimited(stream_lines(path), {*required, *known}, quoting)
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
    return normal(
        json_bytes(value).decode() if isinstance(value, list | dict) else str(value)
    ).strip()


def _parse_delimited(
    lines: Iterator[str], names: Collection[str], quoting: bool, headless: Sequence[str] = ()
) -> tuple[list[str], Iterator[Record]]:
    first = list(islice(lines, 1000))
    start = "".join(first)[: 2**16]
    if not start.strip():
        raise AafError("the file is empty")
    delimiter, skipped, columns = _find_header(start, names, quoting)
    if len(columns) == len(headless) and not set(columns) & set(names):
        _log.warning(
            "No header was recognised, so the columns are taken as: %s.", ", ".join(headless)
        )
        skipped, columns = skipped - 1, list(headless)
    for name in names:
        if columns.count(name) > 1:
            raise AafError(f'two columns are named "{name}"', remedy="Rename or remove one.")
    rows = islice(_rows(chain(first, lines), delimiter, quoting), skipped + 1, None)
    return columns, _records(rows, columns, delimiter)


def _rows(lines: Iterable[str], delimiter: str, quoting: bool) -> Iterator[tuple[int, list[str]]]:
    """Each row with its first line. Only an open quote mark makes a row outlast the lines."""
    ended = False
    taken: list[str] = []

    def watched() -> Iterator[str]:
        nonlocal ended
        for text in lines:
            taken.append(text)
            yield text
        ended = True

    reader, line = _reader(watched(), delimiter, quoting), 1
    with suppress(csv.Error):
        for cells in reader:
            if ended:
                break
            if quoting and '"' in taken[0] and _has_loose_quotes(taken, delimiter):
                if len(taken) > 1:
                    break
                cells = taken[0].split(delimiter)
            yield line, cells
            line = reader.line_num + 1
            taken.clear()
        else:
            return
    raise AafError("a quote mark is never closed", place=f"line {line}")


def _has_loose_quotes(lines: Sequence[str], delimiter: str) -> bool:
    """Whether text follows a closing quote mark, as in: "Stop," he said. It then quotes no cell."""
    padded = re.compile(rf'" +(?={re.escape(delimiter)}|$)')
    tight = [padded.sub('"', line) for line in lines]
    try:
        list(csv.reader(tight, delimiter=delimiter, skipinitialspace=True, strict=True))
    except csv.Error:
        return True
    return False


def _records(
    rows: Iterable[tuple[int, list[str]]], columns: list[str], delimiter: str
) -> Iterator[Record]:
    for line, cells in rows:
        if not any(cell.strip() for cell in cells):
            continue
        if any(cell.strip() for cell in cells[len(columns) :]):
            raise AafError(
                f"the row has {len(cells)} cells, but the header has {len(columns)}",
                place=f"line {line}",
                remedy=f"Put text that contains {delimiter!r} in double quotes.",
            )
        if keyword(cells[0]) != columns[0] or list(map(keyword, cells)) != columns:
            named = dict(zip(columns, map(_rearmed, cells), strict=False))
            yield Record(f"line {line}", named, decimal_comma=delimiter == ";")


def _reader(lines: Iterable[str], delimiter: str, quoting: bool) -> Any:
    style: Any = csv.QUOTE_MINIMAL if quoting else csv.QUOTE_NONE
    return csv.reader(lines, delimiter=delimiter, quoting=style, skipinitialspace=True)


def _find_header(start: str, names: Collection[str], quoting: bool) -> tuple[str, int, list[str]]:
    """The first row with most known names or, where it has none, as wide as the rows below."""
    candidates = []
    for delimiter in _DELIMITERS:
        rows = list(islice(_reader(io.StringIO(start), delimiter, quoting), _HEADER_WITHIN))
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
