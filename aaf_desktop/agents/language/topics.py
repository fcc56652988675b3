"""The topic agent: what the selected senses are about, and how well they agree on it."""

from __future__ import annotations

import math
from functools import lru_cache
from itertools import compress
from typing import NamedTuple

import numpy as np

from aaf_desktop.agents.encoder import Vector, unit
from aaf_desktop.agents.language.subjects import Subjects
from aaf_desktop.engine.agent import TEXT, Chosen, NoHypotheses
from aaf_desktop.model.errors import AafError
from aaf_desktop.model.hypothesis import Hypothesis, HypothesisSet

OFFERED = 10
_TEXT_SHARE = 0.5  # the whole text has a say, since its verbs have no senses here
_SUPPORT = 0.3
_NAMED_SUPPORTERS = 5


class _Profile(NamedTuple):
    fit: Vector
    direction: Vector


class TopicAgent:
    """A call is a sum of cached vectors, because a full exploration makes it by the million."""

    name = "Topics"
    requires = (TEXT, "senses")
    provides = "topics"

    def __init__(self, subjects: Subjects) -> None:
        self._subjects = subjects
        self._profile = lru_cache(2**13)(self._make_profile)
        self._text_fit = lru_cache(2**4)(subjects.fit_of_text)

    def __call__(self, text: str, senses: Chosen) -> tuple[HypothesisSet, ...] | NoHypotheses:
        if not senses:
            return NoHypotheses("There are no senses to draw topics from.")
        names = {sense.ref: sense.value for sense in senses}
        profiles = list(map(self._profile, names))
        fits = np.array([profile.fit for profile in profiles])
        total = fits.mean(axis=0) + _TEXT_SHARE * self._text_fit(text)
        best = np.argsort(-total, kind="stable")[:OFFERED]
        support = (fits[:, best] >= _SUPPORT).T.tolist()
        subjects = self._subjects
        hypotheses = tuple(
            Hypothesis(
                subjects.names[n],
                round(c, 6),
                "Supported by " + ", ".join(compress(names.values(), s)),
                subjects.keys[n],
            )
            for n, c, s in zip(best.tolist(), total[best].tolist(), support, strict=True)
        )
        return (HypothesisSet(hypotheses, self.name, only_one=False),)

    def _make_profile(self, key: str) -> _Profile:
        meanings = self._subjects.meanings
        sense = meanings.wordnet.sense(key)
        if sense is None:
            raise AafError(f'"{key}" is not a sense key of WordNet 3.0')
        fit = self._subjects.fit_of_sense(sense.synset)
        direction = meanings.vector(sense.synset) if meanings.encoder else unit(fit - fit.mean())
        return _Profile(fit, direction)
