"""Markdown from a stranger's file: formatted text, and nothing that loads or opens anything."""

from __future__ import annotations

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QTextCharFormat, QTextCursor, QTextDocument, QTextFormat
from PySide6.QtWidgets import QTextEdit

from aaf_desktop.gui.parts.theme import colours

_FEATURES = (
    QTextDocument.MarkdownFeature.MarkdownDialectGitHub
    | QTextDocument.MarkdownFeature.MarkdownNoHTML
)
_OBJECT = "\ufffc"  # stands for a picture in a document's text


class MarkdownView(QTextEdit):
    def __init__(self, name: str, markdown: str = "") -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setReadOnly(True)
        self.setTabChangesFocus(True)
        self.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.show_markdown(markdown)

    def show_markdown(self, markdown: str) -> None:
        # Pictures go before the document has a view, which would fetch them to lay them out.
        document, old = QTextDocument(self), self.document()
        document.setMarkdown(markdown, _FEATURES)
        found = document.find(_OBJECT)
        while not found.isNull():
            words = found.charFormat().stringProperty(QTextFormat.Property.ImageAltText)
            found.insertText(f"[{words or 'picture'}]", QTextCharFormat())
            found = document.find(_OBJECT, found)
        _pad_tables(document)
        document.setDocumentMargin(14)
        document.setDefaultFont(self.font())
        if old.parent() is self:
            old.deleteLater()
        self.setDocument(document)
        self.moveCursor(QTextCursor.MoveOperation.Start)


def _pad_tables(document: QTextDocument) -> None:
    for frame in document.rootFrame().childFrames():
        if table := frame.firstCursorPosition().currentTable():
            look = table.format()
            look.setCellPadding(5)
            look.setBorderBrush(QColor(colours().line))
            look.setTopMargin(8)
            look.setBottomMargin(8)
            table.setFormat(look)
