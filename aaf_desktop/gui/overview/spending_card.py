"""The Overview's third card: what other settings would spend and keep."""

from __future__ import annotations

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from aaf_desktop.basics.progress import Progress
from aaf_desktop.gui.overview.cards import Card
from aaf_desktop.gui.overview.chart import ChartMark
from aaf_desktop.gui.overview.charts import CurveChart
from aaf_desktop.gui.overview.spending_chart import SpendingChart, SpentPoint
from aaf_desktop.gui.parts.widgets import button, column, label, panel, row, tooltip, unbroken
from aaf_desktop.gui.workspace import Workspace
from aaf_desktop.measuring.diagnosis.figures import Diagnosis
from aaf_desktop.measuring.replay.advice import Spending
from aaf_desktop.measuring.replay.replaying import may_save_calls
from aaf_desktop.views import text_lists
from aaf_desktop.views.diagnosis_tables import BEST_AT_TITLE
from aaf_desktop.views.spending import SPENDING_TITLE, Recommended, recommended, spending_curves
from aaf_desktop.window_state.findings import Findings

_KEY = "replay"


def _replayed(diagnosis: Diagnosis, progress: Progress) -> Recommended | None:
    if diagnosis.replayer:
        diagnosis.replayer.replays(progress)
    return recommended(diagnosis, diagnosis.spending) if diagnosis.spending else None


def _measured(diagnosis: Diagnosis) -> object:
    """While only the gold changes, the earlier chart stays until the next is there."""
    return id(diagnosis.dataset.blocks), diagnosis.criterion, diagnosis.chosen_rating


class SpendingCard(Card):
    """It replays in a job of its own, so that the other cards do not wait.

    Where there are no calls to save, it shows the upper bound alone.
    """

    def __init__(self, workspace: Workspace) -> None:
        self.chart = SpendingChart("What each setting reaches and spends")
        self.bound = CurveChart("The best among the first paths")
        self.sentence, self.line = label(), label(role="muted")
        for text in (self.sentence, self.line):
            text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.copy = button("Copy", self._copy)
        self.copy.setProperty("role", "link")
        self.copy.setAccessibleName("Copy the line for the pipeline file")
        self._asked: Diagnosis | None = None
        self._shown, self._is_replaying = Recommended(""), False
        below = row(self.line, self.copy)
        below.setStretch(0, 1)
        content = column(self.sentence, self.chart, self.bound, below, margin=0)
        content.setSpacing(2)
        super().__init__(workspace, SPENDING_TITLE, panel(content))
        workspace.jobs.changed.connect(self._notice_cancelling)

    def show_findings(self, findings: Findings) -> None:
        diagnosis, earlier = findings.diagnosis, self._asked
        if diagnosis is earlier:
            return
        self._asked, self._is_replaying = diagnosis, False
        if not may_save_calls(diagnosis.outcomes):
            self.workspace.jobs.cancel(_KEY)
            self._show(diagnosis, None)
            return
        if earlier is None or _measured(earlier) != _measured(diagnosis):
            self._arrange(Recommended("Replaying the trees…"), None)
        work, done = partial(_replayed, diagnosis), partial(self._show, diagnosis)
        self.workspace.jobs.start("Replaying", work, done, key=_KEY)
        self._is_replaying = True

    def _notice_cancelling(self) -> None:
        if self._is_replaying and not any(job.key == _KEY for job in self.workspace.jobs.running):
            self._asked, self._is_replaying = None, False
            self._arrange(Recommended("The trees were not replayed."), None)

    def _show(self, diagnosis: Diagnosis, advice: Recommended | None) -> None:
        self._is_replaying = False
        if advice and diagnosis.spending:
            self._show_settings(diagnosis, diagnosis.spending)
        else:
            self._show_bound(diagnosis)
        self._arrange(advice or Recommended(""), self.chart if advice else self.bound)

    def _arrange(self, advice: Recommended, chart: SpendingChart | CurveChart | None) -> None:
        self._shown = advice
        self.title.setText(BEST_AT_TITLE if chart is self.bound else SPENDING_TITLE)
        self.sentence.setText(unbroken(advice.sentence))
        self.sentence.setVisible(bool(advice.sentence))
        self.line.setText(f"{advice.place}:  {advice.line}")
        self.copy.setToolTip(tooltip(advice.line))
        for widget in (self.line, self.copy):
            widget.setVisible(bool(advice.line))
        for own in (self.chart, self.bound):
            own.setVisible(own is chart)

    def _copy(self) -> None:
        QApplication.clipboard().setText(self._shown.line)

    def _show_settings(self, diagnosis: Diagnosis, spending: Spending) -> None:
        metric, curves = spending.metric, spending_curves(spending)
        advised = (
            spending.advice and not diagnosis.dataset.is_biased and spending.advice.spent.setting
        )
        settings = [*curves.fixed, *curves.adaptive]
        self.chart.axis_title = f"{curves.unit} per text"
        self.chart.points = [
            SpentPoint(curves.amounts[x.setting], x.best * metric.shown_times) for x in settings
        ]
        self.chart.show_marks(
            [
                ChartMark(
                    spent.setting.name,
                    spent.chosen * metric.shown_times,
                    metric.number(spent.chosen),
                    self.lister(text_lists.changed_by_setting, diagnosis, spent.setting),
                    "Lists the texts that it changes.",
                    "good" if spent.setting.adaptive else "accent",
                    remark=f"with {curves.amounts[spent.setting]:,.1f} {curves.unit}",
                    is_current=spent.setting == advised,
                )
                for spent in settings
            ]
        )

    def _show_bound(self, diagnosis: Diagnosis) -> None:
        self.bound.axis_title = f"paths kept, in the order of {diagnosis.rating}"
        self.bound.show_marks(
            [
                ChartMark(
                    f"{width:,}",
                    figure,
                    diagnosis.criterion.metric.number(figure),
                    self.lister(text_lists.gained_at, diagnosis, width),
                    "Lists the texts that gain from keeping this many paths.",
                )
                for width, figure in diagnosis.best_at.items()
            ]
        )
