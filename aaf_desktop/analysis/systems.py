"""Two systems, compared on the texts that they share."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from aaf_desktop.analysis.comparison import Comparison, compare_counts
from aaf_desktop.analysis.conclusion import Conclusion, change_sentence, is_clear, metric_heading
from aaf_desktop.analysis.diagnosis import Diagnosis
from aaf_desktop.analysis.metrics import Metric
from aaf_desktop.model.ragged import Floats, Ints
from aaf_desktop.model.table import Cell, Table
from aaf_desktop.model.words import shorten

_SHOWN_TEXTS = 10
_SHOWN_CHARACTERS = 40


@dataclass(frozen=True, eq=False, repr=False)
class SystemComparison:
    """Each system's chosen results. `print` it to read it.

    >>> found = compare("old.run", "new.run", references="qrels.txt", metric="map")
    >>> found.a, found.b, found.gain.change, found.gain.p

    `gain` is from A to B. `positions` are those of the shared texts in each of the `diagnoses`.
    """

    names: tuple[str, str]
    diagnoses: tuple[Diagnosis, Diagnosis]
    positions: tuple[Ints, Ints]
    seed: int = 0

    @property
    def _metric(self) -> Metric:
        return self.diagnoses[0].criterion.metric

    def _counts(self, side: int) -> Floats:
        return self.diagnoses[side].choices.chosen.counts[self.positions[side]]

    @cached_property
    def gain(self) -> Comparison:
        return compare_counts(self._metric, self._counts(0), self._counts(1), self.seed)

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
    def ties(self) -> int:
        return self.texts - self.gain.better - self.gain.worse

    def most_different(self, count: int = _SHOWN_TEXTS) -> list[dict[str, Any]]:
        """The texts with the largest differences, with each system's figure and result."""
        merits = [self._metric.merits(self._counts(side)) for side in (0, 1)]
        distance = np.abs(merits[1] - merits[0]).round(12)
        order = np.argsort(-distance, kind="stable")[:count]
        rows = []
        for shared in order[distance[order] > 0].tolist():
            dataset, position = self.diagnoses[0].dataset, self.positions[0][shared]
            row: dict[str, Any] = {
                "text_id": dataset.ids[position],
                "text": dataset.words[position],
            }
            for name, found, positions in zip("ab", self.diagnoses, self.positions, strict=True):
                chosen, own = found.choices.chosen, int(positions[shared])
                row[name] = float(self._metric.text_figures(chosen.counts[own]))
                row[f"{name}_value"] = chosen.value[own]
            rows.append(row)
        return rows

    @property
    def conclusion(self) -> Conclusion:
        metric, gain, (first, second) = self._metric, self.gain, self.names
        a, b = metric.text(self.a), metric.text(self.b)
        figures = f"{metric.title} is {a} for {first} and {b} for {second}"
        if is_clear(gain):
            winner = second if (gain.change > 0) == metric.higher_is_better else first
            headline = f"{winner} is better: {figures}."
        else:
            headline = f"Neither is clearly better: {figures}."
        detail = change_sentence(metric, gain, f"better in {second}", "worse")
        return Conclusion(
            headline, f"{detail} {self.ties:,} tied." if gain.better or gain.worse else detail
        )

    def tables(self) -> list[Table]:
        metric, times = self._metric, self._metric.shown_times
        figures: list[list[Cell]] = [
            [side if name == side else f"{side}: {name}", found.rating, figure * times, wins]
            for side, name, found, figure, wins in zip(
                "AB",
                self.names,
                self.diagnoses,
                (self.a, self.b),
                (self.gain.worse, self.gain.better),
                strict=True,
            )
        ]
        columns = ["System", "Rating", metric_heading(metric), "Wins"]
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
            columns = ["Text", "A", "B", "A's result", "B's result"]
            tables.append(
                Table(
                    "differences",
                    "The texts that differ most",
                    columns,
                    texts,
                    digits=metric.digits,
                )
            )
        return tables

    def data(self) -> dict[str, Any]:
        """What `aaf compare --json` prints."""
        return {
            "texts": self.texts,
            "metric": self._metric.name,
            "a": self.a,
            "b": self.b,
            "gain": self.gain.gain(),
            "ties": self.ties,
            "most_different": self.most_different(),
            "conclusion": " ".join(self.conclusion),
        }

    def __str__(self) -> str:
        return "\n\n".join([str(self.conclusion), *map(str, self.tables())])

    __repr__ = __str__
