"""How a Lab tool describes itself, so that one page and one way of printing serve them all."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from aaf_desktop.basics.progress import Progress
from aaf_desktop.basics.result_table import Table
from aaf_desktop.exploring.batches.worker import notices_to
from aaf_desktop.files.json_files import write_json
from aaf_desktop.files.tables.table_files import write_table
from aaf_desktop.lab.inputs import ToolInput
from aaf_desktop.study.questions import AnswerChoices, QuestionGroup
from aaf_desktop.trees.run import Run
from aaf_desktop.views.plots.style import Plot, save_plot


@dataclass(frozen=True)
class ToolQuestions:
    """Questions that a person can answer in the wizard, after which the tool runs again.

    The answers go to `journal`, which then joins the files of the input named `input`.
    """

    title: str
    instructions: str
    groups: Sequence[QuestionGroup]
    scale: AnswerChoices
    journal: Path
    input: str


@dataclass(frozen=True)
class NextTool:
    """The tool that takes a result further, and the inputs that the result gives it."""

    label: str
    tool: str
    values: Mapping[str, Any]


@dataclass(frozen=True)
class ToolResult:
    """What a tool found. `data` is what `--json` prints; `run` can be opened in the tree."""

    tables: Sequence[Table]
    data: Any
    plot: Plot | None = None
    run: Run | None = None
    inquiry: ToolQuestions | None = None
    next_tool: NextTool | None = None


@dataclass(frozen=True)
class Tool:
    """`run` takes the inputs and `progress` as keywords; `sample` holds inputs to try it with.

    It runs in a worker process, so it and its result must be picklable.
    """

    name: str
    title: str
    summary: str
    inputs: Sequence[ToolInput]
    run: Callable[..., ToolResult]
    sample: Mapping[str, Any] = field(default_factory=dict)


def run_with_notices(
    tool: Tool, values: Mapping[str, Any], *, progress: Progress
) -> tuple[ToolResult, list[str]]:
    """The result, and the warnings that were logged on the way to it."""
    notices: list[str] = []
    with notices_to(notices.append):
        result = tool.run(**values, progress=progress)
    return result, list(dict.fromkeys(notices))


def export_result(result: ToolResult, folder: Path) -> None:
    """Write each table as CSV, the data as JSON, and the plot as PNG and SVG."""
    for table in result.tables:
        write_table(folder / f"{table.name}.csv", table.columns, table.rows)
    write_json(folder / "outcome.json", result.data)
    if result.plot:
        for suffix in ("png", "svg"):
            save_plot(result.plot, folder / f"plot.{suffix}")
