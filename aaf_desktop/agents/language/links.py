"""The links between synsets: WordNet's relations, and the words in their definitions."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import sparse

from aaf_desktop.agents.language.wordnet import WordNet
from aaf_desktop.agents.language.words import content_words, readings_of, stem
from aaf_desktop.basics.progress import Progress
from aaf_desktop.basics.ragged import Floats, Ints, offsets_of
from aaf_desktop.trees.builder import Interner

Matrix = Any  # a sparse array with a row per synset

_TITLE = "Preparing WordNet (only once)"
_READINGS = 4
_HABIT = 0.7  # how much it counts what a word usually means,
_OVERLAP = 12.0  # and how much a meaning has in common with the rest of the definition


def links_of(wordnet: WordNet, progress: Progress) -> Matrix:
    """The weight of the link between each two synsets."""
    words: Interner[str] = Interner()
    related, defining, naming = [], [], []
    for synset in wordnet:
        if synset.number % 500 == 0:
            progress(_TITLE, synset.number, len(wordnet))
        related.append([target for _, target in synset.pointers])
        defining.append([words[word] for word in content_words(synset.definition)])
        naming.append([words[word] for word in content_words(" ".join(synset.words))])
    stems: Interner[str] = Interner()
    stem_of = np.zeros(len(words), int)
    meanings, shares = np.zeros((len(words), _READINGS), int), np.zeros((len(words), _READINGS))
    for word, number in words.items():
        if number % 2000 == 0:
            progress("Linking the definitions (only once)", number, len(words))
        stem_of[number] = stems[stem(word)]
        for column, (sense, share) in enumerate(readings_of(word)[:_READINGS]):
            meanings[number, column], shares[number, column] = sense.synset, share
    relations, definitions = _table(related, len(wordnet)), _table(defining, len(words))
    bags = (definitions + _table(naming, len(words))) @ _table(
        stem_of[:, None].tolist(), len(stems)
    )
    source, word_of = definitions.nonzero()
    overlap = _overlap(bags.sign(), relations, source, stem_of[word_of], meanings[word_of])
    odds = shares[word_of] ** _HABIT * np.exp(_OVERLAP * overlap)
    certainty = odds.max(axis=1) / np.maximum(odds.sum(axis=1), 1e-12)
    weight = certainty * shares[word_of].sum(axis=1) * _rarity(definitions)[word_of]
    target = meanings[word_of, odds.argmax(axis=1)]
    weight[target == source] = 0
    mentions = sparse.csr_array((weight, (source, target)), relations.shape)
    links = relations / 2 + mentions  # WordNet states most relations from both ends
    return links + links.T


def _table(rows: Sequence[Sequence[int]], width: int) -> Matrix:
    """1 in each row's given columns."""
    columns = [column for row in rows for column in row]
    offsets = offsets_of(np.array([len(row) for row in rows]))
    table = sparse.csr_array((np.ones(len(columns)), columns, offsets), (len(rows), width))
    table.sum_duplicates()
    return table.sign()


def _rarity(table: Matrix) -> Floats:
    """From 1 for a column that only one row has, to 0 for one that all have."""
    rarity: Floats = 1 - np.log(np.maximum(table.sum(axis=0), 1)) / math.log(table.shape[0])
    return rarity


def _overlap(bags: Matrix, relations: Matrix, source: Ints, own: Ints, meanings: Ints) -> Floats:
    """Lesk's measure: how many other stems of the `source` synset each meaning of a word shares.

    Without it, every "bank" in a definition would lead to the river.
    """
    around = (bags + (relations @ bags).sign() / 2).minimum(1)
    around.sort_indices()
    mention, other = bags[source].nonzero()
    is_other = other != own[mention]
    mention, other = mention[is_other], other[is_other]
    worth, size = _rarity(bags)[other], (around.sum(axis=1) + 10) ** 0.25
    return np.stack(
        [
            np.bincount(mention, around[meaning[mention], other] * worth, len(source))
            / size[meaning]
            for meaning in meanings.T
        ],
        axis=1,
    )
