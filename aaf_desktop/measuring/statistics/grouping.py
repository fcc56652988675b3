"""Texts that belong together, as one speaker's do. Intervals, tests and folds go by them."""

from __future__ import annotations

import heapq
import re
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from weakref import WeakKeyDictionary, ref

import numpy as np

from aaf_desktop.basics.errors import AafError, suggest
from aaf_desktop.basics.ragged import Flags, Ints
from aaf_desktop.basics.words import counted, keyword
from aaf_desktop.trees.dataset import Block, Dataset

FOLDS = 5
NO_GROUPS = "none"

_SPEAKER = "speaker"
_KINDS = (
    "speaker|spkr?",
    "user",
    "call",
    "session",
    "conversation|conv|dialog|dialogue",
    "document|doc",
)
_GROUP_COLUMNS = [re.compile(f"({kind})_?(id|name|no|number)?") for kind in _KINDS]
_FEWEST_SPEAKERS = 5  # where only the ids say so


@dataclass(frozen=True, eq=False)
class Grouping:
    """`numbers` has each run's group. Without a `column`, each text is one."""

    numbers: Ints
    column: str | None = None
    is_from_ids: bool = False

    def phrase(self, runs: Flags | Ints) -> str:
        """As in "33 groups by speaker"; empty without groups."""
        if self.column is None:
            return ""
        origin = " (an id's part before the first dash)" if self.is_from_ids else ""
        return f"{counted(self.count(runs), 'group')} by {self.column}{origin}"

    def count(self, runs: Flags | Ints) -> int:
        return int(np.count_nonzero(np.bincount(self.numbers[runs])))

    def within(self, column: str, *, is_biased: bool) -> Grouping:
        """For the texts that share a value of that column. One group says nothing of others."""
        if is_biased:
            return _one_group(len(self.numbers))
        return Grouping(np.arange(len(self.numbers))) if column == self.column else self


def _one_group(runs: int) -> Grouping:
    """Texts that were picked for their results are no sample, so they get no interval or test."""
    return Grouping(np.zeros(runs, np.int64))


def find_grouping(dataset: Dataset, column: str | None = None) -> Grouping:
    """By the named column, by "none", or by default by whatever says who or what a text is from."""
    if dataset.is_biased:
        return _one_group(len(dataset))
    if dataset.selection or not dataset.blocks:
        return _grouping(dataset, column)
    known = _groupings.setdefault(dataset.blocks[0], {})
    if (key := (column, *map(ref, dataset.blocks))) not in known:
        known[key] = _grouping(dataset, column)
    return known[key]


_groupings: WeakKeyDictionary[Block, dict[Hashable, Grouping]] = WeakKeyDictionary()
"""The window asks again after each judgment, which changes no group."""


def _grouping(dataset: Dataset, column: str | None) -> Grouping:
    if column is not None and keyword(column) != NO_GROUPS:
        name, cells = column_named(dataset, column)
        return Grouping(_numbers(dataset, cells), name, name not in dataset.column_names)
    for name in group_columns(dataset) if column is None else ():
        grouping = find_grouping(dataset, name)
        if 1 < grouping.numbers.max() + 1 < len(dataset.positions):
            return grouping
    return Grouping(_numbers(dataset, [""] * len(dataset)))


def group_columns(dataset: Dataset) -> list[str]:
    """The columns that are named like groups, the widest kind first."""
    names = dataset.column_names
    named = [name for kind in _GROUP_COLUMNS for name in names if kind.fullmatch(keyword(name))]
    return named or ([_SPEAKER] if _ids_name_speakers(dataset) else [])


def grouping_choices(dataset: Dataset) -> list[str]:
    """All that the texts can be grouped by."""
    return list(dict.fromkeys([NO_GROUPS, *group_columns(dataset), *dataset.column_names]))


def column_named(dataset: Dataset, name: str) -> tuple[str, list[str]]:
    """A column's own spelling, and its cells."""
    columns = {keyword(column): column for column in dataset.column_names}
    if column := columns.get(keyword(name)):
        return column, dataset.column(column)
    if keyword(name) == _SPEAKER and _ids_name_speakers(dataset):
        return _SPEAKER, [text_id.partition("-")[0] for text_id in dataset.ids]
    remedy = suggest(name, columns.values()) or "Add it to the table, or to the references."
    raise AafError(f'the texts have no column "{name}"', remedy=remedy)


def _ids_name_speakers(dataset: Dataset) -> bool:
    """Kaldi asks that an utterance's id begin with its speaker's, and ESPnet follows it."""
    if dataset.layers != ("speech",):
        return False
    # A selection may hold few of the speakers that the references know.
    known = dataset.references.layers.get("speech", ()) if dataset.selection else ()
    seen, with_several = set[str](), set[str]()
    for speaker in (x.partition("-")[0] for x in known or dataset.ids if "-" in x):
        (with_several if speaker in seen else seen).add(speaker)
        if len(with_several) == _FEWEST_SPEAKERS:
            return True
    return False


def _numbers(dataset: Dataset, cells: Sequence[str]) -> Ints:
    """A text with an empty cell stands alone. The numbers do not depend on the runs' order."""
    names = [f"+{cell}" if cell else f"-{x}" for cell, x in zip(cells, dataset.ids, strict=True)]
    numbers = {name: number for number, name in enumerate(sorted(set(names)))}
    return np.array([numbers[name] for name in names], np.int64)


def refuse_biased(dataset: Dataset) -> None:
    """For whoever would test on held-out texts."""
    if dataset.is_biased:
        cause = "a selection by results or tags is biased, so nothing learnt on it can be tested"
        raise AafError(cause, remedy="Take all texts, or select them by a column of theirs.")


def assign_folds(groups: Ints, seed: int) -> Ints:
    """A fold for each text. A group stays whole, and the folds get about equally many texts."""
    _, group, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    shuffled = np.random.default_rng(seed).permutation(len(sizes))
    largest_first = shuffled[np.argsort(-sizes[shuffled], kind="stable")]
    loads, fold_of = [(0, fold) for fold in range(FOLDS)], np.zeros(len(sizes), np.int64)
    for number, size in zip(largest_first.tolist(), sizes[largest_first].tolist(), strict=True):
        load, fold = loads[0]
        heapq.heapreplace(loads, (load + size, fold))
        fold_of[number] = fold
    return fold_of[group]
