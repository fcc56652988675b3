"""The Import dialog: what was recognised, the first trees, and a place for the references."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import (
    QApplication,
    QHeaderView,
    QLineEdit,
    QScrollArea,
    QSplitter,
    QTreeWidget,
    QTreeWidgetItem,
    QWidget,
)

from aaf_desktop.basics.errors import AafError
from aaf_desktop.basics.words import counted, listed, shorten
from aaf_desktop.gui.explore.fields import Form
from aaf_desktop.gui.explore.import_fields import ImportFields
from aaf_desktop.gui.explore.import_record import RecordPanel
from aaf_desktop.gui.jobs import Job, Work
from aaf_desktop.gui.loading import open_runs
from aaf_desktop.gui.parts.dialogs import show_error
from aaf_desktop.gui.parts.notices import without_option_advice
from aaf_desktop.gui.parts.widgets import Hinted, button, column, fit_to_screen, label, row, tooltip
from aaf_desktop.gui.workspace import Workspace
from aaf_desktop.sources.path_kinds import path_kind
from aaf_desktop.window_state.import_command import import_command
from aaf_desktop.window_state.import_preview import (
    ImportPreview,
    PreviewNode,
    PreviewTree,
    import_to_data_folder,
    preview_import,
)

_PAUSE = 350  # milliseconds after a change, so that typing a path starts one preview
_COLUMNS = ("Text and hypotheses", "Layer", "Score", "Gold", "Answer")
_ADVICE = {
    "--pool": 'If they are samples of one model, choose "Pool" at the left.',
    "--column text_id= ": 'If these are different texts, choose "(none)" for text_id at the left.',
    "--answer": "Choose the rule for answers at the left.",
    "--column layer=": "Choose the list in the record and press Value, or choose it at the left.",
    "--column": "Choose it at the left.",
    "--reference-column": "Choose it at the left.",
    "--lines-per-text": "If each line is a hypothesis, say at the left how many a text has.",
    "--texts": "Begin each line with its id, or give the batch's input as Texts.",
}
"""What takes the place of a remedy that names an option; the first that fits."""
_TEXTS_NAME = re.compile(r"(?i)topic|quer|question|source|src|input")
_COLLECTION_NAME = re.compile(r"(?i)collection|corpus")


def import_paths(parent: QWidget, workspace: Workspace, paths: Sequence[Path]) -> ImportDialog:
    """Ask how to import the sources among the paths. Files that came with them are filled in."""
    kinds = {path: path_kind(path) for path in paths}
    further = [path for path in paths if kinds[path] in ("texts", "references")]
    if len(further) == len(paths):
        further = []
    dialog = ImportDialog(parent, workspace, [path for path in paths if path not in further])
    for path in further:
        dialog.take_file(path)
    dialog.open()
    return dialog


class ImportDialog(Form):
    """Reading runs in other processes, and Import need not wait for the preview."""

    noticed = Signal(object)
    """The notices that the preview shows."""

    def __init__(self, parent: QWidget, workspace: Workspace, paths: Sequence[Path]) -> None:
        names = shorten(listed([path.name for path in paths], 3), 80)
        super().__init__(parent, f"Import {names}", "Import", self._import)
        self._workspace, self._paths, self._names = workspace, paths, names
        self._job: Job | None = None
        self._is_importing = False
        self._refusal: AafError | None = None
        self.fields = ImportFields()
        self.recognised, self.summary = label(f"Reading {names}…", "heading"), label(" ")
        self.notices = label(role="muted")
        self.notices.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.record = RecordPanel()
        self.record.hide()
        self.record.assigned.connect(self.fields.assign)
        self.command = QLineEdit(readOnly=True)
        self.command.setAccessibleName("The equivalent command")
        self.tree = _preview_tree()
        self._box = Hinted(self.tree)
        self._box.show_hint("The first trees will be shown here.")
        self._lay_out()
        self._pause = QTimer(self, singleShot=True, interval=_PAUSE)
        self._pause.timeout.connect(self._start_preview)
        self._ticks = QTimer(self, interval=200)
        self._ticks.timeout.connect(self._show_progress)
        self.fields.changed.connect(self._changed)
        self.finished.connect(self._stop)
        self.setAcceptDrops(True)
        for field in self.fields.file_fields:
            field.edit.setAcceptDrops(False)  # it would paste the file's URL
        self.fields.references.setFocus()
        self._show_command()
        self._pause.start(0)

    def _lay_out(self) -> None:
        unit = self.fontMetrics().averageCharWidth()
        left = _scrolled(self.fields, "Options")
        left.setFixedWidth(unit * 60)
        self._notices_area = _scrolled(self.notices, "How the file was read")
        self._notices_area.hide()
        views = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False)
        views.addWidget(self.record)
        views.addWidget(self._box)
        views.setSizes([3000, 2000])
        right = column(views, self._notices_area, grow=views)
        body = row(left, right, grow=right)
        body.setSpacing(12)
        title = label("Co&mmand", wrap=False)
        title.setBuddy(self.command)
        copy = button("Copy", lambda: QApplication.clipboard().setText(self.command.text()))
        copy.setAutoDefault(False)
        command = row(title, self.command, copy, grow=self.command)
        self.setLayout(
            column(
                self.recognised, self.summary, body, command, self.footer(), margin=14, grow=body
            )
        )
        fit_to_screen(self, unit * 195, 700)

    def _show_command(self) -> None:
        """Its end stays in view, where the options are."""
        self.command.setText(import_command(self.fields.request(self._paths)))

    def take_file(self, path: Path) -> None:
        """Its name says whether it holds the texts or a collection; else it is the references."""
        field = self.fields.references
        if _COLLECTION_NAME.search(path.name):
            field = self.fields.collection
        elif _TEXTS_NAME.search(path.name):
            field = self.fields.texts
        field.set_path(path)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if not self._is_importing and any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        below = self.childAt(event.position().toPoint())
        aimed = [own for own in self.fields.file_fields if below and own.isAncestorOf(below)]
        take = aimed[0].set_path if aimed else self.take_file
        for url in event.mimeData().urls():
            if url.isLocalFile():
                take(Path(url.toLocalFile()))
        event.acceptProposedAction()

    def _stop(self) -> None:
        self._pause.stop()
        self._ticks.stop()
        if self._job:
            self._job.cancel()
        self._job = None

    @property
    def is_busy(self) -> bool:
        return self._pause.isActive() or self._job is not None

    def _changed(self) -> None:
        self._stop()
        self._refusal = None
        self.go.setEnabled(True)
        self._show_command()
        self._pause.start(_PAUSE)

    def _start_preview(self) -> None:
        work = partial(preview_import, self.fields.request(self._paths))
        self._start(f"Previewing {self._names}", work, self._show_preview)

    def _start(self, title: str, work: Work, done: Callable[[Any], object]) -> None:
        self._stop()
        self._job = self._workspace.jobs.start(
            title, work, done, failed=self._failed, process=True, brings_data=self._is_importing
        )
        self._ticks.start()
        self._show_progress()

    def _show_progress(self) -> None:
        if self._job:
            self.say(shorten(self._job.state[0] or "Starting", 70) + "…")

    def _show_preview(self, preview: ImportPreview) -> None:
        self._stop()
        self.fields.offer_corrections(preview)
        if preview.choices:
            chosen = self.fields.columns.chosen()
            self.record.show_record(preview.outline, preview.choices.proposed, chosen)
        elif not self.fields.columns.boxes:
            self.record.hide()
        self._show_command()
        title = preview.format_titles.get(preview.format)
        verb = "Read as" if self.fields.format.chosen() else "Recognised:"
        self.recognised.setText(f"{verb} {title}" if title else "The format is not recognised")
        self.summary.setText(_summary(preview) if preview.trees else " ")
        self.tree.clear()
        for tree in preview.trees:
            name = f"{tree.text_id}: {tree.words}" if tree.words else tree.text_id
            item = _add_row(self.tree.invisibleRootItem(), name)
            item.setFirstColumnSpanned(True)
            _add_children(item, tree)
        self.tree.expandAll()
        has_answers = any(node.answer for tree in preview.trees for node in tree.children)
        self.tree.setColumnHidden(_COLUMNS.index("Answer"), not has_answers)
        self.tree.setColumnHidden(
            _COLUMNS.index("Gold"), not (preview.references or preview.judgments)
        )
        self._box.show_hint("" if preview.trees or not preview.error else _worded(preview.error))
        self._show_notices(preview.notices)
        self.go.setEnabled(preview.error is None)
        if not preview.trees:
            self.say("This cannot be imported yet.", error=True)
        elif error := preview.error or self._refusal:
            self.say(_worded(error), error=True)
        else:
            self.say("Enter imports it into your data folder, and opens it.")

    def _show_notices(self, notices: Sequence[str]) -> None:
        self.noticed.emit(notices)
        self.notices.setText("\n".join(map(without_option_advice, notices)))
        needed = self.notices.heightForWidth(self._box.width())
        self._notices_area.setFixedHeight(max(0, min(needed, self.height() // 8)))
        self._notices_area.setVisible(bool(notices))

    def _import(self) -> None:
        work = partial(import_to_data_folder, self.fields.request(self._paths))
        self.setFocus()  # Escape must still find the dialog when its fields are disabled
        self._set_importing(True)
        self._start(f"Importing {self._names}", work, self._imported)

    def _set_importing(self, is_importing: bool) -> None:
        self._is_importing = is_importing
        self.fields.setEnabled(not is_importing)
        self.record.setEnabled(not is_importing)
        self.go.setEnabled(not is_importing)

    def _imported(self, path: Path) -> None:
        self.accept()
        open_runs(self._workspace, [path])

    def _failed(self, error: BaseException) -> None:
        """The dialog stays, so that the cause can be corrected."""
        self._stop()
        was_importing = self._is_importing
        self._set_importing(False)
        self.fields.references.setFocus()
        if not isinstance(error, AafError):
            self.say("")
            show_error(self, error)
        elif was_importing and not self.fields.format.boxes:
            self._refusal = error  # Enter came before the preview, which brings the corrections
            self._start_preview()
        else:
            self.say(_worded(error), error=True)


def _worded(error: AafError) -> str:
    """With the file's name alone, and without advice about the command line."""
    remedy = error.remedy or ""
    for option, advice in _ADVICE.items():
        if option in remedy:
            remedy = advice
    file = error.file and Path(error.file).name
    return str(AafError(error.cause, file=file, place=error.place, remedy=remedy))


def _scrolled(content: QWidget, name: str) -> QScrollArea:
    area = QScrollArea(widgetResizable=True)
    area.setAccessibleName(name)
    area.setFrameShape(QScrollArea.Shape.NoFrame)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setWidget(content)
    return area


def _preview_tree() -> QTreeWidget:
    tree = QTreeWidget()
    tree.setAccessibleName("Preview of the first trees")
    tree.setHeaderLabels(_COLUMNS)
    tree.setUniformRowHeights(True)
    header = tree.header()
    header.setStretchLastSection(False)
    header.setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
    header.setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
    header.moveSection(_COLUMNS.index("Answer"), 1)
    return tree


def _summary(preview: ImportPreview) -> str:
    counts = [counted(preview.texts, "text"), counted(preview.paths, "path")]
    if preview.judgments:
        counts.append(counted(preview.judgments, "judgment"))
    sentence = f"{listed(counts)} in {counted(len(preview.layers), 'layer')}"
    if preview.is_partial:
        return f"The first lines hold {sentence}. Import reads the rest, and any other file."
    if not preview.references:
        return f"{sentence}."
    covered = [f"{shorten(layer, 30)} ({count:,})" for layer, count in preview.references.items()]
    return f"{sentence}, with references for {listed(covered)}."


def _add_row(parent: QTreeWidgetItem, name: str, *cells: str) -> QTreeWidgetItem:
    item = QTreeWidgetItem(parent, [shorten(name, 200), *cells])
    item.setToolTip(0, tooltip(shorten(name, 600)))
    item.setTextAlignment(2, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
    return item


def _add_children(item: QTreeWidgetItem, parent: PreviewTree | PreviewNode) -> None:
    for node in parent.children:
        confidence = "" if math.isnan(node.confidence) else f"{node.confidence:.4g}"
        mark = "✓ right" if node.is_right else ""
        cells = shorten(node.layer, 24), confidence, mark, shorten(node.answer, 24)
        _add_children(_add_row(item, node.value or "(empty)", *cells), node)
    if parent.hidden:
        _add_row(item, f"and {parent.hidden:,} more")
