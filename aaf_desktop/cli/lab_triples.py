"""`aaf lab triples`, and the two commands that make triples to score."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from aaf_desktop.cli.console import JsonFlag, print_outcome, progress_bar
from aaf_desktop.model.errors import AafError
from aaf_desktop.model.table import Table

app = typer.Typer()

_LISTS = ("profiles", "matched", "missed")
_LISTED = 10

Kaf = Annotated[Path, typer.Argument(help="The text's tokens, terms and chunks.")]
Output = Annotated[
    Path | None,
    typer.Option("--output", "-o", help="A file or folder; by default beside the first input."),
]


@app.command()
def triples(
    files: Annotated[
        list[Path] | None,
        typer.Argument(metavar="GOLD SYSTEM", help="Two files of triples.", show_default=False),
    ] = None,
    token_range: Annotated[
        Path | None, typer.Option(help="Score only system events at the token ids in this file.")
    ] = None,
    kaf: Annotated[
        Path | None, typer.Option(help="Score only system events in gold's own sentences.")
    ] = None,
    ignore_participants: Annotated[
        bool,
        typer.Option(
            "--ignore-participants",
            "--ignore-element-second",
            help='Let the relation "participant" match a more precise role.',
        ),
    ] = False,
    ignore_relations: Annotated[
        bool, typer.Option("--ignore-relations", help="In the details, let any relation match.")
    ] = False,
    exact: Annotated[
        bool, typer.Option("--exact", help="In the details, overlap is not enough.")
    ] = False,
    skip_time_and_location: Annotated[
        bool, typer.Option("--skip-time-and-location", help="Leave TIME and LOCATION triples out.")
    ] = False,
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
    """Score a system's event triples against gold, in four ways of matching.

    The files may also follow the KYOTO scorer's --gold-standard-triples and --system-triples.
    """
    from aaf_desktop.lab.triples.tool import run_triples

    unnamed = iter(files or ())
    gold, system = gold or next(unnamed, None), system or next(unnamed, None)
    if not gold or not system or next(unnamed, None):
        raise AafError("two files are needed", remedy="Write: aaf lab triples GOLD SYSTEM")
    with progress_bar() as progress:
        outcome = run_triples(
            gold=gold,
            system=system,
            token_range=token_range,
            kaf=kaf,
            ignore_participants=ignore_participants,
            ignore_relations=ignore_relations,
            exact=exact,
            skip_time_and_location=skip_time_and_location,
            progress=progress,
        )
    if not full:
        outcome = replace(outcome, tables=[_shortened(table) for table in outcome.tables])
    print_outcome(outcome, as_json)


def _shortened(table: Table) -> Table:
    if table.name not in _LISTS or len(table.rows) <= _LISTED:
        return table
    note = f"The first {_LISTED} of {len(table.rows):,}; --full prints all."
    return replace(table, rows=table.rows[:_LISTED], note=note)


@app.command()
def kybot(
    kybot: Annotated[Path, typer.Argument(help="The Kybots' events and roles, as XML.")],
    kaf: Kaf,
    threshold: Annotated[
        float, typer.Option(help="Drop senses below this percentage of their term's best score.")
    ] = 0,
    doc: Annotated[
        str | None, typer.Option(help="The document's short name, if the output covers several.")
    ] = None,
    output: Output = None,
    as_json: JsonFlag = False,
) -> None:
    """Convert Kybot output to triples."""
    from aaf_desktop.lab.triples.tool import run_kybot

    with progress_bar() as progress:
        outcome = run_kybot(
            kybot=kybot, kaf=kaf, threshold=threshold, doc=doc, output=output, progress=progress
        )
    print_outcome(outcome, as_json)


@app.command()
def baseline(
    kaf: Kaf,
    relation: Annotated[str, typer.Option(help="The relation of every triple.")] = "patient",
    output: Output = None,
    as_json: JsonFlag = False,
) -> None:
    """Make the baseline triples: every pair of chunk heads in a sentence."""
    from aaf_desktop.lab.triples.tool import run_baseline

    with progress_bar() as progress:
        outcome = run_baseline(kaf=kaf, relation=relation, output=output, progress=progress)
    print_outcome(outcome, as_json)
