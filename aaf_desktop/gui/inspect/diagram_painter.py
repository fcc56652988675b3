"""Painting a diagram, on the screen or into a file."""

from __future__ import annotations

import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from PySide6.QtCore import QBuffer, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QImage, QPainter, QPainterPath, QPen
from PySide6.QtSvg import QSvgGenerator

from aaf_desktop.basics.errors import AafError
from aaf_desktop.files.outputs import marked_kind
from aaf_desktop.files.writing import write_bytes
from aaf_desktop.gui.inspect.diagram_layout import BoxLine, DiagramBox, DiagramLayout
from aaf_desktop.gui.inspect.judging import verdicts_colour
from aaf_desktop.gui.inspect.marked_text import paint_aside
from aaf_desktop.gui.parts.delegates import paint_bar
from aaf_desktop.gui.parts.table_view import LEFT, RIGHT
from aaf_desktop.gui.parts.theme import Colours
from aaf_desktop.trees.gold.judgments import Verdict
from aaf_desktop.views.tree.branches import Branch, Offer
from aaf_desktop.views.tree.path_lists import confidence_text
from aaf_desktop.views.tree.verdict_words import MARKS, verdicts_text

_SIGNATURE = "A hypothesis tree, drawn by AAF Desktop"
DIAGRAM = marked_kind("a diagram", rb"(?s)\A(\x89PNG|<\?xml).{,1000}AAF Desktop")
_PNG_SCALE, _PNG_SIDE = 2, 16_000
_RADIUS, _STRIPE = 6, 4


@dataclass(frozen=True)
class Highlight:
    """The selected path and branch, and the hypothesis that a key would judge."""

    path: int
    branch: Branch
    offer: Offer | None
    has_focus: bool


@dataclass(frozen=True)
class DiagramPainter:
    layout: DiagramLayout
    theme: Colours
    verdict: Callable[[Offer], Verdict | None]
    best_reachable: int | None
    annotation_text: Callable[[Offer], str]
    highlight: Highlight | None = None

    def paint(self, painter: QPainter, area: QRectF) -> None:
        """All that touches the area. The columns' titles stay at its top."""
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.fillRect(area, QColor(self.theme.base))
        boxes, rated = self.layout.boxes.values(), self.layout.tree.rated
        for box in sorted(boxes, key=lambda box: rated.best in box.branch.paths):
            self._edge(painter, box, area)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(self.theme.text))
        painter.drawEllipse(self.layout.root, 6, 6)
        for box in boxes:
            around = box.rect.adjusted(-10, -12, 10, 10)  # for its ring and its pills
            if (
                not box.branch.child_count
                and around.bottom() > area.top()
                and around.top() < area.bottom()
            ):
                self._rating(painter, box)
            if around.intersects(area):
                self._box(painter, box)
        for fold in self.layout.folds.values():
            text = f"{fold.parent.folded:,} more ›"
            highlight = self.highlight
            if highlight and highlight.has_focus and highlight.branch.parent == fold.parent.branch:
                text += "  (Enter)"
            rect = fold.rect.adjusted(2 * _STRIPE, 0, 0, 0)
            self._text(painter, rect, text, self.theme.accent, self.layout.lengths.small)
        self._titles(painter, area)

    def _text(
        self,
        painter: QPainter,
        rect: QRectF,
        text: str,
        colour: str | QColor,
        font: QFont,
        side: Qt.AlignmentFlag = LEFT,
    ) -> None:
        painter.setFont(font)
        painter.setPen(QColor(colour))
        fitted = painter.fontMetrics().elidedText(
            text, Qt.TextElideMode.ElideRight, int(rect.width())
        )
        painter.drawText(rect, side | Qt.TextFlag.TextSingleLine, fitted)

    def _titles(self, painter: QPainter, area: QRectF) -> None:
        columns, lengths, tree = self.layout.columns, self.layout.lengths, self.layout.tree
        band = QRectF(area.x(), area.y(), area.width(), lengths.header - 4)
        painter.fillRect(band, QColor(self.theme.base))
        for layer, left, width in zip(tree.run.layers, columns.lefts, columns.widths, strict=True):
            rect = QRectF(left, band.y() + 3, width, band.height() - 3)
            self._text(painter, rect, layer.title, self.theme.muted, lengths.font)
        width = 1.3 * lengths.ratings
        rect = QRectF(columns.width - width - 10, band.y() + 3, width, band.height() - 3)
        self._text(painter, rect, tree.rated.title, self.theme.muted, lengths.font, RIGHT)

    def _edge(self, painter: QPainter, box: DiagramBox, area: QRectF) -> None:
        above = self.layout.boxes.get(box.branch.parent)
        start = QPointF(above.rect.right(), above.rect.center().y()) if above else self.layout.root
        end = QPointF(box.rect.left(), box.rect.center().y())
        if max(start.y(), end.y()) < area.top() or min(start.y(), end.y()) > area.bottom():
            return
        curve, bend = QPainterPath(start), (start.x() + end.x()) / 2
        curve.cubicTo(QPointF(bend, start.y()), QPointF(bend, end.y()), end)
        rated, paths, theme = self.layout.tree.rated, box.branch.paths, self.theme
        if rated.best in paths:
            painter.strokePath(curve, QPen(QColor(theme.accent), 4))
        elif rated.greedy not in paths:
            is_selected = self.highlight and self.highlight.path in paths
            painter.strokePath(curve, QPen(QColor(theme.text if is_selected else theme.edge), 1.3))
        if rated.greedy in paths:
            colour = theme.base if rated.best in paths else theme.muted
            dashed = QPen(QColor(colour), 1.4 if rated.best in paths else 2)
            dashed.setCapStyle(Qt.PenCapStyle.FlatCap)
            dashed.setDashPattern([3, 2.5])
            painter.strokePath(curve, dashed)

    def _rating(self, painter: QPainter, box: DiagramBox) -> None:
        lengths, rated, theme = self.layout.lengths, self.layout.tree.rated, self.theme
        path, middle = box.branch.paths[0], box.rect.center().y()
        left = self.layout.columns.width - lengths.ratings
        if left - box.rect.right() > lengths.least_gap:
            dotted = QPen(QColor(theme.line), 1, Qt.PenStyle.DotLine)
            painter.setPen(dotted)
            painter.drawLine(QPointF(box.rect.right() + 6, middle), QPointF(left, middle))
        rating = float(rated.values[path])
        is_chosen = path == rated.best and math.isfinite(rating)
        roles = ["chosen"] if is_chosen else []
        if path == rated.greedy:
            roles.append("greedy")
        if path == self.best_reachable and not roles:
            roles.append("best reachable")
        text = self.layout.tree.rating_text(box.branch)
        top = middle - (lengths.line if roles else lengths.line / 2)
        rect = QRectF(left, top, lengths.ratings - 10, lengths.line)
        colour = theme.text if math.isfinite(rating) else theme.muted
        font = lengths.bold if roles else lengths.font
        self._text(painter, rect, f"★ {text}" if is_chosen else text, colour, font, RIGHT)
        rect.translate(0, lengths.line)
        colour = theme.accent if is_chosen else theme.muted
        self._text(painter, rect, ", ".join(roles), colour, lengths.small, RIGHT)

    def _box(self, painter: QPainter, box: DiagramBox) -> None:
        theme, highlight = self.theme, self.highlight
        verdicts = [self.verdict(offer) for offer in box.branch.taken]
        outline = QPainterPath()
        outline.addRoundedRect(box.rect, _RADIUS, _RADIUS)
        painter.fillPath(outline, QColor(theme.base))
        if verdicts and all(verdict and verdict > 0 for verdict in verdicts):
            tint = QColor(theme.good)
            tint.setAlphaF(0.08)
            painter.fillPath(outline, tint)
        is_selected = highlight is not None and highlight.branch == box.branch
        wanted = highlight.offer.key if highlight and is_selected and highlight.offer else None
        for line in box.content.lines:
            self._line(painter, box, line, outline, bool(line.offer and line.offer.key == wanted))
        is_chosen = self.layout.tree.rated.best in box.branch.paths
        border = QPen(QColor(theme.accent), 2) if is_chosen else QPen(QColor(theme.edge), 1)
        painter.strokePath(outline, border)
        if highlight and is_selected:
            ring = QPainterPath()
            ring.addRoundedRect(box.rect.adjusted(-3, -3, 3, 3), _RADIUS + 3, _RADIUS + 3)
            colour = theme.text if highlight.has_focus else theme.edge
            painter.strokePath(ring, QPen(QColor(colour), 1.2))
        wrong = sum(1 for verdict in verdicts if verdict and verdict < 0)
        if 0 < wrong < len(verdicts):
            self._pill(painter, box, verdicts_text(verdicts), theme.bad, on_the_right=True)
        if annotations := " ".join(filter(None, map(self.annotation_text, box.offers))):
            self._pill(painter, box, annotations, theme.muted, on_the_right=False)

    def _line(
        self, painter: QPainter, box: DiagramBox, line: BoxLine, outline: QPainterPath, lit: bool
    ) -> None:
        theme, lengths, rect = self.theme, self.layout.lengths, box.line_rect(line)
        band = QRectF(rect)
        if line is box.content.lines[0]:
            band.setTop(box.rect.top())
        if line is box.content.lines[-1]:
            band.setBottom(box.rect.bottom())
        if lit:
            _fill_within(painter, outline, band, QColor(theme.selection))
        gutter = lengths.gutter(box.branch)
        first = QRectF(rect.x(), rect.y(), rect.width() - lengths.pad - 3, lengths.line)
        if verdict := line.offer and self.verdict(line.offer):
            colour = verdicts_colour([verdict], theme)
            band.setWidth(_STRIPE + 1)
            _fill_within(painter, outline, band, colour)
            mark = QRectF(rect.x() + _STRIPE, rect.y(), gutter - _STRIPE, lengths.line)
            centred = Qt.AlignmentFlag.AlignCenter
            self._text(painter, mark, MARKS[verdict], colour, lengths.font, centred)
        painter.setPen(QColor(theme.text if line.offer else theme.muted))
        line.text.paint(painter, QPointF(rect.x() + gutter, rect.y()), theme)
        if line.offer and len(box.content.lines) == line.text.lines == 1:
            rest = first.adjusted(gutter + line.text.width, 0, 0, 0)
            paint_aside(painter, rest, line.offer.aside, lengths.font, theme.muted)
        if line.offer is None or line.offer.strength is None:
            return
        if box.content.has_bar:
            first.moveBottom(box.rect.bottom() - 1)
            width = rect.width() - gutter - lengths.numbers([line.offer]) - lengths.pad
            track = QRectF(rect.x() + gutter, first.center().y() - 2, width, 4)
            paint_bar(painter, track, line.offer.strength, theme)
        number = confidence_text(line.offer.confidence)
        self._text(painter, first, number, theme.muted, lengths.small, RIGHT)

    def _pill(
        self, painter: QPainter, box: DiagramBox, text: str, colour: str, *, on_the_right: bool
    ) -> None:
        """On the box's upper edge, so that judging moves nothing."""
        small = self.layout.lengths.small
        painter.setFont(small)
        metrics = painter.fontMetrics()
        width, height = (
            min(metrics.horizontalAdvance(text) + 12, box.rect.width() - 16),
            metrics.height(),
        )
        left = box.rect.right() - width - 8 if on_the_right else box.rect.left() + 8
        rect = QRectF(left, box.rect.top() - height + 4, width, height)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(colour))
        painter.drawRoundedRect(rect, height / 2, height / 2)
        self._text(painter, rect, text, self.theme.base, small, Qt.AlignmentFlag.AlignCenter)

    def save(self, path: Path) -> None:
        """As SVG or PNG, by the extension."""
        draw = {".svg": self._svg, ".png": self._png}.get(path.suffix.lower())
        if draw is None:
            raise AafError("a diagram's name must end in .svg or .png", file=path)
        buffer = QBuffer()
        buffer.open(QBuffer.OpenModeFlag.WriteOnly)
        write_bytes(path, draw(QRectF(QPointF(), self.layout.size).adjusted(0, 0, 0, 8), buffer))

    def _svg(self, area: QRectF, buffer: QBuffer) -> bytes:
        drawing = QSvgGenerator()
        drawing.setOutputDevice(buffer)
        drawing.setTitle(_SIGNATURE)
        drawing.setResolution(QImage(1, 1, QImage.Format.Format_RGB32).logicalDpiY())
        drawing.setSize(area.size().toSize())
        drawing.setViewBox(area)
        with QPainter(drawing) as painter:
            self.paint(painter, area)
        return re.sub(rb'(font-family="[^"]*)', rb"\1, sans-serif", bytes(buffer.data().data()))

    def _png(self, area: QRectF, buffer: QBuffer) -> bytes:
        scale = min(_PNG_SCALE, _PNG_SIDE / max(area.width(), area.height()))
        image = QImage((area.size() * scale).toSize(), QImage.Format.Format_RGB32)
        image.fill(QColor(self.theme.base))
        image.setText("Title", _SIGNATURE)
        with QPainter(image) as painter:
            painter.scale(scale, scale)
            self.paint(painter, area)
        image.save(buffer, "PNG")  # type: ignore[call-overload]
        return bytes(buffer.data().data())


def _fill_within(painter: QPainter, outline: QPainterPath, rect: QRectF, colour: QColor) -> None:
    """Not by clipping, which SVG files lose."""
    part = QPainterPath()
    part.addRect(rect)
    painter.fillPath(outline.intersected(part), colour)
