"""`aaf score`, `ranks`, `report` and `fit`: runs against a gold standard."""

from __future__ import annotations

from dataclasses import replace
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from aaf_desktop.basics.result_table import Table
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
from aaf_desktop.cli.data_options import (
    DataPaths,
    GoldOptions,
    GroupOption,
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

if TYPE_CHECKING:
    from aaf_desktop.measuring.evaluation.focus import EvaluationFocus
    from aaf_desktop.measuring.evaluation.method import EvaluationMethod
    from aaf_desktop.measuring.evaluation.pipelines import Evaluation
    from aaf_desktop.trees.dataset import Dataset

app = typer.Typer()


class UndefinedValues(StrEnum):
    ZERO = "zero"
    SKIP = "skip"


class RatedHypotheses(StrEnum):
    SELECTED = "selected"
    OFFERED = "offered"


UndefinedOption = Annotated[
    UndefinedValues,
    typer.Option(
        case_sensitive=False,
        help="Average undefined values as 0, or skip them as Fuchß's thesis did.",
    ),
]
OverOption = Annotated[
    RatedHypotheses | None,
    typer.Option(case_sensitive=False, help="The hypotheses that ratings look at."),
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
OnlyLayerOption = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="Only this layer. By default, all that have gold."),
]


def _value(choice: StrEnum | None) -> Any:
    return choice and choice.value


def _open(
    paths: list[Path], source: SourceOptions, truth: GoldOptions, layer: str | None = None
) -> Dataset:
    with progress_bar() as progress:
        return truth.apply(source.open(paths, progress), layer)


def _evaluate(dataset: Dataset, method: EvaluationMethod, ratings: list[str] | None) -> Evaluation:
    from aaf_desktop.api.evaluating import evaluate
    from aaf_desktop.measuring.gaps import recall_is_unknown

    with progress_bar() as progress:
        evaluation = evaluate(dataset, method, ratings or (), progress=progress)
    coverage = evaluation.limits or (recall_is_unknown(dataset) and dataset.judgments.coverage)
    say(coverage.sentence if coverage else evaluation.judged_sentence)
    return evaluation


def _with_pipeline(table: Table, focus: EvaluationFocus) -> Table:
    several = len(focus.evaluation.pipelines) > 1
    return replace(table, title=f"{table.title} ({focus.pipeline.name})") if several else table


@app.command(rich_help_panel=MEASURE)
@with_shared_options
def score(
    runs: DataPaths,
    source: SourceOptions,
    truth: GoldOptions,
    where: WhereOption = None,
    group: GroupOption = None,
    mapping: MappingOption = RatherClasses.STRICT,
    undefined: UndefinedOption = UndefinedValues.ZERO,
    normalise: NormaliseFlag = False,
    ratings: Ratings = None,
    strategies: Strategies = None,
    over: OverOption = None,
    top: Annotated[int, typer.Option(min=1, help="Paths to show of one run; JSON has all.")] = 10,
    seed: SeedOption = 0,
    json: JsonFlag = False,
) -> None:
    """Precision, recall and F1: of one run's paths, or averaged over several runs."""
    from aaf_desktop.api.evaluating import evaluate_gains
    from aaf_desktop.importing.opening import is_one_run
    from aaf_desktop.measuring.evaluation.focus import EvaluationFocus
    from aaf_desktop.measuring.evaluation.method import EvaluationMethod
    from aaf_desktop.views.report import score_tables

    method = EvaluationMethod(
        mapping=mapping.value,
        undefined=undefined.value,
        strategies=tuple(strategies or ()),
        over=_value(over),
        seed=seed,
        normalise=normalise,
        group=group,
        as_fractions=json,
    )
    dataset = only_where(
        _open(runs, source, truth),
        where,
        rating=next(iter(ratings or ()), None),
        normalise=normalise,
        mapping=mapping.value,
    )
    if gains := evaluate_gains(dataset, method, ratings or ()):
        if json:
            print_json(
                [
                    replace(
                        table := gains.table(as_fractions=True),
                        note=f"{table.note} {gains.withheld}",
                    )
                ]
            )
        else:
            print(gains)
        return
    if is_one_run(runs, source.read_options()):
        _score_paths(dataset, method, ratings, top, json)
        return
    evaluation = _evaluate(dataset, method, ratings)
    makers = (
        score_tables.greedy_table,
        score_tables.best_table,
        score_tables.chosen_table,
        score_tables.comparison_table,
    )
    focuses = [EvaluationFocus(evaluation, own, own.widest) for own in evaluation.pipelines]
    tables = [_with_pipeline(make(focus), focus) for focus in focuses for make in makers]
    (print_json if json else print_tables)([table for table in tables if table.rows])


def _score_paths(
    dataset: Dataset, method: EvaluationMethod, ratings: list[str] | None, top: int, json: bool
) -> None:
    from aaf_desktop.api.evaluating import require_gold
    from aaf_desktop.measuring.gaps import gaps_in, recall_is_unknown
    from aaf_desktop.measuring.layer_scores import score_layers
    from aaf_desktop.ratings.saved_ratings import chosen_ratings
    from aaf_desktop.views.report.path_tables import layers_table, path_records, paths_table

    require_gold(dataset)
    run = dataset[0]
    if (coverage := dataset.judgments.coverage) and recall_is_unknown(dataset):
        say(coverage.sentence)
    with progress_bar() as progress:
        progress("Scoring")
        scores = score_layers(run, dataset, method.mapping, normalise=method.normalise)
    if json:
        print_json_list(path_records(run, scores, method.undefined))
        return
    tables = [layers_table(run, scores, gaps_in(dataset, dataset.blocks[0]).unjudged.get(0, set()))]
    for name in ratings or [""]:
        chosen = chosen_ratings(name, run, method.over)
        tables += [paths_table(run, scores, rating, top, method.undefined) for rating in chosen]
    print_tables(tables)


@app.command(rich_help_panel=MEASURE)
@with_shared_options
def ranks(
    runs: DataPaths,
    source: SourceOptions,
    truth: GoldOptions,
    measured_by: MetricOptions,
    where: WhereOption = None,
    layer: OnlyLayerOption = None,
    group: GroupOption = None,
    normalise: NormaliseFlag = False,
    mapping: MappingOption = RatherClasses.STRICT,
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
    """Where each rating puts the best path, per strategy and layer."""
    from aaf_desktop.api.evaluating import means_all
    from aaf_desktop.measuring.evaluation.focus import EvaluationFocus
    from aaf_desktop.measuring.evaluation.method import EvaluationMethod, evaluated_metric
    from aaf_desktop.views.report import rank_tables

    dataset = _open(runs, source, truth, layer)
    dataset = only_where(
        dataset,
        where,
        layer=layer,
        metric=measured_by.for_runs(dataset),
        normalise=normalise,
        mapping=mapping.value,
        rating=next(iter(ratings or ()), None),
    )
    method = EvaluationMethod(
        mapping=mapping.value,
        strategies=tuple(strategies or ()),
        over=_value(over),
        metric=evaluated_metric(dataset, layer, measured_by.for_runs(dataset)),
        group=group,
        layer=layer,
        normalise=normalise,
        with_own_rating=any(map(means_all, ratings or ())),
    )
    evaluation = _evaluate(dataset, method, ratings)
    focuses = []
    for pipeline in evaluation.pipelines:
        for own in evaluation.compared(pipeline) if strategies else pipeline.strategies:
            focus = EvaluationFocus(evaluation, pipeline, own)
            if own.branches:
                focuses.append((focus, own.chosen if ratings else ()))
            else:
                say(f'No ranks for "{own.label}". {rank_tables.left_out_note(focus)}')
    if json:
        print_json_list(record for own in focuses for record in rank_tables.rank_records(*own))
        return
    for number, (focus, only) in enumerate(focuses):
        tables = [rank_tables.means_table(focus, only)]
        tables += [
            rank_tables.rank_table(focus, only, normalised=normalised, top=top)
            for top in (False, True)
            for normalised in (True, False)
            if details
        ]
        if number:
            print()
        if sentence := rank_tables.winner_sentence(focus, only):
            print(sentence, end="\n\n")
        print_tables(_with_pipeline(table, focus) for table in tables)


@app.command(rich_help_panel=MEASURE)
@with_shared_options
def report(
    runs: DataPaths,
    output: Annotated[Path, typer.Option("--output", "-o", help="The folder to write to.")],
    source: SourceOptions,
    truth: GoldOptions,
    measured_by: MetricOptions,
    where: WhereOption = None,
    layer: OnlyLayerOption = None,
    group: GroupOption = None,
    normalise: NormaliseFlag = False,
    mapping: MappingOption = RatherClasses.STRICT,
    undefined: UndefinedOption = UndefinedValues.ZERO,
    ratings: Annotated[
        list[str] | None,
        typer.Option("--rating", help='A name, a file or "all", to test beside the runs\' own.'),
    ] = None,
    strategies: Annotated[
        list[str] | None,
        typer.Option("--strategy", help="Test only this one against greedy; may be repeated."),
    ] = None,
    over: OverOption = None,
    seed: SeedOption = 0,
    json: JsonFlag = False,
    force: ForceFlag = False,
) -> None:
    """Write the whole evaluation: one HTML page, the plots, and every table as CSV and LaTeX."""
    from aaf_desktop.api.reporting import write_report
    from aaf_desktop.files.outputs import FOLDER, check_outputs

    check_outputs([(output, FOLDER)])
    dataset = _open(runs, source, truth, layer)
    dataset = only_where(
        dataset,
        where,
        layer=layer,
        metric=measured_by.for_runs(dataset),
        normalise=normalise,
        mapping=mapping.value,
        rating=next(iter(ratings or ()), None),
    )
    with progress_bar() as progress:
        page = write_report(
            dataset,
            output,
            layer=layer,
            metric=measured_by.for_runs(dataset),
            group=group,
            normalise=normalise,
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
@with_shared_options
def fit(
    runs: DataPaths,
    source: SourceOptions,
    truth: GoldOptions,
    strategy: Annotated[
        str | None, typer.Option(help="The runs to fit to. By default, the widest strategy.")
    ] = None,
    where: WhereOption = None,
    layer: Annotated[
        str | None, typer.Option(help="Raise this layer's F1, not the mean: a name, or from 0.")
    ] = None,
    group: GroupOption = None,
    save: Annotated[str | None, typer.Option(help="Save the rating under this name.")] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="Write the rating to this JSON file.")
    ] = None,
    mapping: MappingOption = RatherClasses.STRICT,
    over: OverOption = None,
    seed: SeedOption = 0,
    json: JsonFlag = False,
    force: ForceFlag = False,
) -> None:
    """Fit a weight and a function per layer to the gold, and show the gain on held-out texts."""
    from aaf_desktop.files.outputs import check_outputs
    from aaf_desktop.learning.layer_weights import fit_rating
    from aaf_desktop.measuring.evaluation.method import EvaluationMethod
    from aaf_desktop.measuring.gaps import require_coverage
    from aaf_desktop.ratings.rating_catalog import rating_spec
    from aaf_desktop.ratings.saved_ratings import RATING_FILE, save_rating
    from aaf_desktop.views.report.score_tables import fit_table

    check_outputs([(output, RATING_FILE)], [*runs, *truth.files], force=force)
    strategies = (strategy,) if strategy else ()
    method = EvaluationMethod(
        mapping.value, strategies=strategies, over=_value(over), seed=seed, group=group
    )
    dataset = only_where(_open(runs, source, truth), where, layer=layer, mapping=mapping.value)
    require_coverage(dataset, "all")  # evaluating would advise a study that is still too short
    evaluation = _evaluate(dataset, method, None)
    name = save or (output.stem if output else "fitted")
    with progress_bar() as progress:
        found = fit_rating(*evaluation.main_runs(), name=name, layer=layer, progress=progress)
    if output:
        save_rating(found.rating, output)
    if save:
        save_rating(found.rating)
        say(f'Saved. Use it with --rating "{save}", or choose it in the window.')
    if json:
        held_out = {other: figures._asdict() for other, figures in found.held_out.items()}
        named = {"rating": rating_spec(found.rating.whole), "metric": found.metric.name}
        print_json(vars(found) | named | {"held_out": held_out})
    else:
        print_tables([fit_table(found)])
        print(f"\n{found.rating.name}: {found.rating.whole.description}")
