"""Scores and ranks of a huge run and of many texts, as ratios to plainer work in the same process.

Usage: python benchmarks/results_scale.py
"""

from __future__ import annotations

import time
import tracemalloc
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from aaf_desktop.measuring.evaluation.focus import EvaluationFocus
from aaf_desktop.measuring.evaluation.method import EvaluationMethod
from aaf_desktop.measuring.evaluation.pipelines import Evaluation, evaluate_dataset
from aaf_desktop.measuring.gaps import gaps_in
from aaf_desktop.measuring.layer_scores import score_layers
from aaf_desktop.ratings.layer_ratings import STANDARD
from aaf_desktop.ratings.rating import rate_paths
from aaf_desktop.trees.dataset import block_of, dataset_of
from aaf_desktop.trees.entries import Entries, Layer, Remark
from aaf_desktop.trees.gold.judgments import Judgments, Verdict, Verdicts
from aaf_desktop.trees.run import Run
from aaf_desktop.trees.sets import BareHypothesis, BareSet, Sets
from aaf_desktop.trees.side_tables import tree_with
from aaf_desktop.views.report.sections import VIEWS

_VALUES = 40
_WINDOWS = 3


def _sets(random: np.random.Generator, entries: int, words: int, width: int) -> Sets:
    sets = entries * words
    return Sets(
        set_offsets=np.arange(entries + 1) * words,
        head=np.tile(np.arange(words, dtype=np.int32), entries),
        row_offsets=np.arange(sets + 1) * width,
        label=random.integers(_VALUES, size=sets * width, dtype=np.int32),
        confidence=random.random(sets * width),
        heads=[BareSet(word=f"word {number}") for number in range(words)],
        labels=[BareHypothesis(f"value {number}") for number in range(_VALUES)],
    )


def synthetic(branches: int) -> Run:
    """Shaped like the language pipeline: senses of eight words, topics, and ontologies."""
    random = np.random.default_rng(branches)
    shapes = [  # entries, children of each parent, sets and rows offered, sets and rows chosen
        (1, 1, (8, 5), (0, 0)),
        (branches, branches, (1, 10), (8, 1)),
        (branches * _WINDOWS, _WINDOWS, (2, 3), (1, 3)),
    ]
    layers = [
        Layer(
            name=f"Layer {depth}",
            parent=np.arange(entries, dtype=np.int32) // siblings - (depth == 0),
            offered=_sets(random, entries, *offered),
            chosen=_sets(random, entries, *chosen),
            recorded=np.full(entries, depth > 0),
            remark=np.zeros(entries, np.int32),
            remarks=[Remark()],
        )
        for depth, (entries, siblings, offered, chosen) in enumerate(shapes)
    ]
    return Run("a synthetic text", tree_with(Entries(layers)))


def _verdicts(run: Run) -> Verdicts:
    subjects = enumerate(sorted(gaps_in(dataset_of([run]), block_of(run)).unjudged[0]))
    return {key: Verdict.WRONG if number % 5 else Verdict.CORRECT for number, key in subjects}


def _seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def _evaluate(runs: list[Run], verdicts: Verdicts) -> Evaluation:
    gold = Judgments(dict.fromkeys((run.text for run in runs), verdicts))
    return evaluate_dataset(dataset_of(runs, gold), EvaluationMethod())


def _all_tables(run: Run, texts: int) -> None:
    evaluation = _evaluate([replace(run, text=f"text {n}") for n in range(texts)], _verdicts(run))
    for view in VIEWS:
        view.make(EvaluationFocus(evaluation, *evaluation.main_runs()))


def main() -> None:
    run = synthetic(333_334)
    verdicts = _verdicts(run)
    columns = [sets for layer in run.layers for sets in (layer.offered, layer.chosen)]
    print(f"{run.path_count:,} paths, {sum(len(sets.label) for sets in columns):,} rows")
    rating = _seconds(lambda: [rate_paths(run, rating) for rating in STANDARD])
    print(f"ten ratings (the baseline): {rating:.2f} s")
    gold = dataset_of([run], Judgments({run.text: verdicts}))
    scoring = _seconds(lambda: [layer.f1 for layer in score_layers(run, gold)])
    print(f"scores of every path: {scoring:.2f} s, {scoring / rating:.2f} times the baseline")
    fresh = synthetic(333_334)
    whole = _seconds(partial(_evaluate, [fresh], verdicts))
    print(f"scores, ratings and ranks: {whole:.2f} s, {whole / rating:.2f} times the baseline")
    fresh = synthetic(333_334)
    tracemalloc.start()
    _evaluate([fresh], verdicts)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    size = sum(
        column.nbytes
        for sets in columns
        for column in (sets.set_offsets, sets.head, sets.row_offsets, sets.label, sets.confidence)
    )
    print(f"their peak memory: {peak / 2**20:.0f} MiB, {peak / size:.2f} times the run's columns")
    few, many = (_seconds(partial(_all_tables, synthetic(30), texts)) for texts in (100, 1000))
    print(f"all tables of 1,000 texts: {many:.1f} s, {many / few:.1f} times those of 100")


if __name__ == "__main__":
    main()
