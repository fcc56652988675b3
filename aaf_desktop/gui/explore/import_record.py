"""The Import dialog's first record, in which the user points at what each part is."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QHeaderView, QLineEdit, QTreeWidget, QTreeWidgetItem, QWidget

from aaf_desktop.basics.words import keyword, shorten
from aaf_desktop.gui.parts.widgets import button, column, label, row, tooltip
from aaf_desktop.window_state.import_outline import Part

_ROLES = {
    "value": ("Value", "V", "The hypothesis, whole"),
    "answer": ("Answer", "A", "The part of it that the file has extracted"),
    "confidence": ("Score", "S", "A confidence or reward, or a list with one for each step"),
    "reference": ("Reference", "R", "The right value"),
    "correct": ("Grade", "G", "Whether the hypothesis is right"),
    "text_id": ("Id", "I", "The id of the text"),
    "text": ("Text", "T", "The question or input"),
    "records": ("Records", "C", "Where the records lie, if this is the whole file"),
}
"""For each field, its button's name, key and meaning."""
_PATH = Qt.ItemDataRole.UserRole
_OPEN_ROWS = 40  # a larger record begins folded


class RecordPanel(QWidget):
    assigned = Signal(str, object)
    """A field with its path, or with None if it is automatic again."""

    def __init__(self) -> None:
        super().__init__()
        self._parts: Sequence[Part] = ()
        self._chosen: Mapping[str, str] = {}
        self.tree = QTreeWidget()
        self.tree.setAccessibleName("The first record")
        self.tree.setHeaderLabels(["Key", "In the first record", "Taken as"])
        self.tree.setUniformRowHeights(True)
        self.tree.setMinimumHeight(self.fontMetrics().height() * 4)
        header = self.tree.header()
        header.setStretchLastSection(False)
        header.setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        header.setSectionResizeMode(1, QHeaderView.ResizeMode.Stretch)
        self.path = QLineEdit()
        self.path.setAccessibleName("Path")
        self.tree.currentItemChanged.connect(self._show_path)
        self.buttons = {}
        for field, (name, key, meaning) in _ROLES.items():
            assign = partial(self._assign, field)
            self.buttons[field] = role = button(f"{name} ({key})", assign)
            role.setAutoDefault(False)
            role.setToolTip(tooltip(meaning))
            role.setAccessibleDescription(meaning)
            role.setMinimumWidth(role.fontMetrics().horizontalAdvance(name) + 12)
            shortcut = QShortcut(QKeySequence(key), self.tree, assign)
            shortcut.setContext(Qt.ShortcutContext.WidgetShortcut)
        title = label("Choose a row, and say what it is", "strong", wrap=False)
        heading = row(title, self.path, grow=self.path)
        roles = row(*self.buttons.values())
        self.setLayout(column(heading, self.tree, roles, grow=self.tree))
        self.path.textChanged.connect(self._enable)
        self._enable()

    def show_record(
        self, parts: Sequence[Part], proposed: Mapping[str, str | None], chosen: Mapping[str, str]
    ) -> None:
        """`proposed` has the fields of the file's format, and `chosen` the user's own."""
        if parts != self._parts:
            self._parts = parts
            self.tree.clear()
            _add_parts(self.tree.invisibleRootItem(), parts)
            if sum(1 for _ in _items(self.tree.invisibleRootItem())) <= _OPEN_ROWS:
                self.tree.expandAll()
        self._chosen = chosen
        self.path.setPlaceholderText("or type a path, such as infos[].r" * ("records" in proposed))
        for field, role in self.buttons.items():
            role.setVisible(field in proposed)
        taken = {field: keyword(path) for field, path in {**proposed, **chosen}.items() if path}
        for item in _items(self.tree.invisibleRootItem()):
            fields = [
                field for field, path in taken.items() if path == keyword(item.data(0, _PATH))
            ]
            item.setText(2, ", ".join(_ROLES.get(field, [field])[0].lower() for field in fields))
        self.setVisible(bool(parts))

    def _show_path(self, item: QTreeWidgetItem | None) -> None:
        self.path.setText(item.data(0, _PATH) if item else "")

    def _enable(self) -> None:
        for role in self.buttons.values():
            role.setEnabled(bool(self.path.text().strip()))

    def _assign(self, field: str) -> None:
        """A second time takes it back."""
        if (path := self.path.text().strip()) and not self.buttons[field].isHidden():
            is_undone = self._chosen.get(field) == path
            self._chosen = {**self._chosen, field: "" if is_undone else path}
            self.assigned.emit(field, None if is_undone else path)


def _add_parts(parent: QTreeWidgetItem, parts: Sequence[Part]) -> None:
    for part in parts:
        item = QTreeWidgetItem(parent, [shorten(part.key, 30), part.example])
        item.setData(0, _PATH, part.path)
        item.setToolTip(0, tooltip(part.path))
        item.setToolTip(1, tooltip(part.example))
        _add_parts(item, part.parts)


def _items(parent: QTreeWidgetItem) -> Iterator[QTreeWidgetItem]:
    for child in map(parent.child, range(parent.childCount())):
        if child:
            yield child
            yield from _items(child)
