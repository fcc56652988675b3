"""What is open and what is current. Panels talk to this, and not to each other."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject, Signal

from aaf_desktop.basics.progress import Progress
from aaf_desktop.gui.jobs import JobRunner
from aaf_desktop.gui.live_findings import LiveFindings
from aaf_desktop.trees.gold.judgments import Judgments, Subject, Verdicts
from aaf_desktop.trees.text_ids import TextId
from aaf_desktop.window_state.criterion_choice import CriterionChoice

# Whatever loads NumPy is imported where it is used, so that the window need not wait for it.
if TYPE_CHECKING:
    from aaf_desktop.measuring.diagnosis.figures import Diagnosis, TextOutcome
    from aaf_desktop.measuring.variants import Variant
    from aaf_desktop.metrics.criterion import Criterion
    from aaf_desktop.ratings.rating import Rating
    from aaf_desktop.trees.annotations import AnnotationChange, Annotations
    from aaf_desktop.trees.dataset import Dataset
    from aaf_desktop.trees.run import Entry, Run
    from aaf_desktop.views.system_comparison import SystemComparison
    from aaf_desktop.views.tree.rated_run import RatedRun
    from aaf_desktop.window_state.judging import EditHistory, JudgingStep
    from aaf_desktop.window_state.open_data import OpenData
    from aaf_desktop.window_state.remembering import RestoredWork
    from aaf_desktop.window_state.text_filters import TextFilter


def _layers(run: Run) -> list[str]:
    return [layer.name for layer in run.layers]


class Workspace(QObject):
    """A `position` counts the runs of the whole `dataset`, and a `row` those of the `variant`."""

    dataset_changed = Signal()
    """Other runs are open, or none."""
    leaving = Signal()
    """What is open is about to be closed, or to give way to other data."""
    arrived = Signal(int)
    """The user opened so many texts."""
    variant_changed = Signal()
    run_changed = Signal()
    """Another run is current, or none."""
    rating_changed = Signal()
    rated_changed = Signal()
    """`rated` has arrived, or is gone."""
    position_changed = Signal()
    """Another path or entry is current."""
    judgments_changed = Signal()
    """The gold is another, be it judgments or references."""
    annotations_changed = Signal()
    history_changed = Signal()
    choice_changed = Signal()
    diagnosis_changed = Signal()
    """`diagnosis` and `criterion` have arrived, or are gone."""
    comparison_changed = Signal()
    """The listed texts are compared with another system, or anew, or no longer."""
    path_requested = Signal()
    """Bring the tree to the front."""
    side_panel_changed = Signal(bool)
    """Whether a panel takes room beside the tabs."""
    texts_requested = Signal(str, object)
    """List the texts in these rows, under this title."""
    least_sure_requested = Signal()
    """Sort the listed texts by their rising probability."""
    filter_requested = Signal(object)
    """Narrow the listed texts to those of a `TextFilter`, in place of the last one of its facet."""
    classify_requested = Signal(object)
    """Classify what is still unjudged in the runs at these positions."""
    opened = Signal(object)
    """The list of paths that the user opened."""
    said = Signal(str)
    """A remark for the status bar."""

    def __init__(self, jobs: JobRunner) -> None:
        super().__init__(jobs)
        self.jobs = jobs
        self.data: OpenData | None = None
        self.position: int | None = None
        self.row: int | None = None
        self.run: Run | None = None
        self.rated: RatedRun | None = None
        self.path: int | None = None
        self.entry: Entry | None = None
        self.choice = CriterionChoice()
        self.chosen_rating: Rating | None = None
        self.history: EditHistory | None = None
        self.comparison: SystemComparison | None = None
        self.listed: TextFilter | None = None
        self.findings = LiveFindings(jobs)
        self.findings.changed.connect(self.diagnosis_changed)
        self.findings.changed.connect(self._follow_criterion)
        self._variant_number = 0
        self._rated_by: Rating | None = None
        self._verdicts: Verdicts | None = None
        self._chosen_for: list[str] | None = None

    @property
    def dataset(self) -> Dataset | None:
        """All open runs, with the gold in use."""
        return self.data.dataset if self.data else None

    @property
    def variant(self) -> Variant | None:
        """The runs that were made like the current one. These are listed and diagnosed."""
        return self.data.variants[self._variant_number] if self.data else None

    @property
    def file(self) -> Path | None:
        """The current run's own file, or the data set file that holds it."""
        if self.data is None or self.position is None:
            return None
        return self.data.dataset.locate(self.position)[0].file

    @property
    def judgments(self) -> Judgments:
        return self.data.dataset.judgments if self.data else Judgments()

    @property
    def text(self) -> TextId | None:
        """The current one."""
        if self.data is None or self.position is None:
            return None
        block, number = self.data.dataset.locate(self.position)
        return TextId(block.ids[number], block.words[number])

    @property
    def annotations(self) -> Annotations:
        from aaf_desktop.trees.annotations import Annotations

        return self.data.dataset.annotations if self.data else Annotations()

    def annotations_of(self, about: Subject | None) -> tuple[list[str], list[str]]:
        """The tags and notes on a hypothesis of the current text, or with None on the text."""
        return self.annotations.of(text.id).on(about) if (text := self.text) else ([], [])

    @property
    def verdicts(self) -> Verdicts:
        """What the references and the judgments say of the current run."""
        if self._verdicts is None and self.data and self.run:
            self._verdicts = self.data.dataset.verdicts(self.run, normalise=self.choice.normalise)
        return self._verdicts or {}

    @property
    def diagnosis(self) -> Diagnosis | None:
        """Of the variant, so that `row` is the current text's place in its columns."""
        return self.findings.latest.diagnosis if self.findings.latest else None

    @property
    def annotated_diagnosis(self) -> Diagnosis | None:
        """A tag is no reason to measure again, so the `diagnosis` may lack the latest."""
        return self.diagnosis and self.diagnosis.with_same_runs(annotations=self.annotations)

    @property
    def criterion(self) -> Criterion | None:
        return self.diagnosis.criterion if self.diagnosis else None

    @property
    def group(self) -> str | None:
        """The chosen column to group by, if the listed texts have it; None is the default."""
        from aaf_desktop.measuring.statistics.grouping import grouping_choices

        group, variant = self.choice.group, self.variant
        return group if group and variant and group in grouping_choices(variant.dataset) else None

    @property
    def outcome(self) -> TextOutcome | None:
        """The current text's."""
        from aaf_desktop.measuring.diagnosis.figures import TextOutcome

        if self.diagnosis is None or self.row is None:
            return None
        return TextOutcome(int(self.diagnosis.text_outcomes[self.row]))

    @property
    def rating(self) -> Rating:
        """The one in force for the current run."""
        from aaf_desktop.ratings.layer_ratings import Aggregate

        return self.rating_of(self.run) if self.run else Aggregate()

    def rating_of(self, run: Run) -> Rating:
        """The chosen rating where it fits. Weights fit only the layers that they were set for."""
        from aaf_desktop.ratings.held_out import itself
        from aaf_desktop.ratings.layer_ratings import Weighted
        from aaf_desktop.ratings.rating_catalog import default_rating
        from aaf_desktop.trees.dataset import block_of

        chosen = self.chosen_rating
        are_weights = chosen is not None and isinstance(itself(chosen), Weighted)
        foreign = are_weights and self._chosen_for not in (None, _layers(run))
        block = block_of(run)
        return chosen if chosen and not foreign and chosen.fits(block) else default_rating(block)

    def add_data(self, loaded: OpenData, *, select: bool) -> None:
        """Join these runs to the open ones. With `select`, their first becomes current."""
        self.widen()
        data = self.data.joined(loaded) if self.data else loaded
        if select:
            if data is loaded:
                self._forget_choices()
            self.show_data(data, data.first_position_of(loaded))
            self.arrived.emit(len(loaded.variants[0].dataset))
        elif data is not loaded:
            self.show_data(data, self.position)

    def restore(self, work: RestoredWork) -> None:
        self._forget_choices()
        self.choice, self.chosen_rating = work.choice, work.rating
        self._chosen_for = _layers(work.data.dataset[work.position])
        self.show_data(work.data, work.position)

    def close_run(self) -> None:
        """Close the current run's file."""
        self.widen()
        if self.data and self.position is not None:
            self.show_data(self.data.without(self.position))

    def show_selection(self, data: OpenData) -> None:
        """Go to a part of the open texts, or back to all, and stay with the current text."""
        text, variant = self.text, self.variant
        shown = next((x for x in data.variants if variant and x.name == variant.name), None)
        shown = shown or data.variants[0]
        row = shown.dataset.positions.get(text.id, 0) if text else 0
        self.show_data(data, int(shown.positions[row]))

    def widen(self) -> None:
        """End measuring a selection alone."""
        if self.data and self.data.whole:
            self.show_selection(self.data.widened())

    def show_data(self, data: OpenData | None, position: int | None = None) -> None:
        """Put this in place of what is open. None closes everything."""
        self.jobs.cancel("gold")
        self.jobs.cancel("selection")
        if data is None:
            self._forget_choices()
        elif position is None:
            position = int(data.variants[0].positions[0])
        self.data = data
        self._go_to(position, is_new_data=True)
        self.judgments_changed.emit()
        self.annotations_changed.emit()

    def _forget_choices(self) -> None:
        self.leaving.emit()
        self.history, self.chosen_rating, self.choice = None, None, CriterionChoice()
        self.history_changed.emit()

    def select_run(self, position: int) -> None:
        if position != self.position:
            self._go_to(position)

    def select_variant(self, variant: Variant) -> None:
        """Stay with the current text, if it has a run there."""
        if self.dataset and self.position is not None:
            row = variant.dataset.positions.get(self.dataset.ids[self.position], 0)
            self.select_run(int(variant.positions[row]))

    def _go_to(self, position: int | None, *, is_new_data: bool = False) -> None:
        earlier_variant, earlier_rating, earlier_run = self._variant_number, self.rating, self.run
        # First, since a damaged run raises, and must leave the current one as it is.
        self.run = self.dataset[position] if self.dataset and position is not None else None
        self.row = self._verdicts = None
        if self.data and position is not None:
            rows = (variant.row_of(position) for variant in self.data.variants)
            self._variant_number, self.row = next(
                (number, row) for number, row in enumerate(rows) if row is not None
            )
        self.position = position
        is_new_variant = is_new_data or self._variant_number != earlier_variant
        is_new_run = self.run is not earlier_run
        if is_new_run:
            self.path, self.rated, self.entry = None, None, self.run.root if self.run else None
        if is_new_variant:
            self._measure()
        if is_new_data:
            self.dataset_changed.emit()
        if is_new_variant:
            self.variant_changed.emit()
        if is_new_run:
            self.run_changed.emit()
            self.position_changed.emit()
            self.rated_changed.emit()
        if self.run and (is_new_variant or self.rating != earlier_rating):
            self.rating_changed.emit()
        if is_new_run or self.rating != earlier_rating:
            self._rate()

    def _measure(self) -> None:
        if variant := self.variant:
            self.findings.measure(variant.dataset, self.choice, self.rating)
        else:
            self.findings.clear()

    def choose(self, **changes: Any) -> None:
        """Change fields of the `choice`, which is what results are judged by."""
        self.choice, self._verdicts = replace(self.choice, **changes), None
        self._measure()
        self.choice_changed.emit()
        if "normalise" in changes:
            self.judgments_changed.emit()

    def set_rating(self, rating: Rating | None) -> None:
        """Use this rating for every run that it fits; None goes back to each run's own."""
        self.chosen_rating = rating
        self._chosen_for = _layers(self.run) if self.run else None
        if self.run:
            self._rate()
            self._measure()
            self.rating_changed.emit()

    def set_comparison(self, comparison: SystemComparison | None) -> None:
        self.comparison = comparison
        self.comparison_changed.emit()

    def bound_rating_of(self, run: Run) -> Rating:
        """Some ratings, such as VOTE, depend on what is judged."""
        from aaf_desktop.ratings.rating_catalog import with_criterion

        rating = self.rating_of(run)
        return with_criterion(rating, self.criterion) if self.criterion else rating

    def _follow_criterion(self) -> None:
        if self.run and self.criterion and self.bound_rating_of(self.run) != self._rated_by:
            self._rate()

    def _rate(self) -> None:
        if (run := self.run) is None:
            self.jobs.cancel("rate")
            return
        self._rated_by = rating = self.bound_rating_of(run)

        def rate(progress: Progress) -> RatedRun:
            from aaf_desktop.views.tree.rated_run import rate_run

            run.prepare()
            return rate_run(run, rating, progress=progress)

        self.jobs.start("Rating", rate, self._set_rated, key="rate")

    def _set_rated(self, rated: RatedRun) -> None:
        self.rated = rated
        self.rated_changed.emit()
        if self.path is None and self.entry:
            self.select_entry(self.entry)

    def select_path(self, number: int, entry: Entry | None = None) -> None:
        """Make a path current, and `entry` on it; by default the entry at the present depth."""
        if self.run and self.entry:
            entries = self.run.path(number).entries
            self.entry = entry or entries[min(self.entry.depth, len(entries) - 1)]
            self.path = number
            self.position_changed.emit()

    def select_entry(self, entry: Entry) -> None:
        """Make an entry current, and the best path through it once that is known."""
        if self.rated:
            paths = entry.path_range
            self.select_path(paths[int(self.rated.ranks[paths.start : paths.stop].argmin())], entry)
        else:
            self.path, self.entry = None, entry
            self.position_changed.emit()

    def show_path(self, position: int, number: int | None = None) -> None:
        """Go to a run, and to one of its paths, in the tree."""
        self.select_run(position)
        if self.run and number is not None:
            self.select_path(number, self.run.path(number).leaf)
        self.path_requested.emit()

    def set_judgments(self, judgments: Judgments) -> None:
        """After judgments were added to the data's own, as Classify does."""
        if self.data:
            self.data, self._verdicts = self.data.with_judgments(judgments), None
            self._measure()
            self.judgments_changed.emit()

    def change_gold(self, data: OpenData | None) -> None:
        """Show the open runs with other gold, which ends what could be undone."""
        has_same_runs = data and self.dataset and len(data.dataset) == len(self.dataset)
        self.history = None
        self.show_data(data, self.position if has_same_runs else None)

    def apply_change(self, change: AnnotationChange) -> None:
        """Follow annotations that were stored. Only a corrected reference changes a figure."""
        assert self.data
        self.data = self.data.annotated(change)
        if change.corrected_texts:
            self._verdicts = None
            self._measure()
            self.judgments_changed.emit()
        self.annotations_changed.emit()
        self.history_changed.emit()

    def apply_step(self, step: JudgingStep) -> None:
        """Follow a judgment that was stored, or its undoing."""
        assert self.data
        self.data, self._verdicts = self.data.with_judgments(step.applied_to(self.judgments)), None
        listed = self.data.variants[self._variant_number].dataset
        if step.text_id in listed:
            self.findings.note_judged(listed)
        self.judgments_changed.emit()
        self.history_changed.emit()
