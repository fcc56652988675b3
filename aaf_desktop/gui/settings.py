"""What the window remembers between starts."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QByteArray, QSettings

from aaf_desktop.files.places import data_folder, is_shipped

VERSION = 1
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

    def remember(self, paths: Sequence[Path]) -> None:
        new = [path.resolve() for path in paths if not is_shipped(path)]
        recent = list(dict.fromkeys(new + self.recent()))[:_RECENT]
        self._store.remove("recent")
        for position, path in enumerate(recent):
            self._set(f"recent/{position}", str(path))

    def _set(self, key: str, value: object) -> None:
        self._store.setValue("version", VERSION)
        self._store.setValue(key, value)
        self._store.sync()
