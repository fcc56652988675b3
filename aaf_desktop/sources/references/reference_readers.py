"""Reading references as users hold them: a table, `id words` lines, a line per text, or JSON."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from aaf_desktop.basics.errors import AafError
from aaf_desktop.basics.words import keyword, normal
from aaf_desktop.files.decoding import first_text, reading, suffix_of
from aaf_desktop.files.json_items import json_documents
from aaf_desktop.files.parquet import is_parquet
from aaf_desktop.files.tables.columns import Columns, columns_of, read_columns
from aaf_desktop.files.tables.table_files import JSON_LINES, has_rows, records_of
from aaf_desktop.files.tables.workbooks import is_workbook
from aaf_desktop.sources.fields import OTHER_NAMES, REFERENCE_NAMES
from aaf_desktop.sources.nested_json.key_names import is_number, references_in
from aaf_desktop.sources.references.keyed_lines import ids_in_order, lines_by_id
from aaf_desktop.sources.references.qrels import are_qrels, read_qrels
from aaf_desktop.sources.references.squad_data import is_squad_data, squad_questions
from aaf_desktop.sources.words_of_texts import MEDIA_COLUMNS, full_media_path
from aaf_desktop.trees.dataset import Dataset
from aaf_desktop.trees.text_ids import text_key

ReferenceColumns = dict[str, dict[str, dict[str, float]]]
"""For each column of the file, each text's values with their grades, by the text's id."""

UNNAMED = "reference"
"""The column of a file that has only one."""

QRELS = "qrels"
"""The column of a file that grades documents for queries."""

_IDS = ("text_id", "id", *OTHER_NAMES["text_id"], "key", "uid")
_DOCUMENTS = ("corpus_id", "doc_id", "docid", "docno", "document", "pid")
_GRADES = ("score", "relevance", "rel", "grade", "label")
_WORDS = ("text", *OTHER_NAMES["text"])


def read_reference_columns(path: Path, dataset: Dataset) -> ReferenceColumns:
    """The data set's ids tell a file with ids from one without."""
    with reading(path):
        columns = _read(path, dataset)
    for name in columns.keys() & set(MEDIA_COLUMNS):
        columns[name] = _gathered(
            (text_id, full_media_path(cell, path))
            for text_id, cells in columns[name].items()
            for cell in cells
        )
    return columns


def _read(path: Path, dataset: Dataset) -> ReferenceColumns:
    if is_parquet(path):
        return _from_table(read_columns(path), dataset)
    start = "" if is_workbook(path) else first_text(path).lstrip("\ufeff")
    if suffix_of(path) in (".json", *JSON_LINES) or re.match(r'\s*\{\s*"[^\n]*"\s*:', start):
        documents = [document for _, document in json_documents(path)]
        is_one = len(documents) == 1 and suffix_of(path) not in JSON_LINES
        return _from_json(documents[0] if is_one else documents, dataset)
    if are_qrels(start):
        return {QRELS: read_qrels(path)}
    if has_rows(path) or _has_header(start):
        known = [*_IDS, *_WORDS, *map(keyword, dataset.layers), UNNAMED]
        return _from_table(read_columns(path, known, headless=["id", UNNAMED]), dataset)
    ids, are_in_order = dataset.positions, dataset.order_is_reliable
    return {UNNAMED: _gathered(lines_by_id(path, ids, "reference", are_in_order=are_in_order))}


def _has_header(start: str) -> bool:
    names = [keyword(cell.strip('"')) for cell in re.split(r"[,;\t]", start.partition("\n")[0])]
    return len(names) > 1 and names[0] in _IDS


def _gathered(pairs: Iterable[tuple[str, str]]) -> dict[str, dict[str, float]]:
    """An id that is given again has a further reference."""
    found: dict[str, dict[str, float]] = {}
    for text_id, value in pairs:
        found.setdefault(text_id, {})[value] = 1.0
    return found


def _from_json(document: Any, dataset: Dataset) -> ReferenceColumns:
    if is_squad_data(document):
        # To a question without an answer, the empty one is right.
        document = {key: own.right_answers() or [""] for key, own in squad_questions(document)}
    if isinstance(document, list) and all(isinstance(item, dict) for item in document):
        return _from_table(columns_of(records_of(document)), dataset)
    if isinstance(document, list):
        ids = ids_in_order(
            len(document), dataset.positions, "reference", are_in_order=dataset.order_is_reliable
        )
        document = dict(zip(ids, document, strict=True))
    if not isinstance(document, dict):
        raise AafError('the JSON must map each id to its references, as in {"u1": ["a", "b"]}')
    if _are_grades(document, dataset):
        return {
            QRELS: {
                key.strip(): {normal(name).strip(): float(grade) for name, grade in grades.items()}
                for key, grades in document.items()
            }
        }
    if document and all(isinstance(item, dict) for item in document.values()):
        return _from_json([item | {"text_id": key} for key, item in document.items()], dataset)
    pairs = ((key.strip(), v) for key, item in document.items() for v in _values(item, key))
    return {UNNAMED: _gathered(pairs)}


def _are_grades(document: Mapping[str, Any], dataset: Dataset) -> bool:
    """Qrels as ranx, BEIR and pytrec_eval hold them: {"q1": {"d2": 1}}.

    In {"q1": {"answer": 42}}, the inner key is a column: all have it, and no hypothesis does.
    """
    items = document.values()
    if not all(isinstance(item, dict) and all(map(_is_grade, item.values())) for item in items):
        return False
    if not any(items):
        return False
    shared = set.intersection(*map(set, items))
    columns = {*REFERENCE_NAMES, "answer", "label", *map(keyword, dataset.layers)}
    if any(keyword(name) in columns for item in items for name in item):
        return False
    return not shared or not shared.isdisjoint(dataset.blocks[0].trees.values)


def _is_grade(value: Any) -> bool:
    if isinstance(value, str):
        return bool(re.fullmatch(r"-?\d{1,3}", value))
    return is_number(value) and abs(value) < 1e300


def _values(item: Any, text_id: str) -> list[str]:
    several = item if isinstance(item, list) else [item]
    if any(isinstance(value, dict | list) for value in several):
        raise AafError("a reference must be a value or a list of values", place=f'id "{text_id}"')
    return [normal(str(value)).strip() for value in several if value is not None]


def _from_table(table: Columns, dataset: Dataset) -> ReferenceColumns:
    if not table.count:
        raise AafError("there are no rows below the header")
    name, ids = _id_column(table.cells, dataset)
    if len(table.cells) == 3 and (grade := next((n for n in _GRADES if n in table.cells), None)):
        (document,) = table.cells.keys() - {name, grade}
        if document in _DOCUMENTS:  # qrels as a table, as BEIR has them
            graded: dict[str, dict[str, float]] = {}
            for text_id, value, own in zip(
                ids, table.cells[document], table.numbers(grade).tolist(), strict=True
            ):
                graded.setdefault(text_id, {})[value] = own if math.isfinite(own) else 0.0
            return {QRELS: graded}
    return {
        column: _gathered(
            (text_id, value)
            for text_id, cell in zip(ids, cells, strict=True)
            if text_id
            for value in references_in(cell, is_nested=column in table.nested)
        )
        for column, cells in table.cells.items()
        if column and column != name
    }


def _id_column(cells: Mapping[str, Sequence[str]], dataset: Dataset) -> tuple[str, Sequence[str]]:
    """The column that names the texts: by their ids or, failing that, by their words."""
    named = [name for name in _IDS if name in cells]
    for name in [*named, *cells]:
        if any(cell in dataset.positions for cell in cells[name]):
            return name, cells[name]
    by_words = dict(zip(map(text_key, dataset.words), dataset.ids, strict=True))
    for name in (name for name in _WORDS if name in cells):
        if len(by_words) < len(dataset.positions):
            remedy = 'Add the column "text_id".'
            raise AafError(
                "several texts have equal words, so only ids tell them apart", remedy=remedy
            )
        return name, [by_words.get(text_key(cell), cell) for cell in cells[name]]
    if named:
        return named[0], cells[named[0]]
    cause = (
        f'no column holds the texts\' ids, such as "{dataset.ids[0]}" (found: {", ".join(cells)})'
    )
    raise AafError(cause, remedy='Add the column "text_id", or give a frame\'s index that name.')
