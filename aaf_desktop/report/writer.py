"""Writes a report: one page, the plots, and every table as CSV and LaTeX."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from aaf_desktop.analysis.conclusion import cautions, conclusion, in_layer, inferred_scales
from aaf_desktop.analysis.diagnosis import Diagnosis
from aaf_desktop.analysis.diagnosis_tables import (
    best_at_table,
    first_wrong_table,
    lost_table,
    ratings_table,
)
from aaf_desktop.analysis.evaluation import Evaluation
from aaf_desktop.analysis.evaluation_focus import EvaluationFocus
from aaf_desktop.analysis.evaluation_method import EvaluationMethod, evaluated_metric, path_metric
from aaf_desktop.analysis.gains import Gains
from aaf_desktop.analysis.layer_ratings import RatedOver
from aaf_desktop.analysis.metrics import GivenMetric
from aaf_desktop.engine.evaluating import evaluate, evaluate_gains
from aaf_desktop.engine.gold import GivenGold, GivenReferences, with_gold
from aaf_desktop.engine.opening import Data, open_dataset
from aaf_desktop.engine.saved_ratings import GivenRating, rating_list
from aaf_desktop.files.outputs import FOLDER, PLOT, Output, check_outputs
from aaf_desktop.files.runs import PathLike
from aaf_desktop.files.writing import file_stem, write_bytes, write_text
from aaf_desktop.model.judgments import Judgments
from aaf_desktop.model.progress import Progress, quiet, step
from aaf_desktop.model.references import References
from aaf_desktop.model.table import Table
from aaf_desktop.plots.diagnosis import PAPER_SIZE, diagnosis_figure
from aaf_desktop.plots.style import plot_files
from aaf_desktop.report.facts import MODEL_LABELLED, method_table, provenance_table
from aaf_desktop.report.latex import LATEX_TABLES, latex_document
from aaf_desktop.report.page import REPORT_PAGE, html_figure, html_page, html_table, paragraph
from aaf_desktop.report.rank_tables import winner_sentence
from aaf_desktop.report.summary import diagnose_focus, summary_table
from aaf_desktop.report.table_files import save_table, saved_table_kind
from aaf_desktop.report.text_tables import LinkedTable
from aaf_desktop.report.views import RANK_VIEWS, VIEWS, EvaluationView, TitledPlot

_PAGE = "report.html"
_SECTIONS = ("Ranks", "Scores", "Strategies", "Texts")
_MOST_ROWS = 500  # on the page and in LaTeX; the CSV file has all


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
    check_outputs([(folder, FOLDER), (folder / _PAGE, REPORT_PAGE)], force=force)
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
    report, measuring = _Report(folder), step(progress, "Measuring", 1, 4)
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


def _parts(
    evaluation: Evaluation,
) -> Iterator[tuple[str, EvaluationView, EvaluationFocus, list[str]]]:
    """Each view with its heading, its focus, and what tells its files from others."""
    several = len(evaluation.pipelines) > 1
    for pipeline in evaluation.pipelines:
        for section in _SECTIONS:
            heading = f"{section}: {pipeline.name}" if several else section
            suffixes = [file_stem(pipeline.name)] if several else []
            views = [view for view in VIEWS if view.section == section]
            for runs in evaluation.compared(pipeline) if section == "Scores" else pipeline.explored:
                focus = EvaluationFocus(evaluation, pipeline, runs)
                of_strategy = [*suffixes, file_stem(runs.name)]
                yield from (
                    (heading, v, focus, of_strategy) for v in views if v.scope == "strategy"
                )
            focus = EvaluationFocus(evaluation, pipeline, pipeline.widest)
            for view in views:
                if view.scope == "pipeline" or (view.scope == "run" and pipeline.explored):
                    yield heading, view, focus, suffixes


def _shortened(table: Table) -> Table:
    if len(table.rows) <= _MOST_ROWS:
        return table
    rest = f"The first {_MOST_ROWS} of {len(table.rows):,} rows; tables/{table.name}.csv has all."
    return replace(table, rows=table.rows[:_MOST_ROWS], note=f"{rest} {table.note}")


class _Report:
    """Collects everything first, so that nothing is written if any file is in the way."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._lead: list[str] = []
        self._sections: dict[str, list[str]] = defaultdict(list)
        self._tables: list[tuple[Table, EvaluationMethod | None]] = []
        self._plots: dict[Path, bytes] = {}

    def _add_table(
        self, heading: str, table: Table, method: EvaluationMethod | None = None
    ) -> None:
        self._tables.append((table, method))
        self._sections[heading].append(html_table(_shortened(table)))

    def _add_plot(self, heading: str, plot: TitledPlot, suffixes: Sequence[str] = ()) -> None:
        files = plot_files(plot.plot, size=plot.size)
        for kind, data in files.items():
            self._plots[self._folder / "plots" / ".".join([plot.name, *suffixes, kind])] = data
        self._sections[heading].append(html_figure(plot.title, files["svg"], plot.note))

    def add_diagnosis(self, focus: EvaluationFocus, diagnosis: Diagnosis) -> None:
        evaluation = focus.evaluation
        headline, detail = conclusion(diagnosis)
        facts = [evaluation.judged_sentence, inferred_scales(diagnosis.dataset)]
        if len(diagnosis.dataset) < len(evaluation.dataset):
            facts.insert(0, f'The diagnosis is of "{focus.runs.label}" in {focus.pipeline.name}.')
        if diagnosis.criterion.metric.rank:
            facts.append("After the diagnosis, each path is measured by its own grade.")
        self._lead = [
            paragraph(headline, "conclusion"),
            paragraph(detail, "detail"),
            *(paragraph(caution, "caution") for caution in cautions(diagnosis)),
            paragraph(" ".join(filter(None, facts))),
        ]
        if not diagnosis.has_figures:
            return
        self._add_table("Diagnosis", summary_table(diagnosis))
        note = f"Judged {in_layer(diagnosis)}. The lines in (a) are 95 % intervals."
        figure = partial(diagnosis_figure, diagnosis)
        self._add_plot(
            "Diagnosis", TitledPlot("diagnosis", "In one figure", figure, note, PAPER_SIZE)
        )
        if diagnosis.first_wrong:
            self._add_table("Diagnosis", first_wrong_table(diagnosis))
        self._add_table("Diagnosis", lost_table(diagnosis))
        self._add_table("Diagnosis", best_at_table(diagnosis))
        self._add_table("Diagnosis", ratings_table(diagnosis, shown=None))

    def add_gains(self, gains: Gains, gold: Judgments) -> None:
        origin = f"{gold.origin} {MODEL_LABELLED}" if gold.model_labelled else gold.origin
        self._lead = [
            *(paragraph(sentence, "conclusion") for sentence in gains.sentences()),
            *(paragraph(x, "caution") for x in filter(None, [gains.withheld, gold.low_agreement])),
            paragraph(origin),
        ]
        self._add_table("Gains", gains.table())

    def add_views(self, evaluation: Evaluation, progress: Progress) -> None:
        parts = list(_parts(evaluation))
        for position, (heading, view, focus, suffixes) in enumerate(parts):
            progress(view.label, position, len(parts))
            section = self._sections[heading]
            if view is RANK_VIEWS[0]:
                section.append(paragraph(winner_sentence(focus), "detail"))
            match view.make(focus):
                case LinkedTable(table):
                    named = replace(table, name=".".join([table.name, *suffixes]))
                    self._add_table(heading, named, evaluation.method)
                case TitledPlot() as plot:
                    self._add_plot(heading, plot, suffixes)
                case str(hint) if view.scope != "run" and paragraph(hint) not in section:
                    section.append(paragraph(hint))

    def add_method(self, evaluation: Evaluation) -> None:
        self._add_table("Method", method_table(evaluation))
        self._add_table("Method", provenance_table(evaluation))
        self.add_agreement(evaluation.dataset.judgments)

    def add_agreement(self, gold: Judgments) -> None:
        for number, table in enumerate(gold.agreement, 1):
            self._add_table("Method", replace(table, name=f"agreement-{number}"))

    def write(self, *, force: bool) -> Path:
        page, document = self._folder / _PAGE, self._folder / "tables.tex"
        table_files = {
            self._folder / "tables" / f"{table.name}{suffix}": (saved, method)
            for table, method in self._tables
            for suffix, saved in ((".csv", table), (".tex", _shortened(table)))
        }
        outputs: list[Output] = [(page, REPORT_PAGE), (document, LATEX_TABLES)]
        outputs += [(path, PLOT) for path in self._plots]
        # The later columns are named after the layers, which differ from one report to the next.
        outputs += [(path, saved_table_kind(t.columns[:1])) for path, (t, _) in table_files.items()]
        check_outputs(outputs, force=force)
        for path, (table, method) in table_files.items():
            save_table(table, path, method)
        for path, data in self._plots.items():
            write_bytes(path, data)
        write_text(document, latex_document(_shortened(table) for table, _ in self._tables))
        write_text(page, html_page("Evaluation report", self._lead, self._sections))
        return page
