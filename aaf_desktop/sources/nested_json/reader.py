"""Any JSON or JSON Lines with a record per text, and lists of hypotheses within it."""

from __future__ import annotations

import logging
import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial, reduce
from itertools import islice
from pathlib import Path

import numpy as np

from aaf_desktop.basics import limits
from aaf_desktop.basics.errors import AafError, at_place, suggest
from aaf_desktop.basics.progress import Progress
from aaf_desktop.basics.words import counted, keyword
from aaf_desktop.files.tables.class_names import parse_label, parse_yes_or_no
from aaf_desktop.files.tables.table_files import cell_text, parse_number
from aaf_desktop.sources.fields import (
    OWN_REFERENCES,
    REFERENCE_NAMES,
    is_cost,
)
from aaf_desktop.sources.given_ranks import settled_confidence
from aaf_desktop.sources.json_paths import path_to_key
from aaf_desktop.sources.nested_json import key_names, sample_keys
from aaf_desktop.sources.nested_json.key_names import KeyPath, key_name, value_at
from aaf_desktop.sources.nested_json.layer_choice import (
    LAYER_FIELDS,
    TOKEN_SUM,
    JsonLayer,
    LayerFinder,
    all_layers,
)
from aaf_desktop.sources.nested_json.lists import (
    Fields,
    JsonList,
    Node,
    fields_of,
    lists_in,
    named_key,
    plain_keys,
    quoted_keys,
    usual_key,
)
from aaf_desktop.sources.nested_json.named_paths import TEXT_FIELDS, as_keys
from aaf_desktop.sources.nested_json.recognition import has_nested_lists
from aaf_desktop.sources.nested_json.records import OWN_KEY, PlacedRecord, json_records
from aaf_desktop.sources.nested_json.shapes import KnownKeys
from aaf_desktop.sources.source_format import ColumnChoices, Format, ReadOptions, UnknownFormat
from aaf_desktop.stores.gold.judgments_file import FROM_COLUMN
from aaf_desktop.trees.gold.references import References
from aaf_desktop.trees.hypothesis import Scale
from aaf_desktop.trees.hypothesis_rows import HypothesisRows, RowCollector, check_text_count

_FIELDS = (*TEXT_FIELDS, "layer", *LAYER_FIELDS, "records")
_SAMPLED = 1000  # records that show the file's keys
_log = logging.getLogger(__name__)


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


def _named_reference(fields: Fields, given: Mapping[str, str]) -> KeyPath | None:
    return named_key(fields, given["reference"]) if given.get("reference") else None


def _text_keys(
    fields: Fields, layers: Sequence[JsonLayer], given: Mapping[str, str], reference: KeyPath | None
) -> _TextKeys:
    lists = [path for own in layers for path in (own.source.path, *own.source.parallel)]
    keys = [path for path in plain_keys(fields) if not any(path[: len(p)] == p for p in lists)]
    keys = [path for path in keys if path != reference]
    ids = [path for path in keys if len(path) == 1 and key_names.is_id(path[0])]
    distinct = [path for path in keys if len(set(fields[path])) == len(fields[path])]
    found = {
        "text_id": usual_key(distinct, [OWN_KEY, *key_names.TEXT_IDS])
        or usual_key(keys, key_names.TEXT_IDS)
        or next((path for path in ids if path in distinct), None),
        "text": usual_key(keys, key_names.TEXT_WORDS),
    }
    if found["text_id"] is None:
        found["text_id"] = usual_key(distinct, ["utt", "audio", "file", "path"])
    for name in found.keys() & given.keys():
        found[name] = named_key(keys, given[name]) if given[name] else None
    # Which of several layers they belong to is for `--references` to find.
    unused = [path for path in fields if len(path) == 1 and path not in lists]
    references = None
    if len(all_layers(layers)) == 1:
        answers = [path for path in unused if path in keys and layers[0].is_drawn]
        references = usual_key(unused, REFERENCE_NAMES) or usual_key(
            answers, sample_keys.REFERENCES
        )
    if "reference" in given:
        references = reference
    taken = [path for path in (*found.values(), references) if path and path != ("audio",)]
    described = [path for path in keys if path not in taken and len(path) <= 2]
    columns = {key_name(path[-1]): path for path in sorted(described, key=len, reverse=True)}
    return _TextKeys(found["text_id"], found["text"], references, columns)


def _corrections(options: ReadOptions) -> dict[str, str]:
    given = {keyword(name): key.strip() for name, key in options.columns.items()}
    for name in given:
        if name not in _FIELDS and name.rpartition(".")[2] not in LAYER_FIELDS:
            remedy = suggest(name, [*_FIELDS, "LAYER.value", "LAYER.confidence"])
            raise AafError(f'nested JSON has no field "{name}"', remedy=remedy)
    return given


def nested_rows(
    records: Callable[[], Iterable[PlacedRecord]],
    options: ReadOptions,
    progress: Progress,
    *,
    says_choices: bool = True,
) -> HypothesisRows:
    """The first records show the keys. If later ones have further keys, all are read again."""
    given, completed = as_keys(_corrections(options))

    def completed_records() -> Iterator[PlacedRecord]:
        return ((place, completed(record)) for place, record in records())

    known, later = KnownKeys(), completed_records()
    first = list(islice(later, _SAMPLED))
    sample = [record for _, record in first]
    for record in sample:
        known.learns_from(record)
    further: list[Node] = []

    def until_further_keys() -> Iterator[PlacedRecord]:
        yield from first
        for number, (place, record) in enumerate(later, len(first) + 1):
            check_text_count(number)
            if known.learns_from(record):
                further.append(record)
            if not further:
                yield place, record
            elif number % 200 == 0:
                progress(f"Looking for keys: {counted(number, 'text')}")

    try:
        reader = _RecordReader(sample, given, options)
    except AafError:  # a key that the user has named may be among the later ones
        further = [record for _, record in later if known.learns_from(record)]
        if not further:
            raise
    else:
        reader.read(until_further_keys(), progress)
    if further:
        reader = _RecordReader(sample + further, given, options)
        reader.read(completed_records(), progress)
    rows = reader.finish()
    if says_choices:
        _log.warning("Read %s; --column FIELD=KEY changes that.", reader)
    return rows


class _RecordReader:
    def __init__(
        self, sample: Sequence[Node], given: Mapping[str, str], options: ReadOptions
    ) -> None:
        self._fields, finder = fields_of(sample), LayerFinder(given, options.scales)
        self._pools = options.pool
        self._reference = _named_reference(self._fields, given)
        skipped = self._reference or ("",)
        rest = {path: x for path, x in self._fields.items() if path[: len(skipped)] != skipped}
        self._layers = finder.layers(sample, rest)
        self._passed_over = finder.passed_over
        self._keys = _text_keys(self._fields, self._layers, given, self._reference)
        named = zip(TEXT_FIELDS, (self._keys.id, self._keys.words, self._reference), strict=True)
        for key in (given[name] for name, path in named if given.get(name) and not path):
            remedy = suggest(key, map(".".join, self._fields))
            raise AafError(f'no record has the key "{key}"', remedy=remedy)
        self._is_tree = any(layer.deeper for layer in all_layers(self._layers))
        self._collector = RowCollector()
        self._rows_of: dict[str, list[int]] = defaultdict(list)
        self._places: dict[str, str] = {}
        self._references: dict[str, dict[str, float]] = {}

    def __str__(self) -> str:
        chosen = ", ".join(map(str, [self._keys, *all_layers(self._layers)]))
        return chosen + (f", but not {quoted_keys(self._passed_over)}" * bool(self._passed_over))

    def paths(self) -> dict[str, str]:
        """Where it takes each field from, as a user would name it. Layers below have their own."""
        keys = self._keys
        of_text = {"text_id": keys.id, "text": keys.words, "reference": keys.references}
        paths = {name: reduce(path_to_key, way, "") for name, way in of_text.items() if way}
        layers = all_layers(self._layers)
        return paths | (layers[0].paths(self._fields) if len(layers) == 1 else {})

    def read(self, records: Iterable[PlacedRecord], progress: Progress) -> None:
        for number, (place, record) in enumerate(records, 1):
            if self._layers:
                with at_place(place):
                    self._add(record, number, place)
            if number % 200 == 0:
                progress(f"Reading: {counted(number, 'text')}")

    def _add(self, record: Node, number: int, place: str) -> None:
        keys = self._keys
        text_id = cell_text(value_at(record, keys.id)) if keys.id else str(number)
        if not text_id:
            raise AafError(f'the record has no "{".".join(keys.id or ())}"')
        if text_id in self._places and not self._pools:
            joining = "Give a text's hypotheses in one record."
            if self._layers[0].is_drawn:
                joining = "If both are samples of one model, --pool puts them together."
            raise AafError(
                f'the id "{text_id}" was given in {self._places[text_id]} already',
                remedy=f"{joining} If these are different texts, --column text_id= numbers them.",
            )
        self._places[text_id] = place
        columns = {name: cell_text(value_at(record, path)) for name, path in keys.columns.items()}
        self._collector.describe(text_id, cell_text(value_at(record, keys.words)), columns)
        if not sum(self._add_list(text_id, layer, layer.source, record) for layer in self._layers):
            self._collector.fail(text_id)
        if (given := key_names.answer_texts(value_at(record, keys.references))) is not None:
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
        steps = {name: _steps(item, path) for name, path in layer.step_scores.items()}
        label = layer.label and cell_text(value_at(item, layer.label))
        final = layer.final and cell_text(value_at(item, layer.final))
        is_kept = len(numbers) > 1 or not layer.confidence
        row = self._collector.add(
            text_id,
            None if self._is_tree else layer.name,
            cell_text(holder[layer.value[-1]]),
            numbers[layer.confidence] if layer.confidence else math.nan,
            parent=parent,
            rank=_score(item, layer.rank) if layer.rank else None,
            scores={n: x for n, x in numbers.items() if n not in steps} if is_kept else None,
            step_scores=steps,
            answer=cell_text(value_at(item, layer.answer)) if layer.answer else None,
            tokens=_score(item, layer.tokens) if layer.tokens else None,
            cut_off=value_at(item, layer.ending) in sample_keys.CUT_OFF,
            description=cell_text(value_at(item, layer.description)) if layer.description else "",
            final=parse_yes_or_no(final) > 0 if final else None,
            label=parse_label(label) if label else None,
        )
        self._rows_of[layer.name].append(row)
        return row

    def finish(self) -> HypothesisRows:
        if not self._layers:
            if self._reference and isinstance(self._fields[self._reference][0], list):
                raise AafError(OWN_REFERENCES.format(".".join(self._reference)))
            keys = quoted_keys(path for path in self._fields if len(path) == 1)
            raise UnknownFormat(f"this is neither a run nor lists of hypotheses (its keys: {keys})")
        rows = self._collector.finish()
        rows = replace(rows, scores={n: -x if is_cost(n) else x for n, x in rows.scores.items()})
        scales = dict(rows.layers)
        for layer in all_layers(self._layers):
            self._settle_confidence(layer, rows)
            if layer.name in scales:
                scales[layer.name] = "sample" if layer.is_drawn else _scale(layer.confidence)
        references = {list(rows.layers)[-1]: self._references} if self._references else {}
        return replace(
            rows,
            layers=scales,
            references=References(references),
            origin=FROM_COLUMN,
            ids_are_numbered=self._keys.id is None,
        )

    def _settle_confidence(self, layer: JsonLayer, rows: HypothesisRows) -> None:
        in_layer = np.zeros(len(rows.values), bool)
        in_layer[self._rows_of[layer.name]] = True
        if not layer.is_settled and in_layer.any():
            scores = {name: rows.scores[name] for name in layer.scores}
            is_alone = len(all_layers(self._layers)) == 1
            field = "confidence" if is_alone else f"{keyword(layer.name)}.confidence"
            layer.confidence = name = settled_confidence(rows, in_layer, scores, field)
            sign = -1 if is_cost(name or "") else 1
            rows.confidence[in_layer] = sign * scores[name][in_layer] if name else np.nan
        # The scale negates a layer's costs, but the depths of a tree have no declared scale.
        if self._is_tree and is_cost(layer.confidence or ""):
            rows.confidence[in_layer] *= -1


def _score(item: Node, path: KeyPath) -> float:
    if path == TOKEN_SUM:
        return key_names.summed_logprobs(item)
    given = value_at(item, path)
    return (
        _number(given, path) if not isinstance(given, list) else [math.nan, *_steps(item, path)][-1]
    )


def _steps(item: Node, path: KeyPath) -> list[float]:
    given = value_at(item, path)
    if given is None:
        return []
    steps = given if isinstance(given, list) else [given]
    return sample_keys.known_steps([_number(step, path) for step in steps])


def _number(given: object, path: KeyPath) -> float:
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
    return nested_rows(partial(json_records, path, options), options, progress)


def key_choices(path: Path, options: ReadOptions) -> ColumnChoices:
    """Every key down to the third layer, since the right list may not have been found."""
    names: dict[str, None] = {}
    nodes = [record for _, record in islice(json_records(path, options), 20)]
    first = next(iter(nodes), None)
    proposed: dict[str, str | None] = dict.fromkeys(_FIELDS)
    with suppress(AafError):  # reading the file says what is unclear
        given, completed = as_keys(_corrections(options))
        proposed |= _RecordReader(list(map(completed, nodes)), given, options).paths()
    for _ in range(4):
        fields = fields_of(nodes)
        lists = lists_in(nodes, fields)
        names |= dict.fromkeys([*map(".".join, plain_keys(fields)), *map(str, lists)])
        above, nodes = nodes, []
        for own in (own for own in lists if key_names.may_hold_hypotheses(own.path)):
            with suppress(AafError):
                nodes += [item for node in above[:20] for item in own.items(node)]
    return ColumnChoices(list(names)[:200], proposed, first)


FORMAT = Format(
    "json",
    "JSON with nested lists of hypotheses",
    has_nested_lists,
    _read,
    key_choices,
    can_be_cut=True,
)
