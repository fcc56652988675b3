"""How well participants agree: Krippendorff's alpha and Cohen's kappa, layer by layer."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np

from aaf_desktop.basics.result_table import Table
from aaf_desktop.study.material import HypothesisKey
from aaf_desktop.study.merging.participants import GatheredAnswers, VotedLabel
from aaf_desktop.trees.gold.judgments import Verdict
from aaf_desktop.trees.text_ids import TextKey

MOST_LISTED = 12
"""With more participants than this, tables summarise them and list no pairs."""


@dataclass(frozen=True)
class Coefficient:
    """`overlap` counts the hypotheses that the value rests on; `undefined` says why it is None."""

    value: float | None
    overlap: int
    undefined: str | None = None


def krippendorffs_alpha(items: Collection[Collection[VotedLabel]]) -> Coefficient:
    """Each item holds its votes. The four classes are ordered, and other labels nominal."""
    pairable = [votes for votes in items if len(votes) >= 2]
    if not pairable:
        return Coefficient(None, 0, "no hypothesis has two answers")
    labels = sorted({vote for votes in pairable for vote in votes})
    if len(labels) < 2:
        return Coefficient(None, len(pairable), "all answers are of one class")
    column = {label: number for number, label in enumerate(labels)}
    counts = np.zeros((len(pairable), len(labels)), np.int32)
    for row, votes in zip(counts, pairable, strict=True):
        for vote in votes:
            row[column[vote]] += 1
    totals = counts.sum(axis=0, dtype=float)
    if isinstance(labels[0], Verdict):
        middles = np.cumsum(totals) - totals / 2
        distance = np.subtract.outer(middles, middles) ** 2
    else:
        distance = 1 - np.eye(len(labels))
    coincidences = (counts / (counts.sum(axis=1, keepdims=True) - 1)).T @ counts
    by_chance = np.outer(totals, totals) / (totals.sum() - 1)
    alpha = 1 - (coincidences * distance).sum() / (by_chance * distance).sum()
    return Coefficient(float(alpha), len(pairable))


def cohens_kappa(pairs: Collection[tuple[Hashable, Hashable]]) -> Coefficient:
    """Each pair holds the two labels of one item."""
    overlap = len(pairs)
    if not overlap:
        return Coefficient(None, 0, "no hypothesis was answered by both")
    first, second = (Counter(labels) for labels in zip(*pairs, strict=True))
    chance = sum(count * second[label] for label, count in first.items())
    if chance == overlap**2:
        return Coefficient(None, overlap, "all answers are of one class")
    agreed = sum(one == other for one, other in pairs)
    return Coefficient((agreed * overlap - chance) / (overlap**2 - chance), overlap)


@dataclass(frozen=True)
class PairAgreement:
    first: str
    second: str
    kappa: Coefficient


@dataclass(frozen=True)
class LayerAgreement:
    """`votes` goes by hypothesis, and then by the participant's position."""

    gathered: GatheredAnswers
    layer: int
    name: str
    votes: Mapping[HypothesisKey, Mapping[int, VotedLabel]]

    @cached_property
    def alpha(self) -> Coefficient:
        return krippendorffs_alpha([given.values() for given in self.votes.values()])

    def pairs(self) -> list[PairAgreement]:
        """All but those who were given no text in common."""
        people = self.gathered.participants
        readers: dict[TextKey, dict[int, None]] = defaultdict(dict)
        for number, person in enumerate(people):
            for text, _ in person.replies:
                readers[text][number] = None
        met = sorted({pair for own in readers.values() for pair in combinations(own, 2)})
        labels: dict[tuple[int, int], list[tuple[VotedLabel, VotedLabel]]] = {
            pair: [] for pair in met
        }
        for given in self.votes.values():
            for a, b in combinations(given, 2):
                labels[a, b].append((given[a], given[b]))
        return [
            PairAgreement(people[a].name, people[b].name, cohens_kappa(own))
            for (a, b), own in labels.items()
        ]


def agreement_of(gathered: GatheredAnswers) -> list[LayerAgreement]:
    layers: dict[tuple[int, str], dict[HypothesisKey, dict[int, VotedLabel]]] = defaultdict(dict)
    for number, person in enumerate(gathered.participants):
        votes = person.votes
        for key in person.replies:
            given = layers[key[1].layer, gathered.layer_name(key)].setdefault(key, {})
            if key in votes:
                given[number] = votes[key]
    return [LayerAgreement(gathered, *layer, layers[layer]) for layer in sorted(layers)]


def agreement_tables(
    gathered: GatheredAnswers, layers: Sequence[LayerAgreement]
) -> tuple[Table, Table]:
    def cells(figure: Coefficient) -> tuple[float | None, int, str]:
        remark = f"undefined: {figure.undefined}" if figure.undefined else ""
        return figure.value, figure.overlap, remark

    scale = "nominal labels" if gathered.is_nominal else "the ordered four classes"
    things = "Items" if gathered.bare_items else "Hypotheses"
    alpha = Table(
        "agreement",
        "Agreement per layer",
        ["Layer", things, "Alpha", "Overlap", "Remark"],
        [(layer.name, len(layer.votes), *cells(layer.alpha)) for layer in layers],
        f"Krippendorff's alpha on {scale}: 1 is full agreement, and 0 is chance. Overlap counts "
        f"the {things.lower()} with two or more answers. A missing answer is left out.",
    )
    listed = layers if len(gathered.participants) <= MOST_LISTED else ()
    kappa = Table(
        "agreement-pairs",
        "Agreement per pair of participants",
        ["Layer", "Participant", "With", "Kappa", "Overlap", "Remark"],
        [
            (x.name, pair.first, pair.second, *cells(pair.kappa))
            for x in listed
            for pair in x.pairs()
        ],
        "Cohen's kappa, unweighted, over the hypotheses that both answered.",
    )
    return alpha, kappa
