"""The dialog in which a weighted rating is adjusted live, fitted to the gold, and saved."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSignalBlocker, Qt, QTimer, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import (
    QComboBox,
    QDialog,
    QDoubleSpinBox,
    QFormLayout,
    QLineEdit,
    QSlider,
    QWidget,
)

from aaf_desktop.analysis.fitting import Fit, fit_rating
from aaf_desktop.analysis.ratings import MEANINGS, Aggregate, Over, Rating, Term, Weighted
from aaf_desktop.engine.saved_ratings import save_rating, saved_ratings
from aaf_desktop.gui.results.evaluator import Request, request_of
from aaf_desktop.gui.table_view import TableView
from aaf_desktop.gui.widgets import Hinted, button, column, label, row
from aaf_desktop.gui.workspace import Workspace
from aaf_desktop.model.errors import AafError
from aaf_desktop.model.progress import Progress, step
from aaf_desktop.model.words import shorten
from aaf_desktop.report.score_tables import fit_table

_UNSAVED = "adjusted"
_STEPS = 20  # of the slider, per unit of weight
_ABOUT_FIT = (
    "Fit to gold chooses the weights and functions that give the best F1 on the judged texts, "
    "and shows what they gain on texts that were held out."
)


class TermEditor(QWidget):
    changed = Signal()

    def __init__(self, layer: str) -> None:
        super().__init__()
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setRange(0, 4 * _STEPS)
        self.slider.setPageStep(_STEPS // 4)
        self.slider.setAccessibleName(f"Weight of {layer}")
        self.weight = QDoubleSpinBox(minimum=-1000, maximum=1000, singleStep=1 / _STEPS, decimals=3)
        self.weight.setAccessibleName(f"Weight of {layer}, as a number")
        self.weight.setKeyboardTracking(False)
        self.function = QComboBox()
        self.function.setAccessibleName(f"Function of {layer}")
        for name, meaning in MEANINGS.items():
            self.function.addItem(f"{name}: {meaning}", name)
        self.setLayout(row(self.slider, self.weight, self.function, grow=self.slider))
        self.slider.valueChanged.connect(self._slid)
        self.weight.valueChanged.connect(self._weighed)
        self.function.currentIndexChanged.connect(self.changed)

    def _slid(self, position: int) -> None:
        self.weight.setValue(position / _STEPS)

    def _weighed(self, weight: float) -> None:
        with QSignalBlocker(self.slider):
            self.slider.setValue(round(weight * _STEPS))
        self.changed.emit()

    def term(self) -> Term:
        return Term(self.weight.value(), self.function.currentData())

    def set_term(self, term: Term) -> None:
        with QSignalBlocker(self):
            self.weight.setValue(term.weight)
            self.function.setCurrentIndex(self.function.findData(term.function))


def _terms_like(rating: Rating, layers: int) -> tuple[Term, ...]:
    if isinstance(rating, Weighted):
        return rating.terms
    return (Term(1.0, rating.function) if isinstance(rating, Aggregate) else Term(),) * layers


def _fit(
    request: Request, source: Path, strategy: str | None, depth: int | None, *, progress: Progress
) -> Fit:
    """Fit to the pipeline of the run at `source`: to this strategy, or else to the widest."""
    evaluation = request.evaluate(progress=step(progress, "Scoring", 0, 2))
    for family in evaluation.families:
        if any(run.source == source for run in family.runs):
            if depth is not None and depth not in family.layers:
                raise AafError("nothing is judged in this layer", remedy="Choose another.")
            cohort = next((own for own in family.explored if own.name == strategy), family.widest)
            report = step(progress, "Trying weights", 1, 2)
            return fit_rating(evaluation, family, cohort, depth=depth, progress=report)
    raise AafError("no text is judged yet", remedy="Classify some, or open a gold standard.")


class WeightsDialog(QDialog):
    """Not modal, so that tree, paths and results can be watched while the weights change.

    `strategy` gives the name of the one to fit to, if the user has picked any.
    """

    def __init__(
        self, workspace: Workspace, strategy: Callable[[], str | None], parent: QWidget
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("Weighted rating")
        self._workspace, self._strategy = workspace, strategy
        self._layers: list[str] = []
        self._to_replace = ""
        self.editors: list[TermEditor] = []
        self._form = QFormLayout()
        self._soon = QTimer(self, singleShot=True, interval=120)
        self._soon.timeout.connect(self._apply)
        self.goal = QComboBox()
        self.goal.setAccessibleName("Layer whose F1 is raised")
        self.fit_button = button("&Fit to gold", self._start_fit)
        self.gain = TableView("Held-out gain")
        self.gain.setSortingEnabled(False)
        self.fitted = Hinted(self.gain)
        self.fitted.setFixedHeight(self.fontMetrics().height() * 4 + 64)
        self.fitted.show_hint(_ABOUT_FIT)
        self.message = label(role="muted")
        self.message.setMinimumHeight(self.fontMetrics().height() * 3)
        self.message.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.name = QLineEdit(placeholderText="A name for this rating")
        self.name.setAccessibleName("Name of the rating")
        self.name.returnPressed.connect(self._save)
        self.setLayout(
            column(
                label("A path's rating is the sum over its layers. Changes apply at once."),
                self._form,
                row(
                    button("&Equal weights", self._equalise),
                    None,
                    label("Raise the F1 of", wrap=False),
                    self.goal,
                    self.fit_button,
                ),
                self.fitted,
                self.message,
                row(
                    self.name,
                    button("&Save", self._save, primary=True),
                    button("Close", self.close),
                ),
                margin=14,
            )
        )
        self.setMinimumWidth(820)
        workspace.rating_changed.connect(self._follow)
        workspace.run_changed.connect(self._close_if_empty)
        workspace.jobs.changed.connect(self._follow_jobs)

    def showEvent(self, event: QShowEvent) -> None:
        self._follow()
        super().showEvent(event)

    def _close_if_empty(self) -> None:
        if self._workspace.run is None:
            self.close()

    def _follow(self) -> None:
        current = self._workspace.run
        if current is None or self._soon.isActive():
            return
        layers = [layer.title for layer in current.layers]
        if layers != self._layers:
            self._build(layers)
        terms = _terms_like(self._workspace.rating, len(layers))
        for editor, term in zip(self.editors, terms, strict=False):
            editor.set_term(term)

    def _build(self, layers: list[str]) -> None:
        self._layers = layers
        while self._form.rowCount():
            self._form.removeRow(0)
        self.editors = [TermEditor(layer) for layer in layers]
        self.goal.clear()
        self.goal.addItem("all layers")
        last: QWidget = self
        for depth, (layer, editor) in enumerate(zip(layers, self.editors, strict=True)):
            editor.changed.connect(self._soon.start)
            self._form.addRow(label(shorten(layer, 24), wrap=False), editor)
            self.goal.addItem(shorten(layer, 24), depth)
            for field in (editor.slider, editor.weight, editor.function):
                self.setTabOrder(last, field)
                last = field
        self.editors[0].slider.setFocus()

    def _rating(self, name: str) -> Weighted:
        over: Over = getattr(self._workspace.rating, "over", "selected")
        return Weighted(name, tuple(editor.term() for editor in self.editors), over)

    def _apply(self) -> None:
        self._soon.stop()
        self.fitted.show_hint(_ABOUT_FIT)  # the gain was that of other weights
        self.message.clear()
        self._workspace.set_rating(self._rating(_UNSAVED))

    def _equalise(self) -> None:
        for editor in self.editors:
            editor.set_term(Term())
        self._apply()

    def _start_fit(self) -> None:
        if file := self._workspace.file:
            # Weights that were fitted or adjusted on these texts are no fair yardstick.
            request = request_of(self._workspace)
            request = replace(request, method=replace(request.method, ratings=()))
            work = partial(_fit, request, file, self._strategy(), self.goal.currentData())
            jobs = self._workspace.jobs
            jobs.start("Fit to gold", work, self._show_fit, failed=self._fit_failed, key="fit")

    def _follow_jobs(self) -> None:
        fitting = any(job.key == "fit" for job in self._workspace.jobs.running)
        self.fit_button.setText("Fitting…" if fitting else "&Fit to gold")

    def _show_fit(self, fit: Fit) -> None:
        table = fit_table(fit)
        self.gain.show_table(table)
        self.fitted.show_hint("")
        self.message.setText(table.note)
        self._workspace.set_rating(fit.rating)

    def _fit_failed(self, error: BaseException) -> None:
        if isinstance(error, AafError):
            self.fitted.show_hint(str(error))
        else:
            self._workspace.jobs.failed.emit(error)

    def _save(self) -> None:
        rating = self._rating(self.name.text().strip())
        name = rating.name
        taken = any(saved.name.casefold() == name.casefold() for saved in saved_ratings())
        if not name:
            self.message.setText("Give the rating a name first.")
            self.name.setFocus()
        elif taken and self._to_replace != name:
            self._to_replace = name
            self.message.setText(f'A rating named "{name}" exists. Save again to replace it.')
        else:
            self._store(rating)

    def _store(self, rating: Weighted) -> None:
        try:
            save_rating(rating)
        except AafError as error:
            self.message.setText(str(error))
            return
        self._to_replace = ""
        self._soon.stop()
        self._workspace.set_rating(rating)
        self.message.setText(
            f'Saved. Choose "{rating.name}" as the rating here, or with --rating in a command.'
        )
