"""What a source leaves to other files: its texts' words, their recordings and their pictures."""

from __future__ import annotations

import logging
import os
import re
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

from aaf_desktop.files.keyed_lines import lines_by_id
from aaf_desktop.files.text import read_text, reading, start_of
from aaf_desktop.files.texts import has_named_texts, read_texts
from aaf_desktop.model.errors import AafError
from aaf_desktop.model.rows import HypothesisRows, with_texts_ordered
from aaf_desktop.model.words import counted, listed, shorten

MEDIA_COLUMNS = ("audio", "image")
"""The columns of a text that may name a file."""

_TOPIC_NUMBER = re.compile(r"(?i)<num>\s*(?:Number:\s*)?([^\s<]+)")
_TOPIC_TITLE = re.compile(r"(?i)<title>\s*(?:Topic:)?([^<]*)")
_log = logging.getLogger(__name__)


def with_texts(rows: HypothesisRows, path: Path) -> HypothesisRows:
    """The rows with the words from a table, JSON, TREC's topics, `id words` or plain lines."""
    with reading(path):
        words = _words_by_id(path, dict.fromkeys(rows.ids))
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


def _words_by_id(path: Path, ids: Collection[str]) -> dict[str, str]:
    start = start_of(path)
    if "<top>" in start.lower():
        return _trec_topics(read_text(path))
    if has_named_texts(path) and start.lstrip().partition("\t")[0] not in ids:
        return {text.id: text.text for text in read_texts(path)}
    return dict(lines_by_id(path, ids, "line"))


def _trec_topics(text: str) -> dict[str, str]:
    """A topic's words are its title. Qrels and runs call the topic 051 "51"."""
    topics = {}
    for topic in re.split("(?i)<top>", text)[1:]:
        number, title = _TOPIC_NUMBER.search(topic), _TOPIC_TITLE.search(topic)
        if number and title:
            topics[number[1]] = topics[number[1].lstrip("0")] = " ".join(title[1].split())
    return topics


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
