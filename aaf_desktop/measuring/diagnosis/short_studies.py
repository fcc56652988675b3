"""What gold from a short study can measure: each rating's gain in precision over greedy.

A hypothesis that nobody was asked about is in both of the compared results, which are then of one
size (see `differences`). So counting it as wrong in both leaves their difference exact.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from aaf_desktop.basics.errors import AafError
from aaf_desktop.basics.progress import Progress, quiet
from aaf_desktop.basics.ragged import Flags, Ints
from aaf_desktop.basics.result_table import Cell, Precise, Table
from aaf_desktop.basics.words import counted, listed
from aaf_desktop.measuring.diagnosis.differences import (
    LayerResult,
    deciding,
    final_result,
    path_result,
)
from aaf_desktop.measuring.measure import measure
from aaf_desktop.measuring.outcomes import Outcomes
from aaf_desktop.measuring.statistics.comparison import Comparison, compare_means
from aaf_desktop.measuring.statistics.grouping import find_grouping
from aaf_desktop.measuring.variants import by_strategy, pipelines_in
from aaf_desktop.metrics.criterion import Criterion
from aaf_desktop.metrics.metric_catalog import SURE_PRECISION
from aaf_desktop.ratings.held_out import seen_runs
from aaf_desktop.ratings.rating import Rating
from aaf_desktop.ratings.rating_catalog import default_rating, ratings_for
from aaf_desktop.trees.dataset import Dataset
from aaf_desktop.trees.gold.coverage import GoldCoverage
from aaf_desktop.trees.gold.judgments import verdict_of
from aaf_desktop.trees.run import Run

GAIN_CRITERION = Criterion(metric=SURE_PRECISION, mapping="lenient")

_MOST_UNJUDGED = 0.1  # of the deciding hypotheses; skips and ties leave a few


@dataclass(frozen=True)
class Gain:
    """`comparison` is None where too many of the `deciding` hypotheses are `unjudged`.

    A comparison has no `before` and `after`. The `withheld_texts` are not among the `texts`, since
    the rating learnt from them and has no folds. If no other is left, there is no comparison.
    """

    strategy: str
    rating: str
    layer: str
    comparison: Comparison | None
    texts: int
    deciding: int
    unjudged: int
    withheld_texts: int

    def data(self) -> dict[str, Any]:
        names = ("strategy", "rating", "layer", "texts", "deciding", "unjudged", "withheld_texts")
        gain = self.comparison.gain() if self.comparison else None
        return {name: getattr(self, name) for name in names} | {"gain": gain}


@dataclass(frozen=True, repr=False)
class Gains:
    """All that gold of limited `coverage` says. `uncovered` names ratings that it cannot judge."""

    coverage: GoldCoverage
    gains: Sequence[Gain]
    uncovered: Sequence[str]

    @property
    def withheld(self) -> str:
        sentences = [self.coverage.sentence]
        if self.uncovered:
            sentences.append(
                f"The study did not compare {listed(self.uncovered)}, so that gain is withheld; "
                f"it compared {listed(self.coverage.ratings)}."
            )
        left_out = {x.rating: x.withheld_texts for x in self.gains if x.withheld_texts}
        sentences += [
            f'Left out {counted(texts, "text")} that "{name}" learnt from, since its older file '
            "has no held-out weights. Learn it again to measure it there."
            for name, texts in left_out.items()
        ]
        if any(gain.comparison is None and gain.texts for gain in self.gains):
            sentences.append(
                f"A gain is withheld where over {_MOST_UNJUDGED:.0%} of the hypotheses that decide "
                "it have no class, as when results are missing or the runs are others."
            )
        return " ".join(sentences)

    def in_layer(self, layer: str) -> Gains:
        return replace(self, gains=[gain for gain in self.gains if gain.layer == layer])

    def of(self, rating: str, layer: str) -> Comparison:
        """It has no figures if that gain is withheld."""
        matching = (x for x in self.gains if (x.rating, x.layer) == (rating, layer))
        gain = next(matching, None)
        return gain.comparison or Comparison(texts=gain.texts) if gain else Comparison()

    def sentences(self, rating: str | None = None) -> list[str]:
        """About the first strategy under one rating, by default the first, in each layer."""
        gains = [gain for gain in self.gains if gain.rating == rating] or self.gains
        return [
            f"In {gain.layer}, {gain.rating} changes precision by {100 * change.change:+.1f} "
            f"points against greedy (95 %: {100 * change.low:+.1f} to {100 * change.high:+.1f}): "
            f"better in {change.better:,} of {counted(change.texts, 'text')}, worse in "
            f"{change.worse:,}."
            for gain in gains
            if (change := gain.comparison)
            and (gain.strategy, gain.rating) == (gains[0].strategy, gains[0].rating)
        ] or ["This gold does not tell what the rating gains."]

    def table(self, *, as_fractions: bool = False) -> Table:
        rows: list[list[Cell]] = []
        for gain in self.gains:
            figures: list[Cell] = [None] * 6
            if change := gain.comparison:
                points = (
                    (1 if as_fractions else 100) * x
                    for x in (change.change, change.low, change.high)
                )
                figures = [*points, Precise(change.p), change.better, change.worse]
            rows.append(
                [gain.strategy, gain.rating, gain.layer, gain.texts, *figures, gain.unjudged]
            )
        columns = ["Strategy", "Rating", "Layer", "Texts", "Change", "95 % from", "95 % to", "p"]
        note = (
            "Undefined precision counts as 0, and the RATHER classes count in full. Unjudged are "
            "the deciding hypotheses without a class, which count as wrong."
        )
        title = "Gain in precision over greedy" + ("" if as_fractions else ", in points")
        return Table(
            "gains", title, [*columns, "Better", "Worse", "Unjudged"], rows, note, digits=1
        )

    def data(self) -> dict[str, Any]:
        return {
            "coverage": {"asked": self.coverage.asked, "ratings": self.coverage.ratings},
            "mapping": "lenient",
            "gains": [gain.data() for gain in self.gains],
            "uncovered": list(self.uncovered),
            "withheld": self.withheld,
        }

    def __str__(self) -> str:
        table = str(self.table()) if self.gains else ""
        return "\n\n".join(filter(None, ["\n".join(self.sentences()), table, self.withheld]))

    __repr__ = __str__


def measure_gains(
    dataset: Dataset,
    coverage: GoldCoverage,
    ratings: Sequence[Rating] = (),
    *,
    group: str | None = None,
    seed: int = 0,
    progress: Progress = quiet,
) -> Gains:
    """For each strategy and layer. By default, of the ratings that the study compared."""
    gains, uncovered = list[Gain](), list[str]()
    for pipeline in pipelines_in(dataset):
        for strategy, runs in by_strategy(pipeline).items():
            keys = (key for block in runs.blocks for key in block.keys)
            studied = [position for position, key in enumerate(keys) if coverage.has_text(key)]
            if runs.blocks[0].is_baseline or not studied:
                continue
            runs = runs.take(studied)
            wanted = [x for x in ratings if x.fits(runs.typical_block)] or _compared(runs, coverage)
            uncovered += [x.name for x in wanted if not coverage.has_rating(x.name)]
            if covered := [rating for rating in wanted if coverage.has_rating(rating.name)]:
                groups = find_grouping(runs, group).numbers
                gains += _gains_of(strategy, runs, covered, groups, seed, progress)
    if not gains and not uncovered:
        cause = "none of these runs is an explored run of the study's texts"
        raise AafError(cause, remedy="Give the runs that the study was made from.")
    return Gains(coverage, gains, list(dict.fromkeys(uncovered)))


def _compared(runs: Dataset, coverage: GoldCoverage) -> list[Rating]:
    """A rating from a file has to be given again."""
    suited = {rating.name: rating for rating in ratings_for(runs.typical_block)}
    named = [suited[name] for name in coverage.ratings if name in suited]
    return named or [default_rating(runs.typical_block)]


def _gains_of(
    strategy: str,
    runs: Dataset,
    ratings: Sequence[Rating],
    groups: Ints,
    seed: int,
    progress: Progress,
) -> Iterator[Gain]:
    depths = [*range(len(runs.layers)), *([None] if runs.is_search else [])]
    criteria = [replace(GAIN_CRITERION, depth=depth) for depth in depths]
    by_layer = [measure(runs, criterion, ratings, progress=progress) for criterion in criteria]
    for rating in ratings:
        kept = ~np.concatenate([seen_runs(rating, block).withheld for block in runs.blocks])
        tallies = _count_deciding(by_layer, rating.name, kept).tolist()
        for outcomes, (needed, unjudged) in zip(by_layer, tallies, strict=True):
            # Only the differences are known, so the interval must not rest on the levels.
            changes = outcomes.gain(outcomes.greedy.counts, outcomes.rated[rating.name].counts)
            comparison = None
            if kept.any() and unjudged <= _MOST_UNJUDGED * needed:
                worse, better = np.maximum(-changes[kept], 0), np.maximum(changes[kept], 0)
                comparison = compare_means(worse, better, seed, groups[kept])
                comparison = comparison._replace(before=math.nan, after=math.nan)
            yield Gain(
                strategy=strategy,
                rating=rating.name,
                layer=outcomes.criterion.layer_name(runs),
                comparison=comparison,
                texts=int(kept.sum()),
                deciding=needed,
                unjudged=unjudged,
                withheld_texts=int((~kept).sum()),
            )


def _count_deciding(by_layer: Sequence[Outcomes], rating: str, kept: Flags) -> Ints:
    """By layer, how many hypotheses decide between greedy and the rating, and how many of them
    have no class."""
    runs, tallies = by_layer[0].dataset, np.zeros((len(by_layer), 2), np.int64)
    unexplored = {key: (x, n) for x in runs.unexplored for n, key in enumerate(x.keys)}
    keys = (key for block in runs.blocks for key in block.keys)
    for row, (run, key) in enumerate(zip(runs, keys, strict=True)):
        if not kept[row]:
            continue
        verdicts = runs.judgments.of(key)
        plain = unexplored[key][0].run(unexplored[key][1]) if key in unexplored else None
        for tally, outcomes in zip(tallies, by_layer, strict=True):
            depth, greedy = outcomes.criterion.depth, 0 if plain else outcomes.greedy.path[row]
            chosen = _result(run, outcomes.rated[rating].path[row], depth)
            needed = deciding([_result(plain or run, greedy, depth), chosen])
            # Nobody is asked about a sample without an answer.
            needed = {x for x in needed if x.value or not run.tree.takes_answers[x.layer]}
            tally += len(needed), sum(verdict_of(verdicts, about) is None for about in needed)
    return tallies


def _result(run: Run, path: int, depth: int | None) -> LayerResult:
    """A tree that ends early has nothing in the later layers."""
    if depth is None:
        return final_result(run, path)
    results = path_result(run, path)
    return results[depth] if depth < len(results) else frozenset()
