"""Playing a text's recording. Qt's essentials have no player."""

from __future__ import annotations

import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any

from PySide6.QtCore import QStandardPaths, QUrl
from PySide6.QtGui import QDesktopServices

from aaf_desktop.basics.errors import AafError
from aaf_desktop.files.writing import write_bytes
from aaf_desktop.study.media import Medium
from aaf_desktop.trees.text_ids import fingerprint

_FOR_THE_SYSTEM = ("audio/mp4", "audio/aac", "audio/webm", "audio/ogg")  # of Ogg, Opus


class Player:
    def __init__(self) -> None:
        self._device: Any = None

    @property
    def is_playing(self) -> bool:
        return bool(self._device and self._device.running)

    def play(self, recording: Medium) -> str:
        """Return what the listener has to know, if anything."""
        import miniaudio

        self.stop()
        try:
            sound = miniaudio.stream_memory(recording.content())
            self._device = miniaudio.PlaybackDevice(backends=_backends())
            self._device.start(sound)
        except miniaudio.DecodeError:
            if recording.type in _FOR_THE_SYSTEM and _open_elsewhere(recording):
                return "The recording was handed to your system's player. Stop it there."
            return "This recording cannot be played here. Skip what you cannot judge without it."
        except miniaudio.MiniaudioError:
            return "The recording cannot be played: this computer has no sound output."
        return ""

    def stop(self) -> None:
        if self._device:
            self._device.close()
        self._device = None


def _backends() -> list[Any]:
    """Without this list, a computer that has no sound would play in silence."""
    from miniaudio import Backend

    return [backend for backend in Backend if backend.name not in ("NULL", "CUSTOM")]


def _open_elsewhere(recording: Medium) -> bool:
    cache = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.CacheLocation)
    name = f"recording-{fingerprint(recording.data, 16)}{recording.suffix}"
    path = Path(cache or tempfile.mkdtemp()) / name
    with suppress(AafError):
        write_bytes(path, recording.content())
        return QDesktopServices.openUrl(QUrl.fromLocalFile(path))
    return False
