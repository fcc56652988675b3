"""The Paths tab: all paths in order, with each layer's result, share and F1."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QModelIndex, Qt
from PySide6.QtGui import QResizeEvent, QShowEvent
from PySide6.QtWidgets import QWidget

from aaf_desktop.basics.progress import Progress
from aaf_desktop.basics.ragged import Floats, Ints
from aaf_desktop.basics.words import counted, shorten
from aaf_desktop.gui.inspect.marked_text import (
    ASIDE,
    MARKED,
    MarkedCell,
    line_height,
    lines_needed,
    shared_out,
)
from aaf_desktop.gui.parts.table_view import LEFT, RIGHT, ROOT, Index, Role, RowsView
from aaf_desktop.gui.parts.widgets import Hinted, column, label, tooltip
from aaf_desktop.gui.workspace import Workspace
from aaf_desktop.measuring.gaps import recall_is_unknown
from aaf_desktop.measuring.layer_scores import score_layers
from aaf_desktop.trees.dataset import dataset_of
from aaf_desktop.trees.gold.judgments import Judgments, Verdicts, key_of, verdict_of
from aaf_desktop.trees.run import Run
from aaf_desktop.trees.sets import Sets
from aaf_desktop.views.tree.branch_order import RatedTree, prepared_tree
from aaf_desktop.views.tree.marking import MarkedText, joined
from aaf_desktop.views.tree.path_lists import rating_text
from aaf_desktop.views.tree.rated_run import RatedRun, path_marks
from aaf_desktop.views.tree.value_search import SearchHits
from aaf_desktop.views.tree.verdict_words import MARKS

RANK = 0
_SAMPLED_ROWS = 12
_RESULT_WIDTH, _NUMBER_WIDTH = 8, 3.5  # in lines of text


@dataclass(frozen=True)
class PathColumn:
    """Numbers per path, or without them the result of the layer at `depth`."""

    title: str
    meaning: str
    numbers: Floats | Ints | None = None
    depth: int = 0
    is_share: bool = False


@dataclass(frozen=True)
class PathListing:
    """`paths` are the rows, and `rows` the reverse: -1 for a path that is filtered out."""

    tree: RatedTree
    verdicts: Verdicts
    columns: Sequence[PathColumn]
    paths: Ints
    rows: Ints

    @property
    def rated(self) -> RatedRun:
        return self.tree.rated


def _columns(rated: RatedRun, verdicts: Verdicts, mapping: str) -> list[PathColumn]:
    columns = [
        PathColumn("Rank", "The position under the current rating.", rated.ranks + 1),
        PathColumn("Rating", rated.rating.description, rated.values),
    ]
    # Where each step is one hypothesis, its mark says all that an F1 would.
    # There is no mapping where the gold is from a study too short to give an F1.
    has_f1 = verdicts and mapping and rated.run.tree.holds_several()
    gold = dataset_of([rated.run], Judgments({key_of(rated.run): verdicts}))
    scores = score_layers(rated.run, gold, mapping) if has_f1 else []
    for depth, layer in enumerate(rated.run.layers):
        columns.append(PathColumn(layer.title, f"The path's result in {layer.title}.", None, depth))
        if len(rated.shares) > 1:
            meaning = f"What {layer.title} contributes to the rating."
            columns.append(PathColumn("Share", meaning, rated.shares[depth], is_share=True))
        if scores:
            columns.append(
                PathColumn(
                    "F1, %", f"The F1 of {layer.title} against gold.", 100 * scores[depth].f1
                )
            )
    return columns


def _listing(
    rated: RatedRun,
    gold: tuple[Verdicts, str],
    known: PathListing | None,
    found: SearchHits | None,
    sort: tuple[int, bool],
    *,
    progress: Progress,
) -> PathListing:
    columns = known.columns if known else _columns(rated, *gold)
    tree = known.tree if known else prepared_tree(rated, progress=progress)
    progress("Sorting")
    paths = rated.order
    if found is not None and found.run is rated.run:
        paths = paths[found.paths[paths]]
    position, descending = sort
    if position != RANK or descending:
        by = columns[position if position < len(columns) else RANK]
        keys = _alphabetical(rated.run, by.depth) if by.numbers is None else by.numbers
        paths = paths[np.argsort(-keys[paths] if descending else keys[paths], kind="stable")]
    rows = np.full(len(rated.order), -1, np.int32)
    rows[paths] = np.arange(len(paths))
    return PathListing(tree, gold[0], columns, paths, rows)


def _alphabetical(run: Run, depth: int) -> Floats:
    """The place of each path's first value in the alphabet."""

    def first(sets: Sets) -> Floats:
        values, value_of_label = sets.values
        places = np.argsort(np.argsort([value.casefold() for value in values]))
        keys = np.full(len(sets), np.nan)
        filled = sets.entry_sizes > 0
        keys[filled] = places[value_of_label[sets.label[sets.entry_offsets[:-1][filled]]]]
        return keys

    return run.per_path(depth, first)


class PathsModel(QAbstractTableModel):
    def __init__(self) -> None:
        super().__init__()
        self.listing: PathListing | None = None
        self._results = lru_cache(256)(self._result_texts)

    def show_listing(self, listing: PathListing | None) -> None:
        self.beginResetModel()
        self.listing = listing
        self._results.cache_clear()
        self.endResetModel()

    def _result_texts(self, number: int) -> list[MarkedText]:
        """One for each layer."""
        assert self.listing
        texts = []
        for branch in self.listing.tree.branches(number):
            parts = self.listing.tree.labels(branch)
            if len(parts) == 1:  # for several, there is the F1
                verdict = verdict_of(self.listing.verdicts, branch.taken[0].subject)
                parts = [joined([MarkedText(MARKS[verdict]), *parts], " ")] if verdict else parts
            texts.append(joined(parts, " · ") if parts else MarkedText(branch.placeholder))
        return texts + [MarkedText("–")] * (len(self.listing.tree.run.layers) - len(texts))

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self.listing.paths) if self.listing and not parent.isValid() else 0

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(self.listing.columns) if self.listing and not parent.isValid() else 0

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if orientation != Qt.Orientation.Horizontal or not 0 <= section < self.columnCount():
            return None
        assert self.listing
        shown = self.listing.columns[section]
        if role == Role.TextAlignmentRole:
            return LEFT if shown.numbers is None else RIGHT
        if role == Role.ToolTipRole:
            return tooltip(shown.meaning)
        return shown.title if role == Role.DisplayRole else None

    def data(self, index: Index, role: int = 0) -> Any:
        if role not in _ROLES or self.listing is None or not index.isValid():
            return None
        shown = self.listing.columns[index.column()]
        if role == Role.TextAlignmentRole:
            return LEFT if shown.numbers is None else RIGHT
        path = int(self.listing.paths[index.row()])
        if shown.numbers is None:
            result = self._results(path)[shown.depth]
            if role == ASIDE:
                branches = self.listing.tree.branches(path)[shown.depth : shown.depth + 1]
                return "".join(b.taken[0].aside for b in branches if len(b.taken) == 1)
            if role == MARKED:
                return result
            return result.text if role == Role.DisplayRole else tooltip(shorten(result.text, 1500))
        number = shown.numbers[path]
        if role != Role.DisplayRole:
            return None
        if index.column() == RANK:
            return " ".join([*path_marks(self.listing.rated, range(path, path + 1)), f"{number:,}"])
        if index.column() == RANK + 1 and math.isinf(number):
            return self.listing.tree.rating_text(self.listing.tree.branches(path)[-1])
        if math.isnan(number):
            return "–"
        return rating_text(number) if index.column() == RANK + 1 else f"{number:.1f}"


_ROLES = {int(Role.DisplayRole), int(Role.ToolTipRole), int(Role.TextAlignmentRole), MARKED, ASIDE}


class PathsTab(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._found: SearchHits | None = None
        self._known: PathListing | None = None
        self._stale = True
        self.rows = PathsModel()
        self.table = RowsView("Paths")
        self.table.setModel(self.rows)
        self._values = MarkedCell(self.table)
        self.caption = label(role="muted")
        self._box = Hinted(self.table)
        self.setLayout(column(self._box, self.caption, grow=self._box))
        self.setFocusProxy(self.table)
        header = self.table.horizontalHeader()
        header.setSortIndicatorShown(True)
        header.setSortIndicator(RANK, Qt.SortOrder.AscendingOrder)
        header.sortIndicatorChanged.connect(self._refresh)
        self.table.selectionModel().currentRowChanged.connect(self._select)
        self.table.activated.connect(self._jump)
        for signal in (
            workspace.rated_changed,
            workspace.judgments_changed,
            workspace.choice_changed,
        ):
            signal.connect(self._recompute)
        workspace.position_changed.connect(self._follow)

    def show_found(self, found: SearchHits | None) -> None:
        self._found = found
        self._refresh()

    def showEvent(self, event: QShowEvent) -> None:
        if self._stale:
            self._refresh()

    def resizeEvent(self, event: QResizeEvent) -> None:
        if self.rows.listing:
            self._fit_columns(self.rows.listing)

    def _recompute(self) -> None:
        self._known = None
        self._refresh()

    def _refresh(self) -> None:
        workspace, header = self._workspace, self.table.horizontalHeader()
        self._stale = not self.isVisible()
        workspace.jobs.cancel("paths")
        if workspace.rated is None or self._stale:
            self.rows.show_listing(None)
            self._box.show_hint("Ranking the paths…")
            return
        descending = header.sortIndicatorOrder() == Qt.SortOrder.DescendingOrder
        sort = (header.sortIndicatorSection(), descending)
        dataset = workspace.dataset
        coverage = dataset.judgments.coverage if dataset else None
        withholds_f1 = (
            dataset and coverage and (coverage.asked != "results" or recall_is_unknown(dataset))
        )
        gold = (workspace.verdicts, "" if withholds_f1 else workspace.choice.mapping)
        work = partial(_listing, workspace.rated, gold, self._known, self._found, sort)
        workspace.jobs.start("Ranking the paths", work, self._show, key="paths")

    def _show(self, listing: PathListing) -> None:
        before = self.rows.listing
        self._known = listing
        self.rows.show_listing(listing)
        if before is None or before.columns is not listing.columns:
            self._fit_columns(listing)
        rating, total = listing.rated.rating, len(listing.rows)
        shown = counted(total, "path")
        if self._found is not None:
            shown = f'{len(listing.paths):,} of {shown} have "{self._found.query}" in their result'
        self._follow(scroll=before is None)  # first, or the focus would pick the top row
        self._box.show_hint("" if len(listing.paths) else f"{shown}.")
        self.caption.setText(
            f"{shown}. ★ chosen, G greedy; Enter shows a path in the tree. "
            f"{rating.name}: {rating.description}"
        )

    def _fit_columns(self, listing: PathListing) -> None:
        """Numbers get the room they need, and the results share the rest, in up to two lines."""
        advance, table = self.fontMetrics().horizontalAdvance, self.table
        first = range(min(self.rows.rowCount(), _SAMPLED_ROWS))
        results: dict[int, list[MarkedText]] = {}
        room = self.width() - 20
        # Where not all fits, the results matter more than what each adds to the rating.
        needed = sum(
            _RESULT_WIDTH if shown.numbers is None else _NUMBER_WIDTH for shown in listing.columns
        )
        is_narrow = room < needed * self.fontMetrics().height()
        for position, shown in enumerate(listing.columns):
            table.setColumnHidden(position, is_narrow and shown.is_share)
            if table.isColumnHidden(position):
                continue
            if shown.numbers is None:
                table.setItemDelegateForColumn(position, self._values)
                results[position] = [self.rows.index(n, position).data(MARKED) for n in first]
                continue
            table.setItemDelegateForColumn(position, table.itemDelegate())
            width = max(table.sizeHintForColumn(position), advance(shown.title) + 22)
            if position == RANK:
                width = advance(f"★ G {len(listing.rows):,}") + 28
            elif position == RANK + 1 and listing.tree.has_unrated_paths:
                width = max(width, advance("not expanded") + 22)
            table.setColumnWidth(position, width)
            room -= width
        wanted = [
            max((advance(result.text[:150]) for result in own), default=0) + 20.0
            for own in results.values()
        ]
        lines = 1
        for (position, own), share in zip(results.items(), shared_out(wanted, room), strict=True):
            width = max(int(share), advance(listing.columns[position].title) + 22, 100)
            table.setColumnWidth(position, width)
            lines = max(lines, lines_needed(own, self.font(), width - 12, 2))
        table.verticalHeader().setDefaultSectionSize(lines * line_height(self.font()) + 8)

    def _follow(self, *, scroll: bool = True) -> None:
        listing, path = self.rows.listing, self._workspace.path
        if listing and listing.rated is self._workspace.rated and path is not None:
            self.table.setAutoScroll(scroll)
            self.table.selectRow(int(listing.rows[path]))
            self.table.setAutoScroll(True)

    def _select(self, index: QModelIndex) -> None:
        listing = self.rows.listing
        if listing and index.isValid() and listing.paths[index.row()] != self._workspace.path:
            self._workspace.select_path(int(listing.paths[index.row()]))

    def _jump(self, index: QModelIndex) -> None:
        if self.rows.listing and self._workspace.position is not None:
            number = int(self.rows.listing.paths[index.row()])
            self._workspace.show_path(self._workspace.position, number)
