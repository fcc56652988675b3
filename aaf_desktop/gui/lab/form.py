"""A tool's inputs, as a form."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QDropEvent
from PySide6.QtWidgets import QFrame, QLineEdit, QScrollArea, QWidget

from aaf_desktop.basics.errors import AafError
from aaf_desktop.gui.lab.fields import FileList, make_field
from aaf_desktop.gui.parts.dialogs import PathField
from aaf_desktop.gui.parts.widgets import column, label, menu_text, panel
from aaf_desktop.lab.inputs import ToolInput

_SHOWS_DEFAULT = ("flag", "choice", "choices")
"""The other kinds stay empty, with the default as their placeholder."""


class ToolForm(QScrollArea):
    """Files can be dropped on the fields that take them."""

    def __init__(self, inputs: Sequence[ToolInput]) -> None:
        super().__init__()
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setWidgetResizable(True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._inputs = inputs
        self.fields = {spec.name: make_field(spec) for spec in inputs}
        layout = column(*map(self._section, inputs), None)
        layout.setSpacing(10)
        layout.setContentsMargins(0, 0, 8, 0)
        self.setWidget(panel(layout))
        if inputs:
            self.setFocusProxy(self.fields[inputs[0].name].widget)
        self.fill({})

    def _section(self, spec: ToolInput) -> QWidget:
        widget = self.fields[spec.name].widget
        layout = column(widget)
        layout.setSpacing(2)
        if spec.kind != "flag":
            title = label(menu_text(spec.label) + (" (required)" if spec.required else ""))
            title.setStyleSheet("font-weight: 600")
            title.setBuddy(widget)
            layout.insertWidget(0, title)
        # Other fields show the hint as their placeholder.
        hint = f" Without a choice: {spec.hint}." if spec.kind == "choices" and spec.hint else ""
        if spec.help:
            layout.addWidget(label(spec.help + hint, "muted"))
        if isinstance(widget, PathField | FileList):
            for edit in widget.findChildren(QLineEdit):
                edit.setAcceptDrops(False)  # it would paste the file's URL
            widget.setAcceptDrops(True)
            widget.installEventFilter(self)
        return panel(layout)

    def fill(self, values: Mapping[str, Any]) -> None:
        """Show these values, and put all other fields back as they were at first."""
        for spec in self._inputs:
            blank = spec.default if spec.kind in _SHOWS_DEFAULT else None
            self.fields[spec.name].write(values.get(spec.name, blank))

    def values(self) -> dict[str, Any]:
        """The tool's arguments. A field that is wrong takes the focus, and raises `AafError`."""
        values = {}
        for spec in self._inputs:
            field = self.fields[spec.name]
            try:
                value = field.read()
                if value is None and spec.required:
                    raise AafError(
                        f'"{spec.label}" is required', remedy="Fill it in, or try the sample."
                    )
            except AafError:
                field.widget.setFocus()
                self.ensureWidgetVisible(field.widget)
                raise
            values[spec.name] = spec.default if value is None else value
        return values

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not (isinstance(event, QDropEvent) and isinstance(watched, PathField | FileList)):
            return super().eventFilter(watched, event)
        paths = [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        if paths and event.type() == QEvent.Type.Drop:
            watched.add(paths) if isinstance(watched, FileList) else watched.set_path(paths[0])
        event.setDropAction(Qt.DropAction.CopyAction)
        event.setAccepted(bool(paths))
        return True
