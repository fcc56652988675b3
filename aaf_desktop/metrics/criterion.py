"""What results are judged by: which layer, under which metric."""

from __future__ import annotations

from dataclasses import dataclass

from aaf_desktop.basics.errors import AafError, suggest
from aaf_desktop.metrics.metric import Metric
from aaf_desktop.metrics.metric_catalog import ACCURACY
from aaf_desktop.trees.dataset import Dataset

MAPPINGS = {
    "strict": "the two RATHER classes count for nothing",
    "lenient": "the two RATHER classes count in full",
    "half": "the two RATHER classes count half",
}
_RATHER_WORTH = {"strict": 0.0, "lenient": 1.0, "half": 0.5}


def check_mapping(mapping: str) -> None:
    if mapping not in MAPPINGS:
        raise AafError(f'there is no mapping "{mapping}"', remedy=suggest(mapping, MAPPINGS))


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

    @property
    def rather_worth(self) -> float:
        return _RATHER_WORTH[self.mapping]

    def depth_in(self, dataset: Dataset) -> int:
        """The judged layer, which is the last unless a path ends early."""
        return len(dataset.layers) - 1 if self.depth is None else self.depth

    def layer_name(self, dataset: Dataset) -> str:
        if self.depth is None and dataset.is_search:
            return "last node"
        return dataset.layers[self.depth_in(dataset)]

    def references_of(self, dataset: Dataset, text_id: str) -> list[str]:
        """A text's right values in the judged layer."""
        graded = dataset.right_values(text_id, dataset.layers[self.depth_in(dataset)]) or {}
        return [value for value, grade in graded.items() if grade > 0]
