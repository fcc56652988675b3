"""Whatever an agent returns, in its one proper form. Each raises TypeError or ValueError."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from numbers import Number
from typing import Any

from aaf_desktop.exploring.agent import NoHypotheses
from aaf_desktop.trees.hypothesis import (
    TOKENS,
    FrozenScores,
    Hypothesis,
    HypothesisSet,
    Scale,
    check_scale,
)

NO_REASON = "The agent gave no hypotheses."
_BARE = (None, None, False)  # scores, tokens and final


def as_sets(result: Any, name: str, scale: Scale | None = None) -> tuple[HypothesisSet, ...]:
    """The very same tuple, if it is proper and holds only bare hypotheses."""
    if type(result) is not tuple or not all(map(_is_proper, result)):
        result = _converted(result, name)
    if scale == "probability":
        for offered in result:
            for hypothesis in offered.hypotheses:
                check_scale(scale, hypothesis.confidence)
    return result  # type: ignore[no-any-return]


def as_sample(result: Any) -> Hypothesis:
    """A sample has no confidence, so a given one becomes a named score."""
    if isinstance(result, NoHypotheses):
        return Hypothesis("", description=result.reason or NO_REASON)
    if isinstance(result, Number):
        result = str(result)
    if isinstance(result, Mapping) and "value" in result:
        result = [result]
    drawn = [hypothesis for offered in as_sets(result, "") for hypothesis in offered.hypotheses]
    if len(drawn) > 1:
        raise TypeError(f"it returned {len(drawn)} hypotheses, but a sample is one")
    sample = drawn[0] if drawn else Hypothesis("", description=NO_REASON)
    if math.isnan(sample.confidence):
        return sample
    scores = _proper_scores({"confidence": sample.confidence, **(sample.scores or {})})
    return sample._replace(confidence=math.nan, scores=scores)


def tokens_of(sets: Iterable[HypothesisSet]) -> int | None:
    """None where no hypothesis says what it spent."""
    known = [h.tokens for offered in sets for h in offered.hypotheses if h.tokens is not None]
    return sum(known) if known else None


def _converted(result: Any, name: str) -> tuple[HypothesisSet, ...]:
    if result is None:
        return ()
    if isinstance(result, HypothesisSet | Hypothesis | str):
        result = [result]
    items = _items(result)
    if all(isinstance(item, HypothesisSet) for item in items):
        return tuple(item if _is_proper(item) else _proper_set(item) for item in items)
    return (HypothesisSet(tuple(map(_proper_hypothesis, items)), name),)


def _is_proper(item: Any) -> bool:
    if type(item) is not HypothesisSet or type(item.hypotheses) is not tuple:
        return False
    for h in item.hypotheses:
        if type(h) is not Hypothesis or type(h[0]) is not str or type(h[1]) is not float:
            return False
        if type(h[2]) is not str or type(h[3]) is not str or h[4:] != _BARE:
            return False
    _, name, word, span, only_one = item
    proper_span = span is None or (type(span) is tuple and [*map(type, span)] == [int, int])
    return (
        proper_span
        and type(name) is str
        and type(only_one) is bool
        and (word is None or type(word) is str)
    )


def _items(result: Any) -> list[Any]:
    if not isinstance(result, Iterable):
        raise TypeError(f"it returned {result!r}, which holds no hypotheses")
    return list(result.items() if isinstance(result, Mapping) else result)


def _proper_set(given: HypothesisSet) -> HypothesisSet:
    return HypothesisSet(
        tuple(map(_proper_hypothesis, _items(given.hypotheses))),
        str(given.name or ""),
        None if given.word is None else str(given.word),
        None if given.span is None else (int(given.span[0]), int(given.span[1])),
        bool(given.only_one),
    )


def _proper_hypothesis(item: Any) -> Hypothesis:
    if isinstance(item, HypothesisSet) or not isinstance(item, str | tuple | list | Mapping):
        raise TypeError(f"it returned {item!r} in place of a hypothesis")
    if isinstance(item, Mapping):
        if "confidence" not in item and item.keys() - set(Hypothesis._fields):
            raise TypeError(
                f'a hypothesis has the keys {", ".join(map(str, item))}, but no "confidence"'
            )
        given = Hypothesis(**{key: item[key] for key in Hypothesis._fields if key in item})
    else:
        given = Hypothesis(item) if isinstance(item, str) else Hypothesis(*item)
    if given.tokens is not None and int(given.tokens) < 0:
        raise ValueError(f"a hypothesis has {given.tokens} {TOKENS}")
    return Hypothesis(
        str(given.value),
        math.nan if given.confidence is None else float(given.confidence),
        str(given.description or ""),
        str(given.ref or ""),
        None if given.scores is None else _proper_scores(given.scores),
        None if given.tokens is None else int(given.tokens),
        bool(given.final),
    )


def _proper_scores(scores: Mapping[str, Any]) -> FrozenScores | None:
    """A score that is None or not finite is missing."""
    if not isinstance(scores, Mapping):
        raise TypeError(f"its scores are {scores!r}, and not a mapping from name to number")
    numbers = {str(name): float(x) for name, x in scores.items() if x is not None}
    return FrozenScores({name: x for name, x in numbers.items() if math.isfinite(x)}) or None
