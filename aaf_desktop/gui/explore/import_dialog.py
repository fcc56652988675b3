"""The Import dialog: which column holds what, and the tree that comes of it."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import (
    QComboBox,
    QFormLayout,
    QScrollArea,
    QTreeWidget,
    QTreeWidgetItem,
    QWidget,
)

from aaf_desktop.analysis.paths import row_label
from aaf_desktop.engine.importing import dataset_from_rows, import_file
from aaf_desktop.files.columns import Columns, read_columns
from aaf_desktop.files.formats.fields import FIELDS, KNOWN_COLUMNS, proposed_columns
from aaf_desktop.files.formats.record import ReadOptions
from aaf_desktop.files.formats.table import table_rows
from aaf_desktop.files.places import runs_folder
from aaf_desktop.files.text import stem_of
from aaf_desktop.files.writing import unused_path
from aaf_desktop.gui.explore.fields import Form, PresetField, named_box
from aaf_desktop.gui.jobs import Work
from aaf_desktop.gui.widgets import Hinted, column, label, panel, row
from aaf_desktop.gui.workspace import Workspace
from aaf_desktop.model.errors import AafError
from aaf_desktop.model.progress import Progress
from aaf_desktop.model.rows import HypothesisRows
from aaf_desktop.model.run import SCALES, Entry, Run
from aaf_desktop.model.words import counted, shorten

_NONE, _ANY_SCALE = "(none)", "any score"
_PREVIEWED_CHILDREN = 12
_PREVIEWED_ROWS = 200
_SCALED_LAYERS = 8  # more would not fit; the "scale" column can declare any number


@dataclass(frozen=True)
class _Preview:
    table: HypothesisRows
    run: Run


def _preview(
    records: Columns,
    columns: Mapping[str, str],
    scales: Mapping[str, str | None],
    preset: str | None,
    *,
    progress: Progress,
) -> _Preview:
    table = table_rows(records, ReadOptions(columns=columns))
    progress("Building a tree")
    return _Preview(table, dataset_from_rows(table, scales, preset)[0])


def import_paths(parent: QWidget, workspace: Workspace, paths: Sequence[Path]) -> None:
    for path in paths:
        ImportDialog(parent, workspace, path).open()


class ImportDialog(Form):
    def __init__(self, parent: QWidget, workspace: Workspace, path: Path) -> None:
        super().__init__(parent, f"Import {path.name}", "Import", self._import)
        self._workspace, self._path = workspace, path
        self._records: Columns | None = None
        self._room = 0
        self.columns = {name: named_box(f"Column for {name}", [_NONE]) for name in FIELDS}
        self.scales: dict[str, QComboBox] = {}
        fields, self._scale_rows = QFormLayout(), QFormLayout()
        for name, box in self.columns.items():
            fields.addRow(name + (" *" if name == "value" else ""), box)
            box.activated.connect(self._columns_changed)
        automatic = (
            "Rows with children are the branches; without parents, beam combines the layers."
        )
        self.preset = PresetField(("automatic", automatic))
        self.preset.changed.connect(self._update)
        self.tree = QTreeWidget()
        self.tree.setHeaderHidden(True)
        self.tree.setAccessibleName("Preview of the first text's tree")
        self._box, self._title = Hinted(self.tree), label("Preview", "heading")
        left = QScrollArea(widgetResizable=True)
        left.setAccessibleName("Columns")
        left.setFrameShape(QScrollArea.Shape.NoFrame)
        left.setWidget(panel(column(label("Which column holds what?", "heading"), fields, None)))
        left.setFixedWidth(left.sizeHint().width() + 60)
        right = column(
            self._title,
            self._box,
            label("What are the confidences?", "heading"),
            self._scale_rows,
            label("Preset", "heading"),
            self.preset,
            grow=self._box,
        )
        body = row(left, right, grow=right)
        body.setSpacing(16)
        self.setLayout(column(body, self.footer(), margin=14, grow=body))
        self.resize(900, 600)
        self.finished.connect(lambda: workspace.jobs.cancel("import"))
        self._box.show_hint("Reading…")
        self._start(lambda progress: read_columns(path, KNOWN_COLUMNS), self._show_columns)

    def _start(self, work: Work, done: Callable[[Any], object]) -> None:
        self.go.setEnabled(False)
        title = f"Reading {self._path.name}"
        self._workspace.jobs.start(title, work, done, failed=self._show_failure, key="import")

    def _show_columns(self, records: Columns) -> None:
        self._records = records
        for name, proposed in proposed_columns(records.cells).items():
            self.columns[name].addItems([column for column in records.cells if column])
            self.columns[name].setCurrentText(proposed or _NONE)
        self._update()

    def _mapping(self) -> dict[str, str]:
        return {
            n: box.currentText() if box.currentIndex() else "" for n, box in self.columns.items()
        }

    def _declared(self) -> dict[str, str | None]:
        return {
            n: box.currentText() if box.currentIndex() else None for n, box in self.scales.items()
        }

    def _columns_changed(self) -> None:
        for box in self.scales.values():
            self._scale_rows.removeRow(box)
        self.scales = {}
        self._update()

    def _update(self) -> None:
        mapping = self._mapping()
        if missing := [name for name in ("value",) if not mapping[name]]:
            self._workspace.jobs.cancel("import")
            self._show_failure(AafError(f"choose the column for: {', '.join(missing)}"))
        elif self._records:
            work = partial(_preview, self._records, mapping, self._declared(), self.preset.preset)
            self._start(work, self._show_preview)

    def _show_failure(self, error: BaseException) -> None:
        self.go.setEnabled(False)
        self._box.show_hint(str(error))
        self.say("This cannot be imported yet.", error=True)

    def _show_preview(self, preview: _Preview) -> None:
        for name, scale in preview.table.layers.items():
            if name not in self.scales and len(self.scales) < _SCALED_LAYERS:
                box = self.scales[name] = named_box(f"Scale of {name}", [_ANY_SCALE, *SCALES])
                box.setCurrentText(scale or _ANY_SCALE)
                box.setMaximumWidth(box.sizeHint().width() + 20)
                box.activated.connect(self._update)
                self._scale_rows.addRow(label(shorten(name, 30), wrap=False), box)
        self._title.setText(f"Preview: {shorten(preview.run.text, 50)}")
        self.tree.clear()
        self._room = _PREVIEWED_ROWS
        self._add(self.tree.invisibleRootItem(), preview.run.root)
        self.tree.expandAll()
        self._box.show_hint("")
        table = preview.table
        labels = len(table.labels)
        counts = (len(table.ids), "text"), (len(table.layers), "layer"), (labels, "label")
        unknown = "" if self._mapping()["confidence"] else " All confidences will be unknown."
        self.say(f"{', '.join(counted(*count) for count in counts)}.{unknown}")
        self.go.setEnabled(True)

    def _add(self, parent: QTreeWidgetItem, entry: Entry) -> None:
        self._room -= 1
        item = QTreeWidgetItem(parent, [row_label(entry)])
        for position, index in enumerate(entry.child_range):
            if position == _PREVIEWED_CHILDREN or self._room <= 0:
                QTreeWidgetItem(item, ["…"])
                break
            self._add(item, Entry(entry.run, entry.depth + 1, index))

    def _import(self) -> None:
        work = partial(
            import_file,
            self._path,
            unused_path(runs_folder() / stem_of(self._path).replace(".", "-")),
            columns=self._mapping(),
            scales=self._declared(),
            preset=self.preset.preset,
            budget=self.preset.budget,
        )
        self._workspace.jobs.start(
            f"Importing {self._path.name}", work, self._workspace.open, process=True
        )
        self.accept()
