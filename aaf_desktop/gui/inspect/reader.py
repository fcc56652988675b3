"""The Reader: the highlighted hypothesis in full, and another value beside it."""

from __future__ import annotations

from functools import partial

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent, QKeySequence, QShortcut, QShowEvent
from PySide6.QtWidgets import QComboBox, QFrame, QWidget

from aaf_desktop.basics.words import isolated, shorten
from aaf_desktop.gui.inspect.judging import JudgingKeys, verdicts_colour
from aaf_desktop.gui.inspect.tree_cursor import TreeCursor
from aaf_desktop.gui.inspect.value_view import ValueView
from aaf_desktop.gui.parts.theme import colours
from aaf_desktop.gui.parts.widgets import ElidedLabel, check_box, column, label, row
from aaf_desktop.gui.workspace import Workspace
from aaf_desktop.views.reading.companions import (
    GREEDY,
    OTHER_SYSTEM,
    REFERENCE,
    THE_TEXT,
    ReadValue,
    ValueToSet,
    as_result_of_a,
    references_to_read,
    rivals_to_read,
    row_of,
    side_by_side,
)
from aaf_desktop.views.reading.typesetting import StyledLine
from aaf_desktop.views.tree.answer_groups import reading_order
from aaf_desktop.views.tree.branches import Offer
from aaf_desktop.views.tree.verdict_words import verdicts_text

_ALONE = "nothing"
_SET_AT_ONCE = 6000  # characters; more are compared in the background
_KEYS = "1–4 judge · ← → another{} · D next difference · V beside · K keep beside"


class _Card(QFrame):
    def __init__(self, name: str, *controls: QWidget) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self.title, self.verdict = ElidedLabel("strong"), label(role="strong", wrap=False)
        self.view = ValueView(name)
        heading = row(self.verdict, self.title, *controls, grow=self.title)
        heading.setContentsMargins(4, 0, 0, 0)
        self.setLayout(column(heading, self.view, margin=5, grow=self.view))
        self.title.setMinimumHeight(self.fontMetrics().height() + 8)


class Reader(QWidget):
    """While systems are compared, the reference stands beside both results."""

    def __init__(self, workspace: Workspace, cursor: TreeCursor) -> None:
        super().__init__()
        self._workspace, self._cursor = workspace, cursor
        self._wanted = GREEDY
        self._kept: ReadValue | None = None
        self._itself: ReadValue | None = None
        self._shown: object = None
        self._is_scrolling = False
        self.beside = QComboBox(minimumContentsLength=11)
        self.beside.setSizeAdjustPolicy(
            QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
        )
        self.beside.view().setMinimumWidth(360)
        self.beside.setAccessibleName("What stands beside it")
        self.beside.activated.connect(lambda: self._put_beside(self.beside.currentText()))
        self.as_written = check_box("As written (M)")
        self.as_written.toggled.connect(self._follow)
        self.remark, self._keys_hint = label(wrap=False), ElidedLabel("muted")
        names = "The highlighted hypothesis", "The value beside it", "The reference"
        self.cards = [_Card(name) for name in names]
        cards = row(*self.cards)
        for position in range(len(names)):
            cards.setStretch(position, 1)
        choices = label("Beside", "muted", wrap=False), self.beside, self.as_written
        footer = row(self._keys_hint, self.remark, *choices, grow=self._keys_hint)
        self.setLayout(column(cards, footer, grow=cards))
        self.setFocusProxy(self.cards[0].view)
        self._judging = JudgingKeys(self.cards[0].view, cursor)
        for card in self.cards:
            card.view.installEventFilter(self)
            card.view.verticalScrollBar().valueChanged.connect(partial(self._scroll_along, card))
        for key, do in (
            ("M", self.as_written.toggle),
            ("V", self._next_companion),
            ("K", self._keep),
            ("D", self._next_difference),
        ):
            QShortcut(QKeySequence(key), self, do)
        cursor.tree_changed.connect(self._show_tree)
        cursor.moved.connect(self._follow)
        cursor.gold_changed.connect(self._follow)
        workspace.comparison_changed.connect(self._follow)

    def show_other_system(self) -> None:
        self._wanted = OTHER_SYSTEM
        self._show_tree()
        self._follow()

    def _show_tree(self) -> None:
        """Systems are compared by their results, so the Reader opens on that of the chosen path."""
        self._kept, tree = None, self._cursor.tree
        if tree and self._workspace.comparison and self.isVisible():
            best = tree.rated.best
            self._workspace.select_path(best, tree.branches(best)[self._result_depth(best)].source)

    def _result_depth(self, path: int) -> int:
        assert self._cursor.tree
        last, criterion = len(self._cursor.tree.branches(path)) - 1, self._workspace.criterion
        return last if criterion is None or criterion.depth is None else min(criterion.depth, last)

    def _companions(self, offer: Offer, rivals: list[ReadValue]) -> dict[str, ReadValue]:
        """By name. The first stands in for one that this text lacks."""
        workspace, depth = self._workspace, offer.entry.depth
        named = [rival for rival in rivals if rival.name == GREEDY]
        named += references_to_read(self._cursor.references(depth))
        comparison, dataset, position = workspace.comparison, workspace.dataset, workspace.position
        is_result = depth == self._result_depth(self._cursor.path)
        if comparison and dataset and position is not None and is_result:
            value = comparison.whole_result_of(1, dataset.ids[position])
            title = "B" if (name := comparison.names[1]) == "B" else f"B: {name}"
            named.insert(0, ReadValue(OTHER_SYSTEM, title, value))
        kept = [self._kept] if self._kept else []
        words = offer.entry.run.text
        text = [ReadValue(THE_TEXT, "The text", words)] if words.strip() else []
        return {companion.name: companion for companion in (*named, *kept, *rivals, *text)}

    def _follow(self) -> None:
        tree, offer = self._cursor.tree, self._cursor.offer
        if not self.isVisible() or tree is None:
            return
        if offer is None:
            branch = self._cursor.branch
            self._itself = None
            self._show([ReadValue("", branch.placeholder if branch else "", "")], {})
            return
        self._itself, rivals = rivals_to_read(tree, offer, self._cursor.path)
        companions = self._companions(offer, rivals)
        name = self._wanted if self._wanted in (*companions, _ALONE) else next(iter(companions), "")
        read = [self._itself, *([companions[name]] if name in companions else [])]
        if name == OTHER_SYSTEM:
            read[0] = as_result_of_a(tree, read[0], self._cursor.path)
            read += [companions[REFERENCE]] if REFERENCE in companions else []
        layers = len(tree.run.layers) > 1
        self._keys_hint.setText(_KEYS.format(" · Shift+← → layer" if layers else ""))
        self._show(read, companions)

    def _show(self, read: list[ReadValue], companions: dict[str, ReadValue]) -> None:
        self.beside.clear()
        self.beside.addItems([*companions, _ALONE])
        self.beside.setCurrentText(read[1].name if len(read) > 1 else _ALONE)
        for position, card in enumerate(self.cards):
            card.setVisible(position < len(read))
        for card, value in zip(self.cards, read, strict=False):
            self._write_title(card, value)
        tree, offer = self._cursor.tree, self._cursor.offer
        reference = tree.reference_words.get(offer.entry.depth) if tree and offer else None
        values = [
            ValueToSet(
                x.value,
                reference if x.offer or x.name == OTHER_SYSTEM else None,
                is_rival=x.name != THE_TEXT,
            )
            for x in read
        ]
        wanted = values, self.as_written.isChecked(), colours()
        if wanted == self._shown:  # judging keeps the place in a long text
            return
        self._shown = wanted
        work = partial(side_by_side, values, as_written=self.as_written.isChecked())
        show = partial(self._show_lines, values)
        self._workspace.jobs.cancel("reader")
        if sum(len(x.value) for x in values) <= _SET_AT_ONCE:
            show(work())
        else:
            show(([[] for _ in values], "Comparing…"))
            self._workspace.jobs.start("Setting the text", work, show, key="reader")

    def _write_title(self, card: _Card, read: ReadValue) -> None:
        parts, verdicts = [read.title], []
        if offer := read.offer:
            verdicts = [self._cursor.verdict(offer)]
            if offer.extracted_answer is not None:
                parts.append(isolated(shorten(offer.answer, 40)) or "no answer")
            parts.append(self._cursor.annotation_text(offer))
        card.title.setText(" · ".join(filter(None, parts)))
        card.verdict.setText(verdicts_text(verdicts))
        card.verdict.setStyleSheet(f"color: {verdicts_colour(verdicts, colours()).name()}")
        card.verdict.setVisible(any(verdicts))

    def _show_lines(
        self, values: list[ValueToSet], made: tuple[list[list[StyledLine]], str]
    ) -> None:
        for card, value, lines in zip(self.cards, values, made[0], strict=False):
            card.view.setPlaceholderText("" if value.value else "Nothing")
            card.view.show_lines(value.value, lines)
        self.remark.setText(made[1])

    def _put_beside(self, name: str) -> None:
        self._wanted = name
        self._follow()

    def _next_companion(self) -> None:
        names = [self.beside.itemText(n) for n in range(self.beside.count())]
        # Of the many rivals, only the one that is shown takes part in the round.
        names = [x for x in names if ": " not in x or x == self.beside.currentText()]
        if names:
            self._put_beside(names[(names.index(self.beside.currentText()) + 1) % len(names)])

    def _keep(self) -> None:
        """The highlighted hypothesis stays beside all others, also those of other branches."""
        if self._itself:
            self._kept = self._itself._replace(name="the kept one")
            self._put_beside(self._kept.name)

    def _next_difference(self) -> None:
        any(card.view.show_next_difference() for card in self.cards[:2] if card.isVisible())

    def _scroll_along(self, leader: _Card, position: int) -> None:
        most = leader.view.verticalScrollBar().maximum()
        if most and not self._is_scrolling:
            self._is_scrolling = True
            for bar in (card.view.verticalScrollBar() for card in self.cards):
                bar.setValue(round(bar.maximum() * position / most))
            self._is_scrolling = False

    def _step(self, by: int, *, to_other_layer: bool) -> None:
        cursor = self._cursor
        tree, branch, offer = cursor.tree, cursor.branch, cursor.offer
        if tree and branch and to_other_layer:
            on_path = tree.branches(cursor.path)
            cursor.select(on_path[min(max(branch.source.depth + by, 0), len(on_path) - 1)])
        elif tree and offer and (numbered := row_of(tree, offer, cursor.path)):
            order = reading_order(tree, offer.entry)
            numbers = list(order)
            if 0 <= (position := numbers.index(numbered[0]) + by) < len(numbers):
                cursor.select_offer(order[numbers[position]])

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not (isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress):
            return False
        if watched is self.cards[0].view and self._judging.take(event):
            return True
        if by := {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1}.get(Qt.Key(event.key()), 0):
            is_shifted = bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier)
            self._step(by, to_other_layer=is_shifted)
        return bool(by)

    def showEvent(self, event: QShowEvent) -> None:
        self._follow()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange:
            self._follow()
        super().changeEvent(event)
