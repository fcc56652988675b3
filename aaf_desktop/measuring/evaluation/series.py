"""Series: one figure per text, which is what tables average and plots show.

A `layer` is a position in the pipeline's judged layers. A `measure` is one of the method's, by
default the one that says which path is best.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from aaf_desktop.basics.ragged import Flags, Floats, Ints
from aaf_desktop.measuring.evaluation.method import EvaluationMethod
from aaf_desktop.measuring.evaluation.strategy_runs import StrategyRuns
from aaf_desktop.measuring.outcomes import Picks
from aaf_desktop.measuring.path_ranks import chance_rank
from aaf_desktop.measuring.statistics.averages import MeanAndRange, as_averaged, mean_and_range
from aaf_desktop.measuring.statistics.comparison import Comparison, compare_counts, compare_means
from aaf_desktop.metrics.metric import Classes, Metric
from aaf_desktop.metrics.metric_catalog import F1

_ROUNDING = 1e-12


class PathLink(NamedTuple):
    """A run by its position in the data set, and one of its paths if one is meant."""

    position: int
    path: int | None = None


@dataclass(frozen=True, eq=False)
class Series:
    """Columns in the order of the `texts`. A text whose figure is undefined is missing.

    `positions` and `paths` say where each figure comes from; a path of -1 is the whole run.
    With a `metric`, the figure over all texts comes from its `counts`, and need not be the mean.
    """

    texts: Ints
    values: Floats
    positions: Ints
    paths: Ints
    groups: Ints
    metric: Metric | None = None
    counts: Floats | None = None

    def __len__(self) -> int:
        return len(self.texts)

    def link(self, item: int) -> PathLink:
        path = int(self.paths[item])
        return PathLink(int(self.positions[item]), path if path >= 0 else None)

    def among(self, texts: Ints) -> Series:
        kept = np.isin(self.texts, texts)
        columns = {name: x[kept] for name, x in vars(self).items() if isinstance(x, np.ndarray)}
        return replace(self, **columns)  # type: ignore[arg-type]

    def summary(self) -> MeanAndRange:
        summary = mean_and_range(self.values)
        if self.metric and self.counts is not None:
            return summary._replace(mean=self.metric.figure_over(self.counts))
        return summary


def per_text(
    runs: StrategyRuns,
    counted: Flags,
    figures: Floats,
    paths: Ints | None = None,
    metric: Metric | None = None,
) -> Series:
    """From a figure for each run or, with a `metric`, a row of its counts.

    Several runs of one text, such as those of several seeds, are averaged and count once.
    """
    defined = counted if metric else counted & ~np.isnan(figures)
    rows = runs.text_order[defined[runs.text_order]]
    texts, figures = runs.texts[rows], figures[rows]
    firsts = np.flatnonzero(np.diff(texts, prepend=-1))
    if len(firsts) < len(rows):
        repeats = np.diff(firsts, append=len(rows))
        figures = (np.add.reduceat(figures, firsts).T / repeats).T
        rows, texts = rows[firsts], texts[firsts]
    paths = np.full(len(rows), -1) if paths is None else paths[rows]
    origins = runs.positions[rows], paths, runs.groups[rows]
    if metric:
        return Series(texts, metric.text_figures(figures), *origins, metric, figures)
    return Series(texts, figures, *origins)


def own_figures(
    method: EvaluationMethod, counts: Floats, classes: Classes | None, measure: Metric | None = None
) -> Floats:
    """Each result's figure, as it enters an average."""
    measure = measure or method.metric
    if not (method.may_be_undefined and classes and measure.of_classes):
        return measure.text_figures(counts)
    return as_averaged(measure.of_classes(classes), method.undefined, is_f1=measure is F1)


def _scores(runs: StrategyRuns, layer: int, picks: Picks, measure: Metric | None) -> Series:
    method, judged = runs.method, runs.outcomes[layer].judged
    if method.may_be_undefined:
        figures = own_figures(method, picks.counts, picks.classes, measure)
        return per_text(runs, judged, figures, picks.path)
    return per_text(runs, judged, picks.counts, picks.path, method.metric)


def greedy_scores(runs: StrategyRuns, layer: int, measure: Metric | None = None) -> Series:
    return _scores(runs, layer, runs.outcomes[layer].greedy, measure)


def chosen_scores(
    runs: StrategyRuns, layer: int, measure: Metric | None = None, rating: str | None = None
) -> Series:
    """Of the path that a rating chooses; by default the first chosen rating."""
    return _scores(runs, layer, runs.outcomes[layer].rated[rating or runs.chosen[0]], measure)


def best_scores(runs: StrategyRuns, layer: int, measure: Metric | None = None) -> Series:
    """Of the path that is best by the method's metric."""
    return _scores(runs, layer, runs.outcomes[layer].best, measure)


def tree_recall(runs: StrategyRuns, layer: int) -> Series:
    """The share of the correct hypotheses that some path finds."""
    outcomes = runs.outcomes[layer]
    return per_text(runs, outcomes.judged, as_averaged(outcomes.recall, runs.method.undefined))


class RankSeries(NamedTuple):
    """Where a rating puts the best paths. A group is the paths of one rating value."""

    rank: Series
    group_rank: Series
    group_size: Series


def sought_paths(runs: StrategyRuns, layer: int, *, top: bool = False) -> Ints:
    """For each run, how many paths are the best or, with `top`, among the three best."""
    sought = runs.outcomes[layer].sought
    assert sought is not None
    return sought[:, int(top)]


def ranked_runs(runs: StrategyRuns, layer: int) -> Flags:
    """The runs in which there is something to rank: several paths, and one with a hit."""
    return runs.outcomes[layer].judged & (runs.candidates > 1) & (sought_paths(runs, layer) > 0)


def ranks(
    runs: StrategyRuns, layer: int, rating: str, *, normalised: bool = True, top: bool = False
) -> Series:
    """With `top`, the rank of the first among the three best paths."""
    ranked = runs.outcomes[layer].ranks[rating]
    rank = ranked.rank[:, int(top)] / (np.maximum(runs.candidates, 1) if normalised else 1.0)
    return per_text(runs, ranked_runs(runs, layer), rank, ranked.path[:, int(top)])


def ranks_and_groups(
    runs: StrategyRuns, layer: int, rating: str, *, normalised: bool, top: bool
) -> RankSeries:
    ranked, counted = runs.outcomes[layer].ranks[rating], ranked_runs(runs, layer)
    groups = np.maximum(ranked.groups, 1)
    group_rank = ranked.group_rank[:, int(top)] / (groups if normalised else 1.0)
    return RankSeries(
        rank=ranks(runs, layer, rating, normalised=normalised, top=top),
        group_rank=per_text(runs, counted, group_rank),
        group_size=per_text(runs, counted, runs.candidates / groups),
    )


def chance_ranks(
    runs: StrategyRuns, layer: int, *, normalised: bool = True, top: bool = False
) -> Series:
    rank = chance_rank(runs.candidates, sought_paths(runs, layer, top=top))
    rank /= np.maximum(runs.candidates, 1) if normalised else 1.0
    return per_text(runs, ranked_runs(runs, layer), rank)


def mean_ranks(runs: StrategyRuns) -> dict[str, float]:
    """Each rating's mean normalised rank, averaged over the layers that have one; best first."""
    layers = range(len(runs.outcomes))
    means = {
        name: mean_and_range([ranks(runs, layer, name).summary().mean for layer in layers]).mean
        for name in runs.ratings
    }
    return dict(sorted(means.items(), key=lambda item: np.nan_to_num(round(item[1], 12), nan=2.0)))


class LeftOut(NamedTuple):
    """A strategy's texts that have no rank, by the first reason that holds."""

    not_judged: int
    one_path: int
    no_hit: int


def left_out(runs: StrategyRuns, layer: int) -> LeftOut:
    is_judged = runs.outcomes[layer].judged
    judged = runs.count_texts(is_judged)
    branching = runs.count_texts(is_judged & (runs.candidates > 1))
    ranked = runs.count_texts(ranked_runs(runs, layer))
    return LeftOut(runs.count_texts() - judged, judged - branching, branching - ranked)


def changes_from(before: Series, after: Series) -> Series:
    """For the texts that both have. A change that is only float rounding is none."""
    before, after = before.among(after.texts), after.among(before.texts)
    changes = after.values - before.values
    changes[np.abs(changes) < _ROUNDING] = 0.0
    return replace(after, values=changes, metric=None, counts=None)


def compare(before: Series, after: Series, seed: int) -> Comparison:
    """Over the texts that both have."""
    before, after = before.among(after.texts), after.among(before.texts)
    if after.metric and before.counts is not None and after.counts is not None:
        return compare_counts(after.metric, before.counts, after.counts, seed, after.groups)
    return compare_means(before.values, after.values, seed, after.groups)
