"""A record per text with a key per system, as GSM8K's example solutions have."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from aaf_desktop.basics.errors import at_place
from aaf_desktop.files.json_items import first_record
from aaf_desktop.files.tables.table_files import cell_text
from aaf_desktop.sources.fields import REFERENCE_NAMES
from aaf_desktop.sources.nested_json import key_names
from aaf_desktop.sources.nested_json.key_names import key_name
from aaf_desktop.sources.nested_json.lists import hypothesis_lists
from aaf_desktop.sources.nested_json.records import (
    listed_records,
    selected,
    with_numbered_listed,
)
from aaf_desktop.sources.sample_logs import (
    Logged,
    Sample,
    label_of,
    log_format,
    references_in,
    short_columns,
    usual_value,
    usual_words,
    with_score,
)
from aaf_desktop.sources.source_format import ReadOptions

_VALUES = ("solution", "response", "completion", *key_names.VALUES)
_NO_SYSTEMS = (*REFERENCE_NAMES, *key_names.TEXT_WORDS, "metadata", "meta")


def _systems(record: Mapping[str, Any]) -> dict[str, dict[str, Any]]:
    return {
        name: result
        for name, result in record.items()
        if isinstance(result, dict)
        and key_name(name) not in _NO_SYSTEMS
        and any(key_name(key) in _VALUES for key in result)
    }


def _recognise(path: Path, start: str) -> bool:
    """Objects side by side with the same keys, in a record that has a question and gold."""
    first = first_record(start)
    results = list(_systems(first).values())
    if len(results) < 2 or any(result.keys() != results[0].keys() for result in results):
        return False
    is_graded = usual_value(results[0], key_names.LABELS) is not None
    is_text = usual_value(first, [*key_names.TEXT_WORDS, *key_names.TEXT_IDS]) is not None
    has_gold = is_graded or usual_value(first, REFERENCE_NAMES) is not None
    return is_text and has_gold and not hypothesis_lists(with_numbered_listed(first))


def _sample(name: str, result: Mapping[str, Any]) -> Sample:
    sample = Sample(
        value=cell_text(usual_value(result, _VALUES)),
        label=label_of(usual_value(result, key_names.LABELS)),
        description=name,
    )
    for key, value in result.items():
        if key_names.is_number(value) and key_names.is_named_as_score(key):
            sample = with_score(sample, key_name(key), value)
    return sample


def _records(path: Path, options: ReadOptions) -> Iterator[Logged]:
    """A system that a record lacks has given no answer there."""
    records = list(selected(listed_records(path), options))
    names = list(dict.fromkeys(name for _, record in records for name in _systems(record)))
    for place, record in records:
        results = _systems(record)
        with at_place(place):
            samples = [_sample(name, results.get(name, {})) for name in names]
        yield Logged(
            place=place,
            source=record,
            text_id=cell_text(usual_value(record, key_names.TEXT_IDS)),
            samples=samples,
            words=usual_words(record),
            references=references_in(usual_value(record, REFERENCE_NAMES)),
            columns=short_columns(record, without=key_names.TEXT_IDS),
        )


FORMAT = log_format(
    "systems", "a key for each system", _recognise, _records, layer="solution", scale="system"
)
