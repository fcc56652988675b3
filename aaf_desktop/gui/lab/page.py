"""The Lab window: a tab for each tool."""

from __future__ import annotations

from collections.abc import Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QCloseEvent, QKeySequence, QShortcut, QShowEvent
from PySide6.QtWidgets import QTabWidget, QWidget

from aaf_desktop.gui.lab.tool_page import ToolPage
from aaf_desktop.gui.parts.widgets import column, fit_to_screen, menu_text, panel
from aaf_desktop.gui.workspace import Workspace
from aaf_desktop.lab.tool import NextTool, Tool
from aaf_desktop.lab.tools import TOOLS


class LabWindow(QWidget):
    """Closing it cancels its jobs, and keeps its forms and results for when it is shown again."""

    run_opened = Signal()
    """A tool's run has been opened in the workspace, and wants to be seen in the tree."""

    def __init__(
        self, workspace: Workspace, parent: QWidget | None = None, tools: Sequence[Tool] = TOOLS
    ) -> None:
        super().__init__(parent, Qt.WindowType.Window)
        self.setWindowTitle("Lab – AAF Desktop")
        self._workspace, self._tools = workspace, tools
        self.pages: dict[str, ToolPage] = {}
        self.tabs = QTabWidget()
        self.tabs.tabBar().setAccessibleName("Tools")
        self._places = [column() for _ in tools]
        for tool, place in zip(tools, self._places, strict=True):
            self.tabs.addTab(panel(place), menu_text(tool.title))
        self.tabs.currentChanged.connect(self._current_page)
        self.setLayout(column(self.tabs))
        QShortcut(QKeySequence("Ctrl+W"), self).activated.connect(self.close)
        fit_to_screen(self, 1260, 780)

    def show_tool(self, name: str) -> None:
        self.tabs.setCurrentIndex([tool.name for tool in self._tools].index(name))
        self.show()
        self.raise_()
        self.activateWindow()
        self._current_page().setFocus()

    def _current_page(self) -> ToolPage:
        """A page is built when it is first shown, so that the window comes up at once."""
        position = self.tabs.currentIndex()
        tool = self._tools[position]
        if tool.name not in self.pages:
            self.pages[tool.name] = ToolPage(tool, self._workspace)
            self.pages[tool.name].run_opened.connect(self.run_opened)
            self.pages[tool.name].handed_over.connect(self._go_on)
            self._places[position].addWidget(self.pages[tool.name])
            self.pages[tool.name].show()
        return self.pages[tool.name]

    def _go_on(self, next_tool: NextTool) -> None:
        self.show_tool(next_tool.tool)
        self._current_page().take_over(next_tool.values)

    def showEvent(self, event: QShowEvent) -> None:
        self._current_page()
        super().showEvent(event)

    def closeEvent(self, event: QCloseEvent) -> None:
        for page in self.pages.values():
            page.stop()
        super().closeEvent(event)
