"""`aaf lab game`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from aaf_desktop.cli.console import ForceFlag, JsonFlag, print_result, say
from aaf_desktop.cli.lab.options import ToolValues, files_among, run_tool, with_inputs_of
from aaf_desktop.files.outputs import PLOT, RUN, check_outputs
from aaf_desktop.lab.game.tool import GAME
from aaf_desktop.stores.runs.run_files import check_run_name, save_run
from aaf_desktop.views.plots.style import save_plot

app = typer.Typer()


@app.command()
@with_inputs_of(GAME)
def game(
    values: ToolValues,
    save: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="Save the first player's first game as a run (.json, .aaf)."
        ),
    ] = None,
    plot: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Save the plot (.png, .svg, .pdf).")
    ] = None,
    as_json: JsonFlag = False,
    force: ForceFlag = False,
) -> None:
    if save:
        check_run_name(save)
    check_outputs([(save, RUN), (plot, PLOT)], files_among(GAME, values), force=force)
    result = run_tool(GAME, values)
    print_result(result, as_json)
    if save and result.run:
        save_run(result.run, save)
        say(f"Saved the game as {save}")
    if plot and result.plot:
        save_plot(result.plot, plot)
        say(f"Saved the plot as {plot}")
