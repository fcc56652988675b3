"""The figures of rankings, for many queries at once. They equal trec_eval's."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from aaf_desktop.basics.ragged import Floats, Ints


def places_in(query: Ints) -> Ints:
    """For each item of these sorted queries, how many of its query come before it."""
    return np.arange(len(query)) - np.searchsorted(query, query)


@dataclass(frozen=True, eq=False)
class Hits:
    """The relevant documents that some rankings hold: each one's query, place from 0, and grade.

    They are in order of query and place. `ideal` holds all relevant documents, retrieved or not,
    in the best order.
    """

    queries: int
    query: Ints
    place: Ints
    grade: Floats
    ideal: Hits | None = None

    def total(self, per_hit: Floats) -> Floats:
        return np.bincount(self.query, per_hit, self.queries).astype(np.float64)

    def within(self, cutoff: float) -> Floats:
        return self.total((self.place < cutoff).astype(np.float64))

    @cached_property
    def earlier_hits(self) -> Ints:
        return places_in(self.query)

    def from_grade(self, level: float) -> Hits:
        """Only the documents with at least this grade."""
        kept = self.grade >= level
        ideal = self.ideal and self.ideal.from_grade(level)
        return Hits(self.queries, self.query[kept], self.place[kept], self.grade[kept], ideal)

    @property
    def relevant(self) -> Floats:
        return (self.ideal or self).within(np.inf)

    def discounted_gain(self, cutoff: float) -> Floats:
        return self.total(np.where(self.place < cutoff, self.grade / np.log2(self.place + 2), 0))


def _share(part: Floats, whole: Floats) -> Floats:
    """A query without any relevant document scores 0."""
    return part / np.where(whole > 0, whole, 1)


def average_precision(cutoff: float, hits: Hits) -> Floats:
    precisions = np.where(hits.place < cutoff, (hits.earlier_hits + 1) / (hits.place + 1), 0)
    return _share(hits.total(precisions), hits.relevant)


def reciprocal_rank(cutoff: float, hits: Hits) -> Floats:
    is_first = (hits.earlier_hits == 0) & (hits.place < cutoff)
    return hits.total(np.where(is_first, 1 / (hits.place + 1), 0))


def ndcg(cutoff: float, hits: Hits) -> Floats:
    return _share(hits.discounted_gain(cutoff), (hits.ideal or hits).discounted_gain(cutoff))


def precision(cutoff: float, hits: Hits) -> Floats:
    return hits.within(cutoff) / cutoff


def recall(cutoff: float, hits: Hits) -> Floats:
    return _share(hits.within(cutoff), hits.relevant)
