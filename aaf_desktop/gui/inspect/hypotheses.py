"""The hypotheses of the current entry, and which of them the current path selects."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QSignalBlocker, Qt, Signal
from PySide6.QtGui import QColor, QFont, QKeyEvent
from PySide6.QtWidgets import QHeaderView, QTabBar, QWidget

from aaf_desktop.analysis.paths import names_its_word
from aaf_desktop.files.places import IS_BUNDLE
from aaf_desktop.gui.delegates import DETAIL, FILL, Bar, TwoLines
from aaf_desktop.gui.inspect.judging import JudgingKeys, verdicts_colour, verdicts_text
from aaf_desktop.gui.table_view import LEFT, RIGHT, ROOT, Index, Role, RowsView
from aaf_desktop.gui.theme import colours
from aaf_desktop.gui.widgets import Hinted, button, column, label, menu_text, row, tooltip
from aaf_desktop.gui.workspace import Workspace
from aaf_desktop.model.hypothesis import Hypothesis, HypothesisSet
from aaf_desktop.model.judgments import Subject, Verdict, subject, verdict_of
from aaf_desktop.model.run import Entry, Layer
from aaf_desktop.model.words import natural_key, shorten

ABOUT, VALUE, CONFIDENCE, GOLD = range(4)


@dataclass(frozen=True)
class Offer:
    position: int
    set_number: int
    within: HypothesisSet
    hypothesis: Hypothesis
    subject: Subject
    selected: bool


def _offers(entry: Entry, path: int | None) -> list[Offer]:
    result = entry.run.path(path).result_sets[entry.depth] if path is not None else ()
    selected = {(s[1:4], h.value) for s in result for h in s.hypotheses}
    pairs = [(k, s, h) for k, s in enumerate(entry.sets) for h in s.hypotheses]
    return [
        Offer(n, k, s, h, subject(entry.depth, s.word, h.value), (s[1:4], h.value) in selected)
        for n, (k, s, h) in enumerate(pairs)
    ]


class HypothesesModel(QAbstractTableModel):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._workspace = workspace
        self.offers: list[Offer] = []
        self._several_sets = False
        self._layer: Layer | None = None
        self._bold = QFont()
        self._bold.setBold(True)

    def show_entry(self) -> None:
        entry = self._workspace.entry
        self.beginResetModel()
        self.offers = _offers(entry, self._workspace.path) if entry else []
        self._several_sets = any(offer.set_number for offer in self.offers)
        self._layer = entry.layer if entry else None
        self.endResetModel()

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.offers)

    def columnCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else 4

    @property
    def _is_cost(self) -> bool:
        return self._layer is not None and self._layer.scale == "cost"

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if orientation != Qt.Orientation.Horizontal or not 0 <= section < 4:
            return None
        if role == Role.TextAlignmentRole:
            return RIGHT if section == CONFIDENCE else LEFT
        titles = ["About", "Hypothesis", "Cost" if self._is_cost else "Confidence", "Gold"]
        return titles[section] if role == Role.DisplayRole else None

    def _verdict(self, offer: Offer) -> Verdict | None:
        return verdict_of(self._workspace.verdicts, offer.subject)

    def data(self, index: Index, role: int = 0) -> Any:
        if not index.isValid():
            return None
        offer, column = self.offers[index.row()], index.column()
        hypothesis = offer.hypothesis
        if role == Role.DisplayRole:
            return self._text(offer, column)
        if role == DETAIL:
            kind = offer.within.name if self._several_sets and not offer.within.word else ""
            return " · ".join(filter(None, [kind, hypothesis.description.replace("\n", " – ")]))
        if role == Role.BackgroundRole and offer.set_number % 2:
            return QColor(colours().window)
        if role == FILL:
            return self._fill(hypothesis.confidence)
        if role == Role.FontRole and offer.selected and column == VALUE:
            return self._bold
        if role == Role.ForegroundRole and column == GOLD:
            return verdicts_colour([self._verdict(offer)])
        if role == Role.ToolTipRole:
            return tooltip(shorten(self._text(offer, column), 1000))
        return None

    def _text(self, offer: Offer, column: int) -> str:
        if column == ABOUT:
            return offer.within.word or offer.within.name
        if column == VALUE:
            return f"● {offer.hypothesis.value}" if offer.selected else offer.hypothesis.value
        if column == GOLD:
            return verdicts_text([self._verdict(offer)])
        confidence = offer.hypothesis.confidence
        return (
            "unknown"
            if math.isnan(confidence)
            else f"{-confidence if self._is_cost else confidence:.4g}"
        )

    def _fill(self, confidence: float) -> float | None:
        """Relative to the whole layer, within which alone confidences compare."""
        bounds = self._layer.offered.bounds if self._layer else None
        if bounds is None or math.isnan(confidence):
            return None
        is_probability = self._layer and self._layer.scale == "probability"
        low, high = (0.0, 1.0) if is_probability else (min(bounds[0], 0.0), bounds[1])
        return min(1.0, max(0.0, (confidence - low) / (high - low))) if high > low else 0.5

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        sign = -1 if self._is_cost else 1
        keys: dict[int, Callable[[Offer], Any]] = {
            ABOUT: lambda offer: natural_key(self._text(offer, ABOUT)),
            VALUE: lambda offer: natural_key(offer.hypothesis.value),
            CONFIDENCE: lambda o: (
                self._fill(o.hypothesis.confidence) is not None,
                sign * o.hypothesis.confidence,
            ),
            GOLD: lambda offer: self._verdict(offer) or 0,
        }
        if column in keys:
            self.beginResetModel()
            self.offers.sort(key=lambda offer: offer.position)
            self.offers.sort(key=keys[column], reverse=order == Qt.SortOrder.DescendingOrder)
            self.endResetModel()


class _Table(RowsView):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__("Hypotheses")
        self._keys = JudgingKeys(
            self, workspace, lambda: [self.offer.subject] if self.offer else []
        )
        self.rows = HypothesesModel(workspace)
        self.setModel(self.rows)
        self.setSortingEnabled(True)
        self.setAlternatingRowColors(False)  # the sets alternate instead
        self.setItemDelegateForColumn(VALUE, TwoLines(self))
        self.setItemDelegateForColumn(CONFIDENCE, Bar(self))
        metrics = self.fontMetrics()
        self.verticalHeader().setDefaultSectionSize(2 * metrics.height() + 8)
        self.horizontalHeader().setSectionResizeMode(VALUE, QHeaderView.ResizeMode.Stretch)
        self.setColumnWidth(CONFIDENCE, metrics.horizontalAdvance("Confidence") + 24)
        self.setColumnWidth(GOLD, metrics.horizontalAdvance("rather correct") + 22)

    @property
    def offer(self) -> Offer | None:
        index = self.currentIndex()
        return self.rows.offers[index.row()] if index.isValid() else None

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if not self._keys.take(event):
            super().keyPressEvent(event)


class HypothesesPanel(QWidget):
    set_changed = Signal(object)
    """The set of the current row, or None."""

    def __init__(self, workspace: Workspace, what_if: Callable[[], object]) -> None:
        super().__init__()
        self._workspace = workspace
        self.layers = QTabBar(expanding=False, drawBase=False)
        self.layers.setAccessibleName("Layer of the current path")
        self.table = _Table(workspace)
        self._box = Hinted(self.table)
        self.detail = label()
        self.detail.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.detail.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.detail.setFixedHeight(4 * self.fontMetrics().lineSpacing())
        self._what_if = button("What if…", what_if)
        self._what_if.setToolTip("Pick other hypotheses here, and explore on from them")
        self._what_if.setHidden(IS_BUNDLE)
        self._legend = label(role="muted")
        footer = row(self._legend, self._what_if, grow=self._legend)
        self.setLayout(column(self.layers, self._box, self.detail, footer, grow=self._box))
        self.layers.currentChanged.connect(workspace.select_depth)
        self.table.selectionModel().currentRowChanged.connect(self._describe)
        self.table.rows.modelReset.connect(self._describe)
        workspace.position_changed.connect(self._show_entry)
        workspace.judgments_changed.connect(self._show_gold)
        self._show_entry()

    def select(self, wanted: Callable[[Offer], bool]) -> None:
        offers = self.table.rows.offers
        self.table.selectRow(next((n for n, offer in enumerate(offers) if wanted(offer)), 0))

    def _show_entry(self) -> None:
        entry, table = self._workspace.entry, self.table
        titles = [menu_text(shorten(each.layer.title, 24)) for each in self._workspace.path_entries]
        with QSignalBlocker(self.layers):
            if titles != [self.layers.tabText(n) for n in range(self.layers.count())]:
                while self.layers.count():
                    self.layers.removeTab(0)
                for title in titles:
                    self.layers.addTab(title)
            self.layers.setCurrentIndex(entry.depth if entry else -1)
        table.rows.show_entry()
        header = table.horizontalHeader()
        table.rows.sort(header.sortIndicatorSection(), header.sortIndicatorOrder())
        about = {offer.within.word or offer.within.name for offer in table.rows.offers}
        named = all(
            not o.within.word or names_its_word(o.within.word, o.hypothesis.value)
            for o in table.rows.offers
        )
        table.setColumnHidden(ABOUT, named or len(about) < 2)
        widest = max(map(table.fontMetrics().horizontalAdvance, [*about, "About"]))
        table.setColumnWidth(ABOUT, min(widest + 22, 110))
        note = entry.note if entry else ""
        self._box.show_hint("" if table.rows.offers else note or "This entry has no hypotheses.")
        self._what_if.setEnabled(bool(table.rows.offers))
        self._show_gold()
        self.select(lambda offer: offer.selected)

    def _show_gold(self) -> None:
        self.table.setColumnHidden(GOLD, not self._workspace.verdicts)
        self.table.viewport().update()

    def _describe(self) -> None:
        offer = self.table.offer
        self.set_changed.emit(offer.within if offer else None)
        text = ": ".join(filter(None, offer.hypothesis[:3:2])) if offer else ""
        text = text.replace("\n", " – ")
        self.detail.setText(shorten(text, 230))
        self.detail.setToolTip(tooltip(shorten(text, 3000)))
        rivalry = "Only one is right" if offer and offer.within.only_one else "Several may be right"
        self._legend.setText(f"● on this path. {rivalry}. Keys 1–4 judge a row." if offer else "")
