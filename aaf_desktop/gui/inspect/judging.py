"""How judgments look in the tree and the tables, and the keys that change them."""

from __future__ import annotations

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QKeyEvent
from PySide6.QtWidgets import QWidget

from aaf_desktop.gui.inspect.tree_cursor import TreeCursor
from aaf_desktop.gui.parts.theme import Colours
from aaf_desktop.gui.study.keys import HeldKeys, digit_of
from aaf_desktop.trees.gold.judgments import Verdict


def verdicts_colour(verdicts: Sequence[Verdict | None], theme: Colours) -> QColor:
    if any(verdict and verdict < 0 for verdict in verdicts):
        return QColor(theme.bad)
    return QColor(theme.good if verdicts and all(verdicts) else theme.muted)


class JudgingKeys(HeldKeys):
    """Keys 1 to 4 judge the highlighted hypothesis, and Space moves on within its branch."""

    def __init__(self, view: QWidget, cursor: TreeCursor) -> None:
        self._cursor = cursor
        super().__init__(view)

    def take(self, event: QKeyEvent) -> bool:
        if event.key() == Qt.Key.Key_Space:
            self._cursor.next_offer()
            return True
        digit = digit_of(event) if event.text() else None  # without Num Lock, the keypad navigates
        if digit and not self.repeats(event):
            self._cursor.judge(list(Verdict)[digit - 1])
        return bool(digit)
