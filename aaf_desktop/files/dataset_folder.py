"""A data set as a folder: a file per run, with their gold beside them."""

from __future__ import annotations

import logging
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path

from aaf_desktop.files.eagle_reader import NotARun
from aaf_desktop.files.judgments import judgments_beside, judgments_path
from aaf_desktop.files.judgments_file import JudgmentsUpdate, update_judgments_file
from aaf_desktop.files.locks import locked
from aaf_desktop.files.references_file import BESIDE_RUNS, load_references, save_references
from aaf_desktop.files.replacing import Replacement, displaced_texts, say_replaced
from aaf_desktop.files.runs import (
    NO_RUNS,
    RUN_SUFFIXES,
    load_run,
    run_files,
    run_stem,
    run_suffix,
    save_run,
)
from aaf_desktop.files.writing import remove_abandoned_drafts
from aaf_desktop.model.dataset import Block, Dataset, block_of
from aaf_desktop.model.errors import AafError
from aaf_desktop.model.gold_merging import AddedJudgments
from aaf_desktop.model.judgments import Judgments, key_of
from aaf_desktop.model.progress import Progress, quiet, step
from aaf_desktop.model.references import References
from aaf_desktop.model.run import Run
from aaf_desktop.model.text_ids import TextKey, fingerprint, text_id_for

RunLoader = Callable[[Path, Progress], Run]
ErrorHandler = Callable[[AafError], None]

_KEPT_ROWS = 5_000_000  # hypotheses that stay in memory, about 100 MB; other runs are read again
_LARGE_BYTES = 10_000_000
_log = logging.getLogger(__name__)


def raise_error(error: AafError) -> None:
    raise error


def _load(file: Path, progress: Progress) -> Run:
    return load_run(file, progress=progress)


@lru_cache(maxsize=1)
def _load_again(load: RunLoader, file: Path, version: int) -> Run:
    return load(file, quiet)


def load_run_files(
    paths: Sequence[Path],
    progress: Progress = quiet,
    *,
    load: RunLoader = _load,
    on_error: ErrorHandler = raise_error,
) -> Dataset:
    """Files and folders, with the gold beside them. In a folder, other files are passed over."""
    files, blocks, kept = run_files(paths), list[Block](), 0
    failed = False
    for position, file in enumerate(files):
        try:
            run = load(file, step(progress, f"Reading {file.name}", position, len(files)))
        except AafError as error:
            if file in paths or not isinstance(error, NotARun):
                failed = True
                on_error(error)
            continue
        blocks.append(block_of(run, file.resolve()))
        rows = sum(len(level.offered.label) + len(level.chosen.label) for level in run.levels)
        if kept and kept + rows > _KEPT_ROWS:
            again = partial(_load_again, load, file.resolve(), file.stat().st_mtime_ns)
            blocks[-1] = replace(blocks[-1], load=again)
        else:
            kept += rows
    if not blocks and not failed:
        on_error(AafError(NO_RUNS, file=", ".join(map(str, paths))))
    try:
        return Dataset(blocks, *_gold_beside(blocks))
    except AafError as error:
        on_error(error)
        return Dataset(blocks)


def _gold_beside(blocks: Sequence[Block]) -> tuple[Judgments, References]:
    runs = [(block.file, block.words[0]) for block in blocks if block.file]
    references = References()
    for folder in dict.fromkeys(file.parent for file, _ in runs):
        references = references.updated(load_references(folder / BESIDE_RUNS))
    return judgments_beside(runs), references


class RunNames:
    """Names runs within a folder. A name that another text has, in any case, gets a suffix."""

    def __init__(self, folder: Path) -> None:
        files = (file for suffix in RUN_SUFFIXES for file in folder.glob(f"*{suffix}"))
        self._existing: dict[str, list[Path]] = {}
        for file in files:
            self._existing.setdefault(file.stem.casefold(), []).append(file)
        self._given: set[str] = set()

    def claim(
        self, text_id: str, key: TextKey, strategy: str | None
    ) -> tuple[str, dict[Path, Run]]:
        """The stem of this text's run, and the earlier runs that it would replace."""
        mark = fingerprint(key if isinstance(key, str) else key.id)
        stem, number = run_stem(text_id, strategy), 0
        while True:
            earlier = dict(self._runs_named(stem))
            if stem.casefold() not in self._given and all(
                key_of(r) == key for r in earlier.values()
            ):
                self._given.add(stem.casefold())
                return stem, earlier
            number += 1
            stem = run_stem(f"{text_id}-{mark}" + (f"-{number}" if number > 1 else ""), strategy)

    def _runs_named(self, stem: str) -> Iterable[tuple[Path, Run]]:
        for file in self._existing.get(stem.casefold(), ()):
            with suppress(AafError):
                yield file, load_run(file)


def save_run_as(run: Run, stem: Path, earlier: Iterable[Path], progress: Progress = quiet) -> Path:
    """Save a run in the format that suits its size, in place of its `earlier` files."""
    path = stem.with_name(stem.name + run_suffix(run))
    save_run(run, path, progress=progress)
    for file in earlier:
        with suppress(OSError):
            if not file.samefile(path):
                file.unlink()
    return path


class SizeAdviser:
    """Points to `*.aafset` once, as soon as the JSON runs saved in a folder take much room."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._bytes = folder, 0

    def count(self, saved: Path) -> None:
        if self._bytes > _LARGE_BYTES or saved.suffix != ".json":
            return
        with suppress(OSError):
            self._bytes += saved.stat().st_size
        if self._bytes > _LARGE_BYTES:
            _log.warning(
                "One file is far smaller and faster than a folder of this size: %s.aafset",
                self._folder.resolve().name,
            )


class DatasetFolder:
    def __init__(self, path: Path) -> None:
        self.path = path

    def load(self, progress: Progress = quiet) -> Dataset:
        return load_run_files([self.path], progress)

    def add(
        self, dataset: Dataset, progress: Progress = quiet, *, is_import: bool = True
    ) -> list[Path]:
        remove_abandoned_drafts(self.path)
        names, paths, replacements = RunNames(self.path), list[Path](), []
        adviser = SizeAdviser(self.path)
        for run in dataset:
            progress("Saving", len(paths), len(dataset))
            text_id = run.provenance.text_id or text_id_for(run.text)
            stem, earlier = names.claim(text_id, key_of(run), run.provenance.strategy)
            paths.append(save_run_as(run, self.path / stem, earlier))
            if is_import:
                adviser.count(paths[-1])
            replacements += [Replacement(text_id, old.text, run.text) for old in earlier.values()]
        displaced = displaced_texts(replacements)
        added = AddedJudgments(dataset.judgments, is_import, displaced)
        if dataset.judgments or (displaced and self._judgments_file.is_file()):
            self.update_judgments(added.texts, added)
        with locked(self.path):
            stored = load_references(self.path / BESIDE_RUNS)
            references = stored.without({key.id for key in displaced}).updated(dataset.references)
            if references != stored:
                save_references(references, self.path / BESIDE_RUNS)
        if is_import:
            say_replaced(self.path, replacements)
        return paths

    @property
    def _judgments_file(self) -> Path:
        return judgments_path(self.path / "run")

    def update_judgments(self, texts: Collection[TextKey], update: JudgmentsUpdate) -> None:
        update_judgments_file(self._judgments_file, texts, update)
