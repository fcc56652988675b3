"""What a format is, and what a user can tell its reader."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from aaf_desktop.model.progress import Progress
from aaf_desktop.model.rows import HypothesisRows


@dataclass(frozen=True)
class ReadOptions:
    """`format` overrides what is recognised. `columns` maps our field names to the file's, or to
    "" for none. `scales` declares what a layer's confidences are."""

    format: str | None = None
    columns: Mapping[str, str] = field(default_factory=dict)
    scales: Mapping[str, str | None] = field(default_factory=dict)


@dataclass(frozen=True)
class Format:
    """`recognise` is given the path and the start of its text, which is "" for a folder.

    `name` is what `--format` takes, and `title` what people call such a file.
    """

    name: str
    title: str
    recognise: Callable[[Path, str], bool]
    read: Callable[[Path, ReadOptions, Progress], HypothesisRows]
