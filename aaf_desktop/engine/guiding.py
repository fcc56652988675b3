"""A rating as the guide of `beam`: naming one for a pipeline, and asking a learned one."""

from __future__ import annotations

import copy
import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from aaf_desktop.analysis.ratings import Rating
from aaf_desktop.engine.pipeline import Pipeline, PipelineSource
from aaf_desktop.learning.nodes import CONFIDENCE
from aaf_desktop.learning.rating import LearnedRating
from aaf_desktop.learning.scoring import ScoredNode, TextFeatures
from aaf_desktop.model.errors import AafError
from aaf_desktop.model.hypothesis import Selection
from aaf_desktop.model.progress import Progress, quiet
from aaf_desktop.model.run import STEP_SEPARATOR, Scale
from aaf_desktop.model.trees import logarithms
from aaf_desktop.model.words import listed

_SEEN_PER_KEPT, _FEWEST_SEEN = 10, 200


@dataclass(frozen=True)
class RatedSource:
    """A pipeline with another rating than its own."""

    source: PipelineSource
    rating: Rating

    def load(self, progress: Progress = quiet) -> Pipeline:
        pipeline = copy.copy(self.source.load(progress))
        pipeline.rating = self.rating
        return pipeline


class LearnedGuide:
    """Rates unfinished paths by the weights of the layers that they have."""

    def __init__(
        self, rating: LearnedRating, layers: Sequence[str], scales: Sequence[Scale | None]
    ):
        if error := rating.other_layers(layers, whole=True):
            raise error
        if needed := [f'"{name}"' for layer in rating.layers for name in layer["needed"]]:
            raise AafError(
                f'the rating "{rating.name}" needs {listed(needed)}, but agents give no scores',
                remedy="Explore without it, add the scores, and use it then.",
            )
        self._rating, self._scales = rating, scales

    @staticmethod
    def branches_seen(kept: int) -> int:
        """It cannot rate every combination, so it chooses among so many of the most confident."""
        return max(_SEEN_PER_KEPT * kept, _FEWEST_SEEN)

    def rate(self, text: str, paths: Sequence[Sequence[Selection]]) -> list[float]:
        nodes: list[ScoredNode] = []
        known: dict[tuple[int, Selection], int] = {}
        ends = []
        for path in paths:
            node = -1
            for depth, selection in enumerate(path):
                if (node, selection) not in known:
                    known[node, selection] = len(nodes)
                    nodes.append(self._node(node, depth, selection))
                node = known[node, selection]
            ends.append(node)
        return TextFeatures(self._rating.layers, text, nodes, ends).path_ratings()

    def _node(self, parent: int, depth: int, selection: Selection) -> ScoredNode:
        taken = [hypothesis for picks in selection for hypothesis in picks]
        steps = np.array([h.confidence for h in taken if math.isfinite(h.confidence)])
        if self._scales[depth] == "probability":
            steps = logarithms(steps)
        numbers = {CONFIDENCE: float(steps.sum())} if len(steps) else {}
        return ScoredNode(parent, depth, STEP_SEPARATOR.join(h.value for h in taken), numbers)
