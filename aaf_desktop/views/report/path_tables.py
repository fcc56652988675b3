"""The scores of one run's paths, for people and for programs."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from aaf_desktop.basics.ragged import Floats
from aaf_desktop.basics.result_table import Cell, Table
from aaf_desktop.measuring.layer_scores import LayerScores
from aaf_desktop.ratings.ordering import best_first
from aaf_desktop.ratings.rating import Rating, rate_paths
from aaf_desktop.trees.gold.judgments import Subject
from aaf_desktop.trees.run import Run
from aaf_desktop.views.held_out_notes import title_for_run

_FIELDS = ("hits", "wrong", "precision", "recall", "f1")
_BLOCK = 10_000  # paths


def _counts(values: Floats) -> list[Any]:
    """Whole numbers, unless there is half credit among them."""
    return list((values.astype(int) if (values % 1 == 0).all() else values).tolist())


def _rows(layer: LayerScores, paths: Any, undefined: str, times: int = 1) -> list[tuple[Any, ...]]:
    f1 = layer.f1[paths]
    if undefined == "skip":
        f1 = np.where(f1 == 0, np.nan, f1)
    figures = layer.precision[paths], layer.recall[paths], f1
    counts = _counts(layer.hits[paths]), _counts(layer.wrong[paths])
    return list(zip(*counts, *((column * times).tolist() for column in figures), strict=True))


def path_records(
    run: Run, scores: Sequence[LayerScores], undefined: str
) -> Iterator[dict[str, Any]]:
    """Every path, in the order of the tree."""
    for start in range(0, run.path_count, _BLOCK):
        paths = slice(start, start + _BLOCK)
        layers = [_rows(layer, paths, undefined) for layer in scores]
        for entries, *rows in zip(run.entries.path_entries[paths].tolist(), *layers, strict=True):
            depth = len(entries) - entries.count(-1) - 1
            yield {
                "leaf": run.levels[depth].id_of(entries[depth]),
                "layers": [dict(zip(_FIELDS, row, strict=True)) for row in rows],
            }


def layers_table(run: Run, scores: Sequence[LayerScores], unjudged: set[Subject]) -> Table:
    rows: list[list[Cell]] = []
    for depth, (layer, scored) in enumerate(zip(run.layers, scores, strict=True)):
        missing = sum(key.layer == depth for key in unjudged)
        best = int(np.nan_to_num(scored.f1).argmax())
        leaf = run.path(best).leaf.id if scored.found else None
        counts = _counts(np.array([scored.correct, scored.found]))
        rows.append([layer.title, *counts, missing, 100 * scored.of(best).f1, leaf])
    columns = ["Layer", "Correct", "Found", "Unjudged", "Best F1, %", "First path with it"]
    return Table("layers", run.text, columns, rows, '"Found" is by all paths together.', digits=1)


def paths_table(
    run: Run, scores: Sequence[LayerScores], rating: Rating, top: int, undefined: str
) -> Table:
    paths = best_first(rate_paths(run, rating), top)
    layers = [_rows(layer, paths, undefined, times=100) for layer in scores]
    rows: list[list[Cell]] = [
        ["" if depth else run.path(path).leaf.id, layer.title, *layers[depth][place]]
        for place, path in enumerate(paths.tolist())
        for depth, layer in enumerate(run.layers)
    ]
    rated_by = title_for_run(rating, run)
    title = f"The first {len(paths):,} of {run.path_count:,} paths under {rated_by}"
    columns = ["Path", "Layer", "Hits", "Wrong", "Precision, %", "Recall, %", "F1, %"]
    return Table("paths", title, columns, rows, "A dash is undefined or withheld.", digits=1)
