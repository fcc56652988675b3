"""Finding a rating: by its name, by its stored form, or as one that suits a run."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from typing import Any

from aaf_desktop.basics.errors import AafError, suggest
from aaf_desktop.files.json_files import typed
from aaf_desktop.metrics.criterion import Criterion
from aaf_desktop.ratings.agreement_ratings import (
    AGREEMENT_RATINGS,
    MOST_REFERENCES,
    Consensus,
    Vote,
)
from aaf_desktop.ratings.held_out import Fold, HeldOutRating, changed_throughout
from aaf_desktop.ratings.layer_ratings import (
    FUNCTIONS,
    STANDARD,
    Aggregate,
    Term,
    Weighted,
    WeightsWithFolds,
    for_exploring,
)
from aaf_desktop.ratings.rating import Rating, TrainedRating
from aaf_desktop.ratings.step_ratings import (
    STEP_RATINGS,
    Joint,
    NamedScore,
    StepRating,
    has_scales,
)
from aaf_desktop.trees.dataset import Block, Dataset
from aaf_desktop.trees.hypothesis import CUT_OFF, TOKENS, UNRANKED
from aaf_desktop.trees.run import IMPORTED

_INSPECTED_BLOCKS = 20
_CONSENSUS_TEXTS, _CONSENSUS_PAIRS = 10_000, 2_000_000
_LEARNED = "learned"
_MOST_MARKS = 16_000  # characters, which are those of 2,000 texts
_BUILT_IN: tuple[Rating, ...] = (Joint(), *STEP_RATINGS, *STANDARD, *AGREEMENT_RATINGS)


@dataclass(frozen=True)
class StoredFold:
    texts: str
    rating: Any


def with_criterion(rating: Rating, criterion: Criterion) -> Rating:
    """VOTE and CONSENSUS compare results, so they take the judged layer and the metric."""

    def bound(part: Rating) -> Rating:
        return replace(part, criterion=criterion) if isinstance(part, Vote | Consensus) else part

    return changed_throughout(rating, bound)


def rating_spec(rating: Rating) -> Any:
    """The rating as JSON data. A learned one is too large to copy into every run, and so are the
    folds of weights that were fitted to many texts."""
    rating = for_exploring(rating)
    if isinstance(rating, TrainedRating):
        return {_LEARNED: rating.name, "fingerprint": rating.fingerprint}
    if not isinstance(rating, Weighted):
        return rating.name
    layers = [{"weight": term.weight, "function": term.function} for term in rating.terms]
    spec = {"name": rating.name, "layers": layers, "over": rating.over}
    if not isinstance(rating, WeightsWithFolds):
        return spec
    if sum(len(fold.texts) for fold in rating.folds) > _MOST_MARKS:
        return {_LEARNED: rating.name}
    folds = [{"texts": x.texts, "rating": x.rating and rating_spec(x.rating)} for x in rating.folds]
    return spec | {"folds": folds}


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
    weights = Weighted(name, terms, "offered" if over == "offered" else "selected")
    stored = typed(spec.get("folds") or (), tuple[StoredFold, ...])
    folds = tuple(Fold(x.texts, x.rating and rating_from_spec(x.rating)) for x in stored)
    return HeldOutRating(weights, folds) if folds else weights


def default_rating(block: Block) -> Rating:
    """The runs' own rating, or ADD-AVERAGE where they name none that can be used without code.

    A run holds only the name of a learned rating, so JOINT stands in for that.
    """
    spec = block.provenance.rating
    try:
        rating = Joint() if isinstance(spec, dict) and _LEARNED in spec else rating_from_spec(spec)
    except AafError:
        rating = NamedScore(str(spec))
    return rating if rating.fits(block) else Aggregate()


def ratings_for(block: Block) -> list[Rating]:
    """The runs' own rating first, then the other built-in ones and named scores that suit them."""
    trees = block.trees
    ratings: list[Rating] = [default_rating(block)]
    if _are_unranked(block):  # nothing has a confidence to go by
        ratings += [Vote(), Consensus(), *_by_scores(block)]
        return list(dict.fromkeys(ratings))
    if has_scales(trees):
        ratings += STEP_RATINGS
    if not trees.holds_several():  # whole selections hardly ever agree
        ratings += [Vote(), Consensus()]
    ratings += [*_by_scores(block), *STANDARD, Joint()]
    return [rating for rating in dict.fromkeys(ratings) if rating.fits(block)]


def _are_unranked(block: Block) -> bool:
    return all(layer.scale in UNRANKED for layer in block.trees.layers)


def _by_scores(block: Block) -> list[Rating]:
    """What a call spent says nothing of its worth, unless that is learnt."""
    if not block.trees.is_unranked and block.provenance.pipeline == IMPORTED:
        return list(map(NamedScore, block.trees.scores))
    scores = [name for name in block.trees.scores if name not in (TOKENS, CUT_OFF)]
    votes = (Vote(score=name) for name in scores if block.trees.is_unranked)
    return [*map(NamedScore, scores), *votes]


def compared_ratings(dataset: Dataset, criterion: Criterion) -> list[Rating]:
    """The ratings that are worth comparing on the runs of one pipeline, their own first."""
    inspected = dataset.blocks[:_INSPECTED_BLOCKS]
    default, *others = ratings_for(dataset.typical_block)
    others += [rating for block in inspected for rating in _by_scores(block)]
    left_out: list[type] = []
    if len(dataset.layers) == 1 and not dataset.typical_block.trees.holds_several():
        left_out += [Aggregate, StepRating]  # they combine steps, and a list has one
        if criterion.metric.rank:  # a ranking names each document once, so votes change nothing
            left_out += [Vote]
    is_the_vote = _are_unranked(dataset.typical_block) and not criterion.metric.count_words
    if is_the_vote or not _is_consensus_cheap(dataset, criterion):
        left_out += [Consensus]
    kept = [default, *(rating for rating in others if type(rating) not in left_out)]
    return [with_criterion(rating, criterion) for rating in dict.fromkeys(kept)]


def _is_consensus_cheap(dataset: Dataset, criterion: Criterion) -> bool:
    """It compares all pairs of a text's results, so where that is slow it must be asked for."""
    metric = criterion.metric
    if len(dataset) > _CONSENSUS_TEXTS:
        return False
    if not metric.count_words:
        return True
    pairs = sum(paths * min(paths, MOST_REFERENCES) for paths in dataset.path_counts)
    return metric.compare_pairs is not None and pairs <= _CONSENSUS_PAIRS
