"""The topic agent: what the selected senses are about, and how well they agree on it."""

from __future__ import annotations

from functools import lru_cache
from itertools import compress, pairwise, starmap

import numpy as np

from aaf_desktop.agents.encoder import unit
from aaf_desktop.agents.language.subjects import Subjects
from aaf_desktop.engine.agent import TEXT, Chosen, NoHypotheses
from aaf_desktop.model.errors import AafError
from aaf_desktop.model.hypothesis import Hypothesis, HypothesisSet

OFFERED = 10
_TEXT_SHARE = 0.5  # the whole text has a say, since its verbs have no senses here
_AGREEMENT_SHARE = 2.0  # it says more about whether the senses are right than their fit does
_SUPPORT = 0.3
_NAMED_SUPPORTERS = 8


class TopicAgent:
    """A topic's confidence is its fit with the senses and the text, plus the senses' agreement.

    Neighbouring senses agree as far as they point to the same topics, so a selection with an odd
    one out has weaker topics. A call only adds up cached vectors, since it is made by the million.
    """

    name = "Topics"
    requires = (TEXT, "senses")
    provides = "topics"

    def __init__(self, subjects: Subjects) -> None:
        self._subjects = subjects
        self._fit = lru_cache(2**13)(lambda key: subjects.fit_of_sense(self._synset(key)))
        self._text_fit = lru_cache(2**4)(lambda text: _TEXT_SHARE * subjects.fit_of_text(text))
        self._agreement = lru_cache(2**15)(self._agree)
        self._description = lru_cache(2**15)(self._describe)

    def __call__(self, text: str, senses: Chosen) -> tuple[HypothesisSet, ...] | NoHypotheses:
        if not senses:
            return NoHypotheses("There are no senses to draw topics from.")
        names = {sense.ref: sense.value for sense in senses}
        fits = np.array(list(map(self._fit, names)))
        total = np.add.reduce(fits)
        total += sum(starmap(self._agreement, pairwise(names)))
        total /= len(names)
        total += self._text_fit(text)
        best = total.argpartition(-OFFERED)[-OFFERED:]
        supporters = (fits.take(best, axis=1) >= _SUPPORT).T.tolist()
        rows = sorted(zip(total.take(best).tolist(), best.tolist(), supporters, strict=True))
        topics, keys, values = self._subjects.names, self._subjects.keys, names.values()
        describe = self._description
        hypotheses = [
            Hypothesis(topics[n], confidence, describe(n, *compress(values, flags)), keys[n])
            for confidence, n, flags in reversed(rows)
        ]
        return (HypothesisSet(tuple(hypotheses), self.name, None, None, False),)

    def _describe(self, topic: int, *senses: str) -> str:
        synset = self._subjects.meanings.wordnet.synset(self._synset(self._subjects.keys[topic]))
        named = ", ".join(senses[:_NAMED_SUPPORTERS]) or "the text as a whole"
        more = f" and {len(senses) - _NAMED_SUPPORTERS} more" * (len(senses) > _NAMED_SUPPORTERS)
        return f"{synset.definition}\nEvidence: supported by {named}{more}"

    def _synset(self, key: str) -> int:
        sense = self._subjects.meanings.wordnet.sense(key)
        if sense is None:
            raise AafError(f'"{key}" is not a sense key of WordNet 3.0')
        return sense.synset

    def _agree(self, first: str, second: str) -> float:
        """By the correlation of two senses' fits with all topics."""
        one, other = (unit(fit - fit.mean()) for fit in map(self._fit, (first, second)))
        return _AGREEMENT_SHARE * float(one @ other)
