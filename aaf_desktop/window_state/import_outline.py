"""A record's structure, with the path by which the user names each of its parts."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import islice
from typing import Any, NamedTuple

from aaf_desktop.basics.words import counted, shorten
from aaf_desktop.files.json_files import json_bytes
from aaf_desktop.sources.json_paths import path_to_key

_DEPTH, _KEYS, _EXAMPLES = 6, 60, 4  # shown: levels, keys of an object, items of a list
_WIDTH = 300  # characters of the examples


class Part(NamedTuple):
    key: str
    path: str
    example: str
    parts: Sequence[Part]


def outline(record: Any, *, takes_paths: bool) -> list[Part]:
    """A list's objects are shown as one, with the first items' values side by side.

    >>> (outputs,) = outline({"outputs": [{"text": "7"}, {"text": "8"}]}, takes_paths=True)
    >>> outputs.parts[0][:3]
    ('text', 'outputs[].text', '7 | 8')
    """
    if not isinstance(record, dict):
        return []
    parts = _parts([record], above="", depth=0)
    return parts if takes_paths else [part._replace(path=part.key) for part in parts]


def _parts(objects: Sequence[dict[str, Any]], *, above: str, depth: int) -> list[Part]:
    keys = dict.fromkeys(key for node in objects for key in node)
    return [
        _part(key, path_to_key(above, key), [node.get(key) for node in objects], depth)
        for key in islice(keys, _KEYS if depth else None)
    ]


def _part(key: str, path: str, values: Sequence[Any], depth: int) -> Part:
    first = next((value for value in values if value is not None), None)
    is_list = isinstance(first, list)
    items = first[:_EXAMPLES] if isinstance(first, list) else values
    objects = [item for item in items if isinstance(item, dict)]
    size = counted(len(first), "item") if isinstance(first, list) else ""
    if objects and depth < _DEPTH:
        within = _parts(objects, above=f"{path}[]" if is_list else path, depth=depth + 1)
        return Part(key, path, size or counted(len(objects[0]), "key"), within)
    examples = " | ".join(_shown(item, _WIDTH // len(items) ** 2 + 10) for item in items)
    return Part(key, path, f"{size}: {examples}" if size and examples else size or examples, [])


def _shown(value: Any, width: int) -> str:
    try:
        return shorten(value if isinstance(value, str) else json_bytes(value).decode(), width)
    except TypeError:  # a number beyond 64 bits, or deep nesting
        return "…"
