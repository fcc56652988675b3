"""Paths as people and programs read them: labels, the greedy path, and ranked lists."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from aaf_desktop.basics.ragged import reduce_groups
from aaf_desktop.basics.result_table import Table
from aaf_desktop.basics.words import counted
from aaf_desktop.ratings.ordering import best_first
from aaf_desktop.ratings.rating import Rating, rate_paths
from aaf_desktop.ratings.rating_catalog import default_rating
from aaf_desktop.trees.dataset import block_of
from aaf_desktop.trees.run import Entry, Run
from aaf_desktop.views.held_out_notes import title_for_run

EMPTY_VALUE = "(empty)"


@dataclass(frozen=True)
class RatedPath:
    """`rank` is the position under the rating `function`, from 1."""

    leaf: str
    function: str
    rank: int
    rating: float
    result: list[list[str]]


def paths_best_first(run: Run, rating: Rating, top: int | None = None) -> Iterator[RatedPath]:
    values = rate_paths(run, rating)
    for rank, number in enumerate(best_first(values, top).tolist(), 1):
        path = run.path(number)
        yield RatedPath(path.leaf.id, rating.name, rank, float(values[number]), path.result)


def paths_table(run: Run, rating: Rating, top: int | None = None) -> Table:
    paths = list(paths_best_first(run, rating, top))
    notes = dict.fromkeys(e.note for e in run.path(0).entries if e.note and not e.sets)
    shown = f"The best {len(paths):,} of " if len(paths) < run.path_count else ""
    rated_by = title_for_run(rating, run)
    return Table(
        "paths",
        run.text,
        ["Rank", "Rating", *(layer.title for layer in run.layers)],
        [[path.rank, path.rating, *(", ".join(v) or None for v in path.result)] for path in paths],
        " ".join(
            [
                f"{shown}{counted(run.path_count, 'path')}, rated by {rated_by}.",
                *notes,
            ]
        ),
    )


def run_table(run: Run) -> Table:
    """What a run holds and how it was made."""
    made, seconds = run.provenance, run.provenance.timing.get("seconds")
    layers = (f"{x.title} ({counted(len(x), 'entry', 'entries')})" for x in run.layers)
    facts = {
        "Paths": f"{run.path_count:,}",
        "Layers": ", ".join(layers),
        "Text id": made.text_id,
        "Pipeline": made.pipeline,
        "Strategy": made.strategy or ("none" if run.is_baseline else None),
        "Budget": made.parameters.get("budget"),
        "Seed": made.seed,
        "Model": made.model,
        "Time": None if seconds is None else f"{seconds:,.2f} s",
        "Default rating": default_rating(block_of(run)).name,
    }
    rows = [[name, str(fact)] for name, fact in facts.items() if fact is not None]
    return Table("run", run.text, ["Fact", "Value"], rows)


def rating_text(rating: float) -> str:
    """A path that ends before the last layer has no rating."""
    if math.isinf(rating):
        return "–"
    rating = float(f"{rating:.11g}")  # a rating's last bits are cut, which could turn a final 5
    return f"{rating:.3f}" if rating == 0 or 0.01 <= abs(rating) < 1000 else f"{rating:.1e}"


def confidence_text(confidence: float) -> str:
    if math.isnan(confidence):
        return "unknown"
    size = abs(confidence)
    if 0 < size < 0.001 or size >= 1e6:
        return f"{confidence:.1e}"
    return f"{confidence + 0.0:.{0 if confidence.is_integer() else 2 if size >= 100 else 3}f}"


def names_its_word(word: str | None, value: str) -> bool:
    """Roughly, so that "sheet (paper)" names "sheets"."""
    return bool(word) and (word or "").casefold()[:3] in value.casefold()


def greedy_child(entry: Entry) -> Entry:
    """The first of those that were given the most confident hypotheses."""
    children, chosen = entry.child_range, entry.run.levels[entry.depth + 1].chosen
    offsets = chosen.entry_offsets[children.start : children.stop + 1]
    with np.errstate(invalid="ignore", over="ignore"):
        means = reduce_groups(offsets, chosen.confidence, lambda rows: rows.mean(axis=1))
    best = np.where(np.isnan(means), -np.inf, means).argmax()
    return Entry(entry.run, entry.depth + 1, children[int(best)])


def is_greedy(run: Run, number: int) -> bool:
    """Whether the path passes over no hypothesis that is more confident than all it takes.

    Where a strategy left greedy's branch out, a tree's greedy path is only the nearest one.
    """
    path = run.path(number)
    return not any(
        max(h.confidence for h in taken) < max(h.confidence for h in offered.hypotheses)
        for entry in path.entries[1:]
        if entry.parent
        for offered, taken in zip(entry.parent.sets, entry.selection, strict=True)
        if taken and offered.hypotheses
    )
