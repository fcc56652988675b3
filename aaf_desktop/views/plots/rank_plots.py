"""The distribution of normalised ranks per rating, in three forms, each with the chance level.

The ratings stand in the order of their mean rank, best first.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np

from aaf_desktop.basics.ragged import Floats
from aaf_desktop.basics.words import counted, shorten
from aaf_desktop.measuring.evaluation.focus import EvaluationFocus
from aaf_desktop.measuring.evaluation.series import (
    Series,
    chance_ranks,
    mean_ranks,
    ranked_runs,
    ranks,
    sought_paths,
)
from aaf_desktop.measuring.evaluation.strategy_runs import StrategyRuns
from aaf_desktop.measuring.path_ranks import chance_within
from aaf_desktop.views.plots.panels import jitter, legend, panels, text_points, thinned
from aaf_desktop.views.plots.points import scatter
from aaf_desktop.views.plots.style import Palette

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_BINS = 10
_MOST_STEPS = 400
_DASHES = ("-", (0, (5, 1.5)), (0, (4, 1.2, 1, 1.2)))


def _layer_panels(
    figure: Figure, focus: EvaluationFocus, ratings: Sequence[str], y: str
) -> Iterator[tuple[Axes, int, dict[str, Series]]]:
    """Each panel that has something to show, with its layer and each rating's ranks."""
    runs = focus.runs
    counts = [runs.count_texts(ranked_runs(runs, layer)) for layer in focus.layers]
    titles = (f"{shorten(x, 18)} ({counted(counts[n], 'text')})" for n, x in focus.layers.items())
    x = f"Normalised rank of the path with {shorten(focus.method.best_figure, 30)} (0 is first)"
    for layer, axes in enumerate(panels(figure, titles, x=x, y=y)):
        axes.set_xlim(-0.04, 1.02)
        axes.set_xticks([0, 0.25, 0.5, 0.75, 1], ["0", "0.25", "0.5", "0.75", "1"])
        if counts[layer]:
            yield axes, layer, {name: ranks(runs, layer, name) for name in ratings}
        else:
            axes.text(0.5, 0.5, "No path has a hit", ha="center", transform=axes.transAxes)


def _name_rows(figure: Figure, ratings: Sequence[str], chosen: Sequence[str]) -> None:
    """A row per rating from the top down, the chosen ones in bold."""
    for axes in figure.axes:
        axes.set_yticks(range(len(ratings)), [shorten(name, 20) for name in ratings])
        axes.set_ylim(len(ratings) - 0.4, -0.6)
        axes.grid(False, axis="y")
        for label, name in zip(axes.get_yticklabels(), ratings, strict=False):
            label.set_fontweight("bold" if name in chosen else "normal")


def _chance_below(runs: StrategyRuns, layer: int, steps: int, *, inclusive: bool) -> Floats:
    """The share of texts that a random order ranks below each of 0, 1 / steps, ... 1."""
    ranked = ranked_runs(runs, layer)
    texts, counts = runs.texts[ranked], runs.candidates[ranked]
    width = int(counts.max()) + 1
    kinds, kind = np.unique(counts * width + sought_paths(runs, layer)[ranked], return_inverse=True)
    short_of = 0 if inclusive else 1
    curves = [
        [
            chance_within(paths, wanted, (paths * n - short_of) // steps + 1)
            for n in range(steps + 1)
        ]
        for paths, wanted in (divmod(code, width) for code in kinds.tolist())
    ]
    weights = np.bincount(kind, 1 / np.bincount(texts)[texts])
    return np.asarray(np.average(curves, axis=0, weights=weights))


def rank_boxes(focus: EvaluationFocus, figure: Figure, palette: Palette) -> None:
    line = {"color": palette.muted, "linewidth": 1}
    ratings = list(mean_ranks(focus.runs))
    for axes, layer, by_rating in _layer_panels(figure, focus, ratings, ""):
        axes.boxplot(
            [series.values for series in by_rating.values()],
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
            items = thinned(series)
            scatter(
                axes,
                series.values[items],
                row + jitter(len(items), 0.55),
                text_points(focus.evaluation.dataset, series, items, f"rank under {name}"),
                color=palette.colour(0),
                alpha=0.65,
                label="One text",
            )
        means = [series.summary().mean for series in by_rating.values()]
        mean_style = {"markersize": 5, "color": palette.colour(1), "markeredgecolor": palette.text}
        axes.plot(means, range(len(means)), "D", zorder=4, label="Mean", **mean_style)  # type: ignore[arg-type]
        chance = chance_ranks(focus.runs, layer).summary().mean
        axes.axvline(chance, color=palette.colour(4), linestyle="--", label="Mean by chance")
    _name_rows(figure, ratings, focus.runs.chosen)
    legend(figure)


def rank_histograms(focus: EvaluationFocus, figure: Figure, palette: Palette) -> None:
    edges = np.arange(_BINS + 1) / _BINS
    ratings = list(mean_ranks(focus.runs))
    y = "Share of texts (a row is 0 to 100 %)"
    for axes, layer, by_rating in _layer_panels(figure, focus, ratings, y):
        chance = np.diff(_chance_below(focus.runs, layer, _BINS, inclusive=False))
        for row, series in enumerate(by_rating.values()):
            shares = np.histogram(series.values, edges)[0] / max(len(series), 1)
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
    _name_rows(figure, ratings, focus.runs.chosen)
    legend(figure)


def _cumulative(series: Series) -> tuple[Floats, Floats]:
    """The corners of the curve; of very many, an even share."""
    values, counts = np.unique(series.values, return_counts=True)
    shares = np.cumsum(counts) / max(len(series), 1)
    kept = np.linspace(0, len(values) - 1, min(len(values), _MOST_STEPS)).round().astype(int)
    return np.r_[0, values[kept], 1], np.r_[0, shares[kept], shares.max(initial=0)]


def rank_curves(focus: EvaluationFocus, figure: Figure, palette: Palette) -> None:
    steps = 100
    y = "Share of texts at this rank or better"
    for axes, layer, by_rating in _layer_panels(figure, focus, list(mean_ranks(focus.runs)), y):
        for number, (name, series) in enumerate(by_rating.items()):
            axes.step(
                *_cumulative(series),
                where="post",
                color=palette.colour(number),
                linestyle=_DASHES[number % len(_DASHES)],
                linewidth=2.6 if name in focus.runs.chosen else 1.2,
                label=shorten(name, 20),
            )
        chance = _chance_below(focus.runs, layer, steps, inclusive=True)
        places = np.linspace(0, 1, steps + 1)
        axes.fill_between(
            places, chance, step="post", color=palette.muted, alpha=0.2, label="By chance"
        )
        axes.set_ylim(0, 1.03)
    legend(figure, beside=True)
