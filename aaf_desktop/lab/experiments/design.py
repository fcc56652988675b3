"""An experiment as data: its datasets, and the tasks that run on each."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from aaf_desktop.basics.errors import AafError
from aaf_desktop.lab.experiments.metrics import LabelMetric, RankingMetric
from aaf_desktop.lab.experiments.readers import DatasetReader
from aaf_desktop.lab.experiments.splits import Splitter
from aaf_desktop.lab.experiments.techniques import Technique

MakeError = Callable[[str, str | None], AafError]
"""Makes an error from a cause and a remedy, at the line that a setting came from."""


def unplaced(cause: str, remedy: str | None) -> AafError:
    return AafError(cause, remedy=remedy)


class EntryField(NamedTuple):
    """The name of an entry's field, or of an earlier task's output."""

    name: str
    blame: MakeError = unplaced


_QUESTION, _ANSWER_TYPE = EntryField("question"), EntryField("answer_type")


@dataclass(frozen=True)
class ExperimentDataset:
    """An entry is dropped where a field in `drop` has one of the values listed for it."""

    name: str
    reader: DatasetReader
    path: Path
    splitter: Splitter = field(default_factory=Splitter)
    drop: Mapping[EntryField, Sequence[str]] = field(default_factory=dict)
    blame: MakeError = unplaced


class ReportedMetric(NamedTuple):
    """One row of the report per fold: a metric, and what it compares.

    An `optional` measure is left out where the dataset lacks what it needs.
    """

    name: str
    metric: LabelMetric | RankingMetric
    predicted: EntryField
    gold: EntryField = _ANSWER_TYPE
    average: str = "micro"
    k: int | None = None
    optional: bool = False


@dataclass(frozen=True)
class ExperimentTask:
    """One technique on one dataset. `outputs` are the names under which later tasks find it."""

    id: int
    dataset: str
    technique_name: str
    technique: Technique
    outputs: Sequence[str]
    parameters: Mapping[str, Any] = field(default_factory=dict)
    text: EntryField = _QUESTION
    label: EntryField = _ANSWER_TYPE
    predicts: Sequence[str] = ("test",)
    evaluates: Sequence[str] = ()
    measures: Sequence[ReportedMetric] = ()
    blame: MakeError = unplaced


@dataclass(frozen=True)
class Experiment:
    datasets: Sequence[ExperimentDataset]
    tasks: Sequence[ExperimentTask]

    def tasks_of(self, dataset: ExperimentDataset) -> list[ExperimentTask]:
        return sorted((t for t in self.tasks if t.dataset == dataset.name), key=lambda t: t.id)
