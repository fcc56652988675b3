"""What every dataset is read into: entries, one per question, and articles to search."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from aaf_desktop.basics.words import natural_key
from aaf_desktop.files.decoding import stem_of, suffix_of

SPLITS = ("train", "dev", "test")
_SPLIT_WORDS = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("dev", "development", "val", "valid", "validation"), "dev"),
    **dict.fromkeys(("test", "testing"), "test"),
}
TEXT_FIELDS = (
    "id",
    "question",
    "answer_type",
    "question_domain",
    "pre_evaluation_group",
    "indexed_article",
    "answer",
)


class Article(NamedTuple):
    """A paragraph that can be retrieved. Its name is unique within its corpus."""

    name: str
    text: str
    title: str = ""

    @property
    def searched(self) -> str:
        return f"{self.title} {self.text}" if self.title else self.text


class AnswerSource(NamedTuple):
    """A document, passage or sentence behind an answer, as far as the dataset gives it."""

    id: str
    name: str = ""
    text: str = ""


@dataclass(frozen=True, slots=True)
class GoldAnswer:
    text: str = ""
    id: str = ""
    documents: tuple[AnswerSource, ...] = ()
    passages: tuple[AnswerSource, ...] = ()
    sentences: tuple[AnswerSource, ...] = ()
    grade: int | None = None


@dataclass(frozen=True, slots=True)
class QaEntry:
    """One question. Ids need not be unique.

    `pre_evaluation_group` is the split that the dataset prescribes, `indexed_article` the article
    that the question was written for, and `relevant` the names of all that answer it.
    """

    id: str
    question: str
    answer_type: str = ""
    question_domain: str = ""
    answers: tuple[GoldAnswer, ...] = ()
    pre_evaluation_group: str = ""
    indexed_article: str = ""
    relevant: tuple[str, ...] = ()
    extra: Mapping[str, str] = field(default_factory=dict)

    @property
    def answer(self) -> str:
        """The first answer's text; "" without one."""
        return self.answers[0].text if self.answers else ""

    def value(self, name: str) -> str:
        """One of `TEXT_FIELDS`, or a further column of a table."""
        return str(getattr(self, name)) if name in TEXT_FIELDS else self.extra.get(name, "")


def split_named(name: str) -> str:
    """The split that a word in `name` stands for, or ""."""
    words = re.findall(r"[a-z]+", name.lower())
    return next((_SPLIT_WORDS[word] for word in words if word in _SPLIT_WORDS), "")


def files_in(folder: Path, suffixes: Collection[str]) -> list[Path]:
    """A folder's files of these kinds, in the order of the splits that they are named after."""

    def order(file: Path) -> tuple[int, list[str | tuple[int, str]]]:
        return (*SPLITS, "").index(split_named(stem_of(file))), natural_key(file.name)

    found = (f for f in folder.glob("[!.]*") if suffix_of(f) in suffixes and f.is_file())
    return sorted(found, key=order)
