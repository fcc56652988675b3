"""Questions, the scale on which they are answered, and the screens that show them."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from aaf_desktop.basics.words import counted, excerpt, with_arrows
from aaf_desktop.study.media import Medium

PER_SCREEN = 10
_EXCERPT = 160  # characters

SECONDS_PER_SCREEN = 3.0
"""Assumed, not measured: reading the text and the prompt, and pressing the key for the rest."""
SECONDS_PER_QUESTION = 1.5
"""Assumed, not measured: skimming one candidate and its definition."""
CHARACTERS_PER_SECOND = 20
"""Assumed, not measured: reading what goes beyond a short text or candidate."""
SHORT = 120  # characters


def reading_seconds(*words: str) -> float:
    """What a text or a candidate takes beyond the time that any is given."""
    return max(sum(map(len, words)) - SHORT, 0) / CHARACTERS_PER_SECOND


@dataclass(frozen=True)
class AnswerChoice:
    value: int
    label: str


AnswerChoices = Sequence[AnswerChoice]
"""Up to four choices, best first. One key gives the last to the rest of a screen."""


def choice_mark(scale: AnswerChoices, position: int) -> tuple[str, str]:
    """The sign and the tone of a chosen answer, so that no two choices look alike."""
    if position == 0:
        return "✓", "good"
    if position == len(scale) - 1:
        return "✗", "bad"
    return ("(✓)", "rather-good") if position <= (len(scale) - 1) / 2 else ("(✗)", "rather-bad")


@dataclass(frozen=True)
class CandidateQuestion:
    """One candidate to answer for. Journals know it by `id`, which must never change.

    On a practice screen, `expected` is the value that we would choose, and `reason` says why.
    """

    id: str
    title: str
    detail: str = ""
    expected: int | None = None
    reason: str = ""

    @property
    def is_long(self) -> bool:
        """Whether it is a passage to read, and no line to skim."""
        return "\n" in self.title or len(self.title) > SHORT or len(self.detail) > 3 * SHORT


@dataclass(frozen=True)
class QuestionGroup:
    """Rival candidates under one prompt, about a text in which `span` is highlighted.

    `text_id` tells texts with equal words apart, and `steps` are what the candidates follow.
    """

    text: str
    prompt: str
    questions: tuple[CandidateQuestion, ...]
    span: tuple[int, int] | None = None
    hint: str = ""
    text_id: str = ""
    steps: tuple[str, ...] = ()
    media: tuple[Medium, ...] = ()

    @property
    def about(self) -> str:
        """Equal for the groups of one text."""
        return self.text_id or self.text

    @property
    def excerpt(self) -> str:
        """The text on one line; of a long one, the part around the word."""
        return " ".join(excerpt(self.text, self.span, _EXCERPT)[0].split())

    @property
    def topic(self) -> str:
        """What sets the screen apart from the text's others."""
        return f"After {with_arrows(self.steps)}" if self.steps else self.prompt


def practice_remark(question: CandidateQuestion, scale: AnswerChoices, value: int | None) -> str:
    """What a practice line says once it is answered with `value`."""
    expected = next((choice for choice in scale if choice.value == question.expected), None)
    if expected is None:
        return ""
    opening = "⚠ Look again. We would say" if contradicts(question, value) else "Good. We would say"
    return f"{opening} “{expected.label}”: {question.reason}"


def contradicts(question: CandidateQuestion, value: int | None) -> bool:
    """Whether an answer in practice is a skip, or on the other side of the scale from ours."""
    if question.expected is None:
        return False
    return value is None or (value > 0) != (question.expected > 0)


def lot(seed: str, name: str) -> int:
    """A random but repeatable number: FNV-1a, then MurmurHash3's final mix.

    The page's script draws the same lots, and browsers offer no standard hash on every host.
    """
    number = 0x811C9DC5
    for byte in f"{seed}\n{name}".encode("utf-8", "replace"):
        number = (number ^ byte) * 0x01000193 & 0xFFFFFFFF
    for shift, factor in ((16, 0x85EBCA6B), (13, 0xC2B2AE35)):
        number = (number ^ number >> shift) * factor & 0xFFFFFFFF
    return number ^ number >> 16


def shuffled(groups: Iterable[QuestionGroup], seed: str) -> list[QuestionGroup]:
    """Shuffle the texts, and each group's candidates. A text's groups stay together, in order."""
    return [
        replace(group, questions=tuple(sorted(group.questions, key=lambda q: lot(seed, q.id))))
        for group in sorted(groups, key=lambda group: lot(seed, group.about))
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


def reading_by_question(screens: Iterable[QuestionGroup]) -> dict[str, float]:
    """The `reading_seconds` that there are. A text's and its steps' go with the first question."""
    seconds, read = {}, set()
    for screen in screens:
        above = reading_seconds(*screen.steps)
        above += 0 if screen.about in read else reading_seconds(screen.text)
        read.add(screen.about)
        for question in screen.questions:
            if reading := above + reading_seconds(question.title, question.detail):
                seconds[question.id] = reading
            above = 0
    return seconds


@dataclass(frozen=True)
class StudySize:
    """`reading` is the sum of all `reading_seconds`."""

    screens: int = 0
    questions: int = 0
    reading: float = 0.0

    @classmethod
    def of(cls, group_lengths: Iterable[int], reading: float = 0.0) -> StudySize:
        lengths = list(group_lengths)
        return cls(sum(map(_screens_for, lengths)), sum(lengths), reading)

    def __bool__(self) -> bool:
        return self.questions > 0

    @property
    def seconds(self) -> float:
        skimming = self.screens * SECONDS_PER_SCREEN + self.questions * SECONDS_PER_QUESTION
        return skimming + self.reading

    def __str__(self) -> str:
        questions, screens = counted(self.questions, "question"), counted(self.screens, "screen")
        return f"{questions} on {screens}, {duration(self.seconds)}"


def duration(seconds: float) -> str:
    return "under a minute" if seconds < 60 else f"about {counted(round(seconds / 60), 'minute')}"
