"""Finding the hypotheses of a block that lack a named score, and giving it to them."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from aaf_desktop.basics.ragged import Floats, Ints
from aaf_desktop.trees.dataset import Block
from aaf_desktop.trees.entries import Entries
from aaf_desktop.trees.nodes import Trees
from aaf_desktop.trees.sets import BareHypothesis, Sets
from aaf_desktop.trees.side_tables import tree_with


class Scored(NamedTuple):
    """What a score belongs to. Hypotheses of a text's layer that agree in all of it share one."""

    value: str
    description: str = ""
    word: str | None = None
    span: tuple[int, int] | None = None


class ScoreBatch(NamedTuple):
    """`scores` maps a text's id and words to the scores of its hypotheses in the `layer`."""

    name: str
    layer: str
    scores: Mapping[tuple[str, str], Mapping[Scored, float]]


def scores_by_text(block: Block, layer: str, name: str) -> Iterator[dict[Scored, float]]:
    """For each text, its distinct hypotheses in the layer. NaN for one that lacks the score."""
    if layer not in block.layers:
        yield from ({} for _ in block.ids)
        return
    trees, depth = block.trees, block.layers.index(layer)
    if trees.side_table:
        yield _scores_in(trees.side_table.layers[depth].offered, name)
        return
    column = _score_column(trees, name).tolist()
    for nodes in _nodes_by_text(trees, depth):
        yield _shared(zip(_held_by(trees, nodes), map(column.__getitem__, nodes), strict=True))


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
            for node, held in zip(nodes, _held_by(trees, nodes), strict=True) if scores else ():
                column[node] = scores.get(held, column[node])
        scored = replace(trees, scores={**trees.scores, batch.name: column})
    return replace(block, load=lambda: scored)


def _shared(scores: Iterable[tuple[Scored, float]]) -> dict[Scored, float]:
    """A hypothesis lacks the score if it does so in any place."""
    shared: dict[Scored, float] = {}
    for hypothesis, score in scores:
        if hypothesis not in shared or math.isnan(score):
            shared[hypothesis] = score
    return shared


def _held_by(trees: Trees, nodes: Iterable[int]) -> Iterator[Scored]:
    values, descriptions = trees.values, trees.descriptions
    return (Scored(values[node], descriptions[node] if descriptions else "") for node in nodes)


def _score_column(trees: Trees, name: str) -> Floats:
    return trees.scores.get(name, np.full(len(trees.values), np.nan))


def _nodes_by_text(trees: Trees, depth: int) -> Iterator[list[int]]:
    nodes = np.flatnonzero(trees.depth == depth)
    cuts, listed = np.searchsorted(nodes, trees.offsets).tolist(), nodes.tolist()
    return (listed[start:end] for start, end in pairwise(cuts))


def _kinds(sets: Sets) -> tuple[list[tuple[Scored, BareHypothesis]], Ints]:
    """The labels, each once for every set's head that it stands under, and which each row has."""
    kinds, of_row = np.unique(sets.kinds(), return_inverse=True)
    positions = (divmod(kind, len(sets.labels)) for kind in kinds.tolist())
    pairs = ((sets.heads[head], sets.labels[label]) for head, label in positions)
    return [(Scored(x.value, x.description, head.word, head.span), x) for head, x in pairs], of_row


def _scores_in(sets: Sets, name: str) -> dict[Scored, float]:
    return _shared((kind, label.scores.get(name, math.nan)) for kind, label in _kinds(sets)[0])


def _sets_with_scores(sets: Sets, name: str, score_of: Callable[[Scored], float | None]) -> Sets:
    """A label that two words share becomes two, if they get different scores."""
    kinds, of_row = _kinds(sets)
    labels: dict[BareHypothesis, int] = {}
    positions = []
    for kind, label in kinds:
        scored = label if (score := score_of(kind)) is None else label.with_scores({name: score})
        positions.append(labels.setdefault(scored, len(labels)))
    return replace(sets, label=np.array(positions, np.int32)[of_row], labels=list(labels))


def _entries_with_scores(
    entries: Entries, depth: int, name: str, scores: Mapping[Scored, float]
) -> Entries:
    """A hypothesis stands twice in a side table: where it is offered, and where it is chosen."""
    levels = list(entries.levels)
    offered = _sets_with_scores(levels[depth].offered, name, scores.get)
    levels[depth] = replace(levels[depth], offered=offered)
    if depth + 1 < len(levels):
        known = _scores_in(offered, name)
        # An imported selection need not repeat all that was said of its hypotheses.
        by_word = {(kind.word, kind.value): score for kind, score in known.items()}
        by_value = {kind.value: score for kind, score in known.items()}

        def score_of(kind: Scored) -> float | None:
            return known.get(kind, by_word.get((kind.word, kind.value), by_value.get(kind.value)))

        chosen = _sets_with_scores(levels[depth + 1].chosen, name, score_of)
        levels[depth + 1] = replace(levels[depth + 1], chosen=chosen)
    return entries.with_levels(levels)
