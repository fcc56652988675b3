"""The errors of a diagnosis in sentences, and as data for programs."""

from __future__ import annotations

from typing import Any

from aaf_desktop.basics.words import counted, listed, shorten, with_arrows
from aaf_desktop.measuring.errors.confusions import Confusion, Confusions
from aaf_desktop.measuring.errors.error_groups import ErrorGroups

CONFUSIONS_TITLE = "What is mistaken for what?"
NOTHING = "(nothing)"

_LEADING_GROUPS = 3
_OF_HYPOTHESES = "wrong or missing hypothesis", "wrong or missing hypotheses"


def confusion_name(confusion: Confusion, width: int = 60) -> str:
    return with_arrows([shorten(side, width) or NOTHING for side in confusion[:2]])


def errors_headline(confusions: Confusions) -> str:
    errors = len(confusions.errors)
    if not errors:
        return "No chosen result is known to be wrong."
    if not confusions.pairs:
        return f"{counted(errors, 'chosen result is', 'chosen results are')} not wholly right."
    _, _, times = first = confusions.pairs[0]
    if confusions.unit == "value":
        if times > 1:
            share = f"{times:,} of the {errors:,} errors"
            return f"{share} are one confusion: {confusion_name(first)}."
        if errors == 1:
            return f"There is one error: {confusion_name(first)}."
        return f"No two of the {errors:,} errors are alike."
    total, texts = sum(confusions.totals.values()), int((confusions.per_run > 0).sum())
    kinds = listed([f"{count:,} {fate}" for fate, count in confusions.totals.items()])
    nouns = ("word error",) if confusions.unit == "word" else _OF_HYPOTHESES
    return f"{counted(total, *nouns)} in {counted(texts, 'text')}: {kinds}."


def errors_detail(confusions: Confusions, groups: ErrorGroups, tagged_errors: int) -> str:
    said, errors = [], len(confusions.errors)
    _, _, times = first = next(iter(confusions.pairs), ("", "", 0))
    if confusions.unit != "value" and times > 1:
        said.append(f"The most frequent is {confusion_name(first)}, {times:,} times.")
    if groups.whole.errors and len(groups.groups) > _LEADING_GROUPS and not groups.column.is_biased:
        worst = sorted(groups.groups, key=lambda group: -group.errors)[:_LEADING_GROUPS]
        wrong, texts = sum(x.errors for x in worst), sum(len(x.rows) for x in worst)
        said.append(
            f"Three groups by {groups.column.name} hold {wrong:,} of the {groups.whole.errors:,} "
            f"errors, in {texts:,} of {counted(len(groups.whole.rows), 'text')}."
        )
    if errors:
        said.append(f"You have tagged {tagged_errors:,} of {counted(errors, 'text')} with errors.")
    return " ".join(said)


def confusions_data(confusions: Confusions) -> dict[str, Any]:
    return {
        "confusions": [
            {"reference": reference, "chosen": chosen, "count": count}
            for reference, chosen, count in confusions.pairs
        ],
        "confusion_totals": None if confusions.unit == "value" else confusions.totals,
    }
