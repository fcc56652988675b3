"""The tables of an evaluation that have a row for each text. A row leads to its run."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from aaf_desktop.analysis.evaluation_focus import EvaluationFocus
from aaf_desktop.analysis.run_groups import StrategyRuns
from aaf_desktop.analysis.series import PathLink, ranked_runs, run_figures
from aaf_desktop.model.ragged import Ints
from aaf_desktop.model.table import Cell, Table
from aaf_desktop.report.score_tables import averaged_note


@dataclass(frozen=True, eq=False)
class LinkedTable:
    """A table and, if its rows open anything, each one's run and path. A path of -1 is none."""

    table: Table
    positions: Ints | None = None
    paths: Ints | None = None

    def link(self, row: int) -> PathLink | None:
        if self.positions is None:
            return None
        path = -1 if self.paths is None else int(self.paths[row])
        return PathLink(int(self.positions[row]), path if path >= 0 else None)


def texts_table(focus: EvaluationFocus) -> LinkedTable:
    method = focus.method
    rows: list[tuple[Cell, ...]] = []
    positions, paths = [], []
    for runs in (own for own in focus.pipeline.strategies if own.judged.any()):
        for rating, own, layers in _cells_by_rating(focus, runs):
            rows += _text_rows(focus, runs, rating, own, layers)
            positions.append(runs.positions[own])
            paths.append(runs.measures[rating].path[own])
    best = f"Best {method.measures[-1]}"
    columns = ["Text", "Strategy", "Rating", "Layer", "Paths", *method.measures, best, "Rank"]
    note = f"The chosen path's scores, then {method.best_figure} and its path's rank."
    note = averaged_note(focus.evaluation, note)
    table = Table("texts", "Scores of each text", columns, rows, note, digits=2)
    return LinkedTable(table, np.concatenate(positions), np.concatenate(paths))


def _cells_by_rating(
    focus: EvaluationFocus, runs: StrategyRuns
) -> Iterator[tuple[str, Ints, Ints]]:
    """The judged pairs of a run and a layer. A run that the chosen rating does not fit takes the
    first that does."""
    blocks = runs.dataset.blocks
    depths = np.repeat([len(block.layers) for block in blocks], list(map(len, blocks)))
    has_layer = depths[:, None] > [layer.depth for layer in focus.pipeline.layers]
    pending = runs.gold.judged & (has_layer | runs.greedy.applies[:, None])
    for name in (*runs.chosen, *runs.ratings):
        applies = runs.measures[name].applies[:, None]
        own, layers = np.nonzero(pending & applies)
        pending &= ~applies
        if len(own):
            yield name, own, layers


def _text_rows(
    focus: EvaluationFocus, runs: StrategyRuns, rating: str, own: Ints, layers: Ints
) -> Iterator[tuple[Cell, ...]]:
    method, chosen = focus.method, runs.measures[rating]
    counts = chosen.counts[own, layers]
    figures = [run_figures(runs, counts, measure) for measure in range(len(method.measures))]
    figures.append(run_figures(runs, runs.gold.best_counts[own, layers]))
    has_rank = np.column_stack([ranked_runs(runs, layer) for layer in focus.layers])
    ranks = zip(chosen.rank[own, layers, 0].tolist(), has_rank[own, layers].tolist(), strict=True)
    return zip(
        map(focus.evaluation.run_names.__getitem__, runs.positions[own].tolist()),
        [runs.name] * len(own),
        [rating] * len(own),
        map(focus.layers.__getitem__, layers.tolist()),
        runs.paths[own].tolist(),
        *((column * method.shown_times).tolist() for column in figures),
        (rank if is_ranked else None for rank, is_ranked in ranks),
        strict=True,
    )


def coverage_table(focus: EvaluationFocus) -> LinkedTable:
    """A row for each text, which leads to its run with most paths."""
    evaluation, strategies = focus.evaluation, focus.pipeline.strategies
    paths = np.concatenate([runs.paths for runs in strategies])
    positions = np.concatenate([runs.positions for runs in strategies])
    widest_first = positions[np.argsort(-paths, kind="stable")]
    firsts = np.unique(evaluation.texts[widest_first], return_index=True)[1]
    positions = np.sort(widest_first[firsts])
    texts = evaluation.texts[positions]
    names = map(evaluation.run_names.__getitem__, positions.tolist())
    counts = evaluation.judged[texts].tolist(), evaluation.unjudged[texts].tolist()
    rows = list(zip(names, *counts, strict=True))
    note = (
        "An unjudged hypothesis is neither a hit nor wrong. "
        "A text without any gold is left out of all scores."
    )
    columns = ["Text", "Judged", "Unjudged"]
    return LinkedTable(Table("judged", "Judged hypotheses", columns, rows, note), positions)
