"""The outline of the tree: a row per branch, a column per word, and sorting."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from PySide6.QtCore import QModelIndex, QPointF, QRectF, QSignalBlocker, QSize, Qt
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
from PySide6.QtWidgets import QFrame, QStyleOptionViewItem, QTreeView

from aaf_desktop.analysis.branches import Offer
from aaf_desktop.analysis.marking import MarkedText
from aaf_desktop.gui.delegates import PaintedCell
from aaf_desktop.gui.inspect.diagram_layout import MOST_OFFERS, shared_out
from aaf_desktop.gui.inspect.judging import MARKS, JudgingKeys, verdicts_colour
from aaf_desktop.gui.inspect.marked_text import line_height, lines_needed, paint_in_cell
from aaf_desktop.gui.inspect.outline_model import OutlineModel
from aaf_desktop.gui.inspect.tree_cursor import TreeCursor
from aaf_desktop.gui.table_view import RIGHT, Index, KeepsInterpreter
from aaf_desktop.gui.theme import colours

_PAD = 5
_SAMPLED_ROWS = 12  # whose values decide the widths and the rows' height


class _OfferPlace(NamedTuple):
    offer: Offer
    label: MarkedText
    rect: QRectF


class _ValuesCell(PaintedCell):
    def __init__(self, outline: Outline, cursor: TreeCursor) -> None:
        super().__init__(outline)
        self._outline, self._cursor = outline, cursor
        self.lines = 1

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(100, self.lines * line_height(option.font) + 7)

    def _room(self, index: Index) -> QRectF:
        """The cell, or all the words' cells where a row's values run across them."""
        outline, rows = self._outline, self._outline.rows
        if rows.has_word_cells(rows.row_at(index)):
            return QRectF(outline.visualRect(index))
        first, last = (index.sibling(index.row(), n) for n in (0, outline.value_columns - 1))
        return QRectF(outline.visualRect(first).united(outline.visualRect(last)))

    def mark_width(self, font: QFont) -> float:
        return QFontMetricsF(font).horizontalAdvance("(✓) ") if self._cursor.has_gold else 0

    def places(self, index: Index) -> Iterator[_OfferPlace]:
        rows, room = self._outline.rows, self._room(index)
        branch, shown = rows.row_at(index).branch, rows.shown_in(index)[:MOST_OFFERS]
        if not (rows.tree and shown):
            return
        font = index.data(Qt.ItemDataRole.FontRole) or self._outline.font()
        labels, advance = rows.tree.labels(branch), QFontMetricsF(font).horizontalAdvance
        margins = self.mark_width(font) + 2 * _PAD + 4
        widths = [advance(labels[n].text[:400]) + margins for n in shown]
        if sum(widths) > room.width():
            widths = shared_out(widths, room.width())
        left = room.x()
        for n, width in zip(shown, widths, strict=True):
            yield _OfferPlace(
                branch.taken[n], labels[n], QRectF(left, room.y(), width, room.height())
            )
            left += width

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        cursor, row, theme = self._cursor, self._outline.rows.row_at(index), colours()
        self._background(painter, option, index)
        painter.save()
        painter.setClipRect(option.rect)
        if row.is_group or not row.branch.taken:
            painter.setPen(QColor(theme.muted))
            room = self._room(index).adjusted(_PAD, 0, 0, 0)
            paint_in_cell(painter, room, MarkedText(index.data()), option.font)
        is_selected = row.branch == cursor.branch
        for offer, label, rect in self.places(index):
            if is_selected and cursor.offer and cursor.offer.key == offer.key:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                painter.setPen(QColor(theme.accent))
                painter.setBrush(Qt.BrushStyle.NoBrush)
                painter.drawRoundedRect(rect.adjusted(1.5, 1.5, -1.5, -1.5), 4, 4)
            room = rect.adjusted(_PAD, 2, -_PAD, -2)
            if verdict := cursor.verdict(offer):
                painter.setPen(verdicts_colour([verdict], theme))
                gutter = QRectF(room.x(), room.y(), self.mark_width(option.font) - 4, room.height())
                painter.drawText(gutter, RIGHT, MARKS[verdict])
            painter.setPen(QColor(theme.text))
            room.setLeft(room.left() + self.mark_width(option.font))
            paint_in_cell(painter, room, label, option.font)
        painter.restore()


class Outline(KeepsInterpreter, QTreeView):
    def __init__(self, cursor: TreeCursor) -> None:
        super().__init__()
        self._cursor, self._following = cursor, False
        self._keys = JudgingKeys(self, cursor)
        self.rows = OutlineModel(cursor)
        self._values = _ValuesCell(self, cursor)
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
        samples = {
            "confidence": "-000.000",
            "rating": "★ G not expanded" if tree.has_unrated_paths else "★ G -00.000",
            "paths": f"{tree.run.path_count:,}",
            "gold": "(✓) rather correct",
        }
        room = self.viewport().width()
        for position, column in list(enumerate(self.rows.columns))[self.value_columns :]:
            is_idle = column.kind == "paths" and len(tree.run.layers) == 1
            hidden = is_idle or (column.kind == "gold" and not self._cursor.has_gold)
            self.setColumnHidden(position, hidden)
            if not hidden:
                width = max(advance(samples[column.kind]), advance(column.title[:20])) + 24
                self.setColumnWidth(position, width)
                room -= width
        self._fit_values(room)
        self.viewport().update()

    def _fit_values(self, room: int) -> None:
        tree, font = self.rows.tree, self.font()
        assert tree
        advance, margins = self.fontMetrics().horizontalAdvance, self._values.mark_width(font) + 24
        paths = [tree.branches(path) for path in tree.rated.order[:_SAMPLED_ROWS].tolist()]
        wanted = [110.0] * self.value_columns
        for first in (branches[0] for branches in paths if tree.words):
            for offer, label in zip(first.taken, tree.labels(first), strict=True):
                n = max(offer.set_number, 0)
                wanted[n] = max(wanted[n], 1.08 * advance(label.text[:60]) + margins)
        wanted[0] += self.indentation()
        for position, width in enumerate(shared_out(wanted, max(room, 130 * len(wanted)))):
            self.setColumnWidth(position, int(width))
        alone = [tree.labels(b)[0] for branches in paths for b in branches if len(b.taken) == 1]
        lines = lines_needed(alone, font, max(room - margins - self.indentation(), 130), 2)
        if lines != self._values.lines:
            self._values.lines = lines
            self.scheduleDelayedItemsLayout()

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
        if index.isValid() and index.column() < self.value_columns:
            for place in self._values.places(index):
                if place.rect.contains(QPointF(event.position())):
                    self._cursor.select(self.rows.row_at(index).branch, place.offer)

    def keyboardSearch(self, search: str) -> None:
        """Letters are shortcuts here, and typing would walk through a million labels."""

    def keyPressEvent(self, event: QKeyEvent) -> None:
        current = self.currentIndex()
        on_branch = current.isValid() and not self.rows.row_at(current).is_group
        if event.text() == "*":  # Qt would expand everything below
            self.expand(current)
        elif not (on_branch and self._keys.take(event)):
            super().keyPressEvent(event)
