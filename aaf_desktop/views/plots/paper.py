"""A plot at the size at which it is printed, so that its type stays legible."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from aaf_desktop.views.plots.crowding import is_crowded
from aaf_desktop.views.plots.panels import is_narrow
from aaf_desktop.views.plots.style import LIGHT, Plot, draw, figure_files, save_figure, styled

if TYPE_CHECKING:
    from matplotlib.figure import Figure

WIDTHS = {"column": 3.2, "page": 6.5}
"""In inches. The styles of most two-column papers leave at least this much room."""
PRINT = replace(LIGHT, type_size=8)

_DPI = 300
_ROW_INCHES, _NARROW_ROW_INCHES, _NAME_INCHES = 2.0, 1.55, 0.2
_GROWTHS = (1.0, 1.2, 1.45)


def printed_figure(plot: Plot, width: float) -> Figure:
    """As tall as its panels and its legend need."""
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from matplotlib.figure import Figure

    with styled(PRINT):
        figure = draw(plot, PRINT, Figure(figsize=(width, 4), dpi=_DPI))
        FigureCanvasAgg(figure)
        rows = max((x.nrows for axes in figure.axes if (x := axes.get_gridspec())), default=1)
        names = max((len(axes.get_yticks()) for axes in figure.axes), default=0)
        row = max(_NARROW_ROW_INCHES if is_narrow(figure) else _ROW_INCHES, names * _NAME_INCHES)
        around = sum(x.get_window_extent().height for x in (*figure.legends, *figure.texts)) / _DPI
        for growth in _GROWTHS:
            figure.set_figheight(rows * row * growth + around + 0.2)
            figure.draw_without_rendering()
            if not is_crowded(figure):
                break
        figure.set_layout_engine("none")
    return figure


def printed_plot(plot: Plot, width: float, kind: str) -> bytes:
    return figure_files(printed_figure(plot, width), [kind], dpi=_DPI)[kind]


def save_printed_plot(plot: Plot, width: float, path: Path) -> None:
    save_figure(printed_figure(plot, width), path, dpi=_DPI)
