"""Finding a rating: by its name, by its stored form, or as one that suits a run."""

from __future__ import annotations

import math
from dataclasses import replace
from typing import Any

from aaf_desktop.analysis.agreement_ratings import AGREEMENT_RATINGS, Consensus, Vote
from aaf_desktop.analysis.criterion import Criterion
from aaf_desktop.analysis.layer_ratings import (
    FUNCTIONS,
    STANDARD,
    Aggregate,
    Joint,
    Term,
    Weighted,
    has_scales,
)
from aaf_desktop.analysis.ratings import Rating, TrainedRating
from aaf_desktop.analysis.step_ratings import STEP_RATINGS, NamedScore
from aaf_desktop.model.errors import AafError, suggest
from aaf_desktop.model.run import Run
from aaf_desktop.model.tree_runs import trees_of

_LEARNED = "learned"
_BUILT_IN: tuple[Rating, ...] = (Joint(), *STEP_RATINGS, *STANDARD, *AGREEMENT_RATINGS)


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
