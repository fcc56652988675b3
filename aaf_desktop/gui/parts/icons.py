"""Icons in the theme's colours."""

from __future__ import annotations

import json
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from PySide6.QtCore import QRect, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QIcon, QIconEngine, QPainter, QPixmap, QRawFont

from aaf_desktop.gui.parts.theme import colours

_GLYPH_PIXELS = 96


@cache
def _glyphs() -> tuple[QRawFont, dict[str, str]]:
    """QtAwesome's Material Design font. Importing the package would double the time to start."""
    package = find_spec("qtawesome")
    assert package and package.submodule_search_locations
    fonts = Path(next(iter(package.submodule_search_locations))) / "fonts"
    font = QRawFont(str(next(fonts.glob("materialdesignicons6*.ttf"))), _GLYPH_PIXELS)
    return font, json.loads(next(fonts.glob("materialdesignicons6*.json")).read_bytes())


class _ThemedIcon(QIconEngine):
    """Takes its colour when it is painted, and so follows the theme."""

    def __init__(self, name: str, colour: str) -> None:
        super().__init__()
        self._name, self._colour = name, colour

    def clone(self) -> QIconEngine:
        return _ThemedIcon(self._name, self._colour)

    def paint(self, painter: QPainter, rect: QRect, mode: QIcon.Mode, state: QIcon.State) -> None:
        font, codes = _glyphs()
        outline = font.pathForGlyph(font.glyphIndexesForString(chr(int(codes[self._name], 16)))[0])
        colour = getattr(colours(), "muted" if mode == QIcon.Mode.Disabled else self._colour)
        scale = min(rect.width(), rect.height()) / _GLYPH_PIXELS
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.translate(QRectF(rect).center())
        painter.scale(scale, scale)
        painter.translate(-outline.boundingRect().center())
        painter.fillPath(outline, QColor(colour))
        painter.restore()

    def pixmap(self, size: QSize, mode: QIcon.Mode, state: QIcon.State) -> QPixmap:
        pixmap = QPixmap(size)
        pixmap.fill(Qt.GlobalColor.transparent)
        with QPainter(pixmap) as painter:
            self.paint(painter, pixmap.rect(), mode, state)
        return pixmap


def icon(name: str, colour: str = "text") -> QIcon:
    """A Material Design icon, in the colour of that field of `Colours`."""
    return QIcon(_ThemedIcon(name, colour))
