"""The Tree tab."""

from __future__ import annotations

from PySide6.QtCore import QModelIndex
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QHeaderView, QTreeView

from aaf_desktop.gui.inspect.judging import JudgingKeys
from aaf_desktop.gui.inspect.tree_model import BRANCH, GOLD, PATHS, RATING, TreeModel
from aaf_desktop.gui.table_view import KeepsInterpreter
from aaf_desktop.gui.workspace import Workspace
from aaf_desktop.model.judgments import Subject


class RunTree(KeepsInterpreter, QTreeView):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._following = False
        self.items = TreeModel(workspace)
        self._keys = JudgingKeys(self, workspace, self._subjects)
        self.setModel(self.items)
        self.setAccessibleName("Hypothesis tree")
        self.setUniformRowHeights(True)
        self.setAlternatingRowColors(True)
        self.setAllColumnsShowFocus(True)
        self.setIndentation(16)
        self.header().setStretchLastSection(False)
        self.header().setSectionResizeMode(BRANCH, QHeaderView.ResizeMode.Stretch)
        self.setColumnWidth(RATING, self._width_of("−00.000"))
        self.setColumnWidth(GOLD, self._width_of("rather correct"))
        self.selectionModel().currentRowChanged.connect(self._select)
        workspace.run_changed.connect(self._show_run)
        workspace.position_changed.connect(self._follow)
        workspace.rated_changed.connect(self._open_best)
        workspace.judgments_changed.connect(self._show_gold)
        self._show_run()

    def _width_of(self, text: str) -> int:
        return round(self.fontMetrics().horizontalAdvance(text) * 1.12) + 20

    def _show_run(self) -> None:
        self.items.show_run()
        if current := self._workspace.current:
            self.setColumnWidth(PATHS, self._width_of(f"{max(current.run.path_count, 1000):,}"))
        self.expand(self.items.index(0, 0))
        self._show_gold()

    def _open_best(self) -> None:
        if rated := self._workspace.rated:
            index = self.items.index_of(rated.run.path(rated.best).leaf)
            while (index := index.parent()).isValid():
                self.expand(index)
        self.viewport().update()

    def _show_gold(self) -> None:
        self.setColumnHidden(GOLD, not self._workspace.verdicts)
        self.viewport().update()

    def _select(self, index: QModelIndex) -> None:
        if index.isValid() and not self._following and not self.items.item(index).is_group:
            self._workspace.select_entry(self.items.item(index).entry)

    def _follow(self) -> None:
        if entry := self._workspace.entry:
            index = self.items.index_of(entry)
            self._following = True
            self.setCurrentIndex(index)
            self.scrollTo(index)
            self._following = False

    def keyboardSearch(self, search: str) -> None:
        """Letters are shortcuts here, and typing would walk through a million labels."""

    def _subjects(self) -> list[Subject]:
        index = self.currentIndex()
        return self.items.item(index).subjects if index.isValid() else []

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.text() == "*":  # Qt would expand everything below
            self.expand(self.currentIndex())
        elif not self._keys.take(event):
            super().keyPressEvent(event)
