"""Where the results of paths differ, and so which hypotheses decide between them.

Lenient precision is the right hypotheses of a result over all that it holds. Between two results
of one size, what they share cancels out of the difference. Between results of unequal size it
does not, so then what they share decides too.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence

import numpy as np

from aaf_desktop.ratings.ordering import chosen_paths
from aaf_desktop.ratings.rating import Rating
from aaf_desktop.trees.dataset import Block
from aaf_desktop.trees.gold.judgments import Subject, subject
from aaf_desktop.trees.hypothesis import HypothesisSet
from aaf_desktop.trees.hypothesis_rows import depth_name
from aaf_desktop.trees.run import Run

LayerResult = frozenset[Subject]
"""What one path holds in one layer."""


def is_search_tree(run: Run) -> bool:
    """Whether its layers are steps, each of which is right or wrong only after those before it."""
    return any(layer.name == depth_name(0) for layer in run.tree.layers)


def compared_paths(
    block: Block, ratings: Iterable[Rating]
) -> tuple[list[int], dict[str, list[int]]]:
    """For each run of the block, the number of greedy's path and, by name, of each rating's."""
    trees = block.trees
    first = trees.path_offsets[:-1]
    chosen = {r.name: (chosen_paths(trees, r.rate(block)) - first).tolist() for r in ratings}
    return (trees.greedy - first).tolist(), chosen


def _layer_result(
    depth: int, sets: Iterable[HypothesisSet], after: Sequence[str] = ()
) -> LayerResult:
    return frozenset(subject(depth, s.word, h.value, after) for s in sets for h in s.hypotheses)


def path_result(run: Run, number: int) -> list[LayerResult]:
    """Layer by layer; empty past the path's leaf."""
    path = run.of_answers.path(number)
    steps = path.leaf.steps_before if is_search_tree(run) else ()
    return [
        _layer_result(depth, sets, steps[:depth]) for depth, sets in enumerate(path.result_sets)
    ]


def final_result(run: Run, number: int) -> LayerResult:
    """A search path's last step; nothing if the path was pruned, which makes it wrong."""
    steps = [result for result in path_result(run, number) if result]
    return steps[-1] if steps and run.choosable[number] else frozenset()


def distinct_results(run: Run) -> list[set[LayerResult]]:
    """Layer by layer, the results that the run's paths have there."""
    run = run.of_answers
    if is_search_tree(run):
        paths = [path_result(run, number) for number in range(run.path_count)]
        return [set(results) for results in zip(*paths, strict=True)]
    results_by_layer: list[set[LayerResult]] = []
    for depth in range(len(run.layers)):
        results_by_layer.append(
            {frozenset()} if (run.entries.path_entries[:, depth] < 0).any() else set()
        )
        for _, sets, entries in run.path_holdings(depth):
            # Entries with equal columns are read once, since a large run repeats few very often.
            rows, heads = sets.entry_offsets, sets.set_offsets
            alike = {
                (
                    sets.head[heads[entry] : heads[entry + 1]].tobytes(),
                    np.diff(sets.row_offsets[heads[entry] : heads[entry + 1] + 1]).tobytes(),
                    sets.label[rows[entry] : rows[entry + 1]].tobytes(),
                ): entry
                for entry in np.unique(entries).tolist()
            }
            results_by_layer[-1] |= {
                _layer_result(depth, sets.of(entry)) for entry in alike.values()
            }
    return results_by_layer


def deciding(results: Collection[LayerResult]) -> set[Subject]:
    """The hypotheses whose classes fix the difference in precision between any two results."""
    anywhere: set[Subject] = set().union(*results)
    if len({len(result) for result in results}) != 1:
        return anywhere
    return anywhere - anywhere.intersection(*results)
