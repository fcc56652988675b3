"""What gold from a short study can measure: each rating's gain in precision over greedy.

A hypothesis that nobody was asked about is in both of the compared results, which are then of one
size (see `differences`). So counting it as wrong in both leaves their difference exact.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from aaf_desktop.analysis.comparison import Comparison, compare_means
from aaf_desktop.analysis.differences import (
    LayerResult,
    compared_paths,
    deciding,
    distinct_results,
    final_result,
    is_search_tree,
    path_result,
)
from aaf_desktop.analysis.rating_catalog import default_rating, fits
from aaf_desktop.analysis.ratings import Rating
from aaf_desktop.analysis.scores import unjudged
from aaf_desktop.analysis.variants import strategy_name
from aaf_desktop.model.coverage import GoldCoverage
from aaf_desktop.model.dataset import Block, Dataset
from aaf_desktop.model.errors import AafError
from aaf_desktop.model.judgments import Verdicts, verdict_of
from aaf_desktop.model.progress import Progress, quiet
from aaf_desktop.model.run import Run
from aaf_desktop.model.table import Cell, Table
from aaf_desktop.model.words import counted, listed

LAST_STEP = "last node"
_MOST_UNJUDGED = 0.1  # of the deciding hypotheses; skips and ties leave a few


def limiting_coverage(dataset: Dataset) -> GoldCoverage | None:
    """The gold's coverage, if it allows no absolute figures.

    It no longer limits anything once references, or later judgments, have filled the gaps.
    """
    coverage = dataset.judgments.coverage
    if coverage is None or coverage.asked == "results" or dataset.references:
        return None
    for block in dataset.blocks:
        for number, text in enumerate(block.keys):
            if coverage.has_text(text) and _has_gaps(block.run(number), dataset.judgments.of(text)):
                return coverage
    return None


def _has_gaps(run: Run, verdicts: Verdicts) -> bool:
    if is_search_tree(run):
        offered = (about for layer in distinct_results(run) for result in layer for about in result)
        return any(verdict_of(verdicts, about) is None for about in offered)
    return bool(unjudged(run, verdicts))


def require_coverage(dataset: Dataset, needs: Literal["ranks", "all"]) -> GoldCoverage | None:
    """Refuse a job that the gold cannot support, and say why. Returns what limits it still."""
    coverage = limiting_coverage(dataset)
    if coverage and coverage.asked != needs:
        remedy = f'"aaf score" shows the gain. For this, make a study with --ask {needs}.'
        raise AafError(coverage.sentence, remedy=remedy)
    return coverage


@dataclass(frozen=True)
class Gain:
    """`comparison` is None where too many of the `deciding` hypotheses are `unjudged`.

    Of a comparison, `before` and `after` mean nothing.
    """

    strategy: str
    rating: str
    layer: str
    comparison: Comparison | None
    texts: int
    deciding: int
    unjudged: int

    def data(self) -> dict[str, Any]:
        names = ("strategy", "rating", "layer", "texts", "deciding", "unjudged")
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
        if any(gain.comparison is None for gain in self.gains):
            sentences.append(
                f"A gain is withheld where over {_MOST_UNJUDGED:.0%} of the hypotheses that decide "
                "it have no class, as when results are missing or the runs are others."
            )
        return " ".join(sentences)

    @property
    def conclusion(self) -> str:
        """About the first rating and strategy."""
        sentences = []
        for gain in self.gains:
            own, first = gain.comparison, self.gains[0]
            if own and (gain.strategy, gain.rating) == (first.strategy, first.rating):
                sentences.append(
                    f"In {gain.layer}, {gain.rating} changes precision by {100 * own.change:+.1f} "
                    f"points against greedy (95 %: {100 * own.low:+.1f} to {100 * own.high:+.1f}): "
                    f"better in {own.better:,} of {counted(own.texts, 'text')}, worse in "
                    f"{own.worse:,}."
                )
        return "\n".join(sentences)

    def table(self) -> Table:
        rows: list[list[Cell]] = []
        for gain in self.gains:
            figures: list[Cell] = [None] * 6
            if own := gain.comparison:
                figures = [own.change, own.low, own.high, own.p, own.better, own.worse]
            rows.append(
                [gain.strategy, gain.rating, gain.layer, gain.texts, *figures, gain.unjudged]
            )
        columns = ["Strategy", "Rating", "Layer", "Texts", "Change", "95 % from", "95 % to", "p"]
        note = (
            "Undefined precision counts as 0, and the RATHER classes count in full. Unjudged are "
            "the deciding hypotheses without a class, which count as wrong."
        )
        title = "Gain in precision over greedy"
        return Table("gains", title, [*columns, "Better", "Worse", "Unjudged"], rows, note)

    def data(self) -> dict[str, Any]:
        return {
            "coverage": {"asked": self.coverage.asked, "ratings": self.coverage.ratings},
            "metric": "precision",
            "mapping": "lenient",
            "gains": [gain.data() for gain in self.gains],
            "uncovered": list(self.uncovered),
            "withheld": self.withheld,
            "conclusion": " ".join(self.conclusion.splitlines()),
        }

    def __str__(self) -> str:
        table = str(self.table()) if self.gains else ""
        return "\n\n".join(filter(None, [self.conclusion, table, self.withheld]))

    __repr__ = __str__


@dataclass
class _Tally:
    """Precision per text, where what is unjudged counts as wrong."""

    greedy: list[float] = field(default_factory=list)
    chosen: list[float] = field(default_factory=list)
    deciding: int = 0
    unjudged: int = 0

    def add(self, greedy: LayerResult, chosen: LayerResult, verdicts: Verdicts) -> None:
        self.greedy.append(_precision(greedy, verdicts))
        self.chosen.append(_precision(chosen, verdicts))
        needed = deciding([greedy, chosen])
        self.deciding += len(needed)
        self.unjudged += sum(verdict_of(verdicts, about) is None for about in needed)

    def comparison(self, seed: int) -> Comparison | None:
        if self.unjudged > _MOST_UNJUDGED * self.deciding:
            return None
        # Only the differences are known, so the interval must not rest on the levels.
        changes = np.array(self.chosen) - np.array(self.greedy)
        return compare_means(np.maximum(-changes, 0), np.maximum(changes, 0), seed)


def _precision(result: LayerResult, verdicts: Verdicts) -> float:
    right = sum((verdict_of(verdicts, about) or 0) > 0 for about in result)
    return right / len(result) if result else 0.0


def measure_gains(
    dataset: Dataset,
    coverage: GoldCoverage,
    ratings: Sequence[Rating] = (),
    *,
    baselines: Sequence[Block] = (),
    seed: int = 0,
    progress: Progress = quiet,
) -> Gains:
    """For each strategy and layer. By default, of the runs' own rating.

    Greedy is a path of the run itself, unless its text has a run among the `baselines`.
    """
    baseline_of = {text: (block, n) for block in baselines for n, text in enumerate(block.keys)}
    tallies: dict[tuple[str, str, str], _Tally] = defaultdict(_Tally)
    uncovered: dict[str, None] = {}
    for start, block in zip(dataset.starts, dataset.blocks, strict=False):
        progress("Measuring", start, len(dataset))
        if block.is_baseline or not any(map(coverage.has_text, block.keys)):
            continue
        wanted = _ratings_for(block, ratings)
        uncovered |= dict.fromkeys(r.name for r in wanted if not coverage.has_rating(r.name))
        greedy, chosen = compared_paths(block, [r for r in wanted if r.name not in uncovered])
        ends_early = block.layers == dataset.layers[: len(block.layers)]
        layers = dataset.layers if ends_early else block.layers
        for number, text in enumerate(block.keys):
            if not coverage.has_text(text):
                continue
            run, verdicts = block.run(number), dataset.judgments.of(text)
            before = list(_results(run, greedy[number], layers))
            if text in baseline_of and run.closing is None:
                plain, position = baseline_of[text]
                before = list(_results(plain.run(position), 0, layers))
            for name, paths in chosen.items():
                after = _results(run, paths[number], layers)
                for (layer, old), (_, new) in zip(before, after, strict=True):
                    tallies[strategy_name(block), name, layer].add(old, new, verdicts)
    if not tallies and not uncovered:
        cause = "none of these runs is an explored run of the study's texts"
        raise AafError(cause, remedy="Give the runs that the study was made from.")
    gains = [
        Gain(*key, own.comparison(seed), len(own.greedy), own.deciding, own.unjudged)
        for key, own in tallies.items()
    ]
    return Gains(coverage, gains, list(uncovered))


def _ratings_for(block: Block, given: Sequence[Rating]) -> list[Rating]:
    run = block.run(0)
    return [rating for rating in given if fits(rating, run)] if given else [default_rating(run)]


def _results(run: Run, path: int, layers: Sequence[str]) -> Iterator[tuple[str, LayerResult]]:
    """A tree that ends early has nothing in the later layers."""
    results = path_result(run, path)
    for depth, layer in enumerate(layers):
        yield layer, results[depth] if depth < len(results) else frozenset()
    if is_search_tree(run):
        yield LAST_STEP, final_result(run, path)
