"""What a window has open: a data set, where it and its gold came from, and its variants."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from aaf_desktop.basics.progress import Progress, quiet
from aaf_desktop.basics.words import counted
from aaf_desktop.importing.attaching_gold import with_gold
from aaf_desktop.importing.opening import open_paths
from aaf_desktop.measuring.variants import Variant, variants_of
from aaf_desktop.sources.source_format import ReadOptions
from aaf_desktop.stores.aafset.dataset_file import SUFFIX
from aaf_desktop.stores.folder.dataset_folder import ErrorHandler, raise_error
from aaf_desktop.trees.annotations import AnnotationChange, Annotations
from aaf_desktop.trees.dataset import Dataset, joined_datasets
from aaf_desktop.trees.gold.corrections import corrected, uncorrected
from aaf_desktop.trees.gold.judgments import Judgments


@dataclass(frozen=True, eq=False)
class OpenData:
    """`gold_file` holds the gold in use, if that is not the data's own.

    It holds references if `gold_is_references`, and otherwise judgments. While a selection is
    measured alone, `whole` is what it was taken from.
    """

    dataset: Dataset
    variants: Sequence[Variant]
    sources: tuple[Path, ...]
    gold_file: Path | None = None
    gold_is_references: bool = False
    judgments_in_file: Judgments = field(default_factory=Judgments)
    whole: OpenData | None = None

    @property
    def name(self) -> str:
        """Of the file or folder that was opened, or of the folder that several are in."""
        first, *others = self.sources or [Path()]
        if all(other.parent == first for other in others):  # runs may have joined their folder
            return first.name
        if all(other.parent == first.parent for other in others):
            return first.parent.name
        return counted(len(self.sources), "file")

    @property
    def files(self) -> list[Path]:
        """All that must not be written over."""
        of_runs = (block.file for block in (self.whole or self).dataset.blocks)
        return list(dict.fromkeys(filter(None, [*of_runs, *self.sources, self.gold_file])))

    def with_dataset(self, dataset: Dataset) -> OpenData:
        return replace(self, dataset=dataset, variants=variants_of(dataset))

    def with_judgments(self, judgments: Judgments) -> OpenData:
        return self._with(judgments=judgments)

    def _with(self, **fields: Any) -> OpenData:
        """Quick, however many texts there are."""
        variants = [replace(v, dataset=v.dataset.with_same_runs(**fields)) for v in self.variants]
        return replace(self, dataset=self.dataset.with_same_runs(**fields), variants=variants)

    def annotated(self, change: AnnotationChange) -> OpenData:
        annotations, references = self.dataset.annotations.changed(change), self.dataset.references
        if ids := [text.id for text in change.corrected_texts]:
            changed = Annotations({text_id: annotations.of(text_id) for text_id in ids})
            origin = self.gold_file.name if self.gold_file else None
            references = corrected(uncorrected(references, ids), changed, origin=origin)
        return self._with(annotations=annotations, references=references)

    def narrowed(self, text_ids: Collection[str], title: str, *, is_biased: bool) -> OpenData:
        selected = self.with_dataset(self.dataset.select(text_ids, title, is_biased=is_biased))
        return replace(selected, whole=self.whole or self)

    def with_work_of(self, other: OpenData) -> OpenData:
        """With what was judged, corrected and annotated there."""
        dataset = other.dataset
        return self._with(
            judgments=dataset.judgments,
            references=dataset.references,
            annotations=dataset.annotations,
        )

    def widened(self) -> OpenData:
        return self.whole.with_work_of(self) if self.whole else self

    def with_gold_from(self, file: Path, *, is_references: bool) -> OpenData:
        """For all texts. The corrections that were made to this very file's references hold."""
        references, judgments = (file, None) if is_references else (None, file)
        whole = self.widened()
        judged = with_gold(whole.dataset, references, judgments)
        right = corrected(judged.references, judged.annotations, origin=file.resolve().name)
        changed = whole.with_dataset(replace(judged, references=right))
        return replace(
            changed,
            gold_file=file.resolve(),
            gold_is_references=is_references,
            judgments_in_file=changed.dataset.judgments,
        )

    def without(self, position: int) -> OpenData | None:
        """The run's file is closed, and so are the other runs in it."""
        file = self.dataset.locate(position)[0].file
        blocks = [block for block in self.dataset.blocks if block.file != file]
        if not blocks:
            return None
        sources = tuple(dict.fromkeys(block.file for block in blocks if block.file))
        return replace(self.with_dataset(replace(self.dataset, blocks=blocks)), sources=sources)

    def joined(self, later: OpenData) -> OpenData:
        """Run files join those that are open, and replace their earlier selves.

        Any other data set is opened alone: its ids, and so its gold, may mean other texts.
        """
        if not _may_join(self.dataset, later.dataset):
            return later
        by_file = {block.file: block for block in (*self.dataset.blocks, *later.dataset.blocks)}
        both = joined_datasets([later.dataset, self.dataset])
        sources = tuple(dict.fromkeys([*self.sources, *later.sources]))
        return replace(
            self.with_dataset(replace(both, blocks=[*by_file.values()])), sources=sources
        )

    def first_position_of(self, part: OpenData) -> int:
        """Where the run that `part` would show first stands here."""
        block = part.variants[0].dataset.blocks[0]
        return self.dataset.starts[self.dataset.blocks.index(block)]


def may_be_joined(paths: Iterable[Path | None]) -> bool:
    """Going by their names, since there may be thousands."""
    return all(path and path.suffix.lower() != SUFFIX for path in paths)


def _may_join(earlier: Dataset, later: Dataset) -> bool:
    files = {block.file for block in (*earlier.blocks, *later.blocks)}
    if not may_be_joined(files):
        return False
    if len({file.parent for file in files if file}) == 1:
        return True
    words = dict(zip(earlier.ids, earlier.words, strict=True))
    shared = ((words[n], own) for n, own in zip(later.ids, later.words, strict=True) if n in words)
    return all(one and one == other for one, other in shared)


def load_data(
    paths: Sequence[Path], progress: Progress = quiet, *, on_error: ErrorHandler = raise_error
) -> OpenData | None:
    """None if nothing could be read."""
    dataset = open_paths(paths, ReadOptions(), progress, on_error=on_error, responsive=True)
    if not dataset:
        return None
    sources = tuple(path.resolve() for path in paths if path.exists())
    variants = variants_of(dataset)
    variants[0].dataset[0].prepare()  # it is shown first, and if it is damaged, nothing opens
    return OpenData(dataset, variants, sources)
