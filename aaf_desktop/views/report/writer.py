"""Writes a report: one page, the plots, and every table as CSV and LaTeX."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from aaf_desktop.basics.progress import Progress
from aaf_desktop.basics.result_table import Table
from aaf_desktop.files.outputs import PLOT, Output, check_outputs
from aaf_desktop.files.writing import file_stem, write_bytes, write_text
from aaf_desktop.measuring.diagnosis.figures import Diagnosis
from aaf_desktop.measuring.diagnosis.short_studies import Gains
from aaf_desktop.measuring.evaluation.focus import EvaluationFocus
from aaf_desktop.measuring.evaluation.method import EvaluationMethod
from aaf_desktop.measuring.evaluation.pipelines import Evaluation
from aaf_desktop.trees.gold.judgments import Judgments
from aaf_desktop.views.conclusion import cautions, conclusion, in_layer, inferred_scales
from aaf_desktop.views.diagnosis_tables import (
    curve_tables,
    first_wrong_table,
    lost_table,
    ratings_table,
)
from aaf_desktop.views.error_analysis import analyse_errors
from aaf_desktop.views.error_summary import errors_headline
from aaf_desktop.views.held_out_notes import diagnosis_notes
from aaf_desktop.views.plots.diagnosis_plot import PAPER_SIZE, diagnosis_figure
from aaf_desktop.views.plots.paper import WIDTHS, printed_plot
from aaf_desktop.views.plots.style import plot_files
from aaf_desktop.views.report.facts import MODEL_LABELLED, method_table, provenance_table
from aaf_desktop.views.report.html import REPORT_PAGE, html_figure, html_page, html_table, paragraph
from aaf_desktop.views.report.latex import LATEX_TABLES, latex_document
from aaf_desktop.views.report.rank_tables import winner_sentence
from aaf_desktop.views.report.saved_tables import save_table, saved_table_kind
from aaf_desktop.views.report.sections import RANK_VIEWS, VIEWS, EvaluationView, TitledPlot
from aaf_desktop.views.report.summary import summary_table
from aaf_desktop.views.report.text_tables import LinkedTable

PAGE = "report.html"
_SECTIONS = ("Ranks", "Scores", "Strategies", "Texts")
_MOST_ROWS = 500  # on the page and in LaTeX; the CSV file has all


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


class Report:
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
        narrow = printed_plot(plot.plot, WIDTHS["column"], "svg")
        self._sections[heading].append(html_figure(plot.title, files["svg"], narrow, plot.note))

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
        note = " ".join([note, *diagnosis_notes(diagnosis)])
        figure = partial(diagnosis_figure, diagnosis)
        self._add_plot(
            "Diagnosis", TitledPlot("diagnosis", "In one figure", figure, note, PAPER_SIZE)
        )
        if diagnosis.first_wrong:
            self._add_table("Diagnosis", first_wrong_table(diagnosis))
        self._add_table("Diagnosis", lost_table(diagnosis))
        for table in curve_tables(diagnosis, in_full=True):
            self._add_table("Diagnosis", table)
        self._add_table("Diagnosis", ratings_table(diagnosis, shown=None))

    def add_errors(self, diagnosis: Diagnosis, progress: Progress) -> None:
        if not diagnosis.has_figures:
            return
        analysis = analyse_errors(diagnosis, None, progress=progress)
        self._sections["Errors"].append(paragraph(errors_headline(analysis.confusions), "detail"))
        for table in (
            analysis.confusions_table,
            analysis.groups_table,
            analysis.tags_table(),
            analysis.corrections_table(),
        ):
            if table.rows:
                self._add_table("Errors", table)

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
        page, document = self._folder / PAGE, self._folder / "tables.tex"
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
