"""The list of all answers, in which any can be changed."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import QAbstractTableModel, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QCheckBox, QHeaderView, QTextEdit, QWidget

from aaf_desktop.basics.words import shorten
from aaf_desktop.gui.parts.table_view import LEFT, ROOT, Index, Role, RowsView
from aaf_desktop.gui.parts.widgets import Hinted, button, column, label, menu_text, row, tooltip
from aaf_desktop.gui.study.candidate_row import SingleClickButton
from aaf_desktop.gui.study.keys import HeldKeys, digit_of
from aaf_desktop.gui.study.question_page import Perform
from aaf_desktop.gui.study.styled_text import rich_text
from aaf_desktop.study.asking.highlights import differing_words
from aaf_desktop.study.asking.interview import Interview
from aaf_desktop.study.asking.sight import Glance
from aaf_desktop.study.questions import CandidateQuestion, choice_mark

_COLUMNS = ("Text", "About", "Candidate", "Answer", "Note")


class AnswersModel(QAbstractTableModel):
    """A text stands only on its first row, and a question on the first row of its screen."""

    def __init__(self, interview: Interview) -> None:
        super().__init__()
        self._interview = interview
        self.questions: list[CandidateQuestion] = []

    def show_questions(self, questions: list[CandidateQuestion]) -> None:
        self.beginResetModel()
        self.questions = questions
        self.endResetModel()

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.questions)

    def columnCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(_COLUMNS)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if orientation != Qt.Orientation.Horizontal or not 0 <= section < len(_COLUMNS):
            return None
        if role == Role.TextAlignmentRole:
            return LEFT
        return _COLUMNS[section] if role == Role.DisplayRole else None

    def data(self, index: Index, role: int = 0) -> Any:
        if not index.isValid() or role not in (Role.DisplayRole, Role.ToolTipRole):
            return None
        interview, question = self._interview, self.questions[index.row()]
        screen = interview.screen_of(question)
        above = interview.screen_of(self.questions[index.row() - 1]) if index.row() else None
        word = screen.text[slice(*screen.span)] if screen.span else ""
        text = (
            "" if above and above.about == screen.about else screen.excerpt,
            "" if above is screen else word or screen.topic,
            f"{question.title} – {question.detail}" if question.detail else question.title,
            self._answer_text(question),
            interview.state.notes.get(question.id, ""),
        )[index.column()]
        return shorten(text, 200) if role == Role.DisplayRole else tooltip(text)

    def _answer_text(self, question: CandidateQuestion) -> str:
        interview = self._interview
        answer, remark = interview.answer_to(question), interview.earlier_remark(question)
        text = interview.label(answer)
        for position, choice in enumerate(interview.scale):
            if answer and answer.value == choice.value:
                text = f"{choice_mark(interview.scale, position)[0]} {text}"
        return f"{text} ({remark})" if remark else text


class ChoosingView(RowsView):
    """A table in which the digit keys choose a class for the current row."""

    digit_pressed = Signal(int)

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self._held = HeldKeys(self)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        digit = digit_of(event)
        if digit is None:
            super().keyPressEvent(event)
        elif not self._held.repeats(event):
            self.digit_pressed.emit(digit)

    def reveal_current(self) -> bool:
        """Scroll to the current row if it is out of view, and say whether it was."""
        self.executeDelayedItemsLayout()
        current = self.currentIndex()
        middle = self.visualRect(current).center().y()
        is_hidden = current.isValid() and not 0 <= middle < self.viewport().height()
        if is_hidden:
            self.scrollTo(current, self.ScrollHint.PositionAtCenter)
        return is_hidden


class ReviewPage(QWidget):
    def __init__(
        self,
        interview: Interview,
        act: Perform,
        back: Callable[[], None],
        finish: Callable[[], None],
    ) -> None:
        super().__init__()
        self._interview, self._act, self._back = interview, act, back
        self.summary = label(role="muted")
        self.only_open = QCheckBox("&Only skipped and unanswered")
        self.only_open.toggled.connect(self.fill)
        self.answers = AnswersModel(interview)
        self.table = ChoosingView("Your answers")
        self.table.setModel(self.answers)
        self.table.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Interactive)
        self.table.horizontalHeader().setStretchLastSection(True)
        self.table.digit_pressed.connect(self._choose)
        self.table.activated.connect(self._show_question)
        self.table.selectionModel().currentRowChanged.connect(self._describe)
        self._hinted = Hinted(self.table)
        self.context = QTextEdit(readOnly=True, tabChangesFocus=True)
        self.context.setAccessibleName("The selected candidate in full")
        self._glance = Glance()
        choices = [
            button(f"{number} {menu_text(choice.label)}", partial(self._choose, number))
            for number, choice in enumerate(interview.scale, 1)
        ]
        self.finish = SingleClickButton("&Finish")
        self.finish.setProperty("primary", True)
        self.finish.clicked.connect(lambda: finish() if self._glance.is_over else None)
        tools = row(*choices, None, button("Back to the &questions", back), self.finish)
        top = row(label("Review the answers", "heading", wrap=False), None, self.only_open)
        items = top, self.summary, self._hinted, self.context, tools
        self.setLayout(column(*items, grow=self._hinted))
        self.setFocusProxy(self.table)

    def fill(self) -> None:
        interview, answered = self._interview, self._interview.values()
        only_open = self.only_open.isChecked()
        wanted = [q for q in interview.questions if not (only_open and q.id in answered)]
        self.answers.show_questions(wanted)
        self._hinted.show_hint("" if wanted else "Every question has an answer.")
        self.context.clear()
        short = 3 * self.context.fontMetrics().lineSpacing() + 24
        self.context.setFixedHeight(self.height() // 2 if any(q.is_long for q in wanted) else short)
        self._glance.begin()
        self.table.verticalHeader().setDefaultSectionSize(self.table.fontMetrics().height() + 10)
        for number, share in enumerate((0.25, 0.22, 0.26, 0.17)):
            self.table.setColumnWidth(number, int(self.width() * share))
        if wanted:
            self.table.selectRow(wanted.index(interview.noted) if interview.noted in wanted else 0)
            self.table.reveal_current()

    def refresh(self) -> None:
        interview = self._interview
        answered, unanswered = len(interview.values()), interview.left().questions
        skipped = len(interview.questions) - answered - unanswered
        self.summary.setText(
            f"{answered:,} answered, {skipped:,} skipped, {unanswered:,} not answered. "
            f"Keys 1 to {len(interview.scale)} change the selected answer; Enter shows its screen."
        )
        self.table.viewport().update()

    def _describe(self) -> None:
        """The selected row in full, which its cells have no room for."""
        if (current := self.table.currentIndex()).isValid():
            question = self.answers.questions[current.row()]
            screen = self._interview.screen_of(question)
            titles = differing_words([each.title for each in screen.questions])
            title = titles[screen.questions.index(question)]
            lines = [screen.excerpt], [shorten(screen.topic, 200)], title
            self.context.setHtml("<br>".join(map(rich_text, lines)))

    def _go_to_current(self) -> bool:
        current = self.table.currentIndex()
        if current.isValid():
            self._interview.go_to(self.answers.questions[current.row()])
        return current.isValid()

    def _choose(self, number: int) -> None:
        """Nothing gets a class unseen: a long candidate without one is read on its screen."""
        interview = self._interview
        if not (self._glance.is_over and 0 < number <= len(interview.scale)):
            return
        if self.table.reveal_current():
            self._glance.begin()
        elif self._go_to_current():
            if interview.noted.is_long and not interview.has_class(interview.noted):
                self._back()
            else:
                self._act(partial(interview.answer, interview.scale[number - 1].value))

    def _show_question(self) -> None:
        if self._go_to_current():
            self._back()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self._back()
        else:
            super().keyPressEvent(event)
