"""The tags, notes and corrected references that a folder of runs keeps."""

from __future__ import annotations

from pathlib import Path

import msgspec

from aaf_desktop.files.decoding import reading
from aaf_desktop.files.json_files import check_envelope, envelope, read_json, typed, write_json
from aaf_desktop.files.outputs import json_kind
from aaf_desktop.stores.gold.judgment_forms import judgments_path
from aaf_desktop.trees.annotations import Annotations

VERSION = 1
ANNOTATIONS = "annotations.aafnotes"  # not *.json, which EAGLE would take for a run
ANNOTATIONS_FILE = json_kind("a data set's annotations", "annotations")


def annotations_path(folder: Path) -> Path:
    """Beside the judgments, which for a sample is not in its folder."""
    return judgments_path(folder / "run").with_name(ANNOTATIONS)


def save_annotations(annotations: Annotations, path: Path) -> None:
    write_json(path, envelope("annotations", VERSION) | msgspec.to_builtins(annotations))


def load_annotations(folder: Path) -> Annotations:
    path = annotations_path(folder)
    if not path.is_file():
        return Annotations()
    with reading(path):
        document = read_json(path, compose=False)
        check_envelope(document, "annotations", VERSION)
        return typed(document, Annotations)
