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
    """One thing that an agent proposes.

    Args:
        value: What it proposes.
        confidence: Higher is better, and NaN is unknown.
        description: What the value means, for people.
        ref: An identifier that later agents can look up, such as a sense key.
        scores: Further numbers by name. Each becomes a rating.
        tokens: What it spent.
        final: Whether a repeated agent's path ends with it.

    >>> aaf.Hypothesis("play chess", 0.4, scores={"fluency": -2.5}).confidence
    0.4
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
    """Rival hypotheses about one word, or about the whole text.

    Args:
        hypotheses: The rivals.
        name: What kind of set it is, where an agent gives several kinds.
        word: The word that they are about, or None for the whole text.
        span: The word's start and end in the text, in characters.
        only_one: Whether at most one can be right.

    >>> senses = (aaf.Hypothesis("riverside", 0.7), aaf.Hypothesis("lender", 0.3))
    >>> aaf.HypothesisSet(senses, word="bank", span=(4, 8)).hypotheses[0].value
    'riverside'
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
