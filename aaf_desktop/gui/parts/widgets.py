"""Small widgets that every screen uses. All of them show users' text as plain text."""

from __future__ import annotations

import html
from collections.abc import Callable
from typing import Literal

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QCheckBox,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QPushButton,
    QSizePolicy,
    QStackedWidget,
    QVBoxLayout,
    QWidget,
)

from aaf_desktop.gui.parts.icons import icon
from aaf_desktop.gui.parts.theme import colours

WINDOW_FRAME = QSize(8, 40)
"""Room for the title bar, whose size is not known before it is shown."""

LabelRole = Literal[
    "", "title", "headline", "heading", "sentence", "detail", "strong", "muted", "caution", "error"
]
Item = QWidget | QLayout | None
"""In a row or column, None is a stretch."""


def label(text: str = "", role: LabelRole = "", *, wrap: bool = True) -> QLabel:
    widget = QLabel()
    widget.setTextFormat(Qt.TextFormat.PlainText)
    widget.setText(text)
    widget.setWordWrap(wrap)
    widget.setProperty("role", role)
    return widget


class ElidedLabel(QLabel):
    """Gives way to the controls beside it, and then ends in an ellipsis."""

    def __init__(self, role: LabelRole = "") -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setProperty("role", role)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)

    def setText(self, text: str) -> None:
        super().setText(text)
        self.setToolTip(tooltip(text))

    def paintEvent(self, event: QPaintEvent) -> None:
        text = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, self.width())
        with QPainter(self) as painter:
            painter.drawText(self.rect(), Qt.AlignmentFlag.AlignVCenter, text)


def button(
    text: str, pressed: Callable[[], object], *, symbol: str = "", primary: bool = False
) -> QPushButton:
    widget = QPushButton(text)
    widget.setProperty("primary", primary)
    widget.setAutoDefault(False)
    if symbol:
        widget.setIcon(icon(symbol, "on_accent" if primary else "text"))
    widget.clicked.connect(lambda: pressed())
    return widget


def check_box(text: str, checked: bool = False) -> QCheckBox:
    widget = QCheckBox(menu_text(text))
    widget.setChecked(checked)
    return widget


def tooltip(text: str) -> str:
    """Qt would take a tooltip that looks like HTML for HTML."""
    return f"<p style='white-space: pre-wrap'>{html.escape(text)}</p>" if text else ""


def unbroken(text: str) -> str:
    """A line must not break between a figure and its per cent sign."""
    return text.replace(" %", "\N{NO-BREAK SPACE}%")


def menu_text(text: str) -> str:
    """In menus, buttons and tabs, a single "&" would mark a shortcut."""
    return text.replace("&", "&&")


def highlighted(text: str, span: tuple[int, int] | None) -> str:
    """HTML of the text with a span marked, in bold as well as in colour."""
    start, stop = span or (0, 0)
    before, word, after = map(html.escape, (text[:start], text[start:stop], text[stop:]))
    return f"<span>{before}<b style='background: {colours().mark}'>{word}</b>{after}</span>"


def _filled(layout: QBoxLayout, items: tuple[Item, ...], margin: int, grow: Item) -> None:
    layout.setContentsMargins(margin, margin, margin, margin)
    for item in items:
        if item is None:
            layout.addStretch(1)
        elif isinstance(item, QLayout):
            layout.addLayout(item, int(item is grow))
        else:
            layout.addWidget(item, int(item is grow))


def row(*items: Item, margin: int = 0, grow: Item = None) -> QHBoxLayout:
    layout = QHBoxLayout()
    _filled(layout, items, margin, grow)
    return layout


def column(*items: Item, margin: int = 0, grow: Item = None) -> QVBoxLayout:
    layout = QVBoxLayout()
    _filled(layout, items, margin, grow)
    return layout


def panel(layout: QLayout, role: Literal["", "card", "banner"] = "") -> QFrame:
    frame = QFrame()
    frame.setProperty("role", role)
    frame.setLayout(layout)
    return frame


def fit_to_screen(window: QWidget, width: int, height: int) -> None:
    """Give a window this size, or as much of it as the screen has room for."""
    screen = window.screen().availableGeometry()
    window.resize(QSize(width, height).boundedTo(screen.size() - WINDOW_FRAME))
    if window.isVisible() and (below := window.frameGeometry().bottom() - screen.bottom()) > 0:
        window.move(window.x(), window.y() - below)


class Hinted(QStackedWidget):
    """Shows its content, or a hint that says why there is none and what to do."""

    def __init__(self, content: QWidget, *actions: QWidget) -> None:
        super().__init__()
        self.hint = label(role="muted")
        self.hint.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.addWidget(content)
        self.addWidget(panel(column(None, self.hint, row(None, *actions, None), None, margin=16)))

    def show_hint(self, text: str) -> None:
        """An empty text brings the content back."""
        self.hint.setText(text)
        self.setCurrentIndex(int(bool(text)))
