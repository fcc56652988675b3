"""The tables of an evaluation that show effort, scores and what exploring gains."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence

from aaf_desktop.analysis.averages import UNDEFINED, counting_score, spread
from aaf_desktop.analysis.cohorts import Family
from aaf_desktop.analysis.evaluation import Evaluation
from aaf_desktop.analysis.fitting import Fit
from aaf_desktop.analysis.measures import Measured
from aaf_desktop.analysis.ratings import Weighted
from aaf_desktop.analysis.scores import MAPPINGS
from aaf_desktop.analysis.series import (
    Point,
    best_scores,
    changes_from,
    chosen_scores,
    compare,
    spread_of,
    tree_recall,
)
from aaf_desktop.analysis.statistics import RESAMPLES, holm
from aaf_desktop.model.table import Cell, Table
from aaf_desktop.model.words import counted

_MEASURES = {"precision": "Precision", "recall": "Recall", "f1": "F1"}
_SPREAD = ("Texts", "Mean", "Min", "Max")
_CHANGE = ("Change", "95 % from", "95 % to", "p")
NO_BASELINE = 'There is no baseline: explore the same texts with the preset "none".'


def gold_note(evaluation: Evaluation) -> str:
    mapping = evaluation.method.mapping
    caution = " The judgments are model-labelled." if evaluation.judgments.model_labelled else ""
    return f"{mapping.capitalize()} mapping: {MAPPINGS[mapping]}.{caution}"


def _averaged(evaluation: Evaluation, note: str) -> str:
    return f"{note} Averages: {UNDEFINED[evaluation.method.undefined]}. {gold_note(evaluation)}"


def effort_table(evaluation: Evaluation, family: Family) -> Table:
    rows: list[list[Cell]] = []
    for cohort in family.cohorts:
        paths = spread(run.paths for run in cohort.runs)
        time = spread(run.provenance.timing.get("seconds", math.nan) for run in cohort.runs)
        texts = len({run.text for run in cohort.runs})
        counts: list[Cell] = [texts, paths.texts, paths.mean, int(paths.least), int(paths.most)]
        rows.append([cohort.name, *counts, *time[1:], time.mean * time.texts])
    columns = ["Strategy", "Texts", "Runs", "Paths", "Min paths", "Max paths"]
    columns += ["Seconds", "Min seconds", "Max seconds", "Total seconds"]
    note = "Paths and seconds are means per run, judged or not. Imported runs record no time."
    return Table("paths", "Paths and time per strategy", columns, rows, note, digits=2)


def baseline_table(evaluation: Evaluation, family: Family) -> Table:
    baseline, undefined = family.baseline, evaluation.method.undefined
    rows: list[list[Cell]] = [
        [layer, label, *spread_of(chosen_scores(baseline, depth, measure, undefined))]
        for depth, layer in family.layers.items()
        for measure, label in _MEASURES.items()
        if baseline
    ]
    note = _averaged(evaluation, "Each layer keeps only its best guess.") if rows else NO_BASELINE
    return Table(
        "baseline", "Scores without exploration", ["Layer", "Measure", *_SPREAD], rows, note
    )


def best_table(evaluation: Evaluation, family: Family) -> Table:
    baseline, undefined = family.baseline, evaluation.method.undefined
    rows: list[list[Cell]] = []
    for cohort in family.explored:
        for depth, layer in family.layers.items():
            for measure, label in _MEASURES.items():
                best = best_scores(cohort, depth, measure, undefined)
                before = chosen_scores(baseline, depth, measure, undefined) if baseline else {}
                change: Sequence[Cell] = spread_of(changes_from(before, best)) if baseline else ()
                rows.append([cohort.name, layer, label, *spread_of(best), *change])
    columns = ["Strategy", "Layer", "Measure", *_SPREAD]
    note = "For each layer, the path with the best F1 in it."
    if baseline:
        columns += ["Pairs", "Change", "Min change", "Max change"]
        note += " The change is from the baseline, over the texts that have both figures."
    return Table("best", "Best reachable scores", columns, rows, _averaged(evaluation, note))


def recall_table(evaluation: Evaluation, family: Family) -> Table:
    rows: list[list[Cell]] = [
        [cohort.name, layer, *spread_of(tree_recall(cohort, depth, evaluation.method.undefined))]
        for cohort in family.cohorts
        for depth, layer in family.layers.items()
        if cohort.judged
    ]
    note = _averaged(
        evaluation, "The share of the correct hypotheses that at least one path finds."
    )
    return Table("recall", "Recall of each strategy", ["Strategy", "Layer", *_SPREAD], rows, note)


def chosen_table(evaluation: Evaluation, family: Family) -> Table:
    undefined = evaluation.method.undefined
    rows: list[list[Cell]] = []
    for cohort in evaluation.compared(family):
        for rating in cohort.chosen:
            for depth, layer in family.layers.items():
                for measure, label in _MEASURES.items():
                    scores = chosen_scores(cohort, depth, measure, undefined, rating)
                    rows.append([cohort.name, rating, layer, label, *spread_of(scores)])
    columns = ["Strategy", "Rating", "Layer", "Measure", *_SPREAD]
    note = _averaged(evaluation, "The path that the rating puts first.")
    return Table("chosen", "Scores of the chosen path", columns, rows, note)


def comparison_table(evaluation: Evaluation, family: Family) -> Table:
    baseline, method = family.baseline, evaluation.method
    tests = {
        (cohort.name, rating, layer): compare(
            chosen_scores(baseline, depth, "f1", method.undefined),
            chosen_scores(cohort, depth, "f1", method.undefined, rating),
            method.seed,
        )
        for cohort in evaluation.compared(family)
        for rating in cohort.chosen
        for depth, layer in family.layers.items()
        if baseline
    }
    corrected = holm([found.p for found in tests.values()])
    rows: list[list[Cell]] = [
        [*names, *found[:-2], p, found.better, found.worse]
        for (names, found), p in zip(tests.items(), corrected, strict=True)
    ]
    columns = ["Strategy", "Rating", "Layer", "Texts", "Baseline", "Chosen", *_CHANGE]
    note = _averaged(
        evaluation,
        "Mean F1 over the texts that have both figures, a bootstrap interval for its change, and "
        f"a paired permutation test ({RESAMPLES:,} resamples, seed {method.seed}). Holm's "
        f"correction covers {counted(sum(not math.isnan(p) for p in corrected), 'test')}.",
    )
    if any(isinstance(rating, Weighted) for rating in method.ratings):
        note += " Weights that were chosen on these texts overstate their gain here."
    title = "The chosen path against the baseline"
    note = note if baseline else NO_BASELINE
    return Table(
        "comparison", title, [*columns, "p (Holm)", "Better", "Worse"], rows, note, digits=4
    )


def _text_rows(family: Family) -> Iterator[tuple[str, Measured, int]]:
    for cohort in family.cohorts:
        for run in cohort.judged:
            yield from ((cohort.name, run, d) for d in family.layers if d < len(run.reach))


def texts_table(evaluation: Evaluation, family: Family) -> Table:
    rows: list[list[Cell]] = []
    for strategy, run, depth in _text_rows(family):
        outcome, undefined = run.outcomes[run.chosen[0]], evaluation.method.undefined
        chosen = counting_score(outcome.scores[depth], undefined)
        best = counting_score(run.reach[depth].score, undefined)
        rank = outcome.ranks[depth][0].rank if outcome.ranks and outcome.ranks[depth] else None
        names = [run.name, strategy, run.chosen[0], family.layers[depth]]
        rows.append([*names, run.paths, *chosen, best.f1, rank])
    columns = ["Text", "Strategy", "Rating", "Layer", "Paths", *_MEASURES.values()]
    note = _averaged(evaluation, "The chosen path's scores, then the best F1 and its path's rank.")
    return Table(
        "texts", "Scores of each text", [*columns, "Best F1", "Rank"], rows, note, digits=2
    )


def texts_targets(evaluation: Evaluation, family: Family) -> list[Point]:
    """What each row of `texts_table` opens."""
    return [Point(0, run, run.outcomes[run.chosen[0]].path) for _, run, _ in _text_rows(family)]


def _widest_runs(family: Family) -> list[Measured]:
    return list({run.text: run for run in sorted(family.runs, key=lambda run: run.paths)}.values())


def coverage_table(evaluation: Evaluation, family: Family) -> Table:
    rows: list[list[Cell]] = [
        [run.name, len(evaluation.judgments.of(run.text)), len(evaluation.unjudged[run.text])]
        for run in _widest_runs(family)
    ]
    note = (
        "An unjudged hypothesis is neither a hit nor wrong. "
        "A text without any judgment is left out of all scores."
    )
    return Table("judged", "Judged hypotheses", ["Text", "Judged", "Unjudged"], rows, note)


def coverage_targets(evaluation: Evaluation, family: Family) -> list[Point]:
    return [Point(0, run) for run in _widest_runs(family)]


def fit_table(fit: Fit) -> Table:
    rows: list[list[Cell]] = [[name, *found] for name, found in fit.held_out.items()]
    note = (
        f"Mean F1 of the chosen path over {', '.join(fit.goal)}, with undefined values as 0, under "
        f"the strategy {fit.strategy}. Each text is scored with weights fitted without it "
        f"({fit.folds} folds); the rating itself is then fitted to all texts."
    )
    columns = ["Against", "Texts", "Its F1", "Fitted F1", *_CHANGE, "Better", "Worse"]
    return Table("fit", "Held-out gain", columns, rows, note)
