"""Texts: a table to filter, search and sort, whose current line is the tree that is shown."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import partial

import numpy as np
from PySide6.QtCore import QModelIndex, QSignalBlocker, Qt, QTimer, Signal
from PySide6.QtGui import QResizeEvent, QShortcut
from PySide6.QtWidgets import QComboBox, QFrame, QLineEdit, QSizePolicy, QToolButton

from aaf_desktop.basics.progress import Progress
from aaf_desktop.basics.ragged import Flags, Floats, Ints
from aaf_desktop.basics.words import counted, shorten
from aaf_desktop.gui.parts.icons import icon
from aaf_desktop.gui.parts.widgets import Hinted, column, label, row, tooltip
from aaf_desktop.gui.texts.filters import FilterChips
from aaf_desktop.gui.texts.model import TextsModel
from aaf_desktop.gui.texts.selection_bar import ListedTexts, SelectionBar
from aaf_desktop.gui.texts.table import TextsTable
from aaf_desktop.gui.workspace import Workspace
from aaf_desktop.views.text_cells import TextCells, TextColumn
from aaf_desktop.views.text_lists import TextList
from aaf_desktop.views.text_search import texts_annotated_with, texts_matching
from aaf_desktop.window_state.text_filters import ALL, TextFilter, TextFilters

_PAUSE_MILLISECONDS = 250


@dataclass
class _Worked:
    """The last search and the last sort keys, which take seconds on many texts."""

    matches: dict[str, Flags] = field(default_factory=dict)
    keys: dict[int, Ints | Floats] = field(default_factory=dict)


class TextsPanel(QFrame):
    picked = Signal()
    """The user went to a text."""
    width_wanted = Signal(int)

    def __init__(self, workspace: Workspace, listed: ListedTexts) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self._workspace, self._worked, self._filters = workspace, _Worked(), TextFilters()
        self._is_following = self._starts_at_top = False
        self.model = TextsModel()
        self.variants = QComboBox(minimumContentsLength=8)
        self.variants.setAccessibleName("Which runs of the texts")
        self.variants.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.search = QLineEdit(placeholderText="Find a text or a value", clearButtonEnabled=True)
        self.search.setAccessibleName("Find a text")
        self.filters, self.table = FilterChips(), TextsTable(self.model)
        self.selection = SelectionBar(listed)
        self.columns = self._columns_button()
        self._box = Hinted(self.table)
        top = row(label("Texts", "strong", wrap=False), self.variants, None, self.columns)
        top.setStretchFactor(self.variants, 100)
        items = top, self.search, self.filters, self._box, self.selection
        self.setLayout(column(*items, margin=10, grow=self._box))
        self.setMinimumWidth(self.fontMetrics().averageCharWidth() * 34)
        self.setFocusProxy(self.table)

        self._pause = QTimer(self, singleShot=True, interval=_PAUSE_MILLISECONDS)
        self._pause.timeout.connect(partial(self._list, goes_there=True))
        self.search.textChanged.connect(lambda: self._pause.start())
        self.search.returnPressed.connect(self.table.setFocus)
        down = QShortcut(Qt.Key.Key_Down, self.search, self.table.setFocus)
        down.setContext(Qt.ShortcutContext.WidgetShortcut)
        self.filters.picked.connect(lambda title: self._filter(self._filters.toggled(title)))
        self.variants.activated.connect(self._choose_variant)
        self.table.horizontalHeader().sortIndicatorChanged.connect(lambda: self._list())
        self.table.selectionModel().currentRowChanged.connect(self._pick)
        self.table.clicked.connect(self._pick)
        self.table.activated.connect(self._pick)
        self.table.current_wanted.connect(self.picked)
        self.table.columns_chosen.connect(self.width_wanted)
        workspace.leaving.connect(self._start_afresh)
        workspace.variant_changed.connect(self._show_variant)
        workspace.diagnosis_changed.connect(self._show_diagnosis)
        workspace.annotations_changed.connect(self._show_annotations)
        workspace.comparison_changed.connect(self._show_comparison)
        workspace.run_changed.connect(self._follow)
        workspace.texts_requested.connect(self._show_requested)
        workspace.least_sure_requested.connect(self._list_least_sure)
        workspace.filter_requested.connect(lambda x: self._filter(self._filters.with_list(x)))
        self._show_variant()

    def _columns_button(self) -> QToolButton:
        made = QToolButton(autoRaise=True)
        made.setText("Columns")
        made.setIcon(icon("view-column-outline"))
        made.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        made.setAccessibleName("Choose the list's columns")
        made.clicked.connect(self.choose_columns)
        return made

    def choose_columns(self) -> None:
        self.table.column_menu.popup(self.columns.mapToGlobal(self.columns.rect().bottomLeft()))

    def begin_search(self) -> None:
        self.search.setFocus()
        self.search.selectAll()

    def step(self, lines: int) -> None:
        """Go to the next listed text, or with -1 to the previous one. None is skipped unseen."""
        line = self.model.line_of(self._workspace.row)
        is_due = lines > 0 and not self.table.current_is_on_show
        wanted = 0 if line is None else line if is_due else line + lines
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

    def _clear_filters(self) -> None:
        self._filters = TextFilters()
        with QSignalBlocker(self.search):
            self.search.clear()

    def _start_afresh(self) -> None:
        self._clear_filters()
        self.table.forget_columns()
        with QSignalBlocker(self.table.horizontalHeader()):
            self.table.horizontalHeader().setSortIndicator(-1, Qt.SortOrder.AscendingOrder)

    def _cells(self) -> TextCells:
        workspace = self._workspace
        assert workspace.variant
        return TextCells(workspace.variant.dataset, workspace.diagnosis, workspace.comparison)

    def _show_variant(self) -> None:
        data, variant = self._workspace.data, self._workspace.variant
        self._worked, self._filters = _Worked(), TextFilters(self._filters.outcome)
        if variant and variant.dataset.selection is not self.model.cells.dataset.selection:
            self._clear_filters()
        self.variants.clear()
        for each in data.variants if data else ():
            self.variants.addItem(f"{each.name}: {counted(len(each.dataset), 'text')}")
        self.variants.setVisible(self.variants.count() > 1)
        self.variants.view().setMinimumWidth(min(self.variants.view().sizeHintForColumn(0), 800))
        if data and variant:
            self.variants.setCurrentIndex(list(data.variants).index(variant))
            self.variants.setToolTip(tooltip(f"The runs that are measured: {variant.name}"))
            self._show_rows(TextFilter("", np.arange(len(variant.dataset)), is_biased=False))
        else:
            self._workspace.jobs.cancel("texts")
            self._workspace.listed = None
            self.model.show_rows(TextsModel().cells, np.arange(0))
        self._list()

    def _is_up_to_date(self) -> bool:
        """Whether the lines are those of the current variant."""
        variant = self._workspace.variant
        return variant is not None and variant.dataset.blocks is self.model.cells.dataset.blocks

    def _show_diagnosis(self) -> None:
        latest, earlier = self._workspace.diagnosis, self.model.cells.diagnosis
        if not self._is_up_to_date() or latest is earlier:
            return
        lasting, matches = [TextColumn.ID, TextColumn.TAGS, TextColumn.NOTES], {}
        if latest and earlier:
            if latest.dataset.references is earlier.dataset.references:
                lasting, matches = [*lasting, TextColumn.WORDS], self._worked.matches
            if np.array_equal(latest.outcomes.chosen.value, earlier.outcomes.chosen.value):
                lasting.append(TextColumn.CHOSEN)
            if (latest.criterion, latest.rating) != (earlier.criterion, earlier.rating):
                self._filters = self._filters.without_results()
        else:
            matches = self._worked.matches
        self._keep_sorted_column()
        keys = {n: keys for n, keys in self._worked.keys.items() if n in lasting}
        self._worked = _Worked(matches, keys)
        self._list(keeps_current=True)

    def _keep_sorted_column(self) -> None:
        """The probability comes and goes with the rating, and moves the columns after it."""
        header, before, now = self.table.horizontalHeader(), self.model.cells, self._cells()
        by = header.sortIndicatorSection()
        if len(TextColumn) <= by < len(before.titles):
            title = before.titles[by]
            with QSignalBlocker(header):
                by = now.titles.index(title) if title in now.titles else -1
                header.setSortIndicator(by, header.sortIndicatorOrder())

    def _show_annotations(self) -> None:
        """The lines keep their order, so that Down leads on from a text that was just tagged."""
        if not self._is_up_to_date():
            return
        for outdated in (TextColumn.TAGS, TextColumn.NOTES):
            self._worked.keys.pop(outdated, None)
        if self._filters.follows_tags:
            self._filters = self._filters.with_tags_of(self._cells().dataset)
            self._list(keeps_current=True)
        elif listed := self._workspace.listed:
            was_annotated = bool(self.model.cells.dataset.annotations)
            self._show_rows(listed)
            if not was_annotated and self.model.cells.dataset.annotations:
                self.width_wanted.emit(self.table.wanted_width())

    def _show_comparison(self) -> None:
        if self._is_up_to_date():
            self._worked.keys.clear()
            self._list()
            if self._workspace.comparison:
                self.width_wanted.emit(self.table.wanted_width())

    def _show_requested(self, title: str, rows: Ints) -> None:
        self._clear_filters()
        self._filter(TextFilters(lists=[TextFilter(title, np.asarray(rows, np.int64))]))

    def _list_least_sure(self) -> None:
        if by := self._cells().probability_column:
            with QSignalBlocker(self.table.horizontalHeader()):
                self.table.horizontalHeader().setSortIndicator(by, Qt.SortOrder.AscendingOrder)
            self._starts_at_top = True
            self._list(goes_there=True)

    def _filter(self, filters: TextFilters) -> None:
        self._filters = filters
        self._list(goes_there=True)

    def _list(self, *, goes_there: bool = False, keeps_current: bool = False) -> None:
        """With `keeps_current`, a text stays listed when judging it takes it out of the filter."""
        workspace, filters = self._workspace, self._filters
        if workspace.variant is None:
            return
        count, findings = len(workspace.variant.dataset), workspace.findings.latest
        outcomes = filters.outcomes_within(count, findings.lists if findings else ())
        texts = filters.passing(count, outcomes)
        active = [filters.outcome] if texts.title else [ALL]
        self.filters.show_lists([TextList(ALL, np.arange(count)), *outcomes], active, filters.lists)
        was_listed = self.model.cells.diagnosis and self.model.line_of(workspace.row) is not None
        if keeps_current and was_listed and texts.title and workspace.row not in texts.rows:
            texts = texts._replace(rows=np.sort(np.append(texts.rows, [workspace.row])))
        header, query, cells = (
            self.table.horizontalHeader(),
            self.search.text().strip(),
            self._cells(),
        )
        by, falls = header.sortIndicatorSection(), header.sortIndicatorOrder().value == 1
        by = by if by < len(cells.titles) else -1
        if query or by >= 0:
            work = partial(_arranged, cells, texts, query, by, falls, self._worked)
            show = partial(self._show_rows, goes_there=goes_there)
            workspace.jobs.start("Listing the texts", work, show, key="texts")
        else:
            workspace.jobs.cancel("texts")
            self._show_rows(texts, goes_there=goes_there)

    def _show_rows(self, texts: TextFilter, *, goes_there: bool = False) -> None:
        """With `goes_there`, the first text becomes current unless the current one is listed."""
        cells, rows, self._workspace.listed = self._cells(), texts.rows, texts
        has_same_columns = len(cells.titles) == len(self.model.cells.titles)
        if has_same_columns and len(rows) and np.array_equal(rows, self.model.rows):
            self.model.cells = cells
            self.table.viewport().update()
            self.table.horizontalHeader().viewport().update()
        else:
            self.model.show_rows(cells, rows)
        self._box.show_hint("" if len(rows) else "No text is in this list.")
        self.selection.show_count(len(rows), len(cells.dataset))
        self.table.fit_columns(self.width())
        stays = not self._starts_at_top and self.model.line_of(self._workspace.row) is not None
        self._starts_at_top = False
        if goes_there and len(rows) and not stays:
            self._select(0)
        self._follow()
        if goes_there and len(rows) and not self.search.hasFocus():
            self.table.setFocus()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.table.fit_columns(self.width())


def _arranged(
    cells: TextCells,
    texts: TextFilter,
    query: str,
    by: int,
    falls: bool,
    worked: _Worked,
    progress: Progress,
) -> TextFilter:
    """The texts that match the query, in the order of the column `by`, if that is one."""
    if query:
        if (matches := worked.matches.get(query)) is None:
            matches = texts_matching(cells.dataset, query, progress)
            worked.matches = {query: matches}
        matches = matches | texts_annotated_with(cells.dataset, query)
        title = " and ".join(filter(None, [texts.title, f"the search for “{shorten(query)}”"]))
        # A search finds results and tags too, so what it lists is no fair sample.
        texts = TextFilter(title, texts.rows[matches[texts.rows]], is_biased=True)
    if by >= 0:
        progress("Sorting")
        if (keys := worked.keys.get(by)) is None:
            keys = worked.keys[by] = cells.sort_keys(by)
        order = np.argsort(-keys[texts.rows] if falls else keys[texts.rows], kind="stable")
        texts = texts._replace(rows=texts.rows[order])
    return texts
