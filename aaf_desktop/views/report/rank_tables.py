"""The tables of an evaluation that show where ratings put the best paths."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from typing import Any

from aaf_desktop.basics.result_table import Cell, Table
from aaf_desktop.basics.words import counted, listed
from aaf_desktop.measuring.evaluation.focus import EvaluationFocus
from aaf_desktop.measuring.evaluation.places import place_shares
from aaf_desktop.measuring.evaluation.series import (
    Series,
    chance_ranks,
    left_out,
    mean_ranks,
    ranked_runs,
    ranks,
    ranks_and_groups,
)
from aaf_desktop.measuring.evaluation.strategy_runs import StrategyRuns
from aaf_desktop.measuring.statistics.averages import mean_and_range
from aaf_desktop.views.held_out_notes import evaluation_notes
from aaf_desktop.views.report.score_tables import gold_note

_CHANCE = "random order"
_RANK_RULE = "A rank counts the paths rated higher, and half of the others rated equal."
_ROUNDING = 1e-12


def left_out_note(focus: EvaluationFocus) -> str:
    """How many texts have no rank, and why."""
    missing = {name: left_out(focus.runs, layer) for layer, name in focus.layers.items()}
    reasons = {}
    for reason, field in (("not judged", "not_judged"), ("with one path", "one_path")):
        counts = {name: getattr(own, field) for name, own in missing.items()}
        if len(set(counts.values())) == 1:
            reasons[reason] = max(counts.values())
        else:
            reasons |= {f"{reason} in {name}": count for name, count in counts.items()}
    reasons |= {f"with no hit in {name}": own.no_hit for name, own in missing.items()}
    parts = [f"{counted(count, 'text')} {reason}" for reason, count in reasons.items() if count]
    return f"Left out: {', '.join(parts)}." if parts else "No text is left out."


def winner_sentence(focus: EvaluationFocus, ratings: Sequence[str] = ()) -> str:
    """Which rating ranks the best path highest, and where the chosen one stands."""
    return " ".join([_winner(focus, ratings), *evaluation_notes(focus.evaluation)]).strip()


def _winner(focus: EvaluationFocus, ratings: Sequence[str]) -> str:
    runs = focus.runs
    means = {
        name: mean
        for name, mean in mean_ranks(runs).items()
        if not math.isnan(mean) and (not ratings or name in ratings)
    }
    if not means:
        return ""
    least = min(means.values())
    winners = [name for name, mean in means.items() if mean <= least + _ROUNDING]
    chance = mean_and_range([chance_ranks(runs, n).summary().mean for n in focus.layers]).mean
    several = len(focus.layers) > 1
    where = "Averaged over the layers" if several else f"In {focus.layers[0]}"
    figures = f"a mean rank of {least:.3f}, against {chance:.3f} by chance"
    path = f"the path with {focus.method.best_figure}"
    if len(means) == 1:
        return f"{where}, {winners[0]} gives {path} {figures}."
    if len(winners) == len(means):
        return f"{where}, all ratings give {path} {figures}."
    named = listed(winners, 2 if len(winners) > 3 else 3)
    verb = "puts" if len(winners) == 1 else "put"
    sentence = f"{where}, {named} {verb} {path} highest: {figures}."
    chosen = runs.chosen[0]
    if chosen in winners or chosen not in means:
        return sentence
    place = 1 + sum(mean < means[chosen] - _ROUNDING for mean in means.values())
    return f"{sentence} {chosen} has {means[chosen]:.3f}, in place {place} of {len(means)}."


def places_sentence(focus: EvaluationFocus) -> str:
    """Of the last layer that has ranks. Ties are broken as in choosing."""
    runs, rating = focus.runs, focus.runs.chosen[0]
    layer = max(layer for layer in focus.layers if ranked_runs(runs, layer).any())
    shares = zip(("first", "second", "third"), place_shares(runs, layer, rating), strict=False)
    places = listed([f"{place} in {100 * share:.1f} %" for place, share in shares])
    texts = counted(runs.count_texts(ranked_runs(runs, layer)), "text")
    path = f"the path with {focus.method.best_figure}"
    return f"In {focus.layers[layer]}, {rating} puts {path} {places} of {texts}."


def means_table(focus: EvaluationFocus, ratings: Sequence[str] = ()) -> Table:
    """The best rating first."""
    runs = focus.runs
    chance = [chance_ranks(runs, layer).summary() for layer in focus.layers]
    rows: list[list[Cell]] = [
        [name, *(ranks(runs, layer, name).summary().mean for layer in focus.layers)]
        for name in mean_ranks(runs)
        if not ratings or name in ratings
    ]
    rows.append([_CHANCE, *(own.mean for own in chance)])
    columns = [
        f"{name} ({counted(own.texts, 'text')})"
        for name, own in zip(focus.layers.values(), chance, strict=True)
    ]
    note = (
        f"Of the path with {focus.method.best_figure}; lower is better. {left_out_note(focus)} "
        f"{gold_note(focus.evaluation)}"
    )
    title = focus.titled("Mean normalised rank")
    return Table("ranks-overview", title, ["Rating", *columns], rows, note.strip())


def rank_table(
    focus: EvaluationFocus, ratings: Sequence[str] = (), *, normalised: bool, top: bool
) -> Table:
    rows: list[list[Cell]] = []
    for layer, layer_name in focus.layers.items():
        for name in ratings or focus.runs.ratings:
            found = ranks_and_groups(focus.runs, layer, name, normalised=normalised, top=top)
            figures = [figure for series in found for figure in series.summary()[1:]]
            rows.append([layer_name, name, len(found.rank), *figures])
        chance = chance_ranks(focus.runs, layer, normalised=normalised, top=top).summary()
        rows.append([layer_name, _CHANCE, *chance, *[None] * 6])
    columns = ["Layer", "Rating", "Texts", "Rank", "Min rank", "Max rank"]
    columns += ["Group rank", "Min group", "Max group", "Group size", "Min size", "Max size"]
    kind = "normalised" if normalised else "absolute"
    divided = " They are divided by the number of paths and of groups." if normalised else ""
    note = (
        f"Mean and range over texts. {_RANK_RULE} A group rank counts the distinct ratings above."
        f"{divided} {left_out_note(focus)} {gold_note(focus.evaluation)}"
    )
    sought = "the three best paths" if top else "the best path"
    title = focus.titled(f"{kind.capitalize()} ranks of {sought}")
    name = f"ranks-{kind}-top3" if top else f"ranks-{kind}"
    return Table(name, title, columns, rows, note.strip(), 3 if normalised else 2)


def left_out_table(focus: EvaluationFocus) -> Table:
    rows: list[list[Cell]] = [
        [runs.name, name, runs.count_texts(ranked_runs(runs, layer)), *left_out(runs, layer)]
        for runs in focus.pipeline.strategies
        for layer, name in focus.layers.items()
    ]
    columns = ["Strategy", "Layer", "Ranked", "Not judged", "One path", "No hit"]
    note = "A text has a rank only if it is judged, has several paths, and one of them has a hit."
    return Table("ranks-left-out", "Texts left out of the ranks", columns, rows, note)


def rank_records(focus: EvaluationFocus, ratings: Sequence[str] = ()) -> Iterator[dict[str, Any]]:
    """The means of all rank tables, for programs."""
    pipeline, runs = focus.pipeline, focus.runs
    for name in ratings or runs.ratings:
        for number, layer in enumerate(pipeline.layers):
            yield {
                "pipeline": pipeline.name,
                "strategy": runs.strategy,
                "variant": runs.name,
                "function": name,
                "layer": layer.depth,
                "layer_name": layer.name,
                "metric": focus.method.metric.name,
                "texts": len(ranks(runs, number, name)),
                "left_out": left_out(runs, number)._asdict(),
                **_means(runs, number, name, top=False),
                "top3": _means(runs, number, name, top=True),
            }


def _means(runs: StrategyRuns, layer: int, rating: str, *, top: bool) -> dict[str, float]:
    figures: dict[str, Series] = {}
    for kind, normalised in (("normalized_", True), ("", False)):
        found = ranks_and_groups(runs, layer, rating, normalised=normalised, top=top)
        figures |= {
            f"mean_{kind}rank": found.rank,
            f"mean_{kind}group_rank": found.group_rank,
            f"chance_{kind}rank": chance_ranks(runs, layer, normalised=normalised, top=top),
            "mean_group_size": found.group_size,
        }
    return {key: series.summary().mean for key, series in figures.items()}
