"""The texts behind each figure of a diagnosis."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from aaf_desktop.analysis.choices import NEVER_OFFERED
from aaf_desktop.analysis.diagnosis import NEVER, Diagnosis, TextOutcome
from aaf_desktop.analysis.systems import SystemComparison
from aaf_desktop.model.ragged import Flags, Floats, Ints

_ROUNDING = 1e-12
_FILTERED = ("REPAIRED", "BROKEN", "MISSED", "NEVER_OFFERED", "UNJUDGED")
OVERRULED = "Overruled"


class TextList(NamedTuple):
    """`rows` are positions in the diagnosed data set."""

    title: str
    rows: Ints


def _judged(found: Diagnosis, title: str, flags: Flags) -> TextList:
    return TextList(title, np.flatnonzero(flags & found.counted))


def _gain(found: Diagnosis, before: Floats, after: Floats) -> Floats:
    merits = found.criterion.metric.merits
    with np.errstate(invalid="ignore"):
        return merits(after) - merits(before)


def overruling(found: Diagnosis) -> tuple[TextList, TextList]:
    """Where the rating chooses another result than greedy, and where the same. Needs no gold."""
    pairs = zip(found.choices.greedy.value, found.choices.chosen.value, strict=True)
    differs = np.array([greedy != chosen for greedy, chosen in pairs])
    return TextList(OVERRULED, np.flatnonzero(differs)), TextList(
        "Same as greedy", np.flatnonzero(~differs)
    )


def by_outcome(found: Diagnosis) -> list[TextList]:
    """The lists that are worth reading: all outcomes but plain right."""
    if not found.texts:
        return [overruling(found)[0]]
    outcomes = (TextOutcome[name] for name in _FILTERED)
    return [TextList(o.label.capitalize(), np.flatnonzero(found.outcomes == o)) for o in outcomes]


def behind_estimate(found: Diagnosis, name: str) -> TextList:
    """Where "greedy" or "chosen" is not right, or where "best" is better than what is chosen."""
    choices = found.choices
    if name == "best":
        gain = _gain(found, choices.chosen.counts, choices.best.counts)
        return _judged(found, "A better path is there", gain > _ROUNDING)
    return _judged(found, f"{name.capitalize()} is not right", ~getattr(choices, name).right)


def lost_at(found: Diagnosis, place: str) -> TextList:
    """`place` is a key of `found.lost`."""
    if place == NEVER:
        return _judged(found, "In no path", found.choices.lost_in == NEVER_OFFERED)
    depth = found.dataset.layers.index(place)
    return _judged(found, f"Lost in {place}", found.choices.lost_in == depth)


def gained_at(found: Diagnosis, width: int) -> TextList:
    """The texts that gain if `width` paths are kept, and not the next fewer of `found.best_at`."""
    counts = found.choices.best_at
    fewer = max((other for other in counts if other < width), default=None)
    if fewer is None:
        return _judged(found, "Right at once", found.choices.chosen.right)
    gain = _gain(found, counts[fewer], counts[width])
    return _judged(found, f"Better with {width:,} paths than {fewer:,}", gain > _ROUNDING)


def changed_by(found: Diagnosis, rating: str, counts: Floats) -> TextList:
    """Where a rating, whose choices have these counts, does better or worse than greedy."""
    gain = _gain(found, found.choices.greedy.counts, counts)
    return _judged(found, f"Changed by {rating}", np.abs(gain) > _ROUNDING)


def won_by(comparison: SystemComparison, side: int) -> TextList:
    """The texts of system A in which A (0) or B (1) is the better."""
    counts = [
        found.choices.chosen.counts[positions]
        for found, positions in zip(comparison.diagnoses, comparison.positions, strict=True)
    ]
    wins = _gain(comparison.diagnoses[0], counts[1 - side], counts[side]) > _ROUNDING
    return TextList(f"Better in {comparison.names[side]}", np.sort(comparison.positions[0][wins]))
