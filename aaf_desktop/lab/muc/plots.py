"""Precision against recall for several responses, and both by slot for one."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

from aaf_desktop.basics.words import shorten
from aaf_desktop.lab.muc.counts import MucCounts
from aaf_desktop.views.plots.style import MARKERS, Palette

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def precision_recall(
    systems: Mapping[str, MucCounts], row: str, figure: Figure, palette: Palette
) -> None:
    axes = figure.subplots()
    for level in (20, 40, 60, 80):
        recalls = [step / 4 for step in range(2 * level + 1, 401)]
        precisions = [level * recall / (2 * recall - level) for recall in recalls]
        axes.plot(recalls, precisions, color=palette.muted, linewidth=0.6, linestyle=":")
        axes.text(101, precisions[-1], f"F {level}", color=palette.muted, va="center", size=8)
    points = [
        axes.scatter(
            counts.recall or 0,
            counts.precision or 0,
            s=60,
            color=palette.colour(index),
            marker=MARKERS[index % len(MARKERS)],
            clip_on=False,
            zorder=3,
        )
        for index, counts in enumerate(systems.values())
    ]
    axes.set(xlim=(0, 100), ylim=(0, 100), xlabel="Recall (%)", ylabel="Precision (%)")
    axes.set_title(f"Precision and recall, {row.lower()}")
    names = [shorten(name, 30) for name in systems]
    figure.legend(points, names, loc="outside right upper", ncols=len(names) // 13 + 1)


def by_slot(slots: Mapping[str, MucCounts], name: str, figure: Figure, palette: Palette) -> None:
    axes = figure.subplots()
    for index, measure in enumerate(("recall", "precision")):
        values = [getattr(counts, measure) for counts in slots.values()]
        axes.plot(
            [position + 0.24 * index - 0.12 for position in range(len(slots))],
            [float("nan") if value is None else value for value in values],
            MARKERS[index],
            color=palette.colour(index),
            label=measure.capitalize(),
            clip_on=False,
        )
    names = [shorten(slot, 24) for slot in slots]
    axes.set_xticks(range(len(slots)), names, rotation=35, ha="right", rotation_mode="anchor")
    axes.set(ylim=(0, 100), ylabel="Percent")
    axes.set_title(f"{shorten(name)} by slot", pad=10)
    figure.legend(loc="outside right upper")
