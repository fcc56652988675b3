"""A banner for what the agents and importers have to say, each thing once."""

from __future__ import annotations

import logging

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
        self.setLayout(row(self.text, button("Dismiss", self.hide), margin=8, grow=self.text))
        self.hide()
        self._said: set[str] = set()
        self._relay = _Relay(self._heard)
        self._heard.connect(self._show_once)
        logging.getLogger("aaf_desktop").addHandler(self._relay)

    def stop_listening(self) -> None:
        logging.getLogger("aaf_desktop").removeHandler(self._relay)

    def _show_once(self, notice: str) -> None:
        if notice not in self._said:
            self._said.add(notice)
            self.text.setText(notice)
            self.show()
