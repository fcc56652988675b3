"""What the Annotate menu and the tags' keys do."""

from __future__ import annotations

from functools import partial

from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QWidget

from aaf_desktop.gui.judgment_edits import TAG_KEYS, annotate
from aaf_desktop.gui.pages import Pages
from aaf_desktop.gui.workspace import Workspace
from aaf_desktop.trees.gold.judgments import Subject
from aaf_desktop.trees.text_ids import TextId


class AnnotateCommands:
    """Each is about the current text or, with `on_hypothesis`, the highlighted hypothesis."""

    def __init__(self, window: QWidget, workspace: Workspace, pages: Pages) -> None:
        self._window, self._workspace, self._pages = window, workspace, pages
        for number, key in enumerate(TAG_KEYS):
            for keys, on_hypothesis in ((key, False), (f"Alt+{key}", True)):
                toggle = partial(self.toggle_tag, number, on_hypothesis=on_hypothesis)
                QShortcut(QKeySequence(keys), window, toggle).setAutoRepeat(False)

    def _target(self, on_hypothesis: bool) -> tuple[TextId, Subject | None] | None:
        page, text = self._pages.run_page, self._workspace.text
        if page is None or text is None or not page.isVisible():
            return None
        if not on_hypothesis:
            return text, None
        if page.tree.isVisible() and (offer := page.tree.place.offer):
            return text, offer.subject.anywhere
        self._workspace.said.emit("Highlight a hypothesis in the tree first.")
        return None

    def toggle_tag(self, number: int, *, on_hypothesis: bool = False) -> None:
        from aaf_desktop.views.annotating import toggle_tag

        if target := self._target(on_hypothesis):
            annotations = self._workspace.annotations
            if number < len(names := list(annotations.tagged)):
                annotate(self._workspace, toggle_tag(annotations, *target, names[number]))
            else:
                self.tag(on_hypothesis=on_hypothesis)

    def tag(self, *, on_hypothesis: bool = False) -> None:
        from aaf_desktop.gui.errors.dialogs import ask_tag

        if target := self._target(on_hypothesis):
            ask_tag(self._window, self._workspace, *target)

    def note(self, *, on_hypothesis: bool = False) -> None:
        from aaf_desktop.gui.errors.dialogs import ask_note

        if target := self._target(on_hypothesis):
            ask_note(self._window, self._workspace, *target)

    def edit_reference(self) -> None:
        from aaf_desktop.gui.errors.dialogs import ReferenceDialog

        if target := self._target(on_hypothesis=False):
            ReferenceDialog(self._window, self._workspace, target[0]).open()
