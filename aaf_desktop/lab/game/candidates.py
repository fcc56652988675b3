"""What a player knows who believes every answer."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from aaf_desktop.lab.game.rules import Guess, Question
from aaf_desktop.lab.game.word_list import WordList

_SHARED_FROM = 200  # candidates; fewer are quicker to narrow again than worth keeping
_SHARED_STEPS = 7


@dataclass(frozen=True, eq=False)
class Candidates:
    """The rows of the words that agree with all answers, in list order.

    When lies leave no word, it starts again from all that have not been guessed.
    """

    word_list: WordList
    rows: NDArray[np.intp]
    asked: frozenset[str] = frozenset()
    guessed: tuple[int, ...] = ()
    _opening: dict[tuple[str, int], Candidates] = field(default_factory=dict)

    @classmethod
    def of(cls, word_list: WordList) -> Candidates:
        return cls(word_list, np.arange(len(word_list)))

    def __len__(self) -> int:
        return len(self.rows)

    def word(self, position: int) -> str:
        return self.word_list.words[int(self.rows[position])]

    @property
    def counts(self) -> NDArray[np.uint8]:
        return self.word_list.counts[self.rows]

    @cached_property
    def commonest_letter(self) -> str | None:
        """The unasked letter that most candidates contain, if any contains one."""
        holders = (self.counts > 0).sum(axis=0)
        holders[[self.word_list.columns[letter] for letter in self.asked]] = 0
        column = int(holders.argmax())
        return self.word_list.letters[column] if holders[column] else None

    def told(self, question: Question, answer: int) -> Candidates:
        if isinstance(question, Guess):
            row = self.word_list.rows[question.text]
            return self._narrowed(self.rows != row, self.asked, (*self.guessed, row))
        if known := self._opening.get((question.text, answer)):
            return known
        counts = self.word_list.counts[:, self.word_list.columns[question.text]].take(self.rows)
        after = self._narrowed(counts == answer, self.asked | {question.text}, self.guessed)
        if len(self) >= _SHARED_FROM and len(self.asked) < _SHARED_STEPS and after.asked:
            self._opening[question.text, answer] = after
        return after

    def _narrowed(
        self, agree: NDArray[np.bool_], asked: frozenset[str], guessed: tuple[int, ...]
    ) -> Candidates:
        rows = self.rows[agree]
        if not len(rows):
            rows, asked = np.delete(np.arange(len(self.word_list)), guessed), frozenset()
        return Candidates(self.word_list, rows, asked, guessed)
