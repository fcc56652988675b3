"""What results are judged by: which layer, under which metric."""

from __future__ import annotations

import logging
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from aaf_desktop.analysis.metrics import ACCURACY, F1, Metric, find_metric
from aaf_desktop.analysis.scores import check_mapping
from aaf_desktop.model.dataset import Dataset
from aaf_desktop.model.run import Run

_INSPECTED_BLOCKS = 20
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Criterion:
    """`depth` is the judged layer, or None for each path's last node.

    `normalise` compares values without case and punctuation. `mapping` says how much the two
    RATHER classes count.
    """

    metric: Metric = ACCURACY
    depth: int | None = None
    normalise: bool = False
    mapping: str = "strict"

    def __post_init__(self) -> None:
        check_mapping(self.mapping)

    def layer_name(self, dataset: Dataset) -> str:
        if self.depth is not None:
            return dataset.layers[self.depth]
        return "last node" if dataset.is_search else dataset.layers[-1]


def references_in(dataset: Dataset, text_id: str, depth: int | None) -> list[str]:
    """A text's right values in one layer, or with None in the last."""
    graded = dataset.right_values(text_id, dataset.layers[-1 if depth is None else depth]) or {}
    return [value for value, grade in graded.items() if grade > 0]


def criterion_for(
    dataset: Dataset,
    layer: str | int | None = None,
    metric: str | Metric | Callable[..., Any] | None = None,
    *,
    normalise: bool = False,
    mapping: str = "strict",
) -> Criterion:
    """The user's choices, with the defaults that suit the data set and its gold."""
    depth = _default_depth(dataset) if layer is None else dataset.depth_of(layer)
    if metric is None:
        metric = F1 if _several_may_be_right(dataset, -1 if depth is None else depth) else ACCURACY
    return Criterion(find_metric(metric), depth, normalise, mapping)


def judged_depths(dataset: Dataset) -> list[int]:
    """The layers that have any gold."""
    depths = {n for n, name in enumerate(dataset.layers) if dataset.references.layers.get(name)}
    everything = set(range(len(dataset.layers)))
    for block in dataset.blocks if dataset.judgments else ():
        for key in block.keys:
            depths.update(about.layer for about in dataset.judgments.with_origins(key))
        if depths >= everything:
            break
    return sorted(depths & everything)


def _default_depth(dataset: Dataset) -> int | None:
    """Each path's last node, unless all gold is about layers in which no path ends."""
    judged = judged_depths(dataset)
    if not judged or judged[-1] == len(dataset.layers) - 1:
        return None
    for trees in (block.trees for block in dataset.blocks):
        if (trees.depth[trees.leaves[trees.choosable]] <= judged[-1]).any():
            return None
    _log.warning(
        'While the last layer has no gold, "%s" is judged by default.', dataset.layers[judged[-1]]
    )
    return judged[-1]


def _several_may_be_right(dataset: Dataset, depth: int) -> bool:
    runs = (block.load() for block in dataset.blocks[:_INSPECTED_BLOCKS])
    return any(
        not head.only_one
        for run in runs
        if isinstance(run, Run) and len(run.layers) == len(dataset.layers)
        for head in run.layers[depth].offered.heads
    )
