"""One table as a file: CSV or Parquet at full precision, or LaTeX."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from aaf_desktop.basics.errors import AafError
from aaf_desktop.basics.result_table import Table
from aaf_desktop.files.decoding import suffix_of
from aaf_desktop.files.outputs import OutputKind, any_kind, table_kind
from aaf_desktop.files.tables.table_files import WRITTEN_SUFFIXES, write_table
from aaf_desktop.files.writing import write_text
from aaf_desktop.measuring.evaluation.method import EvaluationMethod
from aaf_desktop.views.report.latex import LATEX_TABLES, latex_table


def saved_table_kind(first_columns: Sequence[str]) -> OutputKind:
    """What `save_table` wrote, in either format."""
    return any_kind("a table of this kind", table_kind("CSV", first_columns), LATEX_TABLES)


def save_table(table: Table, path: Path, method: EvaluationMethod | None = None) -> None:
    """By the extension. Only LaTeX has a caption, so the others get columns for the method."""
    if suffix_of(path) == ".tex":
        write_text(path, latex_table(table))
    elif suffix_of(path) in WRITTEN_SUFFIXES:
        rules = {"Mapping": method.mapping, "Undefined": method.undefined} if method else {}
        write_table(path, [*table.columns, *rules], ([*row, *rules.values()] for row in table.rows))
    else:
        raise AafError("a table's name must end in .csv, .parquet or .tex", file=path)
