"""Hypotheses and their sets. They are named tuples because agents make them by the million."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from typing import Literal, NamedTuple, get_args

from aaf_desktop.basics.errors import AafError

Scale = Literal["probability", "log-probability", "cost", "score", "sample", "system"]
"""What a layer's confidences are. A cost is stored negated, so that higher is always better.

A score is any other number, and is added up as it is. Samples are drawn, and the hypotheses of a
"system" layer each come from the system that their description names. Neither have confidences.
"""
SCALES: tuple[Scale, ...] = get_args(Scale)
UNRANKED: tuple[Scale, ...] = ("sample", "system")

TOKENS, CUT_OFF = "tokens", "cut_off"
"""The named scores that say what a hypothesis spent, and with 1 that a limit ended it."""


def check_scale(scale: Scale | None, confidence: float) -> None:
    """A log-probability may be above 0, since logits and densities add up just as well."""
    if scale == "probability" and (confidence < 0 or confidence > 1 + 1e-6):
        raise AafError(f"{confidence:g} is not a {scale}", remedy="Declare another scale.")


class Hypothesis(NamedTuple):
    """A value with a confidence: higher is better, and NaN means unknown.

    `ref` is for programs: an identifier that later agents can look up, such as a sense key.
    `scores` are named numbers, each of which becomes a rating. `tokens` is what it spent.
    A repeated agent's path ends with a hypothesis that is `final`.
    """

    value: str
    confidence: float = math.nan
    description: str = ""
    ref: str = ""
    scores: Mapping[str, float] | None = None
    tokens: int | None = None
    final: bool = False


class FrozenScores(dict[str, float]):
    """Hypotheses are keys, so their scores need a hash."""

    def __hash__(self) -> int:  # type: ignore[override]
        return hash(frozenset(self.items()))


class HypothesisSet(NamedTuple):
    """Rival hypotheses about one word, or about the whole text where `word` is None.

    `span` holds the word's character offsets; `only_one` says that at most one can be right.
    """

    hypotheses: tuple[Hypothesis, ...]
    name: str = ""
    word: str | None = None
    span: tuple[int, int] | None = None
    only_one: bool = True


Selection = tuple[tuple[Hypothesis, ...], ...]
"""What one branch takes from an entry: for each of its sets, in order, the hypotheses chosen."""


def ranked(hypotheses: Iterable[Hypothesis]) -> tuple[Hypothesis, ...]:
    """Best first. Ties keep their order, and unknown confidences come last."""
    return tuple(sorted(hypotheses, key=_worseness))


def _worseness(hypothesis: Hypothesis) -> float:
    confidence = hypothesis.confidence
    return -confidence if confidence == confidence else math.inf
