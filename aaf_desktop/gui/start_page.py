"""What the window shows while nothing is open."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QWidget

from aaf_desktop.files.places import IS_BUNDLE, SAMPLES
from aaf_desktop.gui.delegates import DETAIL, TwoLines
from aaf_desktop.gui.widgets import Hinted, button, column, label, panel, row

if TYPE_CHECKING:
    from aaf_desktop.gui.commands import Commands

_SAMPLES = (
    (
        "language",
        "Twelve sentences, explored and judged",
        "Real runs, with model-labelled judgments",
    ),
    ("voice-assistant.csv", "A voice assistant's n-best lists", "Made-up data, to try the import"),
    ("sample.aafstudy", "A five-minute study", "See what your participants will see"),
)


class _Links(QListWidget):
    """One click, or Enter, opens an item."""

    def __init__(self, name: str, commands: Commands) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setItemDelegate(TwoLines(self))
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
        self._commands = commands
        self.itemClicked.connect(self._open)

    def add(self, path: Path, title: str, detail: str) -> None:
        item = QListWidgetItem(title, self)
        item.setData(DETAIL, detail)
        item.setData(Qt.ItemDataRole.UserRole, str(path))

    def _open(self, item: QListWidgetItem) -> None:
        self._commands.open_paths([Path(item.data(Qt.ItemDataRole.UserRole))])

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and self.currentItem():
            self._open(self.currentItem())
        else:
            super().keyPressEvent(event)


class StartPage(QWidget):
    def __init__(self, commands: Commands) -> None:
        super().__init__()
        self.explore = button("Explore a sentence", commands.explore, primary=True)
        self.explore.setHidden(IS_BUNDLE)
        join = button("Join a study", commands.join_study, primary=IS_BUNDLE)
        self.samples, self.recent = _Links("Samples", commands), _Links("Recent files", commands)
        for name, title, detail in _SAMPLES:
            self.samples.add(SAMPLES / name, title, detail)
        self._recent_box = Hinted(self.recent)
        lists = row(
            column(label("Samples", "heading"), self.samples),
            column(label("Recent", "heading"), self._recent_box),
        )
        lists.setSpacing(16)
        content = column(
            label("AAF Desktop", "title"),
            label(
                "A pipeline that keeps only each stage's best guess passes its first mistake on. "
                "Explore the alternatives as a tree, have people judge them, and measure which "
                "rating finds the best path.",
                "muted",
            ),
            row(self.explore, button("Open", commands.open), join, None),
            lists,
            label("You can also drop runs, folders, tables and studies on this window.", "muted"),
        )
        content.setSpacing(14)
        box = panel(content)
        box.setMaximumSize(760, 440)
        centred = row(None, box, None)
        centred.setStretch(1, 50)
        self.setLayout(column(None, centred, None, margin=24))

    def show_recent(self, paths: Sequence[Path]) -> None:
        self.recent.clear()
        for path in paths:
            self.recent.add(path, path.name, str(path.parent))
        self._recent_box.show_hint("" if paths else "What you open will be listed here.")
