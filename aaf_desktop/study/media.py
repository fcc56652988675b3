"""Recordings and pictures of a text. They travel inside the study, so that one file is enough."""

from __future__ import annotations

import base64
import binascii
import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from aaf_desktop.basics.errors import AafError

MEDIA_NOUNS = {"audio": "recording", "image": "picture"}
"""What participants call the file that each of these columns of a text names."""

# No SVG, which can hold scripts and links.
_TYPES = {
    ".wav": "audio/wav",
    ".mp3": "audio/mpeg",
    ".flac": "audio/flac",
    ".ogg": "audio/ogg",
    ".oga": "audio/ogg",
    ".opus": "audio/ogg",
    ".m4a": "audio/mp4",
    ".aac": "audio/aac",
    ".webm": "audio/webm",
    ".png": "image/png",
    ".jpg": "image/jpeg",
    ".jpeg": "image/jpeg",
    ".gif": "image/gif",
    ".webp": "image/webp",
    ".bmp": "image/bmp",
}
_LARGEST = 50 * 2**20  # bytes


@dataclass(frozen=True)
class Medium:
    """`type` is a MIME type, and `data` the file in Base64."""

    type: str
    data: str

    @property
    def is_audio(self) -> bool:
        return self.type.startswith("audio/")

    @property
    def noun(self) -> str:
        return MEDIA_NOUNS["audio" if self.is_audio else "image"]

    @property
    def suffix(self) -> str:
        for suffix, known in _TYPES.items():
            if known == self.type:
                return suffix
        raise AafError(f'a study cannot hold a file of the type "{self.type}"')

    def content(self) -> bytes:
        try:
            return base64.b64decode(self.data, validate=True)
        except (binascii.Error, ValueError):
            raise AafError("a recording or picture in the study is damaged") from None


def folders_near(sources: Iterable[Path]) -> list[Path]:
    """Where the files that these runs or data sets name may lie."""
    folders = [folder for path in sources for folder in (path, path.parent) if folder.is_dir()]
    return list(dict.fromkeys([*folders, Path()]))


def find_medium(name: str, folders: Sequence[Path]) -> Medium:
    """Read the file of this name from the first folder that has it."""
    places = [folder / Path(name).expanduser() for folder in folders]
    path = next((place for place in places if os.path.isfile(place)), places[0])  # noqa: PTH113
    if path.suffix.lower() not in _TYPES:
        remedy = f"Convert it to one of {', '.join(_TYPES)}."
        raise AafError("browsers cannot play or show this kind of file", file=path, remedy=remedy)
    try:
        if not path.is_file():
            remedy = "Put it there, or leave the media out (--no-media)."
            raise AafError("a text names this file, but it is missing", file=path, remedy=remedy)
        if path.stat().st_size > _LARGEST:
            cause = f"a recording or picture may have at most {_LARGEST // 2**20} MB"
            raise AafError(cause, file=path, remedy="Shorten or compress it.")
        content = path.read_bytes()
    except OSError as error:
        raise AafError(f"cannot be read: {error.strerror}", file=path) from None
    return Medium(_TYPES[path.suffix.lower()], base64.b64encode(content).decode())
