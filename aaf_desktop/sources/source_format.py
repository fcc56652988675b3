"""What a format is, and what a user can tell its reader."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from aaf_desktop.basics.errors import AafError
from aaf_desktop.basics.progress import Progress
from aaf_desktop.basics.words import keyword
from aaf_desktop.trees.hypothesis_rows import HypothesisRows


@dataclass(frozen=True)
class ReadOptions:
    """`format` overrides what is recognised. `columns` maps our field names to the file's, or to
    "" for none. `scales` declares what a layer's confidences are. `sheet` names a workbook's.

    `texts` is a file with the texts' words. It is applied after any reader, and so are `scales`.
    `collection` has the words of a ranking's documents. `further_files` were given with the first.
    With `lines_per_text`, the file is plain lines, and each is a hypothesis. With `pool`, files
    that share a text are its samples together. `answer` names the rule that takes the answer out of
    each value.
    """

    format: str | Format | None = None
    columns: Mapping[str, str] = field(default_factory=dict)
    scales: Mapping[str, str | None] = field(default_factory=dict)
    texts: str | os.PathLike[str] | None = None
    sheet: str | None = None
    keep_subwords: bool = False
    collection: str | os.PathLike[str] | None = None
    further_files: Sequence[Path] = ()
    lines_per_text: int | None = None
    answer: str | None = None
    pool: bool = False

    def column(self, name: str) -> str | None:
        """What `columns` says for a field, however the field is spelt."""
        return next((x.strip() for key, x in self.columns.items() if keyword(key) == name), None)


class ColumnChoices(NamedTuple):
    """A file's columns or keys, and for each field the one that would be taken.

    That is "" where there is none, and None where only reading the file shows it.
    `record` is the first one, as the file has it.
    """

    names: Sequence[str]
    proposed: Mapping[str, str | None]
    record: Any = None


@dataclass(frozen=True)
class Format:
    """A kind of file that holds hypotheses.

    Args:
        name: What `--format` takes.
        title: What people call such a file.
        recognise: Says whether a file is of this kind. It is given the path and the first 64 KiB as
            text, which is "" for a folder or a binary file.
        read: Is given the path, the options and `progress`, and returns what `RowCollector.finish`
            does.
        choices: For a format that heeds `columns`: gives those that a dialog offers.
        has_subwords: Marks such as `@@ ` are joined in whatever it reads.
        takes_further_files: It reads several files that are given together itself.
        can_be_cut: The first lines of a large file are enough for a preview.

    >>> def read(path, options, progress):
    ...     collector = aaf.RowCollector()
    ...     for _, line in aaf.numbered_lines(path):
    ...         text_id, guess = line.split(" >> ")
    ...         collector.add(text_id, "guess", guess)
    ...     return collector.finish()
    >>> arrows = aaf.Format("arrows", "lines with arrows", lambda _, start: " >> " in start, read)
    >>> from pathlib import Path
    >>> _ = Path("guesses.txt").write_text("u1 >> play chess")
    >>> aaf.open_dataset("guesses.txt", format=arrows).ids
    ['u1']
    """

    name: str
    title: str
    recognise: Callable[[Path, str], bool]
    read: Callable[[Path, ReadOptions, Progress], HypothesisRows]
    choices: Callable[[Path, ReadOptions], ColumnChoices] | None = None
    has_subwords: bool = False
    takes_further_files: bool = False
    can_be_cut: bool = False


class UnknownFormat(AafError):
    """A reader found nothing of its format. The catalog adds which formats can be read."""
