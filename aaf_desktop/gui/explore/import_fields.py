"""The left side of the Import dialog: further files, the layers' scales, and corrections."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import pairwise
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QComboBox, QFormLayout, QLabel, QSpinBox, QWidget

from aaf_desktop.basics.words import shorten
from aaf_desktop.gui.explore.fields import PresetField
from aaf_desktop.gui.parts.dialogs import PathField
from aaf_desktop.gui.parts.widgets import check_box, column, label
from aaf_desktop.metrics.answer_rules import RULE_NAMES
from aaf_desktop.sources.source_format import ColumnChoices, ReadOptions
from aaf_desktop.trees.hypothesis import SCALES, UNRANKED
from aaf_desktop.window_state.import_preview import ImportPreview, ImportRequest

_AUTOMATIC = "automatic"
_MOST_LAYERS = 12  # that get a row each
_FIRST_FIELDS = ("value", "confidence", "text_id", "text", "layer", "rank", "reference", "correct")
_COMBINING = "Rows with children are the branches; without parents, beam combines the layers."


def _row_title(text: str) -> QLabel:
    """As wide as the others, so that the fields of all groups line up."""
    title = label(text, wrap=False)
    title.setMinimumWidth(title.fontMetrics().averageCharWidth() * 13)
    return title


def _titled(heading: str, name: str, field: QWidget) -> QWidget:
    form, group = QFormLayout(), QWidget()
    form.addRow(title := _row_title(name), field)
    title.setBuddy(field)
    group.setLayout(column(label(heading, "strong"), form))
    return group


class _StillBox(QComboBox):
    def wheelEvent(self, event: QWheelEvent) -> None:
        """Scrolling through the options must not change them."""
        event.ignore()


class _Choices(QWidget):
    """Boxes under one heading. Each begins with "automatic", and keeps what the user chose."""

    changed = Signal()

    def __init__(self, heading: str, accessible: str, *, keeps_any: bool = False) -> None:
        """With `keeps_any`, what was chosen stays even if it is not offered, as a path does."""
        super().__init__()
        self._keeps_any = keeps_any
        self._accessible, self._form = accessible, QFormLayout()
        self._form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        self.boxes: dict[str, QComboBox] = {}
        self.setLayout(column(label(heading, "strong"), self._form))
        self.hide()

    def offer(self, found: Mapping[str, str], items: Mapping[str, str]) -> None:
        """A box for each name in `found`, which says what "automatic" comes to for it.

        `items` maps what is shown to what it stands for.
        """
        for name in self.boxes.keys() - found.keys():
            self._form.removeRow(self.boxes.pop(name))
        for name, automatic in found.items():
            box = self.boxes.get(name) or self._add_box(name)
            first = f"{automatic} ({_AUTOMATIC})" if automatic else _AUTOMATIC
            chosen = box.currentData()
            offered = dict(items)
            if chosen and self._keeps_any and chosen not in items.values():
                offered[chosen] = chosen
            if [box.itemText(n) for n in range(1, box.count())] != list(offered):
                box.clear()
                box.addItem(first)
                for shown, meant in offered.items():
                    box.addItem(shown, meant)
                box.setCurrentIndex(0 if chosen is None else max(0, box.findData(chosen)))
            elif chosen is None:
                box.setItemText(0, first)
        self.setVisible(bool(self.boxes))

    def _add_box(self, name: str) -> QComboBox:
        box = self.boxes[name] = _StillBox()
        box.setAccessibleName(self._accessible.format(name))
        box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        box.setMinimumContentsLength(12)
        box.activated.connect(self.changed)
        self._form.addRow(_row_title(shorten(name, 16)), box)
        return box

    def choose(self, name: str, meant: str | None) -> None:
        """None is "automatic"."""
        box = self.boxes[name]
        if meant is not None and box.findData(meant) < 0:
            box.addItem(meant, meant)
        box.setCurrentIndex(0 if meant is None else box.findData(meant))

    def chosen(self) -> dict[str, str]:
        return {name: box.currentData() for name, box in self.boxes.items() if box.currentIndex()}


class ImportFields(QWidget):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.references = PathField("References", hint="the right values")
        self.texts = PathField("Texts", hint="their words")
        self.collection = PathField("Collection", hint="the documents' words")
        self.scales = _Choices("Layers, and what their confidences are", "Scale of {}")
        self.gold = _Choices("Each layer's column of references", "References for {}")
        self.format = _Choices("Read it in another way", "{}")
        self.sheet = _Choices("Which sheet holds the table", "{}")
        self.columns = _Choices("Which column or key holds what", "Column for {}", keeps_any=True)
        self.answer = _StillBox(editable=True)
        self.answer.addItems(["", *RULE_NAMES])
        self.answer.setAccessibleName("Rule for answers")
        self.answer.setToolTip("Also regex:PATTERN or module:function")
        self.answer.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
        if edit := self.answer.lineEdit():
            edit.setPlaceholderText(_AUTOMATIC)
        self._answers = _titled("Where a value has its answer", "R&ule", self.answer)
        self.pools = check_box("Pool the samples that share a text")
        self.joins_subwords = check_box("Join subwords, such as sh@@ ing", True)
        self.lines_per_text = QSpinBox(maximum=1_000_000)
        self.lines_per_text.setSpecialValueText("not given")
        self.lines_per_text.setAccessibleName("Lines per text")
        self._lines = _titled("Lines, if each is a hypothesis", "&Per text", self.lines_per_text)
        self.preset = PresetField((_AUTOMATIC, _COMBINING))
        self._files = QFormLayout()
        for name, field in zip(
            ("&References", "&Texts", "C&ollection"), self.file_fields, strict=True
        ):
            self._files.addRow(title := _row_title(name), field)
            title.setBuddy(field)
        self._files.setRowVisible(self.collection, False)
        self._combining = QWidget()
        self._combining.setLayout(column(label("Branches to keep", "strong"), self.preset))
        self._groups = (self.scales, self.gold, self.format, self.sheet, self.columns)
        layout = column(
            label("Further files, all optional", "strong"),
            self._files,
            self.pools,
            self._answers,
            *self._groups,
            self._lines,
            self.joins_subwords,
            self._combining,
            None,
        )
        layout.setSpacing(8)
        layout.setContentsMargins(0, 0, 8, 0)
        self.setLayout(layout)
        self.joins_subwords.hide()
        self._combining.hide()
        self._lines.hide()
        self._answers.hide()
        self.pools.hide()
        self.pools.toggled.connect(self.changed)
        self.answer.editTextChanged.connect(self.changed)
        self.lines_per_text.valueChanged.connect(self.changed)
        signals = [own.changed for own in self.file_fields] + [own.changed for own in self._groups]
        for signal in (*signals, self.preset.changed, self.joins_subwords.toggled):
            signal.connect(self.changed)
        # What was chosen for one reading of the file means nothing in another.
        for group in (self.format, self.sheet):
            group.changed.connect(lambda: self.columns.offer({}, {}))
        for group in (self.format, self.sheet, self.columns):
            group.changed.connect(self._forget_layers)
        self.references.changed.connect(lambda: self.gold.offer({}, {}))

    @property
    def file_fields(self) -> tuple[PathField, ...]:
        return self.references, self.texts, self.collection

    def assign(self, field: str, path: str | None) -> None:
        """The other paths begin at a record, so they mean nothing once the records are others."""
        for other in self.columns.boxes if field == "records" else ():
            self.columns.choose(other, None)
        self.columns.choose(field, path)
        self._forget_layers()
        self.changed.emit()

    def _forget_layers(self) -> None:
        self.scales.offer({}, {})
        self.gold.offer({}, {})

    def request(self, paths: Sequence[Path]) -> ImportRequest:
        options = ReadOptions(
            format=self.format.chosen().get("Format"),
            columns=self.columns.chosen(),
            scales=self.scales.chosen(),
            texts=self.texts.path(),
            sheet=self.sheet.chosen().get("Sheet"),
            keep_subwords=not self.joins_subwords.isChecked(),
            collection=self.collection.path(),
            lines_per_text=self.lines_per_text.value() or None,
            answer=self.answer.currentText().strip() or None,
            pool=self.pools.isChecked(),
        )
        preset, budget = self.preset.preset, self.preset.budget
        return ImportRequest(
            paths, options, self.references.path(), self.gold.chosen(), preset, budget
        )

    def offer_corrections(self, preview: ImportPreview) -> None:
        self.format.offer({"Format": preview.format}, {n: n for n in preview.format_titles})
        sheets = {title: title for title in preview.sheets}
        self.sheet.offer({"Sheet": ""} if len(sheets) > 1 else {}, sheets)
        names, proposed, _ = preview.choices or ColumnChoices((), {})
        fields = dict.fromkeys([*(name for name in _FIRST_FIELDS if name in proposed), *proposed])
        if preview.choices or not preview.error:  # else they stay, so that a slip can be undone
            self.columns.offer(
                {name: "none" if proposed[name] == "" else proposed[name] or "" for name in fields},
                {"(none)": "", **{n: n for n in names}},
            )
        remedy = (preview.error and preview.error.remedy) or ""
        if "--pool" in remedy:
            self.pools.show()
        has_samples = any(layer.scale in UNRANKED for layer in preview.layers)
        if has_samples or "--answer" in remedy:
            self._answers.show()
        if layers := preview.layers[:_MOST_LAYERS]:
            self.scales.offer(
                {layer.name: layer.scale or "none" for layer in layers}, {n: n for n in SCALES}
            )
            columns = {name: name for name in preview.reference_columns}
            self.gold.offer({x.name: "" for x in layers} if len(columns) > 1 else {}, columns)
        self.joins_subwords.setVisible(preview.has_subwords)
        self._combining.setVisible(len(preview.layers) > 1 or bool(self.preset.preset))
        has_collection = preview.takes_collection or bool(self.collection.path())
        self._files.setRowVisible(self.collection, has_collection)
        self._lines.setVisible(preview.format in ("", "lines") or self.lines_per_text.value() > 0)
        self._order_tabs()

    def _order_tabs(self) -> None:
        """Boxes that are made later would otherwise come after the buttons."""
        boxes = [box for group in self._groups for box in group.boxes.values()]
        for first, second in pairwise(
            [
                self.collection,
                self.pools,
                self.answer,
                *boxes,
                self.lines_per_text,
                self.joins_subwords,
            ]
        ):
            QWidget.setTabOrder(first, second)
