"""`aaf lab triples`, and the two commands that make triples to score."""

from __future__ import annotations

import shlex
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from aaf_desktop.basics.errors import AafError
from aaf_desktop.basics.result_table import Table
from aaf_desktop.cli.console import ForceFlag, JsonFlag, print_result, say
from aaf_desktop.cli.lab.options import ToolValues, run_tool, with_inputs_of
from aaf_desktop.lab.tool import ToolResult
from aaf_desktop.lab.triples.tool import BASELINE, KYBOT, TRIPLES

app = typer.Typer()

_LISTS = ("profiles", "matched", "missed")
_LISTED = 10


@app.command()
@with_inputs_of(TRIPLES, without=("gold", "system"))
def triples(
    values: ToolValues,
    files: Annotated[
        list[Path] | None,
        typer.Argument(metavar="GOLD SYSTEM", help="Two files of triples.", show_default=False),
    ] = None,
    full: Annotated[bool, typer.Option("--full", help="Print long lists whole.")] = False,
    as_json: JsonFlag = False,
    gold: Annotated[
        Path | None,
        typer.Option("--gold-standard-triples", "--gold-standard-triplets", hidden=True),
    ] = None,
    system: Annotated[
        Path | None, typer.Option("--system-triples", "--system-triplets", hidden=True)
    ] = None,
) -> None:
    """The files may also follow the KYOTO scorer's --gold-standard-triples and --system-triples."""
    unnamed = iter(files or ())
    gold, system = gold or next(unnamed, None), system or next(unnamed, None)
    if not gold or not system or next(unnamed, None):
        raise AafError("two files are needed", remedy="Write: aaf lab triples GOLD SYSTEM")
    result = run_tool(TRIPLES, values | {"gold": gold, "system": system})
    if not full:
        result = replace(result, tables=[_shortened(table) for table in result.tables])
    print_result(result, as_json)


def _shortened(table: Table) -> Table:
    if table.name not in _LISTS or len(table.rows) <= _LISTED:
        return table
    note = f"The first {_LISTED} of {len(table.rows):,}; --full prints all."
    return replace(table, rows=table.rows[:_LISTED], note=note)


@app.command()
@with_inputs_of(KYBOT)
def kybot(values: ToolValues, as_json: JsonFlag = False, force: ForceFlag = False) -> None:
    _print_saved(run_tool(KYBOT, values | {"force": force}), as_json)


@app.command()
@with_inputs_of(BASELINE)
def baseline(values: ToolValues, as_json: JsonFlag = False, force: ForceFlag = False) -> None:
    _print_saved(run_tool(BASELINE, values | {"force": force}), as_json)


def _print_saved(result: ToolResult, as_json: bool) -> None:
    print_result(result, as_json)
    if not as_json:
        say(f"To score them: aaf lab triples GOLD {shlex.quote(result.data['output'])}")
