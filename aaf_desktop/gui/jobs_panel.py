"""The running jobs, each with its progress and a way to cancel it."""

from __future__ import annotations

import time

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtWidgets import QFrame, QProgressBar, QSizePolicy, QToolButton, QWidget

from aaf_desktop.basics.words import shorten
from aaf_desktop.gui.jobs import Job, JobRunner
from aaf_desktop.gui.parts.icons import icon
from aaf_desktop.gui.parts.widgets import button, column, label, row, tooltip

_BAR_STEPS = 1000
_TICK_MILLISECONDS = 150
_NOTICEABLE_SECONDS = 0.3  # a job that ends sooner never flickers into view
_JOBS_SHOWN = 2
_STEPS_SHOWN = 8
_LONGEST_MESSAGE = 90  # a batch's calls, tokens and time left fit


class JobWatch(QObject):
    """Tells several times a second which jobs are worth showing, and once more when none is."""

    ticked = Signal(list)

    def __init__(self, jobs: JobRunner, parent: QObject) -> None:
        super().__init__(parent)
        self._jobs = jobs
        self._timer = QTimer(self, interval=_TICK_MILLISECONDS)
        self._timer.timeout.connect(self._tick)
        jobs.changed.connect(self._wake)

    def _wake(self) -> None:
        if not self._timer.isActive():
            self._timer.start()

    def _tick(self) -> None:
        before = time.monotonic() - _NOTICEABLE_SECONDS
        self.ticked.emit([job for job in self._jobs.running if job.began < before])
        if not self._jobs.running:
            self._timer.stop()


def _show_progress(bar: QProgressBar, job: Job) -> None:
    _, done, total = job.state
    bar.setRange(0, _BAR_STEPS if total else 0)
    bar.setValue(_BAR_STEPS * min(done, total) // total if total else 0)


class JobRow(QWidget):
    def __init__(self, job: Job) -> None:
        super().__init__()
        self._job = job
        self._message = label(wrap=False)
        self._message.setSizePolicy(QSizePolicy.Policy.Maximum, QSizePolicy.Policy.Preferred)
        self._message.setMinimumWidth(40)
        self._bar = QProgressBar(textVisible=False)
        self._bar.setAccessibleName(job.title)
        self._bar.setFixedWidth(90)
        self.cancel = QToolButton(autoRaise=True)
        self.cancel.setIcon(icon("close"))
        self.cancel.setFixedHeight(self.fontMetrics().height() + 2)
        self.cancel.setToolTip("Cancel")
        self.cancel.setAccessibleName(f"Cancel: {job.title}")
        self.cancel.clicked.connect(job.cancel)
        self.setLayout(row(None, self._message, self._bar, self.cancel))

    def refresh(self) -> None:
        message = "Cancelling" if self._job.cancelled else self._job.state[0]
        _show_progress(self._bar, self._job)
        self._message.setText(shorten(message or self._job.title, _LONGEST_MESSAGE))
        self.setToolTip(tooltip(f"{self._job.title}\n{message}"))


class JobsPanel(QWidget):
    """The oldest jobs, side by side, for the status bar."""

    def __init__(self, jobs: JobRunner) -> None:
        super().__init__()
        self.rows: dict[Job, JobRow] = {}
        self._row = row()
        self.setLayout(self._row)
        self.setAccessibleName("Jobs")
        self.setMinimumHeight(self.fontMetrics().height() + 2)
        JobWatch(jobs, self).ticked.connect(self._refresh)

    def _refresh(self, running: list[Job]) -> None:
        shown = running[:_JOBS_SHOWN]
        for job in [job for job in self.rows if job not in shown]:
            self.rows.pop(job).deleteLater()
        for job in shown:
            if job not in self.rows:
                self.rows[job] = JobRow(job)
                self._row.addWidget(self.rows[job])
            self.rows[job].refresh()


class JobSteps(QFrame):
    """The steps of the job that will fill the window: those that are done, and the present one."""

    busy_changed = Signal(bool)

    def __init__(self, jobs: JobRunner) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self._job: Job | None = None
        self.title, self.done, self.present = label(role="heading"), label(role="muted"), label()
        self._bar = QProgressBar(textVisible=False)
        self._bar.setAccessibleName("Progress")
        self.cancel = button("Cancel", lambda: self._job.cancel() if self._job else None)
        self.setLayout(
            column(
                self.title, self.done, self.present, self._bar, row(None, self.cancel), margin=20
            )
        )
        JobWatch(jobs, self).ticked.connect(self._refresh)

    def _refresh(self, running: list[Job]) -> None:
        self._job = job = next((own for own in running if own.brings_data), None)
        if job:
            self.title.setText(job.title)
            done = job.steps[-_STEPS_SHOWN:-1]
            self.done.setText("\n".join(f"✓  {shorten(step, 80)}" for step in done))
            self.done.setVisible(bool(done))
            self.present.setText(
                "Cancelling…" if job.cancelled else f"{job.state[0] or 'Starting'}…"
            )
            _show_progress(self._bar, job)
        self.busy_changed.emit(job is not None)
