"""`aaf lab experiment`."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from aaf_desktop.cli.console import JsonFlag, print_outcome, progress_bar, say

app = typer.Typer()


@app.command()
def experiment(
    datasets: Annotated[
        Path | None, typer.Option(metavar="FILE", help="datasets.yaml; by default the sample.")
    ] = None,
    pipeline: Annotated[
        Path | None, typer.Option(metavar="FILE", help="pipeline.yaml; by default the sample.")
    ] = None,
    data: Annotated[
        Path | None, typer.Option(metavar="DIR", help='What "datasets/" in a path stands for.')
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output", "-o", metavar="DIR", help="Where evaluation.csv, means and plot go."
        ),
    ] = None,
    compare: Annotated[
        Path | None,
        typer.Option(metavar="PATH", help="An earlier result: its folder or its evaluation.csv."),
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Run a question-answering experiment, and report its means over the folds."""
    from aaf_desktop.lab.experiments.tool import from_files
    from aaf_desktop.lab.tool import export_outcome
    from aaf_desktop.model.errors import AafError

    if output and output.is_file():
        raise AafError("this is a file, and the report needs a folder", file=output)
    with progress_bar() as progress:
        outcome = from_files(
            datasets=datasets, pipeline=pipeline, data=data, compare=compare, progress=progress
        )
    print_outcome(replace(outcome, tables=outcome.tables[:1]), as_json)
    if output:
        export_outcome(outcome, output)
        say(f"Wrote evaluation.csv, means.csv and the plot to {output}.")
