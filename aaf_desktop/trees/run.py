"""A run: one text's tree, as people look at it, entry by entry and path by path."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple, Protocol

import numpy as np

from aaf_desktop.basics.errors import AafError
from aaf_desktop.basics.ragged import Flags, Floats, Ints
from aaf_desktop.trees.entries import Counted, Entries, Holding, Layer
from aaf_desktop.trees.hypothesis import HypothesisSet, Selection
from aaf_desktop.trees.nodes import Trees
from aaf_desktop.trees.sets import STEP_SEPARATOR, Sets
from aaf_desktop.trees.side_tables import entries_of, tree_with

IMPORTED = "imported"
"""The pipeline of a run that was imported."""

INFERRED = "inferred_scales"
"""The parameter of an imported run that names the layers whose scale nobody declared."""

ANSWER_RULE = "answer"
"""The parameter of a run that names the rule by which its answers were extracted."""

FIELDS_METRIC = "metric"
"""The parameter of an imported run that names the metric that its format's field reports."""

FAILED_CALLS = "failed_calls"
"""The key in a run's timing that counts the calls which failed, if any did."""

_SPENT = "spent"


class Spent(NamedTuple):
    """An entry was the `order`-th of its run to be expanded, from 1. A shared answer is free."""

    order: int
    calls: int
    tokens: int

    @property
    def as_extra(self) -> str:
        return json.dumps({_SPENT: self._asdict()}, separators=(",", ":"))


class _EndsAtLeaf(Protocol):
    """As a `RatedPath` does."""

    @property
    def leaf(self) -> str: ...


PathName = int | str | _EndsAtLeaf
"""A path's number, its leaf's id, or what `rated_paths` gives."""


@dataclass(frozen=True)
class Provenance:
    """How a run was made. EAGLE's files say nothing, so every field may be empty.

    `rating` is the default rating, as `rating_catalog.rating_from_spec` reads it.
    `questions` and `labels` are the agents' own wording for studies, as `Pipeline` has them.
    """

    text_id: str | None = None
    pipeline: str | None = None
    options: Mapping[str, Any] = field(default_factory=dict)
    strategy: str | None = None
    parameters: Mapping[str, Any] = field(default_factory=dict)
    seed: int | None = None
    model: str | None = None
    timing: Mapping[str, float] = field(default_factory=dict)
    rating: Any = None
    product_version: str | None = None
    questions: Mapping[str, str] = field(default_factory=dict)
    labels: Mapping[str, str] = field(default_factory=dict)

    @property
    def is_narrow(self) -> bool:
        """Whether `adaptive` made it. A run that was explored on names each of its presets."""
        presets = (self.strategy or "").split("+")
        return "adaptive" in presets and "full" not in presets


@dataclass(frozen=True, eq=False)
class Run:
    """One text's tree, as `explore`, `load_run` and a data set give it. Jupyter shows its diagram.

    Attributes:
        text: The words that were explored.
        columns: What else is known of the text, such as its speaker.
        path_count: How many paths it has. They are numbered in tree order, from 0.
        paths: All of them. Each has its `number`, its `entries`, and its `result`: the values in
            each layer.

    >>> data["c011"].paths[0].result
    [['i need some life in the shed'], ['weather']]
    """

    text: str
    tree: Trees
    provenance: Provenance = field(default_factory=Provenance)
    columns: Mapping[str, str] = field(default_factory=dict)

    def __repr__(self) -> str:
        return f"<Run {self.text!r}: {len(self.layers)} layers, {self.path_count} paths>"

    def _repr_html_(self) -> str | None:
        from aaf_desktop.gui.diagram_picture import diagram_html

        return diagram_html(self)

    @cached_property
    def entries(self) -> Entries:
        return entries_of(self.tree)

    @cached_property
    def of_answers(self) -> Run:
        """The same tree, with each hypothesis's answer as its value."""
        if not self.tree.has_answers:
            return self
        levels = [
            replace(level, offered=level.offered.of_answers, chosen=level.chosen.of_answers)
            for level in self.levels
        ]
        return self.with_entries(self.entries.with_levels(levels))

    def with_entries(self, entries: Entries) -> Run:
        return replace(self, tree=tree_with(entries))

    @property
    def layers(self) -> Sequence[Layer]:
        return self.entries.layers

    @property
    def levels(self) -> Sequence[Layer]:
        return self.entries.levels

    @property
    def is_baseline(self) -> bool:
        """Whether it is what EAGLE writes without exploration."""
        return self.path_count == 1 and self.entries.is_baseline

    @property
    def root(self) -> Entry:
        return Entry(self, 0, 0)

    @property
    def entry_count(self) -> int:
        return sum(map(len, self.levels))

    @cached_property
    def path_count(self) -> int:
        return int(self.tree.is_leaf.sum())

    @property
    def choosable(self) -> Flags:
        """The paths that a rating may choose."""
        return self.tree.choosable

    def prepare(self) -> None:
        """Compute now what the views of entries and paths would compute when first asked."""
        _ = self.entries.path_spans, self.tree.greedy
        for depth, layer in enumerate(self.layers):
            _ = layer.offered.bounds, list(self.path_holdings(depth))

    @property
    def paths(self) -> list[RunPath]:
        """In tree order, which is the order of a rating's numbers."""
        return [RunPath(self, number) for number in range(self.path_count)]

    def path(self, number: PathName) -> RunPath:
        """One path.

        Args:
            number: Its number, its leaf's id, or what `rated_paths` gives.
        """
        name: Any = getattr(number, "leaf", number)
        if isinstance(name, str):
            if (found := self._path_ending_at(name)) is not None:
                return RunPath(self, found)
            if not name.isdecimal():
                raise AafError(f'no path ends at "{name}"')
        return RunPath(self, int(name))

    def _path_ending_at(self, leaf: str) -> int | None:
        for depth, level in enumerate(self.levels):
            position = leaf.rpartition("-")[2]
            if level.ids is not None:
                found = [n for n, own in enumerate(level.ids) if own == leaf]
            else:
                found = [int(position)] if position.isdecimal() else []
            for entry in (Entry(self, depth, index) for index in found if index < len(level)):
                if entry.id == leaf and not entry.child_range:
                    return entry.path_range[0]
        return None

    def path_holdings(self, depth: int, view: Counted = "result") -> Iterator[Holding]:
        """Where the paths find their hypotheses in one layer."""
        paths = self.entries.path_entries
        below = paths[:, depth + 1] if depth + 1 < paths.shape[1] else np.full(len(paths), -1)
        return self.entries.holdings(depth, paths[:, depth], below, view)

    def per_path(self, depth: int, measure: Callable[[Sets], Floats | Ints | Flags]) -> Floats:
        """Measure every path's result in one layer; NaN where a path ends above it.

        `measure` gives a number for each entry of the sets that it is handed.
        """
        values = np.full(self.path_count, np.nan)
        for paths, sets, entries in self.path_holdings(depth):
            values[paths] = measure(sets)[entries]
        return values

    def result_sets(self, depth: int) -> list[Sets]:
        """Columns whose rows are exactly the hypotheses in some path's result in this layer."""
        return [
            sets.keep(np.repeat(np.bincount(entries, minlength=len(sets)) > 0, sets.entry_sizes))
            for _, sets, entries in self.path_holdings(depth)
        ]


@dataclass(frozen=True)
class Entry:
    """One agent call in the tree."""

    run: Run
    depth: int
    index: int

    @property
    def layer(self) -> Layer:
        return self.run.levels[self.depth]

    @property
    def id(self) -> str:
        return self.layer.id_of(self.index)

    @property
    def note(self) -> str:
        return self.layer.remarks[int(self.layer.remark[self.index])].note

    @property
    def spent(self) -> Spent | None:
        """Only the runs of slow or paid agents say."""
        extra = self.layer.remarks[int(self.layer.remark[self.index])].extra
        given = json.loads(extra).get(_SPENT) if _SPENT in extra else None
        is_ours = isinstance(given, dict) and given.keys() == set(Spent._fields)
        return Spent(**given) if given and is_ours else None

    @property
    def sets(self) -> tuple[HypothesisSet, ...]:
        return self.layer.offered.of(self.index)

    @property
    def chosen(self) -> tuple[HypothesisSet, ...]:
        """The parent's sets, narrowed to what this entry was given."""
        return self.layer.chosen.of(self.index)

    @property
    def selection(self) -> Selection:
        """`chosen`, lined up with the parent's sets."""
        parent = self.parent
        heads = self.layer.chosen.heads_of(self.index)
        taken = {head.source: s.hypotheses for head, s in zip(heads, self.chosen, strict=True)}
        count = len(parent.layer.offered.heads_of(parent.index)) if parent else 0
        return tuple(taken.get(position, ()) for position in range(count))

    @property
    def steps_before(self) -> tuple[str, ...]:
        """What was chosen in each layer above, on the way here."""
        parent = self.parent
        if parent is None:
            return ()
        step = STEP_SEPARATOR.join(h.value for taken in self.chosen for h in taken.hypotheses)
        return (*parent.steps_before, step)

    @property
    def parent(self) -> Entry | None:
        if self.depth == 0:
            return None
        return Entry(self.run, self.depth - 1, int(self.layer.parent[self.index]))

    @property
    def child_range(self) -> range:
        """The children's positions in the next layer."""
        return range(
            *self.run.entries.child_offsets[self.depth][self.index : self.index + 2].tolist()
        )

    @property
    def children(self) -> list[Entry]:
        return [Entry(self.run, self.depth + 1, index) for index in self.child_range]

    @property
    def path_range(self) -> range:
        """The numbers of the paths that pass through this entry."""
        first, count = self.run.entries.path_spans[self.depth]
        return range(first[self.index], first[self.index] + count[self.index])


@dataclass(frozen=True)
class RunPath:
    """The entries from the root to one leaf."""

    run: Run
    number: int

    @property
    def entries(self) -> list[Entry]:
        row = self.run.entries.path_entries[self.number].tolist()
        return [Entry(self.run, depth, index) for depth, index in enumerate(row) if index >= 0]

    @property
    def leaf(self) -> Entry:
        return self.entries[-1]

    @property
    def result_sets(self) -> list[tuple[HypothesisSet, ...]]:
        """Per layer, the sets narrowed to this path's result; none past the leaf."""
        entries = self.entries
        results = [
            below.chosen
            if below.layer.recorded[below.index]
            else above.layer.baseline.of(above.index)
            for above, below in pairwise(entries)
        ]
        results.append(self.run.entries.leaf_results(entries[-1].layer).of(entries[-1].index))
        return (results + [()] * len(self.run.layers))[: len(self.run.layers)]

    @property
    def result(self) -> list[list[str]]:
        """Per layer, the values of this path's result."""
        return [[h.value for s in sets for h in s.hypotheses] for sets in self.result_sets]
