"""What kind of file the user has opened or dropped, judged by its name and first lines."""

from __future__ import annotations

import re
from contextlib import suppress
from pathlib import Path

from aaf_desktop.files.text import first_text, suffix_of
from aaf_desktop.model.errors import AafError

_BY_SUFFIX = {".aafstudy": "study", ".aafresults": "results", ".txt": "texts", ".aaf": "run"}
_TABLES = (".csv", ".tsv", ".jsonl", ".ndjson")


def file_kind(path: Path) -> str:
    """One of "study", "results", "judgments", "rating", "hypotheses", "texts" and "run".

    Whatever is not recognised is a "run", whose reader then says what is wrong with it.
    """
    suffix = suffix_of(path)
    if path.is_dir() or suffix in _BY_SUFFIX:
        return "run" if path.is_dir() else _BY_SUFFIX[suffix]
    start = ""
    with suppress(AafError):
        start = first_text(path).lower()
    if suffix in _TABLES:
        return _table_kind(start)
    if ours := re.match(r'\s*\{\s*"format"\s*:\s*"aaf-(study|results|judgments|rating)"', start):
        return ours[1]
    if re.match(r'\s*\[\s*\{[^}]*"layer"', start):
        return "hypotheses"
    return "judgments" if '"classificationperlayer"' in start else "run"


def _table_kind(start: str) -> str:
    for line in start.splitlines():
        names = {cell.strip() for cell in re.split(r'[,;\t|"]', line)} - {""}
        if {"layer", "value", "class"} <= names and "confidence" not in names:
            return "judgments"
        if "text" in names and len(names) <= 2:
            return "texts"
    return "hypotheses"
