"""What is open and what is current. Panels talk to this, and not to each other."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from aaf_desktop.gui.jobs import JobRunner
from aaf_desktop.model.errors import AafError
from aaf_desktop.model.judgments import Judgments, Subject, Verdict, Verdicts, combined
from aaf_desktop.model.progress import Progress
from aaf_desktop.model.words import counted

# Whatever loads NumPy is imported where it is used, so that the window need not wait for it.
if TYPE_CHECKING:
    from aaf_desktop.analysis.rated import RatedRun
    from aaf_desktop.analysis.ratings import Rating
    from aaf_desktop.engine.opening import Opened, OpenRun
    from aaf_desktop.model.run import Entry, Run

_IN_WINDOW = "Some classes were set one by one in the window."


@dataclass(frozen=True)
class _Change:
    target: OpenRun
    before: Mapping[Subject, Verdict | None]
    after: Mapping[Subject, Verdict | None]


def _layers(run: Run) -> list[str]:
    return [layer.name for layer in run.layers]


class Workspace(QObject):
    runs_changed = Signal()
    run_changed = Signal()
    """Another run is current, or none."""
    rating_changed = Signal()
    rated_changed = Signal()
    """`rated` has arrived, or is gone."""
    position_changed = Signal()
    """Another path or entry is current."""
    judgments_changed = Signal()
    history_changed = Signal()
    mapping_changed = Signal()
    path_requested = Signal()
    """Bring the tree to the front."""
    classify_requested = Signal(object)
    """Classify what is still unjudged in this list of `OpenRun`."""
    opened = Signal(object)
    """The list of paths that the user opened."""
    said = Signal(str)
    """A remark for the status bar."""

    def __init__(self, jobs: JobRunner) -> None:
        super().__init__(jobs)
        self.jobs = jobs
        self.runs: list[OpenRun] = []
        self.current: OpenRun | None = None
        self.rated: RatedRun | None = None
        self.path: int | None = None
        self.entry: Entry | None = None
        self.judgments = Judgments()
        self.mapping = "strict"
        self._chosen_rating: Rating | None = None
        self._chosen_for: list[str] | None = None
        self._undone: list[_Change] = []
        self._changes: list[_Change] = []

    @property
    def verdicts(self) -> Verdicts:
        return self.judgments.of(self.current.run.text) if self.current else {}

    @property
    def rating(self) -> Rating:
        """The one in force for the current run."""
        from aaf_desktop.analysis.ratings import Aggregate

        return self.rating_of(self.current.run) if self.current else Aggregate()

    def rating_of(self, run: Run) -> Rating:
        """The chosen rating where it fits. Weights fit only the layers that they were set for."""
        from aaf_desktop.analysis.ratings import Weighted, default_rating, fits

        chosen = self._chosen_rating
        foreign = isinstance(chosen, Weighted) and self._chosen_for not in (None, _layers(run))
        return chosen if chosen and not foreign and fits(chosen, run) else default_rating(run)

    def open(self, paths: Sequence[Path], then: Callable[[], object] | None = None) -> None:
        """Open run files and folders. What was open stays open, whatever happens."""
        title = f"Opening {paths[0].name if len(paths) == 1 else counted(len(paths), 'file')}"

        def load(progress: Progress) -> Opened:
            from aaf_desktop.engine.opening import open_runs

            return open_runs(paths, progress=progress)

        self.jobs.start(title, load, partial(self._add, paths, then))

    def _add(self, paths: Sequence[Path], then: Callable[[], object] | None, got: Opened) -> None:
        if got.runs:
            by_path = {opened.path: opened for opened in (*self.runs, *got.runs)}
            self.runs = list(by_path.values())
            self.judgments = combined([got.judgments, self.judgments])
            self.runs_changed.emit()
            self.judgments_changed.emit()
            self.select_run(got.runs[0])
            self.opened.emit(list(paths))
            if then:
                then()
        if got.errors:
            first, more = got.errors[0], len(got.errors) - 1
            if more:
                first.remedy = f"{first.remedy or ''} {counted(more, 'other file')} failed too."
            self.jobs.failed.emit(first)

    def close(self, runs: Sequence[OpenRun]) -> None:
        self.runs = [opened for opened in self.runs if opened not in runs]
        self.jobs.cancel("gold")
        self.runs_changed.emit()
        if self.current not in self.runs:
            self.select_run(self.runs[0] if self.runs else None)
        if not self.runs:
            self._changes, self._undone, self._chosen_rating = [], [], None
            self.history_changed.emit()
            self.set_judgments(Judgments())

    def select_run(self, opened: OpenRun | None) -> None:
        if opened is self.current:
            return
        self.current, self.path, self.rated = opened, None, None
        self.entry = opened.run.root if opened else None
        self.run_changed.emit()
        self.position_changed.emit()
        self.rated_changed.emit()
        self._rate()

    def set_rating(self, rating: Rating | None) -> None:
        """Use this rating for every run that it fits; None goes back to each run's own."""
        self._chosen_rating = rating
        self._chosen_for = _layers(self.current.run) if self.current else None
        self._rate()

    def _rate(self) -> None:
        if self.current is None:
            self.jobs.cancel("rate")
            return
        from aaf_desktop.analysis.rated import rate_run

        self.rating_changed.emit()
        work = partial(rate_run, self.current.run, self.rating)
        self.jobs.start("Rating", work, self._set_rated, key="rate")

    def _set_rated(self, rated: RatedRun) -> None:
        self.rated = rated
        self.rated_changed.emit()
        if self.path is None and self.entry:
            self.select_entry(self.entry)

    def select_path(self, number: int, entry: Entry | None = None) -> None:
        """Make a path current, and `entry` on it; by default the entry at the present depth."""
        if self.current and self.entry:
            entries = self.current.run.path(number).entries
            self.path, self.entry = (
                number,
                entry or entries[min(self.entry.depth, len(entries) - 1)],
            )
            self.position_changed.emit()

    def select_entry(self, entry: Entry) -> None:
        """Make an entry current, and the best path through it once that is known."""
        if self.rated:
            paths = entry.path_range
            self.select_path(
                paths[int(self.rated.values[paths.start : paths.stop].argmax())], entry
            )
        else:
            self.path, self.entry = None, entry
            self.position_changed.emit()

    @property
    def path_entries(self) -> list[Entry]:
        """Those of the current path; until there is one, only the current entry."""
        if self.entry is None or self.path is None:
            return [self.entry] if self.entry else []
        return self.entry.run.path(self.path).entries

    def select_depth(self, depth: int) -> None:
        """Stay on the current path, and go to its entry in that layer."""
        if self.path is not None:
            self.select_path(self.path, self.path_entries[depth])

    def show_path(self, opened: OpenRun, number: int | None = None) -> None:
        """Go to a run, and to one of its paths, in the tree."""
        self.select_run(opened)
        if number is not None:
            self.select_path(number, opened.run.path(number).leaf)
        self.path_requested.emit()

    def set_mapping(self, mapping: str) -> None:
        self.mapping = mapping
        self.mapping_changed.emit()

    def set_judgments(self, judgments: Judgments) -> None:
        self.judgments = judgments
        self.judgments_changed.emit()

    def use_gold(self, path: Path) -> None:
        """Take the judgments from a file, in place of those that lie beside the runs."""
        runs = [opened.run for opened in self.runs]

        def load(progress: Progress) -> Judgments:
            from aaf_desktop.files.judgments import load_judgments

            gold = load_judgments(path, runs)
            if not any(gold.of(run.text) for run in runs):
                remedy = "Open the runs that they were made for."
                raise AafError("these judgments are for other texts", file=path, remedy=remedy)
            return gold

        self.jobs.start(f"Opening {path.name}", load, self.set_judgments, key="gold")

    def judge(self, subjects: Sequence[Subject], verdict: Verdict) -> None:
        """Give hypotheses of the current text a class, and save it beside the run."""
        if self.current and subjects:
            before = {subject: self.verdicts.get(subject) for subject in subjects}
            change = _Change(self.current, before, dict.fromkeys(subjects, verdict))
            self._apply(change.target, change.after, "Saved")
            self._changes.append(change)
            self._undone.clear()
            self.history_changed.emit()

    @property
    def can_undo(self) -> bool:
        return bool(self._changes)

    @property
    def can_redo(self) -> bool:
        return bool(self._undone)

    def undo(self) -> None:
        if self._changes:
            self._apply(self._changes[-1].target, self._changes[-1].before, "Undone")
            self._undone.append(self._changes.pop())
            self.history_changed.emit()

    def redo(self) -> None:
        if self._undone:
            self._apply(self._undone[-1].target, self._undone[-1].after, "Redone")
            self._changes.append(self._undone.pop())
            self.history_changed.emit()

    def _apply(
        self, target: OpenRun, verdicts: Mapping[Subject, Verdict | None], verb: str
    ) -> None:
        from aaf_desktop.files.judgments import update_judgments

        text = target.run.text
        update_judgments(target.path, {text: verdicts}, _IN_WINDOW)
        changed = self.judgments.changed({text: verdicts})
        self.set_judgments(combined([changed, Judgments(origin=_IN_WINDOW)]))
        now = (f'"{key.value}" is {v.label if v else "not judged"}' for key, v in verdicts.items())
        self.said.emit(f"{verb}: {', '.join(now)}.")
