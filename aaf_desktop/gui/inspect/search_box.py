"""The search field, which steps through the hypotheses that hold some words."""

from __future__ import annotations

from functools import partial

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QLineEdit, QWidget

from aaf_desktop.gui.parts.widgets import label, row
from aaf_desktop.gui.workspace import Workspace
from aaf_desktop.views.tree.value_search import SearchHits, search

_PAUSE_MILLISECONDS = 200


class SearchBox(QWidget):
    found_changed = Signal(object)
    """A `SearchHits`, or None when nothing is sought."""
    arrived = Signal(str, int)
    """An entry has become current: the query, and which of the entry's matches is meant."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._found: SearchHits | None = None
        self._position = -1
        self.edit = QLineEdit(placeholderText="Find a value", clearButtonEnabled=True)
        self.edit.setAccessibleName("Find a value in this run")
        self.edit.setToolTip("Enter or F3 goes to the next hypothesis that holds it")
        self.edit.setFixedWidth(self.fontMetrics().averageCharWidth() * 22)
        self.status = label(role="muted", wrap=False)
        self.setLayout(row(self.status, self.edit))
        self._pause = QTimer(self, singleShot=True, interval=_PAUSE_MILLISECONDS)
        self._pause.timeout.connect(self._search)
        self.edit.textChanged.connect(lambda: self._pause.start())
        self.edit.returnPressed.connect(lambda: self.step(1))
        workspace.run_changed.connect(self._search)

    def begin(self) -> None:
        self.edit.setFocus()
        self.edit.selectAll()

    def _search(self) -> None:
        run, query = self._workspace.run, self.edit.text().strip()
        self._pause.stop()
        self._workspace.jobs.cancel("search")
        if self._found is not None and not (run and query and self._found.run is run):
            self._show(None)
        if run and query:
            work = partial(search, run, query)
            self._workspace.jobs.start("Searching", work, self._show, key="search")

    def _show(self, found: SearchHits | None) -> None:
        self._found, self._position = found, -1
        self.status.setText("" if found is None else "No match")
        self.found_changed.emit(found)
        self.step(1)

    def step(self, by: int) -> None:
        if self._pause.isActive():
            self._search()
        elif found := self._found:
            self._position = (self._position + by) % len(found)
            self.status.setText(f"{self._position + 1:,} of {len(found):,}")
            entry, number = found.locate(self._position)
            self._workspace.select_entry(entry)
            self.arrived.emit(found.query, number)
