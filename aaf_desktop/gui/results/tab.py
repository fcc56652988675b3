"""The Results tab: the evaluation of all open runs, one plot or table at a time."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial
from itertools import pairwise
from pathlib import Path

from PySide6.QtCore import QSignalBlocker, Qt, QTimer, QUrl
from PySide6.QtGui import QDesktopServices, QFocusEvent, QHideEvent, QShowEvent
from PySide6.QtWidgets import QComboBox, QLabel, QWidget

from aaf_desktop.analysis.averages import UNDEFINED
from aaf_desktop.analysis.cohorts import Cohort, Family
from aaf_desktop.analysis.evaluation import Evaluation
from aaf_desktop.analysis.ratings import Custom
from aaf_desktop.analysis.scores import MAPPINGS
from aaf_desktop.analysis.series import Point
from aaf_desktop.files.outputs import WouldOverwrite
from aaf_desktop.gui.dialogs import (
    choose_file,
    choose_target,
    offer_to_overwrite,
    show_error,
    show_message,
)
from aaf_desktop.gui.jobs import Job
from aaf_desktop.gui.results.evaluator import Request, request_of
from aaf_desktop.gui.results.pane import ContentPane
from aaf_desktop.gui.results.view_list import ViewList
from aaf_desktop.gui.results.weights import WeightsDialog
from aaf_desktop.gui.widgets import Hinted, button, column, label, panel, row, tooltip
from aaf_desktop.gui.workspace import Workspace
from aaf_desktop.model.errors import AafError
from aaf_desktop.report.facts import MODEL_LABELLED
from aaf_desktop.report.views import Focus
from aaf_desktop.report.writer import write_report

_GOLD_FILTERS = "Judgments (*.json *.csv *.tsv *.jsonl)"
_NO_RUNS = "Open some runs, such as the samples, to compare them with a gold standard."
_NO_GOLD = (
    "Results compare the paths with a gold standard, and none of the open texts is judged.\n"
    "Classify their hypotheses, or open the judgments that were made for them."
)
_WORKING = "Scoring and ranking the paths…"
_MAPPING_NAMES = {"strict": "Strict", "lenient": "Lenient", "half": "Half credit"}
_UNDEFINED_NAMES = {"zero": "Count as 0", "skip": "Skip"}


def _choice(names: Mapping[str, str], meanings: Mapping[str, str]) -> QComboBox:
    box = QComboBox()
    for position, (key, name) in enumerate(names.items()):
        box.addItem(name, key)
        box.setItemData(position, tooltip(f"{name}: {meanings[key]}."), Qt.ItemDataRole.ToolTipRole)
    box.setToolTip(tooltip("\n".join(f"{name}: {meanings[key]}." for key, name in names.items())))
    return box


def _named(text: str, field: QWidget) -> tuple[QLabel, QWidget]:
    name = label(text, wrap=False)
    name.setBuddy(field)
    field.setAccessibleName(text)
    return name, field


class ResultsTab(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._request: Request | None = None
        self._job: Job | None = None
        self._cohorts: list[tuple[Family, Cohort]] = []
        self._picked: tuple[str, str] | None = None
        self.evaluation: Evaluation | None = None
        self.weights: WeightsDialog | None = None
        self._soon = QTimer(self, singleShot=True, interval=0)
        self._soon.timeout.connect(self._refresh)
        self._build()
        for changed in (
            workspace.dataset_changed,
            workspace.judgments_changed,
            workspace.choice_changed,
            workspace.rating_changed,
        ):
            changed.connect(self._soon.start)
        workspace.run_changed.connect(self._follow_run)
        workspace.jobs.changed.connect(self._notice_cancelling)

    def _build(self) -> None:
        self.strategy = QComboBox(sizeAdjustPolicy=QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.strategy.setMaximumWidth(260)
        self.strategy.currentIndexChanged.connect(self._pick)
        self.mapping = _choice(_MAPPING_NAMES, MAPPINGS)
        self.mapping.currentIndexChanged.connect(self._set_mapping)
        self.undefined = _choice(_UNDEFINED_NAMES, UNDEFINED)
        self.undefined.currentIndexChanged.connect(self._refresh)
        choices = row(
            *_named("Strategy", self.strategy),
            *_named("Classes", self.mapping),
            *_named("Undefined values", self.undefined),
            None,
            weigh := button("Weights…", self.adjust_weights, symbol="tune"),
        )
        self.banner = panel(row(label(MODEL_LABELLED), margin=5), "banner")
        self.views = ViewList()
        self.views.currentRowChanged.connect(self._show_view)
        self.pane = ContentPane(self._workspace)
        self.pane.activated.connect(self._open)
        self.coverage = label(role="muted")
        self.classify_button = button("Classify the unjudged…", self._classify)
        footer = row(
            self.coverage,
            self.classify_button,
            gold := button("Open gold…", self._choose_gold),
            export := button("Export report…", self.export_report, primary=True),
            grow=self.coverage,
        )
        body = row(self.views, self.pane, grow=self.pane)
        self._remedies = panel(
            row(
                button("Classify…", self._classify, primary=True),
                button("Open gold…", self._choose_gold),
            )
        )
        content = panel(column(choices, self.banner, body, footer, margin=8, grow=body))
        self.hinted = Hinted(content, self._remedies)
        self.setLayout(column(self.hinted))
        above = (self.strategy, self.mapping, self.undefined, weigh, self.views)
        within = (self.pane.plot, self.pane.table, self.pane.save_button)
        for first, second in pairwise((*above, *within, self.classify_button, gold, export)):
            self.setTabOrder(first, second)
        self._hint(_NO_RUNS)

    def showEvent(self, event: QShowEvent) -> None:
        self._soon.start()

    def focusInEvent(self, event: QFocusEvent) -> None:
        if self.evaluation:
            self.views.setFocus()

    def hideEvent(self, event: QHideEvent) -> None:
        if not event.spontaneous() and (self._job or self.evaluation is None):
            self._stop()
            self._request = None

    def _hint(self, text: str) -> None:
        self.evaluation, self._cohorts = None, []
        self.hinted.show_hint(text)
        self._remedies.setVisible(text == _NO_GOLD)

    def _now(self) -> Request:
        return request_of(self._workspace, self.undefined.currentData())

    def _nothing_to_show(self) -> str:
        workspace = self._workspace
        if any(workspace.judgments.of(opened.words[0]) for opened in self._now().runs):
            return ""
        return _NO_GOLD if workspace.dataset else _NO_RUNS

    def _refresh(self) -> None:
        request, jobs = self._now(), self._workspace.jobs
        if request == self._request:
            return
        if not self.isVisible():
            self._request = None
            self._hint(_WORKING)
            return
        self._request = request
        with QSignalBlocker(self.mapping):
            self.mapping.setCurrentIndex(self.mapping.findData(request.method.mapping))
        if hint := self._nothing_to_show():
            self._stop()
            self._hint(hint)
            return
        if self.evaluation is None:
            self._hint(_WORKING)
        self._job = jobs.start(
            "Results", request.evaluate, self._arrived, failed=self._failed, key="results"
        )

    def _notice_cancelling(self) -> None:
        if self._job and self._job not in self._workspace.jobs.running:
            if self._job.cancelled:
                self._hint("Stopped. Come back to this tab to compute the results.")
            self._job = None

    def _stop(self) -> None:
        self._workspace.jobs.cancel("results")
        self._job = None

    def _failed(self, error: BaseException) -> None:
        if isinstance(error, AafError):
            self._hint(str(error))
        else:
            self._hint("The results could not be computed.")
            self._workspace.jobs.failed.emit(error)

    def _arrived(self, evaluation: Evaluation) -> None:
        if not evaluation.families:
            self._hint(_NO_GOLD)
            return
        self.evaluation = evaluation
        self.hinted.show_hint("")
        if self.hasFocus():
            self.views.setFocus()
        self.banner.setVisible(evaluation.judgments.model_labelled)
        self.coverage.setText(evaluation.coverage)
        self.coverage.setToolTip(tooltip(evaluation.judgments.origin))
        self.classify_button.setEnabled(any(evaluation.unjudged.values()))
        self._list_cohorts(evaluation)
        self._show_view()

    def _list_cohorts(self, evaluation: Evaluation) -> None:
        families = evaluation.families
        self._cohorts = [(family, cohort) for family in families for cohort in family.cohorts]
        names = [(family.name, cohort.name) for family, cohort in self._cohorts]
        current = self._workspace.file
        own = (f for f in families if any(run.source == current for run in f.runs))
        family = next(own, families[0])
        wanted = self._picked if self._picked in names else (family.name, family.widest.name)
        with QSignalBlocker(self.strategy):
            self.strategy.clear()
            self.strategy.addItems([": ".join(name[len(families) == 1 :]) for name in names])
            self.strategy.setCurrentIndex(names.index(wanted))

    def _pick(self, position: int) -> None:
        if self._cohorts:
            family, cohort = self._cohorts[position]
            self._picked = family.name, cohort.name
            self._show_view()

    def _picked_name(self) -> str | None:
        return self._picked[1] if self._picked else None

    def _set_mapping(self) -> None:
        self._workspace.choose(mapping=self.mapping.currentData())

    def _follow_run(self) -> None:
        if self.views.view.scope == "run":
            self._request = None
            self._soon.start()

    def _show_view(self) -> None:
        evaluation, view, current = self.evaluation, self.views.view, self._workspace.file
        if evaluation is None:
            return
        several = len(evaluation.families) > 1
        self.strategy.setEnabled(view.scope == "strategy" or (several and view.scope != "run"))
        run = next((run for run in evaluation.runs if current and run.source == current), None)
        focus = Focus(evaluation, *self._cohorts[self.strategy.currentIndex()], run)
        self._workspace.jobs.start(
            view.label,
            lambda progress: view.make(focus),
            partial(self.pane.show_content, method=evaluation.method),
            key="results view",
        )

    def _open(self, point: Point) -> None:
        for position, opened in enumerate(self._now().runs):
            if opened.file == point.run.source:
                self._workspace.show_path(position, point.path)

    def _classify(self) -> None:
        runs = list(range(len(self._now().runs)))
        if self.evaluation:
            wanting = {run.source for run in self.evaluation.runs if run.unjudged}
            runs = [n for n in runs if self._now().runs[n].file in wanting]
        self._workspace.classify_requested.emit(runs)

    def _choose_gold(self) -> None:
        choose_file(self, "Open a gold standard", self._workspace.use_gold, _GOLD_FILTERS)

    def adjust_weights(self) -> None:
        """Open the dialog that adjusts, fits and saves a weighted rating."""
        if self._workspace.run is None:
            show_message(self.window(), "Open a run first: its layers are what gets a weight.")
            return
        self.weights = self.weights or WeightsDialog(
            self._workspace, self._picked_name, self.window()
        )
        self.weights.show()
        self.weights.raise_()
        self.weights.activateWindow()

    def export_report(self) -> None:
        """Ask for a folder, write the report on all open runs there, and show it."""
        if hint := self._nothing_to_show():
            show_message(self.window(), hint)
        else:
            choose_target(
                self.window(), "Name the report's folder", Path.home() / "report", self._export
            )

    def _export(self, folder: Path, *, force: bool = False) -> None:
        request = self._now()
        method = request.method
        work = partial(
            write_report,
            [opened.file for opened in request.runs if opened.file],
            folder,
            gold=request.judgments,
            mapping=method.mapping,
            undefined=method.undefined,
            # A plug-in's function cannot be sent to another process, but its name can.
            ratings=[r.name if isinstance(r, Custom) else r for r in method.ratings],
            over=method.over,
            force=force,
        )

        def failed(error: BaseException) -> None:
            if isinstance(error, WouldOverwrite):
                offer_to_overwrite(self.window(), error, lambda: self._export(folder, force=True))
            else:
                show_error(self.window(), error)

        jobs = self._workspace.jobs
        jobs.start("Writing the report", work, self._exported, failed=failed, process=True)

    def _exported(self, page: Path) -> None:
        self._workspace.said.emit(f"The report is in {page}.")
        QDesktopServices.openUrl(QUrl.fromLocalFile(page))
