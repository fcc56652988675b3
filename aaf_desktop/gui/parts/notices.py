"""A banner for what the agents and importers have to say, each thing once."""

from __future__ import annotations

import logging
import re
from collections.abc import Callable, Iterable

from PySide6.QtCore import Signal, SignalInstance
from PySide6.QtWidgets import QFrame

from aaf_desktop.gui.parts.widgets import button, label, row

_MOST_NOTICES = 3
_OPTION_ADVICE = re.compile(r"; --[^;]*\.$")


def without_option_advice(notice: str) -> str:
    """In the window, a field does what an option does on the command line."""
    return _OPTION_ADVICE.sub(".", notice)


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
        self._notices: list[str] = []
        self._said: set[str] = set()
        self._relay = _Relay(self._heard)
        self._heard.connect(self._show_once)
        logging.getLogger("aaf_desktop").addHandler(self._relay)

    def stop_listening(self) -> None:
        logging.getLogger("aaf_desktop").removeHandler(self._relay)

    def _show_once(self, notice: str) -> None:
        if notice not in self._said:
            self._said.add(notice)
            self._notices.append(without_option_advice(notice))
            self._write()

    def note_as_said(self, notices: Iterable[str]) -> None:
        """The user has read these elsewhere."""
        self._said.update(notices)

    def forget_notices(self) -> None:
        """They were about data that now gives way. An offer stays."""
        self._said, self._notices = set(), []
        self._write()

    def _write(self) -> None:
        lines = [line for line in (self._offered, *self._notices[-_MOST_NOTICES:]) if line]
        self.text.setText("\n".join(lines))
        self.accept.setVisible(self._accepted is not None)
        self.setVisible(bool(lines))

    def offer(
        self,
        text: str,
        verb: str,
        accepted: Callable[[], object],
        declined: Callable[[], object] | None = None,
    ) -> None:
        self._offered, self._accepted, self._declined = text, accepted, declined
        self.accept.setText(verb)
        self._write()

    def withdraw(self, accepted: Callable[[], object]) -> None:
        """Take back an offer, if it is still the one that is shown."""
        if self._accepted is accepted:
            self._offered, self._accepted, self._declined = "", None, None
            self._write()

    def _answer(self, answer: Callable[[], object] | None) -> None:
        self._offered, self._accepted, self._declined, self._notices = "", None, None, []
        self._write()
        if answer:
            answer()
