"""What the window shows while nothing is open."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Protocol

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import (
    QFrame,
    QListWidget,
    QListWidgetItem,
    QScrollArea,
    QStackedWidget,
    QWidget,
)

from aaf_desktop.files.places import IS_BUNDLE, SAMPLES
from aaf_desktop.gui.jobs import JobRunner
from aaf_desktop.gui.jobs_panel import JobSteps
from aaf_desktop.gui.parts.delegates import DETAIL, TwoLines
from aaf_desktop.gui.parts.widgets import Hinted, button, column, label, panel, row

SPOKEN_COMMANDS, LANGUAGE = SAMPLES / "spoken-commands", SAMPLES / "language"
SAMPLE_TITLES = {
    SPOKEN_COMMANDS: ("200 spoken commands", "Real 5-best transcripts; model-labelled intents"),
    LANGUAGE: ("Twelve sentences, explored", "Real runs, with model-labelled judgments"),
    SAMPLES / "word-problems.csv": ("60 word problems", "12 samples each from a small model"),
    SAMPLES / "voice-assistant.csv": ("A table to import", "Made-up n-best lists"),
    SAMPLES / "sample.aafstudy": ("A five-minute study", "See what your participants will see"),
}
_STEPS = (
    ("1  Bring alternatives", "Open samples, n-best lists, rankings or trees, or explore a text."),
    ("2  Say what is right", "Add references, judge them yourself, or ask people in a study."),
    ("3  Read the answer", "See if alternatives help, and which stage loses the right one."),
)


class StartCommands(Protocol):
    def open(self) -> None: ...
    def open_paths(self, paths: Sequence[Path]) -> None: ...
    def explore(self) -> None: ...
    def join_study(self) -> None: ...


class _Links(QListWidget):
    """One click, or Enter, opens an item."""

    def __init__(self, name: str, open_paths: Callable[[list[Path]], object]) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setProperty("role", "bare")
        self.setItemDelegate(TwoLines(self))
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFixedHeight(len(SAMPLE_TITLES) * (2 * self.fontMetrics().height() + 8) + 4)
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
        self._open_paths = open_paths
        self.itemClicked.connect(self._open)

    def add(self, path: Path, title: str, detail: str) -> None:
        item = QListWidgetItem(title, self)
        item.setData(DETAIL, detail)
        item.setData(Qt.ItemDataRole.UserRole, str(path))

    def _open(self, item: QListWidgetItem) -> None:
        self._open_paths([Path(item.data(Qt.ItemDataRole.UserRole))])

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and self.currentItem():
            self._open(self.currentItem())
        else:
            super().keyPressEvent(event)


def _card(title: str, content: QWidget) -> QWidget:
    return panel(column(label(title, "strong"), content, margin=10, grow=content), "card")


def _centred(content: QWidget, width: int) -> QWidget:
    content.setMaximumWidth(width)
    across = row(None, content, None)
    across.setStretch(1, 50)
    scroll = QScrollArea(widgetResizable=True)
    scroll.setFrameShape(QFrame.Shape.NoFrame)
    scroll.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    scroll.setWidget(panel(column(None, across, None, margin=8)))
    return scroll


class StartPage(QStackedWidget):
    """A long job, such as the first exploring with its downloads, shows its steps here."""

    def __init__(self, commands: StartCommands, jobs: JobRunner) -> None:
        super().__init__()
        self.explore = button("Explore a sentence", commands.explore)
        if IS_BUNDLE:
            self.explore.hide()
        self.samples = _Links("Samples", commands.open_paths)
        self.recent = _Links("Recent files", commands.open_paths)
        for path, (title, detail) in SAMPLE_TITLES.items():
            self.samples.add(path, title, detail)
        self._recent_box = Hinted(self.recent)
        self._recent_box.setFixedHeight(self.recent.height())
        steps = row(*(_card(title, label(text, "muted")) for title, text in _STEPS))
        lists = row(_card("Try a sample", self.samples), _card("Recent", self._recent_box))
        for cards in (steps, lists):
            for number in range(cards.count()):
                cards.setStretch(number, 1)
        content = column(
            label("AAF Desktop", "title"),
            label(
                "A pipeline that keeps only each best guess passes its first mistake on.", "detail"
            ),
            steps,
            row(
                button("Open…", commands.open, primary=not IS_BUNDLE),
                self.explore,
                button("Join a study", commands.join_study, primary=IS_BUNDLE),
                label("or drop files and folders on this window", "muted", wrap=False),
                None,
            ),
            lists,
        )
        content.setSpacing(10)
        self.job_steps = JobSteps(jobs)
        self.addWidget(_centred(panel(content), 820))
        self.addWidget(_centred(self.job_steps, 560))
        self.job_steps.busy_changed.connect(lambda is_busy: self.setCurrentIndex(int(is_busy)))

    def show_recent(self, paths: Sequence[Path]) -> None:
        self.recent.clear()
        for path in paths:
            self.recent.add(path, path.name, str(path.parent))
        self._recent_box.show_hint("" if paths else "What you open will be listed here.")
