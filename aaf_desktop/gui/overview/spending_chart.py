"""The chart of what each setting reaches, against what it spends."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPen, QPolygonF

from aaf_desktop.gui.overview.chart import Chart, colour_of, round_ticks
from aaf_desktop.gui.parts.table_view import RIGHT

_CENTRE = Qt.AlignmentFlag.AlignCenter
_BOUND, _FIXED, _ADAPTIVE = "upper bound", "● fixed", "◆ adaptive"


class SpentPoint(NamedTuple):
    """Where a mark lies. A fixed setting has a `bound`, and an adaptive one has NaN."""

    amount: float
    bound: float


class SpendingChart(Chart):
    """It has one of the `points` for each mark. The amounts lie on a logarithmic axis."""

    axis_title = ""
    points: Sequence[SpentPoint] = ()

    def least_height(self) -> float:
        return 6.5 * self.line

    @property
    def _plot(self) -> QRectF:
        left, top = 2.2 * self.line, 0.5 * self.line
        width = self.width() - left - self.widest([_BOUND, _FIXED, _ADAPTIVE]) - 0.8 * self.line
        return QRectF(left, top, width, self.height() - top - 1.5 * self.line)

    @property
    def _ticks(self) -> list[float]:
        values = [mark.value for mark in self.marks] + [point.bound for point in self.points]
        known = list(filter(math.isfinite, values)) or [0.0]
        return round_ticks(
            min(known), max(known), max(3, min(5, int(self.height() / self.line / 1.6)))
        )

    def _at(self, amount: float, value: float) -> QPointF:
        plot, ticks, amounts = self._plot, self._ticks, [point.amount for point in self.points]
        across = math.log(amount / min(amounts)) / (math.log(max(amounts) / min(amounts)) or 1)
        up = (value - ticks[0]) / (ticks[-1] - ticks[0]) if math.isfinite(value) else 0
        left = plot.left() + 0.5 * self.line
        return QPointF(left + (plot.right() - left) * across, plot.bottom() - plot.height() * up)

    def place_of(self, number: int) -> QRectF:
        centre = self._at(self.points[number].amount, self.marks[number].value)
        return QRectF(centre.x() - self.line / 2, centre.y() - self.line / 2, self.line, self.line)

    def paint(self, painter: QPainter) -> None:
        self._paint_axes(painter)
        plot, line = self._plot, self.line
        centres = [self.place_of(number).center() for number in range(len(self.marks))]
        is_fixed = [math.isfinite(point.bound) for point in self.points]
        fixed = [centre for centre, own in zip(centres, is_fixed, strict=True) if own]
        adaptive = [centre for centre, own in zip(centres, is_fixed, strict=True) if not own]
        bound = [self._at(*point) for point in self.points if math.isfinite(point.bound)]
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(colour_of("muted", 24))
        painter.drawPolygon(QPolygonF([*bound, *reversed(fixed)]))
        for curve, pen in (
            (bound, QPen(colour_of("muted"), 1.4, Qt.PenStyle.DotLine)),
            (fixed, QPen(colour_of("accent"), 2)),
            (adaptive, QPen(colour_of("good"), 1.4)),
        ):
            painter.setPen(pen)
            painter.drawPolyline(QPolygonF(curve))
        for mark, centre, own in zip(self.marks, centres, is_fixed, strict=True):
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(colour_of(mark.colour))
            if own:
                painter.drawEllipse(centre, 0.18 * line, 0.18 * line)
            else:
                corners = (
                    QPointF(x, y) * 0.28 * line for x, y in ((0, 1), (1, 0), (0, -1), (-1, 0))
                )
                painter.drawPolygon(QPolygonF([centre + corner for corner in corners]))
            if mark.is_current:
                painter.setPen(QPen(colour_of("text"), 1.4))
                painter.setBrush(Qt.BrushStyle.NoBrush)
                painter.drawEllipse(centre, 0.45 * line, 0.45 * line)
        names = [(_BOUND, "muted", bound), (_ADAPTIVE, "good", adaptive), (_FIXED, "accent", fixed)]
        shown = sorted((x for x in names if x[2]), key=lambda name: name[2][-1].y())
        top = -float(line)
        for number, (name, colour, curve) in enumerate(shown):
            lowest = plot.bottom() - (len(shown) - number - 0.4) * line
            top = max(min(curve[-1].y() - line / 2, lowest), top + line)  # names must not overlap
            room = QRectF(plot.right() + 0.8 * line, top, self.width(), line)
            self.write(painter, room, name, colour=colour)

    def _paint_axes(self, painter: QPainter) -> None:
        plot, line, amounts = self._plot, self.line, [point.amount for point in self.points]
        for tick in self._ticks:
            y = self._at(amounts[0], tick).y()
            painter.setPen(QPen(colour_of("line"), 1))
            painter.drawLine(QPointF(plot.left(), y), QPointF(plot.right(), y))
            room = QRectF(0, y - line / 2, plot.left() - 4, line)
            self.write(painter, room, f"{tick:g}", RIGHT, "muted")
        below = QRectF(0, plot.bottom() + 0.45 * line, self.width(), line)
        self.write(painter, below, self.axis_title, RIGHT, "muted")
        free = self.width() - self.widest([self.axis_title]) - line / 3
        round_amounts = [x * 10**n for n in range(12) for x in (1, 2, 3, 5)]
        shown = [x for x in round_amounts if min(amounts) <= x <= max(amounts)]
        for amount in reversed(shown or [round(max(amounts))]):
            width, x = self.widest([f"{amount:,}"]), self._at(amount, 0).x()
            if x + width / 2 <= free:
                free = x - width / 2 - line / 2
                room = QRectF(x - width / 2, below.top(), width, line)
                self.write(painter, room, f"{amount:,}", _CENTRE, "muted")
