"""The hypotheses of one entry, gathered by their answers."""

from __future__ import annotations

import math
from dataclasses import dataclass

from aaf_desktop.trees.hypothesis import CUT_OFF, TOKENS
from aaf_desktop.trees.run import Entry
from aaf_desktop.views.tree.branch_order import OfferWithBranch, RatedTree, remembered
from aaf_desktop.views.tree.branches import Offer


@dataclass(frozen=True)
class AnswerGroup:
    """`members` are keyed by their numbers in the entry, from 1. An `answer` of "" is none."""

    answer: str
    members: dict[int, OfferWithBranch]

    @property
    def first(self) -> OfferWithBranch:
        return next(iter(self.members.values()))

    def scores(self, name: str) -> list[float]:
        given = (row.offer.scores.get(name, math.nan) for row in self.members.values())
        return [score for score in given if not math.isnan(score)]


@remembered
def answer_groups(tree: RatedTree, source: Entry) -> list[AnswerGroup]:
    """The most frequent first, and those without an answer last; none for a plain ranked list."""
    if not tree.answer_counts(source):
        return []
    groups: dict[str, AnswerGroup] = {}
    for number, row in enumerate(tree.offers_with_branches(source), 1):
        answer = row.offer.answer
        groups.setdefault(answer, AnswerGroup(answer, {})).members[number] = row
    return sorted(groups.values(), key=lambda group: (not group.answer, -len(group.members)))


def score_names(groups: list[AnswerGroup]) -> list[str]:
    """Those that rate a hypothesis, and do not just say what it spent."""
    names = (
        name for group in groups for row in group.members.values() for name in row.offer.scores
    )
    return [name for name in dict.fromkeys(names) if name not in (TOKENS, CUT_OFF)]


@remembered
def reading_order(tree: RatedTree, source: Entry) -> dict[int, OfferWithBranch]:
    """By number: equal answers together, and a ranked list from its most confident."""
    if groups := answer_groups(tree, source):
        return {number: row for group in groups for number, row in group.members.items()}
    rows = tree.offers_with_branches(source)
    return dict(enumerate(sorted(rows, key=_most_confident_first), 1))


def _most_confident_first(row: OfferWithBranch) -> tuple[int, float]:
    return row.offer.set_number, -(row.offer.strength or 0)


def offer_name(offer: Offer, number: int) -> str:
    """As in "Sample 3"."""
    scale = offer.entry.layer.scale
    if scale == "system" and offer.aside:
        return offer.aside
    return f"{'Sample' if scale == 'sample' else 'Hypothesis'} {number:,}"
