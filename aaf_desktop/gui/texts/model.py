"""The table of texts. It looks a cell up only when that is shown."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, Qt
from PySide6.QtGui import QColor

from aaf_desktop.basics.ragged import Floats, Ints
from aaf_desktop.basics.words import shorten
from aaf_desktop.gui.parts.table_view import LEFT, RIGHT, ROOT, Index, Role
from aaf_desktop.gui.parts.theme import colours
from aaf_desktop.gui.parts.widgets import tooltip
from aaf_desktop.measuring.diagnosis.figures import Diagnosis, TextOutcome
from aaf_desktop.trees.dataset import Dataset
from aaf_desktop.trees.gold.references import RightValues
from aaf_desktop.views.text_search import alphabetical_places

OUTCOME_MARKS = {
    TextOutcome.UNJUDGED: ("?", "muted"),
    TextOutcome.REPAIRED: ("▲", "good"),
    TextOutcome.BROKEN: ("▼", "bad"),
    TextOutcome.RIGHT: ("✓", "muted"),
    TextOutcome.MISSED: ("○", "accent"),
    TextOutcome.NOT_EXPLORED: ("◌", "accent"),
    TextOutcome.WRONG: ("✗", "muted"),
    TextOutcome.NEVER_OFFERED: ("∅", "muted"),
}
"""Each outcome's sign, and the field of `Colours` that it is shown in."""
_CELL_CHARACTERS = 200


class TextColumn(IntEnum):
    OUTCOME = 0
    ID = 1
    WORDS = 2
    CHOSEN = 3
    FIGURE = 4
    PATHS = 5


_TITLES: dict[int, str] = {
    TextColumn.ID: "Id",
    TextColumn.WORDS: "Text",
    TextColumn.CHOSEN: "Chosen",
    TextColumn.PATHS: "Paths",
}


@dataclass(frozen=True, eq=False)
class TextCells:
    """What is known of each text. Some of it waits for the diagnosis, or for gold."""

    dataset: Dataset
    diagnosis: Diagnosis | None

    def outcome(self, row: int) -> TextOutcome | None:
        diagnosis = self.diagnosis
        return (
            TextOutcome(int(diagnosis.text_outcomes[row]))
            if diagnosis and diagnosis.has_figures
            else None
        )

    def text(self, row: int, column: int) -> str:
        diagnosis = self.diagnosis
        if column == TextColumn.OUTCOME:
            outcome = self.outcome(row)
            return "" if outcome is None else OUTCOME_MARKS[outcome][0]
        if column == TextColumn.PATHS:
            return f"{self.dataset.path_counts[row]:,}"
        if column != TextColumn.FIGURE:
            return shorten(self.string(row, column)[: 2 * _CELL_CHARACTERS], _CELL_CHARACTERS)
        if (
            diagnosis is None
            or not diagnosis.counted[row]
            or diagnosis.outcomes.chosen.is_open[row]
        ):
            return ""
        metric = diagnosis.criterion.metric
        return metric.number(
            metric.text_figures(diagnosis.outcomes.chosen.counts[row : row + 1])[0]
        )

    def string(self, row: int, column: int) -> str:
        """An id, the words or the chosen result, in full."""
        if column == TextColumn.CHOSEN:
            return str(self.diagnosis.outcomes.chosen.value[row]) if self.diagnosis else ""
        if column == TextColumn.ID:
            return self.dataset.ids[row]
        return self.dataset.words[row] or next(iter(self._said.get(self.dataset.ids[row], ())), "")

    @cached_property
    def _said(self) -> Mapping[str, RightValues]:
        """Speech has no words. Its references tell texts apart better than their intents do."""
        first, *later = self.dataset.layers or [""]
        return self.dataset.references.layers.get(first, {}) if later else {}

    def sort_keys(self, column: int) -> Ints | Floats:
        """A number for each text."""
        diagnosis = self.diagnosis
        if column == TextColumn.PATHS:
            return np.array(self.dataset.path_counts)
        if diagnosis and column == TextColumn.OUTCOME:
            return diagnosis.text_outcomes
        if diagnosis and column == TextColumn.FIGURE:
            figures = np.full(len(self.dataset), np.nan)
            counts = diagnosis.outcomes.chosen.counts[diagnosis.counted]
            figures[diagnosis.counted] = diagnosis.criterion.metric.text_figures(counts)
            return figures
        return alphabetical_places([self.string(row, column) for row in range(len(self.dataset))])

    def title(self, column: int) -> str:
        if column == TextColumn.FIGURE and self.diagnosis:
            return self.diagnosis.criterion.metric.heading.removesuffix(", %")
        if column == TextColumn.WORDS and self._said and not self.dataset.words[0]:
            return "Reference"
        return _TITLES.get(column, "")


class TextsModel(QAbstractTableModel):
    """`rows` says which of the data set's texts stands in each line."""

    def __init__(self) -> None:
        super().__init__()
        self.cells = TextCells(Dataset(), None)
        self.rows: Ints = np.arange(0)

    def show_rows(self, cells: TextCells, rows: Ints) -> None:
        self.beginResetModel()
        self.cells, self.rows = cells, rows
        self.endResetModel()

    def line_of(self, row: int | None) -> int | None:
        if row is None:
            return None
        lines = np.flatnonzero(self.rows == row)
        return int(lines[0]) if len(lines) else None

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.rows)

    def columnCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(TextColumn)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if orientation != Qt.Orientation.Horizontal or not 0 <= section < len(TextColumn):
            return None
        if role == Role.TextAlignmentRole:
            return RIGHT if section >= TextColumn.FIGURE else LEFT
        if role in (Role.AccessibleTextRole, Role.ToolTipRole):
            return f"Sort by {self.cells.title(section) or 'outcome'}"
        return self.cells.title(section) if role == Role.DisplayRole else None

    def data(self, index: Index, role: int = 0) -> Any:
        if role not in _ANSWERED or not index.isValid():
            return None
        row, column = int(self.rows[index.row()]), index.column()
        if role == Role.TextAlignmentRole:
            return RIGHT if column >= TextColumn.FIGURE else LEFT
        if role == Role.ToolTipRole:
            return tooltip(self._summary(row))
        outcome = self.cells.outcome(row) if column == TextColumn.OUTCOME else None
        if role == Role.ForegroundRole:
            usual = "text" if column in (TextColumn.WORDS, TextColumn.CHOSEN) else "muted"
            return QColor(
                getattr(colours(), usual if outcome is None else OUTCOME_MARKS[outcome][1])
            )
        if role == Role.AccessibleTextRole and outcome is not None:
            return outcome.label
        return self.cells.text(row, column)

    def _summary(self, row: int) -> str:
        outcome = self.cells.outcome(row)
        facts = ((self.cells.title(n), self.cells.text(row, n)) for n in list(TextColumn)[1:])
        lines = [f"{title}: {text}" for title, text in facts if text]
        return "\n".join(lines if outcome is None else [outcome.label.capitalize(), *lines])


_ANSWERED = frozenset(
    map(
        int,
        (
            Role.DisplayRole,
            Role.AccessibleTextRole,
            Role.ForegroundRole,
            Role.TextAlignmentRole,
            Role.ToolTipRole,
        ),
    )
)
