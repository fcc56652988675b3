"""Compare: choosing the other system, and the bar that stands above the tabs meanwhile."""

from __future__ import annotations

from functools import partial
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QFrame, QWidget

from aaf_desktop.api.comparing import compare, system_names
from aaf_desktop.basics.errors import AafError
from aaf_desktop.basics.progress import Progress
from aaf_desktop.gui.inspect.run_page import RunPage
from aaf_desktop.gui.jobs import Work
from aaf_desktop.gui.next_steps.job_dialog import JobDialog
from aaf_desktop.gui.parts.delegates import add_described, described_box
from aaf_desktop.gui.parts.dialogs import TABLE_FILTERS, PathField, choose_folder, choose_target
from aaf_desktop.gui.parts.widgets import button, column, label, row, unbroken
from aaf_desktop.gui.workspace import Workspace
from aaf_desktop.importing.opening import open_dataset
from aaf_desktop.importing.two_systems import open_systems
from aaf_desktop.ratings.agreement_ratings import Consensus, Vote
from aaf_desktop.ratings.rating import Rating
from aaf_desktop.ratings.rating_catalog import ratings_for
from aaf_desktop.ratings.saved_ratings import saved_ratings
from aaf_desktop.trees.dataset import Dataset
from aaf_desktop.views.conclusion import Conclusion
from aaf_desktop.views.system_comparison import COMPARED_TEXTS, SystemComparison
from aaf_desktop.views.text_lists import won_by

_INTRO = (
    "Compares what the toolbar's rating chooses here (A) with what another system chooses (B), "
    "text by text. B needs no gold of its own, and may be just a line of “id words” for each text."
)
_KEY = "comparison"
_PAUSE_MILLISECONDS = 300  # so that judging in a row compares only once

_Compared = tuple[Dataset, SystemComparison, Conclusion, list[Rating]]
"""System B, how the two compare, and the ratings that fit B."""


def _comparing(
    workspace: Workspace, file: Path, other: Dataset | None = None, rating: Rating | None = None
) -> Work:
    """The work of comparing what is open now. `other` spares reading the file again."""
    data, variant, choice = workspace.data, workspace.variant, workspace.choice
    assert data and variant
    layer = choice.layer if choice.layer in variant.dataset.layers else None
    uses_other_judgments = data.gold_file and not data.gold_is_references
    compare_with = partial(
        compare,
        variant.dataset,
        gold=workspace.judgments if uses_other_judgments else None,
        layer=layer,
        metric=choice.metric,
        group=workspace.group,
        ratings=(workspace.rating, rating),
        normalise=choice.normalise,
        mapping=choice.mapping,
        names=system_names(data.sources[0], file),
    )

    def work(progress: Progress) -> _Compared:
        open_one = partial(open_dataset, progress=progress)
        opened = other or open_systems(variant.dataset, file, open_one, layer=layer)[1]
        comparison, block = compare_with(opened, progress=progress), opened.typical_block
        saved = [each for each in saved_ratings() if each.fits(block)]
        ratings = [*ratings_for(block), Vote(), Consensus(), *saved]
        return opened, comparison, comparison.conclusion, ratings

    return work


class CompareDialog(JobDialog):
    def __init__(self, parent: QWidget, workspace: Workspace, page: RunPage) -> None:
        super().__init__(parent, workspace, "Compare with", "Compare", _INTRO)
        self._page = page
        self.other = PathField("The other system", hint="A data set, lists, a ranking or lines")
        folder = button("Folder…", lambda: choose_folder(self, "A folder", self.other.set_path))
        self.fields.addRow("System B", row(self.other, folder, grow=self.other))
        self.other.setFocus()

    def begin(self) -> None:
        if (file := self.other.path()) is None:
            raise AafError("choose the other system's file or folder")
        self.run(_comparing(self.workspace, file), partial(self._enter, file))

    def _enter(self, file: Path, compared: _Compared) -> None:
        for earlier in self._page.findChildren(CompareBar):
            earlier.stop()
        self._page.bars.addWidget(CompareBar(self.workspace, file, compared))
        self.accept()
        tree = self._page.show_tab("Tree")
        tree.show_view(tree.reader)
        tree.reader.show_other_system()


class CompareBar(QFrame):
    """It compares again whenever the gold, the criterion or a side's rating changes."""

    def __init__(self, workspace: Workspace, file: Path, compared: _Compared) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self._workspace, self._file = workspace, file
        self._other, self._ratings = compared[0], list[Rating]()
        self._rating: Rating | None = None
        self._compared_for = workspace.diagnosis
        self._is_over = False
        self.headline, self.detail = label(role="strong"), label(role="muted")
        self.rating = described_box("The rating of system B", 13, 680)
        self.rating.activated.connect(self._choose_rating)
        self._rating_name = label("B's rating", "muted", wrap=False)
        self.listers = [button("", partial(self._list, side)) for side in range(2)]
        self.export = button("Export the table…", self._ask_where)
        self.stop_button = button("Stop comparing", self.stop)
        ratings, ends = (self._rating_name, self.rating), (self.export, self.stop_button)
        tools = row(*self.listers, *ratings, None, *ends)
        self.setLayout(layout := column(self.headline, self.detail, tools, margin=6))
        layout.setSpacing(3)
        self._pause = QTimer(self, singleShot=True, interval=_PAUSE_MILLISECONDS)
        self._pause.timeout.connect(self._compare)
        workspace.diagnosis_changed.connect(self._follow)
        workspace.leaving.connect(self.stop)
        self._show(compared)

    def _follow(self) -> None:
        diagnosis = self._workspace.diagnosis
        if not self._is_over and diagnosis is not self._compared_for:
            self._compared_for = diagnosis
            self._set_outdated()
            self._pause.start()

    def _set_outdated(self) -> None:
        self._workspace.jobs.cancel(_KEY)
        for widget in (self.headline, self.detail, self.export, *self.listers):
            widget.setEnabled(False)

    def _choose_rating(self, number: int) -> None:
        self._rating = self._ratings[number]
        self._set_outdated()
        self._compare()

    def _compare(self) -> None:
        if self._workspace.diagnosis and not self._is_over:
            work = _comparing(self._workspace, self._file, self._other, self._rating)
            self._workspace.jobs.start("Comparing", work, self._show, failed=self._fail, key=_KEY)

    def _show(self, compared: _Compared) -> None:
        _, comparison, (headline, detail), ratings = compared
        in_force = comparison.diagnoses[1].outcomes.ratings[0]
        self._ratings = list({rating.name: rating for rating in (*ratings, in_force)}.values())
        self.rating.clear()
        for rating in self._ratings:
            add_described(self.rating, rating.name, rating.description)
        self.rating.setCurrentText(in_force.name)
        if max(self._other.path_counts) == 1:  # there is nothing to choose
            self.rating.hide()
            self._rating_name.hide()
        first, second = comparison.names
        self.headline.setText(unbroken(headline))
        sides = "" if first == "A" else f"A is {first}, and B is {second}. "
        self.detail.setText(unbroken(sides + detail))
        wins = comparison.gain.worse, comparison.gain.better
        for lister, title, texts in zip(self.listers, ("A &wins", "&B wins"), wins, strict=True):
            lister.setText(f"{title} {texts:,}")
            lister.setEnabled(bool(texts))
        for widget in (self.headline, self.detail, self.export):
            widget.setEnabled(True)
        self._workspace.set_comparison(comparison)

    def _fail(self, error: BaseException) -> None:
        self.headline.setText("The two cannot be compared in this way.")
        self.detail.setText(str(error))
        self.headline.setEnabled(True)
        self._workspace.set_comparison(None)
        if not isinstance(error, AafError):
            self._workspace.jobs.failed.emit(error)

    def _list(self, side: int) -> None:
        comparison, variant = self._workspace.comparison, self._workspace.variant
        if comparison and variant:
            title, rows = won_by(comparison, side)
            # The texts that only B has come after A's, and are not in the list.
            self._workspace.texts_requested.emit(title, rows[rows < len(variant.dataset)])

    def _ask_where(self) -> None:
        data = self._workspace.data
        inputs = [self._file, *(data.files if data else ())]
        title, name, filters = "Export the comparison", "comparison.csv", TABLE_FILTERS
        choose_target(self, title, name, self._save, filters, kind=COMPARED_TEXTS, inputs=inputs)

    def _save(self, path: Path) -> None:
        workspace = self._workspace
        if comparison := workspace.comparison:
            workspace.jobs.start(
                f"Saving {path.name}",
                lambda progress: comparison.save_rows(path),
                lambda _: workspace.said.emit(f"Saved a row per text in {path}"),
            )

    def stop(self) -> None:
        if not self._is_over:
            self._is_over = True
            self._workspace.jobs.cancel(_KEY)
            self._workspace.set_comparison(None)
            self.hide()
            self.deleteLater()
