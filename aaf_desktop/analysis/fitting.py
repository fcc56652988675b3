"""Fit to gold: choose a weight and a function per layer, and test the choice on unseen texts."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from aaf_desktop.analysis.cohorts import Cohort, Family
from aaf_desktop.analysis.comparison import Comparison
from aaf_desktop.analysis.evaluation import Evaluation
from aaf_desktop.analysis.ranks import lowest_equal
from aaf_desktop.analysis.ratings import FUNCTIONS, Aggregate, Over, Term, Weighted, layer_values
from aaf_desktop.analysis.scores import score_run
from aaf_desktop.analysis.series import Point, Series, chosen_scores, compare, per_text
from aaf_desktop.model.errors import AafError
from aaf_desktop.model.progress import Progress, quiet
from aaf_desktop.model.ragged import Floats, offsets_of
from aaf_desktop.model.run import Run
from aaf_desktop.model.words import counted

FOLDS = 5
FEWEST_TEXTS = 3
_WEIGHTS = (1.0, 0.5, 2.0, 0.25, 4.0, 0.1, 0.0)  # of equally good ones, the first is taken
_GAIN = 1e-9  # anything less is rounding

Terms = tuple[Term, ...]


@dataclass(frozen=True)
class Fit:
    """`rating` is fitted to all texts.

    `held_out` compares other ways of choosing a path, by name, with the weights of the folds,
    each on the texts that it has not seen. `goal` names the layers whose F1 was raised.
    """

    rating: Weighted
    strategy: str
    goal: Sequence[str]
    folds: int
    held_out: Mapping[str, Comparison]


def fit_rating(
    evaluation: Evaluation,
    family: Family,
    cohort: Cohort,
    *,
    name: str = "fitted",
    depth: int | None = None,
    progress: Progress = quiet,
) -> Fit:
    """Raise the chosen path's F1 in the layer `depth`, or by default its mean over the layers."""
    method, runs = evaluation.method, [run for run in cohort.judged if run.paths > 1]
    texts = sorted({run.text for run in runs})
    if len(texts) < FEWEST_TEXTS:
        raise AafError(
            f"fitting needs at least {FEWEST_TEXTS} judged texts with several paths, "
            f'and the strategy "{cohort.name}" has {len(texts)}',
            remedy="Explore and classify more texts.",
        )
    depths, over = list(family.layers) if depth is None else [depth], method.over or "selected"
    layers = max(len(run.layers) for run in runs)
    trials = _Trials([run.paths for run in runs], layers)
    for position, measured in enumerate(runs):
        progress(f"Reading {counted(len(runs), 'run')}", position, len(runs))
        run = evaluation.load(measured)
        scores = score_run(run, evaluation.judgments.of(run.text), method.mapping)
        f1 = sum(np.nan_to_num(scores[d].f1) for d in depths if d < len(scores)) / len(depths)
        trials.fill(position, run, f1, over)
    number_of = {text: number for number, text in enumerate(texts)}
    text_of = np.array([number_of[run.text] for run in runs])
    share = 1 / np.bincount(text_of)[text_of]  # a text with several runs counts once
    folds = min(FOLDS, len(texts))
    fold_of = (np.random.default_rng(method.seed).permutation(len(texts)) % folds)[text_of]

    def search(fold: int) -> Terms:
        def merit(terms: Terms) -> float:
            progress("Trying weights", fold, folds + 1)
            return float(np.average(trials.f1(terms), weights=share * (fold_of != fold)))

        return _search(merit, layers)

    unseen = np.choose(fold_of, [trials.f1(search(fold)) for fold in range(folds)])
    held_out = per_text(map(Point, unseen.tolist(), runs))
    others = {
        rating: _mean_f1(cohort, depths, rating) for rating in (*cohort.chosen, Aggregate().name)
    }
    if family.baseline:
        others["no exploration"] = _mean_f1(family.baseline, depths, None)
    return Fit(
        Weighted(name, search(folds), over),  # no text is in that fold
        cohort.name,
        [family.layers[depth] for depth in depths],
        folds,
        {other: compare(series, held_out, method.seed) for other, series in others.items()},
    )


def _mean_f1(cohort: Cohort, depths: Sequence[int], rating: str | None) -> Series:
    layers = [chosen_scores(cohort, depth, "f1", "zero", rating) for depth in depths]
    return {
        text: point._replace(value=sum(layer[text].value for layer in layers) / len(layers))
        for text, point in layers[0].items()
    }


class _Trials:
    """Tries weights on the paths of all runs at once, and remembers the result for other folds."""

    def __init__(self, sizes: Sequence[int], layers: int) -> None:
        self._sizes = np.array(sizes)
        self._offsets = offsets_of(self._sizes)
        self._values = {key: np.zeros(sum(sizes)) for key in product(range(layers), FUNCTIONS)}
        self._f1 = np.zeros(sum(sizes))
        self._short = np.zeros(sum(sizes), bool)
        self._tried: dict[Terms, Floats] = {}

    def fill(self, position: int, run: Run, f1: Floats | float, over: Over) -> None:
        paths = slice(*self._offsets[position : position + 2])
        for depth, function in product(range(len(run.layers)), FUNCTIONS):
            values = layer_values(run, depth, function, over)
            self._values[depth, function][paths] = np.nan_to_num(values)
        self._f1[paths] = f1
        self._short[paths] = ~run.choosable

    def f1(self, terms: Terms) -> Floats:
        """For each run, the F1 of the path that these weights choose."""
        if terms not in self._tried:
            total, starts = np.where(self._short, -np.inf, 0.0), self._offsets[:-1]
            for depth, term in enumerate(terms):
                total += term.weight * self._values[depth, term.function]
            best = lowest_equal(np.maximum.reduceat(total, starts))
            leaders = np.flatnonzero(total >= np.repeat(best, self._sizes))
            self._tried[terms] = self._f1[leaders[np.searchsorted(leaders, starts)]]
        return self._tried[terms]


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
