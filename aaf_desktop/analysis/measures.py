"""All that an evaluation keeps of its runs, in columns. They are made block by block."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace
from typing import Any, TypeVar

import numpy as np

from aaf_desktop.analysis.agreement_ratings import Consensus, Vote
from aaf_desktop.analysis.block_ratings import first_best, rate_block
from aaf_desktop.analysis.choices import chosen_paths
from aaf_desktop.analysis.criterion import Criterion
from aaf_desktop.analysis.path_figures import PathFigures, path_figures
from aaf_desktop.analysis.ranks import RatingOrder, best_paths
from aaf_desktop.analysis.ratings import Rating
from aaf_desktop.model.dataset import Block, Dataset
from aaf_desktop.model.progress import Progress, quiet
from aaf_desktop.model.ragged import Flags, Floats, Ints, kept_offsets, offsets_of
from aaf_desktop.model.run import Run

SOUGHT = (1, 3)
"""Ranks look for the best path, and for the first among the three best."""


@dataclass(frozen=True, eq=False)
class PathChoice:
    """One path of each run, and its `counts` by run, layer and count.

    `applies` is false for a run that has no such path, as when a rating does not fit it.
    """

    applies: Flags
    path: Ints
    counts: Floats


@dataclass(frozen=True, eq=False)
class RatingMeasures(PathChoice):
    """The path that a rating chooses, and where it puts the best ones.

    `groups` counts each run's distinct ratings. The ranks stand by run, layer and `SOUGHT`.
    """

    groups: Ints
    ranked_path: Ints
    rank: Floats
    group_rank: Ints


@dataclass(frozen=True, eq=False)
class GoldMeasures:
    """What the gold says of each run, whatever the rating; by run and layer.

    `candidates`, by run alone, counts the paths that are ranked: of an import, only those that may
    be chosen. `sought` counts the best of them for each of `SOUGHT`, and is 0 without a hit.
    """

    candidates: Ints
    judged: Flags
    recall: Floats
    best_path: Ints
    best_counts: Floats
    sought: Ints


@dataclass(frozen=True, eq=False)
class RunMeasures:
    """`greedy` applies to imports, whose trees hold the path that their system would have taken.

    `ratings` and their `measures` go by name. A block without gold has none.
    """

    gold: GoldMeasures
    greedy: PathChoice
    ratings: Mapping[str, Rating]
    measures: Mapping[str, RatingMeasures]


def is_import(block: Block) -> bool:
    content = block.load()
    return not isinstance(content, Run) or content.closing is not None


def measure_block(
    dataset: Dataset,
    block: Block,
    criteria: Sequence[Criterion],
    ratings: Mapping[str, Rating],
    *,
    earlier: RunMeasures | None = None,
    progress: Progress = quiet,
) -> RunMeasures:
    """`earlier` spares work; it must come from the same block, gold and criteria."""
    known = {}
    if earlier:
        if not earlier.gold.judged.any():
            return earlier
        known = {n: earlier.measures[n] for n in ratings if earlier.ratings.get(n) == ratings[n]}
        if len(known) == len(ratings):
            return replace(earlier, ratings=ratings, measures=known)
    progress("Scoring")
    scored = _ScoredBlock(block, path_figures(dataset, block, criteria))
    gold = scored.gold()
    if not gold.judged.any():
        return RunMeasures(gold, scored.greedy(), {}, {})
    for position, (name, rating) in enumerate(ratings.items()):
        progress(f"Ranking by {name}", position, len(ratings))
        known[name] = known.get(name) or scored.under(rating)
    return RunMeasures(gold, scored.greedy(), ratings, known)


class _ScoredBlock:
    """A block's paths with their figures, and the best of them, which every rating must rank."""

    def __init__(self, block: Block, layers: Sequence[PathFigures]) -> None:
        self._block, self._layers, self._is_import = block, layers, is_import(block)
        self._offsets = offsets_of(np.array(block.path_counts))
        self._starts = self._offsets[:-1]
        # A pruned path is last under every rating, so counting it would flatter them all.
        self._candidates: Ints | slice = slice(None)
        self._candidate_offsets = self._offsets
        if self._is_import and not block.trees.choosable.all():
            self._candidates = np.flatnonzero(block.trees.choosable)
            self._candidate_offsets = kept_offsets(self._offsets, block.trees.choosable)
        cuts, among = self._candidate_offsets, self._candidates
        sought = [
            best_paths(cuts, layer.merit[among], layer.is_hit[among], count)
            for layer in layers
            for count in SOUGHT
        ]
        sizes = np.array([np.diff(np.searchsorted(paths, cuts)) for paths in sought])
        self._sizes = sizes.reshape(len(layers), len(SOUGHT), len(block))
        self._sought, self._sought_offsets = np.concatenate(sought), offsets_of(sizes[sizes > 0])
        self._sought_starts = self._starts[np.nonzero(sizes)[1]]

    def _counts(self, paths: Ints) -> Floats:
        return np.stack([layer.counts_of(paths) for layer in self._layers], axis=1)

    def gold(self) -> GoldMeasures:
        best = [first_best(self._offsets, layer.merit) for layer in self._layers]
        counts = [layer.counts_of(paths) for layer, paths in zip(self._layers, best, strict=True)]
        return GoldMeasures(
            candidates=np.diff(self._candidate_offsets),
            judged=np.column_stack([layer.judged for layer in self._layers]),
            recall=np.column_stack([layer.recall for layer in self._layers]),
            best_path=np.column_stack(best) - self._starts[:, None],
            best_counts=np.stack(counts, axis=1),
            sought=self._sizes.transpose(2, 0, 1),
        )

    def greedy(self) -> PathChoice:
        paths = self._block.trees.greedy if self._is_import else self._starts
        applies = np.full(len(paths), self._is_import)
        return PathChoice(applies, paths - self._starts, self._counts(paths))

    def under(self, rating: Rating) -> RatingMeasures:
        values = rate_block(self._block, rating)
        if self._is_import:
            chosen = chosen_paths(self._block.trees, values)
        else:
            chosen = first_best(self._offsets, values)
        order = RatingOrder(self._candidate_offsets, values[self._candidates])
        # These rate all paths with one result alike, so their right paths always tie.
        rates_results = isinstance(rating, Vote | Consensus)
        found = order.best_of(self._sought_offsets, self._sought, ties_help=rates_results)
        paths = found.path if isinstance(self._candidates, slice) else self._candidates[found.path]
        return RatingMeasures(
            applies=np.ones(len(chosen), bool),
            path=chosen - self._starts,
            counts=self._counts(chosen),
            groups=order.groups,
            ranked_path=self._by_run(paths - self._sought_starts, np.int32),
            rank=self._by_run(found.rank, np.float64),
            group_rank=self._by_run(found.group_rank, np.int32),
        )

    def _by_run(self, per_stretch: Ints | Floats, kind: type) -> Any:
        spread: Any = np.zeros(self._sizes.shape, kind)
        spread[self._sizes > 0] = per_stretch
        return spread.transpose(2, 0, 1)


_Joinable = TypeVar("_Joinable", PathChoice, RatingMeasures, GoldMeasures)


def joined_columns(parts: Sequence[_Joinable | None], sizes: Sequence[int]) -> _Joinable:
    """The columns of several blocks, end to end. A missing part is all zeros."""
    model = next(part for part in parts if part is not None)

    def joined(name: str) -> Any:
        like: Floats = getattr(model, name)
        return np.concatenate(
            [
                getattr(part, name) if part else np.zeros((size, *like.shape[1:]), like.dtype)
                for part, size in zip(parts, sizes, strict=True)
            ]
        )

    return type(model)(*(joined(field.name) for field in fields(model)))
