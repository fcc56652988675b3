"""A diagnosis as one figure for a paper: the gain, where it is lost, and how many paths to keep."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from aaf_desktop.basics.words import shorten
from aaf_desktop.measuring.diagnosis.figures import Diagnosis
from aaf_desktop.measuring.replay.advice import Spending
from aaf_desktop.views.diagnosis_tables import estimate_number
from aaf_desktop.views.plots.panels import is_narrow, legend
from aaf_desktop.views.plots.style import Inches, Palette
from aaf_desktop.views.sample_curves import sample_curves
from aaf_desktop.views.spending import spending_curves

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

PAPER_SIZE: Inches = (8, 2.5)

_MOST_PLACES = 7
_MOST_TICKS = 6


def diagnosis_figure(diagnosis: Diagnosis, figure: Figure, palette: Palette) -> None:
    panels: list[tuple[str, Callable[..., None]]] = [("Does exploring help?", _figures)]
    if diagnosis.first_wrong:
        panels.append(("Greedy first goes wrong in", partial(_places, diagnosis.first_wrong)))
    else:
        panels.append(("Another choice repairs in", partial(_places, diagnosis.lost)))
    if len(diagnosis.pass_at) > 1:
        panels.append(("With k samples", _draws))
    elif diagnosis.spending:
        panels.append(("What spending buys", partial(_spending, diagnosis.spending)))
    elif len(diagnosis.best_at) > 1:
        panels.append(("Upper bound for k paths", _best_at))
    for number, (title, fill) in enumerate(panels):
        grid = (len(panels), 1) if is_narrow(figure) else (1, len(panels))
        axes = figure.add_subplot(*grid, number + 1)
        axes.set_title(f"({'abc'[number]}) {title}", loc="left", fontsize="medium")
        fill(diagnosis, axes, palette)
    legend(figure)


def _figures(diagnosis: Diagnosis, axes: Axes, palette: Palette) -> None:
    metric = diagnosis.criterion.metric
    for place, (estimate, marker) in enumerate(
        zip(diagnosis.estimates.values(), "osD", strict=True)
    ):
        value, low, high = (x * metric.shown_times for x in estimate[:3])
        colour = palette.colour(place)
        axes.plot([place, place], [low, high], color=colour, linewidth=1.6)
        axes.plot(place, value, marker, color=colour, markersize=6)
        beside = {"xytext": (6, 0), "textcoords": "offset points", "va": "center"}
        axes.annotate(estimate_number(metric, estimate), (place, value), **beside)  # type: ignore[arg-type]
    axes.set_xticks(range(3), ["Greedy", "Chosen", "Best\nreachable"])
    axes.set(xlim=(-0.35, 2.8), ylabel=shorten(metric.heading, 24))
    axes.margins(y=0.12)
    axes.grid(False, axis="x")


def _places(texts: Mapping[str, int], diagnosis: Diagnosis, axes: Axes, palette: Palette) -> None:
    layers = [(name, count) for name, count in texts.items() if diagnosis.places[name] >= 0]
    others = [(name, count) for name, count in texts.items() if diagnosis.places[name] < 0]
    if len(layers) >= _MOST_PLACES:
        kept = _MOST_PLACES - 2
        layers[kept:] = [("later", sum(count for _, count in layers[kept:]))]
    names, counts = zip(*layers, *others, strict=True)
    colours = [palette.colour(4)] * len(layers) + [palette.muted] * len(others)
    bars = axes.barh(range(len(names)), counts, 0.6, color=colours)
    axes.bar_label(bars, [f"{count:,}" for count in counts], padding=3)
    axes.set_yticks(range(len(names)), [shorten(name, 14) for name in names])
    axes.set(xlabel=f"Texts, of {diagnosis.texts:,}", xlim=(0, max(*counts, 1) * 1.5), xticks=[])
    axes.set_ylim(len(names) - 0.4, -0.6)
    axes.grid(False)


def _best_at(diagnosis: Diagnosis, axes: Axes, palette: Palette) -> None:
    metric, widths = diagnosis.criterion.metric, list(diagnosis.best_at)
    figures = np.array(list(diagnosis.best_at.values())) * metric.shown_times
    axes.plot(widths, figures, "o-", color=palette.colour(2), markersize=4)
    axes.axhline(
        diagnosis.greedy * metric.shown_times,
        color=palette.colour(0),
        ls="--",
        label="Greedy in (c)",
    )
    _finish_curves(diagnosis, axes, widths, f"k, by {shorten(diagnosis.rating, 18)}")


def _draws(diagnosis: Diagnosis, axes: Axes, palette: Palette) -> None:
    curves, times = sample_curves(diagnosis), diagnosis.criterion.metric.shown_times
    for (name, figures), colour, marker in zip(curves, (2, 1, 3), "Ds^", strict=False):
        axes.plot(
            list(figures),
            [figure * times for figure in figures.values()],
            f"{marker}-",
            color=palette.colour(colour),
            markersize=4,
            label=shorten(name, 24),
        )
    if diagnosis.spending:
        adaptive = spending_curves(diagnosis.spending).adaptive
        _adaptive([x.calls for x in adaptive], [x.chosen * times for x in adaptive], axes, palette)
    _finish_curves(diagnosis, axes, list(curves[0].figures), "k")


def _spending(spending: Spending, diagnosis: Diagnosis, axes: Axes, palette: Palette) -> None:
    fixed, adaptive, amounts, unit = spending_curves(spending)
    times, spent = spending.metric.shown_times, [amounts[x.setting] for x in fixed]
    best, chosen = [x.best * times for x in fixed], [x.chosen * times for x in fixed]
    axes.plot(spent, best, ":", color=palette.colour(2), label="Upper bound")
    axes.plot(spent, chosen, "s-", color=palette.colour(1), markersize=4, label="Fixed setting")
    figures = [x.chosen * times for x in adaptive]
    _adaptive([amounts[x.setting] for x in adaptive], figures, axes, palette)
    _finish_curves(diagnosis, axes, sorted(set(map(round, spent))), f"{unit.capitalize()} per text")


def _adaptive(spent: list[float], figures: list[float], axes: Axes, palette: Palette) -> None:
    if spent:
        axes.plot(spent, figures, "*", color=palette.colour(4), markersize=7, label="Adaptive")


def _finish_curves(diagnosis: Diagnosis, axes: Axes, widths: list[int], title: str) -> None:
    axes.set_xscale("log")
    axes.minorticks_off()
    ticks = [widths[-1]]
    for width in reversed(widths):
        if ticks[-1] / width >= widths[-1] ** (1 / _MOST_TICKS):
            ticks.append(width)
    axes.set_xticks(ticks, [f"{width:,}" for width in ticks])
    axes.set(xlabel=title, ylabel=shorten(diagnosis.criterion.metric.heading, 24))
