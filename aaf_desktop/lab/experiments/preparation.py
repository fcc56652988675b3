"""Loading a dataset, and finding what is wrong with its tasks before any of them runs."""

from __future__ import annotations

import logging
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import TypeVar

from aaf_desktop.agents.qa.entries import SPLITS, TEXT_FIELDS, Article, QaEntry
from aaf_desktop.basics.errors import AafError, suggest
from aaf_desktop.basics.progress import Progress
from aaf_desktop.lab.experiments.design import (
    EntryField,
    ExperimentDataset,
    ExperimentTask,
    MakeError,
    ReportedMetric,
)
from aaf_desktop.lab.experiments.metrics import RankingMetric
from aaf_desktop.lab.experiments.splits import Fold

T = TypeVar("T")

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class PreparedDataset:
    """`tasks` are in order, and narrowed to the sets and measures that this dataset has."""

    name: str
    entries: Sequence[QaEntry]
    articles: Sequence[Article]
    folds: Sequence[Fold]
    tasks: Sequence[ExperimentTask] = ()


@contextmanager
def blamed(blame: MakeError, context: str = "") -> Iterator[None]:
    """Report an error at the setting that led to it."""
    try:
        yield
    except AafError as error:
        cause = str(error) if error.file else error.cause
        raise blame(context + cause, None if error.file else error.remedy) from None


def prepare(
    dataset: ExperimentDataset, tasks: Sequence[ExperimentTask], progress: Progress
) -> PreparedDataset:
    title = f"Reading {dataset.name}"
    seen: dict[EntryField, set[str]] = {field: set() for field in dataset.drop}
    dropped = {field: set(map(str.casefold, values)) for field, values in dataset.drop.items()}
    names = dict.fromkeys(TEXT_FIELDS)
    entries, articles = [], []
    with blamed(dataset.blame):
        for entry in _reported(dataset.reader.entries(dataset.path), title, progress):
            names.update(dict.fromkeys(entry.extra))
            for field, values in seen.items():
                values.add(entry.value(field.name))
            if not any(entry.value(field.name).casefold() in dropped[field] for field in seen):
                entries.append(entry)
        if not entries:
            left = " left after the filter" if any(seen.values()) else ""
            raise AafError(f'the dataset "{dataset.name}" has no questions{left}')
        folds = dataset.splitter.split(entries)
        if dataset.reader.articles and any(task.technique.retrieves for task in tasks):
            articles = list(_reported(dataset.reader.articles(dataset.path), title, progress))
    for field, values in seen.items():
        _check_filter(field, dataset.drop[field], values, names)
    prepared = PreparedDataset(dataset.name, entries, articles, folds)
    for task in tasks:
        prepared = replace(prepared, tasks=[*prepared.tasks, _checked(task, prepared, names)])
    return prepared


def _reported(items: Iterable[T], title: str, progress: Progress) -> Iterator[T]:
    progress(title)
    for count, item in enumerate(items, 1):
        if count % 5000 == 0:
            progress(f"{title}: {count:,}")
        yield item


def _check_filter(
    field: EntryField, dropped: Sequence[str], values: Collection[str], names: Collection[str]
) -> None:
    if field.name not in names:
        raise field.blame(f'there is no field "{field.name}"', suggest(field.name, names))
    for value in dropped:
        if value.casefold() not in map(str.casefold, values):
            cause = f'no entry has the {field.name} "{value}", so none is dropped for it'
            _log.warning(field.blame(cause, suggest(value, sorted(values)[:50])))


def _checked(task: ExperimentTask, data: PreparedDataset, names: Collection[str]) -> ExperimentTask:
    present = [split for split in SPLITS if data.folds[0][split]]
    having = f'"{data.name}" has only {" and ".join(present)} entries'
    evaluates = [split for split in task.evaluates if split in present]
    if task.evaluates and not evaluates:
        cause = f"task {task.id} is evaluated on {' and '.join(task.evaluates)}, but {having}"
        raise task.blame(cause, f"Evaluate on {present[-1]}, or split the dataset another way.")
    if task.technique.learns and "train" not in present:
        cause = f"task {task.id} needs a training set, but {having}"
        raise task.blame(cause, "Use cross-validation for this dataset.")
    if task.technique.retrieves and not data.articles:
        cause = f'task {task.id} retrieves articles, but "{data.name}" has none'
        raise task.blame(cause, 'Use a SQuAD file, or a table with a column "context".')
    for output in task.outputs:
        if output in TEXT_FIELDS or any(output in earlier.outputs for earlier in data.tasks):
            raise task.blame(
                f'the result of task {task.id} cannot be named "{output}"', "It is taken."
            )
    predicts = [split for split in task.predicts if split in present]
    task = replace(task, predicts=predicts, evaluates=evaluates)
    before = _ReadableFields(data, names, data.tasks)
    before.require(task.text, [*predicts, "train"] if task.technique.learns else [*predicts])
    if task.technique.learns:
        before.require(task.label, ["train"])
    after = _ReadableFields(data, names, [*data.tasks, task])
    return replace(task, measures=[m for m in task.measures if after.allows(m, evaluates)])


@dataclass(frozen=True)
class _ReadableFields:
    """The fields that can be read once `tasks` have run."""

    data: PreparedDataset
    names: Collection[str]
    tasks: Sequence[ExperimentTask]

    def require(
        self, field: EntryField, splits: Iterable[str], *, ranking: bool = False
    ) -> ExperimentTask | None:
        """Check that the field is filled in these sets, and return the task that fills it."""
        makers = {output: task for task in self.tasks for output in task.outputs}
        maker = makers.get(field.name)
        if maker is None and field.name not in self.names:
            remedy = suggest(field.name, [*self.names, *makers])
            if field.name.startswith("result_task"):
                remedy = f"A result exists only after its task has run on this dataset. {remedy}"
            raise field.blame(f'"{self.data.name}" has no field "{field.name}"', remedy)
        if ranking != bool(maker and maker.technique.retrieves):
            needed = "a ranking" if ranking else "a text or a label"
            raise field.blame(f'{needed} is needed here, and "{field.name}" is not one', None)
        for split in splits:
            if maker and split not in maker.predicts:
                cause = f'"{field.name}" is needed for the {split} set, which does not get it'
                raise field.blame(cause, f"Set predict_{split} to true in task {maker.id}.")
        if not maker and not any(entry.value(field.name) for entry in self.data.entries):
            raise field.blame(f'the entries of "{self.data.name}" have no {field.name}', None)
        return maker

    def allows(self, measure: ReportedMetric, splits: Sequence[str]) -> bool:
        if not isinstance(measure.metric, RankingMetric):
            self.require(measure.predicted, splits)
            self.require(measure.gold, splits)
            return True
        maker = self.require(measure.predicted, splits, ranking=True)
        if maker and measure.k and (top := maker.technique.parameters.get("top")):
            count = maker.parameters.get("top", top.default)
            if measure.k > count:
                cause = f"k is {measure.k}, but task {maker.id} retrieves only {count} articles"
                raise measure.predicted.blame(cause, 'Raise its parameter "top".')
        if any(getattr(entry, measure.metric.needs) for entry in self.data.entries):
            return True
        if not measure.optional:
            lacking = "answer texts" if measure.metric.needs == "answer" else "relevant articles"
            cause = f'"{measure.name}" needs {lacking}, and "{self.data.name}" names none'
            raise measure.predicted.blame(cause, "Choose another metric.")
        return False
