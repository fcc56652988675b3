"""The middle of the window: the start page, or the page of what is open."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QTimer, Signal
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
        self._building = self._build()
        self.addWidget(start)
        workspace.dataset_changed.connect(self._follow)
        workspace.arrived.connect(self._show_arrival)
        workspace.path_requested.connect(lambda: self.show_tab("Tree"))
        workspace.texts_requested.connect(lambda *_: self.show_runs().show_texts())

    @property
    def tab_name(self) -> str:
        return self.run_page.tab_name if self.run_page else ""

    def build_run_page(self) -> RunPage:
        for _ in self._building:
            pass
        assert self.run_page
        return self.run_page

    def build_in_turns(self) -> None:
        """After the window has come up, which spares the start the cost."""
        for _ in self._building:
            QTimer.singleShot(1, self, self.build_in_turns)
            break

    def _build(self) -> Iterator[None]:
        from aaf_desktop.gui.inspect.run_page import RunPage

        page = RunPage()
        yield from page.build(self._workspace, self._commands)
        for name, splitter in page.splitters.items():
            splitter.restoreState(self._settings.state(name))
        page.tabs.currentChanged.connect(self.tab_changed)
        self.run_page = page
        self.addWidget(page)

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
