"""The references that a folder of runs keeps, once they are matched to its layers."""

from __future__ import annotations

import zlib
from pathlib import Path

from aaf_desktop.basics.errors import AafError
from aaf_desktop.basics.words import normal
from aaf_desktop.files.decoding import reading
from aaf_desktop.files.json_files import (
    check_envelope,
    envelope,
    json_bytes,
    read_json,
    typed,
    write_json,
)
from aaf_desktop.files.outputs import json_kind
from aaf_desktop.trees.gold.references import References

VERSION = 2  # adds the checksum
BESIDE_RUNS = "references.aafgold"
REFERENCES_FILE = json_kind("a data set's references", "references")


def save_references(references: References, path: Path) -> None:
    layers = references.layers
    content = {"checksum": _checksum(layers), "layers": layers}
    write_json(path, envelope("references", VERSION) | content)


def load_references(path: Path) -> References:
    """No references, if there is no such file."""
    if not path.is_file():
        return References()
    with reading(path):
        document = read_json(path)
        check_envelope(document, "references", VERSION)
        layers = typed(
            document.get("layers"), dict[str, dict[str, dict[str, float]]], at="$.layers"
        )
        if "checksum" in document and document["checksum"] != _checksum(document["layers"]):
            remedy = 'Copy it again. If you have edited it, remove its line "checksum".'
            raise AafError("the references do not match their checksum", remedy=remedy)
        return References(layers)


def _checksum(layers: object) -> int:
    """Of the content as it is read, so that other line ends or indentation change nothing."""
    return zlib.crc32(normal(json_bytes(layers).decode()).encode())
