"""What the agents know about a meaning: its readable name, its vector and its neighbourhood."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache

from aaf_desktop.agents.encoder import Encoder, Vector
from aaf_desktop.agents.language.graph import SynsetGraph
from aaf_desktop.agents.language.wordnet import HYPERNYMS, NOUN, Sense, Synset, load_wordnet
from aaf_desktop.basics.progress import Progress
from aaf_desktop.basics.version import __version__
from aaf_desktop.basics.words import shorten

_EXAMPLES = 4
_GENERATIONS = 2


class Meanings:
    """WordNet with its graph, and the encoder if there is one. Vectors are made on demand."""

    def __init__(self, encoder: Encoder | None, progress: Progress) -> None:
        self.wordnet = load_wordnet()
        self.graph = SynsetGraph(self.wordnet, progress)
        self.encoder = encoder
        self.depends_on = {"the model": encoder, "the version of AAF Desktop": __version__}
        self.embed = lru_cache(2**15)(self._embed)

    @property
    def fingerprint(self) -> str:
        """Names the model, for whatever is kept in the cache folder."""
        return self.encoder.fingerprint if self.encoder else "wordnet"

    def _embed(self, text: str) -> Vector:
        assert self.encoder
        return self.encoder.embed(text)

    def vector(self, number: int) -> Vector:
        """The unit vector of a synset's words, hypernyms, definition and examples."""
        return self.embed(self.gloss(number))

    def gloss(self, number: int, first: str = "") -> str:
        """As in "bank (slope): sloping land; they pulled the canoe up on the bank".

        It begins with the word `first`, if that is given.
        """
        synset = self.wordnet.synset(number)
        words = [first] * bool(first) + [word for word in synset.words if word.lower() != first]
        kinds = (self.wordnet.synset(kind).words[0] for kind in synset.related(*HYPERNYMS))
        gloss = "; ".join([synset.definition, *synset.examples[:_EXAMPLES]])
        return f"{', '.join(words)} ({', '.join(kinds)}): {gloss}"


def name_of(sense: Sense) -> str:
    """As in "bass (singer)": the same in every text, and different for each sense of a lemma."""
    return _names(sense.lemma)[sense.synset]


def spelling(lemma: str, synset: Synset) -> str:
    """The lemma with the capitals that it has in this meaning."""
    plain = lemma.replace("_", " ")
    return next((word for word in synset.words if word.lower() == plain), plain)


@lru_cache(2**14)
def _names(lemma: str) -> dict[int, str]:
    """The most common sense has the first pick of a qualifier."""
    wordnet = load_wordnet()
    taken = {lemma.replace("_", " ")}
    names = {}
    for sense in wordnet.senses(lemma, NOUN):
        synset = wordnet.synset(sense.synset)
        free = (word for word in _qualifiers(synset) if word.lower() not in taken)
        qualifier = next(free, f"sense {sense.rank}")
        taken.add(qualifier.lower())
        names[sense.synset] = f"{spelling(lemma, synset)} ({qualifier})"
    return names


def _qualifiers(synset: Synset) -> Iterator[str]:
    """What kind of thing it is, its other names, and then ever more general kinds."""
    wordnet = load_wordnet()
    kinds = [wordnet.synset(kind) for kind in synset.related(*HYPERNYMS)]
    yield from (kind.words[0] for kind in kinds[:1])
    yield from synset.words
    for _ in range(_GENERATIONS):
        yield from (kind.words[0] for kind in kinds)
        kinds = [wordnet.synset(above) for kind in kinds for above in kind.related(*HYPERNYMS)]
    yield shorten(re.sub(r"\(.*?\)", "", synset.definition), 40)
