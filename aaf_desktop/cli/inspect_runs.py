"""The commands that look into runs: info, rate and export."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Argument, Option

from aaf_desktop.cli.console import (
    INSPECT,
    ForceFlag,
    JsonFlag,
    print_json,
    print_json_list,
    print_tables,
    progress_bar,
    say,
)
from aaf_desktop.model.words import counted

app = typer.Typer()

RunFile = Annotated[Path, Argument(metavar="RUN", help="*.json or *.aaf")]


@app.command(rich_help_panel=INSPECT)
def info(file: RunFile, as_json: JsonFlag = False) -> None:
    """Say what a run holds and how it was made."""
    from aaf_desktop.analysis.paths import run_table
    from aaf_desktop.files.runs import load_run

    with progress_bar() as progress:
        run = load_run(file, progress=progress)
    if as_json:
        names = [layer.name for layer in run.layers]
        facts = {"layers": names, "entries": run.entry_count, "paths": run.path_count}
        print_json({"text": run.text, **facts, **vars(run.provenance)})
    else:
        print_tables([run_table(run)])


@app.command(rich_help_panel=INSPECT)
def rate(
    file: RunFile,
    rating: Annotated[
        str | None,
        Option(metavar="NAME|all", help="Such as ADD-MIN, or a saved one. Default: the run's own."),
    ] = None,
    over: Annotated[
        Literal["selected", "offered"] | None,
        Option(case_sensitive=False, help="Which of an entry's hypotheses count."),
    ] = None,
    top: Annotated[int | None, Option(metavar="N", min=1, help="Only the best N.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Rank a run's paths, best first."""
    from aaf_desktop.analysis.paths import paths_table, rated_paths
    from aaf_desktop.engine.saved_ratings import chosen_ratings
    from aaf_desktop.files.runs import load_run

    with progress_bar() as progress:
        run = load_run(file, progress=progress)
    ratings = chosen_ratings(rating, run, over)
    if as_json:
        print_json_list(path for each in ratings for path in rated_paths(run, each, top))
    else:
        print_tables(paths_table(run, each, top) for each in ratings)


@app.command(rich_help_panel=INSPECT)
def export(
    runs: Annotated[list[Path], Argument(help="Runs, or folders of runs.")],
    output: Annotated[Path, Option("--output", "-o", metavar="FILE", help="*.csv or *.jsonl")],
    rating: Annotated[str | None, Option(metavar="NAME", help="Default: each run's own.")] = None,
    top: Annotated[int, Option(metavar="N", min=1, help="Paths per run.")] = 1,
    force: ForceFlag = False,
) -> None:
    """Write the best paths of many runs into one file."""
    from aaf_desktop.engine.saved_ratings import chosen_ratings
    from aaf_desktop.files.outputs import check_outputs
    from aaf_desktop.files.runs import iter_runs
    from aaf_desktop.report.best_paths import BEST_PATHS, export_best_paths

    check_outputs([(output, BEST_PATHS)], runs, force=force)
    with progress_bar() as progress:
        loaded = iter_runs(runs, progress=progress)
        rows = export_best_paths(loaded, output, lambda run: chosen_ratings(rating, run), top)
    say(f"Saved {counted(rows, 'path')} in {output}")
