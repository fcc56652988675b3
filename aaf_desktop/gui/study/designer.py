"""New study: from the open runs to the file that is sent out."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, QTimer, QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import (
    QApplication,
    QDialog,
    QPlainTextEdit,
    QStackedWidget,
    QTabWidget,
    QWidget,
)

from aaf_desktop.basics.errors import AafError
from aaf_desktop.basics.progress import Progress
from aaf_desktop.basics.words import shorten
from aaf_desktop.files.places import is_shipped
from aaf_desktop.gui.jobs import JobRunner, Work
from aaf_desktop.gui.parts.dialogs import choose_target, confirm_outputs, show_error
from aaf_desktop.gui.parts.widgets import button, column, fit_to_screen, label, panel, row
from aaf_desktop.gui.study.designer_pages import BasicsPage, EffortPage, MarkdownPage, QuestionsPage
from aaf_desktop.gui.study.join import join_study
from aaf_desktop.ratings.saved_ratings import saved_ratings
from aaf_desktop.study.identity import parts_beside
from aaf_desktop.study.making.design import (
    ESTIMATE_NOTE,
    StudyDesign,
    StudyDraft,
    StudyMaterial,
    collect_material,
    draft_study,
    scope_sizes,
)
from aaf_desktop.study.making.handout import Handout
from aaf_desktop.study.media import folders_near
from aaf_desktop.study.questions import StudySize
from aaf_desktop.study.study_file import STUDY_FILTER, STUDY_SUFFIX
from aaf_desktop.trees.dataset import Dataset
from aaf_desktop.trees.gold.coverage import StudyScope

_RECOUNT_AFTER = 200  # ms
_Counts = tuple[Mapping[StudyScope, StudySize], StudyDraft | AafError]


class StudyDesigner(QDialog):
    """`files` lists the parts once they are written."""

    def __init__(self, parent: QWidget, jobs: JobRunner, dataset: Dataset) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        of = f": {shorten(dataset.selection.title)}" if dataset.selection else ""
        self.setWindowTitle(f"New study{of}")
        self._jobs, self._job_key = jobs, f"study-{id(self)}"
        self._dataset = dataset
        self._sources = list(dict.fromkeys(block.file for block in dataset.blocks if block.file))
        own = [file.parent for file in self._sources[:1] if not is_shipped(file)]
        self._folder = own[0] if own else Path.home()
        self._material: StudyMaterial | None = None
        self.files: list[Path] = []

        usual = StudyDesign()
        self.basics, self.questions = BasicsPage(usual), QuestionsPage(usual.questionnaire)
        self.effort = EffortPage()
        self.consent = MarkdownPage("Consent", usual.consent)
        self.instructions = MarkdownPage("Instructions", usual.instructions)
        self.tabs = QTabWidget()
        self.tabs.addTab(self.basics, "Study")
        self.tabs.addTab(self.effort, "Length and sharing")
        self.tabs.addTab(self.questions, "Questions")
        self.tabs.addTab(self.consent, "Consent")
        self.tabs.addTab(self.instructions, "Instructions")
        self.summary = label("Collecting the hypotheses…", "heading")
        self.warning = label(role="caution")
        self.warning.hide()
        self.create_button = button("Create the &study…", self._choose_file, primary=True)
        self.create_button.setEnabled(False)
        note = label(ESTIMATE_NOTE, "muted")
        buttons = row(note, button("Cancel", self.reject), self.create_button, grow=note)
        self._pages = QStackedWidget()
        items = self.tabs, self.summary, self.warning, buttons
        self._pages.addWidget(panel(column(*items, grow=self.tabs)))
        self.setLayout(column(self._pages, margin=12))
        fit_to_screen(self, 900, 560)
        self.basics.title.setFocus()

        self._timer = QTimer(self, singleShot=True, interval=_RECOUNT_AFTER)
        self._timer.timeout.connect(self._recount)
        self.basics.changed.connect(self._timer.start)
        self.effort.changed.connect(self._timer.start)
        self.questions.layers.itemChanged.connect(lambda: self._timer.start())
        self.finished.connect(self._stop)
        ratings = ["all", *(rating.name for rating in saved_ratings())]
        collect = partial(collect_material, self._dataset, ratings)
        self._start("Collecting", collect, self._collected, self._refuse)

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

    def _collected(self, material: StudyMaterial) -> None:
        self._material, pool = material, material.pool
        self.basics.offer(pool.texts, self._dataset.layers)
        self.questions.offer(pool.prompts)
        own = list(material.differences.own)
        self.effort.offer(own, material.ratings, has_media=bool(pool.media))
        self._recount()

    def _choices(self) -> tuple[StudyMaterial, Callable[[], StudyDesign]]:
        """The fields as they are now. The design reads files, and so is left to a job."""
        assert self._material
        basics, effort, pool = self.basics, self.effort, self._material.pool
        pool = replace(pool, texts=basics.chosen(pool.texts))
        design = StudyDesign(
            basics.title.text(),
            basics.contact.text(),
            self.consent.edit.toPlainText(),
            self.instructions.edit.toPlainText(),
            dict(self.questions.layers.pairs()),
            self.questions.questionnaire(),
            effort.scope,
            checks=basics.checks.value(),
            part_minutes=effort.minutes.value(),
            people=effort.people.value(),
            votes=effort.votes.value(),
        )
        files, corrected = (basics.preclassify.path(), basics.known.path()), basics.corrects.path()
        material = replace(self._material, pool=pool, ratings=effort.ratings.currentData())
        if (depth := basics.layer.currentData()) is not None:
            material = material.of_layers({depth})
        prompts = {kind: q for kind, q in design.prompts.items() if kind in material.pool.prompts}

        def informed() -> StudyDesign:
            corrects = parts_beside(corrected) if corrected else ()
            chosen = replace(design, prompts=prompts, corrects=corrects)
            return chosen.informed(*files, self._dataset)

        return material, informed

    def _recount(self) -> None:
        if self._material:
            material, informed = self._choices()

            def count(progress: Progress) -> _Counts:
                design = informed()
                try:
                    draft: StudyDraft | AafError = draft_study(material, design)
                except AafError as error:
                    draft = error
                return scope_sizes(material, design), draft

            self._start("Counting", count, self._counted, self._refuse)

    def _counted(self, counts: _Counts) -> None:
        sizes, draft = counts
        self.effort.show_sizes(sizes)
        if isinstance(draft, AafError):
            self._refuse(draft)
            return
        assert self._material
        media = self._material.pool.media if self.effort.media.isChecked() else {}
        self.summary.setText(draft.summary())
        self.warning.setText(draft.warning(media))
        self.warning.setVisible(bool(self.warning.text()))
        self.create_button.setEnabled(True)

    def _refuse(self, error: BaseException) -> None:
        self.warning.hide()
        self.create_button.setEnabled(False)
        self.summary.setText(str(error))
        if not isinstance(error, AafError):
            show_error(self, error)

    def _choose_file(self) -> None:
        name = self._folder / f"study{STUDY_SUFFIX}"
        choose_target(self, "Create the study", name, self.save, STUDY_FILTER)

    def save(self, path: Path) -> None:
        (material, informed), effort = self._choices(), self.effort
        folders = folders_near(self._sources) if effort.media.isChecked() else []
        pages = effort.page.isChecked()
        table = path.with_name(f"{path.stem}-questions.csv") if effort.table.isChecked() else None

        def prepare(progress: Progress) -> Handout:
            design = replace(informed(), media_folders=folders)
            return Handout(draft_study(material, design), path, pages, table)

        self._start("Creating", prepare, self._confirm, partial(show_error, self))

    def _confirm(self, handout: Handout) -> None:
        def write() -> None:
            done, failed = partial(self._created, handout), partial(show_error, self)
            self._start("Creating", lambda progress: handout.save(), done, failed)

        inputs = [*self._sources, self.basics.preclassify.path(), self.basics.known.path()]
        confirm_outputs(self, handout.outputs(), inputs, write)

    def _created(self, handout: Handout, notices: list[str]) -> None:
        self.files = handout.study_files
        self.invitation = QPlainTextEdit(handout.invitation(), tabChangesFocus=True)
        self.invitation.setAccessibleName("Invitation")
        copy = button("&Copy the invitation", self._copy, symbol="content-copy", primary=True)
        trial = button("&Try it yourself", partial(self._try, handout))
        page = column(
            label("The study is ready", "title"),
            label("\n".join([handout.draft.summary(), handout.directions(), *notices])),
            label("An invitation to paste into an e-mail:", "muted"),
            self.invitation,
            row(copy, trial, None, button("Close", self.accept)),
        )
        self._pages.setCurrentIndex(self._pages.addWidget(panel(page)))
        copy.setFocus()

    def _copy(self) -> None:
        QApplication.clipboard().setText(self.invitation.toPlainText())

    def _try(self, handout: Handout) -> None:
        pages = [QUrl.fromLocalFile(page.absolute()) for page in handout.page_files]
        if not (pages and QDesktopServices.openUrl(pages[0])):
            join_study(self.files[0], self.parentWidget())
