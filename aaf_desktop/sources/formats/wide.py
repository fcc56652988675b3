"""Wide tables: a row per text, with the columns `hyp1`, `score1`, `hyp2`, `score2` and so on."""

from __future__ import annotations

import logging
import math
import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path

from aaf_desktop.basics.errors import AafError, at_place, suggest
from aaf_desktop.basics.progress import Progress
from aaf_desktop.basics.words import keyword, listed
from aaf_desktop.files.tables.class_names import parse_label
from aaf_desktop.files.tables.columns import Columns, read_columns
from aaf_desktop.files.tables.headers import first_columns
from aaf_desktop.sources.fields import (
    OTHER_NAMES,
    OWN_REFERENCES,
    REFERENCE_NAMES,
    SUMS,
    is_cost,
    one_of,
)
from aaf_desktop.sources.given_ranks import overall_score, settled_confidence
from aaf_desktop.sources.nested_json.key_names import (
    LABELS,
    LISTS,
    VALUES,
    is_named_as_score,
    may_be_score,
    references_in,
)
from aaf_desktop.sources.source_format import ColumnChoices, Format, ReadOptions
from aaf_desktop.stores.gold.judgments_file import FROM_COLUMN
from aaf_desktop.trees.gold.judgments import Judgment
from aaf_desktop.trees.gold.references import References
from aaf_desktop.trees.hypothesis_rows import HypothesisRows, RowCollector

NumberedColumns = dict[str, dict[int, str]]
"""For each name without its number, the columns by their numbers."""

_IDS = ("text_id", *OTHER_NAMES["text_id"], "id", "key")
_WORDS = ("text", *OTHER_NAMES["text"], "source", "prompt")
_VALUES = (*VALUES, *LISTS, "pred", "top", "best", "asr", "guess")
_KNOWN = (*_IDS, *_WORDS, *(f"{name}{mark}1" for name in _VALUES for mark in ("", "_")))
_NUMBERED = re.compile(r"(\D*?)[_.]?(\d{1,4})[_.]?(\D*)")
_log = logging.getLogger(__name__)


def numbered_columns(columns: Iterable[str]) -> NumberedColumns:
    """`hyp_2` belongs to "hyp", and `hyp2_score` to "hyp_score"."""
    found: NumberedColumns = {}
    for column in columns:
        if (parts := _NUMBERED.fullmatch(column)) and (parts[1] or parts[3]):
            found.setdefault(f"{parts[1]}_{parts[3]}".strip("_"), {})[int(parts[2])] = column
    return {name: dict(sorted(own.items())) for name, own in found.items() if len(own) > 1}


def _value_candidates(series: NumberedColumns) -> list[str]:
    worded = [
        name
        for name in series
        if name not in (*REFERENCE_NAMES, *LABELS) and not is_named_as_score(name)
    ]
    return [name for name in _VALUES if name in worded][:1] or worded


def _recognise(path: Path, start: str) -> bool:
    return is_wide(first_columns(path, _KNOWN))


def is_wide(names: Collection[str]) -> bool:
    series = numbered_columns(names)
    candidates = _value_candidates(series)
    if "value" in names or not candidates:
        return False
    if candidates[0] in _VALUES:
        return True
    return any(map(is_named_as_score, series)) and set(names).isdisjoint(OTHER_NAMES["value"])


def _proposed(columns: Collection[str]) -> dict[str, str | None]:
    series = numbered_columns(columns)
    candidates = _value_candidates(series)
    return {
        "text_id": next((name for name in _IDS if name in columns), ""),
        "text": next((name for name in _WORDS if name in columns), ""),
        "value": candidates[0] if len(candidates) == 1 else "",
        "confidence": overall_score(list(series)),
        "correct": next((name for name in LABELS if name in series), ""),
        "reference": None,
    }


def _matched(
    table: Columns, series: NumberedColumns, options: ReadOptions
) -> dict[str, str | None]:
    """None where the cells must show which column it is."""
    matched = _proposed(table.cells)
    for name, column in options.columns.items():
        if keyword(name) not in matched:
            raise AafError(f'a wide table has no field "{name}"', remedy=suggest(name, matched))
        valid = {"text_id": table.cells, "text": table.cells, "reference": [*table.cells, *series]}
        names: Collection[str] = valid.get(keyword(name), series)
        if column and keyword(column) not in names:
            raise AafError(f'there is no column "{column}"', remedy=suggest(column, names))
        matched[keyword(name)] = keyword(column)
    if not matched["value"]:
        candidates = _value_candidates(series)
        raise AafError(
            f"it is unclear which columns hold the hypotheses "
            f"(numbered: {listed([*series]) or 'none'})",
            remedy=f"Say which: {one_of('value', candidates)}." if candidates else None,
        )
    if matched["reference"] in (matched["value"], *series[matched["value"]].values()):
        raise AafError(OWN_REFERENCES.format(matched["reference"]))
    return matched


def _reference_columns(table: Columns, series: NumberedColumns, name: str | None) -> list[str]:
    if name is None:
        return [n for n in table.cells if n.rstrip("0123456789_") in REFERENCE_NAMES]
    return list(series[name].values()) if name in series else [name] * bool(name)


def _read(path: Path, options: ReadOptions, progress: Progress) -> HypothesisRows:
    table = read_columns(path, _KNOWN, sheet=options.sheet, progress=progress)
    series = numbered_columns(table.cells)
    matched = _matched(table, series, options)
    right = _reference_columns(table, series, matched["reference"])
    used = {*matched.values(), *right, *(n for group in series.values() for n in group.values())}
    layer, confidence = matched["value"] or "", matched["confidence"]
    values, labels = series.pop(layer), series.pop(matched["correct"] or "", {})
    series.pop(matched["reference"] or "", None)
    scores = _scores(table, series, confidence)
    described = {name: cells for name, cells in table.cells.items() if name and name not in used}
    collector, references = RowCollector(), {}
    for row, text_id in enumerate(_ids(table, matched["text_id"])):
        words = table.cells[matched["text"]][row] if matched["text"] else ""
        collector.describe(text_id, words, {name: cells[row] for name, cells in described.items()})
        is_empty = True
        for number, column in values.items():
            value = table.cells[column][row]
            named = {name: score[number][row] for name, score in scores.items() if number in score}
            # A shorter list leaves all blank, and a spreadsheet's row of sums the value.
            if value or not (all(map(math.isnan, named.values())) or keyword(text_id) in SUMS):
                label = _label(table, labels[number], row) if number in labels else None
                collector.add(text_id, layer, value, scores=named, label=label)
                is_empty = False
        if is_empty and keyword(text_id) in SUMS:
            _log.warning('The row "%s" has no hypotheses and is left out.', text_id)
            continue
        if is_empty:
            collector.fail(text_id)
        several = (references_in(table.cells[x][row], is_nested=x in table.nested) for x in right)
        if given := dict.fromkeys(chain.from_iterable(several), 1.0):
            references[text_id] = given
    rows = collector.finish(references=References({layer: references} if references else {}))
    rows = replace(rows, ids_are_numbered=not matched["text_id"], origin=FROM_COLUMN)
    if confidence is None and rows.scores:
        confidence = settled_confidence(rows, rows.depth == 0, rows.scores, "confidence")
    _say_choices(matched | {"confidence": confidence, "reference": None}, right)
    if not confidence or confidence not in rows.scores:
        return rows
    score = rows.scores[confidence]
    return replace(
        rows,
        layers={layer: "cost" if is_cost(confidence) else None},
        confidence=-score if is_cost(confidence) else score,
        scores=rows.scores if len(scores) > 1 else {},
    )


def _label(table: Columns, column: str, row: int) -> Judgment | None:
    with at_place(f'{table.place(row)}, column "{column}"'):
        return parse_label(cell) if (cell := table.cells[column][row]) else None


def _scores(
    table: Columns, series: NumberedColumns, confidence: str | None
) -> dict[str, dict[int, list[float]]]:
    """Costs are negated, so that higher is better."""
    scores = {}
    for name in (
        name
        for name in series
        if name not in REFERENCE_NAMES and (name == confidence or may_be_score((name,)))
    ):
        try:
            sign = -1 if is_cost(name) else 1
            scores[name] = {n: (sign * table.numbers(x)).tolist() for n, x in series[name].items()}
        except AafError:
            if name == confidence or is_named_as_score(name):
                raise
            _log.warning('The numbered columns "%s" were not used: they are no scores.', name)
    return scores


def _ids(table: Columns, column: str | None) -> Sequence[str]:
    if not column:
        return [str(number) for number in range(1, table.count + 1)]
    rows: dict[str, int] = {}
    for row, text_id in enumerate(table.cells[column]):
        if not text_id:
            raise AafError(f'"{column}" is empty', place=table.place(row))
        if rows.setdefault(text_id, row) != row:
            cause = f'the id "{text_id}" was given in {table.place(rows[text_id])} already'
            raise AafError(cause, place=table.place(row))
    return table.cells[column]


def _say_choices(matched: dict[str, str | None], references: Sequence[str]) -> None:
    taken = [f'"{column}" as {name}' for name, column in matched.items() if column]
    taken += [f'"{column}" as a reference' for column in references]
    _log.warning("Read the columns %s; --column FIELD=COLUMN changes that.", ", ".join(taken))


def _choices(path: Path, options: ReadOptions) -> ColumnChoices:
    columns = first_columns(path, _KNOWN, options.sheet)
    series = numbered_columns(columns)
    numbered = {column for own in series.values() for column in own.values()}
    return ColumnChoices([*(n for n in columns if n not in numbered), *series], _proposed(columns))


FORMAT = Format(
    "wide", "a table with hyp1, score1, hyp2, …", _recognise, _read, _choices, can_be_cut=True
)
