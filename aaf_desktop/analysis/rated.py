"""A run under one rating, with all that a view of it needs."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from aaf_desktop.analysis.paths import greedy_path
from aaf_desktop.analysis.ratings import Rating, best_first
from aaf_desktop.model.progress import Progress, quiet
from aaf_desktop.model.ragged import Floats, Ints
from aaf_desktop.model.run import Run


@dataclass(frozen=True, eq=False)
class Rated:
    """`order` lists path numbers, best first."""

    run: Run
    rating: Rating
    values: Floats
    shares: Sequence[Floats]
    order: Ints
    greedy: int

    def rank_of(self, path: int) -> int:
        """The position in `order`, from 1."""
        return int((self.order == path).argmax()) + 1

    @property
    def best(self) -> int:
        return int(self.order[0])


def rate_run(run: Run, rating: Rating, *, progress: Progress = quiet) -> Rated:
    progress("Rating")
    values = rating.rate(run)
    progress("Sorting")
    return Rated(run, rating, values, rating.shares(run), best_first(values), greedy_path(run))
