"""What greedy, a rating and the truth pick among the graded paths of a block."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from aaf_desktop.basics.ragged import Flags, Floats, Ints, count_groups, kept_offsets, offsets_of
from aaf_desktop.measuring.grading import grade_paths
from aaf_desktop.measuring.outcomes import SOUGHT, Loss, Picks, Ranks
from aaf_desktop.measuring.path_ranks import RatingOrder, best_paths, places_of
from aaf_desktop.metrics.criterion import Criterion
from aaf_desktop.ratings.agreement_ratings import Consensus, Vote
from aaf_desktop.ratings.ordering import chosen_paths, first_best, places
from aaf_desktop.ratings.rating import Rating
from aaf_desktop.trees.dataset import Block, Dataset
from aaf_desktop.trees.nodes import Trees

_ROUNDING = 1e-12


class PathPicker:
    """Under a metric that scores one path."""

    def __init__(self, dataset: Dataset, block: Block, criterion: Criterion) -> None:
        self.graded = grade_paths(dataset, block, criterion)
        self._block, self._trees, self._metric = block, self.graded.gold.trees, criterion.metric
        self._offsets = self._trees.path_offsets

    def rate(self, rating: Rating) -> Floats:
        return rating.rate(self._block)

    def picks(self, paths: Ints) -> Picks:
        graded = self.graded
        return Picks(
            path=paths - self._offsets[:-1],
            value=np.fromiter(self._trees.answers_of(graded.result[paths]), object, len(paths)),
            counts=graded.counts[paths],
            right=graded.right[paths],
            is_open=self._is_open[paths],
            classes=graded.classes and graded.classes.take(paths),
        )

    @cached_property
    def _is_open(self) -> Flags:
        classes = self.graded.classes
        if classes is None:
            return np.zeros(len(self.graded.result), bool)
        could_be_right = classes.right + classes.unjudged == classes.size
        is_open: Flags = (classes.unjudged > 0) & (
            could_be_right | (not self._metric.is_all_or_nothing)
        )
        return is_open

    @cached_property
    def _merit(self) -> Floats:
        """Of the paths that a rating could choose."""
        return np.where(self._trees.choosable, self.graded.merit, -np.inf)

    def greedy(self) -> Picks:
        return self.picks(self._trees.greedy)

    def best(self) -> Picks:
        return self.picks(chosen_paths(self._trees, self._merit))

    def chosen(self, ratings: Floats) -> Picks:
        return self.picks(chosen_paths(self._trees, ratings))

    def best_at(self, ratings: Floats, widths: Sequence[int]) -> dict[int, Floats]:
        """The counts of the best among the first k paths."""
        chosen, ratings, merit = (
            chosen_paths(self._trees, ratings),
            ratings.copy(),
            self._merit.copy(),
        )
        ratings[chosen], merit[chosen] = np.inf, self.graded.merit[chosen]
        place = places(self._offsets, ratings)
        return {
            width: self.graded.counts[
                first_best(self._offsets, np.where(place < width, merit, -np.inf))
            ]
            for width in widths
        }

    def lost_in(self, greedy: Picks, best: Picks) -> Ints:
        best_merit = self._metric.merits(best.counts)
        is_best = self._merit >= best_merit[self._trees.path_tree] - _ROUNDING
        is_lost = self._metric.merits(greedy.counts) < best_merit - _ROUNDING
        return self._losses(greedy, is_lost, is_best)

    def _losses(self, greedy: Picks, is_lost: Flags, is_best: Flags) -> Ints:
        has_open = count_groups(self._offsets, self._is_open & self._trees.choosable) > 0
        rules: list[tuple[Flags, Ints | Loss]] = [
            (greedy.is_open, Loss.NOT_JUDGED),
            (is_lost, _parting_layers(self._trees, greedy.path + self._offsets[:-1], is_best)),
            (greedy.right, Loss.NOT_LOST),
            (has_open, Loss.NOT_JUDGED),
            (self.graded.unexplored, Loss.NOT_EXPLORED),
        ]
        return np.select([x for x, _ in rules], [place for _, place in rules], Loss.NEVER_OFFERED)

    @cached_property
    def _candidates(self) -> tuple[Ints, Ints]:
        """A pruned path is last under every rating, so ranking it would flatter them all."""
        kept = self._trees.choosable
        if self._first_alike is not None:
            kept = kept & (self._first_alike == np.arange(len(kept)))
        return np.flatnonzero(kept), kept_offsets(self._offsets, kept)

    @property
    def candidate_counts(self) -> Ints:
        return np.diff(self._candidates[1])

    @cached_property
    def _first_alike(self) -> Ints | None:
        """For each sample, the first with its answer and its merit. Ranks count them as one, or a
        random order would win by reaching one of many right samples early."""
        trees = self._trees
        if len(trees.layers) > 1 or not trees.is_unranked:
            return None
        answers, merits = trees.answers_of(self.graded.result), self.graded.merit.tolist()
        kinds = zip(trees.path_tree.tolist(), answers, merits, strict=True)
        firsts: dict[tuple[int, str, float], int] = {}
        return np.array([firsts.setdefault(kind, path) for path, kind in enumerate(kinds)])

    @cached_property
    def _sought_paths(self) -> list[Ints]:
        """For each of `SOUGHT`, positions among the candidates."""
        paths, offsets = self._candidates
        merit = self.graded.merit[paths]
        is_hit = self.graded.result[paths] >= 0 if self._metric.compares_words else merit > 0
        return [best_paths(offsets, merit, is_hit, count) for count in SOUGHT]

    @cached_property
    def sought(self) -> Ints:
        offsets = self._candidates[1]
        return np.column_stack([np.diff(np.searchsorted(x, offsets)) for x in self._sought_paths])

    def ranks(self, rating: Rating, ratings: Floats) -> Ranks:
        candidates, offsets = self._candidates
        if self._first_alike is not None:  # an answer stands where its best rated sample does
            ratings = ratings.copy()
            np.maximum.at(ratings, self._first_alike, ratings.copy())
        order = RatingOrder(offsets, ratings[candidates])
        kind, run = np.nonzero(self.sought.T)
        ranked = order.best_of(
            offsets_of(self.sought[run, kind]),
            np.concatenate(self._sought_paths),
            # These rate all paths with one result alike, so their right paths always tie.
            ties_help=isinstance(rating, Vote | Consensus),
        )
        (path, group_rank), rank = (
            np.zeros((2, *self.sought.shape), np.int32),
            np.zeros(self.sought.shape),
        )
        path[run, kind] = candidates[ranked.path] - self._offsets[run]
        rank[run, kind], group_rank[run, kind] = ranked.rank, ranked.group_rank
        first = offsets[:-1].copy()
        first[run[kind == 0]] = ranked.path[kind == 0]
        place = places_of(offsets, ratings[candidates], first)
        return Ranks(groups=order.groups, path=path, rank=rank, group_rank=group_rank, place=place)


def _parting_layers(trees: Trees, greedy: Ints, is_best: Flags) -> Ints:
    """The first layer in which greedy takes a node with none of the best paths below it."""
    best_before = offsets_of(is_best.astype(np.int64))
    nodes = trees.leaves[greedy]
    layer = trees.depth[nodes].astype(np.int64)
    for _ in trees.layers:
        first = trees.first_path[nodes]
        is_dead_end = best_before[first + trees.paths_below[nodes]] == best_before[first]
        layer = np.where(is_dead_end, trees.depth[nodes], layer)
        nodes = np.where(trees.parent[nodes] < 0, nodes, trees.parent[nodes])
    return layer
