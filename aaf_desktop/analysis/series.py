"""Series: one figure per text, which is what tables average and plots show.

A `layer` is a position in the pipeline's judged layers, and a `measure` one in the method's.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from aaf_desktop.analysis.averages import MeanAndRange, as_averaged, mean_and_range
from aaf_desktop.analysis.comparison import Comparison, compare_counts, compare_means, figure_of
from aaf_desktop.analysis.measures import PathChoice
from aaf_desktop.analysis.metrics import F1, Metric
from aaf_desktop.analysis.path_figures import precision_recall_f1
from aaf_desktop.analysis.ranks import chance_rank
from aaf_desktop.analysis.run_groups import PipelineRuns, StrategyRuns
from aaf_desktop.model.ragged import Flags, Floats, Ints

DECIDING = -1
"""The measure that says which path is best: F1, or the metric."""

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
    metric: Metric | None = None
    counts: Floats | None = None

    def __len__(self) -> int:
        return len(self.texts)

    def link(self, item: int) -> PathLink:
        path = int(self.paths[item])
        return PathLink(int(self.positions[item]), path if path >= 0 else None)

    def among(self, texts: Ints) -> Series:
        kept = np.isin(self.texts, texts)
        columns = (column[kept] for column in (self.texts, self.positions, self.paths))
        own, positions, paths = columns
        counts = None if self.counts is None else self.counts[kept]
        return Series(own, self.values[kept], positions, paths, self.metric, counts)

    def summary(self) -> MeanAndRange:
        found = mean_and_range(self.values)
        if self.metric and self.counts is not None:
            return found._replace(mean=figure_of(self.metric, self.counts))
        return found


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
    origins = runs.positions[rows], np.full(len(rows), -1) if paths is None else paths[rows]
    if metric:
        return Series(texts, metric.text_figures(figures), *origins, metric, figures)
    return Series(texts, figures, *origins)


def run_figures(runs: StrategyRuns, counts: Floats, measure: int = DECIDING) -> Floats:
    """Each run's own figure, from its row of counts."""
    method = runs.method
    if method.metric is not F1:
        return method.metric.text_figures(counts)
    is_f1 = method.measures[measure] == "F1"
    return as_averaged(precision_recall_f1(counts)[measure], method.undefined, is_f1=is_f1)


def _scores(
    runs: StrategyRuns, counted: Flags, counts: Floats, paths: Ints, measure: int
) -> Series:
    if runs.method.metric is F1:
        return per_text(runs, counted, run_figures(runs, counts, measure), paths)
    return per_text(runs, counted, counts, paths, runs.method.metric)


def _scores_of_choice(runs: StrategyRuns, choice: PathChoice, layer: int, measure: int) -> Series:
    counted = choice.applies & runs.gold.judged[:, layer]
    return _scores(runs, counted, choice.counts[:, layer], choice.path, measure)


def chosen_scores(
    runs: StrategyRuns, layer: int, measure: int = DECIDING, rating: str | None = None
) -> Series:
    """Of the path that a rating chooses; by default the chosen rating."""
    return _scores_of_choice(runs, runs.measures[rating or runs.chosen[0]], layer, measure)


def baseline_choice(pipeline: PipelineRuns, runs: StrategyRuns) -> tuple[StrategyRuns, PathChoice]:
    """What these runs are compared with: those without exploration, or their own greedy paths."""
    if baseline := pipeline.baseline:
        return baseline, baseline.measures[baseline.chosen[0]]
    return runs, runs.greedy


def baseline_scores(
    pipeline: PipelineRuns, runs: StrategyRuns, layer: int, measure: int = DECIDING
) -> Series:
    """Empty where there is no baseline."""
    return _scores_of_choice(*baseline_choice(pipeline, runs), layer, measure)


def best_scores(runs: StrategyRuns, layer: int, measure: int = DECIDING) -> Series:
    """Of the path that is best by the deciding measure."""
    gold = runs.gold
    counts, paths = gold.best_counts[:, layer], gold.best_path[:, layer]
    return _scores(runs, gold.judged[:, layer], counts, paths, measure)


def tree_recall(runs: StrategyRuns, layer: int) -> Series:
    """The share of the correct hypotheses that some path finds."""
    recall = as_averaged(runs.gold.recall[:, layer], runs.method.undefined)
    return per_text(runs, runs.gold.judged[:, layer], recall)


class RankSeries(NamedTuple):
    """Where a rating puts the best paths. A group is the paths of one rating value."""

    rank: Series
    group_rank: Series
    group_size: Series


def ranked_runs(runs: StrategyRuns, layer: int) -> Flags:
    """The runs in which there is something to rank: several paths, and one with a hit."""
    gold = runs.gold
    return gold.judged[:, layer] & (gold.candidates > 1) & (gold.sought[:, layer, 0] > 0)


def ranks(
    runs: StrategyRuns, layer: int, rating: str, *, normalised: bool = True, top: bool = False
) -> Series:
    """With `top`, the rank of the first among the three best paths."""
    own, place = runs.measures[rating], (slice(None), layer, int(top))
    rank = own.rank[place] / np.maximum(runs.gold.candidates, 1) if normalised else own.rank[place]
    return per_text(runs, own.applies & ranked_runs(runs, layer), rank, own.ranked_path[place])


def ranks_and_groups(
    runs: StrategyRuns, layer: int, rating: str, *, normalised: bool, top: bool
) -> RankSeries:
    own = runs.measures[rating]
    counted, groups = own.applies & ranked_runs(runs, layer), np.maximum(own.groups, 1)
    group_rank = own.group_rank[:, layer, int(top)] / (groups if normalised else 1.0)
    return RankSeries(
        ranks(runs, layer, rating, normalised=normalised, top=top),
        per_text(runs, counted, group_rank),
        per_text(runs, counted, runs.gold.candidates / groups),
    )


def chance_ranks(
    runs: StrategyRuns, layer: int, *, normalised: bool = True, top: bool = False
) -> Series:
    paths = runs.gold.candidates
    rank = chance_rank(paths, runs.gold.sought[:, layer, int(top)])
    return per_text(
        runs, ranked_runs(runs, layer), rank / np.maximum(paths, 1) if normalised else rank
    )


def mean_ranks(runs: StrategyRuns) -> dict[str, float]:
    """Each rating's mean normalised rank, averaged over the layers that have one; best first."""
    layers = range(runs.gold.judged.shape[1])
    means = {
        name: mean_and_range([ranks(runs, layer, name).summary().mean for layer in layers]).mean
        for name in runs.ratings
    }
    return dict(sorted(means.items(), key=lambda own: np.nan_to_num(round(own[1], 12), nan=2.0)))


class LeftOut(NamedTuple):
    """A strategy's texts that have no rank, by the first reason that holds."""

    not_judged: int
    one_path: int
    no_hit: int


def left_out(runs: StrategyRuns, layer: int) -> LeftOut:
    is_judged = runs.gold.judged[:, layer]
    judged = runs.count_texts(is_judged)
    branching = runs.count_texts(is_judged & (runs.gold.candidates > 1))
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
        return compare_counts(after.metric, before.counts, after.counts, seed)
    return compare_means(before.values, after.values, seed)
