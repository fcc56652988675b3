"""A diagnosis as small tables for people, and as data for programs."""

from __future__ import annotations

import math
from typing import Any

from aaf_desktop.basics.result_table import Cell, Table
from aaf_desktop.measuring.diagnosis.figures import Diagnosis
from aaf_desktop.measuring.errors.confusions import find_confusions
from aaf_desktop.measuring.statistics.comparison import Estimate
from aaf_desktop.metrics.metric import Metric
from aaf_desktop.spending.adaptive import is_adaptive
from aaf_desktop.trees.gold.corrections import count_corrected
from aaf_desktop.views.abstaining import answering_data, answering_table
from aaf_desktop.views.conclusion import conclusion, in_layer, metric_signature
from aaf_desktop.views.error_summary import confusions_data
from aaf_desktop.views.sample_curves import draws_table, sample_data
from aaf_desktop.views.spending import spending_data, spending_table

LOST_TITLE = "Where would another choice have repaired greedy?"
FIRST_WRONG_TITLE = "Where does greedy first go wrong?"
BEST_AT_TITLE = "Upper bound: what do the first paths hold?"
BY_LUCK = "By luck, on other texts' references"

_RATINGS_SHOWN = 4
_PARTS_SHOWN = 20
_LAYERS_SHOWN = 8


def _table(
    diagnosis: Diagnosis,
    name: str,
    title: str,
    columns: list[str],
    rows: list[list[Cell]],
    note: str = "",
) -> Table:
    return Table(name, title, columns, rows, note, diagnosis.criterion.metric.digits)


def path_names(diagnosis: Diagnosis) -> list[str]:
    return ["Greedy", f"Chosen by {diagnosis.rating_title(diagnosis.rating)}", "Best reachable"]


def estimate_number(metric: Metric, estimate: Estimate) -> str:
    """A range where results are unjudged."""
    return " to ".join(dict.fromkeys(map(metric.number, (estimate.least, estimate.most))))


def figure_cell(metric: Metric, estimate: Estimate) -> Cell:
    if estimate.least == estimate.most:
        return estimate.figure * metric.shown_times
    return estimate_number(metric, estimate)


def figures_table(diagnosis: Diagnosis) -> Table:
    metric, times = diagnosis.criterion.metric, diagnosis.criterion.metric.shown_times
    rows: list[list[Cell]] = [
        [name, figure_cell(metric, estimate), estimate.low * times, estimate.high * times]
        for name, estimate in zip(path_names(diagnosis), diagnosis.estimates.values(), strict=True)
    ]
    if diagnosis.by_luck is not None:
        rows.append([BY_LUCK, diagnosis.by_luck * times, None, None])
    columns = [f"Judged {in_layer(diagnosis)}", metric.heading, "95 % from", "to"]
    return _table(diagnosis, "diagnosis", "Does exploring help?", columns, rows)


def first_wrong_table(diagnosis: Diagnosis) -> Table:
    rows: list[list[Cell]] = []
    for name, errors in diagnosis.first_wrong.items():
        stage = diagnosis.on_right_input.get(name)
        share = 100 * stage.right / stage.texts if stage and stage.texts else None
        rows.append([name, errors, stage and stage.texts, share])
    columns = ["Layer", "Errors that begin here", "Texts with right input", "Right on those, %"]
    return Table("first-wrong", FIRST_WRONG_TITLE, columns, rows, digits=1)


def place_title(diagnosis: Diagnosis, place: str) -> str:
    """For a key of `lost`."""
    return f"In {place}" if diagnosis.places[place] >= 0 else place.capitalize()


def lost_note(metric: Metric) -> str:
    if metric.is_all_or_nothing:
        return ""
    return (
        f"Repaired means a better {metric.title}; never offered, that no path is better or right."
    )


def lost_table(diagnosis: Diagnosis) -> Table:
    shows_all = len(diagnosis.dataset.layers) <= _LAYERS_SHOWN
    rows: list[list[Cell]] = [
        [place_title(diagnosis, place), texts]
        for place, texts in diagnosis.lost.items()
        if texts or shows_all or diagnosis.places[place] < 0
    ]
    note = lost_note(diagnosis.criterion.metric)
    return _table(diagnosis, "lost", LOST_TITLE, ["Place", "Texts"], rows, note)


def curve_tables(diagnosis: Diagnosis, *, in_full: bool = False) -> list[Table]:
    """What more samples or calls give. Where there are none to save, what more paths hold."""
    tables = [draws_table(diagnosis)] if diagnosis.pass_at else []
    if diagnosis.spending:
        tables.append(spending_table(diagnosis, diagnosis.spending, in_full=in_full))
    return tables or [_best_at_table(diagnosis)]


def _best_at_table(diagnosis: Diagnosis) -> Table:
    metric, best_at = diagnosis.criterion.metric, diagnosis.best_at
    widest = max(best_at)
    enough = next(width for width, figure in best_at.items() if figure == best_at[widest])
    shown = [width for width in best_at if width <= enough or width == widest]
    row: list[Cell] = [metric.heading, *(best_at[width] * metric.shown_times for width in shown)]
    first = "Best order of the first" if metric.rank else "Best of the first"
    columns = [first, *(f"{width:,}" for width in shown)]
    return _table(diagnosis, "best-at", BEST_AT_TITLE, columns, [row])


def rating_places(diagnosis: Diagnosis) -> dict[str, int]:
    """From 1. Tied ratings share a place."""
    figures = [round(figure, 12) for figure in diagnosis.ratings.values()]
    return {name: figures.index(x) + 1 for name, x in zip(diagnosis.ratings, figures, strict=True)}


def ratings_verdict(diagnosis: Diagnosis) -> str:
    if len(diagnosis.ratings) == 1 or diagnosis.dataset.is_biased:
        return ""
    if better := diagnosis.recommendation:
        figure = diagnosis.criterion.metric.text(better.gain.after)
        return f"Chosen on other folds, the best one has {figure}, and beats {diagnosis.rating}."
    return f"Chosen on other folds, the best one cannot be told apart from {diagnosis.rating}."


def ratings_table(diagnosis: Diagnosis, shown: int | None = _RATINGS_SHOWN) -> Table:
    """The best few, and the chosen one wherever it stands."""
    metric, places = diagnosis.criterion.metric, rating_places(diagnosis)
    rows: list[list[Cell]] = [
        [
            places[name],
            diagnosis.rating_title(name),
            *(x * metric.shown_times for x in (figure, figure - diagnosis.greedy)),
        ]
        for number, (name, figure) in enumerate(diagnosis.ratings.items())
        if shown is None or number < shown or name == diagnosis.rating
    ]
    note = ratings_verdict(diagnosis)
    if rest := len(diagnosis.ratings) - len(rows):
        note += f" {rest} more {'is' if rest == 1 else 'are'} in the report and in --json."
    columns = ["Place", "Rating", metric.heading, "Against greedy"]
    return _table(diagnosis, "ratings", "Which rating chooses best?", columns, rows, note)


def parts_table(diagnosis: Diagnosis) -> Table:
    times, parts = diagnosis.criterion.metric.shown_times, diagnosis.parts
    largest = sorted(parts, key=lambda cell: -parts[cell].texts)[:_PARTS_SHOWN]
    places = list(diagnosis.lost)[-_LAYERS_SHOWN:]
    rows: list[list[Cell]] = [
        [
            cell or None,
            part.texts,
            *(x * times for x in (part.greedy, part.chosen, part.best)),
            *(x * times for x in (part.gain.change, part.gain.low, part.gain.high)),
            *(part.lost.get(place, 0) for place in places),
        ]
        for cell, part in parts.items()
        if cell in largest
    ]
    columns = [diagnosis.by or "", "Texts", "Greedy", "Chosen", "Best", "Change", "95 % from", "to"]
    columns += [f"Lost in {x}" if diagnosis.places[x] >= 0 else x.capitalize() for x in places]
    rest = len(parts) - len(rows)
    note = f"The values with most texts; {rest:,} more are in --json." if rest else ""
    return _table(diagnosis, "by", f"By {diagnosis.by}", columns, rows, note)


def diagnosis_tables(diagnosis: Diagnosis) -> list[Table]:
    if diagnosis.gains:
        return [diagnosis.gains.table()] if diagnosis.gains.gains else []
    if not diagnosis.has_figures:
        return []
    return [
        figures_table(diagnosis),
        *([first_wrong_table(diagnosis)] if diagnosis.first_wrong else []),
        lost_table(diagnosis),
        *curve_tables(diagnosis),
        ratings_table(diagnosis),
        *answering_table(diagnosis),
        *([parts_table(diagnosis)] if diagnosis.by else []),
    ]


def diagnosis_text(diagnosis: Diagnosis) -> str:
    return "\n\n".join(map(str, [conclusion(diagnosis), *diagnosis_tables(diagnosis)]))


def diagnosis_data(diagnosis: Diagnosis) -> dict[str, Any]:
    """What `aaf diagnose --json` prints. What the gold does not tell is None or NaN."""
    names = ("texts", "layer", "metric", "rating", "group", "greedy", "chosen", "best", "by_luck")
    better, estimates = diagnosis.recommendation, diagnosis.estimates
    dataset = diagnosis.dataset
    figures = {
        "lost": diagnosis.lost,
        "first_wrong": diagnosis.first_wrong or None,
        "on_right_input": {x: stage._asdict() for x, stage in diagnosis.on_right_input.items()}
        or None,
        "best_at": {str(width): figure for width, figure in diagnosis.best_at.items()},
        "best_is_lower_bound": is_adaptive(dataset),
        **sample_data(diagnosis),
        **spending_data(diagnosis),
        "ratings": diagnosis.ratings,
        "recommended": better
        and {"rating": better.rating, "held_out": better.gain.after, "gain": better.gain.gain()},
        **answering_data(diagnosis),
        "intervals": {name: [x.low, x.high] for name, x in estimates.items()},
        "unjudged": diagnosis.unjudged,
        "ranges": {name: [x.least, x.most] for name, x in estimates.items()},
        "signature": metric_signature(diagnosis),
        **confusions_data(find_confusions(diagnosis)),
        "failed": int((diagnosis.outcomes.failed & diagnosis.counted).sum()),
        "references_without_text": diagnosis.dataset.references_without_text,
        "texts_without_gold": int(diagnosis.without_gold.sum()),
    }
    return {
        **{name: getattr(diagnosis, name) for name in names},
        "gain": None if math.isnan(diagnosis.gain.change) else diagnosis.gain.gain(),
        **(figures if diagnosis.has_figures else dict.fromkeys(figures)),
        "held_out_texts": diagnosis.held_out,
        "withheld_texts": diagnosis.withheld,
        "conclusion": " ".join(conclusion(diagnosis)),
        "selection": dataset.selection and dataset.selection._asdict(),
        "corrected_references": count_corrected(dataset.references, dataset.ids),
        **(diagnosis.gains.data() if diagnosis.gains else {}),
        **(
            {"by": {x: diagnosis_data(part) for x, part in diagnosis.parts.items()}}
            if diagnosis.by
            else {}
        ),
    }
