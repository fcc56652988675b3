"""Files whose lines all have the same few fields, separated by white space, as TREC's do."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from aaf_desktop.basics.errors import AafError
from aaf_desktop.files.decoding import stream_lines, stream_text

WORD, NUMBER, UNUSED = "O", "f8", "U1"
"""The kinds of field, as NumPy calls them."""


def _is_data(line: str) -> bool:
    return line.lstrip()[:1] not in ("", "#")


def data_lines(start: str, most: int = 5) -> list[list[str]]:
    """The fields of a file's first lines, without blank ones and comments."""
    whole = start.splitlines()[:-1] or [start]
    return [line.split() for line in islice(filter(_is_data, whole), most)]


def stream_fields(
    path: Path, fields: Mapping[str, str], mended: Callable[[str], str] = str
) -> Iterator[NDArray[np.void]]:
    """Some thousand lines at a time, as records. `fields` maps each name to one of the kinds.

    Where lines do not fit, `mended` may make them.
    """

    def load(lines: list[str]) -> NDArray[np.void]:
        return np.loadtxt(lines, list(fields.items()), comments=None, ndmin=1)

    line = 1
    for chunk in stream_text(path):
        lines = chunk.removesuffix("\n").split("\n")
        is_plain = lines[0].strip() and "#" not in chunk
        if data := lines if is_plain else list(filter(_is_data, lines)):
            try:
                records = load(data)
            except ValueError:
                try:
                    records = load(list(map(mended, data)))
                except ValueError as error:
                    mistake = _mistake(list(map(mended, lines)), line, fields)
                    raise mistake or AafError(str(error)) from None
            yield records
        line += len(lines)


def _mistake(lines: Sequence[str], first: int, fields: Mapping[str, str]) -> AafError | None:
    for number, line in enumerate(lines, first):
        given = line.split() if _is_data(line) else []
        if given and len(given) != len(fields):
            cause = f"there are {len(given)} fields, not {len(fields)} ({', '.join(fields)})"
            return AafError(cause, place=f"line {number}")
        for field, kind in zip(given, fields.values(), strict=False):
            try:
                if kind == NUMBER:
                    float(field.replace("_", "?"))
            except ValueError:
                return AafError(f'"{field}" is not a number', place=f"line {number}")
    return None


def place_of_row(path: Path, row: int) -> str:
    numbers = (number for number, line in enumerate(stream_lines(path), 1) if _is_data(line))
    return f"line {next(islice(numbers, row, None))}"
