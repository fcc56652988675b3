"""The commands that make runs: explore, import and convert."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from aaf_desktop.basics import limits
from aaf_desktop.basics.errors import AafError
from aaf_desktop.basics.words import counted, listed, normal
from aaf_desktop.cli.console import (
    GET,
    ForceFlag,
    JsonFlag,
    print_json,
    print_tables,
    progress_bar,
    say,
)
from aaf_desktop.cli.data_options import ReferenceOptions, SourceOptions, with_shared_options

app = typer.Typer()

_PIPELINE, _WORK = "Pipeline", "Large jobs, and slow or paid agents"
Preset = Annotated[
    str | None,
    Option("--strategy", metavar="PRESET", help="beam (the default), none, top-x, random or full."),
]
Budget = Annotated[
    int | None, Option(metavar="PATHS", min=1, help="Keep only the most promising; beam keeps 100.")
]
DropMissingFlag = Annotated[
    bool, Option("--drop-missing", help="Drop the data set's texts that the source lacks.")
]


def _pipeline_option(metavar: str, text: str) -> object:
    return Option(metavar=metavar, help=text, rich_help_panel=_PIPELINE)


@contextmanager
def _saying_how_to_resume(output: Path | None, *, fresh: bool) -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        if output:
            again = "repeat the command without --fresh" if fresh else "repeat the command"
            say(f"Cancelled. Any finished runs are in {output}; {again} to go on.")
        raise


def _work_option(metavar: str, text: str, least: int | None = None) -> object:
    return Option(metavar=metavar, help=text, min=least, rich_help_panel=_WORK)


@app.command(rich_help_panel=GET)
def explore(
    text: Annotated[str | None, Argument(help="The sentence, in quotes.")] = None,
    texts_file: Annotated[
        Path | None,
        Option(
            "--input", "-i", metavar="FILE", help="Texts: one per line, CSV (id, text) or JSON."
        ),
    ] = None,
    output: Annotated[
        Path | None,
        Option(
            "--output",
            "-o",
            metavar="FILE|DIR",
            help="Save as *.json or *.aaf, or in *.aafset or a folder.",
        ),
    ] = None,
    preset: Annotated[
        str | None,
        Option(
            "--strategy",
            metavar="PRESET",
            help="beam (the default), adaptive, none, top-x, random or full.",
        ),
    ] = None,
    budget: Annotated[
        int | None,
        Option(metavar="N", min=1, help="The paths that beam keeps (100), or adaptive's calls."),
    ] = None,
    lead: Annotated[
        int | None,
        Option(metavar="N", min=1, help="adaptive draws until an answer leads by so many (4)."),
    ] = None,
    rating: Annotated[
        str | None,
        Option(metavar="NAME|FILE", help="Guides beam and adaptive, and orders the paths."),
    ] = None,
    seed: Annotated[int, Option(help="For the random preset.")] = 0,
    top: Annotated[int | None, Option(min=1, help="How many paths to print per text.")] = None,
    as_json: JsonFlag = False,
    pipeline: Annotated[
        str, _pipeline_option("NAME|FILE", "language, qa, or a YAML file.")
    ] = "language",
    ontologies: Annotated[
        Path | None, _pipeline_option("DIR", "Yours, a subfolder per kind.")
    ] = None,
    model: Annotated[
        Path | None, _pipeline_option("DIR", "A folder with the MiniLM model.")
    ] = None,
    corpus: Annotated[Path | None, _pipeline_option("PATH", "qa: a SQuAD file, or texts.")] = None,
    reader: Annotated[
        str | None, _pipeline_option("NAME", 'A reader model for answers or senses, or "none".')
    ] = None,
    spoken: Annotated[
        bool, Option("--spoken", help="The texts are transcripts.", rich_help_panel=_PIPELINE)
    ] = False,
    concurrency: Annotated[int, _work_option("N", "Calls that are under way at once.", 1)] = 1,
    workers: Annotated[int, _work_option("N", "Processes to work in.", 1)] = 1,
    scheduler: Annotated[str | None, _work_option("ADDRESS", "Work on a Dask cluster.")] = None,
    max_paths: Annotated[int, _work_option("PATHS", "Refuse a larger run.", 1)] = limits.PATHS,
    fresh: Annotated[
        bool, Option("--fresh", help="Redo kept runs and cached calls.", rich_help_panel=_WORK)
    ] = False,
    cache: Annotated[Path | None, _work_option("DIR", "Keep the agents' answers here.")] = None,
    no_cache: Annotated[
        bool,
        Option("--no-cache", help="Keep not even a chat's answers.", rich_help_panel=_WORK),
    ] = False,
    retries: Annotated[int | None, _work_option("N", "Try a failed call again.", 0)] = None,
    max_calls: Annotated[int | None, _work_option("N", "Stop after so many calls.", 0)] = None,
    max_tokens: Annotated[int | None, _work_option("N", "Spend no more tokens.", 0)] = None,
    force: ForceFlag = False,
) -> None:
    """Explore a text, or a file of texts, and print the best paths."""
    from aaf_desktop.agents.catalog import PipelineChoice
    from aaf_desktop.exploring.batches.batch import FailedText, explore_batch, shortfall
    from aaf_desktop.exploring.beam import RatedSource
    from aaf_desktop.exploring.calls.call_settings import CallSettings
    from aaf_desktop.exploring.plan import Plan
    from aaf_desktop.files.outputs import RUN, check_outputs
    from aaf_desktop.ratings.saved_ratings import find_rating
    from aaf_desktop.sources.texts_to_explore import read_texts, text_of
    from aaf_desktop.stores.runs.run_files import RUN_SUFFIXES
    from aaf_desktop.stores.store import checked_store, names_dataset_file
    from aaf_desktop.trees.dataset import Dataset

    if (text is None) == (texts_file is None):
        raise AafError("give either a text or --input FILE")
    if cache and no_cache:
        raise AafError("give either --cache or --no-cache")
    if output and output.suffix.lower() in RUN_SUFFIXES:
        check_outputs([(output, RUN)], [texts_file, corpus, Path(pipeline)], force=force)
    texts = read_texts(texts_file) if texts_file else [text_of(normal(text or "").strip())]
    if output and names_dataset_file(output):
        store = checked_store(output, [texts_file, corpus], force=force)
        if force:  # another kind of file gives way now, since workers add their runs themselves
            store.add(Dataset())
    plan = Plan(preset, {}, budget, seed, max_paths, "spoken" if spoken else "written", lead)
    options = {"ontologies": ontologies, "model": model, "corpus": corpus, "reader": reader}
    choice = PipelineChoice(pipeline, options)
    rated = RatedSource(choice, find_rating(rating)) if rating else choice
    kept_in = False if no_cache else cache
    calls = CallSettings(concurrency, kept_in, retries, max_calls, max_tokens, fresh)
    with (
        _saying_how_to_resume(output if texts_file else None, fresh=fresh),
        progress_bar() as progress,
        redirect_stdout(sys.stderr),  # agents may print
    ):
        outcomes = explore_batch(
            texts,
            rated,
            plan,
            output,
            calls=calls,
            workers=workers,
            scheduler=scheduler,
            isolated=not choice.is_built_in,
            resume=bool(texts_file) and not fresh,
            top=top or (1 if texts_file else 5),
            on_failure=lambda failure: say(f"aaf: {failure.error}"),
            progress=progress,
        )
    failed = [outcome for outcome in outcomes if isinstance(outcome, FailedText)]
    finished = [outcome for outcome in outcomes if not isinstance(outcome, FailedText)]
    if failed and len(texts) == 1:
        raise failed[0].error
    if as_json:
        print_json([outcome.data() for outcome in outcomes])
    else:
        print_tables(outcome.table for outcome in finished)
    if kept := sum(outcome.kept for outcome in finished):
        say(f"Kept {counted(kept, 'run')} made before with the same settings; --fresh redoes them.")
    if tokens := sum(outcome.tokens for outcome in finished):
        made = counted(sum(outcome.calls for outcome in finished), "call")
        say(f"This took {made} and {counted(tokens, 'token')}, with those that were cached.")
    if output and finished:
        say(f"Saved in {finished[0].path if len(texts) == 1 else output}")
    if undone := shortfall(outcomes):
        raise undone


@app.command("import", rich_help_panel=GET)
@with_shared_options
def import_table(
    files: Annotated[list[Path], Argument(metavar="SOURCE", help="Your system's lists or trees.")],
    output: Annotated[
        Path,
        Option("--output", "-o", metavar="NAME.aafset|DIR", help="One file, or a folder of runs."),
    ],
    source: SourceOptions,
    truth: ReferenceOptions,
    preset: Preset = None,
    budget: Budget = None,
    drop_missing: DropMissingFlag = False,
    as_json: JsonFlag = False,
    force: ForceFlag = False,
) -> None:
    """Turn your own system's n-best lists or search trees into a data set."""
    from aaf_desktop.importing.attaching_gold import with_references
    from aaf_desktop.importing.importer import import_sources
    from aaf_desktop.stores.store import checked_store

    store = checked_store(output, [*files, *source.files, *(truth.references or ())], force=force)
    with progress_bar() as progress:
        dataset = import_sources(files, source.read_options(), preset, budget, progress)
        if truth.references:
            dataset = with_references(dataset, truth.references, columns=truth.columns)
        ids, paths = store.add(dataset, progress, drop_missing=drop_missing)
    if len(ids) < len(dataset):  # the set has runs for queries that this source lacks
        dataset, paths = dataset.take(map(dataset.position_of, ids)), paths[: len(ids)]
    if as_json:
        runs = zip(ids, dataset.words, paths, dataset.path_counts, strict=True)
        print_json([dict(zip(("id", "text", "file", "paths"), run, strict=True)) for run in runs])
        return
    references = sum(map(len, dataset.references.layers.values()))
    counts = {"run": len(dataset), "judgment": len(dataset.judgments), "reference": references}
    saved = listed([counted(count, noun) for noun, count in counts.items() if count])
    layers = "layer" if len(dataset.layers) == 1 else "layers"
    print(f"Saved {saved} in {output}, with the {layers} {', '.join(dataset.layers)}.")


@app.command(rich_help_panel=GET)
def convert(
    source: Annotated[Path, Argument(metavar="IN", help="A run, a folder of runs, or *.aafset")],
    target: Annotated[Path, Argument(metavar="OUT", help="*.json, *.aaf, *.aafset or a folder")],
    drop_missing: DropMissingFlag = False,
    force: ForceFlag = False,
) -> None:
    """Convert a run between JSON and *.aaf, or a data set between a folder and one file.

    Nothing is lost.
    """
    from aaf_desktop.api.converting import convert_data

    with progress_bar() as progress:
        convert_data(source, target, force=force, drop_missing=drop_missing, progress=progress)
    say(f"Saved in {target}")
