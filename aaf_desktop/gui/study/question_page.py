"""The screen on which questions are answered."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QCoreApplication, QEvent, Qt, QTimer
from PySide6.QtGui import QKeyEvent, QResizeEvent
from PySide6.QtWidgets import QFrame, QScrollArea, QSizePolicy, QWidget

from aaf_desktop.gui.study.candidate_row import CandidateRow, SingleClickButton
from aaf_desktop.gui.study.keys import HeldKeys, digit_of, is_plain
from aaf_desktop.gui.study.text_panel import TextPanel
from aaf_desktop.gui.widgets import button, column, label, menu_text, panel, row
from aaf_desktop.model.words import counted, shorten
from aaf_desktop.study.interview import Interview
from aaf_desktop.study.marking import Pieces, differing_words
from aaf_desktop.study.questions import PER_SCREEN, QuestionGroup

Perform = Callable[[Callable[[], str]], None]
"""Carries out one of the interview's actions, and shows whether it was saved."""

_FRESH_FOR = 700  # ms for which a new screen's heading is lit
_CLIPPED = 6  # pixels of a line that may be out of view
_LAYOUT_PASSES = 3  # a line, the list, and the page around it


class _Scroller(QScrollArea):
    """Leaves the arrow keys to the page."""

    def keyPressEvent(self, event: QKeyEvent) -> None:
        event.ignore()


class QuestionPage(QWidget):
    """`noun` names its screens, as in "Screen 3 of 40"."""

    def __init__(
        self,
        interview: Interview,
        perform: Perform,
        write_note: Callable[[], None],
        noun: str = "Screen",
    ) -> None:
        super().__init__()
        self.interview, self._perform, self._noun = interview, perform, noun
        self._held = HeldKeys(self)
        self._shown: QuestionGroup | None = None
        self._titles: list[Pieces] = []
        self._seen: set[int] = set()
        self._arranging = False
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.about = TextPanel()
        self.place = label(wrap=False)
        self.place.setObjectName("place")
        self._dimming = QTimer(self, singleShot=True, interval=_FRESH_FOR)
        self._dimming.timeout.connect(partial(self._light, False))
        self.prompt, self.hint = label(role="heading"), label(role="muted", wrap=False)
        self.hint.setSizePolicy(QSizePolicy.Policy.Maximum, QSizePolicy.Policy.Preferred)
        self.advice = label(role="strong", wrap=False)
        self.advice.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.advice.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.rows = [CandidateRow(interview) for _ in range(PER_SCREEN)]
        for number, each in enumerate(self.rows):
            each.picked.connect(partial(self._pick, number))
        rows = column(*self.rows, None)
        rows.setSpacing(3)
        self.lines = _Scroller(widgetResizable=True)
        self.lines.setWidget(panel(rows))
        self.lines.setFrameShape(QFrame.Shape.NoFrame)
        self.lines.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.lines.verticalScrollBar().valueChanged.connect(self._note_seen)

        self._commands: dict[int, Callable[[], None]] = {
            Qt.Key.Key_W: self._finish,
            Qt.Key.Key_S: partial(perform, partial(interview.answer, None)),
            Qt.Key.Key_N: write_note,
            Qt.Key.Key_P: self.about.play,
            Qt.Key.Key_Backspace: partial(perform, interview.undo),
        }
        self._moves: dict[int, Callable[[], None]] = {
            Qt.Key.Key_Up: partial(interview.move, -1),
            Qt.Key.Key_Down: partial(interview.move, 1),
            **dict.fromkeys([Qt.Key.Key_Left, Qt.Key.Key_PageUp], partial(interview.turn, -1)),
            **dict.fromkeys([Qt.Key.Key_Right, Qt.Key.Key_PageDown], partial(interview.turn, 1)),
        }
        self.finish = SingleClickButton()
        self.finish.setProperty("primary", True)
        self.finish.clicked.connect(self._finish)
        self.undo = button("Undo", partial(perform, interview.undo), symbol="undo")
        self.redo = button("Redo", partial(perform, interview.redo), symbol="redo")
        self.back = button("Back", partial(self._move, Qt.Key.Key_Left), symbol="chevron-left")
        self.later = button(
            "Forward", partial(self._move, Qt.Key.Key_Right), symbol="chevron-right"
        )
        self.skip = button("Skip (S)", self._commands[Qt.Key.Key_S])
        before = self.back, self.later, self.undo, self.redo
        after = button("Note (N)", write_note), self.skip, self.finish
        for each_button in (*before, *after):
            each_button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        tools = row(*before, self.advice, *after, grow=self.advice)
        asking = row(self.place, self.prompt, self.hint, grow=self.prompt)
        self.setLayout(column(self.about, asking, self.lines, tools, grow=self.lines))

    def refresh(self, *, restyled: bool = False) -> None:
        interview, screen = self.interview, self.interview.screen
        self._arranging = True
        changed = screen is not self._shown
        if changed:
            self._begin(screen)
        if changed or restyled:
            self.about.show_screen(screen)
        for number, each in enumerate(self.rows):
            each.setVisible(number < len(screen.questions))
            if number < len(screen.questions):
                each.show_question(screen.questions[number], self._titles[number])
        question = interview.question
        for each_button, possible in (
            (self.undo, bool(interview.state.done)),
            (self.redo, bool(interview.state.undone)),
            (self.back, interview.screen_number > 0),
            (self.later, interview.screen_number + 1 < len(interview.screens)),
            (self.skip, question is not None),
        ):
            if each_button.hasFocus() and not possible:
                self.setFocus()
            each_button.setEnabled(possible)
        current = f"{question.title}. {question.detail}" if question else "Every line is answered."
        self.setAccessibleName(f"{self.place.text()}. {screen.prompt} {current}")
        self._arrange(recentre=changed or restyled)

    def _begin(self, screen: QuestionGroup) -> None:
        interview, before = self.interview, self._shown
        self._shown, self._seen = screen, set()
        self._titles = differing_words([question.title for question in screen.questions])
        place = f"{self._noun} {interview.screen_number + 1:,} of {len(interview.screens):,}"
        self.place.setText(
            f"{place} · new text" if before and before.about != screen.about else place
        )
        self.prompt.setText(screen.prompt)
        self.hint.setText(shorten(screen.hint, 70))
        self.lines.verticalScrollBar().setValue(0)
        self._light(True)
        self._dimming.start()

    def _light(self, fresh: bool) -> None:
        self.place.setProperty("fresh", fresh)
        self.place.style().unpolish(self.place)
        self.place.style().polish(self.place)

    def _arrange(self, *, recentre: bool) -> None:
        """Lay the page out now, since the next key may come before Qt would get to it."""
        self._arranging = True
        for _ in range(_LAYOUT_PASSES):
            if recentre:
                self.about.fit(self.height() // 3)
            QCoreApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)
        if recentre:
            self.about.centre_focus()
        if self.interview.question:
            self._reveal(self.interview.line)
        self._arranging = False
        self._note_seen()

    def _reveal(self, line: int) -> None:
        bar, place = self.lines.verticalScrollBar(), self.rows[line].geometry()
        lowest = place.bottom() + 1 - self.lines.viewport().height()
        bar.setValue(min(max(bar.value(), lowest), place.top()))

    def _note_seen(self) -> None:
        if self._arranging or self._shown is None or not self.isVisible():
            return
        top, room = self.lines.verticalScrollBar().value(), self.lines.viewport().height()
        for number in range(len(self._shown.questions)):
            place = self.rows[number].geometry()
            visible = min(place.bottom() + 1, top + room) - max(place.top(), top)
            if visible >= min(place.height(), room) - _CLIPPED:
                self._seen.add(number)
        self._advise()

    def _unseen(self) -> list[int]:
        """The open lines that have not been in view."""
        questions = enumerate(self.interview.screen.questions)
        return [n for n, q in questions if n not in self._seen and not self.interview.answer_to(q)]

    def _advise(self) -> None:
        interview, advice = self.interview, ""
        if unseen := self._unseen():
            act = f"Show {counted(len(unseen), 'more line')}"
        elif interview.open_on(interview.screen):
            act = f"The rest is {menu_text(interview.scale[-1].label)}; next"
        else:
            act, advice = "Next screen", "Every line is answered"
        self.finish.setText(f"{act} (W)")
        self.advice.setText(advice)

    def _finish(self) -> None:
        if unseen := self._unseen():
            self.interview.go_to(self.interview.screen.questions[unseen[0]])
            self.lines.verticalScrollBar().setValue(self.rows[unseen[0]].geometry().top())
            self._perform(str)
        else:
            self._perform(self.interview.finish_screen)

    def _pick(self, number: int, value: int | None) -> None:
        self.interview.go_to(self.interview.screen.questions[number])
        self.setFocus()
        self._perform(str if value is None else partial(self.interview.answer, value))

    def _move(self, key: int) -> None:
        self._moves[key]()
        self._perform(str)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        digit, scale = digit_of(event), self.interview.scale
        key = Qt.Key.Key_W if digit == 0 else event.key()
        if digit and digit <= len(scale):
            if not self._held.repeats(event):
                self._perform(partial(self.interview.answer, scale[digit - 1].value))
        elif key in self._commands and is_plain(event):
            if not self._held.repeats(event):
                self._commands[key]()
        elif key in self._moves:
            self._move(key)
        else:
            super().keyPressEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if self._shown and not self._arranging:
            QTimer.singleShot(0, self, partial(self._arrange, recentre=True))
