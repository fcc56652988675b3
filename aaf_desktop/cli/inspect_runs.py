"""The commands that look into runs: info, show, rate and export."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer
from typer import Argument, Option

from aaf_desktop.basics.errors import AafError
from aaf_desktop.basics.words import counted
from aaf_desktop.cli.console import (
    INSPECT,
    ForceFlag,
    JsonFlag,
    print_json,
    print_json_list,
    print_tables,
    progress_bar,
    say,
)
from aaf_desktop.cli.data_options import (
    DataPaths,
    GoldOptions,
    SourceOptions,
    WhereOption,
    only_where,
    with_shared_options,
)

if TYPE_CHECKING:
    from aaf_desktop.trees.dataset import Dataset

app = typer.Typer()

DataPath = Annotated[
    Path, Argument(metavar="DATA", help="A run, a data set, a folder of runs, or a source file.")
]
TextOption = Annotated[str | None, Option("--text", metavar="ID", help="Only this text's run.")]


def _open(path: Path, text: str | None, source: SourceOptions) -> Dataset:
    with progress_bar() as progress:
        dataset = source.open([path], progress)
    return dataset if text is None else dataset.take([dataset.position_of(text)])


@app.command(rich_help_panel=INSPECT)
@with_shared_options
def info(
    file: DataPath, source: SourceOptions, text: TextOption = None, as_json: JsonFlag = False
) -> None:
    """Say what a run or a data set holds, and how it was made."""
    from aaf_desktop.views.contents import dataset_facts, dataset_table, run_facts
    from aaf_desktop.views.tree.path_lists import run_table

    dataset = _open(file, text, source)
    if as_json:
        print_json(run_facts(dataset[0]) if len(dataset) == 1 else dataset_facts(dataset))
    else:
        print_tables(
            [run_table(dataset[0]) if len(dataset) == 1 else dataset_table(dataset, file.name)]
        )


@app.command(rich_help_panel=INSPECT)
@with_shared_options
def show(
    file: DataPath,
    source: SourceOptions,
    truth: GoldOptions,
    text: Annotated[
        str | None, Argument(metavar="[ID]", help="The text's id, unless there is only one.")
    ] = None,
    rating: Annotated[
        str | None, Option(metavar="NAME|FILE", help="Orders the branches. Default: the run's own.")
    ] = None,
    top: Annotated[int, Option(metavar="N", min=1, help="Branches to show at each fork.")] = 10,
    as_json: JsonFlag = False,
) -> None:
    """Print one text's tree, with its confidences and gold."""
    from aaf_desktop.ratings.saved_ratings import chosen_ratings
    from aaf_desktop.views.tree.tree_table import TreeTable

    dataset = truth.apply(_open(file, None, source))
    if text is None and len(dataset) > 1:
        remedy = f'Name one, as in: aaf show {file} "{dataset.ids[0]}"'
        raise AafError(f"there are {counted(len(dataset), 'run')}", remedy=remedy)
    run = dataset[text or 0]
    shown = TreeTable(dataset, run, chosen_ratings(rating, run)[0], top)
    if as_json:
        print_json(shown.data())
    else:
        print_tables([shown.table()])


@app.command(rich_help_panel=INSPECT)
@with_shared_options
def rate(
    file: DataPath,
    source: SourceOptions,
    rating: Annotated[
        str | None,
        Option(metavar="NAME|all", help="Such as ADD-MIN, or a saved one. Default: the run's own."),
    ] = None,
    over: Annotated[
        Literal["selected", "offered"] | None,
        Option(case_sensitive=False, help="Which of an entry's hypotheses count."),
    ] = None,
    top: Annotated[int | None, Option(metavar="N", min=1, help="Only the best N.")] = None,
    text: TextOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Rank the paths of a run, or of each run of a data set, best first."""
    from aaf_desktop.ratings.saved_ratings import chosen_ratings
    from aaf_desktop.views.tree.path_lists import paths_best_first, paths_table

    dataset = _open(file, text, source)
    chosen_ratings(rating, dataset[0], over)  # a wrong name is refused before anything is printed
    runs = zip(dataset.ids, dataset, strict=True)
    rated = ((name, run, own) for name, run in runs for own in chosen_ratings(rating, run, over))
    if not as_json:
        print_tables(paths_table(run, own, top) for _, run, own in rated)
    elif len(dataset) == 1:
        print_json_list(path for _, run, own in rated for path in paths_best_first(run, own, top))
    else:
        print_json_list(
            {"text_id": name} | vars(path)
            for name, run, own in rated
            for path in paths_best_first(run, own, top)
        )


@app.command(rich_help_panel=INSPECT)
@with_shared_options
def export(
    runs: DataPaths,
    output: Annotated[
        Path,
        Option(
            "--output",
            "-o",
            metavar="FILE",
            help='A table (*.csv, *.parquet, *.jsonl), "id words" lines (*.txt) '
            "or a TREC run (*.run).",
        ),
    ],
    source: SourceOptions,
    where: WhereOption = None,
    rating: Annotated[
        str | None, Option(metavar="NAME", help="A name or a file. Default: each run's own.")
    ] = None,
    top: Annotated[
        int | None, Option(metavar="N", min=1, help="Paths per run: 1, or all in a TREC run.")
    ] = None,
    layer: Annotated[
        str | None, Option(metavar="NAME", help="For lines and TREC runs. Default: the last node.")
    ] = None,
    form: Annotated[
        Literal["table", "jsonl", "lines", "trec"] | None,
        Option("--as", case_sensitive=False, help="By default, what the name's ending says."),
    ] = None,
    force: ForceFlag = False,
) -> None:
    """Write the chosen results into one file, for your own scorer. It needs no gold."""
    from aaf_desktop.files.outputs import check_outputs
    from aaf_desktop.ratings.saved_ratings import chosen_ratings
    from aaf_desktop.views.chosen_paths import export_form, export_kind, export_results

    written = export_form(output, form)
    inputs = [*runs, *source.files, Path(rating) if rating else None]
    check_outputs([(output, export_kind(written))], inputs, force=force)
    with progress_bar() as progress:
        dataset = only_where(source.open(runs, progress), where, layer=layer, rating=rating)
        ratings = partial(chosen_ratings, rating)
        rows = export_results(
            dataset, output, ratings, form=written, top=top, layer=layer, progress=progress
        )
    say(f"Saved {counted(rows, 'path')} in {output}")
