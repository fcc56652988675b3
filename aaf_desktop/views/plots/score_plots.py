"""Plots of scores: what exploring gains, what it costs, and how a rating follows the metric."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import numpy as np

from aaf_desktop.basics.words import shorten
from aaf_desktop.measuring.evaluation.focus import EvaluationFocus
from aaf_desktop.measuring.evaluation.path_sample import PathSample
from aaf_desktop.measuring.evaluation.series import (
    PathLink,
    Series,
    best_scores,
    chosen_scores,
    greedy_scores,
    per_text,
    tree_recall,
)
from aaf_desktop.measuring.evaluation.strategy_runs import StrategyRuns
from aaf_desktop.views.plots.panels import jitter, legend, panels, text_name, text_points, thinned
from aaf_desktop.views.plots.points import PlotPoint, scatter
from aaf_desktop.views.plots.style import MARKERS, Palette

if TYPE_CHECKING:
    from matplotlib.figure import Figure

SCORED_PATHS: dict[str, Callable[[StrategyRuns, int], Series]] = {
    "Greedy": greedy_scores,
    "Chosen": chosen_scores,
    "Best": best_scores,
}

_FEW_TEXTS = 50  # the points of more are drawn fainter, or they would hide the bar


def score_bars(
    focus: EvaluationFocus, figure: Figure, palette: Palette, series: Sequence[str]
) -> None:
    """Greedy's, the chosen and the best path's figure."""
    pipeline, runs, method = focus.pipeline, focus.runs, focus.method
    heading, times = method.heading(), method.shown_times
    x = f"Path (chosen by {shorten(runs.chosen[0], 30)})"
    for layer, axes in enumerate(panels(figure, pipeline.layer_names, x=x, y=shorten(heading, 30))):
        bars = {name: SCORED_PATHS[name](runs, layer) for name in series}
        above_bar = axes.get_xaxis_transform()
        for place, (name, scores) in enumerate(bars.items()):
            mean, items = scores.summary().mean * times, thinned(scores)
            shown = method.metric.number(mean / times) if len(scores) else "no data"
            axes.text(place, 0.95, shown, ha="center", fontweight="bold", transform=above_bar)
            if not len(scores):
                continue
            axes.bar(place, mean, 0.72, color=palette.colour(place), alpha=0.75)
            scatter(
                axes,
                place + jitter(len(items), 0.55),
                scores.values[items] * times,
                text_points(focus.evaluation.dataset, scores, items, f"{name}, {heading}", times),
                color=palette.text,
                alpha=0.6 if len(items) <= _FEW_TEXTS else 0.35,
                s=16 if len(items) <= _FEW_TEXTS else 7,
                clip_on=False,
                label="One text; bar and figure are over all texts",
            )
        axes.set_xticks(range(len(bars)), list(bars))
        axes.set_xlim(-0.6, len(bars) - 0.4)
        axes.grid(False, axis="x")
        axes.margins(y=0.13)
    if method.may_be_undefined:
        figure.axes[0].set(yticks=np.linspace(0, 100, 6), ylim=(0, 113))
    legend(figure)


def recall_by_paths(
    focus: EvaluationFocus, figure: Figure, palette: Palette, series: Sequence[str]
) -> None:
    pipeline = focus.pipeline
    x = "Paths explored (small marks: one text; large marks: the strategy's mean)"
    made = panels(figure, pipeline.layer_names, x=x, y="Recall of all paths together, %")
    for layer, axes in enumerate(made):
        for number, runs in enumerate(x for x in pipeline.strategies if x.label in series):
            recall = tree_recall(runs, layer)
            paths = per_text(runs, runs.judged, runs.paths.astype(float)).among(recall.texts)
            items, colour = thinned(recall), palette.colour(number)
            marker = MARKERS[number % len(MARKERS)]
            scatter(
                axes,
                paths.values[items],
                100 * recall.values[items],
                text_points(
                    focus.evaluation.dataset, recall, items, f"recall of {runs.label}", 100
                ),
                color=colour,
                marker=marker,
                alpha=0.55,
            )
            axes.plot(
                paths.summary().mean,
                100 * recall.summary().mean,
                marker,
                color=colour,
                markersize=9,
                markeredgecolor=palette.text,
                zorder=4,
                label=shorten(runs.label, 24),
            )
        axes.set_xlim(0.6, max(10, *(int(runs.paths.max()) for runs in pipeline.strategies)) * 1.6)
        axes.set_xscale("log")
        axes.xaxis.set_major_formatter("{x:,.0f}")
        axes.minorticks_off()
        axes.set_ylim(-4, 105)
    legend(figure)


def rating_by_figure(
    focus: EvaluationFocus, sample: PathSample, figure: Figure, palette: Palette
) -> None:
    paths, values, heading = sample.paths.tolist(), sample.values, focus.method.heading()
    text = text_name(focus.evaluation.dataset, sample.position, 50)
    x = f"Rating under {shorten(sample.rating, 30)}, for “{text}”"
    is_whole = len(paths) == sample.path_count
    label = "One path" if is_whole else f"{len(paths):,} of {sample.path_count:,} paths"
    finite = np.flatnonzero(np.isfinite(values)).tolist()
    made = panels(figure, sample.figures, x=x, y=shorten(heading, 30))
    for axes, figures in zip(made, sample.figures.values(), strict=True):
        shown = figures * focus.method.shown_times
        points = [
            PlotPoint(
                f"Rated {values[n]:.4g}; {heading}: {shown[n]:.4g}",
                PathLink(sample.position, paths[n]),
            )
            for n in finite
        ]
        colour = palette.colour(0)
        scatter(axes, values[finite], shown[finite], points, color=colour, alpha=0.55, label=label)
        axes.plot(
            values[0],
            shown[0],
            "*",
            markersize=14,
            color=palette.colour(1),
            markeredgecolor=palette.text,
            zorder=4,
            label="Chosen by the rating",
        )
        if focus.method.may_be_undefined:
            axes.set_ylim(-4, 105)
        axes.locator_params(axis="x", nbins=4)
    legend(figure)
