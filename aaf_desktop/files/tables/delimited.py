"""CSV and TSV as people save them: the header, the delimiter, and what quote marks mean."""

from __future__ import annotations

import csv
import io
import logging
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

from aaf_desktop.basics import limits
from aaf_desktop.basics.errors import AafError
from aaf_desktop.basics.words import keyword
from aaf_desktop.files.decoding import lines_of, stream_lines, stream_text

FORMULA = re.compile(r"'*[=+\-@\t\r]")
"""How a cell begins that a spreadsheet would compute."""

HEADER_WITHIN = 30
"""How many rows may stand above a header."""

_DELIMITERS = ",;\t|"
_CLOSED_QUOTE = re.compile(r'"(?:[^"]|"")*"')
_DISARMED = re.compile(r"'[=+\-@\t\r]")
_SLOW_BATCH = 5000  # rows
_SAMPLED = 200  # cells that show whether a column repeats itself
_log = logging.getLogger(__name__)

csv.field_size_limit(limits.TEXT_FILE_BYTES)


@dataclass(frozen=True)
class Layout:
    """`first_line` is the number of the first line below the header, from 1."""

    columns: list[str]
    delimiter: str
    quoting: bool
    first_line: int


def find_layout(
    path: Path, names: Collection[str], *, quoting: bool = True, headless: Sequence[str] = ()
) -> Layout:
    start = "".join(islice(stream_lines(path), 1000))[: 2**16]
    if not start.strip():
        raise AafError("the file is empty")
    delimiter, header_lines, columns = find_header(start, names, quoting)
    columns, has_header = checked_header(columns, names, headless)
    first_line = header_lines.stop if has_header else header_lines.start
    if quoting and delimiter == "\t":
        quoting = not _quotes_are_literal(path, first_line, len(columns))
    return Layout(columns, delimiter, quoting, first_line)


def checked_header(
    columns: list[str], names: Collection[str], headless: Sequence[str]
) -> tuple[list[str], bool]:
    """The columns' names, and whether the row is a header and not the first of the data."""
    if len(columns) == len(headless) and not set(columns) & set(names):
        _log.warning(
            "No header was recognised, so the columns are taken as: %s.", ", ".join(headless)
        )
        return list(headless), False
    for name in names:
        if columns.count(name) > 1:
            raise AafError(f'two columns are named "{name}"', remedy="Rename or remove one.")
    return columns, True


def _quotes_are_literal(path: Path, first_line: int, width: int) -> bool:
    """Programs write TSV without quoting, and spreadsheets with it.

    Where every line is a whole row, a quote mark that does not close within its cell is text.
    """
    has_open_quote = False
    for line in islice(stream_lines(path), first_line - 1, None):
        if line.count("\t") != width - 1 and line.strip():
            return False
        if '"' in line and not has_open_quote:
            cells = (cell.strip() for cell in line.split("\t"))
            has_open_quote = any(c[:1] == '"' and not _CLOSED_QUOTE.fullmatch(c) for c in cells)
    return has_open_quote


class HeaderMerit(NamedTuple):
    """The header is the first row with most known names or, without any, as wide as the rest."""

    known: int
    fits: bool
    width: int
    earliness: int


def header_merits(
    rows: Sequence[Sequence[str]], names: Collection[str]
) -> Iterator[tuple[int, HeaderMerit]]:
    """For each row that is not blank, its position and how much it looks like the header."""
    widths = [len(row) for row in rows if any(row)]
    usual = max(widths, key=widths.count, default=0)
    for position, row in enumerate(rows):
        columns = list(map(keyword, row))
        if filled := sum(map(bool, columns)):
            fits = len(row) >= usual > 1 and filled * 2 > usual
            yield position, HeaderMerit(len(set(columns) & set(names)), fits, usual, -position)


def find_header(
    start: str, names: Collection[str], quoting: bool = True
) -> tuple[str, range, list[str]]:
    """The delimiter, the header's lines and its names, from the start of a file."""
    candidates = []
    for delimiter in _DELIMITERS:
        reader = _reader(io.StringIO(start), delimiter, quoting)
        rows = [(row, reader.line_num) for row in islice(reader, HEADER_WITHIN)]
        for position, merit in header_merits([row for row, _ in rows], names):
            row, last_line = rows[position]
            lines = range(rows[position - 1][1] + 1 if position else 1, last_line + 1)
            candidates.append((merit, delimiter, lines, list(map(keyword, row))))
    if not candidates:
        raise AafError("there is no header row")
    return max(candidates, key=lambda candidate: candidate[0])[1:]


def _reader(lines: Iterable[str], delimiter: str, quoting: bool) -> Any:
    style: Any = csv.QUOTE_MINIMAL if quoting else csv.QUOTE_NONE
    return csv.reader(lines, delimiter=delimiter, quoting=style, skipinitialspace=True)


class Stretch(NamedTuple):
    """Some rows: the number of each one's line, and their cells by column."""

    lines: Sequence[int]
    columns: list[list[str]]


def stream_stretches(path: Path, layout: Layout) -> Iterator[Stretch]:
    """Each chunk of lines is split at once if it is plain, and otherwise row by row."""
    chunks, line = stream_text(path), 1
    for text in chunks:
        while text and line < layout.first_line:
            text, line = text.partition("\n")[2], line + 1
        if layout.quoting and '"' in text and text.count('"') % 2:
            text += next(chunks, "")  # a quoted cell may go on there
        try:
            columns = _split_at_once(text, layout)
        except csv.Error:
            rest = chain.from_iterable(map(lines_of, chain([text], chunks)))
            yield from _row_by_row(rest, line, layout)
            return
        if columns:
            yield Stretch(range(line, line + len(columns[0])), columns)
        else:
            yield from _row_by_row(lines_of(text), line, layout)
        line += len(columns[0]) if columns else text.count("\n")


def _split_at_once(text: str, layout: Layout) -> list[list[str]] | None:
    """None unless every line is one whole row of data."""
    is_quoted = layout.quoting and '"' in text
    untrimmed = _split_quoted(text, layout) if is_quoted else _split_plain(text, layout)
    columns = list(map(_trimmed, untrimmed))
    if not columns or not _has_only_data(columns, layout):
        return None
    if _DISARMED.search(text):
        return [list(map(rearmed, column)) for column in columns]
    return columns


def _split_plain(text: str, layout: Layout) -> list[list[str]]:
    """Each line's end becomes a cell, so that one split also shows whether the rows are whole."""
    width, mark = len(layout.columns), layout.delimiter
    ended = text if text.endswith("\n") else f"{text}\n"
    marked = ended.replace("\n", f"{mark}\n{mark}")
    cells, rows = marked.split(mark), (len(marked) - len(ended)) // 2
    cells.pop()
    if len(cells) != rows * (width + 1) or cells[width :: width + 1].count("\n") != rows:
        return []
    return [cells[column :: width + 1] for column in range(width)]


def _split_quoted(text: str, layout: Layout) -> list[list[str]]:
    lines = lines_of(text)
    rows = list(csv.reader(lines, delimiter=layout.delimiter, skipinitialspace=True, strict=True))
    if len(rows) != len(lines) or set(map(len, rows)) != {len(layout.columns)}:
        return []
    return list(map(list, zip(*rows, strict=True)))


def _trimmed(cells: list[str]) -> list[str]:
    """Equal cells become one object, which saves most of the memory of ids and layers."""
    if cells[0] == cells[-1] and cells.count(cells[0]) == len(cells):
        return [cells[0].strip()] * len(cells)
    trimmed = list(map(str.strip, cells))
    if len(set(trimmed[:_SAMPLED])) * 2 > _SAMPLED:
        return trimmed
    first: dict[str, str] = {}
    return list(map(first.setdefault, trimmed, trimmed))


def _has_only_data(columns: Sequence[Sequence[str]], layout: Layout) -> bool:
    """No blank row, and no header that is repeated."""
    first, name = set(columns[0]), layout.columns[0]
    if "" in first and not all(map(any, zip(*columns, strict=True))):
        return False
    initials = (name[:1], name[:1].upper())
    return not any(cell[:1] in initials and keyword(cell) == name for cell in first)


def _row_by_row(lines: Iterable[str], first_line: int, layout: Layout) -> Iterator[Stretch]:
    rows = _data_rows(_numbered_rows(lines, layout.delimiter, layout.quoting, first_line), layout)
    while batch := list(islice(rows, _SLOW_BATCH)):
        by_column = zip(*(cells for _, cells in batch), strict=True)
        yield Stretch([line for line, _ in batch], [_trimmed(list(cells)) for cells in by_column])


def _numbered_rows(
    lines: Iterable[str], delimiter: str, quoting: bool, first_line: int
) -> Iterator[tuple[int, list[str]]]:
    """Each row with its first line. Only an open quote mark makes a row outlast the lines."""
    ended = False
    taken: list[str] = []

    def watched() -> Iterator[str]:
        nonlocal ended
        for text in lines:
            taken.append(text)
            yield text
        ended = True

    reader, line = _reader(watched(), delimiter, quoting), first_line
    with suppress(csv.Error):
        for cells in reader:
            if ended:
                break
            if quoting and '"' in taken[0] and _has_loose_quotes(taken, delimiter):
                if len(taken) > 1:
                    break
                cells = taken[0].split(delimiter)
            yield line, cells
            line = reader.line_num + first_line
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


def _data_rows(
    rows: Iterable[tuple[int, list[str]]], layout: Layout
) -> Iterator[tuple[int, list[str]]]:
    """The rows with a trimmed cell for every column, without blank ones and repeated headers."""
    columns = layout.columns
    for line, cells in rows:
        if not any(cell.strip() for cell in cells):
            continue
        if any(cell.strip() for cell in cells[len(columns) :]):
            raise AafError(
                f"the row has {len(cells)} cells, but the header has {len(columns)}",
                place=f"line {line}",
                remedy=f"Put text that contains {layout.delimiter!r} in double quotes.",
            )
        if keyword(cells[0]) != columns[0] or list(map(keyword, cells)) != columns:
            padded = cells[: len(columns)] + [""] * (len(columns) - len(cells))
            yield line, list(map(rearmed, padded))


def rearmed(cell: str) -> str:
    """A cell without the apostrophe that keeps a spreadsheet from computing it."""
    cell = cell.strip()
    return cell[1:] if cell.startswith("'") and FORMULA.match(cell) else cell
