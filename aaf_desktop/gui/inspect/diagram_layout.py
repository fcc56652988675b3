"""Where everything in the diagram stands: columns, boxes, their lines, and the folds."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from PySide6.QtCore import QPointF, QRectF, QSizeF
from PySide6.QtGui import QFont, QFontInfo, QFontMetricsF

from aaf_desktop.gui.inspect.marked_text import TextBlock, line_height, shared_out
from aaf_desktop.views.tree.branch_order import RatedTree
from aaf_desktop.views.tree.branches import Branch, Offer
from aaf_desktop.views.tree.folding import Folding, PlacedBranch, Spacing, filling_paths
from aaf_desktop.views.tree.marking import MarkedText
from aaf_desktop.views.tree.path_lists import confidence_text

MOST_OFFERS = 12  # in one box; the table lists the rest
_SAMPLED_PATHS = 12  # whose values decide the columns' widths


class DiagramLengths:
    """All lengths follow the font, so that the diagram grows with the user's text size."""

    def __init__(self, font: QFont, judged_layers: set[int]) -> None:
        found = QFontInfo(font)  # an exported drawing must name a real font, not an alias
        font = QFont(font)
        font.setFamily(found.family())
        self.font, self.small, self.bold = font, QFont(font), QFont(font)
        self.small.setPointSizeF(found.pointSizeF() * 0.88)
        self.bold.setWeight(QFont.Weight.DemiBold)
        self.advance = QFontMetricsF(font).horizontalAdvance
        self.line = line = line_height(font)
        self.pad = round(line * 0.25)
        self.header = line + 10
        self.root = 1.2 * line
        self.judged_layers = judged_layers
        self.ratings = QFontMetricsF(self.small).horizontalAdvance("chosen, greedy") + 1.3 * line
        self.least_box, self.least_gap, self.widest_gap = 8 * line, 2 * line, 5 * line

    def width_around(self, boxes: Sequence[float]) -> float:
        """That of a diagram with such columns, set as closely as they may be."""
        return self.root + sum(boxes) + len(boxes) * self.least_gap + self.ratings

    def numbers(self, offers: Sequence[Offer]) -> float:
        """The room for these hypotheses' confidences."""
        texts = [confidence_text(o.confidence) for o in offers if o.strength is not None]
        return (
            max(map(QFontMetricsF(self.small).horizontalAdvance, texts), default=0) + 3 * self.pad
        )

    def gutter(self, branch: Branch) -> float:
        """The room left of the text, where a layer with gold has its marks."""
        is_judged = branch.source.depth in self.judged_layers
        return 2 * self.pad + (self.advance("(✓)") + 5 if is_judged else self.pad)

    def margins(self, branch: Branch) -> float:
        """What a box needs beside its text."""
        several = len(branch.taken) > 1
        return self.gutter(branch) + (
            self.numbers(branch.taken[:MOST_OFFERS]) if several else self.pad
        )


def wanted_widths(tree: RatedTree, lengths: DiagramLengths) -> list[float]:
    """Per layer, the width at which the best paths' values need one line each."""
    widths: list[float] = [lengths.least_box] * len(tree.run.layers)
    for path in [tree.rated.greedy, *tree.rated.order[:_SAMPLED_PATHS].tolist()]:
        for depth, branch in enumerate(tree.branches(path)):
            labels = tree.labels(branch)[:MOST_OFFERS]
            text = max((lengths.advance(label.text[:150]) for label in labels), default=0)
            widths[depth] = max(widths[depth], text + lengths.margins(branch) + 4)
    return widths


def comfortable_width(tree: RatedTree, lengths: DiagramLengths) -> float:
    """Below it, short values would have to be broken. Long ones are, at any width."""
    widths = wanted_widths(tree, lengths)
    return lengths.width_around([min(width, 16 * lengths.line) for width in widths])


@dataclass(frozen=True)
class BoxLine:
    """One hypothesis in a box, or without an `offer` a remark. `top` counts from the box's."""

    offer: Offer | None
    text: TextBlock
    top: float


@dataclass(frozen=True)
class BoxContent:
    """A box with one hypothesis `has_bar` for its confidence; with several, each has a number."""

    lines: list[BoxLine]
    height: float
    has_bar: bool


@dataclass(frozen=True)
class DiagramBox:
    branch: Branch
    rect: QRectF
    content: BoxContent

    def line_rect(self, line: BoxLine) -> QRectF:
        return QRectF(self.rect.x(), self.rect.y() + line.top, self.rect.width(), line.text.height)

    @property
    def offers(self) -> list[Offer]:
        return [line.offer for line in self.content.lines if line.offer]


@dataclass(frozen=True)
class DiagramFold:
    """The line that stands for the folded children of `parent`."""

    parent: PlacedBranch
    rect: QRectF


class DiagramColumns:
    """The columns for one width, and the contents of boxes in them."""

    def __init__(self, tree: RatedTree, lengths: DiagramLengths, width: float) -> None:
        self.tree, self.lengths = tree, lengths
        layers = len(tree.run.layers)
        self.width = max(width, lengths.width_around([lengths.least_box] * layers))
        room = self.width - lengths.root - lengths.ratings
        wanted = wanted_widths(tree, lengths)
        gap = min(max((room - sum(wanted)) / layers, lengths.least_gap), lengths.widest_gap)
        self.widths = shared_out(wanted, room - layers * gap)
        self.lefts = [
            lengths.root + (depth + 1) * gap + sum(self.widths[:depth]) for depth in range(layers)
        ]
        self._contents: dict[Branch, BoxContent] = {}

    def content(self, branch: Branch) -> BoxContent:
        if branch not in self._contents:
            self._contents[branch] = self._content(branch)
        return self._contents[branch]

    def spacing(self, wider: float = 0) -> Spacing:
        gap = 0.6 * self.lengths.line + wider
        return Spacing(lambda branch: self.content(branch).height, gap, self.lengths.line)

    def _content(self, branch: Branch) -> BoxContent:
        lengths, labels = self.lengths, self.tree.labels(branch)
        entries: list[tuple[Offer | None, MarkedText]] = [*zip(branch.taken, labels, strict=True)]
        if len(entries) > MOST_OFFERS:
            marked_first = sorted(range(len(labels)), key=lambda n: not labels[n].marks)
            entries = [entries[n] for n in sorted(marked_first[: MOST_OFFERS - 1])]
            entries.append((None, MarkedText(f"and {len(labels) - len(entries):,} more")))
        width = self.widths[branch.source.depth] - lengths.margins(branch)
        lines, top = [], float(lengths.pad)
        for offer, text in entries or [(None, MarkedText(branch.placeholder))]:
            block = TextBlock(text, lengths.font, width, 2 if len(labels) > 1 else 3)
            lines.append(BoxLine(offer, block, top))
            top += block.height
        has_bar = len(labels) == 1 and branch.taken[0].strength is not None
        return BoxContent(lines, top + (lengths.line if has_bar else lengths.pad), has_bar)

    def filling(self, pinned: list[int], height: float) -> list[int]:
        return filling_paths(self.tree, self.spacing(), pinned, height - self.lengths.header)


class DiagramLayout:
    """These paths, spread over the height where they leave some of it free."""

    def __init__(self, columns: DiagramColumns, paths: Iterable[int], height: float) -> None:
        self.columns, self.tree, self.lengths = columns, columns.tree, columns.lengths
        shown, header = set(paths), self.lengths.header
        spare = height - header - Folding(self.tree, columns.spacing(), shown).height
        wider = min(max(spare / len(shown), 0), 1.5 * self.lengths.line)
        folding = Folding(self.tree, columns.spacing(wider), shown)
        top = header + max(0, (height - header - folding.height) / 3)
        root = folding.place(top)
        self.size = QSizeF(columns.width, top + folding.height)
        self.root = QPointF(self.lengths.root, root.middle)
        self.boxes: dict[Branch, DiagramBox] = {}
        self.folds: dict[Branch, DiagramFold] = {}
        for placed in root.walk():
            if not placed.branch.is_root:
                self.boxes[placed.branch] = self._box(placed)
            if placed.folded:
                last = placed.children[-1]
                below = last.middle + columns.content(last.branch).height / 2 + 2
                rect = self._in_column(last, below, self.lengths.line)
                self.folds[placed.branch] = DiagramFold(placed, rect)

    def _in_column(self, placed: PlacedBranch, top: float, height: float) -> QRectF:
        depth, columns = placed.branch.source.depth, self.columns
        return QRectF(round(columns.lefts[depth]), round(top), round(columns.widths[depth]), height)

    def _box(self, placed: PlacedBranch) -> DiagramBox:
        content = self.columns.content(placed.branch)
        rect = self._in_column(placed, placed.middle - content.height / 2, content.height)
        return DiagramBox(placed.branch, rect, content)

    def column(self, depth: int) -> list[DiagramBox]:
        """From the top down."""
        return [box for box in self.boxes.values() if box.branch.source.depth == depth]
