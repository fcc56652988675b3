"""The disagreements, worst first, with the researcher's decisions."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import partial

from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QWidget

from aaf_desktop.basics.result_table import Cell, Table
from aaf_desktop.basics.words import shorten, with_arrows
from aaf_desktop.gui.parts.table_view import TableModel
from aaf_desktop.gui.parts.widgets import Hinted, button, column, label, panel, row
from aaf_desktop.gui.study.review_page import ChoosingView
from aaf_desktop.study.material import HypothesisKey, shown_words
from aaf_desktop.study.merging.merged_gold import Merger, VotedHypothesis
from aaf_desktop.study.merging.participants import VotedLabel, vote_text
from aaf_desktop.trees.gold.judgments import Verdict

_COLUMNS = {
    "Text": 210,
    "About": 110,
    "Hypothesis": 190,
    "Answers": 290,
    "Merged": 110,
    "Yours": 100,
}
_NAMED = 12  # participants whose answers are spelt out below the table


class AdjudicationPage(QWidget):
    def __init__(self, decide: Callable[[HypothesisKey, Verdict | None], bool]) -> None:
        super().__init__()
        self._decide = decide
        self._cases: Sequence[VotedHypothesis] = []
        self._rows: list[list[Cell]] = []
        self.model, self.table = TableModel(), ChoosingView("Disagreements")
        self.table.setModel(self.model)
        self.table.horizontalHeader().setStretchLastSection(True)
        self.table.digit_pressed.connect(self._choose)
        self.table.selectionModel().currentRowChanged.connect(self._describe)
        QShortcut(QKeySequence("Del"), self.table, partial(self._choose, 0))
        self.detail = label()
        self.detail.setMinimumHeight(4 * self.fontMetrics().lineSpacing())
        choices = [
            button(f"{number} {verdict.label}", partial(self._choose, number))
            for number, verdict in enumerate(Verdict, 1)
        ]
        clear = button("0 as merged", partial(self._choose, 0))
        self._tools = panel(row(label("Your decision:", wrap=False), *choices, clear, None))
        card = panel(column(self.detail, self._tools, margin=10), "card")
        self.setFocusProxy(self.table)
        self._hinted = Hinted(panel(column(self.table, card, grow=self.table)))
        self.setLayout(column(self._hinted, margin=8))

    def show_cases(self, merger: Merger, overrides: Mapping[HypothesisKey, Verdict]) -> None:
        self._cases = merger.disputes(overrides)
        self._tools.setVisible(merger.gathered.gives_judgments)
        self._rows = [
            [
                shown_words(case.key[0]),
                case.key[1].word or merger.gathered.layer_name(case.key),
                case.key[1].value,
                _tally(list(case.votes.values())),
                vote_text(case.merged) if case.merged else "undecided",
                overrides[case.key].label if case.key in overrides else "",
            ]
            for case in self._cases
        ]
        self.model.show_table(Table("disagreements", "", list(_COLUMNS), self._rows))
        for number, width in enumerate(_COLUMNS.values()):
            self.table.setColumnWidth(number, width)
        self.table.selectRow(0)
        few = len(merger.gathered.participants) < 2
        hint = "Disagreements need two participants." if few else "The participants agree."
        self._hinted.show_hint("" if self._cases else hint)

    def _describe(self) -> None:
        if (current := self.table.currentIndex()).isValid():
            case = self._cases[current.row()]
            votes = [f"{name}: {vote_text(vote)}" for name, vote in case.votes.items()]
            lines = [
                shown_words(case.key[0]),
                with_arrows(case.key[1].after),
                " – ".join(filter(None, [case.key[1].value, case.description])),
                " · ".join(votes[:_NAMED]) + (" …" if len(votes) > _NAMED else ""),
                " · ".join(f"Note by {name}: {note}" for name, note in case.notes.items()),
            ]
            self.detail.setText("\n".join(shorten(line, 400) for line in lines if line))

    def _choose(self, number: int) -> None:
        if self.table.reveal_current():  # nothing gets a class unseen
            return
        at = self.table.currentIndex().row()
        verdict = list(Verdict)[number - 1] if number else None
        if at >= 0 and not self._tools.isHidden() and self._decide(self._cases[at].key, verdict):
            self._rows[at][-1] = verdict.label if verdict else ""
            cell = self.model.index(at, len(_COLUMNS) - 1)
            self.model.dataChanged.emit(cell, cell)
            if verdict and at + 1 < len(self._rows):
                self.table.selectRow(at + 1)


def _tally(votes: Sequence[VotedLabel]) -> str:
    labels = sorted(set(votes), reverse=True)
    return ", ".join(f"{votes.count(vote)}× {vote_text(vote)}" for vote in labels)
