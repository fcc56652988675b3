"""The table of formats, which every way of opening a file asks."""

from __future__ import annotations

import logging
import re
import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from aaf_desktop.basics.errors import AafError, suggest
from aaf_desktop.basics.plugins import load_plugin, plugin_names
from aaf_desktop.basics.progress import Progress, quiet
from aaf_desktop.basics.words import keyword, listed, natural_key
from aaf_desktop.files.decoding import NotText, first_text, reading, start_of, suffix_of
from aaf_desktop.files.own_files import own_kind
from aaf_desktop.files.tables.headers import first_columns
from aaf_desktop.sources.fields import KNOWN_COLUMNS, columns_of_samples, proposed_columns
from aaf_desktop.sources.formats import (
    anthropic,
    espnet,
    evalplus,
    fairseq,
    human_eval,
    inspect_ai,
    kaldi,
    lines,
    lm_eval,
    moses,
    named_systems,
    openai,
    our_table,
    qwen,
    squad,
    trec,
    wide,
)
from aaf_desktop.sources.nested_json import reader
from aaf_desktop.sources.nested_json.flat_rows import has_record_per_hypothesis, names_paths
from aaf_desktop.sources.nested_json.recognition import lists_rivals
from aaf_desktop.sources.shards import joined_rows
from aaf_desktop.sources.source_format import Format, ReadOptions, UnknownFormat
from aaf_desktop.sources.subwords import with_subwords_joined
from aaf_desktop.sources.words_of_texts import with_collection, with_media_found, with_texts
from aaf_desktop.stores.folder.folder_index import INDEX
from aaf_desktop.stores.runs.run_files import find_runs
from aaf_desktop.trees.hypothesis_rows import HypothesisRows

_BUILT_IN = (
    espnet.FORMAT,
    trec.FORMAT,
    moses.FORMAT,
    fairseq.FORMAT,
    kaldi.FORMAT,
    squad.FORMAT,
    inspect_ai.FORMAT,
    lm_eval.FORMAT,
    evalplus.FORMAT,
    human_eval.FORMAT,
    qwen.FORMAT,
    anthropic.FORMAT,
    openai.FORMAT,
    named_systems.FORMAT,
    reader.FORMAT,
    wide.FORMAT,
    our_table.FORMAT,
    lines.FORMAT,
)
_GENERAL = (reader.FORMAT, wide.FORMAT, our_table.FORMAT)
_NUMBERS = re.compile(r"\d+")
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
    """A folder of shards has their format."""
    return _own_format(shard_files(path)[0])


def _own_format(path: Path) -> Format | None:
    start = start_of(path)
    return next((known for known in formats() if _recognises(known, path, start)), None)


def shard_files(path: Path) -> list[Path]:
    """The sources in a folder that holds no runs, and is no format's own. Else the path itself.

    Summaries and inputs lie beside a tool's logs, so its format goes before the general ones.
    A file that looks like the shards by its name is kept, so that damage to it is noticed.
    """
    if not path.is_dir() or _own_format(path) or _holds_runs(path):
        return [path]
    with reading(path):
        names = sorted((file.name for file in path.iterdir()), key=natural_key)
    files = [path / name for name in names if name[0] != "." and (path / name).is_file()]
    by_file = {file: _own_format(file) for file in files if not own_kind(file)}
    shards = [file for file, known in by_file.items() if known and known not in _GENERAL] or [
        file for file, known in by_file.items() if known and _has_hypotheses(file, known)
    ]
    suffixes = set(map(suffix_of, shards)) - {"", ".txt", ".log"}
    names_of_shards = {_NUMBERS.sub("", file.name) for file in shards}
    return [
        file
        for file, known in by_file.items()
        if _NUMBERS.sub("", file.name) in names_of_shards
        or (not known and suffix_of(file) in suffixes)
    ] or [path]


def _holds_runs(folder: Path) -> bool:
    return (folder / INDEX).exists() or any(own_kind(file) == "run" for file in find_runs(folder))


def _has_hypotheses(file: Path, known: Format) -> bool:
    """References and settings are tables and JSON too."""
    if known is our_table.FORMAT:
        columns = first_columns(file, KNOWN_COLUMNS)
        return bool(
            columns_of_samples(columns, {}).get("value") or proposed_columns(columns)["value"]
        )
    with suppress(AafError):
        return known is wide.FORMAT or lists_rivals(file)
    return True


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
    path = shard_files(path)[0]
    with reading(path):
        path.stat()
        refuse_own_file(path)
        if options.lines_per_text is not None:
            return lines.FORMAT
        recognised = _own_format(path)
        if recognised in (None, *_GENERAL) and names_paths(path, options):
            return our_table.FORMAT if has_record_per_hypothesis(path, options) else reader.FORMAT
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
    """Each source with its options. Files of one format are one source, and so are pooled ones."""
    groups: dict[Format | Path | None, list[Path]] = {}
    for path in paths:
        key: Format | Path | None = path
        with suppress(AafError):  # reading it says what is wrong
            key = None if options.pool else format_of(path, options)
        groups.setdefault(key, []).append(path)
    return [(first, replace(options, further_files=rest)) for first, *rest in groups.values()]


def read_source(path: Path, options: ReadOptions, progress: Progress = quiet) -> HypothesisRows:
    by_format: dict[Format, list[Path]] = {}
    for file in _files_of([path, *options.further_files]):
        by_format.setdefault(format_of(file, options), []).append(file)
    shards = {}
    for chosen, files in by_format.items():
        if options.columns and not chosen.choices:
            _log.warning('The format "%s" has no columns, so --column is not used.', chosen.name)
        for first, *further in [files] if chosen.takes_further_files else ([x] for x in files):
            shards[first] = _read(chosen, first, replace(options, further_files=further), progress)
    rows = joined_rows(shards, pool=options.pool)
    if options.texts:
        rows = with_texts(rows, Path(options.texts))
    if options.collection:
        rows = with_collection(rows, Path(options.collection))
    if all(chosen.has_subwords for chosen in by_format) and not options.keep_subwords:
        rows = with_subwords_joined(rows)
    return rows


def _files_of(paths: Sequence[Path]) -> list[Path]:
    files: dict[Path, Path] = {}
    for path in paths:
        shards = shard_files(path)
        if shards != [path]:
            _log.warning(
                "Read %s in %s.", listed([file.name for file in shards]), path.name or path
            )
        files |= {file.resolve(): file for file in shards}
    return list(files.values())


def _read(chosen: Format, path: Path, options: ReadOptions, progress: Progress) -> HypothesisRows:
    with reading(path):
        try:
            rows = chosen.read(path, options, progress)
        except UnknownFormat as error:
            error.remedy = f"{error.remedy or ''} {readable_formats()}".strip()
            raise
    return with_media_found(rows, path)
