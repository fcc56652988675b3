"""The player that copes with lies, by weighing words where the others strike them out."""

from __future__ import annotations

from dataclasses import dataclass
from random import Random

import numpy as np

from aaf_desktop.basics.ragged import Floats
from aaf_desktop.lab.game.information import answer_weights, entropy
from aaf_desktop.lab.game.rules import Guess, Letter, Player, Question, Rules

_NEGLIGIBLE = 1e-3  # of the best word's chance; such words have no say in the next question
_TIE = 1e-9  # bits; a tie goes to the guess, or a player that is certain might ask for ever


@dataclass(frozen=True, eq=False)
class Beliefs:
    """Each word's chance of being the secret, given the answers and the chance of a lie."""

    rules: Rules
    chances: Floats

    @classmethod
    def of(cls, rules: Rules) -> Beliefs:
        return cls(rules, np.full(len(rules.word_list), 1 / len(rules.word_list)))

    def told(self, question: Question, answer: int) -> Beliefs:
        word_list, lie = self.rules.word_list, self.rules.lie
        if isinstance(question, Guess):
            named = np.arange(len(word_list)) == word_list.rows[question.text]
            chances = np.where(named if answer else ~named, self.chances, 0.0)
        else:
            agree = word_list.counts[:, word_list.columns[question.text]] == answer
            likelihood = np.array([lie / word_list.most[question.text], 1 - lie])
            chances = self.chances * likelihood.take(agree)
        return Beliefs(self.rules, chances / chances.sum())


@dataclass(frozen=True)
class _BayesPlayer:
    beliefs: Beliefs
    deterministic: bool = True

    def ask(self) -> Question:
        word_list = self.beliefs.rules.word_list
        best = int(self.beliefs.chances.argmax())
        chance = float(self.beliefs.chances[best])
        bits = _letter_information(self.beliefs, chance * _NEGLIGIBLE)
        if entropy(np.array([chance, 1 - chance])) + _TIE >= bits.max():
            return Guess(word_list.words[best])
        return Letter(word_list.letters[int(bits.argmax())])

    def told(self, question: Question, answer: int) -> Player:
        return _BayesPlayer(self.beliefs.told(question, answer))


def _letter_information(beliefs: Beliefs, least_chance: float) -> Floats:
    """Per letter, the mutual information between the answer that is heard and the secret."""
    word_list, lie = beliefs.rules.word_list, beliefs.rules.lie
    rows = np.flatnonzero(beliefs.chances >= least_chance)
    chances = beliefs.chances[rows]
    most = np.array(list(word_list.most.values()))[:, None]
    true = answer_weights(word_list.counts[rows], chances / chances.sum(), int(most.max()) + 1)
    answers = np.arange(true.shape[1])

    def heard(shares: Floats) -> Floats:
        return np.where(answers <= most, shares * (1 - lie) + (1 - shares) * lie / most, 0.0)

    return entropy(heard(true)) - entropy(heard((answers == 0).astype(np.float64)))


def player_bayes(rules: Rules, random: Random) -> Player:
    """Asks what tells most despite the lies: a letter, even one asked before, or its best word."""
    return _BayesPlayer(Beliefs.of(rules))
