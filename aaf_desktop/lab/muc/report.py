"""Scorecards as tables, JSON and a plot."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from aaf_desktop.basics.result_table import Table
from aaf_desktop.basics.words import counted
from aaf_desktop.files.writing import file_stem
from aaf_desktop.lab.muc.alignment import TemplatePair
from aaf_desktop.lab.muc.counts import MucCounts
from aaf_desktop.lab.muc.judging import distinct
from aaf_desktop.lab.muc.plots import by_slot, precision_recall
from aaf_desktop.lab.muc.schema import Schema
from aaf_desktop.lab.muc.scorer import Scorecard, official_row
from aaf_desktop.lab.tool import ToolResult
from aaf_desktop.views.plots.style import Plot

_COUNTS = ("pos", "act", "cor", "par", "inc", "icr", "ipa", "spu", "mis", "non")
_COLUMNS = {name.upper(): name for name in _COUNTS} | {
    "REC": "recall",
    "PRE": "precision",
    "OVG": "overgeneration",
    "FAL": "fallout",
}
_F_WEIGHTS = {"P&R": 0.5, "2P&R": 0.8, "P&2R": 0.2}
_LEGEND = (
    "POS possible, ACT actual, COR correct, PAR partial, INC incorrect, ICR and IPA credit from a "
    "person, SPU spurious, MIS missing, NON rightly empty. In percent: REC recall, PRE precision, "
    "OVG overgeneration, FAL fallout."
)


def present(cards: Sequence[Scorecard], schema: Schema, *, details: bool) -> ToolResult:
    names = _short_names([card.response.path for card in cards])
    row = official_row(schema)
    tables = [_comparison(cards, names, row)] if len(cards) > 1 else []
    for number, (name, card) in enumerate(zip(names, cards, strict=True), 1):
        stem = f"{number}-{file_stem(name)}"
        tables.append(_report(card, f"{stem}-scores", name, schema))
        if details:
            tables.append(_alignment(card, f"{stem}-templates", name))
    plot: Plot
    if len(cards) > 1:
        systems = {name: card.rows[row] for name, card in zip(names, cards, strict=True)}
        plot = partial(precision_recall, systems, row)
    else:
        plot = partial(by_slot, {s.name: cards[0].rows[s.name] for s in schema.slots}, names[0])
    return ToolResult(tables, [_data(card, schema, details) for card in cards], plot)


def _short_names(paths: Sequence[Path]) -> list[str]:
    """The shortest names that tell the files apart: "GE" for "GE.response.tst3"."""
    forms: tuple[Callable[[Path], str], ...] = (
        lambda path: path.name.partition(".")[0] if len(paths) > 1 else "",
        lambda path: path.name,
        lambda path: f"{path.parent.name}/{path.name}",
    )
    for form in forms:
        names = list(map(form, paths))
        if all(names) and len(set(names)) == len(names):
            return names
    return [f"{path.name} ({number})" for number, path in enumerate(paths, 1)]


def _figures(counts: MucCounts) -> dict[str, int | None]:
    return {name: getattr(counts, name) for name in _COLUMNS.values()}


def _comparison(cards: Sequence[Scorecard], names: Sequence[str], row: str) -> Table:
    rows = [
        (name, *list(_figures(card.rows[row]).values())[:-1], card.rows[row].f_measure())
        for name, card in zip(names, cards, strict=True)
    ]
    columns = ("Response", *list(_COLUMNS)[:-1], "F")
    return Table("responses", f"All responses: {row}", columns, rows, _LEGEND, digits=2)


def _report(card: Scorecard, stem: str, name: str, schema: Schema) -> Table:
    row = official_row(schema)
    whole, notes = card.rows[row], [f"Slots are counted as in {row}."]
    if whole.f_measure() is not None:
        measures = ", ".join(f"{n} {whole.f_measure(w):.2f}" for n, w in _F_WEIGHTS.items())
        notes.append(f"Recall {whole.recall}, precision {whole.precision}; F: {measures}.")
    if misses := len(distinct(card.near_misses, schema)):
        notes.append(
            f"Not judged, and so without credit: {counted(misses, 'near miss', 'near misses')}."
        )
    if skipped := card.response.skipped:
        fills = counted(len(skipped), "unindented fill")
        notes.append(f"Left out, as by the official scorer: {fills}, from line {skipped[0]}.")
    rows = [(title, *_figures(counts).values()) for title, counts in card.rows.items()]
    note = f"{' '.join(notes)}\n{_LEGEND}"
    return Table(stem, f"{name}: {schema.name} score report", ("Slot", *_COLUMNS), rows, note)


def _pairing(pair: TemplatePair) -> dict[str, str | None]:
    return {
        "message": pair.message,
        "key": pair.key.number if pair.key else None,
        "response": pair.response.number if pair.response else None,
        "status": pair.status,
    }


def _alignment(card: Scorecard, stem: str, name: str) -> Table:
    columns = ("Message", "Key", "Response", "Status", *list(_COLUMNS)[:-1])
    rows = [
        (*_pairing(pair).values(), *list(_figures(pair.counts).values())[:-1])
        for pair in card.pairs
    ]
    return Table(stem, f"{name}: templates", columns, rows)


def _data(card: Scorecard, schema: Schema, details: bool) -> dict[str, Any]:
    row = official_row(schema)
    data = {
        "response": str(card.response.path),
        "schema": schema.name,
        "rows": {name: _figures(counts) for name, counts in card.rows.items()},
        "official_row": row,
        "f": {name: card.rows[row].f_measure(weight) for name, weight in _F_WEIGHTS.items()},
        "near_misses": len(distinct(card.near_misses, schema)),
        "skipped_lines": card.response.skipped,
    }
    if details:
        data["templates"] = [
            _pairing(pair) | {"slots": {n: _figures(s.counts) for n, s in pair.slots.items()}}
            for pair in card.pairs
        ]
    return data
