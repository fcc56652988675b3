"""The Errors tab: its conclusion, then confusions, groups, tags and the current text."""

from __future__ import annotations

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent, QShowEvent
from PySide6.QtWidgets import QFrame, QGridLayout, QScrollArea, QSizePolicy, QWidget

from aaf_desktop.gui.errors.cards import ConfusionsCard, GroupsCard, TagsCard
from aaf_desktop.gui.errors.text_card import TextCard
from aaf_desktop.gui.parts.widgets import column, label, panel, unbroken
from aaf_desktop.gui.workspace import Workspace
from aaf_desktop.views.error_analysis import ErrorAnalysis, analyse_errors
from aaf_desktop.views.error_summary import errors_detail, errors_headline

_KEY = "errors"
_TWO_COLUMNS = 55  # lines of text that the tab must be wide
_NO_GOLD = (
    "Without gold, nobody can tell the errors.",
    "Add references, classify, or press E to type a text's reference. Tags and notes need no gold.",
)


class ErrorsTab(QScrollArea):
    """While it is hidden it does nothing."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(widgetResizable=True)
        self._workspace = workspace
        self.analysis: ErrorAnalysis | None = None
        self._column: str | None = None
        self.setAccessibleName("Errors")
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.headline, self.detail = label(role="headline"), label(role="detail")
        for text in (self.headline, self.detail):
            text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        top = column(self.headline, self.detail, margin=12)
        top.setSpacing(4)
        self.confusions, self.groups = ConfusionsCard(workspace), GroupsCard(workspace)
        self.tags, self.text = TagsCard(workspace), TextCard(workspace)
        self._grid = QGridLayout()
        self._grid.setSpacing(8)
        self._arranged: tuple[list[QWidget], int] = ([], 0)
        body = column(panel(top, "card"), self._grid, grow=self._grid)
        body.setSpacing(8)
        body.setContentsMargins(0, 8, 0, 0)
        self.setWidget(content := panel(body))
        content.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        for card in (self.confusions, self.groups, self.tags, self.text):
            card.setParent(content)
            card.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.setFocusProxy(self.text.body)
        self.groups.by.activated.connect(self._choose_column)
        self.confusions.table.row_activated.connect(self._point_out)
        workspace.leaving.connect(self._forget_column)
        workspace.diagnosis_changed.connect(self._refresh)
        workspace.annotations_changed.connect(self._follow_annotations)
        workspace.run_changed.connect(self._follow_text)

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()
        self.verticalScrollBar().setValue(0)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._arrange()

    def _point_out(self, number: int) -> None:
        if self.analysis:
            reference, chosen, _ = self.analysis.confusions.pairs[number]
            self.text.point_out(reference, chosen)

    def _forget_column(self) -> None:
        self._column = None

    def _choose_column(self) -> None:
        self._column = self.groups.by.currentData()
        self._analyse()

    def _refresh(self) -> None:
        diagnosis = self._workspace.diagnosis
        # The rows of other runs would lead to whatever texts stand there now.
        if self.analysis and not (
            diagnosis
            and diagnosis.has_figures
            and diagnosis.dataset.blocks is self.analysis.diagnosis.dataset.blocks
        ):
            self.analysis = None
        self._analyse()
        self._show()

    def _follow_text(self) -> None:
        if self.isVisible():
            self.text.show_text()
            self.ensureWidgetVisible(self.text, 0, 0)

    def _follow_annotations(self) -> None:
        if self.analysis and self.analysis.groups.column.is_biased:
            self._analyse()
        self._show()

    def _analyse(self) -> None:
        jobs, diagnosis = self._workspace.jobs, self._workspace.annotated_diagnosis
        jobs.cancel(_KEY)
        if self.isVisible() and diagnosis and diagnosis.has_figures:
            work = partial(analyse_errors, diagnosis, self._column, self.analysis)
            jobs.start("Counting the errors", work, self._arrive, key=_KEY)

    def _arrive(self, analysis: ErrorAnalysis) -> None:
        self.analysis = analysis
        self.confusions.show_analysis(analysis)
        self.groups.show_analysis(analysis)
        self._show()

    def _show(self) -> None:
        if not self.isVisible():
            return
        analysis, live = self.analysis, self._workspace.findings
        tagged = self.tags.show_tags(analysis.is_wrong if analysis else None)
        if analysis:
            detail = errors_detail(analysis.confusions, analysis.groups, tagged)
            said = errors_headline(analysis.confusions), " ".join([detail, *analysis.remarks])
        elif live.latest and (gains := live.latest.diagnosis.gains):
            said = "A short study does not tell the errors.", gains.withheld
        elif live.latest and not live.latest.diagnosis.has_figures:
            said = _NO_GOLD
        elif live.problem:
            said = "These texts are not measured.", live.problem
        else:
            said = "Counting the errors…", "You can read and tag the texts meanwhile."
        self.headline.setText(unbroken(said[0]))
        self.detail.setText(unbroken(said[1]))
        self.text.show_text()
        self._arrange()

    def _arrange(self) -> None:
        counting: list[QWidget] = [self.confusions, self.groups] if self.analysis else []
        columns = 2 if self.width() > _TWO_COLUMNS * self.fontMetrics().height() else 1
        cards = [*counting, *([self.tags, self.text] if columns > 1 else [self.text, self.tags])]
        if (cards, columns) == self._arranged:
            return
        self._arranged = cards, columns
        for card in (self.confusions, self.groups, self.tags, self.text):
            self._grid.removeWidget(card)
            card.setVisible(card in cards)
        for number, shown in enumerate(cards):
            self._grid.addWidget(shown, *divmod(number, columns))
        for number in range(4):
            is_used = number * columns < len(cards)
            self._grid.setRowStretch(number, int(is_used))
            self._grid.setRowMinimumHeight(number, is_used * 13 * self.fontMetrics().height())
        self._grid.setColumnStretch(0, 4)
        self._grid.setColumnStretch(1, 5 * (columns - 1))
        self.setFocusProxy(self.confusions.table if counting else self.text.body)
        if self.text.body.hasFocus():  # it had only stood in for the table
            self.setFocus()
