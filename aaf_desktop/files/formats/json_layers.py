"""Finding the layers, values and scores in nested JSON, by their shape and their usual names."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from aaf_desktop.files.formats import json_keys
from aaf_desktop.files.formats.json_keys import KeyPath, key_name, singular
from aaf_desktop.files.formats.json_lists import (
    Fields,
    JsonList,
    Node,
    are_scores,
    fields_of,
    has_scores,
    lists_in,
)
from aaf_desktop.model import limits
from aaf_desktop.model.errors import AafError, suggest
from aaf_desktop.model.words import keyword, listed

TOKEN_SUM: KeyPath = ("logprobs", "sum")
"""Stands for the sum of a hypothesis's token logprobs."""

_PLAIN_RIVALS = ("answer", "label", "response", "transcript", "translation")
_SAMPLED = 3000  # hypotheses of a layer that show its keys


@dataclass
class JsonLayer:
    """`source` is the list within a text's record, or within a hypothesis of the layer above.

    In a tree, `deeper` is the list in which a node has its children, with the same keys as itself.
    """

    name: str
    source: JsonList
    value: KeyPath
    description: KeyPath | None
    scores: dict[str, KeyPath]
    confidence: str | None
    label: KeyPath | None
    final: KeyPath | None
    below: list[JsonLayer] = field(default_factory=list)
    deeper: JsonList | None = None

    def __str__(self) -> str:
        scored = f"confidence {self.confidence}" if self.confidence else "no confidence"
        if self.confidence and self.scores[self.confidence] == TOKEN_SUM:
            scored = "confidence the sum of the tokens' logprobs"
        value = "" if self.value == ("value",) else f"value {'.'.join(self.value)}, "
        return f'"{self.source}" as {"a tree" if self.deeper else self.name} ({value}{scored})'


def all_layers(layers: Iterable[JsonLayer]) -> list[JsonLayer]:
    return [own for layer in layers for own in (layer, *all_layers(layer.below))]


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


class LayerFinder:
    """`given` holds the user's corrections: `layer`, and `value` or `confidence` of all layers
    or, as `passage.value`, of one."""

    def __init__(self, given: Mapping[str, str]) -> None:
        self._given = given
        self._wanted = [name.strip() for name in given.get("layer", "").split(",") if name.strip()]
        self._names: list[str] = []
        self._met: set[str] = set()
        self.passed_over: list[JsonList] = []
        self.keys: dict[str, None] = {}

    def layers(self, records: Sequence[Node]) -> list[JsonLayer]:
        found = self._below(records, fields_of(records), is_top=True)
        for name in self._wanted:
            if name not in self._met:
                cause = f'there is no list "{name}" in a record, or in a list that is named with it'
                raise AafError(cause, remedy=suggest(name, map(str, self.passed_over)))
        for name, key in self._given.items() if found else ():
            layer, _, own_field = name.rpartition(".")
            if layer and layer not in self._names:
                raise AafError(f'there is no layer "{layer}"', remedy=suggest(layer, self._names))
            if key and own_field in ("value", "confidence") and name not in self._met:
                raise AafError(f'no hypothesis has the key "{key}"', remedy=suggest(key, self.keys))
        return found

    def _below(self, nodes: Sequence[Node], fields: Fields, *, is_top: bool) -> list[JsonLayer]:
        lists = lists_in(nodes, fields)
        chosen = self._named_lists(lists) if self._wanted else _likeliest(lists, nodes, is_top)
        self.passed_over += [
            own
            for own in lists
            if own not in chosen and (self._wanted or json_keys.may_hold_hypotheses(own.path))
        ]
        if len(chosen) > 1 and not is_top:
            raise AafError(f"only one of {quoted_keys(chosen)} can be the layer below a hypothesis")
        return [self._layer(own, _items(own, nodes)) for own in chosen]

    def _named_lists(self, lists: Sequence[JsonList]) -> list[JsonList]:
        by_path = {own.path: own for own in lists}
        chosen = []
        for name in self._wanted:
            by_layer = (path for path in by_path if singular(path[-1]) == keyword(name))
            if path := named_key(by_path, name) or next(by_layer, None):
                self._met.add(name)
                chosen.append(by_path[path])
        return chosen

    def _layer(self, source: JsonList, nodes: list[Node]) -> JsonLayer:
        if len(self._names) == limits.LAYERS:
            raise AafError(f"the tree is deeper than the limit of {limits.LAYERS} layers")
        name = singular(source.path[-1]) or "result"
        name = f"{name} {len(self._names) + 1}" if name in self._names else name
        self._names.append(name)
        deeper = _children_list(source, nodes)
        nodes = _with_descendants(nodes, deeper) if deeper else nodes
        fields = fields_of(nodes)
        below = [] if deeper else self._below(nodes, fields, is_top=False)
        inner = [path for own in below for path in (own.source.path, *own.source.parallel)]
        keys = [path for path in plain_keys(fields) if not any(path[: len(p)] == p for p in inner)]
        self.keys |= dict.fromkeys(map(".".join, keys))
        value = self._corrected(name, "value", keys) or _value_key(name, source, keys, fields)
        label, final = usual_key(keys, json_keys.LABELS), usual_key(keys, json_keys.FINALS)
        scores = _score_keys([own for own in keys if own not in (value, label, final)], fields)
        has_tokens = not any("logprobs" in path for path in inner) and not all(
            math.isnan(json_keys.summed_logprobs(node)) for node in nodes
        )
        if has_tokens:
            scores = {"logprobs": TOKEN_SUM} | scores
        confidence = next(reversed(scores), None)
        if source.path[-1] == "choices" and has_tokens:
            confidence = "logprobs"
        if corrected := self._corrected(name, "confidence", keys):
            confidence = next((n for n in scores if scores[n] == corrected), corrected[-1])
            scores.setdefault(confidence, corrected)
        elif self._given.get(f"{keyword(name)}.confidence", self._given.get("confidence")) == "":
            confidence = None
        ids = [path for path in keys if json_keys.is_id(path[-1]) and path != value]
        description = usual_key(keys, ["description"]) or next(iter(ids), None)
        return JsonLayer(
            name, source, value, description, scores, confidence, label, final, below, deeper
        )

    def _corrected(self, layer: str, own_field: str, keys: Sequence[KeyPath]) -> KeyPath | None:
        """A correction that names no layer holds for each layer that has the key."""
        found = None
        for name in (own_field, f"{keyword(layer)}.{own_field}"):
            if self._given.get(name) and (path := named_key(keys, self._given[name])):
                self._met.add(name)
                found = path
        return found


def _items(source: JsonList, nodes: Sequence[Node]) -> list[Node]:
    """Some of every record's, so that a rare key is seen. Faults are left to the reading."""
    items: list[Node] = []
    for node in nodes:
        try:
            items += source.items(node)
        except AafError:
            items += JsonList(source.path).items(node)
    return items[:: 1 + len(items) // _SAMPLED]


def _likeliest(lists: Sequence[JsonList], nodes: Sequence[Node], is_top: bool) -> list[JsonList]:
    """Scores speak most for a list, then a usual name. It takes one of them below the top."""
    merits = {
        own: _merit(own, _items(own, nodes))
        for own in lists
        if json_keys.may_hold_hypotheses(own.path)
    }
    best = max(merits.values(), default=0)
    chosen = [own for own, merit in merits.items() if merit == best and (best or is_top)]
    if len(chosen) > 1:
        both = ", or name several with commas" if is_top else ""
        raise AafError(
            f"the hypotheses could be in {quoted_keys(chosen)}",
            remedy=f"Say which: --column layer={chosen[0]}{both}."
            if is_top
            else "Name the list of each layer: --column layer=KEY,KEY.",
        )
    return chosen


def _merit(source: JsonList, items: Sequence[Node]) -> int:
    name = source.path[-1]
    keys = {key_name(key) for item in items[:100] for key in item}
    if keys & {"word", "token"} and keys.isdisjoint(json_keys.VALUES):
        return 0
    if has_scores(items[:100]) or key_name(name) in json_keys.CHILDREN:
        return 3
    if singular(name) in json_keys.LISTS or singular(name).rpartition("_")[2] in json_keys.LISTS:
        return 2
    is_plain = all(item.keys() == {"value"} for item in items)
    has_value = usual_key(plain_keys(fields_of(items[:100])), json_keys.VALUES)
    return 1 if (has_value and not is_plain) or singular(name) in _PLAIN_RIVALS else 0


def _children_list(source: JsonList, nodes: Sequence[Node]) -> JsonList | None:
    for key in dict.fromkeys(key for node in nodes for key in node):
        is_named = key == source.path[-1] or key_name(key) in json_keys.CHILDREN
        if is_named and any(isinstance(node.get(key), list) for node in nodes):
            return JsonList((key,))
    return None


def _with_descendants(nodes: list[Node], deeper: JsonList) -> list[Node]:
    found: list[Node] = []
    for _ in range(limits.LAYERS):
        found += nodes
        nodes = _items(deeper, nodes)
    return found


def _value_key(layer: str, source: JsonList, keys: Sequence[KeyPath], fields: Fields) -> KeyPath:
    """A number under "value" is more often a search's estimate than the hypothesis."""
    worded = [path for path in keys if any(isinstance(value, str) for value in fields[path])]
    named = [path for path in keys if path in worded or key_name(path[-1]) != "value"]
    usual = usual_key(named, ["text", layer, *json_keys.VALUES])
    ids = [path for path in keys if json_keys.is_id(path[-1])]
    others = [
        path
        for path in worded
        if path not in ids
        and key_name(path[-1]) not in ("role", "finish_reason", "description")
        and not are_scores(path[-1], fields[path])
    ]
    if found := usual or usual_key(others, ["name", "query", "title"]):
        return found
    candidates = others or ids or [path for path in keys if path == ("value",)]
    if len(candidates) == 1:
        return candidates[0]
    raise AafError(
        f'it is unclear which key in "{source}" holds the value '
        f"(found: {quoted_keys(candidates or keys)})",
        remedy=f"Say which: --column {keyword(layer)}.value=KEY.",
    )


def _score_keys(keys: Sequence[KeyPath], fields: Fields) -> dict[str, KeyPath]:
    scores: dict[str, KeyPath] = {}
    for path in filter(json_keys.may_be_score, keys):
        if are_scores(path[-1], fields[path]):
            name = key_name(path[-1])
            scores["_".join(map(key_name, path)) if name in scores else name] = path
    return scores
