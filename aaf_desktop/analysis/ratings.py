"""Ratings: scores for paths that need no gold standard."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Literal, Protocol, runtime_checkable
from weakref import WeakKeyDictionary

import numpy as np

from aaf_desktop.analysis.agreement_ratings import AGREEMENT_RATINGS, Consensus, Vote
from aaf_desktop.analysis.criterion import Criterion
from aaf_desktop.analysis.step_ratings import STEP_RATINGS, NamedScore, only_choosable, step_shares
from aaf_desktop.model.dataset import Block, Dataset
from aaf_desktop.model.errors import AafError, described, suggest
from aaf_desktop.model.ragged import Flags, Floats, Ints, reduce_groups
from aaf_desktop.model.run import Layer, Run, Scale
from aaf_desktop.model.sets import Sets
from aaf_desktop.model.tree_runs import trees_of
from aaf_desktop.model.trees import Trees
from aaf_desktop.model.words import counted

Over = Literal["selected", "offered"]

_LEARNED = "learned"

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


@runtime_checkable
class Rating(Protocol):
    """Orders a run's paths without knowing the truth."""

    @property
    def name(self) -> str: ...

    @property
    def description(self) -> str:
        """What the rating does, in plain words."""

    def rate(self, run: Run) -> Floats:
        """One number per path; higher is better."""

    def shares(self, run: Run) -> Sequence[Floats]:
        """Per layer, what it contributes to each path; empty if the rating cannot say."""


@runtime_checkable
class TreesRating(Rating, Protocol):
    """A rating that can rate the paths of many texts at once."""

    def rate_trees(self, trees: Trees) -> Floats:
        """One number per path; minus infinity for a path that may not be chosen."""


@runtime_checkable
class BlockRating(Rating, Protocol):
    """A rating that rates many texts at once, and needs more than their trees, such as words."""

    def rate_block(self, block: Block) -> Floats:
        """One number per path; minus infinity for a path that may not be chosen."""


@runtime_checkable
class TrainedRating(Rating, Protocol):
    """A rating that was learnt from certain texts, and for their layers and scores."""

    @property
    def fingerprint(self) -> str:
        """Differs between ratings that share a name."""

    def fits(self, run: Run) -> bool: ...

    def seen_texts(self, dataset: Dataset) -> Flags:
        """For each run, whether the rating learnt from its text."""


def normalised(confidences: Floats, low: float | Floats, high: float | Floats) -> Floats:
    halved = (confidences / 2 - low / 2) / (high / 2 - low / 2)  # halves cannot overflow
    return np.clip(halved, EPSILON, 1 - EPSILON)


_layer_values: WeakKeyDictionary[Run, dict[tuple[int, str, Over], Floats]] = WeakKeyDictionary()


def layer_values(run: Run, depth: int, function: str, over: Over = "selected") -> Floats:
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
    """The thesis's normalised aggregate: one function in every layer, added or multiplied."""

    combine: str = "ADD"
    function: str = "AVERAGE"
    over: Over = "selected"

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
    over: Over = "selected"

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


@dataclass(frozen=True)
class Custom:
    """A user's function from a run to one number per path."""

    name: str
    function: Callable[[Run], Any]

    @property
    def description(self) -> str:
        return (self.function.__doc__ or "A rating of your own.").strip().splitlines()[0]

    def shares(self, run: Run) -> list[Floats]:
        return []

    def rate(self, run: Run) -> Floats:
        try:
            values = np.array(self.function(run), np.float64)
        except Exception as error:
            cause = f'the rating "{self.name}" failed ({described(error)})'
            raise AafError(cause) from error
        if values.shape != (run.path_count,):
            raise AafError(f'the rating "{self.name}" must give one number per path')
        return _or(values, -math.inf)


STANDARD = tuple(Aggregate(combine, name) for combine in ("ADD", "MUL") for name in FUNCTIONS)
"""The thesis's ten."""


_BUILT_IN: tuple[Rating, ...] = (Joint(), *STEP_RATINGS, *STANDARD, *AGREEMENT_RATINGS)


def with_over(rating: Rating, over: Over | None) -> Rating:
    return (
        replace(rating, over=over) if over and isinstance(rating, Aggregate | Weighted) else rating
    )


def with_criterion(rating: Rating, criterion: Criterion) -> Rating:
    """VOTE and CONSENSUS compare results, so they take the judged layer and the metric."""
    return replace(rating, criterion=criterion) if isinstance(rating, Vote | Consensus) else rating


def rating_spec(rating: Rating) -> Any:
    """The rating as JSON data. A learned one is too large to copy into every run."""
    if isinstance(rating, TrainedRating):
        return {_LEARNED: rating.name, "fingerprint": rating.fingerprint}
    if not isinstance(rating, Weighted):
        return rating.name
    layers = [{"weight": term.weight, "function": term.function} for term in rating.terms]
    return {"name": rating.name, "layers": layers, "over": rating.over}


def builtin_rating(name: str) -> Rating | None:
    wanted = name.strip().upper().replace("_", "-")
    return next((rating for rating in _BUILT_IN if rating.name == wanted), None)


def builtin_names() -> list[str]:
    return [rating.name for rating in _BUILT_IN]


def rating_from_spec(spec: Any) -> Rating:
    """The reverse of `rating_spec`, for ratings that are data. It never loads code."""
    if isinstance(spec, str):
        if rating := builtin_rating(spec):
            return rating
        raise AafError(f'there is no rating "{spec}"', remedy=suggest(spec, builtin_names()))
    try:
        terms = tuple(
            Term(float(layer.get("weight", 1)), str(layer.get("function", "AVERAGE")).upper())
            for layer in spec["layers"]
        )
        name, over = str(spec.get("name", "WEIGHTED")), str(spec.get("over", "selected")).lower()
    except (TypeError, KeyError, ValueError, AttributeError):
        raise AafError('a rating needs "layers", each with a "weight" and a "function"') from None
    for term in terms:
        if term.function not in FUNCTIONS:
            remedy = suggest(term.function, FUNCTIONS)
            raise AafError(f'there is no function "{term.function}"', remedy=remedy)
        if not math.isfinite(term.weight):
            raise AafError("a weight must be a finite number")
    if over not in ("selected", "offered"):
        raise AafError(f'"over" must be "selected" or "offered", not "{over}"')
    return Weighted(name, terms, "offered" if over == "offered" else "selected")


def default_rating(run: Run) -> Rating:
    """The run's own rating, or ADD-AVERAGE where it names none that can be used without code.

    A run holds only the name of a learned rating, so JOINT stands in for that.
    """
    spec = run.provenance.rating
    try:
        rating = Joint() if isinstance(spec, dict) and _LEARNED in spec else rating_from_spec(spec)
    except AafError:
        rating = NamedScore(str(run.provenance.rating))
        if run.closing is None:
            return Aggregate()
    return rating if fits(rating, run) else Aggregate()


def fits(rating: Rating, run: Run) -> bool:
    if isinstance(rating, Weighted):
        return len(rating.terms) >= len(run.layers)
    if isinstance(rating, TrainedRating):
        return rating.fits(run)
    if isinstance(rating, NamedScore):
        return rating.name in trees_of(run).scores
    return has_scales(run) if isinstance(rating, Joint) else True


def ratings_for(run: Run) -> list[Rating]:
    """The run's own rating first, then the other built-in ones that fit it."""
    offered: list[Rating] = [default_rating(run), *STANDARD, Joint()]
    if run.closing is not None:
        offered[1:1] = [*STEP_RATINGS, Vote(), Consensus(), *map(NamedScore, trees_of(run).scores)]
    return [rating for rating in dict.fromkeys(offered) if fits(rating, run)]


def best_first(values: Floats, top: int | None = None) -> Ints:
    """Path numbers by falling rating. Ties keep the tree's order."""
    if top is None or top >= len(values):
        return np.argsort(-values, kind="stable")
    contenders = np.flatnonzero(values >= np.partition(values, -top)[-top])
    return contenders[np.argsort(-values[contenders], kind="stable")[:top]]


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
