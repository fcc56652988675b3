"""One tool: its form, its background job, and what can be done with the result."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QApplication, QProgressBar, QPushButton, QSizePolicy, QWidget

from aaf_desktop.basics.errors import AafError
from aaf_desktop.basics.progress import Progress
from aaf_desktop.basics.words import shorten
from aaf_desktop.files.outputs import WouldOverwrite
from aaf_desktop.files.places import data_folder
from aaf_desktop.files.writing import unused_path
from aaf_desktop.gui.jobs import Job, Work
from aaf_desktop.gui.lab.form import ToolForm
from aaf_desktop.gui.lab.result_view import ResultView
from aaf_desktop.gui.loading import open_runs
from aaf_desktop.gui.parts.dialogs import choose_folder, offer_to_overwrite, show_error
from aaf_desktop.gui.parts.widgets import (
    Hinted,
    button,
    column,
    label,
    menu_text,
    panel,
    row,
    tooltip,
)
from aaf_desktop.gui.study.wizard import Wizard
from aaf_desktop.gui.workspace import Workspace
from aaf_desktop.lab.tool import Tool, ToolQuestions, ToolResult, export_result, run_with_notices
from aaf_desktop.stores.runs.run_files import run_file_name, save_run
from aaf_desktop.study.asking.interview import Interview
from aaf_desktop.study.asking.journal import Journal
from aaf_desktop.trees.run import Run

_FORM_WIDTH = 26  # ems
_NOTICES = 3


def _export(result: ToolResult, folder: Path, *, progress: Progress) -> Path:
    progress("Exporting")
    folder = unused_path(folder)
    export_result(result, folder)
    return folder


def _keep(run: Run, *, progress: Progress) -> Path:
    path = unused_path(data_folder() / "runs" / run_file_name(run))
    save_run(run, path, progress=progress)
    return path


class ToolPage(QWidget):
    """Does one job at a time. The last result stays until a new one arrives."""

    run_opened = Signal()
    handed_over = Signal(object)
    """The `NextTool` that the user wants to go on with."""

    def __init__(self, tool: Tool, workspace: Workspace) -> None:
        super().__init__()
        self.tool, self._workspace = tool, workspace
        self.result: ToolResult | None = None
        self.wizard: Wizard | None = None
        self._job: Job | None = None
        self._kept: Path | None = None
        self._ticks = QTimer(self, interval=100)
        self._ticks.timeout.connect(self._show_progress)
        layout = row(self._inputs(), margin=12)
        layout.setSpacing(14)
        layout.addWidget(self._results(), 1)
        self.setLayout(layout)
        self.setFocusProxy(self.form)
        self._refresh()

    def _inputs(self) -> QWidget:
        self.form = ToolForm(self.tool.inputs)
        self.run_button = button("&Run", self.run, primary=True)
        self.run_button.setToolTip("Run (Enter)")
        self.sample_button = button("Fill in the &sample", lambda: self.form.fill(self.tool.sample))
        clear = button("C&lear", lambda: self.form.fill({}))
        buttons = row(self.run_button, self.sample_button, clear, grow=self.run_button)
        side = panel(column(label(self.tool.summary), self.form, buttons, grow=self.form))
        side.setFixedWidth(_FORM_WIDTH * self.fontMetrics().horizontalAdvance("m"))
        return side

    def _results(self) -> QWidget:
        self.message = label()
        self.message.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.message.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self._banner = panel(row(self.message, margin=8), "banner")
        self._banner.hide()
        self.view = ResultView()
        self._content = Hinted(self.view)
        self._content.show_hint(
            "The results appear here.\nFill in the form, or the sample, and press Run."
        )
        self.status = label(wrap=False)
        self.status.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self._bar = QProgressBar(textVisible=False)
        self._bar.setAccessibleName("Progress")
        self._bar.setFixedWidth(180)
        self.cancel_button = button("Cancel", self.cancel)
        self.cancel_button.setToolTip("Cancel (Esc)")
        self.ask_button = button("", self.ask)
        self.tree_button = button("&Open in the tree", self.open_run)
        self.next_button = button("", self._hand_over)
        self.export_button = button("&Export…", self._choose_export)
        self.export_button.setToolTip(
            "Save the tables as CSV and JSON, and the plot as PNG and SVG"
        )
        actions = (self.ask_button, self.tree_button, self.next_button, self.export_button)
        bottom = row(self.status, self._bar, self.cancel_button, *actions, grow=self.status)
        return panel(column(self._banner, self._content, bottom, grow=self._content))

    def run(self) -> None:
        """Start with what the form holds now, in place of a job that is under way."""
        self._run_with({})

    def take_over(self, values: Mapping[str, Any]) -> None:
        """Put another tool's result in the form, and run, or else ask for what is missing."""
        for name, value in values.items():
            self.form.fields[name].write(value)
        self.run()

    def _hand_over(self) -> None:
        if self.result and self.result.next_tool:
            self.handed_over.emit(self.result.next_tool)

    def _run_with(self, more: dict[str, Any]) -> None:
        self.cancel()
        try:
            work = partial(run_with_notices, self.tool, self.form.values() | more)
        except AafError as error:
            self._fail(error)
        else:
            self._tell("")
            self._start(self.tool.title, work, self._show)

    def cancel(self) -> None:
        if self._job:
            self._job.cancel()
            self._show_progress()

    def export(self, folder: Path) -> None:
        """Write the result to a new folder within `folder`."""
        if self.result:
            work = partial(_export, self.result, folder / f"{self.tool.name}-results")
            self._start("Exporting", work, lambda path: self._say(f"Exported to {path}"))

    def open_run(self) -> None:
        """Save the result's run among the user's own, once, and open it."""
        if self._kept and self._kept.is_file():
            self._open(self._kept)
        elif self.result and self.result.run:
            self._start("Saving the run", partial(_keep, self.result.run), self._open)

    def ask(self) -> None:
        """Put the result's questions in the wizard, and run again when that closes."""
        inquiry = self.result.inquiry if self.result else None
        if inquiry and not self.wizard:
            try:
                interview = Interview(inquiry.groups, inquiry.scale, Journal(inquiry.journal))
            except AafError as error:
                self._fail(error)
                return
            self.wizard = Wizard(inquiry.title, inquiry.instructions, self)
            self.wizard.begin(interview)
            self.wizard.finished.connect(self.wizard.close)
            self.wizard.closing.connect(partial(self._use_answers, inquiry))
        if self.wizard:
            self.wizard.show()
            self.wizard.activateWindow()

    def stop(self) -> None:
        """Leave nothing running. Answers are on disk already."""
        if self.wizard:
            self.wizard.close()
        self.cancel()

    def _use_answers(self, inquiry: ToolQuestions) -> None:
        self.wizard = None
        field = self.form.fields[inquiry.input]
        field.write([*(field.read() or ()), inquiry.journal])
        if self.window().isVisible():
            self.run()

    def _choose_export(self) -> None:
        choose_folder(self, "Export to a new folder in", self.export)

    def _start(self, title: str, work: Work, done: Callable[[Any], object]) -> None:
        def finish(result: Any) -> None:
            self._end("")
            done(result)

        self._job = self._workspace.jobs.start(title, work, finish, failed=self._fail, process=True)
        self._ticks.start()
        had_focus = QApplication.focusWidget()
        self._refresh()
        if had_focus and not had_focus.isEnabled():
            self.cancel_button.setFocus()
        self._show_progress()

    def _show_progress(self) -> None:
        if self._job is None or self._job.cancelled:  # perhaps in the main window's list of jobs
            self._end("Cancelled.")
            return
        message, done, total = self._job.state
        self._say(f"{message or 'Starting'}…")
        self._bar.setRange(0, 1000 if total else 0)
        self._bar.setValue(1000 * done // total if total else 0)

    def _end(self, status: str) -> None:
        self._job = None
        self._ticks.stop()
        self._say(status)
        self._refresh()

    def _fail(self, error: BaseException) -> None:
        self._end("These are the earlier results." if self.result else "")
        if isinstance(error, WouldOverwrite):
            offer_to_overwrite(self, error, lambda: self._run_with({"force": True}))
        elif isinstance(error, AafError):
            self._tell(str(error))
        else:
            show_error(self, error)

    def _show(self, finished: tuple[ToolResult, list[str]]) -> None:
        self.result, notices = finished
        self._kept = None
        if len(notices) > _NOTICES:
            notices = [*notices[:_NOTICES], f"And {len(notices) - _NOTICES:,} more."]
        self._tell("\n".join(notices))
        self._content.show_hint("")
        self.view.show_result(self.result)
        if self.result.inquiry:
            self.ask_button.setText(f"&{menu_text(self.result.inquiry.title)}…")
        if self.result.next_tool:
            self.next_button.setText(menu_text(self.result.next_tool.label))
        self._say("Done.")
        self._refresh()

    def _open(self, path: Path) -> None:
        self._kept = path
        self._say(f"Saved as {path.name}, and opened in the main window.")
        open_runs(self._workspace, [path], self._raise_main_window)

    def _raise_main_window(self) -> None:
        self.run_opened.emit()
        if owner := self.window().parentWidget():
            owner.window().raise_()
            owner.window().activateWindow()

    def _say(self, status: str) -> None:
        self.status.setText(shorten(status, 200))
        self.status.setToolTip(tooltip(status))

    def _tell(self, message: str) -> None:
        self.message.setText(message)
        self._banner.setVisible(bool(message))

    def _refresh(self) -> None:
        busy, result = self._job is not None, self.result
        if not busy and self.cancel_button.hasFocus():
            self.run_button.setFocus()
        self._bar.setVisible(busy)
        self.cancel_button.setVisible(busy)
        self.ask_button.setVisible(bool(result and result.inquiry))
        self.tree_button.setVisible(bool(result and result.run))
        self.next_button.setVisible(bool(result and result.next_tool))
        for action in (self.ask_button, self.tree_button, self.next_button, self.export_button):
            action.setEnabled(result is not None and not busy)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        focused = QApplication.focusWidget()
        if event.key() == Qt.Key.Key_Escape:
            self.cancel()
        elif event.key() not in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            super().keyPressEvent(event)
        elif isinstance(focused, QPushButton):
            focused.click()
        elif focused and self.form.isAncestorOf(focused):
            self.run()
