"""Telling the product's own files, and EAGLE's, from those of other programs."""

from __future__ import annotations

import re
from contextlib import suppress
from pathlib import Path

from aaf_desktop.basics.errors import AafError
from aaf_desktop.files.decoding import first_text, suffix_of

_BY_SUFFIX = {
    ".aaf": "run",
    ".aafset": "data set",
    ".aafstudy": "study",
    ".aafresults": "results",
    ".aafkey": "key",
}
_START = 2**17  # bytes; a run's text comes before its mark, and may be long
_ENVELOPE = re.compile(r'(?i)(?<!\\)"format"\s*:\s*"aaf-([\w-]+)"')
_RUN = re.compile(r'(?i)(?<!\\)"\s*explorationRoot\s*"\s*:')
_EAGLE_JUDGMENTS = re.compile(r'(?i)(?<!\\)"classificationPerLayer"')


def own_kind(path: Path) -> str | None:
    """Such as "run", "data set", "study", "results", "judgments" or "rating"; else None."""
    if path.is_dir():
        return None
    if suffix_of(path) in _BY_SUFFIX:
        return _BY_SUFFIX[suffix_of(path)]
    start = ""
    with suppress(AafError):
        start = first_text(path, _START).lstrip("\ufeff \t\r\n")
    if not start.startswith("{"):
        return None
    if ours := _ENVELOPE.search(start):
        return ours[1].lower()
    if _RUN.search(start):
        return "run"
    return "judgments" if _EAGLE_JUDGMENTS.search(start) else None
