"""Points that stand for something that can be opened, and the picture that knows where they are."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import ArrayLike

from aaf_desktop.model.ragged import Floats
from aaf_desktop.plots.style import Palette, Plot, draw, styled

if TYPE_CHECKING:
    from matplotlib.artist import Artist
    from matplotlib.axes import Axes

_DPI = 96


class PlotPoint(NamedTuple):
    """What a point says of itself, and what a click on it hands over."""

    caption: str
    target: object


_spots: WeakKeyDictionary[Artist, Sequence[PlotPoint]] = WeakKeyDictionary()


def scatter(
    axes: Axes, x: ArrayLike, y: ArrayLike, spots: Sequence[PlotPoint], **style: Any
) -> None:
    _spots[axes.scatter(x, y, **{"s": 16, "linewidths": 0, "zorder": 3, **style})] = spots


@dataclass(frozen=True)
class Picture:
    """`places` holds x and y of each spot, as shares of the size, from the top left."""

    rgba: bytes
    width: int
    height: int
    spots: Sequence[PlotPoint]
    places: Floats


def picture(plot: Plot, palette: Palette, size: tuple[int, int], scale: float = 1.0) -> Picture:
    """Draw for a screen: `size` in logical pixels, each `scale` real ones wide."""
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from matplotlib.figure import Figure

    with styled(palette):
        figure = Figure(figsize=(size[0] / _DPI, size[1] / _DPI), dpi=_DPI * scale)
        canvas: Any = FigureCanvasAgg(draw(plot, palette, figure))
        rgba, (width, height) = canvas.print_to_buffer()
        spots: list[PlotPoint] = []
        places = [np.empty((0, 2))]
        for axes in figure.axes:
            for points in axes.collections:
                if points in _spots:
                    spots += _spots[points]
                    places.append(axes.transData.transform(np.asarray(points.get_offsets())))
    shares = np.concatenate(places) / (width, -height) + (0, 1)
    return Picture(rgba, width, height, spots, shares)
