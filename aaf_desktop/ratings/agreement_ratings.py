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
from aaf_desktop.ratings.step_ratings import NamedScore
from aaf_desktop.trees.dataset import Block
from aaf_desktop.trees.gold.references import normalised_value
from aaf_desktop.trees.nodes import Trees, logarithms

MOST_REFERENCES = 256
"""CONSENSUS compares a result with so many of its text's most probable ones."""


class Votes(NamedTuple):
    """`values` has each path's answer. `first` is the first path of its text with that answer, and
    `share` is the answer's share of the text's votes, or NaN for a path without a result."""

    values: list[str]
    first: Ints
    share: Floats


def count_votes(trees: Trees, criterion: Criterion, score: str | None = None) -> Votes:
    """A path votes with its probability, or with its `score`. Samples have one vote each."""
    result = np.where(trees.choosable, trees.result_nodes(criterion.depth), -1)
    values, starts, text = trees.answers_of(result), trees.path_offsets[:-1], trees.path_tree
    if criterion.normalise:
        values = list(map(normalised_value, values))
    numbers: dict[str, int] = {}
    number = np.fromiter(map(numbers.setdefault, values, range(len(values))), np.int64, len(values))
    key = text.astype(np.int64) * (len(values) + 1) + np.where(result < 0, len(values), number)
    _, firsts, same = np.unique(key, return_index=True, return_inverse=True)
    steps = trees.steps if score is None else _score_steps(trees, score)
    joint = np.nan_to_num(trees.along_paths(steps), nan=-1e300, posinf=1e300, neginf=-1e300)
    joint[(result < 0) | trees.lack_answers(result)] = -np.inf
    with np.errstate(invalid="ignore"):  # a text may have no result at all
        weight = np.exp(joint - np.maximum.reduceat(joint, starts)[text])
        share = np.bincount(same, weight)[same] / np.add.reduceat(weight, starts)[text]
    return Votes(values, firsts[same], np.where(result < 0, np.nan, np.nan_to_num(share)))


def _score_steps(trees: Trees, name: str) -> Floats:
    """As for undeclared confidences: a text's scores within 0 and 1 are probabilities, and any
    others their logarithms."""
    score = trees.known_or_lowest(trees.scores.get(name, np.zeros(len(trees.parent))))
    is_improbable = np.bincount(trees.tree, (score < 0) | (score > 1), len(trees)) > 0
    return np.nan_to_num(np.where(is_improbable[trees.tree], score, logarithms(score)))


@dataclass(frozen=True)
class Vote(Rating):
    """Self-consistency. Without a `criterion`, a path's result is its last node.

    With a `score`, each path's vote is weighted by that.
    """

    criterion: Criterion | None = None
    score: str | None = None

    @property
    def name(self) -> str:
        return "VOTE" if self.score is None else f"VOTE-{self.score}"

    @property
    def description(self) -> str:
        if self.score is None:
            return "Counts the samples with the same answer; ranked paths count by probability."
        return f'Counts the samples with the same answer, each weighted by its "{self.score}".'

    def fits(self, block: Block) -> bool:
        return self.score is None or NamedScore(self.score).fits(block)

    def rate(self, block: Block) -> Floats:
        share = count_votes(block.trees, self.criterion or Criterion(), self.score).share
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
        trees, criterion = block.trees, self.criterion or Criterion()
        values, first, share = count_votes(trees, criterion)
        expected = np.full(len(values), np.nan)
        votes = ~np.isnan(share) & ~trees.lack_answers(trees.result_nodes(criterion.depth))
        distinct = np.flatnonzero((first == np.arange(len(first))) & votes)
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
