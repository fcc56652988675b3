"""What a hypothesis leads to, over all the paths of a run."""

from __future__ import annotations

import math
from collections import Counter
from dataclasses import dataclass
from functools import partial

import numpy as np

from aaf_desktop.basics.progress import Progress, give_way, quiet
from aaf_desktop.basics.ragged import Flags, Floats, count_groups
from aaf_desktop.basics.words import counted, isolated, shorten
from aaf_desktop.trees.run import Run
from aaf_desktop.trees.sets import Sets
from aaf_desktop.views.tree.branches import Offer
from aaf_desktop.views.tree.path_lists import rating_text

_NOTABLE = 0.05  # a change in how often a value results, as a share of the paths
_SHOWN = 3
_ENTRIES_AT_ONCE = 2**15  # NumPy holds up the window meanwhile


@dataclass(frozen=True)
class Influence:
    """A hypothesis across the whole run: the paths with it in their result, against the others.

    `effects` holds the later values whose frequency changes most, as value, share of the paths
    with the hypothesis, and share of those without. Means leave out paths that end early.
    """

    paths: int
    mean_with: float
    mean_without: float
    effects: list[tuple[str, float, float]]

    @property
    def text(self) -> str:
        if not self.paths:
            return "No path takes it."
        text = f"It is in {counted(self.paths, 'path')}"
        if math.isfinite(self.mean_with - self.mean_without):
            means = rating_text(self.mean_with), rating_text(self.mean_without)
            text += f", rated {means[0]} on average; the others {means[1]}"
        effects = "; ".join(
            f"“{isolated(shorten(value, 40))}” follows in {share:.0%} ({without:.0%} without it)"
            for value, share, without in self.effects
        )
        return f"{text}. {effects}." if effects else f"{text}."


def influence(offer: Offer, ratings: Floats, *, progress: Progress = quiet) -> Influence:
    run, depth, complete = offer.entry.run, offer.entry.depth, np.isfinite(ratings)
    holds = partial(_holds, offer.within.word, offer.hypothesis.value)
    chosen = run.per_path(depth, holds) > 0
    count, others = int(chosen.sum()), int((~chosen).sum())
    effects = []
    for later in range(depth + 1, len(run.layers)) if count and others else ():
        progress("Measuring influence")
        results = _LayerResults(run, later)
        for value, hits in results.counts(chosen).items():
            effects.append((value, hits / count, (results.total[value] - hits) / others))
    effects = [effect for effect in effects if abs(effect[1] - effect[2]) >= _NOTABLE]
    effects.sort(key=lambda effect: -abs(effect[1] - effect[2]))
    means = _mean(ratings[chosen & complete]), _mean(ratings[~chosen & complete])
    return Influence(count, *means, effects[:_SHOWN])


def _mean(values: Floats) -> float:
    return float(values.mean()) if len(values) else math.nan


def _holds(word: str | None, value: str, sets: Sets) -> Flags:
    about_word = np.array([head.word == word for head in sets.heads], bool)[sets.head]
    holding = count_groups(sets.row_offsets, sets.rows_with(value.__eq__))
    return count_groups(sets.set_offsets, about_word & (holding > 0)) > 0


class _LayerResults:
    """How often each value is in the result of one layer."""

    def __init__(self, run: Run, depth: int) -> None:
        self._groups = list(run.path_holdings(depth))
        self.total = self.counts(np.ones(run.path_count, bool))

    def counts(self, paths: Flags) -> Counter[str]:
        counts: Counter[str] = Counter()
        for members, sets, entries in self._groups:
            uses = np.bincount(entries[paths[members]], minlength=len(sets))
            per_label = np.zeros(len(sets.labels))
            for start in range(0, len(sets), _ENTRIES_AT_ONCE):
                give_way()
                cuts = sets.entry_offsets[start : start + _ENTRIES_AT_ONCE + 1]
                weights = np.repeat(uses[start : start + _ENTRIES_AT_ONCE], np.diff(cuts))
                per_label += np.bincount(sets.label[cuts[0] : cuts[-1]], weights, len(per_label))
            values, value_of_label = sets.values
            per_value = np.bincount(value_of_label, per_label, len(values))
            counts.update(dict(zip(values, per_value.astype(int).tolist(), strict=True)))
        return counts
