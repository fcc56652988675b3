"""What the Ranks and Details tabs share: one plot or table of an evaluation at a time."""

from __future__ import annotations

from functools import partial

from PySide6.QtGui import QFocusEvent, QHideEvent, QShowEvent
from PySide6.QtWidgets import QLayout, QWidget

from aaf_desktop.gui.loading import open_gold
from aaf_desktop.gui.parts.dialogs import JUDGMENT_FILTERS, choose_file
from aaf_desktop.gui.parts.widgets import Hinted, button, check_box, column, panel, row
from aaf_desktop.gui.results.live_evaluation import NO_GOLD, LiveEvaluation
from aaf_desktop.gui.results.pane import ContentPane
from aaf_desktop.gui.results.report_export import export_report
from aaf_desktop.gui.results.weights import show_weights
from aaf_desktop.gui.workspace import Workspace
from aaf_desktop.measuring.evaluation.focus import EvaluationFocus
from aaf_desktop.measuring.evaluation.series import PathLink
from aaf_desktop.views.report.sections import EvaluationView, ViewContent


class EvaluationTab(QWidget):
    """It shows the strategy of the current run or, where that does not explore, the widest."""

    def __init__(self, workspace: Workspace, title: str) -> None:
        super().__init__()
        self._workspace, self._title = workspace, title
        self._shown: tuple[EvaluationView, EvaluationFocus] | None = None
        self.live = LiveEvaluation(workspace, title, self)
        self.pane = ContentPane(workspace)
        self.pane.activated.connect(self._open)
        self.all_layers = check_box("All layers")
        self.all_layers.setToolTip("Show every layer that has gold, not only the toolbar's.")
        self.all_layers.toggled.connect(self.live.set_every_layer)
        self._remedies = panel(
            row(
                button("Classify…", self.classify_unjudged, primary=True),
                button("Open references…", self._choose_references),
                button("Open judgments…", self._choose_gold),
            )
        )

    def _lay_out(self, content: QLayout, first_field: QWidget) -> None:
        self._first_field = first_field
        self.hinted = Hinted(panel(content), self._remedies)
        self.setLayout(column(self.hinted))
        self.live.changed.connect(self._follow_evaluation)
        self._workspace.run_changed.connect(self.show_view)
        self._follow_evaluation()

    @property
    def view(self) -> EvaluationView:
        raise NotImplementedError

    def _sentence(self, focus: EvaluationFocus) -> str:
        """What the tab says beside the view. It is worked out in the background."""
        raise NotImplementedError

    def _show_sentence(self, sentence: str, focus: EvaluationFocus) -> None:
        raise NotImplementedError

    def showEvent(self, event: QShowEvent) -> None:
        self.live.watch(True)
        self.show_view()

    def hideEvent(self, event: QHideEvent) -> None:
        if not event.spontaneous():
            self.live.watch(False)

    def focusInEvent(self, event: QFocusEvent) -> None:
        if self.live.latest:
            self._first_field.setFocus()

    def _follow_evaluation(self) -> None:
        if self.live.latest:
            self.show_view()
            return
        self._workspace.jobs.cancel(f"{self._title} view")
        self._shown = None
        self.pane.clear()
        self.hinted.show_hint(self.live.problem)
        self._remedies.setVisible(self.live.problem == NO_GOLD)

    def _focus(self) -> EvaluationFocus | None:
        evaluation, position = self.live.latest, self._workspace.position
        if evaluation is None or position is None:
            return None
        place = evaluation.find_run(position)
        pipeline, runs = (place.pipeline, place.exploring_runs) if place else evaluation.main_runs()
        return EvaluationFocus(
            evaluation, pipeline, runs, position if self.view.scope == "run" else None
        )

    def show_view(self) -> None:
        if not self.isVisible() or (focus := self._focus()) is None:
            return
        view = self.view
        if (view, focus) == self._shown:
            return
        self._shown = view, focus

        def show(made: tuple[ViewContent, str]) -> None:
            self.pane.show_content(made[0], focus.method)
            self._show_sentence(made[1], focus)
            self.hinted.show_hint("")
            if self.window().focusWidget() is self:  # also while another window is active
                self._first_field.setFocus()

        self._workspace.jobs.start(
            view.label,
            lambda progress: (view.make(focus), self._sentence(focus)),
            show,
            key=f"{self._title} view",
        )

    def _open(self, link: PathLink) -> None:
        self._workspace.show_path(link.position, link.path)

    def classify_unjudged(self) -> None:
        positions = list(range(len(self._workspace.dataset or ())))
        if evaluation := self.live.latest:
            positions = evaluation.unjudged[evaluation.texts].nonzero()[0].tolist()
        self._workspace.classify_requested.emit(positions)

    def _choose_gold(self) -> None:
        choose_file(self, "Open judgments", partial(open_gold, self._workspace), JUDGMENT_FILTERS)

    def _choose_references(self) -> None:
        choose_file(
            self,
            "Open references",
            lambda file: open_gold(self._workspace, file, is_references=True),
            "All files (*)",
        )

    def adjust_weights(self) -> None:
        show_weights(self.window(), self._workspace)

    def export_report(self) -> None:
        export_report(self.window(), self._workspace, self.live.undefined)
