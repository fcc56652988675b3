"""An experiment as data: its datasets, and the tasks that run on each."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from aaf_desktop.lab.experiments.metrics import LabelMetric, RankingMetric
from aaf_desktop.lab.experiments.readers import DatasetReader
from aaf_desktop.lab.experiments.splits import Splitter
from aaf_desktop.lab.experiments.techniques import Technique
from aaf_desktop.model.errors import AafError

Blame = Callable[[str, str | None], AafError]
"""Makes an error from a cause and a remedy, at the line that a setting came from."""


def unplaced(cause: str, remedy: str | None) -> AafError:
    return AafError(cause, remedy=remedy)


class Field(NamedTuple):
    """The name of an entry's field, or of an earlier task's output."""

    name: str
    blame: Blame = unplaced


_QUESTION, _ANSWER_TYPE = Field("question"), Field("answer_type")


@dataclass(frozen=True)
class Dataset:
    """An entry is dropped where a field in `drop` has one of the values listed for it."""

    name: str
    reader: DatasetReader
    path: Path
    splitter: Splitter = field(default_factory=Splitter)
    drop: Mapping[Field, Sequence[str]] = field(default_factory=dict)
    blame: Blame = unplaced


class Measure(NamedTuple):
    """One row of the report per fold: a metric, and what it compares.

    An `optional` measure is left out where the dataset lacks what it needs.
    """

    name: str
    metric: LabelMetric | RankingMetric
    predicted: Field
    gold: Field = _ANSWER_TYPE
    average: str = "micro"
    k: int | None = None
    optional: bool = False


@dataclass(frozen=True)
class Task:
    """One technique on one dataset. `outputs` are the names under which later tasks find it."""

    id: int
    dataset: str
    technique_name: str
    technique: Technique
    outputs: Sequence[str]
    parameters: Mapping[str, Any] = field(default_factory=dict)
    text: Field = _QUESTION
    label: Field = _ANSWER_TYPE
    predicts: Sequence[str] = ("test",)
    evaluates: Sequence[str] = ()
    measures: Sequence[Measure] = ()
    blame: Blame = unplaced


@dataclass(frozen=True)
class Experiment:
    datasets: Sequence[Dataset]
    tasks: Sequence[Task]

    def tasks_of(self, dataset: Dataset) -> list[Task]:
        return sorted((t for t in self.tasks if t.dataset == dataset.name), key=lambda t: t.id)
