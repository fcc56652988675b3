"""A table whose last column also draws its number, and whose rows each lead to their texts."""

from __future__ import annotations

from collections.abc import Callable

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QResizeEvent
from PySide6.QtWidgets import QHeaderView, QStyleOptionViewItem

from aaf_desktop.basics.result_table import Table
from aaf_desktop.gui.jobs import JobRunner
from aaf_desktop.gui.parts.delegates import PaintedCell, paint_bar
from aaf_desktop.gui.parts.table_view import LEFT, RIGHT, Index, TableView
from aaf_desktop.gui.parts.theme import colours

Drawn = Callable[[int], tuple[float, ...]]
"""For a row, from 0 to 1: the length of a bar; or an interval's ends and its figure; or nothing."""

_DRAWN_PIXELS = 54
_FOR_WORDS = 12  # lines of text; the drawing gives way if it leaves the words less


class _DrawnCell(PaintedCell):
    def __init__(self, table: CountsTable) -> None:
        super().__init__(table)
        self._table = table

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        room, table = self._background(painter, option, index), self._table
        drawn = table.drawn(table.rows.order[index.row()])
        words = room.adjusted(0, 0, -table.drawn_width, 0)
        painter.drawText(words, RIGHT if len(drawn) == 1 else LEFT, index.data() or "")
        if not table.drawn_width:
            return
        track = QRectF(words.right() + 8, room.center().y() - 2, table.drawn_width - 10, 6)
        if len(drawn) == 1 and drawn[0]:
            paint_bar(painter, track, drawn[0], colours())
        elif len(drawn) > 1:
            low, high, figure = (
                QPointF(track.x() + share * track.width(), track.center().y()) for share in drawn
            )
            painter.save()
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(QColor(colours().accent), 1.5))
            painter.setBrush(QColor(colours().accent))
            painter.drawLine(low, high)
            painter.drawEllipse(figure, 2, 2)
            painter.restore()


class CountsTable(TableView):
    """Its columns of words share what room the numbers leave."""

    def __init__(self, name: str, jobs: JobRunner, *, words: tuple[int, ...], last: int) -> None:
        super().__init__(name, jobs)
        self._words, self._last = words, last
        self.drawn: Drawn = lambda row: ()
        self.drawn_width = 0
        self.setProperty("role", "bare")
        self.setAlternatingRowColors(False)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setItemDelegateForColumn(last, _DrawnCell(self))
        self.setMinimumHeight(5 * self.verticalHeader().defaultSectionSize())
        self.horizontalHeader().setSortIndicatorShown(False)
        self.horizontalHeader().setMinimumSectionSize(24)
        self.horizontalHeader().setResizeContentsPrecision(12)  # the largest counts come first
        self.setAccessibleDescription("Enter lists a row's texts.")
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
        self.clicked.connect(self._activate)

    def show_counts(self, table: Table, drawn: Drawn) -> None:
        """The current line and the scrolling stay, so that a new count does not lose the place."""
        self.drawn = drawn
        if table is self.rows.table:
            return
        line, scrolled = self.currentIndex().row(), self.verticalScrollBar().value()
        is_alike = table.columns == self.rows.table.columns
        self.show_table(table)
        for column in self._words:
            self.horizontalHeader().setSectionResizeMode(column, QHeaderView.ResizeMode.Stretch)
        self._fit_numbers()
        if is_alike:
            self.setCurrentIndex(self.rows.index(min(line, len(table.rows) - 1), 0))
            self.verticalScrollBar().setValue(scrolled)

    def _fit_numbers(self) -> None:
        metrics = self.fontMetrics()
        widths = {
            column: max(self.sizeHintForColumn(column), metrics.horizontalAdvance(title) + 20)
            for column, title in enumerate(self.rows.table.columns)
            if column not in self._words
        }
        for_words = self.width() - sum(widths.values()) - _DRAWN_PIXELS
        self.drawn_width = _DRAWN_PIXELS * (for_words > _FOR_WORDS * metrics.height())
        for column, width in widths.items():
            self.setColumnWidth(column, width + self.drawn_width * (column == self._last))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_numbers()
