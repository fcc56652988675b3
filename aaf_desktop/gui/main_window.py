"""The main window, which only wires panels together."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QDockWidget, QMainWindow, QMenu, QStackedWidget, QWidget

from aaf_desktop.files.places import IS_BUNDLE
from aaf_desktop.gui.actions import Action, action_table
from aaf_desktop.gui.commands import Commands
from aaf_desktop.gui.dialogs import show_error
from aaf_desktop.gui.icons import icon
from aaf_desktop.gui.jobs import JobRunner
from aaf_desktop.gui.jobs_panel import JobsPanel
from aaf_desktop.gui.notices import NoticeBanner
from aaf_desktop.gui.rating_chooser import RatingChooser
from aaf_desktop.gui.runs_list import RunsList
from aaf_desktop.gui.settings import Settings
from aaf_desktop.gui.start_page import StartPage
from aaf_desktop.gui.widgets import column, label, menu_text, panel, row, tooltip
from aaf_desktop.gui.workspace import Workspace
from aaf_desktop.model.words import counted, shorten

if TYPE_CHECKING:
    from aaf_desktop.gui.inspect.run_page import RunPage

_STATUS_MILLISECONDS = 10_000
_FRAME = QSize(8, 40)  # room for the title bar, whose size is not known before it is shown


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.settings = Settings()
        self.jobs = JobRunner(self)
        self.workspace = workspace = Workspace(self.jobs)
        self.commands = Commands(self)
        self.menu_actions: dict[Action, QAction] = {}
        self.start_page = StartPage(self.commands)
        self.run_page: RunPage | None = None
        self.runs_list = RunsList(workspace)
        self.jobs_panel = JobsPanel(self.jobs)
        self.banner = NoticeBanner()
        self._pages = QStackedWidget()
        self._pages.addWidget(self.start_page)
        self._gold = label(role="muted", wrap=False)
        self._recent = QMenu("Open &recent", self)
        self.setCentralWidget(panel(column(self.banner, self._pages, grow=self._pages)))
        self.statusBar().addPermanentWidget(self._gold)
        self.setAcceptDrops(True)
        self._arrange(self._add_actions()["&View"])

        self.jobs.failed.connect(partial(show_error, self))
        workspace.said.connect(partial(self.statusBar().showMessage, timeout=_STATUS_MILLISECONDS))
        workspace.run_changed.connect(self._show_current)
        workspace.opened.connect(self._remember)
        workspace.history_changed.connect(self._enable_actions)
        workspace.judgments_changed.connect(self._describe_gold)
        workspace.path_requested.connect(partial(self.commands.show_tab, "Tree"))
        workspace.classify_requested.connect(partial(self.commands.classify, only_unjudged=True))
        self.runs_list.picked.connect(self.show_runs)
        self._show_current()
        self._remember([])

    def _add_actions(self) -> dict[str, QMenu]:
        toolbar = self.addToolBar("Toolbar")
        toolbar.setObjectName("toolbar")
        toolbar.setMovable(False)
        toolbar.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        menus: dict[str, QMenu] = {}
        for action in action_table(self.commands):
            if action.menu not in menus:
                menus[action.menu] = self.menuBar().addMenu(action.menu)
            if action.group:
                menus[action.menu].addSeparator()
            made = self.menu_actions[action] = menus[action.menu].addAction(action.text)
            made.setShortcut(action.keys)
            made.triggered.connect(lambda _=False, do=action.do: do())
            if action.toolbar:
                made.setIcon(icon(action.icon))
                made.setIconText(action.toolbar)
                made.setIconVisibleInMenu(False)
                made.setToolTip(f"{action.name} ({action.keys})")
                toolbar.addAction(made)
        self.rating_chooser = RatingChooser(self.workspace)
        toolbar.addWidget(self.rating_chooser)
        menus["&File"].insertMenu(menus["&File"].actions()[2], self._recent)
        return menus

    def _arrange(self, view_menu: QMenu) -> None:
        docks = [self._dock("Runs", self.runs_list), self._dock("Jobs", self.jobs_panel)]
        view_menu.addSeparator()
        view_menu.addActions([dock.toggleViewAction() for dock in docks])
        self.resize((self.screen().availableSize() - _FRAME).boundedTo(QSize(1280, 760)))
        self.resizeDocks(docks, [520, 110], Qt.Orientation.Vertical)
        self.resizeDocks(docks[:1], [220], Qt.Orientation.Horizontal)
        self.restoreGeometry(self.settings.state("geometry"))
        self.restoreState(self.settings.state("docks"))

    def _dock(self, title: str, content: QWidget) -> QDockWidget:
        dock = QDockWidget(title, self)
        dock.setObjectName(title)
        dock.setWidget(content)
        dock.setTitleBarWidget(panel(row(label(title, "strong"), margin=6)))
        self.addDockWidget(Qt.DockWidgetArea.LeftDockWidgetArea, dock)
        return dock

    def build_run_page(self) -> RunPage:
        """It is built after the window has come up, which spares the start its cost."""
        if self.run_page is None:
            from aaf_desktop.gui.inspect.run_page import RunPage

            self.run_page = RunPage(self.workspace, self.commands.what_if)
            self.run_page.splitter.restoreState(self.settings.state("splitter"))
            self._pages.addWidget(self.run_page)
        return self.run_page

    def show_runs(self) -> RunPage:
        page = self.build_run_page()
        if self._pages.currentWidget() is not page:
            self._pages.setCurrentWidget(page)
            page.tree.setFocus()
        return page

    def show_start(self) -> None:
        self._pages.setCurrentWidget(self.start_page)

    def _show_current(self) -> None:
        current = self.workspace.file
        if self.workspace.run:
            self.show_runs()
        else:
            self.show_start()
        self.setWindowTitle(f"{shorten(current.name)} – AAF Desktop" if current else "AAF Desktop")
        self._enable_actions()

    def _enable_actions(self) -> None:
        has_run = self.workspace.run is not None
        history = self.workspace.history
        met = {
            "": True,
            "run": has_run,
            "undo": bool(history and history.can_undo),
            "redo": bool(history and history.can_redo),
            "agents": not IS_BUNDLE,
            "run and agents": has_run and not IS_BUNDLE,
        }
        for action, made in self.menu_actions.items():
            made.setEnabled(met[action.needs])

    def _describe_gold(self) -> None:
        gold = self.workspace.judgments
        marked = ", including model-labelled ones" if gold.model_labelled else ""
        self._gold.setText(f"Gold: {counted(len(gold), 'judgment')}{marked} " if gold else "")
        self._gold.setToolTip(tooltip(gold.origin))

    def _remember(self, paths: list[Path]) -> None:
        if paths:
            self.settings.remember(paths if len(paths) == 1 else [paths[0].parent])
        recent = self.settings.recent()
        self.start_page.show_recent(recent)
        self._recent.clear()
        self._recent.setEnabled(bool(recent))
        for path in recent:
            self._recent.addAction(menu_text(path.name), partial(self.commands.open_paths, [path]))

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        urls = event.mimeData().urls()
        self.commands.open_paths([Path(url.toLocalFile()) for url in urls if url.isLocalFile()])

    def closeEvent(self, event: QCloseEvent) -> None:
        for child in self.findChildren(QWidget, options=Qt.FindChildOption.FindDirectChildrenOnly):
            if child.isWindow() and child.isVisible() and not isinstance(child, QDockWidget):
                child.close()
        self.jobs.shut_down()
        self.banner.stop_listening()
        self.settings.keep_state("geometry", self.saveGeometry())
        self.settings.keep_state("docks", self.saveState())
        if self.run_page:
            self.settings.keep_state("splitter", self.run_page.splitter.saveState())
        super().closeEvent(event)
