"""Reading pipeline.yaml, and with it the whole experiment."""

from __future__ import annotations

import logging
from collections.abc import Iterator, Sequence
from dataclasses import replace
from inspect import Parameter
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

from aaf_desktop.agents.qa.entries import SPLITS
from aaf_desktop.agents.stop_words import LANGUAGES
from aaf_desktop.basics.errors import AafError
from aaf_desktop.basics.words import keyword
from aaf_desktop.files.yaml_files import Setting
from aaf_desktop.lab.experiments.datasets_file import DatasetsFile
from aaf_desktop.lab.experiments.design import (
    EntryField,
    Experiment,
    ExperimentTask,
    ReportedMetric,
)
from aaf_desktop.lab.experiments.metrics import (
    METRICS,
    RANKING,
    VALUES,
    AverageKind,
    LabelMetric,
    RankingMetric,
)
from aaf_desktop.lab.experiments.settings import (
    NamedSettings,
    documents,
    existing_path,
    field_named,
    flag,
    given,
    number,
    registered,
)
from aaf_desktop.lab.experiments.techniques import ALIASES, TECHNIQUES, Technique

_REQUIRED = ("id", "technique", "used_datasets")
_OPTIONAL = ("name", "ignore", "parameters", "predicts", "evaluation", "generated_result")
_EVALUATION = ("should_evaluate", "type", "set_usage", "fields", "metrics")

_log = logging.getLogger(__name__)


def read_experiment(datasets: Path, pipeline: Path, data: Path | None = None) -> Experiment:
    """`data` is the folder that a leading "datasets/" in a path stands for."""
    if data and not data.is_dir():
        raise AafError("there is no such folder", file=data, remedy="Check the path.")
    declared = DatasetsFile(datasets, data)
    tasks: list[ExperimentTask] = []
    for document in documents(pipeline, "task"):
        fields = document.fields(optional=_REQUIRED + _OPTIONAL)
        if flag(fields, "ignore"):
            continue
        document.fields(_REQUIRED, _OPTIONAL)
        task = _task(fields, data)
        if any(task.id == earlier.id for earlier in tasks):
            raise fields["id"].error(f"two tasks have the id {task.id}")
        uses = [_on_dataset(task, use, declared) for use in fields["used_datasets"].items()]
        if not uses or len({use.dataset for use in uses}) < len(uses):
            raise fields["used_datasets"].error("a task must name its datasets, each once")
        tasks += uses
    if not any(task.evaluates for task in tasks):
        remedy = 'Give one an "evaluation" with "should_evaluate: true".'
        raise AafError("no task is evaluated", file=pipeline, remedy=remedy)
    return Experiment(list(declared.used.values()), tasks)


def _task(fields: NamedSettings, data: Path | None) -> ExperimentTask:
    """The task before it is given a dataset."""
    task_id, filled = number(fields["id"], int, -(2**31), 2**31), given(fields)
    names = TECHNIQUES | {alias: TECHNIQUES[name] for alias, name in ALIASES.items()}
    name, technique = registered(fields["technique"], names, "techniques", Technique, "technique")
    if "name" in filled:
        kinds = dict.fromkeys(t.task for t in (*TECHNIQUES.values(), technique))
        if (kind := fields["name"].choice(kinds, "kind of task")) != technique.task:
            cause = f'"{name}" is not a technique for "{kind}"'
            raise fields["name"].error(cause, f'Did you mean "{technique.task}"?')
    outputs = [f"result_task_{task_id}"]
    if "generated_result" in filled:
        outputs.append(keyword(fields["generated_result"].to(str)))
    settings = (
        filled["parameters"].fields((), technique.parameters) if "parameters" in filled else {}
    )
    task = ExperimentTask(
        task_id,
        "",
        ALIASES.get(name, name),
        technique,
        outputs,
        {key: _parameter(s, technique.parameters[key], data) for key, s in given(settings).items()},
        text=EntryField("question", fields["technique"].error),
        label=EntryField("answer_type", fields["technique"].error),
        predicts=_splits(fields.get("predicts"), "predict"),
        blame=fields["technique"].error,
    )
    return _evaluated(task, fields["evaluation"]) if "evaluation" in fields else task


def _splits(setting: Setting | None, verb: str) -> list[str]:
    """The sets that are switched on; the test set if there is no such block."""
    if setting is None or setting.is_null:
        return ["test"]
    fields = setting.fields(optional=[f"{verb}_{split}" for split in SPLITS])
    return [split for split in SPLITS if flag(fields, f"{verb}_{split}")]


def _parameter(setting: Setting, parameter: Parameter, data: Path | None) -> Any:
    """The value, checked against what the technique's signature says of it."""
    kind = parameter.annotation
    if get_origin(kind) is Literal:
        return setting.choice(get_args(kind), parameter.name)
    if parameter.name == "stopwords" and setting.to(str).isalpha():
        return setting.choice([*LANGUAGES, "none"], "stop-word list")
    if Path in (kind, *get_args(kind)):
        return existing_path(setting, data)
    if (
        kind in (int, float)
        and isinstance(parameter.default, int | float)
        and parameter.default > 0
    ):
        return number(setting, kind, 0)
    return setting.value() if kind is parameter.empty else setting.to(kind)


def _evaluated(task: ExperimentTask, evaluation: Setting) -> ExperimentTask:
    fields = given(evaluation.fields(optional=_EVALUATION))
    if not flag(fields, "should_evaluate"):
        return task
    kind = RANKING if task.technique.retrieves else VALUES
    if "type" in fields:
        kind = fields["type"].choice(METRICS, "type of evaluation")
    splits = _splits(fields.get("set_usage"), "evaluate")
    if not splits:
        raise fields["set_usage"].error("no set is evaluated", "Set evaluate_test to true.")
    written = fields["fields"].pairs() if "fields" in fields else []
    pairs = [(field_named(gold), field_named(predicted)) for gold, predicted in written]
    pairs = pairs or [(task.label, EntryField(task.outputs[0], evaluation.error))]
    measures = [
        measure._replace(
            name=f"{gold.name}:{measure.name}" if len(pairs) > 1 else measure.name, gold=gold
        )
        for gold, predicted in pairs
        for measure in _measures(kind, fields.get("metrics"), predicted)
    ]
    own = [gold for gold, predicted in pairs if predicted.name in task.outputs]
    label = own[0] if len(own) == 1 else task.label
    return replace(task, evaluates=splits, measures=measures, label=label)


def _measures(
    kind: str, metrics: Setting | None, predicted: EntryField
) -> Sequence[ReportedMetric]:
    """Those named, in the report's order, or else all that the dataset allows."""
    known, pairs = METRICS[kind], metrics.pairs() if metrics else []
    foreign = METRICS[VALUES].keys() - known.keys()
    if metrics and any(keyword(key.to(str)) in foreign for key, _ in pairs):
        _log.warning(metrics.error(f"these metrics are for {VALUES}, and are passed over"))
        pairs = []
    if not pairs:
        return [
            ReportedMetric(name, metric, predicted, optional=True) for name, metric in known.items()
        ]
    found: list[tuple[int, ReportedMetric]] = []
    wanted = LabelMetric if kind == VALUES else RankingMetric
    for key, options in pairs:
        name, metric = registered(key, known, "metrics", wanted, "metric")
        position = [*known, name].index(name)
        found += [
            (position, m) for m in _with_options(ReportedMetric(name, metric, predicted), options)
        ]
    ordered = sorted(found, key=lambda pair: pair[0])
    return list({measure.name: measure for _, measure in ordered}.values())


def _with_options(measure: ReportedMetric, options: Setting) -> Iterator[ReportedMetric]:
    key = "average" if isinstance(measure.metric, LabelMetric) else "k"
    ignored = not options.is_mapping and (measure.name == "accuracy" or options.value() == [None])
    setting = None if ignored else given(options.fields(optional=[key])).get(key)
    if setting is None:
        yield measure
    elif key == "average":
        yield measure._replace(average=setting.choice(get_args(AverageKind), "average"))
    else:
        for item in setting.items() if isinstance(setting.value(), list) else [setting]:
            k = number(item, int, 0)
            predicted = measure.predicted._replace(blame=item.error)
            yield measure._replace(name=f"{measure.name}@{k}", k=k, predicted=predicted)


def _on_dataset(task: ExperimentTask, use: Setting, declared: DatasetsFile) -> ExperimentTask:
    """A dataset is named alone, under `used_dataset`, or as the original's manual has it."""
    if not use.is_mapping:
        return replace(task, dataset=declared.use(use))
    keys = ["name", "input_fields", "evaluation"]
    fields = given(use.fields(optional=["used_dataset", "dataset", *keys]))
    if inner := fields.get("used_dataset") or fields.get("dataset"):
        fields |= given(inner.fields(optional=keys)) if inner.is_mapping else {"name": inner}
    if "name" not in fields:
        raise use.error('the key "name" is missing')
    task = replace(task, dataset=declared.use(fields["name"]))
    if "input_fields" in fields:
        inputs = given(fields["input_fields"].fields(optional=["question", "query", "label"]))
        if text := inputs.get("question") or inputs.get("query"):
            task = replace(task, text=field_named(text))
        if label := inputs.get("label"):
            task = replace(task, label=field_named(label))
    if "evaluation" in fields:
        evaluation = fields["evaluation"].fields(["should_evaluate"])
        if not flag(evaluation, "should_evaluate"):
            task = replace(task, evaluates=(), measures=())
    return task
