"""The panel in which a weighted rating is adjusted live, fitted to the gold, and saved."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent, QShowEvent
from PySide6.QtWidgets import (
    QComboBox,
    QDockWidget,
    QDoubleSpinBox,
    QFrame,
    QLineEdit,
    QMainWindow,
    QScrollArea,
    QSizePolicy,
    QSlider,
    QWidget,
)

from aaf_desktop.basics.errors import AafError
from aaf_desktop.basics.words import shorten
from aaf_desktop.gui.parts.dialogs import show_message
from aaf_desktop.gui.parts.widgets import button, column, label, panel, row, tooltip
from aaf_desktop.gui.results.live_evaluation import method_of
from aaf_desktop.gui.workspace import Workspace
from aaf_desktop.learning.layer_weights import LayerWeightFit, fit_to_run
from aaf_desktop.ratings.held_out import itself
from aaf_desktop.ratings.layer_ratings import MEANINGS, Aggregate, RatedOver, Term, Weighted
from aaf_desktop.ratings.rating import Rating
from aaf_desktop.ratings.saved_ratings import renamed, save_rating, saved_ratings
from aaf_desktop.views.report.score_tables import fit_sentences, fit_table

_UNSAVED = "adjusted"
_STEPS = 20  # of the slider, per unit of weight
_ABOUT_FIT = (
    "Fitting chooses the weights that do best on the gold, and tests them on held-out texts."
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
        for position, (name, meaning) in enumerate(MEANINGS.items()):
            self.function.addItem(name, name)
            self.function.setItemData(position, f"Takes {meaning}.", Qt.ItemDataRole.ToolTipRole)
        title = label(shorten(layer, 24), "strong", wrap=False)
        title.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        above = row(title, self.function, grow=title)
        self.setLayout(column(above, row(self.slider, self.weight, grow=self.slider)))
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


def show_weights(window: QWidget, workspace: Workspace) -> None:
    """Dock the panel beside the views, so that it covers none of them."""
    if workspace.run is None:
        show_message(window, "Open a run first: its layers are what gets a weight.")
        return
    assert isinstance(window, QMainWindow)
    if (weights := window.findChild(WeightsPanel)) is None:
        weights = WeightsPanel(workspace, window)
        window.addDockWidget(Qt.DockWidgetArea.RightDockWidgetArea, weights)
    weights.show()
    weights.editors[0].slider.setFocus()


class WeightsPanel(QDockWidget):
    """Tree, paths and ranks follow each change."""

    def __init__(self, workspace: Workspace, parent: QWidget) -> None:
        super().__init__("Weights", parent)
        self.setObjectName("weights")
        self.setFeatures(QDockWidget.DockWidgetFeature.DockWidgetClosable)
        self._workspace = workspace
        self.toggleViewAction().toggled.connect(workspace.side_panel_changed)
        self._layers: list[str] = []
        self._to_replace = ""
        self.editors: list[TermEditor] = []
        self._form = column()
        self._soon = QTimer(self, singleShot=True, interval=120)
        self._soon.timeout.connect(self._apply)
        self._equal = button("Equal weights", self._equalise)
        self.goal = QComboBox(minimumContentsLength=8)
        self.goal.setSizeAdjustPolicy(
            QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
        )
        self.goal.setAccessibleName("Layer to fit to")
        self.fit_button = button("Fit to &gold", self._start_fit)
        self.gain = label(_ABOUT_FIT, "muted")
        self.message = label(role="muted")
        self.name = QLineEdit(placeholderText="A name for it")
        self.name.setAccessibleName("Name of the rating")
        self.name.returnPressed.connect(self._save)
        content = column(
            label("A path's rating is the sum over its layers.", "muted"),
            self._form,
            self._equal,
            row(self.goal, self.fit_button, grow=self.goal),
            self.gain,
            row(self.name, button("Save", self._save, primary=True), grow=self.name),
            self.message,
            None,
            margin=8,
        )
        scrolled = QScrollArea(widgetResizable=True)
        scrolled.setFrameShape(QFrame.Shape.NoFrame)
        scrolled.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        scrolled.setWidget(panel(content))
        scrolled.setMinimumWidth(self.fontMetrics().averageCharWidth() * 36)
        self.setWidget(scrolled)
        workspace.rating_changed.connect(self._follow)
        workspace.run_changed.connect(self._follow)
        workspace.jobs.changed.connect(self._follow_jobs)
        self._follow()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.close()
        else:
            super().keyPressEvent(event)

    def showEvent(self, event: QShowEvent) -> None:
        self._follow()
        super().showEvent(event)

    def _follow(self) -> None:
        current = self._workspace.run
        if current is None:
            self.close()
        if current is None or self._soon.isActive():
            return
        variant = self._workspace.variant  # the current tree may end early
        layers = list(variant.dataset.layers if variant else ())
        if layers != self._layers:
            self._build(layers)
        terms = _terms_like(itself(self._workspace.rating), len(layers))
        for editor, term in zip(self.editors, terms, strict=False):
            editor.set_term(term)

    def _build(self, layers: list[str]) -> None:
        self._layers = layers
        for earlier in self.editors:
            earlier.setParent(None)
        self.editors = [TermEditor(layer) for layer in layers]
        self.goal.clear()
        self.goal.addItem("All layers")
        last: QWidget = self
        for depth, (layer, editor) in enumerate(zip(layers, self.editors, strict=True)):
            editor.changed.connect(self._soon.start)
            self._form.addWidget(editor)
            self.goal.addItem(shorten(layer, 24), depth)
            for field in (editor.function, editor.slider, editor.weight):
                self.setTabOrder(last, field)
                last = field

    def _rating(self, name: str) -> Weighted:
        over: RatedOver = getattr(itself(self._workspace.rating), "over", "selected")
        return Weighted(name, tuple(editor.term() for editor in self.editors), over)

    def _apply(self) -> None:
        self._soon.stop()
        self.gain.setText(_ABOUT_FIT)  # the gain was that of other weights
        self.message.clear()
        self._workspace.set_rating(self._rating(_UNSAVED))

    def _equalise(self) -> None:
        for editor in self.editors:
            editor.set_term(Term())
        self._apply()

    def _start_fit(self) -> None:
        dataset, position = self._workspace.dataset, self._workspace.position
        if dataset and position is not None:
            # Weights that were fitted or adjusted on these texts are no fair yardstick.
            method = replace(method_of(self._workspace), ratings=())
            work = partial(fit_to_run, dataset, position, method, self.goal.currentData())
            jobs = self._workspace.jobs
            jobs.start("Fit to gold", work, self._show_fit, failed=self._fit_failed, key="fit")

    def _follow_jobs(self) -> None:
        fitting = any(job.key == "fit" for job in self._workspace.jobs.running)
        self.fit_button.setText("Fitting…" if fitting else "Fit to &gold")

    def _show_fit(self, fit: LayerWeightFit) -> None:
        self.gain.setText("\n\n".join(fit_sentences(fit)))
        self.gain.setToolTip(tooltip(fit_table(fit).note))
        self._workspace.set_rating(fit.rating)

    def _fit_failed(self, error: BaseException) -> None:
        if isinstance(error, AafError):
            self.gain.setText(str(error))
        else:
            self._workspace.jobs.failed.emit(error)

    def _save(self) -> None:
        name, in_force = self.name.text().strip(), self._workspace.rating
        is_unchanged = itself(in_force) == self._rating(in_force.name)
        rating = renamed(in_force, name) if is_unchanged else self._rating(name)  # with its folds
        taken = any(saved.name.casefold() == name.casefold() for saved in saved_ratings())
        if not name:
            self.message.setText("Give the rating a name first.")
            self.name.setFocus()
        elif taken and self._to_replace != name:
            self._to_replace = name
            self.message.setText(f'A rating named "{name}" exists. Save again to replace it.')
        else:
            self._store(rating)

    def _store(self, rating: Rating) -> None:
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
