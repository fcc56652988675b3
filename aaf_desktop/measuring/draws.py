"""What k of a text's samples would give, on average over the ways to draw them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from aaf_desktop.basics.ragged import Floats, Ints, count_groups
from aaf_desktop.measuring.grading import GradedPaths
from aaf_desktop.measuring.outcomes import Samples
from aaf_desktop.metrics.criterion import Criterion
from aaf_desktop.ratings.agreement_ratings import count_votes
from aaf_desktop.ratings.ordering import first_best
from aaf_desktop.ratings.rating import Rating
from aaf_desktop.ratings.step_ratings import NamedScore
from aaf_desktop.trees.dataset import Block, Dataset
from aaf_desktop.trees.hypothesis import CUT_OFF, TOKENS

DRAWS = 200
_SIZES = sorted({3, 5, 10, 20, 50, 100, 1000, *(2**n for n in range(17))})
_CELLS_AT_ONCE = 2**20


def draw_sizes(dataset: Dataset) -> list[int]:
    """The k of pass@k. There are none unless each path is one sample, drawn like the others."""
    if len(dataset.layers) != 1 or dataset.typical_block.trees.layers[0].scale != "sample":
        return []
    most = max(dataset.path_counts)
    return [*(size for size in _SIZES if size < most), most]


class Drawing(NamedTuple):
    """A text with fewer samples than one of the `sizes` gives all that it has."""

    sizes: Sequence[int] = ()
    seed: int = 0


NO_DRAWS = Drawing()


def measure_samples(
    block: Block,
    graded: GradedPaths,
    criterion: Criterion,
    ratings: Sequence[Rating],
    drawing: Drawing,
) -> Samples:
    trees, sizes = block.trees, drawing.sizes
    offsets = trees.path_offsets

    is_unjudged = graded.classes.unjudged > 0 if graded.classes else False

    def total(score: str) -> Floats:
        per_node = np.nan_to_num(trees.scores.get(score, np.zeros(len(trees.parent))))
        return np.bincount(trees.tree, per_node, len(trees)).astype(np.float64)

    def by_best(order: Floats) -> dict[int, Floats]:
        return _best_of_draws(offsets, order, graded.counts, sizes) if sizes else {}

    return Samples(
        drawn=count_groups(offsets, trees.choosable),
        unanswered=count_groups(offsets, trees.lack_answers(graded.result) & trees.choosable),
        unjudged=count_groups(offsets, is_unjudged & trees.choosable),
        cut_off=total(CUT_OFF),
        tokens=total(TOKENS),
        pass_at=by_best(np.where(trees.choosable, graded.merit, -np.inf)),
        vote_at=_votes_of_draws(block, graded.counts, criterion, drawing) if sizes else {},
        score_at={
            rating.name: by_best(rating.rate(block))
            for rating in ratings
            if sizes and isinstance(rating, NamedScore)
        },
    )


def _texts_by_size(offsets: Ints, cells_per_path: int = 1) -> Iterator[tuple[Ints, Ints]]:
    """Some texts with equally many paths, and a row of those paths for each."""
    sizes = np.diff(offsets)
    for size in np.unique(sizes).tolist():
        texts = np.flatnonzero(sizes == size)
        step = max(_CELLS_AT_ONCE // (size * cells_per_path), 1)
        for start in range(0, len(texts), step):
            part = texts[start : start + step]
            yield part, offsets[part, None] + np.arange(size)


def _best_of_draws(
    offsets: Ints, order: Floats, counts: Floats, sizes: Sequence[int]
) -> dict[int, Floats]:
    """Exactly: of n samples, the one with i before it leads C(n-i-1, k-1) of the C(n, k) draws.

    For right and wrong, that adds up to the unbiased pass@k, 1 - C(n-c, k) / C(n, k).
    """
    expected = {size: np.zeros((len(offsets) - 1, counts.shape[1])) for size in sizes}
    for texts, paths in _texts_by_size(offsets):
        n = paths.shape[1]
        ranked = counts[np.take_along_axis(paths, np.argsort(-order[paths], kind="stable"), 1)]
        before = np.arange(n - 1)
        for size in sizes:
            k = min(size, n)
            chance = np.cumprod([k / n, *(np.maximum(n - before - k, 0) / (n - before - 1))])
            expected[size][texts] = np.einsum("tpc,p->tc", ranked, chance)
    return expected


def _votes_of_draws(
    block: Block, counts: Floats, criterion: Criterion, drawing: Drawing
) -> Mapping[int, Floats]:
    """The draws depend on the seed and the number of samples alone, and so not on the block."""
    offsets, votes = block.trees.path_offsets, count_votes(block.trees, criterion)
    share = np.nan_to_num(votes.share)
    of_all = counts[first_best(offsets, share)]
    expected = {size: of_all.astype(np.float64) for size in drawing.sizes}
    for texts, paths in _texts_by_size(offsets, DRAWS):
        n = paths.shape[1]
        expected[1][texts] = counts[paths].mean(axis=1)
        random = np.random.default_rng([drawing.seed, n])
        orders = random.permuted(np.tile(np.arange(n), (DRAWS, 1)), axis=1)
        # Each answer of a text gets a number from 1. Samples without any get 0.
        is_first = (votes.first[paths] == paths) & (share[paths] > 0)
        numbers = np.take_along_axis(is_first.cumsum(axis=1), votes.first[paths] - paths[:, :1], 1)
        answers = np.where(share[paths] > 0, numbers, 0)[:, orders]
        sizes = [size for size in drawing.sizes if 1 < size < n]
        for size, winners in zip(sizes, _winners(answers, sizes), strict=True):
            samples = orders[np.arange(DRAWS), winners]
            expected[size][texts] = counts[paths[:, :1] + samples].mean(axis=1)
    return expected


def _winners(answers: Ints, sizes: Sequence[int]) -> Iterator[Ints]:
    """For each size, where the answer with most votes is first drawn, by text and draw."""
    texts, draws, _ = answers.shape
    width = int(answers.max()) + 1
    cells = answers + width * np.arange(texts * draws).reshape(texts, draws, 1)
    tally, counted = np.zeros(texts * draws * width, np.int32), 0
    for size in sizes:
        tally += np.bincount(cells[..., counted:size].ravel(), minlength=len(tally))
        tally[::width], counted = 0, size
        yield tally[cells[..., :size]].argmax(axis=2)
