"""A learned rating, and its form in a rating file."""

from __future__ import annotations

import hashlib
import logging
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np

from aaf_desktop.basics.errors import AafError
from aaf_desktop.basics.ragged import Flags, Floats
from aaf_desktop.basics.words import counted, keyword, listed
from aaf_desktop.files.json_files import json_bytes, typed
from aaf_desktop.ratings.learned.node_features import CONFIDENCE, SCORE, features_of
from aaf_desktop.ratings.learned.scoring import LayerWeights, ScoredNode, TextFeatures
from aaf_desktop.ratings.rating import Rating, shares_per_layer
from aaf_desktop.ratings.rating_catalog import rating_from_spec, rating_spec
from aaf_desktop.ratings.step_ratings import Joint
from aaf_desktop.trees.dataset import Block
from aaf_desktop.trees.nodes import Ending, Trees

MOST_LAYERS = 8
"""With weights of their own. Deeper ones share the last of them, as a search's steps do."""

SIGNS = ("constant", "other answers", "open branches", "next branch", "calls")
"""What a guide's doubt goes by. All but the first count by their logarithm."""

_log = logging.getLogger(__name__)


def blank_layer(name: str, scale: str = "score") -> LayerWeights:
    return LayerWeights(
        name=name,
        scale=scale,
        lowest={CONFIDENCE: 0.0},
        needed=[],
        negated=[],
        measures={},
        words={},
    )


def measure_names(layer: LayerWeights) -> list[str]:
    return list(TextFeatures([layer], "", [ScoredNode(-1, 0, "", {})], [0]).measures(0))


@dataclass(frozen=True)
class Guide:
    """How `adaptive` spends under a learned rating.

    `order` rates the branches that wait for the last layer's call. `doubt` has the weights of a
    logistic model of whether more calls would change the choice. Exploring goes on while that is
    more probable than the `threshold`.
    """

    order: list[LayerWeights]
    doubt: dict[str, float]
    threshold: float


@dataclass(frozen=True, eq=False, repr=False)
class LearnedRating:
    """A weighted sum of the features of a path's nodes, as `learn` finds it.

    `summary` says in sentences what was learnt. `plain` rates in place of the weights where
    nothing beat a rating that they cannot express. One that `is_fold` gets only some of the texts,
    which may all lack a rare score.
    """

    name: str
    layers: Sequence[LayerWeights]
    description: str = "A learned rating."
    summary: Sequence[str] = ()
    plain: Rating | None = None
    is_fold: bool = False
    guide: Guide | None = None

    def __repr__(self) -> str:
        return f"<LearnedRating {self.name!r}: {self.description}>"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, LearnedRating) and self.fingerprint == other.fingerprint

    def __hash__(self) -> int:
        return hash(self.name)

    @property
    def built_in(self) -> Rating | None:
        """The rating that it is the same as, where nothing was learnt."""
        is_joint = all(x["measures"] == {CONFIDENCE: 1} and not x["words"] for x in self.layers)
        return self.plain or (Joint() if is_joint else None)

    def rate(self, block: Block) -> Floats:
        if self.plain:
            return self.plain.rate(block)
        trees, texts = block.trees, block.words
        self._check(trees)
        rated = (own.path_ratings() for own in features_of(self.layers, trees, texts))
        ratings = np.full(len(trees.leaves), -np.inf)
        ratings[trees.choosable] = list(chain.from_iterable(rated))
        return ratings

    def shares(self, block: Block) -> Sequence[Floats]:
        """Of a block with one text."""
        if self.plain:
            return self.plain.shares(block)
        trees = block.trees
        self._check(trees)
        per_node = np.zeros(len(trees.values))
        for node, rating in (
            next(features_of(self.layers, trees, block.words)).node_ratings().items()
        ):
            per_node[node] = rating
        return shares_per_layer(trees, per_node)

    def fits(self, block: Block) -> bool:
        if self.plain:
            return self.plain.fits(block)
        if self.other_layers(block.layers, whole=False):
            return False
        has_scores = any(x.startswith(SCORE) for layer in self.layers for x in layer["measures"])
        return not has_scores or self._misfit(block.trees) is None

    def _check(self, trees: Trees) -> None:
        if error := self._misfit(trees):
            raise error
        for name, layer, _ in self._unknown_scores(trees):
            if name in layer["needed"]:
                _log.warning(
                    'Some hypotheses in %s lack the score "%s"; it counts as the lowest seen.',
                    layer["name"],
                    name,
                )

    def _misfit(self, trees: Trees) -> AafError | None:
        if error := self.other_layers([own.name for own in trees.layers], whole=len(trees) > 1):
            return error
        lacking = [
            f'"{name}" in {layer["name"]}'
            for name, layer, unknown in self._unknown_scores(trees)
            if unknown.all() and (name in layer["needed"] or (len(trees) > 1 and not self.is_fold))
        ]
        if not lacking:
            return None
        scores = "score" if len(lacking) == 1 else "scores"
        return AafError(
            f'the rating "{self.name}" needs the {scores} {listed(lacking, 30)}, '
            "which the data lacks",
            remedy='Import the data with its scores, or add them with "aaf add-score".',
        )

    def other_layers(self, names: Sequence[str], *, whole: bool) -> AafError | None:
        """One run may end early, and search trees may be of any depth."""
        own = [layer["name"] for layer in self.layers]
        same_start = all(keyword(a) == keyword(b) for a, b in zip(own, names, strict=False))
        may_differ = own[-1].startswith("depth ") or (len(names) < len(own) and not whole)
        shares_weights = len(names) > len(own) >= MOST_LAYERS
        if same_start and (len(names) == len(own) or may_differ or shares_weights):
            return None
        return AafError(
            f'the rating "{self.name}" was learnt for {counted(len(own), "layer")} '
            f"({', '.join(own)}), but the data has {', '.join(names)}",
            remedy="Choose another rating, or learn one on this data.",
        )

    def _unknown_scores(self, trees: Trees) -> Iterator[tuple[str, LayerWeights, Flags]]:
        """The weighted scores that some node lacks, with a flag for each node of their layer."""
        for layer, of_layer in zip(self.layers, trees.by_depth, strict=False):
            nodes = of_layer[trees.ending[of_layer] != Ending.FAILED]
            for name in (x.removeprefix(SCORE) for x in layer["measures"] if x.startswith(SCORE)):
                known = trees.scores[name][nodes] if name in trees.scores else nodes * np.nan
                if (unknown := np.isnan(known)).any():
                    yield name, layer, unknown

    @cached_property
    def fingerprint(self) -> str:
        return hashlib.sha256(json_bytes(self.spec())).hexdigest()[:12]

    def spec(self) -> dict[str, Any]:
        """The rating as JSON data."""
        return {
            "kind": "learned",
            "name": self.name,
            "description": self.description,
            "summary": list(self.summary),
            "plain": self.plain and rating_spec(self.plain),
            "layers": list(self.layers),
            **({"guide": vars(self.guide)} if self.guide else {}),
        }


@dataclass(frozen=True)
class _StoredRating:
    name: str
    layers: list[LayerWeights]
    description: str = "A learned rating."
    summary: tuple[str, ...] = ()
    plain: Any = None
    guide: Guide | None = None


def learned_from_spec(spec: Mapping[str, Any], *, is_fold: bool = False) -> LearnedRating:
    stored = typed(spec, _StoredRating)
    if not stored.layers:
        raise AafError('a learned rating needs "layers"')
    for layer in stored.layers:
        _check_layer(layer)
    if stored.guide:
        _check_guide(stored.guide, len(stored.layers))
    plain = None if stored.plain is None else rating_from_spec(stored.plain)
    return LearnedRating(**vars(replace(stored, plain=plain)), is_fold=is_fold)


def _check_guide(guide: Guide, layers: int) -> None:
    has_weights = guide.doubt.keys() == set(SIGNS) and all(map(math.isfinite, guide.doubt.values()))
    if not (has_weights and 0 <= guide.threshold < 1 and 0 < len(guide.order) == layers - 1):
        raise AafError('the "guide" is damaged', remedy="Learn the rating again.")
    for layer in guide.order:
        _check_layer(layer)


def _check_layer(layer: LayerWeights) -> None:
    if CONFIDENCE not in layer["lowest"]:
        raise AafError(f'the layer "{layer["name"]}" has no lowest confidence')
    if unknown := layer["measures"].keys() - measure_names(layer):
        raise AafError(f'there is no measure "{min(unknown)}"', remedy="Learn the rating again.")
    beside = (own for family in layer["words"].values() for own in family.values())
    weights = chain.from_iterable(x.values() for x in (layer["lowest"], layer["measures"], *beside))
    if not all(map(math.isfinite, weights)):
        raise AafError("a weight must be a finite number")
