"""Cells that show more than a line of text."""

from __future__ import annotations

from PySide6.QtCore import QRect, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import (
    QApplication,
    QComboBox,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
)

from aaf_desktop.gui.parts.table_view import LEFT, RIGHT, Index
from aaf_desktop.gui.parts.theme import Colours, colours
from aaf_desktop.gui.parts.widgets import tooltip

DETAIL = Qt.ItemDataRole.UserRole + 1
"""The second line of a `TwoLines` cell."""
FILL = Qt.ItemDataRole.UserRole + 2
"""How full the bar of a `BarCell` is, from 0 to 1; None for no bar."""

_PAD = 6


class PaintedCell(QStyledItemDelegate):
    def _background(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> QRect:
        """Paint the cell without its text, and return the room for it."""
        self.initStyleOption(option, index)
        option.text = ""
        style = option.widget.style() if option.widget else QApplication.style()
        style.drawControl(QStyle.ControlElement.CE_ItemViewItem, option, painter, option.widget)
        painter.setFont(option.font)
        painter.setPen(QColor(colours().text))
        return option.rect.adjusted(_PAD, 3, -_PAD, -3)


class TwoLines(PaintedCell):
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


def described_box(name: str, characters: int, list_width: int) -> QComboBox:
    """A choice whose list says in a second line what each item means."""
    box = QComboBox(minimumContentsLength=characters, maxVisibleItems=10)
    box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    box.setIconSize(QSize(0, 0))
    box.setAccessibleName(name)
    box.setItemDelegate(TwoLines(box))
    box.view().setMinimumWidth(list_width)
    return box


def add_described(box: QComboBox, name: str, meaning: str, data: object = None) -> None:
    box.addItem(name, data)
    box.setItemData(box.count() - 1, meaning, DETAIL)
    box.setItemData(box.count() - 1, tooltip(meaning), Qt.ItemDataRole.ToolTipRole)
    box.setItemData(box.count() - 1, meaning, Qt.ItemDataRole.AccessibleDescriptionRole)


class BarCell(PaintedCell):
    """A bar, and the number to its right."""

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        room = self._background(painter, option, index).adjusted(0, 0, -_PAD, 0)
        painter.drawText(room, RIGHT, index.data() or "")
        width = room.width() - option.fontMetrics.horizontalAdvance("−000.000")
        if (fill := index.data(FILL)) is not None and width > 0:
            paint_bar(painter, QRectF(room.x(), room.center().y() - 1, width, 4), fill, colours())


def paint_bar(painter: QPainter, track: QRectF, fill: float, theme: Colours) -> None:
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(theme.accent))
    bar = QRectF(track.x(), track.y(), max(track.height(), fill * track.width()), track.height())
    painter.drawRoundedRect(bar, track.height() / 2, track.height() / 2)
    painter.restore()
