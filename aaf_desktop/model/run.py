"""A run: one text's tree, stored as columns per layer, with light views for entries and paths."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from typing import Any, Literal, NamedTuple, Protocol, get_args

import numpy as np

from aaf_desktop.model.errors import AafError
from aaf_desktop.model.hypothesis import HypothesisSet, Selection
from aaf_desktop.model.ragged import Flags, Floats, Ints
from aaf_desktop.model.sets import Sets

Scale = Literal["probability", "log-probability", "cost", "score"]
"""What a layer's confidences are. A cost is stored negated, so that higher is always better.

A score is any other number, and is added up as it is.
"""
SCALES: tuple[Scale, ...] = get_args(Scale)

Counted = Literal["offered", "selected", "result"]
"""Which hypotheses of an entry count for a path: see `Run.path_groups`."""

CLOSING = "end"
"""The name of a closed run's last level."""

STEP_SEPARATOR = "; "
"""Between the values of one step, where it chooses for several sets."""

BASELINE_WIDTH = 3  # what a baseline takes from a set in which several may be right


class _EndsAtLeaf(Protocol):
    """As a `RatedPath` does."""

    @property
    def leaf(self) -> str: ...


PathName = int | str | _EndsAtLeaf
"""A path's number, its leaf's id, or what `rated_paths` gives."""


def check_scale(scale: Scale | None, confidence: float) -> None:
    """A log-probability may be above 0, since logits and densities add up just as well."""
    if scale == "probability" and (confidence < 0 or confidence > 1 + 1e-6):
        raise AafError(f"{confidence:g} is not a {scale}", remedy="Declare another scale.")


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


class Remark(NamedTuple):
    """`note` is a plain result, or why there are no hypotheses; `extra` is as in `BareSet`."""

    note: str = ""
    extra: str = ""


@dataclass(frozen=True, eq=False)
class Layer:
    """All entries of one agent, ordered by parent.

    `chosen` holds what each entry was given from its parent's sets, and `recorded` whether the
    file said so at all. Without `ids`, an entry's id is the layer's name and its position.
    """

    name: str
    parent: Ints
    offered: Sets
    chosen: Sets
    recorded: Flags
    remark: Ints
    remarks: Sequence[Remark]
    ids: Sequence[str] | None = None
    scale: Scale | None = None

    def __len__(self) -> int:
        return len(self.parent)

    @property
    def title(self) -> str:
        """The name without the suffix that EAGLE's class names share."""
        return self.name.removesuffix("HypothesisSpec") or self.name

    @cached_property
    def best(self) -> Sets:
        return self.offered.best()

    @cached_property
    def baseline(self) -> Sets:
        return self.offered.best(BASELINE_WIDTH)

    def id_of(self, index: int) -> str:
        return f"{self.name}-{index}" if self.ids is None else self.ids[index]


@dataclass(frozen=True, eq=False)
class Run:
    """One text's hypothesis tree. Paths are numbered in tree order, from 0.

    An imported run is closed: a hypothesis that ends a path leads to a leaf that offers nothing.
    Below the last layer, those leaves are `closing`. A note on such a leaf says why its path is
    never chosen. `columns` describe the text, as its speaker does.
    """

    text: str
    layers: Sequence[Layer]
    provenance: Provenance = field(default_factory=Provenance)
    extra: str = ""
    closing: Layer | None = None
    columns: Mapping[str, str] = field(default_factory=dict)

    def __repr__(self) -> str:
        return f"<Run {self.text!r}: {len(self.layers)} layers, {self.path_count} paths>"

    @cached_property
    def levels(self) -> list[Layer]:
        """The layers, and the closing one. An entry's depth is a position in this list."""
        return [*self.layers] if self.closing is None else [*self.layers, self.closing]

    @property
    def root(self) -> Entry:
        return Entry(self, 0, 0)

    @property
    def entry_count(self) -> int:
        return sum(map(len, self.levels))

    @property
    def path_count(self) -> int:
        return len(self.path_entries)

    @cached_property
    def is_baseline(self) -> bool:
        """One path on which nothing was selected: what EAGLE writes without exploration."""
        return len(self.layers) > 1 and all(
            len(layer) == 1 and not layer.recorded[0] for layer in self.layers
        )

    @cached_property
    def child_offsets(self) -> list[Ints]:
        """Per layer, where each entry's children start in the next layer."""
        below = [layer.parent for layer in self.levels[1:]] + [np.empty(0, np.int32)]
        return [
            np.searchsorted(parents, np.arange(len(layer) + 1, dtype=np.int32))
            for layer, parents in zip(self.levels, below, strict=True)
        ]

    @cached_property
    def path_entries(self) -> Ints:
        """A row per path and a column per level: the entry's position, or -1 past the leaf."""
        blocks = []
        for depth, offsets in enumerate(self.child_offsets):
            entries = np.flatnonzero(np.diff(offsets) == 0)
            block = np.full((len(entries), len(self.levels)), -1, np.int32)
            for above in range(depth, -1, -1):
                block[:, above] = entries
                entries = self.levels[above].parent[entries]
            blocks.append(block)
        paths = np.concatenate(blocks)
        if len(paths) > len(blocks[-1]):
            paths = paths[np.lexsort(paths.T[::-1])]
        return np.asfortranarray(paths)

    @cached_property
    def path_spans(self) -> list[tuple[Ints, Ints]]:
        """Per layer, the first path through each entry, and how many pass through it."""
        spans = []
        for entries in self.path_entries.T:
            paths = np.flatnonzero(entries >= 0)
            count = np.bincount(entries[paths])
            spans.append((paths[np.cumsum(count) - count], count))
        return spans

    @cached_property
    def choosable(self) -> Flags:
        """The paths that a rating may choose. Unless the run is closed, those of full length."""
        return self.path_entries[:, -1] >= 0 if self.closing is None else self.paths_ending_with("")

    def paths_ending_with(self, note: str) -> Flags:
        """The paths whose leaf has this note."""
        found = np.zeros(self.path_count, bool)
        for level, entries in zip(self.levels, self.path_entries.T, strict=True):
            noted = np.array([remark.note == note for remark in level.remarks], bool)[level.remark]
            found = np.where(entries >= 0, noted[entries], found)
        return found

    def prepare(self) -> None:
        """Compute now what the views of entries and paths would compute when first asked."""
        _ = self.path_spans
        for depth, layer in enumerate(self.layers):
            _ = layer.offered.bounds, list(self.path_groups(depth, "result"))

    @property
    def paths(self) -> list[RunPath]:
        """In tree order, which is the order of a rating's numbers."""
        return [RunPath(self, number) for number in range(self.path_count)]

    def path(self, number: PathName) -> RunPath:
        """A path by its number, by its leaf's id, or as `rated_paths` gives it."""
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

    def path_groups(self, depth: int, view: Counted) -> Iterator[tuple[Flags, Sets, Ints]]:
        """Where the paths find their hypotheses in one layer: which paths, the sets, the entries.

        Under "offered" these are all of an entry's hypotheses. Otherwise they are those that the
        path selects, and at a leaf all of them under "selected" and the best under "result".
        """
        layer, here = self.layers[depth], self.path_entries[:, depth]
        pending = here >= 0
        if view != "offered" and depth + 1 < len(self.levels):
            below, after = self.levels[depth + 1], self.path_entries[:, depth + 1]
            selecting = (after >= 0) & below.recorded[after]
            yield selecting, below.chosen, after[selecting]
            pending &= ~selecting
            if view == "result" and (unrecorded := pending & (after >= 0)).any():
                yield unrecorded, layer.baseline, here[unrecorded]
                pending &= ~unrecorded
        if pending.any():
            sets = self.leaf_results(layer) if view == "result" else layer.offered
            yield pending, sets, here[pending]

    def per_path(
        self, depth: int, view: Counted, measure: Callable[[Sets], Floats | Ints | Flags]
    ) -> Floats:
        """Measure every path in one layer; NaN where a path ends above it.

        `measure` gives a number for each entry of the sets that it is handed.
        """
        values = np.full(self.path_count, np.nan)
        for paths, sets, entries in self.path_groups(depth, view):
            if len(entries):
                values[paths] = measure(sets)[entries]
        return values

    def leaf_results(self, layer: Layer) -> Sets:
        return layer.baseline if self.is_baseline else layer.best

    def result_sets(self, depth: int) -> list[Sets]:
        """Columns whose rows are exactly the hypotheses in some path's result in this layer."""
        return [
            sets.keep(np.repeat(np.bincount(entries, minlength=len(sets)) > 0, sets.entry_sizes))
            for _, sets, entries in self.path_groups(depth, "result")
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
        return range(*self.run.child_offsets[self.depth][self.index : self.index + 2].tolist())

    @property
    def children(self) -> list[Entry]:
        return [Entry(self.run, self.depth + 1, index) for index in self.child_range]

    @property
    def path_range(self) -> range:
        """The numbers of the paths that pass through this entry."""
        first, count = self.run.path_spans[self.depth]
        return range(first[self.index], first[self.index] + count[self.index])


@dataclass(frozen=True)
class RunPath:
    """The entries from the root to one leaf."""

    run: Run
    number: int

    @property
    def entries(self) -> list[Entry]:
        row = self.run.path_entries[self.number].tolist()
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
        results.append(self.run.leaf_results(entries[-1].layer).of(entries[-1].index))
        return (results + [()] * len(self.run.layers))[: len(self.run.layers)]

    @property
    def result(self) -> list[list[str]]:
        """Per layer, the values of this path's result."""
        return [[h.value for s in sets for h in s.hypotheses] for sets in self.result_sets]
