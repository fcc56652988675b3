"""The window in which a person answers questions. It knows nothing of runs or studies."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QCloseEvent, QKeyEvent, QKeySequence, QShortcut
from PySide6.QtWidgets import (
    QApplication,
    QDialog,
    QInputDialog,
    QProgressBar,
    QPushButton,
    QSizePolicy,
    QStackedWidget,
    QWidget,
)

from aaf_desktop.basics.errors import AafError
from aaf_desktop.basics.words import shorten
from aaf_desktop.gui.parts.theme import colours
from aaf_desktop.gui.parts.widgets import button, column, fit_to_screen, label, panel, row
from aaf_desktop.gui.study.keys import HeldKeys
from aaf_desktop.gui.study.markdown import MarkdownView
from aaf_desktop.gui.study.question_page import QuestionPage
from aaf_desktop.gui.study.review_page import ReviewPage
from aaf_desktop.study.asking.interview import (
    BREAK_REMINDER,
    PRACTICE_OVER,
    Interview,
    table_of_keys,
)
from aaf_desktop.study.asking.journal import UnsavedJournal
from aaf_desktop.study.questions import QuestionGroup, duration

_STYLE = """
#page QWidget, QDialog QWidget {{ font-size: {size}pt; }}
#page QLabel[role="title"] {{ font-size: {title}pt; }}
#page QLabel[role="heading"] {{ font-size: {heading}pt; }}
#page QLabel#small {{ font-size: {small}pt; }}
#page QPushButton, QDialog QPushButton {{ font-size: {button}pt; }}
#candidateTitle {{ font-weight: 600; }}
#candidateTitle[long="true"] {{ font-weight: 400; }}
#candidate {{ background: {c.base}; border: 2px solid {c.base}; border-radius: 6px; }}
#candidate[current="true"] {{ border-color: {c.accent}; }}
#choice {{ padding: 5px 7px; }}
#choice[tone="good"]:checked {{ background: {c.good}; color: {c.base}; border-color: {c.good}; }}
#choice[tone="bad"]:checked {{ background: {c.bad}; color: {c.base}; border-color: {c.bad}; }}
#choice[tone="rather-good"]:checked {{ background: {c.base}; color: {c.good};
    border: 3px solid {c.good}; padding: 3px; }}
#choice[tone="rather-bad"]:checked {{ background: {c.base}; color: {c.bad};
    border: 3px solid {c.bad}; padding: 3px; }}
#studyText {{ background: transparent; border: none; padding: 0; }}
#page #place {{ background: {c.selection}; border-radius: 6px; padding: 3px 10px;
    font-size: {small}pt; }}
#page #place[fresh="true"] {{ background: {c.accent}; color: {c.on_accent}; }}
"""
BannerButton = tuple[str, Callable[[], object]]
"""A button beside a message: its text, and what it does."""

_PAUSING = "Every answer is saved at once, so you can close this and go on later."
_TEXT_SIZES = range(9, 25)
_USUAL_SIZE = 12


class Wizard(QWidget):
    """Shows pages; after `begin`, the questions and their review. It closes the journal.

    Whoever opens it connects `finished`, and may put pages of their own before and after.
    """

    saved = Signal()
    """An action has reached the disk."""
    finished = Signal()
    """Finish was pressed under the review."""
    closing = Signal()
    """The window is about to close; the journal is still open."""

    def __init__(self, title: str, instructions: str = "", parent: QWidget | None = None) -> None:
        super().__init__(parent, Qt.WindowType.Window)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(shorten(title, 100))
        self.instructions = f"{instructions}\n\n{_PAUSING}\n\n{table_of_keys()}"
        self.interview: Interview | None = None
        self.questions: QuestionPage | None = None
        self.practice: QuestionPage | None = None
        self.review: ReviewPage | None = None
        self.text_size, self._style = _USUAL_SIZE, ""
        self._held = HeldKeys(self)
        self._has_failed = False
        self._tool_keys: dict[QPushButton, QShortcut] = {}

        self.pages = QStackedWidget()
        self.pages.setObjectName("page")
        self.progress, self.status = label(wrap=False), label(wrap=False)
        self.status.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.bar = QProgressBar(textVisible=False)
        self.bar.setAccessibleName("Progress")
        self.bar.hide()
        self.message = label()
        self._offer: BannerButton | None = None
        self._banner_button = button("OK", self._take_offer)
        banner = row(self.message, self._banner_button, margin=6, grow=self.message)
        self._banner = panel(banner, "banner")
        self._banner.hide()
        self._tools = row()
        self._interview_tools: list[QPushButton] = []
        self.add_tool("Review", "Ctrl+R", self.show_review)
        self._help = self._tool("Instructions", "Instructions", ["F1"], self.show_instructions)
        self._skip = self._tool(
            "Skip the practice", "Skip the practice", ["Esc"], self._end_practice
        )
        self._help.hide()
        self._offer_to_skip(False)
        smaller = self._tool("A−", "Smaller text", ["Ctrl+-"], partial(self.zoom, -1))
        larger = self._tool("A+", "Larger text", ["Ctrl++", "Ctrl+="], partial(self.zoom, 1))
        tools = self._skip, self._tools, self._help, smaller, larger
        top = row(self.progress, self.status, *tools, grow=self.status)
        top.insertSpacing(1, 16)
        layout = column(top, self.bar, self._banner, self.pages, grow=self.pages)
        layout.setContentsMargins(18, 8, 18, 10)
        self.setLayout(layout)
        self._restyle()
        fit_to_screen(self, 1180, 760)

    def _shortcut(self, keys: list[str], action: Callable[[], object]) -> QShortcut:
        shortcut = QShortcut(self)
        shortcut.setKeys([QKeySequence(key) for key in keys])
        shortcut.setAutoRepeat(False)
        shortcut.activated.connect(action)
        return shortcut

    def _tool(
        self, text: str, name: str, keys: list[str], action: Callable[[], object]
    ) -> QPushButton:
        tool = button(text, action)
        tool.setAccessibleName(name)
        tool.setToolTip(f"{name} ({keys[0]})")
        tool.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self._tool_keys[tool] = self._shortcut(keys, lambda: tool.isVisible() and action())
        return tool

    def add_tool(self, text: str, key: str, action: Callable[[], object]) -> None:
        """A button at the top, which appears with the questions."""
        tool = self._tool(text, text.rstrip("…"), [key], action)
        self._tools.addWidget(tool)
        self._interview_tools.append(tool)
        tool.setVisible(self.interview is not None)

    def begin(self, interview: Interview, practice: Sequence[QuestionGroup] = ()) -> None:
        """Go through the practice, and then to the first open question."""
        self.interview = interview
        self.questions = QuestionPage(interview, self._act, self._write_note)
        self.review = ReviewPage(interview, self._act, self.show_questions, self.finished.emit)
        self._shortcut(["Ctrl+Z"], partial(self._act_on_current, Interview.undo))
        self._shortcut(["Ctrl+Y", "Ctrl+Shift+Z"], partial(self._act_on_current, Interview.redo))
        self._help.show()
        if (size := interview.state.facts.get("text_size", 0)) in _TEXT_SIZES:
            self.text_size = int(size)
            self._restyle()
        self.tell(interview.journal.notice)
        if practice:
            trial = Interview(practice, interview.scale, UnsavedJournal())
            self.practice = QuestionPage(trial, self._act, self._write_note, "Practice")
            self._offer_to_skip(True)
            self.show_page(self.practice)
        else:
            self._ask(interview)

    def _offer_to_skip(self, offered: bool) -> None:
        self._skip.setVisible(offered)
        self._tool_keys[self._skip].setEnabled(offered)  # the review needs Escape too

    def _end_practice(self) -> None:
        if self.interview and self.practice:
            self.practice = None
            self._offer_to_skip(False)
            self.tell(PRACTICE_OVER)
            self._ask(self.interview)

    def _ask(self, interview: Interview) -> None:
        for widget in (self.bar, *self._interview_tools):
            widget.show()
        if interview.state.answers:
            self.status.setText("✓ Your earlier answers are here")
        if interview.state.answers and not interview.left():
            self.show_review()
        else:
            self.show_questions()

    def show_page(self, page: QWidget) -> None:
        if self.pages.indexOf(page) < 0:
            self.pages.addWidget(page)
        self.pages.setCurrentWidget(page)
        page.setFocus()
        self._refresh()

    def show_questions(self) -> None:
        if self.interview and self.questions and self.interview.questions:
            self.interview.restart_clock()
            self.show_page(self.questions)
        else:
            self.show_review()

    def show_review(self) -> None:
        if self.review:
            self.show_page(self.review)
            self.review.resize(self.pages.size())
            self.review.fill()

    def show_instructions(self) -> None:
        dialog = QDialog(self)
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.setWindowTitle("Instructions")
        text = MarkdownView("Instructions", self.instructions)
        close = button("Close", dialog.accept, primary=True)
        close.setDefault(True)
        dialog.setLayout(column(text, row(None, close), margin=12))
        dialog.resize(self.size() * 0.85)
        if self.interview:
            dialog.finished.connect(self.interview.restart_clock)
        dialog.open()

    def _take_offer(self) -> None:
        offer = self._offer
        self.tell("")
        if offer:
            offer[1]()

    def tell(self, message: str, offer: BannerButton | None = None) -> None:
        """Show a message above the page; an empty one takes it away."""
        self._offer = offer
        self._banner_button.setText(offer[0] if offer else "OK")
        self.message.setText(message)
        self._banner.setVisible(bool(message))
        if not message and (page := self.pages.currentWidget()):
            page.setFocus()

    def zoom(self, steps: int) -> None:
        if self.text_size + steps in _TEXT_SIZES:
            self.text_size += steps
            self._restyle()
            if self.interview:
                with suppress(AafError):  # the next answer will say what is wrong with the disk
                    self.interview.journal.remember(text_size=self.text_size)

    def _restyle(self) -> None:
        size = self.text_size
        sizes = {"small": size * 0.88, "heading": size * 1.1, "title": size * 1.7}
        style = _STYLE.format(c=colours(), size=size, button=min(size * 0.88, 15), **sizes)
        if style != self._style:
            self._style = style
            self.setStyleSheet(style)
            self._refresh(restyled=True)

    @property
    def _current(self) -> Interview | None:
        return self.practice.interview if self.practice else self.interview

    def _act_on_current(self, action: Callable[[Interview], str]) -> None:
        if self._current:
            self._act(partial(action, self._current))

    def _act(self, action: Callable[[], str]) -> None:
        interview = self._current
        if not interview or not isinstance(self.pages.currentWidget(), QuestionPage | ReviewPage):
            return
        screen = interview.screen_number
        try:
            done = action()
        except AafError as error:
            self.status.setText("✗ Not saved")
            self.tell(f"This was not saved, but your earlier answers are safe. {error}")
            self._has_failed = True
        else:
            # A message that came or went with a click would move the list under the finger.
            if interview.screen_number != screen or (done and self._has_failed):
                is_due, self._has_failed = interview.take_break_reminder(), False
                self.tell(f"{BREAK_REMINDER} Everything is saved." if is_due else "")
            if done and not self.practice:
                self.status.setText(f"✓ Saved · {done}")
                self.saved.emit()
        if not interview.take_ending():
            self._refresh()
        elif self.practice:
            self._end_practice()
        else:
            self.show_review()

    def _write_note(self) -> None:
        if interview := self._current:
            dialog = QInputDialog(self)
            dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            dialog.setWindowTitle(f"Note on “{shorten(interview.noted.title, 40)}”")
            dialog.setLabelText("Your &note on this line:")
            dialog.setTextValue(interview.state.notes.get(interview.noted.id, ""))
            dialog.textValueSelected.connect(lambda text: self._act(partial(interview.note, text)))
            dialog.resize(520, dialog.sizeHint().height())
            dialog.open()

    def _refresh(self, *, restyled: bool = False) -> None:
        if not (interview := self.interview):
            return
        total, left = len(interview.questions), interview.left().questions
        self.bar.setRange(0, max(total, 1))
        self.bar.setValue(total - left)
        progress = f"{total - left:,} of {total:,} done"
        if self.practice:
            progress = "Practice: nothing here is recorded"
        elif left:
            progress += f" · {duration(interview.seconds_left())} left"
        self.progress.setText(progress)
        page = self.pages.currentWidget()
        if isinstance(page, QuestionPage):
            page.refresh(restyled=restyled)
        elif isinstance(page, ReviewPage):
            page.refresh()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Outside a dialog, Qt lets only Space press a button."""
        focused = QApplication.focusWidget()
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and isinstance(
            focused, QPushButton
        ):
            if not self._held.repeats(event):
                focused.click()
        else:
            super().keyPressEvent(event)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange:
            self._restyle()
        super().changeEvent(event)

    def closeEvent(self, event: QCloseEvent) -> None:
        self.closing.emit()
        if self.interview:
            self.interview.journal.close()
            self.interview = None
        super().closeEvent(event)
