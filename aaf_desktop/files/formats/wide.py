"""Wide tables: a row per text, with the columns `hyp1`, `score1`, `hyp2`, `score2` and so on."""

from __future__ import annotations

import logging
import math
import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from aaf_desktop.files.columns import Columns, read_columns
from aaf_desktop.files.formats.fields import OTHER_NAMES, REFERENCE_NAMES, is_cost
from aaf_desktop.files.formats.json_keys import LISTS, VALUES, is_named_as_score
from aaf_desktop.files.formats.record import ColumnChoices, Format, ReadOptions
from aaf_desktop.files.table_headers import first_columns
from aaf_desktop.model.errors import AafError, suggest
from aaf_desktop.model.progress import Progress
from aaf_desktop.model.references import References
from aaf_desktop.model.rows import HypothesisRows, RowCollector
from aaf_desktop.model.words import counted, keyword, listed

NumberedColumns = dict[str, dict[int, str]]
"""For each name without its number, the columns by their numbers."""

_IDS = ("text_id", *OTHER_NAMES["text_id"], "id", "key")
_WORDS = ("text", *OTHER_NAMES["text"], "source", "prompt")
_VALUES = (*VALUES, *LISTS, "pred", "top", "best", "asr", "guess")
_KNOWN = (*_IDS, *_WORDS, *(f"{name}{mark}1" for name in _VALUES for mark in ("", "_")))
_FIELDS = ("text_id", "text", "value", "confidence")
_SUMS = ("total", "sum", "average", "mean")
_NUMBERED = re.compile(r"(\D*?)[_.]?(\d{1,4})[_.]?(\D*)")
_log = logging.getLogger(__name__)


def _series(columns: Iterable[str]) -> NumberedColumns:
    """`hyp_2` belongs to "hyp", and `hyp2_score` to "hyp_score"."""
    found: NumberedColumns = {}
    for column in columns:
        if (parts := _NUMBERED.fullmatch(column)) and (parts[1] or parts[3]):
            found.setdefault(f"{parts[1]}_{parts[3]}".strip("_"), {})[int(parts[2])] = column
    return {name: dict(sorted(own.items())) for name, own in found.items() if len(own) > 1}


def _value_candidates(series: NumberedColumns) -> list[str]:
    worded = [
        name for name in series if name not in REFERENCE_NAMES and not is_named_as_score(name)
    ]
    return [name for name in _VALUES if name in worded][:1] or worded


def _recognise(path: Path, start: str) -> bool:
    names = first_columns(path, _KNOWN)
    series = _series(names)
    candidates = _value_candidates(series)
    if "value" in names or not candidates:
        return False
    if candidates[0] in _VALUES:
        return True
    return any(map(is_named_as_score, series)) and set(names).isdisjoint(OTHER_NAMES["value"])


def _proposed(columns: Collection[str]) -> dict[str, str]:
    series = _series(columns)
    candidates = _value_candidates(series)
    return {
        "text_id": next((name for name in _IDS if name in columns), ""),
        "text": next((name for name in _WORDS if name in columns), ""),
        "value": candidates[0] if len(candidates) == 1 else "",
        "confidence": next(filter(is_named_as_score, reversed(series)), ""),
    }


def _matched(table: Columns, series: NumberedColumns, options: ReadOptions) -> dict[str, str]:
    matched = _proposed(table.cells)
    for name, column in options.columns.items():
        if keyword(name) not in _FIELDS:
            raise AafError(f'a wide table has no field "{name}"', remedy=suggest(name, _FIELDS))
        valid = series if keyword(name) in ("value", "confidence") else table.cells
        if column and keyword(column) not in valid:
            raise AafError(f'there is no column "{column}"', remedy=suggest(column, valid))
        matched[keyword(name)] = keyword(column)
    if not matched["value"]:
        numbered = listed([*series]) or "none"
        raise AafError(
            f"it is unclear which columns hold the hypotheses (numbered: {numbered})",
            remedy="Give their name without its number: --column value=NAME.",
        )
    return matched


def _read(path: Path, options: ReadOptions, progress: Progress) -> HypothesisRows:
    table = read_columns(path, _KNOWN, sheet=options.sheet, progress=progress)
    series = _series(table.cells)
    matched = _matched(table, series, options)
    layer, confidence = matched["value"], matched["confidence"]
    scores = _scores(table, {n: own for n, own in series.items() if n != layer}, confidence)
    confidence = confidence if "confidence" in options.columns else confidence or ["", *scores][-1]
    right = [n for n in table.cells if n.rstrip("0123456789_") in REFERENCE_NAMES]
    used = {*matched.values(), *right, *(n for own in series.values() for n in own.values()), ""}
    described = {name: cells for name, cells in table.cells.items() if name not in used}
    ids = _ids(table, matched["text_id"])
    found, references, empty = RowCollector(), {}, []
    for row, text_id in enumerate(ids):
        words = table.cells[matched["text"]][row] if matched["text"] else ""
        found.describe(text_id, words, {name: cells[row] for name, cells in described.items()})
        is_empty = True
        for rank, column in series[layer].items():
            numbers = {name: own[rank][row] for name, own in scores.items() if rank in own}
            value, score = table.cells[column][row], numbers.get(confidence, math.nan)
            # A shorter list leaves both blank, and a spreadsheet's row of sums the value.
            if value or not (math.isnan(score) or keyword(text_id) in _SUMS):
                named = {n: -v if is_cost(n) else v for n, v in numbers.items()}
                found.add(text_id, layer, value, score, scores=named if len(scores) > 1 else None)
                is_empty = False
        if is_empty:
            empty.append(text_id)
        elif values := {table.cells[name][row]: 1.0 for name in right if table.cells[name][row]}:
            references[text_id] = values
    rows = found.finish(
        {layer: "cost" if is_cost(confidence) else None},
        References({layer: references} if references else {}),
    )
    _say_choices(matched | {"confidence": confidence}, right, empty)
    return replace(rows, ids_are_numbered=not matched["text_id"])


def _scores(
    table: Columns, series: NumberedColumns, confidence: str
) -> dict[str, dict[int, list[float]]]:
    scores = {}
    for name in (name for name in series if name not in REFERENCE_NAMES):
        try:
            scores[name] = {n: table.numbers(own).tolist() for n, own in series[name].items()}
        except AafError:
            if name == confidence or is_named_as_score(name):
                raise
            _log.warning('The numbered columns "%s" were not used: they are no scores.', name)
    return scores


def _ids(table: Columns, column: str) -> Sequence[str]:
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


def _say_choices(matched: dict[str, str], references: Sequence[str], empty: Sequence[str]) -> None:
    taken = [f'"{column}" as {name}' for name, column in matched.items() if column]
    taken += [f'"{column}" as a reference' for column in references]
    _log.warning("Read the columns %s; --column FIELD=COLUMN changes that.", ", ".join(taken))
    if empty:
        texts = counted(len(empty), "text has", "texts have")
        _log.warning("%s no hypotheses, and so no run: %s.", texts, listed(empty))


def _choices(path: Path, options: ReadOptions) -> ColumnChoices:
    columns = first_columns(path, _KNOWN, options.sheet)
    series = _series(columns)
    numbered = {column for own in series.values() for column in own.values()}
    return ColumnChoices([*(n for n in columns if n not in numbered), *series], _proposed(columns))


FORMAT = Format(
    "wide", "a table with hyp1, score1, hyp2, …", _recognise, _read, _choices, can_be_cut=True
)
