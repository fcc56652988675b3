"""`aaf learn` and `aaf add-score`: a better rating, and more evidence for it."""

from __future__ import annotations

import sys
from contextlib import redirect_stdout
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from aaf_desktop.cli.console import MEASURE, ForceFlag, JsonFlag, print_json, progress_bar, say
from aaf_desktop.cli.data_options import (
    DataPaths,
    GoldOptions,
    GroupOption,
    LayerOption,
    MappingOption,
    MetricOptions,
    NormaliseFlag,
    RatherClasses,
    SeedOption,
    SourceOptions,
    WhereOption,
    only_where,
    with_shared_options,
)

app = typer.Typer()


@app.command(rich_help_panel=MEASURE)
@with_shared_options
def learn(
    data: DataPaths,
    source: SourceOptions,
    truth: GoldOptions,
    measured_by: MetricOptions,
    where: WhereOption = None,
    layer: LayerOption = None,
    group: GroupOption = None,
    accuracy: Annotated[
        float | None,
        Option(metavar="SHARE", help="Answer only where this accuracy is guaranteed, such as 0.9."),
    ] = None,
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="FILE.json", help="Save the rating.")
    ] = None,
    export: Annotated[
        Path | None,
        Option(metavar="FILE.py", help="Write it as Python that needs only the standard library."),
    ] = None,
    name: Annotated[
        str | None, Option("--name", metavar="NAME", help="By default, that of the output.")
    ] = None,
    strategy: Annotated[
        str | None,
        Option(metavar="NAME", help="Where texts have several runs. By default, the widest."),
    ] = None,
    normalise: NormaliseFlag = False,
    mapping: MappingOption = RatherClasses.STRICT,
    seed: SeedOption = 0,
    as_json: JsonFlag = False,
    force: ForceFlag = False,
) -> None:
    """Learn a rating that chooses better paths, and measure it on texts that it has not seen."""
    from aaf_desktop.api import learning
    from aaf_desktop.files.outputs import check_outputs
    from aaf_desktop.learning.scorer_file import SCORER_FILE
    from aaf_desktop.ratings.saved_ratings import RATING_FILE, name_for_file

    check_outputs(
        [(output, RATING_FILE), (export, SCORER_FILE)], [*data, *truth.files], force=force
    )
    with progress_bar() as progress:
        dataset = truth.apply(source.open(data, progress), layer)
        dataset = only_where(
            dataset,
            where,
            layer=layer,
            metric=measured_by.for_runs(dataset),
            normalise=normalise,
            mapping=mapping.value,
        )
        result = learning.learn(
            dataset,
            layer=layer,
            metric=measured_by.for_runs(dataset),
            group=group,
            accuracy=accuracy,
            name=name_for_file(output) if name is None else name,
            normalise=normalise,
            strategy=strategy,
            mapping=mapping.value,
            seed=seed,
            progress=progress,
        )
    if as_json:
        print_json(result.data())
    else:
        print(result)
    if output:
        say(f"Saved the rating in {result.save(output)}")
    elif name:
        result.save()
        say(f'Saved it among your ratings, as "{name}".')
    if export:
        say(f"Saved the scorer in {result.export(export)}")
    if not (output or name or export):
        say("Nothing was saved; -o rating.json keeps the rating.")


@app.command("add-score", rich_help_panel=MEASURE)
def add_score(
    data: Annotated[Path, Argument(metavar="DATA.aafset", help="The data set to add it to.")],
    scorer: Annotated[
        str,
        Option(
            "--scorer",
            metavar="SCORER",
            help="language-model[:MODEL], cross-encoder[:MODEL], similarity, or module:function.",
        ),
    ],
    layer: Annotated[str | None, Option(metavar="NAME", help="By default, the last.")] = None,
    name: Annotated[
        str | None, Option("--name", metavar="NAME", help="By default, the scorer's.")
    ] = None,
    fresh: Annotated[
        bool, Option("--fresh", help="Also score the hypotheses that have this score.")
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """Store a second opinion on each hypothesis, such as a language model's, to learn from."""
    from aaf_desktop.agents.second_opinions import adding

    with progress_bar() as progress, redirect_stdout(sys.stderr):  # a user's scorer may print
        added = adding.add_score(
            data, scorer, layer=layer, name=name, fresh=fresh, progress=progress
        )
    if as_json:
        print_json(asdict(added))
    else:
        print(added)
