"""Scoring one slot of a response template against the same slot of a key template."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from aaf_desktop.lab.muc.counts import MucCounts
from aaf_desktop.lab.muc.fills import Fill, country
from aaf_desktop.lab.muc.judgments import Credit, FillJudgment, FillJudgments, KeySlot, NearMiss
from aaf_desktop.lab.muc.schema import Schema, Slot
from aaf_desktop.lab.muc.templates import Template

_Rule = Callable[[Fill, Sequence[Fill]], Sequence[Fill]]
"""Picks the key fills that a response fill is credited for."""


@dataclass(frozen=True)
class SlotScore:
    """`near_misses` are the pairs of fills that a person has yet to compare."""

    counts: MucCounts
    near_misses: Sequence[NearMiss] = ()


def count_rest(
    slot: Slot, wanted: Sequence[Fill], keys: Sequence[Fill], responses: int
) -> MucCounts:
    """Count what earned nothing: the `keys` that are left of those `wanted`, and `responses`."""
    required = sum(not key.optional for key in keys)
    unanswered = [key for key in keys if key.optional][max(0, responses - required) :]
    in_play = [key for key in wanted if not any(key is other for other in unanswered)]
    wrong_values = sum(max(0, slot.size - len(key.values)) for key in in_play)
    return MucCounts(
        inc=min(responses, len(keys)),
        spu=max(0, responses - len(keys)),
        mis=max(0, required - responses),
        non=int(not responses and not required and len(keys) == len(wanted) <= 1),
        possible_incorrect=wrong_values if in_play else slot.size,
    )


def comparable(fill: Fill, slot: Slot, schema: Schema) -> tuple[frozenset[str], frozenset[str]]:
    """The values and the tags, in the form in which they are compared."""
    has_modifiers = slot.kind == "string" or (slot.kind == "date" and schema.loose_modifiers)
    values = map(schema.essence, fill.values) if has_modifiers else fill.values
    return frozenset(values), frozenset(map(schema.essence, fill.tags))


@dataclass(frozen=True)
class SlotScorer:
    """Decides what response fills earn in one slot of one key template."""

    schema: Schema
    slot: Slot
    key: Template
    judgments: FillJudgments

    def score(self, responses: Sequence[Fill]) -> SlotScore:
        """Pair the fills one to one, the best kinds of agreement first."""
        wanted = self.key.fills[self.slot.name]
        keys, left = list(wanted), list(responses)

        def grant(rule: _Rule) -> int:
            before = len(keys)
            for response in list(left):
                if taken := rule(response, keys):
                    left.remove(response)
                    for key in taken:
                        keys.remove(key)
            return before - len(keys)

        cor = grant(self._equal)
        icr = grant(partial(self._judged, Credit.FULL))
        cor += grant(partial(self._automatic, Credit.FULL))
        ipa = grant(partial(self._judged, Credit.HALF))
        par = grant(partial(self._automatic, Credit.HALF))
        rest = count_rest(self.slot, wanted, keys, len(left))
        counts = rest._replace(cor=cor + icr, par=par + ipa, icr=icr, ipa=ipa)
        return SlotScore(counts, list(self._near_misses(left, keys)))

    def resembles(self, responses: Sequence[Fill]) -> bool:
        """Whether fills that earn nothing are still close enough to align two templates."""
        keys = self.key.fills[self.slot.name]
        if self.slot.kind == "string":
            return not self._words(responses).isdisjoint(self._words(keys))
        # Inferred from the official alignments: among alternatives, the tag is not looked at.
        return self.slot.kind == "set" and any(
            len(key.values) > 1 and self._same_value(response, key)
            for response in responses
            for key in keys
        )

    def _words(self, fills: Iterable[Fill]) -> set[str]:
        words = {word for fill in fills for value in fill.values for word in value.split()}
        return words.difference(self.schema.modifiers)

    def _same_value(self, one: Fill, other: Fill) -> bool:
        values, others = (comparable(fill, self.slot, self.schema)[0] for fill in (one, other))
        return not values.isdisjoint(others)

    def _same_string(self, some: Iterable[str], others: Iterable[str]) -> bool:
        return not set(map(self.schema.essence, some)).isdisjoint(map(self.schema.essence, others))

    def _same_tag(self, one: Fill, other: Fill) -> bool:
        return not (one.tags or other.tags) or self._same_string(one.tags, other.tags)

    def _same(self, one: Fill, other: Fill) -> bool:
        return self._same_value(one, other) and self._same_tag(one, other)

    def _place(self, slot: str) -> KeySlot:
        return KeySlot(self.key.message, self.key.number, slot)

    def _judgments_of(self, response: Fill) -> list[FillJudgment]:
        recorded = self.judgments.get(self._place(self.slot.name), ())
        return [judgment for judgment in recorded if self._same(response, judgment.response)]

    def _covers(self, judgment: FillJudgment, key: Fill) -> bool:
        return any(self._same(key, judged) for judged in judgment.keys)

    def _equal(self, response: Fill, keys: Sequence[Fill]) -> list[Fill]:
        return [key for key in keys if self._same(response, key)][:1]

    def _judged(self, credit: Credit, response: Fill, keys: Sequence[Fill]) -> list[Fill]:
        for judgment in self._judgments_of(response):
            taken = [key for key in keys if self._covers(judgment, key)]
            if taken and judgment.credit == credit:
                return taken[: len(judgment.keys)]
        return []

    def _automatic(self, credit: Credit, response: Fill, keys: Sequence[Fill]) -> list[Fill]:
        return [key for key in keys if self._credit(response, key) == credit][:1]

    def _credit(self, response: Fill, key: Fill) -> Credit:
        if self._same_value(response, key):
            if not response.tags:
                return Credit.HALF if self.slot.kind == "set" else Credit.NONE
            return self._credit_of_tag(response, key)
        if self.slot.kind == "location":
            close = set(map(country, response.values)) & set(map(country, key.values))
        else:
            broader = self.slot.broader.get(key.values[0], ()) if len(key.values) == 1 else ()
            close = set(response.values) & set(broader)
        return Credit.HALF if close else Credit.NONE

    def _credit_of_tag(self, response: Fill, key: Fill) -> Credit:
        """A judgment on a string carries over to the fills that use it as a tag."""
        credits = (
            judgment.credit
            for slot in self.slot.refers_to
            for judgment in self.judgments.get(self._place(slot), ())
            if self._same_string(response.tags, judgment.response.values)
            and any(self._same_string(key.tags, judged.values) for judged in judgment.keys)
        )
        return max(credits, default=Credit.NONE)

    def _near_misses(self, responses: Sequence[Fill], keys: Sequence[Fill]) -> Iterator[NearMiss]:
        for response in responses:
            judgments = self._judgments_of(response)
            for key in keys:
                settled = any(not each.keys or self._covers(each, key) for each in judgments)
                if not settled and self._is_arguable(response, key):
                    yield NearMiss(self._place(self.slot.name), response, key)

    def _is_arguable(self, response: Fill, key: Fill) -> bool:
        """A wrong value from a set is plainly wrong, and so is a wrong count of something else."""
        if self.slot.kind == "set":
            return self._same_value(response, key)
        if self.slot.kind == "number":
            return (
                self._same_value(response, key)
                or self._same_tag(response, key)
                or bool(self._credit_of_tag(response, key))
            )
        return True
