"""The meanings that can serve as a topic: fields, activities, places and classes of things."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from functools import lru_cache, partial

import numpy as np

from aaf_desktop.agents.encoder import Vector, cosines_with, unit
from aaf_desktop.agents.language.meanings import Meanings
from aaf_desktop.agents.language.prepared import Arrays, prepared
from aaf_desktop.agents.language.wordnet import (
    DOMAIN,
    HYPERNYMS,
    NOUN,
    WHOLES,
    Sense,
    Synset,
    lemma_of,
    load_wordnet,
)
from aaf_desktop.basics.progress import Progress

# Numbers of WordNet's lexicographer files.
_VAGUE = frozenset({3, 7, 16, 23, 24, 25})  # top concepts, attributes, quantities and the like
_THINGS = frozenset({3, 5, 6, 8, 13, 17, 18, 20, 27})  # animals, artefacts, food, people and so on
_PLACES = ("room%1:06:00::", "building%1:06:00::", "facility%1:06:00::", "plot%1:15:00::")
_BASIC = ("food%1:03:00::", "animal%1:03:00::", "plant%1:03:00::", "clothing%1:06:00::")

_KINDS = range(6, 400)  # a class with fewer kinds is a detail, and one with more says nothing
_PARTS = 2
_TERMS = 3
_DEPTH = 5  # above this lie the likes of "natural object"

_NEXT_DOOR = 15.0  # brings closeness in the graph to the scale of a cosine
_CEILING = 0.7  # so that what several senses share beats what one of them simply is
_LOOKALIKE = 0.55  # bread resembles pie, but a text about bread is not about pie
_BROAD = 1.15  # a whole field makes a better topic than one of its details
_FAMILIAR = 30  # links in the graph; with fewer a subject is obscure, like "railhead"


class PossibleTopics:
    """Every possible topic, with how well a sense or a phrase fits each."""

    def __init__(self, meanings: Meanings, progress: Progress) -> None:
        self.meanings = meanings
        name = f"topics-{meanings.fingerprint}"
        arrays = prepared(name, partial(_prepare, meanings, progress), progress)
        self.names: list[str] = arrays["names"].tolist()
        self.keys: list[str] = arrays["keys"].tolist()
        synsets = arrays["synsets"].tolist()
        self._closeness = meanings.graph.closeness_to(synsets)
        self._vectors: Vector = arrays["vectors"]
        self._positions = {number: row for row, number in enumerate(synsets)}
        self._worth = np.where(arrays["is_thing"], _LOOKALIKE, 1).astype(np.float32)
        self._worth[arrays["is_field"] & ~arrays["is_thing"]] = _BROAD
        self._familiarity = np.minimum(meanings.graph.degree[synsets] / _FAMILIAR, 1) ** 0.2

    def __len__(self) -> int:
        return len(self.names)

    def fit_of_sense(self, number: int) -> Vector:
        """From 0 to about 1. A class of things fits well only the senses that belong to it."""
        fit = self._closeness(number) / np.float32(_NEXT_DOOR)
        if self.meanings.encoder:
            fit += np.maximum(cosines_with(self._vectors, self.meanings.vector(number)), 0)
        else:
            fit *= 2  # the graph stands in for the model
        worth = self._worth.copy()
        including = [self._positions[n] for n in _including(number) if n in self._positions]
        worth[including] = np.maximum(worth[including], 1)
        worth *= np.minimum(fit, np.float32(_CEILING)) * self._familiarity
        return worth

    def fit_of_text(self, text: str) -> Vector:
        """Nothing without a model."""
        fit = np.zeros(len(self), np.float32)
        if self.meanings.encoder:
            fit += self.likeness(text) * self._worth * self._familiarity
        return fit

    def likeness(self, words: str) -> Vector:
        """How much the words resemble each subject, according to the model."""
        cosines = cosines_with(self._vectors, self.meanings.embed(words))
        return cosines.clip(0)


@lru_cache(2**15)
def _ancestors(number: int) -> frozenset[int]:
    parents = load_wordnet().synset(number).related(*HYPERNYMS)
    return frozenset(parents).union(*map(_ancestors, parents))


def _including(number: int) -> set[int]:
    """The classes and wholes that a synset belongs to, and the fields that it is a term of."""
    wordnet, kinds = load_wordnet(), _ancestors(number)
    wholes = (wordnet.synset(kind).related(*WHOLES, DOMAIN) for kind in (number, *kinds))
    return set(kinds).union(*wholes)


def _prepare(meanings: Meanings, progress: Progress) -> Arrays:
    chosen, fields = _choose(progress)
    vectors = np.zeros((len(chosen), meanings.encoder.size if meanings.encoder else 0), np.float32)
    if meanings.encoder:
        for position, synset in enumerate(chosen):
            progress("Preparing the topics (only once)", position, len(chosen))
            vectors[position] = meanings.vector(synset.number) + meanings.embed(synset.words[0])
    vectors -= vectors.mean(axis=0)  # what all of them share makes vague ones resemble everything
    places = _synsets(_PLACES)
    return {
        "names": np.array([synset.words[0] for synset in chosen]),
        "keys": np.array([_first_sense(synset).key for synset in chosen]),
        "synsets": np.array([synset.number for synset in chosen]),
        "is_field": np.array([synset.number in fields for synset in chosen]),
        "is_thing": np.array(
            [s.category in _THINGS and places.isdisjoint(_ancestors(s.number)) for s in chosen]
        ),
        "vectors": np.stack([unit(vector) for vector in vectors]),
    }


def _choose(progress: Progress) -> tuple[list[Synset], set[int]]:
    """One synset to a name, and which of them are fields."""
    wordnet = load_wordnet()
    nouns: list[Synset] = []
    terms: Counter[int] = Counter()
    parts: Counter[int] = Counter()
    kinds: Counter[int] = Counter()
    for synset in wordnet:
        if synset.number % 1000 == 0:
            progress("Choosing the topics (only once)", synset.number, len(wordnet))
        terms.update(synset.related(DOMAIN))
        parts.update(synset.related(*WHOLES))
        if synset.part == NOUN and (parents := synset.related("@")):
            nouns.append(synset)
            kinds.update(set(parents).union(*map(_ancestors, parents)))
    fields = {number for number, count in terms.items() if count >= _TERMS}
    places, basic = _synsets(_PLACES), _synsets(_BASIC)

    def qualifies(synset: Synset) -> bool:
        number = synset.number
        if number in basic or number in fields:
            return number in basic or kinds[number] < 3 * _KINDS.stop
        if synset.category in _VAGUE or not synset.words[0].islower():
            return False
        sense = _first_sense(synset)
        if sense.rank > 1 or not sense.uses or kinds[number] >= _KINDS.stop:
            return False
        above = _ancestors(number)
        groups = kinds[number] in _KINDS or parts[number] >= _PARTS or bool(places & above)
        return groups and len(above) >= _DEPTH

    by_name: dict[str, Synset] = {}
    for synset in sorted(filter(qualifies, nouns), key=lambda synset: -terms[synset.number]):
        by_name.setdefault(synset.words[0].lower(), synset)
    return list(by_name.values()), fields


def _synsets(keys: Iterable[str]) -> set[int]:
    return {sense.synset for sense in map(load_wordnet().sense, keys) if sense}


def _first_sense(synset: Synset) -> Sense:
    """The synset under its first word, which is the most common one."""
    senses = load_wordnet().senses(lemma_of(synset.words[0]), NOUN)
    return next(sense for sense in senses if sense.synset == synset.number)
