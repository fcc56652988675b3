"""The main window, which only wires menus, toolbar and pages together."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, QSize, Qt
from PySide6.QtGui import QAction, QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QMainWindow, QMenu, QSizePolicy, QWidget

from aaf_desktop.basics.progress import right_of_way
from aaf_desktop.basics.words import counted, shorten
from aaf_desktop.files.places import IS_BUNDLE
from aaf_desktop.gui.actions import MenuAction, action_table
from aaf_desktop.gui.choosers.criterion_chooser import CriterionChooser
from aaf_desktop.gui.choosers.rating_chooser import RatingChooser
from aaf_desktop.gui.commands import Commands
from aaf_desktop.gui.jobs import JobRunner
from aaf_desktop.gui.jobs_panel import JobsPanel
from aaf_desktop.gui.parts.dialogs import ask_to_stop, show_error
from aaf_desktop.gui.parts.icons import icon
from aaf_desktop.gui.parts.widgets import (
    column,
    fit_to_screen,
    label,
    menu_text,
    panel,
    row,
    tooltip,
)
from aaf_desktop.gui.settings import Settings
from aaf_desktop.gui.start_page import SAMPLE_TITLES
from aaf_desktop.gui.workspace import Workspace

if TYPE_CHECKING:
    from aaf_desktop.gui.inspect.run_page import RunPage

_STATUS_MILLISECONDS = 10_000


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.settings = Settings()
        self.jobs = JobRunner(self)
        self.workspace = workspace = Workspace(self.jobs)
        self.commands = Commands(self, workspace, self.settings)
        self.pages, self.banner = self.commands.pages, self.commands.banner
        self.start_page = self.pages.start_page
        self.criterion_chooser = CriterionChooser(workspace)
        self.rating_chooser = RatingChooser(workspace)
        self.jobs_panel = JobsPanel(self.jobs)
        self.menu_actions: dict[MenuAction, QAction] = {}
        self.gold_label = label(role="muted", wrap=False)
        self._recent = QMenu("Open &recent", self)
        self.setCentralWidget(panel(column(self.banner, self.pages, grow=self.pages)))
        self.statusBar().setSizeGripEnabled(False)
        self.statusBar().addPermanentWidget(self.jobs_panel)
        self.statusBar().addPermanentWidget(self.gold_label)
        self.setAcceptDrops(True)
        self._add_actions()
        fit_to_screen(self, 1366, 800)
        self.restoreGeometry(self.settings.state("geometry"))

        self.jobs.failed.connect(partial(show_error, self))
        workspace.said.connect(partial(self.statusBar().showMessage, timeout=_STATUS_MILLISECONDS))
        workspace.dataset_changed.connect(self._name_the_window)
        workspace.opened.connect(self._list_recent)
        for signal in (
            workspace.dataset_changed,
            workspace.history_changed,
            workspace.choice_changed,
        ):
            signal.connect(self._enable_actions)
        workspace.judgments_changed.connect(self._describe_gold)
        workspace.classify_requested.connect(partial(self.commands.classify, only_unjudged=True))
        self._name_the_window()
        self._enable_actions()
        self._list_recent([])

    @property
    def run_page(self) -> RunPage | None:
        return self.pages.run_page

    def _add_actions(self) -> None:
        toolbar = self.addToolBar("Toolbar")
        toolbar.setMovable(False)
        toolbar.toggleViewAction().setVisible(False)
        toolbar.setIconSize(QSize(16, 16))
        toolbar.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        menus: dict[str, QMenu] = {}
        for action in action_table(self.commands):
            if action.menu not in menus:
                menus[action.menu] = self.menuBar().addMenu(action.menu)
            if action.starts_group:
                menus[action.menu].addSeparator()
            made = self.menu_actions[action] = menus[action.menu].addAction(action.text)
            made.setShortcut(action.keys)
            made.setCheckable(action.is_checked is not None)
            made.triggered.connect(lambda _=False, do=action.do: do())
            if action.toolbar:
                made.setIcon(icon(action.icon))
                made.setIconText(action.toolbar)
                made.setIconVisibleInMenu(False)
                made.setToolTip(f"{action.name} ({action.keys})")
                toolbar.addAction(made)
        choosers = panel(row(None, self.criterion_chooser, self.rating_chooser))
        choosers.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        toolbar.addWidget(choosers)
        samples = QMenu("Open a sa&mple", self)
        for path, (title, _) in SAMPLE_TITLES.items():
            samples.addAction(title, partial(self.commands.open_paths, [path]))
        after_open = menus["&File"].actions()[2]
        for menu in (self._recent, samples):
            menus["&File"].insertMenu(after_open, menu)

    def _name_the_window(self) -> None:
        data = self.workspace.data
        self.setWindowTitle(f"{shorten(data.name)} – AAF Desktop" if data else "AAF Desktop")

    def _enable_actions(self) -> None:
        data, history = self.workspace.data, self.workspace.history
        met = {
            "": True,
            "run": data is not None,
            "other gold": bool(data and data.gold_file),
            "selection": bool(data and data.whole),
            "undo": bool(history and history.can_undo),
            "redo": bool(history and history.can_redo),
            "agents": not IS_BUNDLE,
            "run and agents": data is not None and not IS_BUNDLE,
        }
        for action, made in self.menu_actions.items():
            made.setEnabled(met[action.needs])
            if action.is_checked:
                made.setChecked(action.is_checked())
        for chooser in (self.criterion_chooser, self.rating_chooser):
            chooser.setVisible(data is not None)

    def _describe_gold(self) -> None:
        data, judgments, kinds = self.workspace.data, self.workspace.judgments, []
        if data and data.dataset.references:
            kinds.append("references")
        if judgments:
            kinds.append(counted(len(judgments), "judgment"))
        source = f" from {shorten(data.gold_file.name, 30)}" if data and data.gold_file else ""
        marked = ", including model-labelled ones" if judgments.model_labelled else ""
        marked += "; agreement is too low" if judgments.low_agreement else ""
        self.gold_label.setText(f"Gold{source}: {' and '.join(kinds)}{marked} " if kinds else "")
        self.gold_label.setToolTip(tooltip(f"{judgments.origin} {judgments.low_agreement}".strip()))

    def _list_recent(self, paths: list[Path]) -> None:
        if paths:
            self.settings.keep_recent(paths if len(paths) == 1 else [paths[0].parent])
        recent = self.settings.recent()
        self.start_page.show_recent(recent)
        self._recent.clear()
        self._recent.setEnabled(bool(recent))
        for path in recent:
            self._recent.addAction(menu_text(path.name), partial(self.commands.open_paths, [path]))

    def event(self, event: QEvent) -> bool:
        if event.type() != QEvent.Type.UpdateRequest:
            return super().event(event)
        with right_of_way():  # all painting happens within this event
            return super().event(event)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        urls = event.mimeData().urls()
        self.commands.open_paths([Path(url.toLocalFile()) for url in urls if url.isLocalFile()])

    def _stop_and_close(self) -> None:
        self.jobs.shut_down()
        self.close()

    def closeEvent(self, event: QCloseEvent) -> None:
        if titles := [
            job.title for job in self.jobs.running if job.is_costly and not job.cancelled
        ]:
            event.ignore()
            ask_to_stop(self, titles, self._stop_and_close)
            return
        for child in self.findChildren(QWidget, options=Qt.FindChildOption.FindDirectChildrenOnly):
            if child.isWindow() and child.isVisible():
                child.close()
        self.jobs.shut_down()
        self.banner.stop_listening()
        self.commands.memory.flush()
        self.settings.keep_state("geometry", self.saveGeometry())
        self.pages.keep_sizes()
        super().closeEvent(event)
