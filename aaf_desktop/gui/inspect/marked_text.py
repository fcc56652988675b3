"""Painting a value with its marked words, in as many lines as there is room for."""

from __future__ import annotations

import math
from collections.abc import Sequence

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import (
    QColor,
    QFont,
    QFontMetricsF,
    QPainter,
    QPolygonF,
    QTextCharFormat,
    QTextLayout,
    QTextOption,
)
from PySide6.QtWidgets import QStyleOptionViewItem

from aaf_desktop.gui.parts.delegates import PaintedCell
from aaf_desktop.gui.parts.table_view import Index
from aaf_desktop.gui.parts.theme import Colours, colours
from aaf_desktop.views.tree.marking import MarkedText, condensed

MARKED = Qt.ItemDataRole.UserRole + 10
"""What a `MarkedCell` shows, as a `MarkedText`."""
ASIDE = Qt.ItemDataRole.UserRole + 11
"""What follows it in grey, as far as there is room."""

_LEADING = 2


def line_height(font: QFont) -> int:
    return math.ceil(QFontMetricsF(font).height()) + _LEADING


class TextBlock:
    """Where the text is too long, words far from its marks give way first."""

    def __init__(self, marked: MarkedText, font: QFont, width: float, lines: int = 1) -> None:
        metrics = QFontMetricsF(font)
        self.line_height = line_height(font)
        most = max(4, int(1.6 * lines * width / metrics.averageCharWidth()))
        self._lay_out(condensed(marked, most), font, width, lines)
        while self._layout.lineCount() > lines and most > 2:
            fitting = self._layout.lineAt(lines).textStart()
            most = min(len(self.shown.text) - 1, most - 1, fitting + 6)
            self._lay_out(condensed(marked, most), font, width, lines)
        self.lines = max(1, self._layout.lineCount())
        self.height = self.lines * self.line_height

    def _lay_out(self, shown: MarkedText, font: QFont, width: float, lines: int) -> None:
        self.shown, self._layout = shown, QTextLayout(shown.text, font)
        option = QTextOption(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignAbsolute)
        wrap = QTextOption.WrapMode
        option.setWrapMode(wrap.WrapAtWordBoundaryOrAnywhere if lines > 1 else wrap.WrapAnywhere)
        self._layout.setTextOption(option)
        self._layout.setCacheEnabled(True)
        self._layout.beginLayout()
        while self._layout.lineCount() <= lines and (line := self._layout.createLine()).isValid():
            line.setLineWidth(max(width, 1))
            line.setPosition(QPointF(0, line.lineNumber() * self.line_height + _LEADING // 2))
        self._layout.endLayout()

    @property
    def width(self) -> float:
        lines = map(self._layout.lineAt, range(self._layout.lineCount()))
        return max((line.naturalTextWidth() for line in lines), default=0)

    def paint(self, painter: QPainter, corner: QPointF, theme: Colours) -> None:
        """In the painter's pen. A wrong word has a wave below it, and a missing one a wedge."""
        highlight = QTextCharFormat()
        highlight.setBackground(QColor(theme.mark))
        ranges = []
        for start, stop in self.shown.marks:
            marked = QTextLayout.FormatRange()
            marked.start = _qt_length(self.shown.text[:start])
            marked.length = _qt_length(self.shown.text[start:stop])
            marked.format = highlight
            ranges.append(marked)
        self._layout.draw(painter, corner, ranges)
        if self.shown.errors:
            painter.save()
            painter.translate(corner)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QColor(theme.bad))
            painter.setBrush(QColor(theme.bad))
            for span in self.shown.errors:
                self._paint_error(painter, *(_qt_length(self.shown.text[:edge]) for edge in span))
            painter.restore()

    def _paint_error(self, painter: QPainter, start: int, stop: int) -> None:
        for line in map(self._layout.lineAt, range(self._layout.lineCount())):
            first, last = (
                max(start, line.textStart()),
                min(stop, line.textStart() + line.textLength()),
            )
            if first > last or (first == last and start < stop):
                continue
            left, right = sorted(line.cursorToX(edge)[0] for edge in (first, last))  # type: ignore[index]
            y = line.y() + line.ascent() + 2
            if start == stop:
                tips = ((left + 2, y - 4), (left - 1, y + 2), (left + 5, y + 2))
                painter.drawPolygon(QPolygonF([QPointF(*tip) for tip in tips]))
                return
            steps = range(round((right - left) / 2) + 1)
            painter.drawPolyline(QPolygonF([QPointF(left + 2 * n, y + 2 * (n % 2)) for n in steps]))


def _qt_length(text: str) -> int:
    """Qt counts an emoji as two characters."""
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def shared_out(wanted: Sequence[float], room: float) -> list[float]:
    """Spare room goes to all alike, and missing room is taken from the widest."""
    if sum(wanted) <= room:
        return [width + (room - sum(wanted)) / len(wanted) for width in wanted]
    widths = list(wanted)
    for done, column in enumerate(sorted(range(len(wanted)), key=wanted.__getitem__)):
        widths[column] = min(wanted[column], room / (len(wanted) - done))
        room -= widths[column]
    return widths


def lines_needed(texts: Sequence[MarkedText], font: QFont, width: float, most: int) -> int:
    return max((TextBlock(text, font, width, most).lines for text in texts), default=1)


def paint_in_cell(painter: QPainter, room: QRectF, marked: MarkedText, font: QFont) -> TextBlock:
    lines = max(1, int(room.height() // line_height(font)))
    block = TextBlock(marked, font, room.width(), lines)
    block.paint(painter, QPointF(room.x(), room.center().y() - block.height / 2), colours())
    return block


class MarkedCell(PaintedCell):
    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        room = QRectF(self._background(painter, option, index))
        marked = index.data(MARKED) or MarkedText(index.data() or "")
        block = paint_in_cell(painter, room, marked, option.font)
        room.setLeft(room.left() + block.width)
        paint_aside(painter, room, index.data(ASIDE) or "", option.widget.font(), colours().muted)


def paint_aside(painter: QPainter, room: QRectF, text: str, font: QFont, colour: str) -> None:
    """A description in the room that its value leaves, if that is enough for some words."""
    if text and room.width() > 5 * line_height(font):
        painter.setPen(QColor(colour))
        paint_in_cell(painter, room.adjusted(12, 0, 0, 0), MarkedText(text), font)
