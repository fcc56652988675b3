"""The page of an open run: its text, the tabs, and the hypotheses beside them."""

from __future__ import annotations

from collections.abc import Callable
from pkgutil import resolve_name
from typing import Any

from PySide6.QtCore import QEvent, Qt
from PySide6.QtWidgets import QSplitter, QTabWidget, QWidget

from aaf_desktop.analysis.paths import run_table
from aaf_desktop.analysis.search import matcher
from aaf_desktop.files.places import IS_BUNDLE
from aaf_desktop.gui.actions import TABS
from aaf_desktop.gui.inspect.hypotheses import HypothesesPanel
from aaf_desktop.gui.inspect.paths import PathsTab
from aaf_desktop.gui.inspect.search_box import SearchBox
from aaf_desktop.gui.inspect.tree import RunTree
from aaf_desktop.gui.widgets import column, highlighted, label, panel, row, tooltip
from aaf_desktop.gui.workspace import Workspace
from aaf_desktop.model.hypothesis import HypothesisSet
from aaf_desktop.model.words import excerpt, locate

_LATE_TABS = {
    "Why": "aaf_desktop.gui.inspect.why:WhyTab",
    "Map": "aaf_desktop.gui.inspect.map_tab:MapTab",
    "Results": "aaf_desktop.gui.results.tab:ResultsTab",
}
_SENTENCE_CHARACTERS = 170


class RunPage(QWidget):
    def __init__(self, workspace: Workspace, what_if: Callable[[], object]) -> None:
        super().__init__()
        self._workspace = workspace
        self._about: HypothesisSet | None = None
        self.sentence = label(role="sentence")
        self.sentence.setTextFormat(Qt.TextFormat.RichText)
        self.sentence.setAccessibleName("Text")
        self.search = SearchBox(workspace)
        self.tree, self.paths = RunTree(workspace), PathsTab(workspace)
        self.hypotheses = HypothesesPanel(workspace, what_if)
        self._made: dict[str, Any] = {}
        self.tabs = QTabWidget()
        self.tabs.setAccessibleName("Views of the run")
        self._layouts = {name: column() for name in TABS if not (IS_BUNDLE and name == "Results")}
        for name, layout in self._layouts.items():
            self.tabs.addTab(panel(layout), name)
        self._put("Tree", self.tree)
        self._put("Paths", self.paths)
        self.splitter = QSplitter(childrenCollapsible=False, handleWidth=8)
        self.splitter.addWidget(self.tabs)
        self.splitter.addWidget(self.hypotheses)
        self.splitter.setSizes([6000, 4300])
        self._top = panel(row(self.sentence, self.search, grow=self.sentence))
        self.setLayout(column(self._top, self.splitter, margin=8, grow=self.splitter))

        self.tabs.currentChanged.connect(self._tab_changed)
        self.hypotheses.set_changed.connect(self._show_sentence)
        self.search.found_changed.connect(self.paths.show_found)
        self.search.arrived.connect(self._select_match)
        self._show_sentence(None)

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
        if current := self._workspace.current:
            self._workspace.select_path(path, current.run.path(path).leaf)
            if TABS[self.tabs.currentIndex()] == "Results":
                self.show_tab("Tree")

    def _tab_changed(self, position: int) -> None:
        name = TABS[position]
        self.hypotheses.setVisible(name == "Tree")
        self._top.setVisible(name != "Results")
        if name not in self._made:
            self._put(name, resolve_name(_LATE_TABS[name])(self._workspace))

    def _select_match(self, query: str) -> None:
        matches = matcher(query)
        self.hypotheses.select(lambda offer: matches(offer.hypothesis.value))

    def _show_sentence(self, about: HypothesisSet | None) -> None:
        self._about = about
        if current := self._workspace.current:
            text = current.run.text
            span = locate(text, about.word, about.span) if about else None
            self.sentence.setText(highlighted(*excerpt(text, span, _SENTENCE_CHARACTERS)))
            facts = (f"{name}: {fact}" for name, fact in run_table(current.run).rows)
            self.sentence.setToolTip(tooltip("\n".join([text[:2000], "", *facts])))

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange:
            self._show_sentence(self._about)
        super().changeEvent(event)
