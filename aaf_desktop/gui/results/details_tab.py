"""The Details tab: every other plot and table of the report, one at a time."""

from __future__ import annotations

from collections.abc import Mapping
from itertools import pairwise

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QComboBox, QWidget

from aaf_desktop.gui.parts.widgets import button, column, label, row, tooltip
from aaf_desktop.gui.results.evaluation_tab import EvaluationTab
from aaf_desktop.gui.results.view_list import ViewList
from aaf_desktop.gui.workspace import Workspace
from aaf_desktop.measuring.evaluation.focus import EvaluationFocus
from aaf_desktop.measuring.statistics.averages import UNDEFINED
from aaf_desktop.metrics.criterion import MAPPINGS
from aaf_desktop.metrics.metric_catalog import F1
from aaf_desktop.views.held_out_notes import evaluation_notes
from aaf_desktop.views.report.sections import DETAIL_VIEWS, EvaluationView

_MAPPING_NAMES = {"strict": "Strict", "lenient": "Lenient", "half": "Half credit"}
_UNDEFINED_NAMES = {"zero": "Undefined as 0", "skip": "Skip undefined"}


def _choice(name: str, names: Mapping[str, str], meanings: Mapping[str, str]) -> QComboBox:
    box = QComboBox()
    box.setAccessibleName(name)
    explained = [f"{shown}: {meanings[key]}." for key, shown in names.items()]
    for position, (key, shown) in enumerate(names.items()):
        box.addItem(shown, key)
        box.setItemData(position, tooltip(explained[position]), Qt.ItemDataRole.ToolTipRole)
    box.setToolTip(tooltip("\n".join(explained)))
    return box


class DetailsTab(EvaluationTab):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "Details")
        self.all_layers.setChecked(True)
        self.views = ViewList(DETAIL_VIEWS)
        self.views.currentRowChanged.connect(self.show_view)
        self.mapping = _choice("Classes", _MAPPING_NAMES, MAPPINGS)
        self.mapping.currentIndexChanged.connect(self._set_mapping)
        self.undefined = _choice("Undefined values", _UNDEFINED_NAMES, UNDEFINED)
        self.undefined.currentIndexChanged.connect(self._set_undefined)
        self.judged_note = label(role="muted")
        self.classify_button = button("Classify the unjudged…", self.classify_unjudged)
        export = button("Export report…", self.export_report, primary=True)
        choices = column(self.views, self.all_layers, self.mapping, self.undefined, grow=self.views)
        body = row(choices, self.pane, grow=self.pane)
        footer = row(self.judged_note, self.classify_button, export, grow=self.judged_note)
        self._lay_out(column(body, footer, margin=8, grow=body), self.views)
        within = (self.pane.plot, self.pane.table, self.pane.series_button, self.pane.save_button)
        rest = (self.all_layers, self.mapping, self.undefined, self.classify_button, export)
        fields: list[QWidget] = [self.views, *within, *rest]
        for first, second in pairwise(fields):
            self.setTabOrder(first, second)

    @property
    def view(self) -> EvaluationView:
        return self.views.view

    def _sentence(self, focus: EvaluationFocus) -> str:
        evaluation = focus.evaluation
        cautions = evaluation.dataset.judgments.cautions
        return " ".join([evaluation.judged_sentence, *cautions, *evaluation_notes(evaluation)])

    def _show_sentence(self, sentence: str, focus: EvaluationFocus) -> None:
        judgments, method = focus.evaluation.dataset.judgments, focus.method
        self.judged_note.setText(sentence)
        self.judged_note.setToolTip(tooltip(judgments.origin))
        self.classify_button.setEnabled(bool(focus.evaluation.unjudged.any()))
        with QSignalBlocker(self.mapping):
            self.mapping.setCurrentIndex(self.mapping.findData(method.mapping))
        self.mapping.setVisible(bool(judgments))  # references have no RATHER classes
        self.undefined.setVisible(method.metric is F1)

    def _set_mapping(self) -> None:
        self._workspace.choose(mapping=self.mapping.currentData())

    def _set_undefined(self) -> None:
        self.live.set_undefined(self.undefined.currentData())
