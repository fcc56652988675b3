"""The open runs, grouped by text."""

from __future__ import annotations

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QHeaderView, QTreeWidget, QTreeWidgetItem

from aaf_desktop.gui.table_view import RIGHT
from aaf_desktop.gui.widgets import Hinted, tooltip
from aaf_desktop.gui.workspace import Workspace
from aaf_desktop.model.words import shorten


class RunsList(Hinted):
    picked = Signal()

    def __init__(self, workspace: Workspace) -> None:
        self.tree = tree = QTreeWidget()
        super().__init__(tree)
        self.setMinimumWidth(self.fontMetrics().averageCharWidth() * 26)
        self._workspace = workspace
        self._items: dict[int, QTreeWidgetItem] = {}
        self._runs: dict[int, int] = {}
        tree.setAccessibleName("Open runs")
        tree.setHeaderLabels(["Text, strategy", "Paths"])
        tree.headerItem().setTextAlignment(1, RIGHT)
        tree.setUniformRowHeights(True)
        tree.setIndentation(14)
        tree.header().setStretchLastSection(False)
        tree.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        tree.setColumnWidth(1, tree.fontMetrics().horizontalAdvance("1,000,000") + 20)
        tree.currentItemChanged.connect(self._pick)
        tree.itemClicked.connect(self._pick)
        workspace.dataset_changed.connect(self._fill)
        workspace.run_changed.connect(self._follow)
        self._fill()

    def _fill(self) -> None:
        with QSignalBlocker(self.tree):
            self.tree.clear()
            self._items = {}
            texts: dict[str, QTreeWidgetItem] = {}
            for opened, run in enumerate(self._workspace.dataset or ()):
                if run.text not in texts:
                    texts[run.text] = QTreeWidgetItem(self.tree, [shorten(run.text) or "(no text)"])
                    texts[run.text].setToolTip(0, tooltip(shorten(run.text, 400)))
                    texts[run.text].setFirstColumnSpanned(True)
                cells = [run.provenance.strategy or "run", f"{run.path_count:,}"]
                item = self._items[opened] = QTreeWidgetItem(texts[run.text], cells)
                item.setTextAlignment(1, RIGHT)
        self._runs = {id(item): opened for opened, item in self._items.items()}
        self.show_hint("" if self._items else "The runs that you open or explore appear here.")
        self._follow()

    def _follow(self) -> None:
        current = self._workspace.position
        item = self._items.get(current) if current is not None else None
        if item and self.tree.currentItem() not in (item, item.parent()):
            with QSignalBlocker(self.tree):
                self.tree.setCurrentItem(item)

    def _pick(self, item: QTreeWidgetItem | None) -> None:
        if item:
            self._workspace.select_run(self._runs[id(item.child(0) if item.childCount() else item)])
            self.picked.emit()
