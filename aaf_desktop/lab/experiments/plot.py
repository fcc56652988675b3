"""The plot of an experiment: a panel per dataset, a row per metric, a marker per task."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

from aaf_desktop.basics.words import shorten
from aaf_desktop.lab.experiments.results import FoldMean
from aaf_desktop.views.plots.style import MARKERS, Palette

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_COLUMNS = 2


def plot_means(means: Sequence[FoldMean], figure: Figure, palette: Palette) -> None:
    panels: dict[str, list[FoldMean]] = {}
    for mean in means:
        panels.setdefault(f"{shorten(mean.dataset_name, 30)}, {mean.split} set", []).append(mean)
    tasks = list(dict.fromkeys(_task(mean) for mean in means))
    columns = min(len(panels), _COLUMNS)
    for position, (title, shown) in enumerate(panels.items(), 1):
        axes = figure.add_subplot(math.ceil(len(panels) / columns), columns, position)
        axes.set_title(title)
        _draw_panel(axes, shown, tasks, palette)
    keys = {
        label: handle
        for axes in figure.axes
        for handle, label in zip(*axes.get_legend_handles_labels(), strict=True)
    }
    labels = sorted(keys, key=lambda label: [*tasks, label].index(label))
    figure.legend([keys[k] for k in labels], labels, loc="outside lower center", ncols=5)


def _task(mean: FoldMean) -> str:
    return f"Task {mean.task_id}: {shorten(mean.technique, 24)}"


def _draw_panel(
    axes: Axes, means: Sequence[FoldMean], tasks: Sequence[str], palette: Palette
) -> None:
    metrics = list(dict.fromkeys(mean.result_type for mean in means))
    here = list(dict.fromkeys(_task(mean) for mean in means))
    for mean in means:
        offset = (here.index(_task(mean)) + 0.5) / len(here) - 0.5
        y = metrics.index(mean.result_type) + 0.7 * offset
        series = tasks.index(_task(mean))
        colour, marker = palette.colour(series), MARKERS[series % len(MARKERS)]
        if len(mean.values) > 1:
            axes.plot(mean.values, [y] * len(mean.values), "|", c=palette.muted, label="One fold")
        if math.isfinite(mean.earlier):
            axes.plot([mean.earlier, mean.mean], [y, y], ":", c=palette.muted)
            axes.plot(mean.earlier, y, "x", c=palette.text, label="Earlier mean", zorder=3)
        axes.plot(mean.mean, y, marker, c=colour, markersize=7, label=_task(mean))
    axes.set_yticks(range(len(metrics)), [shorten(metric, 28) for metric in metrics])
    axes.set_ylim(len(metrics) - 0.5, -0.5)
    axes.set_yticks([row + 0.5 for row in range(len(metrics) - 1)], minor=True)
    axes.tick_params(axis="y", which="both", length=0)
    axes.grid(False, axis="y")
    axes.grid(True, axis="y", which="minor")
    axes.locator_params(axis="x", nbins=5)
    axes.margins(x=0.08)
    axes.set_xlabel("Mean (higher is better)")
