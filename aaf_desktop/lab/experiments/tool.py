"""Experiments as Lab tools: from a few choices, or from the two YAML files."""

from __future__ import annotations

import logging
import math
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Annotated

from aaf_desktop.agents.stop_words import LANGUAGES
from aaf_desktop.basics.errors import AafError
from aaf_desktop.basics.progress import Progress, quiet
from aaf_desktop.files.outputs import FOLDER, PLOT, Output, marked_kind, table_kind
from aaf_desktop.files.places import RESOURCES
from aaf_desktop.lab.experiments.choices import SAMPLE_DATASETS, TASKS, chosen_experiment
from aaf_desktop.lab.experiments.datasets_file import MOST_FOLDS
from aaf_desktop.lab.experiments.design import Experiment
from aaf_desktop.lab.experiments.pipeline_file import read_experiment
from aaf_desktop.lab.experiments.plot import plot_means
from aaf_desktop.lab.experiments.results import (
    MEANS_COLUMNS,
    REPORT,
    FoldResult,
    compared,
    means_of,
    means_table,
    read_results,
    results_table,
)
from aaf_desktop.lab.experiments.runner import run_experiment
from aaf_desktop.lab.experiments.splits import SplitKind, Splitter
from aaf_desktop.lab.inputs import Described, inputs_of
from aaf_desktop.lab.tool import Tool, ToolResult

_SAMPLE_FILES = {name: RESOURCES / "qa" / f"{name}.yaml" for name in ("datasets", "pipeline")}
_SPLITS: dict[str, SplitKind] = {
    "Shuffle-split": "shuffle-split",
    "K-fold": "k-fold",
    "The dataset's own": "fixed-split",
}
_USUAL_TASKS = ("Classify by rules", "Classify with LinearSVC", "Retrieve with BM25")

_log = logging.getLogger(__name__)


_COMPARE = Described("Compare with", "An earlier result: its evaluation.csv, or its folder.")
_DATASETS = Described(
    "Datasets file", "YAML: the datasets, and how to split them.", hint="the sample"
)
_PIPELINE = Described(
    "Pipeline file", "YAML: the tasks, and how to measure them.", hint="the sample"
)
_DATA = Described("Data folder", 'What "datasets/" in a path stands for.', is_folder=True)
_SAMPLES = Described("Sample datasets", choices=tuple(SAMPLE_DATASETS))
_FILES = Described("Dataset files", "Tables of questions, or SQuAD files.")
_FOLDER = Described("Dataset folder", "UIUC, QA-CHAVE, WikiPassageQA, ANTIQUE.", is_folder=True)
_TASKS = Described("Tasks", "Each runs on the datasets that it fits.", choices=tuple(TASKS))
_LANGUAGE = Described(
    "Language", "For stop words and rules.", choices=[name.title() for name in LANGUAGES]
)


def from_files(
    *,
    datasets: Annotated[Path | None, _DATASETS] = None,
    pipeline: Annotated[Path | None, _PIPELINE] = None,
    data: Annotated[Path | None, _DATA] = None,
    compare: Annotated[Path | None, _COMPARE] = None,
    progress: Progress = quiet,
) -> ToolResult:
    files = datasets or _SAMPLE_FILES["datasets"], pipeline or _SAMPLE_FILES["pipeline"]
    return _result(read_experiment(*files, data), compare, progress)


def from_choices(
    *,
    samples: Annotated[Sequence[str], _SAMPLES] = (),
    files: Annotated[Sequence[Path], _FILES] = (),
    folder: Annotated[Path | None, _FOLDER] = None,
    tasks: Annotated[Sequence[str], _TASKS],
    language: Annotated[str, _LANGUAGE] = "English",
    split: Annotated[str, Described("Split", choices=tuple(_SPLITS))] = "Shuffle-split",
    folds: Annotated[int, Described("Folds")] = 5,
    compare: Annotated[Path | None, _COMPARE] = None,
    progress: Progress = quiet,
) -> ToolResult:
    if not 2 <= folds <= MOST_FOLDS:
        raise AafError(f"the number of folds must lie between 2 and {MOST_FOLDS:,}")
    paths = [*files, folder] if folder else [*files]
    splitter = Splitter(_SPLITS[split], folds)
    experiment = chosen_experiment(samples, paths, tasks, splitter, language.lower())
    return _result(experiment, compare, progress)


def _result(experiment: Experiment, compare: Path | None, progress: Progress) -> ToolResult:
    earlier = means_of(read_results(compare)) if compare else []
    results = run_experiment(experiment, progress)
    if not results:
        raise AafError("the datasets give nothing to measure the results against")
    means = compared(means_of(results), earlier)
    if compare and all(math.isnan(mean.earlier) for mean in means):
        _log.warning(f"{compare} has no result for the same dataset, split and metric.")
    return ToolResult(
        [means_table(means, with_earlier=bool(compare)), results_table(results)],
        {"means": means, "results": [result._asdict() for result in results]},
        partial(plot_means, means),
    )


def exported_files(folder: Path) -> list[Output]:
    """What exporting an experiment's result writes."""
    return [
        (folder, FOLDER),
        (folder / f"{REPORT}.csv", table_kind("an experiment's results", FoldResult._fields[:5])),
        (folder / "means.csv", table_kind("an experiment's means", MEANS_COLUMNS)),
        (folder / "outcome.json", marked_kind("an experiment's outcome", rb'\A\{\s*"means":')),
        (folder / "plot.png", PLOT),
        (folder / "plot.svg", PLOT),
    ]


FROM_CHOICES = Tool(
    "experiment",
    "Experiment",
    "Classify questions and retrieve passages on datasets of your choice, cross-validated.",
    inputs_of(from_choices),
    from_choices,
    {"samples": list(SAMPLE_DATASETS), "tasks": list(_USUAL_TASKS)},
)
FROM_FILES = Tool(
    "experiment-files",
    "Experiment from files",
    "Run the question-answering experiment that two YAML files describe.",
    inputs_of(from_files),
    from_files,
    _SAMPLE_FILES,
)
