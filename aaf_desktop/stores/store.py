"""The two places where a data set is kept, behind one interface: a folder, or one file."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Protocol

from aaf_desktop.basics.errors import AafError
from aaf_desktop.basics.progress import Progress, quiet
from aaf_desktop.files.outputs import FOLDER, Output, check_outputs
from aaf_desktop.files.places import is_shipped
from aaf_desktop.stores.aafset.database import is_dataset_file
from aaf_desktop.stores.aafset.dataset_file import DATASET_FILE, SUFFIX, DatasetFile
from aaf_desktop.stores.adding.replacing import RunKey, Saved
from aaf_desktop.stores.folder import references_file
from aaf_desktop.stores.folder.annotations_file import ANNOTATIONS, ANNOTATIONS_FILE
from aaf_desktop.stores.folder.dataset_folder import DatasetFolder
from aaf_desktop.stores.folder.folder_index import INDEX, INDEX_FILE
from aaf_desktop.stores.gold import judgment_forms
from aaf_desktop.stores.gold.judgments_file import JUDGMENTS_FILE, JudgmentsUpdate
from aaf_desktop.stores.runs.run_files import RUN_SUFFIXES
from aaf_desktop.trees.annotations import AnnotationChange
from aaf_desktop.trees.dataset import Block, Dataset
from aaf_desktop.trees.gold.judgments import (
    Judgment,
    Judgments,
    Subject,
    as_judgment,
    joined_origins,
)
from aaf_desktop.trees.text_ids import TextId, TextKey

TextChanges = Mapping[Subject, Judgment | None]


class Store(Protocol):
    """Several processes may work on one store at once."""

    path: Path

    def load(self, progress: Progress = quiet) -> Dataset: ...

    def add(
        self, dataset: Dataset, progress: Progress = quiet, *, drop_missing: bool = False
    ) -> Saved:
        """Store runs with their gold: all of it or, if the program dies, none.

        `change_for` says what is replaced and what is kept.
        """

    def put_in_order(self, runs: Mapping[RunKey, Path | None]) -> None:
        """Give the runs of a batch its input's order. Each has its file, or None if it failed."""

    def update_judgments(self, texts: Collection[TextKey], update: JudgmentsUpdate) -> None:
        """Hand `update` these texts' judgments and store what it returns, while others wait."""

    def annotate(self, change: AnnotationChange) -> None:
        """Store tags, notes and corrections. The references that these correct stay as they are."""


def names_dataset_file(path: Path) -> bool:
    return not path.is_dir() and (path.suffix.lower() == SUFFIX or is_dataset_file(path))


def store_at(path: Path) -> Store:
    """A data set file if the name ends in .aafset, and otherwise a folder."""
    return DatasetFile(path) if names_dataset_file(path) else DatasetFolder(path)


def checked_store(path: Path, inputs: Iterable[Path | None] = (), *, force: bool = False) -> Store:
    """The store to add runs to, unless that would destroy an input or a file of another kind.

    With `force`, a file that is no data set gives way to one, once the runs are there to be added.
    """
    check_outputs(store_outputs(path), inputs, force=force)
    if force and names_dataset_file(path) and path.is_file() and not DATASET_FILE.recognise(path):
        return DatasetFile(path, replaces_other_file=True)
    return store_at(path)


def store_outputs(path: Path) -> list[Output]:
    """What `check_outputs` must see before runs are added to a store."""
    if names_dataset_file(path):
        return [(path, DATASET_FILE)]
    return [
        (path, FOLDER),
        (path / judgment_forms.BESIDE_RUNS, JUDGMENTS_FILE),
        (path / references_file.BESIDE_RUNS, references_file.REFERENCES_FILE),
        (path / INDEX, INDEX_FILE),
        (path / ANNOTATIONS, ANNOTATIONS_FILE),
    ]


def store_of(block: Block) -> Store:
    """Where judgments and annotations on a block's texts are kept."""
    if block.file is None:
        raise AafError(
            "these runs are not saved, so judgments cannot be", remedy="Import them first."
        )
    if not names_dataset_file(block.file):
        return DatasetFolder(block.file.parent)
    if is_shipped(block.file):
        raise AafError("a sample cannot be changed", file=block.file, remedy="Judge a copy of it.")
    return DatasetFile(block.file)


def store_judgments(
    dataset: Dataset, changes: Mapping[int, TextChanges], origin: str = ""
) -> dict[int, TextChanges]:
    """Set or remove judgments on the texts of the runs at these positions, in their stores.

    `origin` is a sentence on how they were made. Returns the changes that undo these: what the
    stores held, each with its own origin.
    """
    by_store: dict[Path, tuple[Store, dict[int, TextKey]]] = {}
    for position in changes:
        block, number = dataset.locate(position)
        store = store_of(block)
        by_store.setdefault(store.path, (store, {}))[1][position] = block.keys[number]
    undoing: dict[int, TextChanges] = {}
    for store, keys in by_store.values():

        def update(before: Judgments, keys: dict[int, TextKey] = keys) -> Judgments:
            merged: dict[TextKey, dict[Subject, Judgment | None]] = {}
            for position, key in keys.items():
                held = before.by_text.get(key, {})
                undoing[position] = {
                    about: as_judgment(held[about]) if about in held else None
                    for about in changes[position]
                }
                merged.setdefault(key, {}).update(changes[position])
            return replace(before.changed(merged), origin=joined_origins(before.origin, origin))

        store.update_judgments(set(keys.values()), update)
    return undoing


def store_annotations(dataset: Dataset, change: AnnotationChange) -> None:
    """Each text's go to its store, and the order of the tags to all.

    A store may hold annotations of texts that are not open. These are taken to be the first one's.
    """
    texts: dict[Path | None, tuple[Block, list[TextId]]] = {}

    def texts_beside(block: Block) -> list[TextId]:
        file = block.file
        is_run = file and file.suffix.lower() in RUN_SUFFIXES
        return texts.setdefault(file.parent if file and is_run else file, (block, []))[1]

    for text in change.texts:
        texts_beside(dataset.locate(dataset.positions.get(text.id, 0))[0]).append(text)
    for block in dataset.blocks if change.names_before != change.names_after else ():
        texts_beside(block)
    for block, within in texts.values():
        added = {text: change.added.get(text, ()) for text in within}
        removed = {text: change.removed.get(text, ()) for text in within}
        store_of(block).annotate(replace(change, added=added, removed=removed))
