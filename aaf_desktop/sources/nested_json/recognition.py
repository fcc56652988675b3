"""Telling JSON with lists of hypotheses from our table, and from settings and references."""

from __future__ import annotations

from itertools import islice
from pathlib import Path

from aaf_desktop.files.decoding import suffix_of
from aaf_desktop.files.json_items import (
    begins_as_json,
    first_document,
    first_documents,
)
from aaf_desktop.sources.fields import (
    OTHER_NAMES,
    SAMPLE_NAMES,
)
from aaf_desktop.sources.formats.wide import is_wide
from aaf_desktop.sources.nested_json import key_names, sample_keys
from aaf_desktop.sources.nested_json.key_names import key_name, singular
from aaf_desktop.sources.nested_json.lists import (
    has_scores,
    hypothesis_lists,
)
from aaf_desktop.sources.nested_json.records import OWN_KEY, json_records
from aaf_desktop.sources.source_format import ReadOptions


def has_nested_lists(path: Path, start: str) -> bool:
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
    is_scored = "layer" in names or any(map(key_names.is_named_as_score, names))
    if names.isdisjoint(["value", *OTHER_NAMES["value"]]) and not is_wide(names):
        is_one_object = suffix_of(path) == ".json" and first_documents(start, 2) == [first]
        is_row = is_scored or not names.isdisjoint(SAMPLE_NAMES)
        return bool(lists) or is_one_object or (bool(inner) and not is_row)
    # Beside what could be a row's value, only a list that is clearly of hypotheses counts.
    keys = [*(key for key in inner if first[key] == []), *(own.path[-1] for own in lists)]
    usual = [
        *key_names.LISTS,
        *map(singular, key_names.CHILDREN),
        *(() if is_scored else ["input"]),
    ]
    return any(own.parallel for own in lists) or any(singular(key) in usual for key in keys)


def lists_rivals(path: Path) -> bool:
    """Whether its records list rivals, as settings and references do not."""
    for _, record in islice(json_records(path, ReadOptions()), 20):
        for source in hypothesis_lists(record):
            key = source.path[-1]
            is_named = singular(key) in key_names.LISTS or sample_keys.names_samples(key)
            is_plain_map = OWN_KEY in record and len(record) == 2
            if suffix_of(path) != ".json" or (is_named and not is_plain_map):
                return True
            if has_scores(source.items(record)):
                return True
    return False
