"""A run as a lazy item model. Long lists of siblings are grouped into ranges."""

from __future__ import annotations

from functools import cached_property
from typing import Any

from PySide6.QtCore import QAbstractItemModel, QModelIndex, Qt
from PySide6.QtGui import QColor, QFont

from aaf_desktop.analysis.paths import named_choices, rating_text, row_label, values_text
from aaf_desktop.gui.inspect.judging import LEGEND, verdicts_colour, verdicts_text
from aaf_desktop.gui.table_view import LEFT, RIGHT, ROOT, Index, Role
from aaf_desktop.gui.theme import colours
from aaf_desktop.gui.widgets import tooltip
from aaf_desktop.gui.workspace import Workspace
from aaf_desktop.model.judgments import Subject, subject, verdict_of
from aaf_desktop.model.run import Entry, Run

MOST_ROWS = 400
BRANCH, RATING, PATHS, GOLD = range(4)
_HEADERS = {
    "Branch": "What was chosen. ★ marks the best path.",
    "Rating": "The rating of the best path through this branch.",
    "Paths": "How many paths go through this branch.",
    "Gold": f"The classes of what the row names: {LEGEND}. Keys 1 to 4 set them.",
}
_FLAGS = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable


class Item:
    """One entry, or a group: the `entries` are positions in the layer at `depth`."""

    def __init__(self, run: Run, parent: Item | None, row: int, depth: int, entries: range) -> None:
        self.run, self.parent, self.row = run, parent, row
        self.depth, self.entries = depth, entries
        self._made: dict[int, Item] = {}
        self.is_group = len(entries) > 1
        self.below = entries if self.is_group else self.entry.child_range
        self.step = 1
        while len(self.below) > MOST_ROWS * self.step:
            self.step = max(100, self.step * 10)
        self.rows = -(-len(self.below) // self.step)

    @property
    def entry(self) -> Entry:
        """In a group, the first one."""
        return Entry(self.run, self.depth, self.entries[0])

    def child(self, row: int) -> Item:
        if row not in self._made:
            entries = self.below[row * self.step : (row + 1) * self.step]
            self._made[row] = Item(self.run, self, row, self.depth + (not self.is_group), entries)
        return self._made[row]

    @cached_property
    def paths(self) -> range:
        last = Entry(self.run, self.depth, self.entries[-1])
        return range(self.entry.path_range.start, last.path_range.stop)

    @cached_property
    def label(self) -> str:
        entry = self.entry
        if self.is_group and entry.parent:
            first = self.entries.start - entry.parent.child_range.start + 1
            return f"Branches {first:,} to {first + len(self.entries) - 1:,}"
        return row_label(entry)

    @property
    def explanation(self) -> str:
        chosen = values_text(self.entry.chosen)
        lines = [self.label, "" if chosen in self.label else chosen, f"Entry {self.entry.id}"]
        return "\n".join(filter(None, lines))

    @cached_property
    def subjects(self) -> list[Subject]:
        """What the label names, and so what the Gold column shows and a key judges."""
        named = () if self.is_group else named_choices(self.entry)
        return [subject(self.depth - 1, s.word, h.value) for s in named for h in s.hypotheses]


class TreeModel(QAbstractItemModel):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._workspace = workspace
        self._root: Item | None = None
        self._bold = QFont()
        self._bold.setBold(True)
        self.show_run()

    def show_run(self) -> None:
        current = self._workspace.current
        self.beginResetModel()
        self._root = Item(current.run, None, 0, 0, range(1)) if current else None
        self.endResetModel()

    def item(self, index: Index) -> Item:
        item: Item = index.internalPointer()
        return item

    def index_of(self, entry: Entry) -> QModelIndex:
        if entry.parent is None:
            return self.index(0, 0)
        item = self.item(self.index_of(entry.parent))
        while item.is_group or item.depth < entry.depth:
            item = item.child((entry.index - item.below.start) // item.step)
        return self.createIndex(item.row, 0, item)

    def index(self, row: int, column: int, parent: Index = ROOT) -> QModelIndex:
        if not (0 <= row < self.rowCount(parent) and 0 <= column < len(_HEADERS)):
            return QModelIndex()
        item = self.item(parent).child(row) if parent.isValid() else self._root
        return self.createIndex(row, column, item)

    def parent(self, index: Index = ROOT) -> QModelIndex:  # type: ignore[override]
        above = self.item(index).parent if index.isValid() else None
        return self.createIndex(above.row, 0, above) if above else QModelIndex()

    def rowCount(self, parent: Index = ROOT) -> int:
        if not parent.isValid():
            return int(self._root is not None)
        return 0 if parent.column() else self.item(parent).rows

    def hasChildren(self, parent: Index = ROOT) -> bool:
        return self.rowCount(parent) > 0

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(_HEADERS)

    def flags(self, index: Index) -> Qt.ItemFlag:
        return _FLAGS if index.isValid() else Qt.ItemFlag.NoItemFlags

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if not 0 <= section < len(_HEADERS):
            return None
        title, meaning = list(_HEADERS.items())[section]
        side = RIGHT if section in (RATING, PATHS) else LEFT
        answers = {Role.DisplayRole: title, Role.ToolTipRole: meaning, Role.TextAlignmentRole: side}
        return answers.get(Role(role))

    def data(self, index: Index, role: int = 0) -> Any:
        if not index.isValid():
            return None
        item, column = self.item(index), index.column()
        if role == Role.DisplayRole:
            return self._text(item, column)
        if role == Role.FontRole:
            return self._bold if column != GOLD and self._is_best(item) else None
        if role == Role.TextAlignmentRole:
            return RIGHT if column in (RATING, PATHS) else LEFT
        if role == Role.ForegroundRole and column == GOLD:
            return verdicts_colour(self._verdicts(item))
        if role == Role.ForegroundRole and item.is_group:
            return QColor(colours().muted)
        if role == Role.ToolTipRole and not item.is_group:
            return LEGEND if column == GOLD else tooltip(item.explanation)
        return None

    def _is_best(self, item: Item) -> bool:
        rated = self._workspace.rated
        return rated is not None and rated.run is item.run and rated.best in item.paths

    def _verdicts(self, item: Item) -> list[Any]:
        verdicts = self._workspace.verdicts
        return [verdict_of(verdicts, each) for each in item.subjects]

    def _text(self, item: Item, column: int) -> str:
        if column == BRANCH:
            return f"★ {item.label}" if self._is_best(item) else item.label
        if column == PATHS:
            return f"{len(item.paths):,}"
        if column == GOLD:
            return verdicts_text(self._verdicts(item))
        rated = self._workspace.rated
        if rated is None or rated.run is not item.run:
            return ""
        return rating_text(rated.values[item.paths.start : item.paths.stop].max())
