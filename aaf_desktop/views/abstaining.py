"""When not to answer: as sentences, as a table, and as data."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

from aaf_desktop.basics.result_table import Cell, Table
from aaf_desktop.basics.words import counted
from aaf_desktop.learning.guarantee import CONFIDENCE, fewest_groups
from aaf_desktop.measuring.diagnosis.answering import PERCENTS, Answered, Answering
from aaf_desktop.measuring.diagnosis.figures import Diagnosis
from aaf_desktop.ratings.calibration import Calibration
from aaf_desktop.ratings.decisions import calibration_for

ANSWERING_TITLE = "When should it rather not answer?"
GREEDY_BY_CONFIDENCE = "Greedy, by its own confidence"

_SHOWN_PERCENTS = PERCENTS[1::2]


def _percent(share: float) -> str:
    return f"{100 * share:.1f} %"


def _target(share: float) -> str:
    return f"{100 * share:g} %"


def answering_sentences(diagnosis: Diagnosis, *, is_learning: bool = False) -> Iterator[str]:
    """While it `is_learning`, these are all the texts that the promise rests on."""
    if (answering := diagnosis.answering) is None:
        return
    calibration, answered = answering.calibration, answering.answered
    threshold, accuracy = calibration.whole["threshold"], calibration.accuracy
    if not answering.has_probabilities and not calibration_for(
        diagnosis.chosen_rating, diagnosis.dataset.typical_block
    ):
        yield _other_setting_sentence(calibration)
        return
    if accuracy is None or answered is None:
        if answering.has_probabilities:
            yield tree_sentence(answering)
    elif threshold is None and is_learning:
        yield _why_no_promise(diagnosis, answering, accuracy)
    elif threshold is None:
        yield f"The rating could not promise {_target(accuracy)}, so it answers no text."
    else:
        right = f", and {_percent(answered.accuracy)} of these are right" if answered.share else ""
        opening = "Held out, the rating" if diagnosis.held_out else "The rating"
        yield f"{opening} answers {_percent(answered.share)} of the texts{right}."
        yield (
            f"On texts like those it learnt from, answering from a probability of {threshold:g} on "
            f"guarantees an accuracy of {_target(accuracy)}, with {_target(CONFIDENCE)} confidence."
        )
        silent = sum(fold["threshold"] is None for fold in calibration.folds)
        if silent and diagnosis.held_out:
            yield (
                f"In {silent} of {len(calibration.folds)} folds, the other texts allowed no "
                "promise, which lowers the held-out share."
            )
    if answering.unknown:
        yield (
            f"It gives no probability for {counted(answering.unknown, 'text')} with too few "
            "paths, another setting, other layers, or a score missing."
        )


def adaptive_table(
    calibration: Calibration | None, answered: Mapping[str, Answered]
) -> list[Table]:
    """One, or none if learning replayed nothing."""
    if not (calibration and answered):
        return []
    rows: list[list[Cell]] = []
    for own, (name, (share, right)) in zip(calibration.replayed, answered.items(), strict=True):
        threshold = own.whole["threshold"]
        promise = "no promise" if threshold is None else f"{threshold:g}"
        rows.append([name, promise, 100 * share, 100 * right if share else None])
    columns = ["Setting", "Threshold", "Answered, %", "Right, %"]
    note = "Replayed, and held out."
    promising = (own for own in calibration.replayed if own.whole["threshold"] is not None)
    if any(fold["threshold"] is None for own in promising for fold in own.folds):
        note += " Some folds allowed no promise, which lowers the share."
    return [Table("adaptive", "What does it answer under adaptive?", columns, rows, note, digits=1)]


def _other_setting_sentence(calibration: Calibration) -> str:
    settings = [own.setting for own in calibration.replayed if own.setting]
    if calibration.setting:
        remedy = "Explore as in the runs that it learnt from, or learn on full runs."
    elif not settings:
        remedy = "For adaptive, learn with an accuracy, on full runs."
    elif settings[0].samples:
        samples = " × ".join(map(str, settings[0].samples))
        leads = ", ".join(str(setting.lead) for setting in settings)
        remedy = f"It knows adaptive with {samples} samples, no budget, and the leads {leads}."
    else:
        remedy = "It knows adaptive where this rating steers it, without a budget."
    return f"The rating has no probability for the setting of these runs. {remedy}"


def tree_sentence(answering: Answering) -> str:
    """Whether the alternatives tell more than greedy's confidence alone."""
    chosen, greedy = _percent(answering.chosen_at[50]), _percent(answering.greedy_at[50])
    return f"Of the surest half, {chosen} are right; by greedy and its own confidence, {greedy}."


def _why_no_promise(diagnosis: Diagnosis, answering: Answering, accuracy: float) -> str:
    promise = f"no promise of an accuracy of {_target(accuracy)}"
    highest = max(answering.chosen_at.values())
    if highest < accuracy:
        return (
            f"These texts allow {promise}, so none is answered: even of the surest, only "
            f"{_percent(highest)} are right."
        )
    groups, fewest = diagnosis.grouping.count(diagnosis.counted), fewest_groups(accuracy)
    if diagnosis.group and groups < 2 * fewest:
        return (
            f"Too few groups allow {promise}, so no text is answered: there are {groups:,}, and "
            f"it takes at least {fewest:,} of like size."
        )
    return f"Too few texts allow {promise}, so none is answered. Give more gold, or ask for less."


def answering_table(diagnosis: Diagnosis) -> list[Table]:
    """One, or none without probabilities."""
    answering = diagnosis.answering
    if answering is None or not answering.has_probabilities:
        return []
    curves = {
        f"Chosen by {diagnosis.rating_title(diagnosis.rating)}": answering.chosen_at,
        GREEDY_BY_CONFIDENCE: answering.greedy_at,
    }
    rows: list[list[Cell]] = [
        [name, *(100 * curve[percent] for percent in _SHOWN_PERCENTS)]
        for name, curve in curves.items()
    ]
    columns = ["Right, %, of the surest", *(f"{percent} %" for percent in _SHOWN_PERCENTS)]
    note = f"The probability has a calibration error of {answering.calibration_error:.3f}."
    return [Table("answering", ANSWERING_TITLE, columns, rows, note, digits=1)]


def answering_data(diagnosis: Diagnosis) -> dict[str, Any]:
    if (answering := diagnosis.answering) is None:
        return dict.fromkeys(("answered", "calibration_error", "accuracy_at"))
    calibration, answered = answering.calibration, answering.answered
    promise = {"target": calibration.accuracy, "threshold": calibration.whole["threshold"]}
    curves = {"chosen": answering.chosen_at, "greedy": answering.greedy_at}
    return {
        "answered": answered and answered._asdict() | promise,
        "calibration_error": answering.calibration_error,
        "accuracy_at": {
            name: {str(percent): figure for percent, figure in curve.items()}
            for name, curve in curves.items()
        },
    }
