"""Every plot and table of an evaluation. The Results tab and the report show the same list."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Literal

from aaf_desktop.analysis.averages import UNDEFINED
from aaf_desktop.analysis.cohorts import Cohort, Family
from aaf_desktop.analysis.evaluation import Evaluation
from aaf_desktop.analysis.measures import Measured, sample_paths
from aaf_desktop.analysis.series import Point, ranked_runs
from aaf_desktop.model.table import Table
from aaf_desktop.model.words import counted
from aaf_desktop.plots.ranks import rank_boxes, rank_curves, rank_histograms
from aaf_desktop.plots.scores import f1_bars, rating_by_f1, recall_by_paths
from aaf_desktop.plots.style import Plot
from aaf_desktop.report import rank_tables, score_tables

_EXPLORE = 'Explore the judged texts with another preset than "none".'


@dataclass(frozen=True)
class Focus:
    """The part of an evaluation that is looked at. Without a `run`, the cohort's largest."""

    evaluation: Evaluation
    family: Family
    cohort: Cohort
    run: Measured | None = None


@dataclass(frozen=True)
class Chart:
    name: str
    title: str
    plot: Plot
    note: str


@dataclass(frozen=True)
class Sheet:
    """A table, and what each of its rows opens, if anything."""

    table: Table
    targets: Sequence[Point] = ()


Content = Chart | Sheet | str
"""A string says why there is nothing to show, and what to do."""


@dataclass(frozen=True)
class View:
    """`scope` is the part of the focus that the content depends on."""

    section: str
    label: str
    scope: Literal["pipeline", "strategy", "run"]
    make: Callable[[Focus], Content]
    is_plot: bool = False


def _unranked(focus: Focus) -> str | None:
    cohort = focus.cohort
    if not cohort.judged:
        return f'No text of the strategy "{cohort.name}" is judged yet.'
    if not rank_tables.branches(cohort):
        return f'The runs of "{cohort.name}" have one path each, so there are no ranks. {_EXPLORE}'
    if not any(ranked_runs(cohort, depth) for depth in focus.family.layers):
        return (
            "No path has a hit, so there is no best path to rank. Classify more, or explore wider."
        )
    return None


def _rank_chart(name: str, title: str, plot: Callable[..., None], focus: Focus) -> Content:
    family, cohort = focus.family, focus.cohort
    note = (
        "How far down each rating puts the path with the best F1, as a share of all paths. "
        f"{rank_tables.left_out_note(family, cohort)}"
    )
    return _unranked(focus) or Chart(
        name, f"{title}: {cohort.name}", partial(plot, cohort, family.layers), note
    )


def _rank_sheet(make: Callable[..., Table], focus: Focus, **kind: bool) -> Content:
    return _unranked(focus) or Sheet(make(focus.evaluation, focus.family, focus.cohort, **kind))


def _sheet(
    make: Callable[[Evaluation, Family], Table],
    focus: Focus,
    targets: Callable[[Evaluation, Family], Sequence[Point]] | None = None,
) -> Content:
    table = make(focus.evaluation, focus.family)
    if table.rows:
        return Sheet(table, targets(focus.evaluation, focus.family) if targets else ())
    return table.note if table.note == score_tables.NO_BASELINE else _EXPLORE


def _f1_chart(focus: Focus) -> Content:
    family, cohort, undefined = focus.family, focus.cohort, focus.evaluation.method.undefined
    if cohort not in family.explored:
        return f"This needs judged runs that explore. {_EXPLORE}"
    texts = {run.text for run in cohort.judged}
    shared = texts & {run.text for run in family.baseline.judged} if family.baseline else set()
    note = f"Over {counted(len(shared or texts), 'text')}; {UNDEFINED[undefined]}."
    return Chart(
        "f1",
        f"Baseline, chosen and best reachable F1: {cohort.name}",
        partial(f1_bars, family, cohort, shared or texts, undefined),
        note if shared else f"{note} {score_tables.NO_BASELINE}",
    )


def _recall_chart(focus: Focus) -> Content:
    undefined = focus.evaluation.method.undefined
    note = f"The share of the correct hypotheses that some path finds; {UNDEFINED[undefined]}."
    plot = partial(recall_by_paths, focus.family, undefined)
    return Chart("recall", "Recall against paths explored", plot, note)


def _rating_chart(focus: Focus) -> Content:
    evaluation = focus.evaluation
    run = focus.run or max(focus.cohort.judged or focus.cohort.runs, key=lambda own: own.paths)
    if not run.reach:
        return "The text of the current run is not judged yet. Classify it, or go to another run."
    if run.paths == 1:
        return "The current run has one path. Go to a run that explores."
    verdicts = evaluation.judgments.of(run.text)
    sample = sample_paths(evaluation.load(run), run, verdicts, evaluation.method)
    layers = {d: name for d, name in enumerate(run.layers) if any(s.layer == d for s in verdicts)}
    note = (
        f"One run ({run.provenance.strategy or 'unnamed strategy'}, {counted(run.paths, 'path')})."
        " Under a good rating, the highest points lie furthest to the right."
    )
    plot = partial(rating_by_f1, sample, layers or dict(enumerate(run.layers)))
    return Chart("rating-f1", f"Rating against F1: {run.name}", plot, note)


def _rank_plot(label: str, name: str, title: str, plot: Callable[..., None]) -> View:
    return View("Ranks", label, "strategy", partial(_rank_chart, name, title, plot), is_plot=True)


def _rank_table(label: str, *, normalised: bool, top: bool) -> View:
    make = partial(_rank_sheet, rank_tables.rank_table, normalised=normalised, top=top)
    return View("Ranks", label, "strategy", make)


def _table(
    section: str,
    label: str,
    make: Callable[[Evaluation, Family], Table],
    targets: Callable[[Evaluation, Family], Sequence[Point]] | None = None,
) -> View:
    return View(section, label, "pipeline", partial(_sheet, make, targets=targets))


VIEWS = (
    _rank_plot("Distribution", "ranks-box", "Rank distribution", rank_boxes),
    _rank_plot("Histogram", "ranks-histogram", "Rank histogram", rank_histograms),
    _rank_plot("Cumulative", "ranks-cumulative", "Cumulative ranks", rank_curves),
    View("Ranks", "Rating against F1", "run", _rating_chart, is_plot=True),
    View("Ranks", "Means", "strategy", partial(_rank_sheet, rank_tables.overview_table)),
    _rank_table("Normalised", normalised=True, top=False),
    _rank_table("Absolute", normalised=False, top=False),
    _rank_table("Top 3, normalised", normalised=True, top=True),
    _rank_table("Top 3, absolute", normalised=False, top=True),
    _table("Ranks", "Texts left out", rank_tables.left_out_table),
    View("Scores", "F1 per layer", "strategy", _f1_chart, is_plot=True),
    _table("Scores", "Against the baseline", score_tables.comparison_table),
    _table("Scores", "Baseline", score_tables.baseline_table),
    _table("Scores", "Chosen path", score_tables.chosen_table),
    _table("Scores", "Best reachable", score_tables.best_table),
    View("Strategies", "Recall against paths", "pipeline", _recall_chart, is_plot=True),
    _table("Strategies", "Recall", score_tables.recall_table),
    _table("Strategies", "Paths and time", score_tables.effort_table),
    _table("Texts", "Scores of each text", score_tables.texts_table, score_tables.texts_targets),
    _table("Texts", "Judged, unjudged", score_tables.coverage_table, score_tables.coverage_targets),
)
