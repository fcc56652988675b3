"""The toolbar's choice of what results are judged by: a layer and a metric."""

from __future__ import annotations

from PySide6.QtWidgets import QComboBox, QWidget

from aaf_desktop.gui.parts.delegates import add_described, described_box
from aaf_desktop.gui.parts.widgets import label, row
from aaf_desktop.gui.workspace import Workspace

_MEANINGS = {
    "accuracy": "The share of texts whose result is right.",
    "f1": "For results of several values: how many are right, and how many right ones are found.",
    "precision": "The share of a result's judged values that are right.",
    "wer": "Word errors against the reference. Lower is better.",
    "cer": "Character errors against the reference. Lower is better.",
    "bleu": "Word sequences shared with the references, as for translations.",
    "chrf": "Character sequences shared with the references, as for translations.",
    "em": "Equal to a reference, but for case, punctuation and articles.",
    "token-f1": "Words shared with a reference, as for answers.",
    "grade": "The mean relevance grade, or reward, of the results.",
    "map": "Mean average precision of the whole ranking.",
    "mrr": "One over the place of the first relevant result.",
    "ndcg@10": "The grades of the first ten results, weighted by their places.",
    "p@10": "The share of the first ten results that are relevant.",
    "recall@100": "The share of relevant results that are among the first hundred.",
}


class CriterionChooser(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.layers = described_box("Judged layer", 9, 240)
        self.layers.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.layers.setMaximumWidth(24 * self.fontMetrics().averageCharWidth())
        self.metrics = described_box("Metric", 9, 600)
        self.setLayout(row(label("Judge by", "muted", wrap=False), self.layers, self.metrics))
        self.layers.activated.connect(self._choose_layer)
        self.metrics.activated.connect(lambda: workspace.choose(metric=self.metrics.currentData()))
        self._filled_for: object = None
        for signal in (workspace.variant_changed, workspace.diagnosis_changed):
            signal.connect(self._fill)

    def _fill(self) -> None:
        workspace = self._workspace
        if workspace.variant is None or workspace.run is None:
            return
        from aaf_desktop.metrics.criterion import Criterion
        from aaf_desktop.metrics.metric_catalog import METRICS, RANKING_METRICS, find_metric

        dataset, choice, findings = workspace.variant.dataset, workspace.choice, workspace.findings
        found = None if findings.is_measuring_all else workspace.diagnosis
        judged = findings.latest.judged_depths if findings.latest else None
        last = Criterion().layer_name(dataset)
        layer = found.layer if found else choice.layer or self.layers.currentText()
        metric = found.metric if found else choice.metric or self.metrics.currentData()
        names = [*METRICS, *(() if workspace.run.tree.holds_several() else RANKING_METRICS)]
        if (state := (dataset.layers, judged, names, layer, metric)) == self._filled_for:
            return
        self._filled_for = state
        self.layers.clear()
        for depth, name in enumerate(dict.fromkeys([*dataset.layers, last])):
            if depth == len(dataset.layers):
                meaning = "Wherever a path ends"
            else:
                meaning = "" if judged is None else "Has gold" if depth in judged else "No gold"
            add_described(self.layers, name, meaning)
        self.layers.setCurrentText(last)
        self.layers.setCurrentText(layer)
        self.metrics.clear()
        for name in dict.fromkeys([*names, metric or names[0]]):
            title = find_metric(name).heading.removesuffix(", %") if name in names else name
            add_described(self.metrics, title, _MEANINGS.get(name, ""), name)
        self.metrics.setCurrentIndex(max(self.metrics.findData(metric), 0))

    def _choose_layer(self) -> None:
        """The last item stands for each path's last node, wherever there is gold for that."""
        workspace, name = self._workspace, self.layers.currentText()
        if workspace.variant:
            layers, findings = workspace.variant.dataset.layers, workspace.findings.latest
            is_judged = findings and len(layers) - 1 in findings.judged_depths
            is_last = self.layers.currentIndex() == self.layers.count() - 1
            workspace.choose(layer=None if name not in layers or (is_last and is_judged) else name)
