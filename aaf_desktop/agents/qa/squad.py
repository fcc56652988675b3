"""SQuAD 1.1 and 2.0 as a corpus, and whether a text holds an answer."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from aaf_desktop.agents.qa.entries import Article, GoldAnswer, QaEntry, files_in, split_named
from aaf_desktop.basics.errors import AafError
from aaf_desktop.files.decoding import reading, stem_of
from aaf_desktop.files.json_files import read_json
from aaf_desktop.sources.references.squad_data import SquadArticle, SquadQuestion, squad_articles

_OFFICIAL = re.compile(r"(train|dev)-v\d", re.IGNORECASE)
_DEPTH = 9  # of an answer's fields in the document


def read_squad(path: Path) -> Iterator[tuple[Article, list[QaEntry]]]:
    """Each paragraph of a file or folder, named `<title>_<index>`, with its questions."""
    seen: Counter[str] = Counter()
    for file in _squad_files(path):
        group = split_named(stem_of(file))
        with reading(file):
            for topic in _articles(file):
                title = str(topic.title or "").strip()
                for paragraph in topic.paragraphs:
                    name = f"{title or 'paragraph'}_{seen[title or 'paragraph']}"
                    seen[title or "paragraph"] += 1
                    entries = [_entry(own, n, name, group) for n, own in enumerate(paragraph.qas)]
                    yield Article(name, paragraph.context.strip(), title), entries
    if not seen:
        raise AafError("there are no paragraphs", file=path)


def _squad_files(path: Path) -> list[Path]:
    """Of a folder, the newest official file of each split, or else every JSON file."""
    if not path.is_dir():
        return [path]
    files = files_in(path, [".json"])
    if not files:
        raise AafError("this folder holds no SQuAD file, such as dev-v2.0.json", file=path)
    official = {found[1].lower(): f for f in files if (found := _OFFICIAL.match(f.name))}
    return list(official.values()) or files


def _articles(file: Path) -> list[SquadArticle]:
    document = _lower_keys(read_json(file), _DEPTH)
    if not isinstance(document, dict) or "data" not in document:
        raise AafError('this is not a SQuAD file: it has no "data"')
    return squad_articles(document)


def _lower_keys(value: Any, depth: int) -> Any:
    if depth and isinstance(value, dict):
        return {key.strip().lower(): _lower_keys(inner, depth - 1) for key, inner in value.items()}
    if depth and isinstance(value, list):
        return [_lower_keys(inner, depth - 1) for inner in value]
    return value


def _entry(asked: SquadQuestion, position: int, article: str, group: str) -> QaEntry:
    answers = tuple(map(GoldAnswer, asked.right_answers()))
    return QaEntry(
        f"{article}-{position}" if asked.id is None else str(asked.id).strip(),
        asked.question.strip(),
        answers=answers,
        pre_evaluation_group=group,
        indexed_article=article,
        relevant=(article,) if answers else (),
    )


def holds_answer(given: str, answers: Iterable[str]) -> float:
    """Whether one of the answers stands in the text, as whole words."""
    patterns = (rf"(?<!\w){re.escape(answer.lower())}(?!\w)" for answer in answers)
    return float(any(re.search(pattern, given.lower()) for pattern in patterns))
