"""An import as a dialog asks for it: first a preview, then the data set file."""

from __future__ import annotations

import tempfile
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from aaf_desktop.basics.errors import AafError
from aaf_desktop.basics.progress import Progress, quiet
from aaf_desktop.basics.ragged import Ints
from aaf_desktop.exploring.batches.worker import held_notices
from aaf_desktop.files.decoding import reading, stem_of, stream_text
from aaf_desktop.files.places import runs_folder
from aaf_desktop.files.tables.workbooks import is_workbook, sheet_titles
from aaf_desktop.files.writing import file_stem, unused_path
from aaf_desktop.importing.attaching_gold import with_references
from aaf_desktop.importing.importer import import_sources
from aaf_desktop.measuring.block_gold import BlockGold
from aaf_desktop.metrics.criterion import Criterion
from aaf_desktop.sources.format_catalog import format_of, formats, shard_files
from aaf_desktop.sources.references.reference_readers import read_reference_columns
from aaf_desktop.sources.source_format import ColumnChoices, Format, ReadOptions
from aaf_desktop.stores.store import store_at
from aaf_desktop.trees.dataset import Block, Dataset
from aaf_desktop.trees.hypothesis import CUT_OFF, TOKENS, UNRANKED
from aaf_desktop.trees.nodes import LayerScale, Trees
from aaf_desktop.window_state.import_outline import Part, outline

_TREES, _CHILDREN, _NODES = 5, 10, 150  # shown: in all, below a node, and of a tree
_READ_WHOLE = 2**23  # bytes
_GZIP_RATIO = 5
_NAMED_BY_FOLDER = ("text", "logdir", "nbest")


@dataclass(frozen=True)
class ImportRequest:
    """`reference_columns` maps a layer to the column that holds its references."""

    paths: Sequence[Path]
    options: ReadOptions = field(default_factory=ReadOptions)
    references: Path | None = None
    reference_columns: Mapping[str, str] = field(default_factory=dict)
    preset: str | None = None
    budget: int | None = None


class PreviewNode(NamedTuple):
    """`hidden` counts the children that are left out.

    `answer` is "" where it is the whole value. A sample has a named score as its `confidence`.
    """

    value: str
    layer: str
    confidence: float
    answer: str
    is_right: bool
    children: list[PreviewNode]
    hidden: int


class PreviewTree(NamedTuple):
    text_id: str
    words: str
    children: list[PreviewNode]
    hidden: int


@dataclass
class ImportPreview:
    """Whatever could be found out. With an `error`, that is enough to offer corrections.

    With `is_partial`, only the start of the source was read, and no other file.
    """

    format_titles: dict[str, str]
    format: str = ""
    has_subwords: bool = False
    choices: ColumnChoices | None = None
    outline: Sequence[Part] = ()
    sheets: Sequence[str] = ()
    layers: Sequence[LayerScale] = ()
    trees: Sequence[PreviewTree] = ()
    texts: int = 0
    paths: int = 0
    judgments: int = 0
    references: Mapping[str, int] = field(default_factory=dict)
    reference_columns: Sequence[str] = ()
    is_partial: bool = False
    notices: Sequence[str] = ()
    error: AafError | None = None

    @property
    def takes_collection(self) -> bool:
        """A ranking in JSON looks like any map from id to scored values."""
        is_map = self.format == "json" and [layer.name for layer in self.layers] == ["result"]
        return self.format == "trec" or is_map


def import_to_data_folder(request: ImportRequest, *, progress: Progress = quiet) -> Path:
    """Write a new data set file among the user's runs, and return it."""
    dataset = _with_references(_imported(request, progress), request)
    target = unused_path(runs_folder() / f"{data_set_name(request)}.aafset")
    store_at(target).add(dataset, progress)
    return target


def data_set_name(request: ImportRequest) -> str:
    first = request.paths[0].resolve()
    name = stem_of(first)
    return file_stem(f"{first.parent.name}-{name}" if name in _NAMED_BY_FOLDER else name)


def _imported(request: ImportRequest, progress: Progress) -> Dataset:
    return import_sources(request.paths, request.options, request.preset, request.budget, progress)


def _with_references(dataset: Dataset, request: ImportRequest) -> Dataset:
    if request.references is None:
        return dataset
    return with_references(dataset, request.references, columns=request.reference_columns)


def preview_import(request: ImportRequest, *, progress: Progress = quiet) -> ImportPreview:
    """It keeps the notices to itself, so call it in a process of its own."""
    with held_notices() as notices:
        preview = ImportPreview({known.name: known.title for known in formats()})
        try:
            _fill(preview, request, progress)
        except AafError as error:
            preview.error = error
    preview.notices = list(dict.fromkeys(notices))
    return preview


def _fill(preview: ImportPreview, request: ImportRequest, progress: Progress) -> None:
    first = shard_files(request.paths[0])[0]
    found = format_of(first, request.options)
    preview.format, preview.has_subwords = found.name, found.has_subwords
    preview.sheets = sheet_titles(first) if is_workbook(first) else ()
    if found.choices:
        with reading(first):
            choices = found.choices(first, request.options)
        preview.outline = outline(choices.record, takes_paths="records" in choices.proposed)
        preview.choices = choices._replace(record=None)  # it may be the whole file
    beginning = _beginning(request, found, progress)
    dataset = beginning or _imported(request, progress)
    preview.is_partial = beginning is not None
    preview.texts, preview.paths = len(dataset), sum(dataset.path_counts)
    preview.judgments = len(dataset.judgments)
    preview.layers = max(dataset.blocks, key=lambda block: len(block.layers)).trees.layers
    try:
        if request.references and not preview.is_partial:
            preview.reference_columns = list(read_reference_columns(request.references, dataset))
            dataset = _with_references(dataset, request)
    finally:  # the trees are worth seeing when the references are at fault, too
        preview.trees = [_tree(dataset, n) for n in range(min(_TREES, len(dataset)))]
    preview.references = {
        layer: sum(text_id in dataset for text_id in texts)
        for layer, texts in dataset.references.layers.items()
    }


def _beginning(request: ImportRequest, found: Format, progress: Progress) -> Dataset | None:
    """The first lines of a large source. None if it is small, or they cannot stand alone."""
    first = request.paths[0]
    size = first.stat().st_size * (_GZIP_RATIO if first.suffix.lower() == ".gz" else 1)
    if size < _READ_WHOLE or not found.can_be_cut or is_workbook(first) or first.is_dir():
        return None
    options = replace(request.options, format=found.name, texts=None, collection=None)
    with tempfile.TemporaryDirectory() as folder, suppress(AafError):
        copies = [Path(folder, str(n), path.name) for n, path in enumerate(request.paths)]
        for path, copy in zip(request.paths, copies, strict=True):
            copy.parent.mkdir()
            copy.write_text(next(stream_text(path), ""), "utf-8")
        return _imported(replace(request, paths=copies, options=options), progress)
    return None


def _tree(dataset: Dataset, position: int) -> PreviewTree:
    block, number = dataset.locate(position)
    trees: Trees = block.trees
    text_id = block.ids[number]
    below: dict[int, list[int]] = {}
    for node in range(trees.offsets[number], trees.offsets[number + 1]):
        below.setdefault(int(trees.parent[node]), []).append(node)
    room = _NODES
    right = _right_nodes(dataset, block, np.arange(*trees.offsets[number : number + 2]))
    named = (score for name, score in trees.scores.items() if name not in (TOKENS, CUT_OFF))
    first_score = next(named, trees.confidence)

    def children_of(parent: int) -> tuple[list[PreviewNode], int]:
        nonlocal room
        own = below.get(parent, [])
        # A run's file may list its documents in any order. Without confidences, the order stays.
        own = [own[n] for n in np.argsort(-trees.confidence[own], kind="stable")]
        shown = own[: max(0, min(_CHILDREN, room))]
        room -= len(shown)
        return list(map(described, shown)), len(own) - len(shown)

    def described(node: int) -> PreviewNode:
        value, layer = trees.values[node], trees.layers[trees.depth[node]]
        (answer,) = trees.answers_of(np.array([node]))
        stored = float((first_score if layer.scale in UNRANKED else trees.confidence)[node])
        written = -stored if layer.scale == "cost" else stored
        return PreviewNode(
            value,
            layer.name,
            written,
            "" if answer == value else answer or "(none)",
            node in right,
            *children_of(node),
        )

    return PreviewTree(text_id, block.words[number], *children_of(-1))


def _right_nodes(dataset: Dataset, block: Block, nodes: Ints) -> set[int]:
    held = block.trees.held_by(nodes, "result", apart=True)
    worth = BlockGold(dataset, block, Criterion()).grade(held.hypotheses).worth
    return set(nodes[held.holder[worth[held.row] > 0]].tolist())
