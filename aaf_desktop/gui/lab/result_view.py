"""What a tool found: its tables, one at a time, above its plot."""

from __future__ import annotations

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QComboBox, QSplitter

from aaf_desktop.basics.result_table import Table
from aaf_desktop.gui.parts.plot_view import PlotView
from aaf_desktop.gui.parts.table_view import TableView
from aaf_desktop.gui.parts.widgets import Hinted, column, label, panel, row
from aaf_desktop.lab.tool import ToolResult

_SHORT_TABLE = 5  # rows
_SCROLL_BAR = 20  # pixels


class ResultView(QSplitter):
    def __init__(self) -> None:
        super().__init__(Qt.Orientation.Vertical)
        self._tables: Sequence[Table] = ()
        self.chooser = QComboBox()
        self.chooser.setAccessibleName("Table to show")
        self.chooser.setSizeAdjustPolicy(
            QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
        )
        self.chooser.setMaxVisibleItems(20)
        self.chooser.currentIndexChanged.connect(self._show_table)
        self._position = label(wrap=False)
        self._position.setBuddy(self.chooser)
        self.with_plot = QCheckBox("Show the &plot")
        self.with_plot.setChecked(True)
        self.table = TableView("Results")
        self._rows = Hinted(self.table)
        self.note = label(role="muted")
        self.note.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        top = row(self._position, self.chooser, self.with_plot, grow=self.chooser)
        self.addWidget(panel(column(top, self._rows, self.note, grow=self._rows)))
        self.setCollapsible(0, False)
        self.setHandleWidth(8)
        self.plot = PlotView("Plot of the results")
        self.addWidget(self.plot)
        self.with_plot.toggled.connect(self.plot.setVisible)

    def show_result(self, result: ToolResult) -> None:
        """The table that was shown stays, if the new result has it too."""
        shown = self.chooser.currentText()
        self._tables = result.tables
        self.chooser.clear()
        self.chooser.addItems([table.title for table in result.tables])
        self.chooser.setCurrentIndex(max(0, self.chooser.findText(shown)))
        self.with_plot.setVisible(result.plot is not None)
        self.plot.setVisible(result.plot is not None and self.with_plot.isChecked())
        if result.plot:
            self.plot.show_plot(result.plot)
            is_short = self.table.rows.rowCount() <= _SHORT_TABLE
            self.setSizes([850, 1150] if is_short else [1100, 900])  # only the ratio counts

    def _narrow_columns(self) -> None:
        """Where the table is too wide, its headers give up the room for the sort arrow."""
        if self.table.horizontalHeader().length() > self.width() - _SCROLL_BAR:
            for position, title in enumerate(self.table.rows.table.columns):
                header = self.table.fontMetrics().horizontalAdvance(title) + 8
                needed = max(header, self.table.sizeHintForColumn(position)) + 10
                self.table.setColumnWidth(position, min(needed, self.table.columnWidth(position)))

    def _show_table(self, position: int) -> None:
        if position >= 0:
            table = self._tables[position]
            self._position.setText(f"&Table {position + 1} of {len(self._tables)}")
            self.table.show_table(table)
            self._narrow_columns()
            self._rows.show_hint("" if table.rows else "This table has no rows.")
            self.note.setText(table.note)
            self.note.setVisible(bool(table.note))
