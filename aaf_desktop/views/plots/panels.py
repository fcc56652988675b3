"""What the plots of an evaluation share: a panel per layer, and a point per text."""

from __future__ import annotations

import math
from collections.abc import Iterable
from textwrap import fill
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

_PANEL_INCHES = 1.9  # the least width of a panel
_NARROW_INCHES = 4.5
_LETTER = 0.56  # a letter's mean width, in type sizes
_KEY_LETTERS = 7  # the room of a legend's sign and its gaps
_MOST_POINTS = 150


def is_narrow(figure: Figure) -> bool:
    """Whether its panels stand below each other, as in a paper's column or on a phone."""
    return figure.get_figwidth() < _NARROW_INCHES


def _letters(figure: Figure) -> int:
    """How many fit across it."""
    import matplotlib

    return int(figure.get_figwidth() * 72 / (_LETTER * matplotlib.rcParams["font.size"]))


def panels(figure: Figure, titles: Iterable[str], *, x: str, y: str) -> list[Axes]:
    """Panels that share their axes."""
    names, letters = list(titles), _letters(figure)
    rows = math.ceil(len(names) / max(int(figure.get_figwidth() / _PANEL_INCHES), 1))
    columns = math.ceil(len(names) / rows)
    made: list[Axes] = []
    for position, title in enumerate(names):
        first = made[0] if made else None
        axes = figure.add_subplot(rows, columns, position + 1, sharex=first, sharey=first)
        axes.set_title(fill(shorten(title, 80), max(3 * letters // (4 * columns), 20)))
        if position % columns:
            axes.tick_params(labelleft=False)
        else:
            axes.set_ylabel(fill(y, 22 if is_narrow(figure) else 30))
        made.append(axes)
    figure.supxlabel(fill(x, letters - 4), fontsize="medium")
    return made


def legend(figure: Figure) -> None:
    """Above the panels, with one entry for each label in any, in as many columns as fit."""
    room = _letters(figure)
    entries = {
        fill(label, room - _KEY_LETTERS - 2): handle
        for axes in figure.axes
        for handle, label in zip(*axes.get_legend_handles_labels(), strict=True)
    }
    if not entries:
        return
    widths = [len(label) + _KEY_LETTERS + sum(map(str.isupper, label)) / 4 for label in entries]

    def fits(columns: int) -> bool:
        return bool(sum(map(max, np.array_split(widths, columns))) <= room)

    columns = max(filter(fits, range(1, len(widths) + 1)), default=1)
    figure.legend(
        entries.values(), entries, loc="outside upper center", ncols=columns, columnspacing=1.2
    )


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
