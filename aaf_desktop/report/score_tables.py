"""The tables of an evaluation that show effort, scores and what exploring gains."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence

import numpy as np

from aaf_desktop.analysis.averages import UNDEFINED, MeanAndRange, mean_and_range
from aaf_desktop.analysis.conclusion import change_sentence
from aaf_desktop.analysis.evaluation import Evaluation
from aaf_desktop.analysis.evaluation_focus import EvaluationFocus
from aaf_desktop.analysis.evaluation_method import EvaluationMethod
from aaf_desktop.analysis.fitting import LayerWeightFit
from aaf_desktop.analysis.layer_ratings import Weighted
from aaf_desktop.analysis.metrics import F1
from aaf_desktop.analysis.scores import MAPPINGS
from aaf_desktop.analysis.series import (
    Series,
    baseline_scores,
    best_scores,
    changes_from,
    chosen_scores,
    compare,
    tree_recall,
)
from aaf_desktop.analysis.statistics import holm
from aaf_desktop.model.judgments import MODEL_LABELLED_CAUTION
from aaf_desktop.model.table import Cell, Table
from aaf_desktop.model.words import counted

_RANGE = ("Texts", "Mean", "Min", "Max")
_CHANGE = ("Change", "95 % from", "95 % to", "p")
NO_BASELINE = 'There is no baseline: explore the same texts with the preset "none".'


def gold_note(evaluation: Evaluation) -> str:
    """References have no classes, so the mapping matters only for judgments."""
    mapping, judgments = evaluation.method.mapping, evaluation.dataset.judgments
    caution = f" {MODEL_LABELLED_CAUTION}" if judgments.model_labelled else ""
    if evaluation.limits:
        caution += " Only hypotheses that differ between paths were judged, and can be hits."
    return f"{mapping.capitalize()} mapping: {MAPPINGS[mapping]}.{caution}" if judgments else ""


def averaging_rule(method: EvaluationMethod) -> str:
    if method.metric is F1:
        return UNDEFINED[method.undefined]
    return f"{method.metric.title} over all texts with gold in the layer, as in a diagnosis"


def averaged_note(evaluation: Evaluation, note: str) -> str:
    return f"{note} Averages: {averaging_rule(evaluation.method)}. {gold_note(evaluation)}".strip()


def _measures(focus: EvaluationFocus) -> Iterator[tuple[int, int, list[str]]]:
    """Each layer and measure, with their names."""
    for layer, layer_name in focus.layers.items():
        for measure, heading in enumerate(focus.method.measures):
            yield layer, measure, [layer_name, heading]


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


def baseline_table(focus: EvaluationFocus) -> Table:
    pipeline = focus.pipeline
    rows: list[list[Cell]] = [
        [*names, *_shown(focus, baseline_scores(pipeline, pipeline.widest, layer, measure))]
        for layer, measure, names in _measures(focus)
        if pipeline.has_baseline
    ]
    rule = (
        "Each layer keeps only its best guess."
        if pipeline.baseline
        else "The greedy path of each tree, which takes the best guess at every step."
    )
    note = averaged_note(focus.evaluation, rule) if rows else NO_BASELINE
    columns = ["Layer", "Measure", *_RANGE]
    return Table("baseline", "Scores without exploration", columns, rows, note)


def best_table(focus: EvaluationFocus) -> Table:
    pipeline = focus.pipeline
    rows: list[list[Cell]] = []
    for runs in pipeline.explored:
        for layer, measure, names in _measures(focus):
            best = best_scores(runs, layer, measure)
            change: Sequence[Cell] = ()
            if pipeline.has_baseline:
                before = baseline_scores(pipeline, runs, layer, measure)
                change = _changes(before, best).times(focus.method.shown_times)
            rows.append([runs.name, *names, *_shown(focus, best), *change])
    columns = ["Strategy", "Layer", "Measure", *_RANGE]
    note = f"For each layer, the path with {focus.method.best_figure} in it."
    if not all(runs.greedy.applies.all() for runs in pipeline.explored):
        note += " Unlike in a diagnosis, the last layer's other alternatives do not count."
    if pipeline.has_baseline:
        columns += ["Pairs", "Change", "Min change", "Max change"]
        note += " The change is from the baseline, over the texts that have both figures."
    note = averaged_note(focus.evaluation, note)
    return Table("best", "Best reachable scores", columns, rows, note)


def _changes(before: Series, after: Series) -> MeanAndRange:
    """Under a metric such as WER, the change over all texts is not the mean of theirs."""
    changes = changes_from(before, after).summary()
    if after.metric is None:
        return changes
    old, new = before.among(after.texts).summary(), after.among(before.texts).summary()
    return changes._replace(mean=new.mean - old.mean)


def recall_table(focus: EvaluationFocus) -> Table:
    rows: list[list[Cell]] = [
        [runs.name, name, *tree_recall(runs, layer).summary()]
        for runs in focus.pipeline.strategies
        for layer, name in focus.layers.items()
        if runs.judged.any()
    ]
    columns = ["Strategy", "Layer", *_RANGE]
    note = f"{recall_note(focus.method)} {gold_note(focus.evaluation)}".strip()
    return Table("recall", "Recall of each strategy", columns, rows, note)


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
    return Table("chosen", "Scores of the chosen path", columns, rows, note)


def comparison_table(focus: EvaluationFocus) -> Table:
    pipeline, method = focus.pipeline, focus.method
    tests = {
        (runs.name, rating, name): compare(
            baseline_scores(pipeline, runs, layer),
            chosen_scores(runs, layer, rating=rating),
            method.seed,
        )
        for runs in focus.evaluation.compared(pipeline)
        for rating in runs.chosen
        for layer, name in focus.layers.items()
        if pipeline.has_baseline
    }
    corrected = holm([found.p for found in tests.values()])
    rows: list[list[Cell]] = []
    for (names, found), holm_p in zip(tests.items(), corrected, strict=True):
        figures = found.before, found.after, found.change, found.low, found.high
        shown = (figure * method.shown_times for figure in figures)
        rows.append([*names, found.texts, *shown, found.p, holm_p, found.better, found.worse])
    columns = ["Strategy", "Rating", "Layer", "Texts", "Baseline", "Chosen", *_CHANGE]
    figure = "Mean F1" if method.metric is F1 else f"{method.measures[-1]},"
    note = averaged_note(
        focus.evaluation,
        f"{figure} over the texts that have both figures, an interval for its change, and a paired "
        f"permutation test (seed {method.seed}). Holm's correction covers "
        f"{counted(sum(not math.isnan(p) for p in corrected), 'test')}.",
    )
    if any(isinstance(rating, Weighted) for rating in method.ratings):
        note += " Weights that were chosen on these texts overstate their gain here."
    title = "The chosen path against the baseline"
    note = note if pipeline.has_baseline else NO_BASELINE
    return Table(
        "comparison", title, [*columns, "p (Holm)", "Better", "Worse"], rows, note, digits=4
    )


def fit_table(fit: LayerWeightFit) -> Table:
    rows: list[list[Cell]] = [[name, *found] for name, found in fit.held_out.items()]
    note = (
        f"Mean F1 of the chosen path over {', '.join(fit.goal)}, with undefined values as 0, under "
        f"the strategy {fit.strategy}. Each text is scored with weights fitted without it "
        f"({fit.folds} folds); the rating itself is then fitted to all texts."
    )
    columns = ["Against", "Texts", "Its F1", "Fitted F1", *_CHANGE, "Better", "Worse"]
    return Table("fit", "Held-out gain", columns, rows, note)


def fit_sentences(fit: LayerWeightFit) -> list[str]:
    """The same as `fit_table`, for where a table would not fit."""
    return [
        f"Against {name}, held-out F1 goes from {F1.text(gain.before)} to {F1.text(gain.after)}. "
        + change_sentence(F1, gain, "better", "worse")
        for name, gain in fit.held_out.items()
    ]
