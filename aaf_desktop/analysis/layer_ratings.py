"""Ratings that combine one number per layer: EAGLE's ten, weighted sums, and JOINT."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal
from weakref import WeakKeyDictionary

import numpy as np

from aaf_desktop.analysis.ratings import Rating
from aaf_desktop.analysis.step_ratings import only_choosable, step_shares
from aaf_desktop.model.errors import AafError
from aaf_desktop.model.ragged import Floats, reduce_groups
from aaf_desktop.model.run import Layer, Run, Scale
from aaf_desktop.model.sets import Sets
from aaf_desktop.model.tree_runs import trees_of
from aaf_desktop.model.trees import Trees
from aaf_desktop.model.words import counted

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


_layer_values: WeakKeyDictionary[Run, dict[tuple[int, str, RatedOver], Floats]] = (
    WeakKeyDictionary()
)


def layer_values(run: Run, depth: int, function: str, over: RatedOver = "selected") -> Floats:
    """Each path's normalised confidences in one layer, reduced; NaN where none is known."""
    known = _layer_values.setdefault(run, {})
    key = (depth, function, over)
    if key not in known:
        bounds = run.layers[depth].offered.bounds
        if bounds is None:
            known[key] = np.full(run.path_count, np.nan)
        elif bounds[0] == bounds[1]:
            reached = run.path_entries[:, depth + (run.closing is not None)] >= 0
            known[key] = np.where(reached, FLAT_LAYER, np.nan)
        else:
            known[key] = run.per_path(depth, over, partial(_reduced, FUNCTIONS[function], bounds))
    return known[key]


def _reduced(function: Callable[..., Floats], bounds: tuple[float, float], sets: Sets) -> Floats:
    sets = _known(sets)
    return reduce_groups(
        sets.entry_offsets,
        sets.confidence,
        lambda rows: function(normalised(rows, *bounds), axis=1),
    )


def _known(sets: Sets) -> Sets:
    unknown = np.isnan(sets.confidence)
    return sets.keep(~unknown) if unknown.any() else sets


def _combined(run: Run, shares: Sequence[Floats], combine: np.ufunc = np.add) -> Floats:
    total = shares[0].copy()
    for share in shares[1:]:
        combine(total, share, out=total)
    total[~run.choosable] = -np.inf
    return total


def _or(values: Floats, neutral: float) -> Floats:
    return np.where(np.isnan(values), neutral, values)


@dataclass(frozen=True)
class Aggregate:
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

    def shares(self, run: Run) -> list[Floats]:
        neutral = 0.0 if self.combine == "ADD" else 1.0
        return [
            _or(layer_values(run, depth, self.function, self.over), neutral)
            for depth in range(len(run.layers))
        ]

    def rate(self, run: Run) -> Floats:
        return _combined(run, self.shares(run), np.add if self.combine == "ADD" else np.multiply)


@dataclass(frozen=True)
class Term:
    weight: float = 1.0
    function: str = "AVERAGE"


@dataclass(frozen=True)
class Weighted:
    """A sum with its own weight and function per layer."""

    name: str
    terms: tuple[Term, ...]
    over: RatedOver = "selected"

    @property
    def description(self) -> str:
        parts = (
            f"{term.weight:g} × {term.function.lower()} of layer {number}"
            for number, term in enumerate(self.terms, 1)
        )
        return f"Adds up confidences, scaled from 0 to 1: {', '.join(parts)}."

    def shares(self, run: Run) -> list[Floats]:
        if len(run.layers) > len(self.terms):
            raise AafError(
                f'the rating "{self.name}" has weights for {counted(len(self.terms), "layer")}, '
                f"but the run has {len(run.layers)}",
                remedy="Choose another rating.",
            )
        return [
            term.weight * _or(layer_values(run, depth, term.function, self.over), 0.0)
            for depth, term in enumerate(self.terms[: len(run.layers)])
        ]

    def rate(self, run: Run) -> Floats:
        return _combined(run, self.shares(run))


@dataclass(frozen=True)
class Joint:
    """The log-probability of a whole path, for runs that declare what their confidences are."""

    name = "JOINT"
    description = "Adds up the log-probabilities of a path's choices, less their costs."

    def shares(self, run: Run) -> list[Floats]:
        if not has_scales(run):
            raise AafError(
                "JOINT needs every layer declared a probability, a log-probability or a cost",
                remedy="Declare them when you import, or choose another rating.",
            )
        if run.closing is not None:
            return step_shares(trees_of(run))
        return [
            _or(run.per_path(depth, "result", partial(_joint, layer)), 0.0)
            for depth, layer in enumerate(run.layers)
        ]

    def rate(self, run: Run) -> Floats:
        if run.closing is not None:
            return self.rate_trees(trees_of(run))
        return _combined(run, self.shares(run))

    def rate_trees(self, trees: Trees) -> Floats:
        return only_choosable(trees, trees.along_paths(trees.steps))


def has_scales(run: Run) -> bool:
    return all(layer.scale or layer.offered.bounds is None for layer in run.layers)


def _logarithms(scale: Scale | None, confidences: Floats) -> Floats:
    with np.errstate(divide="ignore"):
        return np.log(np.maximum(confidences, 0)) if scale == "probability" else confidences


def _joint(layer: Layer, sets: Sets) -> Floats:
    """Tied hypotheses of which only one is right count once.

    An unknown confidence counts as the layer's lowest; leaving it out would make it certain.
    """
    if layer.offered.bounds is None:
        return np.zeros(len(sets))
    values = _logarithms(layer.scale, _or(sets.confidence, layer.offered.bounds[0]))
    with np.errstate(invalid="ignore"):
        sums = reduce_groups(sets.row_offsets, values, lambda rows: rows.sum(axis=1))
        only_one = np.array([head.only_one for head in sets.heads], bool)[sets.head]
        per_set = np.where(only_one, sums / np.maximum(np.diff(sets.row_offsets), 1), sums)
        return reduce_groups(sets.set_offsets, _or(per_set, 0.0), lambda rows: rows.sum(axis=1))


STANDARD = tuple(Aggregate(combine, name) for combine in ("ADD", "MUL") for name in FUNCTIONS)
"""EAGLE's ten."""


def with_over(rating: Rating, over: RatedOver | None) -> Rating:
    return (
        replace(rating, over=over) if over and isinstance(rating, Aggregate | Weighted) else rating
    )


def promise(
    rating: Rating,
    depth: int,
    confidences: Sequence[float],
    bounds: tuple[float, float],
    scale: Scale | None,
) -> float:
    """What a selection adds to an unfinished path, on a scale that can be summed over layers."""
    if isinstance(rating, Joint):
        return float(_logarithms(scale, _or(np.array(confidences, float), bounds[0])).sum())
    known = np.array([value for value in confidences if value == value])
    if not len(known) or bounds[0] == bounds[1]:
        return 0.0
    term = Term(1.0, rating.function) if isinstance(rating, Aggregate) else Term()
    if isinstance(rating, Weighted) and depth < len(rating.terms):
        term = rating.terms[depth]
    value = term.weight * float(FUNCTIONS[term.function](normalised(known, *bounds)))
    multiplies = isinstance(rating, Aggregate) and rating.combine == "MUL"
    return math.log(max(value, EPSILON)) if multiplies else value
