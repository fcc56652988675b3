"""`aaf evaluate senses`."""

from pathlib import Path
from typing import Annotated

import typer

from aaf_desktop.cli.console import ForceFlag, JsonFlag, print_result, progress_bar

app = typer.Typer()


@app.command()
def senses(
    corpus: Annotated[
        Path, typer.Argument(metavar="DATA.xml", help="A corpus in the unified all-words format.")
    ],
    key: Annotated[
        Path | None,
        typer.Argument(
            metavar="KEY.txt", help="Its right senses. By default NAME.gold.key.txt beside it."
        ),
    ] = None,
    predictions: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write greedy.key and explored.key here.")
    ] = None,
    runs: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Save the runs and their gold here, to plot ranks from."),
    ] = None,
    budget: Annotated[
        int | None,
        typer.Option(metavar="PATHS", min=1, help="Paths per sentence. 100 by default."),
    ] = None,
    model: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help='The sentence model\'s folder; "none" for WordNet alone.'),
    ] = None,
    reader: Annotated[
        str | None,
        typer.Option(metavar="DIR", help='The reader model\'s folder; "none" to do without.'),
    ] = None,
    as_json: JsonFlag = False,
    force: ForceFlag = False,
) -> None:
    """Compare greedy and explored word senses on the nouns of a labelled corpus.

    Reports F1 for the first sense, the greedy pipeline, the explored and rated pipeline and the
    best reachable, with the senses that exploring repaired and broke, and a paired test.
    """
    from aaf_desktop.lab.senses.evaluation import evaluate_senses

    with progress_bar() as progress:
        result = evaluate_senses(
            corpus,
            key,
            predictions=predictions,
            runs=runs,
            budget=budget,
            model=model,
            reader=reader,
            force=force,
            progress=progress,
        )
    print_result(result, as_json)
