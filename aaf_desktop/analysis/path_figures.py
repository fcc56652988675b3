"""The figures of every path of a block in the judged layers, and how much of it is judged."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from aaf_desktop.analysis.criterion import Criterion
from aaf_desktop.analysis.metrics import F1
from aaf_desktop.analysis.path_counts import count_paths
from aaf_desktop.analysis.results import classify_nodes, gold_of_texts, result_nodes
from aaf_desktop.analysis.scores import LayerScores, score_layers, unjudged
from aaf_desktop.model.dataset import Block, Dataset
from aaf_desktop.model.judgments import Subject, Verdicts
from aaf_desktop.model.ragged import Flags, Floats, Ints, count_groups, offsets_of
from aaf_desktop.model.run import Run
from aaf_desktop.model.tree_runs import holds_single_choices


@dataclass(frozen=True, eq=False)
class PathFigures:
    """`judged` and `recall` have an item for each text, and the rest one for each path.

    `recall` is the share of what is correct that some path finds. `merit` orders a text's paths,
    best highest, and only one that `is_hit` is worth ranking. `counts` are the metric's or, under
    F1, hits, wrong hypotheses, and all that there is to find.
    """

    judged: Flags
    recall: Floats
    merit: Floats
    is_hit: Flags
    counts: Sequence[Floats]

    def counts_of(self, paths: Ints) -> Floats:
        """A row for each of these paths."""
        return np.stack([column[paths] for column in self.counts], axis=-1)


def precision_recall_f1(counts: Floats) -> list[Floats]:
    """From rows of counts under F1. A quotient of 0 and 0 is NaN."""
    hits, wrong, correct = counts.T
    with np.errstate(invalid="ignore"):
        return [hits / (hits + wrong), hits / correct, 2 * hits / (hits + wrong + correct)]


def general_run(block: Block) -> Run | None:
    """The block's run if its trees cannot stand for it: it is explored, or has several sets."""
    content = block.load()
    return content if isinstance(content, Run) and not holds_single_choices(content) else None


def path_figures(
    dataset: Dataset, block: Block, criteria: Sequence[Criterion]
) -> list[PathFigures]:
    """The criteria differ only in their layer."""
    if criteria[0].metric is not F1:
        return [_under_metric(dataset, block, criterion) for criterion in criteria]
    run = general_run(block)
    if run is None:
        return [_f1_of_trees(dataset, block, criterion) for criterion in criteria]
    verdicts = dataset.verdicts(run, normalise=criteria[0].normalise)
    scores = score_layers(run, verdicts, criteria[0].mapping)
    return [_f1_of_run(dataset, block, run, scores, criterion) for criterion in criteria]


def _under_metric(dataset: Dataset, block: Block, criterion: Criterion) -> PathFigures:
    own = count_paths(dataset, block, criterion)
    offsets = offsets_of(np.array(block.path_counts))
    merit = np.where(own.reachable, own.merit, -np.inf)
    is_hit = own.reachable if criterion.metric.compares_words else merit > 0
    recall = np.minimum(count_groups(offsets, own.right), 1).astype(np.float64)
    return PathFigures(own.judged, recall, merit, is_hit, list(own.counts.T))


def _under_f1(judged: Flags, found: Floats, correct: Floats, *counts: Floats) -> PathFigures:
    hits, wrong, correct_per_path = counts
    with np.errstate(invalid="ignore"):
        f1 = np.where(hits > 0, 2 * hits / (hits + wrong + correct_per_path), 0.0)
        return PathFigures(judged, found / correct, f1, f1 > 0, counts)


def _f1_of_trees(dataset: Dataset, block: Block, criterion: Criterion) -> PathFigures:
    trees = block.trees
    result = result_nodes(trees, criterion.depth)
    gold = gold_of_texts(dataset, block, criterion)
    worth = classify_nodes(trees, result, gold, criterion).worth
    judged = np.array([own.right is not None or bool(own.judgments) for own in gold])
    right = np.flatnonzero(worth > 0)
    right = right[np.argsort(worth[right])]  # so that a value keeps the best of its classes
    subjects = zip(trees.path_tree[right].tolist(), trees.values_of(result[right]), strict=True)
    worths = dict(zip(subjects, worth[right].tolist(), strict=True))
    texts = np.array([text for text, _ in worths], np.int64)
    found = np.bincount(texts, list(worths.values()), len(block))
    # References are alternatives, so there is one thing to find however many of them are offered.
    correct = np.array([own.to_find(criterion) for own in gold], np.float64)
    correct = np.maximum(correct, np.maximum.reduceat(worth, trees.path_offsets[:-1]))
    counts = np.maximum(worth, 0), np.maximum(-worth, 0), correct[trees.path_tree]
    return _under_f1(judged, np.minimum(found, correct), correct, *counts)


def _f1_of_run(
    dataset: Dataset, block: Block, run: Run, scores: Sequence[LayerScores], criterion: Criterion
) -> PathFigures:
    """A text with any judgment counts in all layers. References speak for their own layer only."""
    depth = len(dataset.layers) - 1 if criterion.depth is None else criterion.depth
    has_references = dataset.right_values(block.ids[0], dataset.layers[depth]) is not None
    judged = has_references or bool(dataset.judgments.with_origins(block.keys[0]))
    nothing = np.zeros(run.path_count)
    if run.closing is not None and criterion.depth is None:
        depth = len(scores) - 1
    own = scores[depth] if depth < len(scores) else LayerScores(nothing, nothing, 0.0, 0.0)
    hits, wrong, correct = own.hits, own.wrong, np.broadcast_to(own.correct, run.path_count)
    found = own.found
    if run.closing is not None:  # paths may be pruned, or have their result in an earlier layer
        result = result_nodes(block.trees, criterion.depth)
        depths = np.where(result >= 0, block.trees.depth[result], -1)
        ends_in = [depths == n for n in range(len(scores))]
        hits = np.select(ends_in, [layer.hits for layer in scores])
        wrong = np.select(ends_in, [layer.wrong for layer in scores])
        correct = np.select(ends_in, [layer.correct for layer in scores], own.correct)
        found = found if hits.any() else 0.0
    totals = np.array([judged]), np.array([found]), np.array([own.correct])
    return _under_f1(*totals, hits, wrong, correct)


class JudgedCounts(NamedTuple):
    """For each text, how many classes its gold gives, and how many hypotheses have none.

    Of an explored run, `unjudged_subjects` names those, since its text may have other runs.
    """

    judged: Ints
    unjudged: Ints
    unjudged_subjects: set[Subject] | None = None


def judged_counts_of(dataset: Dataset, block: Block) -> JudgedCounts:
    run = general_run(block)
    if run is None:
        return _judged_counts_of_trees(dataset, block)
    verdicts: Verdicts = dataset.verdicts(run)
    missing = unjudged(run, verdicts)
    return JudgedCounts(np.array([len(verdicts)]), np.array([len(missing)]), missing)


def _judged_counts_of_trees(dataset: Dataset, block: Block) -> JudgedCounts:
    trees = block.trees
    by_layer = [dataset.references.layers.get(name, {}) for name in dataset.layers]
    has_references = np.array([[text_id in own for text_id in block.ids] for own in by_layer])
    is_covered = has_references[trees.depth, trees.tree]
    answers = trees.leaves[trees.choosable]
    is_covered[answers] |= has_references[-1, trees.tree[answers]]
    judged, rest = count_groups(trees.offsets, is_covered), np.flatnonzero(~is_covered)
    places = trees.tree[rest].tolist(), trees.depth[rest].tolist()
    missing = set(zip(*places, trees.values_of(rest), strict=True))
    for text, key in enumerate(block.keys if dataset.judgments else ()):
        subjects = dataset.judgments.with_origins(key)
        missing -= {(text, about.layer, about.value) for about in subjects}
        judged[text] = max(judged[text], len(subjects))
    texts = np.array([text for text, _, _ in missing], np.int64)
    return JudgedCounts(judged, np.bincount(texts, minlength=len(block)))
