"""An evaluation of triples as tables, JSON and a plot."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import astuple
from functools import partial
from typing import TYPE_CHECKING, Any

from aaf_desktop.basics.result_table import Table
from aaf_desktop.lab.tool import ToolResult
from aaf_desktop.lab.triples.evaluation import TripleEvaluation, mean_lengths
from aaf_desktop.lab.triples.matching import MODES, MatchRule
from aaf_desktop.lab.triples.triple import TokenIds, Triple, in_order
from aaf_desktop.views.plots.style import Palette

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_FIGURES = ("gold", "system_unique", "correct", "precision", "recall", "f1")
_TRIPLE_COLUMNS = ("Event", "Relation", "Participant")


def present(evaluation: TripleEvaluation, mode: MatchRule) -> ToolResult:
    """All four scores, and the details under `mode`."""
    modes = {
        each.name: {figure: getattr(scored, figure) for figure in _FIGURES}
        for each, scored in evaluation.scores.items()
    }
    lengths = {"gold": mean_lengths(evaluation.gold), "system": mean_lengths(evaluation.system)}
    relations, profiles = evaluation.relations(mode), evaluation.profiles(mode)
    matched, missed = evaluation.matched(mode), evaluation.missed(mode)
    confusion = evaluation.confusion(exact=mode.exact)
    data = {
        "modes": modes,
        "mode": mode.name,
        "system_in_range": len(evaluation.system),
        "system_out_of_range": evaluation.out_of_range,
        "mean_lengths": {name: {"first": a, "second": b} for name, (a, b) in lengths.items()},
        "relations": relations,
        "profiles": profiles,
        "confusion": confusion,
        "matched": [{"system": _plain(system), "gold": _plain(gold)} for system, gold in matched],
        "missed": [_plain(triple) for triple in missed],
    }
    under = f"({mode.title.lower()})"
    tables = [
        Table(
            "modes",
            "Scores",
            ("Match", "Gold", "System", "Correct", "Precision", "Recall", "F1"),
            [(each.title, *modes[each.name].values()) for each in MODES],
            "System counts the triples that do not repeat an earlier one under that match.",
        ),
        Table(
            "spans",
            "Triples and mean span lengths",
            ("File", "Triples", "Out of range", "Event tokens", "Participant tokens"),
            [
                ("Gold", len(evaluation.gold), None, *lengths["gold"]),
                ("System", len(evaluation.system), evaluation.out_of_range, *lengths["system"]),
            ],
            "Spans much longer than gold's win partial matches cheaply.",
            digits=2,
        ),
        Table(
            "relations",
            f"By relation {under}",
            ("Relation", "Gold", "Found", "Recall", "System", "Correct", "Precision"),
            [astuple(row) for row in relations],
        ),
        Table(
            "profiles",
            f"By profile {under}",
            ("Profile", "System", "Matching", "Precision"),
            [(row.profile or "(none)", *astuple(row)[1:]) for row in profiles],
        ),
        _confusion_table(confusion),
        Table(
            "matched",
            f"Matched triples {under}",
            (*_TRIPLE_COLUMNS, *(f"Gold {column.lower()}" for column in _TRIPLE_COLUMNS)),
            [(*_cells(system), *_cells(gold)) for system, gold in matched],
        ),
        Table("missed", f"Missed gold triples {under}", _TRIPLE_COLUMNS, list(map(_cells, missed))),
    ]
    return ToolResult(tables, data, partial(_draw_scores, modes))


def _plain(triple: Triple) -> dict[str, Any]:
    return triple._asdict() | {"first": in_order(triple.first), "second": in_order(triple.second)}


def _cells(triple: Triple) -> Sequence[str]:
    def span(comment: str, tokens: TokenIds) -> str:
        return f"{comment} [{' '.join(in_order(tokens))}]".lstrip()

    first = span(triple.first_comment, triple.first)
    return first, triple.relation, span(triple.second_comment, triple.second)


def _confusion_table(matrix: Mapping[str, Counter[str]]) -> Table:
    columns = sorted({name for row in matrix.values() for name in row})
    return Table(
        "confusion",
        "Confusion of relations",
        ("Gold \\ System", *columns),
        [(gold, *(row[name] for name in columns)) for gold, row in matrix.items()],
        "Distinct system triples whose ids match a gold triple, by the relations of the two.",
    )


def _draw_scores(
    modes: Mapping[str, Mapping[str, float]], figure: Figure, palette: Palette
) -> None:
    axes = figure.subplots()
    for index, (measure, hatch) in enumerate((("precision", ""), ("recall", "//"), ("f1", ".."))):
        values = [modes[mode.name][measure] for mode in MODES]
        bars = axes.bar(
            [position + 0.27 * (index - 1) for position in range(len(MODES))],
            [0 if math.isnan(value) else value for value in values],
            width=0.27,
            label=measure.capitalize(),
            color=palette.colour(index),
            edgecolor=palette.background,
            hatch=hatch,
        )
        labels = ["–" if math.isnan(value) else f"{value:.3f}" for value in values]
        axes.bar_label(bars, labels, padding=2, fontsize=8)
    axes.set_xticks(range(len(MODES)), [mode.title.replace(", ", ",\n") for mode in MODES])
    axes.set(title="Scores under each way of matching", ylabel="Score")
    axes.margins(y=0.1)
    axes.set_ylim(bottom=0)
    axes.grid(axis="x", visible=False)
    figure.legend(loc="outside lower center", ncols=3)
