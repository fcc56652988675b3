"""A SQuAD data file: articles, their paragraphs, and the questions about each."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from aaf_desktop.basics.errors import AafError
from aaf_desktop.files.json_files import typed


@dataclass(frozen=True)
class _SquadAnswer:
    text: str | int | float


@dataclass(frozen=True)
class SquadQuestion:
    """A test set may withhold the `answers`, which is not the same as having none."""

    question: str
    answers: list[_SquadAnswer] | None = None
    id: str | int | None = None
    is_impossible: bool | None = False

    def right_answers(self) -> list[str]:
        if self.answers is None:
            raise AafError(f'the question "{self.question.strip()}" has no "answers"')
        texts = [] if self.is_impossible else [str(own.text).strip() for own in self.answers]
        return [text for text in dict.fromkeys(texts) if text]


@dataclass(frozen=True)
class _SquadParagraph:
    context: str
    qas: list[SquadQuestion] = field(default_factory=list)


@dataclass(frozen=True)
class SquadArticle:
    paragraphs: list[_SquadParagraph]
    title: str | int | None = None


@dataclass(frozen=True)
class _SquadFile:
    data: list[SquadArticle]


def is_squad_data(document: Any) -> bool:
    articles = document.get("data") if isinstance(document, dict) else None
    first = articles[0] if isinstance(articles, list) and articles else None
    return isinstance(first, dict) and "paragraphs" in first


def squad_articles(document: Any) -> list[SquadArticle]:
    return typed(document, _SquadFile).data


def squad_questions(document: Any) -> list[tuple[str, SquadQuestion]]:
    """Each with its id, or "" where it has none."""
    return [
        ("" if own.id is None else str(own.id).strip(), own)
        for article in squad_articles(document)
        for paragraph in article.paragraphs
        for own in paragraph.qas
    ]
