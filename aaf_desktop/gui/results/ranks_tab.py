"""The Ranks tab: where each rating puts the best path, and which rating does that best."""

from __future__ import annotations

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QComboBox

from aaf_desktop.gui.parts.widgets import button, column, label
from aaf_desktop.gui.results.evaluation_tab import EvaluationTab
from aaf_desktop.gui.workspace import Workspace
from aaf_desktop.measuring.evaluation.focus import EvaluationFocus
from aaf_desktop.views.report.rank_tables import winner_sentence
from aaf_desktop.views.report.sections import RANK_VIEWS, EvaluationView

_LOW = 480  # pixels; in a lower tab, the plot needs the room more than the sentence does


class RanksTab(EvaluationTab):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "Ranks")
        self.sentence = label(role="sentence")
        self.views = QComboBox()
        self.views.setAccessibleName("Form of the ranks")
        self.views.addItems([view.label for view in RANK_VIEWS])
        self.views.currentIndexChanged.connect(self.show_view)
        self.weights_button = button("Weights…", self.adjust_weights, symbol="tune")
        self.pane.add_controls(self.views, self.all_layers, self.weights_button)
        self._lay_out(column(self.sentence, self.pane, margin=8, grow=self.pane), self.views)
        self._chosen_layer: tuple[str | None, bool] | None = None
        workspace.choice_changed.connect(self._follow_layer)
        workspace.variant_changed.connect(self._follow_layer)
        self._follow_layer()

    def _follow_layer(self) -> None:
        """Where paths select several hypotheses, all layers are shown until one is chosen."""
        layer, run = self._workspace.choice.layer, self._workspace.run
        selects_several = run is not None and run.tree.holds_several()
        if (layer, selects_several) != self._chosen_layer:
            self._chosen_layer = layer, selects_several
            self.all_layers.setChecked(selects_several and layer is None)

    def resizeEvent(self, event: QResizeEvent) -> None:
        role = "strong" if self.height() < _LOW else "sentence"
        if role != self.sentence.property("role"):
            self.sentence.setProperty("role", role)
            self.sentence.style().unpolish(self.sentence)
            self.sentence.style().polish(self.sentence)

    @property
    def view(self) -> EvaluationView:
        return RANK_VIEWS[self.views.currentIndex()]

    def _sentence(self, focus: EvaluationFocus) -> str:
        return winner_sentence(focus)

    def _show_sentence(self, sentence: str, focus: EvaluationFocus) -> None:
        self.sentence.setText(sentence)
        self.sentence.setVisible(bool(sentence))
