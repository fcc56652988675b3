"""Every plot and table of an evaluation. The window and the report show the same list."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Literal

import numpy as np

from aaf_desktop.basics.result_table import Table
from aaf_desktop.basics.words import counted
from aaf_desktop.measuring.evaluation.focus import EvaluationFocus
from aaf_desktop.measuring.evaluation.path_sample import sample_paths
from aaf_desktop.measuring.evaluation.series import mean_ranks, ranked_runs
from aaf_desktop.measuring.gaps import recall_is_unknown
from aaf_desktop.trees.run import IMPORTED
from aaf_desktop.views.plots.rank_plots import (
    rank_boxes,
    rank_curves,
    rank_histograms,
    rank_places,
    telling_ratings,
)
from aaf_desktop.views.plots.score_plots import (
    SCORED_PATHS,
    rating_by_figure,
    recall_by_paths,
    score_bars,
)
from aaf_desktop.views.plots.style import PAGE_SIZE, Inches, Plot
from aaf_desktop.views.report import rank_tables, score_tables
from aaf_desktop.views.report.text_tables import LinkedTable, coverage_table, texts_table

_EXPLORE = 'Explore the judged texts with another preset than "none".'


@dataclass(frozen=True)
class TitledPlot:
    """`name` serves as a file name, and `size` is that in a report.

    `drawing` is a `Plot` that, if there are any `series`, also takes those that are `shown`.
    """

    name: str
    title: str
    drawing: Callable[..., None]
    note: str
    size: Inches = PAGE_SIZE
    series: Sequence[str] = ()
    shown: Sequence[str] = ()

    @cached_property
    def plot(self) -> Plot:
        return partial(self.drawing, series=self.shown) if self.series else self.drawing

    def showing(self, names: Sequence[str]) -> TitledPlot:
        """With these of its series, if it has any of them."""
        return replace(self, shown=[name for name in self.series if name in names] or self.shown)


ViewContent = TitledPlot | LinkedTable | str
"""A string says why there is nothing to show, and what to do."""


@dataclass(frozen=True)
class EvaluationView:
    """`scope` is the part of the focus that the content depends on."""

    section: str
    label: str
    scope: Literal["pipeline", "strategy", "run"]
    content: Callable[[EvaluationFocus], ViewContent]
    is_plot: bool = False
    needs_recall: bool = False

    def make(self, focus: EvaluationFocus) -> ViewContent:
        limits, shows_ranks = focus.evaluation.limits, self.section == "Ranks"
        if limits and (not shows_ranks or self.scope == "run"):
            return limits.sentence
        dataset = focus.evaluation.dataset
        if self.needs_recall and dataset.judgments.coverage and recall_is_unknown(dataset):
            return dataset.judgments.coverage.sentence
        return self.content(focus)


def why_no_ranks(focus: EvaluationFocus) -> str | None:
    runs = focus.runs
    if not runs.judged.any():
        return f'No text of the strategy "{runs.label}" is judged yet.'
    if not runs.branches and runs.dataset.blocks[0].provenance.pipeline == IMPORTED:
        return "Each text has a single path, so there are no ranks. Import longer lists."
    if not runs.branches:
        return f'The runs of "{runs.label}" have one path each, so there are no ranks. {_EXPLORE}'
    if not any(ranked_runs(runs, layer).any() for layer in focus.layers):
        return (
            "No path has a hit, so there is no best path to rank. Classify more, or explore wider."
        )
    return None


def _rank_plot(
    name: str, title: str, plot: Callable[..., None], focus: EvaluationFocus
) -> ViewContent:
    if hint := why_no_ranks(focus):
        return hint
    meaning = (
        f"How far down each rating puts the path with {focus.method.best_figure}, as a share of "
        "all paths; lower is better."
    )
    notes = [
        rank_tables.places_sentence(focus) if plot is rank_places else meaning,
        rank_tables.left_out_note(focus),
        *focus.evaluation.dataset.judgments.cautions,
    ]
    return TitledPlot(
        name,
        focus.titled(title),
        partial(plot, focus),
        " ".join(notes),
        series=list(mean_ranks(focus.runs)),
        shown=telling_ratings(focus.runs),
    )


def _rank_table(make: Callable[..., Table], focus: EvaluationFocus) -> ViewContent:
    return why_no_ranks(focus) or LinkedTable(make(focus))


def _table(make: Callable[[EvaluationFocus], Table], focus: EvaluationFocus) -> ViewContent:
    table = make(focus)
    return LinkedTable(table) if table.rows else _EXPLORE


def _score_plot(focus: EvaluationFocus) -> ViewContent:
    runs, method = focus.runs, focus.method
    if runs not in focus.pipeline.explored:
        return f"This needs judged runs that explore. {_EXPLORE}"
    texts = counted(runs.count_texts(runs.judged), "text")
    note = f"Over {texts}; {score_tables.averaging_rule(method)}."
    return TitledPlot(
        "f1" if method.metric.name == "f1" else "scores",
        focus.titled(f"Greedy, chosen and best reachable by {method.metric.title}"),
        partial(score_bars, focus),
        note,
        series=list(SCORED_PATHS),
        shown=list(SCORED_PATHS),
    )


def _recall_plot(focus: EvaluationFocus) -> ViewContent:
    plot, note = partial(recall_by_paths, focus), score_tables.recall_note(focus.method)
    labels = [runs.label for runs in focus.pipeline.strategies if runs.judged.any()]
    title = "Recall against paths explored"
    return TitledPlot("recall", title, plot, note, series=labels, shown=labels)


def _rating_plot(focus: EvaluationFocus) -> ViewContent:
    position, metric = focus.position, focus.method.metric
    if position is None:
        largest = np.where(focus.runs.judged, focus.runs.candidates, 0).argmax()
        position = int(focus.runs.positions[largest])
    place = focus.evaluation.find_run(position)
    if place is None or not place.runs.judged[place.row]:
        return "The current text is not judged yet. Classify it, or go to another text."
    pipeline, runs, row = place
    if runs.candidates[row] <= 1:
        return "The current run has no paths to choose between. Go to a run that has several."
    good = "highest" if metric.higher_is_better else "lowest"
    note = (
        f"One run, of {counted(int(runs.paths[row]), 'path')}. "
        f"Under a good rating, the {good} points lie furthest to the right."
    )
    plot = partial(rating_by_figure, focus, sample_paths(pipeline, runs, row))
    title = f"Rating against {metric.title}: {focus.evaluation.run_names[position]}"
    return TitledPlot("rating-f1" if metric.name == "f1" else "rating-score", title, plot, note)


def _rank_plot_view(label: str, name: str, title: str, plot: Callable[..., None]) -> EvaluationView:
    make = partial(_rank_plot, name, title, plot)
    return EvaluationView("Ranks", label, "strategy", make, is_plot=True)


def _rank_table_view(label: str, make: Callable[..., Table], **kind: bool) -> EvaluationView:
    return EvaluationView("Ranks", label, "strategy", partial(_rank_table, partial(make, **kind)))


def _table_view(
    section: str, label: str, make: Callable[[EvaluationFocus], Table]
) -> EvaluationView:
    return EvaluationView(section, label, "pipeline", partial(_table, make))


RANK_VIEWS = (
    _rank_plot_view("Distribution", "ranks-box", "Rank distribution", rank_boxes),
    _rank_plot_view("Places", "ranks-places", "Absolute ranks", rank_places),
    _rank_plot_view("Histogram", "ranks-histogram", "Rank histogram", rank_histograms),
    _rank_plot_view("Cumulative", "ranks-cumulative", "Cumulative ranks", rank_curves),
    _rank_table_view("Means", rank_tables.means_table),
)
DETAIL_VIEWS = (
    EvaluationView("Scores", "Scores per layer", "strategy", _score_plot, is_plot=True),
    _table_view("Scores", "Against greedy", score_tables.comparison_table),
    _table_view("Scores", "Greedy", score_tables.greedy_table),
    _table_view("Scores", "Chosen path", score_tables.chosen_table),
    _table_view("Scores", "Best reachable", score_tables.best_table),
    EvaluationView(
        "Strategies",
        "Recall against paths",
        "pipeline",
        _recall_plot,
        is_plot=True,
        needs_recall=True,
    ),
    replace(_table_view("Strategies", "Recall", score_tables.recall_table), needs_recall=True),
    _table_view("Strategies", "Paths and time", score_tables.effort_table),
    EvaluationView("Ranks", "Rating against score", "run", _rating_plot, is_plot=True),
    _rank_table_view("Normalised", rank_tables.rank_table, normalised=True, top=False),
    _rank_table_view("Absolute", rank_tables.rank_table, normalised=False, top=False),
    _rank_table_view("Top 3, normalised", rank_tables.rank_table, normalised=True, top=True),
    _rank_table_view("Top 3, absolute", rank_tables.rank_table, normalised=False, top=True),
    _table_view("Ranks", "Texts left out", rank_tables.left_out_table),
    EvaluationView("Texts", "Scores of each text", "pipeline", texts_table),
    EvaluationView("Texts", "Judged, unjudged", "pipeline", coverage_table),
)
VIEWS = (*RANK_VIEWS, *DETAIL_VIEWS)
