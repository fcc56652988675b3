"""What the list shows of each text. A cell is looked up only when it is asked for."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property, partial

import numpy as np

from aaf_desktop.basics.ragged import Floats, Ints
from aaf_desktop.measuring.diagnosis.figures import Diagnosis, TextOutcome
from aaf_desktop.measuring.outcomes import Picks
from aaf_desktop.ratings.calibration import Decisions
from aaf_desktop.ratings.held_out import held_out_title
from aaf_desktop.trees.annotations import TAG_SEPARATOR
from aaf_desktop.trees.dataset import Dataset
from aaf_desktop.trees.gold.references import RightValues
from aaf_desktop.views.system_comparison import SystemComparison
from aaf_desktop.views.text_search import alphabetical_places

NOTE_MARK = "✎"
SIDES = ("A", "B")
PROBABILITY = "Probability"


class TextColumn(IntEnum):
    """Those that every data set has. Its own further ones follow."""

    OUTCOME = 0
    ID = 1
    WORDS = 2
    REFERENCE = 3
    GREEDY = 4
    CHOSEN = 5
    FIGURE = 6
    PATHS = 7
    TAGS = 8
    NOTES = 9


@dataclass(frozen=True, eq=False)
class TextCells:
    """Some cells wait for the diagnosis, or for gold."""

    dataset: Dataset
    diagnosis: Diagnosis | None
    comparison: SystemComparison | None = None

    @cached_property
    def _further(self) -> list[tuple[str, Callable[[int], str]]]:
        """The probability, the compared systems' results, the other layers with gold, and the
        texts' columns."""
        further: list[tuple[str, Callable[[int], str]]] = []
        if self._decisions:
            further.append((PROBABILITY, self._probability))
        for side, name in enumerate(SIDES if self.comparison else ()):
            further.append((name, partial(self._compared, side)))
        for depth, outcomes in self.diagnosis.other_layers.items() if self.diagnosis else ():
            chosen, reference = _layer_titles(self.dataset.layers[depth])
            further.append((reference, partial(self._reference, depth)))
            further.append((chosen, partial(_value, outcomes.chosen)))
        return further + [(name, partial(self._cell, name)) for name in self.dataset.column_names]

    @property
    def _decisions(self) -> Decisions | None:
        return self.diagnosis.outcomes.decisions if self.diagnosis else None

    @property
    def probability_column(self) -> int | None:
        """A learned rating says how probable it is that the chosen result is right."""
        return len(TextColumn) if self._decisions else None

    def _probability(self, row: int) -> str:
        assert self._decisions
        probability = self._decisions.chosen[row]
        return "" if np.isnan(probability) else f"{probability:.3f}"

    @cached_property
    def titles(self) -> list[str]:
        titles = {column: column.name.capitalize() for column in TextColumn}
        titles[TextColumn.WORDS] = "Text"
        if self._said and not self.dataset.words[0]:
            titles[TextColumn.WORDS], titles[TextColumn.REFERENCE] = "Reference", "Right result"
        if self.diagnosis:
            titles[TextColumn.CHOSEN] = held_out_title("Chosen", self.diagnosis.held_out > 0)
            titles[TextColumn.FIGURE] = self.diagnosis.criterion.metric.heading.removesuffix(", %")
        return [*titles.values(), *(title for title, _ in self._further)]

    @property
    def first_layer_titles(self) -> tuple[str, str]:
        """Of its chosen result and its reference, which are columns if it has gold."""
        return _layer_titles(next(iter(self.dataset.layers), ""))

    def key(self, column: int) -> int | str:
        """It stays a column's own while others come and go."""
        return column if column < len(TextColumn) else self.titles[column]

    def outcome(self, row: int) -> TextOutcome | None:
        diagnosis = self.diagnosis
        if diagnosis is None or not diagnosis.has_figures:
            return None
        return TextOutcome(int(diagnosis.text_outcomes[row]))

    def has_failed(self, row: int) -> bool:
        return bool(self.diagnosis and self.diagnosis.outcomes.failed[row])

    def reason_of_failure(self, row: int) -> str:
        block, number = self.dataset.locate(row)
        return block.trees.reason_of_failure(number) if self.has_failed(row) else ""

    def string(self, row: int, column: int) -> str:
        """A cell in full."""
        dataset, diagnosis, text_id = self.dataset, self.diagnosis, self.dataset.ids[row]
        match column:
            case TextColumn.ID:
                return text_id
            case TextColumn.WORDS:
                return dataset.words[row] or next(iter(self._said.get(text_id, ())), "")
            case TextColumn.PATHS:
                return f"{dataset.path_counts[row]:,}"
            case TextColumn.TAGS:
                annotated = dataset.annotations.of(text_id)
                marks = [NOTE_MARK] if annotated.notes else []
                marks += ["(corrected)"] if annotated.corrections else []
                return " ".join([TAG_SEPARATOR.join(annotated.tag_names), *marks]).strip()
            case TextColumn.NOTES:
                return " · ".join(dataset.annotations.of(text_id).note_lines)
            case TextColumn.OUTCOME:
                return "" if (outcome := self.outcome(row)) is None else outcome.label
            case TextColumn.REFERENCE if diagnosis:
                return self._reference(diagnosis.criterion.depth_in(dataset), row)
            case TextColumn.GREEDY | TextColumn.CHOSEN if self.has_failed(row):
                return "gave nothing"
            case TextColumn.GREEDY if diagnosis:
                return _value(diagnosis.outcomes.greedy, row)
            case TextColumn.CHOSEN if diagnosis:
                return _value(diagnosis.outcomes.chosen, row)
            case TextColumn.FIGURE if diagnosis:
                chosen, metric = diagnosis.outcomes.chosen, diagnosis.criterion.metric
                if diagnosis.counted[row] and not chosen.is_open[row]:
                    return metric.number(metric.text_figures(chosen.counts[row : row + 1])[0])
        return self._further[column - len(TextColumn)][1](row) if column >= len(TextColumn) else ""

    def _reference(self, depth: int, row: int) -> str:
        """Or else what was judged correct."""
        block, number = self.dataset.locate(row)
        if right := self.dataset.right_values(block.ids[number], self.dataset.layers[depth]):
            return " | ".join(value for value, grade in right.items() if grade > 0)
        verdicts = self.dataset.judgments.of(block.keys[number])
        correct = (x.value for x, verdict in verdicts.items() if x.layer == depth and verdict > 0)
        return " | ".join(dict.fromkeys(correct))

    def _compared(self, side: int, row: int) -> str:
        return self.comparison.result_of(side, self.dataset.ids[row]) if self.comparison else ""

    def _cell(self, name: str, row: int) -> str:
        block, number = self.dataset.locate(row)
        return block.columns[name][number] if name in block.columns else ""

    @cached_property
    def _said(self) -> Mapping[str, RightValues]:
        """Speech has no words. Its references tell texts apart better than their intents do."""
        first, *later = self.dataset.layers or [""]
        return self.dataset.references.layers.get(first, {}) if later else {}

    def sort_keys(self, column: int) -> Ints | Floats:
        """A number for each text."""
        diagnosis = self.diagnosis
        if self._decisions and column == self.probability_column:
            return np.nan_to_num(self._decisions.chosen, nan=-1)
        if column == TextColumn.PATHS:
            return np.array(self.dataset.path_counts)
        if diagnosis and column == TextColumn.OUTCOME:
            return diagnosis.text_outcomes
        if diagnosis and column == TextColumn.FIGURE:
            figures = np.full(len(self.dataset), np.nan)
            counts = diagnosis.outcomes.chosen.counts[diagnosis.counted]
            figures[diagnosis.counted] = diagnosis.criterion.metric.text_figures(counts)
            return figures
        return alphabetical_places([self.string(row, column) for row in range(len(self.dataset))])


def _layer_titles(layer: str) -> tuple[str, str]:
    return f"Chosen in {layer}", f"Reference in {layer}"


def _value(picks: Picks, row: int) -> str:
    return str(picks.value[row])
