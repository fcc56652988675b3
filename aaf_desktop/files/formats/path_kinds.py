"""What a path is that the user has opened or dropped, and so where it belongs."""

from __future__ import annotations

from pathlib import Path
from typing import Literal, cast

from aaf_desktop.files.formats import table
from aaf_desktop.files.formats.catalog import recognised_format, start_of
from aaf_desktop.files.own_files import own_kind
from aaf_desktop.files.text import suffix_of

PathKind = Literal[
    "runs", "source", "texts", "references", "judgments", "rating", "study", "results"
]


def path_kind(path: Path) -> PathKind:
    """Judged by the first lines, so that a window may ask.

    Whatever is not recognised counts as "runs": opening it says what is wrong with it.
    """
    if own := own_kind(path):
        return cast(PathKind, own) if own in ("judgments", "rating", "study", "results") else "runs"
    found = recognised_format(path)
    if found is table.FORMAT:
        return _table_kind(start_of(path))
    if found:
        return "source"
    return "texts" if suffix_of(path) == ".txt" else "runs"


def _table_kind(start: str) -> PathKind:
    import re

    for line in start.lower().splitlines():
        names = {cell.strip() for cell in re.split(r'[,;\t|"]', line)} - {""}
        if {"layer", "value", "class"} <= names and "confidence" not in names:
            return "judgments"
        if "text" in names and len(names) <= 2:
            return "texts"
    return "source"
