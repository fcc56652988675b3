"""In how many texts a rating puts the best path first, second and so on."""

from __future__ import annotations

from collections.abc import Callable, Iterable

import numpy as np

from aaf_desktop.basics.ragged import Floats
from aaf_desktop.measuring.evaluation.series import ranked_runs, sought_paths
from aaf_desktop.measuring.evaluation.strategy_runs import StrategyRuns
from aaf_desktop.measuring.path_ranks import chance_within

_MOST_PLACES = 10


def _weights(runs: StrategyRuns, layer: int) -> Floats:
    """Of the ranked runs. Several runs of one text count once."""
    texts = runs.texts[ranked_runs(runs, layer)]
    return 1 / np.bincount(texts)[texts]


def place_names(runs: StrategyRuns) -> list[str]:
    """The last stands for all later places too."""
    most = int(runs.candidates.max())
    names = [str(place + 1) for place in range(min(most, _MOST_PLACES))]
    return [*names[:-1], f"{names[-1]}+"] if most > _MOST_PLACES else names


def place_shares(runs: StrategyRuns, layer: int, rating: str) -> Floats:
    count, weights = len(place_names(runs)), _weights(runs, layer)
    places = runs.outcomes[layer].ranks[rating].place[ranked_runs(runs, layer)]
    texts = np.bincount(np.minimum(places, count - 1), weights, count)
    return np.asarray(texts / max(weights.sum(), 1), np.float64)


def chance_curve(runs: StrategyRuns, layer: int, places: Callable[[int], Iterable[int]]) -> Floats:
    """The share of texts in which a random order has a best path within each of so many `places`,
    which depend on a run's number of paths."""
    ranked = ranked_runs(runs, layer)
    counts = runs.candidates[ranked]
    width = int(counts.max()) + 1
    kinds, kind = np.unique(counts * width + sought_paths(runs, layer)[ranked], return_inverse=True)
    curves = [
        [chance_within(paths, wanted, within) for within in places(paths)]
        for paths, wanted in (divmod(code, width) for code in kinds.tolist())
    ]
    return np.asarray(np.average(curves, axis=0, weights=np.bincount(kind, _weights(runs, layer))))


def chance_shares(runs: StrategyRuns, layer: int) -> Floats:
    count = len(place_names(runs))
    return np.diff(chance_curve(runs, layer, lambda paths: [*range(count), paths]))
