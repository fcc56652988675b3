"""The Overview: the conclusion in a sentence, and below it the cards that support it."""

from __future__ import annotations

from typing import Protocol

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent, QShowEvent
from PySide6.QtWidgets import QFormLayout, QFrame, QGridLayout, QScrollArea, QWidget

from aaf_desktop.basics.words import counted, listed
from aaf_desktop.files.places import IS_BUNDLE
from aaf_desktop.gui.overview.answer_card import AnswerCard, least_sure_link
from aaf_desktop.gui.overview.cards import (
    Card,
    HelpCard,
    LostCard,
    OverruledCard,
    RatingsCard,
)
from aaf_desktop.gui.overview.spending_card import SpendingCard
from aaf_desktop.gui.parts.table_view import TableView
from aaf_desktop.gui.parts.widgets import button, column, label, panel, row, unbroken
from aaf_desktop.gui.workspace import Workspace
from aaf_desktop.measuring.diagnosis.short_studies import Gains
from aaf_desktop.window_state.findings import Findings

_TWO_COLUMNS = 38  # lines of text that the tab must be wide


class OverviewCommands(Protocol):
    def choose_references(self) -> None: ...
    def classify_run(self) -> None: ...
    def new_study(self) -> None: ...
    def learn_rating(self) -> None: ...
    def add_opinion(self) -> None: ...
    def compare_with(self) -> None: ...
    def export_report(self) -> None: ...


class OverviewTab(QScrollArea):
    """While it is hidden it does nothing, so that judging in the tree does not wait for it."""

    def __init__(self, workspace: Workspace, commands: OverviewCommands) -> None:
        super().__init__(widgetResizable=True)
        self._workspace = workspace
        self.setAccessibleName("Overview")
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.headline, self.detail = label(role="headline"), label(role="detail")
        self.cautions = label(role="caution")
        for text in (self.headline, self.detail, self.cautions):
            text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.again = button("Measure again", workspace.findings.measure_again)
        self.least_sure = least_sure_link(workspace)
        links = row(self.again, self.least_sure, None)
        top = column(self.headline, self.detail, self.cautions, links, margin=12)
        top.setSpacing(4)

        self.learn = button("Learn a rating…", commands.learn_rating, primary=True)
        self.help, self.lost = HelpCard(workspace), LostCard(workspace)
        self.spending, self.ratings = SpendingCard(workspace), RatingsCard(workspace, self.learn)
        self.overruled, self.answers = OverruledCard(workspace), AnswerCard(workspace)
        self.get_gold = Card(workspace, "Which is right? Add gold.", _ways_to_gold(commands))
        self.gains_table = TableView("Gains in precision")
        self.gains_table.setProperty("role", "bare")
        self.gains_table.setMinimumHeight(10 * self.fontMetrics().height())
        self.gains = Card(workspace, "What does each rating gain over greedy?", self.gains_table)
        self._with_gold = (self.help, self.lost, self.spending, self.ratings)
        self._cards: list[Card] = []
        self._grid, self._columns = QGridLayout(), 0
        self._grid.setSpacing(8)
        self._next_steps = panel(
            row(
                None,
                button("Add a second opinion…", commands.add_opinion),
                button("Compare with…", commands.compare_with),
                button("Export the report…", commands.export_report),
            )
        )
        if IS_BUNDLE:
            self.learn.hide()
        self._body = column(panel(top, "card"), self._grid, self._next_steps, None)
        self._body.setSpacing(8)
        self._body.setContentsMargins(0, 8, 0, 0)
        self.setWidget(panel(self._body))
        for card in (*self._with_gold, self.answers, self.overruled, self.get_gold, self.gains):
            card.setParent(self.widget())
            card.hide()
        workspace.diagnosis_changed.connect(self._refresh)

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._arrange(self._cards)

    def _refresh(self) -> None:
        if not self.isVisible():
            return
        live = self._workspace.findings
        findings = live.latest
        self.again.setVisible(bool(live.problem))
        has_figures = bool(findings and findings.diagnosis.has_figures)
        has_probabilities = bool(findings and findings.diagnosis.outcomes.decisions)
        self.least_sure.setVisible(has_probabilities and not has_figures)
        self._next_steps.setVisible(has_figures and not IS_BUNDLE)
        if findings is None:
            texts = counted(
                len(variant.dataset) if (variant := self._workspace.variant) else 0, "text"
            )
            headline = "These texts are not measured." if live.problem else f"Measuring {texts}…"
            self._say(headline, live.problem or "You can read their trees meanwhile.")
            self._arrange([])
        elif findings.diagnosis.gains:
            self._show_gains(findings.diagnosis.gains, findings)
        elif has_figures:
            self._say(*findings.conclusion, *findings.cautions)
            for card in self._with_gold:
                card.show_findings(findings)
            cards: list[Card] = [*self._with_gold]
            if (answering := findings.diagnosis.answering) and answering.has_probabilities:
                self.answers.show_findings(findings)
                cards.insert(1, self.answers)
            self._arrange(cards)
        elif findings.diagnosis.withheld:
            self._say(*findings.conclusion)
            self._arrange([])
        else:
            self._show_without_gold(findings)
        if findings and live.is_measuring_all:
            self.detail.setText("Measuring again. These figures are the earlier ones.")

    def _show_gains(self, gains: Gains, findings: Findings) -> None:
        *earlier, last = gains.sentences(findings.diagnosis.rating)
        self._say(last, " ".join(earlier), gains.withheld, *findings.cautions)
        self.gains_table.show_table(gains.table())
        self._arrange([self.gains])

    def _show_without_gold(self, findings: Findings) -> None:
        diagnosis = findings.diagnosis
        judged = listed([diagnosis.dataset.layers[depth] for depth in findings.judged_depths])
        elsewhere = (
            f"There is gold for {judged}, but none for {diagnosis.metric} in {diagnosis.layer}."
        )
        self._say(*findings.conclusion, *([elsewhere] if judged else []))
        self.overruled.show_findings(findings)
        self._arrange([self.overruled, self.get_gold])

    def _say(self, headline: str, detail: str, *cautions: str) -> None:
        self.headline.setText(unbroken(headline))
        self.detail.setText(unbroken(detail))
        self.detail.setVisible(bool(detail))
        self.cautions.setText("\n".join(f"⚠ {unbroken(caution)}" for caution in cautions))
        self.cautions.setVisible(bool(cautions))

    def _arrange(self, cards: list[Card]) -> None:
        is_wide = self.width() > _TWO_COLUMNS * self.fontMetrics().height()
        columns = 2 if is_wide and len(cards) > 1 else 1
        if (cards, columns) == (self._cards, self._columns):
            return
        for card in self._cards:
            self._grid.removeWidget(card)
            card.setVisible(card in cards)
        self._cards, self._columns = cards, columns
        for number, card in enumerate(cards):
            line, place = divmod(number, columns)
            self._grid.addWidget(card, line, place, 1, columns - place if card is cards[-1] else 1)
            card.show()
        self._grid.setColumnStretch(0, 1)
        self._grid.setColumnStretch(1, columns - 1)
        fills = bool(cards) and self.overruled not in cards
        self._body.setStretchFactor(self._grid, int(fills))
        self._body.setStretch(self._body.count() - 1, int(not fills))


def _ways_to_gold(commands: OverviewCommands) -> QWidget:
    form = QFormLayout()
    form.setContentsMargins(0, 6, 0, 0)
    form.setSpacing(12)
    for made, meaning in (
        (
            button("Add references…", commands.choose_references, primary=True),
            "You have a file with each text's right answer.",
        ),
        (
            button("Classify", commands.classify_run),
            "Judge the current text's hypotheses yourself.",
        ),
        (button("New study…", commands.new_study), "Ask other people, and only what decides."),
    ):
        made.setMinimumWidth(made.fontMetrics().horizontalAdvance("Add references…") + 44)
        form.addRow(made, label(meaning, "muted"))
    return panel(form)
