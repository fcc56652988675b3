"""HumanEval's `*_results.jsonl`: a line per completion, which has passed or not."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from aaf_desktop.basics.errors import at_place
from aaf_desktop.files.json_items import first_record
from aaf_desktop.files.tables.table_files import cell_text
from aaf_desktop.sources.nested_json.key_names import is_named_as_score, is_number
from aaf_desktop.sources.nested_json.records import listed_records, selected
from aaf_desktop.sources.sample_logs import (
    Logged,
    Sample,
    label_of,
    log_format,
    usual_words,
    with_score,
)
from aaf_desktop.sources.source_format import ReadOptions


def _recognise(path: Path, start: str) -> bool:
    return {"task_id", "completion", "passed"} <= first_record(start).keys()


def _records(path: Path, options: ReadOptions) -> Iterator[Logged]:
    """The evaluation keeps whatever else the lines had, such as a score."""
    for place, line in selected(listed_records(path), options):
        with at_place(place):
            sample = Sample(
                value=cell_text(line.get("completion")),
                label=label_of(line.get("passed")),
                description=cell_text(line.get("result")),
            )
        for key, value in line.items():
            if is_number(value) and is_named_as_score(key):
                sample = with_score(sample, key, value)
        yield Logged(place, line, cell_text(line.get("task_id")), [sample], usual_words(line))


FORMAT = log_format("humaneval", "HumanEval's results", _recognise, _records, layer="completion")
