"""Compare the listed texts' results with another system's."""

from __future__ import annotations

from functools import partial

from PySide6.QtWidgets import QWidget

from aaf_desktop.api.comparing import compare, system_names
from aaf_desktop.basics.errors import AafError
from aaf_desktop.basics.progress import Progress
from aaf_desktop.gui.next_steps.job_dialog import JobDialog
from aaf_desktop.gui.parts.dialogs import PathField, choose_folder
from aaf_desktop.gui.parts.widgets import button, row
from aaf_desktop.gui.workspace import Workspace
from aaf_desktop.views.conclusion import Conclusion
from aaf_desktop.views.system_comparison import SystemComparison
from aaf_desktop.views.text_lists import won_by

_INTRO = (
    "Compares what the toolbar's rating chooses here (A) with what another system chooses (B), on "
    "the texts whose ids they share. B needs no gold of its own."
)


class CompareDialog(JobDialog):
    def __init__(self, parent: QWidget, workspace: Workspace) -> None:
        super().__init__(parent, workspace, "Compare with", "Compare", _INTRO)
        self._found: SystemComparison | None = None
        self.other = PathField("The other system", hint="A data set, n-best lists or a ranking")
        folder = button("Folder…", lambda: choose_folder(self, "A folder", self.other.set_path))
        self.fields.addRow("System B", row(self.other, folder, grow=self.other))
        self.listers = [
            button(f"List the texts that &{side} wins", partial(self._list, number))
            for number, side in enumerate("AB")
        ]
        for made in self.listers:
            self.result_buttons.addWidget(made)
        self.other.setFocus()

    def begin(self) -> None:
        workspace, other = self.workspace, self.other.path()
        data, variant, choice = workspace.data, workspace.variant, workspace.choice
        assert data and variant
        if other is None:
            raise AafError("choose the other system's file or folder")
        uses_other_judgments = data.gold_file and not data.gold_is_references
        work = partial(
            compare,
            variant.dataset,
            other,
            gold=workspace.judgments if uses_other_judgments else None,
            layer=choice.layer if choice.layer in variant.dataset.layers else None,
            metric=choice.metric,
            group=self.workspace.group,
            ratings=(workspace.rating, None),
            normalise=choice.normalise,
            mapping=choice.mapping,
            names=system_names(data.sources[0], other),
        )

        def compared(progress: Progress) -> tuple[SystemComparison, Conclusion]:
            found = work(progress=progress)
            return found, found.conclusion

        self.run(compared, lambda result: self._show(*result))

    def _show(self, found: SystemComparison, conclusion: Conclusion) -> None:
        self._found = found
        self.show_result(*conclusion, *found.tables())
        for made, wins in zip(self.listers, (found.gain.worse, found.gain.better), strict=True):
            made.setEnabled(bool(wins))

    def _list(self, side: int) -> None:
        found, variant = self._found, self.workspace.variant
        if found and variant and found.diagnoses[0].dataset.ids == variant.dataset.ids:
            self.workspace.texts_requested.emit(*won_by(found, side))
        else:
            self.say("Other runs are listed now. Compare again.", error=True)
