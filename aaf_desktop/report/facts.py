"""What a reader needs in order to trust and repeat an evaluation."""

from __future__ import annotations

import platform
from collections.abc import Iterable

from aaf_desktop.analysis.averages import UNDEFINED
from aaf_desktop.analysis.evaluation import Evaluation
from aaf_desktop.analysis.scores import MAPPINGS
from aaf_desktop.files.json_files import json_bytes
from aaf_desktop.model.table import Table
from aaf_desktop.model.version import __version__
from aaf_desktop.model.words import counted, natural_key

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

    method, judgments = evaluation.method, evaluation.judgments
    libraries = (f"{name} {version(name)}" for name in ("NumPy", "Matplotlib"))
    versions = [f"AAF Desktop {__version__}", f"Python {platform.python_version()}", *libraries]
    made = judgments.origin or "The file does not say how it was made."
    over = method.over or "selected"
    rows = [
        ("Runs", f"{counted(len(evaluation.runs), 'run')}; {evaluation.coverage}"),
        ("Gold standard", f"{made} {MODEL_LABELLED}" if judgments.model_labelled else made),
        (
            "Agreement",
            "See the tables on agreement."
            if judgments.agreement
            else "None is recorded: it takes a study with at least two participants.",
        ),
        ("Classes", f"{method.mapping}: {MAPPINGS[method.mapping]}"),
        ("Averages", f"{method.undefined}: {UNDEFINED[method.undefined]}"),
        ("Built-in ratings", f"over the {over} hypotheses"),
        ("Seed of the resampling", str(method.seed)),
        ("Versions", ", ".join(versions)),
    ]
    chosen = {name: run for run in evaluation.runs if run.reach for name in run.chosen}
    rows += [
        (f"Rating {name}", run.outcomes[name].rating.description) for name, run in chosen.items()
    ]
    return Table("method", "How this report was made", ["Item", "Value"], rows)


def provenance_table(evaluation: Evaluation) -> Table:
    rows = []
    for family in evaluation.families:
        for cohort in family.cohorts:
            made = [run.provenance for run in cohort.runs]
            rows.append(
                (
                    family.name,
                    cohort.name,
                    _listed(own.seed for own in made),
                    _listed(own.model for own in made),
                    _listed(own.product_version for own in made),
                    _listed(
                        json_bytes(own.options).decode() if own.options else "none" for own in made
                    ),
                )
            )
    columns = ["Pipeline", "Strategy", "Seeds", "Model", "Version", "Options"]
    return Table("runs", "How the runs were made", columns, rows)
