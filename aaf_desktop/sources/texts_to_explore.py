"""The texts to explore: one per line, a table of id and text, or JSON from id to text."""

from __future__ import annotations

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from aaf_desktop.basics.errors import AafError
from aaf_desktop.basics.words import keyword
from aaf_desktop.files.decoding import (
    first_text,
    read_lines,
    read_text,
    reading,
    start_of,
    suffix_of,
)
from aaf_desktop.files.json_files import parse_json
from aaf_desktop.files.tables.frames import GivenTable, as_file
from aaf_desktop.files.tables.table_files import (
    Records,
    has_rows,
    read_table,
    records_of,
)
from aaf_desktop.files.tables.workbooks import is_workbook
from aaf_desktop.sources.chat_replies import batch_prompts, is_batch_input
from aaf_desktop.sources.fields import OTHER_NAMES
from aaf_desktop.sources.references.squad_data import is_squad_data, squad_questions
from aaf_desktop.trees.text_ids import text_id_for, unused_text_id

_MARKUP = (".xml", ".html", ".htm", ".xhtml", ".sgm", ".sgml", ".kaf")
_IDS = ("id", "text_id", *OTHER_NAMES["text_id"], "_id")
_TEXTS = ("text", *OTHER_NAMES["text"], "transcript", "speech")


class Text(NamedTuple):
    id: str
    text: str


def text_of(text: str) -> Text:
    return Text(text_id_for(text), text)


def read_texts(given: GivenTable) -> list[Text]:
    """From a file, a data frame, a series or rows."""
    with as_file(given, "the texts", series="text") as path, reading(path):
        start = "" if is_workbook(path) else first_text(path).lstrip("\ufeff \n")
        if suffix_of(path) in _MARKUP or start.startswith("<?xml"):
            remedy = "Give one text per line, a table of id and text, or JSON."
            raise AafError("texts cannot be read from XML or HTML", remedy=remedy)
        if is_batch_input(start_of(path)):
            rows = batch_prompts(path)
        elif _is_table(path):
            rows = _from_records(read_table(path, known=_IDS + _TEXTS, headless=["id", "text"]))
        elif suffix_of(path) == ".json":
            rows = _from_json(read_text(path))
        else:
            rows = [(f"line {number}", "", line) for number, line in read_lines(path)]
        return _distinct(rows)


def has_named_texts(path: Path) -> bool:
    """Whether the file is a table or JSON, and not plain lines."""
    return suffix_of(path) == ".json" or _is_table(path) or is_batch_input(start_of(path))


def _is_table(path: Path) -> bool:
    return has_rows(path) or _has_tabbed_header(path)


def _has_tabbed_header(path: Path) -> bool:
    """Excel saves a table with tabs as *.txt."""
    names = [
        keyword(cell) for cell in first_text(path).lstrip("\ufeff").partition("\n")[0].split("\t")
    ]
    return len(names) > 1 and not set(names).isdisjoint(_TEXTS)


def _from_records(records: Records) -> list[tuple[str, str, str]]:
    column = next((name for name in _TEXTS if name in records.columns), "text")
    records.require([column])
    ids = next((name for name in _IDS if name in records.columns), "id")
    return [(row.place, row[ids], row[column]) for row in records.rows]


def _from_json(text: str) -> list[tuple[str, str, str]]:
    document = parse_json(text)
    if is_squad_data(document):
        return [
            (f'id "{key}"', key, own.question.strip()) for key, own in squad_questions(document)
        ]
    if isinstance(document, list):
        items = [{"text": item} if isinstance(item, str) else item for item in document]
        return _from_records(records_of(items))
    pairs: Any = json.loads(text, object_pairs_hook=list)  # a dict would hide an id given twice
    if not isinstance(document, dict) or not all(isinstance(value, str) for _, value in pairs):
        raise AafError('the JSON must map each id to its text, as in {"a1": "open the door"}')
    return [(f'id "{key}"', key.strip(), value.strip()) for key, value in pairs]


def _distinct(rows: Sequence[tuple[str, str, str]]) -> list[Text]:
    """A row that repeats an earlier one is dropped."""
    texts: dict[str, Text] = {}
    taken = {given_id for _, given_id, _ in rows}
    generated: dict[str, str] = {}
    for place, given_id, content in rows:
        if not content:
            raise AafError("the text is empty", place=place)
        if not given_id and content not in generated:
            generated[content] = unused_text_id(content, taken)
        text = Text(given_id or generated[content], content)
        if texts.setdefault(text.id, text) != text:
            raise AafError(f'the id "{text.id}" is given twice', place=place)
    if not texts:
        raise AafError("there are no texts")
    return list(texts.values())
