"""A block of runs as the two strings of bytes that a data set file keeps for it."""

from __future__ import annotations

import io
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache, partial
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np

from aaf_desktop.basics import limits
from aaf_desktop.basics.errors import AafError
from aaf_desktop.basics.progress import quiet
from aaf_desktop.files.decoding import reading
from aaf_desktop.files.json_files import json_bytes
from aaf_desktop.stores.runs.compact import MAGIC, read_compact, write_compact
from aaf_desktop.trees.dataset import Block
from aaf_desktop.trees.nodes import LayerScale, Trees
from aaf_desktop.trees.run import Provenance

_COLUMNS = {"offsets": "<i8", "parent": "<i4", "depth": "<i4", "confidence": "<f8", "ending": "i1"}
_SPEED = 1  # zlib's fastest level packs n-best lists to a fifth, and its default little further


class BlockBytes(NamedTuple):
    """`head` is deflated JSON. `content` is a compact run, or deflated MessagePack of columns."""

    head: bytes
    content: bytes


class _StoredTexts(msgspec.Struct):
    ids: list[str]
    words: list[str]
    columns: dict[str, list[str]]
    path_counts: list[int]
    layers: tuple[str, ...]
    provenance: Provenance
    is_baseline: bool


class _StoredTrees(msgspec.Struct):
    layers: list[LayerScale]
    columns: dict[str, bytes]
    values: list[str]
    scores: dict[str, bytes]
    refs: list[str] | None
    descriptions: list[str] | None
    answers: list[str | None] | None = None


def encode_block(block: Block) -> BlockBytes:
    head = json_bytes({name: getattr(block, name) for name in _StoredTexts.__struct_fields__})
    content = block.trees
    if content.side_table:
        buffer = io.BytesIO()
        write_compact(block.run(0), buffer, quiet)
        return BlockBytes(zlib.compress(head), buffer.getvalue())
    trees = _StoredTrees(
        list(content.layers),
        {name: getattr(content, name).astype(kind).tobytes() for name, kind in _COLUMNS.items()},
        list(content.values),
        {name: score.astype("<f8").tobytes() for name, score in content.scores.items()},
        list(content.refs) if content.refs else None,
        list(content.descriptions) if content.descriptions else None,
        list(content.answers) if content.answers else None,
    )
    return BlockBytes(zlib.compress(head), zlib.compress(msgspec.msgpack.encode(trees), _SPEED))


def decode_block(stored: BlockBytes, file: Path) -> Block:
    """The content is decoded when it is asked for."""
    with _decoding(file):
        head = msgspec.json.decode(_inflated(stored.head), type=_StoredTexts)
        lengths = map(len, (head.ids, head.words, *head.columns.values()))
        if set(lengths) != {len(head.path_counts)}:
            raise ValueError("its texts do not fit together")
    load = partial(_decode_content, stored.content, len(head.ids), file)
    return Block(**msgspec.structs.asdict(head), load=load, file=file)


@lru_cache(maxsize=4)
def _decode_content(data: bytes, count: int, file: Path) -> Trees:
    with _decoding(file):
        if data.startswith(MAGIC):
            return read_compact(io.BytesIO(data), quiet).tree
        stored = msgspec.msgpack.decode(_inflated(data), type=_StoredTrees)
        trees = Trees(
            layers=stored.layers,
            values=stored.values,
            scores={name: np.frombuffer(score, "<f8") for name, score in stored.scores.items()},
            refs=stored.refs,
            descriptions=stored.descriptions,
            answers=stored.answers,
            side_table=None,
            **{name: np.frombuffer(stored.columns[name], kind) for name, kind in _COLUMNS.items()},
        )
        if len(trees) != count or not _are_trees(trees):
            raise ValueError("its columns form no trees")
        return trees


def _are_trees(trees: Trees) -> bool:
    nodes, parent, depth = len(trees.values), trees.parent, trees.depth
    strings = [column for column in (trees.refs, trees.descriptions, trees.answers) if column]
    columns = (parent, depth, trees.confidence, trees.ending, *trees.scores.values(), *strings)
    return bool(
        {len(column) for column in columns} == {nodes}
        and trees.offsets[[0, -1]].tolist() == [0, nodes]
        and (np.diff(trees.offsets) > 0).all()
        and (depth == np.where(parent < 0, 0, depth[parent] + 1)).all()
        and ((parent == -1) | ((parent >= 0) & (trees.tree[parent] == trees.tree))).all()
        and depth.max() < len(trees.layers) <= limits.LAYERS
    )


def _inflated(data: bytes) -> bytes:
    inflater = zlib.decompressobj()
    inflated = inflater.decompress(data, limits.TEXT_FILE_BYTES)
    if not inflater.eof:
        raise ValueError("a block is cut short, or too large")
    return inflated


@contextmanager
def _decoding(file: Path) -> Iterator[None]:
    with reading(file):
        try:
            yield
        except (zlib.error, msgspec.MsgspecError, ValueError, LookupError, TypeError) as error:
            raise damaged(error) from error


def damaged(cause: Exception | str) -> AafError:
    remedy = "Copy it again, or import its sources into a new file."
    return AafError(f"the data set is damaged ({cause})", remedy=remedy)
