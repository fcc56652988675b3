"""Writes a report: one page, the plots, and every table as CSV and LaTeX."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from aaf_desktop.analysis.evaluation import Evaluation
from aaf_desktop.analysis.measures import Method
from aaf_desktop.analysis.ratings import Over, Rating
from aaf_desktop.files.outputs import (
    FOLDER,
    PLOT,
    Output,
    OutputKind,
    any_kind,
    check_outputs,
    table_kind,
)
from aaf_desktop.files.runs import PathLike
from aaf_desktop.files.tables import write_csv
from aaf_desktop.files.text import suffix_of
from aaf_desktop.files.writing import file_stem, write_bytes, write_text
from aaf_desktop.model.errors import AafError
from aaf_desktop.model.progress import Progress, quiet, step
from aaf_desktop.model.table import Table
from aaf_desktop.plots.style import PLOT_FORMATS, plot_bytes
from aaf_desktop.report.facts import MODEL_LABELLED, method_table, provenance_table
from aaf_desktop.report.inputs import Gold, Runs, evaluate
from aaf_desktop.report.latex import LATEX_TABLES, latex_document, latex_table
from aaf_desktop.report.page import REPORT_PAGE, html_figure, html_page, html_table, paragraph
from aaf_desktop.report.views import VIEWS, Chart, Focus, Sheet, View

_SECTIONS = ("Scores", "Strategies", "Ranks", "Texts")


def write_report(
    runs: Runs,
    folder: PathLike,
    *,
    gold: Gold = None,
    mapping: str = "strict",
    undefined: str = "zero",
    ratings: Sequence[str | Rating] = (),
    strategies: Sequence[str] = (),
    over: Over | None = None,
    seed: int = 0,
    force: bool = False,
    progress: Progress = quiet,
) -> Path:
    """Evaluate runs, run files or folders of them, and return the path of the report's page.

    `gold` is judgments or their file; by default, what lies beside the runs. The `ratings` and
    `strategies` are tested against the baseline; by default every strategy with its own rating.
    An earlier report in `folder` is replaced, and other files of the same names only with `force`.
    """
    folder = Path(folder)
    check_outputs([(folder, FOLDER)])
    method = Method(mapping, undefined, strategies=tuple(strategies), over=over, seed=seed)
    evaluation = evaluate(runs, gold, method, ratings, progress=step(progress, "Measuring", 0, 2))
    return _write(evaluation, folder, force, step(progress, "Writing the report", 1, 2))


def saved_table_kind(first_columns: Sequence[str]) -> OutputKind:
    """What `save_table` wrote, in either format."""
    return any_kind("a table of this kind", table_kind("CSV", first_columns), LATEX_TABLES)


def save_table(table: Table, path: Path, method: Method | None = None) -> None:
    """The extension chooses the format. CSV has no caption, so it gets columns for the method."""
    if suffix_of(path) == ".tex":
        write_text(path, latex_table(table))
    elif suffix_of(path) == ".csv":
        rules = {"Mapping": method.mapping, "Undefined": method.undefined} if method else {}
        write_csv(path, [*table.columns, *rules], ([*row, *rules.values()] for row in table.rows))
    else:
        raise AafError("a table's name must end in .csv or .tex", file=path)


def _parts(evaluation: Evaluation) -> Iterator[tuple[str, View, Focus, list[str]]]:
    """Each view with its heading, its focus, and what tells its files from others."""
    several = len(evaluation.families) > 1
    for family in evaluation.families:
        for section in _SECTIONS:
            heading = f"{section}: {family.name}" if several else section
            marks = [file_stem(family.name)] * several
            views = [view for view in VIEWS if view.section == section]
            for cohort in evaluation.compared(family) if section == "Scores" else family.explored:
                focus, own = Focus(evaluation, family, cohort), [*marks, file_stem(cohort.name)]
                yield from ((heading, v, focus, own) for v in views if v.scope == "strategy")
            focus = Focus(evaluation, family, family.widest)
            for view in views:
                if view.scope == "pipeline" or (view.scope == "run" and family.explored):
                    yield heading, view, focus, marks


def _write(evaluation: Evaluation, folder: Path, force: bool, progress: Progress) -> Path:
    sections: dict[str, list[str]] = defaultdict(list)
    tables: list[Table] = []
    table_files: dict[Path, tuple[Table, Method | None]] = {}
    plot_files: dict[Path, bytes] = {}

    def add_table(heading: str, table: Table, method: Method | None = None) -> None:
        for suffix in (".csv", ".tex"):
            table_files[folder / "tables" / f"{table.name}{suffix}"] = table, method
        tables.append(table)
        sections[heading].append(html_table(table))

    parts = list(_parts(evaluation))
    for position, (heading, view, focus, marks) in enumerate(parts):
        progress(view.label, position, len(parts))
        match view.make(focus):
            case Sheet(table):
                named = replace(table, name=".".join([table.name, *marks]))
                add_table(heading, named, evaluation.method)
            case Chart(name, title, plot, note):
                files = {kind: plot_bytes(plot, kind) for kind in PLOT_FORMATS}
                for kind, data in files.items():
                    plot_files[folder / "plots" / ".".join([name, *marks, kind])] = data
                sections[heading].append(html_figure(title, files["svg"], note))
            case str(hint) if view.scope != "run" and paragraph(hint) not in sections[heading]:
                sections[heading].append(paragraph(hint))
    judgments = evaluation.judgments
    add_table("Method", method_table(evaluation))
    add_table("Method", provenance_table(evaluation))
    for number, table in enumerate(judgments.agreement, 1):
        add_table("Method", replace(table, name=f"agreement-{number}"))
    page = folder / "report.html"
    outputs: list[Output] = [(page, REPORT_PAGE), (folder / "tables.tex", LATEX_TABLES)]
    outputs += [(path, PLOT) for path in plot_files]
    # The later columns are named after the layers, which differ from one report to the next.
    outputs += [(path, saved_table_kind(t.columns[:1])) for path, (t, _) in table_files.items()]
    check_outputs(outputs, force=force)
    for path, (table, method) in table_files.items():
        save_table(table, path, method)
    for path, data in plot_files.items():
        write_bytes(path, data)
    write_text(folder / "tables.tex", latex_document(tables))
    lead = [
        paragraph(evaluation.coverage),
        paragraph(MODEL_LABELLED * judgments.model_labelled, "caution"),
    ]
    write_text(page, html_page("Evaluation report", lead, sections))
    return page
