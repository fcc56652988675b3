"""What k of a text's samples would give, on average over the ways to draw them."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import permutations
from typing import NamedTuple

import numpy as np

from aaf_desktop.basics.ragged import Floats, Ints, count_groups
from aaf_desktop.measuring.grading import GradedPaths
from aaf_desktop.measuring.outcomes import Replayed, Samples, map_columns
from aaf_desktop.metrics.criterion import Criterion
from aaf_desktop.ratings.agreement_ratings import Votes, count_votes
from aaf_desktop.ratings.ordering import first_best
from aaf_desktop.ratings.rating import Rating
from aaf_desktop.ratings.step_ratings import NamedScore
from aaf_desktop.spending.adaptive import is_adaptive, samples_wanted
from aaf_desktop.trees.dataset import Block, Dataset
from aaf_desktop.trees.hypothesis import CUT_OFF, TOKENS
from aaf_desktop.trees.nodes import Trees

DRAWS = 200
LEADS = (2, 3, 4, 5, 6)
EVERY_SAMPLE = 0
"""The key of `by_lead` under which all are drawn. The order then only breaks ties."""
_SIZES = sorted({3, 5, 10, 20, 50, 100, 1000, *(2**n for n in range(17))})
_CELLS_AT_ONCE = 2**20
_REPLAYS, _FEWEST_ORDERS = 30_000, 5  # of texts times orders, on which the precision depends


def draw_sizes(dataset: Dataset) -> list[int]:
    """The k of pass@k. There are none unless each path is one sample, drawn like the others."""
    if len(dataset.layers) != 1 or dataset.typical_block.trees.layers[0].scale != "sample":
        return []
    if is_adaptive(dataset):  # how many it drew depends on what they said
        return []
    most = max(dataset.path_counts)
    return [*(size for size in _SIZES if size < most), most]


class Drawing(NamedTuple):
    """A text with fewer samples than one of the `sizes` gives all that it has.

    Stopping early is replayed in the first so many `orders`.
    """

    sizes: Sequence[int] = ()
    seed: int = 0
    orders: int = DRAWS


def drawing_for(dataset: Dataset, seed: int) -> Drawing:
    orders = min(max(_REPLAYS // max(len(dataset), 1), _FEWEST_ORDERS), DRAWS)
    return Drawing(draw_sizes(dataset), seed, orders)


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

    votes = count_votes(trees, criterion) if sizes else None
    return Samples(
        drawn=count_groups(offsets, trees.choosable),
        unanswered=count_groups(offsets, trees.lack_answers(graded.result) & trees.choosable),
        unjudged=count_groups(offsets, is_unjudged & trees.choosable),
        cut_off=total(CUT_OFF),
        tokens=total(TOKENS),
        pass_at=by_best(np.where(trees.choosable, graded.merit, -np.inf)),
        vote_at=_votes_of_draws(offsets, votes, graded.counts, drawing) if votes else {},
        by_lead=_votes_by_lead(trees, votes, graded.counts, drawing) if votes else {},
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
    offsets: Ints, votes: Votes, counts: Floats, drawing: Drawing
) -> Mapping[int, Floats]:
    """The draws depend on the seed and the number of samples alone, and so not on the block."""
    of_all = counts[first_best(offsets, np.nan_to_num(votes.share))]
    expected = {size: of_all.astype(np.float64) for size in drawing.sizes}
    for texts, paths in _texts_by_size(offsets, DRAWS):
        n = paths.shape[1]
        expected[1][texts] = counts[paths].mean(axis=1)
        orders = _orders(n, drawing.seed)
        answers = _numbered_answers(votes, paths)[:, orders]
        sizes = [size for size in drawing.sizes if 1 < size < n]
        for size, winners in zip(sizes, _winners(answers, sizes), strict=True):
            samples = orders[np.arange(len(orders)), winners]
            expected[size][texts] = counts[paths[:, :1] + samples].mean(axis=1)
    return expected


def _votes_by_lead(
    trees: Trees, votes: Votes, counts: Floats, drawing: Drawing
) -> Mapping[int, Replayed]:
    offsets, share = trees.path_offsets, np.nan_to_num(votes.share)
    tokens = np.nan_to_num(trees.scores.get(TOKENS, np.zeros(len(share))))
    is_top = share == np.repeat(np.maximum.reduceat(share, offsets[:-1]), np.diff(offsets))
    of_top = np.add.reduceat(counts * is_top[:, None], offsets[:-1])
    whole = Replayed(
        calls=np.diff(offsets).astype(np.float64),
        tokens=np.add.reduceat(tokens, offsets[:-1]),
        counts=of_top / count_groups(offsets, is_top)[:, None],
    )
    by_lead = {lead: map_columns(np.zeros_like, whole) for lead in LEADS}
    for texts, paths in _texts_by_size(offsets, drawing.orders):
        orders = _orders(paths.shape[1], drawing.seed)[: drawing.orders]
        spent = np.cumsum(tokens[paths][:, orders], axis=2) if tokens.any() else None
        settled = _until_settled(_numbered_answers(votes, paths)[:, orders])
        for lead, (drawn, winners) in settled.items():
            samples, replayed = orders[np.arange(len(orders)), winners], by_lead[lead]
            replayed.calls[texts] = drawn.mean(axis=1)
            replayed.counts[texts] = counts[paths[:, :1] + samples].mean(axis=1)
            if spent is not None:
                at_the_end = np.take_along_axis(spent, drawn[..., None] - 1, 2)
                replayed.tokens[texts] = at_the_end.mean(axis=(1, 2))
    return by_lead | {EVERY_SAMPLE: whole}


def _numbered_answers(votes: Votes, paths: Ints) -> Ints:
    """Each answer of a text gets a number from 1. Samples without any get 0."""
    has_vote, first = votes.share[paths] > 0, votes.first[paths]
    numbers = np.take_along_axis(
        ((first == paths) & has_vote).cumsum(axis=1), first - paths[:, :1], 1
    )
    return np.where(has_vote, numbers, 0).astype(np.min_scalar_type(-paths.shape[1] - 1))


def _orders(samples: int, seed: int) -> Ints:
    """All that there are, if they are few."""
    random = np.random.default_rng([seed, samples])
    if math.factorial(min(samples, 10)) <= DRAWS:
        return random.permutation(np.array(list(permutations(range(samples)))))
    return random.permuted(np.tile(np.arange(samples), (DRAWS, 1)), axis=1)


def _until_settled(answers: Ints) -> dict[int, tuple[Ints, Ints]]:
    """For each lead, how many samples `adaptive` draws, and where the winner is first drawn.

    Both go by text and order. A round never draws past the sample that settles the vote, so it is
    enough to ask after each sample whether more are wanted.
    """
    *shape, n = answers.shape
    by_turn = np.ascontiguousarray(answers.reshape(-1, n).T)
    rows, width = np.arange(by_turn.shape[1]), int(answers.max()) + 1
    tally = np.zeros(len(rows) * width, np.int32)
    first_at = np.zeros_like(tally)
    first, second, winner, settled = np.zeros((4, len(rows)), np.int32)
    drawn, winners = np.zeros((2, len(LEADS), len(rows)), np.int64)
    for turn in range(n):
        answer = by_turn[turn][rows]
        cells = rows * width + answer
        tally[cells] = votes = (tally[cells] + 1) * (answer > 0)
        first_at[cells] = since = np.where(votes == 1, turn, first_at[cells])
        winner = np.where((votes > first) | ((votes == first) & (since < winner)), since, winner)
        second = np.where(votes > first, second, np.maximum(second, votes))
        first = np.maximum(first, votes)
        wanted = samples_wanted(np.arange(turn + 2.0), n - turn - 1.0, np.array(LEADS)[:, None])
        now = (wanted == 0).sum(axis=0)[first - second]  # a greater lead is settled later
        newly = np.flatnonzero(now > settled)
        for number in range(len(LEADS) if len(newly) else 0):
            ends = newly[(settled[newly] <= number) & (number < now[newly])]
            drawn[number, rows[ends]], winners[number, rows[ends]] = turn + 1, winner[ends]
        settled = np.maximum(settled, now)
        goes_on = settled < len(LEADS)
        rows, first, second, winner, settled = (
            column[goes_on] for column in (rows, first, second, winner, settled)
        )
    pairs = zip(drawn.reshape(-1, *shape), winners.reshape(-1, *shape), strict=True)
    return dict(zip(LEADS, pairs, strict=True))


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
