"""What can be done with just the listed texts."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QWidget

from aaf_desktop.basics.progress import Progress
from aaf_desktop.gui.save_commands import SaveCommands
from aaf_desktop.gui.workspace import Workspace

if TYPE_CHECKING:
    from aaf_desktop.window_state.open_data import OpenData


class SelectionCommands:
    def __init__(self, window: QWidget, workspace: Workspace, saving: SaveCommands) -> None:
        self._window, self._workspace, self._saving = window, workspace, saving

    def _with_listed(self, then: Callable[[OpenData], object]) -> None:
        """Cutting the texts out of their blocks is a job. What is written meanwhile is kept."""
        workspace = self._workspace
        data, variant, listed = workspace.data, workspace.variant, workspace.listed
        if data is None or variant is None or listed is None or not len(listed.rows):
            workspace.said.emit("No text is listed.")
        elif not listed.title:
            then(data)
        else:

            def narrow(progress: Progress) -> OpenData:
                ids = [variant.dataset.ids[row] for row in listed.rows.tolist()]
                return data.narrowed(ids, listed.title, is_biased=listed.is_biased)

            workspace.jobs.start(
                "Selecting the texts",
                narrow,
                lambda selected: then(selected.with_work_of(workspace.data or data)),
                key="selection",
            )

    def measure(self) -> None:
        self._with_listed(self._workspace.show_selection)

    def study(self) -> None:
        from aaf_desktop.gui.study.designer import StudyDesigner

        jobs = self._workspace.jobs
        self._with_listed(lambda data: StudyDesigner(self._window, jobs, data.dataset).show())

    def report(self) -> None:
        from aaf_desktop.gui.results.report_export import export_report

        window, workspace = self._window, self._workspace
        self._with_listed(lambda data: export_report(window, workspace, dataset=data.dataset))

    def export(self) -> None:
        self._saving.export_listed_texts()
