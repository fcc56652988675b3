"""The page of an open run: its tabs, and the search field."""

from __future__ import annotations

from collections.abc import Callable
from pkgutil import resolve_name
from typing import Any

from PySide6.QtWidgets import QTabWidget, QWidget

from aaf_desktop.files.places import IS_BUNDLE
from aaf_desktop.gui.actions import TABS
from aaf_desktop.gui.inspect.paths import PathsTab
from aaf_desktop.gui.inspect.search_box import SearchBox
from aaf_desktop.gui.inspect.tree_tab import TreeTab
from aaf_desktop.gui.widgets import column, panel
from aaf_desktop.gui.workspace import Workspace

_LATE_TABS = {
    "Ranks": "aaf_desktop.gui.results.ranks_tab:RanksTab",
    "Details": "aaf_desktop.gui.results.details_tab:DetailsTab",
}


class RunPage(QWidget):
    def __init__(self, workspace: Workspace, what_if: Callable[[], object]) -> None:
        super().__init__()
        self._workspace = workspace
        self.search = SearchBox(workspace)
        self.tree, self.paths = TreeTab(workspace, what_if), PathsTab(workspace)
        self._made: dict[str, Any] = {}
        self.tabs = QTabWidget()
        self.tabs.setAccessibleName("Views of the run")
        self._layouts = {name: column() for name in TABS if not (IS_BUNDLE and name in _LATE_TABS)}
        for name, layout in self._layouts.items():
            self.tabs.addTab(panel(layout), name)
        self._put("Tree", self.tree)
        self._put("Paths", self.paths)
        self.splitter = self.tree.splitter
        self.tabs.setCornerWidget(self.search)
        self.setLayout(column(self.tabs, margin=8))

        self.tabs.currentChanged.connect(self._tab_changed)
        self.search.found_changed.connect(self.paths.show_found)
        self.search.arrived.connect(self.tree.show_match)

    def _put(self, name: str, tab: QWidget) -> None:
        self._made[name] = tab
        self._layouts[name].addWidget(tab)

    def show_tab(self, name: str) -> Any:
        if name not in self._layouts:
            return None
        self.tabs.setCurrentIndex(TABS.index(name))
        self._made[name].setFocus()
        return self._made[name]

    def go_to(self, path: int) -> None:
        """Show a path in the present tab, if that shows paths."""
        if run := self._workspace.run:
            self._workspace.select_path(path, run.path(path).leaf)
            if TABS[self.tabs.currentIndex()] in _LATE_TABS:
                self.show_tab("Tree")

    def _tab_changed(self, position: int) -> None:
        name = TABS[position]
        self.search.setVisible(name not in _LATE_TABS)
        if name not in self._made:
            self._put(name, resolve_name(_LATE_TABS[name])(self._workspace))
