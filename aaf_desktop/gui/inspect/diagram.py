"""The diagram of the tree: it fills its room with the best paths, and opens others on demand."""

from __future__ import annotations

import math
from pathlib import Path

from PySide6.QtCore import QEvent, QPoint, QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import (
    QHelpEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QResizeEvent,
    QShowEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QAbstractScrollArea, QFrame, QToolTip

from aaf_desktop.basics.words import shorten
from aaf_desktop.gui.inspect.diagram_layout import (
    DiagramBox,
    DiagramColumns,
    DiagramFold,
    DiagramLayout,
    DiagramLengths,
    comfortable_width,
)
from aaf_desktop.gui.inspect.diagram_painter import DiagramPainter, Highlight
from aaf_desktop.gui.inspect.judging import JudgingKeys
from aaf_desktop.gui.inspect.tree_cursor import TreeCursor
from aaf_desktop.gui.parts import theme
from aaf_desktop.gui.parts.widgets import tooltip
from aaf_desktop.views.tree.branches import Branch, Offer
from aaf_desktop.views.tree.folding import next_screenful

Key = Qt.Key
ZOOM_STEP = 1.2
_LEAST_ZOOM, _MOST_ZOOM = 0.4, 3.0
_READABLE_ZOOM = 0.8
_CLICK_PIXELS = 5


class Diagram(QAbstractScrollArea):
    def __init__(self, cursor: TreeCursor) -> None:
        super().__init__()
        self._cursor = cursor
        self._keys = JudgingKeys(self, cursor)
        self.placed: DiagramLayout | None = None
        self.scale = 1.0
        self._zoom: float | None = None
        self._columns: DiagramColumns | None = None
        self._filling: list[int] = []
        self._opened: set[int] = set()
        self._labelled_by: object = None
        self._pressed = self._dragged = QPoint()
        self.setAccessibleName("Diagram of the tree")
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.viewport().setMouseTracking(True)
        cursor.tree_changed.connect(self._show_tree)
        cursor.moved.connect(self._follow)
        cursor.gold_changed.connect(self._show_gold)
        cursor.assessed.connect(self._show_better_path)

    def _show_tree(self) -> None:
        self._opened = set()
        self._refill()
        self.verticalScrollBar().setValue(0)
        self.horizontalScrollBar().setValue(0)

    def _show_better_path(self) -> None:
        """Added, and not filled anew, so that judging takes no box away."""
        path = self._cursor.best_reachable
        is_shown = self.placed is not None and self.placed.tree is self._cursor.tree
        if is_shown and path is not None:
            self._filling.append(path)
            self._place()

    def _show_gold(self) -> None:
        if self.placed and self._labelled_by != self._gold_in_boxes:
            self._refill()
            self._follow()
        self.viewport().update()

    @property
    def _gold_in_boxes(self) -> object:
        """Judged layers need room for their marks, and references decide the errors."""
        return self._cursor.judged_layers, self._cursor.tree and self._cursor.tree.reference_words

    @property
    def _room(self) -> QSizeF:
        """It leaves room for the scroll bar, so that nothing moves when one appears."""
        size = QSizeF(self.maximumViewportSize())
        return (size - QSizeF(self.verticalScrollBar().sizeHint().width(), 2)) / self.scale

    def _refill(self) -> None:
        self._columns = self.placed = None
        if self.isVisible():
            self._fill()
        self.viewport().update()

    def _fill(self) -> None:
        if (tree := self._cursor.tree) is None:
            return
        self._labelled_by = self._gold_in_boxes
        lengths = DiagramLengths(self.font(), self._cursor.judged_layers)
        fitting = self._room.width() * self.scale / comfortable_width(tree, lengths)
        self.scale = self._zoom or min(1.0, max(fitting, _READABLE_ZOOM))
        self._columns = DiagramColumns(tree, lengths, self._room.width())
        pinned = [tree.rated.best, tree.rated.greedy]
        if self._cursor.best_reachable is not None:
            pinned.append(self._cursor.best_reachable)
        self._filling = self._columns.filling(pinned, self._room.height())
        self._place()

    def _place(self) -> None:
        if self._columns:
            paths = [*self._filling, *self._opened]
            self.placed = DiagramLayout(self._columns, paths, self._room.height())
            self._set_ranges()
            self.viewport().update()

    def _set_ranges(self) -> None:
        size, room = self.placed.size * self.scale if self.placed else QSizeF(), self.viewport()
        for bar, whole, shown in (
            (self.horizontalScrollBar(), size.width(), room.width()),
            (self.verticalScrollBar(), size.height(), room.height()),
        ):
            bar.setRange(0, max(0, math.floor(whole - shown)))
            bar.setPageStep(shown)
            bar.setSingleStep(24)

    def _follow(self) -> None:
        cursor = self._cursor
        if not (self.placed and cursor.tree and cursor.branch):
            return
        if cursor.tree.branches(cursor.path)[-1] not in self.placed.boxes:
            self._opened.add(cursor.path)
            self._place()
        self._reveal(self.placed.boxes[cursor.branch].rect)
        if offer := cursor.offer:
            verdict = cursor.verdict(offer)
            said = [offer.entry.layer.title, offer.label().text, verdict.label if verdict else ""]
            self.setAccessibleDescription(shorten(", ".join(filter(None, said)), 300))
        self.viewport().update()

    def _reveal(self, rect: QRectF) -> None:
        assert self.placed
        lengths, area = self.placed.lengths, self._area
        rect = rect.adjusted(-lengths.line, -lengths.header - 8, lengths.line, lengths.line)
        for bar, before, after in (
            (self.horizontalScrollBar(), rect.left() - area.left(), rect.right() - area.right()),
            (self.verticalScrollBar(), rect.top() - area.top(), rect.bottom() - area.bottom()),
        ):
            bar.setValue(bar.value() + round(min(before, max(after, 0)) * self.scale))

    @property
    def _area(self) -> QRectF:
        """The part of the diagram that is in view."""
        return QRectF(self._to_diagram(QPoint()), QSizeF(self.viewport().size()) / self.scale)

    @property
    def _scrolled(self) -> QPointF:
        return QPointF(self.horizontalScrollBar().value(), self.verticalScrollBar().value())

    def _to_diagram(self, point: QPoint) -> QPointF:
        return (QPointF(point) + self._scrolled) / self.scale

    def to_viewport(self, point: QPointF) -> QPoint:
        return (point * self.scale - self._scrolled).toPoint()

    def zoom(self, factor: float | None) -> None:
        """Zooming out makes room for more paths. None goes back to the size that fits."""
        self._zoom = factor and min(max(self.scale * factor, _LEAST_ZOOM), _MOST_ZOOM)
        self._refill()
        self._follow()

    def _unfold(self, fold: DiagramFold) -> None:
        assert self._columns
        columns = self._columns
        paths = next_screenful(columns.tree, columns.spacing(), fold.parent, self._room.height())
        self._opened.update(paths)
        self._place()
        assert self.placed
        depth = fold.parent.branch.entry.depth
        first, last = (columns.tree.branches(paths[n])[depth] for n in (0, -1))
        self._reveal(self.placed.boxes[last].rect)
        self._cursor.select(first)

    def save(self, path: Path) -> None:
        """What is unfolded, in light colours and without the selection."""
        if self.placed is None:
            self._fill()
        if self._columns:
            compact = DiagramLayout(self._columns, [*self._filling, *self._opened], 0)
            DiagramPainter(
                compact,
                theme.LIGHT,
                self._cursor.verdict,
                self._cursor.best_reachable,
                self._cursor.annotation_text,
            ).save(path)

    def paintEvent(self, event: QPaintEvent) -> None:
        cursor = self._cursor
        if self.placed is None:
            return
        highlight = None
        if cursor.branch:
            highlight = Highlight(cursor.path, cursor.branch, cursor.offer, self.hasFocus())
        with QPainter(self.viewport()) as painter:
            painter.translate(-self._scrolled)
            painter.scale(self.scale, self.scale)
            diagram = DiagramPainter(
                self.placed,
                theme.colours(),
                cursor.verdict,
                cursor.best_reachable,
                cursor.annotation_text,
                highlight,
            )
            diagram.paint(painter, self._area)

    def showEvent(self, event: QShowEvent) -> None:
        self._refill()
        self._follow()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._set_ranges()  # Qt calls this for the viewport, so also when a scroll bar appears

    def event(self, event: QEvent) -> bool:
        handled = super().event(event)
        if event.type() in (QEvent.Type.Resize, QEvent.Type.FontChange):
            self._refill()
            self._follow()
        elif event.type() in (QEvent.Type.FocusIn, QEvent.Type.FocusOut):
            self.viewport().update()
        return handled

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, branch = event.key(), self._cursor.branch
        by_box = event.modifiers() & Qt.KeyboardModifier.ShiftModifier
        if key in (Key.Key_Plus, Key.Key_Equal, Key.Key_Minus, Key.Key_0):
            factor = 1 / ZOOM_STEP if key == Key.Key_Minus else ZOOM_STEP
            self.zoom(None if key == Key.Key_0 else factor)
        elif self.placed is None or branch is None or self._keys.take(event):
            return
        elif key in (Key.Key_Up, Key.Key_Down):
            self._step(self.placed, branch, 1 if key == Key.Key_Down else -1, bool(by_box))
        elif key in (Key.Key_Left, Key.Key_Right):
            on_path = self.placed.tree.branches(self._cursor.path)
            depth = branch.source.depth + (1 if key == Key.Key_Right else -1)
            self._cursor.select(on_path[min(max(depth, 0), len(on_path) - 1)])
        elif key in (Key.Key_Home, Key.Key_End):
            column = self.placed.column(branch.source.depth)
            self._cursor.select(column[0 if key == Key.Key_Home else -1].branch)
        elif key in (Key.Key_Return, Key.Key_Enter):
            if fold := self.placed.folds.get(branch.parent):
                self._unfold(fold)
        elif key == Key.Key_Backspace:
            self._opened.clear()
            self._place()
            self._follow()
        else:
            super().keyPressEvent(event)

    def _step(self, placed: DiagramLayout, branch: Branch, by: int, by_box: bool) -> None:
        """To the next line in the column. Below the last one, more branches open."""
        keys = [offer.key for offer in placed.boxes[branch].offers]
        offer = self._cursor.offer
        line = keys.index(offer.key) + by if offer and offer.key in keys else -1
        if not by_box and 0 <= line < len(keys):
            self._cursor.select(branch, placed.boxes[branch].offers[line])
            return
        column = placed.column(branch.source.depth)
        position = [box.branch for box in column].index(branch) + by
        if 0 <= position < len(column):
            offers = [] if by_box else column[position].offers
            self._cursor.select(column[position].branch, offers[::by][0] if offers else None)
        elif by > 0 and branch.parent in placed.folds:
            self._unfold(placed.folds[branch.parent])

    def _box_at(self, point: QPoint) -> tuple[DiagramBox, Offer | None] | None:
        spot = self._to_diagram(point)
        if self.placed is None or point.y() < (self.placed.lengths.header - 4) * self.scale:
            return None
        for box in self.placed.boxes.values():
            if box.rect.contains(spot):
                lines = box.content.lines
                below = (line for line in lines if spot.y() < box.line_rect(line).bottom())
                return box, next(below, lines[-1]).offer
        return None

    def _fold_at(self, point: QPoint) -> DiagramFold | None:
        folds = self.placed.folds.values() if self.placed else ()
        return next((fold for fold in folds if fold.rect.contains(self._to_diagram(point))), None)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed = self._dragged = event.position().toPoint()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        point = event.position().toPoint()
        if event.buttons():
            moved, self._dragged = point - self._dragged, point
            self.horizontalScrollBar().setValue(self.horizontalScrollBar().value() - moved.x())
            self.verticalScrollBar().setValue(self.verticalScrollBar().value() - moved.y())
        elif self._box_at(point) or self._fold_at(point):
            self.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
        else:
            self.viewport().unsetCursor()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        point = event.position().toPoint()
        if (point - self._pressed).manhattanLength() >= _CLICK_PIXELS:
            return
        if found := self._box_at(point):
            self._cursor.select(found[0].branch, found[1])
        elif fold := self._fold_at(point):
            self._unfold(fold)

    def wheelEvent(self, event: QWheelEvent) -> None:
        if event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self.zoom(ZOOM_STEP ** (event.angleDelta().y() / 120))
        else:
            super().wheelEvent(event)

    def viewportEvent(self, event: QEvent) -> bool:
        if not (isinstance(event, QHelpEvent) and event.type() == QEvent.Type.ToolTip):
            return super().viewportEvent(event)
        found = self._box_at(event.pos())
        text = found[1].full_text if found and found[1] else ""
        QToolTip.showText(event.globalPos(), tooltip(text), self)
        return True
