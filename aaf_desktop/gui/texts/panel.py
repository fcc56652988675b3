"""Texts: a table to filter, search and sort, whose current line is the tree that is shown."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import partial

import numpy as np
from PySide6.QtCore import QModelIndex, QSignalBlocker, Qt, QTimer, Signal
from PySide6.QtGui import QResizeEvent, QShortcut
from PySide6.QtWidgets import QComboBox, QFrame, QHeaderView, QLineEdit, QSizePolicy

from aaf_desktop.basics.progress import Progress
from aaf_desktop.basics.ragged import Flags, Floats, Ints
from aaf_desktop.basics.words import counted
from aaf_desktop.gui.parts.table_view import RowsView
from aaf_desktop.gui.parts.widgets import Hinted, column, label, row, tooltip
from aaf_desktop.gui.texts.filters import ALL, FilterChips
from aaf_desktop.gui.texts.model import TextCells, TextColumn, TextsModel
from aaf_desktop.gui.workspace import Workspace
from aaf_desktop.trees.text_ids import is_generated
from aaf_desktop.views.text_lists import TextList
from aaf_desktop.views.text_search import texts_matching

_PAUSE_MILLISECONDS = 250
_SAMPLED_TEXTS = 50
_BESIDE_IDS = 35  # characters that the other columns need, or the ids give way
_BESIDE_FIGURES = 30  # and the same for the figures
_SAID_BY_OUTCOME = ("accuracy", "em")
_WIDE = 62  # characters; a wider table has room for all columns


@dataclass
class _Worked:
    """The last search and the last sort keys, which take seconds on many texts."""

    matches: dict[str, Flags] = field(default_factory=dict)
    keys: dict[int, Ints | Floats] = field(default_factory=dict)


class _TextsView(RowsView):
    def keyboardSearch(self, search: str) -> None:
        """Qt's own would walk through every line."""


class TextsPanel(QFrame):
    picked = Signal()
    """The user went to a text."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self._workspace, self._worked = workspace, _Worked()
        self._active, self._requested = ALL, list[TextList]()
        self._is_following = False
        self.model = TextsModel()
        self.variants = QComboBox(minimumContentsLength=8)
        self.variants.setAccessibleName("Which runs of the texts")
        self.variants.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.search = QLineEdit(placeholderText="Find a text or a value", clearButtonEnabled=True)
        self.search.setAccessibleName("Find a text")
        self.filters = FilterChips()
        self.table = self._table()
        self._box = Hinted(self.table)
        top = row(label("Texts", "strong", wrap=False), self.variants, grow=self.variants)
        self.setLayout(column(top, self.search, self.filters, self._box, margin=10, grow=self._box))
        self.setMinimumWidth(self.fontMetrics().averageCharWidth() * 34)
        self.setFocusProxy(self.table)

        self._pause = QTimer(self, singleShot=True, interval=_PAUSE_MILLISECONDS)
        self._pause.timeout.connect(partial(self._list, goes_there=True))
        self.search.textChanged.connect(lambda: self._pause.start())
        self.search.returnPressed.connect(self.table.setFocus)
        down = QShortcut(Qt.Key.Key_Down, self.search, self.table.setFocus)
        down.setContext(Qt.ShortcutContext.WidgetShortcut)
        self.filters.picked.connect(self._filter)
        self.variants.activated.connect(self._choose_variant)
        workspace.leaving.connect(self._start_afresh)
        workspace.variant_changed.connect(self._show_variant)
        workspace.diagnosis_changed.connect(self._show_diagnosis)
        workspace.run_changed.connect(self._follow)
        workspace.texts_requested.connect(self._show_requested)
        self._show_variant()

    def _table(self) -> _TextsView:
        table = _TextsView("Texts")
        table.setProperty("role", "bare")
        table.setModel(self.model)
        table.setAlternatingRowColors(False)
        table.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        header = table.horizontalHeader()
        header.setMinimumSectionSize(10)
        header.setSortIndicatorShown(True)
        header.setSortIndicatorClearable(True)
        for stretching in (TextColumn.WORDS, TextColumn.CHOSEN):
            header.setSectionResizeMode(stretching, QHeaderView.ResizeMode.Stretch)
        header.sortIndicatorChanged.connect(lambda: self._list())
        table.selectionModel().currentRowChanged.connect(self._pick)
        table.clicked.connect(self._pick)
        table.activated.connect(self._pick)
        return table

    def begin_search(self) -> None:
        self.search.setFocus()
        self.search.selectAll()

    def step(self, lines: int) -> None:
        """Go to the next listed text, or with -1 to the previous one."""
        line = self.model.line_of(self._workspace.row)
        wanted = 0 if line is None else line + lines
        if 0 <= wanted < len(self.model.rows):
            self._select(wanted)

    def _pick(self, index: QModelIndex) -> None:
        if index.isValid() and not self._is_following:
            self._select(index.row())
            self.picked.emit()

    def _select(self, line: int) -> None:
        if variant := self._workspace.variant:
            self._workspace.select_run(int(variant.positions[self.model.rows[line]]))

    def _follow(self) -> None:
        line = self.model.line_of(self._workspace.row)
        if line == self.table.currentIndex().row():
            return
        self._is_following = True
        if line is None:
            self.table.selectionModel().clear()
        else:
            first = self.table.horizontalHeader().logicalIndexAt(0)
            self.table.setCurrentIndex(self.model.index(line, max(first, 0)))
        self._is_following = False

    def _choose_variant(self, number: int) -> None:
        if data := self._workspace.data:
            self._workspace.select_variant(data.variants[number])

    def _start_afresh(self) -> None:
        self._active = ALL
        with QSignalBlocker(self.search), QSignalBlocker(self.table.horizontalHeader()):
            self.search.clear()
            self.table.horizontalHeader().setSortIndicator(-1, Qt.SortOrder.AscendingOrder)

    def _show_variant(self) -> None:
        data, variant = self._workspace.data, self._workspace.variant
        self._worked, self._requested = _Worked(), []
        self.variants.clear()
        for own in data.variants if data else ():
            self.variants.addItem(f"{own.name}: {counted(len(own.dataset), 'text')}")
        self.variants.setVisible(self.variants.count() > 1)
        self.variants.view().setMinimumWidth(min(self.variants.view().sizeHintForColumn(0), 800))
        if data and variant:
            self.variants.setCurrentIndex(list(data.variants).index(variant))
            self.variants.setToolTip(tooltip(f"The runs that are measured: {variant.name}"))
            cells = TextCells(variant.dataset, self._workspace.diagnosis)
            self._show_rows(cells, np.arange(len(variant.dataset)), False)
        else:
            self._workspace.jobs.cancel("texts")
            self.model.show_rows(TextsModel().cells, np.arange(0))
        self._list()

    def _show_diagnosis(self) -> None:
        variant, found = self._workspace.variant, self._workspace.diagnosis
        cells = self.model.cells
        if (
            variant
            and variant.dataset.blocks is cells.dataset.blocks
            and found is not cells.diagnosis
        ):
            lasting, earlier = [TextColumn.ID, TextColumn.WORDS], cells.diagnosis
            if (
                found
                and earlier
                and np.array_equal(found.outcomes.chosen.value, earlier.outcomes.chosen.value)
            ):
                lasting.append(TextColumn.CHOSEN)
            keys = {n: own for n, own in self._worked.keys.items() if n in lasting}
            self._worked = _Worked(self._worked.matches, keys)
            self._list(keeps_current=True)

    def _show_requested(self, title: str, rows: Ints) -> None:
        self._requested = [TextList(title, np.asarray(rows, np.int64))]
        with QSignalBlocker(self.search):
            self.search.clear()
        self._filter(title)

    def _filter(self, title: str) -> None:
        self._active = title
        self._requested = [own for own in self._requested if own.title == title]
        self._list(goes_there=True)

    def _list(self, *, goes_there: bool = False, keeps_current: bool = False) -> None:
        """With `keeps_current`, a text stays listed when judging it takes it out of the filter."""
        workspace = self._workspace
        if workspace.variant is None:
            return
        cells, findings = (
            TextCells(workspace.variant.dataset, workspace.diagnosis),
            workspace.findings,
        )
        everything = TextList(ALL, np.arange(len(cells.dataset)))
        lists = [everything, *(findings.latest.lists if findings.latest else ()), *self._requested]
        active = {own.title: own for own in lists}.get(self._active, everything)
        self.filters.show_lists(lists, active.title)
        rows = active.rows
        was_listed = self.model.cells.diagnosis and self.model.line_of(workspace.row) is not None
        if keeps_current and was_listed and active is not everything:
            rows = np.union1d(rows, np.array([workspace.row]))
        header, query = self.table.horizontalHeader(), self.search.text().strip()
        by, falls = header.sortIndicatorSection(), header.sortIndicatorOrder().value == 1
        if query or by >= 0:
            work = partial(_arranged, cells, rows, query, by, falls, self._worked)
            show = partial(self._show_rows, cells, goes_there=goes_there)
            workspace.jobs.start("Listing the texts", work, show, key="texts")
        else:
            workspace.jobs.cancel("texts")
            self._show_rows(cells, rows, goes_there)

    def _show_rows(self, cells: TextCells, rows: Ints, goes_there: bool) -> None:
        """With `goes_there`, the first text becomes current unless the current one is listed."""
        if np.array_equal(rows, self.model.rows) and len(rows):
            self.model.cells = cells
            self.table.viewport().update()
            self.table.horizontalHeader().viewport().update()
        else:
            self.model.show_rows(cells, rows)
        self._box.show_hint("" if len(rows) else "No text is in this list.")
        self._fit_columns()
        if goes_there and len(rows) and self.model.line_of(self._workspace.row) is None:
            self._select(0)
        self._follow()
        if goes_there and len(rows) and not self.search.hasFocus():
            self.table.setFocus()

    def _fit_columns(self) -> None:
        """A narrow table shows the words where they tell texts apart, and else what is chosen."""
        cells, metrics = self.model.cells, self.table.fontMetrics()
        ids = list(cells.dataset.ids[:_SAMPLED_TEXTS])
        words = [cells.string(n, TextColumn.WORDS) for n in range(len(ids))]
        is_wide = self.width() > _WIDE * metrics.averageCharWidth()
        has_own_words = any(words) and len(set(words)) > 0.9 * len(words) and words != ids
        found = cells.diagnosis
        has_gold = bool(found and found.texts)
        widest_id = max(map(metrics.horizontalAdvance, [*ids, *cells.dataset.ids[-1:]]), default=0)
        figure_width = 22 + max(
            map(metrics.horizontalAdvance, ("100.00", cells.title(TextColumn.FIGURE)))
        )
        beside_figures = self.width() - figure_width
        has_figures = (
            bool(found and has_gold and found.metric not in _SAID_BY_OUTCOME)
            and beside_figures > _BESIDE_FIGURES * metrics.averageCharWidth()
        )
        beside_ids = metrics.averageCharWidth() * _BESIDE_IDS
        if has_figures:
            beside_ids = metrics.averageCharWidth() * _BESIDE_FIGURES + figure_width
        has_room_for_ids = is_wide or widest_id + beside_ids < self.width()
        shown = {
            TextColumn.OUTCOME: has_gold,
            TextColumn.ID: has_room_for_ids and not all(map(is_generated, ids, words)),
            TextColumn.WORDS: has_own_words or (is_wide and any(words) and words != ids),
            TextColumn.CHOSEN: is_wide or not has_own_words,
            TextColumn.FIGURE: has_figures,
            TextColumn.PATHS: is_wide,
        }
        widths = {
            TextColumn.OUTCOME: metrics.height() + 12,
            TextColumn.ID: min(widest_id + 20, self.width() * 2 // 5),
            TextColumn.FIGURE: figure_width,
            TextColumn.PATHS: metrics.horizontalAdvance("000,000") + 20,
        }
        for number, is_shown in shown.items():
            self.table.setColumnHidden(number, not is_shown)
            if number in widths:
                self.table.setColumnWidth(number, widths[number])

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_columns()


def _arranged(
    cells: TextCells,
    rows: Ints,
    query: str,
    by: int,
    falls: bool,
    worked: _Worked,
    progress: Progress,
) -> Ints:
    """The rows that match the query, in the order of the column `by`, if that is one."""
    if query:
        if (matches := worked.matches.get(query)) is None:
            matches = texts_matching(cells.dataset, query, progress)
            worked.matches = {query: matches}
        rows = rows[matches[rows]]
    if by >= 0:
        progress("Sorting")
        if by not in worked.keys:
            worked.keys[by] = cells.sort_keys(by)
        keys = worked.keys[by][rows]
        rows = rows[np.argsort(-keys if falls else keys, kind="stable")]
    return rows
