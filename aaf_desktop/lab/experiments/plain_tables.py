"""Questions in the user's own table: CSV, TSV or JSON Lines."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from aaf_desktop.agents.qa.entries import SPLITS, Article, GoldAnswer, QaEntry, split_named
from aaf_desktop.basics.errors import AafError, suggest
from aaf_desktop.files.json_files import parse_json
from aaf_desktop.files.tables.table_files import TABLE_SUFFIXES, Record, stream_table
from aaf_desktop.lab.experiments.public_datasets import split_files
from aaf_desktop.trees.text_ids import fingerprint

_COLUMNS = {
    "answer_type": ("answer_type", "label", "class", "type"),
    "question_domain": ("question_domain", "domain"),
    "answers": ("answers", "answer"),
    "split": ("pre_evaluation_group", "split"),
}
_KNOWN = ("id", "context", "title", *(name for names in _COLUMNS.values() for name in names))


def _rows(path: Path) -> Iterator[tuple[str, Path, Record]]:
    for split, file in split_files(path, TABLE_SUFFIXES, "table named train, dev or test"):
        for row in stream_table(file, ["question"], known=_KNOWN):
            yield split, file, row


def read_plain(path: Path) -> Iterator[QaEntry]:
    """Only `question` is required. Types are put in capitals; other columns become fields."""
    for position, (split, file, row) in enumerate(_rows(path)):
        if not row["question"]:
            raise AafError("the row has no question", file=file, place=row.place)
        if (named := _cell(row, "split")) and not (split := split_named(named)):
            cause, remedy = f'there is no split "{named}"', suggest(named, SPLITS)
            raise AafError(cause, file=file, place=row.place, remedy=remedy)
        answers = tuple(map(GoldAnswer, _answer_texts(_cell(row, "answers"))))
        article = _article_name(row)
        yield QaEntry(
            row["id"] or str(position),
            row["question"],
            _cell(row, "answer_type").upper(),
            _cell(row, "question_domain"),
            answers,
            split,
            article,
            (article,) if article and (answers or not _has_answers(row)) else (),
            {key: cell for key, cell in row.cells.items() if key not in ("", "context")},
        )


def plain_articles(path: Path) -> Iterator[Article]:
    """The different texts in the column `context`."""
    seen = {""}
    for _, _, row in _rows(path):
        if (name := _article_name(row)) not in seen:
            seen.add(name)
            yield Article(name, row["context"], row["title"])


def _cell(row: Record, field: str) -> str:
    return next((row[name] for name in _COLUMNS[field] if row[name]), "")


def _article_name(row: Record) -> str:
    return row["context"] and fingerprint(row["context"], 16)


def _has_answers(row: Record) -> bool:
    return any(name in row.cells for name in _COLUMNS["answers"])


def _answer_texts(cell: str) -> list[str]:
    """One answer, a JSON list of them, or the {"text": [...]} of Hugging Face's exports."""
    try:
        given = parse_json(cell) if cell.startswith(("[", "{")) else cell
    except AafError:
        given = cell
    given = given.get("text", cell) if isinstance(given, dict) else given
    items = given if isinstance(given, list) else [given]
    texts = (item.get("text") if isinstance(item, dict) else item for item in items)
    return list(dict.fromkeys(str(text).strip() for text in texts if text not in (None, "")))
