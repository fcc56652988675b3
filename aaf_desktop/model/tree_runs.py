"""Between the two forms of a tree: a `Run`, to look at and to save, and `Trees`, to measure."""

from __future__ import annotations

import json
import math
import threading
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from aaf_desktop.model.ragged import Floats, Ints, offsets_of, owners
from aaf_desktop.model.run import CLOSING, STEP_SEPARATOR, Layer, Provenance, Remark, Run
from aaf_desktop.model.sets import BareHypothesis, BareSet, Sets
from aaf_desktop.model.trees import Ending, LayerScale, Trees, logarithms

ENDING_REMARKS = [Remark(ending.note) for ending in Ending]
INFERRED = "inferred_scales"
"""The parameter of an imported run that names the layers whose scale nobody declared."""
_SCORES = "scores"


def scores_extra(scores: Mapping[str, float], extra: str = "") -> str:
    """A label's `extra`, with these named scores added. NaN removes one."""
    before = _scores_in(extra)
    known = {name: score for name, score in {**before, **scores}.items() if math.isfinite(score)}
    if known == before:
        return extra
    return json.dumps(json.loads(extra or "{}") | {_SCORES: known}, separators=(",", ":"))


def scores_of(label: BareHypothesis) -> dict[str, float]:
    """A hypothesis's named scores."""
    return _scores_in(label.extra)


def _scores_in(extra: str) -> dict[str, float]:
    given = json.loads(extra).get(_SCORES) if _SCORES in extra else None
    if not isinstance(given, dict):
        return {}
    return {name: float(score) for name, score in given.items() if isinstance(score, int | float)}


def run_of(trees: Trees, tree: int, text: str, provenance: Provenance) -> Run:
    """One of the trees as a closed run."""
    own = trees.take(np.array([tree]))
    levels: list[Layer] = []
    entry_of = np.zeros(len(own.parent) + 1, np.int32)  # by node; the last is the root, as -1
    nothing = np.zeros(0, np.int64)
    above, labels_above = np.array([-1]), list[BareHypothesis]()
    for depth in range(int(own.depth.max()) + 2):
        nodes = own.by_depth[depth] if depth < len(own.layers) else nothing
        nodes = nodes[np.argsort(entry_of[own.parent[nodes]], kind="stable")]
        entry_of[nodes] = np.arange(len(nodes))
        name, scale, _ = own.layers[depth] if len(nodes) else LayerScale(CLOSING)
        labels = list(_labels(own, nodes))
        sizes = np.bincount(entry_of[own.parent[nodes]], minlength=len(above))
        if depth:
            head = BareSet(own.layers[depth - 1].name, source=0)
            chosen = _sets(np.ones_like(sizes), head, labels_above, own.confidence[above])
        else:
            chosen = _sets(np.zeros_like(sizes), BareSet(), [], np.zeros(0))
        ending = np.where(sizes == 0, own.ending[above], Ending.COMPLETE)
        levels.append(
            Layer(
                name=name,
                parent=entry_of[own.parent[above]] if depth else np.array([-1], np.int32),
                offered=_sets(sizes, BareSet(name), labels, own.confidence[nodes]),
                chosen=chosen,
                recorded=np.full(len(above), depth > 0),
                remark=ending.astype(np.int32),
                remarks=ENDING_REMARKS,
                scale=scale,
            )
        )
        above, labels_above = nodes, labels
    return Run(text, levels[:-1], provenance, closing=levels[-1])


def _labels(trees: Trees, nodes: Ints) -> Iterator[BareHypothesis]:
    for node in nodes.tolist():
        yield BareHypothesis(
            trees.values[node],
            trees.descriptions[node] if trees.descriptions else "",
            trees.refs[node] if trees.refs else "",
            scores_extra({name: float(score[node]) for name, score in trees.scores.items()}),
        )


def _sets(sizes: Ints, head: BareSet, labels: list[BareHypothesis], confidence: Floats) -> Sets:
    """One set for each entry whose size is not 0, with a row for each label."""
    filled = sizes > 0
    return Sets(
        set_offsets=offsets_of(filled.astype(np.int64)),
        head=np.zeros(int(filled.sum()), np.int32),
        row_offsets=offsets_of(sizes[filled]),
        label=np.arange(len(labels), dtype=np.int32),
        confidence=confidence,
        heads=[head],
        labels=labels,
    )


class _LayerNodes(NamedTuple):
    """Nodes of one layer: the entry of `sets` that says what each holds, and the entry of the
    layer that offered it."""

    sets: Sets
    rows: Ints
    offered_by: Ints


_known_trees: WeakKeyDictionary[Run, Trees] = WeakKeyDictionary()
_locks: WeakKeyDictionary[Run, threading.Lock] = WeakKeyDictionary()
"""Jobs that want the same large tree build it once."""


def trees_of(run: Run) -> Trees:
    """A run as one tree with the same paths, in the same order.

    Each branch is a node. Unless the run is closed, so is the result of each leaf.
    """
    if run not in _known_trees:
        with _locks.setdefault(run, threading.Lock()):
            if run not in _known_trees:
                _known_trees[run] = _build_trees(run)
    return _known_trees[run]


def _build_trees(run: Run) -> Trees:
    columns: dict[str, list[Floats]] = {"confidence": [], "steps": []}
    scores: list[tuple[int, dict[str, Floats]]] = []
    parents, depths = [], []
    values: list[str] = []
    start_above = 0
    for depth, layer in enumerate(run.layers):
        start = len(values)
        for sets, rows, offered_by in _choices(run, depth):
            scores.append((len(values), {n: s[rows] for n, s in _score_sums(sets).items()}))
            parents.append(offered_by + start_above if depth else np.full(len(rows), -1))
            depths.append(np.full(len(rows), depth, np.int32))
            values += _joined_values(sets, rows)
            columns["confidence"].append(_entry_means(sets, sets.confidence)[rows])
            columns["steps"].append(_entry_steps(layer, sets)[rows])
        start_above = start
    named = {name: np.full(len(values), np.nan) for _, own in scores for name in own}
    for start, own in scores:
        for name, column in own.items():
            named[name][start : start + len(column)] = column
    inferred = run.provenance.parameters.get(INFERRED) or ()
    trees = Trees(
        layers=[LayerScale(x.title, x.scale, x.name in inferred) for x in run.layers],
        offsets=np.array([0, len(values)]),
        parent=np.concatenate(parents),
        depth=np.concatenate(depths),
        values=values,
        confidence=np.concatenate(columns["confidence"]),
        ending=np.zeros(len(values), np.int8),
        scores=named,
    )
    trees.ending[trees.leaves] = _path_endings(run)
    if holds_single_choices(run):
        return trees
    return replace(trees, selection_steps=np.concatenate(columns["steps"]))


def holds_single_choices(run: Run) -> bool:
    """Whether it is closed, and each of its branches one hypothesis about the whole text."""
    return run.closing is not None and all(
        (level.chosen.entry_sizes == 1).all()
        and all(head.word is None and head.only_one for head in level.chosen.heads)
        for level in run.levels[1:]
    )


def _choices(run: Run, depth: int) -> Iterator[_LayerNodes]:
    """First a node for each entry of the level below, in its order, and then the leaves'."""
    layer = run.layers[depth]
    if depth + 1 < len(run.levels):
        below = run.levels[depth + 1]
        if below.recorded.all():
            yield _LayerNodes(below.chosen, np.arange(len(below)), below.parent)
        else:
            yield _LayerNodes(_first_of_ties(layer.baseline), below.parent, below.parent)
    leaves = np.flatnonzero(np.diff(run.child_offsets[depth]) == 0)
    if run.closing is None and len(leaves):
        yield _LayerNodes(_first_of_ties(run.leaf_results(layer)), leaves, leaves)


def _first_of_ties(sets: Sets) -> Sets:
    set_of = owners(sets.row_offsets)
    only_one = np.array([head.only_one for head in sets.heads], bool)[sets.head][set_of]
    return sets.keep(~only_one | (np.arange(len(set_of)) == sets.row_offsets[set_of]))


def _joined_values(sets: Sets, entries: Ints) -> list[str]:
    """Equal selections are joined once, since a large run repeats few of them very often."""
    marks = np.random.default_rng(0).integers(2**63, size=len(sets.labels), dtype=np.uint64)
    place = np.arange(len(sets.label)) - np.repeat(sets.entry_offsets[:-1], sets.entry_sizes)
    running = np.zeros(len(sets.label) + 1, np.uint64)
    np.cumsum(marks[sets.label] * (2 * place + 1).astype(np.uint64), out=running[1:])
    sums = np.diff(running[sets.entry_offsets])[entries]
    _, first, inverse = np.unique(sums, return_index=True, return_inverse=True)
    cuts = sets.entry_offsets
    joined = [
        STEP_SEPARATOR.join(
            [sets.labels[n].value for n in sets.label[cuts[e] : cuts[e + 1]].tolist()]
        )
        for e in entries[first].tolist()
    ]
    return [joined[n] for n in inverse.tolist()]


def _entry_sums(sets: Sets, per_row: Floats) -> tuple[Floats, Floats]:
    """The sum of each entry's known numbers, and how many they are."""
    known = ~np.isnan(per_row)
    entry = owners(sets.entry_offsets)[known]
    sums, counts = (
        np.bincount(entry, per_row[known], len(sets)),
        np.bincount(entry, None, len(sets)),
    )
    return sums.astype(np.float64), counts.astype(np.float64)


def _entry_means(sets: Sets, per_row: Floats) -> Floats:
    sums, counts = _entry_sums(sets, per_row)
    return np.where(counts > 0, sums / np.maximum(counts, 1), np.nan)


def _entry_steps(layer: Layer, sets: Sets) -> Floats:
    lowest = layer.offered.bounds[0] if layer.offered.bounds else np.nan
    steps = np.where(np.isnan(sets.confidence), lowest, sets.confidence)
    return _entry_sums(sets, logarithms(steps) if layer.scale == "probability" else steps)[0]


def _score_sums(sets: Sets) -> dict[str, Floats]:
    if not any(_SCORES in label.extra for label in sets.labels):
        return {}
    scores = list(map(scores_of, sets.labels))
    summed = {}
    for name in dict.fromkeys(name for own in scores for name in own):
        per_label = np.array([own.get(name, np.nan) for own in scores])
        sums, counts = _entry_sums(sets, per_label[sets.label])
        summed[name] = np.where(counts > 0, sums, np.nan)
    return summed


def _path_endings(run: Run) -> Ints:
    pruned = run.paths_ending_with(Ending.PRUNED.note) & ~run.choosable
    return np.where(pruned, Ending.PRUNED, np.where(run.choosable, 0, Ending.NOT_EXPANDED))
