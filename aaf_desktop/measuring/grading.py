"""Every path of a block against the gold, under one criterion."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from aaf_desktop.basics.progress import give_way
from aaf_desktop.basics.ragged import Flags, Floats, Ints, count_groups, distinct
from aaf_desktop.measuring.block_gold import BlockGold
from aaf_desktop.metrics.criterion import Criterion
from aaf_desktop.metrics.metric import Classes
from aaf_desktop.trees.dataset import Block, Dataset
from aaf_desktop.trees.gold.judgments import Subject
from aaf_desktop.trees.gold.references import normalised_value

_NODES_AT_ONCE = 2**14  # which bounds the memory, and lets other threads run
_ROUNDING = 1e-12


@dataclass(frozen=True, eq=False)
class GradedPaths:
    """`judged`, `found` and `unexplored` have an item for each text, and the rest for each path.

    The figures of a text that is not `judged` mean nothing. `found` is the worth of the right
    hypotheses in all its results together, and `unexplored` says that a right one is offered, but
    lies on no path that can be chosen.

    `result` is a path's judged node. It is -1 for one that has none, such as a pruned one, which
    counts as an empty and wrong result. `merit` orders a text's paths, best highest. A metric that
    compares words needs no `classes`.
    """

    gold: BlockGold
    judged: Flags
    found: Floats
    unexplored: Flags
    result: Ints
    counts: Floats
    merit: Floats
    right: Flags
    classes: Classes | None


def grade_paths(dataset: Dataset, block: Block, criterion: Criterion) -> GradedPaths:
    gold = BlockGold(dataset, block, criterion)
    trees, metric = gold.trees, criterion.metric
    result = trees.result_nodes(criterion.depth)
    # The paths through one node follow each other, and it is graded once for them all.
    is_first = np.diff(result, prepend=-2) != 0
    is_first[trees.path_offsets[:-1]] = True
    nodes, text, of_path = result[is_first], trees.path_tree[is_first], np.cumsum(is_first) - 1
    if metric.count_words:
        references = gold.right_words()
        judged, classes = np.array(list(map(bool, references))), None
        for failed in np.flatnonzero(trees.failed & metric.higher_is_better).tolist():
            # Where the empty answer is right, a failure must not pass for it.
            references[failed] = [right or "no answer" for right in references[failed]]
        counts = count_words(trees.answers_of(nodes), references, text, criterion)
        merit = metric.merits(counts)
        perfect = _perfect_merits(references, criterion)
        right = (nodes >= 0) & (merit >= perfect[text] - _ROUNDING)
        found = np.minimum(count_groups(trees.path_offsets, right[of_path]), 1).astype(np.float64)
    else:
        judged, (classes, found) = gold.is_judged, _classify(gold, nodes, text, criterion)
        counts = metric.count_classes(classes)
        merit, right = counts[:, 0], (classes.right == classes.size) & (classes.size > 0)
    is_right_elsewhere = count_groups(trees.path_offsets, right[of_path] & ~trees.choosable) > 0
    return GradedPaths(
        gold=gold,
        judged=judged,
        found=found,
        unexplored=is_right_elsewhere | _offers_more(gold, found, criterion),
        result=result,
        counts=counts[of_path],
        merit=merit[of_path],
        right=right[of_path],
        classes=classes and classes.take(of_path),
    )


def count_words(
    values: Sequence[str], references: Sequence[Sequence[str]], text: Ints, criterion: Criterion
) -> Floats:
    """The metric's counts for values, each of which is compared with its text's references."""
    assert criterion.metric.count_words
    references = [alternatives or [""] for alternatives in references]
    if criterion.normalise:
        values = list(map(normalised_value, values))
        references = [list(map(normalised_value, alternatives)) for alternatives in references]
    return criterion.metric.count_words(values, references, text)


def _perfect_merits(references: Sequence[Sequence[str]], criterion: Criterion) -> Floats:
    metric = criterion.metric
    if metric.perfect_merit is not None:
        return np.full(len(references), metric.perfect_merit, np.float64)
    firsts = [alternatives[0] if alternatives else "" for alternatives in references]
    return metric.merits(count_words(firsts, references, np.arange(len(firsts)), criterion))


def _classify(
    gold: BlockGold, nodes: Ints, text: Ints, criterion: Criterion
) -> tuple[Classes, Floats]:
    """The classes of each node's hypotheses, and for each text the worth of all their hits."""
    trees = gold.trees
    size, right, unjudged = np.zeros((3, len(nodes)), np.int32)
    hits, wrong, grade = np.zeros((3, len(nodes)))
    best_worth: dict[tuple[int, Subject | str], float] = {}
    results = np.flatnonzero(nodes >= 0)
    for start in range(0, len(results), _NODES_AT_ONCE):
        give_way()
        part = results[start : start + _NODES_AT_ONCE]
        hypotheses, holder, row = trees.held_by(
            nodes[part],
            "result" if criterion.metric.takes_ties else "first result",
            apart=bool(gold.texts_judged_by_steps),
        )
        grades = gold.grade(hypotheses)
        if (np.bincount(holder) > 1).any():
            holder, row = _each_subject_once(holder, row, grades.subjects(hypotheses))
        worth = grades.worth[row]
        for column, per_pair in (
            (size, None),
            (right, worth > 0),
            (unjudged, ~grades.known[row]),
            (hits, np.maximum(worth, 0)),
            (wrong, np.maximum(-worth, 0)),
            (grade, grades.grade[row]),
        ):
            column[part] = np.bincount(holder, per_pair, len(part))
        for hit in np.flatnonzero(grades.worth > 0).tolist():
            about = grades.judged_as.get(hit)
            key = int(hypotheses.tree[hit]), about.anywhere if about else hypotheses.values[hit]
            best_worth[key] = max(best_worth.get(key, 0.0), grades.worth[hit])
    texts = np.array([number for number, _ in best_worth], np.int64)
    found = np.bincount(texts, list(best_worth.values()), len(trees)).astype(np.float64)
    to_find = np.maximum(gold.to_find, trees.failed)
    np.maximum.at(to_find, text, hits)
    classes = Classes(
        size, right, unjudged, hits, wrong, grade / np.maximum(size, 1), to_find[text]
    )
    return classes, np.minimum(found, to_find)


def _each_subject_once(holder: Ints, row: Ints, subjects: Sequence[Subject]) -> tuple[Ints, Ints]:
    firsts: dict[Subject, int] = {}
    first_row = np.array(list(map(firsts.setdefault, subjects, range(len(subjects)))))
    holder, row = np.divmod(distinct(holder * len(subjects) + first_row[row]), len(subjects))
    return holder, row


def _offers_more(gold: BlockGold, found: Floats, criterion: Criterion) -> bool:
    """Whether the side table offers a right hypothesis that is in no result."""
    if gold.trees.side_table is None:
        return False
    offered, grades = gold.offered
    if criterion.metric.count_words:
        references = gold.right_words()
        merits = criterion.metric.merits(
            count_words(offered.values, references, offered.tree, criterion)
        )
        is_right = merits >= _perfect_merits(references, criterion) - _ROUNDING
        return bool(is_right.any() and not found[0])
    hits = np.flatnonzero(grades.worth > 0).tolist()
    worths = {grades.judged_as.get(hit) or offered.values[hit]: grades.worth[hit] for hit in hits}
    return bool(min(sum(worths.values()), gold.to_find[0]) > found[0] + _ROUNDING)
