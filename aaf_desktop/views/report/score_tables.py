"""The tables of an evaluation that show effort, scores and what exploring gains."""

from __future__ import annotations

import math
from collections.abc import Iterator

import numpy as np

from aaf_desktop.basics.result_table import Cell, Precise, Table
from aaf_desktop.basics.words import counted
from aaf_desktop.learning.layer_weights import LayerWeightFit
from aaf_desktop.measuring.evaluation.focus import EvaluationFocus
from aaf_desktop.measuring.evaluation.method import EvaluationMethod
from aaf_desktop.measuring.evaluation.pipelines import Evaluation
from aaf_desktop.measuring.evaluation.series import (
    Series,
    best_scores,
    changes_from,
    chosen_scores,
    compare,
    greedy_scores,
    tree_recall,
)
from aaf_desktop.measuring.statistics.averages import UNDEFINED, MeanAndRange, mean_and_range
from aaf_desktop.measuring.statistics.significance import holm
from aaf_desktop.metrics.criterion import MAPPINGS
from aaf_desktop.metrics.metric import Metric
from aaf_desktop.metrics.metric_catalog import F1
from aaf_desktop.views.conclusion import change_sentence
from aaf_desktop.views.held_out_notes import evaluation_notes

_RANGE = ("Texts", "Mean", "Min", "Max")
_CHANGE = ("Change", "95 % from", "95 % to", "p")


def gold_note(evaluation: Evaluation) -> str:
    """References have no classes, so the mapping matters only for judgments."""
    mapping, judgments = evaluation.method.mapping, evaluation.dataset.judgments
    caution = "".join(f" {sentence}" for sentence in judgments.cautions)
    if evaluation.limits:
        caution += " Only hypotheses that differ between paths were judged, and can be hits."
    classes = (
        [f"{mapping.capitalize()} mapping: {MAPPINGS[mapping]}.{caution}"] if judgments else []
    )
    return " ".join([*classes, *evaluation_notes(evaluation)])


def averaging_rule(method: EvaluationMethod) -> str:
    if method.may_be_undefined:
        return UNDEFINED[method.undefined]
    return f"{method.metric.title} over all texts with gold in the layer, as in a diagnosis"


def averaged_note(evaluation: Evaluation, note: str) -> str:
    return f"{note} Averages: {averaging_rule(evaluation.method)}. {gold_note(evaluation)}".strip()


def _measures(focus: EvaluationFocus) -> Iterator[tuple[int, Metric, list[str]]]:
    """Each layer and measure, with their names."""
    for layer, layer_name in focus.layers.items():
        for measure in focus.method.measures:
            yield layer, measure, [layer_name, focus.method.heading(measure)]


def _shown(focus: EvaluationFocus, series: Series) -> MeanAndRange:
    return series.summary().times(focus.method.shown_times)


def effort_table(focus: EvaluationFocus) -> Table:
    rows: list[list[Cell]] = []
    for runs in focus.pipeline.strategies:
        blocks = runs.dataset.blocks
        seconds = [block.provenance.timing.get("seconds", math.nan) for block in blocks]
        paths = mean_and_range(runs.paths)
        time = mean_and_range(np.repeat(seconds, list(map(len, blocks))))
        counts = runs.count_texts(), paths.texts, paths.mean, int(paths.least), int(paths.most)
        rows.append([runs.name, *counts, *time[1:], time.mean * time.texts])
    columns = ["Strategy", "Texts", "Runs", "Paths", "Min paths", "Max paths"]
    columns += ["Seconds", "Min seconds", "Max seconds", "Total seconds"]
    note = "Paths and seconds are means per run, judged or not. Imported runs record no time."
    return Table("paths", "Paths and time per strategy", columns, rows, note, digits=2)


def greedy_table(focus: EvaluationFocus) -> Table:
    rows: list[list[Cell]] = [
        [*names, *_shown(focus, greedy_scores(focus.pipeline.widest, layer, measure))]
        for layer, measure, names in _measures(focus)
    ]
    note = averaged_note(focus.evaluation, "Each layer keeps only its best guess.")
    columns = ["Layer", "Measure", *_RANGE]
    return Table("greedy", "Scores of greedy", columns, rows, note, focus.method.metric.digits)


def best_table(focus: EvaluationFocus) -> Table:
    method, rows = focus.method, list[list[Cell]]()
    for runs in focus.pipeline.explored:
        for layer, measure, names in _measures(focus):
            best = best_scores(runs, layer, measure)
            change = _changes(greedy_scores(runs, layer, measure), best).times(method.shown_times)
            rows.append([runs.name, *names, *_shown(focus, best), *change])
    columns = [
        "Strategy",
        "Layer",
        "Measure",
        *_RANGE,
        "Pairs",
        "Change",
        "Min change",
        "Max change",
    ]
    note = averaged_note(
        focus.evaluation,
        f"For each layer, the path with {method.best_figure} in it. The change is from greedy, "
        "over the texts that have both figures.",
    )
    return Table("best", "Best reachable scores", columns, rows, note, method.metric.digits)


def _changes(before: Series, after: Series) -> MeanAndRange:
    """Under a metric such as WER, the change over all texts is not the mean of theirs."""
    changes = changes_from(before, after).summary()
    if after.metric is None:
        return changes
    old, new = before.among(after.texts).summary(), after.among(before.texts).summary()
    return changes._replace(mean=new.mean - old.mean)


def recall_table(focus: EvaluationFocus) -> Table:
    rows: list[list[Cell]] = [
        [runs.name, name, *tree_recall(runs, layer).summary().times(100)]
        for runs in focus.pipeline.strategies
        for layer, name in focus.layers.items()
        if runs.judged.any()
    ]
    columns = ["Strategy", "Layer", *_RANGE]
    note = f"{recall_note(focus.method)} {gold_note(focus.evaluation)}".strip()
    return Table("recall", "Recall of each strategy, %", columns, rows, note, digits=1)


def recall_note(method: EvaluationMethod) -> str:
    if method.metric is not F1:
        return "The share of the texts in which at least one path is exactly right."
    share = "The share of the correct hypotheses that at least one path finds."
    return f"{share} Averages: {averaging_rule(method)}."


def chosen_table(focus: EvaluationFocus) -> Table:
    rows: list[list[Cell]] = [
        [runs.name, rating, *names, *_shown(focus, chosen_scores(runs, layer, measure, rating))]
        for runs in focus.evaluation.compared(focus.pipeline)
        for rating in runs.chosen
        for layer, measure, names in _measures(focus)
    ]
    columns = ["Strategy", "Rating", "Layer", "Measure", *_RANGE]
    note = averaged_note(focus.evaluation, "The path that the rating puts first.")
    return Table(
        "chosen", "Scores of the chosen path", columns, rows, note, focus.method.metric.digits
    )


def comparison_table(focus: EvaluationFocus) -> Table:
    pipeline, method = focus.pipeline, focus.method
    tests = {
        (runs.name, rating, name): compare(
            greedy_scores(runs, layer),
            chosen_scores(runs, layer, rating=rating),
            method.seed,
        )
        for runs in focus.evaluation.compared(pipeline)
        for rating in runs.chosen
        for layer, name in focus.layers.items()
    }
    corrected = holm([gain.p for gain in tests.values()])
    rows: list[list[Cell]] = []
    for (names, gain), holm_p in zip(tests.items(), corrected, strict=True):
        figures = gain.before, gain.after, gain.change, gain.low, gain.high
        shown = (figure * method.shown_times for figure in figures)
        rows.append(
            [*names, gain.texts, *shown, Precise(gain.p), Precise(holm_p), gain.better, gain.worse]
        )
    columns = ["Strategy", "Rating", "Layer", "Texts", "Greedy", "Chosen", *_CHANGE]
    groups = focus.evaluation.grouping.phrase(pipeline.widest.positions[pipeline.widest.judged])
    together = f" They keep together the texts of {groups}." if groups else ""
    note = averaged_note(
        focus.evaluation,
        f"{method.heading()} over the texts that have both figures, an interval for its change, "
        f"and a paired permutation test (seed {method.seed}).{together} "
        f"Holm's correction covers "
        f"{counted(sum(not math.isnan(p) for p in corrected), 'test')}.",
    )
    columns += ["p (Holm)", "Better", "Worse"]
    title = "The chosen path against greedy"
    return Table("comparison", title, columns, rows, note, method.metric.digits)


def fit_table(fit: LayerWeightFit) -> Table:
    rows: list[list[Cell]] = [
        [
            name,
            gain.texts,
            *(100 * x for x in (gain.before, gain.after, gain.change, gain.low, gain.high)),
            Precise(gain.p),
            gain.better,
            gain.worse,
        ]
        for name, gain in fit.held_out.items()
    ]
    note = (
        f"Mean {fit.metric.title} of the chosen path over {', '.join(fit.goal)}, with undefined "
        f"values as 0, under the strategy {fit.strategy}. Each text is scored with weights "
        f"fitted without it ({fit.folds} folds); the rating itself is then fitted to all texts."
    )
    figures = f"Its {fit.metric.title}, %", f"Fitted {fit.metric.title}, %"
    columns = ["Against", "Texts", *figures, *_CHANGE, "Better", "Worse"]
    return Table("fit", "Held-out gain", columns, rows, note, fit.metric.digits)


def fit_sentences(fit: LayerWeightFit) -> list[str]:
    """The same as `fit_table`, for where a table would not fit."""
    metric = fit.metric
    return [
        f"Against {name}, held-out {metric.title} goes from {metric.text(gain.before)} to "
        f"{metric.text(gain.after)}. " + change_sentence(metric, gain, "better", "worse")
        for name, gain in fit.held_out.items()
    ]
