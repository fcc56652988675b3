"""Where ratings put the best path, in four forms, each with the chance level.

`series` names the ratings to show, in their order.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np

from aaf_desktop.basics.ragged import Floats
from aaf_desktop.basics.words import counted, shorten
from aaf_desktop.measuring.evaluation.focus import EvaluationFocus
from aaf_desktop.measuring.evaluation.places import (
    chance_curve,
    chance_shares,
    place_names,
    place_shares,
)
from aaf_desktop.measuring.evaluation.series import (
    Series,
    chance_ranks,
    mean_ranks,
    ranked_runs,
    ranks,
)
from aaf_desktop.measuring.evaluation.strategy_runs import StrategyRuns
from aaf_desktop.views.plots.panels import is_narrow, jitter, legend, panels, text_points, thinned
from aaf_desktop.views.plots.points import scatter
from aaf_desktop.views.plots.style import Palette

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_BINS = 10
_FEW_RATINGS = 4
_MOST_STEPS = 400
_DASHES = ("-", (0, (5, 1.5)), (0, (4, 1.2, 1, 1.2)), (0, (1, 1)))
_HATCHES = ("", "////", "....", "xxxx", "\\\\\\\\")


def telling_ratings(runs: StrategyRuns) -> list[str]:
    """The chosen ratings, and the best of those that rank differently; best first."""
    means = {name: round(mean, 12) for name, mean in mean_ranks(runs).items()}
    shown = list(runs.chosen)
    for name, mean in means.items():
        if len(shown) < _FEW_RATINGS and mean not in map(means.get, shown):
            shown.append(name)
    return [name for name in means if name in shown]


def _layer_panels(
    figure: Figure, focus: EvaluationFocus, x: str, y: str
) -> Iterator[tuple[Axes, int]]:
    """Each panel that has something to show, with its layer."""
    runs = focus.runs
    counts = [runs.count_texts(ranked_runs(runs, layer)) for layer in focus.layers]
    titles = (f"{shorten(x, 18)} ({counted(counts[n], 'text')})" for n, x in focus.layers.items())
    x = x.format(f"the path with {shorten(focus.method.best_figure, 30)}")
    for layer, axes in enumerate(panels(figure, titles, x=x, y=y)):
        if counts[layer]:
            yield axes, layer
        else:
            axes.text(0.5, 0.5, "No path has a hit", ha="center", transform=axes.transAxes)


def _normalised_panels(
    figure: Figure, focus: EvaluationFocus, ratings: Sequence[str], y: str
) -> Iterator[tuple[Axes, int, dict[str, Series]]]:
    """Also with each rating's ranks."""
    x = "Normalised rank of {} (0\N{NO-BREAK SPACE}is\N{NO-BREAK SPACE}first)"
    for axes, layer in _layer_panels(figure, focus, x, y):
        axes.set_xlim(-0.04, 1.02)
        axes.set_xticks([0, 0.25, 0.5, 0.75, 1], ["0", "0.25", "0.5", "0.75", "1"])
        yield axes, layer, {name: ranks(focus.runs, layer, name) for name in ratings}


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
    short_of = 0 if inclusive else 1
    return chance_curve(
        runs, layer, lambda paths: ((paths * n - short_of) // steps + 1 for n in range(steps + 1))
    )


def rank_boxes(
    focus: EvaluationFocus, figure: Figure, palette: Palette, series: Sequence[str]
) -> None:
    line = {"color": palette.muted, "linewidth": 1}
    for axes, layer, by_rating in _normalised_panels(figure, focus, series, ""):
        axes.boxplot(
            [ranked.values for ranked in by_rating.values()],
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
        for row, (name, ranked) in enumerate(by_rating.items()):
            items = thinned(ranked)
            scatter(
                axes,
                ranked.values[items],
                row + jitter(len(items), 0.55),
                text_points(focus.evaluation.dataset, ranked, items, f"rank under {name}"),
                color=palette.colour(0),
                alpha=0.65,
                label="One text",
            )
        means = [ranked.summary().mean for ranked in by_rating.values()]
        mean_style = {"markersize": 5, "color": palette.colour(1), "markeredgecolor": palette.text}
        axes.plot(means, range(len(means)), "D", zorder=4, label="Mean", **mean_style)  # type: ignore[arg-type]
        chance = chance_ranks(focus.runs, layer).summary().mean
        axes.axvline(chance, color=palette.colour(4), linestyle="--", label="Mean by chance")
    _name_rows(figure, series, focus.runs.chosen)
    legend(figure)


def _bars(
    axes: Axes, palette: Palette, edges: Floats, shares: dict[str, Floats], chance: Floats
) -> None:
    """Between each two edges a bar per rating, and a line for chance."""
    room = edges[1] - edges[0]
    width = 0.84 * room / len(shares)
    for number, (name, heights) in enumerate(shares.items()):
        axes.bar(
            edges[:-1] + 0.08 * room + number * width,
            100 * heights,
            width,
            align="edge",
            color=palette.colour(number),
            hatch=_HATCHES[number % len(_HATCHES)],
            edgecolor=palette.background,
            linewidth=0,
            label=shorten(name, 20),
        )
    starts, stops = edges[:-1] + 0.05 * room, edges[1:] - 0.05 * room
    axes.hlines(100 * chance, starts, stops, color=palette.text, linewidth=1.2, label="By chance")
    axes.grid(False, axis="x")


def rank_places(
    focus: EvaluationFocus, figure: Figure, palette: Palette, series: Sequence[str]
) -> None:
    runs, names = focus.runs, place_names(focus.runs)
    for axes, layer in _layer_panels(figure, focus, "Place of {}", "Texts, %"):
        shares = {name: place_shares(runs, layer, name) for name in series}
        _bars(
            axes,
            palette,
            np.linspace(-0.5, len(names) - 0.5, len(names) + 1),
            shares,
            chance_shares(runs, layer),
        )
        step = 1 if len(focus.layers) < 3 or is_narrow(figure) or len(names) < 7 else 3
        axes.set_xticks(range(0, len(names), step), names[::step])
    legend(figure)


def rank_histograms(
    focus: EvaluationFocus, figure: Figure, palette: Palette, series: Sequence[str]
) -> None:
    edges: Floats = np.arange(_BINS + 1, dtype=np.float64) / _BINS
    for axes, layer, by_rating in _normalised_panels(figure, focus, series, "Texts, %"):
        shares = {
            name: np.histogram(ranked.values, edges)[0] / max(len(ranked), 1)
            for name, ranked in by_rating.items()
        }
        chance = np.diff(_chance_below(focus.runs, layer, _BINS, inclusive=False))
        _bars(axes, palette, edges, shares, chance)
    legend(figure)


def _cumulative(series: Series) -> tuple[Floats, Floats]:
    """The corners of the curve; of very many, an even share."""
    values, counts = np.unique(series.values, return_counts=True)
    shares = np.cumsum(counts) / max(len(series), 1)
    kept = np.linspace(0, len(values) - 1, min(len(values), _MOST_STEPS)).round().astype(int)
    return np.r_[0, values[kept], 1], np.r_[0, shares[kept], shares.max(initial=0)]


def rank_curves(
    focus: EvaluationFocus, figure: Figure, palette: Palette, series: Sequence[str]
) -> None:
    steps = 100
    y = "Share of texts at this rank or better"
    for axes, layer, by_rating in _normalised_panels(figure, focus, series, y):
        for number, (name, ranked) in enumerate(by_rating.items()):
            axes.step(
                *_cumulative(ranked),
                where="post",
                color=palette.colour(number),
                linestyle=_DASHES[number % len(_DASHES)],
                linewidth=2.2 if name in focus.runs.chosen else 1.2,
                label=shorten(name, 20),
            )
        chance = _chance_below(focus.runs, layer, steps, inclusive=True)
        places = np.linspace(0, 1, steps + 1)
        axes.fill_between(
            places, chance, step="post", color=palette.muted, alpha=0.2, label="By chance"
        )
        axes.set_ylim(0, 1.03)
    legend(figure)
