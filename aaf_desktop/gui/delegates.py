"""Cells that show more than a line of text."""

from __future__ import annotations

from PySide6.QtCore import QRect, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QApplication, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from aaf_desktop.gui.table_view import LEFT, RIGHT, Index
from aaf_desktop.gui.theme import colours

DETAIL = Qt.ItemDataRole.UserRole + 1
"""The second line of a `TwoLines` cell."""
FILL = Qt.ItemDataRole.UserRole + 2
"""How full a `Bar` cell is, from 0 to 1; None for no bar."""

_PAD = 6


class _Painted(QStyledItemDelegate):
    def _background(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> QRect:
        """Paint the cell without its text, and return the room for it."""
        self.initStyleOption(option, index)
        option.text = ""
        style = option.widget.style() if option.widget else QApplication.style()
        style.drawControl(QStyle.ControlElement.CE_ItemViewItem, option, painter, option.widget)
        painter.setFont(option.font)
        painter.setPen(QColor(colours().text))
        return option.rect.adjusted(_PAD, 3, -_PAD, -3)


class TwoLines(_Painted):
    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(super().sizeHint(option, index).width(), 2 * option.fontMetrics.height() + 8)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        room = self._background(painter, option, index)
        lines = [line for line in (index.data(), index.data(DETAIL)) if line]
        for position, line in enumerate(lines):
            height = room.height() // len(lines)
            text = painter.fontMetrics().elidedText(
                " ".join(line.split()), Qt.TextElideMode.ElideRight, room.width()
            )
            painter.drawText(
                room.x(), room.y() + position * height, room.width(), height, LEFT, text
            )
            painter.setFont(QApplication.font())
            painter.setPen(QColor(colours().muted))


class Bar(_Painted):
    """The number, above a bar."""

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        room = self._background(painter, option, index)
        fill = index.data(FILL)
        painter.drawText(room.adjusted(0, 0, 0, 0 if fill is None else -10), RIGHT, index.data())
        if fill is not None:
            track = QRectF(room.x(), room.bottom() - 9, room.width(), 5)
            painter.fillRect(track, QColor(colours().line))
            track.setWidth(max(2.0, fill * room.width()))
            painter.fillRect(track, QColor(colours().accent))
