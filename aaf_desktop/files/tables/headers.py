"""A look at the top of a table, to tell what it holds without reading it all."""

from __future__ import annotations

import csv
import io
from collections.abc import Collection
from contextlib import suppress
from functools import lru_cache
from itertools import islice
from pathlib import Path

from aaf_desktop.basics.errors import AafError
from aaf_desktop.basics.words import keyword
from aaf_desktop.files.decoding import start_of
from aaf_desktop.files.json_items import begins_as_json, first_documents
from aaf_desktop.files.tables.delimited import find_header
from aaf_desktop.files.tables.table_files import records_of
from aaf_desktop.files.tables.workbooks import first_rows, header_position, is_workbook

_ROWS = 200


def first_columns(
    path: Path, known: Collection[str], sheet: str | None = None
) -> dict[str, list[str]]:
    """Each column's first cells, under its `keyword`. Nothing for a file that is no table."""
    with suppress(AafError, csv.Error, OSError):
        if is_workbook(path):
            status = path.stat()
            sheets = _first_rows(path, sheet, status.st_mtime_ns, status.st_size)
            top = max(sheets, key=lambda rows: header_position(rows, known)[1])
            header, *rows = top[header_position(top, known)[0] :]
        elif begins_as_json(start := start_of(path)):
            documents = first_documents(start, _ROWS)
            is_list = len(documents) == 1 and isinstance(documents[0], list)
            records = records_of(documents[0] if is_list else documents)
            return {name: [row[name] for row in records.rows] for name in records.columns}
        else:
            delimiter, lines, header = find_header(start, known)
            below = islice(io.StringIO(start), lines.stop - 1, None)
            rows = list(islice(csv.reader(below, delimiter=delimiter), _ROWS))
        return {
            keyword(name): [row[n].strip() for row in rows if len(row) > n and any(row)]
            for n, name in enumerate(header)
            if name
        }
    return {}


@lru_cache(maxsize=4)
def _first_rows(path: Path, sheet: str | None, *version: int) -> list[list[list[str]]]:
    """Several formats ask, and a workbook can only be parsed whole."""
    return first_rows(path, _ROWS, sheet)
