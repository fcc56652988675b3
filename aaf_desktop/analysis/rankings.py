"""A tree as a ranking of its results, in the order of its first score or of a rating."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from aaf_desktop.analysis.block_ratings import rate_block
from aaf_desktop.analysis.choices import Choice, TextChoices, lost_in
from aaf_desktop.analysis.criterion import Criterion
from aaf_desktop.analysis.metrics import GRADE, as_mean
from aaf_desktop.analysis.path_counts import count_paths
from aaf_desktop.analysis.ranking_metrics import Hits
from aaf_desktop.analysis.ratings import Rating
from aaf_desktop.analysis.results import TextGold, gold_of_texts
from aaf_desktop.analysis.step_ratings import NamedScore
from aaf_desktop.model.dataset import Block, Dataset
from aaf_desktop.model.errors import AafError
from aaf_desktop.model.judgments import Verdict
from aaf_desktop.model.ragged import Flags, Floats, Ints, rounded_to_bits
from aaf_desktop.model.trees import Trees

_SCORE_BITS = (
    24  # trec_eval keeps scores in single precision, and so ties those that it cannot tell
)


def ranked_paths(trees: Trees, result: Ints, scores: Floats) -> Ints:
    """The paths that have a result and a score, tree by tree and best first.

    Ties go to the greater value, as trec_eval orders document ids. Of several paths with one
    result, only the first stays.
    """
    paths = np.flatnonzero((result >= 0) & (scores > -np.inf))
    tree, score = trees.path_tree[paths], rounded_to_bits(scores[paths], _SCORE_BITS)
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
        if len(set(own := values[start:stop])) < len(own):
            first: dict[str, int] = {}
            is_first[start:stop] = [first.setdefault(value, n) == n for n, value in enumerate(own)]
    return is_first


def rating_scores(block: Block, rating: Rating) -> Floats:
    """A list does not hold the documents that it has no score for."""
    trees, scores = block.trees, rate_block(block, rating)
    if isinstance(rating, NamedScore) and rating.name in trees.scores:
        return np.where(_is_scored(trees, trees.scores[rating.name]), scores, -np.inf)
    if rating.name == "JOINT" and trees.scores:
        return np.where(_is_scored(trees, trees.confidence), scores, -np.inf)
    return (
        scores
        if not np.isnan(trees.confidence).all() or rating.name != "JOINT"
        else greedy_scores(trees)
    )


def _is_scored(trees: Trees, per_node: Floats) -> Flags:
    return trees.along_paths(np.isfinite(per_node).astype(np.float64)) > 0


def greedy_scores(trees: Trees) -> Floats:
    """The first score of a plain list. In a tree, greedy's path comes first, then its siblings."""
    if len(trees.layers) == 1 and not np.isnan(trees.confidence).all():
        is_last = [
            np.array_equal(x, trees.confidence, equal_nan=True) for x in trees.scores.values()
        ]
        first = next(iter(trees.scores.values())) if any(is_last) else trees.confidence
        missing = -np.inf if trees.scores else np.finfo(np.float32).min
        return np.where(np.isnan(first), missing, first)[trees.leaves]
    ranks = [
        np.append(trees.sibling_rank, 0)[trees.path_nodes(n)] for n in range(len(trees.layers))
    ]
    return -np.argsort(np.lexsort(ranks[::-1])).astype(np.float64)


def _ideal(gold: Sequence[TextGold]) -> Hits:
    grades = [sorted([g for g in _grades(own) if g > 0], reverse=True) for own in gold]
    query = np.repeat(np.arange(len(gold)), list(map(len, grades)))
    return Hits(
        len(gold), query, _places(query), np.array([g for own in grades for g in own], float)
    )


def _grades(gold: TextGold) -> list[float]:
    grades = dict(gold.right or {})
    for about, judgment in gold.judgments.items():
        is_correct = judgment.verdict == Verdict.CORRECT
        grades[about.value] = float(is_correct) if judgment.grade is None else judgment.grade
    return list(grades.values())


def _places(query: Ints) -> Ints:
    return np.arange(len(query)) - np.searchsorted(query, query)


def _reordered(hits: Hits, width: int) -> Hits:
    """With the first `width` places of each ranking in their ideal order."""
    moves = hits.place < width
    by_grade = np.lexsort((np.where(moves, -hits.grade, hits.place), hits.query))
    place = np.where(moves, _places(hits.query), hits.place)
    return replace(hits, place=place, grade=hits.grade[by_grade])


def rank_in_block(
    dataset: Dataset,
    block: Block,
    criterion: Criterion,
    ratings: Sequence[Rating],
    widths: Sequence[int],
) -> TextChoices:
    """What `choose_in_block` gives, under a metric of whole rankings.

    A choice's path is the head of its ranking. The best among k paths is the ideal order of the
    rating's first k, with the rest as they stand.
    """
    trees, measure = block.trees, criterion.metric.rank
    if trees.selection_steps is not None or measure is None:
        cause = (
            f"{criterion.metric.title} needs imported lists, in which each path ends in one value"
        )
        raise AafError(cause, remedy="Choose another metric.")
    own = count_paths(dataset, block, replace(criterion, metric=GRADE))
    grade, ideal = own.counts[:, 0], _ideal(gold_of_texts(dataset, block, criterion))

    def hits_in(order: Ints) -> Hits:
        query = trees.path_tree[order]
        starts = np.searchsorted(query, np.arange(len(trees)))
        hit = np.flatnonzero(grade[order] > 0)
        return Hits(len(trees), query[hit], hit - starts[query[hit]], grade[order[hit]], ideal)

    def counts(order: Ints) -> Floats:
        return as_mean(measure(hits_in(order)))

    def choice(order: Ints, figures: Floats) -> Choice:
        paths = trees.path_offsets[:-1].copy()
        heads = order[np.diff(trees.path_tree[order], prepend=-1) != 0]
        paths[trees.path_tree[heads]] = heads
        numbers = paths - trees.path_offsets[:-1]
        return Choice(numbers, own.values_of(trees, paths), figures, own.right[paths])

    def ranking(scores: Floats) -> Ints:
        return ranked_paths(trees, own.result, scores)

    first_scores = rounded_to_bits(greedy_scores(trees), _SCORE_BITS)
    first = ranking(first_scores)
    rated = (rounded_to_bits(rating_scores(block, rating), _SCORE_BITS) for rating in ratings)
    orders = [first if np.array_equal(own, first_scores) else ranking(own) for own in rated]
    perfect = ranking(np.where(grade > 0, grade, -np.inf))
    greedy, chosen = choice(first, counts(first)), choice(orders[0], counts(orders[0]))
    chosen_hits = hits_in(orders[0])
    heads = greedy.path + trees.path_offsets[:-1]
    return TextChoices(
        judged=own.judged,
        greedy=greedy,
        chosen=chosen,
        best=choice(perfect, counts(perfect)),
        lost_in=lost_in(trees, heads, own.right, own.right),
        unjudged=own.unjudged[heads] | own.unjudged[chosen.path + trees.path_offsets[:-1]],
        by_rating={
            rating.name: counts(order) for rating, order in zip(ratings, orders, strict=True)
        },
        best_at={k: as_mean(measure(_reordered(chosen_hits, k))) for k in widths},
    )
