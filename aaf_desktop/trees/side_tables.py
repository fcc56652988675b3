"""A tree's nodes follow from its side table, and where it has none, one follows from its nodes."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from aaf_desktop.basics.ragged import Floats, Ints, offsets_of
from aaf_desktop.trees.entries import CLOSING, Entries, Layer, Remark
from aaf_desktop.trees.nodes import Ending, LayerScale, Trees
from aaf_desktop.trees.sets import BareHypothesis, BareSet, Sets

_ENDING_REMARKS = [Remark(ending.note) for ending in Ending]


def tree_with(entries: Entries) -> Trees:
    """The tree that has this side table."""
    sources = [source for source, _ in entries.node_entries]
    starts = offsets_of(np.array(list(map(len, sources))))
    count = int(starts[-1])
    confidence, scores = np.full(count, np.nan), dict[str, Floats]()
    for _, nodes, (_, sets, held) in entries.node_holdings("first result"):
        sums, known = sets.known_sums(sets.confidence)
        confidence[nodes] = np.where(known > 0, sums / np.maximum(known, 1), np.nan)[held]
        for name, score in sets.score_sums().items():
            scores.setdefault(name, np.full(count, np.nan))[nodes] = score[held]
    # An entry has the position of the node that leads to it.
    parents = [source + np.int32(start) for source, start in zip(sources[1:], starts, strict=False)]
    return Trees(
        layers=[LayerScale(layer.title, layer.scale) for layer in entries.layers],
        offsets=np.array([0, count]),
        parent=np.concatenate([np.full(len(sources[0]), -1, np.int32), *parents]),
        depth=np.repeat(np.arange(len(sources), dtype=np.int16), np.diff(starts)),
        values=_JoinedValues(entries, count),
        confidence=confidence,
        ending=np.concatenate([_endings(entries, depth) for depth in range(len(sources))]),
        scores=scores,
        side_table=entries,
    )


def _endings(entries: Entries, depth: int) -> Ints:
    source, below = entries.node_entries[depth]
    endings = np.zeros(len(source), np.int8)
    if entries.closing is not None:
        level = entries.levels[depth + 1]
        by_note = np.array([Ending.with_note(remark.note) for remark in level.remarks], np.int8)
        is_leaf = np.diff(entries.child_offsets[depth + 1]) == 0
        endings[: len(level)] = np.where(is_leaf, by_note[level.remark], Ending.COMPLETE)
    elif depth < len(entries.layers) - 1:
        endings[below < 0] = Ending.NOT_EXPANDED
    elif (layer := entries.layers[depth]).offered.label.size:
        # Having nothing costs nothing, so it would beat every answer. EAGLE's files say no reason.
        endings[(layer.offered.entry_sizes == 0) & ~layer.has_note("")] = Ending.NOT_EXPANDED
    return endings


class _JoinedValues(Sequence[str]):
    """They are joined when first read, which rating and saving a large run never do."""

    def __init__(self, entries: Entries, count: int) -> None:
        self._entries, self._count = entries, count

    @cached_property
    def _values(self) -> list[str]:
        return self._entries.joined_values(np.arange(self._count))

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, nodes: Any) -> Any:
        return self._values[nodes]

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)


def entries_of(tree: Trees) -> Entries:
    """The side table of a single tree. Without one, each node's children are one set."""
    if tree.side_table is not None:
        return tree.side_table
    levels: list[Layer] = []
    entry_of = np.zeros(len(tree.parent) + 1, np.int32)  # by node; the last is the root, as -1
    above, labels_above = np.array([-1]), list[BareHypothesis]()
    for depth, (name, scale, _) in enumerate([*tree.layers, LayerScale(CLOSING)]):
        nodes = np.flatnonzero(tree.depth == depth)
        nodes = nodes[np.argsort(entry_of[tree.parent[nodes]], kind="stable")]
        entry_of[nodes] = np.arange(len(nodes))
        labels = [_label(tree, node) for node in nodes.tolist()]
        sizes = np.bincount(entry_of[tree.parent[nodes]], minlength=len(above))
        if depth:
            head = BareSet(tree.layers[depth - 1].name, source=0)
            chosen = _sets(np.ones_like(sizes), head, labels_above, tree.confidence[above])
        else:
            chosen = _sets(np.zeros_like(sizes), BareSet(), [], np.zeros(0))
        levels.append(
            Layer(
                name=name,
                parent=entry_of[tree.parent[above]] if depth else np.array([-1], np.int32),
                offered=_sets(sizes, BareSet(name), labels, tree.confidence[nodes]),
                chosen=chosen,
                recorded=np.full(len(above), depth > 0),
                remark=np.where(sizes == 0, tree.ending[above], Ending.COMPLETE).astype(np.int32),
                remarks=_ENDING_REMARKS,
                scale=scale,
            )
        )
        above, labels_above = nodes, labels
    return Entries(layers=levels[:-1], closing=levels[-1])


def _label(tree: Trees, node: int) -> BareHypothesis:
    label = BareHypothesis(
        value=tree.values[node],
        description=tree.descriptions[node] if tree.descriptions else "",
        ref=tree.refs[node] if tree.refs else "",
    ).with_answer(tree.answers[node] if tree.answers else None)
    return label.with_scores({name: float(score[node]) for name, score in tree.scores.items()})


def _sets(sizes: Ints, head: BareSet, labels: list[BareHypothesis], confidence: Floats) -> Sets:
    """One set for each entry whose size is not 0, with a row for each label."""
    filled = sizes > 0
    return Sets(
        set_offsets=offsets_of(filled.astype(np.int64)),
        head=np.zeros(int(filled.sum()), np.int32),
        row_offsets=offsets_of(sizes[filled]),
        label=np.arange(len(labels), dtype=np.int32),
        confidence=confidence,
        heads=[head],
        labels=labels,
    )
