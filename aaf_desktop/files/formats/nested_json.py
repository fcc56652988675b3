"""Any JSON or JSON Lines with a record per text, and lists of hypotheses within it."""

from __future__ import annotations

import logging
import math
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain, islice
from pathlib import Path

from aaf_desktop.files.classes import parse_label, parse_yes_or_no
from aaf_desktop.files.formats import json_keys
from aaf_desktop.files.formats.fields import OTHER_NAMES, REFERENCE_NAMES, is_cost
from aaf_desktop.files.formats.json_keys import KeyPath, key_name, singular, value_at
from aaf_desktop.files.formats.json_layers import (
    TOKEN_SUM,
    JsonLayer,
    LayerFinder,
    all_layers,
    named_key,
    plain_keys,
    quoted_keys,
    usual_key,
)
from aaf_desktop.files.formats.json_lists import (
    Fields,
    JsonList,
    Node,
    fields_of,
    hypothesis_lists,
    lists_in,
)
from aaf_desktop.files.formats.json_records import OWN_KEY, PlacedRecord, json_records
from aaf_desktop.files.formats.record import ColumnChoices, Format, ReadOptions, UnknownFormat
from aaf_desktop.files.json_items import (
    begins_as_json,
    first_document,
    first_documents,
)
from aaf_desktop.files.judgments_file import FROM_COLUMN
from aaf_desktop.files.tables import cell_text, parse_number
from aaf_desktop.files.text import suffix_of
from aaf_desktop.model import limits
from aaf_desktop.model.errors import AafError, at_place, suggest
from aaf_desktop.model.progress import Progress
from aaf_desktop.model.references import References
from aaf_desktop.model.rows import HypothesisRows, RowCollector
from aaf_desktop.model.run import Scale
from aaf_desktop.model.words import counted, keyword, listed

_FIELDS = ("text_id", "text", "layer", "value", "confidence")
_SAMPLED = 1000  # records that show the file's keys
_log = logging.getLogger(__name__)


def _recognise(path: Path, start: str) -> bool:
    """Any JSON but our table, whose objects are single hypotheses."""
    document = first_document(start)
    first = document[0] if isinstance(document, list) and document else document
    if not isinstance(first, dict):
        return begins_as_json(start) or (suffix_of(path) == ".json" and start.lstrip()[:1] == "[")
    if not first or {"layer", "value"} <= set(map(key_name, first)):
        return False
    inner = [key for key, value in first.items() if isinstance(value, dict | list)]
    names = {key_name(key) for key in first if key not in inner}
    lists = hypothesis_lists(first)
    is_scored = "layer" in names or any(map(json_keys.is_named_as_score, names))
    if names.isdisjoint(["value", *OTHER_NAMES["value"]]):
        is_one_object = suffix_of(path) == ".json" and first_documents(start, 2) == [first]
        return bool(lists) or is_one_object or (bool(inner) and not is_scored)
    # Beside what could be a row's value, only a list that is clearly of hypotheses counts.
    keys = [*(key for key in inner if first[key] == []), *(own.path[-1] for own in lists)]
    usual = [
        *json_keys.LISTS,
        *map(singular, json_keys.CHILDREN),
        *(() if is_scored else ["input"]),
    ]
    return any(own.parallel for own in lists) or any(singular(key) in usual for key in keys)


@dataclass(frozen=True)
class _TextKeys:
    """Where a record has what it says about the whole text."""

    id: KeyPath | None
    words: KeyPath | None
    references: KeyPath | None
    columns: Mapping[str, KeyPath]

    def __str__(self) -> str:
        roles = {"id": self.id, "text": self.words, "references": self.references}
        found = [f'"{".".join(path)}" as the {role}' for role, path in roles.items() if path]
        if self.id == (OWN_KEY,):
            found[0] = "the keys as the ids"
        return ", ".join(found if self.id else ["the records as the texts 1, 2, …", *found])


def _text_keys(fields: Fields, layers: Sequence[JsonLayer], given: Mapping[str, str]) -> _TextKeys:
    lists = [path for own in layers for path in (own.source.path, *own.source.parallel)]
    keys = [path for path in plain_keys(fields) if not any(path[: len(p)] == p for p in lists)]
    ids = [path for path in keys if len(path) == 1 and json_keys.is_id(path[0])]
    distinct = [path for path in keys if len(set(fields[path])) == len(fields[path])]
    found = {
        "text_id": usual_key(distinct, [OWN_KEY, *json_keys.TEXT_IDS])
        or usual_key(keys, json_keys.TEXT_IDS)
        or next((path for path in ids if path in distinct), None),
        "text": usual_key(keys, json_keys.TEXT_WORDS),
    }
    if found["text_id"] is None:
        found["text_id"] = usual_key(distinct, ["utt", "audio", "file", "path"])
    for name in found.keys() & given.keys():
        found[name] = named_key(keys, given[name]) if given[name] else None
        if given[name] and not found[name]:
            remedy = suggest(given[name], map(".".join, keys))
            raise AafError(f'no record has the key "{given[name]}"', remedy=remedy)
    # Which of several layers they belong to is for `--references` to find.
    own = [path for path in fields if len(path) == 1 and path not in lists]
    references = usual_key(own, REFERENCE_NAMES) if len(all_layers(layers)) == 1 else None
    taken = [path for path in (*found.values(), references) if path and path != ("audio",)]
    described = [path for path in keys if path not in taken and len(path) <= 2]
    columns = {key_name(path[-1]): path for path in sorted(described, key=len, reverse=True)}
    return _TextKeys(found["text_id"], found["text"], references, columns)


def _corrections(options: ReadOptions) -> dict[str, str]:
    given = {keyword(name): key.strip() for name, key in options.columns.items()}
    for name in given:
        if name not in _FIELDS and not name.endswith((".value", ".confidence")):
            remedy = suggest(name, [*_FIELDS, "LAYER.value", "LAYER.confidence"])
            raise AafError(f'nested JSON has no field "{name}"', remedy=remedy)
    return given


def nested_rows(
    records: Iterable[PlacedRecord],
    options: ReadOptions,
    progress: Progress,
    *,
    says_choices: bool = True,
) -> HypothesisRows:
    """The first records show the keys, and all are then read by them."""
    given, later = _corrections(options), iter(records)
    first = list(islice(later, _SAMPLED))
    sample = [record for _, record in first]
    finder, fields = LayerFinder(given), fields_of(sample)
    layers = finder.layers(sample)
    if not layers:
        keys = quoted_keys(path for path in fields if len(path) == 1)
        raise UnknownFormat(
            f"this JSON is neither a run nor lists of hypotheses (its keys: {keys})"
        )
    keys_of_text = _text_keys(fields, layers, given)
    reader = _RecordReader(keys_of_text, layers)
    for number, (place, record) in enumerate(chain(first, later), 1):
        with at_place(place):
            reader.add(record, number, place)
        if number % 200 == 0:
            progress(f"Reading: {counted(number, 'text')}")
    rows = reader.finish()
    if says_choices:
        chosen = ", ".join(map(str, [keys_of_text, *all_layers(layers)]))
        unused = f", but not {quoted_keys(finder.passed_over)}" if finder.passed_over else ""
        _log.warning("Read %s%s; --column FIELD=KEY changes that.", chosen, unused)
    return rows


class _RecordReader:
    def __init__(self, keys: _TextKeys, layers: Sequence[JsonLayer]) -> None:
        self._keys, self._layers = keys, layers
        self._is_tree = any(layer.deeper for layer in all_layers(layers))
        self._found = RowCollector()
        self._places: dict[str, str] = {}
        self._references: dict[str, dict[str, float]] = {}
        self._empty: list[str] = []

    def add(self, record: Node, number: int, place: str) -> None:
        keys = self._keys
        text_id = cell_text(value_at(record, keys.id)) if keys.id else str(number)
        if not text_id:
            raise AafError(f'the record has no "{".".join(keys.id or ())}"')
        if text_id in self._places:
            raise AafError(
                f'the id "{text_id}" was given in {self._places[text_id]} already',
                remedy="Name another key with --column text_id=KEY, or none to number the texts.",
            )
        self._places[text_id] = place
        columns = {name: cell_text(value_at(record, path)) for name, path in keys.columns.items()}
        self._found.describe(text_id, cell_text(value_at(record, keys.words)), columns)
        if not sum(self._add_list(text_id, own, own.source, record) for own in self._layers):
            self._empty.append(text_id)
        elif (given := value_at(record, keys.references)) is not None:
            several = given if isinstance(given, list) else [given]
            self._references[text_id] = dict.fromkeys(map(cell_text, several), 1.0)

    def _add_list(
        self,
        text_id: str,
        layer: JsonLayer,
        source: JsonList,
        node: Node,
        parent: int = -1,
        depth: int = 0,
    ) -> int:
        items = source.items(node)
        if items and depth == limits.LAYERS:
            raise AafError(f"the tree is deeper than the limit of {limits.LAYERS} layers")
        for item in items:
            row = self._add_hypothesis(text_id, layer, item, parent)
            for own in layer.below:
                self._add_list(text_id, own, own.source, item, row, depth + 1)
            if layer.deeper:
                self._add_list(text_id, layer, layer.deeper, item, row, depth + 1)
        return len(items)

    def _add_hypothesis(self, text_id: str, layer: JsonLayer, item: Node, parent: int) -> int:
        if not isinstance(holder := value_at(item, layer.value[:-1]), dict) or (
            layer.value[-1] not in holder
        ):
            cause = f'a hypothesis in "{layer.source}" has no "{".".join(layer.value)}"'
            raise AafError(f"{cause} (found: {quoted_keys((key,) for key in item)})")
        numbers = {name: _score(item, path) for name, path in layer.scores.items()}
        confidence = numbers[layer.confidence] if layer.confidence else math.nan
        # The scale negates a layer's costs, but the depths of a tree have no declared scale.
        if self._is_tree and is_cost(layer.confidence or ""):
            confidence = -confidence
        is_kept = len(numbers) > 1 or not layer.confidence
        label, final = (cell_text(value_at(item, path)) for path in (layer.label, layer.final))
        return self._found.add(
            text_id,
            None if self._is_tree else layer.name,
            cell_text(holder[layer.value[-1]]),
            confidence,
            parent=parent,
            scores={n: -v if is_cost(n) else v for n, v in numbers.items()} if is_kept else None,
            description=cell_text(value_at(item, layer.description)),
            final=parse_yes_or_no(final) > 0 if final else None,
            label=parse_label(label) if label else None,
        )

    def finish(self) -> HypothesisRows:
        scales = {layer.name: _scale(layer.confidence) for layer in all_layers(self._layers)}
        rows = self._found.finish(scales)
        if self._empty:
            texts = counted(len(self._empty), "text has", "texts have")
            _log.warning("%s no hypotheses, and so no run: %s.", texts, listed(self._empty))
        references = {list(rows.layers)[-1]: self._references} if self._references else {}
        return replace(
            rows,
            references=References(references),
            origin=FROM_COLUMN,
            ids_are_numbered=self._keys.id is None,
        )


def _score(item: Node, path: KeyPath) -> float:
    if path == TOKEN_SUM:
        return json_keys.summed_logprobs(item)
    given = value_at(item, path)
    if isinstance(given, float):
        return given
    try:
        return parse_number(cell_text(given))
    except AafError as error:
        error.cause = f'in "{".".join(path)}", {error.cause}'
        raise


def _scale(confidence: str | None) -> Scale | None:
    if confidence and is_cost(confidence):
        return "cost"
    return "log-probability" if "logprob" in (confidence or "").replace("_", "") else None


def _read(path: Path, options: ReadOptions, progress: Progress) -> HypothesisRows:
    return nested_rows(json_records(path), options, progress)


def key_choices(path: Path, options: ReadOptions) -> ColumnChoices:
    """Every key down to the third layer, since the right list may not have been found."""
    names: dict[str, None] = {}
    nodes = [record for _, record in islice(json_records(path), 20)]
    for _ in range(4):
        fields = fields_of(nodes)
        lists = lists_in(nodes, fields)
        names |= dict.fromkeys([*map(".".join, plain_keys(fields)), *map(str, lists)])
        above, nodes = nodes, []
        for own in (own for own in lists if json_keys.may_hold_hypotheses(own.path)):
            with suppress(AafError):
                nodes += [item for node in above[:20] for item in own.items(node)]
    return ColumnChoices(list(names)[:200], dict.fromkeys(_FIELDS))


FORMAT = Format(
    "json", "JSON with nested lists of hypotheses", _recognise, _read, key_choices, can_be_cut=True
)
