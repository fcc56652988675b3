"""The ontology agent: which ontology of each kind fits the text and the selected topics."""

from __future__ import annotations

import hashlib
import math
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache, partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from aaf_desktop.agents.encoder import Vector, cosines_with, unit
from aaf_desktop.agents.language.ontology_files import (
    NONE,
    OntologyFile,
    find_ontologies,
    read_ontology,
)
from aaf_desktop.agents.language.prepared import Arrays, prepared
from aaf_desktop.agents.language.subjects import PossibleTopics
from aaf_desktop.agents.language.wordnet import NOUN, lemma_of
from aaf_desktop.agents.language.words import forms_of, plain_words, readings_of
from aaf_desktop.basics.errors import AafError
from aaf_desktop.basics.progress import Progress
from aaf_desktop.exploring.agent import TEXT, NoHypotheses, SelectedHypotheses
from aaf_desktop.files.decoding import read_bytes
from aaf_desktop.trees.hypothesis import Hypothesis, HypothesisSet

_MENTION = 0.3  # what a word earns that only this ontology of its kind has
_BEST_TERMS = 3  # an ontology fits a topic as well as its closest few terms do
_PROFILED_TERMS = 2000  # of a larger ontology, an even sample says what it is about
_NAMED_TERMS = 8

# The evidence that an ontology needs to beat "none". One everyday word, such as "close", gives
# about 0.55, so that is enough only where some ontology, of any kind, shows the text to be at home.
_NEEDED = 0.45
_NEEDED_ALONE = 0.6


class _OntologyTerm(NamedTuple):
    ontology: int
    words: tuple[str, ...]
    weight: float


class OntologyAgent:
    """Adds up the terms that the text mentions, its likeness to all terms, and the topics' fit.

    An ontology's terms are the names, labels and short comments of its classes and individuals.
    A term counts less the more ontologies of its kind have it.
    """

    name = "Ontologies"
    requires = (TEXT, "topics")
    provides = "ontologies"

    def __init__(self, folder: Path, subjects: PossibleTopics, progress: Progress) -> None:
        self._files = files = find_ontologies(folder)
        self._meanings = subjects.meanings
        content = hashlib.sha256()
        for file in files:
            content.update(f"\0{file.kind}\0{file.name}\0".encode() + read_bytes(file.path))
        self.depends_on = {"the ontologies": content.hexdigest(), **self._meanings.depends_on}
        name = f"ontologies-{self._meanings.fingerprint}-{content.hexdigest()[:20]}"
        arrays = prepared(name, partial(_prepare, files, subjects, progress), progress)
        self._fit = dict(zip(subjects.keys, arrays["fit"], strict=True))
        self._summaries: list[str] = arrays["summaries"].tolist()
        self._centres: Vector = arrays["centres"]
        self._terms: dict[str, list[_OntologyTerm]] = {}
        columns = (arrays[column].tolist() for column in ("owners", "terms", "weights"))
        for owner, term, weight in zip(*columns, strict=True):
            words = tuple(plain_words(term))
            if words:
                self._terms.setdefault(words[0], []).append(_OntologyTerm(owner, words, weight))
        self._kinds: dict[str, list[int]] = {}
        for position, file in enumerate(files):
            self._kinds.setdefault(file.kind, []).append(position)
        self._read = lru_cache(2**4)(self._read_text)
        self._offer = lru_cache(2**14)(self._make_offer)

    def __call__(
        self, text: str, topics: SelectedHypotheses
    ) -> tuple[HypothesisSet, ...] | NoHypotheses:
        if not topics:
            return NoHypotheses("There are no topics to choose ontologies by.")
        return self._offer(text, *sorted([topic.ref for topic in topics]))

    def _make_offer(self, text: str, *topics: str) -> tuple[HypothesisSet, ...]:
        if unknown := [key for key in topics if key not in self._fit]:
            raise AafError(f'"{unknown[0]}" is not the key of a topic')
        evidence, descriptions = self._read(text)
        evidence = evidence + sum(self._fit[key] for key in topics) / len(topics)
        needed = _NEEDED if evidence.max() >= _NEEDED_ALONE else _NEEDED_ALONE
        *scores, none = (1 - np.exp(-np.append(evidence.astype(float), needed))).round(6).tolist()
        sets = []
        for kind, members in self._kinds.items():
            offered = [Hypothesis(self._files[n].name, scores[n], descriptions[n]) for n in members]
            if all(hypothesis.value != NONE for hypothesis in offered):
                offered.append(Hypothesis(NONE, none, f"none of the {kind} fits the text"))
            offered.sort(key=lambda hypothesis: hypothesis.confidence, reverse=True)
            sets.append(HypothesisSet(tuple(offered), kind, only_one=False))
        return tuple(sets)

    def _read_text(self, text: str) -> tuple[Vector, list[str]]:
        """What the text alone says for each ontology. A word of the text counts once."""
        words = plain_words(text)
        forms = list(map(forms_of, words))
        earned: list[dict[str, float]] = [{} for _ in self._files]
        mentions: list[dict[str, None]] = [{} for _ in self._files]
        for start, first in enumerate(forms):
            for term in (term for form in first for term in self._terms.get(form, ())):
                end = start + len(term.words)
                if end <= len(words) and all(map(tuple.__contains__, forms[start:end], term.words)):
                    mentions[term.ontology][" ".join(term.words)] = None
                    for word in words[start:end]:
                        known = earned[term.ontology]
                        known[word] = max(known.get(word, 0), term.weight)
        evidence = np.array([_MENTION * sum(row.values()) for row in earned], np.float32)
        if self._meanings.encoder:
            evidence += np.maximum(cosines_with(self._centres, self._meanings.embed(text)), 0)
        named = (", ".join(list(row)[:_NAMED_TERMS]) or "none of its terms" for row in mentions)
        return evidence, [
            f"{summary}\nEvidence: the text mentions {terms}"
            for summary, terms in zip(self._summaries, named, strict=True)
        ]


def _prepare(files: Sequence[OntologyFile], subjects: PossibleTopics, progress: Progress) -> Arrays:
    from aaf_desktop.agents.language.vocabulary import vocabulary

    vocabularies = []
    for position, file in enumerate(files):
        progress(f"Reading {file.path.name}", position, len(files))
        graph = read_ontology(file.path)
        if not len(graph):
            raise AafError("the ontology states nothing", file=file.path)
        vocabularies.append(vocabulary(graph, file.name))
    rivals = Counter(file.kind for file in files)
    owners = Counter(
        (file.kind, term) for file, terms in zip(files, vocabularies, strict=True) for term in terms
    )
    rows, summaries, fits, centres = [], [], [], []
    for position, (file, terms) in enumerate(zip(files, vocabularies, strict=True)):
        most = rivals[file.kind] + 1
        rarity = {term: math.log(most / owners[file.kind, term], most) for term in terms}
        rows += [(position, term, weight * rarity[term]) for term, weight in terms.items()]
        own = [term for term in terms if owners[file.kind, term] == 1] or list(terms)
        summaries.append(f"an ontology of {', '.join(_sample(own, _NAMED_TERMS))}")
        report = partial(progress, "Preparing the ontologies (only once)", position, len(files))
        fit, centre = _profile(rarity, subjects, report)
        fits.append(fit)
        centres.append(centre)
    positions, words, weights = zip(*rows, strict=True)
    return {
        "owners": np.array(positions),
        "terms": np.array(words),
        "weights": np.array(weights),
        "summaries": np.array(summaries),
        "fit": np.stack(fits, axis=1),
        "centres": np.stack(centres),
    }


def _sample(terms: Sequence[str], size: int) -> Sequence[str]:
    """At most `size` terms, evenly spread."""
    return terms[:: math.ceil(len(terms) / size)]


def _profile(
    rarity: dict[str, float], subjects: PossibleTopics, report: partial[None]
) -> tuple[Vector, Vector]:
    """An ontology's fit with every topic, and the direction in which its terms point."""
    meanings = subjects.meanings
    fits = [np.zeros(len(subjects), np.float32)] * _BEST_TERMS
    centre = np.zeros(meanings.encoder.size if meanings.encoder else 0, np.float32)
    for term in _sample(list(rarity), _PROFILED_TERMS):
        report()
        weight = rarity[term]
        if meanings.encoder:
            fits.append(weight * subjects.likeness(term))
            centre += weight * meanings.embed(term)
        else:
            nouns = [sense for sense, _ in readings_of(lemma_of(term)) if sense.part == NOUN]
            fits += [weight * subjects.fit_of_sense(sense.synset) for sense in nouns[:1]]
    return np.sort(fits, axis=0)[-_BEST_TERMS:].mean(axis=0), unit(centre)
