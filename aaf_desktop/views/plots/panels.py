"""What the plots of an evaluation share: a panel per layer, and a point per text."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np

from aaf_desktop.basics.ragged import Floats, Ints
from aaf_desktop.basics.words import shorten
from aaf_desktop.measuring.evaluation.series import Series
from aaf_desktop.trees.dataset import Dataset
from aaf_desktop.views.plots.points import PlotPoint

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_COLUMNS = 4
_MOST_POINTS = 150


def panels(figure: Figure, titles: Iterable[str], *, x: str, y: str) -> list[Axes]:
    """Panels that share their axes."""
    names = list(titles)
    rows = math.ceil(len(names) / _COLUMNS)
    columns = math.ceil(len(names) / rows)
    made: list[Axes] = []
    for position, title in enumerate(names):
        first = made[0] if made else None
        axes = figure.add_subplot(rows, columns, position + 1, sharex=first, sharey=first)
        axes.set_title(shorten(title, 80 // columns))
        if position % columns:
            axes.tick_params(labelleft=False)
        else:
            axes.set_ylabel(y)
        made.append(axes)
    figure.supxlabel(x, fontsize="medium")
    return made


def legend(figure: Figure, *, beside: bool = False) -> None:
    """One entry for each label in any panel."""
    entries = {
        label: handle
        for axes in figure.axes
        for handle, label in zip(*axes.get_legend_handles_labels(), strict=True)
    }
    if beside:
        figure.legend(entries.values(), entries, loc="outside right center")
    else:
        figure.legend(entries.values(), entries, loc="outside upper center", ncols=5)


def thinned(series: Series) -> Ints:
    """All items by value or, of many, an even share that includes both extremes."""
    items: Ints = np.argsort(series.values, kind="stable")
    if len(items) <= _MOST_POINTS:
        return items
    return items.take(np.linspace(0, len(items) - 1, _MOST_POINTS).astype(np.int64))


def text_points(
    dataset: Dataset, series: Series, items: Ints, figure_name: str, times: float = 1.0
) -> list[PlotPoint]:
    """A click hands over the `PathLink`."""
    return [
        PlotPoint(f"{text_name(dataset, link.position)} – {figure_name}: {value:.4g}", link)
        for link, value in zip(map(series.link, items), series.values[items] * times, strict=True)
    ]


def text_name(dataset: Dataset, position: int, width: int = 60) -> str:
    return shorten(dataset.words[position] or dataset.ids[position], width)


def jitter(count: int, width: float) -> Floats:
    """Offsets that keep equal points apart, evenly and always alike."""
    golden = (math.sqrt(5) - 1) / 2
    return np.array([((n * golden + 0.5) % 1 - 0.5) * width for n in range(count)])
