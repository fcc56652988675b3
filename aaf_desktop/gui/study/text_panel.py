"""What a screen is about: the text with its word, its picture or recording, and earlier steps."""

from __future__ import annotations

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFont, QHideEvent, QPixmap, QTextCharFormat, QTextCursor
from PySide6.QtWidgets import QFrame, QLabel, QTextEdit, QWidget

from aaf_desktop.gui.parts.theme import colours
from aaf_desktop.gui.parts.widgets import button, column, label, row
from aaf_desktop.gui.study.player import Player
from aaf_desktop.gui.study.styled_text import code_font
from aaf_desktop.study.asking.highlights import pieces_around, stretches_of
from aaf_desktop.study.media import Medium
from aaf_desktop.study.questions import QuestionGroup

_ENLARGEMENTS = {65: 1.7, 90: 1.4, 350: 1.15}  # by length, to leave room for ten lines


def _text_box() -> QTextEdit:
    """Tab reaches it while it has more to show, and the arrows then scroll it."""
    box = QTextEdit(readOnly=True)
    box.setObjectName("studyText")
    box.setFrameShape(QFrame.Shape.NoFrame)
    return box


def _fit(box: QTextEdit, most: int) -> None:
    wanted = round(box.document().size().height()) + 2
    box.setFixedHeight(min(wanted, most))
    box.setFocusPolicy(Qt.FocusPolicy.TabFocus if wanted > most else Qt.FocusPolicy.NoFocus)


class TextPanel(QWidget):
    """The text and the steps scroll apart, so that neither pushes the other out of view."""

    def __init__(self) -> None:
        super().__init__()
        self._screen: QuestionGroup | None = None
        self._word_start = 0
        self.player = Player()
        self.text, self.steps = _text_box(), _text_box()
        self.picture = QLabel()
        self.picture.setAccessibleName("The text's picture")
        self.play_button = button("Play the recording (P)", self.play, symbol="play")
        self.play_button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.trouble = label(role="caution")
        words = column(self.text, self.steps)
        words.setSpacing(0)
        self.setLayout(column(row(words, self.picture, self.play_button, grow=words), self.trouble))

    def show_screen(self, screen: QuestionGroup) -> None:
        if screen is not self._screen:
            self.player.stop()
            self.trouble.hide()
        self._screen = screen
        self.text.clear()
        self.text.ensurePolished()
        cursor = self.text.textCursor()
        factor = next((f for most, f in _ENLARGEMENTS.items() if len(screen.text) <= most), 1)
        size = self.text.font().pointSizeF() * (1 if "\n" in screen.text else factor)
        self._word_start = 0
        for stretch in stretches_of(pieces_around(screen.text, screen.span)):
            look = QTextCharFormat()
            look.setFontPointSize(size)
            if stretch.is_code:
                look.setFontFamilies([code_font()])
            if stretch.is_marked:
                look.setFontWeight(QFont.Weight.Bold)
                look.setBackground(QColor(colours().mark))
                self._word_start = cursor.position()
            cursor.insertText(stretch.text, look)
        steps = (f"Step {number}:  {step}" for number, step in enumerate(screen.steps, 1))
        self.steps.setPlainText("\n".join(steps))
        self.steps.setVisible(bool(screen.steps))
        for box in (self.text, self.steps):
            box.setAccessibleName(box.toPlainText())
        self.play_button.setVisible(self._medium(audio=True) is not None)
        self.picture.setVisible(self._medium(audio=False) is not None)

    def _medium(self, *, audio: bool) -> Medium | None:
        media = self._screen.media if self._screen else ()
        return next((medium for medium in media if medium.is_audio == audio), None)

    def fit(self, most: int) -> None:
        """Be as tall as the text needs, up to about `most` pixels."""
        has_steps = bool(self._screen and self._screen.steps)
        for box in (self.text, self.steps):
            _fit(box, most * 2 // 3 if has_steps else most)
        if picture := self._medium(audio=False):
            pixmap = QPixmap()
            pixmap.loadFromData(picture.content())
            if pixmap.height() > most or pixmap.width() > 2 * most:
                smooth = Qt.TransformationMode.SmoothTransformation
                pixmap = pixmap.scaled(2 * most, most, Qt.AspectRatioMode.KeepAspectRatio, smooth)
            self.picture.setPixmap(pixmap)

    def centre_focus(self) -> None:
        """Scroll to the word in question, and to the last step."""
        cursor = QTextCursor(self.text.document())
        cursor.setPosition(self._word_start)
        bar, room = self.text.verticalScrollBar(), self.text.viewport().height()
        bar.setValue(bar.value() + self.text.cursorRect(cursor).center().y() - room // 2)
        self.steps.verticalScrollBar().setValue(self.steps.verticalScrollBar().maximum())

    def play(self) -> None:
        if self.player.is_playing:
            self.player.stop()
        elif recording := self._medium(audio=True):
            self.trouble.setText(self.player.play(recording))
            self.trouble.setVisible(bool(self.trouble.text()))

    def hideEvent(self, event: QHideEvent) -> None:
        self.player.stop()
        super().hideEvent(event)
