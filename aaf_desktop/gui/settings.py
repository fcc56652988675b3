"""What the window remembers between starts.

Version 2 added the work and unfinished batches, and version 3 the choice of groups.
"""

from __future__ import annotations

import json
from collections.abc import Sequence
from pathlib import Path
from typing import TypeVar

import msgspec
from PySide6.QtCore import QByteArray, QSettings

from aaf_desktop.files.places import data_folder, is_shipped
from aaf_desktop.window_state.remembered_work import RememberedWork

T = TypeVar("T")

VERSION = 3
_RECENT = 8


class Settings:
    def __init__(self) -> None:
        self._store = QSettings(str(data_folder() / "settings.ini"), QSettings.Format.IniFormat)

    def state(self, name: str) -> QByteArray:
        value = self._store.value(f"window/{name}")
        return value if isinstance(value, QByteArray) else QByteArray()

    def keep_state(self, name: str, state: QByteArray) -> None:
        self._set(f"window/{name}", state)

    def recent(self) -> list[Path]:
        names = (self._store.value(f"recent/{n}") for n in range(_RECENT))
        return [Path(name) for name in names if isinstance(name, str) and Path(name).exists()]

    def keep_recent(self, paths: Sequence[Path]) -> None:
        new = [path.resolve() for path in paths if not is_shipped(path)]
        recent = list(dict.fromkeys(new + self.recent()))[:_RECENT]
        self._store.remove("recent")
        for position, path in enumerate(recent):
            self._set(f"recent/{position}", str(path))

    def works(self) -> list[RememberedWork]:
        """On the last few data sets, the latest first."""
        return self.record("works", list[RememberedWork]) or []

    def open_work(self) -> RememberedWork | None:
        """What was open when the window closed."""
        return next(iter(self.works()), None) if self.record("is_open", bool) else None

    def keep_work(self, work: RememberedWork | None) -> None:
        """None says that nothing is open."""
        if work:
            others = [other for other in self.works() if other.sources != work.sources]
            self.keep_record("works", [work, *others][:_RECENT])
        self.keep_record("is_open", work is not None)

    def record(self, name: str, kind: type[T]) -> T | None:
        """None if there is none, or if it is damaged: settings must never keep the window shut."""
        try:
            return msgspec.convert(json.loads(str(self._store.value(f"work/{name}"))), kind)
        except (msgspec.ValidationError, ValueError):
            return None

    def keep_record(self, name: str, record: object) -> None:
        self._set(f"work/{name}", json.dumps(msgspec.to_builtins(record)))

    def _set(self, key: str, value: object) -> None:
        self._store.setValue("version", VERSION)
        self._store.setValue(key, value)
        self._store.sync()
