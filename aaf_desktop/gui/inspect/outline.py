"""The outline of the tree: a row per branch, a column per word, and sorting."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from PySide6.QtCore import QModelIndex, QRectF, QSignalBlocker, QSize, Qt
from PySide6.QtGui import (
    QColor,
    QFont,
    QFontMetricsF,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QResizeEvent,
    QShowEvent,
)
from PySide6.QtWidgets import QFrame, QStyle, QStyledItemDelegate, QStyleOptionViewItem, QTreeView

from aaf_desktop.gui.inspect.diagram_layout import MOST_OFFERS
from aaf_desktop.gui.inspect.judging import JudgingKeys, verdicts_colour
from aaf_desktop.gui.inspect.marked_text import (
    line_height,
    lines_needed,
    paint_aside,
    paint_in_cell,
    shared_out,
)
from aaf_desktop.gui.inspect.outline_model import OutlineModel, OutlineRow
from aaf_desktop.gui.inspect.tree_cursor import TreeCursor
from aaf_desktop.gui.parts.table_view import RIGHT, Index, KeepsInterpreter
from aaf_desktop.gui.parts.theme import colours
from aaf_desktop.views.tree.branches import Offer
from aaf_desktop.views.tree.marking import MarkedText
from aaf_desktop.views.tree.verdict_words import MARKS

_PAD = 5
_BOLD = 1.15  # how much wider the chosen path's rows are set
_WIDTH_FOR_ALL_COLUMNS = 55  # in lines of text
_SAMPLED_ROWS = 12  # whose values decide the widths and the rows' height


class _OfferPlace(NamedTuple):
    offer: Offer
    label: MarkedText
    rect: QRectF


class _BlankCell(QStyledItemDelegate):
    """The outline paints a row's values itself, since they may run across the words' columns."""

    lines = 1

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(100, self.lines * line_height(option.font) + 7)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(option.rect, QColor(colours().selection))


class Outline(KeepsInterpreter, QTreeView):
    def __init__(self, cursor: TreeCursor) -> None:
        super().__init__()
        self._cursor, self._following = cursor, False
        self._keys = JudgingKeys(self, cursor)
        self.rows = OutlineModel(cursor)
        self._values = _BlankCell(self)
        self.setModel(self.rows)
        self.setAccessibleName("Outline of the tree")
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setUniformRowHeights(True)
        self.setAlternatingRowColors(True)
        self.setAllColumnsShowFocus(True)
        self.setIndentation(18)
        header = self.header()
        header.setStretchLastSection(False)
        header.setSectionsMovable(False)
        header.setSectionsClickable(True)
        header.setSortIndicatorShown(True)
        header.setSortIndicatorClearable(True)
        header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        header.sortIndicatorChanged.connect(self._show_rows)
        self.selectionModel().currentRowChanged.connect(self._select)
        cursor.tree_changed.connect(self._show_tree)
        cursor.moved.connect(self._follow)
        cursor.gold_changed.connect(self._fit_columns)

    @property
    def value_columns(self) -> int:
        return sum(column.kind == "values" for column in self.rows.columns)

    def _show_tree(self) -> None:
        with QSignalBlocker(self.header()):
            self.header().setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        self._show_rows()

    def _show_rows(self) -> None:
        tree, header = self._cursor.tree if self.isVisible() else None, self.header()
        descending = header.sortIndicatorOrder() == Qt.SortOrder.DescendingOrder
        for position in range(self.value_columns):
            self.setItemDelegateForColumn(position, None)  # type: ignore[arg-type]
        self.rows.show_tree(tree, header.sortIndicatorSection(), descending)
        for position in range(self.value_columns):
            self.showColumn(position)
            self.setItemDelegateForColumn(position, self._values)
        self._fit_columns()
        if tree and header.sortIndicatorSection() < 0:
            for branch in tree.branches(tree.rated.best)[:-1]:
                self.expand(self.rows.index_of(branch))
        self._follow()

    def _fit_columns(self) -> None:
        if (tree := self.rows.tree) is None:
            return
        advance = self.fontMetrics().horizontalAdvance
        best = f"★ G {tree.rating_text(tree.root)}"
        samples = {
            "confidence": "-000.000",
            "rating": max(best, "G not expanded" if tree.has_unrated_paths else "", key=len),
            "paths": f"{tree.run.path_count:,}",
            "gold": "(✓) rather correct",
        }
        room = self.viewport().width()
        is_narrow = self.width() < _WIDTH_FOR_ALL_COLUMNS * self.fontMetrics().height()
        hidden = {
            "paths": is_narrow or len(tree.run.layers) == 1,
            "gold": is_narrow or not self._cursor.has_gold,  # each value still has its mark
        }
        for position, column in list(enumerate(self.rows.columns))[self.value_columns :]:
            self.setColumnHidden(position, hidden.get(column.kind, False))
            if not self.isColumnHidden(position):
                text = round(_BOLD * advance(samples[column.kind]))
                width = max(text, advance(column.title[:20])) + 24
                self.setColumnWidth(position, width)
                room -= width
        self._fit_values(room)
        self.viewport().update()

    def _fit_values(self, room: int) -> None:
        tree, font = self.rows.tree, self.font()
        assert tree
        advance, margins = self.fontMetrics().horizontalAdvance, self._mark_width + 24
        paths = [tree.branches(path) for path in tree.rated.order[:_SAMPLED_ROWS].tolist()]
        wanted = [80.0] * self.value_columns
        for first in (branches[0] for branches in paths if tree.words):
            for offer, label in zip(first.taken, tree.labels(first), strict=True):
                n = max(offer.set_number, 0)
                wanted[n] = max(wanted[n], _BOLD * advance(label.text[:60]) + margins)
        above = self.rows.index_of(paths[0][0])
        while above.isValid():
            wanted[0] += self.indentation()
            above = above.parent()
        least = sum(min(width, 150) for width in wanted)
        for position, width in enumerate(shared_out(wanted, max(room, least))):
            self.setColumnWidth(position, int(width))
        alone = [tree.labels(b)[0] for branches in paths for b in branches if len(b.taken) == 1]
        lines = lines_needed(alone, font, max(room - margins - self.indentation(), 130), 2)
        if lines != self._values.lines:
            self._values.lines = lines
            self.scheduleDelayedItemsLayout()

    @property
    def _mark_width(self) -> float:
        return self.fontMetrics().horizontalAdvance("(✓) ") if self._cursor.has_gold else 0

    def _room(self, index: Index) -> QRectF:
        """That of all a row's cells for values."""
        room, last = QRectF(self.visualRect(index.sibling(index.row(), 0))), self.value_columns - 1
        room.setRight(self.columnViewportPosition(last) + self.columnWidth(last))
        return room

    def _places(self, row: OutlineRow, room: QRectF, font: QFont) -> Iterator[_OfferPlace]:
        if self.rows.tree is None or row.is_group:
            return
        labels = zip(row.branch.taken, self.rows.tree.labels(row.branch), strict=True)
        pairs = [(offer, self._cursor.annotated(offer, label)) for offer, label in labels]
        cells = [(room, pairs)]
        if self.rows.has_word_cells(row):
            cells = [
                (
                    room
                    & QRectF(
                        self.columnViewportPosition(n), room.y(), self.columnWidth(n), room.height()
                    ),
                    [(offer, label) for offer, label in pairs if offer.set_number == n],
                )
                for n in range(self.value_columns)
            ]
        advance, margins = QFontMetricsF(font).horizontalAdvance, self._mark_width + 2 * _PAD + 4
        for cell, within in cells:
            widths = [advance(label.text[:400]) + margins for _, label in within[:MOST_OFFERS]]
            if sum(widths) > cell.width():
                widths = shared_out(widths, cell.width())
            left = cell.x()
            for (offer, label), width in zip(within, widths, strict=False):
                yield _OfferPlace(offer, label, QRectF(left, cell.y(), width, cell.height()))
                left += width

    def _font(self, index: Index) -> QFont:
        return index.sibling(index.row(), 0).data(Qt.ItemDataRole.FontRole) or self.font()

    def drawRow(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        super().drawRow(painter, option, index)
        cursor, row, theme = self._cursor, self.rows.row_at(index), colours()
        room, font = self._room(index), self._font(index)
        painter.save()
        painter.setFont(self.font())
        if row.is_group or not row.branch.taken:
            painter.setPen(QColor(theme.muted))
            paint_in_cell(painter, room.adjusted(_PAD, 0, 0, 0), MarkedText(index.data()), font)
        is_selected = row.branch == cursor.branch and index == self.currentIndex().siblingAtColumn(
            0
        )
        for offer, label, rect in self._places(row, room, font):
            if is_selected and cursor.offer and cursor.offer.key == offer.key:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                painter.setPen(QColor(theme.accent))
                painter.drawRoundedRect(rect.adjusted(1.5, 1.5, -1.5, -1.5), 4, 4)
            inner = rect.adjusted(_PAD + self._mark_width, 2, -_PAD, -2)
            if verdict := cursor.verdict(offer):
                painter.setPen(verdicts_colour([verdict], theme))
                gutter = QRectF(rect.x(), rect.y(), _PAD + self._mark_width - 4, rect.height())
                painter.drawText(gutter, RIGHT, MARKS[verdict])
            painter.setPen(QColor(theme.text))
            paint_in_cell(painter, inner, label, font)
            if len(row.branch.taken) == 1:
                rest = room.adjusted(rect.right() - room.left() - 8, 2, -_PAD, -2)
                paint_aside(painter, rest, offer.aside, self.font(), theme.muted)
        painter.restore()

    def _select(self, index: QModelIndex) -> None:
        if index.isValid() and not self._following:
            row = self.rows.row_at(index)
            if not row.is_group:
                self._cursor.select(row.branch)

    def _follow(self) -> None:
        if self._cursor.branch and self.rows.tree is self._cursor.tree and self.isVisible():
            index = self.rows.index_of(self._cursor.branch)
            self._following = True
            self.setCurrentIndex(index)
            self.scrollTo(index)
            self._following = False
            self.viewport().update()

    def showEvent(self, event: QShowEvent) -> None:
        if self.rows.tree is self._cursor.tree:
            self._follow()
        else:
            self._show_rows()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_columns()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        super().mousePressEvent(event)
        index = self.indexAt(event.position().toPoint())
        if index.isValid():
            row = self.rows.row_at(index)
            for place in self._places(row, self._room(index), self._font(index)):
                if place.rect.contains(event.position()):
                    self._cursor.select(row.branch, place.offer)

    def keyboardSearch(self, search: str) -> None:
        """Letters are shortcuts here, and typing would walk through a million labels."""

    def keyPressEvent(self, event: QKeyEvent) -> None:
        current = self.currentIndex()
        on_branch = current.isValid() and not self.rows.row_at(current).is_group
        if event.text() == "*":  # Qt would expand everything below
            self.expand(current)
        elif not (on_branch and self._keys.take(event)):
            super().keyPressEvent(event)
