"""Keeping a layer's most promising branches, by the pipeline's rating or a learned one."""

from __future__ import annotations

import copy
import heapq
import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from aaf_desktop.basics.progress import Progress, quiet
from aaf_desktop.basics.words import listed
from aaf_desktop.exploring.agent import scale_of
from aaf_desktop.exploring.calls.signals import StopBatch
from aaf_desktop.exploring.frontier import PendingEntry
from aaf_desktop.exploring.pipeline import Pipeline, PipelineSource
from aaf_desktop.ratings.agreement_ratings import Vote
from aaf_desktop.ratings.layer_ratings import for_exploring, promise
from aaf_desktop.ratings.learned.learned_rating import LearnedRating
from aaf_desktop.ratings.learned.node_features import CONFIDENCE, SCORE
from aaf_desktop.ratings.learned.scoring import ScoredNode, TextFeatures
from aaf_desktop.ratings.rating import Rating
from aaf_desktop.ratings.step_ratings import Joint
from aaf_desktop.trees.hypothesis import TOKENS, Hypothesis, Scale, Selection
from aaf_desktop.trees.nodes import logarithms
from aaf_desktop.trees.sets import STEP_SEPARATOR

_SEEN_PER_KEPT, _FEWEST_SEEN = 10, 200


@dataclass(frozen=True)
class RatedSource:
    """A pipeline with another rating than its own."""

    source: PipelineSource
    rating: Rating

    def load(self, progress: Progress = quiet) -> Pipeline:
        pipeline = copy.copy(self.source.load(progress))
        pipeline.rating = for_exploring(self.rating)
        return pipeline


class Beam:
    def __init__(self, text: str, pipeline: Pipeline) -> None:
        self._text, self._rating = text, pipeline.rating
        self._scales = list(map(scale_of, pipeline.by_depth))
        self._guide: _LearnedGuide | None = None
        if isinstance(rating := pipeline.rating, LearnedRating):
            self._rating = rating.plain or Joint()
            if not rating.plain:
                self._guide = _LearnedGuide(rating, pipeline.layers, self._scales)
        if isinstance(self._rating, Vote):  # a path votes with its probability
            self._rating = Joint()

    def kept(
        self,
        frontier: Sequence[PendingEntry],
        offers: Sequence[Iterator[Selection]],
        depth: int,
        budget: int,
    ) -> list[list[tuple[Selection, float]] | None]:
        """Per entry, the branches to keep, each with its promise; None if it offers none.

        The layer's first branch is always kept, and equal ones each count. Strategies yield their
        best first, so each entry needs only its next branch in the heap.
        """
        offered = [h for e in frontier for s in e.answer.sets for h in s.hypotheses]
        if self._guide and offered:
            self._guide.check_scores(depth, offered)
        finite = [h.confidence for h in offered if math.isfinite(h.confidence)] or [0.0]
        bounds, scale = (min(finite), max(finite)), self._scales[depth]
        heap: list[tuple[bool, float, int, Selection]] = []

        def offer(position: int, *, first: bool = False) -> bool:
            selection = next(offers[position], None)
            if selection is not None:
                confidences = [h.confidence for taken in selection for h in taken]
                gain = promise(self._rating, depth, confidences, bounds, scale)
                hope = frontier[position].promise + gain
                heapq.heappush(heap, (not first, -hope, position, selection))
            return selection is not None

        ended = [not offer(position, first=position == 0) for position in range(len(frontier))]
        finished = sum(end and not e.known for end, e in zip(ended, frontier, strict=True))
        room = max(budget - finished, 0)
        # A learned rating cannot rate every combination, so it chooses among the most confident.
        seen = max(_SEEN_PER_KEPT * room, _FEWEST_SEEN) if self._guide and room else room
        branches: list[tuple[int, Selection, float]] = []
        while heap and len(branches) < seen:
            _, hope, position, selection = heapq.heappop(heap)
            branches.append((position, selection, -hope))
            offer(position)
        if self._guide and len(branches) > room:
            paths = [[*frontier[n].selections, selection] for n, selection, _ in branches]
            ratings = self._guide.rate(self._text, paths)
            others = sorted(range(1, len(branches)), key=lambda n: -ratings[n])
            branches = [branches[n] for n in sorted([0, *others[: room - 1]])]
        kept: list[list[tuple[Selection, float]]] = [[] for _ in frontier]
        for position, selection, hope in branches:
            kept[position].append((selection, hope))
        return [None if end else taken for end, taken in zip(ended, kept, strict=True)]


class _LearnedGuide:
    """Rates unfinished paths by the weights of the layers that they have."""

    def __init__(
        self, rating: LearnedRating, layers: Sequence[str], scales: Sequence[Scale | None]
    ):
        if error := rating.other_layers(layers, whole=True):
            raise error
        self._rating, self._scales = rating, scales

    def check_scores(self, depth: int, offered: Iterable[Hypothesis]) -> None:
        given = {name for hypothesis in offered for name in _named_scores(hypothesis)}
        layers = self._rating.layers[depth : depth + 1]
        if needed := [f'"{x}"' for layer in layers for x in layer["needed"] if x not in given]:
            raise StopBatch(
                f'the rating "{self._rating.name}" needs {listed(needed)}, which the agents lack',
                remedy="Explore without it, add the scores, and use it then.",
            )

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
        for name, score in (pair for h in taken for pair in _named_scores(h).items()):
            numbers[SCORE + name] = numbers.get(SCORE + name, 0.0) + score
        return ScoredNode(parent, depth, STEP_SEPARATOR.join(h.value for h in taken), numbers)


def _named_scores(hypothesis: Hypothesis) -> dict[str, float]:
    tokens = {} if hypothesis.tokens is None else {TOKENS: float(hypothesis.tokens)}
    return {**(hypothesis.scores or {}), **tokens}
