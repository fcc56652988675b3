"""How much a noun, as the reader model takes it in its sentence, resembles each of its senses."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from aaf_desktop.agents.encoder import Vector
from aaf_desktop.agents.language.meanings import Meanings
from aaf_desktop.agents.language.word_reader import WordReader
from aaf_desktop.agents.language.wordnet import Sense


class Readings:
    """A sense is read once, when a text first needs it."""

    def __init__(self, reader: WordReader, meanings: Meanings) -> None:
        self.reader, self._meanings = reader, meanings
        self.depends_on = reader.depends_on
        self._of_sense = lru_cache(2**13)(self._read_sense)
        self._alone = lru_cache(2**13)(self._read_alone)

    def likeness(self, senses: Sequence[Sense], use: Vector) -> Vector:
        """A row of cosines per sense: of its gloss, and then of its word at the head of the gloss.

        Each is compared with the noun's `use`, and with the word on its own.
        """
        rows = []
        for sense in senses:
            word = sense.lemma.replace("_", " ")
            vectors = self._of_sense(word, sense.synset)
            rows.append((vectors @ np.stack([use, self._alone(word)]).T).ravel())
        return np.stack(rows)

    def _read_sense(self, word: str, synset: int) -> Vector:
        tokens = self.reader.tokens(self._meanings.gloss(synset, first=word))
        return np.stack([tokens.pooled(), tokens.pooled((0, len(word)))])

    def _read_alone(self, word: str) -> Vector:
        return self.reader.tokens(word).pooled((0, len(word)))
