"""Where a JSON file has its texts: a record for each, with the hypotheses somewhere within."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from aaf_desktop.basics.errors import AafError
from aaf_desktop.files.json_items import json_documents
from aaf_desktop.sources.json_paths import search
from aaf_desktop.sources.nested_json import key_names
from aaf_desktop.sources.nested_json.key_names import key_name, singular
from aaf_desktop.sources.nested_json.lists import Node, hypothesis_lists
from aaf_desktop.sources.nested_json.sample_keys import names_samples
from aaf_desktop.sources.source_format import ReadOptions, UnknownFormat

PlacedRecord = tuple[str, Node]
"""A text's record, after the place where it stands in the file."""

OWN_KEY = "(key)"
"""Under this, a record holds the key under which the file has it."""

_UNNAMED_LIST = "results"
_WRAPPERS = ("data", "records", "items", "examples", "rows", "texts", "utterances", "questions")
_NUMBERED = re.compile(r"(\D+?)[_-]?\d+")


def json_records(path: Path, options: ReadOptions) -> Iterator[PlacedRecord]:
    if options.column("records"):
        yield from selected(json_documents(path), options)
        return
    for place, document in json_documents(path):
        if place:
            yield place, _as_record(document, place)
        else:
            yield from _records_within(document)


def listed_records(path: Path) -> Iterator[PlacedRecord]:
    """The lines of JSON Lines, the items of a list, or the one object that the file is."""
    for place, document in json_documents(path):
        is_list = isinstance(document, list)
        for number, item in enumerate(document if is_list else [document], 1):
            where = place or (f"record {number}" if is_list else "the record")
            if not isinstance(item, dict):
                raise UnknownFormat("a record must be an object", place=where)
            yield where, item


def selected(documents: Iterable[tuple[str, Any]], options: ReadOptions) -> Iterator[PlacedRecord]:
    """What `--column records=PATH` finds in each: a list of records, ids with theirs, or one.

    A filter such as `[?level > `3`]` takes lines as it takes the items of a list.
    """
    if not (path := options.column("records")):
        yield from documents
        return
    is_met = False
    for place, document in documents:
        is_line = isinstance(document, dict) and path.startswith("[")
        within = search(path, [document] if is_line else document)
        is_met = is_met or bool(within)
        if isinstance(within, list):
            for number, item in enumerate(within, 1):
                where = place if is_line and place else f"{place}, record {number}".lstrip(", ")
                yield where, _as_record(item, where)
        elif isinstance(within, dict) and _maps_ids(within):
            yield from _records_by_id(within)
        elif within is not None:
            yield place or "the record", _as_record(within, place)
    if not is_met:
        raise AafError(f'there are no records at "{path}"')


def _records_by_id(document: Node) -> Iterator[PlacedRecord]:
    for key, item in document.items():
        yield f'id "{key}"', {**_as_record(item, f'id "{key}"'), OWN_KEY: key}


def _records_within(document: Any) -> Iterator[PlacedRecord]:
    """A list of records, an object from id to record, one of these in a wrapper, or one record."""
    if isinstance(document, list):
        for number, item in enumerate(document, 1):
            yield f"record {number}", _as_record(item, f"record {number}")
    elif not isinstance(document, dict):
        raise UnknownFormat("this JSON holds no hypotheses")
    elif (wrapped := _wrapped(document)) is not None:
        yield from _records_within(wrapped)
    elif _maps_ids(document):
        yield from _records_by_id(document)
    else:
        yield "the record", document


def _wrapped(document: Node) -> Any:
    """As in {"model": "x", "data": [...]}, where the data are records and not hypotheses."""
    names = set(map(key_name, document))
    is_record = not names.isdisjoint([*key_names.TEXT_IDS, *key_names.TEXT_WORDS])
    if {"transcripts", "items"} <= names:  # Amazon Transcribe, whose `items` are single words
        return document.get("segments") or [{"transcripts": document.get("transcripts")}]
    has_one_list = sum(isinstance(value, list) for value in document.values()) == 1
    for key, value in document.items():
        if not isinstance(value, list | dict):
            continue
        first = next(iter(value.values() if isinstance(value, dict) else value), None)
        if key_name(key) in _WRAPPERS and isinstance(first, dict | list) and not is_record:
            return value
        if isinstance(value, dict):
            if not is_record and singular(key) in key_names.LISTS and isinstance(first, list):
                return value
        elif (
            has_one_list
            and key_name(key) not in key_names.CHILDREN
            and _is_record(first, is_record)
        ):
            return value
    return None


def _is_record(item: Any, lies_in_record: bool) -> bool:
    """It has hypotheses, and no score. It has a text's id, or else nothing that is a value."""
    if not isinstance(item, dict) or not hypothesis_lists(item):
        return False
    plain = {key_name(key): v for key, v in item.items() if not isinstance(v, dict | list)}
    if any(map(key_names.is_named_as_score, plain)):
        return False
    if lies_in_record:
        return not any(isinstance(value, str) for value in plain.values())
    return not plain.keys().isdisjoint(key_names.TEXT_IDS) or plain.keys().isdisjoint(
        key_names.VALUES
    )


def _maps_ids(document: Node) -> bool:
    known = {*key_names.LISTS, *map(singular, key_names.CHILDREN), "tree", "root", "score"}
    if any(singular(key) in known or names_samples(key) for key in islice(document, 5)):
        return False
    return all(isinstance(value, dict | list) or value is None for value in document.values())


def _as_record(item: Any, place: str) -> Node:
    if isinstance(item, dict) and not (item and all(map(key_names.is_number, item.values()))):
        return with_numbered_listed(item)
    if item is not None and not isinstance(item, dict | list):
        raise UnknownFormat("a text's record must be an object or a list", place=place)
    return {_UNNAMED_LIST: item}


def with_numbered_listed(record: Node) -> Node:
    """The objects under `hyp_1`, `hyp_2` and so on become the list `hyp`."""
    listed: dict[str, list[Any]] = {}
    others = {}
    for key, value in record.items():
        parts = _NUMBERED.fullmatch(key) if isinstance(value, dict) else None
        if parts and key_name(parts[1]) in key_names.LISTS:
            listed.setdefault(parts[1], []).append(value)
        else:
            others[key] = value
    return listed | others
