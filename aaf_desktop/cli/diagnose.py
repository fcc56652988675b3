"""`aaf diagnose` and `aaf compare`: a conclusion, and its figures on one screen."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from aaf_desktop.basics.errors import AafError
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
    conditions,
    only_where,
    with_shared_options,
)

app = typer.Typer()


@app.command(rich_help_panel=MEASURE)
@with_shared_options
def diagnose(
    data: DataPaths,
    source: SourceOptions,
    truth: GoldOptions,
    measured_by: MetricOptions,
    where: WhereOption = None,
    layer: LayerOption = None,
    group: GroupOption = None,
    rating: Annotated[
        str | None, Option(metavar="NAME", help="A name or a file. By default, the runs' own.")
    ] = None,
    by: Annotated[
        str | None, Option(metavar="COLUMN", help="Also for each value of a column of the texts.")
    ] = None,
    strategy: Annotated[
        str | None,
        Option(metavar="NAME", help="Where texts have several runs. By default, the widest."),
    ] = None,
    output: Annotated[
        Path | None,
        Option("--output", "-o", metavar="FILE", help="Write a row per text, as CSV or Parquet."),
    ] = None,
    normalise: NormaliseFlag = False,
    mapping: MappingOption = RatherClasses.STRICT,
    seed: SeedOption = 0,
    as_json: JsonFlag = False,
    force: ForceFlag = False,
) -> None:
    """Say whether alternatives help, which layer loses the answer, and which rating to use."""
    from aaf_desktop.api import diagnosing
    from aaf_desktop.files.outputs import check_outputs
    from aaf_desktop.views.conclusion import inferred_scales
    from aaf_desktop.views.text_rows import TEXT_ROWS, check_rows_name, save_text_rows

    if output:
        check_rows_name(output)
    check_outputs([(output, TEXT_ROWS)], [*data, *source.files, *truth.files], force=force)
    with progress_bar() as progress:
        dataset = truth.apply(source.open(data, progress), layer)
        diagnosis = diagnosing.diagnose(
            dataset,
            layer=layer,
            metric=measured_by.for_runs(dataset),
            rating=rating,
            by=by,
            where=conditions(where),
            group=group,
            normalise=normalise,
            strategy=strategy,
            mapping=mapping.value,
            seed=seed,
            progress=progress,
        )
    if diagnosis.dataset.blocks[0].file and (inferred := inferred_scales(diagnosis.dataset)):
        say(inferred)  # reading a source file has said so already
    if output:
        save_text_rows(diagnosis, output)
        say(f"Saved a row per text in {output}")
    if as_json:
        print_json(diagnosis.data())
    else:
        print(diagnosis)


@app.command(rich_help_panel=MEASURE)
@with_shared_options
def compare(
    a: Annotated[
        Path, Argument(help='One system: a data set, runs, a source, or "id words" lines.')
    ],
    b: Annotated[Path, Argument(help="The other. The gain is from A to B.")],
    source: SourceOptions,
    truth: GoldOptions,
    measured_by: MetricOptions,
    where: WhereOption = None,
    layer: LayerOption = None,
    group: GroupOption = None,
    rating: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="For both; given twice, for A and for B. Default: their own."),
    ] = None,
    shared_only: Annotated[
        bool, Option("--shared-only", help="Leave out the texts that only one has answered.")
    ] = False,
    fail_if_worse: Annotated[
        bool, Option("--fail-if-worse", help="End with code 1 if B is clearly worse than A.")
    ] = False,
    output: Annotated[
        Path | None,
        Option("--output", "-o", metavar="FILE", help="Write a row per text, as CSV or Parquet."),
    ] = None,
    normalise: NormaliseFlag = False,
    mapping: MappingOption = RatherClasses.STRICT,
    seed: SeedOption = 0,
    as_json: JsonFlag = False,
    force: ForceFlag = False,
) -> None:
    """Compare two systems, text by text."""
    from aaf_desktop.api import comparing
    from aaf_desktop.files.outputs import check_outputs
    from aaf_desktop.importing.two_systems import open_systems
    from aaf_desktop.views.system_comparison import COMPARED_TEXTS
    from aaf_desktop.views.text_rows import check_rows_name

    if rating and len(rating) > 2:
        raise AafError("give --rating once for both systems, or twice for A and B")
    if output:
        check_rows_name(output)
    check_outputs([(output, COMPARED_TEXTS)], [a, b, *source.files, *truth.files], force=force)
    with progress_bar() as progress:
        systems = open_systems(
            a,
            b,
            lambda path: source.open([path], progress),
            references=truth.references,
            layer=layer,
        )
        first, second = (truth.apply(system, layer) for system in systems)
        metric = measured_by.for_runs(first)
        first = only_where(
            first,
            where,
            layer=layer,
            metric=metric,
            rating=rating[0] if rating else None,
            normalise=normalise,
            mapping=mapping.value,
        )
        if (selection := first.selection) and not set(first.ids).isdisjoint(second.ids):
            second = second.select(first.ids, selection.title, is_biased=selection.is_biased)
        comparison = comparing.compare(
            first,
            second,
            layer=layer,
            metric=metric,
            group=group,
            shared_only=shared_only,
            ratings=(rating[0], rating[-1]) if rating else (None, None),
            normalise=normalise,
            mapping=mapping.value,
            names=comparing.system_names(a, b),
            seed=seed,
            progress=progress,
        )
    if output:
        comparison.save_rows(output)
        say(f"Saved a row per text in {output}")
    if as_json:
        print_json(comparison.data())
    else:
        print(comparison)
    if fail_if_worse and comparison.b_is_worse:
        raise typer.Exit(1)
