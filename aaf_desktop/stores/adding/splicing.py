"""Putting runs into another order, while blocks stay few and large."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np

from aaf_desktop.basics.ragged import offsets_of
from aaf_desktop.trees.dataset import Block
from aaf_desktop.trees.nodes import Trees

_FULL = 20_000  # paths in a block


class _Stretch(NamedTuple):
    block: Block
    numbers: range

    @property
    def is_whole(self) -> bool:
        return len(self.numbers) == len(self.block)


def rearranged(blocks: Sequence[Block], positions: Sequence[int]) -> list[Block]:
    """Blocks with the runs at these positions. A stored block that stays whole is handed back."""
    groups: list[list[_Stretch]] = []
    room = 0
    for stretch in _stretches(blocks, positions):
        block, numbers = stretch
        is_stored = stretch.is_whole and block.file is not None
        if room <= 0 or is_stored or not _can_be_joined(groups[-1][0].block, block):
            groups.append([])
            room = 0 if stretch.is_whole else _FULL
        groups[-1].append(stretch)
        room -= sum(block.path_counts[numbers.start : numbers.stop])
    return list(map(_block_from, groups))


def _stretches(blocks: Sequence[Block], positions: Sequence[int]) -> Iterator[_Stretch]:
    starts = offsets_of(np.array([len(block) for block in blocks], np.int64))
    wanted = np.array(positions, np.int64)
    holder = np.searchsorted(starts, wanted, "right") - 1
    numbers = wanted - starts[holder]
    begins = np.flatnonzero((np.diff(wanted, prepend=-2) != 1) | (numbers == 0))
    for begin, end in pairwise([*begins.tolist(), len(wanted)]):
        yield _Stretch(blocks[holder[begin]], range(numbers[begin], numbers[begin] + end - begin))


def _can_be_joined(first: Block, second: Block) -> bool:
    """Imports that were read alike. A provenance that names its text belongs to that one alone."""
    made = first.provenance
    return first is second or (
        (made.pipeline, made.text_id) == ("imported", None)
        and made == second.provenance
        and list(first.trees.layers) == list(second.trees.layers)
    )


def _block_from(stretches: Sequence[_Stretch]) -> Block:
    if len(stretches) == 1:
        return stretches[0].block.take(stretches[0].numbers)
    slots = [(block, number) for block, numbers in stretches for number in numbers]
    by_block: dict[Block, list[int]] = {}
    for place, (block, _) in enumerate(slots):
        by_block.setdefault(block, []).append(place)
    parts = [
        block.trees.take(np.array([slots[place][1] for place in places]))
        for block, places in by_block.items()
    ]
    trees = _joined_trees(parts).take(np.argsort([*chain.from_iterable(by_block.values())]))
    return replace(
        stretches[0].block,
        ids=[block.ids[n] for block, n in slots],
        words=[block.words[n] for block, n in slots],
        columns={
            name: [block.columns[name][n] if name in block.columns else "" for block, n in slots]
            for name in dict.fromkeys(name for block in by_block for name in block.columns)
        },
        path_counts=[block.path_counts[n] for block, n in slots],
        load=lambda: trees,
    )


def _joined_trees(parts: Sequence[Trees]) -> Trees:
    sizes = [len(part.values) for part in parts]
    starts = offsets_of(np.array(sizes))[:-1]
    parent = np.concatenate([part.parent for part in parts])

    def strings(columns: Sequence[Sequence[str] | None]) -> list[str] | None:
        filled = (column or [""] * size for column, size in zip(columns, sizes, strict=True))
        return list(chain.from_iterable(filled)) if any(columns) else None

    return Trees(
        layers=parts[0].layers,
        offsets=offsets_of(np.concatenate([np.diff(part.offsets) for part in parts])),
        parent=np.where(parent < 0, -1, parent + np.repeat(starts, sizes)),
        depth=np.concatenate([part.depth for part in parts]),
        values=[value for part in parts for value in part.values],
        confidence=np.concatenate([part.confidence for part in parts]),
        ending=np.concatenate([part.ending for part in parts]),
        scores={
            name: np.concatenate(
                [part.scores.get(name, np.full(len(part.values), np.nan)) for part in parts]
            )
            for name in dict.fromkeys(name for part in parts for name in part.scores)
        },
        refs=strings([part.refs for part in parts]),
        descriptions=strings([part.descriptions for part in parts]),
        answers=[x for part in parts for x in part.answers or [None] * len(part.values)]
        if any(part.answers for part in parts)
        else None,
    )
