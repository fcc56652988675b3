"""From a source file to a data set. An import builds the tree that it is given."""

from __future__ import annotations

import logging
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import numpy as np

from aaf_desktop.basics import limits
from aaf_desktop.basics.errors import AafError, at_place, suggest
from aaf_desktop.basics.progress import Progress, quiet
from aaf_desktop.basics.ragged import Ints, offsets_of
from aaf_desktop.basics.version import __version__
from aaf_desktop.basics.words import counted, keyword, listed
from aaf_desktop.exploring.plan import DEFAULT_BUDGET, Plan
from aaf_desktop.files.decoding import reading
from aaf_desktop.files.tables.frames import GivenTable, as_file
from aaf_desktop.importing.answers import with_answers
from aaf_desktop.importing.combining import Combiner, steps_before_rows
from aaf_desktop.importing.failed_texts import answered_rows, with_failures
from aaf_desktop.importing.import_labels import imported_judgments
from aaf_desktop.importing.tree_shapes import RowNodes, TreeShape, product_nodes, tree_shapes
from aaf_desktop.importing.unranked import marked_as_unordered, unordered_layers, with_samples_found
from aaf_desktop.sources.fields import parse_scale
from aaf_desktop.sources.format_catalog import grouped_sources, read_source
from aaf_desktop.sources.given_ranks import in_rank_order, with_confidence_as_score
from aaf_desktop.sources.source_format import ReadOptions
from aaf_desktop.spending.adaptive import ADAPTIVE
from aaf_desktop.stores.adding.numbering import joined_shards
from aaf_desktop.trees.dataset import Block, Dataset, block_of
from aaf_desktop.trees.hypothesis import UNRANKED, Scale, check_scale
from aaf_desktop.trees.hypothesis_rows import HypothesisRows
from aaf_desktop.trees.nodes import Cell, Ending, LayerScale, Trees
from aaf_desktop.trees.run import FIELDS_METRIC, IMPORTED, INFERRED, Provenance, Run

BLOCK_NODES = 20_000
"""Enough for NumPy to pay, and few enough to load in a few milliseconds."""

_log = logging.getLogger(__name__)


def import_hypotheses(
    source: GivenTable,
    *,
    columns: Mapping[str, str] | None = None,
    scales: Mapping[str, str | None] | None = None,
    answer: str | None = None,
    preset: str | None = None,
    budget: int | None = None,
    progress: Progress = quiet,
) -> Dataset:
    """Make a `Dataset` from a source, and say how layers without parents are combined.

    Args:
        source: A file in any format that is read, a data frame, or rows as dicts.
        columns: For a field of ours, the source's column, key or path, as in {"value": "guess"}. ""
            means none.
        scales: For a layer, what its confidences are: "probability", "log-probability", "cost",
            "score" or "sample".
        answer: The part of a value that is compared and voted on: "boxed", "last-number", "letter",
            "math", "whole", "regex:PATTERN" or "module:function". By default, what the data shows.
        preset: The strategy that combines the layers that no row names as a parent. By default
            "beam", or "full" in a text with parents, so that no given branch is pruned.
        budget: The most paths that such combining keeps for a text.
        progress: Called with a message, the steps done and their total.

    >>> rows = [
    ...     {"text": "hi", "value": "hi", "confidence": 0.6, "correct": "yes"},
    ...     {"text": "hi", "value": "high", "confidence": 0.4, "correct": "no"},
    ... ]
    >>> aaf.import_hypotheses(rows)[0]
    <Run 'hi': 1 layers, 2 paths>
    """
    options = ReadOptions(columns=columns or {}, scales=scales or {}, answer=answer)
    with as_file(source, "the rows") as path:
        return import_source(path, options, preset, budget, progress)


def import_sources(
    paths: Sequence[Path],
    options: ReadOptions,
    preset: str | None = None,
    budget: int | None = None,
    progress: Progress = quiet,
) -> Dataset:
    """Several files make one data set, so no text may be in two of them."""
    groups = grouped_sources(list(dict.fromkeys(paths)), options)
    return joined_shards([import_source(*group, preset, budget, progress) for group in groups])


def import_source(
    path: Path,
    options: ReadOptions,
    preset: str | None = None,
    budget: int | None = None,
    progress: Progress = quiet,
) -> Dataset:
    progress(f"Reading {path.name}")
    rows = read_source(path, options, progress)
    with reading(path):
        return dataset_from_rows(
            rows, options.scales, preset, budget, progress, answer=options.answer
        )


def dataset_from_rows(
    rows: HypothesisRows,
    scales: Mapping[str, str | None] | None = None,
    preset: str | None = None,
    budget: int | None = None,
    progress: Progress = quiet,
    *,
    answer: str | None = None,
) -> Dataset:
    given, rows = rows, answered_rows(rows)
    layers = layer_scales(rows, scales or {})
    declared = set(map(keyword, scales or {}))
    unordered = [
        n for n in unordered_layers(rows, layers) if keyword(layers[n].name) not in declared
    ]
    layers = with_samples_found(rows, layers, unordered)
    costs = np.array([layer.scale == "cost" for layer in layers])[rows.depth]
    rows = replace(rows, confidence=np.where(costs, -rows.confidence, rows.confidence))
    for depth, layer in enumerate(layers):
        if layer.scale in UNRANKED and not np.isnan(rows.confidence[rows.depth == depth]).all():
            rows, _ = with_confidence_as_score(rows, depth)
    if layers[-1].scale in UNRANKED:
        rows = replace(rows, rating="VOTE")
    rows, by_rank_alone = in_rank_order(rows, layers)
    layers = [LayerScale(x.name) if x.name in by_rank_alone else x for x in layers]
    if (preset := Plan(preset, budget=budget).preset) == ADAPTIVE:
        remedy = 'Import without it; "aaf diagnose" then replays it.'
        raise AafError("adaptive saves calls, and an import makes none", remedy=remedy)
    builder = _Builder(rows, layers, preset, budget)
    blocks = []
    for texts in builder.stretches():
        progress("Building trees", texts.start, len(rows.ids))
        blocks.append(builder.block(texts))
    if unordered == [0] and layers == [LayerScale(layers[0].name)]:
        blocks = list(map(marked_as_unordered, blocks))
    keys = [key for block in blocks for key in block.keys] if rows.labels else []
    dataset = Dataset(
        blocks,
        imported_judgments(rows, keys, builder.ways_to),
        rows.references,
        order_is_reliable=rows.order_is_reliable,
        numbered_ids=frozenset(rows.ids if rows.ids_are_numbered else ()),
    )
    builder.give_notices()
    return with_failures(with_answers(dataset, answer, progress), given)


def layer_scales(rows: HypothesisRows, declared: Mapping[str, str | None]) -> list[LayerScale]:
    """An undeclared layer wholly within [0, 1] holds probabilities, and any other scores."""
    if len(rows.layers) > limits.LAYERS:
        raise AafError(f"the tree is deeper than the limit of {limits.LAYERS} layers")
    scales: dict[str, Scale | None] = dict(rows.layers)
    names = {keyword(name): name for name in scales}
    for layer, given in declared.items():
        if keyword(layer) not in names:
            raise AafError(f'there is no layer "{layer}"', remedy=suggest(layer, scales))
        scales[names[keyword(layer)]] = parse_scale(given) if given else None
    improbable = (rows.confidence < 0) | (rows.confidence > 1 + 1e-6)
    known, layers = ~np.isnan(rows.confidence), []
    for depth, (name, scale) in enumerate(scales.items()):
        own = rows.depth == depth
        outside = np.flatnonzero(own & improbable)
        if scale and len(outside):
            with at_place(rows.place(int(outside[0]))):
                check_scale(scale, rows.confidence[outside[0]])
        if scale or not (own & known).any():
            layers.append(LayerScale(name, scale))
        else:
            layers.append(LayerScale(name, "score" if len(outside) else "probability", True))
    return layers


class _Builder:
    """Cuts the rows into blocks."""

    def __init__(
        self, rows: HypothesisRows, layers: list[LayerScale], preset: str | None, budget: int | None
    ) -> None:
        self._rows, self._layers, self._preset, self._budget = rows, layers, preset, budget
        self._order = np.argsort(rows.text, kind="stable")
        self._offsets = offsets_of(np.bincount(rows.text, minlength=len(rows.ids)))
        self._position = np.argsort(self._order)
        self._ending = _endings(rows)
        self._combiner = Combiner(rows, layers, self._ending == Ending.PRUNED, preset, budget)
        self._shapes, nodes = tree_shapes(rows, preset, budget)
        self._nodes_before = np.append(0, np.cumsum(nodes))
        self._ways: dict[int, dict[int, set[tuple[str, ...]]]] = {}
        self._not_expanded = 0
        self._cut_short: list[str] = []

    def stretches(self) -> Iterator[range]:
        """The texts of each block: some of one shape, or a single one that must be combined."""
        start, count = 0, len(self._rows.ids)
        ends = (
            np.flatnonzero(
                (np.diff(self._shapes, append=-1) != 0) | (self._shapes == TreeShape.COMBINED)
            )
            + 1
        )
        while start < count:
            full = np.searchsorted(self._nodes_before, self._nodes_before[start] + BLOCK_NODES)
            stop = int(min(full, ends[np.searchsorted(ends, start, "right")]))
            yield range(start, stop)
            start = stop

    def _rows_of(self, texts: range) -> Ints:
        return self._order[self._offsets[texts.start] : self._offsets[texts.stop]]

    def block(self, texts: range) -> Block:
        rows, part = self._rows, slice(texts.start, texts.stop)
        columns = {name: cells[part] for name, cells in rows.columns.items()}
        shape = self._shapes[texts.start]
        if shape == TreeShape.COMBINED:
            return replace(block_of(self._combined_run(texts.start)), columns=columns)
        is_given = shape == TreeShape.GIVEN
        trees = self._trees(
            self._given_nodes(texts) if is_given else product_nodes(rows, self._rows_of(texts))
        )
        self._not_expanded += int((trees.ending[trees.leaves] == Ending.NOT_EXPANDED).sum())
        return Block(
            ids=rows.ids[part],
            words=rows.words[part],
            columns=columns,
            path_counts=np.diff(trees.path_offsets).tolist(),
            layers=tuple(rows.layers),
            provenance=self._provenance
            if is_given
            else replace(self._provenance, strategy=self._preset or "beam"),
            load=lambda: trees,
        )

    @cached_property
    def _provenance(self) -> Provenance:
        has_parents = (self._rows.parent >= 0).any()
        inferred = [layer.name for layer in self._layers if layer.inferred]
        return Provenance(
            pipeline=IMPORTED,
            strategy=IMPORTED if has_parents else self._preset or "beam",
            parameters={
                "budget": self._budget,
                "mode": "written",
                "layers": {},
                INFERRED: inferred,
                **({FIELDS_METRIC: self._rows.metric} if self._rows.metric else {}),
            },
            seed=0,
            rating=self._rows.rating,
            product_version=__version__,
        )

    def _given_nodes(self, texts: range) -> RowNodes:
        own, first = self._rows_of(texts), self._offsets[texts.start]
        parent = self._rows.parent[own]
        offsets = self._offsets[texts.start : texts.stop + 1] - first
        return RowNodes(own, np.where(parent < 0, -1, self._position[parent] - first), offsets)

    def _trees(self, nodes: RowNodes) -> Trees:
        rows, own = self._rows, nodes.row
        is_contiguous = (np.diff(own) == 1).all()

        def taken(column: Sequence[Cell]) -> Sequence[Cell]:
            if is_contiguous:
                return column[own[0] : own[-1] + 1]
            return list(map(column.__getitem__, own.tolist()))

        return Trees(
            layers=self._layers,
            offsets=nodes.offsets,
            parent=nodes.parent,
            depth=rows.depth[own],
            values=taken(rows.values),
            confidence=rows.confidence[own],
            ending=self._ending[own],
            scores={name: score[own] for name, score in rows.scores.items()},
            refs=taken(rows.refs) if rows.refs else None,
            descriptions=taken(rows.descriptions) if rows.descriptions else None,
            answers=taken(rows.answers) if rows.answers else None,
        )

    def _combined(self, text: int) -> Run:
        with at_place(f'text "{self._rows.ids[text]}"'):
            return self._combiner.combine(self._rows_of(range(text, text + 1)).tolist())

    def _combined_run(self, text: int) -> Run:
        run = self._combiner.finished(self._combined(text))
        parameters = {**run.provenance.parameters, INFERRED: self._provenance.parameters[INFERRED]}
        made = replace(
            run.provenance,
            text_id=self._rows.ids[text],
            parameters=parameters,
            rating=self._rows.rating,
        )
        layers = [
            replace(x, scale=own.scale) for x, own in zip(run.layers, self._layers, strict=False)
        ]
        self._not_expanded += int((run.tree.ending == Ending.NOT_EXPANDED).sum())
        if self._budget is None and run.path_count == parameters["budget"]:
            self._cut_short.append(self._rows.ids[text])
        scaled = run.with_entries(replace(run.entries, layers=layers))
        return replace(scaled, text=self._rows.words[text], provenance=made)

    def ways_to(self, row: int) -> Iterable[tuple[str, ...]]:
        rows, text = self._rows, int(self._rows.text[row])
        if self._shapes[text] != TreeShape.COMBINED:
            steps = []
            while (row := int(rows.parent[row])) >= 0:
                steps.append(rows.values[row])
            return [tuple(reversed(steps))]
        if text not in self._ways:
            self._ways[text] = steps_before_rows(self._combined(text))
        return self._ways[text].get(row, ())

    def give_notices(self) -> None:
        meanings = {
            "probability": "probabilities, since all lie within 0 and 1",
            "score": "scores, which are added up as they are",
        }
        for scale, meaning in meanings.items():
            if names := [x.name for x in self._layers if x.inferred and x.scale == scale]:
                _log.warning(
                    "The confidences in %s are taken as %s; --scale LAYER=SCALE changes that.",
                    listed(names),
                    meaning,
                )
        if self._not_expanded:
            _log.warning(
                '%s before the last layer, and so can be chosen only if "final" is yes.',
                counted(self._not_expanded, "path ends", "paths end"),
            )
        if self._cut_short:
            _log.warning(
                "%s the budget of %d paths; --strategy full keeps every combination.",
                counted(len(self._cut_short), "text has reached", "texts have reached"),
                DEFAULT_BUDGET,
            )


def _endings(rows: HypothesisRows) -> Ints:
    """How a path would end at each row. All below a pruned row is pruned."""
    final = np.zeros(len(rows.parent), np.int8) if rows.final is None else rows.final
    pruned = final < 0
    for depth in range(1, len(rows.layers) if pruned.any() else 0):
        own = np.flatnonzero((rows.depth == depth) & (rows.parent >= 0))
        pruned[own] |= pruned[rows.parent[own]]
    is_short = rows.layers_are_named & (rows.depth < len(rows.layers) - 1) & (final == 0)
    return np.select([pruned, is_short], [Ending.PRUNED, Ending.NOT_EXPANDED]).astype(np.int8)
