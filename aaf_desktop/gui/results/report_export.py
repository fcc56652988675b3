"""Export the report: ask for a folder, write the report there, and show it."""

from __future__ import annotations

from functools import partial
from pathlib import Path

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QWidget

from aaf_desktop.api.reporting import write_report, write_report_on_files
from aaf_desktop.files.outputs import WouldOverwrite
from aaf_desktop.gui.parts.dialogs import (
    choose_target,
    offer_to_overwrite,
    show_error,
    show_message,
)
from aaf_desktop.gui.results.live_evaluation import NO_GOLD, NO_RUNS, method_of
from aaf_desktop.gui.workspace import Workspace
from aaf_desktop.ratings.rating import FunctionRating
from aaf_desktop.trees.dataset import Dataset


def export_report(
    window: QWidget, workspace: Workspace, undefined: str = "zero", dataset: Dataset | None = None
) -> None:
    """By default on all that is measured."""
    dataset = dataset or workspace.dataset
    if dataset and dataset.has_gold:
        write = partial(_write, window, workspace, dataset, undefined)
        choose_target(window, "Name the report's folder", Path.home() / "report", write)
    else:
        show_message(window, NO_GOLD if workspace.dataset else NO_RUNS)


def _write(
    window: QWidget,
    workspace: Workspace,
    dataset: Dataset,
    undefined: str,
    folder: Path,
    *,
    force: bool = False,
) -> None:
    method = method_of(workspace, undefined)
    files = [block.file for block in dataset.blocks if block.file]
    is_saved = len(files) == len(dataset.blocks) and dataset.selection is None
    write = (
        partial(write_report_on_files, files, dataset.judgments, dataset.references)
        if is_saved
        else partial(write_report, dataset)
    )
    work = partial(
        write,
        folder,
        layer=workspace.choice.layer,
        metric=workspace.choice.metric,
        group=workspace.group,
        normalise=method.normalise,
        mapping=method.mapping,
        undefined=undefined,
        # A plug-in's function cannot be sent to another process, but its name can.
        ratings=[own.name if isinstance(own, FunctionRating) else own for own in method.ratings],
        over=method.over,
        force=force,
    )

    def show(page: Path) -> None:
        workspace.said.emit(f"The report is in {page}.")
        QDesktopServices.openUrl(QUrl.fromLocalFile(page))

    def failed(error: BaseException) -> None:
        if isinstance(error, WouldOverwrite):
            again = partial(_write, window, workspace, dataset, undefined, folder, force=True)
            offer_to_overwrite(window, error, again)
        else:
            show_error(window, error)

    workspace.jobs.start("Writing the report", work, show, failed=failed, process=is_saved)
