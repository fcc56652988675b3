"""The sense agent: each noun's likeliest WordNet senses, judged by the text around it."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from aaf_desktop.agents.encoder import TokenVectors
from aaf_desktop.agents.english import warn_unless_english
from aaf_desktop.agents.language.meanings import Meanings, name_of
from aaf_desktop.agents.language.nouns import Noun, find_nouns, senses_of
from aaf_desktop.agents.language.readings import Readings
from aaf_desktop.agents.language.wordnet import Sense
from aaf_desktop.agents.language.words import content_words, readings_of, stem
from aaf_desktop.basics.ragged import Floats
from aaf_desktop.exploring.agent import TEXT, NoHypotheses
from aaf_desktop.trees.hypothesis import Hypothesis, HypothesisSet

OFFERED = 5
_PASSAGE = re.compile(r"(?s:.{1,600}\Z|.{1,600}[.!?]\s|.{1,600}\s|.{1,600})")
"""Whole sentences, as many as the encoder can read at once."""


class SenseWeights(NamedTuple):
    """What each piece of evidence adds to the log-odds of a sense."""

    frequency: float  # how often the sense was seen in WordNet's tagged corpus
    links: float  # how well connected it is, which says how common it is in other subjects
    neighbours: float  # how close the passage's other words are in the graph
    passage: float = 0.0  # how much its gloss resembles the passage,
    token: float = 0.0  # the word as it is used there,
    word: float = 0.0  # and the word on its own, which says nothing about this use
    gloss_use: float = 0.0  # to the reader model: how much its gloss resembles the word as used,
    gloss_alone: float = 0.0  # and on its own;
    head_use: float = 0.0  # how much the word at the head of its gloss resembles it as used,
    head_alone: float = 0.0  # and on its own


WEIGHTS = {
    "wordnet": SenseWeights(0.4, 0.16, 0.74),
    "model": SenseWeights(0.26, 0.33, 0.52, 4.2, 12.4, -2.4),
    "reader": SenseWeights(0.26, 0.36, 0.32, 1.6, 6.2, 1.7, 12.1, -3.1, 11.0, 5.5),
}
"""By the best evidence at hand. benchmarks/language_tuning.py fits them."""


class NounSenses(NamedTuple):
    """All senses of a noun, with a row of evidence for each and a column per weight."""

    noun: Noun
    senses: list[Sense]
    evidence: Floats


@dataclass(frozen=True)
class SenseAgent:
    """Decides each noun on its own. Whether the choices fit together shows in the topics."""

    meanings: Meanings
    readings: Readings | None
    weights: SenseWeights
    nouns: Sequence[Noun] | None = None

    name = "Senses"
    requires = (TEXT,)
    provides = "senses"
    scale = "probability"

    def __call__(self, text: str) -> tuple[HypothesisSet, ...] | NoHypotheses:
        warn_unless_english(text)
        sets = tuple(self._offer(text, found) for found in self.candidates(text))
        return sets or NoHypotheses("The text has no noun that WordNet knows.")

    def candidates(self, text: str) -> Iterator[NounSenses]:
        nouns = find_nouns(text) if self.nouns is None else self.nouns
        encoder, readings = self.meanings.encoder, self.readings
        for passage in _PASSAGE.finditer(text):
            start, end = passage.span()
            inside = [noun for noun in nouns if start <= noun.span[0] < end]
            tokens = encoder.tokens(passage[0]) if encoder and inside else None
            read = readings.reader.tokens(passage[0]) if readings and inside else None
            for noun in inside:
                if senses := senses_of(noun):
                    span = (noun.span[0] - start, noun.span[1] - start)
                    evidence = self._evidence(senses, passage[0], span, tokens, read)
                    yield NounSenses(noun, senses, evidence)

    def _evidence(
        self,
        senses: Sequence[Sense],
        passage: str,
        span: tuple[int, int],
        tokens: TokenVectors | None,
        read: TokenVectors | None,
    ) -> Floats:
        evidence = np.zeros((len(senses), len(SenseWeights._fields)))
        if len(senses) == 1:
            return evidence
        meanings, lemmas = self.meanings, [sense.lemma for sense in senses]
        around = dict.fromkeys(content_words(f"{passage[: span[0]]} {passage[span[1] :]}"))
        others = [word for word in around if stem(word) not in lemmas]
        readings = [reading for word in others for reading in readings_of(word)]
        closeness = meanings.graph.closeness_to([sense.synset for sense, _ in readings])
        shares = np.array([share for _, share in readings]) / math.sqrt(len(others) or 1)
        for row, sense in zip(evidence, senses, strict=True):
            row[0] = math.log(sense.weight)
            row[1] = math.log(meanings.graph.degree[sense.synset])
            row[2] = closeness(sense.synset) @ shares
        if tokens:
            glosses = np.stack([meanings.vector(sense.synset) for sense in senses])
            alone = meanings.embed(lemmas[0].replace("_", " "))
            uses = (tokens.pooled(), tokens.pooled(span), alone)
            evidence[:, 3:6] = glosses @ np.stack(uses).T
        if read and self.readings:
            evidence[:, 6:] = self.readings.likeness(senses, read.pooled(span))
        return evidence

    def _offer(self, text: str, found: NounSenses) -> HypothesisSet:
        scores = found.evidence @ np.array(self.weights)
        odds = np.exp(scores - scores.max())
        chances = (odds / odds.sum()).round(6).tolist()
        best = sorted(zip(found.senses, chances, strict=True), key=lambda pair: -pair[1])[:OFFERED]
        synset = self.meanings.wordnet.synset
        hypotheses = tuple(
            Hypothesis(name_of(sense), chance, synset(sense.synset).definition, sense.key)
            for sense, chance in best
        )
        word = text[slice(*found.noun.span)]
        return HypothesisSet(hypotheses, self.name, word, found.noun.span)
