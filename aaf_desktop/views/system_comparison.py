"""Two systems, compared text by text."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from aaf_desktop.basics.ragged import Floats, Ints
from aaf_desktop.basics.result_table import Cell, Table
from aaf_desktop.basics.words import counted, shorten
from aaf_desktop.files.outputs import table_kind
from aaf_desktop.files.tables.frames import FrameLibrary, frame_of
from aaf_desktop.files.tables.table_files import write_table
from aaf_desktop.measuring.diagnosis.figures import Diagnosis
from aaf_desktop.measuring.outcomes import Picks, only_rows
from aaf_desktop.measuring.statistics.comparison import (
    Comparison,
    Estimate,
    compare_picks,
    estimate_picks,
)
from aaf_desktop.metrics.metric import Metric
from aaf_desktop.views.conclusion import (
    Conclusion,
    about_the_texts,
    cautions,
    change_sentence,
    estimate_text,
    in_layer,
    metric_signature,
)
from aaf_desktop.views.diagnosis_tables import figure_cell
from aaf_desktop.views.held_out_notes import diagnosis_notes

_ROW_COLUMNS = ("text_id", "text", "winner", "a", "b", "a_value", "b_value", "reference")
COMPARED_TEXTS = table_kind("a comparison's table", _ROW_COLUMNS[:3])

_SHOWN_TEXTS = 10
_SHOWN_CHARACTERS = 40


@dataclass(frozen=True, eq=False, repr=False)
class SystemComparison:
    """What `compare` returns. `print` and Jupyter show its conclusion and its tables.

    Attributes:
        texts: How many were compared.
        a: The first system's figure.
        b: The second's.
        gain: From A to B, with the parts that a diagnosis's has.
        unanswered: How many texts each system lacks, which count against it.

    >>> comparison = aaf.compare(data, data, ratings=("JOINT", "LAST"))
    >>> comparison.texts, comparison.gain.better, comparison.gain.worse
    (200, 16, 11)
    """

    names: tuple[str, str]
    diagnoses: tuple[Diagnosis, Diagnosis]
    positions: tuple[Ints, Ints]
    """Of the compared texts in each of the `diagnoses`."""
    unanswered: tuple[int, int] = (0, 0)

    @property
    def _metric(self) -> Metric:
        return self.diagnoses[0].criterion.metric

    @property
    def _groups(self) -> Ints:
        return self.diagnoses[0].grouping.numbers[self.positions[0]]

    @cached_property
    def _picks(self) -> list[Picks]:
        sides = zip(self.diagnoses, self.positions, strict=True)
        return [only_rows(diagnosis.outcomes.chosen, rows) for diagnosis, rows in sides]

    @cached_property
    def _estimates(self) -> list[Estimate]:
        return [estimate_picks(self._metric, picks, self._groups) for picks in self._picks]

    @cached_property
    def gain(self) -> Comparison:
        a, b = self._picks
        return compare_picks(self._metric, a, b, self.diagnoses[0].seed, self._groups)

    @property
    def text_gains(self) -> Floats:
        """For each compared text, how much better B is."""
        return self.diagnoses[0].outcomes.gain(self._picks[0].counts, self._picks[1].counts)

    @property
    def texts(self) -> int:
        return self.gain.texts

    @property
    def a(self) -> float:
        return self.gain.before

    @property
    def b(self) -> float:
        return self.gain.after

    @property
    def b_is_worse(self) -> bool:
        """Whether B loses by more than chance."""
        return self.gain.is_loss(self._metric)

    @property
    def ties(self) -> int:
        return self.texts - self.gain.better - self.gain.worse

    def result_of(self, side: int, text_id: str) -> str:
        """What A (0) or B (1) chooses for a text, with gold or without; empty if it has none."""
        outcomes = self.diagnoses[side].outcomes
        position = outcomes.dataset.positions.get(text_id)
        return "" if position is None else str(outcomes.chosen.value[position])

    def whole_result_of(self, side: int, text_id: str) -> str:
        """The value that `result_of` is the answer of."""
        outcomes = self.diagnoses[side].outcomes
        if (position := outcomes.dataset.positions.get(text_id)) is None:
            return ""
        tree = outcomes.dataset[position].tree
        nodes = tree.result_nodes(outcomes.criterion.depth)[[outcomes.chosen.path[position]]]
        return tree.values_of(nodes)[0]

    def most_different(self, count: int = _SHOWN_TEXTS) -> list[dict[str, Any]]:
        """The texts with the largest differences, with each system's figure and result."""
        dataset, distance = self.diagnoses[0].dataset, np.abs(self.text_gains).round(12)
        order = np.argsort(-distance, kind="stable")[:count]
        rows = []
        for text in order[distance[order] > 0].tolist():
            position = self.positions[0][text]
            row: dict[str, Any] = {
                "text_id": dataset.ids[position],
                "text": dataset.words[position],
            }
            for side, picks in zip("ab", self._picks, strict=True):
                row[side] = float(self._metric.text_figures(picks.counts[text]))
                row[f"{side}_value"] = picks.value[text]
            rows.append(row)
        return rows

    def _rows(self) -> Iterator[list[Any]]:
        dataset, criterion = self.diagnoses[0].dataset, self.diagnoses[0].criterion
        figures = (
            np.where(picks.is_open, None, self._metric.text_figures(picks.counts)).tolist()  # type: ignore[call-overload]
            for picks in self._picks
        )
        winners = np.select([self.text_gains < 0, self.text_gains > 0], ["A", "B"], "").tolist()
        values = (picks.value for picks in self._picks)
        for position, *cells in zip(self.positions[0], winners, *figures, *values, strict=True):
            text_id = dataset.ids[position]
            references = " | ".join(criterion.references_of(dataset, text_id))
            yield [text_id, dataset.words[position], *cells, references]

    def save_rows(self, path: Path) -> None:
        """As a table: for each text, who wins, both figures, both results, the reference."""
        write_table(path, _ROW_COLUMNS, self._rows())

    def to_frame(self, library: FrameLibrary | None = None) -> Any:
        """A row per text: who wins, both figures, both results, and the reference.

        Args:
            library: "pandas" or "polars". By default pandas, or polars if only that is installed.

        >>> frame = aaf.compare(data, data, ratings=("JOINT", "LAST")).to_frame()
        >>> list(frame.columns)
        ['text_id', 'text', 'winner', 'a', 'b', 'a_value', 'b_value', 'reference']
        """
        return frame_of(_ROW_COLUMNS, self._rows(), library)

    @property
    def conclusion(self) -> Conclusion:
        metric, gain, (first, second) = self._metric, self.gain, self.names
        notes = list(dict.fromkeys(note for x in self.diagnoses for note in diagnosis_notes(x)))
        dataset = self.diagnoses[0].dataset
        notes += about_the_texts(dataset)
        if not self.texts:
            return Conclusion("No text is left to compare the two on.", " ".join(notes))
        a, b = (estimate_text(metric, estimate) for estimate in self._estimates)
        figures = (
            f"{metric.title} {in_layer(self.diagnoses[0])} is {a} for {first} and {b} for {second}"
        )
        winner = first if self.b_is_worse else second
        verdict = f"{winner} is better" if gain.is_clear else "Neither is clearly better"
        if dataset.is_biased:
            verdict = "In this selection"
        detail = [change_sentence(metric, gain, f"better in {second}", "worse", self.diagnoses[0])]
        if gain.better or gain.worse:
            detail.append(f"{self.ties:,} tied.")
        detail += [
            f"In {counted(texts, 'text')} {name} gives nothing, which counts as wrong."
            for name, texts in zip(self.names, self.unanswered, strict=True)
            if texts
        ]
        return Conclusion(f"{verdict}: {figures}.", " ".join([*detail, *notes]))

    def tables(self) -> list[Table]:
        metric, times = self._metric, self._metric.shown_times
        wins = self.gain.worse, self.gain.better
        sides = zip("AB", self.names, self.diagnoses, self._estimates, wins, strict=True)
        figures: list[list[Cell]] = [
            [
                side if name == side else f"{side}: {name}",
                x.rating_title(x.rating),
                figure_cell(metric, estimate),
                won,
            ]
            for side, name, x, estimate, won in sides
        ]
        columns = ["System", "Rating", metric.heading, "Wins"]
        tables = [Table("systems", "Both systems", columns, figures, digits=metric.digits)]
        texts: list[list[Cell]] = [
            [
                row["text_id"],
                row["a"] * times,
                row["b"] * times,
                *(shorten(row[key], _SHOWN_CHARACTERS) for key in ("a_value", "b_value")),
            ]
            for row in self.most_different()
        ]
        if texts:
            title, columns = (
                "The texts that differ most",
                ["Text", "A", "B", "A's result", "B's result"],
            )
            tables.append(Table("differences", title, columns, texts, digits=metric.digits))
        return tables

    def data(self) -> dict[str, Any]:
        """What `aaf compare --json` prints."""
        by_side = dict(zip("ab", self._estimates, strict=True))
        return {
            "texts": self.texts,
            "layer": self.diagnoses[0].layer,
            "metric": self._metric.name,
            "signature": metric_signature(self.diagnoses[0]),
            "group": self.diagnoses[0].group,
            "a": self.a,
            "b": self.b,
            "gain": self.gain.gain(),
            "intervals": {side: [x.low, x.high] for side, x in by_side.items()},
            "ranges": {side: [x.least, x.most] for side, x in by_side.items()},
            "unjudged": {x: int(p.is_open.sum()) for x, p in zip("ab", self._picks, strict=True)},
            "unanswered": dict(zip("ab", self.unanswered, strict=True)),
            "held_out_texts": {x: d.held_out for x, d in zip("ab", self.diagnoses, strict=True)},
            "withheld_texts": {x: d.withheld for x, d in zip("ab", self.diagnoses, strict=True)},
            "ties": self.ties,
            "most_different": self.most_different(),
            "conclusion": " ".join(self.conclusion),
        }

    def __str__(self) -> str:
        return "\n\n".join([str(self.conclusion), *map(str, self.tables())])

    __repr__ = __str__

    def _repr_html_(self) -> str:
        from aaf_desktop.views.notebook import result_html  # the bundle has no plots

        warned = (x for side in self.diagnoses for x in cautions(side, "normalise=True"))
        return result_html(self.conclusion, dict.fromkeys(warned), self.tables())
