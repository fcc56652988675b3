"""JSON and JSON Lines as one series of items, whatever the file's name says."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import Any

from aaf_desktop.basics.errors import AafError
from aaf_desktop.files.decoding import LineTooLong, leading_lines, read_text, reading
from aaf_desktop.files.json_files import parse_json, read_json_lines
from aaf_desktop.files.parquet import is_parquet, parquet_rows

_JSON_START = re.compile(r'[\ufeff\s]*(\[\s*)*(\{\s*("(\\.|[^"\\])*"\s*:|\})|\[\s*["\]])')
_TOKEN = re.compile(r'"(?:\\.|[^"\\])*(?:"|\\?\Z)|[\[\]{},]', re.DOTALL)
_SPACE = re.compile(r"\s*")
_CLOSING = {"[": "]", "{": "}"}


def begins_as_json(start: str) -> bool:
    return bool(_JSON_START.match(start[:4096]))


def json_documents(path: Path) -> Iterator[tuple[str, Any]]:
    """Each value at the top of the file, with its line. A file with only one has the place ""."""
    with reading(path):
        if is_parquet(path):
            yield from ((f"row {n}", row) for n, row in enumerate(parquet_rows(path), 1))
            return
        if _is_json_lines(path):
            yield from ((f"line {number}", item) for number, item in read_json_lines(path))
            return
        text = read_text(path)
        try:
            documents = [("", parse_json(text))]
        except AafError as error:
            if "Extra data" not in error.cause:
                raise
            documents = list(_one_after_another(text))
        del text
        yield from documents


def _is_json_lines(path: Path) -> bool:
    """Whether the first line is a whole value, and others follow."""
    try:
        first = leading_lines(path, 2)
    except LineTooLong:
        return False
    with suppress(AafError):
        return len(first) == 2 and isinstance(parse_json(first[0]), dict | list)
    return False


def _one_after_another(text: str) -> Iterator[tuple[str, Any]]:
    """As `jq` prints JSON Lines, each value over several lines."""
    decoder, position, line = json.JSONDecoder(), 0, 1
    while (start := _SPACE.match(text, position).end()) < len(text):  # type: ignore[union-attr]
        line += text.count("\n", position, start)
        try:
            position = decoder.raw_decode(text, start)[1]
        except (ValueError, RecursionError):
            position = len(text)  # `parse_json` says what is wrong
        yield f"line {line}", parse_json(text[start:position], first_line=line)
        line += text.count("\n", start, position)


def first_documents(start: str, count: int) -> list[Any]:
    """The first lines of JSON Lines, or else the first document alone."""
    documents = []
    with suppress(AafError):
        for line in islice(filter(str.strip, start.split("\n")), count):
            documents.append(parse_json(line))
    return documents or [first_document(start)]


@lru_cache(maxsize=1)  # every format of logs asks in turn
def first_record(start: str) -> dict[str, Any]:
    """The first object of JSON Lines or of a list, as far as it is seen. Empty if there is none."""
    document = first_document(start)
    first = document[0] if isinstance(document, list) and document else document
    return first if isinstance(first, dict) else {}


def first_document(start: str) -> Any:
    """The first value in the start of a file, closed where it is cut off; None if it is no JSON."""
    if not begins_as_json(start):
        return None
    unclosed: list[str] = []
    end, closing = 0, ""
    for token in _TOKEN.finditer(start):
        mark = token[0]
        if mark in _CLOSING:
            unclosed.append(_CLOSING[mark])
        elif mark in ("]", "}"):
            unclosed.pop()
        elif mark != ",":
            continue
        if len(unclosed) > 2000:
            return None
        end, closing = token.start() if mark == "," else token.end(), "".join(reversed(unclosed))
        if not unclosed:
            break
    with suppress(AafError):
        return parse_json(start[:end] + closing)
    return None
