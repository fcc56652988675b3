"""Noticing the JSON object that has a key which none before it had."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

from aaf_desktop.basics import limits
from aaf_desktop.sources.nested_json.key_names import key_name
from aaf_desktop.sources.nested_json.lists import maps_to_scores, names_rivals

_TOKENS = re.compile(r"(logprobs|tokens|words)$")
_MOST_KEYS = 2 * limits.NAMED_SCORES  # an object with more has data as its keys


class KnownKeys:
    """The keys that held something in the objects seen so far, and those within them.

    >>> known = KnownKeys()
    >>> [known.learns_from(record) for record in ({"a": 1}, {"a": 2, "b": None}, {"b": [3]})]
    [True, False, True]
    """

    def __init__(self, depth: int = 0) -> None:
        self._depth = depth
        self._plain: set[str] = set()
        self._within: dict[str, KnownKeys] = {}

    def learns_from(self, node: Mapping[str, Any]) -> bool:
        if self._plain.issuperset(node):
            return False
        is_news = False
        for key in node.keys() - self._plain:
            value = node[key]
            items = value if isinstance(value, list) else [value]
            if key not in self._within:
                if not self._takes(key, value, items):
                    continue
                is_news = True
            if within := self._within.get(key):
                for item in items:
                    if isinstance(item, dict) and within.learns_from(item):
                        is_news = True
        return is_news

    def _takes(self, key: str, value: Any, items: list[Any]) -> bool:
        if len(self._plain) + len(self._within) >= _MOST_KEYS:
            return False
        if all(item is None for item in items):
            return False
        has_objects = any(isinstance(item, dict) for item in items)
        is_data = _TOKENS.search(key_name(key)) or (maps_to_scores(value) and names_rivals(key))
        if has_objects and not is_data and self._depth <= 2 * limits.LAYERS:
            self._within[key] = KnownKeys(self._depth + 1)
        else:
            self._plain.add(key)
        return True
