"""Reads runs and gold in the background, and hands them to the workspace."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from aaf_desktop.basics.errors import AafError
from aaf_desktop.basics.progress import Progress
from aaf_desktop.basics.words import counted
from aaf_desktop.gui.workspace import Workspace

# Whatever loads NumPy is imported where it is used, so that the window need not wait for it.
if TYPE_CHECKING:
    from aaf_desktop.window_state.open_data import OpenData


def opening_title(paths: Sequence[Path]) -> str:
    return f"Opening {paths[0].name if len(paths) == 1 else counted(len(paths), 'file')}"


def open_runs(
    workspace: Workspace,
    paths: Sequence[Path],
    then: Callable[[], object] | None = None,
    *,
    select: bool = True,
) -> None:
    """Open data sets, run files and folders. A failure leaves open what was open.

    Without `select`, the runs only join those that are open, and the current one stays.
    """
    errors: list[AafError] = []

    def load(progress: Progress) -> OpenData | None:
        from aaf_desktop.window_state.open_data import load_data

        return load_data(paths, progress, on_error=errors.append)

    def add(loaded: OpenData | None) -> None:
        if loaded:
            workspace.add_data(loaded, select=select)
            if select:
                workspace.opened.emit(list(paths))
            if then:
                then()
        if errors:
            first, more = errors[0], len(errors) - 1
            if more:
                first.remedy = f"{first.remedy or ''} {counted(more, 'other file')} failed too."
            workspace.jobs.failed.emit(first)

    workspace.jobs.start(opening_title(paths), load, add, brings_data=True)


def open_gold(workspace: Workspace, file: Path, *, is_references: bool = False) -> None:
    """Take the judgments, or the references, in a file in place of the data's own gold."""
    if (data := workspace.data) is None:
        remedy = "Open the runs that it was made for, and then this file."
        raise AafError("this is gold, but no runs are open", file=file, remedy=remedy)

    workspace.jobs.start(
        opening_title([file]),
        lambda progress: data.with_gold_from(file, is_references=is_references),
        workspace.change_gold,
        key="gold",
    )


def open_own_gold(workspace: Workspace) -> None:
    """Go back from gold in a file to the gold that is stored with the runs."""
    from aaf_desktop.window_state.open_data import load_data

    if data := workspace.data:
        load = partial(load_data, data.sources)
        workspace.jobs.start(opening_title(data.sources), load, workspace.change_gold, key="gold")
