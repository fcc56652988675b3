"""The middle of the window: the start page, or the page of what is open."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QStackedWidget

from aaf_desktop.gui.settings import Settings
from aaf_desktop.gui.start_page import StartPage
from aaf_desktop.gui.workspace import Workspace

if TYPE_CHECKING:
    from aaf_desktop.gui.inspect.run_page import RunPage, RunPageCommands

_MEASURED_AT_ONCE = 10_000  # texts; of more, the tree is shown while the Overview is worked out


class Pages(QStackedWidget):
    tab_changed = Signal()

    def __init__(
        self, workspace: Workspace, start: StartPage, commands: RunPageCommands, settings: Settings
    ) -> None:
        super().__init__()
        self._workspace, self._commands, self._settings = workspace, commands, settings
        self.start_page = start
        self.run_page: RunPage | None = None
        self.addWidget(start)
        workspace.dataset_changed.connect(self._follow)
        workspace.arrived.connect(self._show_arrival)
        workspace.path_requested.connect(lambda: self.show_tab("Tree"))
        workspace.texts_requested.connect(lambda *_: self.show_runs().show_texts())

    @property
    def tab_name(self) -> str:
        return self.run_page.tab_name if self.run_page else ""

    def build_run_page(self) -> RunPage:
        """It is built after the window has come up, which spares the start its cost."""
        if self.run_page is None:
            from aaf_desktop.gui.inspect.run_page import RunPage

            self.run_page = RunPage(self._workspace, self._commands)
            for name, splitter in self.run_page.splitters.items():
                splitter.restoreState(self._settings.state(name))
            self.run_page.tabs.currentChanged.connect(self.tab_changed)
            self.addWidget(self.run_page)
        return self.run_page

    def keep_sizes(self) -> None:
        for name, splitter in self.run_page.splitters.items() if self.run_page else ():
            self._settings.keep_state(name, splitter.saveState())

    def show_runs(self) -> RunPage:
        page = self.build_run_page()
        self.setCurrentWidget(page)
        return page

    def show_tab(self, name: str) -> Any:
        return self.show_runs().show_tab(name)

    def show_start(self) -> None:
        self.setCurrentWidget(self.start_page)

    def _follow(self) -> None:
        if self._workspace.data:
            self.show_runs()
        else:
            self.show_start()

    def _show_arrival(self, texts: int) -> None:
        self.show_tab("Overview" if 1 < texts <= _MEASURED_AT_ONCE else "Tree")
