"""Points that stand for something that can be opened, and the picture that knows where they are."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import ArrayLike

from aaf_desktop.basics.ragged import Floats
from aaf_desktop.views.plots.crowding import is_crowded
from aaf_desktop.views.plots.style import Palette, Plot, draw, styled

if TYPE_CHECKING:
    from matplotlib.artist import Artist
    from matplotlib.axes import Axes

_DPI = 96
_ZOOMS = (1.0, 0.86, 0.74, 0.62)
_SHARP = 1.5  # the scale from which the last of those is legible


class PlotPoint(NamedTuple):
    """What a point says of itself, and what a click on it hands over."""

    caption: str
    target: object


_points: WeakKeyDictionary[Artist, Sequence[PlotPoint]] = WeakKeyDictionary()


def scatter(
    axes: Axes, x: ArrayLike, y: ArrayLike, points: Sequence[PlotPoint], **style: Any
) -> None:
    _points[axes.scatter(x, y, **{"s": 16, "linewidths": 0, "zorder": 3, **style})] = points


@dataclass(frozen=True)
class Picture:
    """`places` holds x and y of each point, as shares of the size, from the top left."""

    rgba: bytes
    width: int
    height: int
    points: Sequence[PlotPoint]
    places: Floats
    is_crowded: bool


def picture(plot: Plot, palette: Palette, size: tuple[int, int], scale: float = 1.0) -> Picture:
    """Draw for a screen: `size` in logical pixels, each `scale` real ones wide.

    Where labels would collide, everything is drawn smaller, as far as it stays legible.
    """
    from matplotlib.backends.backend_agg import FigureCanvasAgg

    with styled(palette):
        figure = draw(plot, palette)
        canvas: Any = FigureCanvasAgg(figure)
        for zoom in _ZOOMS if scale >= _SHARP else _ZOOMS[:-1]:
            figure.set_dpi(_DPI * scale * zoom)
            figure.set_size_inches(size[0] / _DPI / zoom, size[1] / _DPI / zoom)
            rgba, (width, height) = canvas.print_to_buffer()
            if not (is_still_crowded := is_crowded(figure)):
                break
        points: list[PlotPoint] = []
        places = [np.empty((0, 2))]
        for axes in figure.axes:
            for marks in axes.collections:
                if marks in _points:
                    points += _points[marks]
                    places.append(axes.transData.transform(np.asarray(marks.get_offsets())))
    shares = np.concatenate(places) / (width, -height) + (0, 1)
    return Picture(rgba, width, height, points, shares, is_still_crowded)
