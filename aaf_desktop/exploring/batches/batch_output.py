"""Where a batch puts its runs, and what it finds there from before."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from aaf_desktop.basics.errors import AafError
from aaf_desktop.basics.progress import Progress
from aaf_desktop.sources.texts_to_explore import Text
from aaf_desktop.stores.aafset.dataset_file import DatasetFile
from aaf_desktop.stores.folder.dataset_folder import RunNames, save_run_as
from aaf_desktop.stores.gold.judgment_forms import judgments_path, load_judgments
from aaf_desktop.stores.runs.run_files import RUN_SUFFIXES, save_run
from aaf_desktop.stores.store import Store, names_dataset_file, store_at
from aaf_desktop.trees.dataset import Dataset
from aaf_desktop.trees.gold.judgments import Judgments
from aaf_desktop.trees.run import Run
from aaf_desktop.trees.text_ids import TextKey, key_for


def is_one_file(target: Path) -> bool:
    """Whether the target names one run's file, and not a data set."""
    return target.suffix.lower() in RUN_SUFFIXES


@dataclass(frozen=True)
class Destination:
    """Where one run goes. In a folder, it is named `stem`, and replaces the `earlier` files."""

    target: Path
    stem: str = ""
    earlier: tuple[Path, ...] = ()

    def save(self, run: Run, progress: Progress) -> Path:
        if self.stem:
            return save_run_as(run, self.target / self.stem, self.earlier, progress)
        if is_one_file(self.target):
            save_run(run, self.target, progress=progress)
        else:
            DatasetFile(self.target).put_run(run)
        return self.target


class TextDestination(NamedTuple):
    """A text's destination, and the runs that lie there already, by their files."""

    destination: Destination
    earlier: dict[Path, Run]


class BatchOutput:
    def __init__(self, target: Path, strategy: str | None) -> None:
        self._target, self._strategy = target, strategy
        self.store: Store = store_at(target.parent if is_one_file(target) else target)

    def destination_of(self, text: Text) -> TextDestination:
        key = key_for(text.id, text.text)
        if is_one_file(self._target):
            return TextDestination(Destination(self._target), {})
        if names_dataset_file(self._target):
            position = self._positions.get(key)
            earlier = {} if position is None else {self._target: self._stored[position]}
            return TextDestination(Destination(self._target), earlier)
        stem, earlier = self._names.claim(text.id, key, self._strategy)
        return TextDestination(Destination(self._target, stem, tuple(earlier)), earlier)

    def put_in_order(self, files: Iterable[tuple[Text, Path | None]]) -> None:
        """Workers finish in any order. A text that is still to do has no file."""
        runs = {(key_for(text.id, text.text), self._strategy or ""): file for text, file in files}
        if any(runs.values()) and not is_one_file(self._target):
            self.store.put_in_order(runs)

    def has_gold(self, text: Text) -> bool:
        return bool(self._judgments.with_origins(key_for(text.id, text.text)))

    @cached_property
    def _names(self) -> RunNames:
        return RunNames(self._target)

    @cached_property
    def _stored(self) -> Dataset:
        with suppress(AafError):  # saving says what is wrong with it
            return self.store.load()
        return Dataset()

    @cached_property
    def _positions(self) -> dict[TextKey, int]:
        return {
            key: start + number
            for start, block in zip(self._stored.starts, self._stored.blocks, strict=False)
            if block.provenance.strategy == self._strategy
            for number, key in enumerate(block.keys)
        }

    @cached_property
    def _judgments(self) -> Judgments:
        if names_dataset_file(self._target):
            return self._stored.judgments
        file = judgments_path(self._target / "run")
        return load_judgments(file) if file.is_file() else Judgments()
