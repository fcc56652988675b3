"""The wizard on open runs, without a study: answers go into their data set."""

from __future__ import annotations

from contextlib import suppress
from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QWidget

from aaf_desktop.basics.errors import AafError
from aaf_desktop.gui.judgment_edits import annotate
from aaf_desktop.gui.parts.widgets import button, label, row
from aaf_desktop.gui.study.join_pages import centred
from aaf_desktop.gui.study.wizard import Wizard
from aaf_desktop.gui.workspace import Workspace
from aaf_desktop.stores.store import store_annotations
from aaf_desktop.study.asking.own_judgments import ORIGIN, ClassifyTask, OwnJudgments, prepare_task
from aaf_desktop.study.making.design import default_text
from aaf_desktop.trees.dataset import Dataset
from aaf_desktop.trees.gold.judgments import Judgments, combined
from aaf_desktop.views.annotating import write_notes

_STORE_AFTER = 1500  # ms of quiet; the journal has each answer at once


class ClassifyWizard(Wizard):
    def __init__(
        self, parent: QWidget, workspace: Workspace, dataset: Dataset, only_unjudged: bool
    ) -> None:
        super().__init__("Classify", default_text("instructions.md"), parent)
        self._workspace, self._dataset = workspace, dataset
        self._own: OwnJudgments | None = None
        self._timer = QTimer(self, singleShot=True, interval=_STORE_AFTER)
        self._timer.timeout.connect(self._store)
        self.saved.connect(self._timer.start)
        self.finished.connect(lambda: self._store() and self.close())
        self.closing.connect(self._leave)
        self._say("Collecting the hypotheses…")
        prepare = partial(prepare_task, dataset, only_unjudged=only_unjudged)
        self._job = workspace.jobs.start("Collecting", prepare, self._start, failed=self._fail)

    def _say(self, text: str) -> None:
        close = button("&Close", self.close)
        self.show_page(centred("Classify", label(text), row(close, None), None, focus=close))

    def _fail(self, error: BaseException) -> None:
        if isinstance(error, AafError):
            self._say(str(error))
        else:
            self.close()
            self._workspace.jobs.failed.emit(error)

    def _start(self, task: ClassifyTask) -> None:
        try:
            self._own = OwnJudgments(task)
        except AafError as error:
            self._fail(error)
            return
        self.begin(self._own.interview)
        self._store()

    def _store(self) -> bool:
        self._timer.stop()
        try:
            self._store_notes()
            changes = self._own.store() if self._own else {}
        except AafError as error:
            self.tell(f"{error} Your answers are kept, and come back when you classify again.")
            return False
        if changes:
            judgments = self._workspace.judgments.changed(changes)
            self._workspace.set_judgments(combined([judgments, Judgments(origin=ORIGIN)]))
        return True

    def _store_notes(self) -> None:
        """Other data may be open by now, and must not get them."""
        if self._own and (notes := self._own.new_notes()):
            if self._is_still_open:
                annotate(self._workspace, write_notes(self._workspace.annotations, notes))
            else:
                store_annotations(
                    self._dataset, write_notes(self._dataset.annotations, notes).change
                )
            self._own.mark_notes_stored()

    @property
    def _is_still_open(self) -> bool:
        data = self._workspace.data
        return data is not None and self._dataset.blocks[0].file in data.files

    def _leave(self) -> None:
        self._job.cancel()
        if not self._store():
            self._workspace.jobs.failed.emit(AafError(self.message.text()))
        elif self._own:
            with suppress(AafError):  # the same answers would only be stored once more
                self._own.settle()
