"""A banner for what the agents and importers have to say, each thing once."""

from __future__ import annotations

import logging
from collections.abc import Callable

from PySide6.QtCore import Signal, SignalInstance
from PySide6.QtWidgets import QFrame

from aaf_desktop.gui.widgets import button, label, row


class _Relay(logging.Handler):
    def __init__(self, heard: SignalInstance) -> None:
        super().__init__(logging.WARNING)
        self._heard = heard

    def emit(self, record: logging.LogRecord) -> None:
        self._heard.emit(record.getMessage())


class NoticeBanner(QFrame):
    _heard = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.setProperty("role", "banner")
        self.text = label()
        self._accepted: Callable[[], object] | None = None
        self._declined: Callable[[], object] | None = None
        self.accept = button("", lambda: self._answer(self._accepted), primary=True)
        self.dismiss = button("Dismiss", lambda: self._answer(self._declined))
        self.setLayout(row(self.text, self.accept, self.dismiss, margin=6, grow=self.text))
        self.hide()
        self._offered = ""
        self._said: set[str] = set()
        self._relay = _Relay(self._heard)
        self._heard.connect(self._show_once)
        logging.getLogger("aaf_desktop").addHandler(self._relay)

    def stop_listening(self) -> None:
        logging.getLogger("aaf_desktop").removeHandler(self._relay)

    def _show_once(self, notice: str) -> None:
        if notice not in self._said:
            self._said.add(notice)
            if self._accepted:  # an offer must not get lost
                self.text.setText(f"{self._offered}\n{notice}")
            else:
                self.offer(notice)

    def offer(
        self,
        text: str,
        verb: str = "",
        accepted: Callable[[], object] | None = None,
        declined: Callable[[], object] | None = None,
    ) -> None:
        self._offered, self._accepted, self._declined = text, accepted, declined
        self.text.setText(text)
        self.accept.setText(verb)
        self.accept.setVisible(bool(verb))
        self.show()

    def withdraw(self, accepted: Callable[[], object]) -> None:
        """Take back an offer, if it is still the one that is shown."""
        if self._accepted is accepted:
            self._answer(None)

    def _answer(self, answer: Callable[[], object] | None) -> None:
        self._accepted = self._declined = None
        self.hide()
        if answer:
            answer()
