"""Reading and writing JSON, and the envelope of our own versioned formats."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import orjson

from aaf_desktop.basics import limits
from aaf_desktop.basics.errors import AafError
from aaf_desktop.files.decoding import read_text, reading, stream_lines
from aaf_desktop.files.writing import write_bytes

T = TypeVar("T")


def parse_json(text: str, *, first_line: int = 1) -> Any:
    """Parse JSON, bare NaN and Infinity included."""
    if not text.strip():
        raise AafError("the file is empty")
    try:
        return orjson.loads(text)
    except orjson.JSONDecodeError:
        pass
    try:
        parsed = json.loads(text)
        json.dumps(parsed, ensure_ascii=False).encode()
    except json.JSONDecodeError as error:
        cut = error.pos >= len(text.rstrip()) or error.msg.startswith("Unterminated")
        raise AafError(
            "the JSON is cut short" if cut else f"this is not valid JSON ({error.msg})",
            place=f"line {error.lineno + first_line - 1}, column {error.colno}",
            remedy="Copy or export the file again." if cut else None,
        ) from None
    except UnicodeEncodeError:
        raise AafError("the JSON holds half of a surrogate pair") from None
    except (RecursionError, ValueError):
        limit = f"the limit is {limits.JSON_DEPTH:,} levels"
        raise AafError(
            f"the JSON is nested too deeply ({limit}), or holds an endless number"
        ) from None
    return parsed


def read_json(path: Path, *, compose: bool = True) -> Any:
    with reading(path):
        return parse_json(read_text(path, compose=compose))


def read_json_lines(path: Path) -> Iterator[tuple[int, Any]]:
    """Each line's number and value."""
    with reading(path):
        for number, line in enumerate(stream_lines(path), 1):
            if line.strip():
                yield number, parse_json(line.strip(), first_line=number)


def json_bytes(value: Any, *, indent: bool = False) -> bytes:
    """Strict JSON, in which non-finite numbers are null. Takes dataclasses, NumPy and paths."""
    options = orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_NON_STR_KEYS
    return orjson.dumps(value, _plain, options | (orjson.OPT_INDENT_2 if indent else 0))


def _plain(value: object) -> object:
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, tuple):
        return list(value)
    if isinstance(value, float):
        return float(value)
    if isinstance(value, Path):
        return str(value)
    raise TypeError(type(value).__name__)


def write_json(path: Path, value: Any) -> None:
    write_bytes(path, json_bytes(value, indent=True) + b"\n")


def typed(value: Any, kind: type[T], *, at: str = "") -> T:
    """Check parsed JSON against a dataclass or other type; numbers may come as text.

    `at` is the value's place in its file, such as "$.texts[3]", for the error to name.
    """
    try:
        return msgspec.convert(value, kind, strict=False)
    except msgspec.ValidationError as error:
        cause, _, inner = str(error).partition(" - at ")
        inner = inner.strip("`")
        place = at + inner.removeprefix("$") if at else inner
        raise AafError(cause.replace("`", '"'), place=place or None) from None


def envelope(kind: str, version: int) -> dict[str, Any]:
    """The keys with which each of our JSON formats begins."""
    return {"format": f"aaf-{kind}", "version": version}


def kind_of(document: Any) -> str | None:
    """The kind that `envelope` was given, or None for a file that is not one of ours."""
    name = document.get("format") if isinstance(document, dict) else None
    return name[4:].lower() if isinstance(name, str) and name.lower().startswith("aaf-") else None


def check_envelope(document: Any, kind: str, newest: int) -> int:
    """Refuse another kind of file or a later version, and return the version."""
    found = kind_of(document)
    if found != kind:
        raise AafError(f"this is not a {kind} file" + (f", but a {found} file" if found else ""))
    version = typed(document.get("version"), int, at="$.version")
    if version > newest:
        raise AafError(
            f"this {kind} file has format version {version}, and this program reads up to {newest}",
            remedy="Update AAF Desktop.",
        )
    return version
