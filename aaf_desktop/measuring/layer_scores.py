"""Precision, recall and F1 of each path of one run, in each layer."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from aaf_desktop.basics.ragged import Floats
from aaf_desktop.measuring.gaps import recall_is_unknown
from aaf_desktop.measuring.grading import grade_paths
from aaf_desktop.metrics.criterion import Criterion
from aaf_desktop.metrics.metric import Classes, Metric
from aaf_desktop.metrics.metric_catalog import F1, PRECISION, RECALL
from aaf_desktop.trees.dataset import Dataset, block_of
from aaf_desktop.trees.run import PathName, Run


class Score(NamedTuple):
    """One path's figures in one layer."""

    precision: float
    recall: float
    f1: float


@dataclass(frozen=True, eq=False)
class LayerScores:
    """One layer's figures, with a value per path. What is undefined or unknown is NaN.

    `correct` is all that there is to find, offered or not; `found` what the paths find together.
    """

    run: Run = field(repr=False)
    classes: Classes = field(repr=False)
    found: float

    @property
    def hits(self) -> Floats:
        return self.classes.hits

    @property
    def wrong(self) -> Floats:
        return self.classes.wrong

    @property
    def correct(self) -> float:
        return float(self.classes.to_find[0])

    @cached_property
    def precision(self) -> Floats:
        return self._figures(PRECISION)

    @cached_property
    def recall(self) -> Floats:
        return self._figures(RECALL)

    @cached_property
    def f1(self) -> Floats:
        return self._figures(F1)

    def _figures(self, metric: Metric) -> Floats:
        assert metric.of_classes
        return metric.of_classes(self.classes)

    def of(self, path: PathName) -> Score:
        """One path's figures. It is named as in `Run.path`."""
        number = self.run.path(path).number
        return Score(*(float(column[number]) for column in (self.precision, self.recall, self.f1)))


def score_layers(
    run: Run, gold: Dataset, mapping: str = "strict", *, normalise: bool = False
) -> list[LayerScores]:
    """Against the gold of a data set. Past its leaf, a short path finds nothing."""
    block = block_of(run)
    if gold.layers[: len(block.layers)] == block.layers:
        block = replace(block, layers=gold.layers)  # whose last has the references of early answers
    alone, scores = replace(gold, blocks=[block]), []
    is_recall_unknown = recall_is_unknown(alone)
    for depth in range(len(run.tree.layers)):
        graded = grade_paths(alone, block, Criterion(F1, depth, normalise, mapping))
        assert graded.classes
        classes = graded.classes
        if is_recall_unknown:
            classes = classes._replace(to_find=np.full(run.path_count, np.nan))
        scores.append(LayerScores(run, classes, float(graded.found[0])))
    return scores
