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
    """Evaluate a data set, runs, or what `open_dataset` takes, and return the report's page.

    >>> write_report("lists.csv", "report", references="references.csv", metric="wer")

    Without `gold` or `references`, the data's own gold is used. Without a `metric`, all parts take
    the field's; where there is none, those after the diagnosis take precision, recall and F1. The
    `ratings`, and always the runs' own, are tested against greedy under the `strategies`, by
    default all. An earlier report in `folder` is replaced, and other files of the same names only
    with `force`.
    """
    folder = Path(folder)
    check_outputs([(folder, FOLDER), (folder / PAGE, REPORT_PAGE)], force=force)
    ratings = rating_list(ratings)
    opened = open_dataset(runs, progress=step(progress, "Reading the runs", 0, 4))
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
    report, measuring = Report(folder), step(progress, "Measuring", 1, 4)
    if gains := evaluate_gains(dataset, method, ratings, progress=measuring):
        report.add_gains(gains, dataset.judgments)
        if gains.coverage.asked == "decisive":
            report.add_agreement(dataset.judgments)
            return report.write(force=force)
    evaluation = evaluate(dataset, method, ratings, progress=measuring)
    if not gains:
        focus = EvaluationFocus(evaluation, *evaluation.main_runs())
        diagnosis = diagnose_focus(focus, metric, step(progress, "Diagnosing", 2, 4))
        report.add_diagnosis(focus, diagnosis)
    report.add_views(evaluation, step(progress, "Writing the report", 3, 4))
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
