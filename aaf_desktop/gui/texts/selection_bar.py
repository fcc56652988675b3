"""Below the list: what can be done with just the texts in it."""

from __future__ import annotations

from typing import Protocol

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QMenu, QPushButton, QSizePolicy, QWidget

from aaf_desktop.files.places import IS_BUNDLE
from aaf_desktop.gui.parts.widgets import button, column, label, panel, row


class ListedTexts(Protocol):
    def measure(self) -> None: ...
    def study(self) -> None: ...
    def export(self) -> None: ...
    def report(self) -> None: ...


class SelectionBar(QWidget):
    """A row of buttons or, where they do not fit, one button with a menu."""

    def __init__(self, listed: ListedTexts) -> None:
        super().__init__()
        self.caption = label(role="muted", wrap=False)
        self.measure = button("Measure", listed.measure)
        self.study, self.export = button("Study…", listed.study), button("Export…", listed.export)
        self.report = button("Report…", listed.report)
        buttons = self.measure, self.study, self.export, *(() if IS_BUNDLE else (self.report,))
        self.folded, menu = QPushButton(), QMenu(self)
        self.folded.setMenu(menu)
        for made in buttons:
            made.setProperty("role", "chip")
            made.setAccessibleName(f"{made.text().rstrip('…')} the listed texts")
            menu.addAction(made.text(), made.click)
        self._measuring = menu.actions()[0]
        line = row(*buttons, None)
        unfolded = column(self.caption, line)
        for layout in (line, unfolded):
            layout.setSpacing(2)
        self._unfolded = panel(unfolded)
        self.setLayout(column(self._unfolded, self.folded))
        self.folded.hide()
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def show_count(self, listed: int, of: int) -> None:
        self.setVisible(listed > 0 and of > 1)
        several = f"{'all' if listed == of else 'these'} {listed:,} texts"
        self.folded.setText(f"With {'this text' if listed == 1 else several}")
        self.caption.setText(f"{self.folded.text()}:")
        self.measure.setEnabled(listed < of)
        self._measuring.setEnabled(listed < of)

    def resizeEvent(self, event: QResizeEvent) -> None:
        fits = self._unfolded.sizeHint().width() <= self.width()
        self._unfolded.setVisible(fits)
        self.folded.setVisible(not fits)
