"""The sets of all entries of a layer, as columns."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from aaf_desktop.model.hypothesis import Hypothesis, HypothesisSet
from aaf_desktop.model.ragged import (
    Flags,
    Floats,
    Ints,
    kept_offsets,
    reduce_groups,
    repeat_groups,
    take_groups,
)


class BareSet(NamedTuple):
    """A set without its hypotheses.

    In a selection, `source` is the position of the parent's set that it was taken from, or -1.
    `extra` keeps, as a JSON object, the keys of an imported file that mean nothing to us.
    """

    name: str = ""
    word: str | None = None
    span: tuple[int, int] | None = None
    only_one: bool = True
    source: int = -1
    extra: str = ""


class BareHypothesis(NamedTuple):
    """A hypothesis without its confidence."""

    value: str
    description: str = ""
    ref: str = ""
    extra: str = ""


@dataclass(frozen=True, eq=False)
class Sets:
    """Entries hold sets, and sets hold rows: one row per hypothesis.

    `head` (per set) and `label` (per row) are positions in the tables `heads` and `labels`.
    """

    set_offsets: Ints
    head: Ints
    row_offsets: Ints
    label: Ints
    confidence: Floats
    heads: Sequence[BareSet]
    labels: Sequence[BareHypothesis]

    def __len__(self) -> int:
        return len(self.set_offsets) - 1

    @cached_property
    def entry_offsets(self) -> Ints:
        """Where each entry's rows start."""
        return self.row_offsets[self.set_offsets]

    @property
    def entry_sizes(self) -> Ints:
        return np.diff(self.entry_offsets)

    @cached_property
    def bounds(self) -> tuple[float, float] | None:
        """The least and the greatest finite confidence, if there is any."""
        finite = np.isfinite(self.confidence)
        known = self.confidence if finite.all() else self.confidence[finite]
        return (float(known.min()), float(known.max())) if len(known) else None

    @cached_property
    def values(self) -> tuple[list[str], Ints]:
        """The distinct values, and for each label the position of its value among them."""
        positions: dict[str, int] = {}
        found = [positions.setdefault(label.value, len(positions)) for label in self.labels]
        return list(positions), np.array(found, np.int32)

    @cached_property
    def spellings(self) -> dict[str, list[str]]:
        """The values by their case-folded form."""
        found: dict[str, list[str]] = {}
        for value in self.values[0]:
            found.setdefault(value.casefold(), []).append(value)
        return found

    def rows_with(self, test: Callable[[str], bool]) -> Flags:
        """The rows whose value passes the test."""
        values, value_of_label = self.values
        return np.fromiter(map(test, values), bool, len(values))[value_of_label][self.label]

    def heads_of(self, entry: int) -> list[BareSet]:
        start, stop = self.set_offsets[entry : entry + 2]
        return [self.heads[head] for head in self.head[start:stop].tolist()]

    def rows_of(self, entry: int) -> list[list[tuple[BareHypothesis, float]]]:
        """Label and confidence of each hypothesis, set by set."""
        first, last = self.set_offsets[entry : entry + 2].tolist()
        cuts = self.row_offsets[first : last + 1].tolist()
        start, stop = cuts[0], cuts[-1]
        labels = map(self.labels.__getitem__, self.label[start:stop].tolist())
        rows = list(zip(labels, self.confidence[start:stop].tolist(), strict=True))
        return [rows[cuts[n] - start : cuts[n + 1] - start] for n in range(last - first)]

    def of(self, entry: int) -> tuple[HypothesisSet, ...]:
        return tuple(
            HypothesisSet(
                tuple(
                    Hypothesis(label.value, confidence, label.description, label.ref)
                    for label, confidence in rows
                ),
                head.name,
                head.word,
                head.span,
                head.only_one,
            )
            for head, rows in zip(self.heads_of(entry), self.rows_of(entry), strict=True)
        )

    def take(self, entries: Ints) -> Sets:
        """The sets of these entries, which may repeat."""
        set_offsets, sets = take_groups(self.set_offsets, entries)
        row_offsets, rows = take_groups(self.row_offsets, sets)
        columns = self.head[sets], row_offsets, self.label[rows], self.confidence[rows]
        return Sets(set_offsets, *columns, self.heads, self.labels)

    def keep(self, rows: Flags) -> Sets:
        """The same entries and sets, with only these rows."""
        return replace(
            self,
            row_offsets=kept_offsets(self.row_offsets, rows),
            label=self.label[rows],
            confidence=self.confidence[rows],
        )

    def best(self, several: int = 1) -> Sets:
        """Each set's best hypothesis, or best `several` where several may be right, with ties.

        Unknown confidences come last and tie with each other.
        """
        values = np.where(np.isnan(self.confidence), -np.inf, self.confidence)
        least = reduce_groups(self.row_offsets, values, lambda rows: rows.max(axis=1))
        if several > 1:
            only_one = np.array([head.only_one for head in self.heads], bool)[self.head]
            wider = reduce_groups(self.row_offsets, values, partial(_nth_best, several))
            least = np.where(only_one, least, wider)
        return self.keep(values >= repeat_groups(self.row_offsets, least))


def _nth_best(n: int, rows: Floats) -> Floats:
    return np.sort(rows, axis=1)[:, -min(n, rows.shape[1])]
