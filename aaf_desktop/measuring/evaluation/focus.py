"""The part of an evaluation that a table or a plot is about."""

from __future__ import annotations

from dataclasses import dataclass

from aaf_desktop.measuring.evaluation.method import EvaluationMethod
from aaf_desktop.measuring.evaluation.pipelines import Evaluation
from aaf_desktop.measuring.evaluation.strategy_runs import PipelineRuns, StrategyRuns
from aaf_desktop.trees.run import IMPORTED


@dataclass(frozen=True)
class EvaluationFocus:
    """`position` is one run's place in the data set; without it, the largest run is meant."""

    evaluation: Evaluation
    pipeline: PipelineRuns
    runs: StrategyRuns
    position: int | None = None

    @property
    def method(self) -> EvaluationMethod:
        return self.evaluation.method

    @property
    def layers(self) -> dict[int, str]:
        """The names of the judged layers, by their place in the columns."""
        return dict(enumerate(self.pipeline.layer_names))

    def titled(self, title: str) -> str:
        """With the strategy, unless it is the only one and the user never chose it."""
        is_given = (
            self.runs.strategy is None
            or self.runs.dataset.blocks[0].provenance.pipeline == IMPORTED
        )
        is_only = len(self.pipeline.explored) <= 1
        return title if is_given and is_only else f"{title}: {self.runs.label}"
