"""The players that believe every answer: the paper's J, A, D and G, and the entropy player."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from random import Random

from aaf_desktop.lab.game.candidates import CandidateWords, everything
from aaf_desktop.lab.game.endgame import best_ending
from aaf_desktop.lab.game.rules import Guess, Letter, Player, Question, Rules
from aaf_desktop.lab.game.word_list import WordList

_SEARCHED = 6  # the most candidates for which the entropy player looks ahead to the end


@dataclass(frozen=True)
class _CandidatePlayer:
    """A player whose next question depends only on the candidates."""

    choose: Callable[[CandidateWords], Question]
    candidates: CandidateWords
    deterministic: bool = True

    def ask(self) -> Question:
        if len(self.candidates) == 1:
            return Guess(self.candidates.word(0))
        return self.choose(self.candidates)

    def told(self, question: Question, answer: int) -> Player:
        return _CandidatePlayer(
            self.choose, self.candidates.told(question, answer), self.deterministic
        )


@lru_cache(maxsize=1)
def _occurrences(word_list: WordList) -> Counter[str]:
    """In order of first appearance."""
    return Counter("".join(word_list.words))


def _letter_or_first(letter: str | None, candidates: CandidateWords) -> Question:
    return Guess(candidates.word(0)) if letter is None else Letter(letter)


def player_j(rules: Rules, random: Random) -> Player:
    """Asks the letters in the order in which the list first uses them, useful or not."""
    order = _occurrences(rules.word_list)

    def choose(candidates: CandidateWords) -> Question:
        unasked = (letter for letter in order if letter not in candidates.asked)
        return _letter_or_first(next(unasked, None), candidates)

    return _CandidatePlayer(choose, everything(rules.word_list))


def player_d(rules: Rules, random: Random) -> Player:
    """Asks the letter that most candidates contain, and guesses when two are left."""

    def choose(candidates: CandidateWords) -> Question:
        letter = candidates.commonest_letter if len(candidates) > 2 else None
        return _letter_or_first(letter, candidates)

    return _CandidatePlayer(choose, everything(rules.word_list))


def player_a(rules: Rules, random: Random) -> Player:
    """Asks as D does, but among few candidates guesses one whose letters were all asked."""

    def choose(candidates: CandidateWords) -> Question:
        if len(candidates) <= len(rules.word_list) // 1000:
            words = map(candidates.word, range(len(candidates)))
            if spelled := list(filter(candidates.asked.issuperset, words)):
                return Guess(random.choice(spelled))
        return _letter_or_first(candidates.commonest_letter, candidates)

    return _CandidatePlayer(choose, everything(rules.word_list), deterministic=False)


@dataclass(frozen=True)
class _OneWordPlayer:
    candidates: CandidateWords
    belief: str
    aggressiveness: float
    random: Random

    def ask(self) -> Question:
        letters = set(self.belief)
        unasked = sorted(letters - self.candidates.asked)
        if len(unasked) / len(letters) <= self.aggressiveness:
            return Guess(self.belief)
        return Letter(max(unasked, key=_occurrences(self.candidates.word_list).__getitem__))

    def told(self, question: Question, answer: int) -> Player:
        candidates, belief = self.candidates.told(question, answer), self.belief
        if isinstance(question, Guess) or belief.count(question.text) != answer:
            belief = candidates.word(self.random.randrange(len(candidates)))
        return _OneWordPlayer(candidates, belief, self.aggressiveness, self.random)


def player_g(rules: Rules, random: Random, aggressiveness: float = 0.0) -> Player:
    """Believes in a random candidate, and checks its letters until it is refuted or guessed.

    `aggressiveness` is the share of those letters that it may leave unchecked.
    """
    belief = random.choice(rules.word_list.words)
    return _OneWordPlayer(everything(rules.word_list), belief, aggressiveness, random)


def player_entropy(rules: Rules, random: Random) -> Player:
    """Asks the letter whose answer says most, and plays the last few candidates perfectly."""
    return _CandidatePlayer(_most_telling, everything(rules.word_list))


def _most_telling(candidates: CandidateWords) -> Question:
    if len(candidates) <= _SEARCHED:
        return best_ending(candidates)
    return _letter_or_first(candidates.most_telling_letter, candidates)
