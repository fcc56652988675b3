"""A SQuAD data file, as far as it gives the words and the references of other files' texts."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from aaf_desktop.files.json_files import typed


@dataclass(frozen=True)
class _SquadAnswer:
    text: str


@dataclass(frozen=True)
class SquadQuestion:
    id: str | int
    question: str = ""
    answers: list[_SquadAnswer] = field(default_factory=list)

    @property
    def references(self) -> list[str]:
        """To a question without an answer, the empty one is right."""
        return [answer.text for answer in self.answers] or [""]


@dataclass(frozen=True)
class _SquadParagraph:
    qas: list[SquadQuestion]


@dataclass(frozen=True)
class _SquadArticle:
    paragraphs: list[_SquadParagraph]


def is_squad_data(document: Any) -> bool:
    articles = document.get("data") if isinstance(document, dict) else None
    first = articles[0] if isinstance(articles, list) and articles else None
    return isinstance(first, dict) and "paragraphs" in first


def squad_questions(document: Any) -> list[SquadQuestion]:
    articles = typed(document["data"], list[_SquadArticle])
    return [own for article in articles for part in article.paragraphs for own in part.qas]
