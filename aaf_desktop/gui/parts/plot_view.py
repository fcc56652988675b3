"""A plot in the window, in the theme's colours, with points that can be opened."""

from __future__ import annotations

import atexit
import gc
import importlib
import threading
from concurrent.futures import Future
from functools import cache
from weakref import WeakSet

import numpy as np
from PySide6.QtCore import QEvent, QPointF, Qt, QTimer, Signal
from PySide6.QtGui import (
    QColor,
    QImage,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPen,
)
from PySide6.QtWidgets import QSizePolicy, QWidget

from aaf_desktop.gui.parts.theme import colours, is_dark
from aaf_desktop.views.plots.points import Picture, picture
from aaf_desktop.views.plots.style import DARK, LIGHT, Palette, Plot

_REACH = 9  # pixels within which the pointer is on a point
_STEPS = {
    Qt.Key.Key_Right: 1,
    Qt.Key.Key_Down: 1,
    Qt.Key.Key_Left: -1,
    Qt.Key.Key_Up: -1,
    Qt.Key.Key_PageDown: 25,
    Qt.Key.Key_PageUp: -25,
}
_REDRAW = (
    QEvent.Type.Show,
    QEvent.Type.Resize,
    QEvent.Type.PaletteChange,
    QEvent.Type.DevicePixelRatioChange,
)

_Order = tuple[Plot, Palette, tuple[int, int], float]
_painters: WeakSet[threading.Thread] = WeakSet()


@atexit.register
def _await_painters() -> None:
    for painter in list(_painters):
        painter.join()


@cache
def _load_matplotlib() -> None:
    """Its many objects live for good, and looking through them would stall every collection."""
    importlib.import_module("matplotlib.figure")
    gc.freeze()


def _in_background(order: _Order) -> Future[Picture]:
    """Drawing takes a few tenths of a second, and importing matplotlib longer.

    It is no job: it cannot be cancelled, and should not show among the user's jobs.
    """
    future: Future[Picture] = Future()

    def paint() -> None:
        try:
            _load_matplotlib()
            future.set_result(picture(*order))
        except Exception as error:
            future.set_exception(error)

    painter = threading.Thread(target=paint, name="Drawing a plot", daemon=True)
    painter.start()
    _painters.add(painter)
    return future


class PlotView(QWidget):
    """Shows the last picture until the next is drawn. Arrow keys walk through the points."""

    activated = Signal(object)
    """The target of the point that was clicked, or chosen with Enter."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.plot: Plot | None = None
        self.picture: Picture | None = None
        self._image = QImage()
        self._order: _Order | None = None
        self._pending: Future[Picture] | None = None
        self._point: int | None = None
        self._timer = QTimer(self, interval=25)
        self._timer.timeout.connect(self._advance)
        self.setAccessibleName(name)
        self.setMinimumSize(300, 145)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)

    @property
    def drawing(self) -> bool:
        return self._timer.isActive()

    def show_plot(self, plot: Plot) -> None:
        self.plot = plot
        self._timer.start()

    def clear(self) -> None:
        """Drop the picture, where it would mislead until the next one is drawn."""
        self.plot = self.picture = self._order = self._pending = None
        self._point_at(None)

    def _advance(self) -> None:
        if pending := self._pending:
            if not pending.done():
                return
            self._pending = None
            self._show(pending.result())
            gc.collect()  # figures are cycles; several of them at once would be a noticeable pause
        size = max(self.width(), 1), max(self.height(), 1)
        order = self.plot and (self.plot, self._palette(), size, self.devicePixelRatioF())
        if order and order != self._order and self.isVisible():
            self._order, self._pending = order, _in_background(order)
        else:
            self._timer.stop()

    def _palette(self) -> Palette:
        return DARK if is_dark() else LIGHT

    def _show(self, drawn: Picture) -> None:
        self.picture = drawn
        self._image = QImage(
            drawn.rgba, drawn.width, drawn.height, QImage.Format.Format_RGBA8888
        ).copy()
        self._point_at(None)

    def place_of(self, point: int) -> QPointF:
        x, y = self.picture.places[point] if self.picture else (0, 0)
        return QPointF(x * self.width(), y * self.height())

    def _point_at(self, point: int | None) -> None:
        self._point = point
        self.setAccessibleDescription(self._caption())
        self.update()

    def _caption(self) -> str:
        if self.picture and self._point is not None:
            return self.picture.points[self._point].caption
        walkable = self.hasFocus() and self.picture and self.picture.points
        return "Arrow keys go through the points, and Enter opens one." if walkable else ""

    def _point_under(self, event: QMouseEvent) -> int | None:
        if not self.picture or not self.picture.points:
            return None
        away = self.picture.places * (self.width(), self.height()) - event.position().toTuple()
        distances = np.hypot(*away.T)
        return int(distances.argmin()) if distances.min() <= _REACH else None

    def _activate(self) -> None:
        if self.picture and self._point is not None:
            self.activated.emit(self.picture.points[self._point].target)

    def event(self, event: QEvent) -> bool:
        if event.type() in _REDRAW and getattr(self, "plot", None):
            self._timer.start()
        elif event.type() == QEvent.Type.Leave:
            self._point_at(None)
        return super().event(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if (point := self._point_under(event)) != self._point:
            self._point_at(point)
            shape = (
                Qt.CursorShape.ArrowCursor if point is None else Qt.CursorShape.PointingHandCursor
            )
            self.setCursor(shape)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self._point_at(self._point_under(event))
            self._activate()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = Qt.Key(event.key())
        if key in _STEPS and self.picture and self.picture.points:
            point = 0 if self._point is None else self._point + _STEPS[key]
            self._point_at(point % len(self.picture.points))
        elif key in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space):
            self._activate()
        else:
            super().keyPressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        theme = colours()
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(self._palette().background))
            if self.picture:
                painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
                painter.drawImage(self.rect(), self._image)
            else:
                painter.setPen(QColor(theme.muted))
                painter.drawText(
                    self.rect(), Qt.AlignmentFlag.AlignCenter, "Drawing…" if self.plot else ""
                )
            painter.setPen(QColor(theme.accent if self.hasFocus() else theme.line))
            painter.drawRect(self.rect().adjusted(0, 0, -1, -1))
            if caption := self._caption():
                metrics = self.fontMetrics()
                strip = self.rect().adjusted(1, self.height() - metrics.height() - 9, -1, -1)
                painter.fillRect(strip, QColor(theme.selection))
                painter.setPen(QColor(theme.text))
                text = metrics.elidedText(caption, Qt.TextElideMode.ElideMiddle, strip.width() - 12)
                painter.drawText(strip, Qt.AlignmentFlag.AlignCenter, text)
            if self._point is not None:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                painter.setPen(QPen(QColor(theme.text), 2))
                painter.drawEllipse(self.place_of(self._point), 7, 7)
