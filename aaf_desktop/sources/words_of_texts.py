"""What a source leaves to other files: the words of texts and documents, recordings, pictures."""

from __future__ import annotations

import logging
import os
import re
from collections.abc import Collection, Iterator
from dataclasses import replace
from pathlib import Path

from aaf_desktop.basics.errors import AafError
from aaf_desktop.basics.words import counted, listed, shorten
from aaf_desktop.files.decoding import first_text, read_text, reading, start_of, stream_lines
from aaf_desktop.files.json_files import read_json_lines
from aaf_desktop.files.tables.table_files import cell_text
from aaf_desktop.sources.formats.trec import LAYER as DOCUMENTS
from aaf_desktop.sources.references.keyed_lines import lines_by_id, split_key
from aaf_desktop.sources.texts_to_explore import has_named_texts, read_texts
from aaf_desktop.trees.hypothesis_rows import HypothesisRows, with_texts_ordered

MEDIA_COLUMNS = ("audio", "image")
"""The columns of a text that may name a file."""

_DOCUMENT_IDS = ("_id", "id", "docid", "doc_id", "pid")
_DOCUMENT_WORDS = ("text", "contents", "passage", "title")
_TOPIC_NUMBER = re.compile(r"(?i)<num>\s*(?:Number:\s*)?([^\s<]+)")
_TOPIC_TITLE = re.compile(r"(?i)<title>\s*(?:Topic:)?([^<]*)")
_log = logging.getLogger(__name__)


def with_texts(rows: HypothesisRows, path: Path) -> HypothesisRows:
    """The rows with the words from a table, JSON, TREC's topics, `id words` or plain lines."""
    with reading(path):
        words = _words_by_id(path, dict.fromkeys(rows.ids), rows.order_is_reliable)
        missing = [text_id for text_id in rows.ids if text_id not in words]
        if len(missing) == len(rows.ids):
            raise AafError(
                f'these are other texts: their ids read "{shorten(next(iter(words), ""))}", '
                f'and those of the hypotheses "{rows.ids[0]}"'
            )
    if missing:
        _log.warning("%s lacks %s: %s.", path.name, counted(len(missing), "text"), listed(missing))
    rows = replace(rows, words=list(map(words.get, rows.ids, rows.words)))
    if rows.order_is_reliable or missing:
        return rows
    positions = {text_id: position for position, text_id in enumerate(rows.ids)}
    return with_texts_ordered(rows, [positions[key] for key in words if key in positions])


def _words_by_id(path: Path, ids: Collection[str], are_in_order: bool) -> dict[str, str]:
    start = start_of(path)
    if "<top>" in start.lower():
        return _trec_topics(read_text(path))
    if has_named_texts(path) and start.lstrip().partition("\t")[0] not in ids:
        return {text.id: text.text for text in read_texts(path)}
    return dict(lines_by_id(path, ids, "line", are_in_order=are_in_order))


def _trec_topics(text: str) -> dict[str, str]:
    """A topic's words are its title. Qrels and runs call the topic 051 "51"."""
    topics = {}
    for topic in re.split("(?i)<top>", text)[1:]:
        number, title = _TOPIC_NUMBER.search(topic), _TOPIC_TITLE.search(topic)
        if number and title:
            topics[number[1]] = topics[number[1].lstrip("0")] = " ".join(title[1].split())
    return topics


def with_collection(rows: HypothesisRows, path: Path) -> HypothesisRows:
    """A ranking's values are the ids of documents, whose words become their descriptions."""
    if len(rows.layers) > 1:
        raise AafError("a collection goes with a ranking, which has one layer", file=path)
    wanted = dict.fromkeys(rows.values)  # a collection may hold millions of others
    with reading(path):
        words = {key: " ".join(text.split()) for key, text in _documents(path) if key in wanted}
    if missing := [key for key in wanted if key not in words]:
        some = counted(len(missing), "document")
        _log.warning("%s has no words for %s: %s.", path.name, some, listed(missing))
    ((name, scale),) = rows.layers.items()
    name = DOCUMENTS if name == "result" and not rows.references else name
    descriptions = [words.get(document, "") for document in rows.values]
    return replace(rows, layers={name: scale}, descriptions=descriptions)


def _documents(path: Path) -> Iterator[tuple[str, str]]:
    """From `id words` lines, or JSON Lines as BEIR and Pyserini have them."""
    if not first_text(path).lstrip("\ufeff \r\n").startswith("{"):
        yield from map(split_key, stream_lines(path))
        return
    for line, item in read_json_lines(path):
        fields = item if isinstance(item, dict) else {}
        key, words = (
            next((fields[name] for name in names if name in fields), None)
            for names in (_DOCUMENT_IDS, _DOCUMENT_WORDS)
        )
        if key is None or words is None:
            raise AafError('a line needs an "id" and a "text"', place=f"line {line}")
        yield cell_text(key), str(words)


def with_media_found(rows: HypothesisRows, source: Path) -> HypothesisRows:
    found = {
        name: [full_media_path(cell, source) for cell in rows.columns[name]]
        for name in MEDIA_COLUMNS
        if name in rows.columns
    }
    return replace(rows, columns={**rows.columns, **found}) if found else rows


def full_media_path(name: str, source: Path) -> str:
    """A path that holds wherever the data set is opened. A name that finds no file stays."""
    for folder in (source.parent, Path()):
        for spelling in (name, name.replace("\\", "/")):
            if os.path.isfile(folder / spelling):  # noqa: PTH113 (never raises)
                return str((folder / spelling).resolve())
    return name
