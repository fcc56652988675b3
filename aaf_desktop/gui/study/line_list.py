"""The scrolling list of a screen's lines. It knows what of them has been in view."""

from __future__ import annotations

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QFrame, QScrollArea

from aaf_desktop.gui.parts.widgets import column, panel
from aaf_desktop.gui.study.candidate_row import CandidateRow
from aaf_desktop.study.asking.sight import CLIPPED, Extent, LineSight

_OVERLAP = 0.15  # of the view, which stays in it when the next part is shown
_STEP = 0.25  # of the view, for an arrow key


class LineList(QScrollArea):
    def __init__(self, rows: Sequence[CandidateRow]) -> None:
        super().__init__(widgetResizable=True)
        self._rows = rows
        self.sights: list[LineSight] = []
        layout = column(*rows, None)
        layout.setSpacing(3)
        self.setWidget(panel(layout))
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)

    def begin(self, lines: int) -> None:
        self.sights = [LineSight() for _ in range(lines)]
        self.verticalScrollBar().setValue(0)

    @property
    def _view(self) -> Extent:
        top = self.verticalScrollBar().value()
        return Extent(top, top + self.viewport().height())

    def _row(self, line: int) -> Extent:
        return Extent(self._rows[line].y(), self._rows[line].y() + self._rows[line].height())

    def _words(self, line: int) -> Extent:
        words = self._rows[line].words.geometry().translated(self._rows[line].pos())
        return Extent(words.y(), words.y() + words.height())

    def _scroll_by(self, pixels: float) -> None:
        self.verticalScrollBar().setValue(round(self._view.top + pixels))

    def note_seen(self) -> None:
        for line, sight in enumerate(self.sights):
            sight.note(self._words(line), self._view)

    def is_in_view(self, line: int) -> bool:
        return self._words(line).is_in(self._view)

    def reveal(self, line: int) -> None:
        """A line that is too long for the view is shown from its beginning."""
        row, view = self._row(line), self._view
        self._scroll_by(min(max(row.bottom - view.bottom, 0), row.top - view.top))

    def read_on(self, line: int) -> None:
        """Show the first part of the line that has not been in view."""
        row, view = self._row(line), self._view
        unseen = self.sights[line].first_unseen(self._words(line))
        to_end, to_unseen = row.bottom - view.bottom, unseen - view.top
        wanted = to_end if to_end < to_unseen else to_unseen - _OVERLAP * view.height
        self._scroll_by(max(wanted, row.top - view.top))

    def scroll_within(self, line: int, by: int) -> bool:
        """Say whether the line goes on in that direction."""
        if line >= len(self.sights) or not self.is_in_view(line):
            return False
        row, view = self._row(line), self._view
        beyond = row.bottom - view.bottom if by > 0 else view.top - row.top
        if beyond > CLIPPED:
            self._scroll_by(by * min(beyond, _STEP * view.height))
        return beyond > CLIPPED

    def page(self, by: int) -> bool:
        """Say whether there is anything to scroll."""
        self._scroll_by(by * (1 - _OVERLAP) * self._view.height)
        return self.verticalScrollBar().maximum() > CLIPPED

    def keyPressEvent(self, event: QKeyEvent) -> None:
        event.ignore()  # the arrow keys are the page's
