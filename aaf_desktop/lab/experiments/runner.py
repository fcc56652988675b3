"""Running an experiment: for each dataset, each fold and each task, train, predict and measure."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from statistics import fmean
from typing import Any

from aaf_desktop.basics.errors import AafError
from aaf_desktop.basics.progress import Progress, quiet, step
from aaf_desktop.lab.experiments.design import Experiment, ExperimentTask, ReportedMetric
from aaf_desktop.lab.experiments.metrics import LabelMetric, Relevance
from aaf_desktop.lab.experiments.preparation import PreparedDataset, blamed, prepare
from aaf_desktop.lab.experiments.results import FoldResult
from aaf_desktop.lab.experiments.splits import Fold
from aaf_desktop.lab.experiments.techniques import Predict, TrainingMaterial

_BATCH = 200  # texts between two reports of progress


def run_experiment(experiment: Experiment, progress: Progress = quiet) -> list[FoldResult]:
    """Every dataset is read and checked before the first task runs."""
    prepared = [prepare(d, experiment.tasks_of(d), progress) for d in experiment.datasets]
    count = sum(len(data.folds) * len(data.tasks) for data in prepared)
    results: list[FoldResult] = []
    done = 0
    for data in prepared:
        runner = _Runner(data)
        for number, fold in enumerate(data.folds):
            for task in data.tasks:
                title = f"{data.name}, fold {number + 1} of {len(data.folds)}, task {task.id}"
                report = step(progress, title, done, count)
                report(title)
                with blamed(task.blame, f"{title}: "):
                    runner.predict(task, fold, report)
                    results += runner.evaluate(task, fold, number, report)
                done += 1
    return results


class _Runner:
    """The tasks of one dataset. What does not learn is made once, and sees each text once."""

    def __init__(self, data: PreparedDataset) -> None:
        self._data = data
        self._relevance = Relevance(data.articles)
        self._made: dict[int, tuple[Predict, dict[str, Any]]] = {}
        self._outputs: dict[str, dict[int, Any]] = {}

    def _column(self, name: str, positions: Sequence[int]) -> list[Any]:
        if name in self._outputs:
            return [self._outputs[name][n] for n in positions]
        return [self._data.entries[n].value(name) for n in positions]

    def _labelled(self, name: str, positions: Sequence[int]) -> list[int]:
        """An entry without a label can neither teach nor be judged."""
        labels = self._column(name, positions)
        return [n for n, label in zip(positions, labels, strict=True) if label]

    def predict(self, task: ExperimentTask, fold: Fold, progress: Progress) -> None:
        if task.technique.learns or task.id not in self._made:
            train = self._labelled(task.label.name, fold["train"]) if task.technique.learns else []
            texts, labels = (self._column(field.name, train) for field in (task.text, task.label))
            material = TrainingMaterial(texts, labels, self._data.articles, progress)
            self._made[task.id] = task.technique.make(material, **task.parameters), {}
        predict, known = self._made[task.id]
        positions = [n for split in task.predicts for n in fold[split]]
        texts = self._column(task.text.name, positions)
        new = [text for text in dict.fromkeys(texts) if text not in known]
        for start in range(0, len(new), _BATCH):
            progress(f"Predicting on {self._data.name}", start, len(new))
            batch = new[start : start + _BATCH]
            if len(outputs := list(predict(batch))) != len(batch):
                raise AafError("the technique must give one output for each text")
            known.update(zip(batch, outputs, strict=True))
        column = {n: known[text] for n, text in zip(positions, texts, strict=True)}
        self._outputs.update(dict.fromkeys(task.outputs, column))

    def evaluate(
        self, task: ExperimentTask, fold: Fold, number: int, progress: Progress
    ) -> Iterator[FoldResult]:
        for split in task.evaluates:
            for measure in task.measures:
                value = self._measured(measure, fold[split], progress)
                yield FoldResult(
                    task.id,
                    self._data.name,
                    number,
                    measure.name,
                    value,
                    split,
                    task.technique_name,
                )

    def _measured(
        self, measure: ReportedMetric, positions: Sequence[int], progress: Progress
    ) -> float:
        metric = measure.metric
        if isinstance(metric, LabelMetric):
            judged = self._labelled(measure.gold.name, positions)
            gold, given = (self._column(f.name, judged) for f in (measure.gold, measure.predicted))
            return metric.measure(gold, given, measure.average) if judged else math.nan
        values = []
        rankings = self._column(measure.predicted.name, positions)
        for done, (n, ranking) in enumerate(zip(positions, rankings, strict=True)):
            if done % _BATCH == 0:
                progress(f"Measuring {measure.name}", len(positions), len(positions))
            right = metric.relevant(self._data.entries[n], ranking[: measure.k], self._relevance)
            if right is not None:
                values.append(metric.measure(ranking[: measure.k], right) if right else 0.0)
        return fmean(values) if values else math.nan
