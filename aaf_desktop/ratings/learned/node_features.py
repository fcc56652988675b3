"""From the columns of many trees to the nodes of each text, as `scoring` takes them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from aaf_desktop.basics.ragged import Floats
from aaf_desktop.ratings.learned.scoring import LayerWeights, ScoredNode, TextFeatures
from aaf_desktop.trees.nodes import Trees

CONFIDENCE, SCORE = "confidence", "score "
_LARGEST = 1e100  # so that sums and squares stay finite


def number_columns(trees: Trees) -> dict[str, Floats]:
    """Each node's confidence and named scores, by their names as measures; NaN where unknown."""
    columns = {CONFIDENCE: np.where(np.isnan(trees.confidence), np.nan, trees.declared_steps)}
    columns |= {SCORE + name: column for name, column in trees.scores.items()}
    return {name: np.where(abs(own) < _LARGEST, own, np.nan) for name, own in columns.items()}


def features_of(
    layers: Sequence[LayerWeights], trees: Trees, texts: Sequence[str]
) -> Iterator[TextFeatures]:
    """For each tree, with its choosable paths in their order."""
    for text, (nodes, ends) in zip(texts, nodes_of(trees), strict=True):
        yield TextFeatures(layers, text, nodes, ends)


def nodes_of(trees: Trees) -> Iterator[tuple[list[ScoredNode], list[int]]]:
    """For each tree, its nodes, and those of them that end its choosable paths."""
    columns = number_columns(trees)
    names, table = list(columns), np.column_stack(list(columns.values()))
    parents = np.where(trees.parent < 0, -1, trees.parent - trees.offsets[trees.tree])
    values = trees.answers_of(np.arange(len(parents)))
    for number, span in enumerate(trees.node_ranges()):
        rows = slice(span.start, span.stop)
        numbers = [dict(zip(names, row, strict=True)) for row in table[rows].tolist()]
        for node, column in np.argwhere(np.isnan(table[rows])).tolist():
            del numbers[node][names[column]]
        shape = parents[rows].tolist(), trees.depth[rows].tolist(), values[rows]
        nodes = list(map(ScoredNode, *shape, numbers))
        paths = slice(*trees.path_offsets[number : number + 2])
        ends = trees.leaves[paths][trees.choosable[paths]] - span.start
        yield nodes, ends.tolist()
