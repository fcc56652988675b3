"""The table of outcomes, of which every figure, list and plot is a view."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from enum import IntEnum
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from aaf_desktop.basics.ragged import Flags, Floats, Ints
from aaf_desktop.metrics.criterion import Criterion
from aaf_desktop.metrics.metric import Classes
from aaf_desktop.ratings.calibration import Decisions
from aaf_desktop.ratings.rating import Rating
from aaf_desktop.trees.dataset import Dataset

SOUGHT = (1, 3)
"""Ranks look for the best path, and for the first among the three best."""


class Loss(IntEnum):
    """What `Outcomes.lost_in` holds where it holds no layer."""

    NOT_LOST = -1
    NOT_EXPLORED = -2
    NOT_JUDGED = -3
    NEVER_OFFERED = -4

    @property
    def label(self) -> str:
        return self.name.replace("_", " ").lower()


class Picks(NamedTuple):
    """One path of each run: its number in the run, its result, and the metric's counts for that.

    A result `is_open` if the gold leaves open how good it is. It counts as wrong under accuracy,
    and for nothing under F1.
    """

    path: Ints
    value: NDArray[np.object_]
    counts: Floats
    right: Flags
    is_open: Flags
    classes: Classes | None


class Ranks(NamedTuple):
    """Where a rating puts the best paths, by run and `SOUGHT`.

    `groups` counts each run's distinct ratings. `place` counts the paths before its first best one
    in the very order of choosing, in which none tie.
    """

    groups: Ints
    path: Ints
    rank: Floats
    group_rank: Ints
    place: Ints


class Replayed(NamedTuple):
    """What a setting spends on each run, and the counts of what is chosen then.

    Tokens are NaN where none are recorded. For samples, all are means over orders of drawing.
    """

    calls: Floats
    tokens: Floats
    counts: Floats


class Samples(NamedTuple):
    """Each run's samples, what they lack and have spent, and by k the counts that k would give.

    Those are of the best sample, of the vote, and of the highest by each named score.
    `by_lead` has the vote of samples that are drawn until one answer leads by so many.
    """

    drawn: Ints
    unanswered: Ints
    unjudged: Ints
    cut_off: Floats
    tokens: Floats
    pass_at: Mapping[int, Floats]
    vote_at: Mapping[int, Floats]
    score_at: Mapping[str, Mapping[int, Floats]]
    by_lead: Mapping[int, Replayed]


class Outcomes(NamedTuple):
    """What greedy, each rating and the truth pick in one layer. Each column has a row per run.

    Without gold, a run is not `judged`, and only its paths and values mean anything. It has
    `failed` if the system gave nothing for its text.

    `candidates` counts the paths that a rating could choose, and `best` is the best of them.
    Samples with one answer count once.
    `recall` is the share of what is correct that some path finds. `lost_in` is the layer in which
    greedy leaves the last of the best paths, or a `Loss`. `best_at` has the counts of the best
    among the first rating's first k paths. `sought` counts the paths that the `ranks` look for, and
    is 0 without a hit.

    `held_out` flags, by rating, the runs that it learnt from and rates by a fold. A run is
    `withheld` if it has gold, but a rating learnt from it and has no fold. It is then not `judged`.

    `decisions` are the first rating's, if they were asked for.
    """

    dataset: Dataset
    criterion: Criterion
    ratings: tuple[Rating, ...]
    judged: Flags
    failed: Flags
    candidates: Ints
    recall: Floats
    greedy: Picks
    best: Picks
    lost_in: Ints
    rated: Mapping[str, Picks]
    best_at: Mapping[int, Floats]
    samples: Samples
    sought: Ints | None
    ranks: Mapping[str, Ranks]
    held_out: Mapping[str, Flags]
    withheld: Flags
    decisions: Decisions | None

    @property
    def chosen(self) -> Picks:
        """By the first rating."""
        return self.rated[self.ratings[0].name]

    def gain(self, before: Floats, after: Floats) -> Floats:
        """For each run, how much better the second counts are; 0 where only rounding differs."""
        merits = self.criterion.metric.merits
        with np.errstate(invalid="ignore"):
            gain = merits(after) - merits(before)
        return np.where(np.abs(gain) > 1e-12, gain, 0.0)


Columns = TypeVar("Columns")


def map_columns(function: Callable[..., Any], first: Columns, *others: Columns) -> Columns:
    """Apply a function to each column of some tables of one form. All else is the first's."""
    if isinstance(first, np.ndarray):
        return function(first, *others)  # type: ignore[no-any-return]
    tables: Sequence[Any] = (first, *others)
    if isinstance(first, dict):
        return {key: map_columns(function, *(x[key] for x in tables)) for key in first}  # type: ignore[return-value]
    if hasattr(first, "_fields"):
        return type(first)(
            *(map_columns(function, *fields) for fields in zip(*tables, strict=True))
        )
    return first


def joined_rows(parts: Sequence[Columns]) -> Columns:
    return parts[0] if len(parts) == 1 else map_columns(lambda *x: np.concatenate(x), *parts)


def with_rows(whole: Columns, rows: Sequence[int] | Flags, part: Columns) -> Columns:
    """A copy in which these rows come from `part`."""

    def patched(column: NDArray[Any], cells: NDArray[Any]) -> NDArray[Any]:
        column = column.copy()
        column[rows] = cells
        return column

    return map_columns(patched, whole, part)


def only_rows(table: Columns, rows: Ints | Flags | slice) -> Columns:
    return map_columns(lambda column: column[rows], table)
