"""Shows one plot or table of an evaluation, with its title and its note, and saves it."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QSizePolicy, QStackedWidget, QWidget

from aaf_desktop.analysis.measures import Method
from aaf_desktop.files.outputs import PLOT
from aaf_desktop.gui.dialogs import choose_target
from aaf_desktop.gui.plot_view import PLOT_FILTERS, PlotView
from aaf_desktop.gui.table_view import TableView
from aaf_desktop.gui.widgets import Hinted, button, column, label, row
from aaf_desktop.gui.workspace import Workspace
from aaf_desktop.plots.style import save_plot
from aaf_desktop.report.views import Chart, Content, Sheet
from aaf_desktop.report.writer import save_table, saved_table_kind

_TABLE_FILTERS = "CSV table (*.csv);;LaTeX table (*.tex)"


class ContentPane(QWidget):
    activated = Signal(object)
    """The `Point` behind a clicked point or row."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._method = Method()
        self.content: Content = ""
        self.title = label(role="heading", wrap=False)
        self.title.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.save_button = button("Save…", self._ask_where, symbol="content-save-outline")
        self.plot = PlotView("Plot")
        self.table = TableView("Table")
        self.note = label(role="muted")
        self._forms = QStackedWidget()
        self._forms.addWidget(self.plot)
        self._forms.addWidget(self.table)
        self.hinted = Hinted(self._forms)
        heading = row(self.title, self.save_button, grow=self.title)
        self.setLayout(column(heading, self.hinted, self.note, grow=self.hinted))
        self.plot.activated.connect(self.activated)
        self.table.row_activated.connect(self._open_row)

    def show_content(self, content: Content, method: Method) -> None:
        before, self.content, self._method = self.content, content, method
        title = note = ""
        if isinstance(content, Chart):
            title, note = content.title, content.note
            if not (isinstance(before, Chart) and before.title == title):
                self.plot.clear()
            self.plot.show_plot(content.plot)
            self._forms.setCurrentWidget(self.plot)
        elif isinstance(content, Sheet):
            title, note = content.table.title, content.table.note
            note += " Enter or a double click opens a row." * bool(content.targets)
            header = self.table.horizontalHeader()
            header.setSortIndicatorShown(False)  # room for it in every column would hide the last
            self.table.show_table(content.table)
            header.setSortIndicatorShown(True)
            self._forms.setCurrentWidget(self.table)
        self.hinted.show_hint(content if isinstance(content, str) else "")
        self.plot.setAccessibleName(f"Plot {title}")
        self.table.setAccessibleName(f"Table {title}")
        self.title.setText(title)
        self.note.setText(note)
        self.save_button.setEnabled(bool(title))
        self.save_button.setAccessibleName(f"Save {title}")

    def _open_row(self, number: int) -> None:
        if isinstance(self.content, Sheet) and self.content.targets:
            self.activated.emit(self.content.targets[number])

    def _ask_where(self) -> None:
        if isinstance(content := self.content, Chart):
            chosen = partial(self._save, partial(save_plot, content.plot))
            choose_target(
                self, "Save the plot", f"{content.name}.png", chosen, PLOT_FILTERS, kind=PLOT
            )
        elif isinstance(content, Sheet):
            chosen = partial(self._save, partial(save_table, content.table, method=self._method))
            name = f"{content.table.name}.csv"
            kind = saved_table_kind(content.table.columns)
            choose_target(self, "Save the table", name, chosen, _TABLE_FILTERS, kind=kind)

    def _save(self, write: Callable[[Path], None], path: Path) -> None:
        self._workspace.jobs.start(
            f"Saving {path.name}",
            lambda progress: write(path),
            lambda _: self._workspace.said.emit(f"Saved {path}."),
        )
