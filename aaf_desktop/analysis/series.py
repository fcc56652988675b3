"""Series: one figure per text, which is what tables average and plots show."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np

from aaf_desktop.analysis.averages import Spread, counting, counting_score, spread
from aaf_desktop.analysis.cohorts import Cohort
from aaf_desktop.analysis.comparison import Comparison, compare_means
from aaf_desktop.analysis.measures import Measured
from aaf_desktop.analysis.ranks import chance_rank


class Point(NamedTuple):
    """A text's figure, and the path that it comes from, if it is one path."""

    value: float
    run: Measured
    path: int | None = None


Series = Mapping[str, Point]
"""By text. A text whose figure is undefined is missing."""


def per_text(points: Iterable[Point]) -> Series:
    """Several runs of one text, such as those of several seeds, are averaged and count once."""
    grouped: dict[str, list[Point]] = defaultdict(list)
    for point in points:
        if not math.isnan(point.value):
            grouped[point.run.text].append(point)
    return {
        text: own[0] if len(own) == 1 else own[0]._replace(value=spread(p.value for p in own).mean)
        for text, own in grouped.items()
    }


def spread_of(series: Series) -> Spread:
    return spread(point.value for point in series.values())


def chosen_scores(
    cohort: Cohort, depth: int, measure: str, undefined: str, rating: str | None = None
) -> Series:
    """Precision, recall or F1 of the path that a rating chooses; by default the chosen rating."""
    name = rating or cohort.chosen[0]
    return per_text(
        Point(
            getattr(counting_score(run.score_in(depth, name), undefined), measure),
            run,
            run.outcomes[name].path,
        )
        for run in cohort.judged
        if name in run.outcomes
    )


def best_scores(cohort: Cohort, depth: int, measure: str, undefined: str) -> Series:
    """Precision, recall or F1 of the path with the best F1."""
    return per_text(
        Point(getattr(counting_score(reach.score, undefined), measure), run, reach.path)
        for run in cohort.judged
        for reach in [run.reach_in(depth)]
    )


def tree_recall(cohort: Cohort, depth: int, undefined: str) -> Series:
    """The share of the correct hypotheses that some path finds."""
    return per_text(Point(counting(r.reach_in(depth).recall, undefined), r) for r in cohort.judged)


class Ranks(NamedTuple):
    """Where a rating puts the best paths. A group is the paths of one rating value."""

    rank: Series
    group_rank: Series
    group_size: Series


def ranked_runs(cohort: Cohort, depth: int) -> list[Measured]:
    """The runs in which there is something to rank: several paths, and one with a hit."""
    return [run for run in cohort.judged if run.paths > 1 and run.reach_in(depth).sought[0]]


def ranks(
    cohort: Cohort, depth: int, rating: str, *, normalised: bool = True, top: bool = False
) -> Ranks:
    """With `top`, the rank of the first among the three best paths."""
    rank, group_rank, group_size = [], [], []
    for run in ranked_runs(cohort, depth):
        if outcome := run.outcomes.get(rating):
            found = outcome.ranks[depth][top]
            paths, groups = (run.paths, outcome.groups) if normalised else (1, 1)
            rank.append(Point(found.rank / paths, run, found.path))
            group_rank.append(Point(found.group_rank / groups, run, found.path))
            group_size.append(Point(run.paths / outcome.groups, run))
    return Ranks(per_text(rank), per_text(group_rank), per_text(group_size))


def chance_ranks(
    cohort: Cohort, depth: int, *, normalised: bool = True, top: bool = False
) -> Series:
    def expected(run: Measured) -> float:
        return chance_rank(run.paths, run.reach[depth].sought[top]) / (
            run.paths if normalised else 1
        )

    return per_text(Point(expected(run), run) for run in ranked_runs(cohort, depth))


class LeftOut(NamedTuple):
    """A cohort's texts that have no rank, by the first reason that holds."""

    not_judged: int
    one_path: int
    no_hit: int


def left_out(cohort: Cohort, depth: int) -> LeftOut:
    def texts(runs: Iterable[Measured]) -> int:
        return len({run.text for run in runs})

    judged, branching = texts(cohort.judged), texts(r for r in cohort.judged if r.paths > 1)
    ranked = texts(ranked_runs(cohort, depth))
    return LeftOut(texts(cohort.runs) - judged, judged - branching, branching - ranked)


def _cleaned(change: float) -> float:
    """A change that is only float rounding is none."""
    return 0.0 if abs(change) < 1e-12 else change


def changes_from(before: Series, after: Series) -> Series:
    """For the texts that both have."""
    return {
        text: point._replace(value=_cleaned(point.value - before[text].value))
        for text, point in after.items()
        if text in before
    }


def compare(before: Series, after: Series, seed: int) -> Comparison:
    """Over the texts that both have."""
    texts = sorted(before.keys() & after.keys())
    old, new = (np.array([series[text].value for text in texts]) for series in (before, after))
    return compare_means(old, new, seed)
