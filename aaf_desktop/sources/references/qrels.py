"""TREC's relevance judgments: on each line a query, an unused field, a document and its grade."""

from __future__ import annotations

import math
import re
from pathlib import Path

from aaf_desktop.basics.errors import AafError
from aaf_desktop.files.tables.word_columns import (
    NUMBER,
    UNUSED,
    WORD,
    data_lines,
    place_of_row,
    stream_fields,
)

_FIELDS = {"query": WORD, "iteration": UNUSED, "document": WORD, "grade": NUMBER}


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
        for query, _, document, grade in fields.tolist():
            if not math.isfinite(grade):
                raise AafError("a grade must be a finite number", place=place_of_row(path, row))
            if queries.setdefault(query, {}).setdefault(document, grade) != grade:
                cause = f'"{document}" has another grade for "{query}" in an earlier line'
                raise AafError(cause, place=place_of_row(path, row))
            row += 1
    return queries
