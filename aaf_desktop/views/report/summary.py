"""What a report opens with: the diagnosis of its runs, in sentences and one compact table."""

from __future__ import annotations

import math

from aaf_desktop.basics.progress import Progress
from aaf_desktop.basics.result_table import Cell, Table
from aaf_desktop.measuring.defaults import criterion_for
from aaf_desktop.measuring.diagnosis.assembling import diagnose_dataset
from aaf_desktop.measuring.diagnosis.figures import Diagnosis
from aaf_desktop.measuring.evaluation.focus import EvaluationFocus
from aaf_desktop.measuring.variants import one_run_per_text
from aaf_desktop.metrics.metric import Metric
from aaf_desktop.metrics.metric_catalog import GivenMetric
from aaf_desktop.ratings.layer_ratings import with_over
from aaf_desktop.ratings.rating_catalog import compared_ratings
from aaf_desktop.views.conclusion import conclusion
from aaf_desktop.views.diagnosis_tables import BY_LUCK, figure_cell, path_names


def diagnose_focus(
    focus: EvaluationFocus, metric: GivenMetric | None, progress: Progress
) -> Diagnosis:
    """Of the focused strategy's runs, under the first chosen rating and beside all others."""
    runs, method = focus.runs, focus.method
    dataset = one_run_per_text(runs.dataset)
    criterion = criterion_for(
        dataset, method.layer, metric, normalise=method.normalise, mapping=method.mapping
    )
    ratings = [runs.ratings[name] for name in runs.chosen]
    ratings += [with_over(rating, method.over) for rating in compared_ratings(dataset, criterion)]
    return diagnose_dataset(
        dataset, criterion, ratings, group=method.group, seed=method.seed, progress=progress
    )


def _interval(metric: Metric, low: float, high: float, *, signed: bool = False) -> Cell:
    if math.isnan(low):
        return None
    return f"{metric.number(low, signed=signed)} to {metric.number(high, signed=signed)}"


def summary_table(diagnosis: Diagnosis) -> Table:
    """It stands alone in a paper, so its note holds the conclusion."""
    metric, gain = diagnosis.criterion.metric, diagnosis.gain
    rows: list[list[Cell]] = [
        [name, figure_cell(metric, estimate), _interval(metric, estimate.low, estimate.high)]
        for name, estimate in zip(path_names(diagnosis), diagnosis.estimates.values(), strict=True)
    ]
    if diagnosis.by_luck is not None:
        rows.append([BY_LUCK, diagnosis.by_luck * metric.shown_times, None])
    interval = _interval(metric, gain.low, gain.high, signed=True)
    change = None if any(diagnosis.unjudged.values()) else gain.change * metric.shown_times
    rows.append(["Chosen minus greedy", change, interval])
    note = " ".join([*conclusion(diagnosis), *diagnosis.dataset.judgments.cautions])
    columns = ["Path", metric.heading, "95 % interval"]
    title = "Greedy, chosen and best reachable"
    return Table("diagnosis", title, columns, rows, note, metric.digits)
