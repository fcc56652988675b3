"""Measured runs that may be averaged together: those of one pipeline under one strategy."""

from __future__ import annotations

import json
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from aaf_desktop.analysis.evaluation_method import EvaluationMethod, JudgedLayer, distinct_names
from aaf_desktop.analysis.measures import GoldMeasures, PathChoice, RatingMeasures
from aaf_desktop.analysis.ratings import Rating
from aaf_desktop.analysis.variants import strategy_name
from aaf_desktop.model.dataset import Block, Dataset
from aaf_desktop.model.ragged import Flags, Ints
from aaf_desktop.model.words import natural_key


@dataclass(frozen=True, eq=False)
class StrategyRuns:
    """The runs of one pipeline under one strategy. The columns have an item for each of them.

    `positions` are those in the evaluation's data set, and equal `texts` mean the same text.
    `ratings` and `measures` go by the rating's name. `chosen` names the chosen ones; where the
    runs differ in them, those of most runs.
    """

    name: str
    dataset: Dataset
    method: EvaluationMethod
    positions: Ints
    texts: Ints
    gold: GoldMeasures
    greedy: PathChoice
    ratings: Mapping[str, Rating]
    measures: Mapping[str, RatingMeasures]
    chosen: Sequence[str]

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
        return np.asarray(self.gold.judged.any(axis=1))

    @property
    def branches(self) -> bool:
        return bool((self.judged & (self.gold.candidates > 1)).any())

    def count_texts(self, runs: Flags | slice = slice(None)) -> int:
        return int(np.count_nonzero(np.bincount(self.texts[runs])))


@dataclass(frozen=True, eq=False)
class PipelineRuns:
    """The strategies of one pipeline, the baseline first. Columns follow the order of `layers`."""

    name: str
    dataset: Dataset
    layers: Sequence[JudgedLayer]
    strategies: Sequence[StrategyRuns]

    @property
    def layer_names(self) -> list[str]:
        return [layer.name for layer in self.layers]

    @property
    def baseline(self) -> StrategyRuns | None:
        """The runs without exploration."""
        return next((own for own in self.strategies if own.is_baseline and own.judged.any()), None)

    @property
    def has_baseline(self) -> bool:
        """Imports need no runs without exploration, since their trees hold the greedy path."""
        return bool(self.baseline) or any(own.greedy.applies.any() for own in self.explored)

    @property
    def explored(self) -> list[StrategyRuns]:
        return [own for own in self.strategies if own.judged.any() and not own.is_baseline]

    @cached_property
    def widest(self) -> StrategyRuns:
        """The strategy with most to say: most texts that branch, then most paths."""
        return max(
            self.strategies,
            key=lambda own: (
                own.count_texts(own.judged & (own.paths > 1)),
                int(own.paths[own.judged].sum()),
            ),
        )


def pipeline_name(dataset: Dataset) -> str:
    named = (block.provenance.pipeline for block in dataset.blocks if block.provenance.pipeline)
    return next(named, ", ".join(dataset.layers))


def blocks_by_strategy(dataset: Dataset) -> dict[str, list[Block]]:
    """The baseline comes first. Budgets are told apart, and so are custom strategies."""
    members: dict[tuple[str, str, str], list[Block]] = defaultdict(list)
    for block in dataset.blocks:
        members[_strategy_key(block)].append(block)
    budgets = Counter(name for name, _ in {key[:2] for key in members})
    keys = sorted(members, key=lambda k: (not members[k][0].is_baseline, natural_key(" ".join(k))))
    names = distinct_names(
        f"{name} (budget {budget})" if budget and budgets[name] > 1 else name
        for name, budget, _ in keys
    )
    return {name: members[key] for name, key in zip(names, keys, strict=True)}


def _strategy_key(block: Block) -> tuple[str, str, str]:
    """Name, budget and, since "custom" may be anything, the strategies of its layers."""
    name, parameters = strategy_name(block), block.provenance.parameters
    if block.is_baseline:
        return name, "", ""
    layers = parameters.get("layers") if name == "custom" else None
    return name, str(parameters.get("budget") or ""), json.dumps(layers, default=str)
