"""`aaf score`, `ranks`, `report` and `fit`: runs against a gold standard."""

from __future__ import annotations

from dataclasses import replace
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from aaf_desktop.cli.console import (
    MEASURE,
    ForceFlag,
    JsonFlag,
    print_json,
    print_json_list,
    print_tables,
    progress_bar,
    say,
)
from aaf_desktop.model.errors import AafError, suggest
from aaf_desktop.model.table import Table
from aaf_desktop.model.words import keyword

if TYPE_CHECKING:
    from aaf_desktop.analysis.evaluation import Evaluation
    from aaf_desktop.analysis.measures import Method

app = typer.Typer()


class Mapping(StrEnum):
    STRICT = "strict"
    LENIENT = "lenient"
    HALF = "half"


class Undefined(StrEnum):
    ZERO = "zero"
    SKIP = "skip"


class Over(StrEnum):
    SELECTED = "selected"
    OFFERED = "offered"


Runs = Annotated[list[Path], typer.Argument(help="Run files, or folders of them.")]
Gold = Annotated[
    Path | None,
    typer.Option(help="Judgments: ours, EAGLE's or a table. By default, those beside the runs."),
]
MappingOption = Annotated[
    Mapping,
    typer.Option(
        case_sensitive=False, help="The RATHER classes count for nothing, in full or half."
    ),
]
UndefinedOption = Annotated[
    Undefined,
    typer.Option(
        case_sensitive=False, help="Average undefined values as 0, or skip them as the thesis did."
    ),
]
OverOption = Annotated[
    Over | None, typer.Option(case_sensitive=False, help="The hypotheses that ratings look at.")
]
Ratings = Annotated[
    list[str] | None,
    typer.Option(
        "--rating", help='A name, a file or "all"; repeat for several. By default, the run\'s own.'
    ),
]
Strategies = Annotated[
    list[str] | None, typer.Option("--strategy", help="Only this strategy; repeat for several.")
]
Seed = Annotated[int, typer.Option(min=0, help="For resampling and folds.")]


def _value(choice: StrEnum | None) -> Any:
    return choice and choice.value


def _evaluate(
    runs: list[Path], gold: Path | None, method: Method, ratings: list[str] | None
) -> Evaluation:
    from aaf_desktop.report.inputs import evaluate

    with progress_bar() as progress:
        evaluation = evaluate(runs, gold, method, ratings or (), progress=progress)
    say(evaluation.coverage)
    return evaluation


def _titled(table: Table, evaluation: Evaluation, pipeline: str) -> Table:
    several = len(evaluation.families) > 1
    return replace(table, title=f"{table.title} ({pipeline})") if several else table


@app.command(rich_help_panel=MEASURE)
def score(
    runs: Runs,
    gold: Gold = None,
    mapping: MappingOption = Mapping.STRICT,
    undefined: UndefinedOption = Undefined.ZERO,
    ratings: Ratings = None,
    strategies: Strategies = None,
    over: OverOption = None,
    top: Annotated[int, typer.Option(min=1, help="Paths to show of one run; JSON has all.")] = 10,
    seed: Seed = 0,
    json: JsonFlag = False,
) -> None:
    """Precision, recall and F1: of one run's paths, or averaged over several runs."""
    from aaf_desktop.analysis.measures import Method
    from aaf_desktop.report import score_tables as tables

    method = Method(mapping.value, undefined.value, (), tuple(strategies or ()), _value(over), seed)
    if len(runs) == 1 and not runs[0].is_dir():
        _score_paths(runs[0], gold, method, ratings, top, json)
        return
    evaluation = _evaluate(runs, gold, method, ratings)
    makers = (
        tables.baseline_table,
        tables.best_table,
        tables.chosen_table,
        tables.comparison_table,
    )
    made = [
        _titled(make(evaluation, family), evaluation, family.name)
        for family in evaluation.families
        for make in makers
    ]
    if not all(family.baseline for family in evaluation.families):
        say(tables.NO_BASELINE)
    (print_json if json else print_tables)([table for table in made if table.rows])


def _score_paths(
    path: Path, gold: Path | None, method: Method, ratings: list[str] | None, top: int, json: bool
) -> None:
    from aaf_desktop.analysis.scores import score_run, unjudged
    from aaf_desktop.engine.saved_ratings import chosen_ratings
    from aaf_desktop.files.runs import load_run
    from aaf_desktop.report.inputs import gold_for
    from aaf_desktop.report.path_scores import layers_table, path_records, paths_table

    with progress_bar() as progress:
        run = load_run(path, progress=progress)
        verdicts = gold_for([(path, run)], gold).of(run.text)
        progress("Scoring")
        scores = score_run(run, verdicts, method.mapping)
    if json:
        print_json_list(path_records(run, scores, method.undefined))
        return
    tables = [layers_table(run, scores, unjudged(run, verdicts))]
    for name in ratings or [""]:
        chosen = chosen_ratings(name, run, method.over)
        tables += [paths_table(run, scores, rating, top, method.undefined) for rating in chosen]
    print_tables(tables)


@app.command(rich_help_panel=MEASURE)
def ranks(
    runs: Runs,
    gold: Gold = None,
    mapping: MappingOption = Mapping.STRICT,
    ratings: Annotated[
        list[str] | None, typer.Option("--rating", help="Only this rating; repeat for several.")
    ] = None,
    strategies: Strategies = None,
    over: OverOption = None,
    details: Annotated[
        bool, typer.Option("--details", help="Also ranges, group ranks and the three best paths.")
    ] = False,
    json: JsonFlag = False,
) -> None:
    """Where each rating puts the path with the best F1, per strategy and layer."""
    from aaf_desktop.analysis.measures import Method
    from aaf_desktop.report import rank_tables

    method = Method(mapping.value, strategies=tuple(strategies or ()), over=_value(over))
    evaluation = _evaluate(runs, gold, method, ratings)
    records: list[dict[str, Any]] = []
    tables = []
    for family in evaluation.families:
        for cohort in evaluation.compared(family) if strategies else family.cohorts:
            if not rank_tables.branches(cohort):
                say(f'No ranks for "{cohort.name}". {rank_tables.left_out_note(family, cohort)}')
                continue
            only = cohort.chosen if ratings else ()
            if json:
                records += rank_tables.rank_records(family, cohort, only)
                continue
            own = [rank_tables.overview_table(evaluation, family, cohort, only)]
            own += [
                rank_tables.rank_table(
                    evaluation, family, cohort, only, normalised=normalised, top=top
                )
                for top in (False, True)
                for normalised in (True, False)
                if details
            ]
            tables += [_titled(table, evaluation, family.name) for table in own]
    if json:
        print_json_list(records)
    else:
        print_tables(tables)


@app.command(rich_help_panel=MEASURE)
def report(
    runs: Runs,
    output: Annotated[Path, typer.Option("--output", "-o", help="The folder to write to.")],
    gold: Gold = None,
    mapping: MappingOption = Mapping.STRICT,
    undefined: UndefinedOption = Undefined.ZERO,
    ratings: Ratings = None,
    strategies: Annotated[
        list[str] | None,
        typer.Option(
            "--strategy", help="Test only this one against the baseline; may be repeated."
        ),
    ] = None,
    over: OverOption = None,
    seed: Seed = 0,
    json: JsonFlag = False,
    force: ForceFlag = False,
) -> None:
    """Write the whole evaluation: one HTML page, the plots, and every table as CSV and LaTeX."""
    from aaf_desktop.report.writer import write_report

    with progress_bar() as progress:
        page = write_report(
            runs,
            output,
            gold=gold,
            mapping=mapping.value,
            undefined=undefined.value,
            ratings=ratings or (),
            strategies=strategies or (),
            over=_value(over),
            seed=seed,
            force=force,
            progress=progress,
        )
    if json:
        print_json({"page": page})
    else:
        print(page)


@app.command(rich_help_panel=MEASURE)
def fit(
    runs: Runs,
    gold: Gold = None,
    strategy: Annotated[
        str | None, typer.Option(help="The runs to fit to. By default, the widest strategy.")
    ] = None,
    layer: Annotated[
        str | None, typer.Option(help="Raise this layer's F1, not the mean: a name, or from 0.")
    ] = None,
    save: Annotated[str | None, typer.Option(help="Save the rating under this name.")] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="Write the rating to this JSON file.")
    ] = None,
    mapping: MappingOption = Mapping.STRICT,
    over: OverOption = None,
    seed: Seed = 0,
    json: JsonFlag = False,
    force: ForceFlag = False,
) -> None:
    """Fit a weight and a function per layer to the gold, and show the gain on held-out texts."""
    from aaf_desktop.analysis.fitting import fit_rating
    from aaf_desktop.analysis.measures import Method
    from aaf_desktop.analysis.ratings import rating_spec
    from aaf_desktop.engine.saved_ratings import RATING_FILE, save_rating
    from aaf_desktop.files.outputs import check_outputs
    from aaf_desktop.report.score_tables import fit_table

    check_outputs([(output, RATING_FILE)], [*runs, gold], force=force)
    strategies = (strategy,) if strategy else ()
    method = Method(mapping.value, strategies=strategies, over=_value(over), seed=seed)
    evaluation = _evaluate(runs, gold, method, None)
    family = next(filter(evaluation.compared, evaluation.families), evaluation.families[0])
    cohort = evaluation.compared(family)[0] if strategy else family.widest
    depths = {
        key: depth for depth, name in family.layers.items() for key in (keyword(name), str(depth))
    }
    if layer and keyword(layer) not in depths:
        remedy = suggest(layer, family.layers.values())
        raise AafError(f'there is no judged layer "{layer}"', remedy=remedy)
    with progress_bar() as progress:
        name = save or (output.stem if output else "fitted")
        depth = depths[keyword(layer)] if layer else None
        found = fit_rating(evaluation, family, cohort, name=name, depth=depth, progress=progress)
    if output:
        save_rating(found.rating, output)
    if save:
        save_rating(found.rating)
        say(f'Saved. Use it with --rating "{save}", or choose it in the window.')
    if json:
        held_out = {other: figures._asdict() for other, figures in found.held_out.items()}
        print_json(vars(found) | {"rating": rating_spec(found.rating), "held_out": held_out})
    else:
        print_tables([fit_table(found)])
        print(f"\n{found.rating.name}: {found.rating.description}")
