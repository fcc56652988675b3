"""Plots of scores: what exploring gains, what it costs, and how a rating follows F1."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np

from aaf_desktop.analysis.cohorts import Cohort, Family
from aaf_desktop.analysis.measures import Sample
from aaf_desktop.analysis.series import (
    Point,
    best_scores,
    chosen_scores,
    per_text,
    spread_of,
    tree_recall,
)
from aaf_desktop.model.words import shorten
from aaf_desktop.plots.panels import jitter, legend, panels, spots_of, thinned, values_of
from aaf_desktop.plots.points import Spot, scatter
from aaf_desktop.plots.style import MARKERS, Palette

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def f1_bars(
    family: Family,
    cohort: Cohort,
    texts: set[str],
    undefined: str,
    figure: Figure,
    palette: Palette,
) -> None:
    """Baseline, chosen and best reachable F1, over these texts."""
    baseline = family.baseline
    x = f"Path ({shorten(cohort.name, 30)}, chosen by {shorten(cohort.chosen[0], 30)})"
    made = panels(figure, family.layers.values(), x=x, y="F1")
    for axes, depth in zip(made, family.layers, strict=True):
        bars = {
            "Baseline": chosen_scores(baseline, depth, "f1", undefined) if baseline else {},
            "Chosen": chosen_scores(cohort, depth, "f1", undefined),
            "Best\nreachable": best_scores(cohort, depth, "f1", undefined),
        }
        for place, (name, whole) in enumerate(bars.items()):
            series = {text: point for text, point in whole.items() if text in texts}
            if not series:
                axes.text(place, 0.02, "no data", ha="center", color=palette.muted)
                continue
            mean, points = spread_of(series).mean, thinned(series)
            axes.bar(place, mean, 0.72, color=palette.colour(place), alpha=0.75)
            axes.text(place, 1.06, f"{mean:.2f}", ha="center", fontweight="bold")
            scatter(
                axes,
                place + jitter(len(points), 0.55),
                values_of(points),
                spots_of(points, f"{shorten(name).lower()} F1"),
                color=palette.text,
                alpha=0.6,
                clip_on=False,
                label="One text; bar and figure show the mean",
            )
        axes.set_xticks(range(len(bars)), list(bars))
        axes.set_yticks(np.linspace(0, 1, 6))
        axes.set(xlim=(-0.6, len(bars) - 0.4), ylim=(0, 1.13))
        axes.grid(False, axis="x")
    legend(figure)


def recall_by_paths(family: Family, undefined: str, figure: Figure, palette: Palette) -> None:
    x = "Paths explored (small marks: one text; large marks: the strategy's mean)"
    made = panels(figure, family.layers.values(), x=x, y="Recall of all paths together")
    for axes, depth in zip(made, family.layers, strict=True):
        for number, cohort in enumerate(c for c in family.cohorts if c.judged):
            recall = tree_recall(cohort, depth, undefined)
            paths = per_text(Point(run.paths, run) for run in cohort.judged if run.text in recall)
            points, colour = thinned(recall), palette.colour(number)
            marker = MARKERS[number % len(MARKERS)]
            scatter(
                axes,
                [paths[point.run.text].value for point in points],
                values_of(points),
                spots_of(points, f"recall of {cohort.name}"),
                color=colour,
                marker=marker,
                alpha=0.55,
            )
            axes.plot(
                spread_of(paths).mean,
                spread_of(recall).mean,
                marker,
                color=colour,
                markersize=9,
                markeredgecolor=palette.text,
                zorder=4,
                label=shorten(cohort.name, 24),
            )
        axes.set_xlim(0.6, max(10, *(run.paths for run in family.runs)) * 1.6)
        axes.set_xscale("log")
        axes.xaxis.set_major_formatter("{x:,.0f}")
        axes.minorticks_off()
        axes.set_ylim(-0.04, 1.05)
    legend(figure)


def rating_by_f1(
    sample: Sample, layers: Mapping[int, str], figure: Figure, palette: Palette
) -> None:
    run, paths = sample.run, sample.paths.tolist()
    x = f"Rating under {shorten(sample.rating, 30)}, for “{shorten(run.text, 50)}”"
    label = "One path" if len(paths) == run.paths else f"{len(paths):,} of {run.paths:,} paths"
    finite = np.flatnonzero(np.isfinite(sample.values)).tolist()
    for axes, depth in zip(panels(figure, layers.values(), x=x, y="F1"), layers, strict=True):
        values, f1 = sample.values, sample.f1[depth]
        spots = [
            Spot(f"Rated {values[n]:.4g}, F1 {f1[n]:.3f}", Point(f1[n], run, paths[n]))
            for n in finite
        ]
        colour = palette.colour(0)
        scatter(axes, values[finite], f1[finite], spots, color=colour, alpha=0.55, label=label)
        axes.plot(
            values[0],
            f1[0],
            "*",
            markersize=14,
            color=palette.colour(1),
            markeredgecolor=palette.text,
            zorder=4,
            label="Chosen by the rating",
        )
        axes.set_ylim(-0.04, 1.05)
        axes.locator_params(axis="x", nbins=4)
    legend(figure)
