"""A study's words as Qt's rich text, in which they stay text."""

from __future__ import annotations

import html
import re

from PySide6.QtGui import QFontDatabase

from aaf_desktop.gui.parts.theme import colours
from aaf_desktop.study.asking.highlights import Pieces, stretches_of

_UNBROKEN = re.compile(r"[!-~]{40}(?=[!-~])")


def code_font() -> str:
    return QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont).family()


def rich_text(pieces: Pieces) -> str:
    parts = []
    for stretch in stretches_of(pieces):
        # A label breaks lines only between words, and would cut off the rest of a long address.
        part = html.escape(_UNBROKEN.sub("\\g<0>\N{ZERO WIDTH SPACE}", stretch.text))
        if stretch.is_marked:
            part = f"<u style='background: {colours().mark}'>{part}</u>"
        if stretch.is_code:
            part = f"<span style='font-family: \"{code_font()}\"'>{part}</span>"
        parts.append(part)
    return f"<span style='white-space: pre-wrap'>{''.join(parts)}</span>"
