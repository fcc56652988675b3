"""Which key gives which answer, on any keyboard, and once only."""

from __future__ import annotations

import sys

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QWidget

Modifier = Qt.KeyboardModifier

_DIGITS = (Qt.Key.Key_0, Qt.Key.Key_1, Qt.Key.Key_2, Qt.Key.Key_3, Qt.Key.Key_4)
_AZERTY = (
    Qt.Key.Key_Agrave,
    Qt.Key.Key_Ampersand,
    Qt.Key.Key_Eacute,
    Qt.Key.Key_QuoteDbl,
    Qt.Key.Key_Apostrophe,
)
_WITHOUT_NUM_LOCK = (
    Qt.Key.Key_Insert,
    Qt.Key.Key_End,
    Qt.Key.Key_Down,
    Qt.Key.Key_PageDown,
    Qt.Key.Key_Left,
)


def is_plain(event: QKeyEvent) -> bool:
    held = Modifier.ControlModifier | Modifier.AltModifier | Modifier.MetaModifier
    return not event.modifiers() & held


def digit_of(event: QKeyEvent) -> int | None:
    """The digit from 0 to 4 that is printed on the pressed key."""
    rows = [_DIGITS, _AZERTY]
    # macOS has no Num Lock, and counts the ordinary arrow keys as part of the keypad.
    if event.modifiers() & Modifier.KeypadModifier and sys.platform != "darwin":
        rows.append(_WITHOUT_NUM_LOCK)
    found = (digit for row in rows for digit, key in enumerate(row) if key == event.key())
    return next(found, None) if is_plain(event) else None


class HeldKeys(QObject):
    """Tells a widget which presses come from a key that is held down.

    On X11 Qt misses some when the machine is busy. There, each follows a release of the same key
    with the same timestamp, which no finger manages.
    """

    def __init__(self, widget: QWidget) -> None:
        super().__init__(widget)
        self._released = (0, 0)
        widget.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyRelease:
            self._released = event.nativeScanCode(), event.timestamp()
        return False

    def repeats(self, press: QKeyEvent) -> bool:
        code, released = self._released
        at_once = 0 != code == press.nativeScanCode() and press.timestamp() - released <= 1
        return press.isAutoRepeat() or at_once
