"""Shows one plot or table of an evaluation, with its title and its note, and saves it."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from itertools import pairwise
from pathlib import Path

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QMenu, QPushButton, QStackedWidget, QWidget

from aaf_desktop.gui.parts.dialogs import TABLE_FILTERS, choose_target
from aaf_desktop.gui.parts.plot_view import PlotView
from aaf_desktop.gui.parts.table_view import TableView
from aaf_desktop.gui.parts.widgets import (
    ElidedLabel,
    Hinted,
    button,
    column,
    label,
    menu_text,
    row,
    unbroken,
)
from aaf_desktop.gui.results.save_plot import SavePlotDialog
from aaf_desktop.gui.workspace import Workspace
from aaf_desktop.measuring.evaluation.method import EvaluationMethod
from aaf_desktop.views.report.saved_tables import save_table, saved_table_kind
from aaf_desktop.views.report.sections import TitledPlot, ViewContent
from aaf_desktop.views.report.text_tables import LinkedTable

_TABLE_FILTERS = f"{TABLE_FILTERS};;LaTeX table (*.tex)"


class ContentPane(QWidget):
    activated = Signal(object)
    """The `PathLink` behind a clicked point or row."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._method = EvaluationMethod()
        self.content: ViewContent = ""
        self.title = ElidedLabel("heading")
        self.save_button = button("Save…", self._ask_where, symbol="content-save-outline")
        self.series_button, self.series = QPushButton("Series"), QMenu(self)
        self.series_button.setMenu(self.series)
        self.series_button.setToolTip("Choose what the plot shows")
        self.series.triggered.connect(self._choose_series)
        self._chosen_series: list[str] = []
        self.plot = PlotView("Plot")
        self.table = TableView("Table", workspace.jobs)
        self.note = label(role="muted")
        self._forms = QStackedWidget()
        self._forms.addWidget(self.plot)
        self._forms.addWidget(self.table)
        self.hinted = Hinted(self._forms)
        self._heading = row(self.title, self.series_button, self.save_button, grow=self.title)
        self.setLayout(column(self._heading, self.hinted, self.note, grow=self.hinted))
        self.plot.activated.connect(self.activated)
        self.table.row_activated.connect(self._open_row)

    def add_controls(self, *controls: QWidget) -> None:
        """They stand between the title and Save."""
        for control in controls:
            self._heading.insertWidget(self._heading.count() - 2, control)
        for first, second in pairwise(
            [*controls, self.series_button, self.save_button, self.plot, self.table]
        ):
            self.setTabOrder(first, second)

    def clear(self) -> None:
        self.plot.clear()
        self.content = ""

    def show_content(self, content: ViewContent, method: EvaluationMethod) -> None:
        if isinstance(content, TitledPlot):
            content = content.showing(self._chosen_series)
        self._list_series(content)
        before, self.content, self._method = self.content, content, method
        title = note = ""
        if isinstance(content, TitledPlot):
            title, note = content.title, content.note
            if not (isinstance(before, TitledPlot) and before.title == title):
                self.plot.clear()
            self.plot.show_plot(content.plot)
            self._forms.setCurrentWidget(self.plot)
        elif isinstance(content, LinkedTable):
            title, note = content.table.title, content.table.note
            if content.positions is not None:
                note += " Enter or a double click opens a row."
            header = self.table.horizontalHeader()
            header.setSortIndicatorShown(False)  # room for it in every column would hide the last
            self.table.show_table(content.table)
            header.setSortIndicatorShown(True)
            self._forms.setCurrentWidget(self.table)
        self.hinted.show_hint(content if isinstance(content, str) else "")
        self.plot.setAccessibleName(f"Plot {title}")
        self.table.setAccessibleName(f"Table {title}")
        self.title.setText(title)
        self.note.setText(unbroken(note))
        self.save_button.setEnabled(bool(title))
        self.save_button.setAccessibleName(f"Save {title}")

    def _list_series(self, content: ViewContent) -> None:
        self.series.clear()
        if isinstance(content, TitledPlot):
            for name in content.series:
                action = self.series.addAction(menu_text(name))
                action.setData(name)
                action.setCheckable(True)
                action.setChecked(name in content.shown)
        self.series_button.setVisible(len(self.series.actions()) > 1)

    def _choose_series(self) -> None:
        """The choice also holds for the other plots that have these series."""
        self._chosen_series = [x.data() for x in self.series.actions() if x.isChecked()]
        QTimer.singleShot(0, self, lambda: self.show_content(self.content, self._method))

    def _open_row(self, number: int) -> None:
        if isinstance(self.content, LinkedTable) and (link := self.content.link(number)):
            self.activated.emit(link)

    def _ask_where(self) -> None:
        if isinstance(content := self.content, TitledPlot):
            SavePlotDialog(self, self._workspace, content).open()
        elif isinstance(content, LinkedTable):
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
