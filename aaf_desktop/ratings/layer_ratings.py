"""Ratings that scale each layer's confidences from 0 to 1: EAGLE's ten, and weighted sums."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Literal
from weakref import WeakKeyDictionary

import numpy as np

from aaf_desktop.basics.errors import AafError
from aaf_desktop.basics.ragged import Floats
from aaf_desktop.basics.words import counted
from aaf_desktop.ratings.held_out import Fold, HeldOutRating, changed_throughout, itself
from aaf_desktop.ratings.rating import Rating, only_choosable, shares_per_layer
from aaf_desktop.ratings.step_ratings import Joint
from aaf_desktop.trees.dataset import Block
from aaf_desktop.trees.hypothesis import Scale
from aaf_desktop.trees.nodes import Trees, logarithms

RatedOver = Literal["selected", "offered"]

EPSILON = 1e-8
FLAT_LAYER = 0.5 - EPSILON
"""What a layer scores when all its confidences are equal."""


def _sigma(values: Floats, axis: int = 0) -> Floats:
    """Measured from the first value, so that equal values give exactly 0 and stay tied."""
    spread: Floats = np.std(values - values.take([0], axis), axis)
    return spread


FUNCTIONS: dict[str, Callable[..., Floats]] = {
    "AVERAGE": np.mean,
    "MEDIAN": np.median,
    "MAX": np.max,
    "MIN": np.min,
    "SIGMA": _sigma,
}
MEANINGS = {
    "AVERAGE": "the average confidence",
    "MEDIAN": "the middle confidence",
    "MAX": "the highest confidence",
    "MIN": "the lowest confidence",
    "SIGMA": "the spread of the confidences",
}


def normalised(confidences: Floats, low: float | Floats, high: float | Floats) -> Floats:
    halved = (confidences / 2 - low / 2) / (high / 2 - low / 2)  # halves cannot overflow
    return np.clip(halved, EPSILON, 1 - EPSILON)


_node_values: WeakKeyDictionary[Trees, dict[tuple[str, RatedOver], Floats]] = WeakKeyDictionary()


def node_values(trees: Trees, function: str, over: RatedOver = "selected") -> Floats:
    """The function of each node's normalised confidences; NaN where none is known."""
    known = _node_values.setdefault(trees, {})
    if (function, over) not in known:
        with np.errstate(invalid="ignore", divide="ignore"):
            values = trees.reduce_confidences(
                over,
                lambda low, high, rows: FUNCTIONS[function](normalised(rows, low, high), axis=1),
            )
        is_flat = np.equal(*trees.confidence_bounds)
        if is_flat.any():
            values[is_flat[trees.tree, trees.depth]] = FLAT_LAYER
        known[function, over] = values
    return known[function, over]


def _or(values: Floats, neutral: float) -> Floats:
    return np.where(np.isnan(values), neutral, values)


@dataclass(frozen=True)
class Aggregate(Rating):
    """EAGLE's normalised aggregate: one function in every layer, added or multiplied."""

    combine: str = "ADD"
    function: str = "AVERAGE"
    over: RatedOver = "selected"

    @property
    def name(self) -> str:
        return f"{self.combine}-{self.function}"

    @property
    def description(self) -> str:
        combined = "adds them up" if self.combine == "ADD" else "multiplies them"
        return f"Takes {MEANINGS[self.function]} in each layer, scaled from 0 to 1, and {combined}."

    @property
    def _operation(self) -> np.ufunc:
        return np.add if self.combine == "ADD" else np.multiply

    def shares(self, block: Block) -> list[Floats]:
        return shares_per_layer(block.trees, self._per_node(block.trees), self._operation.identity)

    def rate(self, block: Block) -> Floats:
        trees = block.trees
        return only_choosable(trees, trees.along_paths(self._per_node(trees), self._operation))

    def _per_node(self, trees: Trees) -> Floats:
        return _or(node_values(trees, self.function, self.over), self._operation.identity)


@dataclass(frozen=True)
class Term:
    weight: float = 1.0
    function: str = "AVERAGE"


@dataclass(frozen=True)
class Weighted(Rating):
    """A sum with its own weight and function per layer."""

    title: str
    terms: tuple[Term, ...]
    over: RatedOver = "selected"

    @property
    def name(self) -> str:
        return self.title

    @property
    def description(self) -> str:
        parts = (
            f"{term.weight:g} × {term.function.lower()} of layer {number}"
            for number, term in enumerate(self.terms, 1)
        )
        return f"Adds up confidences, scaled from 0 to 1: {', '.join(parts)}."

    def fits(self, block: Block) -> bool:
        return len(self.terms) >= len(block.layers)

    def shares(self, block: Block) -> list[Floats]:
        return shares_per_layer(block.trees, self._per_node(block))

    def rate(self, block: Block) -> Floats:
        return only_choosable(block.trees, block.trees.along_paths(self._per_node(block)))

    def _per_node(self, block: Block) -> Floats:
        if not self.fits(block):
            raise AafError(
                f'the rating "{self.name}" has weights for {counted(len(self.terms), "layer")}, '
                f"but the run has {len(block.layers)}",
                remedy="Choose another rating.",
            )
        trees = block.trees
        weighted = np.zeros(len(trees.parent))
        for term, nodes in zip(self.terms, trees.by_depth, strict=False):
            values = node_values(trees, term.function, self.over)[nodes]
            weighted[nodes] = term.weight * _or(values, 0.0)
        return weighted


STANDARD = tuple(Aggregate(combine, name) for combine in ("ADD", "MUL") for name in FUNCTIONS)
"""EAGLE's ten."""


@dataclass(frozen=True)
class WeightsWithFolds(Weighted):
    """Fitted weights. They rate every text, and hand their `folds` on to the runs that they guide,
    which may be of the very texts that they were fitted to."""

    folds: tuple[Fold, ...] = ()


def for_exploring(rating: Rating) -> Rating:
    whole = itself(rating)
    if isinstance(rating, HeldOutRating) and isinstance(whole, Weighted):
        return WeightsWithFolds(whole.title, whole.terms, whole.over, rating.folds)
    return whole


def with_over(rating: Rating, over: RatedOver | None) -> Rating:
    def counting(part: Rating) -> Rating:
        return replace(part, over=over) if over and isinstance(part, Aggregate | Weighted) else part

    return changed_throughout(rating, counting)


def promise(
    rating: Rating,
    depth: int,
    confidences: Sequence[float],
    bounds: tuple[float, float],
    scale: Scale | None,
) -> float:
    """What a selection adds to an unfinished path, on a scale that can be summed over layers."""
    if isinstance(rating, Joint):
        steps = _or(np.array(confidences, float), bounds[0])
        return float((logarithms(steps) if scale == "probability" else steps).sum())
    known = np.array([value for value in confidences if value == value])
    if not len(known) or bounds[0] == bounds[1]:
        return 0.0
    term = Term(1.0, rating.function) if isinstance(rating, Aggregate) else Term()
    if isinstance(rating, Weighted) and depth < len(rating.terms):
        term = rating.terms[depth]
    value = term.weight * float(FUNCTIONS[term.function](normalised(known, *bounds)))
    multiplies = isinstance(rating, Aggregate) and rating.combine == "MUL"
    return math.log(max(value, EPSILON)) if multiplies else value
