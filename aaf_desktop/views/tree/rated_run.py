"""A run under one rating, with all that a view of it needs."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from aaf_desktop.basics.progress import Progress, quiet
from aaf_desktop.basics.ragged import Floats, Ints
from aaf_desktop.ratings.held_out import held_out_title, seen_runs
from aaf_desktop.ratings.ordering import best_first
from aaf_desktop.ratings.rating import Rating
from aaf_desktop.trees.dataset import block_of
from aaf_desktop.trees.run import Run


@dataclass(frozen=True, eq=False)
class RatedRun:
    """`order` lists path numbers, best first, and `ranks` gives each path's place in it."""

    run: Run
    rating: Rating
    values: Floats
    shares: Sequence[Floats]
    order: Ints
    ranks: Ints
    greedy: int
    is_held_out: bool
    is_withheld: bool

    @property
    def title(self) -> str:
        """Of the column of ratings."""
        return held_out_title(self.rating.name, self.is_held_out)

    def rank_of(self, path: int) -> int:
        """The position in `order`, from 1."""
        return int(self.ranks[path]) + 1

    @property
    def best(self) -> int:
        return int(self.order[0])


def path_marks(rated: RatedRun, paths: range) -> list[str]:
    """★ if the chosen path is among these, and G if the greedy one is."""
    return [mark for mark, path in (("★", rated.best), ("G", rated.greedy)) if path in paths]


def rate_run(run: Run, rating: Rating, *, progress: Progress = quiet) -> RatedRun:
    progress("Rating")
    block = block_of(run)
    values = rating.rate(block)
    progress("Sorting")
    greedy = int(run.tree.greedy[0])
    order = _ordered(run, values, greedy)
    ranks = np.empty(len(order), np.int32)
    ranks[order] = np.arange(len(order))
    seen = seen_runs(rating, block)
    return RatedRun(
        run=run,
        rating=rating,
        values=values,
        shares=rating.shares(block),
        order=order,
        ranks=ranks,
        greedy=greedy,
        is_held_out=bool(seen.held_out[0]),
        is_withheld=bool(seen.withheld[0]),
    )


def _ordered(run: Run, values: Floats, greedy: int) -> Ints:
    """Paths that may not be chosen come last: greedy's, and then the most confident."""
    order = best_first(values)
    if run.choosable.all():
        return order
    others = np.flatnonzero(~run.choosable)
    others = others[best_first(run.tree.along_paths(run.tree.steps)[others])]
    greedy_first = np.argsort(others != greedy, kind="stable")
    return np.concatenate([order[run.choosable[order]], others[greedy_first]])
