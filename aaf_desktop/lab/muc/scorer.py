"""Scoring a whole response file: the rows of the official report."""

from __future__ import annotations

import logging
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from aaf_desktop.basics.errors import AafError
from aaf_desktop.basics.progress import Progress, quiet
from aaf_desktop.basics.words import counted
from aaf_desktop.lab.muc.alignment import PairStatus, TemplatePair, align
from aaf_desktop.lab.muc.counts import MucCounts, total
from aaf_desktop.lab.muc.judgments import FillJudgments, NearMiss
from aaf_desktop.lab.muc.schema import TEMPLATE_ROW, Schema, Slot
from aaf_desktop.lab.muc.templates import TemplateFile

_BASES: dict[str, tuple[PairStatus, ...]] = {
    "MATCHED ONLY": ("matched",),
    "MATCHED/MISSING": ("matched", "missing"),
    "MATCHED/SPURIOUS": ("matched", "spurious"),
    "ALL TEMPLATES": ("matched", "missing", "spurious"),
}


@dataclass(frozen=True)
class Scorecard:
    """`rows` are in the order of the report."""

    response: TemplateFile
    rows: Mapping[str, MucCounts]
    pairs: Sequence[TemplatePair]
    near_misses: Sequence[NearMiss]


def official_row(schema: Schema) -> str:
    """The summary row by which systems were ranked, and on whose basis the slots are counted."""
    return "MATCHED/MISSING" if schema.report == "muc3" else "ALL TEMPLATES"


def score(
    key: TemplateFile,
    response: TemplateFile,
    schema: Schema,
    judgments: FillJudgments,
    progress: Progress = quiet,
) -> Scorecard:
    _check_messages(key, response)
    pairs: list[TemplatePair] = []
    near_misses: list[NearMiss] = []
    rightly_empty = 0
    for done, (message, keys) in enumerate(key.messages.items()):
        progress(f"Scoring {response.path.name}", done, len(key.messages))
        found, missed = align(keys, response.messages.get(message, ()), schema, judgments)
        pairs += found
        near_misses += missed
        rightly_empty += not found
    return Scorecard(response, _rows(pairs, rightly_empty, schema), pairs, near_misses)


def _check_messages(key: TemplateFile, response: TemplateFile) -> None:
    unknown = [message for message in response.messages if message not in key.messages]
    if len(unknown) == len(response.messages):
        cause = f'none of its messages, such as "{unknown[0]}", is in the key {key.path.name}'
        raise AafError(cause, file=response.path, remedy="Give the key of the same test set.")
    if unknown:
        logging.getLogger(__name__).warning(
            '%s: the key lacks %s, such as "%s". They are not scored.',
            *(response.path, counted(len(unknown), "message"), unknown[0]),
        )


def _rows(
    pairs: Sequence[TemplatePair], rightly_empty: int, schema: Schema
) -> dict[str, MucCounts]:
    def summed(slots: Sequence[Slot], basis: Collection[PairStatus]) -> MucCounts:
        chosen = [pair for pair in pairs if pair.status in basis]
        counts = total(pair.slots[slot.name].counts for slot in slots for pair in chosen)
        has_fallout = all(slot.size for slot in slots)
        return counts if has_fallout else counts._replace(possible_incorrect=0)

    def of_kind(kind: str) -> MucCounts:
        return summed([s for s in schema.slots if s.kind == kind], _BASES["MATCHED/MISSING"])

    statuses = [pair.status for pair in pairs]
    templates = MucCounts(
        cor=statuses.count("matched"),
        spu=statuses.count("spurious"),
        mis=statuses.count("missing"),
        non=rightly_empty,
    )
    official = _BASES[official_row(schema)]
    rows = {TEMPLATE_ROW: templates} | {s.name: summed([s], official) for s in schema.slots}
    for group in dict.fromkeys(slot.group for slot in schema.slots if slot.group):
        rows[group] = summed([slot for slot in schema.slots if slot.group == group], official)
    is_muc3 = schema.report == "muc3"
    for name, basis in _BASES.items():
        if not is_muc3:
            rows[name] = summed(schema.slots, basis)
        elif name != "MATCHED/SPURIOUS":
            rows[name] = total([templates, summed(schema.slots, basis)])._replace(
                possible_incorrect=0
            )
    rows["SET FILLS ONLY"] = of_kind("set")
    if not is_muc3:
        rows["STRING FILLS ONLY"] = of_kind("string")
    return rows
