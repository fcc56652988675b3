"""Finding the hypotheses of a block that lack a named score, and giving it to them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from aaf_desktop.model.dataset import Block
from aaf_desktop.model.ragged import Floats
from aaf_desktop.model.run import Layer, Run
from aaf_desktop.model.sets import Sets
from aaf_desktop.model.tree_runs import scores_extra, scores_of
from aaf_desktop.model.trees import Trees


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
    content, depth = block.load(), block.layers.index(layer)
    if isinstance(content, Run):
        labels = content.layers[depth].offered.labels
        lacking = {label.value for label in labels if name not in scores_of(label)}
        yield {label.value: label.value not in lacking for label in labels}
        return
    lacks = np.isnan(_score_column(content, name)).tolist()
    for nodes in _nodes_by_text(content, depth):
        lacking = {content.values[node] for node in nodes if lacks[node]}
        yield {content.values[node]: content.values[node] not in lacking for node in nodes}


def with_scores(block: Block, batch: ScoreBatch) -> Block:
    """Texts that the batch does not name, or that now have other words, stay as they are."""
    if batch.layer not in block.layers:
        return block
    content, depth = block.load(), block.layers.index(batch.layer)
    by_text = [batch.scores.get(text, {}) for text in zip(block.ids, block.words, strict=True)]
    if isinstance(content, Run):
        run = _run_with_scores(content, depth, batch.name, by_text[0])
        return replace(block, load=lambda: run)
    column = _score_column(content, batch.name).copy()
    for nodes, scores in zip(_nodes_by_text(content, depth), by_text, strict=True):
        for node in nodes if scores else ():
            column[node] = scores.get(content.values[node], column[node])
    trees = replace(content, scores={**content.scores, batch.name: column})
    return replace(block, load=lambda: trees)


def _score_column(trees: Trees, name: str) -> Floats:
    return trees.scores.get(name, np.full(len(trees.values), np.nan))


def _nodes_by_text(trees: Trees, depth: int) -> Iterator[list[int]]:
    nodes = np.flatnonzero(trees.depth == depth)
    cuts, listed = np.searchsorted(nodes, trees.offsets).tolist(), nodes.tolist()
    return (listed[start:end] for start, end in pairwise(cuts))


def _run_with_scores(run: Run, depth: int, name: str, scores: Mapping[str, float]) -> Run:
    """A hypothesis stands twice in a run: where it is offered, and where it is chosen."""

    def scored(sets: Sets) -> Sets:
        labels = [
            label._replace(extra=scores_extra({name: scores[label.value]}, label.extra))
            if label.value in scores
            else label
            for label in sets.labels
        ]
        return replace(sets, labels=labels)

    levels: list[Layer] = list(run.levels)
    levels[depth] = replace(levels[depth], offered=scored(levels[depth].offered))
    if depth + 1 < len(levels):
        levels[depth + 1] = replace(levels[depth + 1], chosen=scored(levels[depth + 1].chosen))
    if run.closing is None:
        return replace(run, layers=levels)
    return replace(run, layers=levels[:-1], closing=levels[-1])
