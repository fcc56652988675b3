"""Below the Reader: a row per answer, with its votes and the samples that give it."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QRect, Qt
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter
from PySide6.QtWidgets import QFrame, QHeaderView, QStyleOptionViewItem

from aaf_desktop.basics.words import isolated, shorten
from aaf_desktop.gui.inspect.judging import JudgingKeys, verdicts_colour
from aaf_desktop.gui.inspect.tree_cursor import TreeCursor
from aaf_desktop.gui.parts.delegates import FILL, BarCell, PaintedCell
from aaf_desktop.gui.parts.table_view import LEFT, RIGHT, ROOT, Index, Role, RowsView
from aaf_desktop.gui.parts.theme import colours
from aaf_desktop.trees.hypothesis import CUT_OFF, TOKENS
from aaf_desktop.views.reading.companions import row_of
from aaf_desktop.views.tree.answer_groups import AnswerGroup, answer_groups, score_names
from aaf_desktop.views.tree.branch_order import RatedTree
from aaf_desktop.views.tree.path_lists import confidence_text
from aaf_desktop.views.tree.rated_run import path_marks
from aaf_desktop.views.tree.verdict_words import verdicts_text

_VOTES, _MEMBERS = 1, 2


class _AnswerColumn(NamedTuple):
    """`sample` is as wide as it must be; without one, it shares the rest."""

    title: str
    text: Callable[[AnswerGroup], str]
    sample: str = ""
    side: Qt.AlignmentFlag = LEFT


def _columns(cursor: TreeCursor, tree: RatedTree, groups: list[AnswerGroup]) -> list[_AnswerColumn]:
    def answer(group: AnswerGroup) -> str:
        branches = (row.branch for row in group.members.values() if row.branch)
        marks = sorted({x for branch in branches for x in path_marks(tree.rated, branch.paths)})
        cut_off = f" ({cut:.0f} cut off)" if (cut := sum(group.scores(CUT_OFF))) else ""
        words = isolated(shorten(group.answer[:400], 120)) or "no answer"
        return " ".join([*marks[::-1], words + cut_off, cursor.annotation_text(group.first.offer)])

    def best(name: str) -> Callable[[AnswerGroup], str]:
        return lambda x: confidence_text(max(scores)) if (scores := x.scores(name)) else ""

    def gold(group: AnswerGroup) -> str:
        return verdicts_text([cursor.verdict(group.first.offer)])

    are_systems = groups[0].first.offer.entry.layer.scale == "system"
    columns = [
        _AnswerColumn("Answer", answer),
        _AnswerColumn(
            "Votes", lambda x: f"{len(x.members):,}" if x.answer else "", "a bar 000.000"
        ),
        _AnswerColumn("Systems" if are_systems else "Samples", lambda x: str([*x.members])[1:-1]),
    ]
    for name in score_names(groups)[:1]:
        columns.append(_AnswerColumn(f"Best {shorten(name, 14)}", best(name), "-000.000", RIGHT))
    if any(group.scores(TOKENS) for group in groups):
        spent = _AnswerColumn("Tokens", lambda x: f"{sum(x.scores(TOKENS)):,.0f}", "000,000", RIGHT)
        columns.append(spent)
    if cursor.has_gold:
        columns.append(_AnswerColumn("Gold", gold, max(["✓ correct", *map(gold, groups)], key=len)))
    return columns


class _AnswersModel(QAbstractTableModel):
    def __init__(self, cursor: TreeCursor) -> None:
        super().__init__(cursor)
        self._cursor = cursor
        self.groups: list[AnswerGroup] = []
        self.columns: list[_AnswerColumn] = []

    def show_groups(self, groups: list[AnswerGroup]) -> None:
        tree = self._cursor.tree
        self.beginResetModel()
        self.groups = groups
        self.columns = _columns(self._cursor, tree, groups) if tree and groups else []
        self.endResetModel()

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.groups)

    def columnCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.columns)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if orientation != Qt.Orientation.Horizontal or not 0 <= section < len(self.columns):
            return None
        column = self.columns[section]
        answers: dict[int, object] = {
            Role.DisplayRole: column.title,
            Role.TextAlignmentRole: column.side,
        }
        return answers.get(role)

    def data(self, index: Index, role: int = 0) -> Any:
        if not index.isValid():
            return None
        group, column = self.groups[index.row()], self.columns[index.column()]
        if role == Role.DisplayRole:
            return column.text(group)
        if role == Role.ForegroundRole and column.title == "Gold":
            return verdicts_colour([self._cursor.verdict(group.first.offer)], colours())
        if role == FILL and group.answer:
            return len(group.members) / len(self.groups[0].members)
        return column.side if role == Role.TextAlignmentRole else None


class _NumberChips(PaintedCell):
    def __init__(self, table: AnswersTable) -> None:
        super().__init__(table)
        self._table = table

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        self._background(painter, option, index)
        theme = colours()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for number, rect in self._table.chips(index):
            is_read = number == self._table.number
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(theme.accent if is_read else theme.window))
            painter.drawRoundedRect(rect, 8, 8)
            painter.setPen(QColor(theme.on_accent if is_read else theme.text))
            painter.drawText(rect, Qt.AlignmentFlag.AlignCenter, str(number or "…"))


class AnswersTable(RowsView):
    def __init__(self, cursor: TreeCursor) -> None:
        super().__init__("Answers")
        self._cursor, self._following = cursor, False
        self._keys = JudgingKeys(self, cursor)
        self._shown: object = None
        self.number = 0
        """That of the highlighted hypothesis."""
        self.rows = _AnswersModel(cursor)
        self.setModel(self.rows)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setAlternatingRowColors(False)
        self.setItemDelegateForColumn(_VOTES, BarCell(self))
        self.setItemDelegateForColumn(_MEMBERS, _NumberChips(self))
        self.selectionModel().currentRowChanged.connect(self._select)
        cursor.tree_changed.connect(self._follow)
        cursor.moved.connect(self._follow)
        cursor.gold_changed.connect(self._show_gold)

    def _show_gold(self) -> None:
        self._shown = None
        self._follow()

    def _follow(self) -> None:
        tree, offer = self._cursor.tree, self._cursor.offer
        self._following = True
        if self._shown != (wanted := (tree, offer and offer.entry)):
            self._shown = wanted
            self.rows.show_groups(answer_groups(tree, offer.entry) if tree and offer else [])
            self._fit_columns()
        if tree and offer and self.rows.groups:
            self.number = (row_of(tree, offer, self._cursor.path) or (0, None))[0]
            lines = (n for n, group in enumerate(self.rows.groups) if self.number in group.members)
            self.selectRow(next(lines, 0))
        self._following = False
        self.viewport().update()

    def _fit_columns(self) -> None:
        advance, modes = self.fontMetrics().horizontalAdvance, QHeaderView.ResizeMode
        for position, column in enumerate(self.rows.columns):
            mode = modes.Interactive if column.sample else modes.Stretch
            self.horizontalHeader().setSectionResizeMode(position, mode)
            if column.sample:
                self.setColumnWidth(position, max(map(advance, (column.sample, column.title))) + 24)

    def chips(self, index: Index) -> Iterator[tuple[int, QRect]]:
        """Each number that fits, always with the highlighted one; 0 stands for the rest."""
        room = self.visualRect(index).adjusted(6, 3, -2, -3)
        numbers = list(self.rows.groups[index.row()].members)
        width = self.fontMetrics().horizontalAdvance(str(numbers[-1])) + 12
        fitting = max(room.width() // (width + 2), 2)
        if len(numbers) > fitting:
            last = numbers.index(self.number) + 1 if self.number in numbers else 0
            numbers = [*numbers[max(last - fitting + 1, 0) :][: fitting - 1], 0]
        for place, number in enumerate(numbers):
            yield number, QRect(room.x() + place * (width + 2), room.y(), width, room.height())

    def _select(self, index: QModelIndex) -> None:
        if index.isValid() and not self._following:
            self._cursor.select_offer(self.rows.groups[index.row()].first)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        point = event.position().toPoint()
        if (index := self.indexAt(point)).column() == _MEMBERS:
            for number, rect in list(self.chips(index)):
                if number and rect.contains(point):
                    self._cursor.select_offer(self.rows.groups[index.row()].members[number])

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if not self._keys.take(event):
            super().keyPressEvent(event)
