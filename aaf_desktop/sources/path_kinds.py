"""What a path is that the user has opened or dropped, and so where it belongs."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, cast

from aaf_desktop.files.decoding import start_of, suffix_of
from aaf_desktop.files.json_items import first_document
from aaf_desktop.files.own_files import own_kind
from aaf_desktop.files.tables.headers import first_columns
from aaf_desktop.files.tables.workbooks import is_workbook
from aaf_desktop.sources.chat_replies import is_batch_input
from aaf_desktop.sources.fields import KNOWN_COLUMNS, proposed_columns
from aaf_desktop.sources.format_catalog import recognised_format
from aaf_desktop.sources.formats import our_table
from aaf_desktop.sources.nested_json import reader
from aaf_desktop.sources.nested_json.key_names import LISTS, TEXT_IDS, key_name, singular
from aaf_desktop.sources.references.qrels import are_qrels
from aaf_desktop.sources.references.squad_data import is_squad_data

_QUICK_WORKBOOK = 2**19  # bytes; a workbook can only be parsed whole

PathKind = Literal[
    "runs", "source", "texts", "references", "judgments", "rating", "study", "results"
]


def path_kind(path: Path) -> PathKind:
    """Judged by the first lines, so that a window may ask.

    Whatever is not recognised counts as "runs": opening it says what is wrong with it.
    """
    if own := own_kind(path):
        return cast(PathKind, own) if own in ("judgments", "rating", "study", "results") else "runs"
    if is_workbook(path) and path.stat().st_size > _QUICK_WORKBOOK:
        return "source"
    found, start = recognised_format(path), start_of(path)
    if is_batch_input(start):
        return "texts"
    if found is our_table.FORMAT:
        return _table_kind(first_columns(path, KNOWN_COLUMNS))
    if found is reader.FORMAT and _holds_references(first_document(start)):
        return "references"
    if found:
        return "source"
    if are_qrels(start):
        return "references"
    return "texts" if suffix_of(path) in (".txt", ".csv", ".tsv") and start.strip() else "runs"


def _table_kind(columns: Mapping[str, Sequence[str]]) -> PathKind:
    """Rival hypotheses share their text, so a table with one row for each has none."""
    if {"layer", "value", "class"} <= columns.keys() and "confidence" not in columns:
        return "judgments"
    proposed = proposed_columns(columns)
    if proposed["value"] or proposed["confidence"] or not columns:
        return "source"
    if proposed["text"] and columns.keys() <= {proposed["text"], proposed["text_id"], "id"}:
        return "texts"
    ids = columns.get(proposed["text_id"]) or next(iter(columns.values()))
    return "references" if len(set(ids)) == len(ids) else "source"


def _holds_references(document: Any) -> bool:
    """From id to one or several plain values, qrels, or a SQuAD data file."""
    if is_squad_data(document) or not isinstance(document, dict):
        return is_squad_data(document)
    if document and all(_are_grades(item) for item in document.values()):
        return True
    several = (item if isinstance(item, list) else [item] for item in document.values())
    is_record = any(key_name(key) in TEXT_IDS or singular(key) in LISTS for key in document)
    return not is_record and all(isinstance(value, str) for item in several for value in item)


def _are_grades(item: Any) -> bool:
    """A run in JSON has the shape of its qrels, but its scores are no small whole numbers."""
    return isinstance(item, dict) and all(type(x) is int and x <= 4 for x in item.values())
