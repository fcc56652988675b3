"""What the Study menu does. Each shows its window at once, and lets a job fill it."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtWidgets import QWidget

from aaf_desktop.gui.parts.dialogs import show_message
from aaf_desktop.gui.study.classify import ClassifyWizard
from aaf_desktop.gui.study.designer import StudyDesigner
from aaf_desktop.gui.study.gold_window import GoldWindow
from aaf_desktop.gui.workspace import Workspace
from aaf_desktop.trees.dataset import Dataset


def new_study(parent: QWidget, workspace: Workspace) -> StudyDesigner | None:
    if not workspace.dataset:
        show_message(parent, "A study is made from runs. Open or explore some first.")
        return None
    designer = StudyDesigner(parent, workspace.jobs, workspace.dataset)
    designer.show()
    return designer


def classify(
    parent: QWidget, workspace: Workspace, runs: Dataset | None, *, only_unjudged: bool = False
) -> ClassifyWizard | None:
    if not runs:
        show_message(parent, "Open or explore a run first, and then classify its hypotheses.")
        return None
    wizard = ClassifyWizard(parent, workspace, runs, only_unjudged)
    wizard.show()
    return wizard


def gold_standard(parent: QWidget, workspace: Workspace, files: Sequence[Path] = ()) -> GoldWindow:
    window = GoldWindow(parent, workspace)
    window.begin(files)
    window.show()
    return window
