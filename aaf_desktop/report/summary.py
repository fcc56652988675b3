"""What a report opens with: the diagnosis of its runs, in sentences and one compact table."""

from __future__ import annotations

import math

from aaf_desktop.analysis.conclusion import metric_heading, p_text
from aaf_desktop.analysis.criterion import criterion_for
from aaf_desktop.analysis.diagnosis import Diagnosis, compared_ratings, diagnose_dataset
from aaf_desktop.analysis.evaluation_focus import EvaluationFocus
from aaf_desktop.analysis.layer_ratings import with_over
from aaf_desktop.analysis.metrics import Metric
from aaf_desktop.analysis.variants import one_run_per_text
from aaf_desktop.model.progress import Progress
from aaf_desktop.model.table import Cell, Table
from aaf_desktop.model.words import counted, listed


def diagnose_focus(focus: EvaluationFocus, metric: Metric | None, progress: Progress) -> Diagnosis:
    """Of the focused strategy's runs, under the first chosen rating and beside all others."""
    runs, method = focus.runs, focus.method
    dataset = one_run_per_text(runs.dataset)
    criterion = criterion_for(
        dataset, method.layer, metric, normalise=method.normalise, mapping=method.mapping
    )
    chosen = [runs.ratings[name] for name in runs.chosen]
    built_in = [with_over(rating, method.over) for rating in compared_ratings(dataset, criterion)]
    others = list({rating.name: rating for rating in (*built_in, *chosen)}.values())
    return diagnose_dataset(
        dataset, criterion, chosen[0], others=others, seed=method.seed, progress=progress
    )


def _interval(metric: Metric, low: float, high: float, *, signed: bool = False) -> Cell:
    if math.isnan(low):
        return None
    return f"{metric.number(low, signed=signed)} to {metric.number(high, signed=signed)}"


def summary_table(found: Diagnosis) -> Table:
    metric, gain = found.criterion.metric, found.gain
    names = ("Greedy", f"Chosen by {found.rating}", "Best reachable")
    rows: list[list[Cell]] = [
        [name, own.figure * metric.shown_times, _interval(metric, own.low, own.high)]
        for name, own in zip(names, found.estimates.values(), strict=True)
    ]
    interval = _interval(metric, gain.low, gain.high, signed=True)
    rows.append(["Chosen minus greedy", gain.change * metric.shown_times, interval])
    note = (
        f"Judged in {found.layer}, on {counted(found.texts, 'text')}. The rating repairs "
        f"{gain.better:,} and breaks {gain.worse:,} (paired permutation test, {p_text(gain.p)})."
    )
    if found.lost:
        *layers, (_, never) = found.lost.items()
        if places := [f"{count:,} in {name}" for name, count in layers if count]:
            note += f" Greedy loses {listed(places)}."
        note += f" In {counted(never, 'text')}, the right answer is never offered."
    columns = ["Path", metric_heading(metric), "95 % interval"]
    title = "Greedy, chosen and best reachable"
    return Table("diagnosis", title, columns, rows, note, metric.digits)
