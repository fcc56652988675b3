"""A tree as a ranking of its results, in the order of its first score or of a rating.

Among scores, NaN stands for a path that the ranking does not hold.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from aaf_desktop.basics.errors import AafError
from aaf_desktop.basics.ragged import Flags, Floats, Ints, count_groups
from aaf_desktop.measuring.block_gold import BlockGold
from aaf_desktop.measuring.gaps import recall_is_unknown
from aaf_desktop.measuring.outcomes import Picks
from aaf_desktop.measuring.picking import PathPicker
from aaf_desktop.metrics.criterion import Criterion
from aaf_desktop.metrics.metric import as_mean
from aaf_desktop.metrics.metric_catalog import GRADE
from aaf_desktop.metrics.ranking_metrics import Hits, places_in
from aaf_desktop.ratings.rating import Rating
from aaf_desktop.ratings.step_ratings import Joint, NamedScore
from aaf_desktop.trees.dataset import Block, Dataset
from aaf_desktop.trees.gold.judgments import Verdict
from aaf_desktop.trees.nodes import Trees


def ranked_paths(trees: Trees, result: Ints, scores: Floats) -> Ints:
    """The paths that have a result and a score, tree by tree and best first.

    Ties go to the greater value, as trec_eval orders document ids. Of several paths with one
    result, only the first stays.
    """
    paths = np.flatnonzero((result >= 0) & ~np.isnan(scores))
    tree, score = trees.path_tree[paths], scores[paths]
    if not ((score[1:] <= score[:-1]) | (tree[1:] != tree[:-1])).all():
        order = np.lexsort((-score, tree))
        paths, score = paths[order], score[order]
    ties = (score[1:] == score[:-1]) & (tree[1:] == tree[:-1])
    if len(tied := np.flatnonzero(np.append(ties, False) | np.append(False, ties))):
        group = np.cumsum(np.append(True, ~ties))[tied]
        values = trees.values_of(result[paths[tied]])
        falling = np.array(sorted(range(len(values)), key=values.__getitem__, reverse=True))
        paths[tied] = paths[tied][falling[np.argsort(group[falling], kind="stable")]]
    return paths[_first_occurrences(trees.values_of(result[paths]), tree)]


def _first_occurrences(values: Sequence[str], tree: Ints) -> Flags:
    is_first = np.ones(len(values), bool)
    for start, stop in pairwise([0, *(np.flatnonzero(np.diff(tree)) + 1).tolist(), len(values)]):
        if len(set(of_tree := values[start:stop])) < len(of_tree):
            first: dict[str, int] = {}
            is_first[start:stop] = [
                first.setdefault(value, n) == n for n, value in enumerate(of_tree)
            ]
    return is_first


def rating_scores(block: Block, rating: Rating) -> Floats:
    """A list does not hold the documents that it has no score for."""
    trees = block.trees
    if isinstance(rating, Joint) and np.isnan(trees.confidence).all():
        return first_scores(trees)
    summed = None
    if isinstance(rating, NamedScore):
        summed = trees.scores.get(rating.score)
    elif isinstance(rating, Joint):
        summed = trees.confidence
    if summed is not None and len(trees.layers) == 1 and not np.isnan(summed).any():
        scores = summed  # a list's own scores keep every bit, as in trec_eval
    else:
        scores = rating.rate(block)
    is_held = trees.choosable
    if summed is not None and trees.scores:
        is_held = is_held & (trees.along_paths((~np.isnan(summed)).astype(np.float64)) > 0)
    return np.where(is_held, scores, np.nan)


def first_scores(trees: Trees) -> Floats:
    """The first score of a plain list. In a tree, greedy's path comes first, then its siblings."""
    if len(trees.layers) == 1 and not np.isnan(trees.confidence).all():
        scores = list(trees.scores.values())
        is_a_score = any(np.array_equal(x, trees.confidence, equal_nan=True) for x in scores)
        first = scores[0] if is_a_score else trees.confidence
        return first if scores else np.where(np.isnan(first), -np.inf, first)
    ranks = [
        np.append(trees.sibling_rank, 0)[trees.path_nodes(n)] for n in range(len(trees.layers))
    ]
    return -np.argsort(np.lexsort(ranks[::-1])).astype(np.float64)


def _ideal(gold: BlockGold) -> Hits:
    by_query = []
    for right, judgments in zip(gold.references, gold.result_judgments, strict=True):
        grades = dict(right or {})
        for about, judgment in judgments.items():
            is_correct = judgment.verdict == Verdict.CORRECT
            grades[about.value] = float(is_correct) if judgment.grade is None else judgment.grade
        by_query.append(sorted((grade for grade in grades.values() if grade > 0), reverse=True))
    query = np.repeat(np.arange(len(by_query)), list(map(len, by_query)))
    return Hits(len(by_query), query, places_in(query), np.concatenate(by_query))


def _reordered(hits: Hits, width: int) -> Hits:
    """With the first `width` places of each ranking in their ideal order."""
    moves = hits.place < width
    by_grade = np.lexsort((np.where(moves, -hits.grade, hits.place), hits.query))
    place = np.where(moves, places_in(hits.query), hits.place)
    return replace(hits, place=place, grade=hits.grade[by_grade])


class RankingPicker(PathPicker):
    """Under a metric of whole rankings, a pick is the head of its ranking.

    As in trec_eval, what is unjudged is not relevant. The best among k paths is the ideal order of
    the rating's first k, with the rest as they stand.
    """

    def __init__(self, dataset: Dataset, block: Block, criterion: Criterion) -> None:
        if block.trees.holds_several():
            cause = f"{criterion.metric.title} needs lists, in which each path ends in one value"
            raise AafError(cause, remedy="Choose another metric.")
        coverage = dataset.judgments.coverage
        if coverage and criterion.metric.name.startswith("recall") and recall_is_unknown(dataset):
            raise AafError(coverage.sentence, remedy="Choose another metric.")
        super().__init__(dataset, block, replace(criterion, metric=GRADE))
        assert criterion.metric.rank
        self._metric, self._measure = criterion.metric, criterion.metric.rank
        self._grade, self._ideal = self.graded.counts[:, 0], _ideal(self.graded.gold)
        is_relevant = (self._grade > 0) & (self._grade >= criterion.metric.relevance_level)
        self.graded = replace(self.graded, right=is_relevant, classes=None)

    def rate(self, rating: Rating) -> Floats:
        return rating_scores(self._block, rating)

    def greedy(self) -> Picks:
        return self._head_of(self._greedy[1])

    def best(self) -> Picks:
        is_hit = (self._grade > 0) & self._trees.choosable
        return self._head_of(self._ranking(np.where(is_hit, self._grade, np.nan)))

    def chosen(self, ratings: Floats) -> Picks:
        return self._head_of(self._order(ratings))

    def best_at(self, ratings: Floats, widths: Sequence[int]) -> dict[int, Floats]:
        hits = self._hits_in(self._order(ratings))
        return {width: as_mean(self._measure(_reordered(hits, width))) for width in widths}

    def lost_in(self, greedy: Picks, best: Picks) -> Ints:
        """A ranking is lost where a better order is there, in the layer that misses its head."""
        is_lost = greedy.counts[:, 0] < best.counts[:, 0] - 1e-12
        has_hit = count_groups(self._offsets, self.graded.right) > 0
        return self._losses(greedy._replace(right=has_hit), is_lost, self.graded.right)

    @cached_property
    def _greedy(self) -> tuple[Floats, Ints]:
        scores = first_scores(self._trees)
        return scores, self._ranking(scores)

    def _ranking(self, scores: Floats) -> Ints:
        return ranked_paths(self._trees, self.graded.result, scores)

    def _order(self, scores: Floats) -> Ints:
        first, order = self._greedy
        return order if np.array_equal(scores, first, equal_nan=True) else self._ranking(scores)

    def _hits_in(self, order: Ints) -> Hits:
        query, grade = self._trees.path_tree[order], self._grade[order]
        hit = np.flatnonzero(grade > 0)
        place = hit - np.searchsorted(query, query[hit])
        return Hits(len(self._trees), query[hit], place, grade[hit], self._ideal)

    def _head_of(self, order: Ints) -> Picks:
        tree, paths = self._trees.path_tree, self._offsets[:-1].copy()
        heads = order[np.diff(tree[order], prepend=-1) != 0]
        paths[tree[heads]] = heads
        return self.picks(paths)._replace(counts=as_mean(self._measure(self._hits_in(order))))
