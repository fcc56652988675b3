"""The topic agent: what the selected senses are about, and how well they agree on it."""

from __future__ import annotations

from functools import lru_cache
from itertools import compress, pairwise, repeat, starmap

import numpy as np

from aaf_desktop.agents.encoder import Vector, unit
from aaf_desktop.agents.language.subjects import PossibleTopics
from aaf_desktop.basics.errors import AafError
from aaf_desktop.exploring.agent import TEXT, NoHypotheses, SelectedHypotheses
from aaf_desktop.trees.hypothesis import Hypothesis, HypothesisSet

OFFERED = 10
_TEXT_SHARE = 0.5  # the whole text has a say, since its verbs have no senses here
_WITH_NEIGHBOUR = 2.0  # agreement says more about whether the senses are right than fit does
_WITH_TEXT = 4.0
_MOST = 1 + _TEXT_SHARE + _WITH_NEIGHBOUR + _WITH_TEXT
_SUPPORT = 0.3
_NAMED_SUPPORTERS = 8


class TopicAgent:
    """A topic's confidence is its fit with the senses and the text, plus the senses' agreement.

    A sense agrees with the next one, and with the text, as far as both point to the same topics.
    A selection with an odd one out therefore has weaker topics. A call only adds up cached
    values, since a full exploration makes it by the million.
    """

    name = "Topics"
    requires = (TEXT, "senses")
    provides = "topics"

    def __init__(self, subjects: PossibleTopics) -> None:
        self._subjects = subjects
        self.depends_on = subjects.meanings.depends_on
        self._fit = lru_cache(2**13)(lambda key: subjects.fit_of_sense(self._synset(key)))
        self._text_fit = lru_cache(2**4)(lambda text: _TEXT_SHARE * subjects.fit_of_text(text))
        self._with_neighbour = lru_cache(2**15)(self._pair_agreement)
        self._with_text = lru_cache(2**13)(self._text_agreement)
        self._description = lru_cache(2**15)(self._describe)

    def __call__(
        self, text: str, senses: SelectedHypotheses
    ) -> tuple[HypothesisSet, ...] | NoHypotheses:
        if not senses:
            return NoHypotheses("There are no senses to draw topics from.")
        names = {sense.ref: sense.value for sense in senses}
        fits = np.array(list(map(self._fit, names)))
        total = np.add.reduce(fits)
        total /= len(names)
        total += self._text_fit(text)
        agreement = sum(map(self._with_text, repeat(text), names))
        agreement += sum(starmap(self._with_neighbour, pairwise(names)))
        agreement /= len(names)
        best = total.argpartition(-OFFERED)[-OFFERED:]
        supporters = (fits.take(best, axis=1) >= _SUPPORT).T.tolist()
        rows = sorted(zip(total.take(best).tolist(), best.tolist(), supporters, strict=True))
        topics, keys, values = self._subjects.names, self._subjects.keys, names.values()
        describe = self._description
        hypotheses = [
            Hypothesis(
                topics[n], (fit + agreement) / _MOST, describe(n, *compress(values, flags)), keys[n]
            )
            for fit, n, flags in reversed(rows)
        ]
        return (HypothesisSet(tuple(hypotheses), self.name, None, None, False),)

    def _describe(self, topic: int, *senses: str) -> str:
        synset = self._subjects.meanings.wordnet.synset(self._synset(self._subjects.keys[topic]))
        named = ", ".join(senses[:_NAMED_SUPPORTERS]) or "the text as a whole"
        if len(senses) > _NAMED_SUPPORTERS:
            named += f" and {len(senses) - _NAMED_SUPPORTERS} more"
        return f"{synset.definition}\nEvidence: supported by {named}"

    def _synset(self, key: str) -> int:
        sense = self._subjects.meanings.wordnet.sense(key)
        if sense is None:
            raise AafError(f'"{key}" is not a sense key of WordNet 3.0')
        return sense.synset

    def _pair_agreement(self, first: str, second: str) -> float:
        return _WITH_NEIGHBOUR * _cosine(self._fit(first), self._fit(second))

    def _text_agreement(self, text: str, key: str) -> float:
        return _WITH_TEXT * _cosine(self._fit(key), self._text_fit(text))


def _cosine(first: Vector, second: Vector) -> float:
    return float(unit(first) @ unit(second))
