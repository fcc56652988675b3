"""`aaf lab muc`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from aaf_desktop.cli.console import ForceFlag, JsonFlag, print_result, say
from aaf_desktop.cli.lab.options import ToolValues, files_among, run_tool, with_inputs_of
from aaf_desktop.files.outputs import PLOT, check_outputs
from aaf_desktop.lab.muc.tool import MUC
from aaf_desktop.views.plots.style import save_plot

app = typer.Typer()


@app.command()
@with_inputs_of(MUC)
def muc(
    values: ToolValues,
    plot: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Save the plot as PNG, SVG or PDF.")
    ] = None,
    as_json: JsonFlag = False,
    force: ForceFlag = False,
) -> None:
    check_outputs([(plot, PLOT)], files_among(MUC, values), force=force)
    result = run_tool(MUC, values)
    if plot and result.plot:
        save_plot(result.plot, plot)
        say(f"Saved the plot as {plot}")
    print_result(result, as_json)
