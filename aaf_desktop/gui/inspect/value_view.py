"""One value in full. Its words go in as plain text, so it loads nothing and has no links."""

from __future__ import annotations

import time
from collections import deque
from collections.abc import Sequence

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import (
    QColor,
    QFont,
    QKeyEvent,
    QKeySequence,
    QTextBlockFormat,
    QTextCharFormat,
    QTextCursor,
    QTextTableFormat,
)
from PySide6.QtWidgets import QApplication, QFrame, QTextEdit

from aaf_desktop.gui.parts.theme import colours
from aaf_desktop.gui.study.styled_text import code_font
from aaf_desktop.views.reading.markup import Look
from aaf_desktop.views.reading.typesetting import StyledLine, StyledWords

_SECONDS_AT_ONCE = 0.012
_ROWS_AT_ONCE = 20


class ValueView(QTextEdit):
    """A long value is written bit by bit, while its beginning can be read already."""

    def __init__(self, name: str) -> None:
        super().__init__(readOnly=True, undoRedoEnabled=False, tabChangesFocus=True)
        self.setAccessibleName(name)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setTabStopDistance(4 * self.fontMetrics().horizontalAdvance("0"))
        self.value = ""
        self._waiting: deque[StyledLine] = deque()
        self._formats: dict[Look, QTextCharFormat] = {}
        self._differences: list[int] = []
        self._is_in_difference = self._has_block = False
        self._shown_difference = -1
        self._writer = QTimer(self, singleShot=True, interval=1)
        self._writer.timeout.connect(self._write_on)

    @property
    def is_writing(self) -> bool:
        return bool(self._waiting)

    def show_lines(self, value: str, lines: Sequence[StyledLine]) -> None:
        self.clear()
        self.value, self._waiting, self._formats = value, deque(lines), {}
        self._differences, self._shown_difference = [], -1
        self._is_in_difference, self._has_block = False, True
        self._write_on()
        self.moveCursor(QTextCursor.MoveOperation.Start)

    def _write_on(self) -> None:
        cursor, end = QTextCursor(self.document()), time.monotonic() + _SECONDS_AT_ONCE
        while self._waiting and time.monotonic() < end:
            cursor.movePosition(QTextCursor.MoveOperation.End)
            cursor.beginEditBlock()
            if self._waiting[0].kind == "row":
                self._write_table(cursor)
            else:
                self._write_line(cursor, self._waiting.popleft())
            cursor.endEditBlock()
        if self._waiting:
            self._writer.start()

    def _write_line(self, cursor: QTextCursor, line: StyledLine) -> None:
        block = QTextBlockFormat()
        if line.kind == "code":
            block.setBackground(QColor(colours().window))
        if line.kind == "remark":
            block.setTopMargin(4)
        if not self._has_block:
            cursor.insertBlock(block, QTextCharFormat())
        cursor.setBlockFormat(block)
        self._has_block = False
        if line.kind == "remark":
            muted = QTextCharFormat()
            muted.setForeground(QColor(colours().muted))
            cursor.insertText(line.cells[0][0].text, muted)
            return
        self._write_words(cursor, line.cells[0], Look.CODE if line.kind == "code" else Look.PLAIN)

    def _write_table(self, cursor: QTextCursor) -> None:
        rows: list[StyledLine] = []
        while self._waiting and self._waiting[0].kind == "row" and len(rows) < _ROWS_AT_ONCE:
            rows.append(self._waiting.popleft())
        look = QTextTableFormat()
        look.setBorderCollapse(False)
        look.setBorder(0.5)
        look.setBorderBrush(QColor(colours().edge))
        look.setBorderStyle(QTextTableFormat.BorderStyle.BorderStyle_Solid)
        look.setCellPadding(3)
        look.setCellSpacing(0)
        look.setTopMargin(8)
        look.setBottomMargin(8)
        table = cursor.insertTable(len(rows), max(len(line.cells) for line in rows), look)
        for number, line in enumerate(rows):
            for place, cell in enumerate(line.cells):
                self._write_words(table.cellAt(number, place).firstCursorPosition(), cell)
        self._has_block = True  # Qt puts one after each table

    def _write_words(
        self, cursor: QTextCursor, stretches: Sequence[StyledWords], usual: Look = Look.PLAIN
    ) -> None:
        for text, look in stretches:
            if Look.DIFFERS in look and not self._is_in_difference:
                self._differences.append(cursor.position())
            self._is_in_difference = Look.DIFFERS in look
            if (look := look | usual) not in self._formats:
                self._formats[look] = _format(look)
            cursor.insertText(text, self._formats[look])

    def show_next_difference(self) -> bool:
        """After the last comes the first. False if there is none."""
        if self._differences:
            self._shown_difference = (self._shown_difference + 1) % len(self._differences)
            cursor, bar = QTextCursor(self.document()), self.verticalScrollBar()
            cursor.setPosition(self._differences[self._shown_difference])
            bar.setValue(bar.value() + self.cursorRect(cursor).top() - self.height() // 3)
        return bool(self._differences)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """All of it is copied as it was written, without the signs that stand for differences."""
        cursor = self.textCursor()
        selected = cursor.selectionEnd() - cursor.selectionStart()
        is_all = selected in (0, self.document().characterCount() - 1)
        if is_all and event.matches(QKeySequence.StandardKey.Copy):
            QApplication.clipboard().setText(self.value)
        else:
            super().keyPressEvent(event)


def _format(look: Look) -> QTextCharFormat:
    made = QTextCharFormat()
    made.setFontItalic(Look.ITALIC in look)
    if Look.BOLD in look:
        made.setFontWeight(QFont.Weight.Bold)
    if Look.CODE in look:
        made.setFontFamilies([code_font()])
    if Look.DIFFERS in look:
        made.setBackground(QColor(colours().mark))
        made.setUnderlineStyle(QTextCharFormat.UnderlineStyle.DotLine)
    if Look.WRONG in look:
        made.setFontWeight(QFont.Weight.Bold)  # Qt's wave alone is faint
        made.setUnderlineStyle(QTextCharFormat.UnderlineStyle.WaveUnderline)
        made.setUnderlineColor(QColor(colours().bad))
        made.setForeground(QColor(colours().text if Look.DIFFERS in look else colours().bad))
    return made
