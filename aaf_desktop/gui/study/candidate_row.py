"""One line of a screen: a candidate, and a button for each choice."""

from __future__ import annotations

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QBoxLayout, QFrame, QPushButton

from aaf_desktop.basics.words import shorten
from aaf_desktop.gui.parts.widgets import column, label, menu_text, row
from aaf_desktop.gui.study.styled_text import rich_text
from aaf_desktop.study.asking.highlights import Pieces
from aaf_desktop.study.asking.interview import Interview
from aaf_desktop.study.questions import CandidateQuestion, choice_mark, practice_remark


class SingleClickButton(QPushButton):
    """The second half of a double click would land on the next screen."""

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        event.accept()


class CandidateRow(QFrame):
    picked = Signal(object)
    """The choice's value; None if the row itself was clicked."""

    def __init__(self, interview: Interview) -> None:
        super().__init__()
        self.setObjectName("candidate")
        self._interview = interview
        self.pointer, self.title, self.detail = label("▶", wrap=False), label(), label(role="muted")
        self.title.setObjectName("candidateTitle")
        self.title.setTextFormat(Qt.TextFormat.RichText)
        self.title.setTextInteractionFlags(Qt.TextInteractionFlag.NoTextInteraction)
        self.detail.setObjectName("small")
        policy = self.pointer.sizePolicy()
        policy.setRetainSizeWhenHidden(True)
        self.pointer.setSizePolicy(policy)
        for text in (self.title, self.detail):
            text.setMinimumWidth(160)  # or one long address would push the buttons out of sight
        self.buttons = [SingleClickButton() for _ in interview.scale]
        for position, (choice, each) in enumerate(zip(interview.scale, self.buttons, strict=True)):
            each.setObjectName("choice")
            each.setProperty("tone", choice_mark(interview.scale, position)[1])
            each.setCheckable(True)
            each.setFocusPolicy(Qt.FocusPolicy.NoFocus)
            each.clicked.connect(lambda _, value=choice.value: self.picked.emit(value))
        self.words = column(self.title, self.detail)
        self.words.setSpacing(0)
        choices = row(*self.buttons)
        self._beside = QBoxLayout(QBoxLayout.Direction.LeftToRight)
        self._beside.addLayout(self.words, 1)
        self._beside.addLayout(choices)
        self._beside.setAlignment(choices, Qt.AlignmentFlag.AlignRight)
        layout = row(self.pointer, self._beside, grow=self._beside)
        layout.setContentsMargins(8, 0, 8, 0)
        layout.addStrut(40)
        self.setLayout(layout)

    def set_long(self, is_long: bool) -> None:
        """A passage gets the full width and plain type, and its buttons come after it."""
        directions = QBoxLayout.Direction
        self._beside.setDirection(directions.TopToBottom if is_long else directions.LeftToRight)
        self._beside.setContentsMargins(0, 6 * is_long, 0, 6 * is_long)
        self.pointer.setAlignment(
            Qt.AlignmentFlag.AlignTop if is_long else Qt.AlignmentFlag.AlignVCenter
        )
        self.pointer.setContentsMargins(0, 6 * is_long, 0, 0)
        self.title.setProperty("long", is_long)
        self.title.style().unpolish(self.title)
        self.title.style().polish(self.title)

    def show_question(self, question: CandidateQuestion, title: Pieces) -> None:
        interview = self._interview
        answer, current = interview.answer_to(question), question is interview.question
        note = interview.state.notes.get(question.id)
        self.title.setText(rich_text(title))
        remarks = [question.detail, interview.earlier_remark(question)]
        if answer and answer.value is None:
            remarks.append("skipped")
        lines = [" · ".join(filter(None, remarks))]
        if answer:
            lines.append(practice_remark(question, interview.scale, answer.value))
        if note:
            lines.append(f"Your note: {shorten(note, 120)}")
        self.detail.setText("\n".join(filter(None, lines)))
        self.detail.setVisible(any(lines))
        self.pointer.setVisible(current)
        self.setAccessibleName(f"{question.title}, {interview.label(answer)}")
        self.setAccessibleDescription(self.detail.text())
        for position, (choice, each) in enumerate(zip(interview.scale, self.buttons, strict=True)):
            chosen = answer is not None and answer.value == choice.value
            ticked = f"{choice_mark(interview.scale, position)[0]} {menu_text(choice.label)}"
            each.setText(ticked)
            each.setMinimumWidth(each.sizeHint().width())  # so that choosing moves nothing
            each.setText(ticked if chosen else f"{position + 1} {menu_text(choice.label)}")
            each.setChecked(chosen)
            each.setAccessibleName(f"{shorten(question.title, 200)}: {choice.label}")
        if self.property("current") != current:
            self.setProperty("current", current)
            self.style().unpolish(self)
            self.style().polish(self)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.picked.emit(None)
