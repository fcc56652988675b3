"""The Tree tab: a text, what happened in it, its tree in three views, and the hypotheses."""

from __future__ import annotations

import html
from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QEvent, Qt, QTimer
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QButtonGroup, QPushButton, QSplitter, QToolButton, QWidget

from aaf_desktop.basics.words import excerpt, locate, shorten
from aaf_desktop.files.places import IS_BUNDLE
from aaf_desktop.files.writing import file_stem
from aaf_desktop.gui.inspect.answers_table import AnswersTable
from aaf_desktop.gui.inspect.details import OfferDetails
from aaf_desktop.gui.inspect.diagram import ZOOM_STEP, Diagram
from aaf_desktop.gui.inspect.diagram_painter import DIAGRAM
from aaf_desktop.gui.inspect.hypotheses import HypothesesTable
from aaf_desktop.gui.inspect.outline import Outline
from aaf_desktop.gui.inspect.reader import Reader
from aaf_desktop.gui.inspect.tree_cursor import MOST_REFERENCES, TreeCursor
from aaf_desktop.gui.parts.dialogs import choose_target
from aaf_desktop.gui.parts.icons import icon
from aaf_desktop.gui.parts.theme import colours
from aaf_desktop.gui.parts.widgets import button, column, highlighted, label, panel, row, tooltip
from aaf_desktop.gui.study.media_bar import MediaBar
from aaf_desktop.gui.texts.model import OUTCOME_MARKS
from aaf_desktop.gui.workspace import Workspace
from aaf_desktop.trees.run import Run
from aaf_desktop.views.text_cells import NOTE_MARK
from aaf_desktop.views.tree.explain import what_happened
from aaf_desktop.views.tree.path_lists import run_table
from aaf_desktop.views.tree.value_search import matcher

_HOLD_MILLISECONDS = 150
_WIDTH_FOR_DETAILS, _HEIGHT_FOR_TABLE = 55, 23  # in lines of text


class TreeTab(QWidget):
    def __init__(self, workspace: Workspace, what_if: Callable[[], object]) -> None:
        super().__init__()
        self._workspace = workspace
        self.place = place = TreeCursor(workspace, self)
        self.heading, self.sentence = label(role="sentence"), label()
        for text, name in ((self.heading, "Text"), (self.sentence, "What happened")):
            text.setTextFormat(Qt.TextFormat.RichText)
            text.setAccessibleName(name)
            text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.sentence.setIndent(4)
        self.diagram, self.outline = Diagram(place), Outline(place)
        self.reader, self.answers = Reader(workspace, place), AnswersTable(place)
        self.media = MediaBar(workspace)
        self.table, self.details = HypothesesTable(place), OfferDetails(place, workspace.jobs)
        self._what_if = _tool(
            "What if: pick or type another hypothesis here", "source-branch", what_if
        )
        if IS_BUNDLE:
            self._what_if.hide()
        self._zooms = [
            _tool(
                "Zoom out (−)", "magnify-minus-outline", partial(self.diagram.zoom, 1 / ZOOM_STEP)
            ),
            _tool("Zoom in (+)", "magnify-plus-outline", partial(self.diagram.zoom, ZOOM_STEP)),
        ]
        export = _tool("Export the diagram as SVG or PNG", "tray-arrow-down", self.export)
        self._switch = QButtonGroup(self)
        self._views: dict[QWidget, QPushButton] = {
            view: self._view_button(type(view).__name__, view)
            for view in (self.diagram, self.outline, self.reader)
        }
        tools = row(*self._zooms, export, self._what_if, *self._views.values())
        tools.setSpacing(2)
        top = row(self.heading, column(tools, None), grow=self.heading)

        self._below = QSplitter(handleWidth=8)
        self._below.addWidget(panel(column(self.table, self.answers, margin=3), "card"))
        self._below.addWidget(panel(column(self.details, margin=3), "card"))
        self._below.setSizes([7400, 2600])
        self.splitter = QSplitter(Qt.Orientation.Vertical, handleWidth=8)
        self._card = panel(column(self.diagram, self.outline, margin=3), "card")
        self.splitter.addWidget(panel(column(self._card, self.reader)))
        self.splitter.addWidget(self._below)
        self.splitter.setCollapsible(0, False)
        self.splitter.setMinimumHeight(9 * self.fontMetrics().height())
        self.splitter.setSizes([7200, 2800])
        self.setLayout(
            column(
                top,
                row(self.sentence, self.media, grow=self.sentence),
                self.splitter,
                grow=self.splitter,
            )
        )
        self.layout().setSpacing(4)  # type: ignore[union-attr]
        self.layout().setContentsMargins(0, 6, 0, 0)  # type: ignore[union-attr]
        self.setStyleSheet("QAbstractItemView:!focus { border-color: transparent; }")
        self.show_view(self.diagram)

        self._hold = QTimer(self, singleShot=True, interval=_HOLD_MILLISECONDS)
        self._hold.timeout.connect(partial(self.setUpdatesEnabled, True))
        place.tree_changed.connect(self._show_tree)
        place.assessed.connect(self._write_sentence)
        place.moved.connect(self._write_heading)
        place.moved.connect(self._fit_below)
        place.gold_changed.connect(self._write_heading)
        place.gold_changed.connect(self._write_sentence)
        self._show_tree()

    def _view_button(self, name: str, view: QWidget) -> QPushButton:
        made = button(name, partial(self.show_view, view))
        made.setCheckable(True)
        self._switch.addButton(made)
        return made

    def show_view(self, view: QWidget) -> None:
        """The diagram, the outline or the Reader."""
        for each in self._views:
            if each is not view:
                each.hide()
        self._card.setVisible(view is not self.reader)
        view.show()
        self._fit_below()
        self._views[view].setChecked(True)
        for zoom in self._zooms:
            zoom.setEnabled(view is self.diagram)
        self.setFocusProxy(view)
        if self.isVisible():
            view.setFocus()

    def switch_view(self) -> None:
        self.show_view(self.diagram if self.diagram.isHidden() else self.outline)

    def _fit_below(self) -> None:
        """Below the Reader, samples are gathered by their answers."""
        is_reading = not self.reader.isHidden()
        gathers = is_reading and bool(self.answers.rows.groups)
        self.answers.setVisible(gathers)
        self.table.setVisible(not gathers)
        is_wide = self.width() > _WIDTH_FOR_DETAILS * self.fontMetrics().height()
        self._below.widget(1).setVisible(is_wide and not gathers)  # type: ignore[union-attr]
        is_low = self.height() < _HEIGHT_FOR_TABLE * self.fontMetrics().height()
        self._below.setVisible(not (is_reading and is_low))

    def _show_tree(self) -> None:
        # The next text's tree mostly comes at once, and an empty tab in between would flicker.
        self.setUpdatesEnabled(self.place.tree is not None)
        self._hold.start()
        self._write_heading()
        self._write_sentence()

    def _write_heading(self) -> None:
        if (entry := self._workspace.entry) is None:
            return
        run, offer = entry.run, self.place.offer
        span = locate(run.text, offer.within.word, offer.within.span) if offer else None
        fitting = 2 * self.heading.width() // (self.heading.fontMetrics().averageCharWidth() + 1)
        if run.text.strip():
            self.heading.setText(highlighted(*excerpt(run.text, span, max(fitting - 10, 60))))
        else:  # as in speech, where the reference is the nearest thing to the input
            self.heading.setText(self._name_and_reference(run))
        facts = (f"{name}: {fact}" for name, fact in run_table(run).rows)
        self.heading.setToolTip(tooltip("\n".join([run.text[:2000], "", *facts]).strip()))
        self._what_if.setEnabled(offer is not None)

    def _name_and_reference(self, run: Run) -> str:
        name, metrics = run.provenance.text_id or "A text without words", self.heading.fontMetrics()
        room = self.heading.width() - metrics.horizontalAdvance(f"{name} “”") - 24
        said = ""
        if 0 < len(references := self.place.references(0)) <= MOST_REFERENCES and room > 60:
            fitted = metrics.elidedText(
                shorten(references[0], 300), Qt.TextElideMode.ElideRight, room
            )
            said = f" <span style='color: {colours().muted}'>“{html.escape(fitted)}”</span>"
        return html.escape(name) + said

    def _write_sentence(self) -> None:
        tree, assessment = self.place.tree, self.place.assessment
        text = html.escape(what_happened(tree, assessment)) if tree else "Rating the paths…"
        if assessment and assessment.outcome:
            mark, colour = OUTCOME_MARKS[assessment.outcome]
            outcome = f"{mark} {assessment.outcome.label.capitalize()}."
            text = f"<b style='color: {getattr(colours(), colour)}'>{outcome}</b> {text}"
        tags, notes = self.place.annotations(None)
        said = [*(f"#{tag}" for tag in tags), *(f"{NOTE_MARK} {note}" for note in notes)]
        if said:
            text += f"<br><b>{html.escape(shorten('  '.join(said), 160))}</b>"
        self.sentence.setText(text)

    def show_match(self, query: str, number: int) -> None:
        """Highlight one of the current entry's hypotheses that hold the query."""
        tree, entry, matches = self.place.tree, self._workspace.entry, matcher(query)
        if tree and entry and entry.run is tree.run:
            rows = [
                row
                for row in tree.offers_with_branches(entry)
                if matches(row.offer.hypothesis.value)
            ]
            self.place.select_offer(rows[number])

    def export(self) -> None:
        if tree := self.place.tree:
            name = f"{file_stem(tree.run.provenance.text_id or 'tree')}.svg"
            filters = "SVG drawing (*.svg);;PNG picture (*.png)"
            choose_target(self, "Export the diagram", name, self._save, filters, kind=DIAGRAM)

    def _save(self, path: Path) -> None:
        self.show_view(self.diagram)
        self.diagram.save(path)
        self._workspace.said.emit(f"Saved {path}")

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_below()
        self._write_heading()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange:
            self._write_heading()
            self._write_sentence()
        super().changeEvent(event)


def _tool(name: str, symbol: str, pressed: Callable[[], object]) -> QToolButton:
    tool = QToolButton(autoRaise=True)
    tool.setIcon(icon(symbol))
    tool.setToolTip(name)
    tool.setAccessibleName(name)
    tool.clicked.connect(lambda: pressed())
    return tool
