"""Fields that the dialogs share."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDialog,
    QHBoxLayout,
    QLineEdit,
    QSpinBox,
    QWidget,
)

from aaf_desktop.basics import limits
from aaf_desktop.basics.errors import AafError
from aaf_desktop.exploring.builtin_strategies import STRATEGIES
from aaf_desktop.exploring.plan import DEFAULT_BUDGET, PRESETS
from aaf_desktop.exploring.selector import Strategy, strategy_parameters
from aaf_desktop.files.tables.table_files import parse_number
from aaf_desktop.gui.parts.widgets import button, check_box, column, fit_to_screen, label, row
from aaf_desktop.spending.adaptive import ADAPTIVE, LEAD


class Form(QDialog):
    """A dialog that goes away when it is closed, with one main button and Cancel."""

    def __init__(self, parent: QWidget, title: str, verb: str, do: Callable[[], object]) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.status = label()
        self.status.setAccessibleName("Status")
        self._do = do
        self.go = button(verb, self._try, primary=True)
        self.go.setDefault(True)

    def footer(self) -> QHBoxLayout:
        return row(self.status, button("Cancel", self.reject), self.go, grow=self.status)

    def say(self, text: object, *, error: bool = False) -> None:
        self.status.setText(str(text))
        self.status.setProperty("role", "error" if error else "muted")
        self.status.style().polish(self.status)
        # Qt does not make a window taller for text that wraps.
        self.status.setMinimumHeight(0)
        if self.isVisible() and (layout := self.layout()):
            layout.activate()
            needed = self.status.heightForWidth(self.status.width())
            if (missing := needed - self.status.height()) > 0:
                fit_to_screen(self, self.width(), self.height() + missing)
            self.status.setMinimumHeight(max(needed, 0))

    def _try(self) -> None:
        """A mistake is shown in place, and what was typed stays."""
        try:
            self._do()
        except AafError as error:
            self.say(error, error=True)


def named_box(name: str, items: list[str]) -> QComboBox:
    box = QComboBox()
    box.addItems(items)
    box.setAccessibleName(name)
    return box


def number_box(name: str, value: int, least: int = 0, most: int = 2**31 - 1) -> QSpinBox:
    box = QSpinBox(minimum=least, maximum=most, value=value)
    box.setGroupSeparatorShown(True)
    box.setMaximumWidth(box.fontMetrics().averageCharWidth() * 28)
    box.setAccessibleName(name)
    return box


class PresetField(QWidget):
    """A preset, with its meaning and its settings.

    `own` adds a first choice of no preset. Without that it widens, which `adaptive` cannot.
    """

    changed = Signal()

    def __init__(self, own: tuple[str, str] | None = None, budget: int = DEFAULT_BUDGET) -> None:
        super().__init__()
        presets = {name: meaning for name, meaning in PRESETS.items() if own or name != ADAPTIVE}
        self._meanings = dict([own] if own else []) | presets
        self.box = named_box("Preset", list(self._meanings))
        self._budget = number_box("Budget", budget, 1, limits.PATHS)
        self._budget.setPrefix("at most ")
        self._budget.setSuffix(" paths")
        self._seed = number_box("Seed", 0)
        self._seed.setPrefix("seed ")
        self._lead = number_box("Lead at which drawing samples stops", LEAD, 1, 1000)
        self._lead.setPrefix("lead of ")
        self._lead.setSuffix(" votes")
        self._calls = number_box("Budget of calls for a text", 0, 0, limits.PATHS)
        self._calls.setPrefix("at most ")
        self._calls.setSuffix(" calls a text")
        self._calls.setSpecialValueText("default budget")
        self._meaning = label(role="muted")
        settings = self._budget, self._seed, self._lead, self._calls
        self.setLayout(column(row(self.box, *settings, None), self._meaning))
        self.setFocusProxy(self.box)
        self.box.currentIndexChanged.connect(self._describe)
        for signal in (self.box.currentIndexChanged, *(box.valueChanged for box in settings)):
            signal.connect(self.changed)
        self._describe()

    def _describe(self) -> None:
        self._meaning.setText(self._meanings[self.box.currentText()])
        self._budget.setVisible(self.preset == "beam")
        self._seed.setVisible(self.preset == "random")
        for box in (self._lead, self._calls):
            box.setVisible(self.preset == ADAPTIVE)

    @property
    def preset(self) -> str | None:
        return self.box.currentText() if self.box.currentText() in PRESETS else None

    @property
    def budget(self) -> int | None:
        if self.preset == ADAPTIVE:
            return self._calls.value() or None
        return self._budget.value() if self.preset == "beam" else None

    @property
    def lead(self) -> int | None:
        return self._lead.value() if self.preset == ADAPTIVE else None

    @property
    def seed(self) -> int:
        return self._seed.value()


class StrategyField(QWidget):
    """One layer's own strategy, with a field for each of its parameters."""

    changed = Signal()

    def __init__(self, layer: str) -> None:
        super().__init__()
        self._layer = layer
        self.box = named_box(f"Strategy of {layer}", ["as the preset", *STRATEGIES])
        self._parameters: dict[str, QLineEdit | QCheckBox] = {}
        self._row = row()
        self._same_word = check_box("same word, same decision", True)
        self._least = self._edit("minimum confidence", "")
        self._decorators = QWidget()
        self._decorators.setLayout(
            row(label("minimum confidence", wrap=False), self._least, self._same_word, None)
        )
        self._meaning = label(role="muted")
        self.setLayout(column(row(self.box, self._row, None), self._decorators, self._meaning))
        self._same_word.toggled.connect(self.changed)
        self.box.currentIndexChanged.connect(self._rebuild)
        self._rebuild()

    def _edit(self, name: str, text: str) -> QLineEdit:
        edit = QLineEdit(text, placeholderText="none")
        edit.setAccessibleName(f"{name} of {self._layer}")
        edit.setFixedWidth(self.fontMetrics().averageCharWidth() * 7)
        edit.textChanged.connect(self.changed)
        return edit

    def _rebuild(self) -> None:
        while (item := self._row.takeAt(0)) and (widget := item.widget()):
            widget.deleteLater()
        select = STRATEGIES.get(self.box.currentText())
        self._parameters = {}
        for name, default in (strategy_parameters(select) if select else {}).items():
            title = name.replace("_", " ")
            if isinstance(default, bool):
                self._parameters[name] = box = check_box(title, default)
                box.toggled.connect(self.changed)
            else:
                self._row.addWidget(label(title, wrap=False))
                self._parameters[name] = self._edit(title, "" if default is None else str(default))
            self._row.addWidget(self._parameters[name])
        self._decorators.setVisible(select is not None)
        self._meaning.setText(
            (select.__doc__ or "").split("\n")[0].replace("`", "") if select else ""
        )
        self._meaning.setVisible(select is not None)
        self.changed.emit()

    def strategy(self) -> Strategy | None:
        if self.box.currentText() not in STRATEGIES:
            return None
        parameters = {name: _value(field) for name, field in self._parameters.items()}
        return Strategy(
            self.box.currentText(), parameters, self._same_word.isChecked(), _value(self._least)
        )


def _value(field: QLineEdit | QCheckBox) -> Any:
    if isinstance(field, QCheckBox):
        return field.isChecked()
    if not field.text().strip():
        return None
    number = parse_number(field.text())
    return int(number) if number.is_integer() else number
