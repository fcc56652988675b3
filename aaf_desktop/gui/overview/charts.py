"""The four charts. They are painted here, so that they are sharp, quick and in the bundle too."""

from __future__ import annotations

import math

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPen, QPolygonF

from aaf_desktop.gui.overview.chart import Chart, colour_of, round_ticks
from aaf_desktop.gui.parts.table_view import RIGHT

_CENTRE = Qt.AlignmentFlag.AlignCenter
_PAD = 6


def _dot(painter: QPainter, centre: QPointF, radius: float, colour: str) -> None:
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(colour_of(colour))
    painter.drawEllipse(centre, radius, radius)


class _RowChart(Chart):
    """A row for each mark, with its name on the left. All sizes are in lines of text."""

    _ABOVE, _BELOW, _LEAST_ROW, _MOST_ROW = 0.0, 0.0, 1.5, 3.8

    def least_height(self) -> float:
        return self.line * (self._ABOVE + self._BELOW + self._LEAST_ROW * len(self.marks))

    def place_of(self, number: int) -> QRectF:
        room = self.height() - self.line * (self._ABOVE + self._BELOW)
        height = min(room / len(self.marks), self._MOST_ROW * self.line)
        return QRectF(0, self._ABOVE * self.line + number * height, self.width(), height)

    def _write_names(self, painter: QPainter) -> float:
        """Returns where the names end."""
        width = min(self.widest([mark.name for mark in self.marks]), self.width() / 2)
        for number, mark in enumerate(self.marks):
            place = self.place_of(number)
            self.write(painter, QRectF(_PAD, place.y(), width, place.height()), mark.name)
        return _PAD + width


class IntervalChart(_RowChart):
    """A point with its interval for each mark, on one axis."""

    _BELOW = 1.3
    unit = ""

    def paint(self, painter: QPainter) -> None:
        left = self._write_names(painter) + self.line
        right = self.width() - self.widest([mark.text for mark in self.marks]) - _PAD - self.line
        numbers = [
            x for mark in self.marks for x in (mark.value, *mark.interval) if math.isfinite(x)
        ]
        most = max(2, min(5, int((right - left) / (3.5 * self.line))))
        ticks = round_ticks(min(numbers, default=0), max(numbers, default=1), most)

        def x_of(value: float) -> float:
            return left + (right - left) * (value - ticks[0]) / (ticks[-1] - ticks[0])

        bottom = self.place_of(len(self.marks) - 1).bottom()
        for tick in ticks:
            room = QRectF(x_of(tick) - 3 * self.line, bottom, 6 * self.line, 1.3 * self.line)
            self.write(painter, room, f"{tick:g}{self.unit}".replace("-", "−"), _CENTRE, "muted")
        for number, mark in enumerate(self.marks):
            place = self.place_of(number)
            y, (low, high) = place.center().y(), mark.interval
            painter.setPen(QPen(colour_of("line"), 1))
            painter.drawLine(QPointF(left, y), QPointF(right, y))
            if math.isfinite(low) and math.isfinite(high):
                painter.setPen(QPen(colour_of(mark.colour, 130), 4, c=Qt.PenCapStyle.RoundCap))
                painter.drawLine(QPointF(x_of(low), y), QPointF(x_of(high), y))
            if math.isfinite(mark.value):
                _dot(painter, QPointF(x_of(mark.value), y), 0.36 * self.line, mark.colour)
            self.write(painter, place.adjusted(0, 0, -_PAD, 0), mark.text, RIGHT)


class BarChart(_RowChart):
    def paint(self, painter: QPainter) -> None:
        left = self._write_names(painter) + self.line
        texts = [f"{mark.text} ›" for mark in self.marks]
        room = self.width() - left - self.widest(texts) - 2 * _PAD
        longest = max(mark.value for mark in self.marks) or 1
        for number, (mark, text) in enumerate(zip(self.marks, texts, strict=True)):
            place, length = self.place_of(number), room * mark.value / longest
            height = min(1.2 * self.line, place.height() - 8)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(colour_of(mark.colour))
            bar = QRectF(left, place.center().y() - height / 2, max(length, 1), height)
            painter.drawRoundedRect(bar, 3, 3)
            self.write(painter, place.adjusted(left + length + _PAD, 0, 0, 0), text)


class RatingsChart(_RowChart):
    """A table: each mark's name, its text, and its remark in its colour."""

    _ABOVE, _LEAST_ROW, _MOST_ROW = 1.5, 1.35, 1.65
    titles = ("", "", "")

    def paint(self, painter: QPainter) -> None:
        last = self.widest([self.titles[2], *(mark.remark for mark in self.marks)]) + self.line
        middle = self.widest([self.titles[1], *(mark.text for mark in self.marks)]) + self.line

        def write_row(place: QRectF, cells: tuple[str, ...], colours: tuple[str, ...]) -> None:
            place = place.adjusted(_PAD, 0, -_PAD, 0)
            self.write(
                painter, place.adjusted(0, 0, -last - middle, 0), cells[0], colour=colours[0]
            )
            self.write(painter, place.adjusted(0, 0, -last, 0), cells[1], RIGHT, colours[1])
            self.write(painter, place, cells[2], RIGHT, colours[2])

        head = QRectF(0, 0, self.width(), self._ABOVE * self.line - 1)
        write_row(head, self.titles, ("muted",) * 3)
        painter.setPen(QPen(colour_of("line"), 1))
        painter.drawLine(head.bottomLeft(), head.bottomRight())
        for number, mark in enumerate(self.marks):
            if mark.is_current:
                painter.fillRect(self.place_of(number), colour_of("selection"))
            cells = (f"★ {mark.name}" if mark.is_current else mark.name, mark.text, mark.remark)
            write_row(self.place_of(number), cells, ("text", "text", mark.colour))


class CurveChart(Chart):
    """The marks at even steps, each with its text above it and its name below."""

    axis_title = ""

    def least_height(self) -> float:
        return 7 * self.line

    def place_of(self, number: int) -> QRectF:
        width = self.width() / len(self.marks)
        return QRectF(number * width, 0, width, self.height() - 1.2 * self.line)

    def paint(self, painter: QPainter) -> None:
        line, values = self.line, [mark.value for mark in self.marks]
        axis = self.height() - 2.5 * line
        low, high, top, bottom = min(values), max(values), 1.6 * line, axis - 0.9 * line
        points = [
            QPointF(
                self.place_of(number).center().x(),
                bottom - (bottom - top) * ((value - low) / (high - low) if high > low else 0.5),
            )
            for number, value in enumerate(values)
        ]
        under = [QPointF(points[-1].x(), axis), QPointF(points[0].x(), axis)]
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(colour_of("accent", 18))
        painter.drawPolygon(QPolygonF([*points, *under]))
        painter.setPen(QPen(colour_of("line"), 1))
        painter.drawLine(QPointF(0, axis), QPointF(self.width(), axis))
        painter.setPen(QPen(colour_of("accent"), 2.2))
        painter.drawPolyline(QPolygonF(points))
        width = self.widest([text for mark in self.marks for text in (mark.text, mark.name)])
        every = math.ceil((width + 4) / self.place_of(0).width())
        for number, (mark, point) in enumerate(zip(self.marks, points, strict=True)):
            _dot(painter, point, 0.24 * line, "accent")
            if (len(points) - 1 - number) % every == 0:
                left = max(0, min(point.x() - width / 2, self.width() - width))
                top = _highest_near(points, number, width / 2) - 1.3 * line
                above = QRectF(left, top, width, line)
                self.write(painter, above, mark.text, _CENTRE)
                self.write(
                    painter, QRectF(left, axis + 3, width, line), mark.name, _CENTRE, "muted"
                )
        below = QRectF(0, self.height() - 1.2 * line, self.width(), 1.2 * line)
        self.write(painter, below, self.axis_title, _CENTRE, "muted")


def _highest_near(points: list[QPointF], number: int, reach: float) -> float:
    """The line's least y within `reach` of a point, so that a text above that is clear of it."""
    point = points[number]
    return min(
        point.y() + (other.y() - point.y()) * min(1, reach / max(abs(other.x() - point.x()), 1))
        for other in points[max(number - 1, 0) : number + 2]
    )
