"""Saving a plot for a paper: its width, its series, and how it will look."""

from __future__ import annotations

from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QImage, QPixmap
from PySide6.QtWidgets import (
    QComboBox,
    QDialog,
    QLabel,
    QListWidget,
    QListWidgetItem,
    QScrollArea,
    QWidget,
)

from aaf_desktop.files.outputs import PLOT
from aaf_desktop.gui.parts.dialogs import choose_target
from aaf_desktop.gui.parts.widgets import button, column, fit_to_screen, label, row
from aaf_desktop.gui.workspace import Workspace
from aaf_desktop.views.plots.paper import PRINT, WIDTHS, printed_plot, save_printed_plot
from aaf_desktop.views.report.sections import TitledPlot

_FILTERS = "PDF document (*.pdf);;SVG drawing (*.svg);;PNG picture (*.png)"
_PIXELS_PER_INCH = 104
_KEY = "preview"


class SavePlotDialog(QDialog):
    def __init__(self, parent: QWidget, workspace: Workspace, plot: TitledPlot) -> None:
        super().__init__(parent)
        self.setWindowTitle("Save the plot")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.status, self.go = label(role="muted"), button("Save…", self._ask_where, primary=True)
        self.go.setDefault(True)
        self._workspace, self._plot = workspace, plot
        names = [
            f"A {name} ({inches} in, {inches * 2.54:.1f} cm)" for name, inches in WIDTHS.items()
        ]
        self.widths = QComboBox()
        self.widths.addItems(names)
        self.widths.setAccessibleName("Width")
        self.series = QListWidget()
        self.series.setAccessibleName("Series")
        self.series.setFixedWidth(self.widths.sizeHint().width())
        for name in plot.series:
            state = Qt.CheckState.Checked if name in plot.shown else Qt.CheckState.Unchecked
            QListWidgetItem(name, self.series).setCheckState(state)
        self.preview = QLabel(alignment=Qt.AlignmentFlag.AlignCenter)
        self.preview.setAccessibleName("Preview")
        paper = QScrollArea(widgetResizable=True)
        paper.setAccessibleName("Preview")
        paper.setWidget(self.preview)
        choices = column(label("Width", "strong"), self.widths)
        if plot.series:
            choices.addWidget(label("Series", "strong"))
            choices.addWidget(self.series, 1)
        else:
            choices.addStretch(1)
        body = row(choices, paper, grow=paper)
        footer = row(self.status, button("Cancel", self.reject), self.go, grow=self.status)
        self.setLayout(column(body, footer, margin=12, grow=body))
        fit_to_screen(self, 950, 520)
        self.widths.setFocus()
        self.widths.currentIndexChanged.connect(self._draw)
        self.series.itemChanged.connect(self._draw)
        self.finished.connect(lambda: workspace.jobs.cancel(_KEY))
        self._draw()

    def _ticked(self) -> list[str]:
        items = map(self.series.item, range(self.series.count()))
        return [item.text() for item in items if item.checkState() == Qt.CheckState.Checked]

    def _chosen(self) -> tuple[TitledPlot, float]:
        return self._plot.showing(self._ticked()), list(WIDTHS.values())[self.widths.currentIndex()]

    def _draw(self) -> None:
        self._workspace.jobs.cancel(_KEY)
        self.go.setEnabled(bool(self._ticked()) or not self._plot.series)
        if not self.go.isEnabled():
            self.preview.clear()
            self.status.setText("Tick at least one series.")
            return
        plot, width = self._chosen()
        self.status.setText("Drawing…")
        pixels = round(width * _PIXELS_PER_INCH * self.devicePixelRatioF())
        smooth = Qt.TransformationMode.SmoothTransformation

        def preview(progress: object) -> QImage:
            image = QImage.fromData(printed_plot(plot.plot, width, "png"))
            return image.scaledToWidth(pixels, smooth)

        self._workspace.jobs.start("Drawing", preview, partial(self._show, width), key=_KEY)

    def _show(self, width: float, image: QImage) -> None:
        image.setDevicePixelRatio(self.devicePixelRatioF())
        self.preview.setPixmap(QPixmap.fromImage(image))
        height = width * image.height() / image.width()
        self.status.setText(
            f"{width} × {height:.1f} inches, with type of {PRINT.type_size:g} points."
        )

    def _ask_where(self) -> None:
        plot, width = self._chosen()
        workspace = self._workspace

        def save(path: Path) -> None:
            workspace.jobs.start(
                f"Saving {path.name}",
                lambda progress: save_printed_plot(plot.plot, width, path),
                lambda _: workspace.said.emit(f"Saved {path}."),
            )
            self.accept()

        choose_target(self, "Save the plot", f"{plot.name}.pdf", save, _FILTERS, kind=PLOT)
