"""A system's triples against gold: the scores, and their breakdown for error analysis."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from aaf_desktop.basics.progress import Progress, quiet
from aaf_desktop.lab.triples.matching import MODES, MatchRule, TripleScore, score, share
from aaf_desktop.lab.triples.triple import TokenIds, Triple

TIME_AND_LOCATION = ("TIME", "LOCATION")


@dataclass(frozen=True)
class RelationScore:
    """`found` counts gold triples of this relation; `correct`, what its system triples took."""

    relation: str
    gold: int
    found: int
    recall: float
    system: int
    correct: int
    precision: float


@dataclass(frozen=True)
class ProfileScore:
    profile: str
    system: int
    matching: int
    precision: float


@dataclass(frozen=True)
class TripleEvaluation:
    """`gold` and `system` hold the triples that were scored, after all filters."""

    gold: Sequence[Triple]
    system: Sequence[Triple]
    out_of_range: int
    scores: Mapping[MatchRule, TripleScore]

    @cached_property
    def _spellings(self) -> dict[str, str]:
        return {t.relation.casefold(): t.relation for t in reversed([*self.gold, *self.system])}

    def _relation(self, triple: Triple) -> str:
        """The relation as it was first spelled."""
        return self._spellings[triple.relation.casefold()]

    @cached_property
    def _distinct(self) -> list[int]:
        """The positions of the system triples that are no copy of an earlier one."""
        first = {t.identity: n for n, t in reversed(list(enumerate(self.system)))}
        return sorted(first.values())

    def relations(self, mode: MatchRule) -> list[RelationScore]:
        scored = self.scores[mode]
        gold = Counter(map(self._relation, self.gold))
        found = Counter(self._relation(self.gold[position]) for position in scored.found)
        takes: dict[str, list[int | None]] = defaultdict(list)
        for position in self._distinct:
            takes[self._relation(self.system[position])].append(scored.taken[position])
        rows = []
        for name in gold.keys() | takes.keys():
            system, correct = len(takes[name]), len(set(takes[name]) - {None})
            recall, precision = share(found[name], gold[name]), share(correct, system)
            rows.append(
                RelationScore(name, gold[name], found[name], recall, system, correct, precision)
            )
        return sorted(rows, key=lambda row: (-row.gold, -row.system, row.relation))

    def profiles(self, mode: MatchRule) -> list[ProfileScore]:
        """Copies count here, since two profiles may each deserve credit for one triple."""
        system = Counter(triple.profile for triple in self.system)
        matching = Counter(triple.profile for triple, _ in self.matched(mode))
        return [
            ProfileScore(name, count, matching[name], matching[name] / count)
            for name, count in system.most_common()
        ]

    def matched(self, mode: MatchRule) -> list[tuple[Triple, Triple]]:
        """Each system triple that matches, with the gold triple it takes."""
        pairs = zip(self.system, self.scores[mode].taken, strict=True)
        return [(triple, self.gold[taken]) for triple, taken in pairs if taken is not None]

    def missed(self, mode: MatchRule) -> list[Triple]:
        found = self.scores[mode].found
        return [triple for position, triple in enumerate(self.gold) if position not in found]

    def confusion(self, *, exact: bool) -> dict[str, Counter[str]]:
        """Per gold relation, the relations of the distinct system triples with matching ids."""
        same, any_relation = (self.scores[MatchRule(exact, flag)].taken for flag in (True, False))
        matrix: dict[str, Counter[str]] = defaultdict(Counter)
        for position in self._distinct:
            taken = any_relation[position] if same[position] is None else same[position]
            if taken is not None:
                matrix[self._relation(self.gold[taken])][self._relation(self.system[position])] += 1
        return dict(sorted(matrix.items()))


def evaluate(
    gold: Iterable[Triple],
    system: Iterable[Triple],
    *,
    token_range: TokenIds = frozenset(),
    ignore_participants: bool = False,
    skip_time_and_location: bool = False,
    progress: Progress = quiet,
) -> TripleEvaluation:
    """The range cuts only the system's triples, and an empty one cuts nothing."""
    skipped = TIME_AND_LOCATION if skip_time_and_location else ()
    gold = [triple for triple in gold if triple.relation not in skipped]
    system = [triple for triple in system if triple.relation not in skipped]
    inside = [triple for triple in system if not token_range or triple.first & token_range]
    scores = {}
    for done, mode in enumerate(MODES):
        progress("Matching triples", done, len(MODES))
        scores[mode] = score(gold, inside, mode, ignore_participants=ignore_participants)
    return TripleEvaluation(gold, inside, len(system) - len(inside), scores)


def mean_lengths(triples: Sequence[Triple]) -> tuple[float, float]:
    """The mean number of tokens in the first and the second list."""
    return (
        share(sum(len(triple.first) for triple in triples), len(triples)),
        share(sum(len(triple.second) for triple in triples), len(triples)),
    )
