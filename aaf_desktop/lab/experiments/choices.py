"""An experiment from a few choices, for those who have no YAML files."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path

from aaf_desktop.agents.qa.corpus import SAMPLE_CORPUS
from aaf_desktop.basics.errors import AafError
from aaf_desktop.files.decoding import stem_of, suffix_of
from aaf_desktop.files.places import RESOURCES
from aaf_desktop.files.tables.table_files import TABLE_SUFFIXES, first_lines
from aaf_desktop.lab.experiments.design import (
    EntryField,
    Experiment,
    ExperimentDataset,
    ExperimentTask,
    ReportedMetric,
)
from aaf_desktop.lab.experiments.metrics import METRICS, RANKING, VALUES
from aaf_desktop.lab.experiments.readers import READERS
from aaf_desktop.lab.experiments.splits import Splitter
from aaf_desktop.lab.experiments.techniques import TECHNIQUES

SAMPLE_DATASETS = {
    "Sample questions": RESOURCES / "qa" / "questions.csv",
    "Sample corpus": SAMPLE_CORPUS,
}
TASKS = {
    "Remove stop words first": "StopWords",
    "Classify by rules": "RuleBased",
    "Classify with LinearSVC": "LinearSVC",
    "Classify with a linear-kernel SVM": "LinearSVM",
    "Retrieve with BM25": "BM25",
}

_LOOKED_AT = 1000  # entries, to tell what a dataset can be used for
_MARKS = {"antique": "Antique", "document_passages": "WikiPassageQA", ".label": "UIUC"}
_HEADERS = {"relevantpassages": "WikiPassageQA", "sub_class": "UIUC"}


def recognised_reader(path: Path) -> str:
    """The reader for a file or folder, by the names of its files and their first lines."""
    if not path.exists():
        raise AafError("there is no such file or folder", file=path, remedy="Check the path.")
    files = sorted(f for f in path.glob("[!.]*") if f.is_file()) if path.is_dir() else [path]
    for file in files:
        if reader := next((r for mark, r in _MARKS.items() if mark in file.name.lower()), None):
            return reader
    for file in files:
        if suffix_of(file) in TABLE_SUFFIXES:
            start = first_lines(file).lower()
            return next((reader for mark, reader in _HEADERS.items() if mark in start), "CSV")
    suffixes = set(map(suffix_of, files))
    if ".json" in suffixes or ".xml" in suffixes:
        return "SQUAD" if ".json" in suffixes else "QAChave"
    remedy = "Choose a table with a column of questions, a SQuAD file, or one dataset's folder."
    raise AafError("this is no dataset that can be recognised", file=path, remedy=remedy)


def chosen_experiment(
    samples: Sequence[str],
    paths: Sequence[Path],
    tasks: Sequence[str],
    splitter: Splitter,
    language: str,
) -> Experiment:
    """Each task runs on the datasets that have what it needs: answer types, or articles."""
    techniques = [technique for title, technique in TASKS.items() if title in tasks]
    if not set(techniques) - {"StopWords"}:
        raise AafError("choose a task that classifies or retrieves")
    named = {name: SAMPLE_DATASETS[name] for name in samples}
    for path in paths:
        name = path.name if path.is_dir() else stem_of(path)
        named[str(path) if name in named else name] = path
    if not named:
        raise AafError("choose at least one dataset")
    datasets, planned = [], []
    for name, path in named.items():
        dataset = ExperimentDataset(name, READERS[recognised_reader(path)], path, splitter)
        fitting = _fitting(dataset, techniques)
        if set(fitting) <= {"StopWords", "BM25"} and splitter.kind != "fixed-split":
            dataset = replace(dataset, splitter=Splitter())  # retrieval alone needs no folds
        datasets.append(dataset)
        planned += [_task(name, t, "StopWords" in fitting, language) for t in fitting]
    return Experiment(datasets, planned)


def _fitting(dataset: ExperimentDataset, techniques: Sequence[str]) -> list[str]:
    first = list(islice(dataset.reader.entries(dataset.path), _LOOKED_AT))
    classifies, retrieves = any(e.answer_type for e in first), any(e.relevant for e in first)
    fitting = [
        name
        for name in techniques
        if name == "StopWords" or (retrieves if TECHNIQUES[name].retrieves else classifies)
    ]
    if not set(fitting) - {"StopWords"}:
        raise AafError(
            f'none of the chosen tasks fits "{dataset.name}"',
            remedy="Classifying needs a column answer_type, and retrieving needs articles.",
        )
    return fitting


def _task(dataset: str, name: str, stripped: bool, language: str) -> ExperimentTask:
    """A technique keeps its task id whatever else is chosen, so that results can be compared."""
    task_id, technique = list(TASKS.values()).index(name), TECHNIQUES[name]
    output = EntryField(f"result_task_{task_id}")
    task = ExperimentTask(task_id, dataset, name, technique, [output.name])
    if name == "StopWords":
        return replace(task, parameters={"stopwords": language}, predicts=("train", "test"))
    if name == "RuleBased" and language not in ("english", "portuguese"):
        raise AafError("there are rules only for English and Portuguese")
    metrics = METRICS[RANKING if technique.retrieves else VALUES].items()
    return replace(
        task,
        parameters={"language": language} if name == "RuleBased" else {},
        text=EntryField("result_task_0" if stripped else "question"),
        evaluates=("test",),
        measures=[
            ReportedMetric(n, metric, output, average="macro", optional=True)
            for n, metric in metrics
        ],
    )
