"""The page of what is open: the texts, and beside them the tabs."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from pkgutil import resolve_name
from typing import Any, Protocol

from PySide6.QtCore import QEvent, QObject
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QSplitter, QTabWidget, QWidget

from aaf_desktop.basics.words import shorten
from aaf_desktop.gui.inspect.judging import JudgingKeys
from aaf_desktop.gui.inspect.paths import PathsTab
from aaf_desktop.gui.inspect.search_box import SearchBox
from aaf_desktop.gui.inspect.tree_tab import TreeTab
from aaf_desktop.gui.overview.tab import OverviewCommands, OverviewTab
from aaf_desktop.gui.parts.widgets import button, column, label, panel, row
from aaf_desktop.gui.tab_names import TABS
from aaf_desktop.gui.texts.panel import TextsPanel
from aaf_desktop.gui.texts.selection_bar import ListedTexts
from aaf_desktop.gui.workspace import Workspace

_LATE_TABS = {
    "Errors": "aaf_desktop.gui.errors.tab:ErrorsTab",
    "Ranks": "aaf_desktop.gui.results.ranks_tab:RanksTab",
    "Details": "aaf_desktop.gui.results.details_tab:DetailsTab",
}
_OF_ONE_TEXT = ("Tree", "Paths")
_WITH_CURRENT_TEXT = ("Errors", *_OF_ONE_TEXT)
_WIDTH_FOR_THREE_PANELS = 75  # in lines of text


class RunPageCommands(OverviewCommands, Protocol):
    @property
    def listed(self) -> ListedTexts: ...
    def what_if(self) -> None: ...


class _KeysForTree(JudgingKeys):
    """So that reading and judging many texts never needs the focus to leave their list."""

    def __init__(self, view: QWidget, tree: TreeTab) -> None:
        self._tree = tree
        super().__init__(view, tree.place)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        super().eventFilter(watched, event)
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress:
            return self._tree.isVisible() and self.take(event)
        return False


class RunPage(QWidget):
    def build(self, workspace: Workspace, commands: RunPageCommands) -> Iterator[None]:
        """In steps, since Qt styles all of a widget's children again whenever it gets a parent."""
        self._workspace = workspace
        self.texts, self.search = TextsPanel(workspace, commands.listed), SearchBox(workspace)
        self.overview = OverviewTab(workspace, commands)
        yield
        self.tree, self.paths = TreeTab(workspace, commands.what_if), PathsTab(workspace)
        yield
        self._made: dict[str, Any] = {}
        self.tabs = QTabWidget()
        self.tabs.setAccessibleName("Views")
        self._layouts = {name: column() for name in TABS}
        for name, layout in self._layouts.items():
            self.tabs.addTab(panel(layout), name)
        self._put("Overview", self.overview)
        self._put("Tree", self.tree)
        self._put("Paths", self.paths)
        self.tabs.setCornerWidget(self.search)
        self.search.hide()
        yield
        beside = QSplitter(handleWidth=8)
        beside.addWidget(self.texts)
        beside.addWidget(self.tabs)
        beside.setCollapsible(1, False)
        beside.setSizes([2300, 7700])
        self.splitters = {"texts": beside, "splitter": self.tree.splitter}
        """By their names in the settings."""
        self.selection, self.back = label(), button("Measure all texts again", workspace.widen)
        bar = row(self.selection, self.back, margin=4, grow=self.selection)
        self._selection_bar = panel(bar, "banner")
        self.bars = column(self._selection_bar)
        layout = column(self.bars, beside, grow=beside)
        layout.setContentsMargins(8, 4, 8, 0)
        yield
        self.setLayout(layout)
        yield
        self.tabs.currentChanged.connect(self._tab_changed)
        self.search.found_changed.connect(self.paths.show_found)
        self.search.arrived.connect(self.tree.show_match)
        self.texts.picked.connect(partial(self.show_current_text, takes_focus=False))
        self.texts.width_wanted.connect(self._widen_texts)
        workspace.dataset_changed.connect(self._name_selection)
        self._name_selection()
        self._tab_changed()
        self.texts.table.activated.connect(lambda: self.show_tab(self.tab_name))
        workspace.side_panel_changed.connect(self._make_room)
        _KeysForTree(self.texts.table, self.tree)

    @property
    def tab_name(self) -> str:
        return TABS[self.tabs.currentIndex()]

    def _put(self, name: str, tab: QWidget) -> None:
        self._made[name] = tab
        self._layouts[name].addWidget(tab)

    def show_tab(self, name: str) -> Any:
        """Returns the tab, or None if there is none of that name."""
        if name not in TABS:
            return None
        self.tabs.setCurrentIndex(TABS.index(name))
        self._made[name].setFocus()
        return self._made[name]

    def show_current_text(self, *, takes_focus: bool = True) -> None:
        """Bring the tree to the front, unless the present tab shows the current text too."""
        if self.tab_name not in _WITH_CURRENT_TEXT:
            self.show_tab("Tree")
            if not takes_focus:
                self.texts.setFocus()

    def _name_selection(self) -> None:
        selection = self._workspace.dataset.selection if self._workspace.dataset else None
        self._selection_bar.setVisible(selection is not None)
        if selection:
            share = f"{selection.texts:,} of {selection.of:,} texts"
            self.selection.setText(f" Only {share} are measured: {shorten(selection.title, 120)}")

    def _widen_texts(self, width: int) -> None:
        """For more columns. The tabs keep the larger part."""
        beside = self.splitters["texts"]
        now, whole = beside.sizes()[0], sum(beside.sizes())
        if now and (wanted := min(width, whole * 2 // 5)) > now:
            beside.setSizes([wanted, whole - wanted])

    def show_texts(self) -> None:
        self.texts.show()
        beside = self.splitters["texts"]
        if not beside.sizes()[0]:
            beside.setSizes([2300, 7700])
        self.texts.setFocus()

    def _make_room(self, has_side_panel: bool) -> None:
        is_narrow = self.window().width() < _WIDTH_FOR_THREE_PANELS * self.fontMetrics().height()
        self.texts.setVisible(not (has_side_panel and is_narrow))

    def begin_search(self) -> None:
        """In the current text where that is shown and has the focus, and else among the texts."""
        if self.tab_name in _OF_ONE_TEXT and not self.texts.table.hasFocus():
            self.search.begin()
        else:
            self.show_texts()
            self.texts.begin_search()

    def go_to(self, path: int) -> None:
        if run := self._workspace.run:
            self._workspace.select_path(path, run.path(path).leaf)
            if self.tab_name not in _OF_ONE_TEXT:
                self.show_tab("Tree")

    def _tab_changed(self) -> None:
        name = self.tab_name
        self.search.setVisible(name in _OF_ONE_TEXT)
        self.texts.table.current_is_on_show = name in _WITH_CURRENT_TEXT
        if name not in self._made:
            self._put(name, resolve_name(_LATE_TABS[name])(self._workspace))
