"""What only a workbook's XML shows: that it is too large to hold, or was never computed."""

from __future__ import annotations

import io
import re
import zipfile
from collections.abc import Iterator
from xml.etree import ElementTree

from aaf_desktop.basics import limits
from aaf_desktop.basics.errors import AafError

_EXCEL_CELL = re.compile(rb"""<(?:\w+:)?c\s[^<>]*?r=["']([A-Za-z]+)(\d+)["'][^<>]*(?<!/)>""")
_OPEN_DOCUMENT_TAG = re.compile(rb"<table:(table|table-row|(?:covered-)?table-cell)(\s[^<>]*|/)?>")
_REPEATED = re.compile(rb"""-repeated=["'](\d{1,12})""")
_FORMULA_CELL = re.compile(
    rb"""<c\s[^<>]*?r="(\w+)"[^<>]*><f(?:[^<>]*/>|[^<>]*>[^<>]*</f>)(?:<v>([^<>]+)</v>)?"""
)


def check_formulas(data: bytes, sheet: str) -> None:
    """A library that writes a formula cannot compute it. openpyxl stores no result, XlsxWriter
    stores 0, and both ask the spreadsheet program to compute everything on loading."""
    if not zipfile.is_zipfile(io.BytesIO(data)):
        return
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if not (part := _part_of_sheet(archive, sheet)):
            return
        is_pending = re.search(rb'fullCalcOnLoad="(1|true)"', archive.read("xl/workbook.xml"))
        for stretch in _stretches(archive, part):
            for cell in _FORMULA_CELL.finditer(stretch) if b"<f" in stretch else ():
                is_empty_text = b't="str"' in cell[0] and not is_pending
                if (cell[2] is None and not is_empty_text) or (cell[2] == b"0" and is_pending):
                    raise AafError(
                        "the cell holds a formula whose result was never computed",
                        place=f'sheet "{sheet}", cell {cell[1].decode()}',
                        remedy="Open the workbook in a spreadsheet program, recalculate, and save.",
                    )


def _part_of_sheet(archive: zipfile.ZipFile, sheet: str) -> zipfile.ZipInfo | None:
    """None in OpenDocument."""
    try:
        book = ElementTree.fromstring(archive.read("xl/workbook.xml"))
        links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
        entries = {entry.get("name"): entry for entry in book.iterfind(".//{*}sheet")}
        ids = [value for key, value in entries[sheet].items() if key.endswith("}id")]
        target = {link.get("Id"): link.get("Target", "") for link in links}[ids[0]]
        return archive.getinfo(target[1:] if target.startswith("/") else f"xl/{target}")
    except (LookupError, ElementTree.ParseError):
        return None


def check_workbook_size(data: bytes) -> None:
    """The library holds a sheet as a full grid, so one far cell could ask for all memory."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(part.file_size for part in archive.infolist()) > limits.TEXT_FILE_BYTES:
            limit = f"{limits.TEXT_FILE_BYTES // 2**20:,} MiB"
            raise AafError(f"unpacked, the workbook is larger than the limit of {limit}")
        for part in archive.infolist():
            extent = _open_document_extent if part.filename == "content.xml" else _excel_extent
            rows, columns = extent(_stretches(archive, part))
            if rows * columns > limits.SHEET_CELLS:
                raise AafError(
                    f"a sheet spans {rows:,} rows and {columns:,} columns, "
                    f"which is beyond the limit of {limits.SHEET_CELLS:,} cells",
                    remedy="Delete any stray cell far from the table, or split the table.",
                )


def _stretches(archive: zipfile.ZipFile, part: zipfile.ZipInfo) -> Iterator[bytes]:
    """The part's bytes, cut between cells. Reading it all also shows its declared size is true."""
    rest = b""
    with archive.open(part) as file:
        while block := file.read(2**22):
            text = rest + block
            whole, mark, tail = text.rpartition(b"<c " if b"<c " in text[-(2**16) :] else b"<")
            rest = (mark + tail)[: 2**16]
            yield whole
    yield rest


def _excel_extent(stretches: Iterator[bytes]) -> tuple[int, int]:
    rows = columns = 0
    for stretch in stretches:
        if cells := _EXCEL_CELL.findall(stretch):
            letters, numbers = map(set, zip(*cells, strict=True))
            rows = max(rows, *map(int, numbers))
            columns = max(columns, *map(_column_number, letters))
    return rows, columns


def _column_number(letters: bytes) -> int:
    number = 0
    for letter in letters.upper()[:8]:
        number = number * 26 + letter - ord("A") + 1
    return number


def _open_document_extent(stretches: Iterator[bytes]) -> tuple[int, int]:
    """Rows and cells say how often they repeat, and the empty ones at the end do not count."""
    rows = columns = row = column = 0
    for stretch in stretches:
        for tag, attributes in _OPEN_DOCUMENT_TAG.findall(stretch):
            repeated = _REPEATED.search(attributes)
            count = int(repeated[1]) if repeated else 1
            if tag == b"table":
                row = 0
            elif tag == b"table-row":
                row, column = row + count, 0
            else:
                column += count
                if b"office:" in attributes or b"table:formula" in attributes:
                    rows, columns = max(rows, row), max(columns, column)
    return rows, columns
