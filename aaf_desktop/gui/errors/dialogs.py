"""Typing a tag, a note or a reference. Enter saves, so the hands stay on the keys."""

from __future__ import annotations

from collections.abc import Callable

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import (
    QComboBox,
    QCompleter,
    QDialog,
    QFormLayout,
    QLineEdit,
    QPlainTextEdit,
    QWidget,
)

from aaf_desktop.basics.errors import AafError
from aaf_desktop.basics.words import listed, normal, shorten
from aaf_desktop.gui.judgment_edits import TAG_KEYS, annotate, judge_current_text
from aaf_desktop.gui.parts.widgets import Item, button, column, label, row
from aaf_desktop.gui.workspace import Workspace
from aaf_desktop.trees.annotations import Note
from aaf_desktop.trees.gold.corrections import original_values
from aaf_desktop.trees.gold.judgments import Subject, Verdict, subject
from aaf_desktop.trees.gold.references import RightValues
from aaf_desktop.trees.text_ids import TextId
from aaf_desktop.views import annotating

_NEW_LINE = "Enter saves, and Shift+Enter begins a new line."


class _Lines(QPlainTextEdit):
    entered = Signal()

    def __init__(self, name: str, text: str = "") -> None:
        super().__init__(tabChangesFocus=True)
        self.setAccessibleName(name)
        self.setFixedHeight(6 * self.fontMetrics().height())
        self.put(text)

    def put(self, text: str) -> None:
        self.setPlainText(text)
        self.moveCursor(self.textCursor().MoveOperation.End)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() not in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            super().keyPressEvent(event)
        elif event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self.insertPlainText("\n")
        else:
            self.entered.emit()


class _Prompt(QDialog):
    """It stays open, with what was typed, if that cannot be saved."""

    def __init__(
        self, parent: QWidget, title: str, save: Callable[[], object], *items: Item
    ) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(title)
        self._save, self.problem = save, label(role="error")
        self.problem.hide()
        confirm = button("Save", self.confirm, primary=True)
        confirm.setDefault(True)
        self.buttons = row(None, button("Cancel", self.reject), confirm)
        self.setLayout(column(*items, self.problem, self.buttons, margin=12))
        self.setMinimumWidth(30 * self.fontMetrics().height())

    def confirm(self, save: Callable[[], object] | None = None) -> None:
        try:
            (save or self._save)()
        except AafError as error:
            self.problem.setText(str(error))
            self.problem.show()
        else:
            self.accept()


def _tag_field(workspace: Workspace, text: str = "") -> QLineEdit:
    field = QLineEdit(text)
    field.setAccessibleName("Tag")
    field.selectAll()
    # In line, a completion would make "cut" into "cut off" unasked.
    completer = QCompleter(list(workspace.annotations.tagged), field)
    completer.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
    field.setCompleter(completer)
    return field


def _whose(text: TextId, about: Subject | None) -> str:
    if about:
        return f"the hypothesis “{shorten(about.value)}”"
    return f"the text {annotating.text_name(text)}"


def ask_tag(parent: QWidget, workspace: Workspace, text: TextId, about: Subject | None) -> None:
    field, (tags, _) = _tag_field(workspace), workspace.annotations_of(about)
    keys = zip(TAG_KEYS, workspace.annotations.tagged, strict=False)
    hint = "    ".join(f"{key} {name}" for key, name in keys)
    hint = f"Keys in the list:    {hint}" if hint else "Your first five tags get the keys 5 to 9."
    if tags:
        hint += f"\nIt has {listed(tags)}. Giving a tag again takes it off."

    def save() -> None:
        edit = annotating.toggle_tag(workspace.annotations, text, about, field.text())
        annotate(workspace, edit)

    items = label(f"Tag {_whose(text, about)}:"), field, label(hint, "muted")
    _Prompt(parent, "Tag", save, *items).open()
    field.setFocus()


def ask_new_name(parent: QWidget, workspace: Workspace, name: str) -> None:
    field = _tag_field(workspace, name)

    def save() -> None:
        annotate(workspace, annotating.rename_tag(workspace.annotations, name, field.text()))

    hint = label("The name of another tag merges the two.", "muted")
    _Prompt(parent, "Rename the tag", save, label(f"Rename “{name}” to:"), field, hint).open()
    field.setFocus()


def ask_note(parent: QWidget, workspace: Workspace, text: TextId, about: Subject | None) -> None:
    field = _Lines("Note", annotating.users_note(workspace.annotations, text.id, about))

    def save() -> None:
        note = Note(field.toPlainText(), about)
        annotate(workspace, annotating.write_notes(workspace.annotations, [(text, note)]))

    items = label(f"Your note on {_whose(text, about)}:"), field, label(_NEW_LINE, "muted")
    prompt = _Prompt(parent, "Note", save, *items)
    field.entered.connect(prompt.confirm)
    prompt.open()
    field.setFocus()


class ReferenceDialog(_Prompt):
    """Where a layer's gold is judgments, what is typed becomes one more of them."""

    def __init__(self, parent: QWidget, workspace: Workspace, text: TextId) -> None:
        assert workspace.dataset and workspace.run
        self._workspace, self._text, self._run = workspace, text, workspace.run
        self._dataset = workspace.variant.dataset if workspace.variant else workspace.dataset
        self.layer, self.which, self.field = QComboBox(), QComboBox(), _Lines("The right value")
        self.original = label(role="muted")
        self._form = QFormLayout()
        for name, widget in (
            ("&Layer", self.layer),
            ("&Which", self.which),
            ("&Right", self.field),
        ):
            self._form.addRow(name, widget)
        for box, name in ((self.layer, "Layer"), (self.which, "Which")):
            box.setAccessibleName(name)
        heading = label(f"The right value for {_whose(text, None)}:")
        super().__init__(
            parent, "Edit the reference", self._store, heading, self._form, self.original
        )
        self.restore = button("Restore the &original", lambda: self.confirm(self._take_back))
        self.buttons.insertWidget(0, self.restore)
        self.layer.addItems(self._dataset.layers)
        criterion = workspace.criterion
        self.layer.setCurrentIndex(
            criterion.depth_in(self._dataset) if criterion else self.layer.count() - 1
        )
        self.layer.currentIndexChanged.connect(self._show_layer)
        self.which.activated.connect(self._show_value)
        self.field.entered.connect(self.confirm)
        self._show_layer()
        self.field.setFocus()

    @property
    def _right(self) -> RightValues | None:
        return self._dataset.references.of(self.layer.currentText(), self._text.id)

    @property
    def _is_judged(self) -> bool:
        return annotating.takes_judgments(self._dataset, self._run, self.layer.currentIndex())

    def _show_layer(self) -> None:
        self.which.clear()
        correction = self._dataset.annotations.of(self._text.id).correction_of(
            self.layer.currentText()
        )
        if self._is_judged:
            for word in annotating.words_with_sets(self._run, self.layer.currentIndex()):
                self.which.addItem(f"For “{shorten(word)}”" if word else "For the text", word)
            said = "It is saved as a correct value, beside the judgments that there are."
        else:
            for value in (value for value, grade in (self._right or {}).items() if grade > 0):
                self.which.addItem(shorten(value), value)
            self.which.addItem("A further right value")
            original = original_values(self._right)
            origin = correction.origin if correction else self._origin
            kept = shorten(" | ".join(original or ()), 300)
            said = f"The original from {origin} is kept: “{kept}”"
            said = "This layer has no imported reference." if original is None else said
        self._form.setRowVisible(self.which, self.which.count() > 1)
        self.original.setText(f"{said}\n{_NEW_LINE}")
        self.restore.setVisible(correction is not None)
        self._show_value()

    def _show_value(self) -> None:
        self.field.put("" if self._is_judged else self.which.currentData() or "")
        self.field.selectAll()  # so that typing replaces it

    @property
    def _origin(self) -> str:
        file = self._workspace.data.gold_file if self._workspace.data else None
        return file.name if file else annotating.OWN_REFERENCES

    def _store(self) -> None:
        typed, which = normal(self.field.toPlainText()).strip(), self.which.currentData()
        if not typed and (self._is_judged or which is None):
            raise AafError("type the right value")
        if self._is_judged:
            about = subject(self.layer.currentIndex(), which, typed)
            judge_current_text(self._workspace, [about], Verdict.CORRECT)
        else:
            self._correct(annotating.with_value(self._right or {}, which, typed))

    def _take_back(self) -> None:
        self._correct(None)

    def _correct(self, right: RightValues | None) -> None:
        layer = self.layer.currentText()
        edit = annotating.correct_reference(self._dataset, self._text, layer, right, self._origin)
        annotate(self._workspace, edit)
