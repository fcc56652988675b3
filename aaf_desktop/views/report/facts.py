"""What a reader needs in order to trust and repeat an evaluation."""

from __future__ import annotations

import platform
from collections.abc import Iterable, Mapping

import numpy as np

from aaf_desktop.basics.result_table import Table
from aaf_desktop.basics.version import __version__
from aaf_desktop.basics.words import counted, listed, natural_key
from aaf_desktop.files.json_files import json_bytes
from aaf_desktop.measuring.evaluation.pipelines import Evaluation
from aaf_desktop.metrics.criterion import MAPPINGS
from aaf_desktop.views.report.score_tables import averaging_rule

MODEL_LABELLED = (
    "This gold includes model-labelled judgments, which a language model made. "
    "Those show how the evaluation works, and are no evidence."
)
_UNKNOWN = "not recorded"


def _listed(values: Iterable[object]) -> str:
    names = {_UNKNOWN if value is None else str(value) for value in values}
    return ", ".join(sorted(names, key=natural_key))


def method_table(evaluation: Evaluation) -> Table:
    from importlib.metadata import version

    method, judgments = evaluation.method, evaluation.dataset.judgments
    libraries = (f"{name} {version(name)}" for name in ("NumPy", "Matplotlib"))
    versions = [f"AAF Desktop {__version__}", f"Python {platform.python_version()}", *libraries]
    referenced = [name for name, texts in evaluation.dataset.references.layers.items() if texts]
    origins = [f"References for {listed(referenced)}."] if referenced else []
    if judgments:
        origins.append(judgments.origin or "The judgments do not say how they were made.")
    if judgments.model_labelled:
        origins.append(MODEL_LABELLED)
    origins += filter(None, [judgments.low_agreement])
    spelling = "without case and punctuation" if method.normalise else "as they are written"
    over = method.over or "selected"
    rows = [
        ("Runs", f"{counted(len(evaluation.dataset), 'run')}; {evaluation.judged_sentence}"),
        ("Gold standard", " ".join(origins)),
        ("Metric of ranks and scores", f"{method.metric.title}, with values compared {spelling}"),
        (
            "Agreement",
            "See the tables on agreement."
            if judgments.agreement
            else "None is recorded: it takes a study with at least two participants.",
        ),
        ("Classes", f"{method.mapping}: {MAPPINGS[method.mapping]}"),
        ("Averages", f"{method.undefined}: {averaging_rule(method)}"),
        ("Groups", evaluation.grouping.phrase(np.arange(len(evaluation.dataset))) or "None."),
        ("Built-in ratings", f"over the {over} hypotheses"),
        ("Seed of the resampling", str(method.seed)),
        ("Versions", ", ".join(versions)),
    ]
    chosen = {
        name: runs.ratings[name]
        for pipeline in evaluation.pipelines
        for runs in pipeline.strategies
        for name in runs.chosen
        if name in runs.ratings
    }
    rows += [(f"Rating {name}", rating.description) for name, rating in chosen.items()]
    return Table("method", "How this report was made", ["Item", "Value"], rows)


def _options(options: Mapping[str, object]) -> str:
    shown = {name: value for name, value in options.items() if name != "fingerprint"}
    return json_bytes(shown).decode() if shown else "none"


def provenance_table(evaluation: Evaluation) -> Table:
    rows = []
    for pipeline in evaluation.pipelines:
        for runs in pipeline.strategies:
            made = [block.provenance for block in runs.dataset.blocks]
            rows.append(
                (
                    pipeline.name,
                    runs.name,
                    _listed(run.seed for run in made),
                    _listed(run.model for run in made),
                    _listed(run.product_version for run in made),
                    _listed(_options(run.options) for run in made),
                )
            )
    columns = ["Pipeline", "Strategy", "Seeds", "Model", "Version", "Options"]
    return Table("runs", "How the runs were made", columns, rows)
