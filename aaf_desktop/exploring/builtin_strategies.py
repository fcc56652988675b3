"""Strategies: which selections from an entry's sets become branches.

A strategy is a function from sets to selections, yielded lazily and best first where it can.
The ones here are given sets that are ranked and not empty: `Strategy` sees to that.
"""

from __future__ import annotations

import heapq
import itertools
import math
import random
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction

from aaf_desktop.basics.errors import AafError
from aaf_desktop.trees.hypothesis import HypothesisSet, Selection

RankedSets = Sequence[HypothesisSet]
Select = Callable[..., Iterator[Selection]]


def none(sets: RankedSets) -> Iterator[Selection]:
    """Select the best hypothesis of each set, and nothing else."""
    yield tuple(s.hypotheses[:1] for s in sets)


def full(sets: RankedSets) -> Iterator[Selection]:
    """Select every combination of one hypothesis per set."""
    _require_only_one(sets)
    return itertools.product(*([(h,) for h in s.hypotheses] for s in sets))


def top_x(sets: RankedSets, *, x: int = 10, keep_best: bool = False) -> Iterator[Selection]:
    """Select the best of each set, then the second best of each, and so on, `x` times.

    It stops when a set runs out, unless `keep_best` lets that set keep its best.
    """
    for rank in range(_count_top_x(sets, x=x, keep_best=keep_best)):
        yield tuple(s.hypotheses[rank : rank + 1] or s.hypotheses[:1] for s in sets)


def top_x_combinations(sets: RankedSets, *, x: int = 2) -> Iterator[Selection]:
    """Select every combination of the `x` best hypotheses of each set."""
    return full([s._replace(hypotheses=s.hypotheses[:x]) for s in sets])


def sliding_window(sets: RankedSets, *, size: int = 3, steps: int = 3) -> Iterator[Selection]:
    """Select the best `size` hypotheses of each set, then slide down one rank at a time.

    Where only one can be right the window is one wide. A set that runs out keeps its best.
    """
    for step in range(_count_windows(sets, steps=steps)):
        yield tuple(
            [
                s.hypotheses[step : step + width] or s.hypotheses[:width]
                for s in sets
                for width in (1 if s.only_one else size,)
            ]
        )


def random_sample(
    sets: RankedSets,
    *,
    count: int | None = 250,
    ratio: float | None = None,
    seed: int = 0,
    keep_best: bool = False,
) -> Iterator[Selection]:
    """Draw at most `count` combinations, and at most the share `ratio` of all, rounded up.

    With `keep_best`, the best combination is among them.
    """
    _require_only_one(sets)
    total, wanted = _count_full(sets), _count_random(sets, count=count, ratio=ratio)
    # Seeded by the content, so that a draw does not depend on what was explored before it.
    draw = random.Random(repr((seed, [[h.value for h in s.hypotheses] for s in sets])))
    drawn: set[int] = set()
    first = int(keep_best)
    for top in range(total - wanted + first, total):  # Floyd's sampling: one draw per pick
        number = draw.randint(first, top)
        drawn.add(top if number in drawn else number)
    for number in [0, *sorted(drawn)] if keep_best else sorted(drawn):
        picks = []
        for s in reversed(sets):
            number, rank = divmod(number, len(s.hypotheses))
            picks.append(s.hypotheses[rank : rank + 1])
        yield tuple(reversed(picks))


def best_first(sets: RankedSets, *, count: int | None = None) -> Iterator[Selection]:
    """Select combinations by falling sum of confidences, without building the rest."""
    return itertools.islice(_by_joint_confidence(sets), count)


def _by_joint_confidence(sets: RankedSets) -> Iterator[Selection]:
    losses = [_losses(s) for s in sets]
    heap = [(0.0, 0, (0,) * len(sets), 0)]
    while heap:
        _, demotions, ranks, first = heapq.heappop(heap)
        yield tuple(s.hypotheses[rank : rank + 1] for s, rank in zip(sets, ranks, strict=True))
        # Only sets from the last changed one on move down, so each combination arises once.
        for position in range(first, len(sets)):
            if ranks[position] + 1 < len(losses[position]):
                lower = (*ranks[:position], ranks[position] + 1, *ranks[position + 1 :])
                loss = sum(row[rank] for row, rank in zip(losses, lower, strict=True))
                heapq.heappush(heap, (loss, demotions + 1, lower, position))


def _losses(ranked: HypothesisSet) -> list[float]:
    """How far each hypothesis lies below the best; endlessly far where that is unknown."""
    best = ranked.hypotheses[0].confidence
    gaps = [best - h.confidence for h in ranked.hypotheses[1:]]
    return [0.0] + [gap if gap == gap else math.inf for gap in gaps]


def _require_only_one(sets: RankedSets) -> None:
    for s in sets:
        if not s.only_one:
            raise AafError(
                f'several hypotheses of the set "{s.name}" may be right, '
                "so they cannot be combined one at a time",
                remedy="Use sliding-window or top-x for this layer.",
            )


def _count_full(sets: RankedSets) -> int:
    return math.prod(len(s.hypotheses) for s in sets)


def _count_top_x(sets: RankedSets, *, x: int, keep_best: bool) -> int:
    lengths = [len(s.hypotheses) for s in sets] or [0]
    return min(x, max(lengths) if keep_best else min(lengths))


def _count_windows(sets: RankedSets, *, steps: int, size: int = 0) -> int:
    return min(steps, max([len(s.hypotheses) for s in sets], default=0))


def _count_random(sets: RankedSets, *, count: int | None, ratio: float | None, **_: object) -> int:
    total = _count_full(sets)
    share = math.ceil(Fraction(str(ratio)) * total) if ratio else total
    return min(total, share, count or total)


STRATEGIES: dict[str, Select] = {
    "none": none,
    "full": full,
    "top-x": top_x,
    "top-x-combinations": top_x_combinations,
    "sliding-window": sliding_window,
    "random": random_sample,
    "best-first": best_first,
}

COUNTS: dict[Select, Callable[..., int]] = {
    full: _count_full,
    top_x: _count_top_x,
    top_x_combinations: lambda sets, x: math.prod(min(x, len(s.hypotheses)) for s in sets),
    sliding_window: _count_windows,
    random_sample: _count_random,
    best_first: lambda sets, count: min(_count_full(sets), count or _count_full(sets)),
}
"""How many selections a strategy yields, for those that could take long to count."""
