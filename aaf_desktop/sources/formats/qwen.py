"""Qwen's evaluation of mathematics: `code`, with its answers, grades and rewards beside it."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from aaf_desktop.basics.errors import at_place
from aaf_desktop.files.json_items import first_record
from aaf_desktop.files.tables.table_files import cell_text
from aaf_desktop.sources.nested_json.lists import JsonList
from aaf_desktop.sources.nested_json.records import listed_records, selected
from aaf_desktop.sources.sample_logs import (
    Logged,
    Sample,
    label_of,
    log_format,
    references_in,
    short_columns,
    usual_words,
    with_score,
)
from aaf_desktop.sources.source_format import ReadOptions

_SOLUTIONS = JsonList(("code",), (("pred",), ("score",), ("pred_score",), ("finish_reason",)))
_GOLD = ("gt", "gt_cot", "answer", "solution")


def _recognise(path: Path, start: str) -> bool:
    first = first_record(start)
    return isinstance(first.get("code"), list) and ("gt" in first or "pred" in first)


def _sample(solution: Any) -> Sample:
    sample = Sample(
        value=cell_text(solution.get("value")),
        answer=cell_text(solution["pred"]) if "pred" in solution else None,
        label=label_of(solution.get("score")),
        cut_off=solution.get("finish_reason") == "length",
    )
    reward = solution.get("pred_score")
    return sample if reward is None else with_score(sample, "pred_score", reward)


def _records(path: Path, options: ReadOptions) -> Iterator[Logged]:
    for place, record in selected(listed_records(path), options):
        with at_place(place):
            samples = list(map(_sample, _SOLUTIONS.items(record)))
        yield Logged(
            place=place,
            source=record,
            text_id=cell_text(record.get("idx")),
            samples=samples,
            words=usual_words(record),
            references=references_in(cell_text(record.get("gt"))),
            columns=short_columns(record, without=(*_GOLD, "idx", "system")),
        )


FORMAT = log_format(
    "qwen", "Qwen's evaluation of mathematics", _recognise, _records, layer="solution"
)
