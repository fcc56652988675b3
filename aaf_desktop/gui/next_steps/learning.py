"""Learn a rating from the listed texts, and use it or take it home."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QDoubleSpinBox, QLineEdit, QWidget

from aaf_desktop.api.learning import learn
from aaf_desktop.basics.errors import AafError
from aaf_desktop.basics.progress import Progress
from aaf_desktop.files.outputs import OutputKind
from aaf_desktop.gui.choosers.group_chooser import GroupChooser
from aaf_desktop.gui.next_steps.job_dialog import JobDialog
from aaf_desktop.gui.parts.dialogs import choose_target
from aaf_desktop.gui.parts.widgets import button, row
from aaf_desktop.gui.workspace import Workspace
from aaf_desktop.learning.scorer_file import SCORER_FILE, export_scorer
from aaf_desktop.ratings.rating import Rating
from aaf_desktop.ratings.saved_ratings import (
    RATING_FILE,
    check_rating_name,
    renamed,
    save_rating,
    saved_ratings,
)
from aaf_desktop.views.learning_result import LearningResult

_INTRO = (
    "Learns from the gold which paths are best, by the toolbar's layer and metric. The result is "
    "measured on texts that it has not seen. Texts of one group, such as a speaker's, are held out "
    "together."
)


def _unused_name() -> str:
    taken = {rating.name.casefold() for rating in saved_ratings()}
    names = ("learned", *(f"learned-{number}" for number in range(2, len(taken) + 2)))
    return next(name for name in names if name not in taken)


class LearnDialog(JobDialog):
    def __init__(self, parent: QWidget, workspace: Workspace) -> None:
        super().__init__(parent, workspace, "Learn a rating", "Learn", _INTRO)
        self.learnt: LearningResult | None = None
        self.name = QLineEdit(_unused_name())
        self.name.setAccessibleName("Name of the rating")
        self.group = GroupChooser(workspace)
        self.fields.addRow("&Name", self.name)
        self.fields.addRow("&Groups", self.group)
        self.abstains = QCheckBox("Answer &only where this accuracy is guaranteed:")
        self.accuracy = QDoubleSpinBox(decimals=1, minimum=1, maximum=99.9, suffix=" %", value=90)
        self.accuracy.setAccessibleName("Guaranteed accuracy")
        self.accuracy.setEnabled(False)
        self.abstains.toggled.connect(self.accuracy.setEnabled)
        self.fields.addRow(row(self.abstains, self.accuracy, None))
        self.use = button("&Use this rating", partial(self._with_named, self._use), primary=True)
        for made in (
            button("&Save as a file…", partial(self._with_named, self._save)),
            button("Export as &Python…", partial(self._with_named, self._export)),
            self.use,
        ):
            self.result_buttons.addWidget(made)
        self.name.setFocus()

    def begin(self) -> None:
        variant, choice, name = (
            self.workspace.variant,
            self.workspace.choice,
            self.name.text().strip(),
        )
        assert variant
        check_rating_name(name)
        group = self.workspace.group
        accuracy = round(self.accuracy.value() / 100, 3) if self.abstains.isChecked() else None

        def work(progress: Progress) -> tuple[LearningResult, str, str]:
            result = learn(
                variant.dataset,
                layer=choice.layer if choice.layer in variant.dataset.layers else None,
                metric=choice.metric,
                group=group,
                name=name,
                accuracy=accuracy,
                normalise=choice.normalise,
                mapping=choice.mapping,
                progress=progress,
            )
            return result, result.headline, result.detail

        self.run(work, lambda outcome: self._show(*outcome))

    def _show(self, result: LearningResult, headline: str, detail: str) -> None:
        self.learnt = result
        summary = "What did it learn?", "\n".join(result.summary)
        self.show_result(headline, detail, *result.tables, summary)
        self.go.setProperty("primary", False)
        self.go.setText("Learn again")
        self.go.style().polish(self.go)
        self.use.setDefault(True)
        self.use.setFocus()

    def _with_named(self, do: Callable[[Rating], None]) -> None:
        """The name may have been changed since learning."""
        assert self.learnt
        name = self.name.text().strip()
        try:
            check_rating_name(name)
            do(renamed(self.learnt.rating, name))
        except AafError as error:
            self.say(error, error=True)

    def _use(self, rating: Rating) -> None:
        """It is kept among the user's ratings, so that it is there another day."""
        save_rating(rating)
        self.workspace.set_rating(rating)
        self.accept()

    def _save(self, rating: Rating) -> None:
        self._write("rating.json", "Rating (*.json)", RATING_FILE, partial(save_rating, rating))

    def _export(self, rating: Rating) -> None:
        assert self.learnt
        learnt = self.learnt.rating
        named = replace(learnt.whole, name=rating.name)
        export = partial(export_scorer, named, calibration=learnt.calibration)
        self._write("scorer.py", "Python (*.py)", SCORER_FILE, export)

    def _write(
        self, name: str, filters: str, kind: OutputKind, write: Callable[[Path], object]
    ) -> None:
        def start(target: Path) -> None:
            self.run(lambda progress: write(target), lambda _: self.say(f"Saved {target}"))

        inputs = self.workspace.data.files if self.workspace.data else []
        choose = partial(choose_target, self, "Save the rating", name, start, filters)
        choose(kind=kind, inputs=inputs)
