"""Pairing the templates of a response with those of the key, within one message."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from aaf_desktop.lab.muc.counts import MucCounts, total
from aaf_desktop.lab.muc.judgments import FillJudgments, NearMiss
from aaf_desktop.lab.muc.schema import Schema
from aaf_desktop.lab.muc.slots import SlotScore, SlotScorer, count_rest
from aaf_desktop.lab.muc.templates import Template

PairStatus = Literal["matched", "missing", "spurious"]


@dataclass(frozen=True)
class TemplatePair:
    """A missing template has no `response`, and a spurious one no `key`."""

    message: str
    key: Template | None
    response: Template | None
    slots: Mapping[str, SlotScore]

    @property
    def status(self) -> PairStatus:
        return "spurious" if not self.key else "matched" if self.response else "missing"

    @property
    def counts(self) -> MucCounts:
        return total(score.counts for score in self.slots.values())


@dataclass(frozen=True)
class _PossiblePair:
    """Two templates, and which of the schema's conditions for aligning them they meet."""

    pair: TemplatePair
    meets_all: bool
    meets_any: bool


def align(
    keys: Sequence[Template],
    responses: Sequence[Template],
    schema: Schema,
    judgments: FillJudgments,
) -> tuple[list[TemplatePair], list[NearMiss]]:
    """Take the allowed pairs greedily by recall; ties go to the earlier key, then response.

    An optional key that is left over costs nothing, and so is not among the pairs. The near misses
    are those within the pairs, and those that alone keep two left-over templates apart.
    """
    candidates = {
        (row, column): _compare(key, response, schema, judgments)
        for row, key in enumerate(keys)
        for column, response in enumerate(responses)
    }
    matched: dict[int, TemplatePair] = {}
    unused = dict(enumerate(responses))
    for row, column in sorted(candidates, key=lambda at: -(candidates[at].pair.counts.recall or 0)):
        candidate = candidates[row, column]
        if candidate.meets_all and candidate.meets_any and row not in matched and column in unused:
            matched[row] = candidate.pair
            del unused[column]
    pairs = [
        matched.get(row) or _alone(key.message, key, None, schema)
        for row, key in enumerate(keys)
        if row in matched or not key.optional
    ]
    pairs += [_alone(response.message, None, response, schema) for response in unused.values()]
    near_misses = [miss for p in pairs for score in p.slots.values() for miss in score.near_misses]
    for (row, column), candidate in candidates.items():
        if candidate.meets_all and row not in matched and column in unused:
            near_misses += _wrong_tags(candidate.pair, schema)
    return pairs, near_misses


def _compare(
    key: Template, response: Template, schema: Schema, judgments: FillJudgments
) -> _PossiblePair:
    referees = {slot.name: SlotScorer(schema, slot, key, judgments) for slot in schema.slots}
    scores = {name: referee.score(response.fills[name]) for name, referee in referees.items()}

    def agrees(name: str) -> bool:
        counts = scores[name].counts
        return counts.cor + counts.par > 0 or referees[name].resembles(response.fills[name])

    def is_empty(name: str) -> bool:
        return not key.fills[name] and not response.fills[name]

    return _PossiblePair(
        TemplatePair(key.message, key, response, scores),
        meets_all=all(agrees(name) or is_empty(name) for name in schema.align_all),
        meets_any=any(map(agrees, schema.align_any)) or all(map(is_empty, schema.align_any)),
    )


def _wrong_tags(pair: TemplatePair, schema: Schema) -> Iterator[NearMiss]:
    for slot in schema.slots:
        if slot.kind == "set" and slot.name in schema.align_any:
            yield from pair.slots[slot.name].near_misses


def _alone(
    message: str, key: Template | None, response: Template | None, schema: Schema
) -> TemplatePair:
    scores = {}
    for slot in schema.slots:
        wanted = key.fills[slot.name] if key else ()
        given = len(response.fills[slot.name]) if response else 0
        scores[slot.name] = SlotScore(count_rest(slot, wanted, wanted, given))
    return TemplatePair(message, key, response, scores)
