"""The four ways in which triples match, and the counts behind precision and recall."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from aaf_desktop.lab.triples.triple import TokenIds, Triple

PARTICIPANT = "participant"
ROLES = (
    *("patient", "done-by", "destination-of", "use-of"),
    *("instrument", "source-of", "product-of", "path-of"),
)
"""The relations that the vaguer `participant` can stand for."""

_NO_TOKENS = frozenset([""])  # lets two empty lists share a token


class MatchRule(NamedTuple):
    exact: bool
    relations: bool

    @property
    def name(self) -> str:
        return f"{'exact' if self.exact else 'partial'}_{'rel' if self.relations else 'norel'}"

    @property
    def title(self) -> str:
        ids = "Exact" if self.exact else "Partial"
        return f"{ids} ids, {'same' if self.relations else 'any'} relation"


MODES = tuple(MatchRule(exact, relations) for exact in (True, False) for relations in (True, False))


class TripleIndex:
    """Finds the earliest added triple that matches, without looking at unrelated ones."""

    def __init__(self, mode: MatchRule, triples: Iterable[Triple] = ()) -> None:
        self._mode = mode
        self._exact: dict[Hashable, int] = {}
        self._by_first_token: dict[Hashable, list[tuple[int, TokenIds]]] = defaultdict(list)
        for position, triple in enumerate(triples):
            self.add(position, triple)

    def _relation(self, triple: Triple) -> str:
        return triple.relation.casefold() if self._mode.relations else ""

    def add(self, position: int, triple: Triple) -> None:
        relation = self._relation(triple)
        self._exact.setdefault((triple.first, relation, triple.second), position)
        if not self._mode.exact:
            for token in triple.first or _NO_TOKENS:
                self._by_first_token[token, relation].append(
                    (position, triple.second or _NO_TOKENS)
                )

    def find(self, triple: Triple, also: Iterable[str] = ()) -> int | None:
        """The relations in `also` match too, but only with exactly the same ids."""
        relation = self._relation(triple)
        keys = [(triple.first, name, triple.second) for name in (relation, *also)]
        found = [self._exact[key] for key in keys if key in self._exact]
        if not self._mode.exact:
            disjoint = (triple.second or _NO_TOKENS).isdisjoint
            for token in triple.first or _NO_TOKENS:
                for position, second in self._by_first_token.get((token, relation), ()):
                    if not disjoint(second):
                        found.append(position)
                        break
        return min(found, default=None)


@dataclass(frozen=True)
class TripleScore:
    """`taken` holds, for each system triple, the position of the first gold triple it matches."""

    gold: int
    system_unique: int
    taken: Sequence[int | None]

    @cached_property
    def found(self) -> set[int]:
        """Copies of a gold triple count once, because only the first of them is ever taken."""
        return {position for position in self.taken if position is not None}

    @property
    def correct(self) -> int:
        return len(self.found)

    @property
    def precision(self) -> float:
        return share(self.correct, self.system_unique)

    @property
    def recall(self) -> float:
        return share(self.correct, self.gold)

    @property
    def f1(self) -> float:
        return share(2 * self.correct, self.system_unique + self.gold)


def share(part: int, whole: int) -> float:
    return part / whole if whole else math.nan


def score(
    gold: Sequence[Triple],
    system: Sequence[Triple],
    mode: MatchRule,
    *,
    ignore_participants: bool = False,
) -> TripleScore:
    """With `ignore_participants`, a system `participant` also matches any of gold's `ROLES`."""
    answers, kept = TripleIndex(mode, gold), TripleIndex(mode)
    unique, taken = 0, []
    for triple in system:
        relation = triple.relation.casefold()
        if kept.find(triple, [PARTICIPANT] if relation in ROLES else ()) is None:
            kept.add(unique, triple)
            unique += 1
        vague = ignore_participants and relation == PARTICIPANT
        taken.append(answers.find(triple, ROLES if vague else ()))
    return TripleScore(len(gold), unique, taken)
