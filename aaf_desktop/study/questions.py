"""Questions, the scale on which they are answered, and the screens that show them."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from aaf_desktop.files.writing import fingerprint
from aaf_desktop.model.words import counted

PER_SCREEN = 10

SECONDS_PER_SCREEN = 3.0
"""Assumed, not measured: reading the text and the prompt, and pressing the key for the rest."""
SECONDS_PER_QUESTION = 1.5
"""Assumed, not measured: skimming one candidate and its definition."""


@dataclass(frozen=True)
class AnswerChoice:
    value: int
    label: str


AnswerChoices = Sequence[AnswerChoice]
"""Up to four choices, best first. One key gives the last to the rest of a screen."""


@dataclass(frozen=True)
class CandidateQuestion:
    """One candidate to answer for. Journals know it by `id`, which must never change."""

    id: str
    title: str
    detail: str = ""


@dataclass(frozen=True)
class QuestionGroup:
    """Rival candidates under one prompt, about a text in which `span` is highlighted."""

    text: str
    prompt: str
    questions: tuple[CandidateQuestion, ...]
    span: tuple[int, int] | None = None
    hint: str = ""


def shuffled(groups: Iterable[QuestionGroup], seed: str) -> list[QuestionGroup]:
    """Shuffle the texts, and each group's candidates. A text's groups stay together, in order."""

    def lot(name: str) -> str:
        # A hash, because `random.shuffle` may give another order in another Python.
        return fingerprint(f"{seed}\n{name}", 16)

    return [
        replace(group, questions=tuple(sorted(group.questions, key=lambda q: lot(q.id))))
        for group in sorted(groups, key=lambda group: lot(group.text))
    ]


def _screens_for(questions: int) -> int:
    return -(-questions // PER_SCREEN)


def screens_of(groups: Iterable[QuestionGroup]) -> list[QuestionGroup]:
    """Cut long groups into screens of even length."""
    screens = []
    for group in groups:
        length = len(group.questions)
        count = _screens_for(length)
        for n in range(count):
            part = group.questions[n * length // count : (n + 1) * length // count]
            screens.append(replace(group, questions=part))
    return screens


@dataclass(frozen=True)
class StudySize:
    screens: int = 0
    questions: int = 0

    @classmethod
    def of(cls, group_lengths: Iterable[int]) -> StudySize:
        lengths = list(group_lengths)
        return cls(sum(map(_screens_for, lengths)), sum(lengths))

    def __bool__(self) -> bool:
        return self.questions > 0

    @property
    def seconds(self) -> float:
        return self.screens * SECONDS_PER_SCREEN + self.questions * SECONDS_PER_QUESTION

    def __str__(self) -> str:
        questions, screens = counted(self.questions, "question"), counted(self.screens, "screen")
        return f"{questions} on {screens}, {duration(self.seconds)}"


def duration(seconds: float) -> str:
    return "under a minute" if seconds < 60 else f"about {counted(round(seconds / 60), 'minute')}"
