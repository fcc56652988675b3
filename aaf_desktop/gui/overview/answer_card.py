"""The Overview's card for a learned rating: accuracy against the share of texts answered."""

from __future__ import annotations

from PySide6.QtWidgets import QPushButton

from aaf_desktop.gui.overview.cards import Card
from aaf_desktop.gui.overview.chart import ChartMark
from aaf_desktop.gui.overview.curves import ChartLine, CurvesChart
from aaf_desktop.gui.parts.widgets import button, label, row, unbroken
from aaf_desktop.gui.workspace import Workspace
from aaf_desktop.views import text_lists
from aaf_desktop.views.abstaining import ANSWERING_TITLE, answering_sentences, tree_sentence
from aaf_desktop.window_state.findings import Findings

_CHART_LINES = 10  # the curves lie close together


def least_sure_link(workspace: Workspace) -> QPushButton:
    link = button("List the least sure first ›", workspace.least_sure_requested.emit)
    link.setProperty("role", "link")
    return link


class AnswerCard(Card):
    def __init__(self, workspace: Workspace) -> None:
        self.chart = CurvesChart("Accuracy against the share of texts answered")
        self.chart.axis_title = "% of the texts answered, the surest first"
        self.note = label(role="muted")
        below = self.note, row(least_sure_link(workspace), None)
        super().__init__(workspace, ANSWERING_TITLE, self.chart, *below)

    def show_findings(self, findings: Findings) -> None:
        diagnosis = findings.diagnosis
        answering = diagnosis.answering
        assert answering
        curves = {"chosen": answering.chosen_at, "greedy": answering.greedy_at}
        self.chart.lines = [
            ChartLine(name, [100 * x for x in curve.values()], f"{100 * curve[100]:.1f} %")
            for name, curve in curves.items()
        ]
        self.chart.show_marks(
            [
                ChartMark(
                    str(percent),
                    accuracy,
                    ", ".join(f"{name} {100 * x[percent]:.1f} %" for name, x in curves.items()),
                    self.lister(text_lists.wrong_among_surest, diagnosis, percent),
                    "Lists the errors among so many percent of the texts, the surest.",
                )
                for percent, accuracy in answering.chosen_at.items()
            ]
        )
        self.chart.setMinimumHeight(_CHART_LINES * self.chart.line)
        said = next(answering_sentences(diagnosis)), tree_sentence(answering)
        self.note.setText(unbroken(" ".join(dict.fromkeys(said))))
