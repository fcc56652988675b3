"""Whether the labels of a drawn figure collide, or reach beyond its edge."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from matplotlib.artist import Artist
    from matplotlib.figure import Figure
    from matplotlib.text import Text

_GAP = 0.004  # inches around each label, so that neighbours do not touch


def _texts(figure: Figure) -> Iterator[Text]:
    yield from figure.texts
    for axes in figure.axes:
        yield from (axes.title, axes.xaxis.label, axes.yaxis.label)
        for axis in (axes.xaxis, axes.yaxis):
            low, high = sorted(axis.get_view_interval())
            ticks = axis.get_major_ticks(len(axis.get_majorticklocs()))
            # Slanted labels have boxes that overlap while their letters do not.
            labels = (tick.label1 for tick in ticks if low <= tick.get_loc() <= high)
            yield from (label for label in labels if label.get_rotation() % 90 == 0)


def is_crowded(figure: Figure) -> bool:
    """Of titles, axis labels, tick labels and legends. The figure must have been laid out."""
    labels: list[Artist] = [*figure.legends]
    labels += [text for text in _texts(figure) if text.get_visible() and text.get_text()]
    if not labels:
        return False
    boxes = np.array([label.get_window_extent().extents for label in labels]) / figure.dpi
    low, high = boxes[:, :2] - _GAP, boxes[:, 2:] + _GAP
    overlaps = ((low[:, None] < high) & (low < high[:, None])).all(axis=2)
    is_cut = (low < 0).any() or (high > figure.get_size_inches()).any()
    return bool(is_cut or np.triu(overlaps, 1).any())
