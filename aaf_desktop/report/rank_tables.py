"""The tables of an evaluation that show where ratings put the best paths."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from aaf_desktop.analysis.cohorts import Cohort, Family
from aaf_desktop.analysis.evaluation import Evaluation
from aaf_desktop.analysis.series import Series, chance_ranks, left_out, ranks, spread_of
from aaf_desktop.model.table import Cell, Table
from aaf_desktop.model.words import counted
from aaf_desktop.report.score_tables import gold_note

_CHANCE = "random order"
_RANK_RULE = "A rank counts the paths rated higher, and half of the others rated equal."


def left_out_note(family: Family, cohort: Cohort) -> str:
    """How many texts have no rank, and why."""
    missing = {layer: left_out(cohort, depth) for depth, layer in family.layers.items()}
    first = next(iter(missing.values()))
    reasons = {"not judged": first.not_judged, "with one path": first.one_path}
    reasons |= {f"with no hit in {layer}": own.no_hit for layer, own in missing.items()}
    parts = [f"{counted(count, 'text')} {reason}" for reason, count in reasons.items() if count]
    return f"Left out: {', '.join(parts)}." if parts else "No text is left out."


def overview_table(
    evaluation: Evaluation, family: Family, cohort: Cohort, ratings: Sequence[str] = ()
) -> Table:
    chance = [spread_of(chance_ranks(cohort, depth)) for depth in family.layers]
    rows: list[list[Cell]] = [
        [name, *(spread_of(ranks(cohort, depth, name).rank).mean for depth in family.layers)]
        for name in ratings or cohort.ratings
    ]
    rows.append([_CHANCE, *(own.mean for own in chance)])
    columns = [
        f"{layer} ({counted(own.texts, 'text')})"
        for layer, own in zip(family.layers.values(), chance, strict=True)
    ]
    note = (
        f"Of the path with the best F1; lower is better. {left_out_note(family, cohort)} "
        f"{gold_note(evaluation)}"
    )
    title = f"Mean normalised rank: {cohort.name}"
    return Table("ranks-overview", title, ["Rating", *columns], rows, note)


def rank_table(
    evaluation: Evaluation,
    family: Family,
    cohort: Cohort,
    ratings: Sequence[str] = (),
    *,
    normalised: bool,
    top: bool,
) -> Table:
    rows: list[list[Cell]] = []
    for depth, layer in family.layers.items():
        for name in ratings or cohort.ratings:
            found = ranks(cohort, depth, name, normalised=normalised, top=top)
            figures = [figure for series in found for figure in spread_of(series)[1:]]
            rows.append([layer, name, len(found.rank), *figures])
        chance = spread_of(chance_ranks(cohort, depth, normalised=normalised, top=top))
        rows.append([layer, _CHANCE, *chance, *[None] * 6])
    columns = ["Layer", "Rating", "Texts", "Rank", "Min rank", "Max rank"]
    columns += ["Group rank", "Min group", "Max group", "Group size", "Min size", "Max size"]
    kind = "normalised" if normalised else "absolute"
    divided = " They are divided by the number of paths and of groups." if normalised else ""
    note = (
        f"Mean and range over texts. {_RANK_RULE} A group rank counts the distinct ratings above."
        f"{divided} {left_out_note(family, cohort)} {gold_note(evaluation)}"
    )
    sought = "the three best paths" if top else "the best path"
    title = f"{kind.capitalize()} ranks of {sought}: {cohort.name}"
    return Table(f"ranks-{kind}{'-top3' * top}", title, columns, rows, note, 3 if normalised else 2)


def left_out_table(evaluation: Evaluation, family: Family) -> Table:
    rows: list[list[Cell]] = [
        [cohort.name, layer, len(chance_ranks(cohort, depth)), *left_out(cohort, depth)]
        for cohort in family.cohorts
        for depth, layer in family.layers.items()
    ]
    columns = ["Strategy", "Layer", "Ranked", "Not judged", "One path", "No hit"]
    note = "A text has a rank only if it is judged, has several paths, and one of them has a hit."
    return Table("ranks-left-out", "Texts left out of the ranks", columns, rows, note)


def branches(cohort: Cohort) -> bool:
    return any(run.paths > 1 for run in cohort.judged)


def rank_records(
    family: Family, cohort: Cohort, ratings: Sequence[str] = ()
) -> Iterator[dict[str, Any]]:
    """The means of all rank tables, for programs."""
    for name in ratings or cohort.ratings:
        for depth, layer in family.layers.items():
            record = {
                "pipeline": family.name,
                "strategy": cohort.strategy,
                "variant": cohort.name,
                "function": name,
                "layer": depth,
                "layer_name": layer,
                "texts": len(ranks(cohort, depth, name).rank),
                "left_out": left_out(cohort, depth)._asdict(),
            }
            yield (
                record
                | _means(cohort, depth, name, False)
                | {"top3": _means(cohort, depth, name, True)}
            )


def _means(cohort: Cohort, depth: int, rating: str, top: bool) -> dict[str, float]:
    figures: dict[str, Series] = {}
    for kind, normalised in (("normalized_", True), ("", False)):
        found = ranks(cohort, depth, rating, normalised=normalised, top=top)
        figures |= {
            f"mean_{kind}rank": found.rank,
            f"mean_{kind}group_rank": found.group_rank,
            f"chance_{kind}rank": chance_ranks(cohort, depth, normalised=normalised, top=top),
            "mean_group_size": found.group_size,
        }
    return {key: spread_of(series).mean for key, series in figures.items()}
