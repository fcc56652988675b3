"""The view of the listed texts, with the columns that the user chose or else those that fit."""

from __future__ import annotations

from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QHeaderView, QMenu

from aaf_desktop.gui.parts.table_view import RowsView
from aaf_desktop.gui.parts.widgets import menu_text
from aaf_desktop.gui.texts.model import TextsModel
from aaf_desktop.trees.text_ids import is_generated
from aaf_desktop.views.text_cells import PROBABILITY, SIDES, TextColumn

_SAMPLED_TEXTS = 50
_BESIDE_IDS = 35  # characters that the other columns need, or the ids give way
_BESIDE_FIGURES = 30  # and the same for the figures
_SAID_BY_OUTCOME = ("accuracy", "em")
_WIDE = 62  # characters; a wider table has room for all columns
_PER_COLUMN = 20  # characters that a column of words needs
_TAG_CHARACTERS = 14


class TextsTable(RowsView):
    columns_chosen = Signal(int)
    """The user's choice needs a panel of this width."""
    current_wanted = Signal()
    """Down was pressed while the current text is not on show, and must not skip it."""

    def __init__(self, model: TextsModel) -> None:
        super().__init__("Texts")
        self._texts, self._room = model, 0
        self._chosen: dict[int | str, bool] = {}
        self.current_is_on_show = True
        self.setProperty("role", "bare")
        self.setModel(model)
        self.setAlternatingRowColors(False)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        header = self.horizontalHeader()
        header.setMinimumSectionSize(10)
        header.setSortIndicatorShown(True)
        header.setSortIndicatorClearable(True)
        self.column_menu = QMenu(self)
        self.column_menu.aboutToShow.connect(self._list_columns)
        header.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        header.customContextMenuRequested.connect(
            lambda place: self.column_menu.popup(header.mapToGlobal(place))
        )

    def keyboardSearch(self, search: str) -> None:
        """Qt's own would walk through every line."""

    def keyPressEvent(self, event: QKeyEvent) -> None:
        is_down = event.key() == Qt.Key.Key_Down
        if is_down and not self.current_is_on_show and self.currentIndex().isValid():
            self.current_wanted.emit()
        else:
            super().keyPressEvent(event)

    def _list_columns(self) -> None:
        self.column_menu.clear()
        for number, title in enumerate(self._texts.cells.titles):
            action = self.column_menu.addAction(menu_text(title))
            action.setCheckable(True)
            action.setChecked(not self.isColumnHidden(number))
            action.toggled.connect(partial(self.choose_column, number))

    def choose_column(self, number: int, is_shown: bool) -> None:
        """The columns that are on show stay, however the panel's width changes."""
        cells = self._texts.cells
        for other in range(len(TextColumn)):
            if other != TextColumn.TAGS:
                self._chosen.setdefault(other, not self.isColumnHidden(other))
        self._chosen[cells.key(number)] = is_shown
        self.fit_columns(self._room)
        self.columns_chosen.emit(self.wanted_width())

    def forget_columns(self) -> None:
        self._chosen.clear()

    def wanted_width(self) -> int:
        header, stretch = self.horizontalHeader(), QHeaderView.ResizeMode.Stretch
        of_words = _PER_COLUMN * self.fontMetrics().averageCharWidth()
        shown = (n for n in range(header.count()) if not self.isColumnHidden(n))
        return 40 + sum(
            of_words if header.sectionResizeMode(n) == stretch else self.columnWidth(n)
            for n in shown
        )

    def _have_one_result(self) -> bool:
        """As the texts of a confusion have. An earlier layer may then tell them apart."""
        cells, rows = self._texts.cells, self._texts.rows[:_SAMPLED_TEXTS].tolist()
        results = {cells.string(row, TextColumn.CHOSEN) for row in rows}
        return len(rows) > len(results) == 1 and cells.first_layer_titles[0] in cells.titles

    def fit_columns(self, room: int) -> None:
        """A narrow table shows the words where they tell texts apart, and else what is chosen."""
        self._room = room
        cells, metrics = self._texts.cells, self.fontMetrics()
        character, diagnosis = metrics.averageCharWidth(), cells.diagnosis
        ids = list(cells.dataset.ids[:_SAMPLED_TEXTS])
        words = [cells.string(n, TextColumn.WORDS) for n in range(len(ids))]
        has_words = any(words) and words != ids
        words_differ = has_words and len(set(words)) > 0.9 * len(words)
        widest_id = max(map(metrics.horizontalAdvance, [*ids, *cells.dataset.ids[-1:]]), default=0)
        headings = ("100.00", cells.titles[TextColumn.FIGURE])
        widths: dict[int, int] = {
            TextColumn.OUTCOME: metrics.height() + 12,
            TextColumn.ID: min(max(widest_id, 3 * character) + 20, room * 2 // 5),
            TextColumn.FIGURE: 22 + max(map(metrics.horizontalAdvance, headings)),
            TextColumn.PATHS: metrics.horizontalAdvance("000,000") + 20,
            TextColumn.TAGS: _TAG_CHARACTERS * character + 20,
        }
        if cells.probability_column:
            widths[cells.probability_column] = metrics.horizontalAdvance(PROBABILITY) + 34
            room -= widths[cells.probability_column]
        is_annotated, is_compared = bool(cells.dataset.annotations), bool(cells.comparison)
        room -= widths[TextColumn.TAGS] * is_annotated + 2 * _PER_COLUMN * character * is_compared
        is_wide, has_gold = room > _WIDE * character, bool(diagnosis and diagnosis.texts)
        beside_ids = character * _BESIDE_FIGURES + widths[TextColumn.FIGURE]
        has_figures = bool(
            diagnosis
            and has_gold
            and diagnosis.metric not in _SAID_BY_OUTCOME
            and room > beside_ids
        )
        beside_ids = beside_ids if has_figures else character * _BESIDE_IDS
        has_room_for_ids = is_wide or widest_id + beside_ids < room
        usual: dict[int | str, bool] = {
            TextColumn.OUTCOME: has_gold,
            TextColumn.ID: has_room_for_ids and not all(map(is_generated, ids, words)),
            TextColumn.WORDS: (words_differ and not is_compared) or (is_wide and has_words),
            TextColumn.REFERENCE: is_compared and has_gold,
            TextColumn.CHOSEN: (is_wide or not words_differ) and not is_compared,
            TextColumn.FIGURE: has_figures,
            TextColumn.PATHS: is_wide,
            TextColumn.TAGS: is_annotated,
            PROBABILITY: bool(cells.probability_column),
        }
        if usual[TextColumn.CHOSEN] and not usual[TextColumn.WORDS] and self._have_one_result():
            heard, said = cells.first_layer_titles
            usual |= {
                TextColumn.CHOSEN: False,
                heard: True,
                said: room > 2 * _PER_COLUMN * character,
            }
        shown = usual | dict.fromkeys(SIDES, is_compared) | self._chosen
        header, modes = self.horizontalHeader(), QHeaderView.ResizeMode
        for number in range(len(cells.titles)):
            self.setColumnHidden(number, not shown.get(cells.key(number)))
            is_fixed = number in widths
            header.setSectionResizeMode(number, modes.Interactive if is_fixed else modes.Stretch)
            if is_fixed:
                self.setColumnWidth(number, widths[number])
