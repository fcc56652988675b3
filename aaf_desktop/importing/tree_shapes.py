"""How each text's rows make a tree. Two shapes need no exploring, and are built in columns."""

from __future__ import annotations

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from aaf_desktop.basics import limits
from aaf_desktop.basics.ragged import Flags, Floats, Ints, offsets_of, owners, take_groups
from aaf_desktop.exploring.plan import DEFAULT_BUDGET
from aaf_desktop.importing.combining import KEEPING_PRESETS
from aaf_desktop.trees.hypothesis_rows import HypothesisRows
from aaf_desktop.trees.nodes import are_leaves


class TreeShape(IntEnum):
    GIVEN = 0
    """Each row but the first layer's names its parent in the layer before."""
    PRODUCT = 1
    """No row names a parent, and every combination of the layers fits the budget."""
    COMBINED = 2
    """Anything else, for which `Combiner` explores the rows."""


class RowNodes(NamedTuple):
    """Trees whose nodes are rows: `offsets` and `parent` are as in `Trees`."""

    row: Ints
    parent: Ints
    offsets: Ints


def tree_shapes(
    rows: HypothesisRows, preset: str | None, budget: int | None
) -> tuple[Ints, Floats]:
    """For each text, its shape and about how many nodes it has."""
    texts, layers = len(rows.ids), len(rows.layers)

    def count(flags: Flags) -> Ints:
        return np.bincount(rows.text[flags], minlength=texts)

    nodes = np.bincount(rows.text, minlength=texts).astype(np.float64)
    shapes = np.full(texts, TreeShape.COMBINED)
    if preset not in KEEPING_PRESETS:
        return shapes, nodes
    has_parent, is_about_word = rows.parent >= 0, np.zeros(len(rows.parent), bool)
    is_about_word[list(rows.mentions)] = True
    follows_parent = rows.depth == np.where(has_parent, rows.depth[rows.parent] + 1, 0)
    is_given = count(~follows_parent | is_about_word) == 0
    if most := budget or (DEFAULT_BUDGET if preset == "beam" and not has_parent.any() else 0):
        is_given &= count(are_leaves(rows.parent)) <= most
    is_bound = has_parent | is_about_word | (False if rows.final is None else rows.final != 0)
    if not is_given.all() and len(free := np.flatnonzero(~is_given & (count(is_bound) == 0))):
        sizes = np.column_stack([count(rows.depth == depth)[free] for depth in range(layers)])
        with np.errstate(over="ignore", invalid="ignore"):
            widths = np.cumprod(sizes.astype(np.float64), axis=1)
        most = budget or (limits.PATHS if preset == "full" else DEFAULT_BUDGET)
        fits = (widths[:, -1] > 0) & (widths[:, -1] <= most)
        shapes[free[fits]], nodes[free[fits]] = TreeShape.PRODUCT, widths[fits].sum(axis=1)
    shapes[is_given] = TreeShape.GIVEN
    return shapes, nodes


def product_nodes(rows: HypothesisRows, own: Ints) -> RowNodes:
    """Every combination of the rows of consecutive texts, the most confident first."""
    first = rows.text[own[0]]
    texts = int(rows.text[own[-1]] - first) + 1
    levels: list[Ints] = []
    parents = []
    text_of_node, start = np.arange(texts), -1
    for depth in range(len(rows.layers)):
        offered = own[rows.depth[own] == depth]
        offered = offered[np.lexsort((-rows.confidence[offered], rows.text[offered]))]
        by_text = offsets_of(np.bincount(rows.text[offered] - first, minlength=texts))
        children, positions = take_groups(by_text, text_of_node)
        parents.append(owners(children) + start if depth else np.full(len(positions), -1))
        start = sum(map(len, levels))
        levels.append(offered[positions])
        text_of_node = rows.text[levels[-1]] - first
    row, parent = np.concatenate(levels), np.concatenate(parents)
    order = np.argsort(rows.text[row], kind="stable")
    moved = np.append(np.argsort(order), -1)
    return RowNodes(
        row[order], moved[parent[order]], offsets_of(np.bincount(rows.text[row] - first))
    )
