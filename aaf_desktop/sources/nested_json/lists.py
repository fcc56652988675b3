"""The shapes in which JSON lists rival hypotheses. Each is read as a list of objects."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from aaf_desktop.basics.errors import AafError
from aaf_desktop.basics.words import listed
from aaf_desktop.sources.fields import REFERENCE_NAMES
from aaf_desktop.sources.json_paths import path_name, search
from aaf_desktop.sources.nested_json import key_names, sample_keys
from aaf_desktop.sources.nested_json.key_names import (
    KeyPath,
    is_number,
    key_name,
    singular,
    value_at,
)

Node = Mapping[str, Any]
Fields = Mapping[KeyPath, Sequence[Any]]
"""For each key of some objects, its values that are not null."""

_LISTS_OF_VALUES = (*key_names.LISTS, "answer", "label")  # even if they are numbers
_MARKS = (*key_names.LABELS, *key_names.FINALS)
_NO_SCORES = ("", "nan", "-inf")
_FRACTION = re.compile(r"[-+−]?(\d*\.\d+(e[-+]?\d+)?|\d+e-\d+)|[-−]\d+")
_NEVER_WRITTEN_SCORES = (
    *key_names.VALUES,
    *key_names.LISTS,
    *REFERENCE_NAMES,
    *("pred", "extracted", "extracted_answer", "final_answer", "name", "title", "version", "model"),
)


@dataclass(frozen=True)
class JsonList:
    """Objects, plain values, `[value, score]` pairs, or an object from value to score.

    The lists at the `parallel` keys have an item for each of its own, and so have those at the
    user's paths `beside` it. The paths `within` begin at each item.
    """

    path: KeyPath
    parallel: tuple[KeyPath, ...] = ()
    beside: tuple[str, ...] = ()
    within: tuple[str, ...] = ()

    def __str__(self) -> str:
        return ".".join(self.path)

    def items(self, node: Node) -> list[Node]:
        given = value_at(node, self.path)
        if given is None:
            return []
        if isinstance(given, dict):
            given = list(map(list, given.items())) if maps_to_scores(given) else [given]
        items = list(map(_as_object, given if isinstance(given, list) else [given]))
        others = [(path[-1], path[-1], value_at(node, path)) for path in self.parallel]
        others += [(path, path_name(path), search(path, node)) for path in self.beside]
        for name, key, beside in others:
            if beside is None:
                continue
            if not isinstance(beside, list) or len(beside) != len(items):
                count = len(beside) if isinstance(beside, list) else 1
                raise AafError(f'"{self}" has {len(items)} items, but "{name}" has {count}')
            items = [{**item, key: cell} for item, cell in zip(items, beside, strict=True)]
        for path in self.within:
            items = [{**item, path_name(path): search(path, item)} for item in items]
        return items


def _as_object(item: Any) -> Node:
    if isinstance(item, dict):
        return item
    if not isinstance(item, list):
        return {"value": item}
    words = [part for part in item if not is_number(part)]
    numbers = list(filter(is_number, item))
    names = ["score"] if len(numbers) == 1 else [f"score_{n + 1}" for n in range(len(numbers))]
    return {"value": words[0] if words else None, **dict(zip(names, numbers, strict=True))}


def maps_to_scores(value: Any) -> bool:
    return isinstance(value, dict) and bool(value) and all(map(is_number, value.values()))


def fields_of(nodes: Sequence[Node]) -> Fields:
    fields: dict[KeyPath, list[Any]] = {}
    for node in nodes:
        for path, value in key_names.key_paths(node):
            if value is not None:
                fields.setdefault(path, []).append(value)
    return fields


def named_key(paths: Iterable[KeyPath], name: str) -> KeyPath | None:
    """The key that a user means by its whole path, or by its last part."""
    wanted = tuple(map(key_name, name.split(".")))
    found = [path for path in paths if tuple(map(key_name, path))[-len(wanted) :] == wanted]
    found = found or [path for path in paths if key_name(path[-1]) == key_name(name)]
    return min(found, key=len, default=None)


def usual_key(paths: Sequence[KeyPath], names: Iterable[str]) -> KeyPath | None:
    """The first of the names, among the keys that lie least deep."""
    found = [path for name in names for path in paths if key_name(path[-1]) == name]
    return min(found, key=len, default=None)


def plain_keys(fields: Fields) -> list[KeyPath]:
    """Those that hold text, a number, or yes and no."""
    return [
        path
        for path, values in fields.items()
        if not any(isinstance(value, dict | list) for value in values)
    ]


def quoted_keys(paths: Iterable[KeyPath | JsonList]) -> str:
    names = (".".join(own) if isinstance(own, tuple) else str(own) for own in paths)
    return listed([f'"{name}"' for name in names], 12) or "none"


def lists_in(
    nodes: Sequence[Node], fields: Fields, beside: Sequence[KeyPath] = ()
) -> list[JsonList]:
    """Whatever has the shape of rival hypotheses, in the order of the keys.

    The lists `beside` are known to say something about each item of another.
    """
    objects, plain, numbers = [], [], []
    sampled = [
        path
        for path, values in fields.items()
        if isinstance(values[0], list) and sample_keys.names_samples(path[-1])
    ]
    for path, values in fields.items():
        items = [i for value in values if isinstance(value, list) for i in value if i is not None]
        if items and (path in beside or _describes_samples(path, items, sampled)):
            numbers.append(path)
        elif items and all(isinstance(item, dict) or _is_pair(item) for item in items):
            objects.append(path)
        elif items and singular(path[-1]) in _LISTS_OF_VALUES and not isinstance(items[0], list):
            plain.append(path)
        elif items and (are_scores(path[-1], items) or key_name(path[-1]) in _MARKS):
            numbers.append(path)
        elif items and any(isinstance(item, str) for item in items):
            plain.append(path)
        elif all(map(maps_to_scores, values)) and names_rivals(path[-1]):
            objects.append(path)
    worded = [path for path in plain if not key_names.is_id(path[-1])]
    ids = [path for path in plain + numbers if key_names.is_id(path[-1])]
    # `text` goes before an id as the value, and the ids then run beside it.
    heads = objects + worded + [own for own in ids if not _heads_beside(own, worded, nodes)]
    others = [path for path in ids + numbers if path not in heads]
    return [
        JsonList(head, _parallel_lists(head, heads, others, nodes))
        for head in sorted(heads, key=list(fields).index)
    ]


def _describes_samples(path: KeyPath, items: Sequence[Any], sampled: Sequence[KeyPath]) -> bool:
    """Whether a list holds scores per step, or the grades, answers or endings of samples."""
    key = path[-1]
    if sample_keys.are_step_scores(key, items):
        return True
    if not any(other[:-1] == path[:-1] for other in sampled):
        return False
    is_plain = not any(isinstance(item, dict | list) for item in items)
    is_named = singular(key) in (*sample_keys.ANSWERS, *sample_keys.ENDINGS)
    return is_plain and (is_named or sample_keys.are_grades(key, items))


def hypothesis_lists(node: Node) -> list[JsonList]:
    found = lists_in([node], fields_of([node]))
    return [own for own in found if key_names.may_hold_hypotheses(own.path)]


def is_score(key: str, value: Any) -> bool:
    """Some programs write numbers as text. Whole ones, as "42", are scores only by their key."""
    if not isinstance(value, str):
        return is_number(value)
    text = value.strip().lower()
    if key_names.is_named_as_score(key):
        return text.lstrip("+-−.")[:1].isdigit() or text in _NO_SCORES
    return singular(key) not in _NEVER_WRITTEN_SCORES and bool(_FRACTION.fullmatch(text))


def are_scores(key: str, values: Sequence[Any]) -> bool:
    """Under a score's name, one number is enough, so that a slip among them is refused."""
    if key_names.is_named_as_score(key):
        return any(is_score(key, value) for value in values)
    others = [value for value in values if not is_score(key, value)]
    has_written = any(isinstance(value, str) and is_score(key, value) for value in values)
    return not others or (has_written and all(map(_could_be_score, others)))


def _could_be_score(value: Any) -> bool:
    return isinstance(value, str) and (value.isdecimal() or value.strip().lower() in _NO_SCORES)


def _is_pair(item: Any) -> bool:
    return isinstance(item, list) and sum(not is_number(part) for part in item) == 1 < len(item)


def names_rivals(key: str) -> bool:
    """`"intents": {"a": 0.9}` names rivals, and `"scores": {"lm": -3}` or `"timing"` do not."""
    if key_names.is_named_as_score(key):
        return False
    return singular(key) in key_names.LISTS or singular(key) != key_name(key)


def _heads_beside(path: KeyPath, heads: Sequence[KeyPath], nodes: Sequence[Node]) -> list[KeyPath]:
    """The lists that are mostly as long. A record in which they are not is then refused."""

    def is_as_long(head: KeyPath) -> bool:
        pairs = ((value_at(node, head), value_at(node, path)) for node in nodes)
        equal = [len(a) == len(b) for a, b in pairs if isinstance(a, list) and isinstance(b, list)]
        return sum(equal) * 2 >= len(equal) > 0

    return [head for head in heads if head[:-1] == path[:-1] and is_as_long(head)]


def _parallel_lists(
    head: KeyPath, heads: Sequence[KeyPath], others: Sequence[KeyPath], nodes: Sequence[Node]
) -> tuple[KeyPath, ...]:
    """`intent_scores` goes with `intents` alone, and `scores` with any list that is as long."""
    found = []
    for path in dict.fromkeys(others):
        named = [own for own in heads if key_name(path[-1]).startswith(singular(own[-1]))]
        owners = named or _heads_beside(path, heads, nodes)
        if not owners and len(heads) == 1 and singular(path[-1]) in ("score", "confidence"):
            owners = list(heads)
        are_counts = singular(path[-1]) in sample_keys.TOKENS[:-1]
        is_per_token = "token" in key_name(path[-1]) and not are_counts
        if head in owners and head[:-1] == path[:-1] and not is_per_token:
            found.append(path)
    return tuple(found)


def has_scores(nodes: Sequence[Node]) -> bool:
    return any(
        not math.isnan(key_names.summed_logprobs(node))
        or any(
            is_score(path[-1], value) and key_names.may_be_score(path)
            for path, value in key_names.key_paths(node)
        )
        for node in nodes
    )
