"""Beside the table: the highlighted hypothesis in full, and how its path stands."""

from __future__ import annotations

from functools import partial

from PySide6.QtCore import QEvent, QTimer

from aaf_desktop.gui.inspect.tree_cursor import MOST_REFERENCES, TreeCursor
from aaf_desktop.gui.inspect.value_view import ValueView
from aaf_desktop.gui.jobs import JobRunner
from aaf_desktop.views.reading.differing import differing_spans
from aaf_desktop.views.reading.markup import Look
from aaf_desktop.views.reading.typesetting import StyledLine, StyledWords, marked_line, typeset
from aaf_desktop.views.text_cells import NOTE_MARK
from aaf_desktop.views.tree.branches import Offer
from aaf_desktop.views.tree.explain import standing
from aaf_desktop.views.tree.influence import Influence, influence
from aaf_desktop.views.tree.path_lists import EMPTY_VALUE, confidence_text

_PAUSE_MILLISECONDS = 300  # so that walking through the tree starts no jobs
_MOST_CHARACTERS = 4000


class OfferDetails(ValueView):
    def __init__(self, cursor: TreeCursor, jobs: JobRunner) -> None:
        super().__init__("The highlighted hypothesis in full")
        self._cursor, self._jobs = cursor, jobs
        self._influence = ""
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
            self.show_lines("", [])
            return
        value, lines = "", typeset(branch.placeholder)
        remarks = [standing(tree.rated, self._cursor.path)]
        if offer:
            value, label = offer.hypothesis.value, tree.label(offer)
            if "\n" in value or value.startswith(("  ", "\t")):
                lines = _with_lines_kept(value, tree.greedy_at(offer.entry))
            else:
                lines = [marked_line(label.text, label.marks, label.errors)]
            tags, notes = self._cursor.annotations(offer)
            several = "" if offer.within.only_one else "Several of its set may be right."
            references = self._cursor.references(offer.entry.depth)
            scores = (
                f"{name}\N{NO-BREAK SPACE}{confidence_text(score)}"
                for name, score in offer.scores.items()
            )
            remarks = [
                " ".join(f"#{tag}" for tag in tags),
                *(f"{NOTE_MARK} {note}" for note in notes),
                offer.hypothesis.description,
                *(f"Reference: {value or EMPTY_VALUE}" for value in references[:MOST_REFERENCES]),
                f"And {more:,} more." if (more := len(references) - MOST_REFERENCES) > 0 else "",
                *remarks,
                self._influence,
                " · ".join(scores),
                several,
            ]
        for remark in filter(None, remarks):
            parts = remark[:_MOST_CHARACTERS].splitlines()
            lines += [StyledLine("remark", [[StyledWords(x, Look.PLAIN)]]) for x in parts]
        self.show_lines(value, lines)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange:
            self._write()
        super().changeEvent(event)


def _with_lines_kept(value: str, greedy: list[Offer]) -> list[StyledLine]:
    """Its beginning; the Reader has room for all."""
    shown = value[:_MOST_CHARACTERS]
    rival = greedy[0].hypothesis.value[:_MOST_CHARACTERS] if len(greedy) == 1 else shown
    return typeset(shown + "…" * (shown != value), differing_spans(shown, rival)[0])
