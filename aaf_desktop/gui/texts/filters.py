"""The row of buttons that each narrow the listed texts."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from functools import partial

from PySide6.QtCore import QRect, QSize, Qt, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QPushButton, QSizePolicy, QWidget

from aaf_desktop.basics.words import shorten
from aaf_desktop.gui.parts.widgets import menu_text, tooltip
from aaf_desktop.gui.texts.model import OUTCOME_MARKS
from aaf_desktop.views.text_lists import ERRORS, OVERRULED, TextList
from aaf_desktop.window_state.text_filters import TextFilter

_GAP = 4
_SIGNS = {outcome.label.capitalize(): sign for outcome, (sign, _) in OUTCOME_MARKS.items()}
_MEANINGS = {
    ERRORS: "The chosen result is not right.",
    "Repaired": "The chosen path is better than greedy's.",
    "Broken": "The chosen path is worse than greedy's.",
    "Missed": "A better path is there, but is not chosen.",
    "Not explored": "A right hypothesis is offered, but lies on no path that can be chosen.",
    "Wrong": "No judged path is better, and some paths are unjudged.",
    "Never offered": "No path is right, and none is better.",
    "Unjudged": "The gold does not tell how good greedy's or the chosen result is.",
    OVERRULED: "The rating chooses another result than greedy.",
}


class FilterChips(QWidget):
    """The buttons flow into as many lines as they need."""

    picked = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.chips: dict[str, QPushButton] = {}
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def show_lists(
        self, lists: Sequence[TextList], active: Collection[str], removable: Sequence[TextFilter]
    ) -> None:
        """An empty list has a button only while it is active. The `removable` ones all are."""
        removed_by_click = {texts.title: len(texts.rows) for texts in removable}
        shown = {x.title: len(x.rows) for x in lists if len(x.rows) or x.title in active}
        shown |= removed_by_click
        earlier = self.chips
        self.chips = {
            title: earlier.pop(title) if title in earlier else self._chip(title) for title in shown
        }
        for gone in earlier.values():
            gone.hide()
            gone.deleteLater()
        for title, chip in self.chips.items():
            name = menu_text(shorten(title, 30))
            name += ":" if name[-1:].isdigit() else ""  # as in "Lost in depth 1: 26"
            cross = "×" if title in removed_by_click else ""
            chip.setText(f"{_SIGNS.get(title, '')} {name} {shown[title]:,} {cross}".strip())
            chip.setChecked(title in active or title in removed_by_click)
        self._arrange()

    def _chip(self, title: str) -> QPushButton:
        chip = QPushButton(self)
        chip.setProperty("role", "chip")
        chip.setCheckable(True)
        chip.setCursor(Qt.CursorShape.PointingHandCursor)
        chip.setToolTip(tooltip(_MEANINGS.get(title, title)))
        chip.clicked.connect(partial(self._pick, title))
        self.setTabOrder(next(reversed(self.findChildren(QPushButton)[:-1]), self), chip)
        chip.show()
        return chip

    def _pick(self, title: str, _checked: bool = False) -> None:
        self.picked.emit(title)

    def _arrange(self) -> None:
        x = y = bottom = 0
        for chip in self.chips.values():
            size = chip.sizeHint().boundedTo(QSize(self.width(), 100))
            if x and x + size.width() > self.width():
                x, y = 0, bottom + _GAP
            chip.setGeometry(QRect(x, y, size.width(), size.height()))
            x, bottom = x + size.width() + _GAP, y + size.height()
        self.setFixedHeight(bottom)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()
