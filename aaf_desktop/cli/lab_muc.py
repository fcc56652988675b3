"""`aaf lab muc`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from aaf_desktop.cli.console import JsonFlag, print_json, print_tables, progress_bar, say

app = typer.Typer()


@app.command()
def muc(
    key: Annotated[Path, typer.Argument(metavar="KEY", help="The answer key.")],
    responses: Annotated[
        list[Path], typer.Argument(metavar="RESPONSE...", help="One file for each system.")
    ],
    judgments: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="FILE",
            help="Credit for near misses: an official history file, or a journal from the Lab "
            "page. May be given more than once.",
        ),
    ] = None,
    schema: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="Your own slot schema, or muc3 or muc4. By default, as the key is."
        ),
    ] = None,
    details: Annotated[
        bool, typer.Option("--details", help="Also list how the templates were paired.")
    ] = False,
    plot: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Save the plot as PNG, SVG or PDF.")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Score filled templates against an answer key, by the rules of MUC-3 and MUC-4."""
    from aaf_desktop.lab.muc.tool import run_muc
    from aaf_desktop.plots.style import save_plot

    with progress_bar() as progress:
        outcome = run_muc(
            key=key,
            responses=responses,
            judgments=judgments or (),
            schema=schema,
            details=details,
            progress=progress,
        )
    if plot and outcome.plot:
        save_plot(outcome.plot, plot)
        say(f"Saved the plot as {plot}")
    if as_json:
        print_json(outcome.data)
    else:
        print_tables(outcome.tables)
