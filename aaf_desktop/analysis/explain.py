"""Why a path won: how it differs from another, and what each hypothesis leads to."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from aaf_desktop.analysis.paths import rating_text, values_text
from aaf_desktop.model.hypothesis import Hypothesis, HypothesisSet
from aaf_desktop.model.progress import Progress, quiet
from aaf_desktop.model.ragged import Flags, Floats, count_groups
from aaf_desktop.model.run import Entry, Run, RunPath
from aaf_desktop.model.sets import Sets
from aaf_desktop.model.table import Cell, Table

_NOTABLE = 0.05  # a change in how often a value results, as a share of the paths
_SHOWN = 3


@dataclass(frozen=True)
class LayerDifference:
    """What only one of two paths has in a layer, and what the layer adds to each one's rating.

    The paths part in the first layer that differs; what differs below is `downstream` of that.
    """

    layer: str
    mine: str
    theirs: str
    downstream: bool
    my_share: float
    their_share: float

    @property
    def differs(self) -> bool:
        return bool(self.mine or self.theirs)


def difference(mine: RunPath, theirs: RunPath, shares: Sequence[Floats]) -> list[LayerDifference]:
    layers: list[LayerDifference] = []
    results = zip(mine.run.layers, mine.result_sets, theirs.result_sets, strict=True)
    for depth, (layer, my_sets, their_sets) in enumerate(results):
        layers.append(
            LayerDifference(
                layer.title,
                values_text(_without(my_sets, their_sets)),
                values_text(_without(their_sets, my_sets)),
                any(above.differs for above in layers),
                float(shares[depth][mine.number]) if shares else math.nan,
                float(shares[depth][theirs.number]) if shares else math.nan,
            )
        )
    return layers


def verdict_on(layers: Sequence[LayerDifference], mine: float, theirs: float, other: str) -> str:
    """In a sentence or two, how a path compares with the `other`."""
    parting = next((layer for layer in layers if layer.differs), None)
    if parting is None:
        return f"It has the same results as {other}."
    gaps = {layer.layer: layer.my_share - layer.their_share for layer in layers}
    standing = "as well as" if mine == theirs else "above" if mine > theirs else "below"
    text = f"It rates {standing} {other} ({rating_text(mine)} against {rating_text(theirs)})"
    decisive = (max if mine > theirs else min)(gaps, key=gaps.__getitem__)
    if mine != theirs and math.isfinite(gaps[decisive]):
        same = not next(layer.differs for layer in layers if layer.layer == decisive)
        text += f", mostly because of {'the confidences in ' * same}{decisive}"
    return f"{text}. Their choices first differ in {parting.layer}."


def difference_table(layers: Sequence[LayerDifference]) -> Table:
    rows: list[list[Cell]] = [
        [
            f"{x.layer} ({'downstream' if x.downstream else 'the choice'})"
            if x.differs
            else x.layer,
            x.mine or ("nothing more" if x.differs else "the same values"),
            x.theirs or ("nothing more" if x.differs else "the same values"),
            x.my_share,
            x.their_share,
        ]
        for x in layers
    ]
    columns = ["Layer", "Only this path", "Only the other", "Adds here", "Adds there"]
    return Table("difference", "Differences by layer", columns, rows)


def _without(sets: Sequence[HypothesisSet], others: Sequence[HypothesisSet]) -> list[HypothesisSet]:
    shared = {(s.word, s.span, h.value) for s in others for h in s.hypotheses}
    return [
        s._replace(
            hypotheses=tuple(h for h in s.hypotheses if (s.word, s.span, h.value) not in shared)
        )
        for s in sets
    ]


@dataclass(frozen=True)
class Influence:
    """A hypothesis across the whole run: the paths with it in their result, against the others.

    `effects` holds the later values whose frequency changes most, as value, share of the paths
    with the hypothesis, and share of those without. Means leave out paths that end early.
    """

    word: str | None
    value: str
    paths: int
    mean_with: float
    mean_without: float
    effects: list[tuple[str, float, float]]


def influences(entry: Entry, ratings: Floats, *, progress: Progress = quiet) -> list[Influence]:
    """The influence of each hypothesis that an entry offers."""
    run, complete = entry.run, np.isfinite(ratings)
    offered = list(dict.fromkeys((s.word, h.value) for s in entry.sets for h in s.hypotheses))
    later = [_Results(run, depth) for depth in range(entry.depth + 1, len(run.layers))]
    found = []
    for position, (word, value) in enumerate(offered):
        progress("Measuring influence", position, len(offered))
        chosen = run.per_path(entry.depth, "result", partial(_holds, word, value)) > 0
        count, others = int(chosen.sum()), int((~chosen).sum())
        effects = [
            (result, hits / count, (results.total[result] - hits) / others)
            for results in (later if count and others else [])
            for result, hits in results.counts(chosen).items()
        ]
        effects = [effect for effect in effects if abs(effect[1] - effect[2]) >= _NOTABLE]
        effects.sort(key=lambda effect: -abs(effect[1] - effect[2]))
        means = _mean(ratings[chosen & complete]), _mean(ratings[~chosen & complete])
        found.append(Influence(word, value, count, *means, effects[:_SHOWN]))
    return found


def influence_table(entry: Entry, ratings: Floats, *, progress: Progress = quiet) -> Table:
    rows: list[list[Cell]] = [
        [
            values_text([HypothesisSet((Hypothesis(found.value),), word=found.word)]),
            found.paths,
            found.mean_with,
            found.mean_without,
            " · ".join(f"{value} {a:.0%} ({b:.0%})" for value, a, b in found.effects) or None,
        ]
        for found in influences(entry, ratings, progress=progress)
    ]
    note = (
        "With and without: the mean rating of the paths that select it, and of the others. "
        "Leads to: how often a later value results with it, and in brackets without."
    )
    return Table(
        "influence", "Influence", ["Hypothesis", "Paths", "With", "Without", "Leads to"], rows, note
    )


def _mean(values: Floats) -> float:
    return float(values.mean()) if len(values) else math.nan


def _holds(word: str | None, value: str, sets: Sets) -> Flags:
    about_word = np.array([head.word == word for head in sets.heads], bool)[sets.head]
    holding = count_groups(sets.row_offsets, sets.rows_with(value.__eq__))
    return count_groups(sets.set_offsets, about_word & (holding > 0)) > 0


class _Results:
    """How often each value is in the result of one layer."""

    def __init__(self, run: Run, depth: int) -> None:
        self._groups = list(run.path_groups(depth, "result"))
        self.total = self.counts(np.ones(run.path_count, bool))

    def counts(self, paths: Flags) -> Counter[str]:
        counts: Counter[str] = Counter()
        for members, sets, entries in self._groups:
            uses = np.bincount(entries[paths[members]], minlength=len(sets))
            per_label = np.bincount(sets.label, np.repeat(uses, sets.entry_sizes), len(sets.labels))
            values, value_of_label = sets.values
            per_value = np.bincount(value_of_label, per_label, len(values))
            counts.update(dict(zip(values, per_value.astype(int).tolist(), strict=True)))
        return counts
