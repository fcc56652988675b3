"""The list from which a plot or a table is chosen."""

from __future__ import annotations

from collections.abc import Sequence

from PySide6.QtCore import QModelIndex, QSize, Qt
from PySide6.QtWidgets import QListWidget, QListWidgetItem

from aaf_desktop.gui.parts.icons import icon
from aaf_desktop.views.report.sections import EvaluationView


class ViewList(QListWidget):
    """The views under their headings, which the cursor passes over."""

    def __init__(self, views: Sequence[EvaluationView]) -> None:
        super().__init__()
        self._view_in_row: dict[int, EvaluationView] = {}
        self.setAccessibleName("Plots and tables")
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setIconSize(QSize(14, 14))
        bold = self.font()
        bold.setBold(True)
        for section in dict.fromkeys(view.section for view in views):
            heading = QListWidgetItem(section, self)
            heading.setFlags(Qt.ItemFlag.NoItemFlags)
            heading.setFont(bold)
            for view in (view for view in views if view.section == section):
                self._view_in_row[self.count()] = view
                symbol = icon("chart-box-outline" if view.is_plot else "table", "muted")
                QListWidgetItem(symbol, view.label, self)
        self.setFixedWidth(self.sizeHintForColumn(0) + 26)
        self.setCurrentRow(min(self._view_in_row))

    @property
    def view(self) -> EvaluationView:
        return self._view_in_row.get(self.currentRow(), self._view_in_row[min(self._view_in_row)])

    def moveCursor(
        self, action: QListWidget.CursorAction, modifiers: Qt.KeyboardModifier
    ) -> QModelIndex:
        index = super().moveCursor(action, modifiers)
        return index if index.row() in self._view_in_row else index.siblingAtRow(index.row() + 1)
