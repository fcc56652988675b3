"""The pages before and after a study's questions."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import (
    QApplication,
    QComboBox,
    QFrame,
    QLayout,
    QLineEdit,
    QScrollArea,
    QWidget,
)

from aaf_desktop.basics.words import counted, shorten
from aaf_desktop.gui.parts.widgets import Item, button, column, label, panel, row
from aaf_desktop.gui.study.candidate_row import SingleClickButton
from aaf_desktop.gui.study.markdown import MarkdownView
from aaf_desktop.study.asking.participation import study_facts
from aaf_desktop.study.study_file import QuestionnaireField, Study

ButtonPress = Callable[[], object]

_WIDEST = 940  # pixels; longer lines are hard to read


def centred(title: str, *items: Item, focus: QWidget, grow: Item = None) -> QWidget:
    """A page with a column of comfortable width."""
    layout = column(label(shorten(title, 120), "title"), *items, margin=4, grow=grow)
    layout.setSpacing(10)
    inner = panel(layout)
    inner.setMaximumWidth(_WIDEST)
    outer = row(None, inner, None)
    outer.setStretch(1, 100)
    page = panel(outer)
    page.setFocusProxy(focus)
    return page


def welcome_page(study: Study, *, agree: ButtonPress, decline: ButtonPress) -> QWidget:
    """It tells nothing of who has been here, since the computer may be shared."""
    consent = MarkdownView("Consent", study.consent)
    yes = button("I &agree, and want to take part", agree, primary=True)
    choice = row(button("I &do not agree", decline), None, yes)
    again = "If you have begun before on this computer, agree again and give the same id."
    items: list[Item] = [label(study_facts(study), "muted"), consent, label(again, "muted"), choice]
    return centred(study.full_title, *items, focus=yes, grow=consent)


def asking_page(
    title: str, text: str, *, no: tuple[str, ButtonPress], yes: tuple[str, ButtonPress]
) -> QWidget:
    """The answer that changes nothing has the focus."""
    safe, go = button(*no, primary=True), SingleClickButton(yes[0])
    go.clicked.connect(lambda: yes[1]())
    return centred(title, label(text), row(safe, None, go), None, focus=safe)


def declined_page(*, back: ButtonPress, close: ButtonPress) -> QWidget:
    leave = button("&Close", close, primary=True)
    words = label("You do not take part, and nothing has been recorded. Thank you for looking.")
    return centred(
        "That is fine", words, row(button("&Back", back), None, leave), None, focus=leave
    )


class DetailsForm:
    """The participant's id and the questionnaire."""

    def __init__(
        self, fields: Sequence[QuestionnaireField], *, back: ButtonPress, submit: ButtonPress
    ) -> None:
        self.participant = QLineEdit(maxLength=60)
        self._inputs = {field.question: self._input(field) for field in fields}
        asking = "Your id: the one you were given, or any name or code. You need it to resume."
        lines = [self._line(asking, self.participant)]
        lines += [self._line(question, each) for question, each in self._inputs.items()]
        if fields:
            lines.insert(1, column(label("These questions are voluntary.", "muted")))
        form = column(*lines, None, margin=2)
        form.setSpacing(14)
        area = QScrollArea(widgetResizable=True)
        area.setFrameShape(QFrame.Shape.NoFrame)
        area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        area.setWidget(panel(form))
        go_back, go_on = button("&Back", back), button("&Continue", submit, primary=True)
        buttons = row(go_back, None, go_on)
        self.page = centred("About you", area, buttons, focus=self.participant, grow=area)
        QWidget.setTabOrder([self.participant, *self._inputs.values()][-1], go_on)

    @staticmethod
    def _input(field: QuestionnaireField) -> QLineEdit | QComboBox:
        if not field.choices:
            return QLineEdit()
        box = QComboBox()
        box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        box.addItem("(no reply)", "")
        for choice in field.choices:
            box.addItem(choice, choice)
        return box

    @staticmethod
    def _line(question: str, widget: QLineEdit | QComboBox) -> QLayout:
        widget.setAccessibleName(question)
        if isinstance(widget, QLineEdit):
            # Enter goes on to the next field, so that nobody leaves the page by accident.
            widget.returnPressed.connect(widget.focusNextChild)
        line = column(label(question), widget)
        line.setSpacing(3)
        return line

    def replies(self) -> dict[str, str]:
        return {
            question: each.text().strip() if isinstance(each, QLineEdit) else each.currentData()
            for question, each in self._inputs.items()
        }


def instructions_page(markdown: str, *, start: ButtonPress) -> QWidget:
    text, go = MarkdownView("Instructions", markdown), button("&Start", start, primary=True)
    reminder = label(
        "A short practice comes first. F1 shows these instructions at any time.", "muted"
    )
    return centred("How it works", text, row(reminder, go, grow=reminder), focus=go, grow=text)


def finish_page(
    study: Study,
    path: Path,
    left: int,
    *,
    back: ButtonPress,
    save_copy: ButtonPress,
    remove: ButtonPress,
    close: ButtonPress,
) -> QWidget:
    where = label(str(path))
    where.setAccessibleName(f"Your results file: {path}")
    where.setMinimumWidth(200)
    where.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    folder = QUrl.fromLocalFile(path.parent)
    tools = row(
        button("Show the &folder", partial(QDesktopServices.openUrl, folder), symbol="folder-open"),
        button("Copy the &path", partial(QApplication.clipboard().setText, str(path))),
        button("&Save a copy…", save_copy),
        None,
    )
    leave = button("&Close", close, primary=True)
    unanswered = f" It leaves {counted(left, 'question')} open, which you can answer later."
    return centred(
        "Thank you",
        label(f"Your results are saved in this file.{unanswered if left else ''}"),
        panel(column(where, tools, margin=12), "card"),
        label(f"Please send it to {shorten(study.recipient, 200)}.", "heading"),
        label("Nothing is sent automatically. Attach the file to an e-mail.", "muted"),
        row(
            label("Do others use this computer?", wrap=False),
            button("&Remove my answers from it…", remove),
            None,
        ),
        row(button("&Back to my answers", back), None, leave),
        None,
        focus=leave,
    )
