"""What drawing more samples gives, as curves, a table and sentences."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from aaf_desktop.basics.result_table import Cell, Table
from aaf_desktop.basics.words import counted
from aaf_desktop.measuring.diagnosis.figures import Diagnosis

DRAWS_TITLE = "What do more samples give?"

_FEW_SIZES = 6
_SCORES_SHOWN = 1


class Curve(NamedTuple):
    name: str
    figures: Mapping[int, float]


def sample_curves(diagnosis: Diagnosis) -> list[Curve]:
    """pass@k, the vote, and the best by a score: the chosen one, or else that which does best."""
    if not diagnosis.pass_at:
        return []
    sizes = list(diagnosis.pass_at)
    if len(sizes) > _FEW_SIZES:  # those that double, and all that there are
        sizes = [k for k in sizes if k.bit_count() == 1 or k == sizes[-1]]
    by_merit = [name for name in diagnosis.ratings if name in diagnosis.score_at]
    scores = sorted(by_merit, key=lambda name: name != diagnosis.rating)[:_SCORES_SHOWN]
    curves = {
        "pass@k"
        if diagnosis.criterion.metric.is_all_or_nothing
        else "Best of k": diagnosis.pass_at,
        "Vote of k": diagnosis.vote_at,
        **{f"Best by {name}": diagnosis.score_at[name] for name in scores},
    }
    return [Curve(name, {k: figures[k] for k in sizes}) for name, figures in curves.items()]


def draws_table(diagnosis: Diagnosis) -> Table:
    metric, curves = diagnosis.criterion.metric, sample_curves(diagnosis)
    rows: list[list[Cell]] = [
        [curve.name, *(figure * metric.shown_times for figure in curve.figures.values())]
        for curve in curves
    ]
    columns = [f"{metric.heading}, with k =", *(f"{size:,}" for size in curves[0].figures)]
    fewest = min(diagnosis.dataset.path_counts)
    note = "Averaged over the ways to draw k of a text's samples."
    if fewest < max(curves[0].figures):
        note += f" A text with fewer, as few as {fewest:,}, gives all that it has."
    return Table("draws", DRAWS_TITLE, columns, rows, note, metric.digits)


def sample_sentences(diagnosis: Diagnosis) -> Iterator[str]:
    """What greedy is here, and what was counted."""
    trees, totals = diagnosis.dataset.typical_block.trees, diagnosis.sample_totals
    if not trees.is_unranked:
        return
    if trees.layers[-1].scale == "system":
        (system,) = trees.descriptions_of(trees.leaves[trees.greedy[:1]])
        yield f"Greedy is the best single system, {system}."
        noun = "result"
    else:
        noun = "sample"
        if len(diagnosis.pass_at) > 1:
            average = diagnosis.criterion.metric.text(diagnosis.pass_at[1])
            bound = "at least " if totals.unjudged else ""
            yield f"Greedy is the first sample; one drawn at random gives {bound}{average}."
            if totals.unjudged:
                unjudged = counted(totals.unjudged, "unjudged sample")
                yield f"The curves count {unjudged} as wrong, and so are lower bounds."
    if totals.unanswered:
        share = f"{totals.unanswered:,} of {counted(totals.samples, noun)}"
        yield f"There is no answer in {share}, which counts as wrong and has no vote."
    if totals.cut_off:
        yield f"A limit cut off {counted(totals.cut_off, noun)}."
    if totals.tokens:
        yield f"The {noun}s took {counted(totals.tokens, 'token')}."


def sample_data(diagnosis: Diagnosis) -> dict[str, Any]:
    """The keys of `--json`, which are None where there are no samples."""

    def keyed(figures: Mapping[int, float]) -> dict[str, float] | None:
        return {str(size): figure for size, figure in figures.items()} or None

    is_unranked = diagnosis.dataset.typical_block.trees.is_unranked
    return {
        "pass_at": keyed(diagnosis.pass_at),
        "vote_at": keyed(diagnosis.vote_at),
        "score_at": {name: keyed(curve) for name, curve in diagnosis.score_at.items()} or None,
        "samples": diagnosis.sample_totals._asdict() if is_unranked else None,
    }
