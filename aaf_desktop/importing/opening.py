"""The one way to open data: a data set file, folders and files of runs, or any source file."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import fields
from functools import partial
from pathlib import Path
from typing import Any

from aaf_desktop.basics.errors import AafError, suggest, wrong_type
from aaf_desktop.basics.progress import Progress, quiet
from aaf_desktop.exploring.batches.worker import Worker
from aaf_desktop.files.decoding import suffix_of
from aaf_desktop.files.outputs import RUN
from aaf_desktop.files.own_files import own_kind
from aaf_desktop.files.tables.frames import Frame, as_file, is_frame
from aaf_desktop.importing.answers import with_answers
from aaf_desktop.importing.attaching_gold import GivenReferences, are_given, with_references
from aaf_desktop.importing.importer import import_source
from aaf_desktop.importing.unranked import with_best_system_first
from aaf_desktop.sources.format_catalog import grouped_sources, recognised_format
from aaf_desktop.sources.source_format import ReadOptions
from aaf_desktop.stores.aafset.dataset_file import DatasetFile
from aaf_desktop.stores.adding.numbering import joined_shards
from aaf_desktop.stores.folder.dataset_folder import (
    ErrorHandler,
    RunLoader,
    load_run_files,
    raise_error,
)
from aaf_desktop.stores.runs.run_files import PathLike, convert_run, load_run
from aaf_desktop.stores.store import names_dataset_file
from aaf_desktop.trees.dataset import Dataset, dataset_of, joined_datasets
from aaf_desktop.trees.run import Run

_DataPart = Dataset | Run | PathLike | Frame
Data = _DataPart | Iterable[_DataPart] | Iterable[Mapping[str, Any]]
"""Whatever a user may hold. Mappings are rows, as `import_hypotheses` takes them."""

_LARGE_JSON = 2**22  # bytes; parsing more would hold up every other thread noticeably


def open_dataset(
    path: Data,
    *,
    references: GivenReferences | None = None,
    progress: Progress = quiet,
    **options: Any,
) -> Dataset:
    """Open data of any kind as a `Dataset`.

    Args:
        path: A file in any format that is read, a `*.aafset`, a folder, a data frame, rows as
            dicts, runs, or a list of files, frames or data sets.
        references: The right values, added to the data's own gold, in any form that `diagnose`
            takes.
        progress: Called with a message, the steps done and their total.
        format: The format's name, "module:name" or a `Format`. By default, what the content shows.
        columns: For a field of ours, the source's column, key or path, as in {"value": "guess"}. ""
            means none.
        scales: For a layer, what its confidences are: "probability", "log-probability", "cost",
            "score" or "sample".
        texts: The words of the texts: a file, a data frame or rows.
        sheet: The sheet of a workbook that has several.
        keep_subwords: Do not join subwords at "@@ " and "▁".
        collection: The words of a ranking's documents: a file, a data frame or rows.
        lines_per_text: Read plain lines as hypotheses, so many for each text.
        answer: The part of a value that is compared and voted on: "boxed", "last-number", "letter",
            "math", "whole", "regex:PATTERN" or "module:function". By default, what the data shows.
        pool: Files that share a text hold samples of it.

    >>> sample = "sample_runs/spoken-commands/"
    >>> aaf.open_dataset(sample + "lists.csv", references=sample + "references.csv")
    <Dataset: 200 runs, with the layers speech, intent>
    """
    given = _parts_of(path)
    tables = [own for own in given if not isinstance(own, Dataset | Run)]
    parts = [own for own in given if isinstance(own, Dataset)]
    parts.append(dataset_of(own for own in given if isinstance(own, Run)))
    with ExitStack() as files:
        for name in ("texts", "collection"):
            if (table := options.get(name)) is not None and not isinstance(table, str):
                options[name] = files.enter_context(as_file(table, f"the {name}", series="text"))
        reading = _read_options(options)
        paths = [
            files.enter_context(as_file(own, "the rows" if len(tables) == 1 else f"frame {n}"))
            for n, own in enumerate(tables, 1)
        ]
        parts = [_as_opened(part, reading, progress) if reading.answer else part for part in parts]
        dataset = _joined([*parts, open_paths(paths, reading, progress)])
    if not dataset:
        raise AafError("no runs were given")
    return with_references(dataset, references) if are_given(references) else dataset


def _read_options(options: Mapping[str, Any]) -> ReadOptions:
    known = [field.name for field in fields(ReadOptions)]
    for name in options.keys() - known:
        raise AafError(f'there is no option "{name}"', remedy=suggest(name, known))
    return ReadOptions(**options)


def _parts_of(data: Data) -> list[Any]:
    """A list of rows is one part."""
    is_one = isinstance(data, Dataset | str | Mapping) or is_frame(data)
    given: list[Any] = list(data) if isinstance(data, Iterable) and not is_one else [data]
    if given and not is_one and all(isinstance(own, Mapping) for own in given):
        return [given]
    for part in given:
        if not (isinstance(part, Dataset | Run | str | os.PathLike) or is_frame(part)):
            raise wrong_type(part, "data", "a file name, a data set, runs, a data frame, or rows")
    return given


def as_run(given: Run | PathLike) -> Run:
    if isinstance(given, str | os.PathLike):
        return load_run(given)
    if not isinstance(given, Run):
        raise wrong_type(given, "a run", "one run, such as data[text_id], or its file")
    return given


def is_one_run(paths: Sequence[Path], options: ReadOptions) -> bool:
    """Whether they name a single run's file, and not what could hold many."""
    first = paths[0]
    holds_many = first.is_dir() or names_dataset_file(first) or options.format or is_source(first)
    return len(paths) == 1 and not holds_many


def is_source(path: Path) -> bool:
    """Whether it is for the table of formats to read, or to refuse by name."""
    if not path.exists() or names_dataset_file(path) or own_kind(path) == "run":
        return False
    if own_kind(path) or recognised_format(path):
        return True
    # What nobody recognises is refused by the reader that its name suggests.
    return not (path.is_dir() or suffix_of(path) == ".json" or RUN.recognise(path))


def open_paths(
    paths: Sequence[Path],
    options: ReadOptions,
    progress: Progress = quiet,
    *,
    on_error: ErrorHandler = raise_error,
    responsive: bool = False,
) -> Dataset:
    """With `on_error`, one bad file costs only itself.

    With `responsive`, large JSON is parsed in a process of its own, so that a window stays alive.
    """
    parts, sources, run_paths = [], [], []
    for path in dict.fromkeys(paths):
        try:
            if names_dataset_file(path):
                parts.append(_as_opened(DatasetFile(path).load(progress), options, progress))
            elif options.format or is_source(path):
                sources.append(path)
            else:
                run_paths.append(path)
        except AafError as error:
            on_error(error)
    shards = []
    for path, source_options in grouped_sources(sources, options):
        try:
            shards.append(import_source(path, source_options, progress=progress))
        except AafError as error:
            on_error(error)
    try:
        parts.append(joined_shards(shards))
    except AafError as error:
        on_error(error)
    if run_paths:
        loaders: dict[str, RunLoader] = {"load": _load_aside} if responsive else {}
        runs = load_run_files(run_paths, progress, on_error=on_error, **loaders)
        parts.append(_as_opened(runs, options, progress))
    return _joined(parts)


def _as_opened(stored: Dataset, options: ReadOptions, progress: Progress) -> Dataset:
    """Its answers are stored, but its gold may have changed which system is best."""
    if stored and options.answer:
        return with_answers(stored, options.answer, progress)
    return stored and with_best_system_first(stored)


def _joined(parts: Sequence[Dataset]) -> Dataset:
    """Runs may share a text, as two strategies do. Numbers that we gave must not make them."""
    is_numbered = any(part.numbered_ids for part in parts)
    return (joined_shards if is_numbered else joined_datasets)([part for part in parts if part])


def _load_aside(file: Path, progress: Progress) -> Run:
    packed = file.suffix.lower() == ".gz"
    size = file.stat().st_size * (20 if packed else 1) if file.is_file() else 0
    if suffix_of(file) == ".aaf" or size < _LARGE_JSON:
        return load_run(file, progress=progress)
    with tempfile.TemporaryDirectory() as folder, Worker() as worker:
        compact = Path(folder) / "run.aaf"
        worker.call(partial(convert_run, file, compact), progress)
        return load_run(compact, progress=progress)
