"""An experiment's figures: one per fold, their means, and how they differ from earlier ones."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean, stdev
from typing import NamedTuple

from aaf_desktop.basics.errors import AafError
from aaf_desktop.basics.result_table import Cell, Table
from aaf_desktop.basics.words import keyword
from aaf_desktop.files.decoding import reading
from aaf_desktop.files.tables.table_files import read_table

REPORT = "evaluation"
MEANS_COLUMNS = ("Task", "Technique", "Dataset", "Split", "Metric", "Folds", "Mean", "SD")


class FoldResult(NamedTuple):
    """A row of evaluation.csv. The first five columns are the original's."""

    task_id: int
    dataset_name: str
    fold: int
    result_type: str
    value: float
    split: str = "test"
    technique: str = ""


@dataclass(frozen=True)
class FoldMean:
    """A metric over the folds in which it is defined. `deviation` is the sample's."""

    task_id: int
    technique: str
    dataset_name: str
    split: str
    result_type: str
    values: Sequence[float]
    mean: float
    deviation: float
    earlier: float = math.nan


def means_of(results: Iterable[FoldResult]) -> list[FoldMean]:
    """Where a fold occurs twice, as in a file that runs were appended to, the last one holds."""
    groups: dict[tuple[int, str, str, str, str], dict[int, float]] = {}
    for r in results:
        key = (r.task_id, r.technique, r.dataset_name, r.split, r.result_type)
        if r.fold in groups.get(key, {}):
            groups[key] = {}
        groups.setdefault(key, {})[r.fold] = r.value
    means = []
    for key, folds in groups.items():
        values = [value for value in folds.values() if math.isfinite(value)]
        deviation = stdev(values) if len(values) > 1 else math.nan
        means.append(FoldMean(*key, values, fmean(values) if values else math.nan, deviation))
    return means


def results_file(path: Path) -> Path:
    return path / f"{REPORT}.csv" if path.is_dir() else path


def read_results(path: Path) -> list[FoldResult]:
    """An evaluation.csv of ours or of the original's, or the folder that holds one."""
    file = results_file(path)
    results = []
    with reading(file):
        for row in read_table(file, FoldResult._fields[:5], known=FoldResult._fields).rows:
            task, fold, value = row.number("task_id"), row.number("fold"), row.number("value")
            if not (task.is_integer() and fold.is_integer()):
                raise AafError("the task and the fold must be whole numbers", place=row.place)
            if math.isfinite(value) and abs(value) > 1e100:
                raise AafError(f"{value} is no metric's value", place=row.place)
            split, metric = keyword(row["split"]) or "test", row["result_type"]
            name, technique = row["dataset_name"], row["technique"]
            results.append(FoldResult(int(task), name, int(fold), metric, value, split, technique))
        if not results:
            raise AafError("there are no results in it")
    return results


def compared(means: Sequence[FoldMean], earlier: Sequence[FoldMean]) -> list[FoldMean]:
    """Each mean with the earlier one of its dataset, split and metric.

    Among several, that is the one with the same technique, and then with the same task id.
    """

    def counterpart(mean: FoldMean) -> float:
        found = [other for other in earlier if _subject(other) == _subject(mean)]
        found = [other for other in found if other.technique == mean.technique] or found
        found = [other for other in found if other.task_id == mean.task_id] or found
        return found[0].mean if len(found) == 1 else math.nan

    return [replace(mean, earlier=counterpart(mean)) for mean in means]


def _subject(mean: FoldMean) -> tuple[str, ...]:
    return keyword(mean.dataset_name), mean.split, keyword(mean.result_type)


def results_table(results: Sequence[FoldResult]) -> Table:
    return Table(REPORT, "Every fold", FoldResult._fields, results, digits=4)


def means_table(means: Sequence[FoldMean], *, with_earlier: bool) -> Table:
    columns = list(MEANS_COLUMNS)
    rows: list[list[Cell]] = []
    for m in means:
        about: list[Cell] = [m.task_id, m.technique, m.dataset_name, m.split, m.result_type]
        change = [m.earlier, m.mean - m.earlier] if with_earlier else []
        rows.append([*about, len(m.values), m.mean, m.deviation, *change])
    note = "SD is the standard deviation between folds."
    if any(m.result_type.startswith("mean_average_precision") for m in means):
        note += (
            " In retrieval, plain recall and mean_average_precision count an unanswerable question"
            " as found; the gold and containing metrics are the standard definitions."
        )
    if with_earlier:
        columns += ["Earlier", "Change"]
    return Table("means", "Means over the folds", columns, rows, note, digits=4)
