"""A plot in the window, in the theme's colours."""

from __future__ import annotations

import warnings
from typing import Any

from matplotlib.backends.backend_qtagg import FigureCanvasQTAgg
from matplotlib.figure import Figure
from PySide6.QtCore import QEvent

from aaf_desktop.gui.theme import is_dark
from aaf_desktop.plots.style import DARK, LIGHT, Plot, draw

PLOT_FILTERS = "PNG picture (*.png);;SVG drawing (*.svg);;PDF document (*.pdf)"


class PlotView(FigureCanvasQTAgg):
    """Importing this module loads matplotlib, so import it when a plot is first needed."""

    def __init__(self, name: str) -> None:
        super().__init__(Figure())  # type: ignore[no-untyped-call]
        self.setAccessibleName(name)
        self.setMinimumSize(360, 220)
        self.plot: Plot | None = None

    def show_plot(self, plot: Plot) -> None:
        self.plot = plot
        draw(plot, DARK if is_dark() else LIGHT, self.figure)
        self.draw_idle()  # type: ignore[no-untyped-call]

    def draw(self, *args: Any) -> None:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing|constrained_layout not applied")
            super().draw()  # type: ignore[no-untyped-call]

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange and (plot := getattr(self, "plot", None)):
            self.show_plot(plot)
        super().changeEvent(event)
