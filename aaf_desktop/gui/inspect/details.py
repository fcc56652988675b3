"""Beside the table: the highlighted hypothesis in full, and how its path stands."""

from __future__ import annotations

import html
from functools import partial

from PySide6.QtCore import QEvent, QTimer
from PySide6.QtWidgets import QFrame, QTextBrowser

from aaf_desktop.gui.inspect.marked_text import marked_html
from aaf_desktop.gui.inspect.tree_cursor import MOST_REFERENCES, TreeCursor
from aaf_desktop.gui.jobs import JobRunner
from aaf_desktop.gui.parts.theme import colours
from aaf_desktop.views.tree.branches import Offer
from aaf_desktop.views.tree.explain import standing
from aaf_desktop.views.tree.influence import Influence, influence
from aaf_desktop.views.tree.marking import condensed
from aaf_desktop.views.tree.path_lists import EMPTY_VALUE, confidence_text

_PAUSE_MILLISECONDS = 300  # so that walking through the tree starts no jobs
_MOST_CHARACTERS = 8000


class OfferDetails(QTextBrowser):
    def __init__(self, cursor: TreeCursor, jobs: JobRunner) -> None:
        super().__init__()
        self._cursor, self._jobs = cursor, jobs
        self._influence = ""
        self.setAccessibleName("The highlighted hypothesis in full")
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setTabChangesFocus(True)
        self._pause = QTimer(self, singleShot=True, interval=_PAUSE_MILLISECONDS)
        self._pause.timeout.connect(self._measure)
        cursor.tree_changed.connect(self._follow)
        cursor.moved.connect(self._follow)
        cursor.gold_changed.connect(self._write)
        self._follow()

    def _follow(self) -> None:
        self._influence = ""
        self._jobs.cancel("influence")
        self._pause.start()
        self._write()

    def _measure(self) -> None:
        """Only where a hypothesis is in many branches; elsewhere the tree shows what follows."""
        tree, branch, offer = self._cursor.tree, self._cursor.branch, self._cursor.offer
        if tree and branch and offer and len(branch.taken) > 1 and self.isVisible():
            work = partial(influence, offer, tree.rated.values)
            done = partial(self._show_influence, offer)
            self._jobs.start("Measuring influence", work, done, key="influence")

    def _show_influence(self, offer: Offer, found: Influence) -> None:
        if offer is self._cursor.offer:
            self._influence = found.text
            self._write()

    def _write(self) -> None:
        tree, branch, offer = self._cursor.tree, self._cursor.branch, self._cursor.offer
        if tree is None or branch is None:
            self.clear()
            return
        value = html.escape(branch.placeholder)
        remarks = [standing(tree.rated, self._cursor.path)]
        if offer:
            value = marked_html(
                condensed(offer.label(tree.greedy_at(offer.entry)), _MOST_CHARACTERS)
            )
            several = "" if offer.within.only_one else "Several of its set may be right."
            references = self._cursor.references(offer.entry.depth)
            scores = (
                f"{name}\N{NO-BREAK SPACE}{confidence_text(score)}"
                for name, score in offer.scores.items()
            )
            remarks = [
                offer.hypothesis.description,
                *(f"Reference: {value or EMPTY_VALUE}" for value in references[:MOST_REFERENCES]),
                f"And {more:,} more." if (more := len(references) - MOST_REFERENCES) > 0 else "",
                *remarks,
                self._influence,
                " · ".join(scores),
                several,
            ]
        style = f"margin: 4px 0 0 0; white-space: pre-wrap; color: {colours().muted}"
        paragraphs = (
            f"<p style='{style}'>{html.escape(text[:_MOST_CHARACTERS])}</p>"
            for text in remarks
            if text
        )
        self.setHtml(f"<p style='margin: 0'>{value}</p>{''.join(paragraphs)}")

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange:
            self._write()
        super().changeEvent(event)
