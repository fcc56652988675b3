"""New study: from the open runs to the file that is sent out."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import (
    QApplication,
    QDialog,
    QPlainTextEdit,
    QStackedWidget,
    QTabWidget,
    QWidget,
)

from aaf_desktop.files.places import is_shipped
from aaf_desktop.gui.dialogs import choose_target, show_error
from aaf_desktop.gui.jobs import Work
from aaf_desktop.gui.study.designer_pages import BasicsPage, MarkdownPage, QuestionsPage
from aaf_desktop.gui.study.join import join_study
from aaf_desktop.gui.widgets import button, column, label, panel, row
from aaf_desktop.gui.workspace import Workspace
from aaf_desktop.model.errors import AafError
from aaf_desktop.model.progress import Progress
from aaf_desktop.study.design import ESTIMATE_NOTE, StudyDesign, StudyDraft, draft_study
from aaf_desktop.study.material import default_prompts
from aaf_desktop.study.pool import HypothesisPool, pool_runs
from aaf_desktop.study.study_file import STUDY_FILTER, STUDY_SUFFIX

_RECOUNT_AFTER = 200  # ms


class StudyDesigner(QDialog):
    """`files` lists the parts once they are written."""

    def __init__(self, parent: QWidget, workspace: Workspace) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle("New study")
        self._jobs, self._job_key = workspace.jobs, f"study-{id(self)}"
        self._runs = [opened.run for opened in workspace.runs]
        first = workspace.runs[0].path
        self._folder = Path.home() if is_shipped(first) else first.parent
        self._pool: HypothesisPool | None = None
        self.files: list[Path] = []

        usual = StudyDesign()
        self.basics, self.questions = BasicsPage(usual), QuestionsPage(usual.questionnaire)
        self.consent = MarkdownPage("Consent", usual.consent)
        self.instructions = MarkdownPage("Instructions", usual.instructions)
        self.tabs = QTabWidget()
        self.tabs.addTab(self.basics, "Study")
        self.tabs.addTab(self.questions, "Questions")
        self.tabs.addTab(self.consent, "Consent")
        self.tabs.addTab(self.instructions, "Instructions")
        self.summary = label("Collecting the hypotheses…", "heading")
        self.create_button = button("Create the &study…", self._choose_file, primary=True)
        self.create_button.setEnabled(False)
        note = label(ESTIMATE_NOTE, "muted")
        buttons = row(note, button("Cancel", self.reject), self.create_button, grow=note)
        self._pages = QStackedWidget()
        self._pages.addWidget(panel(column(self.tabs, self.summary, buttons, grow=self.tabs)))
        self.setLayout(column(self._pages, margin=12))
        self.resize(960, 620)
        self.basics.title.setFocus()

        self._timer = QTimer(self, singleShot=True, interval=_RECOUNT_AFTER)
        self._timer.timeout.connect(self._recount)
        self.basics.changed.connect(self._timer.start)
        self.finished.connect(self._stop)
        self._start("Collecting", partial(pool_runs, self._runs), self._pooled, self._refuse)

    def _start(
        self,
        title: str,
        work: Work,
        done: Callable[..., object],
        failed: Callable[[BaseException], object],
    ) -> None:
        self._timer.stop()
        self._jobs.start(title, work, done, failed=failed, key=self._job_key)

    def _stop(self) -> None:
        self._timer.stop()
        self._jobs.cancel(self._job_key)

    def _pooled(self, pool: HypothesisPool) -> None:
        self._pool = pool
        self.basics.offer(pool.texts)
        self.questions.offer(default_prompts(pool.texts))
        self._recount()

    def _drafting(self, pool: HypothesisPool) -> Work:
        """The work of drafting, from the fields as they are now."""
        basics, runs = self.basics, self._runs
        pool = replace(pool, texts=basics.chosen(pool.texts))
        layers = default_prompts(pool.texts)
        design = StudyDesign(
            basics.title.text(),
            basics.contact.text(),
            self.consent.edit.toPlainText(),
            self.instructions.edit.toPlainText(),
            {layer: prompt for layer, prompt in self.questions.layers.pairs() if layer in layers},
            self.questions.questionnaire(),
            basics.only_results.isChecked(),
            checks=basics.checks.value(),
            part_minutes=basics.minutes.value(),
        )
        before, known = basics.preclassify.path(), basics.known.path()
        return lambda progress: draft_study(pool, design.informed(before, known, runs))

    def _recount(self) -> None:
        if self._pool:
            self._start("Counting", self._drafting(self._pool), self._counted, self._refuse)

    def _counted(self, draft: StudyDraft) -> None:
        self.summary.setText(draft.summary())
        self.create_button.setEnabled(True)

    def _refuse(self, error: BaseException) -> None:
        self.create_button.setEnabled(False)
        self.summary.setText(str(error))
        if not isinstance(error, AafError):
            show_error(self, error)

    def _choose_file(self) -> None:
        name = self._folder / f"study{STUDY_SUFFIX}"
        choose_target(self, "Create the study", name, self.save, STUDY_FILTER)

    def save(self, path: Path) -> None:
        assert self._pool
        drafting = self._drafting(self._pool)

        def write(progress: Progress) -> StudyDraft:
            draft: StudyDraft = drafting(progress=progress)
            draft.save(path)
            return draft

        self._start("Creating", write, partial(self._created, path), partial(show_error, self))

    def _created(self, path: Path, draft: StudyDraft) -> None:
        self.files = draft.files(path)
        where = f"Send each participant this file: {path}"
        if len(self.files) > 1:
            first, last = self.files[0], self.files[-1]
            where = f"Send each participant one of the files from {first} to {last.name}."
        if key_file := draft.key_file(path):
            where += f"\nKeep {key_file.name} to yourself: it holds the known answers."
        self.invitation = QPlainTextEdit(draft.invitation(path), tabChangesFocus=True)
        self.invitation.setAccessibleName("Invitation")
        copy = button("&Copy the invitation", self._copy, symbol="content-copy", primary=True)
        trial = button("&Try it yourself", self._try)
        page = column(
            label("The study is ready", "title"),
            label(f"{draft.summary()}\n{where}"),
            label("An invitation to paste into an e-mail:", "muted"),
            self.invitation,
            row(copy, trial, None, button("Close", self.accept)),
        )
        self._pages.setCurrentIndex(self._pages.addWidget(panel(page)))
        copy.setFocus()

    def _copy(self) -> None:
        QApplication.clipboard().setText(self.invitation.toPlainText())

    def _try(self) -> None:
        join_study(self.files[0], self.parentWidget())
