"""Some paths of one run, each with its rating and its figures, to plot one against the other."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from aaf_desktop.basics.ragged import Floats, Ints
from aaf_desktop.measuring.evaluation.series import ranked_runs
from aaf_desktop.measuring.evaluation.strategy_runs import PipelineRuns, StrategyRuns
from aaf_desktop.measuring.grading import grade_paths

_SAMPLED_PATHS = 2000


@dataclass(frozen=True, eq=False)
class PathSample:
    """The path that the rating chooses comes first. `figures` go by the judged layers' names."""

    position: int
    path_count: int
    rating: str
    paths: Ints
    values: Floats
    figures: Mapping[str, Floats]


def sample_paths(pipeline: PipelineRuns, runs: StrategyRuns, row: int) -> PathSample:
    """Every path that may be chosen or, of a huge run, a random share and those that matter most.

    `row` is the run's place among the `runs`, and it must be judged.
    """
    name, (whole, number) = runs.chosen[0], runs.dataset.locate(row)
    block, chosen = whole.take([number]), runs.outcomes[-1].rated[name].path[row]
    values = runs.ratings[name].rate(block)
    paths = np.flatnonzero(np.isfinite(values))
    if len(paths) > _SAMPLED_PATHS:
        drawn = np.random.default_rng(runs.method.seed).choice(paths, _SAMPLED_PATHS, replace=False)
        best = [
            outcomes.ranks[name].path[row]
            for layer, outcomes in enumerate(runs.outcomes)
            if ranked_runs(runs, layer)[row]
        ]
        paths = np.intersect1d(paths, np.concatenate([drawn, *best]))
    paths = np.concatenate([[chosen], paths[paths != chosen]])
    figures = {}
    for layer in pipeline.layers:
        graded = grade_paths(pipeline.dataset, block, layer.criterion)
        if graded.judged[0]:
            figures[layer.name] = runs.method.metric.text_figures(graded.counts[paths])
    return PathSample(int(runs.positions[row]), len(values), name, paths, values[paths], figures)
