"""The widget for each kind of input."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QGridLayout,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QWidget,
)

from aaf_desktop.basics.errors import AafError
from aaf_desktop.basics.words import shorten
from aaf_desktop.files.tables.table_files import parse_number
from aaf_desktop.gui.parts.dialogs import PathField, choose_files
from aaf_desktop.gui.parts.widgets import button, column, menu_text, row, tooltip
from aaf_desktop.lab.inputs import ToolInput

_PATH = Qt.ItemDataRole.UserRole
_SHORT_CHOICE = 14  # characters; longer ones get a line each


@dataclass(frozen=True)
class FormField:
    """`read` gives None while the field is empty, and `write` takes None to empty it."""

    widget: QWidget
    read: Callable[[], Any]
    write: Callable[[Any], object]


class FileList(QWidget):
    def __init__(self, name: str) -> None:
        super().__init__()
        self.list = QListWidget()
        self.list.setAccessibleName(name)
        self.list.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.add_button = button("Add…", lambda: choose_files(self, name, self.add))
        self.add_button.setAccessibleName(f"Add to {name}")
        self._remove = button("Remove", self._remove_current)
        self._remove.setAccessibleName(f"Remove from {name}")
        delete = QShortcut(QKeySequence.StandardKey.Delete, self.list)
        delete.setContext(Qt.ShortcutContext.WidgetShortcut)
        delete.activated.connect(self._remove_current)
        buttons = column(self.add_button, self._remove)
        self.setLayout(row(self.list, buttons, grow=self.list))
        self.setFixedHeight(buttons.sizeHint().height() + 6)
        self.setFocusProxy(self.list)
        self.set_paths(None)

    def paths(self) -> list[Path]:
        return [Path(self.list.item(n).data(_PATH)) for n in range(self.list.count())]

    def set_paths(self, paths: Iterable[Path] | None) -> None:
        self.list.clear()
        for path in dict.fromkeys(map(Path, paths or ())):
            item = QListWidgetItem(path.name, self.list)
            item.setData(_PATH, str(path))
            item.setToolTip(tooltip(str(path)))
        self._remove.setEnabled(self.list.count() > 0)

    def add(self, paths: Sequence[Path]) -> None:
        self.set_paths([*self.paths(), *paths])

    def _remove_current(self) -> None:
        """Without a current file, the last one goes."""
        if paths := self.paths():
            position = self.list.currentRow()
            del paths[position]
            self.set_paths(paths)
            self.list.setCurrentRow(min(position, len(paths) - 1))
            self.list.setFocus()


def make_field(spec: ToolInput) -> FormField:
    field = _MAKERS[spec.kind](spec)
    named = field.widget.focusProxy() or field.widget
    named.setAccessibleName(named.accessibleName() or spec.label)
    named.setAccessibleDescription(spec.help)
    return field


def _path(spec: ToolInput) -> FormField:
    hint = Path(spec.default).name if spec.default else spec.hint
    widget = PathField(spec.label, folder=spec.kind == "folder", hint=hint)
    return FormField(widget, widget.path, widget.set_path)


def _files(spec: ToolInput) -> FormField:
    widget = FileList(spec.label)
    return FormField(widget, lambda: widget.paths() or None, widget.set_paths)


def _line(spec: ToolInput) -> FormField:
    edit = QLineEdit(placeholderText=spec.hint if spec.default is None else str(spec.default))

    def read() -> str | float | None:
        text = edit.text().strip()
        return (text if spec.kind == "text" else _number(text, spec)) if text else None

    return FormField(edit, read, lambda value: edit.setText("" if value is None else str(value)))


def _number(text: str, spec: ToolInput) -> float:
    is_whole = spec.kind == "integer"
    try:
        if is_whole and text.isdecimal():
            return int(text)
        number = parse_number(text, decimal_comma=not is_whole)
        if math.isfinite(number) and (number.is_integer() or not is_whole):
            return int(number) if is_whole else number
    except (AafError, ValueError):
        pass
    wanted = "a whole number" if is_whole else "a number"
    raise AafError(f'{spec.label} must be {wanted}, not "{shorten(text, 20)}"')


def _flag(spec: ToolInput) -> FormField:
    box = QCheckBox(menu_text(spec.label))
    return FormField(box, box.isChecked, lambda value: box.setChecked(bool(value)))


def _choice(spec: ToolInput) -> FormField:
    box = QComboBox()
    box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    if spec.default is None and not spec.required:
        box.addItem("")
    box.addItems(list(spec.choices))
    return FormField(
        box,
        lambda: box.currentText() or None,
        lambda value: box.setCurrentIndex(max(0, box.findText(value or ""))),
    )


def _choices(spec: ToolInput) -> FormField:
    widget = QWidget()
    grid = QGridLayout(widget)
    grid.setContentsMargins(0, 0, 0, 0)
    grid.setSpacing(2)
    across = 3 if all(len(choice) <= _SHORT_CHOICE for choice in spec.choices) else 1
    boxes = {choice: QCheckBox(menu_text(choice)) for choice in spec.choices}
    for position, (choice, box) in enumerate(boxes.items()):
        box.setAccessibleName(f"{spec.label}: {choice}")
        grid.addWidget(box, *divmod(position, across))
        if not position:
            widget.setFocusProxy(box)

    def write(chosen: Sequence[str] | None) -> None:
        for choice, box in boxes.items():
            box.setChecked(choice in (chosen or ()))

    return FormField(
        widget, lambda: [c for c, box in boxes.items() if box.isChecked()] or None, write
    )


_MAKERS: dict[str, Callable[[ToolInput], FormField]] = {
    "file": _path,
    "folder": _path,
    "files": _files,
    "integer": _line,
    "number": _line,
    "text": _line,
    "flag": _flag,
    "choice": _choice,
    "choices": _choices,
}
