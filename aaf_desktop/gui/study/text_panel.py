"""What a screen is about: the text with its word, its picture or recording, and earlier steps."""

from __future__ import annotations

import tempfile
from pathlib import Path

from PySide6.QtCore import QStandardPaths, Qt, QUrl
from PySide6.QtGui import QColor, QDesktopServices, QFont, QPixmap, QTextCharFormat, QTextCursor
from PySide6.QtWidgets import QFrame, QLabel, QTextEdit, QWidget

from aaf_desktop.files.writing import write_bytes
from aaf_desktop.gui.theme import colours
from aaf_desktop.gui.widgets import button, row
from aaf_desktop.model.text_ids import fingerprint
from aaf_desktop.study.marking import pieces_around
from aaf_desktop.study.media import Medium
from aaf_desktop.study.questions import QuestionGroup

_ENLARGEMENTS = {65: 1.7, 90: 1.4, 350: 1.15}  # by length, to leave room for ten lines


class TextPanel(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._screen: QuestionGroup | None = None
        self._focus = 0
        self.text = QTextEdit(readOnly=True)
        self.text.setObjectName("studyText")
        self.text.setFrameShape(QFrame.Shape.NoFrame)
        self.text.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.picture = QLabel()
        self.picture.setAccessibleName("The text's picture")
        self.play_button = button("Play the recording (P)", self.play, symbol="play")
        self.play_button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setLayout(row(self.text, self.picture, self.play_button, grow=self.text))

    def show_screen(self, screen: QuestionGroup) -> None:
        self._screen = screen
        self.text.clear()
        self.text.ensurePolished()
        cursor, plain = self.text.textCursor(), QTextCharFormat()
        factor = next((f for most, f in _ENLARGEMENTS.items() if len(screen.text) <= most), 1)
        size = self.text.font().pointSizeF()
        plain.setFontPointSize(size * factor)
        marked = QTextCharFormat(plain)
        marked.setFontWeight(QFont.Weight.Bold)
        marked.setBackground(QColor(colours().mark))
        self._focus = 0
        for number, piece in enumerate(pieces_around(screen.text, screen.span)):
            if number % 2:
                self._focus = cursor.position()
            cursor.insertText(piece, marked if number % 2 else plain)
        plain.setFontPointSize(size)
        for number, step in enumerate(screen.steps, 1):
            cursor.insertText(f"\nStep {number}:  {step}", plain)
            self._focus = cursor.position()
        self.text.setAccessibleName(self.text.toPlainText())
        self.play_button.setVisible(self._medium(audio=True) is not None)
        self.picture.setVisible(self._medium(audio=False) is not None)

    def _medium(self, *, audio: bool) -> Medium | None:
        media = self._screen.media if self._screen else ()
        return next((medium for medium in media if medium.is_audio == audio), None)

    def fit(self, most: int) -> None:
        """Be as tall as the text needs, up to `most` pixels."""
        wanted = round(self.text.document().size().height()) + 2
        if picture := self._medium(audio=False):
            pixmap = QPixmap()
            pixmap.loadFromData(picture.content())
            if pixmap.height() > most or pixmap.width() > 2 * most:
                smooth = Qt.TransformationMode.SmoothTransformation
                pixmap = pixmap.scaled(2 * most, most, Qt.AspectRatioMode.KeepAspectRatio, smooth)
            self.picture.setPixmap(pixmap)
            wanted = max(wanted, pixmap.height())
        self.setFixedHeight(min(max(wanted, self.play_button.sizeHint().height()), most))

    def focus_top(self) -> int:
        """How far below the visible top the word in question, or the last step, stands."""
        cursor = QTextCursor(self.text.document())
        cursor.setPosition(self._focus)
        return self.text.cursorRect(cursor).top()

    def centre_focus(self) -> None:
        bar, room = self.text.verticalScrollBar(), self.text.viewport().height()
        bar.setValue(bar.value() + self.focus_top() - room // 2 + self.fontMetrics().height() // 2)

    def play(self) -> None:
        """Qt's essentials have no player, so the system's own plays a copy."""
        if recording := self._medium(audio=True):
            cache = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.CacheLocation)
            name = f"recording-{fingerprint(recording.data, 16)}{recording.suffix}"
            path = Path(cache or tempfile.mkdtemp()) / name
            write_bytes(path, recording.content())
            QDesktopServices.openUrl(QUrl.fromLocalFile(path))
