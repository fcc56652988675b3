"""Judging the current text's hypotheses, with undo and redo."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from aaf_desktop.gui.workspace import Workspace
from aaf_desktop.trees.gold.judgments import Subject, Verdict, as_judgment

if TYPE_CHECKING:
    from aaf_desktop.window_state.judging import JudgingStep


def judge_current_text(workspace: Workspace, subjects: Sequence[Subject], verdict: Verdict) -> None:
    """Give its hypotheses a class, and store it with the run."""
    from aaf_desktop.window_state.judging import JudgingHistory

    if workspace.dataset and workspace.position is not None and subjects:
        workspace.history = workspace.history or JudgingHistory()
        step = workspace.history.judge(workspace.dataset, workspace.position, subjects, verdict)
        _show(workspace, step, "Saved")


def undo_judgment(workspace: Workspace) -> None:
    if workspace.history and workspace.history.can_undo:
        _show(workspace, workspace.history.undo(workspace.judgments), "Undone")


def redo_judgment(workspace: Workspace) -> None:
    if workspace.history and workspace.history.can_redo:
        _show(workspace, workspace.history.redo(workspace.judgments), "Redone")


def _show(workspace: Workspace, step: JudgingStep, verb: str) -> None:
    workspace.apply_step(step)
    now = (
        f'"{about.value}" is {as_judgment(given).verdict.label if given else "not judged"}'
        for about, given in step.in_use.items()
    )
    workspace.said.emit(f"{verb}: {', '.join(now)}.")
