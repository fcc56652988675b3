"""Measured runs that may be averaged together: those of one pipeline under one strategy."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from aaf_desktop.basics.ragged import Flags, Ints
from aaf_desktop.measuring.evaluation.method import EvaluationMethod, JudgedLayer
from aaf_desktop.measuring.outcomes import Outcomes
from aaf_desktop.ratings.rating import Rating
from aaf_desktop.trees.dataset import Dataset


@dataclass(frozen=True, eq=False)
class StrategyRuns:
    """The runs of one pipeline under one strategy, with their `outcomes` in each judged layer.

    `positions` are those in the evaluation's data set. Equal `texts` mean the same text, and equal
    `groups` texts that belong together. `chosen` names the chosen ratings.
    """

    name: str
    dataset: Dataset
    method: EvaluationMethod
    positions: Ints
    texts: Ints
    groups: Ints
    outcomes: Sequence[Outcomes]
    chosen: Sequence[str]

    @property
    def ratings(self) -> dict[str, Rating]:
        """The chosen ones first."""
        return {rating.name: rating for rating in self.outcomes[-1].ratings}

    @property
    def candidates(self) -> Ints:
        """For each run, how many paths a rating could choose."""
        return self.outcomes[-1].candidates

    @property
    def strategy(self) -> str | None:
        """As the runs record it; EAGLE's name none."""
        return self.dataset.blocks[0].provenance.strategy

    @property
    def is_baseline(self) -> bool:
        return self.dataset.blocks[0].is_baseline

    @property
    def label(self) -> str:
        """The name for titles and legends."""
        if self.strategy is not None or self.is_baseline:
            return self.name
        is_ours = self.dataset.blocks[0].provenance.product_version
        return "explored runs" if is_ours else "EAGLE's exploration"

    @cached_property
    def paths(self) -> Ints:
        return np.array(self.dataset.path_counts)

    @cached_property
    def text_order(self) -> Ints:
        return np.argsort(self.texts, kind="stable")

    @cached_property
    def judged(self) -> Flags:
        """The runs that have gold in any layer."""
        return np.asarray(np.any([outcomes.judged for outcomes in self.outcomes], axis=0))

    @property
    def branches(self) -> bool:
        return bool((self.judged & (self.candidates > 1)).any())

    def count_texts(self, runs: Flags | slice = slice(None)) -> int:
        return int(np.count_nonzero(np.bincount(self.texts[runs])))


@dataclass(frozen=True, eq=False)
class PipelineRuns:
    """The strategies of one pipeline, that without exploring first."""

    name: str
    dataset: Dataset
    layers: Sequence[JudgedLayer]
    strategies: Sequence[StrategyRuns]

    @property
    def layer_names(self) -> list[str]:
        return [layer.name for layer in self.layers]

    @property
    def explored(self) -> list[StrategyRuns]:
        return [runs for runs in self.strategies if runs.judged.any() and not runs.is_baseline]

    @cached_property
    def widest(self) -> StrategyRuns:
        """The strategy with most to say: most texts that branch, then most paths."""
        return max(
            self.strategies,
            key=lambda runs: (
                runs.count_texts(runs.judged & (runs.paths > 1)),
                int(runs.paths[runs.judged].sum()),
            ),
        )


def pipeline_name(dataset: Dataset) -> str:
    named = (block.provenance.pipeline for block in dataset.blocks if block.provenance.pipeline)
    return next(named, ", ".join(dataset.layers))
