"""Judgments: the class that a person, or a merged gold standard, gives to each hypothesis."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import IntEnum
from typing import NamedTuple

from aaf_desktop.model.table import Table
from aaf_desktop.model.words import normal


class Verdict(IntEnum):
    """The four classes, with the values that merging adds up."""

    CORRECT = 2
    RATHER_CORRECT = 1
    RATHER_WRONG = -1
    WRONG = -2

    @property
    def label(self) -> str:
        return self.name.replace("_", " ").lower()


class Subject(NamedTuple):
    """What is judged within a text. `layer` counts from 0.

    A subject without a word is about the whole text, or an imported label: it then holds for
    every word and counts once. Make subjects with `subject`, which settles the spelling.
    """

    layer: int
    word: str | None
    value: str


def subject(layer: int, word: str | None, value: str) -> Subject:
    return Subject(layer, normal(word).casefold() if word else None, normal(value))


def text_key(text: str) -> str:
    """The form in which texts are compared."""
    return " ".join(normal(text).split())


Verdicts = Mapping[Subject, Verdict]


def judged_subject(verdicts: Verdicts, wanted: Subject) -> Subject | None:
    """The subject whose class holds for `wanted`: itself, or else its value under any word."""
    if wanted in verdicts:
        return wanted
    general = Subject(wanted.layer, None, wanted.value)
    return general if general in verdicts else None


def verdict_of(verdicts: Verdicts, wanted: Subject) -> Verdict | None:
    found = judged_subject(verdicts, wanted)
    return None if found is None else verdicts[found]


@dataclass(frozen=True)
class Judgments:
    """Verdicts per text, keyed by `text_key`.

    `origin` says in a sentence how they were made, and `agreement` how well the participants
    agreed; reports quote both.
    """

    texts: Mapping[str, Verdicts] = field(default_factory=dict)
    origin: str = ""
    model_labelled: bool = False
    agreement: tuple[Table, ...] = ()

    def __len__(self) -> int:
        return sum(map(len, self.texts.values()))

    def of(self, text: str) -> Verdicts:
        return self.texts.get(text_key(text), {})

    def changed(self, text: str, changes: Mapping[Subject, Verdict | None]) -> Judgments:
        """A copy with these verdicts set; None removes one."""
        merged = {**self.of(text), **changes}
        verdicts = {key: verdict for key, verdict in merged.items() if verdict is not None}
        texts = {**self.texts, text_key(text): verdicts}
        return replace(self, texts={key: kept for key, kept in texts.items() if kept})


def combined(parts: Sequence[Judgments]) -> Judgments:
    """All together. Where they differ, the later part wins."""
    texts: dict[str, dict[Subject, Verdict]] = {}
    origin = ""
    agreement: list[Table] = []
    for part in parts:
        for text, verdicts in part.texts.items():
            texts.setdefault(text, {}).update(verdicts)
        if part.origin not in origin:
            origin = f"{origin} {part.origin}".strip()
        agreement += [table for table in part.agreement if table not in agreement]
    return Judgments(texts, origin, any(part.model_labelled for part in parts), tuple(agreement))
