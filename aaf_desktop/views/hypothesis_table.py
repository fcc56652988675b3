"""A data set as our own table, with a row per node of its trees."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from aaf_desktop.files.tables.frames import FrameLibrary, frame_of
from aaf_desktop.measuring.block_gold import BlockGold
from aaf_desktop.metrics.criterion import Criterion
from aaf_desktop.sources.fields import FIELDS, is_cost
from aaf_desktop.trees.dataset import Block, Dataset
from aaf_desktop.trees.nodes import JOINT_STEP, Ending, Trees
from aaf_desktop.trees.run import IMPORTED

_ALWAYS = ("text_id", "text", "layer", "id", "parent", "value", "confidence")


def dataset_frame(dataset: Dataset, library: FrameLibrary | None) -> Any:
    """Further columns are there where a row has something in them."""
    blocks = [_columns(dataset, block) for block in dataset.blocks]
    filled = (x for own in blocks for x in own if any(cell not in (None, "") for cell in own[x]))
    names = list(dict.fromkeys([*_ALWAYS, *filled]))
    rows = (
        row
        for own in blocks
        for row in zip(*(own.get(x) or [None] * len(own["id"]) for x in names), strict=True)
    )
    return frame_of(names, rows, library)


def _columns(dataset: Dataset, block: Block) -> dict[str, Sequence[Any]]:
    trees = block.trees
    nodes, first = np.arange(len(trees.parent)), trees.offsets[trees.tree]
    texts, depths = trees.tree.tolist(), trees.depth.tolist()
    costs = np.array([layer.scale == "cost" for layer in trees.layers])[trees.depth]
    has_several_runs = len(dataset.positions) < len(dataset)
    columns: dict[str, Sequence[Any]] = {
        "text_id": [block.ids[n] for n in texts],
        "text": [block.words[n] for n in texts],
        "strategy": [block.provenance.strategy] * len(nodes) * has_several_runs,
        "layer": [trees.layers[n].name for n in depths],
        "id": (nodes - first).tolist(),
        "parent": _where(trees.parent >= 0, trees.parent - first),
        "value": _where(trees.ending != Ending.FAILED, np.array(trees.values_of(nodes), object)),
        "answer": trees.answers_of(nodes) if trees.has_answers else [],
        "confidence": np.where(costs, -trees.confidence, trees.confidence).tolist(),
        "scale": [trees.layers[n].scale for n in depths],
        "final": _finals(trees),
        "correct": _correct(dataset, block, trees) if dataset.has_gold else [],
        "description": trees.descriptions_of(nodes),
    }
    added = {origin.name for origin in dataset.score_origins or ()}
    further: dict[str, Sequence[Any]] = {}
    for name, score in trees.scores.items():
        was_negated = block.provenance.pipeline == IMPORTED and is_cost(name) and name not in added
        if name != JOINT_STEP:
            further[name] = _where(~np.isnan(score), -score if was_negated else score)
    for name, cells in block.columns.items():
        further[f"your_{name}" if name in further else name] = [cells[n] for n in texts]
    taken = {*FIELDS, *(name for name in columns if columns[name])}
    return columns | {f"your_{x}" if x in taken else x: cells for x, cells in further.items()}


def _where(is_known: Any, cells: Any) -> list[Any]:
    return list(np.where(is_known, cells, np.array(None)).tolist())


def _finals(trees: Trees) -> list[Any]:
    """No for a pruned path, and yes for one that is complete before the last layer."""
    is_complete = trees.ending == Ending.COMPLETE
    is_early = is_complete & trees.is_leaf & (trees.depth < len(trees.layers) - 1)
    return _where(is_early | (trees.ending == Ending.PRUNED), is_complete)


def _correct(dataset: Dataset, block: Block, trees: Trees) -> list[Any]:
    """A selection is wrong if any of its hypotheses is, and right if all are."""
    count = len(trees.parent)
    held = trees.held_by(np.arange(count), "result", apart=True)
    worth = BlockGold(dataset, block, Criterion()).grade(held.hypotheses).worth[held.row]
    wrong, right, total = (
        np.bincount(held.holder[own], minlength=count) for own in (worth < 0, worth > 0, ...)
    )
    return _where((wrong > 0) | ((right == total) & (total > 0)), wrong == 0)
