"""Files whose lines all have the same few fields, separated by white space, as TREC's do."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

import numpy as np

from aaf_desktop.files.text import stream_chunks, stream_lines
from aaf_desktop.model.errors import AafError
from aaf_desktop.model.ragged import Floats


def _is_data(line: str) -> bool:
    return line.lstrip()[:1] not in ("", "#")


def data_lines(start: str, most: int = 5) -> list[list[str]]:
    """The fields of a file's first lines, without blank ones and comments."""
    whole = start.splitlines()[:-1] or [start]
    return [line.split() for line in islice(filter(_is_data, whole), most)]


def stream_fields(path: Path, names: Sequence[str]) -> Iterator[list[str]]:
    """The fields of some thousand lines at a time, end to end."""
    line, width = 1, len(names)
    for lines in stream_chunks(path):
        text = "".join(lines)
        fields = text.replace("\n", " \0 ").split()  # no text holds \0, so it marks the line ends
        ends = fields[width :: width + 1]
        del fields[width :: width + 1]
        if len(fields) != width * len(lines) or ends.count("\0") != len(lines) or "#" in text:
            fields = []
            for number, own in enumerate(lines, line):
                if _is_data(own) and len(own.split()) != len(names):
                    wanted = f"{len(names)} ({', '.join(names)})"
                    cause = f"there are {len(own.split())} fields, not {wanted}"
                    raise AafError(cause, file=path, place=f"line {number}")
                fields += own.split() if _is_data(own) else ()
        yield fields
        line += len(lines)


def place_of_row(path: Path, row: int) -> str:
    numbers = (number for number, line in enumerate(stream_lines(path), 1) if _is_data(line))
    return f"line {next(islice(numbers, row, None))}"


def field_numbers(fields: Sequence[str], path: Path, first_row: int) -> Floats:
    try:
        return np.fromiter(map(float, fields), np.float64, len(fields))
    except ValueError:
        for row, field in enumerate(fields, first_row):
            try:
                float(field)
            except ValueError:
                place = place_of_row(path, row)
                raise AafError(f'"{field}" is not a number', file=path, place=place) from None
        raise
