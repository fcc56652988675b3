"""The choice of the texts that belong together in intervals, tests and folds."""

from __future__ import annotations

from PySide6.QtWidgets import QComboBox

from aaf_desktop.gui.workspace import Workspace
from aaf_desktop.measuring.statistics.grouping import NO_GROUPS, grouping_choices


class GroupChooser(QComboBox):
    """It shows the groups that are in force, whether they were chosen or are the default."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.setAccessibleName("Groups of texts that belong together")
        self.setToolTip("Texts that belong together, as one speaker's do, are not independent.")
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.setMaximumWidth(30 * self.fontMetrics().averageCharWidth())
        self.activated.connect(lambda: workspace.choose(group=self.currentData()))
        workspace.diagnosis_changed.connect(self._fill)
        self._fill()

    def _fill(self) -> None:
        variant, diagnosis = self._workspace.variant, self._workspace.diagnosis
        in_force = self._workspace.group or (diagnosis and diagnosis.group) or NO_GROUPS
        choices = grouping_choices(variant.dataset) if variant else [NO_GROUPS]
        if choices != [self.itemData(number) for number in range(self.count())]:
            self.clear()
            for name in choices:
                self.addItem("No groups" if name == NO_GROUPS else f"Groups by {name}", name)
        self.setCurrentIndex(self.findData(in_force))
        self.setEnabled(len(choices) > 1)
