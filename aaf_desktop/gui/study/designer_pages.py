"""The tabs of the study designer."""

from __future__ import annotations

import random
from collections.abc import Container, Mapping, Sequence

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QFormLayout,
    QHeaderView,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QPlainTextEdit,
    QRadioButton,
    QSpinBox,
    QTableWidget,
    QTableWidgetItem,
    QWidget,
)

from aaf_desktop.basics.words import shorten
from aaf_desktop.gui.parts.dialogs import JUDGMENT_FILTERS, PathField
from aaf_desktop.gui.parts.widgets import button, check_box, column, label, row
from aaf_desktop.gui.study.markdown import MarkdownView
from aaf_desktop.study.making.design import StudyDesign
from aaf_desktop.study.material import StudyText, shown_words
from aaf_desktop.study.questions import StudySize, duration
from aaf_desktop.study.study_file import STUDY_FILTER, QuestionnaireField, parse_field
from aaf_desktop.trees.gold.coverage import ASKS, MEASURES, StudyScope

_USUAL_SAMPLE = 50


class BasicsPage(QWidget):
    changed = Signal()
    """Something that bears on the study's size."""

    def __init__(self, design: StudyDesign) -> None:
        super().__init__()
        self.title = QLineEdit(design.title)
        self.contact = QLineEdit(placeholderText="Your name and e-mail address, for the results")
        self.preclassify = PathField(
            "Judgments to pre-classify from",
            hint="Optional: what this file judges is not asked",
            filters=JUDGMENT_FILTERS,
        )
        self.known = PathField(
            "Judgments for attention checks",
            hint="Optional: judgments with answers you are sure of",
            filters=JUDGMENT_FILTERS,
        )
        self.checks = QSpinBox(minimum=1, maximum=50, value=design.checks, suffix=" per part")
        self.corrects = PathField(
            "The running study to correct",
            hint="Optional: change only its wording, so that its results still merge",
            filters=STUDY_FILTER,
        )
        self.layer = QComboBox()
        self.layer.addItem("All")
        self.texts = QListWidget()
        self.texts.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.texts.setUniformItemSizes(True)
        self.sample_size = QSpinBox(minimum=1)
        self.sample_size.setAccessibleName("Texts in the random sample")
        self.ticked = label(role="muted", wrap=False)
        ticking = row(
            button("All", lambda: self._tick(range(self.texts.count()))),
            button("Non&e", lambda: self._tick(())),
            button("A &random sample of", self._draw_sample),
            self.sample_size,
            None,
            self.ticked,
        )
        form = QFormLayout(self)
        for name, widget in (
            ("&Title", self.title),
            ("&Contact", self.contact),
            ("Te&xts", self.texts),
            ("&Layer", self.layer),
            ("&Pre-classify from", self.preclassify),
            ("&Attention checks from", self.known),
            ("&Number of checks", self.checks),
            ("C&orrects the study", self.corrects),
        ):
            form.addRow(name, widget)
            widget.setAccessibleName(name.replace("&", ""))
            if widget is self.texts:
                form.addRow("", ticking)
        self.changed.connect(self._count)
        self.checks.setEnabled(False)
        self.known.changed.connect(lambda: self.checks.setEnabled(bool(self.known.path())))
        for signal in (
            *(self.preclassify.changed, self.known.changed, self.corrects.changed),
            *(self.checks.valueChanged, self.texts.itemChanged, self.layer.currentIndexChanged),
        ):
            signal.connect(self.changed)

    def offer(self, texts: Sequence[StudyText], layers: Sequence[str]) -> None:
        for depth, layer in enumerate(layers):
            self.layer.addItem(layer, depth)
        for text in texts:
            item = QListWidgetItem(shorten(shown_words(text.key), 160))
            item.setCheckState(Qt.CheckState.Checked)
            self.texts.addItem(item)
        self.sample_size.setMaximum(max(len(texts), 1))
        self.sample_size.setValue(min(_USUAL_SAMPLE, len(texts)))
        self._count()

    def _tick(self, numbers: Container[int]) -> None:
        states = Qt.CheckState.Unchecked, Qt.CheckState.Checked
        with QSignalBlocker(self.texts):
            for number in range(self.texts.count()):
                self.texts.item(number).setCheckState(states[number in numbers])
        self.changed.emit()

    def _draw_sample(self) -> None:
        """The same size always gives the same texts, so that a study can be made again."""
        size = min(self.sample_size.value(), self.texts.count())
        self._tick(set(random.Random(0).sample(range(self.texts.count()), size)))

    def _ticked(self) -> list[int]:
        states = (self.texts.item(n).checkState() for n in range(self.texts.count()))
        return [n for n, state in enumerate(states) if state == Qt.CheckState.Checked]

    def _count(self) -> None:
        self.ticked.setText(f"{len(self._ticked()):,} of {self.texts.count():,}")

    def chosen(self, texts: Sequence[StudyText]) -> list[StudyText]:
        return [texts[number] for number in self._ticked()]


class EffortPage(QWidget):
    """What is asked, and how the work is shared out."""

    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.scopes = {scope: QRadioButton() for scope in ASKS}
        self.scopes["all"].setChecked(True)
        self.ratings = QComboBox()
        self.ratings.setEnabled(False)
        self.scopes["decisive"].toggled.connect(self.ratings.setEnabled)
        self.people = QSpinBox(minimum=1, maximum=500)
        self.votes = QSpinBox(minimum=1, maximum=1)
        self.people.valueChanged.connect(self.votes.setMaximum)
        self.minutes = QSpinBox(maximum=600, singleStep=5, prefix="at most ", suffix=" minutes")
        self.minutes.setSpecialValueText("any length")
        self.page = QCheckBox("Also as a page for a &browser")
        self.page.setChecked(True)
        self.table = QCheckBox("Also as a table for &other tools")
        self.media = check_box("With recordings and pictures", True)
        self.media.hide()
        form = QFormLayout(self)
        form.setVerticalSpacing(8)
        form.setHorizontalSpacing(12)
        for scope, choice in self.scopes.items():
            measures = label(f"Measures {MEASURES[scope]}.", "muted")
            measures.setIndent(24)
            choice.setAccessibleDescription(measures.text())
            choice.toggled.connect(self.changed)
            form.addRow(pair := column(choice, measures))
            pair.setSpacing(0)
        fields = {
            "Compared &ratings": self.ratings,
            "&People": self.people,
            "&Votes per text": self.votes,
            "Part &length": self.minutes,
        }
        captions = []
        for name, widget in fields.items():
            captions.append(label(name, wrap=False))
            captions[-1].setBuddy(widget)
            widget.setAccessibleName(name.replace("&", ""))
        form.addRow(captions[0], self.ratings)
        sharing = self.people, captions[2], self.votes, captions[3], self.minutes
        form.addRow(captions[1], numbers := row(*sharing, None))
        form.addRow(extras := row(self.page, self.table, self.media, None))
        numbers.setSpacing(14)
        extras.setSpacing(24)
        self.show_sizes({})
        self.ratings.currentIndexChanged.connect(self.changed)
        self.media.toggled.connect(self.changed)
        for spinner in (self.people, self.votes, self.minutes):
            spinner.valueChanged.connect(self.changed)

    def offer(self, own: Sequence[str], every: Sequence[str], *, has_media: bool) -> None:
        self.ratings.addItem(f"The runs' own ({', '.join(own) or 'none'})", list(own))
        self.ratings.addItem(f"All {len(every)}", list(every))
        for name in every:
            self.ratings.addItem(name, [name])
        self.media.setVisible(has_media)

    @property
    def scope(self) -> StudyScope:
        return next(scope for scope, choice in self.scopes.items() if choice.isChecked())

    def show_sizes(self, sizes: Mapping[StudyScope, StudySize]) -> None:
        for scope, choice in self.scopes.items():
            time = f" ({duration(sizes[scope].seconds)})" if scope in sizes else ""
            choice.setText(f"{scope.capitalize()}: {ASKS[scope]}{time}")


class MarkdownPage(QWidget):
    def __init__(self, name: str, markdown: str) -> None:
        super().__init__()
        self.edit = QPlainTextEdit(markdown, tabChangesFocus=True)
        self.edit.setAccessibleName(f"{name}, in Markdown")
        preview = MarkdownView(f"{name}, as participants see it", markdown)
        self.edit.textChanged.connect(lambda: preview.show_markdown(self.edit.toPlainText()))
        left = column(label("Your text, in Markdown", "muted"), self.edit)
        right = column(label("What participants see", "muted"), preview)
        self.setLayout(row(left, right, margin=10))


class _Cells(QTableWidget):
    """Two columns of text to edit in place."""

    def __init__(self, name: str, first: str, second: str) -> None:
        super().__init__(0, 2)
        self.setAccessibleName(name)
        self.setHorizontalHeaderLabels([first, second])
        self.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.verticalHeader().hide()
        self.setTabKeyNavigation(False)
        self.setWordWrap(False)

    def append(self, first: str, second: str) -> QTableWidgetItem:
        number, item = self.rowCount(), QTableWidgetItem(first)
        self.insertRow(number)
        self.setItem(number, 0, item)
        self.setItem(number, 1, QTableWidgetItem(second))
        return item

    def pairs(self) -> list[tuple[str, str]]:
        cell = self.model().index
        return [(cell(n, 0).data() or "", cell(n, 1).data() or "") for n in range(self.rowCount())]


class QuestionsPage(QWidget):
    def __init__(self, fields: Sequence[QuestionnaireField]) -> None:
        super().__init__()
        self.layers = _Cells("The question for each kind of set", "Kind of set", "Question")
        self.layers.horizontalHeader().setSectionResizeMode(
            0, QHeaderView.ResizeMode.ResizeToContents
        )
        self.fields = _Cells("Questionnaire", "Question", "Choices, with ; between them")
        for field in fields:
            self.fields.append(field.question, "; ".join(field.choices))
        layout = column(
            label("What is asked about each kind of set", "heading"),
            label("Type or press F2 to edit. {word} stands for the highlighted word.", "muted"),
            self.layers,
            label("Questionnaire", "heading"),
            label("A question without choices is answered in free text.", "muted"),
            self.fields,
            row(button("&Add a question", self._add), button("&Remove it", self._remove), None),
            margin=10,
        )
        self.setLayout(layout)

    def offer(self, prompts: Mapping[str, str]) -> None:
        for layer, prompt in prompts.items():
            item = self.layers.append(layer, prompt)
            item.setFlags(item.flags() & ~Qt.ItemFlag.ItemIsEditable)

    def questionnaire(self) -> list[QuestionnaireField]:
        return [parse_field(*pair) for pair in self.fields.pairs() if pair[0].strip()]

    def _add(self) -> None:
        item = self.fields.append("", "")
        self.fields.setFocus()
        self.fields.setCurrentItem(item)
        self.fields.editItem(item)

    def _remove(self) -> None:
        self.fields.removeRow(self.fields.currentRow())
