"""`aaf evaluate answers`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from aaf_desktop.cli.console import ForceFlag, JsonFlag, print_json, print_tables, progress_bar

app = typer.Typer()


@app.command()
def answers(
    squad: Annotated[Path, typer.Argument(metavar="SQUAD.json", help="SQuAD 1.1 or 2.0.")],
    limit: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="Only the first N answerable questions.")
    ] = None,
    predictions: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write greedy.json and explored.json here.")
    ] = None,
    runs: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Save the runs here, with their gold.")
    ] = None,
    reader: Annotated[
        str | None,
        typer.Option(
            metavar="NAME", help='An extractive model\'s name or folder; "none" for sentences.'
        ),
    ] = None,
    model: Annotated[
        Path | None, typer.Option(metavar="DIR", help="The folder of a sentence model.")
    ] = None,
    as_json: JsonFlag = False,
    force: ForceFlag = False,
) -> None:
    """Compare greedy and explored question answering by exact match and F1.

    Every question is searched for in all of the file's paragraphs.
    """
    from aaf_desktop.agents.qa.assembly import load_extractor
    from aaf_desktop.agents.qa.corpus import read_squad_corpus
    from aaf_desktop.agents.qa.evaluation import answerable, compare_answers, prediction_outputs
    from aaf_desktop.files.decoding import reading
    from aaf_desktop.files.outputs import FOLDER, check_outputs

    check_outputs([(runs, FOLDER), *prediction_outputs(predictions)], [squad], force=force)
    with progress_bar() as progress:
        with reading(squad):
            corpus = read_squad_corpus(squad)
            questions = answerable(corpus)[:limit]
        extractor = load_extractor(model, reader, progress)
        comparison = compare_answers(corpus, questions, extractor, runs=runs, progress=progress)
    if as_json:
        print_json(comparison.figures())
    else:
        print_tables([comparison.table()])
    if predictions:
        comparison.save_predictions(predictions)
