"""The one rule for what a command or a dialog may write over.

An output is refused if it is one of the inputs, another output of the same command, or an
existing file of another kind. Empty files and devices are writable. A read-only file is refused
even with force.

    check_outputs([(output, RUN), (plot, PLOT)], inputs=[words], force=force)

A format's `OutputKind` stands beside its writer; those that many writers share stand here.
"""

from __future__ import annotations

import csv
import io
import re
import stat
import zipfile
import zlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from aaf_desktop.basics.errors import AafError
from aaf_desktop.files.decoding import first_text
from aaf_desktop.files.parquet import is_parquet, parquet_header
from aaf_desktop.files.writing import check_writable

_START = 2**20  # bytes; a run's text comes before its mark, and may be long


class WouldOverwrite(AafError):
    """The refusal that the user may overrule, with `--force` or in a dialog."""


@dataclass(frozen=True)
class OutputKind:
    """`recognise` says whether a file that exists is of this kind, and so may be replaced.

    `name` completes "this file is not ...". With `may_be_folder`, a folder is added to.
    """

    name: str
    recognise: Callable[[Path], bool]
    may_be_folder: bool = False


Output = tuple[Path | None, OutputKind]


def check_outputs(
    outputs: Iterable[Output], inputs: Iterable[Path | None] = (), *, force: bool = False
) -> None:
    """Call this before the work starts. A path that is None was not asked for."""
    read = {_identity(path) for path in inputs if path}
    written = set()
    for path, kind in outputs:
        if path is None or _is_added_to_or_device(path, kind):
            continue
        check_writable(path)
        if force:
            continue
        identity = _identity(path)
        if identity in written:
            raise _refusal("two outputs would go to this one file", path)
        written.add(identity)
        if not path.exists() or not path.stat().st_size:
            continue
        if identity in read:
            raise _refusal("this file is one of the inputs", path)
        if kind is UNMARKED:
            raise _refusal("this file exists already", path)
        if not _is_of_kind(path, kind):
            raise _refusal(f"this file exists, and is not {kind.name}", path)


def _refusal(cause: str, path: Path) -> WouldOverwrite:
    return WouldOverwrite(cause, file=path, remedy="Choose another name, or add --force.")


def _is_added_to_or_device(path: Path, kind: OutputKind) -> bool:
    """Refuses what no force can write: a file as a folder, or a folder as a file."""
    try:
        mode = path.stat().st_mode
    except FileNotFoundError:
        return kind is FOLDER
    except OSError as error:
        raise AafError(f"cannot be written: {error.strerror}", file=path) from None
    if kind is FOLDER and not stat.S_ISDIR(mode):
        raise AafError("this is a file, and a folder is needed", file=path)
    if stat.S_ISDIR(mode) and not kind.may_be_folder:
        raise AafError("this is a folder, and a file's name is needed", file=path)
    return not stat.S_ISREG(mode)


def _identity(path: Path) -> object:
    """Equal for two names of one file: links, and spellings that the file system takes as one."""
    try:
        found = path.stat()
    except OSError:
        return path.resolve()
    return (found.st_dev, found.st_ino) if found.st_ino else path.resolve()


def _is_of_kind(path: Path, kind: OutputKind) -> bool:
    try:
        return kind.recognise(path)
    except (AafError, OSError):
        return False


def marked_kind(name: str, mark: bytes) -> OutputKind:
    """Files in whose first megabyte the regular expression `mark` is found."""

    def recognise(path: Path) -> bool:
        with path.open("rb") as file:
            return re.search(mark, file.read(_START)) is not None

    return OutputKind(name, recognise)


def json_kind(name: str, kind: str) -> OutputKind:
    """Our JSON files that begin with `envelope(kind, ...)`."""
    return marked_kind(name, rb'\A(\xef\xbb\xbf)?\s*\{\s*"format"\s*:\s*"aaf-%b"' % kind.encode())


def table_kind(
    name: str, first_columns: Iterable[str], *, and_no_others: bool = False
) -> OutputKind:
    """Our CSV, TSV or Parquet tables whose header begins with these columns."""
    columns = list(first_columns)
    compared = None if and_no_others else len(columns)

    def recognise(path: Path) -> bool:
        if is_parquet(path):
            return parquet_header(path)[:compared] == columns
        start = first_text(path, 2**16).lstrip("\ufeff")
        readers = (csv.reader(io.StringIO(start, newline=""), delimiter=mark) for mark in ",\t")
        return any(next(rows, [])[:compared] == columns for rows in readers)

    return OutputKind(name, recognise)


def any_kind(name: str, *kinds: OutputKind) -> OutputKind:
    """Files of one of several kinds, such as one table in either of its formats."""
    return OutputKind(
        name,
        lambda path: any(_is_of_kind(path, kind) for kind in kinds),
        any(kind.may_be_folder for kind in kinds),
    )


def _is_compact_run(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive, archive.open("manifest.json") as manifest:
            return b'"aaf-run"' in manifest.read(200)
    except (zipfile.BadZipFile, zlib.error, KeyError, EOFError, ValueError, RuntimeError):
        return False


FOLDER = OutputKind("a folder", lambda path: False, may_be_folder=True)
"""A folder that is added to. List the files in it too, where their names could be the user's."""

UNMARKED = OutputKind("ours", lambda path: False)
"""An export that carries no mark of ours, and so never replaces a file without force."""

RUN = any_kind(
    "a run",
    marked_kind("a run", rb'(?is)\A(\xef\xbb\xbf)?\s*\{.*[^\\]"explorationRoot"\s*:'),
    OutputKind("a run", _is_compact_run),
)

PLOT = marked_kind(
    "a plot",
    rb"(?s)\A(\x89PNG.{,200}Software\0Matplotlib|<\?xml.{,1000}<dc:title>Matplotlib v"
    rb"|%PDF-.*/Creator \(Matplotlib v)",
)
