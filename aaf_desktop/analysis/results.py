"""A path's result, and how it stands to its text's gold."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import repeat
from typing import NamedTuple

import numpy as np

from aaf_desktop.analysis.criterion import Criterion
from aaf_desktop.analysis.scores import (
    RATHER_WORTH,
    verdict_worth,
    worth_to_find,
)
from aaf_desktop.model.dataset import Block, Dataset
from aaf_desktop.model.judgments import (
    Judgment,
    Subject,
    SubjectAfter,
    Verdict,
    verdicts_in,
)
from aaf_desktop.model.ragged import Flags, Floats, Ints
from aaf_desktop.model.references import RightValues, normalised_value
from aaf_desktop.model.trees import Ending, Trees


@dataclass(frozen=True, eq=False)
class PathCounts:
    """The metric's counts, a row for each path, and what follows from them.

    `judged` says which of the block's texts have any gold; the figures of the others mean nothing.
    `merit` orders a text's paths, best highest. A path is `right` if its result is, and `unjudged`
    if the gold says nothing of its result. `reachable` leaves out paths without a result, such as
    pruned ones, which count as an empty and wrong one. `result` is the judged node, or -1.
    `with_alternatives` is there for an explored run: the same, if each path ended with the best
    of the alternatives in its last layer.
    """

    judged: Flags
    counts: Floats
    merit: Floats
    right: Flags
    unjudged: Flags
    result: Ints
    with_alternatives: PathCounts | None = None
    node_values: Sequence[str] | None = None

    def values_of(self, trees: Trees, paths: Ints) -> list[str]:
        """The results of these paths. Alternatives bring `node_values` of their own."""
        own = trees if self.node_values is None else replace(trees, values=self.node_values)
        return own.values_of(self.result[paths])

    @cached_property
    def reachable(self) -> Flags:
        return self.result >= 0


def result_nodes(trees: Trees, depth: int | None) -> Ints:
    """For each path, the node that is its result in the judged layer, or -1 if it has none."""
    nodes = trees.path_nodes(depth)
    has_result = trees.choosable if depth is None else trees.ending[nodes] != Ending.PRUNED
    return np.where(has_result, nodes, -1)


class TextGold(NamedTuple):
    """One text's gold for the judged layer, which is `depth` unless a path ends early."""

    depth: int
    right: RightValues | None
    judgments: Mapping[Subject, Judgment]
    early: Mapping[int, RightValues]

    @property
    def references(self) -> list[str]:
        """What a metric such as WER compares with: the references, or what was judged correct."""
        if self.right is not None:
            return [value for value, grade in self.right.items() if grade > 0]
        correct = [key for key, own in self.judgments.items() if own.verdict == Verdict.CORRECT]
        deepest = max((about.layer for about in correct), default=0)
        return [about.value for about in correct if about.layer == deepest]

    def to_find(self, criterion: Criterion) -> float:
        if self.right is not None:
            return 1.0
        return worth_to_find(verdicts_in(self.judgments), RATHER_WORTH[criterion.mapping])


_NOTHING: Mapping[int, RightValues] = {}


def gold_of_texts(dataset: Dataset, block: Block, criterion: Criterion) -> list[TextGold]:
    last = len(dataset.layers) - 1 if criterion.depth is None else criterion.depth
    references = [dataset.references.layers.get(name, {}) for name in dataset.layers]
    earlier = _early_ends(dataset, block.trees) if criterion.depth is None else {}
    gold, has_judgments = [], bool(dataset.judgments)
    for number, text_id in enumerate(block.ids):
        depths, judged, early = earlier.get(number, ()), {}, _NOTHING
        if has_judgments:
            own = dataset.judgments.with_origins(block.keys[number]).items()
            judged = {about: x for about, x in own if about.layer == last or about.layer in depths}
        if depths:
            early = {n: references[n][text_id] for n in depths if text_id in references[n]}
        gold.append(TextGold(last, references[last].get(text_id), judged, early))
    return gold


def _early_ends(dataset: Dataset, trees: Trees) -> Mapping[int, Collection[int]]:
    """By tree, the layers before the last in which a result may stand."""
    last = len(dataset.layers) - 1
    if dataset.is_search:
        return dict.fromkeys(range(len(trees)), range(last))
    ends = trees.leaves[trees.choosable & (trees.depth[trees.leaves] < last)]
    found: dict[int, set[int]] = {}
    for tree, depth in zip(trees.tree[ends].tolist(), trees.depth[ends].tolist(), strict=True):
        found.setdefault(tree, set()).add(depth)
    return found


class NodeClasses(NamedTuple):
    """`worth` is 1 for a right result and -1 for a wrong one, and less for the RATHER classes."""

    worth: Floats
    grade: Floats
    unjudged: Flags


def classify_nodes(
    trees: Trees, nodes: Ints, gold: Sequence[TextGold], criterion: Criterion
) -> NodeClasses:
    """`nodes` has an item per path. A judgment overrules the references."""
    spelt = normalised_value if criterion.normalise else None
    texts, values = trees.path_tree.tolist(), trees.values_of(nodes)

    def graded(right: RightValues | None) -> dict[str, float]:
        return {spelt(v): g for v, g in right.items()} if right and spelt else dict(right or {})

    by_text = [graded(own.right) for own in gold]
    compared = map(spelt, values) if spelt else values
    of_path = map(by_text.__getitem__, texts)
    grade = np.fromiter(map(dict.get, of_path, compared, repeat(0.0)), np.float64, len(values))
    known = np.array([own.right is not None for own in gold])[trees.path_tree]
    worth = np.where(grade > 0, 1.0, -1.0)
    needs_look = np.array([bool(own.judgments or own.early) for own in gold])[trees.path_tree]
    depths, rather = trees.depth[nodes].tolist(), RATHER_WORTH[criterion.mapping]
    by_steps = [own.judgments and any(about.after for about in own.judgments) for own in gold]
    for path in np.flatnonzero(needs_look & (nodes >= 0)).tolist():
        own, depth, value = gold[texts[path]], depths[path], values[path]
        judgment = own.judgments.get(Subject(depth, None, value))
        if by_steps[texts[path]]:
            steps = trees.values_above(nodes[path])
            judgment = own.judgments.get(SubjectAfter(depth, None, value, *steps), judgment)
        if judgment:
            worth[path], known[path] = verdict_worth(judgment.verdict, rather), True
            grade[path] = max(worth[path], 0) if judgment.grade is None else judgment.grade
        elif depth in own.early:
            grade[path] = graded(own.early[depth]).get(spelt(value) if spelt else value, 0.0)
            worth[path], known[path] = 1.0 if grade[path] > 0 else -1.0, True
    has_result = nodes >= 0
    counts = has_result & known
    return NodeClasses(
        np.where(counts, worth, 0.0), np.where(counts, grade, 0.0), has_result & ~known
    )


def count_values(
    values: Sequence[str], references: Sequence[Sequence[str]], text: Ints, criterion: Criterion
) -> Floats:
    assert criterion.metric.count
    references = [own or [""] for own in references]
    if criterion.normalise:
        values = list(map(normalised_value, values))
        references = [list(map(normalised_value, own)) for own in references]
    return criterion.metric.count(values, references, text)
