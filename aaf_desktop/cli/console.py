"""What every command prints with: tables for people, JSON for programs, progress on stderr."""

from __future__ import annotations

import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated, Any

import typer

from aaf_desktop.basics.progress import Progress
from aaf_desktop.basics.result_table import Table
from aaf_desktop.cli.interrupts import stop_if_interrupted

if TYPE_CHECKING:
    from rich.console import Console

    from aaf_desktop.lab.tool import ToolResult

JsonFlag = Annotated[bool, typer.Option("--json", help="Print JSON, for programs.")]
ForceFlag = Annotated[
    bool, typer.Option("--force", help="Write even over an input, or a file of another kind.")
]

GET, INSPECT, CLASSIFY, MEASURE, LAB = "Get runs", "Inspect", "Classify", "Measure", "Lab"
"""The groups of the help page, for `rich_help_panel`."""

_PIPED_WIDTH = 200
_NO_COMMANDS = dict.fromkeys([0x1B, *range(0x80, 0xA0)], "\ufffd")
"""A value from a file or a model could steer the terminal with these."""


def _console(*, stderr: bool = False) -> Console:
    from rich.console import Console

    width = None if (sys.stderr if stderr else sys.stdout).isatty() else _PIPED_WIDTH
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False, width=width)


def say(message: str) -> None:
    """A remark for the user, kept out of the way of the result."""
    print(message.translate(_NO_COMMANDS), file=sys.stderr)


def _write(data: bytes) -> None:
    """JSON is UTF-8, whatever the console's encoding."""
    sys.stdout.flush()
    sys.stdout.buffer.write(data)


def print_json(value: Any) -> None:
    from aaf_desktop.files.json_files import json_bytes

    _write(json_bytes(value, indent=True) + b"\n")


def print_json_list(items: Iterable[Any]) -> None:
    """A list of any length, one item to a line."""
    from aaf_desktop.files.json_files import json_bytes

    separator = b"[\n"
    for item in items:
        _write(separator + json_bytes(item))
        separator = b",\n"
    _write(b"[]\n" if separator == b"[\n" else b"\n]\n")


def print_tables(tables: Iterable[Table]) -> None:
    from rich import box
    from rich.table import Table as RichTable

    console = _console()
    for position, table in enumerate(tables):
        shown = RichTable(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
        for column, name in enumerate(table.columns):
            side: Any = "right" if table.is_numeric(column) else "left"
            shown.add_column(name, justify=side, overflow="fold")
        for row in table.rows:
            shown.add_row(*(table.text(cell).translate(_NO_COMMANDS) for cell in row))
        if position:
            console.print()
        console.print(table.title.translate(_NO_COMMANDS), style="bold")
        console.print(shown)
        if table.note:
            console.print(table.note.translate(_NO_COMMANDS), style="dim")


def print_result(result: ToolResult, as_json: bool) -> None:
    if as_json:
        print_json(result.data)
    else:
        print_tables(result.tables)


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """A bar on a terminal, which disappears when the work is done."""
    if not sys.stderr.isatty():
        yield _PlainProgress()
        stop_if_interrupted()
        return
    from rich import progress as rich

    columns = (
        rich.TextColumn("{task.description}", markup=False),
        rich.BarColumn(),
        rich.TaskProgressColumn(),
        rich.TimeElapsedColumn(),
    )
    bar = rich.Progress(
        *columns, console=_console(stderr=True), transient=True, redirect_stdout=False
    )
    with bar:
        task = bar.add_task("Starting", total=None)

        def report(message: str, done: int = 0, total: int = 0) -> None:
            stop_if_interrupted()
            bar.tasks[0].total = total or None
            bar.update(task, description=message, completed=done)

        yield report
    stop_if_interrupted()


class _PlainProgress:
    """For a log: a line every few seconds, and none for quick work."""

    _EVERY = 5.0

    def __init__(self) -> None:
        self._next = time.monotonic() + self._EVERY

    def __call__(self, message: str, done: int = 0, total: int = 0) -> None:
        stop_if_interrupted()
        if time.monotonic() > self._next:
            self._next = time.monotonic() + self._EVERY
            say(f"{message} ({done / total:.0%})" if total else message)
