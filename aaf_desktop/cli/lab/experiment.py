"""`aaf lab experiment`."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from aaf_desktop.cli.console import ForceFlag, JsonFlag, print_result, say
from aaf_desktop.cli.lab.options import ToolValues, files_among, run_tool, with_inputs_of
from aaf_desktop.files.outputs import check_outputs
from aaf_desktop.lab.experiments.results import results_file
from aaf_desktop.lab.experiments.tool import FROM_FILES, exported_files
from aaf_desktop.lab.tool import export_result

app = typer.Typer()


@app.command()
@with_inputs_of(FROM_FILES)
def experiment(
    values: ToolValues,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output", "-o", metavar="DIR", help="Where evaluation.csv, means and plot go."
        ),
    ] = None,
    as_json: JsonFlag = False,
    force: ForceFlag = False,
) -> None:
    """It prints the means over the folds."""
    if output:
        earlier = results_file(values["compare"]) if values["compare"] else None
        inputs = [*files_among(FROM_FILES, values), earlier]
        check_outputs(exported_files(output), inputs, force=force)
    result = run_tool(FROM_FILES, values)
    print_result(replace(result, tables=result.tables[:1]), as_json)
    if output:
        export_result(result, output)
        say(f"Wrote evaluation.csv, means.csv and the plot to {output}.")
