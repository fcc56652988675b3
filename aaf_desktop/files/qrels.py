"""TREC's relevance judgments: on each line a query, an unused field, a document and its grade."""

from __future__ import annotations

import math
import re
from pathlib import Path

from aaf_desktop.files.word_columns import data_lines, field_numbers, place_of_row, stream_fields
from aaf_desktop.model.errors import AafError

_FIELDS = ("query", "iteration", "document", "grade")


def are_qrels(start: str) -> bool:
    lines = data_lines(start)
    return bool(lines) and all(
        len(fields) == len(_FIELDS)
        and re.fullmatch(r"[Qq]?[\d.]+", fields[1])
        and re.fullmatch(r"-?\d+(\.\d+)?", fields[3])
        for fields in lines
    )


def read_qrels(path: Path) -> dict[str, dict[str, float]]:
    """For each query, the grade of each judged document."""
    queries: dict[str, dict[str, float]] = {}
    row = 0
    for fields in stream_fields(path, _FIELDS):
        grades = field_numbers(fields[3::4], path, row).tolist()
        for query, document, grade in zip(fields[::4], fields[2::4], grades, strict=True):
            if not math.isfinite(grade):
                raise AafError("a grade must be a finite number", place=place_of_row(path, row))
            if queries.setdefault(query, {}).setdefault(document, grade) != grade:
                cause = f'"{document}" has another grade for "{query}" in an earlier line'
                raise AafError(cause, place=place_of_row(path, row))
            row += 1
    return queries
