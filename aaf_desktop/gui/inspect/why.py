"""The Why tab: the current path against another, and the influence of each hypothesis."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QComboBox, QHeaderView, QSpinBox, QSplitter, QWidget

from aaf_desktop.analysis.explain import difference, difference_table, influence_table, verdict_on
from aaf_desktop.analysis.paths import is_greedy
from aaf_desktop.analysis.rated import Rated
from aaf_desktop.gui.table_view import TableView
from aaf_desktop.gui.widgets import Hinted, column, label, panel, row
from aaf_desktop.gui.workspace import Workspace
from aaf_desktop.model.table import Table

_OTHERS = ("the greedy path", "the best path", "the path of rank")


class WhyTab(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._measured: object = None
        self.other = QComboBox()
        self.other.addItems(_OTHERS)
        self.other.setAccessibleName("Compare with")
        self.rank = QSpinBox(minimum=1)
        self.rank.setAccessibleName("Rank of the other path")
        self.summary = label()
        self.differences = _wrapping("Differences by layer")
        self.influence = _wrapping("Influence of each hypothesis")
        self.layer = QComboBox(sizeAdjustPolicy=QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.layer.setAccessibleName("Layer whose hypotheses are measured")
        self.layer.activated.connect(workspace.select_depth)
        title = row(
            label("Influence of each hypothesis in", "heading", wrap=False), self.layer, None
        )
        self._influence_note = label(role="muted")
        self._influence_box = Hinted(self.influence)
        chooser = row(
            label("This path against", "heading", wrap=False), self.other, self.rank, None
        )
        parts = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False)
        parts.addWidget(panel(column(chooser, self.summary, self.differences)))
        parts.addWidget(panel(column(title, self._influence_box, self._influence_note)))
        parts.setSizes([900, 1100])
        self.setLayout(column(parts, margin=4))
        self.setFocusProxy(self.other)
        self.other.currentIndexChanged.connect(self._refresh)
        self.rank.valueChanged.connect(self._refresh)
        workspace.position_changed.connect(self._refresh)
        workspace.rated_changed.connect(self._refresh)

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def _refresh(self) -> None:
        rated, path, entry = self._workspace.rated, self._workspace.path, self._workspace.entry
        if not self.isVisible() or rated is None or path is None or entry is None:
            return
        self._compare(rated, path)
        if self._measured != (rated, entry):
            self._measured = (rated, entry)
            self.layer.clear()
            self.layer.addItems([each.layer.title for each in self._workspace.path_entries])
            self.layer.setCurrentIndex(entry.depth)
            self._influence_box.show_hint("Measuring…")
            work = partial(influence_table, entry, rated.values)
            self._workspace.jobs.start("Measuring influence", work, self._show_influence, key="why")

    def _compare(self, rated: Rated, path: int) -> None:
        self.rank.setMaximum(len(rated.order))
        self.rank.setVisible(self.other.currentIndex() == 2)
        greedy = "the greedy path"
        if not is_greedy(rated.run, rated.greedy):
            greedy = "the path nearest to the greedy one, which this run lacks"
        other, name = (
            (rated.greedy, greedy),
            (rated.best, "the best path"),
            (int(rated.order[self.rank.value() - 1]), f"the path of rank {self.rank.value():,}"),
        )[self.other.currentIndex()]
        layers = difference(rated.run.path(path), rated.run.path(other), rated.shares)
        verdict = verdict_on(layers, rated.values[path], rated.values[other], name)
        standing = f"This path has rank {rated.rank_of(path):,} of {len(rated.order):,}."
        self.summary.setText(f"{standing} {f'It is {name}.' if path == other else verdict}")
        _fill(self.differences, difference_table(layers), stretch=(1, 2))

    def _show_influence(self, table: Table) -> None:
        self._influence_box.show_hint("" if table.rows else "This entry has no hypotheses.")
        self._influence_note.setText(table.note)
        _fill(self.influence, table, stretch=(4,))


def _wrapping(name: str) -> TableView:
    view = TableView(name)
    view.setWordWrap(True)
    view.setTextElideMode(Qt.TextElideMode.ElideRight)
    view.setVerticalScrollMode(TableView.ScrollMode.ScrollPerPixel)
    view.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
    return view


def _fill(view: TableView, table: Table, stretch: Sequence[int]) -> None:
    view.show_table(table)
    for position in stretch:
        view.horizontalHeader().setSectionResizeMode(position, QHeaderView.ResizeMode.Stretch)
