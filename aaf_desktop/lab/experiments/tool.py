"""Experiments as Lab tools: from a few choices, or from the two YAML files."""

from __future__ import annotations

import logging
import math
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from aaf_desktop.agents.stop_words import LANGUAGES
from aaf_desktop.files.places import RESOURCES
from aaf_desktop.lab.experiments.choices import SAMPLE_DATASETS, TASKS, chosen_experiment
from aaf_desktop.lab.experiments.datasets_file import MOST_FOLDS
from aaf_desktop.lab.experiments.design import Experiment
from aaf_desktop.lab.experiments.pipeline_file import read_experiment
from aaf_desktop.lab.experiments.plot import plot_means
from aaf_desktop.lab.experiments.results import (
    compared,
    means_of,
    means_table,
    read_results,
    results_table,
)
from aaf_desktop.lab.experiments.runner import run_experiment
from aaf_desktop.lab.experiments.splits import SplitKind, Splitter
from aaf_desktop.lab.tool import Tool, ToolInput, ToolResult
from aaf_desktop.model.errors import AafError
from aaf_desktop.model.progress import Progress, quiet

_SAMPLE_FILES = {name: RESOURCES / "qa" / f"{name}.yaml" for name in ("datasets", "pipeline")}
_SPLITS: dict[str, SplitKind] = {
    "Shuffle-split": "shuffle-split",
    "K-fold": "k-fold",
    "The dataset's own": "fixed-split",
}
_USUAL_TASKS = ("Classify by rules", "Classify with LinearSVC", "Retrieve with BM25")

_log = logging.getLogger(__name__)


def from_files(
    *,
    datasets: Path | None = None,
    pipeline: Path | None = None,
    data: Path | None = None,
    compare: Path | None = None,
    progress: Progress = quiet,
) -> ToolResult:
    """A file that is left out is the sample's."""
    files = datasets or _SAMPLE_FILES["datasets"], pipeline or _SAMPLE_FILES["pipeline"]
    return _outcome(read_experiment(*files, data), compare, progress)


def from_choices(
    *,
    samples: Sequence[str] | None = None,
    files: Sequence[Path] | None = None,
    folder: Path | None = None,
    tasks: Sequence[str] | None = None,
    language: str = "English",
    split: str = "Shuffle-split",
    folds: int = 5,
    compare: Path | None = None,
    progress: Progress = quiet,
) -> ToolResult:
    if not 2 <= folds <= MOST_FOLDS:
        raise AafError(f"the number of folds must lie between 2 and {MOST_FOLDS:,}")
    paths = [*(files or ()), *([folder] if folder else ())]
    splitter = Splitter(_SPLITS[split], folds)
    experiment = chosen_experiment(samples or (), paths, tasks or (), splitter, language.lower())
    return _outcome(experiment, compare, progress)


def _outcome(experiment: Experiment, compare: Path | None, progress: Progress) -> ToolResult:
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


_COMPARE = ToolInput(
    "compare", "Compare with", "file", "The evaluation.csv of an earlier, exported result."
)

TOOLS = (
    Tool(
        "experiment",
        "Experiment",
        "Classify questions and retrieve passages on datasets of your choice, cross-validated.",
        [
            ToolInput("samples", "Sample datasets", "choices", choices=tuple(SAMPLE_DATASETS)),
            ToolInput("files", "Dataset files", "files", "Tables of questions, or SQuAD files."),
            ToolInput(
                "folder", "Dataset folder", "folder", "UIUC, QA-CHAVE, WikiPassageQA, ANTIQUE."
            ),
            ToolInput(
                "tasks",
                "Tasks",
                "choices",
                "Each runs on the datasets that it fits.",
                required=True,
                choices=tuple(TASKS),
            ),
            ToolInput(
                "language",
                "Language",
                "choice",
                "For stop words and rules.",
                "English",
                choices=[language.title() for language in LANGUAGES],
            ),
            ToolInput("split", "Split", "choice", default="Shuffle-split", choices=tuple(_SPLITS)),
            ToolInput("folds", "Folds", "integer", default=5),
            _COMPARE,
        ],
        from_choices,
        {"samples": list(SAMPLE_DATASETS), "tasks": list(_USUAL_TASKS)},
    ),
    Tool(
        "experiment-files",
        "Experiment from files",
        "Run the question-answering experiment that two YAML files describe.",
        [
            ToolInput(
                "datasets",
                "Datasets file",
                "file",
                "The datasets, and how to split them.",
                required=True,
            ),
            ToolInput(
                "pipeline",
                "Pipeline file",
                "file",
                "The tasks, and how to measure them.",
                required=True,
            ),
            ToolInput("data", "Data folder", "folder", 'What "datasets/" in a path stands for.'),
            _COMPARE,
        ],
        from_files,
        _SAMPLE_FILES,
    ),
)
