"""What players may ask and know, and the answerer who alone knows the secret."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from random import Random
from typing import Protocol

from aaf_desktop.basics.errors import AafError
from aaf_desktop.lab.game.word_list import WordList

_TURNS_WITH_LIES = 500


@dataclass(frozen=True, slots=True)
class Letter:
    """How often does this character occur in the secret?"""

    text: str


@dataclass(frozen=True, slots=True)
class Guess:
    """Is this the secret? The answer is 1 or 0."""

    text: str


Question = Letter | Guess


@dataclass(frozen=True, eq=False)
class Rules:
    """What everyone knows. `lie` is the chance that the answer about a letter is false."""

    word_list: WordList
    lie: float = 0.0

    def __post_init__(self) -> None:
        if not 0 <= self.lie < 1:
            raise AafError(f"the chance of a lie must be at least 0 and below 1, not {self.lie:g}")

    @property
    def turn_limit(self) -> int:
        """Without lies, enough to ask every letter and guess every word."""
        return len(self.word_list.letters) + (_TURNS_WITH_LIES if self.lie else len(self.word_list))


class Player(Protocol):
    """One player at one point of a game.

    A player with the attribute `deterministic = True` promises that it draws no random numbers
    and that `told` leaves it unchanged. It then serves all games that have gone alike so far.
    """

    def ask(self) -> Question: ...

    def told(self, question: Question, answer: int) -> Player:
        """The player as it is after this answer."""


NewPlayer = Callable[[Rules, Random], Player]


@dataclass(frozen=True, slots=True)
class Answerer:
    """Whether it lies depends on `seed` and the turn, so all players meet the same luck."""

    rules: Rules
    secret: str
    seed: str

    def answer(self, question: Question, turn: int) -> int:
        """A lie is any other count up to the letter's highest in the list, each as likely."""
        if isinstance(question, Guess):
            return int(question.text == self.secret)
        truth = self.secret.count(question.text)
        if self.rules.lie:
            random = Random(f"{self.seed} turn {turn}")
            if random.random() < self.rules.lie:
                other = random.randrange(self.rules.word_list.most[question.text])
                return other + (other >= truth)
        return truth
