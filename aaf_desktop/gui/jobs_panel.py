"""The running jobs, each with its progress and a way to cancel it."""

from __future__ import annotations

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QFrame, QProgressBar, QScrollArea, QSizePolicy, QToolButton, QWidget

from aaf_desktop.gui.icons import icon
from aaf_desktop.gui.jobs import Job, JobRunner
from aaf_desktop.gui.widgets import column, label, panel, row, tooltip

_STEPS = 1000
_TICK_MILLISECONDS = 150  # a job that ends sooner never flickers into view


class JobRow(QWidget):
    def __init__(self, job: Job) -> None:
        super().__init__()
        self._job = job
        title = label(job.title, wrap=False)
        self._message = label(role="muted", wrap=False)
        for text in (title, self._message):
            text.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self._bar = QProgressBar(textVisible=False)
        self._bar.setAccessibleName(job.title)
        self.cancel = QToolButton(autoRaise=True)
        self.cancel.setIcon(icon("close"))
        self.cancel.setToolTip("Cancel")
        self.cancel.setAccessibleName(f"Cancel: {job.title}")
        self.cancel.clicked.connect(job.cancel)
        self.setLayout(column(row(title, self.cancel, grow=title), self._bar, self._message))

    def refresh(self) -> None:
        message, done, total = self._job.state
        self._bar.setRange(0, _STEPS if total else 0)
        self._bar.setValue(_STEPS * min(done, total) // total if total else 0)
        self._message.setText("Cancelling" if self._job.cancelled else message)
        self.setToolTip(tooltip(f"{self._job.title}\n{message}"))


class JobsPanel(QScrollArea):
    def __init__(self, jobs: JobRunner) -> None:
        super().__init__(widgetResizable=True)
        self._jobs = jobs
        self.rows: dict[Job, JobRow] = {}
        self._idle = label("Nothing is running.", "muted")
        self._column = column(self._idle, None, margin=6)
        self.setWidget(panel(self._column))
        self.setAccessibleName("Jobs")
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._timer = QTimer(self, interval=_TICK_MILLISECONDS)
        self._timer.timeout.connect(self._refresh)
        jobs.changed.connect(self._wake)

    def _wake(self) -> None:
        if not self._timer.isActive():
            self._timer.start()

    def _refresh(self) -> None:
        for job in [job for job in self.rows if job not in self._jobs.running]:
            self.rows.pop(job).deleteLater()
        for job in self._jobs.running:
            if job not in self.rows:
                self.rows[job] = JobRow(job)
                self._column.insertWidget(self._column.count() - 1, self.rows[job])
            self.rows[job].refresh()
        self._idle.setVisible(not self.rows)
        if not self.rows:
            self._timer.stop()
