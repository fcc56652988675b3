"""What speaks against the answers, in words, with a button to leave out whom it concerns."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtWidgets import QFrame, QPushButton, QScrollArea

from aaf_desktop.basics.words import shorten
from aaf_desktop.gui.parts.widgets import button, column, label, menu_text, panel, row
from aaf_desktop.study.merging.quality import Doubt

_TALLEST = 150  # pixels
_MOST_SHOWN = 50  # the next ones move up as these are left out


class DoubtsPanel(QScrollArea):
    def __init__(self, leave_out: Callable[[str], object]) -> None:
        super().__init__(widgetResizable=True)
        self.hide()
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setAccessibleName("Doubts about the answers")
        self._leave_out = leave_out
        self.buttons: dict[str, QPushButton] = {}

    def show_doubts(self, doubts: Sequence[Doubt]) -> None:
        self.buttons = {}
        lines = column(margin=8)
        for doubt in doubts[:_MOST_SHOWN]:
            words = label(doubt.sentence)
            lines.addLayout(line := row(words, grow=words))
            if (name := doubt.participant) is not None:
                text = f"Leave out {menu_text(shorten(name, 20))}"
                self.buttons[name] = button(text, partial(self._leave_out, name))
                line.addWidget(self.buttons[name])
        self.setWidget(content := panel(lines, "banner"))
        width = self.window().width() - 40
        self.setFixedHeight(min(max(content.heightForWidth(width), 0) + 4, _TALLEST))
        self.setVisible(bool(doubts))
