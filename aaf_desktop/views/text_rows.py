"""A diagnosis as a table with a row per text."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import chain
from pathlib import Path

from aaf_desktop.basics.errors import AafError
from aaf_desktop.files.outputs import table_kind
from aaf_desktop.files.tables.table_files import WRITTEN_SUFFIXES, write_table
from aaf_desktop.measuring.diagnosis.figures import Diagnosis

TEXT_ROWS = table_kind("a diagnosis's table", ["text_id", "text", "outcome", "lost_in"])


def check_rows_name(path: Path) -> None:
    if not (path.suffix.lower() in WRITTEN_SUFFIXES or path.is_char_device() or path.is_fifo()):
        raise AafError("the name must end in .csv or .parquet", file=path)


def save_text_rows(diagnosis: Diagnosis, path: Path, only: Sequence[int] | None = None) -> None:
    """`only` names some of the runs, in the order in which they are wanted."""
    rows = diagnosis.iter_rows()
    if only is not None:
        wanted = set(only)
        rows = map({n: row for n, row in enumerate(rows) if n in wanted}.__getitem__, only)
    first = next(rows)
    write_table(path, list(first), (list(row.values()) for row in chain([first], rows)))
