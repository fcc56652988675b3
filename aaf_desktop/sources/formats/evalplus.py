"""EvalPlus's `*eval_results.json`. A solution is right if it passes both suites of tests."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from aaf_desktop.files.json_files import read_json
from aaf_desktop.files.json_items import first_record
from aaf_desktop.files.tables.table_files import cell_text
from aaf_desktop.sources.nested_json.key_names import value_at
from aaf_desktop.sources.nested_json.records import selected
from aaf_desktop.sources.sample_logs import Logged, Sample, label_of, log_format, objects_in
from aaf_desktop.sources.source_format import ReadOptions, UnknownFormat


def _recognise(path: Path, start: str) -> bool:
    tasks = first_record(start).get("eval")
    solutions = objects_in(next(iter(tasks.values()), None)) if isinstance(tasks, dict) else []
    return bool(solutions) and "base_status" in solutions[0]


def _sample(solution: Any) -> Sample:
    """With --base-only, the second suite has no status."""
    statuses = {suite: solution.get(f"{suite}_status") for suite in ("base", "plus")}
    passes = statuses["base"] == "pass" and statuses["plus"] in ("pass", None)
    return Sample(
        value=cell_text(solution.get("solution")),
        label=label_of(passes),
        description=", ".join(f"{suite}: {status}" for suite, status in statuses.items() if status),
    )


def _records(path: Path, options: ReadOptions) -> Iterator[Logged]:
    tasks = value_at(read_json(path), ("eval",))
    if not isinstance(tasks, dict):
        raise UnknownFormat('"eval" must map each task to its solutions')
    for task, solutions in tasks.items():
        placed = [(f'id "{task}"', solution) for solution in objects_in(solutions)]
        if not placed:
            yield Logged(f'id "{task}"', {"task_id": task}, task, [])
        for place, solution in selected(placed, options):
            yield Logged(place, solution, task, [_sample(solution)])


FORMAT = log_format("evalplus", "EvalPlus's results", _recognise, _records, layer="solution")
