"""Every path of a block against the gold, under one criterion."""

from __future__ import annotations

import numpy as np

from aaf_desktop.analysis.criterion import Criterion
from aaf_desktop.analysis.metrics import F1, GRADE, as_mean
from aaf_desktop.analysis.results import (
    PathCounts,
    classify_nodes,
    count_values,
    gold_of_texts,
    result_nodes,
)
from aaf_desktop.analysis.run_counts import count_run
from aaf_desktop.model.dataset import Block, Dataset
from aaf_desktop.model.run import Run
from aaf_desktop.model.tree_runs import holds_single_choices


def count_paths(dataset: Dataset, block: Block, criterion: Criterion) -> PathCounts:
    content = block.load()
    if isinstance(content, Run) and not holds_single_choices(content):
        return count_run(dataset, block, content, criterion)
    trees = block.trees
    result = result_nodes(trees, criterion.depth)
    gold = gold_of_texts(dataset, block, criterion)
    classes = classify_nodes(trees, result, gold, criterion)
    judged = np.array([bool(own.right is not None or own.judgments or own.early) for own in gold])
    metric, right = criterion.metric, classes.worth > 0
    if metric.count:
        references = [own.references for own in gold]
        judged &= np.array(list(map(bool, references)))
        counts = count_values(trees.values_of(result), references, trees.path_tree, criterion)
        if not metric.compares_words:  # it is all or nothing, and so says itself what is right
            right = (counts[:, 0] > 0) & (result >= 0)
    elif metric is GRADE:
        counts = as_mean(classes.grade)
    elif metric is F1:
        to_find = np.array([own.to_find(criterion) for own in gold])[trees.path_tree]
        hits = np.maximum(classes.worth, 0)
        counts = as_mean(2 * hits / np.where(right, hits + np.maximum(to_find, hits), 1))
    else:
        counts = as_mean(np.maximum(classes.worth, 0))
    return PathCounts(judged, counts, metric.merits(counts), right, classes.unjudged, result)
