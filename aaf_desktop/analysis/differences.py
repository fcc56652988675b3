"""Where the results of paths differ, and so which hypotheses decide between them.

Lenient precision is the right hypotheses of a result over all that it holds. Between two results
of one size, what they share cancels out of the difference. Between results of unequal size it
does not, so then what they share decides too.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence

import numpy as np

from aaf_desktop.analysis.ranks import Ranking
from aaf_desktop.analysis.ratings import Rating
from aaf_desktop.model.hypothesis import HypothesisSet
from aaf_desktop.model.judgments import Subject, subject
from aaf_desktop.model.run import Run

LayerResult = frozenset[Subject]
"""What one path holds in one layer."""


def is_search_tree(run: Run) -> bool:
    """Whether its layers are steps, each of which is right or wrong only after those before it."""
    return run.closing is not None and run.layers[0].name == "depth 1"


def stands_for_greedy(run: Run) -> bool:
    """Whether the run was made without exploring, for the others to be compared with."""
    return run.is_baseline or run.provenance.strategy == "none"


def chosen_path(run: Run, rating: Rating) -> int:
    return Ranking(rating.rate(run)).top if run.path_count > 1 else 0


def _layer_result(
    depth: int, sets: Iterable[HypothesisSet], after: Sequence[str] = ()
) -> LayerResult:
    return frozenset(subject(depth, s.word, h.value, after) for s in sets for h in s.hypotheses)


def path_result(run: Run, number: int) -> list[LayerResult]:
    """Layer by layer; empty past the path's leaf."""
    path = run.path(number)
    steps = path.leaf.steps_before if is_search_tree(run) else ()
    return [
        _layer_result(depth, sets, steps[:depth]) for depth, sets in enumerate(path.result_sets)
    ]


def distinct_results(run: Run) -> list[set[LayerResult]]:
    """Layer by layer, the results that the run's paths have there."""
    if is_search_tree(run):
        paths = [path_result(run, number) for number in range(run.path_count)]
        return [set(results) for results in zip(*paths, strict=True)]
    found: list[set[LayerResult]] = []
    for depth in range(len(run.layers)):
        found.append({frozenset()} if (run.path_entries[:, depth] < 0).any() else set())
        for _, sets, entries in run.path_groups(depth, "result"):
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
            found[-1] |= {_layer_result(depth, sets.of(entry)) for entry in alike.values()}
    return found


def deciding(results: Collection[LayerResult]) -> set[Subject]:
    """The hypotheses whose classes fix the difference in precision between any two results."""
    anywhere: set[Subject] = set().union(*results)
    if len({len(result) for result in results}) != 1:
        return anywhere
    return anywhere - anywhere.intersection(*results)
