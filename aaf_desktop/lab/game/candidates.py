"""What a player knows who believes every answer."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray

from aaf_desktop.lab.game.information import answer_weights, entropy
from aaf_desktop.lab.game.rules import Guess, Question
from aaf_desktop.lab.game.word_list import WordList

_SHARED_FROM = 200  # candidates; fewer are quicker to narrow again than worth keeping
_SHARED_STEPS = 7


@dataclass(frozen=True, eq=False)
class CandidateWords:
    """The rows of the words that agree with all answers, in list order."""

    word_list: WordList
    rows: NDArray[np.intp]
    asked: frozenset[str] = frozenset()
    _opening: dict[tuple[str, int], CandidateWords] = field(default_factory=dict)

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
        return self._best_letter(holders)

    @cached_property
    def most_telling_letter(self) -> str | None:
        """The letter whose count has the highest entropy, if any count differs."""
        return self._best_letter(entropy(answer_weights(self.counts) / len(self)))

    def _best_letter(self, merits: NDArray[np.float64]) -> str | None:
        column = int(merits.argmax())
        return self.word_list.letters[column] if merits[column] else None

    def told(self, question: Question, answer: int) -> CandidateWords:
        """When lies leave no word, the search starts again."""
        if isinstance(question, Guess):
            return self._narrowed(self.rows != self.word_list.rows[question.text], self.asked)
        if known := self._opening.get((question.text, answer)):
            return known
        counts = self.word_list.counts[:, self.word_list.columns[question.text]].take(self.rows)
        after = self._narrowed(counts == answer, self.asked | {question.text})
        if len(self) >= _SHARED_FROM and len(self.asked) < _SHARED_STEPS:
            self._opening[question.text, answer] = after
        return after

    def _narrowed(self, agree: NDArray[np.bool_], asked: frozenset[str]) -> CandidateWords:
        rows = self.rows[agree]
        return (
            CandidateWords(self.word_list, rows, asked) if len(rows) else everything(self.word_list)
        )


@lru_cache(maxsize=1)
def everything(word_list: WordList) -> CandidateWords:
    """One start for all games, so that they share the costly first steps."""
    return CandidateWords(word_list, np.arange(len(word_list)))
