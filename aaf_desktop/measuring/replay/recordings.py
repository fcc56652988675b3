"""Recorded trees in the form in which they are replayed."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import NamedTuple

import numpy as np

from aaf_desktop.basics.ragged import Flags, Floats, Ints, offsets_of
from aaf_desktop.ratings.held_out import HeldOutRating
from aaf_desktop.ratings.learned.learned_rating import LearnedRating
from aaf_desktop.ratings.rating import Rating
from aaf_desktop.spending.branches import Branches, Stage, with_only
from aaf_desktop.trees.dataset import Block, Dataset
from aaf_desktop.trees.hypothesis import TOKENS
from aaf_desktop.trees.hypothesis_rows import depth_name
from aaf_desktop.trees.nodes import Ending, Trees

_NODES_AT_ONCE = 50_000
_INSPECTED_BLOCKS = 20


def stages_of(dataset: Dataset) -> list[Stage] | None:
    """None unless each node is one hypothesis from a list or from samples."""
    layers = dataset.typical_block.trees.layers
    has_confidences = np.zeros(len(layers), bool)
    for block in (dataset.typical_block, *dataset.blocks[:_INSPECTED_BLOCKS]):
        trees = block.trees
        if trees.side_table and not trees.failed.all() and not _has_only_lists(trees):
            return None
        has_confidences[trees.depth[~np.isnan(trees.confidence) | (trees.sibling_rank > 0)]] = True
    steps_from = dataset.layers.index(depth_name(0)) if dataset.is_search else len(layers)
    return [
        Stage(x.scale, plain=not (x.scale or has_confidences[n]), repeats=n >= steps_from)
        for n, x in enumerate(layers)
    ]


def _has_only_lists(trees: Trees) -> bool:
    assert trees.side_table
    offers = [layer.offered for layer in trees.side_table.layers]
    is_open_ended = trees.side_table.closing is None and offers[-1].label.size
    return not is_open_ended and all(
        np.diff(sets.set_offsets).max(initial=0) <= 1 and all(x.only_one for x in sets.heads)
        for sets in offers
    )


@dataclass(frozen=True, eq=False)
class Recording:
    """Some texts that share their `rating`. `runs` are their positions in the data set.

    For each node, `path` is the number in the data set of the path that ends there, or -1. An entry
    `was_called` unless its branch was pruned, or only offered.
    """

    branches: Branches
    rating: Rating
    runs: Ints
    path: Ints
    was_called: Flags

    def shuffled(self, random: np.random.Generator) -> Recording:
        """As if the samples had been drawn in another order."""
        branches, trees = self.branches, self.branches.trees
        order = np.where(branches.is_sample, random.random(len(self.path)), 0)
        nodes = np.lexsort((order, trees.depth, trees.tree))
        entries = np.concatenate([nodes, len(nodes) + np.arange(len(trees))])
        shuffled = replace(
            branches, trees=with_only(trees, nodes), capacity=branches.capacity[entries]
        )
        return Recording(
            shuffled, self.rating, self.runs, self.path[nodes], self.was_called[entries]
        )

    def tokens(self, made: Ints) -> Floats:
        """For each text; NaN if none are recorded. An unrecorded call takes its layer's mean."""
        branches, trees = self.branches, self.branches.trees
        if TOKENS not in trees.scores:
            return np.full(len(trees), np.nan)
        spent, layers = np.nan_to_num(trees.scores[TOKENS]), len(branches.stages) + 1
        calls = np.bincount(branches.layer, branches.capacity * self.was_called, layers)
        mean = np.bincount(trees.depth, spent, layers) / np.maximum(calls, 1)
        lost = np.bincount(branches.text, made * ~self.was_called * mean[branches.layer])
        is_given = branches.turn < made[trees.sibling_set]
        return (lost + np.bincount(trees.tree, spent * is_given)).astype(np.float64)


class _Part(NamedTuple):
    """`was_called` is about the entry below each node."""

    trees: Trees
    words: Sequence[str]
    runs: Ints
    path: Ints
    was_called: Flags


def recordings(dataset: Dataset, stages: Sequence[Stage], rating: Rating) -> Iterator[Recording]:
    """Blocks are joined, since an explored one holds a single text. Each text gets its fold."""
    waiting: dict[int, list[_Part]] = {}
    sizes, first_path = Counter[int](), 0

    def joined(fold: int) -> Recording:
        del sizes[fold]
        return _joined(waiting.pop(fold), dataset, stages, _rating_of(rating, fold))

    for start, block in zip(dataset.starts, dataset.blocks, strict=False):
        whole = _part(block, start, first_path, len(stages))
        first_path += sum(block.path_counts)
        is_held_out = isinstance(rating, HeldOutRating)
        folds = rating.folds_of(block) if is_held_out else np.full(len(block), -1)  # type: ignore[attr-defined]
        for fold in np.unique(folds).tolist():
            part = _of_texts(whole, folds == fold)
            waiting.setdefault(fold, []).append(part)
            sizes[fold] += len(part.path)
            if sizes[fold] >= _NODES_AT_ONCE:
                yield joined(fold)
    yield from map(joined, list(waiting))


def _rating_of(rating: Rating, fold: int) -> Rating:
    """A few branches may all lack a rare score, as a fold's texts may."""
    if isinstance(rating, HeldOutRating):
        rating = (rating.folds[fold].rating if fold >= 0 else None) or rating.whole
    return replace(rating, is_fold=True) if isinstance(rating, LearnedRating) else rating


def _part(block: Block, start: int, first_path: int, layers: int) -> _Part:
    trees = block.trees
    path = np.where(trees.is_leaf, trees.first_path + first_path, -1)
    runs = start + np.arange(len(block))
    if trees.side_table is None:
        return _Part(trees, block.words, runs, path, ~trees.is_leaf)
    was_called = trees.ending != Ending.PRUNED
    leads_to = np.concatenate([below for _, below in trees.side_table.node_entries])
    is_void = (leads_to < 0) & (trees.ending != Ending.COMPLETE)  # stands for a call's nothing
    trees = _with_offered(
        replace(trees, ending=np.where(is_void, Ending.FAILED, trees.ending)), layers
    )
    added = (0, len(trees.parent) - len(path))
    path = np.pad(path, added, constant_values=-1)
    return _Part(trees, block.words, runs, path, np.pad(was_called, added))


def _with_offered(trees: Trees, layers: int) -> Trees:
    """One explored tree without its side table, and with a node for each branch not taken."""
    entries = trees.side_table
    assert entries
    flat, start = with_only(trees, np.arange(len(trees.parent))), 0
    rows = []
    for depth, layer in enumerate(entries.layers[: layers - 1]):
        source, _ = entries.node_entries[depth]
        taken = np.bincount(source, minlength=len(layer))
        above = start - len(entries.node_entries[depth - 1][0]) if depth else -1
        for entry in np.flatnonzero(taken < layer.offered.entry_sizes).tolist():
            nodes = (start + np.flatnonzero(source == entry)).tolist()
            left = Counter((flat.values[node], str(flat.confidence[node])) for node in nodes)
            for label, confidence in chain.from_iterable(layer.offered.rows_of(entry)):
                left[label.value, str(confidence)] -= 1
                if left[label.value, str(confidence)] < 0:
                    rows.append((above + entry, depth, label, confidence))
        start += len(source)
    if not rows:
        return flat
    parents, depths, labels, confidences = zip(*rows, strict=True)
    return replace(
        flat,
        offsets=flat.offsets + np.array([0, len(rows)]),
        parent=np.append(flat.parent, parents),
        depth=np.append(flat.depth, depths),
        values=[*flat.values, *(label.value for label in labels)],
        confidence=np.append(flat.confidence, confidences),
        ending=np.append(flat.ending, [Ending.PRUNED] * len(rows)),
        scores={
            name: np.append(score, [label.scores.get(name, np.nan) for label in labels])
            for name, score in flat.scores.items()
        },
        answers=flat.answers and [*flat.answers, *(label.answer for label in labels)],
    )


def _of_texts(part: _Part, texts: Flags) -> _Part:
    if texts.all():
        return part
    nodes = np.flatnonzero(texts[part.trees.tree])
    words = [part.words[text] for text in np.flatnonzero(texts).tolist()]
    trees = with_only(part.trees, nodes)
    return _Part(trees, words, part.runs[texts], part.path[nodes], part.was_called[nodes])


def _joined(
    parts: Sequence[_Part], dataset: Dataset, stages: Sequence[Stage], rating: Rating
) -> Recording:
    forest = [part.trees for part in parts]
    starts = offsets_of(np.array([len(x.parent) for x in forest])).tolist()
    has_answers = any(x.answers for x in forest)
    trees = Trees(
        layers=dataset.typical_block.trees.layers,
        offsets=offsets_of(np.concatenate([np.diff(x.offsets) for x in forest])),
        parent=np.concatenate(
            [np.where(x.parent < 0, -1, x.parent + n) for x, n in zip(forest, starts, strict=False)]
        ),
        depth=np.concatenate([x.depth for x in forest]),
        values=[value for x in forest for value in x.values],
        confidence=np.concatenate([x.confidence for x in forest]),
        ending=np.concatenate([x.ending for x in forest]),
        scores={
            name: np.concatenate([x.scores.get(name, x.confidence * np.nan) for x in forest])
            for name in dict.fromkeys(name for x in forest for name in x.scores)
        },
        answers=[a for x in forest for a in x.answers or x.values] if has_answers else None,
    )
    words = [text for part in parts for text in part.words]
    was_called = np.concatenate([*(part.was_called for part in parts), np.ones(len(trees), bool)])
    return Recording(
        branches=Branches(trees, words, stages, _capacity(trees, stages)),
        rating=rating,
        runs=np.concatenate([part.runs for part in parts]),
        path=np.concatenate([part.path for part in parts]),
        was_called=was_called,
    )


def _capacity(trees: Trees, stages: Sequence[Stage]) -> Ints:
    """An entry without recorded samples would have got as many as any in its layer."""
    is_over = trees.is_leaf & np.isin(trees.ending, (Ending.COMPLETE, Ending.FAILED))
    goes_on = np.append(~is_over & (trees.depth < len(stages) - 1), np.ones(len(trees), bool))
    layer = np.append(trees.depth + 1, np.zeros(len(trees), np.int64))
    children = np.bincount(trees.sibling_set, minlength=len(layer))
    capacity = goes_on.astype(np.int64)
    for depth in (n for n, stage in enumerate(stages) if stage.is_sampled):
        here = goes_on & (layer == depth)
        capacity[here] = np.where(children[here], children[here], children[here].max(initial=1))
    return capacity
