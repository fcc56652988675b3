"""Hypotheses that nobody ranked: which layers hold samples, and which named system is greedy."""

from __future__ import annotations

import logging
from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Sequence
from dataclasses import replace

import numpy as np

from aaf_desktop.basics.ragged import Floats
from aaf_desktop.basics.words import listed
from aaf_desktop.measuring.defaults import criterion_for
from aaf_desktop.measuring.grading import grade_paths
from aaf_desktop.ratings.agreement_ratings import Vote
from aaf_desktop.ratings.ordering import first_best
from aaf_desktop.trees.dataset import Block, Dataset
from aaf_desktop.trees.hypothesis_rows import HypothesisRows
from aaf_desktop.trees.leaf_answers import leaves_by_text
from aaf_desktop.trees.nodes import LayerScale, Trees

_UNORDERED = "unordered"
"""The parameter of an imported run whose one layer came with no scale, confidences or ranks."""

_log = logging.getLogger(__name__)


def unordered_layers(rows: HypothesisRows, layers: Sequence[LayerScale]) -> list[int]:
    """The depths of the layers about whose order the source says nothing."""
    is_ordered = ~np.isnan(rows.confidence)
    if rows.rank is not None:
        is_ordered |= ~np.isnan(rows.rank)
    is_ordered[list(rows.mentions)] = True
    ordered = set(np.unique(rows.depth[is_ordered]).tolist())
    return [n for n, layer in enumerate(layers) if layer.scale is None and n not in ordered]


def with_samples_found(
    rows: HypothesisRows, layers: Sequence[LayerScale], unordered: Collection[int]
) -> list[LayerScale]:
    """A ranked list names each value once, so unordered rivals that repeat were drawn."""
    drawn = [depth for depth in unordered if _mostly_repeat(_rivals_by_text(rows, depth))]
    if drawn:
        _say_drawn([layers[depth].name for depth in drawn])
    return [LayerScale(x.name, "sample") if n in drawn else x for n, x in enumerate(layers)]


def _rivals_by_text(rows: HypothesisRows, depth: int) -> Iterable[Sequence[Hashable]]:
    in_layer = np.flatnonzero(rows.depth == depth)
    texts = defaultdict(list)
    for row, text, parent in zip(
        in_layer.tolist(), rows.text[in_layer].tolist(), rows.parent[in_layer].tolist(), strict=True
    ):
        if rows.values[row]:
            texts[text].append((parent, rows.values[row]))
    return texts.values()


def marked_as_unordered(block: Block) -> Block:
    made = block.provenance
    return replace(
        block, provenance=replace(made, parameters={**made.parameters, _UNORDERED: True})
    )


def as_samples_if_repeated(dataset: Dataset) -> Dataset:
    """Worked solutions all differ, and only their answers show that they were drawn."""
    blocks = dataset.blocks
    if len(dataset.layers) > 1 or not all(x.provenance.parameters.get(_UNORDERED) for x in blocks):
        return dataset
    texts = (leaves for block in blocks for leaves in leaves_by_text(block.trees))
    if not _mostly_repeat([leaf.answer for leaf in leaves if leaf.answer] for leaves in texts):
        return dataset
    _say_drawn(dataset.layers)
    return replace(dataset, blocks=list(map(_as_samples, blocks)))


def _as_samples(block: Block) -> Block:
    trees = replace(block.trees, layers=[LayerScale(block.layers[0], "sample")])
    if entries := trees.side_table:
        layers = [replace(entries.layers[0], scale="sample")]
        trees = replace(trees, side_table=replace(entries, layers=layers))
    parameters = {name: x for name, x in block.provenance.parameters.items() if name != _UNORDERED}
    made = replace(block.provenance, rating=Vote().name, parameters=parameters)
    return replace(block, load=lambda: trees, provenance=made)


def _mostly_repeat(texts: Iterable[Sequence[Hashable]]) -> bool:
    repeats = [len(set(rivals)) < len(rivals) for rivals in texts]
    return 2 * sum(repeats) > len(repeats)


def _say_drawn(layers: Sequence[str]) -> None:
    _log.warning(
        "The hypotheses in %s are taken as samples, since they repeat and have neither "
        "confidences nor ranks; --scale LAYER=score takes them as ranked.",
        listed(layers),
    )


def with_best_system_first(dataset: Dataset) -> Dataset:
    """In every text the systems stand by their figure, so the best is greedy and breaks ties."""
    if len(dataset.layers) != 1 or not dataset.has_gold:
        return dataset
    if dataset.typical_block.trees.layers[0].scale != "system":
        return dataset
    figures = _system_figures(dataset)
    return replace(dataset, blocks=[_in_order(block, figures) for block in dataset.blocks])


def _system_figures(dataset: Dataset) -> dict[str, float]:
    """Higher is better. Where a system gave nothing, it counts as the text's worst."""
    criterion = criterion_for(dataset)
    if criterion.metric.rank:
        criterion = criterion_for(dataset, metric="accuracy")
    worst_total: Floats | float = 0.0
    leads: dict[str, Floats | float] = defaultdict(float)
    for block in dataset.blocks:
        graded, trees = grade_paths(dataset, block, criterion), block.trees
        worst = graded.counts[first_best(trees.path_offsets, -graded.merit)]
        worst_total += worst[graded.judged].sum(axis=0)
        ahead = (graded.counts - worst[trees.path_tree]) * graded.judged[trees.path_tree, None]
        for system, lead in zip(trees.descriptions_of(trees.leaves), ahead, strict=True):
            leads[system] += lead
    metric = criterion.metric
    sign = 1 if metric.higher_is_better else -1
    return {
        system: sign * metric.figure_over(np.atleast_2d(worst_total + lead))
        for system, lead in leads.items()
    }


def _in_order(block: Block, figures: dict[str, float]) -> Block:
    trees = block.trees
    place = {x: n for n, x in enumerate(sorted(figures, key=figures.__getitem__, reverse=True))}
    places = [place[system] for system in trees.descriptions_of(trees.leaves)]
    nodes = trees.leaves[np.lexsort((np.array(places), trees.path_tree))]
    if (np.diff(nodes) == 1).all():
        return block
    values, answers = trees.values_of(nodes), trees.answers_of(nodes)
    ordered = Trees(
        layers=trees.layers,
        offsets=trees.offsets,
        parent=trees.parent,
        depth=trees.depth,
        values=values,
        confidence=trees.confidence[nodes],
        ending=trees.ending[nodes],
        scores={name: score[nodes] for name, score in trees.scores.items()},
        refs=trees.refs and [trees.refs[node] for node in nodes.tolist()],
        descriptions=trees.descriptions_of(nodes),
        answers=None if answers == values else answers,
    )
    return replace(block, load=lambda: ordered)
