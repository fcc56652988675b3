"""Views of tables: the look that all share, and a sortable view of a `Table`."""

from __future__ import annotations

import heapq
import math
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import (
    QAbstractTableModel,
    QEvent,
    QModelIndex,
    QPersistentModelIndex,
    Qt,
    Signal,
)
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QAbstractItemView, QApplication, QHeaderView, QTableView

from aaf_desktop.basics.progress import Progress, quiet
from aaf_desktop.basics.result_table import Cell, Table
from aaf_desktop.basics.words import natural_key
from aaf_desktop.gui.jobs import JobRunner
from aaf_desktop.gui.parts.widgets import tooltip

Index = QModelIndex | QPersistentModelIndex
ROOT = QModelIndex()
Role = Qt.ItemDataRole
LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_ROWS_AT_ONCE = 2000


class KeepsInterpreter:
    """Keeps an item view quick while another thread runs Python.

    Painting calls the model a thousand times, and would queue for the interpreter each time.
    Entered from Python, it keeps the interpreter throughout.
    """

    def event(self, event: QEvent) -> bool:
        return bool(super().event(event))  # type: ignore[misc]

    def viewportEvent(self, event: QEvent) -> bool:
        return bool(super().viewportEvent(event))  # type: ignore[misc]


class RowsView(KeepsInterpreter, QTableView):
    """Whole rows are selected, Tab leaves the table, and Ctrl+C copies the row."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self.setTabKeyNavigation(False)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setAlternatingRowColors(True)
        self.verticalHeader().hide()
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 10)
        self.horizontalHeader().setHighlightSections(False)
        self.horizontalHeader().setResizeContentsPrecision(50)
        self.horizontalHeader().setSortIndicator(-1, Qt.SortOrder.AscendingOrder)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        current = self.currentIndex()
        if event.matches(QKeySequence.StandardKey.Copy) and current.isValid():
            cells = (current.siblingAtColumn(n).data() for n in range(self.model().columnCount()))
            QApplication.clipboard().setText("\t".join(str(cell or "") for cell in cells))
        else:
            super().keyPressEvent(event)


class TableModel(QAbstractTableModel):
    """With `jobs`, a long table is sorted in the background."""

    def __init__(self, jobs: JobRunner | None = None) -> None:
        super().__init__()
        self._jobs = jobs
        self.table = Table("", "", [], [])
        self.order: list[int] = []
        self._numeric: list[bool] = []

    def show_table(self, table: Table) -> None:
        self.beginResetModel()
        self.table, self.order = table, list(range(len(table.rows)))
        first = replace(table, rows=table.rows[:_ROWS_AT_ONCE])
        self._numeric = [first.is_numeric(column) for column in range(len(table.columns))]
        self.endResetModel()

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.order)

    def columnCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.table.columns)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if orientation != Qt.Orientation.Horizontal or not 0 <= section < self.columnCount():
            return None
        if role == Role.TextAlignmentRole:
            return RIGHT if self._numeric[section] else LEFT
        return self.table.columns[section] if role == Role.DisplayRole else None

    def data(self, index: Index, role: int = 0) -> Any:
        if not index.isValid():
            return None
        if role == Role.TextAlignmentRole:
            return RIGHT if self._numeric[index.column()] else LEFT
        if role not in (Role.DisplayRole, Role.ToolTipRole):
            return None
        text = self.table.text(self.table.rows[self.order[index.row()]][index.column()])
        return text if role == Role.DisplayRole else tooltip(text)

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        if not 0 <= column < self.columnCount():
            return
        falls = order == Qt.SortOrder.DescendingOrder
        work = partial(_sorted_rows, self.table, self.order, column, falls)
        show = partial(self._show_order, self.table)
        if self._jobs and len(self.order) > _ROWS_AT_ONCE:
            self._jobs.start("Sorting", work, show, key=f"sort {id(self)}")
        else:
            show(work())

    def _show_order(self, table: Table, order: list[int]) -> None:
        if table is self.table:
            self.beginResetModel()
            self.order = order
            self.endResetModel()


def _sorted_rows(
    table: Table, rows: list[int], column: int, falls: bool, progress: Progress = quiet
) -> list[int]:
    """In parts, since one long sort would keep the interpreter from the window."""
    key = [_sort_key(cells[column]) for cells in table.rows].__getitem__
    parts = []
    for start in range(0, len(rows), _ROWS_AT_ONCE):
        progress("Sorting")
        parts.append(sorted(rows[start : start + _ROWS_AT_ONCE], key=key, reverse=falls))
    return list(heapq.merge(*parts, key=key, reverse=falls))


def _sort_key(cell: Cell) -> tuple[int, Any]:
    if isinstance(cell, str):
        return 2, natural_key(cell)
    return (0, 0) if cell is None or math.isnan(cell) else (1, cell)


class TableView(RowsView):
    row_activated = Signal(int)
    """The row's position in the table as it was given."""

    _WIDEST = 420

    def __init__(self, name: str, jobs: JobRunner | None = None) -> None:
        super().__init__(name)
        self.rows = TableModel(jobs)
        self.setModel(self.rows)
        self.setSortingEnabled(True)
        self.activated.connect(self._activate)

    def show_table(self, table: Table) -> None:
        self.horizontalHeader().setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        self.rows.show_table(table)
        for column in range(len(table.columns)):
            wanted = max(
                self.sizeHintForColumn(column), self.horizontalHeader().sectionSizeHint(column)
            )
            self.setColumnWidth(column, min(wanted + 8, self._WIDEST))

    def current_row(self) -> int | None:
        current = self.currentIndex()
        return self.rows.order[current.row()] if current.isValid() else None

    def _activate(self, index: QModelIndex) -> None:
        self.row_activated.emit(self.rows.order[index.row()])
