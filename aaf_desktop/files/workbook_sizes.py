"""Refusing a workbook that is small as a file, but too large to be unpacked or held."""

from __future__ import annotations

import io
import re
import zipfile
from collections.abc import Iterator

from aaf_desktop.model import limits
from aaf_desktop.model.errors import AafError

_EXCEL_CELL = re.compile(rb"""<(?:\w+:)?c\s[^<>]*?r=["']([A-Za-z]+)(\d+)["'][^<>]*(?<!/)>""")
_OPEN_DOCUMENT_TAG = re.compile(rb"<table:(table|table-row|(?:covered-)?table-cell)(\s[^<>]*|/)?>")
_REPEATED = re.compile(rb"""-repeated=["'](\d{1,12})""")


def check_workbook_size(data: bytes) -> None:
    """The library holds a sheet as a full grid, so one far cell could ask for all memory."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(part.file_size for part in archive.infolist()) > limits.TEXT_FILE_BYTES:
            limit = f"{limits.TEXT_FILE_BYTES // 2**20:,} MiB"
            raise AafError(f"unpacked, the workbook is larger than the limit of {limit}")
        for part in archive.infolist():
            extent = _open_document_extent if part.filename == "content.xml" else _excel_extent
            rows, columns = extent(stretches_of(archive, part))
            if rows * columns > limits.SHEET_CELLS:
                raise AafError(
                    f"a sheet spans {rows:,} rows and {columns:,} columns, "
                    f"which is beyond the limit of {limits.SHEET_CELLS:,} cells",
                    remedy="Delete any stray cell far from the table, or split the table.",
                )


def stretches_of(archive: zipfile.ZipFile, part: zipfile.ZipInfo) -> Iterator[bytes]:
    """The part's bytes, cut between tags. Reading it all also shows its declared size is true."""
    rest = b""
    with archive.open(part) as file:
        while block := file.read(2**22):
            whole, mark, tail = (rest + block).rpartition(b"<")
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
