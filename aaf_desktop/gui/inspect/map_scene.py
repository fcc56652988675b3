"""The map of a tree as a graphics scene, for the screen and for export."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from PySide6.QtCore import QBuffer, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QImage, QPainter, QPainterPath, QPen
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QGraphicsScene

from aaf_desktop.analysis.folding import Box
from aaf_desktop.analysis.paths import branch_label, choice_text, rating_text, values_text
from aaf_desktop.analysis.rated import Rated
from aaf_desktop.files.writing import write_bytes
from aaf_desktop.gui.theme import Colours
from aaf_desktop.gui.widgets import tooltip
from aaf_desktop.model.errors import AafError
from aaf_desktop.model.run import Entry
from aaf_desktop.model.words import counted

_WIDTH, _HEIGHT, _GAP, _ROW = 190, 38, 26, 45
_ROOT_WIDTH, _TOP = 96, 56
_PNG_SCALE, _PNG_SIDE = 2.0, 16_000


@dataclass(frozen=True)
class Spot:
    """A clickable box: an entry, or the branches of `entry` that are folded away."""

    rect: QRectF
    entry: Entry
    folded: bool


class MapScene(QGraphicsScene):
    """Each column shows what was chosen in a layer; the last one, what the path ends with."""

    def __init__(self, root: Box, rated: Rated, current: int | None, colours: Colours) -> None:
        super().__init__()
        self._rated, self._current, self._colours = rated, current, colours
        self._font = QFont()
        self._font.setPixelSize(12)
        self.spots: list[Spot] = []
        self._best_pen = QPen(QColor(colours.accent), 3)
        self._greedy_pen = QPen(QColor(colours.bad), 2, Qt.PenStyle.DashLine)
        self._legend()
        for depth, layer in enumerate(rated.run.layers):
            self._text(layer.title, QPointF(_left(depth + 1) + 2, _TOP - 24), bold=True)
        self._draw(root, None)
        self.setSceneRect(self.itemsBoundingRect().adjusted(-10, -10, 10, 10))

    def _legend(self) -> None:
        for x, name, pen in (
            (0, "★ best path", self._best_pen),
            (130, "G greedy path", self._greedy_pen),
        ):
            self.addLine(x, 8, x + 26, 8, pen)
            self._text(name, QPointF(x + 32, 0))
        self.addRect(
            276, 1, 26, 14, QPen(QColor(self._colours.text)), QColor(self._colours.selection)
        )
        self._text(f"current path      Ratings are {self._rated.rating.name}.", QPointF(308, 0))

    def _text(self, text: str, at: QPointF, *, bold: bool = False, muted: bool = False) -> None:
        font = QFont(self._font)
        font.setBold(bold)
        item = self.addSimpleText(text, font)
        item.setBrush(QColor(self._colours.muted if muted else self._colours.text))
        item.setPos(at)

    def _box(self, column: int, row: float, text: str, *, current: bool, folded: bool) -> QRectF:
        c = self._colours
        rect = QRectF(_left(column), _TOP + row * _ROW, _WIDTH if column else _ROOT_WIDTH, _HEIGHT)
        outline = QPainterPath()
        outline.addRoundedRect(rect, 6, 6)
        pen = QPen(QColor(c.text if current else c.muted if folded else c.line), 1.2)
        pen.setStyle(Qt.PenStyle.DotLine if folded else Qt.PenStyle.SolidLine)
        fill = c.selection if current else c.base if folded else c.window
        self.addPath(outline, pen, QColor(fill)).setToolTip(tooltip(text))
        lines = _two_lines(text, QFontMetrics(self._font), int(rect.width()) - 12)
        for position, line in enumerate(lines):
            top = rect.center().y() + 15 * (position - len(lines) / 2)
            self._text(line, QPointF(rect.x() + 6, top), muted=folded)
        return rect

    def _link(self, start: QRectF, end: QRectF, paths: range) -> None:
        a, b = QPointF(start.right(), start.center().y()), QPointF(end.left(), end.center().y())
        curve = QPainterPath(a)
        curve.cubicTo(a + QPointF(_GAP * 0.6, 0), b - QPointF(_GAP * 0.6, 0), b)
        self.addPath(curve, QPen(QColor(self._colours.line), 1.4)).setZValue(-2)
        for path, pen in (
            (self._rated.best, self._best_pen),
            (self._rated.greedy, self._greedy_pen),
        ):
            if path in paths:
                self.addPath(curve, pen).setZValue(-1)

    def _draw(self, box: Box, parent: Spot | None) -> None:
        entry = box.entry
        if entry is None:
            assert parent
            branches = counted(box.branches, "more branch", "more branches")
            text = f"{branches}, {counted(box.paths, 'path')}"
            rect = self._box(box.depth, box.row, text, current=False, folded=True)
            self._link(parent.rect, rect, range(0))
            self.spots.append(Spot(rect, parent.entry, True))
            return
        paths = entry.path_range
        current = self._current is not None and self._current in paths
        text = (choice_text(entry) or branch_label(entry)) if parent else entry.run.text
        spot = Spot(
            self._box(box.depth, box.row, text, current=current, folded=False), entry, False
        )
        self.spots.append(spot)
        if parent:
            self._link(parent.rect, spot.rect, paths)
        for child in box.children:
            self._draw(child, spot)
        if not box.children:
            self._end(spot, box.row, paths[0])

    def _end(self, leaf: Spot, row: float, path: int) -> None:
        rated, entry = self._rated, leaf.entry
        text = values_text(rated.run.path(path).result_sets[entry.depth]) or entry.note or "–"
        rect = self._box(entry.depth + 1, row, text, current=path == self._current, folded=False)
        self._link(leaf.rect, rect, range(path, path + 1))
        self.spots.append(Spot(rect, entry, False))
        marks = " ★" * (path == rated.best) + " G" * (path == rated.greedy)
        at = QPointF(rect.right() + 6, rect.center().y() - 8)
        self._text(rating_text(rated.values[path]) + marks, at, bold=bool(marks))

    def save(self, path: Path) -> None:
        """As SVG or PNG, by the extension."""
        area, buffer = self.sceneRect(), QBuffer()
        buffer.open(QBuffer.OpenModeFlag.WriteOnly)
        target: QSvgGenerator | QImage
        if path.suffix.lower() == ".svg":
            target = QSvgGenerator()
            target.setOutputDevice(buffer)
            target.setSize(area.size().toSize())
            target.setViewBox(QRectF(QPointF(), area.size()))
        elif path.suffix.lower() == ".png":
            scale = min(_PNG_SCALE, _PNG_SIDE / max(area.width(), area.height()))
            target = QImage((area.size() * scale).toSize(), QImage.Format.Format_RGB32)
        else:
            raise AafError("a map's name must end in .svg or .png", file=path)
        with QPainter(target) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.fillRect(0, 0, target.width(), target.height(), QColor(self._colours.base))
            self.render(painter)
        if isinstance(target, QImage):
            target.save(buffer, "PNG")  # type: ignore[call-overload]
        write_bytes(path, bytes(buffer.data().data()))


def _left(column: int) -> float:
    return _ROOT_WIDTH + _GAP + (column - 1) * (_WIDTH + _GAP) if column else 0


def _two_lines(text: str, metrics: QFontMetrics, width: int) -> list[str]:
    words = text.split()[:60]
    fitting = 1
    while (
        fitting < len(words) and metrics.horizontalAdvance(" ".join(words[: fitting + 1])) <= width
    ):
        fitting += 1
    lines = (" ".join(words[:fitting]), " ".join(words[fitting:]))
    return [metrics.elidedText(line, Qt.TextElideMode.ElideRight, width) for line in lines if line]
