"""Some paths of one run, each with its rating and its figures, to plot one against the other."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from aaf_desktop.analysis.block_ratings import rate_block
from aaf_desktop.analysis.path_figures import path_figures
from aaf_desktop.analysis.run_groups import PipelineRuns, StrategyRuns
from aaf_desktop.analysis.series import run_figures
from aaf_desktop.model.ragged import Floats, Ints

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
    name = next(n for n in (*runs.chosen, *runs.ratings) if runs.measures[n].applies[row])
    whole, number = runs.dataset.locate(row)
    block, own = whole.take([number]), runs.measures[name]
    values = rate_block(block, runs.ratings[name])
    paths = np.flatnonzero(np.isfinite(values))
    if len(paths) > _SAMPLED_PATHS:
        drawn = np.random.default_rng(runs.method.seed).choice(paths, _SAMPLED_PATHS, replace=False)
        paths = np.union1d(drawn, own.ranked_path[row][runs.gold.sought[row] > 0])
    paths = np.concatenate([[own.path[row]], paths[paths != own.path[row]]])
    criteria = [layer.criterion for layer in pipeline.layers]
    layers = zip(pipeline.layer_names, path_figures(pipeline.dataset, block, criteria), strict=True)
    figures = {
        layer: np.nan_to_num(run_figures(runs, found.counts_of(paths)))
        for layer, found in layers
        if found.judged[0]
    }
    return PathSample(int(runs.positions[row]), len(values), name, paths, values[paths], figures)
