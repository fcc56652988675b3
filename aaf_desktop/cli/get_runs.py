"""The commands that make runs: explore, import and convert."""

from __future__ import annotations

import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from aaf_desktop.cli.console import (
    GET,
    ForceFlag,
    JsonFlag,
    print_json,
    print_tables,
    progress_bar,
    say,
)
from aaf_desktop.model import limits
from aaf_desktop.model.errors import AafError
from aaf_desktop.model.words import counted, normal

app = typer.Typer()

_PIPELINE, _WORK = "Pipeline", "Large jobs, and slow or paid agents"
Preset = Annotated[
    str | None,
    Option("--strategy", metavar="PRESET", help="beam (the default), none, top-x, random or full."),
]
Budget = Annotated[
    int | None, Option(metavar="PATHS", min=1, help="Keep only the most promising; beam keeps 100.")
]


def _pipeline_option(metavar: str, text: str) -> object:
    return Option(metavar=metavar, help=text, rich_help_panel=_PIPELINE)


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
            "--output", "-o", metavar="FILE|DIR", help="Save as *.json or *.aaf, or in a folder."
        ),
    ] = None,
    preset: Preset = None,
    budget: Budget = None,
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
        str | None, _pipeline_option("NAME", 'qa: a reader model, or "none".')
    ] = None,
    spoken: Annotated[
        bool, Option("--spoken", help="The texts are transcripts.", rich_help_panel=_PIPELINE)
    ] = False,
    workers: Annotated[int, _work_option("N", "Processes to work in.", 1)] = 1,
    scheduler: Annotated[str | None, _work_option("ADDRESS", "Work on a Dask cluster.")] = None,
    max_paths: Annotated[int, _work_option("PATHS", "Refuse a larger run.", 1)] = limits.PATHS,
    fresh: Annotated[
        bool, Option("--fresh", help="Redo the runs that DIR holds.", rich_help_panel=_WORK)
    ] = False,
    cache: Annotated[Path | None, _work_option("DIR", "Keep the agents' answers here.")] = None,
    retries: Annotated[int, _work_option("N", "Try a failed call again.", 0)] = 0,
    max_calls: Annotated[int | None, _work_option("N", "Stop after so many calls.", 0)] = None,
    force: ForceFlag = False,
) -> None:
    """Explore a text, or a file of texts, and print the best paths."""
    from aaf_desktop.agents.catalog import PipelineChoice
    from aaf_desktop.engine.batch import FailedText, explore_batch
    from aaf_desktop.engine.guards import guarded
    from aaf_desktop.engine.plan import Plan
    from aaf_desktop.files.outputs import RUN, check_outputs
    from aaf_desktop.files.runs import RUN_SUFFIXES
    from aaf_desktop.files.texts import read_texts, text_of

    if (text is None) == (texts_file is None):
        raise AafError("give either a text or --input FILE")
    if output and output.suffix.lower() in RUN_SUFFIXES:
        check_outputs([(output, RUN)], [texts_file, corpus, Path(pipeline)], force=force)
    texts = read_texts(texts_file) if texts_file else [text_of(normal(text or "").strip())]
    plan = Plan(preset, {}, budget, seed, max_paths, "spoken" if spoken else "written")
    options = {"ontologies": ontologies, "model": model, "corpus": corpus, "reader": reader}
    choice = PipelineChoice(pipeline, options)
    source = guarded(choice, cache, retries, max_calls)
    with progress_bar() as progress, redirect_stdout(sys.stderr):  # agents may print
        outcomes = explore_batch(
            texts,
            source,
            plan,
            output,
            workers=workers,
            scheduler=scheduler,
            isolated=not choice.is_built_in,
            resume=bool(texts_file) and not fresh,
            top=top or (1 if texts_file else 5),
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
    if output and finished:
        say(f"Saved in {finished[0].path if len(texts) == 1 else output}")
    for failure in failed:
        say(f"aaf: {failure.error}")
    if failed:
        raise AafError(f"{len(failed):,} of {len(texts):,} texts failed")


def _pairs(settings: list[str] | None, form: str) -> dict[str, str]:
    for setting in settings or []:
        if "=" not in setting:
            raise AafError(f'"{setting}" must have the form {form}')
    return dict(setting.rpartition("=")[::2] for setting in settings or [])


@app.command("import", rich_help_panel=GET)
def import_table(
    file: Annotated[Path, Argument(help="CSV or JSON Lines: text, layer, value, confidence.")],
    output: Annotated[Path, Option("--output", "-o", metavar="DIR", help="Folder for the runs.")],
    preset: Preset = None,
    budget: Budget = None,
    column: Annotated[
        list[str] | None, Option(metavar="FIELD=COLUMN", help="A column with another name.")
    ] = None,
    scale: Annotated[
        list[str] | None,
        Option(metavar="LAYER=SCALE", help="probability, log-probability or cost."),
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Turn your own system's n-best lists into runs, one per text."""
    from aaf_desktop.engine.importing import import_hypotheses

    with progress_bar() as progress:
        imported = import_hypotheses(
            file,
            columns=_pairs(column, "FIELD=COLUMN"),
            scales=_pairs(scale, "LAYER=SCALE"),
            preset=preset,
            budget=budget,
            progress=progress,
        )
        paths = imported.save(output, progress=progress)
    if as_json:
        print_json(
            [
                {"id": r.provenance.text_id, "text": r.text, "file": path, "paths": r.path_count}
                for r, path in zip(imported.runs, paths, strict=True)
            ]
        )
    else:
        gold = f" and {counted(len(imported.gold), 'judgment')}" if imported.gold else ""
        layers = ", ".join(dict.fromkeys(x.name for run in imported.runs for x in run.layers))
        print(f"Saved {counted(len(paths), 'run')}{gold} in {output}, with the layers {layers}.")


@app.command(rich_help_panel=GET)
def convert(
    source: Annotated[Path, Argument(metavar="IN", help="A run.")],
    target: Annotated[Path, Argument(metavar="OUT", help="*.json or *.aaf")],
    force: ForceFlag = False,
) -> None:
    """Convert a run between EAGLE's JSON and the compact format. Nothing is lost."""
    from aaf_desktop.files.outputs import RUN, check_outputs
    from aaf_desktop.files.runs import check_run_name, convert_run

    check_run_name(target)
    check_outputs([(target, RUN)], [source], force=force)
    with progress_bar() as progress:
        convert_run(source, target, progress=progress)
    say(f"Saved in {target}")
