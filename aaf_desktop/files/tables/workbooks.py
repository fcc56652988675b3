"""Excel and OpenDocument workbooks, read as the table on one of their sheets."""

from __future__ import annotations

import datetime
import io
import logging
import zipfile
import zlib
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

from aaf_desktop.basics.errors import AafError, described, suggest
from aaf_desktop.basics.words import counted, keyword, listed, normal
from aaf_desktop.files.decoding import first_bytes, read_bytes, reading, suffix_of
from aaf_desktop.files.tables.delimited import HEADER_WITHIN, checked_header, header_merits, rearmed
from aaf_desktop.files.tables.workbook_xml import check_formulas, check_workbook_size

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")

_ZIP, _OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_OPEN_DOCUMENT = b"application/vnd.oasis.opendocument.spreadsheet"
_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError)
_log = logging.getLogger(__name__)


class SheetTable(NamedTuple):
    """`rows` have a cell per column. `numbers` are theirs as the spreadsheet shows them."""

    sheet: str
    columns: list[str]
    rows: list[list[str]]
    numbers: list[int]

    def place(self, row: int) -> str:
        return f'sheet "{self.sheet}", row {self.numbers[row]}'


def is_workbook(path: Path) -> bool:
    """By content: many programs write CSV and call it *.xls."""
    with suppress(AafError):
        start = first_bytes(path, 200)
        if start.startswith((_ZIP, _OLD_EXCEL)) and suffix_of(path) in WORKBOOK_SUFFIXES:
            return True
        if start.startswith(_ZIP):
            with suppress(OSError, *_ZIP_ERRORS), zipfile.ZipFile(path) as archive:
                return _OPEN_DOCUMENT in start or "xl/workbook.xml" in archive.namelist()
    return False


def read_sheet(
    path: Path,
    names: Collection[str] = (),
    *,
    headless: Sequence[str] = (),
    sheet: str | None = None,
) -> SheetTable:
    """The table on `sheet`, or else on the first visible sheet with most of the `names`."""
    from python_calamine import CellError

    with reading(path):
        with _filled_sheets(path, sheet) as sheets:
            best = max(
                sheets, key=lambda own: header_position(_texts(own, HEADER_WITHIN), names)[1]
            )
            cells = _unmerged(_texts(best), best)
            check_formulas(read_bytes(path), best.name)
            rows = best.iter_rows(preserve_errors=True)
            errors = sum(type(cell) is CellError for row in rows for cell in row)
        if errors:
            cause = counted(errors, "cell holds", "cells hold")
            _log.warning("In %s, %s an error such as #NAME?, read as blank.", path.name, cause)
        if others := listed([f'"{own.name}"' for own in sheets if own is not best]):
            _log.warning('The sheet "%s" of %s is read, and not %s.', best.name, path.name, others)
        header = header_position(cells, names)[0]
        columns, has_header = checked_header(list(map(keyword, cells[header])), names, headless)
        first = header + 1 if has_header else header
        numbers = [n for n in range(first, len(cells)) if _is_data(cells[n], columns)]
        return SheetTable(best.name, columns, [cells[n] for n in numbers], [n + 1 for n in numbers])


def header_position(rows: Sequence[Sequence[str]], names: Collection[str]) -> tuple[int, int]:
    """The header's row, and how many of the names it has."""
    merits = header_merits(rows[:HEADER_WITHIN], names)
    position, merit = max(merits, key=lambda found: found[1])
    return position, merit.known


def first_rows(path: Path, count: int | None, sheet: str | None = None) -> list[list[list[str]]]:
    """The first rows of each visible sheet that holds something; with None, all."""
    with reading(path), _filled_sheets(path, sheet) as sheets:
        return [_unmerged(_texts(own, count), own) for own in sheets]


def sheet_titles(path: Path) -> list[str]:
    with reading(path), _filled_sheets(path, None) as sheets:
        return [own.name for own in sheets]


def sheet_lines(path: Path) -> list[tuple[int, str]]:
    """The first sheet's rows that are not blank, as lines of TSV with their numbers."""
    rows = enumerate(first_rows(path, None)[0], 1)
    return [(number, "\t".join(row).strip()) for number, row in rows if any(row)]


def _is_data(row: Sequence[str], columns: Sequence[str]) -> bool:
    return any(row) and (keyword(row[0]) != columns[0] or list(map(keyword, row)) != columns)


@contextmanager
def _library_errors() -> Iterator[None]:
    from python_calamine import CalamineError, PasswordError

    unreadable = (CalamineError, *_ZIP_ERRORS)
    try:
        yield
    except PasswordError:
        raise AafError("the workbook has a password", remedy="Save a copy without one.") from None
    except BaseException as error:  # a panic in the library's Rust is no `Exception`
        if not isinstance(error, unreadable) and type(error).__name__ != "PanicException":
            raise
        raise AafError(
            f"the workbook cannot be read ({described(error)})",
            remedy="If a spreadsheet program opens it, save it again, or as CSV.",
        ) from error


@contextmanager
def _filled_sheets(path: Path, wanted: str | None) -> Iterator[list[Any]]:
    """The visible sheets that hold something, or the wanted one."""
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    data = read_bytes(path)
    with _library_errors():
        if data.startswith(_ZIP):
            check_workbook_size(data)
        with CalamineWorkbook.from_filelike(io.BytesIO(data)) as book:
            known = [own for own in book.sheets_metadata if own.typ == SheetTypeEnum.WorkSheet]
            titles = [own.name for own in known if own.visible == SheetVisibleEnum.Visible]
            if wanted:
                titles = [own.name for own in known if keyword(own.name) == keyword(wanted)]
                if not titles:
                    remedy = suggest(wanted, book.sheet_names)
                    raise AafError(f'there is no sheet "{wanted}"', remedy=remedy)
            sheets = (_sheet(book, title) for title in titles)
            filled = [own for own in sheets if any(map(any, _texts(own, HEADER_WITHIN)))]
            if not filled:
                what = f'the sheet "{wanted}"' if wanted else "every sheet"
                raise AafError(f"the first {HEADER_WITHIN} rows of {what} are empty")
            yield filled


def _sheet(book: Any, title: str) -> Any:
    from python_calamine import MergedCellsNotSupported

    try:
        return book.get_sheet_by_name(title, load_merged_cells=True)
    except MergedCellsNotSupported:  # in OpenDocument
        return book.get_sheet_by_name(title, load_merged_cells=False)


def _texts(sheet: Any, most: int | None = None) -> list[list[str]]:
    return [list(map(_text, row)) for row in sheet.to_python(skip_empty_area=False, nrows=most)]


def _text(cell: object) -> str:
    if isinstance(cell, str):
        return rearmed(normal(cell))
    if isinstance(cell, bool):
        return "TRUE" if cell else "FALSE"
    if isinstance(cell, float) and cell.is_integer() and abs(cell) < 2**53:
        return str(int(cell))
    return cell.isoformat() if isinstance(cell, datetime.date | datetime.time) else str(cell)


def _unmerged(cells: list[list[str]], sheet: Any) -> list[list[str]]:
    """People and pandas merge a text's id over all of its rows."""
    from python_calamine import MergedCellsNotSupported

    with suppress(MergedCellsNotSupported):
        for (top, left), (bottom, _) in sheet.merged_cell_ranges:
            for row in cells[top + 1 : bottom + 1]:
                if left < len(row) and any(row):
                    row[left] = cells[top][left]
    return cells
