"""From whatever the user holds to a report."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from aaf_desktop.api.evaluating import evaluate, evaluate_gains
from aaf_desktop.basics.progress import Progress, quiet, step
from aaf_desktop.files.outputs import FOLDER, check_outputs
from aaf_desktop.importing.attaching_gold import GivenGold, GivenReferences, with_gold
from aaf_desktop.importing.opening import Data, open_dataset
from aaf_desktop.measuring.evaluation.focus import EvaluationFocus
from aaf_desktop.measuring.evaluation.method import EvaluationMethod, evaluated_metric, path_metric
from aaf_desktop.metrics.metric_catalog import GivenMetric
from aaf_desktop.ratings.layer_ratings import RatedOver
from aaf_desktop.ratings.saved_ratings import GivenRating, rating_list
from aaf_desktop.stores.runs.run_files import PathLike
from aaf_desktop.trees.gold.judgments import Judgments
from aaf_desktop.trees.gold.references import References
from aaf_desktop.views.report.html import REPORT_PAGE
from aaf_desktop.views.report.summary import diagnose_focus
from aaf_desktop.views.report.writer import PAGE, Report


def write_report(
    runs: Data,
    folder: PathLike,
    *,
    gold: GivenGold | None = None,
    references: GivenReferences | None = None,
    layer: str | int | None = None,
    metric: GivenMetric | None = None,
    group: str | None = None,
    normalise: bool = False,
    mapping: str = "strict",
    undefined: str = "zero",
    ratings: GivenRating | Iterable[GivenRating] = (),
    strategies: str | Sequence[str] = (),
    over: RatedOver | None = None,
    seed: int = 0,
    force: bool = False,
    progress: Progress = quiet,
) -> Path:
    """Write the whole evaluation as one HTML page, plots and tables, and return the page's path.

    Args:
        runs: A data set, runs, a data frame, rows, or a path that `open_dataset` takes.
        folder: Where it goes. An earlier report there is replaced.
        gold: Judgments in place of references: their file, a data frame, rows, or a data set whose
            gold is meant.
        references: The right values, in place of the data's own gold: a file or several, a data
            frame, a series, rows, or a dict from id to one or several values.
        layer: The layer to judge, by its name or its number from 0. By default, each path's last
            node.
        metric: As in `diagnose`. Where the data has no usual one, the parts after the diagnosis
            take precision, recall and F1.
        group: The column whose equal values belong together in intervals, tests and folds, or
            "none". By default, a column such as "speaker".
        normalise: Compare without case and punctuation.
        mapping: What "rather correct" and "rather wrong" count for: nothing ("strict"), as much as
            the sure classes ("lenient"), or "half".
        undefined: Whether an undefined figure is averaged as "zero", or left out ("skip").
        ratings: Further ratings to test against greedy, beside the runs' own, or "all".
        strategies: Test only these strategies against greedy. By default, all.
        over: Whether ratings look at a path's "selected" hypotheses, or at all that were "offered".
        seed: For resampling and folds.
        force: Also replace other files that have the same names.
        progress: Called with a message, the steps done and their total.

    >>> aaf.write_report(data, "report", metric="accuracy").name
    'report.html'
    """
    folder = Path(folder)
    check_outputs([(folder, FOLDER), (folder / PAGE, REPORT_PAGE)], force=force)
    ratings = rating_list(ratings)
    opened = open_dataset(runs, progress=step(progress, "Reading the runs", 0, 5))
    dataset = with_gold(opened, references, gold, layer=layer)
    method = EvaluationMethod(
        mapping=mapping,
        undefined=undefined,
        strategies=(strategies,) if isinstance(strategies, str) else tuple(strategies),
        over=over,
        seed=seed,
        metric=path_metric(evaluated_metric(dataset, layer, metric)),
        layer=layer,
        normalise=normalise,
        with_own_rating=True,
        group=group,
    )
    report, measuring = Report(folder), step(progress, "Measuring", 1, 5)
    if gains := evaluate_gains(dataset, method, ratings, progress=measuring):
        report.add_gains(gains, dataset.judgments)
        if gains.coverage.asked == "decisive":
            report.add_agreement(dataset.judgments)
            return report.write(force=force)
    evaluation = evaluate(dataset, method, ratings, progress=measuring)
    if not gains:
        focus = EvaluationFocus(evaluation, *evaluation.main_runs())
        diagnosis = diagnose_focus(focus, metric, step(progress, "Diagnosing", 2, 5))
        report.add_diagnosis(focus, diagnosis)
        report.add_errors(diagnosis, step(progress, "Counting the errors", 3, 5))
    report.add_views(evaluation, step(progress, "Writing the report", 4, 5))
    report.add_method(evaluation)
    return report.write(force=force)


def write_report_on_files(
    files: Sequence[Path],
    judgments: Judgments,
    references: References,
    folder: Path,
    *,
    progress: Progress = quiet,
    **options: Any,
) -> Path:
    """With this gold in place of their own. Unlike a data set, it can go to another process."""
    dataset = replace(open_dataset(files), judgments=judgments, references=references)
    return write_report(dataset, folder, progress=progress, **options)
