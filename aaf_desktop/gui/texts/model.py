"""The table of texts. It looks a cell up only when that is shown."""

from __future__ import annotations

from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, Qt
from PySide6.QtGui import QColor

from aaf_desktop.basics.ragged import Ints
from aaf_desktop.basics.words import shorten
from aaf_desktop.gui.parts.table_view import LEFT, RIGHT, ROOT, Index, Role
from aaf_desktop.gui.parts.theme import colours
from aaf_desktop.gui.parts.widgets import tooltip
from aaf_desktop.measuring.diagnosis.figures import TextOutcome
from aaf_desktop.trees.dataset import Dataset
from aaf_desktop.views.text_cells import TextCells, TextColumn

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
_NUMBERS = (TextColumn.FIGURE, TextColumn.PATHS)
_COLOURS: dict[int, str] = dict.fromkeys((TextColumn.ID, *_NUMBERS), "muted") | {
    TextColumn.TAGS: "accent"
}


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
        return 0 if parent.isValid() else len(self.cells.titles)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if orientation != Qt.Orientation.Horizontal or not 0 <= section < self.columnCount():
            return None
        if role == Role.TextAlignmentRole:
            return self._alignment(section)
        if role == Role.ToolTipRole:
            return tooltip(f"Sort by {self.cells.titles[section]}")
        if role == Role.AccessibleTextRole:
            return f"Sort by {self.cells.titles[section]}"
        has_title = role == Role.DisplayRole and section != TextColumn.OUTCOME
        return self.cells.titles[section] if has_title else None

    def data(self, index: Index, role: int = 0) -> Any:
        if role not in _ANSWERED or not index.isValid():
            return None
        row, column = int(self.rows[index.row()]), index.column()
        if role == Role.TextAlignmentRole:
            return self._alignment(column)
        if role == Role.ToolTipRole:
            return tooltip(self._summary(row))
        outcome = self.cells.outcome(row) if column == TextColumn.OUTCOME else None
        if role == Role.ForegroundRole:
            usual = "muted" if self.cells.has_failed(row) else _COLOURS.get(column, "text")
            return QColor(
                getattr(colours(), usual if outcome is None else OUTCOME_MARKS[outcome][1])
            )
        if role == Role.DisplayRole and outcome is not None:
            return OUTCOME_MARKS[outcome][0]
        return self._text(row, column)

    def _alignment(self, column: int) -> Qt.AlignmentFlag:
        return RIGHT if column in (*_NUMBERS, self.cells.probability_column) else LEFT

    def _text(self, row: int, column: int) -> str:
        return shorten(self.cells.string(row, column)[: 2 * _CELL_CHARACTERS], _CELL_CHARACTERS)

    def _summary(self, row: int) -> str:
        facts = [(title, self._text(row, n)) for n, title in enumerate(self.cells.titles)]
        facts.append(("Failure", shorten(self.cells.reason_of_failure(row), _CELL_CHARACTERS)))
        return "\n".join(f"{title}: {text}" for title, text in facts if text)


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
