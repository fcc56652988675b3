"""The table of formats, which every way of opening a file asks."""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path

from aaf_desktop.files.formats import espnet, table
from aaf_desktop.files.formats.record import Format, ReadOptions
from aaf_desktop.files.text import first_text, reading
from aaf_desktop.model.errors import AafError, suggest
from aaf_desktop.model.progress import Progress, quiet
from aaf_desktop.model.rows import HypothesisRows
from aaf_desktop.model.words import keyword

_BUILT_IN = (espnet.FORMAT, table.FORMAT)
_START = 2**16  # bytes


def formats() -> list[Format]:
    """In the order in which they are asked: the more telling a format's marks, the earlier."""
    return list(_BUILT_IN)


def recognised_format(path: Path) -> Format | None:
    start = ""
    with suppress(AafError):
        start = "" if path.is_dir() else first_text(path, _START).lstrip("\ufeff")
    return next((known for known in formats() if known.recognise(path, start)), None)


def format_of(path: Path, name: str | None = None) -> Format:
    """The format of this name, or else the one that recognises the file."""
    by_name = {known.name: known for known in formats()}
    if name:
        named = next((known for n, known in by_name.items() if keyword(n) == keyword(name)), None)
        if named is None:
            raise AafError(f'there is no format "{name}"', remedy=suggest(name, by_name))
        return named
    with reading(path):
        path.stat()
        found = recognised_format(path)
        if found is None:
            remedy = f"These can be read: {'; '.join(known.title for known in formats())}."
            raise AafError("this is in no format that can be read", remedy=remedy)
    return found


def read_source(path: Path, options: ReadOptions, progress: Progress = quiet) -> HypothesisRows:
    chosen = format_of(path, options.format)
    with reading(path):
        return chosen.read(path, options, progress)
