"""Opening two systems to compare, of which either may be only `id words` lines."""

from __future__ import annotations

import os
from collections.abc import Callable, Collection, Mapping
from pathlib import Path
from typing import TypeVar

from aaf_desktop.basics.errors import AafError
from aaf_desktop.files.decoding import read_lines, reading, start_of
from aaf_desktop.files.own_files import own_kind
from aaf_desktop.importing.importer import dataset_from_rows
from aaf_desktop.measuring.defaults import criterion_for
from aaf_desktop.sources.format_catalog import recognised_format
from aaf_desktop.sources.formats import kaldi, our_table, wide
from aaf_desktop.sources.references.keyed_lines import read_keyed_lines, split_key
from aaf_desktop.trees.dataset import Dataset
from aaf_desktop.trees.hypothesis_rows import RowCollector

# Words with commas look like a table, and ids such as "anna-1" like Kaldi's lists.
_LOOK_ALIKE = (None, kaldi.FORMAT, our_table.FORMAT, wide.FORMAT)
_OWN_LAYER = "result"

Given = TypeVar("Given")


def open_systems(
    a: Given,
    b: Given,
    open_one: Callable[[Given], Dataset],
    *,
    references: object = None,
    layer: str | int | None = None,
) -> tuple[Dataset, Dataset]:
    """Lines are a system's results if they begin with the ids of the other, or of the references.

    They then stand for the other's judged `layer`.
    """
    keys = [_first_words(side) for side in (a, b)]
    opened = {n: open_one(side) for n, side in enumerate((a, b)) if not keys[n]}
    known = {text_id for dataset in opened.values() for text_id in dataset.ids}
    for given in references if isinstance(references, list | tuple) else [references]:
        known.update(given if isinstance(given, Mapping) else _first_words(given))
    as_lines: dict[int, Path] = {}
    for number, side in enumerate((a, b)):
        if keys[number] and isinstance(side, str | os.PathLike):
            is_unknown = recognised_format(Path(side)) is None
            if _are_ids(keys[number], {*known, *keys[1 - number]} if is_unknown else known):
                as_lines[number] = Path(side)
            elif is_unknown and known:
                raise AafError(
                    "this is in no format that can be read, and its lines begin with no text's id",
                    file=side,
                    remedy=f'Begin each line with the id, such as "{min(known)}".',
                )
            else:
                opened[number] = open_one(side)
    if as_lines:
        name = _judged_layer(next(iter(opened.values()), None), layer)
        opened |= {number: _results_in(path, name) for number, path in as_lines.items()}
    return opened[0], opened[1]


def _first_words(given: object) -> list[str]:
    """Of each line, if this may be a file of `id words` lines."""
    if not (isinstance(given, str | os.PathLike) and (path := Path(given)).is_file()):
        return []
    start = start_of(path).lstrip()
    if own_kind(path) or start[:1] in "{[<" or recognised_format(path) not in _LOOK_ALIKE:
        return []
    if "\t" in split_key(start.partition("\n")[0])[1]:  # a table with more columns
        return []
    with reading(path):
        return [split_key(line)[0] for _, line in read_lines(path)]


def _are_ids(keys: list[str], ids: Collection[str]) -> bool:
    """The first must be one, or it would be a table's header."""
    return keys[0] in ids and 2 * len({*keys}.intersection(ids)) >= min(len({*keys}), len(ids))


def _judged_layer(other: Dataset | None, layer: str | int | None) -> str:
    if other is None:
        return layer if isinstance(layer, str) and not layer.isdecimal() else _OWN_LAYER
    return other.layers[criterion_for(other, layer).depth_in(other)]


def _results_in(path: Path, layer: str) -> Dataset:
    collector = RowCollector()
    for text_id, (_, words) in read_keyed_lines(path).items():
        collector.add(text_id, layer, words)
    return dataset_from_rows(collector.finish())
