"""Collects entries one by one and turns them into a run's columns."""

from __future__ import annotations

from array import array
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import chain, compress, groupby
from operator import itemgetter
from typing import Any, TypeVar

import numpy as np

from aaf_desktop.basics import limits
from aaf_desktop.basics.errors import AafError
from aaf_desktop.basics.ragged import Ints, offsets_of
from aaf_desktop.basics.words import normal
from aaf_desktop.trees.entries import CLOSING, Entries, Layer, Remark
from aaf_desktop.trees.hypothesis import HypothesisSet, Scale, Selection
from aaf_desktop.trees.run import Provenance, Run
from aaf_desktop.trees.sets import BareHypothesis, BareSet, Sets
from aaf_desktop.trees.side_tables import tree_with

Interned = TypeVar("Interned", bound=Hashable)

_BATCH = 64  # sets; more would outlive the garbage collector's cheap young generation


class Interner(dict[Interned, int]):
    """Numbers its keys in order of first look-up."""

    def __missing__(self, key: Interned) -> int:
        self[key] = number = len(self)
        return number

    def numbers(self, keys: Sequence[Interned]) -> Ints:
        """The number of each key. It is quickest where equal keys stand together."""
        stretches = [(self[key], len(list(equal))) for key, equal in groupby(keys)]
        return np.repeat(*np.array(stretches, np.int32).reshape(-1, 2).T)


@dataclass(frozen=True)
class Shape:
    """Lets a file reader hand over its own objects, so that nothing is converted twice.

    `label_key` is called for every hypothesis; `label` and `head` once per distinct key.
    """

    label_key: Callable[[Any], Hashable] = itemgetter(0, 2, 3, 4, 5, 6)
    confidence: Callable[[Any], Any] = itemgetter(1)
    label: Callable[..., BareHypothesis] = BareHypothesis.of
    head: Callable[..., BareSet] = BareSet


class SetsBuilder:
    """Hypotheses wait in a batch, and are then turned into columns without a loop in Python."""

    def __init__(self, shape: Shape) -> None:
        self.heads: Interner[Any] = Interner()
        self._shape = shape
        self._labels: Interner[Any] = Interner()
        self._sizes = array("i")
        self._head = array("i")
        self._lengths = array("i")
        self._label = array("i")
        self._confidence = array("d")
        self._waiting_heads: list[int] = []
        self._waiting: list[Sequence[Any]] = []

    def __len__(self) -> int:
        return len(self._sizes)

    def add(self, heads: Iterable[int], hypotheses: Sequence[Sequence[Any]]) -> None:
        """Add one entry: for each set, its number in `heads` and its hypotheses."""
        self._sizes.append(len(hypotheses))
        self._waiting_heads += heads
        self._waiting += hypotheses
        if len(self._waiting) >= _BATCH:
            self._flush()

    def _flush(self) -> None:
        rows = list(chain.from_iterable(self._waiting))
        self._head.fromlist(self._waiting_heads)
        self._lengths.fromlist(list(map(len, self._waiting)))
        self._label.fromlist(list(map(self._labels.__getitem__, map(self._shape.label_key, rows))))
        confidences = list(map(self._shape.confidence, rows))
        self._confidence.frombytes(np.array(confidences, np.float64).tobytes())
        self._waiting, self._waiting_heads = [], []

    def finish(self, text: str) -> Sets:
        self._flush()
        return Sets(
            set_offsets=offsets_of(np.asarray(self._sizes)),
            head=np.asarray(self._head),
            row_offsets=offsets_of(np.asarray(self._lengths)),
            label=np.asarray(self._label),
            confidence=np.asarray(self._confidence),
            heads=[_normal_head(self._shape.head(*key), text) for key in self.heads],
            labels=[BareHypothesis(*map(normal, self._shape.label(*key))) for key in self._labels],
        )


def _normal_head(head: BareSet, text: str) -> BareSet:
    """Composing accents shortens the text, so the span moves with it."""
    span = head.span
    if span and normal(text) != text:
        span = (len(normal(text[: span[0]])), len(normal(text[: span[1]])))
    return head._replace(name=normal(head.name), word=head.word and normal(head.word), span=span)


class LayerBuilder:
    """Entries must arrive in the order of their parents, as a walk through the tree gives them."""

    def __init__(self, name: str, scale: Scale | None, shape: Shape) -> None:
        self.name = name
        self.scale = scale
        self.offered = SetsBuilder(shape)
        self.chosen = SetsBuilder(shape)
        self._parent = array("i")
        self._recorded = array("b")
        self._remark = array("i")
        self._remarks: Interner[tuple[str, str]] = Interner()
        self._ids: dict[int, str] = {}
        self._offer = array("i")
        self._parent_sets: Sequence[HypothesisSet] = ()
        self._parent_heads: list[int] = []

    def offer(self, sets: Sequence[HypothesisSet]) -> int:
        """Store sets that many entries may share, and return the number to `add` them by."""
        heads = self.offered.heads
        self.offered.add([heads[s[1:]] for s in sets], [s[0] for s in sets])
        return len(self.offered) - 1

    def add(
        self,
        parent: int,
        sets: Sequence[HypothesisSet] | int,
        parent_sets: Sequence[HypothesisSet] = (),
        selection: Selection = (),
        note: str = "",
        entry_id: str | None = None,
        extra: str = "",
    ) -> int:
        """Add an entry under `parent` (-1 for the root), and return its position."""
        if parent_sets is not self._parent_sets:
            heads, self._parent_sets = self.chosen.heads, parent_sets
            self._parent_heads = [heads[(*s[1:], n)] for n, s in enumerate(parent_sets)]
        if selection and all(selection):
            self.chosen.add(self._parent_heads, selection)
        else:
            self.chosen.add(compress(self._parent_heads, selection), [*filter(None, selection)])
        offer = sets if isinstance(sets, int) else self.offer(sets)
        return self.end_entry(parent, offer, parent >= 0, (note, extra), entry_id)

    def end_entry(
        self, parent: int, offer: int, recorded: bool, remark: tuple[str, str], entry_id: str | None
    ) -> int:
        """Close an entry whose sets were handed to `offered` and `chosen`."""
        index = len(self._parent)
        self._parent.append(parent)
        self._offer.append(offer)
        self._recorded.append(recorded)
        self._remark.append(self._remarks[remark])
        if entry_id is not None:
            self._ids[index] = entry_id
        return index

    def _entry_ids(self) -> list[str] | None:
        """The given ids, and unused ones for the entries without; None if all are the default."""
        name, given = self.name, self._ids
        if all(entry_id == f"{name}-{index}" for index, entry_id in given.items()):
            return None
        count, taken = len(self._parent), set(given.values())
        unused = (new for n in range(2 * count) if (new := f"{name}-{n}") not in taken)
        return [normal(given[n] if n in given else next(unused)) for n in range(count)]

    def finish(self, text: str) -> Layer:
        offered = self.offered.finish(text)
        return Layer(
            name=normal(self.name),
            parent=np.asarray(self._parent),
            offered=offered.take(np.asarray(self._offer))
            if len(offered) < len(self._offer)
            else offered,
            chosen=self.chosen.finish(text),
            recorded=np.asarray(self._recorded).astype(bool),
            remark=np.asarray(self._remark),
            remarks=[Remark(normal(note), extra) for note, extra in self._remarks],
            ids=self._entry_ids(),
            scale=self.scale,
        )


class RunBuilder:
    def __init__(self, text: str, shape: Shape | None = None) -> None:
        self.text = text
        self.layers: list[LayerBuilder] = []
        self._shape = shape or Shape()

    def add_layer(self, name: str, scale: Scale | None = None) -> LayerBuilder:
        if len(self.layers) >= limits.LAYERS + (name == CLOSING):
            raise AafError(f"the tree is deeper than the limit of {limits.LAYERS} layers")
        self.layers.append(LayerBuilder(name, scale, self._shape))
        return self.layers[-1]

    def finish(
        self, provenance: Provenance | None = None, extra: str = "", *, closes: bool = False
    ) -> Run:
        """With `closes`, the last level below the root is the closing one."""
        layers = [layer for builder in self.layers if len(layer := builder.finish(self.text))]
        entries = Entries(layers, extra=extra)
        tree = tree_with(_closed(entries) if closes and len(layers) > 1 else entries)
        return Run(normal(self.text), tree, provenance or Provenance())


def closed(run: Run) -> Run:
    """The run with its last level as the closing one."""
    return run.with_entries(_closed(run.entries))


def _closed(entries: Entries) -> Entries:
    closing = replace(entries.layers[-1], name=CLOSING, scale=None)
    return Entries(entries.layers[:-1], closing, entries.extra)


def join_parts(parts: Sequence[Run], fork: int) -> Run:
    """Join runs that share their entries down to layer `fork` and split its branches in order."""
    deepest = max(parts, key=lambda part: len(part.levels))
    levels = list(deepest.levels[: fork + 1])
    for depth in range(fork + 1, len(deepest.levels)):
        pieces, parents, above = [], [], 0
        for part in parts:
            if depth < len(part.levels):
                pieces.append(part.levels[depth])
                parents.append(part.levels[depth].parent + np.int32(above))
            if fork < depth - 1 < len(part.levels):
                above += len(part.levels[depth - 1])
        remark, remarks = _join_tables([(piece.remark, piece.remarks) for piece in pieces])
        levels.append(
            replace(
                deepest.levels[depth],
                parent=np.concatenate(parents),
                offered=_join_sets([piece.offered for piece in pieces]),
                chosen=_join_sets([piece.chosen for piece in pieces]),
                recorded=np.concatenate([piece.recorded for piece in pieces]),
                remark=remark,
                remarks=remarks,
            )
        )
    made = [part.provenance for part in parts]
    keys = dict.fromkeys(key for each in made for key in each.timing)
    timing = {key: sum(each.timing.get(key, 0) for each in made) for key in keys}
    tree = tree_with(deepest.entries.with_levels(levels))
    return Run(deepest.text, tree, replace(made[0], timing=timing))


def _join_sets(pieces: Sequence[Sets]) -> Sets:
    head, heads = _join_tables([(piece.head, piece.heads) for piece in pieces])
    label, labels = _join_tables([(piece.label, piece.labels) for piece in pieces])
    return Sets(
        set_offsets=offsets_of(np.concatenate([np.diff(piece.set_offsets) for piece in pieces])),
        head=head,
        row_offsets=offsets_of(np.concatenate([np.diff(piece.row_offsets) for piece in pieces])),
        label=label,
        confidence=np.concatenate([piece.confidence for piece in pieces]),
        heads=heads,
        labels=labels,
    )


def _join_tables(pieces: Sequence[tuple[Ints, Sequence[Interned]]]) -> tuple[Ints, list[Interned]]:
    joined: Interner[Interned] = Interner()
    columns = [np.array([joined[key] for key in table], np.int32)[ids] for ids, table in pieces]
    return np.concatenate(columns), list(joined)
