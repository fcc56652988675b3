"""The current text: its chosen result aligned with the reference, and what was written on it."""

from __future__ import annotations

import html
from collections.abc import Iterator, Sequence

from PySide6.QtCore import QEvent
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame, QTextEdit

from aaf_desktop.basics.words import isolated, shorten
from aaf_desktop.gui.errors.cards import link
from aaf_desktop.gui.parts.theme import colours
from aaf_desktop.gui.parts.widgets import column, label, row
from aaf_desktop.gui.study.media_bar import MediaBar
from aaf_desktop.gui.workspace import Workspace
from aaf_desktop.measuring.word_errors import AlignedWord
from aaf_desktop.views.annotating import text_name
from aaf_desktop.views.text_cells import NOTE_MARK
from aaf_desktop.views.text_errors import LayerResult, TextErrors, text_errors

_MOST_WORDS = 300
_SIDES = ("reference", "chosen")
_PADDING = 3
_SIGNS = {True: ("✓", "good"), False: ("✗", "bad"), None: ("?", "muted")}


def _coloured(text: str, colour: str) -> str:
    return f"<span style='color: {getattr(colours(), colour)}'>{html.escape(text)}</span>"


class TextCard(QFrame):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self._workspace = workspace
        self._errors: TextErrors | None = None
        self._sought = ("", "")
        self.title = label(role="strong")
        self.body = QTextEdit(readOnly=True, tabChangesFocus=True)
        self.body.setAccessibleName("The current text's result against its reference")
        self.body.setFrameShape(QFrame.Shape.NoFrame)
        self.body.document().setDocumentMargin(0)
        self.body.setMinimumHeight(7 * self.fontMetrics().height())
        tree = link("Show the tree", workspace.path_requested.emit)
        layout = column(
            row(self.title, MediaBar(workspace), tree, grow=self.title), self.body, grow=self.body
        )
        layout.setContentsMargins(12, 6, 12, 8)
        layout.setSpacing(2)
        self.setLayout(layout)

    def point_out(self, reference: str, chosen: str) -> None:
        """Underline this confusion wherever it comes."""
        self._sought = reference, chosen
        self._write()

    def show_text(self) -> None:
        diagnosis, row_ = self._workspace.diagnosis, self._workspace.row
        self._errors = text_errors(diagnosis, row_) if diagnosis and row_ is not None else None
        self.title.setText(self._errors.title if self._errors else "The current text")
        self._write()

    def _write(self) -> None:
        if (text := self._workspace.text) is None:
            return
        annotated, errors = self._workspace.annotations.of(text.id), self._errors
        lines = [_coloured(text_name(text, 300), "muted")]
        if annotated.tags:
            tags = (
                f"{tag.name} (on “{shorten(tag.about.value, 30)}”)" if tag.about else tag.name
                for tag in annotated.tags
            )
            lines[0] += "&nbsp;&nbsp; " + _coloured("  ".join(f"#{tag}" for tag in tags), "accent")
        lines += [html.escape(f"{NOTE_MARK} {shorten(x, 500)}") for x in annotated.note_lines]
        for correction in annotated.corrections:
            was = f"“{shorten(' | '.join(correction.original or ()), 200)}” in {correction.origin}"
            said = f"You corrected {correction.layer}, which was {was}."
            typed = f"You typed the reference in {correction.layer}."
            lines.append(_coloured(typed if correction.original is None else said, "muted"))
        parts = [_paragraph(line) for line in lines]
        for result in errors.layers if errors else ():
            parts += self._layer(result, is_named=errors is not None and len(errors.layers) > 1)
        if errors and errors.hope:
            parts.append(_paragraph(_coloured(errors.hope, "muted")))
        self.body.setHtml("".join(parts))

    def _layer(self, result: LayerResult, *, is_named: bool) -> Iterator[str]:
        sign, colour = _SIGNS[result.is_right]
        name = f"<b>{_coloured(f'{sign} {result.layer}', colour)}</b>"
        if all(word.fate == "right" for word in result.aligned):
            words = shorten(result.result, 300)
            yield _paragraph(f"{name}&nbsp;&nbsp; {html.escape(words)}")
            return
        if is_named:
            yield _paragraph(name)
        for line in self._lines(result.aligned[:_MOST_WORDS]):
            yield _aligned_table(line, self._sought)
        if len(result.aligned) > _MOST_WORDS:
            yield _paragraph(_coloured("The tree has the rest.", "muted"))

    def _lines(self, aligned: Sequence[AlignedWord]) -> Iterator[list[AlignedWord]]:
        """Both sides break at the same word."""
        advance = self.body.fontMetrics().horizontalAdvance
        room = self.body.width() - advance(_SIDES[0]) - 8 * _PADDING - 12
        line, used = list[AlignedWord](), 0
        for word in aligned:
            caption = 0 if word.fate == "right" else advance(word.fate) * 5 // 6
            width = max(advance(word.reference), advance(word.result), caption) + 2 * _PADDING + 2
            if line and used + width > room:
                yield line
                line, used = [], 0
            line.append(word)
            used += width
        yield line

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._write()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange:
            self._write()
        super().changeEvent(event)


def _paragraph(markup: str) -> str:
    return f"<p style='margin: 3px 0'>{markup}</p>"


def _aligned_table(words: Sequence[AlignedWord], sought: tuple[str, str]) -> str:
    def cell(markup: str, word: AlignedWord | None = None) -> str:
        is_error = word and word.fate != "right"
        tint = f"; background-color: #28{colours().bad[1:]}" if is_error else ""
        return f"<td style='padding: 0 {_PADDING}px{tint}'>{markup}</td>"

    def side(word: AlignedWord, text: str) -> str:
        colour = "text" if word.fate == "right" else "bad"
        markup = _coloured(isolated(shorten(text, 80)) or "—", colour)
        return cell(f"<u><b>{markup}</b></u>" if word[1:] == sought else markup, word)

    rows = [
        [cell(_coloured(_SIDES[0], "muted")), *(side(x, x.reference) for x in words)],
        [cell(_coloured(_SIDES[1], "muted")), *(side(x, x.result) for x in words)],
    ]
    if any(word.fate != "right" for word in words):
        fates = ("" if word.fate == "right" else word.fate for word in words)
        rows.append([cell(f"<small>{_coloured(fate, 'muted')}</small>") for fate in ("", *fates)])
    cells = "".join(f"<tr>{''.join(cells)}</tr>" for cells in rows)
    return f"<table cellspacing='1' style='margin-bottom: 3px'>{cells}</table>"
