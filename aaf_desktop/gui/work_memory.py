"""Writes down what is open and current soon after each change, and brings it back."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer

from aaf_desktop.basics.progress import Progress
from aaf_desktop.gui.loading import open_runs, opening_title
from aaf_desktop.gui.pages import Pages
from aaf_desktop.gui.settings import Settings
from aaf_desktop.gui.workspace import Workspace
from aaf_desktop.window_state.remembered_work import RememberedWork

if TYPE_CHECKING:
    from aaf_desktop.window_state.remembering import RestoredWork

_QUIET_MILLISECONDS = 1000


class WorkMemory(QObject):
    """Nothing is written until something changes, so data that is out of reach is not forgotten."""

    def __init__(self, workspace: Workspace, pages: Pages, settings: Settings) -> None:
        super().__init__(workspace)
        self._workspace, self._pages, self._settings = workspace, pages, settings
        self._soon = QTimer(self, singleShot=True, interval=_QUIET_MILLISECONDS)
        self._soon.timeout.connect(self._write)
        for signal in (
            workspace.run_changed,
            workspace.rating_changed,
            workspace.judgments_changed,
            workspace.choice_changed,
            pages.tab_changed,
        ):
            signal.connect(self._soon.start)
        workspace.leaving.connect(self.flush)

    def flush(self) -> None:
        if self._soon.isActive():
            self._soon.stop()
            self._write()

    def _write(self) -> None:
        workspace = self._workspace
        if workspace.data is None or workspace.position is None:
            self._settings.keep_work(None)
            return
        from aaf_desktop.window_state.remembering import RestoredWork, remember_work

        work = RestoredWork(
            workspace.data, workspace.position, workspace.choice, workspace.chosen_rating
        )
        self._settings.keep_work(remember_work(work, self._pages.tab_name))

    def restore_last(self) -> None:
        if work := self._settings.open_work():
            self._restore(work, is_asked_for=False)

    def open(self, paths: Sequence[Path], then: Callable[[], object]) -> None:
        """Data that was open before comes back as it was left, unless it joins what is open."""
        from aaf_desktop.window_state.open_data import may_be_joined

        self.flush()
        data, sources = self._workspace.data, tuple(str(path.resolve()) for path in paths)
        work = next((own for own in self._settings.works() if own.sources == sources), None)
        joins = data and may_be_joined([*data.sources, *paths])
        if work and not joins and all(path.exists() for path in paths):
            self._restore(work, is_asked_for=True, then=then)
        else:
            open_runs(self._workspace, paths, then)

    def _restore(
        self, work: RememberedWork, *, is_asked_for: bool, then: Callable[[], object] | None = None
    ) -> None:
        workspace, paths = self._workspace, [*map(Path, work.sources)]

        def load(progress: Progress) -> RestoredWork | None:
            from aaf_desktop.window_state.remembering import restore_work

            return restore_work(work, progress)

        def show(restored: RestoredWork | None) -> None:
            if restored and (is_asked_for or workspace.data is None):
                workspace.restore(restored)
                self._pages.show_tab(work.tab)
                workspace.opened.emit(paths)
                if then:
                    then()

        workspace.jobs.start(opening_title(paths), load, show, brings_data=True)
