"""Fit to gold: choose a weight and a function per layer, and test the choice on unseen texts."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from aaf_desktop.basics.errors import AafError, suggest
from aaf_desktop.basics.progress import Progress, quiet, step
from aaf_desktop.basics.ragged import Flags, Floats, Ints, offsets_of
from aaf_desktop.basics.words import counted, keyword
from aaf_desktop.measuring.evaluation.method import EvaluationMethod
from aaf_desktop.measuring.evaluation.pipelines import evaluate_dataset
from aaf_desktop.measuring.evaluation.series import Series, compare, per_text
from aaf_desktop.measuring.evaluation.strategy_runs import PipelineRuns, StrategyRuns
from aaf_desktop.measuring.gaps import require_coverage
from aaf_desktop.measuring.grading import grade_paths
from aaf_desktop.measuring.outcomes import Outcomes, Picks
from aaf_desktop.measuring.statistics.comparison import Comparison
from aaf_desktop.measuring.statistics.grouping import assign_folds, refuse_biased
from aaf_desktop.metrics.metric import Metric
from aaf_desktop.ratings.held_out import Fold, HeldOutRating, marks_by_fold
from aaf_desktop.ratings.layer_ratings import (
    FUNCTIONS,
    Aggregate,
    Term,
    Weighted,
    node_values,
)
from aaf_desktop.ratings.ordering import first_best
from aaf_desktop.ratings.rating import shares_per_layer
from aaf_desktop.trees.dataset import Dataset

FEWEST_TEXTS = 3
_WEIGHTS = (1.0, 0.5, 2.0, 0.25, 4.0, 0.1, 0.0)  # of equally good ones, the first is taken
_GAIN = 1e-9  # anything less is rounding

Terms = tuple[Term, ...]


@dataclass(frozen=True)
class LayerWeightFit:
    """`rating` is fitted to all texts, and has the weights of the folds for measuring on them.

    `held_out` compares other ways of choosing a path, by name, with the weights of the folds,
    each on the texts that it has not seen. `goal` names the layers in which the `metric` was
    raised: F1 or, where the gold does not tell recall, precision.
    """

    rating: HeldOutRating[Weighted]
    strategy: str
    metric: Metric
    goal: Sequence[str]
    folds: int
    held_out: Mapping[str, Comparison]


def _goal_layers(pipeline: PipelineRuns, wanted: str | int | None) -> list[int]:
    if wanted is None:
        return list(range(len(pipeline.layers)))
    for number, layer in enumerate(pipeline.layers):
        if keyword(str(wanted)) in (keyword(layer.name), str(layer.depth)):
            return [number]
    remedy = suggest(str(wanted), pipeline.layer_names)
    raise AafError(f'there is no judged layer "{wanted}"', remedy=remedy)


def fit_rating(
    pipeline: PipelineRuns,
    runs: StrategyRuns,
    *,
    name: str = "fitted",
    layer: str | int | None = None,
    progress: Progress = quiet,
) -> LayerWeightFit:
    """Raise the chosen path's F1 in a layer, by its name or depth, or its mean over the layers.

    The runs must have been evaluated under F1.
    """
    refuse_biased(pipeline.dataset)
    require_coverage(pipeline.dataset, "all")
    goal, method = _goal_layers(pipeline, layer), runs.method
    used = np.any([runs.outcomes[number].judged for number in goal], axis=0) & (runs.candidates > 1)
    texts, text_of = np.unique(runs.texts[used], return_inverse=True)
    if len(texts) < FEWEST_TEXTS:
        raise AafError(
            f"fitting needs at least {FEWEST_TEXTS} judged texts with several paths, "
            f'and the strategy "{runs.name}" has {len(texts)}',
            remedy="Explore and classify more texts.",
        )
    over = method.over or "selected"
    trials = _read_paths(pipeline, runs, used, goal, progress)
    share = 1 / np.bincount(text_of)[text_of]  # a text with several runs counts once
    fold_of = assign_folds(runs.groups[used], method.seed)
    folds = int(fold_of.max()) + 1
    if folds < 2:
        raise AafError("all texts are of one group", remedy="Group by another column, or by none.")

    def search(fold: int) -> Terms:
        weights = np.where(fold_of == fold, 0.0, share)

        def merit(terms: Terms) -> float:
            progress("Trying weights", fold, folds + 1)
            return float(np.average(trials.f1(terms), weights=weights))

        return _search(merit, trials.layers)

    def series_of(f1: Floats) -> Series:
        of_all_runs = np.zeros(len(used))
        of_all_runs[used] = f1
        return per_text(runs, used, of_all_runs)

    by_fold = [Weighted(name, search(fold), over) for fold in range(folds)]
    held_out = series_of(np.choose(fold_of, [trials.f1(rating.terms) for rating in by_fold]))
    run_folds = np.full(len(used), -1)
    run_folds[used] = fold_of
    rated_folds = tuple(map(Fold, marks_by_fold(runs.dataset, run_folds), by_fold))
    whole = Weighted(name, search(folds), over)  # no text is in that fold

    def mean_f1(picks: Callable[[Outcomes], Picks]) -> Series:
        f1 = [picks(runs.outcomes[number]).counts[used, 0] for number in goal]
        return series_of(np.mean(f1, axis=0))

    compared = {x: mean_f1(lambda outcomes, x=x: outcomes.rated[x]) for x in runs.chosen}  # type: ignore[misc]
    compared[Aggregate().name] = series_of(trials.f1((Term(),) * trials.layers))
    compared["greedy"] = mean_f1(lambda outcomes: outcomes.greedy)
    return LayerWeightFit(
        HeldOutRating(whole, rated_folds),
        runs.name,
        method.metric,
        [pipeline.layers[number].name for number in goal],
        folds,
        {other: compare(series, held_out, method.seed) for other, series in compared.items()},
    )


def fit_to_run(
    dataset: Dataset,
    position: int,
    method: EvaluationMethod,
    layer: int | None = None,
    *,
    progress: Progress = quiet,
) -> LayerWeightFit:
    """Fit to the strategy of the run at this position or, if that does not explore, the widest."""
    evaluation = evaluate_dataset(dataset, method, progress=step(progress, "Scoring", 0, 2))
    place = evaluation.find_run(position)
    if place is None:
        raise AafError("no text is judged yet", remedy="Classify some, or open a gold standard.")
    trying = step(progress, "Trying weights", 1, 2)
    return fit_rating(place.pipeline, place.exploring_runs, layer=layer, progress=trying)


class _Trials:
    """Tries weights on the paths of all runs at once, and remembers the result for other folds.

    `values` has each path's figure for a layer and a function, and `path_f1` its F1.
    """

    def __init__(self, sizes: Ints, layers: int) -> None:
        self.offsets, self.layers = offsets_of(sizes), layers
        paths = self.offsets[-1]
        self.values = {key: np.zeros(paths) for key in product(range(layers), FUNCTIONS)}
        self.path_f1, self.choosable = np.zeros(paths), np.zeros(paths, bool)
        self._tried: dict[Terms, Floats] = {}

    def f1(self, terms: Terms) -> Floats:
        """For each run, the F1 of the path that these weights choose."""
        if terms not in self._tried:
            total = np.where(self.choosable, 0.0, -np.inf)
            for depth, term in enumerate(terms):
                total += term.weight * self.values[depth, term.function]
            self._tried[terms] = self.path_f1[first_best(self.offsets, total)]
        return self._tried[terms]


def _read_paths(
    pipeline: PipelineRuns, runs: StrategyRuns, used: Flags, goal: Sequence[int], progress: Progress
) -> _Trials:
    dataset, criteria = runs.dataset, [pipeline.layers[number].criterion for number in goal]
    blocks = [
        (block, is_used)
        for block, start in zip(dataset.blocks, dataset.starts, strict=False)
        if (is_used := used[start : start + len(block)]).any()
    ]
    trials = _Trials(runs.paths[used], max(len(block.layers) for block, _ in blocks))
    done = 0
    for block, is_used in blocks:
        progress(f"Reading {counted(int(used.sum()), 'run')}", done, int(used.sum()))
        paths = slice(trials.offsets[done], trials.offsets[done + is_used.sum()])
        trees, kept = block.trees, np.repeat(is_used, block.path_counts)
        f1 = [grade_paths(dataset, block, criterion).merit for criterion in criteria]
        trials.path_f1[paths] = np.mean(f1, axis=0)[kept]
        trials.choosable[paths] = trees.choosable[kept]
        for function in FUNCTIONS:
            per_node = np.nan_to_num(node_values(trees, function, runs.method.over or "selected"))
            for depth, values in enumerate(shares_per_layer(trees, per_node)):
                trials.values[depth, function][paths] = values[kept]
        done += int(is_used.sum())
    return trials


def _search(merit: Callable[[Terms], float], layers: int) -> Terms:
    """Climb from equal weights, and from weights that trust the first layer most."""
    starts = [(Term(), *[Term(weight)] * (layers - 1)) for weight in (1.0, 0.25)]
    return max((_climb(merit, start) for start in starts), key=merit)


def _climb(merit: Callable[[Terms], float], terms: Terms) -> Terms:
    """Change the one layer that gains most, for as long as any does."""
    while True:
        neighbours = (
            (*terms[:depth], Term(weight, function), *terms[depth + 1 :])
            for weight, function, depth in product(_WEIGHTS, FUNCTIONS, range(len(terms)))
        )
        best = max(neighbours, key=merit)
        if merit(best) <= merit(terms) + _GAIN:
            return terms
        terms = best
