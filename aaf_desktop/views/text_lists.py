"""The texts behind each figure of a diagnosis."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from aaf_desktop.basics.ragged import Flags, Floats, Ints
from aaf_desktop.measuring.diagnosis.figures import Diagnosis, TextOutcome
from aaf_desktop.measuring.errors.mistakes import is_error
from aaf_desktop.measuring.replay.settings import Setting
from aaf_desktop.views.system_comparison import SystemComparison

ERRORS, OVERRULED = "Errors", "Overruled"

_ALWAYS_LISTED = ("REPAIRED", "BROKEN", "MISSED", "NEVER_OFFERED", "UNJUDGED")
_LISTED_IF_ANY = ("NOT_EXPLORED", "WRONG")


class TextList(NamedTuple):
    """`rows` are positions in the diagnosed data set."""

    title: str
    rows: Ints


def _counted(diagnosis: Diagnosis, title: str, flags: Flags) -> TextList:
    return TextList(title, np.flatnonzero(flags & diagnosis.counted))


def overruling(diagnosis: Diagnosis) -> tuple[TextList, TextList]:
    """Where the rating chooses another result than greedy, and where the same. Needs no gold."""
    return (
        TextList(OVERRULED, np.flatnonzero(diagnosis.overrules)),
        TextList("Same as greedy", np.flatnonzero(~diagnosis.overrules)),
    )


def by_outcome(diagnosis: Diagnosis) -> list[TextList]:
    """The lists that are worth reading: the errors, and all outcomes but plain right."""
    if not diagnosis.has_figures:
        return [overruling(diagnosis)[0]]
    lists = [_counted(diagnosis, ERRORS, is_error(diagnosis.outcomes))]
    for name in (*_ALWAYS_LISTED, *_LISTED_IF_ANY):
        rows = np.flatnonzero(diagnosis.text_outcomes == TextOutcome[name])
        if len(rows) or name in _ALWAYS_LISTED:
            lists.append(TextList(TextOutcome[name].label.capitalize(), rows))
    return lists


def behind_estimate(diagnosis: Diagnosis, name: str) -> TextList:
    """Where "greedy" or "chosen" is not right, or where "best" is better than what is chosen."""
    outcomes = diagnosis.outcomes
    if name == "best":
        gain = outcomes.gain(outcomes.chosen.counts, outcomes.best.counts)
        return _counted(diagnosis, "A better path is there", gain > 0)
    return _counted(diagnosis, f"{name.capitalize()} is not right", ~diagnosis.picks[name].right)


def lost_at(diagnosis: Diagnosis, place: str) -> TextList:
    """`place` is a key of `lost`."""
    number = diagnosis.places[place]
    title = f"Lost in {place}" if number >= 0 else f"Lost: {place}"
    return _counted(diagnosis, title, diagnosis.outcomes.lost_in == number)


def first_wrong_in(diagnosis: Diagnosis, layer: str) -> TextList:
    """`layer` is a key of `first_wrong`."""
    return _counted(diagnosis, f"First wrong in {layer}", diagnosis.first_wrong_runs[layer])


def gained_at(diagnosis: Diagnosis, width: int) -> TextList:
    """The texts that gain if `width` paths are kept, and not the next fewer of `best_at`."""
    outcomes = diagnosis.outcomes
    fewer = max((other for other in outcomes.best_at if other < width), default=None)
    if fewer is None:
        return _counted(diagnosis, "Right at once", outcomes.chosen.right)
    gain = outcomes.gain(outcomes.best_at[fewer], outcomes.best_at[width])
    return _counted(diagnosis, f"Better with {width:,} paths than {fewer:,}", gain > 0)


def changed_by_setting(diagnosis: Diagnosis, setting: Setting) -> TextList:
    """Where a setting does better or worse than the narrowest; for that, where it is right."""
    spending = diagnosis.spending
    assert spending
    if setting == spending.narrowest:
        return _counted(diagnosis, "Right at once", diagnosis.outcomes.greedy.right)
    counts = (spending.replays.settings[x].counts for x in (spending.narrowest, setting))
    return _counted(diagnosis, f"Changed by {setting.name}", diagnosis.outcomes.gain(*counts) != 0)


def wrong_among_surest(diagnosis: Diagnosis, percent: int) -> TextList:
    assert diagnosis.answering
    is_wrong = diagnosis.answering.surest(percent) & ~diagnosis.outcomes.chosen.right
    return _counted(diagnosis, f"Wrong among the surest {percent} %", is_wrong)


def changed_by(diagnosis: Diagnosis, rating: str, counts: Floats) -> TextList:
    """Where a rating, whose choices have these counts, does better or worse than greedy."""
    gain = diagnosis.outcomes.gain(diagnosis.outcomes.greedy.counts, counts)
    return _counted(diagnosis, f"Changed by {rating}", gain != 0)


def won_by(comparison: SystemComparison, side: int) -> TextList:
    """The texts of system A in which A (0) or B (1) is the better."""
    wins = comparison.text_gains * (1 if side else -1) > 0
    return TextList(f"Better in {comparison.names[side]}", np.sort(comparison.positions[0][wins]))
