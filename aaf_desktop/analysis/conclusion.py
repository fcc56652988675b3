"""A diagnosis in sentences and small tables, the same wherever it is shown."""

from __future__ import annotations

import math
import re
from typing import TYPE_CHECKING, NamedTuple

from aaf_desktop.analysis.choices import NEVER_OFFERED
from aaf_desktop.analysis.comparison import Comparison
from aaf_desktop.analysis.metrics import Metric
from aaf_desktop.analysis.ratings import Rating, TrainedRating
from aaf_desktop.model.dataset import Dataset
from aaf_desktop.model.judgments import MODEL_LABELLED_CAUTION
from aaf_desktop.model.ragged import Flags
from aaf_desktop.model.table import Cell, Table
from aaf_desktop.model.words import counted, listed

if TYPE_CHECKING:
    from aaf_desktop.analysis.diagnosis import Diagnosis

_RATINGS_SHOWN = 4
_GROUPS_SHOWN = 20
_LAYERS_SHOWN = 8


class Conclusion(NamedTuple):
    headline: str
    detail: str

    def __str__(self) -> str:
        """For a terminal: the headline, then each further sentence on a line of its own."""
        return "\n".join([self.headline, *re.split(r"(?<=[a-z]\.) (?=[A-Z0-9])", self.detail)])


def conclusion(found: Diagnosis) -> Conclusion:
    if not found.texts:
        share = f"{found.overruled:,} of {counted(len(found.dataset), 'text')}"
        question = "which of the two is right" if found.overruled else "whether both are right"
        detail = f"Without gold, nobody can tell {question}."
        return Conclusion(f"{found.rating} overrules greedy in {share}.", detail)
    metric, gain = found.criterion.metric, found.gain
    greedy, chosen = metric.text(found.greedy), metric.text(found.chosen)
    if found.best == found.chosen and max(found.dataset.path_counts) == 1:
        return Conclusion(
            f"Each text has a single path, so nothing is chosen: {metric.title} is {greedy}.",
            "To learn whether alternatives help, let your system keep several hypotheses per text.",
        )
    if not gain.change:
        first = f"Rated by {found.rating}, keeping alternatives leaves {metric.title} at {greedy}."
    elif is_clear(gain):
        verb = "raises" if gain.change > 0 else "lowers"
        harm = "" if (gain.change > 0) == metric.higher_is_better else "does harm: it "
        first = f"Keeping alternatives {harm}{verb} {metric.title} from {greedy} to {chosen}."
    else:
        moves = f"moves {metric.title} from {greedy} to {chosen}"
        first = f"Keeping alternatives {moves}, which could be chance."
    hold = (
        "The trees hold nothing better."
        if found.best == found.chosen
        else best_reachable_sentence(metric, found.best)
    )
    choices = found.choices
    missed = int((found.counted & ~choices.chosen.right & (choices.lost_in != NEVER_OFFERED)).sum())
    there = (
        f" In {counted(missed, 'text')}, a right path is there but is not rated first."
        if missed
        else ""
    )
    if found.best != found.chosen and _counts_alternatives(found):
        there += " Best reachable includes the last layer's rivals, which no rating can choose."
    return Conclusion(
        f"{first} {hold}", change_sentence(metric, gain, "repaired", "broken") + there
    )


def best_reachable_sentence(metric: Metric, best: float) -> str:
    if metric.higher_is_better:
        return f"The trees hold {metric.text(best)}."
    return f"The best paths bring it down to {metric.text(best)}."


def _counts_alternatives(found: Diagnosis) -> bool:
    """In an explored run, the last layer's hypotheses are no paths of their own."""
    is_last = found.criterion.depth in (None, len(found.dataset.layers) - 1)
    return is_last and found.dataset[0].closing is None


def is_clear(gain: Comparison) -> bool:
    """Whether interval and test agree that the change is no chance."""
    return gain.p < 0.05 and (gain.low > 0 or gain.high < 0)


def p_text(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}" if p < 0.1 else f"p = {p:.2f}"


def change_sentence(metric: Metric, gain: Comparison, better: str, worse: str) -> str:
    """The change with its interval and test, and how many texts are `better` and `worse`."""
    if not gain.better and not gain.worse and not gain.change:
        return f"Of {counted(gain.texts, 'text')}, none is {better} and none {worse}."
    change, low, high = (metric.number(x, signed=True) for x in (gain.change, gain.low, gain.high))
    unit = " points" if metric.shown_times != 1 else ""
    test = "" if math.isnan(gain.low) else f" (95 % interval {low} to {high}, {p_text(gain.p)})"
    return (
        f"A change of {change}{unit}{test} on {counted(gain.texts, 'text')}: "
        f"{gain.better:,} {better}, {gain.worse:,} {worse}."
    )


def metric_heading(metric: Metric) -> str:
    title = metric.title.removeprefix("the ")
    if ":" not in title and title.split()[0].islower():
        title = title[0].upper() + title[1:]
    return f"{title},{metric.unit}" if metric.unit else title


def _table(
    found: Diagnosis,
    name: str,
    title: str,
    columns: list[str],
    rows: list[list[Cell]],
    note: str = "",
) -> Table:
    return Table(name, title, columns, rows, note, found.criterion.metric.digits)


def figures_table(found: Diagnosis) -> Table:
    metric = found.criterion.metric
    names = ("Greedy", f"Chosen by {found.rating}", "Best reachable")
    rows: list[list[Cell]] = [
        [name, *(figure * metric.shown_times for figure in own)]
        for name, own in zip(names, found.estimates.values(), strict=True)
    ]
    columns = [f"Judged in {found.layer}", metric_heading(metric), "95 % from", "to"]
    return _table(found, "diagnosis", "Does exploring help?", columns, rows)


def lost_table(found: Diagnosis) -> Table:
    *layers, (never, missing) = found.lost.items()
    rows: list[list[Cell]] = [
        [f"Lost in {name}", n] for name, n in layers if n or len(layers) <= _LAYERS_SHOWN
    ]
    exact = "Right means an exact match." if found.criterion.metric.compares_words else ""
    if found.criterion.metric.rank:
        exact = "Right means a relevant result in the first place."
    rows.append([never.capitalize(), missing])
    return _table(
        found, "lost", "Where does greedy lose the right answer?", ["Place", "Texts"], rows, exact
    )


def best_at_table(found: Diagnosis) -> Table:
    metric = found.criterion.metric
    widths = list(found.best_at)
    last = next((k for k in widths if found.best_at[k] == found.best_at[widths[-1]]), widths[-1])
    shown = {k: figure for k, figure in found.best_at.items() if k <= last or k == widths[-1]}
    row: list[Cell] = [
        metric_heading(metric),
        *(x * metric.shown_times for x in shown.values()),
    ]
    first = "Best order of the first" if metric.rank else "Best of the first"
    columns = [first, *(f"{k:,}" for k in shown)]
    return _table(found, "best-at", "How many paths are worth keeping?", columns, [row])


def ratings_table(found: Diagnosis, shown: int | None = _RATINGS_SHOWN) -> Table:
    """The best few, and the chosen one wherever it stands."""
    metric = found.criterion.metric
    rows: list[list[Cell]] = [
        [place, name, figure * metric.shown_times, (figure - found.greedy) * metric.shown_times]
        for place, (name, figure) in enumerate(found.ratings.items(), 1)
        if shown is None or place <= shown or name == found.rating
    ]
    rest = len(found.ratings) - len(rows)
    columns = ["", "Rating", metric_heading(metric), "Against greedy"]
    note = (
        f"{rest} more {'is' if rest == 1 else 'are'} in the report and in --json." if rest else ""
    )
    return _table(found, "ratings", "Which rating chooses best?", columns, rows, note)


def groups_table(found: Diagnosis) -> Table:
    times = found.criterion.metric.shown_times
    largest = sorted(found.groups, key=lambda cell: -found.groups[cell].texts)[:_GROUPS_SHOWN]
    rows: list[list[Cell]] = [
        [
            cell or None,
            own.texts,
            *(x * times for x in (own.greedy, own.chosen, own.best, *own.gain[3:6])),
            *(count for _, count in list(own.lost.items())[-_LAYERS_SHOWN:]),
        ]
        for cell, own in found.groups.items()
        if cell in largest
    ]
    *layers, never = list(found.lost)[-_LAYERS_SHOWN:]
    columns = [found.by or "", "Texts", "Greedy", "Chosen", "Best", "Change", "95 % from", "to"]
    columns += [*(f"Lost in {name}" for name in layers), never.capitalize()]
    rest = len(found.groups) - len(rows)
    note = f"The largest groups; {rest:,} more are in --json." if rest else ""
    return _table(found, "by", f"By {found.by}", columns, rows, note)


def diagnosis_tables(found: Diagnosis) -> list[Table]:
    if not found.texts:
        return []
    tables = [figures_table(found), lost_table(found), best_at_table(found), ratings_table(found)]
    return [*tables, groups_table(found)] if found.by else tables


def cautions(found: Diagnosis) -> list[str]:
    """What a reader must know to trust the figures."""
    dataset, choices, said = found.dataset, found.choices, []
    if without := [dataset.ids[n] for n in (~choices.judged).nonzero()[0].tolist()]:
        said.append(f"Left out {counted(len(without), 'text')} without gold: {listed(without)}.")
    if unjudged := [
        dataset.ids[n] for n in (choices.unjudged & found.counted).nonzero()[0].tolist()
    ]:
        texts = counted(len(unjudged), "text")
        said.append(
            f"In {texts}, greedy's or the chosen result is unjudged, and counts as wrong: "
            f"{listed(unjudged)}."
        )
    if seen := learnt_caution(found.chosen_rating, dataset, found.counted):
        said.append(seen)
    if dataset.judgments.model_labelled:
        said.append(MODEL_LABELLED_CAUTION)
    return said


def learnt_caution(rating: Rating, dataset: Dataset, measured: Flags | None = None) -> str:
    """A sentence if the rating learnt from some of the `measured` runs, and otherwise ""."""
    if not isinstance(rating, TrainedRating):
        return ""
    seen = rating.seen_texts(dataset)[slice(None) if measured is None else measured]
    if not seen.any():
        return ""
    return (
        f'The rating "{rating.name}" learnt from {seen.sum():,} of these '
        f"{counted(len(seen), 'text')}, so its figures here are too good. Trust the held-out "
        "figure from learning, or measure it on other texts."
    )


def inferred_scales(found: Diagnosis) -> str:
    """How undeclared confidences were read, in a sentence; empty if all were declared."""
    layers = [layer for layer in found.dataset.blocks[0].trees.layers if layer.inferred]
    kinds = {"probability": "probabilities", "score": "scores that add up"}
    parts = [
        f"{listed(names)} as {kind}"
        for scale, kind in kinds.items()
        if (names := [layer.name for layer in layers if layer.scale == scale])
    ]
    return f"Undeclared confidences are read in {', and in '.join(parts)}." if parts else ""
