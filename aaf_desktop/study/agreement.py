"""How well participants agree: Krippendorff's alpha and Cohen's kappa, layer by layer."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from aaf_desktop.model.judgments import Verdict
from aaf_desktop.model.ragged import Ints
from aaf_desktop.model.table import Table
from aaf_desktop.study.material import HypothesisKey
from aaf_desktop.study.panel import Panel

MISSING = -1
_RANKS = {verdict: rank for rank, verdict in enumerate(sorted(Verdict))}
_CLASSES = len(_RANKS)


@dataclass(frozen=True)
class Coefficient:
    """`overlap` counts the hypotheses that the value rests on; `undefined` says why it is None."""

    value: float | None
    overlap: int
    undefined: str | None = None


def ordinal_alpha(ranks: Ints) -> Coefficient:
    """`ranks` has a row per participant and a column per hypothesis."""
    counts = np.stack([(ranks == rank).sum(axis=0) for rank in range(_CLASSES)], axis=1)
    counts = counts[counts.sum(axis=1) >= 2]
    if not len(counts):
        return Coefficient(None, 0, "no hypothesis has two answers")
    totals = counts.sum(axis=0)
    if np.count_nonzero(totals) < 2:
        return Coefficient(None, len(counts), "all answers are of one class")
    middles = np.cumsum(totals) - totals / 2
    distance = np.subtract.outer(middles, middles) ** 2
    coincidences = (counts / (counts.sum(axis=1, keepdims=True) - 1)).T @ counts
    by_chance = np.outer(totals, totals) / (totals.sum() - 1)
    alpha = 1 - (coincidences * distance).sum() / (by_chance * distance).sum()
    return Coefficient(float(alpha), len(counts))


def cohens_kappa(first: Ints, second: Ints) -> Coefficient:
    both = (first != MISSING) & (second != MISSING)
    first, second, overlap = first[both], second[both], int(both.sum())
    if not overlap:
        return Coefficient(None, 0, "no hypothesis was answered by both")
    chance = int(np.bincount(first, minlength=_CLASSES) @ np.bincount(second, minlength=_CLASSES))
    if chance == overlap**2:
        return Coefficient(None, overlap, "all answers are of one class")
    return Coefficient(
        (int((first == second).sum()) * overlap - chance) / (overlap**2 - chance), overlap
    )


@dataclass(frozen=True)
class PairAgreement:
    first: str
    second: str
    kappa: Coefficient


@dataclass(frozen=True)
class LayerAgreement:
    """`pairs` leaves out those who were given no text in common."""

    layer: int
    name: str
    hypotheses: int
    alpha: Coefficient
    pairs: Sequence[PairAgreement]


def agreement_of(panel: Panel) -> list[LayerAgreement]:
    people = panel.participants
    layers: dict[tuple[int, str], dict[HypothesisKey, int]] = {}
    for person in people:
        for key in person.replies:
            columns = layers.setdefault((key[1].layer, panel.layer_name(key)), {})
            columns.setdefault(key, len(columns))
    verdicts = [person.verdicts for person in people]
    texts = [{text for text, _ in person.replies} for person in people]
    met = [(a, b) for a, b in combinations(range(len(people)), 2) if texts[a] & texts[b]]
    found = []
    for (depth, name), columns in sorted(layers.items()):
        ranks = np.array(
            [[_RANKS[own[key]] if key in own else MISSING for key in columns] for own in verdicts]
        )
        pairs = [
            PairAgreement(people[a].name, people[b].name, cohens_kappa(ranks[a], ranks[b]))
            for a, b in met
        ]
        found.append(LayerAgreement(depth, name, len(columns), ordinal_alpha(ranks), pairs))
    return found


def agreement_tables(layers: Sequence[LayerAgreement]) -> tuple[Table, Table]:
    def cells(figure: Coefficient) -> tuple[float | None, int, str]:
        remark = f"undefined: {figure.undefined}" if figure.undefined else ""
        return figure.value, figure.overlap, remark

    alpha = Table(
        "agreement",
        "Agreement per layer",
        ["Layer", "Hypotheses", "Alpha", "Overlap", "Remark"],
        [(layer.name, layer.hypotheses, *cells(layer.alpha)) for layer in layers],
        "Krippendorff's alpha on the ordered four classes: 1 is full agreement, and 0 is chance. "
        "Overlap counts the hypotheses with two or more answers. A missing answer is left out.",
    )
    kappa = Table(
        "agreement-pairs",
        "Agreement per pair of participants",
        ["Layer", "Participant", "With", "Kappa", "Overlap", "Remark"],
        [(x.name, pair.first, pair.second, *cells(pair.kappa)) for x in layers for pair in x.pairs],
        "Cohen's kappa, unweighted, over the hypotheses that both answered.",
    )
    return alpha, kappa
