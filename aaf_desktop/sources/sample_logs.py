"""What the logs of language models share: records that hold samples, with their own gold."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from aaf_desktop.basics.errors import AafError, at_place, suggest
from aaf_desktop.basics.progress import Progress
from aaf_desktop.basics.words import counted, keyword, natural_key
from aaf_desktop.files.decoding import reading
from aaf_desktop.files.tables.class_names import parse_label
from aaf_desktop.files.tables.table_files import cell_text, parse_number
from aaf_desktop.sources.fields import REFERENCE_NAMES
from aaf_desktop.sources.json_paths import path_name, search
from aaf_desktop.sources.nested_json.key_names import TEXT_WORDS, key_name, value_at
from aaf_desktop.sources.nested_json.sample_keys import known_steps
from aaf_desktop.sources.shards import shared_text
from aaf_desktop.sources.source_format import ColumnChoices, Format, ReadOptions
from aaf_desktop.stores.gold.judgments_file import FROM_COLUMN
from aaf_desktop.trees.gold.judgments import Judgment, Verdict
from aaf_desktop.trees.gold.references import References
from aaf_desktop.trees.hypothesis import Scale
from aaf_desktop.trees.hypothesis_rows import HypothesisRows, RowCollector, check_text_count

_TEXT_FIELDS = ("text_id", "text", "reference")
_SAMPLE_FIELDS = ("value", "answer", "confidence", "correct", "tokens")
_FIELDS = (*_SAMPLE_FIELDS, *_TEXT_FIELDS, "records")
_LONGEST_COLUMN = 200  # characters; longer strings are prompts and solutions


@dataclass(frozen=True)
class Sample:
    """The fields are those of `RowCollector.add`."""

    value: str
    answer: str | None = None
    label: Judgment | None = None
    confidence: float = math.nan
    scores: Mapping[str, float] = field(default_factory=dict)
    step_scores: Mapping[str, Sequence[float]] = field(default_factory=dict)
    tokens: float | None = None
    cut_off: bool = False
    description: str = ""


@dataclass(frozen=True)
class Logged:
    """One record of a log. `source` is the record as the file has it, for the user's paths.

    Records with one id are one text, in their natural `order` or else the file's.
    A record without samples is a request that failed, and `failure` says how.
    `file` is given where a format reads several itself.
    """

    place: str
    source: Any
    text_id: str | None
    samples: Sequence[Sample]
    words: str = ""
    references: Sequence[str] = ()
    columns: Mapping[str, str] = field(default_factory=dict)
    order: str = ""
    failure: str = ""
    file: Path | None = None


def sample_rows(
    records: Iterable[Logged],
    options: ReadOptions,
    progress: Progress,
    *,
    layer: str = "sample",
    scale: Scale = "sample",
) -> HypothesisRows:
    corrections = _Corrections(options.columns)
    texts: dict[str, list[Logged]] = {}
    without_id = []
    for number, given in enumerate(records, 1):
        with reading(given.file) if given.file else nullcontext(), at_place(given.place):
            record = corrections.applied(given)
        if not record.text_id:
            without_id.append(record.place)
        texts.setdefault(record.text_id or f"{number}", []).append(record)
        check_text_count(len(texts))
        if number % 200 == 0:
            progress(f"Reading: {counted(number, 'record')}")
    corrections.refuse_unmet()
    if without_id and any(record.text_id for parts in texts.values() for record in parts):
        raise AafError("the record has no id", place=without_id[0])
    collector, references = RowCollector(), {}
    has_answers = any(
        sample.answer is not None
        for parts in texts.values()
        for record in parts
        for sample in record.samples
    )
    for text_id, parts in texts.items():
        parts.sort(key=lambda record: natural_key(record.order))
        if right := [value for record in parts for value in record.references]:
            references[text_id] = dict.fromkeys(right, 1.0)
        for record in reversed(parts):
            collector.describe(text_id, record.words, record.columns)
        files = list(dict.fromkeys(x.file for x in parts if x.file and x.samples))
        if len(files) > 1 and not options.pool:
            raise shared_text(text_id, files[:2])
        if not any(record.samples for record in parts):
            collector.fail(text_id, parts[0].failure)
            continue
        for sample in _samples_of(parts):
            answer = sample.answer or ("" if has_answers else None)
            collector.add(text_id, layer, **vars(replace(sample, answer=answer)))
    rows = collector.finish({layer: scale}, References({layer: references} if references else {}))
    return replace(rows, origin=FROM_COLUMN, ids_are_numbered=bool(without_id))


def _samples_of(parts: Sequence[Logged]) -> list[Sample]:
    """A value has one class in its text. Two agents that both end with "Done." may differ."""
    is_graded = any(sample.label for record in parts for sample in record.samples)
    samples = [sample for record in parts for sample in record.samples or [Sample("")]]
    verdicts: dict[str, Verdict] = {}
    for number, sample in enumerate(samples):
        if is_graded and not (sample.value or sample.label):
            samples[number] = replace(sample, label=label_of(False))
        verdict = sample.label and sample.label.verdict
        if verdict and verdicts.setdefault(sample.value.strip(), verdict) != verdict:
            samples[number] = replace(sample, value=f"{sample.value.strip()} [{number + 1}]")
    return samples


class _Corrections:
    """The user's `--column FIELD=PATH`, each a path within a record."""

    def __init__(self, columns: Mapping[str, str]) -> None:
        self._paths = {keyword(name): path.strip() for name, path in columns.items()}
        for name in sorted(self._paths.keys() - {*_FIELDS}):
            remedy = f"{suggest(name, _FIELDS)} --format json reads the file as plain lists."
            raise AafError(f'this format has no field "{name}"', remedy=remedy)
        self._paths.pop("records", None)
        self._unmet = set(filter(None, self._paths.values()))
        self._keys: list[str] = []

    def applied(self, record: Logged) -> Logged:
        if self._unmet and not self._keys and isinstance(record.source, dict):
            self._keys = list(record.source)
        for name, path in self._paths.items():
            given: Any
            if name == "confidence" and any(path in sample.scores for sample in record.samples):
                given = [sample.scores.get(path) for sample in record.samples]
            else:
                given = search(path, record.source) if path else None
            if given is not None and given != [None] * len(record.samples):
                self._unmet.discard(path)
            if name in _TEXT_FIELDS:
                record = _with_text_field(record, name, given)
            else:
                cells = _for_each_sample(given, len(record.samples), name, path)
                pairs = zip(record.samples, cells, strict=True)
                samples = [_with_field(sample, name, path, cell) for sample, cell in pairs]
                record = replace(record, samples=samples)
        if self._paths.get("reference") and "correct" not in self._paths:
            samples = [replace(sample, label=None) for sample in record.samples]
            record = replace(record, samples=samples)
        return replace(record, source=None)

    def refuse_unmet(self) -> None:
        for path in sorted(self._unmet):
            raise AafError(f'no record has the key "{path}"', remedy=suggest(path, self._keys))


def _with_text_field(record: Logged, name: str, given: Any) -> Logged:
    if name == "reference":
        return replace(record, references=references_in(given))
    if name == "text":
        return replace(record, words=cell_text(given))
    return replace(record, text_id=cell_text(given))


def _for_each_sample(given: Any, count: int, name: str, path: str) -> list[Any]:
    if given is None or not count:
        return [None] * count
    if isinstance(given, list) and len(given) == count:
        return given
    if count == 1 and (name == "confidence" or not isinstance(given, list)):
        return [given]
    items = counted(len(given) if isinstance(given, list) else 1, "item")
    raise AafError(f'"{path}" has {items} for {counted(count, "sample")}')


def _with_field(sample: Sample, name: str, path: str, given: Any) -> Sample:
    if name == "value":
        return replace(sample, value=cell_text(given))
    if name == "answer":
        return replace(sample, answer=cell_text(given) if path else None)
    if name == "correct":
        return replace(sample, label=label_of(given))
    if name == "tokens":
        return replace(sample, tokens=None if given is None else number_of(given))
    scored = with_score(sample, path_name(path), given) if path else sample
    last = given[-1] if isinstance(given, list) and given else given
    return replace(scored, confidence=math.nan if last == [] else number_of(last))


def with_score(sample: Sample, name: str, given: Any) -> Sample:
    """`given` is a number, or a list with one for each step."""
    if isinstance(given, list):
        steps = known_steps(list(map(number_of, given)))
        return replace(sample, step_scores={**sample.step_scores, name: steps})
    return replace(sample, scores={**sample.scores, name: number_of(given)})


def number_of(given: Any) -> float:
    return given if isinstance(given, float) else parse_number(cell_text(given))


def count_of(given: Any) -> int | None:
    digits = cell_text(given)
    return int(digits) if digits.isdecimal() and len(digits) < 16 else None


def label_of(given: Any) -> Judgment | None:
    return parse_label(cell) if (cell := cell_text(given)) else None


def references_in(given: Any) -> list[str]:
    return list(filter(None, map(cell_text, given if isinstance(given, list) else [given])))


def objects_in(given: Any) -> list[dict[str, Any]]:
    return [item for item in given if isinstance(item, dict)] if isinstance(given, list) else []


def content_text(content: Any) -> str:
    """A message's content is a string, or parts of which some are text."""
    if not isinstance(content, list):
        return cell_text(content)
    texts = (part.get("text") for part in objects_in(content))
    return cell_text("".join(text for text in texts if isinstance(text, str)))


def last_question(messages: Any) -> str:
    """What the user last said in a chat, or the prompt if it is no chat."""
    asked = [message for message in objects_in(messages) if message.get("role") == "user"]
    return content_text(value_at(asked[-1], ("content",)) if asked else messages)


def usual_value(record: Mapping[str, Any], names: Iterable[str]) -> Any:
    """Under the first of the names that the record has."""
    values = {key_name(key): value for key, value in record.items() if value is not None}
    return next((values[name] for name in names if name in values), None)


def usual_words(record: Mapping[str, Any]) -> str:
    plain = {key: value for key, value in record.items() if isinstance(value, str)}
    return cell_text(usual_value(plain, TEXT_WORDS))


def short_columns(record: Any, *, without: Iterable[str] = ()) -> dict[str, str]:
    """What describes a text in a word or a number, such as its level."""
    if not isinstance(record, dict):
        return {}
    unwanted = {*without, *TEXT_WORDS, *REFERENCE_NAMES}
    cells = {key_name(k): cell_text(v) for k, v in record.items() if not isinstance(v, list | dict)}
    return {n: c for n, c in cells.items() if n not in unwanted and 0 < len(c) <= _LONGEST_COLUMN}


def log_choices(records: Iterable[Logged]) -> ColumnChoices:
    first: Any = next((record.source for record in records if record.samples), {})
    return ColumnChoices(list(first), dict.fromkeys(_FIELDS), first)


def log_format(
    name: str,
    title: str,
    recognise: Callable[[Path, str], bool],
    records: Callable[[Path, ReadOptions], Iterable[Logged]],
    *,
    layer: str = "sample",
    scale: Scale = "sample",
) -> Format:
    """A format that needs to say no more than what its records hold."""

    def read(path: Path, options: ReadOptions, progress: Progress) -> HypothesisRows:
        return sample_rows(records(path, options), options, progress, layer=layer, scale=scale)

    def choices(path: Path, options: ReadOptions) -> ColumnChoices:
        return log_choices(records(path, ReadOptions()))

    return Format(name, title, recognise, read, choices, can_be_cut=True)
