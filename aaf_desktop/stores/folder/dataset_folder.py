"""A data set as a folder: a file per run, with their gold beside them."""

from __future__ import annotations

import logging
import shutil
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, lru_cache, partial
from itertools import chain, count
from pathlib import Path

from aaf_desktop.basics.errors import AafError
from aaf_desktop.basics.progress import Progress, quiet, step
from aaf_desktop.basics.words import natural_key
from aaf_desktop.files.decoding import suffix_of
from aaf_desktop.files.locks import FolderChange, changing, finish_change, locked
from aaf_desktop.files.own_files import own_kind
from aaf_desktop.files.writing import check_writable, remove_abandoned_drafts
from aaf_desktop.stores.adding.annotation_merging import merged_annotations
from aaf_desktop.stores.adding.replacing import Change, RunKey, Saved, change_for, ordered_like
from aaf_desktop.stores.folder.annotations_file import (
    ANNOTATIONS,
    annotations_path,
    load_annotations,
    save_annotations,
)
from aaf_desktop.stores.folder.folder_index import INDEX, FolderIndex, load_index, save_index
from aaf_desktop.stores.folder.references_file import BESIDE_RUNS, load_references, save_references
from aaf_desktop.stores.gold.judgment_forms import BESIDE_RUNS as JUDGMENTS
from aaf_desktop.stores.gold.judgment_forms import judgments_beside, judgments_path, load_judgments
from aaf_desktop.stores.gold.judgments_file import JudgmentsUpdate, update_judgments_file
from aaf_desktop.stores.runs.eagle_reader import NotARun
from aaf_desktop.stores.runs.run_files import (
    NO_RUNS,
    RUN_SUFFIXES,
    find_runs,
    load_run,
    run_files,
    run_stem,
    run_suffix,
    save_run,
)
from aaf_desktop.trees.annotations import AnnotationChange, Annotations
from aaf_desktop.trees.dataset import Block, Dataset, block_of
from aaf_desktop.trees.gold.corrections import corrected
from aaf_desktop.trees.gold.judgments import Judgments, key_of
from aaf_desktop.trees.gold.references import References
from aaf_desktop.trees.nodes import Trees
from aaf_desktop.trees.run import Run
from aaf_desktop.trees.text_ids import TextKey, fingerprint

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
def _load_again(load: RunLoader, file: Path, version: int) -> Trees:
    return load(file, quiet).tree


def load_run_files(
    paths: Sequence[Path],
    progress: Progress = quiet,
    *,
    load: RunLoader = _load,
    on_error: ErrorHandler = raise_error,
) -> Dataset:
    """Files and folders, with the gold beside them. In a folder, other files are passed over."""
    folders = {path for path in paths if path.is_dir()} | {file.parent for file in run_files(paths)}
    while True:  # reading takes no lock, so it starts over if an import has ended meanwhile
        before, errors = list(map(_last_change, folders)), list[AafError]()
        for folder in folders:
            finish_change(folder)
        dataset = _read(paths, progress, load, errors.append)
        for folder in folders:
            finish_change(folder)
        if before == list(map(_last_change, folders)):
            break
    if not dataset and not errors:
        errors.append(AafError(NO_RUNS, file=", ".join(map(str, paths))))
    for error in errors:
        on_error(error)
    return dataset


def _last_change(folder: Path) -> tuple[int, int] | None:
    """Every import writes the index anew."""
    with suppress(OSError):
        status = (folder / INDEX).stat()
        return status.st_ino, status.st_mtime_ns
    return None


def _read(
    paths: Sequence[Path], progress: Progress, load: RunLoader, on_error: ErrorHandler
) -> Dataset:
    @cache
    def index_of(folder: Path) -> FolderIndex:
        try:
            return load_index(folder)
        except AafError as error:
            on_error(error)
            return FolderIndex()

    given = [_in_order(find_runs(path), index_of) if path.is_dir() else [path] for path in paths]
    files = list({file.resolve(): file for file in chain.from_iterable(given)}.values())
    blocks = _blocks(files, set(paths), progress, load, on_error)
    indexes = list(map(index_of, dict.fromkeys(file.parent for file in blocks)))
    origins = [origin for index in indexes for origin in index.score_origins or ()]
    folders = (
        [file for file in files if file in blocks]
        for path, files in zip(paths, given, strict=True)
        if path.is_dir()
    )
    dataset = Dataset(
        list(blocks.values()),
        order_is_reliable=len({block.keys[0] for block in blocks.values()}) < 2
        or (
            all(_are_listed(files, index_of) for files in folders if files)
            and list(blocks) == _in_order(list(blocks), index_of)
        ),
        score_origins=None if any(index.score_origins is None for index in indexes) else origins,
    )
    annotations = Annotations()
    for folder in dict.fromkeys(block.file.parent for block in dataset.blocks if block.file):
        try:
            annotations = annotations.joined(load_annotations(folder))
        except AafError as error:
            on_error(error)
    dataset = replace(dataset, annotations=annotations)
    try:
        judgments, references = _gold_beside(dataset.blocks)
    except AafError as error:
        on_error(error)
        return dataset
    return replace(dataset, judgments=judgments, references=corrected(references, annotations))


def _in_order(files: Sequence[Path], index_of: Callable[[Path], FolderIndex]) -> list[Path]:
    """Each folder's files take each other's places, as its index has them."""
    by_folder: dict[Path, list[Path]] = {}
    for file in files:
        by_folder.setdefault(file.parent, []).append(file)
    queues = {
        folder: iter(sorted(within, key=index_of(folder).rank))
        for folder, within in by_folder.items()
    }
    return [next(queues[file.parent]) for file in files]


def _are_listed(files: Sequence[Path], index_of: Callable[[Path], FolderIndex]) -> bool:
    """Whether one index vouches for their order. That of their names says nothing."""
    folder, *others = {file.parent for file in files}
    return not others and index_of(folder).count_reliable(files) == len(files)


def _blocks(
    files: Sequence[Path],
    named: Collection[Path],
    progress: Progress,
    load: RunLoader,
    on_error: ErrorHandler,
) -> dict[Path, Block]:
    blocks, kept = dict[Path, Block](), 0
    for position, file in enumerate(files):
        try:
            run = load(file, step(progress, f"Reading {file.name}", position, len(files)))
        except AafError as error:
            if file in named or not isinstance(error, NotARun):
                on_error(error)
            continue
        blocks[file] = block_of(run, file.resolve())
        rows = sum(len(level.offered.label) + len(level.chosen.label) for level in run.levels)
        if kept and kept + rows > _KEPT_ROWS:
            again = partial(_load_again, load, file.resolve(), file.stat().st_mtime_ns)
            blocks[file] = replace(blocks[file], load=again)
        else:
            kept += rows
    return blocks


def _gold_beside(blocks: Sequence[Block]) -> tuple[Judgments, References]:
    runs = [(block.file, block.words[0]) for block in blocks if block.file]
    references = References()
    for folder in dict.fromkeys(file.parent for file, _ in runs):
        references = references.updated(load_references(folder / BESIDE_RUNS))
    return judgments_beside(runs), references


class RunNames:
    """Names runs within a folder. A name that another text has, in any case, gets a suffix."""

    def __init__(self, folder: Path) -> None:
        finish_change(folder)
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
        plain, marked = run_stem(text_id, strategy), run_stem(f"{text_id}-{mark}", strategy)
        # A text keeps its suffix when the other one has been dropped.
        keeps_mark = marked.casefold() in self._existing and plain.casefold() not in self._existing
        numbered = (run_stem(f"{text_id}-{mark}-{n}", strategy) for n in count(2))
        stems = chain([marked] if keeps_mark else [plain, marked], numbered)
        while True:
            stem = next(stems)
            earlier = dict(self._runs_named(stem))
            if stem.casefold() not in self._given and all(
                key_of(r) == key for r in earlier.values()
            ):
                self._given.add(stem.casefold())
                return stem, earlier

    def _runs_named(self, stem: str) -> Iterable[tuple[Path, Run]]:
        for file in self._existing.get(stem.casefold(), ()):
            with suppress(AafError):
                yield file, load_run(file)


def save_run_as(run: Run, stem: Path, earlier: Sequence[Path], progress: Progress = quiet) -> Path:
    """Save a run in the format that suits its size, in place of its `earlier` files."""
    path = stem.with_name(stem.name + run_suffix(run))
    for file in earlier:
        check_writable(file)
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
        self, dataset: Dataset, progress: Progress = quiet, *, drop_missing: bool = False
    ) -> Saved:
        remove_abandoned_drafts(self.path)
        with changing(self.path) as folder:
            index = load_index(self.path)
            # A run that cannot be read stays, unless a new one needs its name.
            blocks = _blocks(self._run_files(index), (), progress, _load, lambda error: None)
            judged = self.path / JUDGMENTS
            stored = Dataset(
                list(blocks.values()),
                load_judgments(judged) if judged.is_file() else Judgments(),
                annotations=load_annotations(self.path),
                score_origins=index.score_origins,
            )
            reliable = index.count_reliable(list(blocks))
            change = change_for(stored, reliable, dataset, drop_missing=drop_missing)
            files = self._draft_runs(folder, change.added, progress)
            for file, block in blocks.items():
                if block.keys[0] in change.dropped:
                    folder.remove(file.name)
            self._draft_gold(folder, change)
            annotations = merged_annotations(stored.annotations, change.added, change.displaced)
            if annotations != stored.annotations:
                save_annotations(annotations, folder.draft(ANNOTATIONS))
            held = [*blocks, *files]
            index = FolderIndex(
                runs=tuple(held[position].stem for position in change.order.positions),
                reliable=change.order.reliable,
                score_origins=tuple(change.score_origins),
            )
            save_index(index, folder.draft(INDEX))
        adviser = SizeAdviser(self.path)
        for file in files:
            adviser.count(file)
        change.report(self.path)
        return Saved(change.added.ids, files)

    def _run_files(self, index: FolderIndex) -> list[Path]:
        """Those in the folder itself, in order."""
        listed = set(index.runs)
        files = (
            file
            for file in self.path.glob("[!.]*")
            if suffix_of(file) in RUN_SUFFIXES and (file.stem in listed or own_kind(file) == "run")
        )
        return sorted(files, key=lambda file: (index.rank(file), natural_key(file.name)))

    def _draft_runs(self, folder: FolderChange, dataset: Dataset, progress: Progress) -> list[Path]:
        names, files = RunNames(self.path), list[Path]()
        for text_id, run in zip(dataset.ids, dataset, strict=True):
            progress("Saving", len(files), len(dataset))
            stem, earlier = names.claim(text_id, key_of(run), run.provenance.strategy)
            files.append(self.path / (stem + run_suffix(run)))
            save_run(run, folder.draft(files[-1].name))
            for file in earlier:
                folder.remove(file.name)
        return files

    def _draft_gold(self, folder: FolderChange, change: Change) -> None:
        is_judged = (self.path / JUDGMENTS).is_file()
        if change.added.judgments or (is_judged and change.judgments.texts):
            draft = folder.draft(JUDGMENTS)
            if is_judged:
                shutil.copyfile(self.path / JUDGMENTS, draft)
            update_judgments_file(draft, change.judgments.texts, change.judgments)
        stored = load_references(self.path / BESIDE_RUNS)
        references = stored.without(change.unreferenced).updated(change.references)
        if references != stored:
            save_references(references, folder.draft(BESIDE_RUNS))

    def put_in_order(self, runs: Mapping[RunKey, Path | None]) -> None:
        """It goes by the files' names, since reading a batch's runs again would take long."""
        with locked(self.path):
            index = load_index(self.path)
            files = self._run_files(index)
            source = [_key_in_name(file) if file else run for run, file in runs.items()]
            order = ordered_like(
                source, list(map(_key_in_name, files)), index.count_reliable(files)
            )
            stems = tuple(files[position].stem for position in order.positions)
            if (ordered := replace(index, runs=stems, reliable=order.reliable)) != index:
                save_index(ordered, self.path / INDEX)

    def update_judgments(self, texts: Collection[TextKey], update: JudgmentsUpdate) -> None:
        update_judgments_file(judgments_path(self.path / "run"), texts, update)

    def annotate(self, change: AnnotationChange) -> None:
        path = annotations_path(self.path)
        with locked(path.parent):
            save_annotations(load_annotations(self.path).changed(change), path)


def _key_in_name(file: Path) -> RunKey:
    text, _, strategy = file.stem.rpartition(".")
    return text, strategy
