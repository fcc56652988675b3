"""Judgments: the class that a person, or a merged gold standard, gives to each hypothesis."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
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


def likest_text(verdicts: Verdicts, offered: Iterable[tuple[str, Subject]]) -> str | None:
    """The text whose first judged layer offers most of what was judged there, if any does.

    Later layers, such as the ontologies, offer the same values for every text.
    """
    depth = min((about.layer for about in verdicts), default=0)
    judged = {about.value for about in verdicts if about.layer == depth}
    values: dict[str, set[str]] = {}
    for text, about in offered:
        if about.layer == depth:
            values.setdefault(text, set()).add(about.value)
    best = max(values, key=lambda t: (len(values[t] & judged), -len(values[t])), default=None)
    return best if best is not None and values[best] & judged else None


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

    def changed(self, changes: Mapping[str, Mapping[Subject, Verdict | None]]) -> Judgments:
        """A copy with these verdicts set, per text; None removes one."""
        texts = dict(self.texts)
        for text, verdicts in changes.items():
            merged = {**texts.get(text_key(text), {}), **verdicts}
            texts[text_key(text)] = {key: kept for key, kept in merged.items() if kept}
        return replace(self, texts={text: kept for text, kept in texts.items() if kept})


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
