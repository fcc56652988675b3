"""The Ranks tab: where each rating puts the best path, and which rating does that best."""

from __future__ import annotations

from PySide6.QtWidgets import QComboBox

from aaf_desktop.analysis.evaluation_focus import EvaluationFocus
from aaf_desktop.gui.results.evaluation_tab import EvaluationTab
from aaf_desktop.gui.widgets import button, column, label
from aaf_desktop.gui.workspace import Workspace
from aaf_desktop.report.rank_tables import winner_sentence
from aaf_desktop.report.views import RANK_VIEWS, EvaluationView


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

    @property
    def view(self) -> EvaluationView:
        return RANK_VIEWS[self.views.currentIndex()]

    def _sentence(self, focus: EvaluationFocus) -> str:
        return winner_sentence(focus)

    def _show_sentence(self, sentence: str, focus: EvaluationFocus) -> None:
        self.sentence.setText(sentence)
        self.sentence.setVisible(bool(sentence))
