"""VOTE and CONSENSUS: ratings by how far a text's paths agree on a result."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from aaf_desktop.basics.ragged import Floats, Ints
from aaf_desktop.metrics.criterion import Criterion
from aaf_desktop.metrics.metric import Metric
from aaf_desktop.metrics.metric_catalog import METRICS
from aaf_desktop.ratings.rating import Rating, only_choosable, without_last_bits
from aaf_desktop.trees.dataset import Block
from aaf_desktop.trees.gold.references import normalised_value
from aaf_desktop.trees.nodes import Trees

MOST_REFERENCES = 256
"""CONSENSUS compares a result with so many of its text's most probable ones."""


class _Votes(NamedTuple):
    """`values` has each path's result. `first` is the first path of its text with that result, and
    `share` is the result's share of the text's probability, or NaN for a path without a result."""

    values: list[str]
    first: Ints
    share: Floats


def _count_votes(trees: Trees, criterion: Criterion) -> _Votes:
    result = np.where(trees.choosable, trees.result_nodes(criterion.depth), -1)
    values, starts, text = trees.values_of(result), trees.path_offsets[:-1], trees.path_tree
    if criterion.normalise:
        values = list(map(normalised_value, values))
    numbers: dict[str, int] = {}
    number = np.fromiter(map(numbers.setdefault, values, range(len(values))), np.int64, len(values))
    key = text.astype(np.int64) * (len(values) + 1) + np.where(result < 0, len(values), number)
    _, firsts, same = np.unique(key, return_index=True, return_inverse=True)
    joint = np.nan_to_num(trees.along_paths(trees.steps), nan=-1e300, posinf=1e300, neginf=-1e300)
    joint[result < 0] = -np.inf
    with np.errstate(invalid="ignore"):  # a text may have no result at all
        weight = np.exp(joint - np.maximum.reduceat(joint, starts)[text])
        share = np.bincount(same, weight)[same] / np.add.reduceat(weight, starts)[text]
    return _Votes(values, firsts[same], np.where(result < 0, np.nan, share))


@dataclass(frozen=True)
class Vote(Rating):
    """Self-consistency. Without a `criterion`, a path's result is its last node."""

    criterion: Criterion | None = None

    name = "VOTE"
    description = "Adds up the probability of all paths that give the same result."

    def rate(self, block: Block) -> Floats:
        share = _count_votes(block.trees, self.criterion or Criterion()).share
        return only_choosable(block.trees, without_last_bits(share))


@dataclass(frozen=True)
class Consensus(Rating):
    """Minimum Bayes risk: a result's expected merit, with the text's results as references.

    The metric is `metric`, or else that of the `criterion`, or else WER.
    """

    metric: Metric | None = None
    criterion: Criterion | None = None

    @property
    def name(self) -> str:
        return f"CONSENSUS-{self.metric.name.upper()}" if self.metric else "CONSENSUS"

    @property
    def _measured_by(self) -> Metric:
        return self.metric or (self.criterion.metric if self.criterion else METRICS["wer"])

    @property
    def description(self) -> str:
        title = self._measured_by.title
        return f"Takes the result that comes nearest to the other paths' results, by {title}."

    def rate(self, block: Block) -> Floats:
        if not self._measured_by.count_words:  # where a result is right or wrong, it is the vote
            return Vote(self.criterion).rate(block)
        trees = block.trees
        values, first, share = _count_votes(trees, self.criterion or Criterion())
        expected = np.full(len(values), np.nan)
        distinct = np.flatnonzero((first == np.arange(len(first))) & ~np.isnan(share))
        distinct = distinct[np.lexsort((-share[distinct], trees.path_tree[distinct]))]
        for paths in np.split(distinct, np.flatnonzero(np.diff(trees.path_tree[distinct])) + 1):
            if len(paths):
                weights = share[paths[:MOST_REFERENCES]]
                results = [values[path] for path in paths.tolist()]
                merits = self._measured_by.merits_of_pairs(results, len(weights))
                expected[paths] = (merits * weights).sum(axis=1) / weights.sum()
        return only_choosable(trees, without_last_bits(expected[first]))


AGREEMENT_RATINGS: tuple[Vote | Consensus, ...] = (
    Vote(),
    Consensus(),
    *(Consensus(metric) for metric in METRICS.values() if metric.count_words),
)
