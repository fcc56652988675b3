"""Judging and annotating what is open, with undo and redo."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from aaf_desktop.basics.progress import right_of_way
from aaf_desktop.basics.words import shorten
from aaf_desktop.gui.workspace import Workspace
from aaf_desktop.trees.gold.judgments import Subject, Verdict, as_judgment

if TYPE_CHECKING:
    from aaf_desktop.views.annotating import Edit
    from aaf_desktop.window_state.judging import EditHistory, Step

TAG_KEYS = ("5", "6", "7", "8", "9")
"""1 to 4 judge, and 0 fits the diagram."""


def _history(workspace: Workspace) -> EditHistory:
    from aaf_desktop.window_state.judging import EditHistory

    workspace.history = workspace.history or EditHistory()
    return workspace.history


def judge_current_text(workspace: Workspace, subjects: Sequence[Subject], verdict: Verdict) -> None:
    """Give its hypotheses a class, and store it with the run."""
    if workspace.dataset and workspace.position is not None and subjects:
        step = _history(workspace).judge(workspace.dataset, workspace.position, subjects, verdict)
        _show(workspace, step, "Saved")


def annotate(workspace: Workspace, edit: Edit) -> None:
    if (data := workspace.data) and edit.change:
        _show(workspace, _history(workspace).annotate((data.whole or data).dataset, edit), "Saved")


def undo_edit(workspace: Workspace) -> None:
    if workspace.history and workspace.history.can_undo:
        _show(workspace, workspace.history.undo(workspace.judgments), "Undone")


def redo_edit(workspace: Workspace) -> None:
    if workspace.history and workspace.history.can_redo:
        _show(workspace, workspace.history.redo(workspace.judgments), "Redone")


def _show(workspace: Workspace, step: Step, verb: str) -> None:
    from aaf_desktop.window_state.judging import AnnotatingStep

    if isinstance(step, AnnotatingStep):
        with right_of_way():  # the jobs that it starts would slow the views that follow it
            workspace.apply_change(step.edit.change)
        workspace.said.emit(f"{verb}: {step.edit.sentence}.")
        return
    workspace.apply_step(step)
    now = (
        f'"{shorten(about.value)}" is {as_judgment(given).verdict.label if given else "not judged"}'
        for about, given in step.in_use.items()
    )
    workspace.said.emit(f"{verb}: {', '.join(now)}.")
