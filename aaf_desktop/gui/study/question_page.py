"""The screen on which questions are answered."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QEvent, Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QFrame, QPushButton, QScrollArea, QSizePolicy, QWidget

from aaf_desktop.gui.study.keys import HeldKeys, digit_of, is_plain
from aaf_desktop.gui.widgets import button, column, highlighted, label, menu_text, panel, row
from aaf_desktop.model.words import shorten
from aaf_desktop.study.interview import Interview
from aaf_desktop.study.questions import PER_SCREEN, CandidateQuestion

Act = Callable[[Callable[[], str]], None]
"""Carries out one of the sitting's actions, and shows whether it was saved."""

_TEXT_SIZES = {65: "xx-large", 90: "x-large", 350: "large"}  # by length, to leave room for ten rows


class _SingleClickButton(QPushButton):
    """The second half of a double click would land on the next screen."""

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        event.accept()


class _CandidateRow(QFrame):
    """One candidate, with a button for each choice."""

    picked = Signal(object)
    """The choice's value; None if the row itself was clicked."""

    def __init__(self, interview: Interview) -> None:
        super().__init__()
        self.setObjectName("candidate")
        self._interview = interview
        self.pointer, self.title, self.detail = label("▶", wrap=False), label(), label(role="muted")
        self.title.setObjectName("candidateTitle")
        self.detail.setObjectName("small")
        policy = self.pointer.sizePolicy()
        policy.setRetainSizeWhenHidden(True)
        self.pointer.setSizePolicy(policy)
        for text in (self.title, self.detail):
            text.setMinimumWidth(160)  # or one long address would push the buttons out of sight
        self.buttons = [_SingleClickButton() for _ in interview.scale]
        for choice, each in zip(interview.scale, self.buttons, strict=True):
            each.setObjectName("choice")
            each.setCheckable(True)
            each.setFocusPolicy(Qt.FocusPolicy.NoFocus)
            each.clicked.connect(lambda _, value=choice.value: self.picked.emit(value))
        words = column(self.title, self.detail)
        words.setSpacing(0)
        layout = row(self.pointer, words, *self.buttons, grow=words)
        layout.setContentsMargins(8, 0, 8, 0)
        layout.addStrut(40)
        self.setLayout(layout)

    def show_question(self, question: CandidateQuestion) -> None:
        interview = self._interview
        answer, current = interview.answer_to(question), question is interview.question
        note = interview.state.notes.get(question.id)
        skipped = "  (skipped)" if answer and answer.value is None else ""
        self.title.setText(question.title + skipped)
        details = [question.detail, f"Your note: {shorten(note, 120)}" if note else ""]
        self.detail.setText("\n".join(filter(None, details)))
        self.detail.setVisible(any(details))
        self.pointer.setVisible(current)
        self.setAccessibleName(f"{question.title}, {interview.label(answer)}")
        self.setAccessibleDescription(question.detail)
        for number, (choice, each) in enumerate(zip(interview.scale, self.buttons, strict=True), 1):
            chosen = answer is not None and answer.value == choice.value
            each.setText(f"{number} {menu_text(choice.label)}")
            each.setMinimumWidth(each.sizeHint().width() + each.fontMetrics().averageCharWidth())
            each.setText(f"{'✓' if chosen else number} {menu_text(choice.label)}")
            each.setChecked(chosen)
            each.setAccessibleName(f"{question.title}: {choice.label}")
        if self.property("current") != current:
            self.setProperty("current", current)
            self.style().unpolish(self)
            self.style().polish(self)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.picked.emit(None)


class _Scroller(QScrollArea):
    """Leaves the arrow keys to the page."""

    def keyPressEvent(self, event: QKeyEvent) -> None:
        event.ignore()


class QuestionPage(QWidget):
    def __init__(self, interview: Interview, act: Act, write_note: Callable[[], None]) -> None:
        super().__init__()
        self._interview, self._act, self._held = interview, act, HeldKeys(self)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.text, self.prompt, self.hint = label(), label(role="heading"), label(role="muted")
        self.text.setTextFormat(Qt.TextFormat.RichText)
        self.hint.setWordWrap(False)
        self.hint.setSizePolicy(QSizePolicy.Policy.Maximum, QSizePolicy.Policy.Preferred)
        self.rows = [_CandidateRow(interview) for _ in range(PER_SCREEN)]
        for number, each in enumerate(self.rows):
            each.picked.connect(partial(self._pick, number))
        rows = column(*self.rows, None)
        rows.setSpacing(3)
        self._list = self._scrolling(panel(rows))
        self._text_area = self._scrolling(self.text)

        rest = _SingleClickButton(f"The rest is {menu_text(interview.scale[-1].label)} (W)")
        rest.setProperty("primary", True)
        self.rest = rest
        self._commands: dict[int, Callable[[], None]] = {
            Qt.Key.Key_W: partial(act, interview.answer_rest),
            Qt.Key.Key_S: partial(act, partial(interview.answer, None)),
            Qt.Key.Key_N: write_note,
            Qt.Key.Key_Backspace: partial(act, interview.undo),
        }
        self._moves: dict[int, Callable[[], None]] = {
            Qt.Key.Key_Up: partial(interview.move, -1),
            Qt.Key.Key_Down: partial(interview.move, 1),
            **dict.fromkeys([Qt.Key.Key_Left, Qt.Key.Key_PageUp], partial(interview.turn, -1)),
            **dict.fromkeys([Qt.Key.Key_Right, Qt.Key.Key_PageDown], partial(interview.turn, 1)),
        }
        rest.clicked.connect(lambda: act(interview.answer_rest))
        self.undo = button("Undo", partial(act, interview.undo), symbol="undo")
        self.redo = button("Redo", partial(act, interview.redo), symbol="redo")
        self.back = button("Back", partial(self._move, Qt.Key.Key_Left), symbol="chevron-left")
        self.next = button("Next", partial(self._move, Qt.Key.Key_Right), symbol="chevron-right")
        skip = button("Skip (S)", self._commands[Qt.Key.Key_S])
        note = button("Note (N)", write_note)
        for each_button in (self.undo, self.redo, self.back, self.next, skip, note, rest):
            each_button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        tools = row(self.back, self.next, self.undo, self.redo, None, note, skip, rest)
        asking = row(self.prompt, self.hint, grow=self.prompt)
        self.setLayout(column(self._text_area, asking, self._list, tools, grow=self._list))

    @staticmethod
    def _scrolling(content: QWidget) -> QScrollArea:
        area = _Scroller()
        area.setWidget(content)
        area.setWidgetResizable(True)
        area.setFrameShape(QFrame.Shape.NoFrame)
        area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        return area

    def refresh(self) -> None:
        interview, screen = self._interview, self._interview.screen
        size = next((s for most, s in _TEXT_SIZES.items() if len(screen.text) <= most), "medium")
        words = highlighted(screen.text, screen.span)
        self.text.setText(f"<div style='font-size: {size}; white-space: pre-wrap'>{words}</div>")
        self.text.setAccessibleName(screen.text)
        self.prompt.setText(screen.prompt)
        self.hint.setText(shorten(screen.hint, 70))
        for number, each in enumerate(self.rows):
            each.setVisible(number < len(screen.questions))
            if number < len(screen.questions):
                each.show_question(screen.questions[number])
        number = interview.screen_of[interview.position]
        for each_button, possible in (
            (self.undo, bool(interview.state.done)),
            (self.redo, bool(interview.state.undone)),
            (self.back, number > 0),
            (self.next, number + 1 < len(interview.screens)),
            (self.rest, bool(interview.open_on(screen))),
        ):
            if each_button.hasFocus() and not possible:
                self.setFocus()
            each_button.setEnabled(possible)
        question = interview.question
        self.setAccessibleName(f"{screen.prompt} {question.title}. {question.detail}")
        self._fit_text()
        QTimer.singleShot(0, self, self._reveal)

    def _fit_text(self) -> None:
        wanted = self.text.heightForWidth(self.width()) + 4
        self._text_area.setFixedHeight(min(wanted, self.height() // 3))

    def _reveal(self) -> None:
        current = self._interview.screen.questions.index(self._interview.question)
        self._list.ensureWidgetVisible(self.rows[current], 0, 30)

    def _pick(self, number: int, value: int | None) -> None:
        self._interview.go_to(self._interview.screen.questions[number])
        self.setFocus()
        self._act(str if value is None else partial(self._interview.answer, value))

    def _move(self, key: int) -> None:
        self._moves[key]()
        self._act(str)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        digit, scale = digit_of(event), self._interview.scale
        key = Qt.Key.Key_W if digit == 0 else event.key()
        if digit and digit <= len(scale):
            if not self._held.repeats(event):
                self._act(partial(self._interview.answer, scale[digit - 1].value))
        elif key in self._commands and is_plain(event):
            if not self._held.repeats(event):
                self._commands[key]()
        elif key in self._moves:
            self._move(key)
        else:
            super().keyPressEvent(event)

    def event(self, event: QEvent) -> bool:
        handled = super().event(event)
        if event.type() == QEvent.Type.Resize:
            self._fit_text()
        return handled
