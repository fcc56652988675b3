"""The table of all that was on offer where the selected branch chose."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, Qt
from PySide6.QtGui import QColor, QKeyEvent
from PySide6.QtWidgets import QFrame, QHeaderView

from aaf_desktop.basics.words import isolated, natural_key, shorten
from aaf_desktop.gui.inspect.judging import JudgingKeys, verdicts_colour
from aaf_desktop.gui.inspect.marked_text import ASIDE, MARKED, MarkedCell
from aaf_desktop.gui.inspect.tree_cursor import MOST_REFERENCES, TreeCursor
from aaf_desktop.gui.parts.delegates import FILL, BarCell
from aaf_desktop.gui.parts.table_view import LEFT, RIGHT, ROOT, Index, Role, RowsView
from aaf_desktop.gui.parts.theme import colours
from aaf_desktop.gui.parts.widgets import tooltip
from aaf_desktop.trees.hypothesis import UNRANKED
from aaf_desktop.trees.run import Entry
from aaf_desktop.views.tree.answer_groups import reading_order
from aaf_desktop.views.tree.branch_order import OfferWithBranch, RatedTree
from aaf_desktop.views.tree.path_lists import EMPTY_VALUE, confidence_text
from aaf_desktop.views.tree.verdict_words import verdicts_text

_MOST_SCORES = 2


@dataclass(frozen=True)
class HypothesisColumn:
    """`sample` is as wide as the column must be, and `key` sorts it; NaN comes last."""

    name: str
    title: str
    meaning: str
    text: Callable[[OfferWithBranch], str]
    key: Callable[[OfferWithBranch], Any]
    sample: str = ""
    side: Qt.AlignmentFlag = RIGHT


def _about(row: OfferWithBranch) -> str:
    return row.offer.within.word or row.offer.within.name


def _score_columns(rows: list[OfferWithBranch]) -> list[HypothesisColumn]:
    """Of many named scores none, since they would crowd the values; the details list them."""
    names = dict.fromkeys(name for row in rows for name in row.offer.scores)

    def column(name: str) -> HypothesisColumn:
        def score(row: OfferWithBranch) -> float:
            return row.offer.scores.get(name, math.nan)

        return HypothesisColumn(
            f"score {name}",
            shorten(name, 16),
            f"The score “{name}”.",
            lambda row: confidence_text(score(row)),
            score,
            "-000.000",
        )

    news = [
        name for name in names if any(x.offer.scores.get(name) != x.offer.confidence for x in rows)
    ]
    return list(map(column, news)) if len(news) <= _MOST_SCORES else []


def _distance_columns(
    cursor: TreeCursor, rows: list[OfferWithBranch], source: Entry
) -> list[HypothesisColumn]:
    if (found := cursor.distances(source)) is None:
        return []
    texts = dict(zip(rows, found[1], strict=True))
    meaning = "Measured against this layer’s reference."
    return [
        HypothesisColumn(
            "distance",
            found[0],
            meaning,
            texts.__getitem__,
            lambda row: natural_key(texts[row]),
            "100.00",
        )
    ]


def _columns(cursor: TreeCursor, tree: RatedTree, source: Entry) -> list[HypothesisColumn]:
    rows, layer = tree.offers_with_branches(source), source.layer

    def rating(row: OfferWithBranch) -> float:
        return tree.rating(row.branch) if row.branch else math.nan

    def best_path(row: OfferWithBranch) -> str:
        return tree.rating_text(row.branch) if row.branch else "no path"

    columns = [
        HypothesisColumn(
            "taken",
            "",
            "● marks what the selected branch takes.",
            lambda row: "●" if cursor.takes(row) else "",
            lambda row: not cursor.takes(row),
            "●",
            LEFT,
        )
    ]
    about = set(map(_about, rows))
    if len(about) > 1 and not all(row.offer.within.word for row in rows):
        meaning, widest = "The set of rivals.", shorten(max(about, key=len), 26)
        columns.append(HypothesisColumn("set", "Set", meaning, _about, _about, widest, LEFT))
    title = f"Hypotheses in {isolated(shorten(layer.title, 40))}"
    references = cursor.references(source.depth)
    if len(references) > MOST_REFERENCES:
        title += f" · {len(references):,} references"
    elif references:
        title += f" · reference: {isolated(shorten(references[0], 200)) or EMPTY_VALUE}"
    columns += [
        HypothesisColumn(
            "value",
            title,
            "Yellow words differ from what greedy takes here. Against the reference, a wave marks "
            "a wrong word, and a wedge a missing one.",
            lambda row: row.offer.label().text,
            lambda row: natural_key(row.offer.hypothesis.value),
            side=LEFT,
        ),
        HypothesisColumn(
            "confidence",
            "Cost" if layer.scale == "cost" else "Confidence",
            "The bar compares it with the others in this layer.",
            lambda row: confidence_text(row.offer.confidence),
            lambda row: row.offer.confidence,
            "a bar -000.000",
        ),
        *_score_columns(rows),
        *_distance_columns(cursor, rows, source),
    ]
    if layer.scale in UNRANKED:
        columns = [column for column in columns if column.name != "confidence"]
    numbers = [column for column in columns if column.name.startswith(("confidence", "score"))]
    if not any(all(math.isclose(rating(x), c.key(x), abs_tol=1e-6) for x in rows) for c in numbers):
        meaning = "The rating of the best path that takes it."
        sample = "not expanded" if tree.has_unrated_paths else "-000.000"
        columns.append(HypothesisColumn("rating", "Best path", meaning, best_path, rating, sample))
    annotated = rows if cursor.has_annotations else []
    if widest := max((cursor.annotation_text(row.offer) for row in annotated), key=len, default=""):

        def tags(row: OfferWithBranch) -> str:
            return cursor.annotation_text(row.offer)

        meaning = "Its tags, and ✎ if it has a note."
        columns.append(HypothesisColumn("tags", "Tags", meaning, tags, tags, widest[:26], LEFT))
    if cursor.has_gold:
        columns.append(
            HypothesisColumn(
                "gold",
                "Gold",
                "Keys 1 to 4: correct, rather correct, rather wrong, wrong.",
                lambda row: verdicts_text([cursor.verdict(row.offer)]),
                lambda row: cursor.verdict(row.offer) or 0,
                max(
                    ("✓ correct", *(verdicts_text([cursor.verdict(x.offer)]) for x in rows)),
                    key=len,
                ),
                LEFT,
            )
        )
    return columns


class HypothesesModel(QAbstractTableModel):
    def __init__(self, cursor: TreeCursor) -> None:
        super().__init__(cursor)
        self._cursor = cursor
        self.listed: list[OfferWithBranch] = []
        self.columns: list[HypothesisColumn] = []

    def show_source(self, source: Entry | None, sort_by: str, descending: bool) -> None:
        """Unsorted, the rows stand as the agent gave them, and a file's by confidence."""
        tree = self._cursor.tree
        self.beginResetModel()
        self.listed, self.columns = [], []
        if tree and source:
            self.listed, self.columns = (
                tree.offers_with_branches(source),
                _columns(self._cursor, tree, source),
            )
            if not tree.run.tree.holds_several():  # a TREC run lists its documents in any order
                self.listed = list(reading_order(tree, source).values())
        for column in self.columns:
            if column.name == sort_by:
                keys = {row: column.key(row) for row in self.listed}
                known = [row for row, key in keys.items() if key == key]
                unknown = [row for row, key in keys.items() if key != key]
                self.listed = sorted(known, key=keys.__getitem__, reverse=descending) + unknown
        self.endResetModel()

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.listed)

    def columnCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.columns)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if orientation != Qt.Orientation.Horizontal or not 0 <= section < len(self.columns):
            return None
        column = self.columns[section]
        if role == Role.TextAlignmentRole:
            return column.side
        if role == Role.ToolTipRole:
            return tooltip(f"{column.title}\n{column.meaning}".strip())
        return column.title if role == Role.DisplayRole else None

    def data(self, index: Index, role: int = 0) -> Any:
        if not index.isValid():
            return None
        row, column = self.listed[index.row()], self.columns[index.column()]
        if role == Role.DisplayRole:
            return column.text(row)
        if role == Role.TextAlignmentRole:
            return column.side
        if role == Role.BackgroundRole and row.offer.set_number % 2:
            return QColor(colours().window)
        if role == Role.ForegroundRole:
            return self._colour(row, column.name)
        if role == FILL:
            return row.offer.strength
        if column.name != "value":
            return None
        if role == MARKED and self._cursor.tree:
            return self._cursor.tree.label(row.offer)
        if role == ASIDE:
            return row.offer.aside
        return tooltip(row.offer.full_text) if role == Role.ToolTipRole else None

    def _colour(self, row: OfferWithBranch, column: str) -> QColor | None:
        if column == "gold":
            return verdicts_colour([self._cursor.verdict(row.offer)], colours())
        if column == "set" or (column == "rating" and row.branch is None):
            return QColor(colours().muted)
        return QColor(colours().accent) if column == "taken" else None


class HypothesesTable(RowsView):
    def __init__(self, cursor: TreeCursor) -> None:
        super().__init__("Hypotheses")
        self._cursor, self._following = cursor, False
        self._keys = JudgingKeys(self, cursor)
        self._shown: tuple[RatedTree | None, Entry | None] | None = None
        self._sort_by, self._descending = "", False
        self._cells = {"value": MarkedCell(self), "confidence": BarCell(self)}
        self.rows = HypothesesModel(cursor)
        self.setModel(self.rows)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setAlternatingRowColors(False)  # the sets alternate instead
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 8)
        header = self.horizontalHeader()
        header.setMinimumSectionSize(10)
        header.setTextElideMode(Qt.TextElideMode.ElideRight)
        header.setSortIndicatorShown(True)
        header.setSortIndicatorClearable(True)
        header.sortIndicatorChanged.connect(self._sort)
        self.selectionModel().currentRowChanged.connect(self._select)
        cursor.tree_changed.connect(self._follow)
        cursor.moved.connect(self._follow)
        cursor.gold_changed.connect(self._show_gold)
        self._follow()

    def position_of(self, column: str) -> int:
        names = [each.name for each in self.rows.columns]
        return names.index(column) if column in names else -1

    def _sort(self, position: int, order: Qt.SortOrder) -> None:
        if not self._following:
            self._sort_by = self.rows.columns[position].name if position >= 0 else ""
            self._descending, self._shown = order == Qt.SortOrder.DescendingOrder, None
            self._follow()

    def _show_gold(self) -> None:
        scrolled, self._shown = self.verticalScrollBar().value(), None
        self._follow()
        self.verticalScrollBar().setValue(scrolled)

    def _follow(self) -> None:
        cursor = self._cursor
        source = cursor.branch.source if cursor.branch else None
        self._following = True
        if self._shown != (cursor.tree, source):
            self._shown = (cursor.tree, source)
            self.rows.show_source(source, self._sort_by, self._descending)
            self._set_columns()
        wanted = cursor.offer.key if cursor.offer else None
        equal = [n for n, row in enumerate(self.rows.listed) if row.offer.key == wanted]
        if equal:
            rows = self.rows.listed
            self.selectRow(
                max(equal, key=lambda n: (rows[n].offer is cursor.offer, cursor.takes(rows[n])))
            )
        else:
            self.clearSelection()
        self._following = False
        self.viewport().update()

    def _set_columns(self) -> None:
        header, advance = self.horizontalHeader(), self.fontMetrics().horizontalAdvance
        order = Qt.SortOrder.DescendingOrder if self._descending else Qt.SortOrder.AscendingOrder
        header.setSortIndicator(self.position_of(self._sort_by), order)
        for position, column in enumerate(self.rows.columns):
            self.setItemDelegateForColumn(position, self._cells.get(column.name))  # type: ignore[arg-type]
            if column.name == "value":
                header.setSectionResizeMode(position, QHeaderView.ResizeMode.Stretch)
            else:
                header.setSectionResizeMode(position, QHeaderView.ResizeMode.Interactive)
                width = max(advance(column.sample) + 20, advance(column.title) + 22)
                self.setColumnWidth(position, width)

    def _select(self, index: QModelIndex) -> None:
        if index.isValid() and not self._following:
            self._cursor.select_offer(self.rows.listed[index.row()])

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if not self._keys.take(event):
            super().keyPressEvent(event)
