"""The cards that count: confusions, groups, and the user's tags."""

from __future__ import annotations

import math
from collections.abc import Callable
from pathlib import Path

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QShortcut
from PySide6.QtWidgets import QComboBox, QFrame, QPushButton, QWidget

from aaf_desktop.basics.ragged import Flags
from aaf_desktop.basics.result_table import Cell, Table
from aaf_desktop.basics.words import shorten
from aaf_desktop.files.outputs import table_kind
from aaf_desktop.files.tables.table_files import write_table
from aaf_desktop.gui.errors.counts_table import CountsTable
from aaf_desktop.gui.errors.dialogs import ask_new_name
from aaf_desktop.gui.judgment_edits import TAG_KEYS, annotate
from aaf_desktop.gui.parts.dialogs import TABLE_FILTERS, choose_target
from aaf_desktop.gui.parts.widgets import Hinted, button, column, label, row
from aaf_desktop.gui.workspace import Workspace
from aaf_desktop.views.annotating import move_tag_up, rename_tag
from aaf_desktop.views.error_analysis import GROUPS_TITLE, ErrorAnalysis
from aaf_desktop.views.error_summary import CONFUSIONS_TITLE
from aaf_desktop.window_state.text_filters import (
    TextFilter,
    tag_lists,
    texts_in_group,
    texts_with_confusion,
)

_UNTAGGED = "Errors without a tag"
_TAGS_TITLE = "Your tags"


def link(text: str, pressed: Callable[[], object]) -> QPushButton:
    made = button(text, pressed)
    made.setProperty("role", "link")
    return made


class _CountsCard(QFrame):
    def __init__(self, workspace: Workspace, table: CountsTable, *controls: QWidget) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self._workspace, self.table, self.note = workspace, table, label(role="muted")
        title = table.accessibleName()
        self.save = link("Save…", self._ask_where)
        self.save.setAccessibleName(f"Save the table “{title}”")
        self._box = Hinted(table)
        top = row(label(title, "strong", wrap=False), None, *controls, self.save)
        top.setSpacing(2)
        layout = column(top, self._box, self.note, grow=self._box)
        layout.setContentsMargins(12, 6, 12, 8)
        layout.setSpacing(2)
        self.setLayout(layout)

    def _show_note(self, note: str) -> None:
        self.note.setText(note)
        self.note.setVisible(bool(note))

    def _lists(self, texts_of: Callable[[int], TextFilter]) -> None:
        self.table.row_activated.connect(
            lambda number: self._workspace.filter_requested.emit(texts_of(number))
        )

    def _ask_where(self) -> None:
        table, workspace = self.table.rows.table, self._workspace

        def save(path: Path) -> None:
            workspace.jobs.start(
                f"Saving {path.name}",
                lambda progress: write_table(path, table.columns, table.rows),
                lambda _: workspace.said.emit(f"Saved {path}"),
            )

        choose_target(
            self,
            "Save the table",
            f"{table.name}.csv",
            save,
            TABLE_FILTERS,
            kind=table_kind(f"a table of {table.name}", table.columns),
            inputs=workspace.data.files if workspace.data else [],
        )


class ConfusionsCard(_CountsCard):
    _analysis: ErrorAnalysis

    def __init__(self, workspace: Workspace) -> None:
        table = CountsTable(CONFUSIONS_TITLE, workspace.jobs, words=(0, 1), last=2)
        super().__init__(workspace, table)
        table.setTextElideMode(Qt.TextElideMode.ElideMiddle)  # long values often begin alike
        self._show_note("")
        self._lists(lambda number: texts_with_confusion(self._analysis.confusions, number))

    def show_analysis(self, analysis: ErrorAnalysis) -> None:
        self._analysis, pairs = analysis, analysis.confusions.pairs
        self.table.show_counts(analysis.confusions_table, lambda n: (pairs[n][2] / pairs[0][2],))
        self._box.show_hint("" if pairs else "Nothing is mistaken.")


class GroupsCard(_CountsCard):
    _analysis: ErrorAnalysis

    def __init__(self, workspace: Workspace) -> None:
        self.by = QComboBox(minimumContentsLength=9)
        self.by.setSizeAdjustPolicy(
            QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
        )
        self.by.setAccessibleName("Group the errors by")
        table = CountsTable(GROUPS_TITLE, workspace.jobs, words=(0,), last=4)
        super().__init__(workspace, table, self.by)
        self._lists(lambda number: texts_in_group(self._analysis.groups, number))

    def show_analysis(self, analysis: ErrorAnalysis) -> None:
        self._analysis, groups = analysis, analysis.groups
        self.by.clear()
        for name in analysis.choices:
            self.by.addItem(f"by {shorten(name, 30)}", name)
        self.by.setCurrentIndex(self.by.findData(groups.column.name))
        estimates = [group.estimate for group in (groups.whole, *groups.groups)]
        ends = [end for x in estimates if not math.isnan(x.low) for end in (x.low, x.high)]
        least, span = min(ends, default=0), max(ends, default=0) - min(ends, default=0)

        def drawn(number: int) -> tuple[float, ...]:
            figure, low, high = estimates[number][:3]
            if math.isnan(low) or not span:
                return ()
            return tuple((x - least) / span for x in (low, high, figure))

        self.table.show_counts(analysis.groups_table, drawn)
        self._show_note(analysis.groups_table.note)


class TagsCard(_CountsCard):
    def __init__(self, workspace: Workspace) -> None:
        table = CountsTable(_TAGS_TITLE, workspace.jobs, words=(1,), last=2)
        self._editors = [
            link("Rename…", self._rename),
            link("Move up", self._move_up),
            link("Delete", self._delete),
        ]
        super().__init__(workspace, table, *self._editors)
        self._editors[0].setToolTip("Another tag's name merges the two (F2)")
        self._editors[1].setToolTip("The first five tags have keys")
        self._names: list[str] = []
        self._texts: list[TextFilter] = []
        self._lists(lambda number: self._texts[number])
        for key, act in ((Qt.Key.Key_F2, self._rename), (Qt.Key.Key_Delete, self._delete)):
            QShortcut(key, table, act).setContext(Qt.ShortcutContext.WidgetShortcut)
        table.selectionModel().currentRowChanged.connect(self._enable_editors)
        self._show_note("T  a new tag      N  a note      E  edit the reference")

    def show_tags(self, is_wrong: Flags | None) -> int:
        """Returns how many of the wrong results have a tag."""
        variant = self._workspace.variant
        lists = tag_lists(variant.dataset) if variant else {}
        self._names, self._texts = list(lists), list(lists.values())
        keys = dict(zip(lists, TAG_KEYS, strict=False))
        rows: list[list[Cell]] = [[keys.get(x, ""), x, len(lists[x].rows)] for x in lists]
        tagged_errors = 0
        if is_wrong is not None and lists:
            untagged = is_wrong.copy()
            untagged[np.concatenate([texts.rows for texts in self._texts])] = False
            self._texts.append(TextFilter(_UNTAGGED, np.flatnonzero(untagged), facet="untagged"))
            rows.append(["", _UNTAGGED, len(self._texts[-1].rows)])
            tagged_errors = int(is_wrong.sum()) - len(self._texts[-1].rows)
        counts = [len(texts.rows) for texts in lists.values()]
        shares = [count / max(*counts, 1) for count in counts] + [0.0]
        table = Table("tags", _TAGS_TITLE, ["Key", "Tag", "Texts"], rows)
        self.table.show_counts(table, lambda number: (shares[number],))
        self._box.show_hint(
            ""
            if lists
            else "Press T to tag the current text. From then on, one key sets that "
            "tag, and Down brings the next text."
        )
        if lists and self.table.current_row() is None:
            self.table.setCurrentIndex(self.table.rows.index(0, 0))
        for made in (*self._editors, self.save):
            made.setVisible(bool(lists))
        self._enable_editors()
        return tagged_errors

    @property
    def _current(self) -> str | None:
        number = self.table.current_row()
        return self._names[number] if number is not None and number < len(self._names) else None

    def _enable_editors(self) -> None:
        for made in self._editors:
            made.setEnabled(self._current is not None)

    def _rename(self) -> None:
        if name := self._current:
            ask_new_name(self, self._workspace, name)

    def _move_up(self) -> None:
        if name := self._current:
            annotate(self._workspace, move_tag_up(self._workspace.annotations, name))
            self.table.setCurrentIndex(self.table.rows.index(self._names.index(name), 0))

    def _delete(self) -> None:
        if name := self._current:
            annotate(self._workspace, rename_tag(self._workspace.annotations, name, None))
