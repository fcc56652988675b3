"""A dialog that asks a few things, runs a job, and shows what came of it."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QFormLayout, QFrame, QScrollArea, QWidget

from aaf_desktop.basics.errors import AafError
from aaf_desktop.basics.result_table import Table
from aaf_desktop.gui.explore.fields import Form
from aaf_desktop.gui.jobs import Job, Work
from aaf_desktop.gui.jobs_panel import JobWatch
from aaf_desktop.gui.parts.table_view import TableView
from aaf_desktop.gui.parts.widgets import button, column, fit_to_screen, label, panel, row, unbroken
from aaf_desktop.gui.workspace import Workspace

_WIDTH, _HEIGHT_WITH_RESULT = 720, 580


class JobDialog(Form):
    """The main window stays usable meanwhile. Closing the dialog cancels its job."""

    def __init__(
        self, parent: QWidget, workspace: Workspace, title: str, verb: str, intro: str
    ) -> None:
        super().__init__(parent, title, verb, self.begin)
        self.workspace = workspace
        self.fields = QFormLayout()
        self.headline, self.detail = label(role="heading"), label(role="muted")
        self.result_buttons = row(None)
        self._job: Job | None = None
        self._result = QScrollArea(widgetResizable=True)
        self._result.setAccessibleName("Result")
        self._result.setFrameShape(QFrame.Shape.NoFrame)
        self._result.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._below = panel(column(self.headline, self.detail, self._result, self.result_buttons))
        self._below.setContentsMargins(0, 8, 0, 0)
        self._below.hide()
        self._intro = label(intro, "muted")
        self._leave = button("Cancel", self.reject)
        footer = row(self.status, self._leave, self.go, grow=self.status)
        self.setLayout(
            column(self._intro, self.fields, self._below, footer, margin=14, grow=self._below)
        )
        self.setMinimumWidth(min(_WIDTH, self.screen().availableSize().width()))
        JobWatch(workspace.jobs, self).ticked.connect(self._show_progress)
        workspace.jobs.changed.connect(self._notice_the_end)
        workspace.leaving.connect(self.reject)
        self.finished.connect(self._cancel)

    def showEvent(self, event: QShowEvent) -> None:
        """Qt guesses the height for a narrower dialog, in which the intro has more lines."""
        if self._below.isHidden():
            self.resize(self.width(), self.heightForWidth(self.width()))
        super().showEvent(event)

    def begin(self) -> None:
        raise NotImplementedError

    def run(self, work: Work, done: Callable[[Any], object], *, process: bool = False) -> None:
        self.setFocus()  # or it would pass to Cancel, which a second Enter would press
        self.go.setEnabled(False)
        self.say("Starting…")
        self._job = self.workspace.jobs.start(
            self.windowTitle(), work, done, failed=self._fail, process=process, is_costly=True
        )

    def show_result(self, headline: str, detail: str, *parts: Table | tuple[str, str]) -> None:
        """A part is a table, or a title with its text."""
        self.say("")
        self.headline.setText(unbroken(headline))
        self.detail.setText(unbroken(detail))
        body = column(margin=10)
        for part in parts:
            if not isinstance(part, Table):
                body.addWidget(label(part[0], "strong"))
                body.addWidget(label(part[1]))
                continue
            view = TableView(part.title)
            view.setProperty("role", "bare")
            view.show_table(part)
            view.setFixedHeight((len(part.rows) + 2) * view.verticalHeader().defaultSectionSize())
            body.addWidget(label(part.title, "strong"))
            body.addWidget(view)
            if part.note:
                body.addWidget(label(part.note, "muted"))
        body.addStretch(1)
        self._result.setWidget(panel(body, "card"))
        self._leave.setText("Close")
        self._intro.hide()
        self._below.show()
        fit_to_screen(self, self.width(), _HEIGHT_WITH_RESULT)

    def _show_progress(self, running: list[Job]) -> None:
        if self._job and self._job in running:
            message, done, total = self._job.state
            self.say(f"{message} ({done / total:.0%})…" if total else f"{message or 'Working'}…")

    def _notice_the_end(self) -> None:
        if self._job and self._job not in self.workspace.jobs.running:
            if self._job.cancelled:
                self.say("Cancelled.")
            self._job = None
            self.go.setEnabled(True)

    def _fail(self, error: BaseException) -> None:
        self.say(error if isinstance(error, AafError) else "", error=True)
        if not isinstance(error, AafError):
            self.workspace.jobs.failed.emit(error)

    def _cancel(self) -> None:
        if self._job:
            self._job.cancel()
