"""How judgments look in the tree and the tables, and the keys that change them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence

from PySide6.QtGui import QColor, QKeyEvent
from PySide6.QtWidgets import QWidget

from aaf_desktop.gui.study.keys import HeldKeys, digit_of
from aaf_desktop.gui.theme import colours
from aaf_desktop.gui.workspace import Workspace
from aaf_desktop.model.judgments import Subject, Verdict

_MARKS = dict(zip(Verdict, ("✓", "(✓)", "(✗)", "✗"), strict=True))
LEGEND = ", ".join(f"{mark} {verdict.label}" for verdict, mark in _MARKS.items())


def verdicts_text(verdicts: Sequence[Verdict | None]) -> str:
    """One verdict in words, several as counted marks."""
    if len(verdicts) == 1:
        return verdicts[0].label if verdicts[0] else ""
    counts = Counter(verdicts)
    return "  ".join(f"{counts[v]}{mark}" for v, mark in _MARKS.items() if counts[v])


def verdicts_colour(verdicts: Sequence[Verdict | None]) -> QColor:
    signs = {verdict and verdict > 0 for verdict in verdicts}
    c = colours()
    return QColor(c.good if signs == {True} else c.bad if signs == {False} else c.text)


class JudgingKeys(HeldKeys):
    """Keys 1 to 4 give a class to the `subjects` that a view has current. Holding judges once."""

    def __init__(
        self, view: QWidget, workspace: Workspace, subjects: Callable[[], Sequence[Subject]]
    ) -> None:
        self._workspace, self._subjects = workspace, subjects
        super().__init__(view)

    def take(self, event: QKeyEvent) -> bool:
        digit = digit_of(event) if event.text() else None  # without Num Lock, the keypad navigates
        if digit and not self.repeats(event):
            self._workspace.judge(self._subjects(), list(Verdict)[digit - 1])
        return bool(digit)
