"""The table of formats, which every way of opening a file asks."""

from __future__ import annotations

import logging
import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from aaf_desktop.basics.errors import AafError, suggest
from aaf_desktop.basics.plugins import load_plugin, plugin_names
from aaf_desktop.basics.progress import Progress, quiet
from aaf_desktop.basics.words import keyword
from aaf_desktop.files.decoding import NotText, first_text, reading, start_of
from aaf_desktop.files.own_files import own_kind
from aaf_desktop.sources.formats import (
    espnet,
    fairseq,
    kaldi,
    lines,
    moses,
    openai,
    our_table,
    squad,
    trec,
    wide,
)
from aaf_desktop.sources.nested_json import reader
from aaf_desktop.sources.source_format import Format, ReadOptions, UnknownFormat
from aaf_desktop.sources.subwords import with_subwords_joined
from aaf_desktop.sources.words_of_texts import with_collection, with_media_found, with_texts
from aaf_desktop.trees.hypothesis_rows import HypothesisRows

_BUILT_IN = (
    espnet.FORMAT,
    trec.FORMAT,
    moses.FORMAT,
    fairseq.FORMAT,
    kaldi.FORMAT,
    squad.FORMAT,
    openai.FORMAT,
    reader.FORMAT,
    wide.FORMAT,
    our_table.FORMAT,
    lines.FORMAT,
)
_OTHER_NAMES = {"marian": "moses", "jsonl": "json", "csv": "table", "tsv": "table"}
_OWN_FILES = {
    "run": ("a run", "It needs no import; aaf convert changes its format."),
    "data set": ("a data set", "It needs no import; aaf convert changes its format."),
    "study": ("a study", "Answer it with: aaf FILE."),
    "results": ("a participant's answers to a study", "Give it to aaf study merge."),
    "key": ("the key of a study", "Give it to aaf study merge."),
    "judgments": ("a file of judgments", "Give it as --gold, with the runs."),
    "references": ("a file of references", "Open the folder that it lies in."),
    "rating": ("a saved rating", "Give it as --rating, with the runs."),
}
_log = logging.getLogger(__name__)


def formats() -> list[Format]:
    """In the order in which they are asked: the more telling a format's marks, the earlier.

    Those of other packages come first, since ours end with any JSON and any table.
    """
    added = []
    for name in _added_names(*sys.path):
        try:
            added.append(_plugin(name))
        except AafError as error:
            _log.warning("A format is left out. %s", error)
    return [*added, *_BUILT_IN]


@lru_cache(maxsize=1)
def _added_names(*search_path: str) -> list[str]:
    """Looking through every installed package takes longer than reading a small file."""
    return plugin_names("formats")


def _plugin(name: str) -> Format:
    found = load_plugin("formats", name)
    if not isinstance(found, Format):
        raise AafError(f'"{name}" is not a Format')
    return found


def recognised_format(path: Path) -> Format | None:
    start = start_of(path)
    return next((known for known in formats() if _recognises(known, path, start)), None)


def _recognises(known: Format, path: Path, start: str) -> bool:
    if known in _BUILT_IN:
        return known.recognise(path, start)
    try:
        return known.recognise(path, start)
    except Exception as error:  # another package's fault must not keep every file from opening
        _log.warning('The format "%s" failed to look at %s: %r.', known.name, path.name, error)
        return False


def format_of(path: Path, options: ReadOptions) -> Format:
    """The format that the options name, or else the one that recognises the file."""
    if options.format:
        return options.format if isinstance(options.format, Format) else _named(options.format)
    with reading(path):
        path.stat()
        refuse_own_file(path)
        if options.lines_per_text is not None:
            return lines.FORMAT
        recognised = recognised_format(path)
        if recognised in (wide.FORMAT, reader.FORMAT) and our_table.fits_corrections(path, options):
            return our_table.FORMAT
        if recognised is our_table.FORMAT and our_table.corrections_mean_lists(path, options):
            return reader.FORMAT
        if recognised:
            return recognised
        if options.columns and start_of(path):
            return our_table.FORMAT
        raise refusal(path)


def _named(name: str) -> Format:
    if ":" in name:
        return _plugin(name)
    known = formats()
    for candidate in known:
        if keyword(candidate.name) == _OTHER_NAMES.get(keyword(name), keyword(name)):
            return candidate
    remedy = suggest(name, [candidate.name for candidate in known])
    raise AafError(f'there is no format "{name}"', remedy=remedy)


def refuse_own_file(path: Path) -> None:
    if kind := own_kind(path):
        what, remedy = _OWN_FILES.get(kind, (f"a {kind} file of AAF Desktop", None))
        cause = f"this is {what}" if kind in ("run", "data set") else f"this is {what}, not a run"
        raise AafError(cause, file=path, remedy=remedy)


def refusal(path: Path) -> AafError:
    """For a file that no format recognises. A damaged archive raises its own error."""
    cause = "this is in no format that can be read"
    try:
        start = None if path.is_dir() else first_text(path).strip("\ufeff \t\r\n")
        if start == "":
            return AafError("the file is empty", file=path)
        if start and "\0" in start:
            cause = "this holds NUL bytes, and is in no format that can be read"
        elif start and start[0] not in "<[{":
            return AafError(cause, file=path, remedy=f"{readable_formats()} {lines.HINT}")
    except NotText as error:
        cause = f"this is {error.kind}, and in no format that can be read"
    return AafError(cause, file=path, remedy=readable_formats())


def readable_formats() -> str:
    titles = "; ".join(f"{known.title} ({known.name})" for known in formats())
    return f"These can be read: {titles}."


def grouped_sources(paths: Sequence[Path], options: ReadOptions) -> list[tuple[Path, ReadOptions]]:
    """Each source with its options. Files that belong together, as TREC runs do, are one source."""
    groups: dict[Format | Path, list[Path]] = {}
    for path in paths:
        key: Format | Path = path
        with suppress(AafError):  # reading it says what is wrong
            found = format_of(path, options)
            key = found if found.takes_further_files else path
        groups.setdefault(key, []).append(path)
    return [(first, replace(options, further_files=rest)) for first, *rest in groups.values()]


def read_source(path: Path, options: ReadOptions, progress: Progress = quiet) -> HypothesisRows:
    chosen = format_of(path, options)
    with reading(path):
        if options.columns and not chosen.choices:
            _log.warning('The format "%s" has no columns, so --column is not used.', chosen.name)
        try:
            rows = chosen.read(path, options, progress)
        except UnknownFormat as error:
            error.remedy = f"{error.remedy or ''} {readable_formats()}".strip()
            raise
    if options.texts:
        rows = with_texts(rows, Path(options.texts))
    if options.collection:
        rows = with_collection(rows, Path(options.collection))
    if chosen.has_subwords and not options.keep_subwords:
        rows = with_subwords_joined(rows)
    return with_media_found(rows, path)
