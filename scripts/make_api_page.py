"""Write the reference in docs/api.md from the docstrings, so that page and `help` agree."""

from __future__ import annotations

import inspect
import re
from collections.abc import Iterator
from functools import reduce
from pathlib import Path
from typing import Any

import aaf_desktop
from aaf_desktop.measuring.diagnosis.figures import Diagnosis
from aaf_desktop.trees.dataset import Dataset
from aaf_desktop.views.learning_result import LearningResult
from aaf_desktop.views.system_comparison import SystemComparison

PAGE = Path(__file__).parents[1] / "docs" / "api.md"
MARK = "<!-- scripts/make_api_page.py writes the rest from the docstrings. -->\n"

RESULTS = {kind.__name__: kind for kind in (Dataset, Diagnosis, LearningResult, SystemComparison)}
"""Users are given these, and never make them."""

SECTIONS = {
    "Opening data": """open_dataset import_hypotheses load_judgments Dataset Dataset.to_frame
        Dataset.save""",
    "Measuring": """diagnose Diagnosis Diagnosis.to_frame Diagnosis.plot compare SystemComparison
        SystemComparison.to_frame write_report""",
    "Rating": """learn LearningResult LearningResult.save LearningResult.export add_score
        find_rating""",
    "One text": "Run Run.path rated_paths score_run load_run save_run",
    "Exploring": """explore explore_many agent Hypothesis HypothesisSet NoHypotheses Pipeline
        load_pipeline Plan""",
    "Formats and errors": """Format RowCollector RowCollector.add RowCollector.describe
        RowCollector.fail RowCollector.finish numbered_lines AafError""",
}
PUBLIC = [name for names in SECTIONS.values() for name in names.split()]


def public_object(name: str) -> Any:
    first, *members = name.split(".")
    return reduce(getattr, members, RESULTS.get(first) or getattr(aaf_desktop, first))


def parameters_of(name: str) -> list[inspect.Parameter]:
    if name in (*RESULTS, "Run"):
        return []
    parameters = inspect.signature(public_object(name)).parameters.values()
    return [parameter for parameter in parameters if parameter.name != "self"]


def explained(paragraph: str) -> dict[str, str]:
    """The items below "Args:" or "Attributes:"."""
    items = re.findall(r"(?m)^    (\w+): (.*(?:\n {8}.*)*)", paragraph)
    return {name: " ".join(meaning.split()) for name, meaning in items}


def _entry(name: str) -> Iterator[str]:
    parameters = [
        x.replace(
            annotation=x.empty, default=_Shown(x.default) if x.default is not x.empty else x.empty
        )
        for x in parameters_of(name)
    ]
    yield f"### `{name}`"
    if parameters or inspect.isfunction(public_object(name)):
        yield f"`{name}{inspect.Signature(parameters)}`"
    for paragraph in (inspect.getdoc(public_object(name)) or "").split("\n\n"):
        if paragraph.startswith(">>>"):
            yield f"```pycon\n{paragraph}\n```"
        elif paragraph.startswith(("Args:", "Attributes:")):
            heading = "Argument" if paragraph.startswith("Args:") else "Attribute"
            rows = (f"| `{key}` | {meaning} |" for key, meaning in explained(paragraph).items())
            yield "\n".join([f"| {heading} | Meaning |", "| --- | --- |", *rows])
        else:
            yield paragraph


class _Shown:
    """A default as it is typed, without the address of a function."""

    def __init__(self, default: object) -> None:
        self._default = default

    def __repr__(self) -> str:
        return "…" if callable(self._default) else repr(self._default).replace("<factory>", "…")


def page() -> str:
    parts = [PAGE.read_text("utf-8").partition(MARK)[0] + MARK.strip()]
    for title, names in SECTIONS.items():
        parts += [f"## {title}", *(part for name in names.split() for part in _entry(name))]
    return "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
