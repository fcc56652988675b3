"""The chart of two curves over the same steps."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPen, QPolygonF

from aaf_desktop.gui.overview.chart import Chart, colour_of, round_ticks
from aaf_desktop.gui.parts.table_view import RIGHT

_CENTRE = Qt.AlignmentFlag.AlignCenter
_PENS = (
    ("good", Qt.PenStyle.SolidLine),
    ("accent", Qt.PenStyle.DashLine),
)


class ChartLine(NamedTuple):
    """It has a value for each mark. `text` is the last one in writing."""

    name: str
    values: Sequence[float]
    text: str


class CurvesChart(Chart):
    """The marks are the steps of the axis. Each line is named at its end, and has its own dash."""

    axis_title = ""
    lines: Sequence[ChartLine] = ()

    def least_height(self) -> float:
        return 7 * self.line

    @property
    def _plot(self) -> QRectF:
        names = self.widest([f"{line.text} {line.name}" for line in self.lines])
        left, top = 2.2 * self.line, 0.6 * self.line
        width = self.width() - left - min(names, 0.42 * self.width())
        return QRectF(left, top, width, self.height() - top - 2.8 * self.line)

    def place_of(self, number: int) -> QRectF:
        plot = self._plot
        width = plot.width() / len(self.marks)
        return QRectF(plot.left() + number * width, 0, width, self.height() - 1.2 * self.line)

    def paint(self, painter: QPainter) -> None:
        plot, line = self._plot, self.line
        values = [value for curve in self.lines for value in curve.values]
        ticks = round_ticks(min(values), max(values), max(2, min(5, int(plot.height() / line))))

        def y_of(value: float) -> float:
            return plot.bottom() - plot.height() * (value - ticks[0]) / (ticks[-1] - ticks[0])

        for tick in ticks:
            painter.setPen(QPen(colour_of("line"), 1))
            painter.drawLine(QPointF(plot.left(), y_of(tick)), QPointF(plot.right(), y_of(tick)))
            room = QRectF(0, y_of(tick) - line / 2, plot.left() - 4, line)
            self.write(painter, room, f"{tick:g}", RIGHT, "muted")
        steps = [self.place_of(number).center().x() for number in range(len(self.marks))]
        self._write_steps(painter, steps)
        for curve, (colour, dash) in zip(self.lines, _PENS, strict=False):
            points = list(map(QPointF, steps, map(y_of, curve.values)))
            painter.setPen(QPen(colour_of(colour), 2, dash))
            painter.drawPolyline(QPolygonF(points))
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(colour_of(colour))
            for point in points:
                painter.drawEllipse(point, 0.18 * line, 0.18 * line)
        ends = sorted((y_of(curve.values[-1]), n) for n, curve in enumerate(self.lines))
        top = -float(line)
        for y, number in ends:
            top = max(y - line / 2, top + line)  # names of lines that end close must not overlap
            curve, room = self.lines[number], QRectF(plot.right() + 2, top, 0, line)
            room.setRight(self.width() + 2)
            self.write(painter, room, f"{curve.text} {curve.name}", colour=_PENS[number][0])

    def _write_steps(self, painter: QPainter, steps: Sequence[float]) -> None:
        plot, line = self._plot, self.line
        width, left = self.widest([mark.name for mark in self.marks]), float(self.width())
        for mark, x in reversed(list(zip(self.marks, steps, strict=True))):
            if x + width / 2 <= left:
                left = x - width / 2
                room = QRectF(left, plot.bottom() + 0.4 * line, width, line)
                self.write(painter, room, mark.name, _CENTRE, "muted")
        below = QRectF(plot.left(), self.height() - 1.2 * line, plot.width(), 1.2 * line)
        self.write(painter, below, self.axis_title, _CENTRE, "muted")
