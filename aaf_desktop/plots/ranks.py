"""The distribution of normalised ranks per rating, in three forms, each with the chance level."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

import numpy as np

from aaf_desktop.analysis.cohorts import Cohort
from aaf_desktop.analysis.ranks import chance_within
from aaf_desktop.analysis.series import Series, chance_ranks, ranked_runs, ranks, spread_of
from aaf_desktop.model.ragged import Floats
from aaf_desktop.model.words import counted, shorten
from aaf_desktop.plots.panels import jitter, legend, panels, spots_of, thinned, values_of
from aaf_desktop.plots.points import scatter
from aaf_desktop.plots.style import Palette

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_RANK = "Normalised rank of the path with the best F1 (0 is first; lower is better)"
_BINS = 10
_DASHES = ("-", (0, (5, 1.5)), (0, (4, 1.2, 1, 1.2)))

Layers = Mapping[int, str]


def _layer_panels(
    figure: Figure, cohort: Cohort, layers: Layers, y: str
) -> Iterator[tuple[Axes, int, dict[str, Series]]]:
    """Each panel that has something to show, with its depth and each rating's ranks."""
    counts = {depth: len(chance_ranks(cohort, depth)) for depth in layers}
    titles = (f"{shorten(name, 18)} ({counted(counts[d], 'text')})" for d, name in layers.items())
    for axes, depth in zip(panels(figure, titles, x=_RANK, y=y), layers, strict=True):
        axes.set_xlim(-0.04, 1.02)
        axes.set_xticks([0, 0.25, 0.5, 0.75, 1], ["0", "0.25", "0.5", "0.75", "1"])
        if counts[depth]:
            yield axes, depth, {name: ranks(cohort, depth, name).rank for name in cohort.ratings}
        else:
            axes.text(0.5, 0.5, "No path has a hit", ha="center", transform=axes.transAxes)


def _name_rows(figure: Figure, cohort: Cohort) -> None:
    """A row per rating from the top down, the chosen ones in bold."""
    for axes in figure.axes:
        axes.set_yticks(range(len(cohort.ratings)), [shorten(name, 20) for name in cohort.ratings])
        axes.set_ylim(len(cohort.ratings) - 0.4, -0.6)
        axes.grid(False, axis="y")
        for label, name in zip(axes.get_yticklabels(), cohort.ratings, strict=False):
            label.set_fontweight("bold" if name in cohort.chosen else "normal")


def _chance_below(cohort: Cohort, depth: int, steps: int, *, inclusive: bool) -> Floats:
    """The share of texts that a random order ranks below each of 0, 1 / steps, ... 1."""
    runs = ranked_runs(cohort, depth)
    runs_of = Counter(run.text for run in runs)
    weights: dict[tuple[int, int], float] = {}
    for run in runs:
        key = run.paths, run.reach[depth].sought[0]
        weights[key] = weights.get(key, 0) + 1 / runs_of[run.text]
    curves = [
        [
            chance_within(paths, wanted, (paths * step - (not inclusive)) // steps + 1)
            for step in range(steps + 1)
        ]
        for paths, wanted in weights
    ]
    return np.asarray(np.average(curves, axis=0, weights=list(weights.values())))


def rank_boxes(cohort: Cohort, layers: Layers, figure: Figure, palette: Palette) -> None:
    line = {"color": palette.muted, "linewidth": 1}
    for axes, depth, by_rating in _layer_panels(figure, cohort, layers, "Rating"):
        axes.boxplot(
            [values_of(series.values()) for series in by_rating.values()],
            positions=range(len(by_rating)),
            orientation="horizontal",
            widths=0.66,
            manage_ticks=False,
            showfliers=False,
            showcaps=False,
            boxprops=line,
            whiskerprops=line,
            medianprops={"color": palette.text, "linewidth": 1.6},
        )
        for row, (name, series) in enumerate(by_rating.items()):
            points = thinned(series)
            scatter(
                axes,
                values_of(points),
                row + jitter(len(points), 0.55),
                spots_of(points, f"rank under {name}"),
                color=palette.colour(0),
                alpha=0.65,
                label="One text",
            )
        means = [spread_of(series).mean for series in by_rating.values()]
        mean_style = {"markersize": 5, "color": palette.colour(1), "markeredgecolor": palette.text}
        axes.plot(means, range(len(means)), "D", zorder=4, label="Mean", **mean_style)  # type: ignore[arg-type]
        chance = spread_of(chance_ranks(cohort, depth)).mean
        axes.axvline(chance, color=palette.colour(4), linestyle="--", label="Mean by chance")
    _name_rows(figure, cohort)
    legend(figure)


def rank_histograms(cohort: Cohort, layers: Layers, figure: Figure, palette: Palette) -> None:
    edges = np.arange(_BINS + 1) / _BINS
    y = "Share of texts (a row is 0 to 100 %)"
    for axes, depth, by_rating in _layer_panels(figure, cohort, layers, y):
        chance = np.diff(_chance_below(cohort, depth, _BINS, inclusive=False))
        for row, series in enumerate(by_rating.values()):
            shares = np.histogram(values_of(series.values()), edges)[0] / max(len(series), 1)
            floor = row + 0.45
            axes.stairs(
                floor - 0.9 * shares,
                edges,
                baseline=floor,
                fill=True,
                color=palette.colour(0),
                label="Under the rating",
            )
            axes.stairs(
                floor - 0.9 * chance,
                edges,
                baseline=None,
                color=palette.colour(1),
                linewidth=1.3,
                label="By chance",
            )
    _name_rows(figure, cohort)
    legend(figure)


def rank_curves(cohort: Cohort, layers: Layers, figure: Figure, palette: Palette) -> None:
    steps = 100
    y = "Share of texts at this rank or better"
    for axes, depth, by_rating in _layer_panels(figure, cohort, layers, y):
        for number, (name, series) in enumerate(by_rating.items()):
            values = np.sort(values_of(series.values()))
            axes.step(
                [0, *values, 1],
                [*np.linspace(0, 1, len(values) + 1), bool(series)],
                where="post",
                color=palette.colour(number),
                linestyle=_DASHES[number % len(_DASHES)],
                linewidth=2.6 if name in cohort.chosen else 1.2,
                label=shorten(name, 20),
            )
        chance = _chance_below(cohort, depth, steps, inclusive=True)
        places = np.linspace(0, 1, steps + 1)
        axes.fill_between(
            places, chance, step="post", color=palette.muted, alpha=0.2, label="By chance"
        )
        axes.set_ylim(0, 1.03)
    legend(figure, beside=True)
