"""The tree as a lazy item model. Long lists of siblings are grouped into ranges."""

from __future__ import annotations

import math
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np
from PySide6.QtCore import QAbstractItemModel, QModelIndex, Qt
from PySide6.QtGui import QColor, QFont

from aaf_desktop.basics.ragged import Ints
from aaf_desktop.basics.words import isolated, with_arrows
from aaf_desktop.gui.inspect.judging import verdicts_colour
from aaf_desktop.gui.inspect.tree_cursor import TreeCursor
from aaf_desktop.gui.parts.table_view import LEFT, RIGHT, ROOT, Index, Role
from aaf_desktop.gui.parts.theme import colours
from aaf_desktop.gui.parts.widgets import tooltip
from aaf_desktop.views.tree.branch_order import RatedTree
from aaf_desktop.views.tree.branches import Branch
from aaf_desktop.views.tree.path_lists import confidence_text
from aaf_desktop.views.tree.rated_run import path_marks
from aaf_desktop.views.tree.verdict_words import verdicts_text

MOST_ROWS = 400
_FLAGS = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
_ROLES = {
    int(role)
    for role in (
        Role.DisplayRole,
        Role.FontRole,
        Role.TextAlignmentRole,
        Role.ForegroundRole,
        Role.ToolTipRole,
    )
}


class OutlineColumn(NamedTuple):
    """A column of values may be for the word of one set of the first layer."""

    kind: Literal["values", "confidence", "rating", "paths", "gold"]
    title: str
    meaning: str
    set_number: int | None = None


def _columns(tree: RatedTree) -> list[OutlineColumn]:
    words = [
        OutlineColumn("values", word, f"What the branch takes for “{word}”.", number)
        for number, word in tree.words.items()
    ]
    layers = with_arrows([layer.title for layer in tree.run.layers], "›")
    rating = "The rating of the best path through the branch. ★ is chosen, G is greedy."
    return [
        *(words or [OutlineColumn("values", layers, "What the branch takes.")]),
        OutlineColumn("confidence", "Confidence", "Of several hypotheses, the mean."),
        OutlineColumn("rating", tree.rated.title, rating),
        OutlineColumn("paths", "Paths", "How many paths go through the branch."),
        OutlineColumn("gold", "Gold", "Keys 1 to 4 judge the highlighted hypothesis."),
    ]


class OutlineRow:
    """A branch, or a group: the stretch `places` of that branch's sorted children."""

    def __init__(
        self, parent: OutlineRow | None, row: int, branch: Branch, places: range | None = None
    ) -> None:
        self.parent, self.row, self.branch = parent, row, branch
        self.is_group = places is not None
        self.places = range(branch.child_count) if places is None else places
        self.made: dict[int, OutlineRow] = {}
        self.step = 1
        while len(self.places) > MOST_ROWS * self.step:
            self.step = max(100, self.step * 10)
        self.rows = -(-len(self.places) // self.step)

    @cached_property
    def mean_confidence(self) -> float:
        taken = self.branch.taken
        return sum(offer.confidence for offer in taken) / len(taken) if taken else math.nan


class OutlineModel(QAbstractItemModel):
    def __init__(self, cursor: TreeCursor) -> None:
        super().__init__(cursor)
        self._cursor = cursor
        self.tree: RatedTree | None = None
        self.columns: list[OutlineColumn] = []
        self._root: OutlineRow | None = None
        self._sorting: tuple[OutlineColumn, bool] | None = None
        self._orders: dict[Branch, Ints] = {}
        self._bold = QFont()
        self._bold.setWeight(QFont.Weight.DemiBold)

    def show_tree(self, tree: RatedTree | None, column: int = -1, descending: bool = False) -> None:
        """Without a column, siblings stand in the rating's order."""
        self.beginResetModel()
        self.tree, self.columns, self._orders = tree, _columns(tree) if tree else [], {}
        self._root = OutlineRow(None, 0, tree.root) if tree else None
        is_sorted = 0 <= column < len(self.columns)
        self._sorting = (self.columns[column], descending) if is_sorted else None
        self.endResetModel()

    def _order(self, parent: Branch) -> Ints:
        assert self.tree
        if parent not in self._orders:
            order = self.tree.order(parent)
            if self._sorting and len(order) > 1:
                keys = self._keys(self.tree, parent, self._sorting[0])[order]
                order = order[np.argsort(-keys if self._sorting[1] else keys, kind="stable")]
            self._orders[parent] = order
        return self._orders[parent]

    def _keys(self, tree: RatedTree, parent: Branch, column: OutlineColumn) -> Any:
        match column.kind:
            case "values":
                return tree.alphabetical(parent, column.set_number if parent.is_root else None)
            case "confidence":
                is_cost = parent.entry.layer.scale == "cost"
                return -tree.confidences(parent) if is_cost else tree.confidences(parent)
            case "rating":
                return tree.child_ratings(parent)
            case "paths":
                return tree.path_counts(parent)
            case "gold":
                return tree.mean_verdicts(parent, self._cursor.verdict)

    def _child(self, above: OutlineRow, row: int) -> OutlineRow:
        assert self.tree
        if row not in above.made:
            places = above.places[row * above.step : (row + 1) * above.step]
            if len(places) > 1:
                above.made[row] = OutlineRow(above, row, above.branch, places)
            else:
                position = int(self._order(above.branch)[places[0]])
                above.made[row] = OutlineRow(above, row, self.tree.child(above.branch, position))
        return above.made[row]

    def row_at(self, index: Index) -> OutlineRow:
        found = index.internalPointer() if index.isValid() else self._root
        assert isinstance(found, OutlineRow)
        return found

    def index_of(self, branch: Branch) -> QModelIndex:
        assert self.tree
        if branch.is_root:
            return QModelIndex()
        row = self.row_at(self.index_of(branch.parent))
        place = int((self._order(branch.parent) == self.tree.position(branch)).argmax())
        while row.branch != branch:
            row = self._child(row, (place - row.places.start) // row.step)
        return self.createIndex(row.row, 0, row)

    def index(self, row: int, column: int, parent: Index = ROOT) -> QModelIndex:
        if not (0 <= row < self.rowCount(parent) and 0 <= column < len(self.columns)):
            return QModelIndex()
        return self.createIndex(row, column, self._child(self.row_at(parent), row))

    def parent(self, index: Index = ROOT) -> QModelIndex:  # type: ignore[override]
        above = self.row_at(index).parent if index.isValid() else None
        return self.createIndex(above.row, 0, above) if above and above.parent else QModelIndex()

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if self._root is None or parent.column() > 0 else self.row_at(parent).rows

    def hasChildren(self, parent: Index = ROOT) -> bool:
        return self.rowCount(parent) > 0

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(self.columns)

    def flags(self, index: Index) -> Qt.ItemFlag:
        return _FLAGS if index.isValid() else Qt.ItemFlag.NoItemFlags

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if not 0 <= section < len(self.columns):
            return None
        column = self.columns[section]
        if role == Role.TextAlignmentRole:
            return LEFT if column.kind in ("values", "gold") else RIGHT
        if role == Role.ToolTipRole:
            return tooltip(column.meaning)
        return column.title if role == Role.DisplayRole else None

    def has_word_cells(self, row: OutlineRow) -> bool:
        """Otherwise the row's values run across all the words' columns."""
        is_first = not row.is_group and row.branch.source.depth == 0
        return is_first and self.columns[0].set_number is not None and bool(row.branch.taken)

    def _shown_in(self, index: Index) -> list[int]:
        """Which of the hypotheses that the row's branch takes belong in this cell."""
        row, wanted = self.row_at(index), self.columns[index.column()].set_number
        taken = [] if row.is_group else row.branch.taken
        whole = not self.has_word_cells(row)
        return [n for n, offer in enumerate(taken) if whole or offer.set_number == wanted]

    def data(self, index: Index, role: int = 0) -> Any:
        if role not in _ROLES or not index.isValid() or self.tree is None:
            return None
        row, kind = self.row_at(index), self.columns[index.column()].kind
        if row.is_group:
            label = f"Branches {row.places.start + 1:,} to {row.places.stop:,}"
            return label if role == Role.DisplayRole and kind == "values" else None
        if role == Role.DisplayRole:
            return self._text(self.tree, index)
        if role == Role.FontRole and kind != "gold" and self.tree.rated.best in row.branch.paths:
            return self._bold
        if role == Role.TextAlignmentRole:
            return self.headerData(index.column(), Qt.Orientation.Horizontal, role)
        if role == Role.ForegroundRole and kind == "gold":
            return verdicts_colour(self._cursor.verdicts(row.branch), colours())
        if role == Role.ForegroundRole and kind in ("confidence", "paths"):
            return QColor(colours().muted)
        if role == Role.ToolTipRole and kind == "values":
            return tooltip("\n".join(row.branch.taken[n].full_text for n in self._shown_in(index)))
        return None

    def _text(self, tree: RatedTree, index: Index) -> str:
        row = self.row_at(index)
        branch = row.branch
        match self.columns[index.column()].kind:
            case "values":
                labels = (branch.taken[n].label().text for n in self._shown_in(index))
                return " · ".join(map(isolated, labels)) if branch.taken else branch.placeholder
            case "confidence":
                return confidence_text(row.mean_confidence) if branch.taken else ""
            case "paths":
                return f"{len(branch.paths):,}"
            case "gold":
                return verdicts_text(self._cursor.verdicts(branch))
            case "rating":
                return " ".join([*path_marks(tree.rated, branch.paths), tree.rating_text(branch)])
