"""The tables of an evaluation that have a row for each text. A row leads to its run."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import repeat

import numpy as np

from aaf_desktop.basics.ragged import Ints
from aaf_desktop.basics.result_table import Cell, Table
from aaf_desktop.measuring.evaluation.focus import EvaluationFocus
from aaf_desktop.measuring.evaluation.series import PathLink, own_figures, ranked_runs
from aaf_desktop.measuring.evaluation.strategy_runs import StrategyRuns
from aaf_desktop.views.report.score_tables import averaged_note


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
    for runs in (runs for runs in focus.pipeline.strategies if runs.judged.any()):
        by_layer = [_text_rows(focus, runs, layer) for layer in focus.layers]
        judged, layers = np.nonzero(np.column_stack([x.judged for x in runs.outcomes]))
        rows += [
            by_layer[layer][run]
            for run, layer in zip(judged.tolist(), layers.tolist(), strict=True)
        ]
        positions.append(runs.positions[judged])
        paths.append(np.column_stack([x.chosen.path for x in runs.outcomes])[judged, layers])
    columns = [
        "Text",
        "Strategy",
        "Rating",
        "Layer",
        "Paths",
        *map(method.heading, method.measures),
    ]
    columns += [f"Best {method.heading()}", "Rank"]
    note = f"The chosen path's scores, then {method.best_figure} and its path's rank."
    note = averaged_note(focus.evaluation, note)
    table = Table("texts", "Scores of each text", columns, rows, note, method.metric.digits)
    return LinkedTable(table, np.concatenate(positions), np.concatenate(paths))


def _text_rows(focus: EvaluationFocus, runs: StrategyRuns, layer: int) -> list[tuple[Cell, ...]]:
    """One for each run, judged or not."""
    method, outcomes, rating = focus.method, runs.outcomes[layer], runs.chosen[0]
    chosen, best = outcomes.chosen, outcomes.best
    figures = [own_figures(method, chosen.counts, chosen.classes, x) for x in method.measures]
    figures.append(own_figures(method, best.counts, best.classes))
    rank = outcomes.ranks[rating].rank[:, 0].astype(object)
    rank[~ranked_runs(runs, layer)] = None
    return list(
        zip(
            map(focus.evaluation.run_names.__getitem__, runs.positions.tolist()),
            repeat(runs.name),
            repeat(rating),
            repeat(focus.layers[layer]),
            runs.paths.tolist(),
            *((column * method.shown_times).tolist() for column in figures),
            rank.tolist(),
        )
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
