"""The references that a folder of runs keeps, once they are matched to its layers."""

from __future__ import annotations

from pathlib import Path

from aaf_desktop.files.json_files import check_envelope, envelope, read_json, typed, write_json
from aaf_desktop.files.outputs import json_kind
from aaf_desktop.files.text import reading
from aaf_desktop.model.references import References

VERSION = 1
BESIDE_RUNS = "references.aafgold"
REFERENCES_FILE = json_kind("a data set's references", "references")


def save_references(references: References, path: Path) -> None:
    write_json(path, envelope("references", VERSION) | {"layers": references.layers})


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
        return References(layers)
