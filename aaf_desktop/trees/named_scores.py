"""Finding the hypotheses of a block that lack a named score, and giving it to them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from aaf_desktop.basics.ragged import Floats
from aaf_desktop.trees.dataset import Block
from aaf_desktop.trees.entries import Entries
from aaf_desktop.trees.nodes import Trees
from aaf_desktop.trees.sets import Sets
from aaf_desktop.trees.side_tables import tree_with


class ScoreBatch(NamedTuple):
    """`scores` maps a text's id and words to the score of each of its values in the `layer`."""

    name: str
    layer: str
    scores: Mapping[tuple[str, str], Mapping[str, float]]


def scored_values(block: Block, layer: str, name: str) -> Iterator[dict[str, bool]]:
    """For each text, its distinct values in the layer, and whether they have the score."""
    if layer not in block.layers:
        yield from ({} for _ in block.ids)
        return
    trees, depth = block.trees, block.layers.index(layer)
    if trees.side_table:
        labels = trees.side_table.layers[depth].offered.labels
        lacking = {label.value for label in labels if name not in label.scores}
        yield {label.value: label.value not in lacking for label in labels}
        return
    lacks = np.isnan(_score_column(trees, name)).tolist()
    for nodes in _nodes_by_text(trees, depth):
        lacking = {trees.values[node] for node in nodes if lacks[node]}
        yield {trees.values[node]: trees.values[node] not in lacking for node in nodes}


def with_scores(block: Block, batch: ScoreBatch) -> Block:
    """Texts that the batch does not name, or that now have other words, stay as they are."""
    if batch.layer not in block.layers:
        return block
    trees, depth = block.trees, block.layers.index(batch.layer)
    by_text = [batch.scores.get(text, {}) for text in zip(block.ids, block.words, strict=True)]
    if trees.side_table:
        scored = tree_with(_entries_with_scores(trees.side_table, depth, batch.name, by_text[0]))
    else:
        column = _score_column(trees, batch.name).copy()
        for nodes, scores in zip(_nodes_by_text(trees, depth), by_text, strict=True):
            for node in nodes if scores else ():
                column[node] = scores.get(trees.values[node], column[node])
        scored = replace(trees, scores={**trees.scores, batch.name: column})
    return replace(block, load=lambda: scored)


def _score_column(trees: Trees, name: str) -> Floats:
    return trees.scores.get(name, np.full(len(trees.values), np.nan))


def _nodes_by_text(trees: Trees, depth: int) -> Iterator[list[int]]:
    nodes = np.flatnonzero(trees.depth == depth)
    cuts, listed = np.searchsorted(nodes, trees.offsets).tolist(), nodes.tolist()
    return (listed[start:end] for start, end in pairwise(cuts))


def _entries_with_scores(
    entries: Entries, depth: int, name: str, scores: Mapping[str, float]
) -> Entries:
    """A hypothesis stands twice in a side table: where it is offered, and where it is chosen."""

    def scored(sets: Sets) -> Sets:
        labels = [
            label.with_scores({name: scores[label.value]}) if label.value in scores else label
            for label in sets.labels
        ]
        return replace(sets, labels=labels)

    levels = list(entries.levels)
    levels[depth] = replace(levels[depth], offered=scored(levels[depth].offered))
    if depth + 1 < len(levels):
        levels[depth + 1] = replace(levels[depth + 1], chosen=scored(levels[depth + 1].chosen))
    return entries.with_levels(levels)
