"""What the Overview's charts share: every mark is a button, for mouse, keys and screen readers."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QKeyEvent, QPainter, QPaintEvent, QPen, QResizeEvent
from PySide6.QtWidgets import QAbstractButton, QSizePolicy, QWidget

from aaf_desktop.gui.parts.table_view import LEFT
from aaf_desktop.gui.parts.theme import colours
from aaf_desktop.gui.parts.widgets import tooltip


@dataclass(frozen=True, eq=False)
class ChartMark:
    """A bar, point or row. `text` is its `value` in writing, and `colour` a field of `Colours`.

    `hint` says what pressing it does.
    """

    name: str
    value: float
    text: str
    pressed: Callable[[], object]
    hint: str
    colour: str = "accent"
    interval: tuple[float, float] = (math.nan, math.nan)
    remark: str = ""
    is_current: bool = False


class _MarkButton(QAbstractButton):
    """Lies over a mark, and shows only that it is pointed at or has the focus."""

    def __init__(self, chart: QWidget) -> None:
        super().__init__(chart)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.underMouse() or self.hasFocus():
            tint = QColor(colours().accent)
            with QPainter(self) as painter:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                painter.setPen(QPen(tint, 2) if self.hasFocus() else QPen(Qt.PenStyle.NoPen))
                tint.setAlpha(22)
                painter.setBrush(tint)
                painter.drawRoundedRect(QRectF(self.rect()).adjusted(1, 1, -1, -1), 5, 5)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.click()
        else:
            super().keyPressEvent(event)


class Chart(QWidget):
    """A subclass says where each mark lies, and paints them."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.marks: Sequence[ChartMark] = ()
        self.buttons: list[_MarkButton] = []

    @property
    def line(self) -> int:
        """The height of a line of text, in which all else is measured."""
        return self.fontMetrics().height()

    def place_of(self, number: int) -> QRectF:
        raise NotImplementedError

    def least_height(self) -> float:
        raise NotImplementedError

    def paint(self, painter: QPainter) -> None:
        raise NotImplementedError

    def show_marks(self, marks: Sequence[ChartMark]) -> None:
        """The buttons are used again, so that the focus stays where it is."""
        self.marks = marks
        while len(self.buttons) > len(marks):
            spare = self.buttons.pop()
            spare.hide()
            spare.deleteLater()
        while len(self.buttons) < len(marks):
            made = _MarkButton(self)
            made.clicked.connect(partial(self._press, len(self.buttons)))
            self.buttons.append(made)
            made.show()
        for made, mark in zip(self.buttons, marks, strict=True):
            name = f"{mark.name}: {mark.text} {mark.remark}".strip()
            made.setAccessibleName(name)
            made.setAccessibleDescription(mark.hint)
            made.setToolTip(tooltip(f"{name}\n{mark.hint}"))
        self.setMinimumHeight(math.ceil(self.least_height()))
        self._place_buttons()
        self.update()

    def _press(self, number: int, _checked: bool = False) -> None:
        self.marks[number].pressed()

    def _place_buttons(self) -> None:
        for number, made in enumerate(self.buttons):
            made.setGeometry(self.place_of(number).toRect())

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._place_buttons()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.marks:
            with QPainter(self) as painter:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                self.paint(painter)

    def widest(self, texts: Sequence[str]) -> int:
        return max(map(self.fontMetrics().horizontalAdvance, texts), default=0) + 2

    def write(
        self,
        painter: QPainter,
        room: QRectF,
        text: str,
        alignment: Qt.AlignmentFlag = LEFT,
        colour: str = "text",
    ) -> None:
        painter.setPen(colour_of(colour))
        fitting = self.fontMetrics().elidedText(
            text, Qt.TextElideMode.ElideRight, int(room.width())
        )
        painter.drawText(room, alignment, fitting)


def colour_of(field: str, alpha: int = 255) -> QColor:
    colour = QColor(getattr(colours(), field))
    colour.setAlpha(alpha)
    return colour


def round_ticks(low: float, high: float, most: int) -> list[float]:
    """Evenly spaced round numbers, from at or below `low` to at or above `high`."""
    span = high - low or abs(high) or 1.0
    power = 10.0 ** math.floor(math.log10(span / most))
    for step in (power * times for times in (1, 2, 5, 10, 20, 50)):
        first, last = math.floor(low / step + 1e-9), math.ceil(high / step - 1e-9)
        if last - first <= most:
            break
    if first == last:
        first, last = (first - 1, last) if first > 0 else (first, last + 1)
    return [round(number * step, 12) for number in range(first, last + 1)]
