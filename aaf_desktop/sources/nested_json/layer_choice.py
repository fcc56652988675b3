"""Finding the layers, values and scores in nested JSON, by their shape and their usual names."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import reduce
from itertools import chain

from aaf_desktop.basics import limits
from aaf_desktop.basics.errors import AafError, suggest
from aaf_desktop.basics.words import keyword
from aaf_desktop.sources.fields import SAMPLE_NAMES, one_of
from aaf_desktop.sources.given_ranks import overall_score
from aaf_desktop.sources.json_paths import is_expression, names_in, path_name, path_to_key
from aaf_desktop.sources.nested_json import key_names, sample_keys
from aaf_desktop.sources.nested_json.candidates import (
    children_list,
    likeliest_lists,
    refuse_ties,
    sampled_items,
)
from aaf_desktop.sources.nested_json.key_names import KeyPath, key_name, singular
from aaf_desktop.sources.nested_json.lists import (
    Fields,
    JsonList,
    Node,
    are_scores,
    fields_of,
    lists_in,
    named_key,
    plain_keys,
    quoted_keys,
    usual_key,
)
from aaf_desktop.sources.nested_json.named_paths import located

TOKEN_SUM: KeyPath = ("logprobs", "sum")
"""Stands for the sum of a hypothesis's token logprobs."""

LAYER_FIELDS = ("value", "confidence", "rank", "correct", "answer", "tokens")


@dataclass
class JsonLayer:
    """`source` is the list within a text's record, or within a hypothesis of the layer above.

    In a tree, `deeper` is the list in which a node has its children, with the same keys as itself.
    Unless it `is_settled`, only the numbers can show which score is the confidence.
    A layer that `is_drawn` holds samples, which have named scores and no confidence.
    """

    name: str
    source: JsonList
    value: KeyPath
    description: KeyPath | None
    scores: dict[str, KeyPath]
    step_scores: dict[str, KeyPath]
    confidence: str | None
    label: KeyPath | None
    final: KeyPath | None
    rank: KeyPath | None
    answer: KeyPath | None
    tokens: KeyPath | None
    ending: KeyPath | None
    is_drawn: bool
    is_settled: bool
    below: list[JsonLayer] = field(default_factory=list)
    deeper: JsonList | None = None

    def __str__(self) -> str:
        scored = f"confidence {self.confidence}" if self.confidence else "no confidence"
        if self.confidence and self.scores[self.confidence] == TOKEN_SUM:
            scored = "confidence the sum of the tokens' logprobs"
        if self.is_drawn:
            roles = {"answers": self.answer, "grades": self.label}
            named = [f"{role} {'.'.join(path)}" for role, path in roles.items() if path]
            scored = ", ".join(["samples", *named])
        value = "" if self.value == ("value",) else f"value {'.'.join(self.value)}, "
        return f'"{self.source}" as {"a tree" if self.deeper else self.name} ({value}{scored})'

    def paths(self, fields: Fields) -> dict[str, str]:
        """From the record, whose `fields` these are, to the keys that are certain."""
        confidence = self.scores.get(self.confidence or "") if self.is_settled else None
        keys = {"value": self.value, "answer": self.answer, "correct": self.label}
        keys |= {"tokens": self.tokens, "rank": self.rank, "confidence": confidence}
        beside = {path[-1:]: path for path in self.source.parallel}
        lists = [items for items in fields.get(self.source.path, ()) if isinstance(items, list)]
        has_objects = any(isinstance(item, dict) for items in lists for item in items)
        start, paths = reduce(path_to_key, self.source.path, ""), {}
        for name, key in keys.items():
            if key and key in beside:
                paths[name] = reduce(path_to_key, beside[key], "")
            elif key and has_objects and key != TOKEN_SUM:
                paths[name] = reduce(path_to_key, key, f"{start}[]")
            elif name == "value":
                paths[name] = start
        return paths


def all_layers(layers: Iterable[JsonLayer]) -> list[JsonLayer]:
    return [own for layer in layers for own in (layer, *all_layers(layer.below))]


class LayerFinder:
    """`given` holds the user's corrections: `layer`, and each of the `LAYER_FIELDS` for all
    layers or, as `passage.value`, for one. `scales` are those that the user has declared."""

    def __init__(self, given: Mapping[str, str], scales: Mapping[str, str | None]) -> None:
        self._declared = {keyword(x): keyword(to or "") == "sample" for x, to in scales.items()}
        self._given = dict(given)
        self._wanted = [name.strip() for name in given.get("layer", "").split(",") if name.strip()]
        self._names: list[str] = []
        self._met: set[str] = set()
        self.passed_over: list[JsonList] = []
        self.keys: dict[str, None] = {}

    def layers(self, records: Sequence[Node], fields: Fields) -> list[JsonLayer]:
        lists = [candidate.path for candidate in self._lists(records, fields)]
        if not self._wanted and named_key(lists, self._given.get("value") or "."):
            self._wanted = [self._given.pop("value")]
        layers = self._below(records, fields, above=())
        for name in self._wanted:
            if name not in self._met:
                cause = f'there is no list "{name}" in a record, or in a list that is named with it'
                raise AafError(cause, remedy=suggest(name, map(str, self.passed_over)))
        for name, key in self._given.items() if layers else ():
            layer, _, field_name = name.rpartition(".")
            if layer and layer not in self._names:
                raise AafError(f'there is no layer "{layer}"', remedy=suggest(layer, self._names))
            if key and field_name in LAYER_FIELDS and name not in self._met:
                remedy = suggest(key, self.keys)
                if field_name == "correct" and named_key(fields, key):
                    remedy = f"If it is the right value, give {one_of('reference', [key])}."
                raise AafError(f'no hypothesis has the key "{key}"', remedy=remedy)
        return layers

    def _lists(self, nodes: Sequence[Node], fields: Fields) -> list[JsonList]:
        """A list that the user names as the grades, say, runs beside the hypotheses."""
        marks = [
            named_key(fields, key.removesuffix("[]"))
            for name, key in self._given.items()
            if key and name.rpartition(".")[2] in LAYER_FIELDS[1:]
        ]
        return lists_in(nodes, fields, beside=list(filter(None, marks)))

    def _below(
        self, nodes: Sequence[Node], fields: Fields, *, above: Sequence[JsonList]
    ) -> list[JsonLayer]:
        lists = self._lists(nodes, fields)
        chosen = self._named_lists(lists) if self._wanted else likeliest_lists(lists, nodes, above)
        if not self._wanted:
            refuse_ties(chosen, nodes, above)
        self.passed_over += [
            candidate
            for candidate in lists
            if candidate not in chosen
            and (self._wanted or key_names.may_hold_hypotheses(candidate.path))
        ]
        if len(chosen) > 1 and above:
            raise AafError(f"only one of {quoted_keys(chosen)} can be the layer below a hypothesis")
        return [self._layer(source, nodes, above) for source in chosen]

    def _named_lists(self, lists: Sequence[JsonList]) -> list[JsonList]:
        by_path = {own.path: own for own in lists}
        chosen = []
        for name in self._wanted:
            by_layer = (path for path in by_path if singular(path[-1]) == keyword(name))
            if path := named_key(by_path, name) or next(by_layer, None):
                self._met.add(name)
                chosen.append(by_path[path])
        return chosen

    def _layer(
        self, source: JsonList, holders: Sequence[Node], above: Sequence[JsonList]
    ) -> JsonLayer:
        if len(self._names) == limits.LAYERS:
            raise AafError(f"the tree is deeper than the limit of {limits.LAYERS} layers")
        name = singular(source.path[-1]) or "result"
        name = f"{name} {len(self._names) + 1}" if name in self._names else name
        self._names.append(name)
        nodes = sampled_items(source, holders)
        deeper = children_list(source, nodes)
        below = [] if deeper else self._below(nodes, fields_of(nodes), above=[*above, source])
        said = self._corrections_of(name)
        for correction, path in said.items():
            if is_expression(path) or "." in path:
                lists = [layer.source for layer in below]
                source, said[correction] = located(path, [*above, source], holders, lists)
                said[correction] = said[correction] or path
        if source.within or source.beside:
            nodes = sampled_items(source, holders)
            deeper = deeper and replace(deeper, within=source.within)
        nodes = _with_descendants(nodes, deeper) if deeper else nodes
        inner = [path for own in below for path in (own.source.path, *own.source.parallel)]
        fields = {
            path: values
            for path, values in fields_of(nodes).items()
            if not any(path[: len(start)] == start for start in inner)
        }
        has_tokens = not any("logprobs" in path for path in inner) and not all(
            math.isnan(key_names.summed_logprobs(node)) for node in nodes
        )
        self.keys |= dict.fromkeys(map(".".join, plain_keys(fields)))
        is_drawn = not deeper and _holds_samples(source, fields, is_first=not above)
        layer = self._keyed(name, source, fields, said, has_tokens=has_tokens, is_drawn=is_drawn)
        return replace(layer, below=below, deeper=deeper)

    def _corrections_of(self, layer: str) -> dict[str, str]:
        """A correction that names no layer holds for each layer that has the key."""
        names = [*LAYER_FIELDS, *(f"{keyword(layer)}.{name}" for name in LAYER_FIELDS)]
        return {name: self._given[name] for name in names if name in self._given}

    def _keyed(
        self,
        name: str,
        source: JsonList,
        fields: Fields,
        said: Mapping[str, str],
        *,
        has_tokens: bool,
        is_drawn: bool,
    ) -> JsonLayer:
        """The layer with the key of each field."""
        keys = plain_keys(fields)

        def key_of(
            field_name: str, usual: KeyPath | None, among: Sequence[KeyPath] = keys
        ) -> KeyPath | None:
            for correction, key in said.items():
                if correction.rpartition(".")[2] != field_name:
                    continue
                if not key:
                    usual = None
                elif path := named_key(among, key):
                    self._met.add(correction)
                    usual = path
            return usual

        rank = key_of("rank", usual_key(keys, key_names.RANKS))
        is_drawn = self._declared.get(keyword(name), is_drawn and not rank)
        of_samples = keys if is_drawn else []
        grades = (path for path in of_samples if sample_keys.are_grades(path[-1], fields[path]))
        label = key_of("correct", usual_key(keys, key_names.LABELS) or next(grades, None))
        final = usual_key(keys, key_names.FINALS)
        unmarked = [path for path in keys if path not in (rank, label, final)]
        value = key_of("value", None) or (
            (is_drawn and usual_key(unmarked, sample_keys.VALUES))
            or _value_key(name, source, unmarked, fields)
        )
        others = [path for path in of_samples if path != value]
        answer = key_of("answer", sample_keys.first_key(others, sample_keys.ANSWERS))
        counts = [path for path in others if all(type(x) is int for x in fields[path])]
        tokens = key_of("tokens", sample_keys.first_key(counts, sample_keys.TOKENS))
        # What a grade is computed from would, as a score, let a rating know the truth.
        gold = [names_in(path) for path in source.within if (path_name(path),) == label]
        free = [
            x for x in unmarked if x not in (value, answer, tokens) and x[-1] not in chain(*gold)
        ]
        scores = _score_keys(free, fields)
        if has_tokens:
            scores = {"logprobs": TOKEN_SUM} | scores
        steps = sample_keys.step_score_keys(fields)
        by_name = overall_score(sorted(scores, key=lambda score: len(scores[score])))
        if not by_name and source.path[-1] == "choices" and has_tokens:
            by_name = "logprobs"
        usual = scores[by_name or [*scores][-1]] if scores else None
        numbers = [path for path in fields if path in keys or _are_lists(fields[path])]
        confidence = None
        if path := key_of("confidence", usual, numbers):
            confidence = next((score for score in scores if scores[score] == path), path[-1])
            if path not in keys and path != TOKEN_SUM:
                steps[confidence := key_name(confidence)] = path
            scores.setdefault(confidence, path)
        is_said = key_of("confidence", None, numbers) is not None
        ids = [path for path in keys if key_names.is_id(path[-1]) and path != value]
        return JsonLayer(
            name=name,
            source=source,
            value=value,
            description=usual_key(keys, ["description"]) or next(iter(ids), None),
            scores=scores,
            step_scores=steps,
            confidence=None if is_drawn else confidence,
            label=label,
            final=final,
            rank=rank,
            answer=answer,
            tokens=tokens,
            ending=sample_keys.first_key(others, sample_keys.ENDINGS),
            is_drawn=is_drawn,
            is_settled=is_drawn or bool(by_name) or is_said or not confidence or len(scores) == 1,
        )


def _are_lists(values: Sequence[object]) -> bool:
    return all(isinstance(value, list) for value in values)


def _holds_samples(source: JsonList, fields: Fields, *, is_first: bool) -> bool:
    """By the list's key, by its values' key, or as a chat's choices.

    At the end of a pipeline, the choices keep their confidences, which its paths are rated by.
    """
    worded = [path for path in fields if isinstance(fields[path][0], str)]
    has_samples = usual_key(worded, SAMPLE_NAMES) and not usual_key(worded, ["text", "value"])
    is_chat = source.path[-1] == "choices" and fields.keys() & {("message",), ("finish_reason",)}
    return sample_keys.names_samples(source.path[-1]) or bool(has_samples or (is_chat and is_first))


def _with_descendants(nodes: list[Node], deeper: JsonList) -> list[Node]:
    found: list[Node] = []
    for _ in range(limits.LAYERS):
        found += nodes
        nodes = sampled_items(deeper, nodes)
    return found


def _value_key(layer: str, source: JsonList, keys: Sequence[KeyPath], fields: Fields) -> KeyPath:
    """A number under "value" is more often a search's estimate than the hypothesis."""
    worded = [path for path in keys if any(isinstance(value, str) for value in fields[path])]
    named = [path for path in keys if path in worded or key_name(path[-1]) != "value"]
    usual = usual_key(named, ["text", layer, *key_names.VALUES])
    ids = [path for path in keys if key_names.is_id(path[-1])]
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
    options = one_of(f"{keyword(layer)}.value", map(".".join, candidates or keys))
    raise AafError(
        f'it is unclear which key in "{source}" holds the value '
        f"(found: {quoted_keys(candidates or keys)})",
        remedy=f"Say which: {options}.",
    )


def _score_keys(keys: Sequence[KeyPath], fields: Fields) -> dict[str, KeyPath]:
    scores: dict[str, KeyPath] = {}
    for path in filter(key_names.may_be_score, keys):
        if are_scores(path[-1], fields[path]):
            name = key_name(path[-1])
            scores["_".join(map(key_name, path)) if name in scores else name] = path
    return scores
