"""The Explore dialog's fields for a pipeline of one chat step."""

from __future__ import annotations

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QDoubleSpinBox, QFormLayout, QLineEdit, QPlainTextEdit, QWidget

from aaf_desktop.agents.chat.endpoint import Endpoint
from aaf_desktop.agents.chat.settings import ChatSettings
from aaf_desktop.agents.chat.single_step import SingleStep
from aaf_desktop.basics.errors import AafError
from aaf_desktop.gui.explore.fields import named_box, number_box
from aaf_desktop.gui.parts.widgets import panel, row
from aaf_desktop.metrics.answer_rules import RULE_NAMES


class ChatFields(QObject):
    """They are rows of the dialog's own form, so that their labels line up with the others."""

    changed = Signal()

    def __init__(self, form: QFormLayout) -> None:
        super().__init__(form)
        self._form = form
        self.address = _line(
            "Address", "As in http://127.0.0.1:8080/v1 or https://api.openai.com/v1"
        )
        self.model = _line("Model", "Its name on that server")
        self.key_variable = _line(
            "Key variable", "The name of the environment variable with the key, if one is needed"
        )
        self.prompt = QPlainTextEdit("{text}", tabChangesFocus=True)
        self.prompt.setPlaceholderText("{text} stands for each text")
        self.prompt.setAccessibleName("Prompt")
        policy = self.prompt.sizePolicy()
        policy.setVerticalStretch(1)
        policy.setVerticalPolicy(policy.Policy.Ignored)  # it gives way before the form scrolls
        self.prompt.setMinimumHeight(4 * self.prompt.fontMetrics().height())
        self.prompt.setSizePolicy(policy)
        self.samples = number_box("Samples", 5, 1, 10_000)
        self.temperature = QDoubleSpinBox(
            prefix="at temperature ", maximum=2, singleStep=0.1, value=1
        )
        self.temperature.setAccessibleName("Temperature")
        self.max_tokens = number_box("Tokens per reply", ChatSettings.max_tokens, 1, 10**6)
        self.max_tokens.setPrefix("of at most ")
        self.max_tokens.setSuffix(" tokens")
        self.answer = named_box("Rule for answers", ["the whole reply", *RULE_NAMES])
        self.answer.removeItem(self.answer.findText("whole"))
        sampling = panel(row(self.samples, self.max_tokens, self.temperature, None))
        sampling.setFocusProxy(self.samples)
        self._rows: dict[str, QWidget] = {
            "&Address": self.address,
            "&Model": self.model,
            "&Key variable": self.key_variable,
            "Prompt": self.prompt,
            "&Samples": sampling,
            "A&nswer": self.answer,
        }
        for title, field in self._rows.items():
            form.addRow(title, field)
        for signal in (
            *(edit.textChanged for edit in (self.address, self.model, self.key_variable)),
            *(box.valueChanged for box in (self.samples, self.temperature, self.max_tokens)),
            self.prompt.textChanged,
            self.answer.currentIndexChanged,
        ):
            signal.connect(self.changed)

    def show(self, is_shown: bool) -> None:
        for field in self._rows.values():
            self._form.setRowVisible(field, is_shown)

    @property
    def is_filled_in(self) -> bool:
        return bool(self.address.text() and self.model.text())

    def fill_in(self, step: SingleStep) -> None:
        settings = step.settings
        self.address.setText(settings.address or "")
        self.model.setText(settings.model)
        self.key_variable.setText(settings.key_variable or "")
        self.prompt.setPlainText(settings.prompt)
        self.samples.setValue(settings.samples or 1)
        self.max_tokens.setValue(settings.max_tokens)
        self.temperature.setValue(settings.temperature or 0)
        self.answer.setCurrentIndex(max(self.answer.findText(step.answer or ""), 0))

    def endpoint(self) -> Endpoint:
        if not self.address.text().strip():
            raise AafError("give the server's address")
        return Endpoint.of(self.address.text(), self.key_variable.text().strip() or None)

    def step(self) -> SingleStep:
        """A key that was pasted in place of its variable's name gets no further than this."""
        endpoint = self.endpoint()
        endpoint.key()
        settings = ChatSettings(
            model=self.model.text().strip(),
            prompt=self.prompt.toPlainText(),
            address=endpoint.address,
            key_variable=endpoint.key_variable,
            samples=self.samples.value(),
            max_tokens=self.max_tokens.value(),
            temperature=self.temperature.value(),
        )
        return SingleStep(
            settings, self.answer.currentText() if self.answer.currentIndex() else None
        )


def _line(name: str, hint: str) -> QLineEdit:
    edit = QLineEdit(placeholderText=hint)
    edit.setAccessibleName(name)
    return edit
