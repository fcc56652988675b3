"""Below the list: what can be done with just the texts in it."""

from __future__ import annotations

from typing import Protocol

from PySide6.QtWidgets import QWidget

from aaf_desktop.files.places import IS_BUNDLE
from aaf_desktop.gui.parts.widgets import button, column, label, row


class ListedTexts(Protocol):
    def measure(self) -> None: ...
    def study(self) -> None: ...
    def export(self) -> None: ...
    def report(self) -> None: ...


class SelectionBar(QWidget):
    def __init__(self, listed: ListedTexts) -> None:
        super().__init__()
        self.caption = label(role="muted", wrap=False)
        self.measure = button("Measure", listed.measure)
        self.study, self.export = button("Study…", listed.study), button("Export…", listed.export)
        self.report = button("Report…", listed.report)
        buttons = self.measure, self.study, self.export, self.report
        for made in buttons:
            made.setProperty("role", "chip")
            made.setAccessibleName(f"{made.text().rstrip('…')} the listed texts")
        if IS_BUNDLE:
            self.report.hide()
        line = row(*buttons, None)
        line.setSpacing(2)
        layout = column(self.caption, line)
        layout.setSpacing(2)
        self.setLayout(layout)

    def show_count(self, listed: int, of: int) -> None:
        self.setVisible(listed > 0 and of > 1)
        several = f"{'all' if listed == of else 'these'} {listed:,} texts"
        self.caption.setText(f"With {'this text' if listed == 1 else several}:")
        self.measure.setEnabled(listed < of)
