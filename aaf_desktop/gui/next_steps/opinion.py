"""Add a second opinion: a further score for each hypothesis, from a model."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from aaf_desktop.agents.second_opinions.adding import AddedScore, add_score
from aaf_desktop.agents.second_opinions.scorers import SCORERS
from aaf_desktop.files.places import data_folder, is_shipped
from aaf_desktop.files.writing import unused_path
from aaf_desktop.gui.explore.fields import named_box
from aaf_desktop.gui.next_steps.job_dialog import JobDialog
from aaf_desktop.gui.parts.widgets import label
from aaf_desktop.gui.workspace import Workspace
from aaf_desktop.stores.aafset.dataset_file import SUFFIX, DatasetFile
from aaf_desktop.stores.store import names_dataset_file

_INTRO = (
    "A model gives each hypothesis of one layer a further score. That score becomes a rating, and "
    "learning can weigh it against the others. The model is downloaded the first time. If you "
    "cancel, what is scored stays."
)
_COPY = "Scores are stored in a data set file, so a copy of these runs is made and opened."


class OpinionDialog(JobDialog):
    """`reopen` shows the file again once it has the scores."""

    def __init__(
        self, parent: QWidget, workspace: Workspace, reopen: Callable[[Path], object]
    ) -> None:
        super().__init__(parent, workspace, "Add a second opinion", "Add", _INTRO)
        assert workspace.variant
        self._reopen, self._dataset = reopen, workspace.variant.dataset
        file = workspace.file
        self._file = file if file and names_dataset_file(file) and not is_shipped(file) else None
        has_words = any(self._dataset.words)
        fitting = [name for name, own in SCORERS.items() if has_words or not own.needs_text]
        self.scorer = named_box("Model", fitting)
        self.layer = named_box("Layer to score", list(self._dataset.layers))
        self.layer.setCurrentIndex(self.layer.count() - 1)
        self._meaning = label(role="muted")
        self.fields.addRow("&Model", self.scorer)
        self.fields.addRow("", self._meaning)
        self.fields.addRow("&Layer", self.layer)
        self.scorer.currentIndexChanged.connect(self._describe)
        self._describe()
        self.say("" if self._file else _COPY)
        self.scorer.setFocus()

    def _describe(self) -> None:
        self._meaning.setText(SCORERS[self.scorer.currentText()].description)

    def begin(self) -> None:
        if self._file:
            layer = self.layer.currentText()
            work = partial(add_score, self._file, self.scorer.currentText(), layer=layer)
            self.run(work, partial(self._show, self._file), process=True)
            return
        name = self.workspace.file.parent.name if self.workspace.file else "runs"
        copy = unused_path(data_folder() / f"{name}{SUFFIX}")
        self.run(partial(DatasetFile(copy).add, self._dataset), lambda _: self._score_in(copy))

    def _score_in(self, copy: Path) -> None:
        self._file = copy
        self.begin()

    def _show(self, file: Path, added: AddedScore) -> None:
        self.workspace.said.emit(str(added))
        self.accept()
        self._reopen(file)
