"""The chosen results of a data set, as one file for other programs and their scorers."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from aaf_desktop.basics.errors import AafError
from aaf_desktop.basics.progress import Progress, quiet
from aaf_desktop.basics.ragged import Floats
from aaf_desktop.files.json_files import json_bytes
from aaf_desktop.files.outputs import UNMARKED, OutputKind, any_kind, marked_kind, table_kind
from aaf_desktop.files.tables.table_files import JSON_LINES, WRITTEN_SUFFIXES, write_table
from aaf_desktop.files.writing import write_bytes, write_text
from aaf_desktop.measuring.variants import one_run_per_text
from aaf_desktop.measuring.whole_rankings import ranked_paths, rating_scores
from aaf_desktop.ratings.decisions import calibration_of, decision_columns, decisions
from aaf_desktop.ratings.held_out import itself
from aaf_desktop.ratings.ordering import chosen_paths, places
from aaf_desktop.ratings.rating import Rating
from aaf_desktop.trees.dataset import Block, Dataset
from aaf_desktop.trees.entries import CLOSING
from aaf_desktop.trees.run import Run
from aaf_desktop.views.tree.path_lists import RatedPath, paths_best_first

RatingsFor = Callable[[Run], Sequence[Rating]]

_COLUMNS = ("text_id", "text", "strategy", "function", "rank", "rating", "leaf", "file")
_DECISION = ("probability", "answered")
_FORMS = {
    **dict.fromkeys(WRITTEN_SUFFIXES, "table"),
    **dict.fromkeys(JSON_LINES, "jsonl"),
    **dict.fromkeys([".txt", ".text", ".hyp"], "lines"),
    **dict.fromkeys([".run", ".trec"], "trec"),
}

BEST_PATHS = any_kind(
    "an export of best paths",
    table_kind("CSV", _COLUMNS),
    marked_kind("JSON Lines", rb'\A\{"file":.*,"text_id":.*,"strategy":.*,"layers":'),
)


def export_form(target: Path, form: str | None = None) -> str:
    """One of "table", "jsonl", "lines" and "trec"; by default what the name's ending says."""
    if form is None and target.suffix.lower() not in _FORMS:
        remedy = "Or say what to write: --as table, jsonl, lines or trec."
        raise AafError(
            "the name must end in .csv, .parquet, .jsonl, .txt or .run", file=target, remedy=remedy
        )
    return form or _FORMS[target.suffix.lower()]


def export_kind(form: str) -> OutputKind:
    return BEST_PATHS if form in ("table", "jsonl") else UNMARKED


def export_results(
    dataset: Dataset,
    target: Path,
    ratings_for: RatingsFor,
    *,
    form: str | None = None,
    top: int | None = None,
    layer: str | None = None,
    progress: Progress = quiet,
) -> int:
    """Write the `top` paths of each run, and return how many that are.

    A table and JSON Lines hold every layer, by default of one path. `id words` lines hold the
    chosen result in one `layer`, and a TREC run all results in it, by default the last node's.
    With a learned rating, the first two also say how probable each run's first path is.
    """
    form = export_form(target, form)
    if form in ("table", "jsonl"):
        rows = [
            row
            for block in _blocks(dataset, progress)
            for row in _rows(block, ratings_for, top or 1)
        ]
        if form == "jsonl":
            write_bytes(target, b"".join(json_bytes(row) + b"\n" for row in rows))
        else:
            _write_paths(rows, target)
        return len(rows)
    dataset = one_run_per_text(dataset)
    rating, *others = map(itself, ratings_for(dataset[0]))
    if others or (form == "lines" and (top or 1) > 1):
        raise AafError("this form holds one rating's choice", remedy="Write a table instead.")
    depth = None if layer is None else dataset.depth_of(layer)
    lines = [
        line
        for block in _blocks(dataset, progress)
        for line in (
            _trec_lines(block, rating, depth, top)
            if form == "trec"
            else _keyed_lines(block, rating, depth)
        )
    ]
    write_text(target, "".join(lines))
    return len(lines)


def _blocks(dataset: Dataset, progress: Progress) -> Iterator[Block]:
    for start, block in zip(dataset.starts, dataset.blocks, strict=False):
        progress("Choosing", start, len(dataset))
        yield block


def _one_word(name: str, what: str) -> str:
    if len(name.split()) != 1:
        cause = f'the {what} "{name}" is not one word, as this form needs'
        raise AafError(cause, remedy="Write a table instead.")
    return name


def _keyed_lines(block: Block, rating: Rating, depth: int | None) -> Iterator[str]:
    trees = block.trees
    chosen = trees.result_nodes(depth)[chosen_paths(trees, rating.rate(block))]
    for text_id, value in zip(block.ids, trees.values_of(chosen), strict=True):
        yield " ".join([_one_word(text_id, "id"), *value.split()]) + "\n"


def _trec_lines(block: Block, rating: Rating, depth: int | None, top: int | None) -> Iterator[str]:
    """Many scorers sort by the score in single precision. Where that would change the order, as
    with tiny or close probabilities, the score is the rank counted down."""
    trees, scores = block.trees, rating_scores(block, rating)
    result = trees.result_nodes(depth)
    order = ranked_paths(trees, result, scores)
    tree, score = trees.path_tree[order], scores[order]
    rank = np.arange(len(order)) - np.searchsorted(tree, tree) + 1
    with np.errstate(over="ignore"):
        single = score.astype(np.float32)
    becomes_a_tie = (single[1:] == single[:-1]) & (score[1:] != score[:-1]) & (rank[1:] > 1)
    if becomes_a_tie.any() or not np.isfinite(single).all():
        score = -rank.astype(np.float64)
    tag = "_".join(rating.name.split())
    columns = tree.tolist(), trees.values_of(result[order]), rank.tolist(), score.tolist()
    for number, document, place, figure in zip(*columns, strict=True):
        if top is None or place <= top:
            query, name = _one_word(block.ids[number], "id"), _one_word(document, "result")
            yield f"{query} Q0 {name} {place} {figure:.11g} {tag}\n"


def _rows(block: Block, ratings_for: RatingsFor, top: int) -> Iterator[dict[str, Any]]:
    paths = [path for x in ratings_for(block.run(0)) for path in _decided_paths(block, x, top)]
    for number, path, decision in sorted(paths, key=lambda numbered: numbered[0]):
        yield {
            "file": block.file and block.file.name,
            "text_id": block.ids[number] if block.has_ids else None,
            "text": block.words[number],
            "strategy": block.provenance.strategy,
            "layers": list(block.layers),
            **vars(path),
            **decision,
        }


def _decided_paths(
    block: Block, rating: Rating, top: int
) -> Iterator[tuple[int, RatedPath, dict[str, Any]]]:
    """Each with its run's number. Only the first of a run has a probability, and is answered."""
    whole, columns = itself(rating), {}
    ratings = whole.rate(block)
    if calibration_of(rating):
        columns = decision_columns(rating, decisions(rating, block, ratings, held_out=False))
    if block.trees.side_table:
        paths = [(0, path) for path in paths_best_first(block.run(0), whole, top)]
    else:
        paths = list(_best_paths(block, whole, ratings, top))
    for number, path in paths:
        yield number, path, {x: columns[x][number] if path.rank == 1 else None for x in columns}


def _best_paths(
    block: Block, rating: Rating, ratings: Floats, top: int
) -> Iterator[tuple[int, RatedPath]]:
    """What `paths_best_first` gives for each tree, without building its run."""
    trees = block.trees
    place = places(trees.path_offsets, ratings)
    paths = np.flatnonzero(place < top)
    paths = paths[np.lexsort((place[paths], trees.path_tree[paths]))]
    entry = np.zeros(len(trees.parent), np.int64)
    for nodes in trees.by_depth:
        ordered = nodes[np.argsort(trees.first_path[nodes])]
        entry[ordered] = np.arange(len(nodes)) - np.searchsorted(
            trees.tree[ordered], trees.tree[ordered]
        )
    deepest = np.maximum.reduceat(trees.depth, trees.offsets[:-1])
    for path in paths.tolist():
        leaf, tree = int(trees.leaves[path]), int(trees.path_tree[path])
        values = [*trees.values_above(leaf), trees.values[leaf]]
        level = CLOSING if len(values) > deepest[tree] else block.layers[len(values)]
        result = [[value] for value in values] + [[] for _ in block.layers[len(values) :]]
        yield (
            tree,
            RatedPath(
                f"{level}-{entry[leaf]}",
                rating.name,
                int(place[path]) + 1,
                float(ratings[path]),
                result,
            ),
        )


def _write_paths(rows: Sequence[dict[str, Any]], target: Path) -> None:
    decision = [name for name in _DECISION if any(name in row for row in rows)]
    results = [
        dict(zip(_headers(row["layers"], decision), row["result"], strict=True)) for row in rows
    ]
    layers = list(dict.fromkeys(name for result in results for name in result))
    cells = (
        [
            *(row[key] for key in _COLUMNS),
            *("; ".join(result.get(name, ())) for name in layers),
            *map(row.get, decision),
        ]
        for row, result in zip(rows, results, strict=True)
    )
    write_table(target, [*_COLUMNS, *layers, *decision], cells)


def _headers(layers: list[str], further: list[str]) -> list[str]:
    """A layer whose name is taken gets its number too."""
    return [
        f"{name} (layer {depth + 1})" if name in (*_COLUMNS, *further, *layers[:depth]) else name
        for depth, name in enumerate(layers)
    ]
