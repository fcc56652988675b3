"""The paths of a run of any shape against the gold: several sets to a layer, or explored."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from aaf_desktop.analysis.criterion import Criterion
from aaf_desktop.analysis.metrics import F1, as_mean
from aaf_desktop.analysis.results import (
    PathCounts,
    TextGold,
    count_values,
    gold_of_texts,
    result_nodes,
)
from aaf_desktop.analysis.scores import (
    RATHER_WORTH,
    score_layers,
    subjects_in,
    verdict_worth,
)
from aaf_desktop.model.dataset import Block, Dataset
from aaf_desktop.model.judgments import (
    Verdict,
    Verdicts,
    judged_subject,
    subject,
    verdict_of,
)
from aaf_desktop.model.ragged import Flags, Floats, Ints, owners, reduce_groups, repeat_groups
from aaf_desktop.model.run import Run
from aaf_desktop.model.tree_runs import trees_of
from aaf_desktop.model.trees import Trees


def count_run(dataset: Dataset, block: Block, run: Run, criterion: Criterion) -> PathCounts:
    """For a run of any shape, whose result in a layer may be several hypotheses."""
    (gold,) = gold_of_texts(dataset, block, criterion)
    verdicts = dataset.verdicts(run, normalise=criterion.normalise)
    own = _count_results(run, block.trees, gold, verdicts, criterion)
    if run.closing is not None or gold.depth != len(run.layers) - 1 or not own.judged[0]:
        return own
    ideal = _with_best_endings(run, gold, verdicts, criterion)
    ideal_trees = trees_of(ideal)
    best = _count_results(ideal, ideal_trees, gold, verdicts, criterion)
    is_better = best.merit > own.merit
    counts = np.where(is_better[:, None], best.counts, own.counts)
    merit, right = np.maximum(best.merit, own.merit), best.right | own.right
    values = list(block.trees.values)
    for node in own.result[is_better].tolist():
        values[node] = ideal_trees.values[node]
    reachable = replace(own, counts=counts, merit=merit, right=right, node_values=values)
    return replace(own, with_alternatives=reachable)


def _count_results(
    run: Run, trees: Trees, gold: TextGold, verdicts: Verdicts, criterion: Criterion
) -> PathCounts:
    result = result_nodes(trees, criterion.depth)
    hits, wrong, missing, size, f1 = np.zeros((5, run.path_count))
    # Of tied hypotheses of which one is right, the first is the result; F1 has always taken all.
    single = _without_ties(run)
    for depth in np.unique(trees.depth[result[result >= 0]]).tolist():
        paths = (result >= 0) & (trees.depth[result] == depth)
        own = {about: verdict for about, verdict in verdicts.items() if about.layer == depth}
        scores = score_layers(single, own, "lenient")[depth]
        hits[paths] = score_layers(single, own, criterion.mapping)[depth].hits[paths]
        wrong[paths] = scores.wrong[paths]
        missing[paths] = _unjudged_in(single, depth, own)[paths]
        size[paths] = (scores.hits + scores.wrong + missing)[paths]
        if criterion.metric is F1:
            f1[paths] = np.nan_to_num(score_layers(run, own, criterion.mapping)[depth].f1[paths])
    least = RATHER_WORTH[criterion.mapping] or 1.0
    right = (wrong + missing == 0) & (size > 0) & (hits >= least * size)
    judged = gold.right is not None or bool(gold.judgments)
    if criterion.metric.count:
        judged = bool(gold.references)
        counts = count_values(
            trees.values_of(result), [gold.references], trees.path_tree, criterion
        )
    else:
        counts = as_mean(
            f1 if criterion.metric is F1 else np.where(right, hits / np.maximum(size, 1), 0.0)
        )
    merit = criterion.metric.merits(counts)
    return PathCounts(np.array([judged]), counts, merit, right, missing > 0, result)


def _unjudged_in(run: Run, depth: int, verdicts: Verdicts) -> Floats:
    """For each path, how many hypotheses of its result have no class."""
    by_steps = {about.anywhere for about in verdicts if about.after}
    offered = subjects_in(run.layers[depth].offered, depth)
    missing = {own for own in offered - by_steps if judged_subject(verdicts, own) is None}
    return score_layers(run, dict.fromkeys(missing, Verdict.CORRECT))[depth].hits


def _without_ties(run: Run) -> Run:
    last = run.layers[-1].offered
    if run.closing is not None or not any(head.only_one for head in last.heads):
        return run
    set_of = owners(last.row_offsets)
    only_one = np.array([head.only_one for head in last.heads], bool)[last.head][set_of]
    known = np.where(np.isnan(last.confidence), -np.inf, last.confidence)
    return _with_last_offers(run, ~only_one | _first_highest(last.row_offsets, known))


def _with_best_endings(run: Run, gold: TextGold, verdicts: Verdicts, criterion: Criterion) -> Run:
    """The run in which the last layer offers only the best that it could have answered."""
    last, depth = run.layers[-1].offered, len(run.layers) - 1
    set_of = owners(last.row_offsets)
    if criterion.metric.count:
        values = [label.value for label in last.labels]
        counts = count_values(values, [gold.references], np.zeros(len(values), np.int64), criterion)
        merit = criterion.metric.merits(counts)[last.label] if values else np.zeros(0)
        keep = _first_highest(last.row_offsets, merit)
    else:
        pairs = last.head[set_of].astype(np.int64) * len(last.labels) + last.label
        distinct, inverse = np.unique(pairs, return_inverse=True)
        heads, labels = np.divmod(distinct, max(len(last.labels), 1))
        subjects = (
            subject(depth, last.heads[h].word, last.labels[n].value)
            for h, n in zip(heads.tolist(), labels.tolist(), strict=True)
        )
        rather = RATHER_WORTH[criterion.mapping]
        merit = np.array([verdict_worth(verdict_of(verdicts, own), rather) for own in subjects])[
            inverse
        ]
        several = ~np.array([head.only_one for head in last.heads], bool)[last.head][set_of]
        keep = _first_highest(last.row_offsets, merit) | (several & (merit > 0))
    return _with_last_offers(run, keep, level=True)


def _first_highest(offsets: Ints, values: Floats) -> Flags:
    highest = repeat_groups(offsets, reduce_groups(offsets, values, lambda rows: rows.max(axis=1)))
    leaders = np.flatnonzero(values >= highest)
    first = np.zeros(len(values), bool)
    first[leaders[np.unique(owners(offsets)[leaders], return_index=True)[1]]] = True
    return first


def _with_last_offers(run: Run, keep: Flags, *, level: bool = False) -> Run:
    """With `level`, all that is kept is equally confident, and so all is the result."""
    offered = run.layers[-1].offered.keep(keep)
    if level:
        offered = replace(offered, confidence=np.ones(len(offered.label)))
    return replace(run, layers=[*run.layers[:-1], replace(run.layers[-1], offered=offered)])
