"""One line of a screen: a candidate, and a button for each choice."""

from __future__ import annotations

import html

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QFrame, QPushButton

from aaf_desktop.gui.theme import colours
from aaf_desktop.gui.widgets import column, label, menu_text, row
from aaf_desktop.model.words import shorten
from aaf_desktop.study.interview import Interview
from aaf_desktop.study.marking import Pieces
from aaf_desktop.study.questions import CandidateQuestion, choice_mark, practice_remark


class SingleClickButton(QPushButton):
    """The second half of a double click would land on the next screen."""

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        event.accept()


def _marked(pieces: Pieces) -> str:
    style = f"background: {colours().mark}"
    parts = (
        f"<u style='{style}'>{html.escape(piece)}</u>" if number % 2 else html.escape(piece)
        for number, piece in enumerate(pieces)
    )
    return f"<span style='white-space: pre-wrap'>{''.join(parts)}</span>"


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
        words = column(self.title, self.detail)
        words.setSpacing(0)
        layout = row(self.pointer, words, *self.buttons, grow=words)
        layout.setContentsMargins(8, 0, 8, 0)
        layout.addStrut(40)
        self.setLayout(layout)

    def show_question(self, question: CandidateQuestion, title: Pieces) -> None:
        interview = self._interview
        answer, current = interview.answer_to(question), question is interview.question
        note = interview.state.notes.get(question.id)
        self.title.setText(_marked(title))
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
            each.setAccessibleName(f"{question.title}: {choice.label}")
        if self.property("current") != current:
            self.setProperty("current", current)
            self.style().unpolish(self)
            self.style().polish(self)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.picked.emit(None)
