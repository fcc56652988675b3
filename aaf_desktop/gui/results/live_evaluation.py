"""Keeps an evaluation in step with the workspace, for as long as someone looks at it."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import partial

from PySide6.QtCore import QObject, QTimer, Signal

from aaf_desktop.basics.errors import AafError
from aaf_desktop.basics.progress import Progress
from aaf_desktop.gui.jobs import Job
from aaf_desktop.gui.workspace import Workspace
from aaf_desktop.measuring.defaults import criterion_for
from aaf_desktop.measuring.evaluation.method import EvaluationMethod, path_metric
from aaf_desktop.measuring.evaluation.pipelines import Evaluation, evaluate_dataset
from aaf_desktop.measuring.statistics.grouping import grouping_choices
from aaf_desktop.ratings.rating_catalog import default_rating
from aaf_desktop.trees.dataset import Dataset, block_of
from aaf_desktop.window_state.criterion_choice import CriterionChoice

NO_RUNS = "Open some runs, such as the samples, to compare them with a gold standard."
NO_GOLD = (
    "This compares the paths with a gold standard, and none of the open texts has one.\n"
    "Classify their hypotheses, or open the references or judgments that were made for them."
)
_WORKING = "Scoring and ranking the paths…"


def method_of(workspace: Workspace, undefined: str = "zero") -> EvaluationMethod:
    """Under F1, in every layer. While the current run has its own rating, so has every other."""
    rating, run, choice = workspace.rating, workspace.run, workspace.choice
    method = EvaluationMethod(choice.mapping, undefined, normalise=choice.normalise)
    if run is None or rating == default_rating(block_of(run)):
        return method
    return replace(method, ratings=(rating,), over=getattr(rating, "over", None))


@dataclass(frozen=True)
class _Request:
    """The workspace at one moment, which a job may read while the user works on.

    `listed` holds the runs that the toolbar's defaults go by.
    """

    dataset: Dataset
    listed: Dataset
    choice: CriterionChoice
    method: EvaluationMethod

    def evaluate(self, earlier: Evaluation | None, progress: Progress) -> Evaluation:
        metric = criterion_for(self.listed, self.choice.layer, self.choice.metric).metric
        layer = None if self.method.every_layer else self.choice.layer
        group = self.choice.group if self.choice.group in grouping_choices(self.dataset) else None
        method = replace(self.method, metric=path_metric(metric), layer=layer, group=group)
        return evaluate_dataset(self.dataset, method, earlier=earlier, progress=progress)


class LiveEvaluation(QObject):
    """`latest` stays while its successor is worked out, unless it is about other runs.

    Without one, `problem` says why.
    """

    changed = Signal()

    def __init__(self, workspace: Workspace, title: str, parent: QObject) -> None:
        super().__init__(parent)
        self.latest: Evaluation | None = None
        self.problem = NO_RUNS
        self.undefined, self.every_layer = "zero", False
        self._workspace, self._title = workspace, title
        self._is_watched = False
        self._request: _Request | None = None
        self._job: Job | None = None
        self._earlier: Evaluation | None = None
        self._soon = QTimer(self, singleShot=True, interval=0)
        self._soon.timeout.connect(self._refresh)
        workspace.dataset_changed.connect(self._drop_other_runs)
        for signal in (
            workspace.variant_changed,
            workspace.judgments_changed,
            workspace.choice_changed,
            workspace.rating_changed,
        ):
            signal.connect(self._soon.start)
        workspace.jobs.changed.connect(self._notice_cancelling)

    def watch(self, is_watched: bool) -> None:
        self._is_watched = is_watched
        if is_watched:
            self._soon.start()
        elif self._job or self.latest is None:
            self._give_up(_WORKING)
            self._request = None

    def set_undefined(self, rule: str) -> None:
        self.undefined = rule
        self._soon.start()

    def set_every_layer(self, every_layer: bool) -> None:
        self.every_layer = every_layer
        self._soon.start()

    def _drop_other_runs(self) -> None:
        """A point of the old plot would lead to whatever run has its position now."""
        self._give_up(_WORKING if self._workspace.dataset else NO_RUNS)
        self._request = None
        self._soon.start()

    def _refresh(self) -> None:
        workspace = self._workspace
        dataset, variant = workspace.dataset, workspace.variant
        if dataset is None or variant is None or not dataset.has_gold:
            self._request = self._earlier = None
            self._give_up(NO_GOLD if dataset else NO_RUNS)
            return
        method = replace(method_of(workspace, self.undefined), every_layer=self.every_layer)
        request = _Request(dataset, variant.dataset, workspace.choice, method)
        if request == self._request:
            return
        self._request = request if self._is_watched else None
        if self.latest is None or not self._is_watched:
            self._give_up(_WORKING)
        if self._is_watched:
            self._job = None
            self._job = workspace.jobs.start(
                self._title,
                partial(request.evaluate, self._earlier),
                self._arrive,
                failed=self._fail,
                key=self._title,
            )

    def _arrive(self, evaluation: Evaluation) -> None:
        self._job, self._earlier = None, evaluation
        if evaluation.pipelines:
            self.latest, self.problem = evaluation, ""
            self.changed.emit()
        elif evaluation.judged.any():
            metric = evaluation.method.metric.title
            self._give_up(f"No text has gold for {metric} here. Choose another layer or metric.")
        else:
            self._give_up(NO_GOLD)

    def _fail(self, error: BaseException) -> None:
        if isinstance(error, AafError):
            self._give_up(str(error))
        else:
            self._give_up("The figures could not be computed.")
            self._workspace.jobs.failed.emit(error)

    def _notice_cancelling(self) -> None:
        if self._job and self._job.cancelled:
            self._give_up("Stopped. Come back to this tab to compute the figures.")

    def _give_up(self, problem: str) -> None:
        self._job, self.latest, self.problem = None, None, problem
        self._workspace.jobs.cancel(self._title)
        self.changed.emit()
