"""The screen on which questions are answered."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QCoreApplication, QEvent, Qt, QTimer
from PySide6.QtGui import QKeyEvent, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from aaf_desktop.basics.words import counted, shorten
from aaf_desktop.gui.parts.widgets import button, column, label, menu_text, row
from aaf_desktop.gui.study.candidate_row import CandidateRow, SingleClickButton
from aaf_desktop.gui.study.keys import HeldKeys, digit_of, is_plain
from aaf_desktop.gui.study.line_list import LineList
from aaf_desktop.gui.study.text_panel import TextPanel
from aaf_desktop.study.asking.highlights import MARKS_EXPLAINED, Pieces, differing_words
from aaf_desktop.study.asking.interview import Interview
from aaf_desktop.study.questions import PER_SCREEN, CandidateQuestion, QuestionGroup

Perform = Callable[[Callable[[], str]], None]
"""Carries out one of the interview's actions, and shows whether it was saved."""

_FRESH_FOR = 700  # ms for which a new screen's heading is lit
_LAYOUT_PASSES = 3  # a line, the list, and the page around it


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
        self._pointed: CandidateQuestion | None = None
        self._is_clicked = False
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
        self.legend = label(MARKS_EXPLAINED, "muted")
        self.legend.setObjectName("small")
        self.lines = LineList(self.rows)
        self.lines.verticalScrollBar().valueChanged.connect(self._note_seen)

        self._commands: dict[int, Callable[[], None]] = {
            Qt.Key.Key_W: self._finish,
            Qt.Key.Key_S: partial(self._answer, None),
            Qt.Key.Key_N: write_note,
            Qt.Key.Key_P: self.about.play,
            Qt.Key.Key_Backspace: partial(perform, interview.undo),
        }
        self._moves: dict[int, Callable[[], None]] = {
            Qt.Key.Key_Up: partial(self._step, -1),
            Qt.Key.Key_Down: partial(self._step, 1),
            Qt.Key.Key_Left: partial(interview.turn, -1),
            Qt.Key.Key_Right: partial(interview.turn, 1),
            Qt.Key.Key_PageUp: partial(self._page, -1),
            Qt.Key.Key_PageDown: partial(self._page, 1),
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
        self.skip = SingleClickButton("Skip (S)")
        self.skip.clicked.connect(lambda: self._answer(None))
        before = self.back, self.later, self.undo, self.redo
        after = button("Note (N)", write_note), self.skip, self.finish
        for each_button in (*before, *after):
            each_button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        tools = row(*before, self.advice, *after, grow=self.advice)
        asking = row(self.place, self.prompt, self.hint, grow=self.prompt)
        self.setLayout(column(self.about, asking, self.legend, self.lines, tools, grow=self.lines))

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
        self._shown, self._pointed = screen, None
        self._titles = differing_words([question.title for question in screen.questions])
        self.legend.setVisible(any(len(pieces) > 1 for pieces in self._titles))
        is_long = any(question.is_long for question in screen.questions)
        for each in self.rows:
            each.set_long(is_long)
        place = f"{self._noun} {interview.screen_number + 1:,} of {len(interview.screens):,}"
        self.place.setText(
            f"{place} · new text" if before and before.about != screen.about else place
        )
        self.prompt.setText(screen.prompt)
        self.hint.setText(shorten(screen.hint, 70))
        self.lines.begin(len(screen.questions))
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
        # The list never scrolls after a click, or it would move under the finger.
        question = self.interview.question
        if question and not self._is_clicked and (recentre or question is not self._pointed):
            self.lines.reveal(self.interview.line)
        self._pointed, self._arranging = question, False
        self._note_seen()

    def _note_seen(self) -> None:
        if not self._arranging and self._shown and self.isVisible():
            self.lines.note_seen()
            self._advise()

    def _unseen(self) -> list[int]:
        """The open lines of which some part has not been in view."""
        lines = enumerate(zip(self.interview.screen.questions, self.lines.sights, strict=False))
        return [n for n, (q, sight) in lines if not (sight.is_whole or self.interview.answer_to(q))]

    def _advise(self) -> None:
        interview, advice = self.interview, ""
        if unseen := self._unseen():
            is_long = interview.screen.questions[unseen[0]].is_long
            act = "Read on" if is_long else f"Show {counted(len(unseen), 'more line')}"
        elif interview.open_on(interview.screen):
            act = f"The rest is {menu_text(interview.scale[-1].label)}; next"
        else:
            act, advice = "Next screen", "Every line is answered"
        self.finish.setText(f"{act} (W)")
        self.advice.setText(advice)

    def _answer(self, value: int | None) -> None:
        """Where the line is out of view, or some of it is unread, show it instead."""
        question, line = self.interview.question, self.interview.line
        if question is None or not (sight := self.lines.sights[line]).glance.is_over:
            return
        if value is not None and not (sight.is_whole or self.interview.has_class(question)):
            self.lines.read_on(line)
        elif not (self._is_clicked or self.lines.is_in_view(line)):
            self.lines.reveal(line)
            sight.glance.begin()
        else:
            self._perform(partial(self.interview.answer, value))
            return
        self.advice.setText("Not answered yet: look at this first")

    def _finish(self) -> None:
        if not all(sight.glance.is_over for sight in self.lines.sights):
            return
        if unseen := self._unseen():
            self._pointed = self.interview.screen.questions[unseen[0]]
            self.interview.go_to(self._pointed)
            self.lines.read_on(unseen[0])
            self._perform(str)
        else:
            self._perform(self.interview.finish_screen)

    def _pick(self, number: int, value: int | None) -> None:
        self.interview.go_to(self.interview.screen.questions[number])
        self.setFocus()
        self._is_clicked = True
        self._perform(str)  # or a button that answers nothing would look chosen
        if value is not None:
            self._answer(value)
        self._is_clicked = False

    def _step(self, by: int) -> None:
        """Up and down go through a long line before they leave it."""
        if not self.lines.scroll_within(self.interview.line, by):
            self.interview.move(by)
            self._pointed = None

    def _page(self, by: int) -> None:
        if not self.lines.page(by):
            self.interview.turn(by)

    def _move(self, key: int) -> None:
        self._moves[key]()
        self._perform(str)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        digit, scale = digit_of(event), self.interview.scale
        key = Qt.Key.Key_W if digit == 0 else event.key()
        if digit and digit <= len(scale):
            if not self._held.repeats(event):
                self._answer(scale[digit - 1].value)
        elif key in self._commands and is_plain(event):
            if not self._held.repeats(event):
                self._commands[key]()
        elif key in self._moves:
            self._move(key)
        else:
            super().keyPressEvent(event)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._pointed = None
        for sight in self.lines.sights:
            sight.glance.begin()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if self._shown and not self._arranging:
            QTimer.singleShot(0, self, partial(self._arrange, recentre=True))
