"""What a metric is: counts per result, and how summed counts become a figure."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from aaf_desktop.basics.ragged import Floats, Ints
from aaf_desktop.metrics.ranking_metrics import Hits

CountWords = Callable[[Sequence[str], Sequence[Sequence[str]], Ints], Floats]
"""From values, each text's references, and the text of each value, to a row of counts per value."""


class Classes(NamedTuple):
    """What the gold says of some results, which hold `size` distinct hypotheses each.

    `right` and `unjudged` count hypotheses. `hits` and `wrong` add up what they are worth, which
    is less than 1 for the RATHER classes. `to_find` is all that is correct, offered or not.
    """

    size: Ints
    right: Ints
    unjudged: Ints
    hits: Floats
    wrong: Floats
    grade: Floats
    to_find: Floats

    def take(self, results: Ints) -> Classes:
        return Classes(*(column[results] for column in self))  # type: ignore[arg-type]

    def with_unjudged_as(self, *, right: bool) -> Classes:
        missing, judged = self.unjudged, self._replace(unjudged=np.zeros_like(self.unjudged))
        if not right:
            return judged._replace(wrong=self.wrong + missing)
        return judged._replace(
            right=self.right + missing,
            hits=self.hits + missing,
            grade=self.grade + missing / np.maximum(self.size, 1),
            to_find=np.maximum(self.to_find, self.hits + missing),
        )


def ratio(counts: Floats) -> Floats:
    """The first count over the second. A mean over texts counts 1 for each in the second."""
    with np.errstate(invalid="ignore", divide="ignore"):
        return counts[..., 0] / counts[..., 1]


def as_mean(figures: ArrayLike) -> Floats:
    """The counts of a metric that is a mean over texts."""
    column = np.asarray(figures, np.float64)
    return np.column_stack([column, np.ones(len(column))])


@dataclass(frozen=True, kw_only=True)
class Metric:
    """A metric has one of three ways to measure.

    `of_classes` gives each result's figure from the classes of its hypotheses, NaN if undefined.
    `count_words` compares values with references. `rank` scores a whole ranking, not one path,
    in which a document is relevant from the `relevance_level` on.

    `figure` turns rows of counts, each summed over any number of texts, into figures, and
    `sentence_figure` does so for one text if that differs. `merit` orders a text's paths by their
    counts, best highest; by default it is the figure. A result is right at the `perfect_merit`,
    or without one where it does as well as the reference itself.

    `compare_pairs` is a quick way to `merits_of_pairs`. `takes_ties` says that all tied best
    hypotheses are a result, as in EAGLE, and not the first.

    A figure lies within the `limits`, and is shown times `shown_times`. From the number of
    references, `signature` says how another program gets the same figure.
    """

    name: str
    title: str
    of_classes: Callable[[Classes], Floats] | None = None
    count_words: CountWords | None = None
    rank: Callable[[Hits], Floats] | None = None
    relevance_level: float = 0.0
    figure: Callable[[Floats], Floats] = ratio
    sentence_figure: Callable[[Floats], Floats] | None = None
    merit: Callable[[Floats], Floats] | None = None
    perfect_merit: float | None = None
    compare_pairs: Callable[[Sequence[str], int], Floats] | None = None
    takes_ties: bool = False
    higher_is_better: bool = True
    is_all_or_nothing: bool = False
    limits: tuple[float, float] = (0.0, 1.0)
    shown_times: float = 100.0
    unit: str = " %"
    digits: int = 1
    signature: Callable[[int], str] | None = None

    def merits(self, counts: Floats) -> Floats:
        if self.merit:
            return self.merit(counts)
        return self.text_figures(counts) if self.higher_is_better else -self.text_figures(counts)

    def text_figures(self, counts: Floats) -> Floats:
        """The figure of each text alone."""
        return (self.sentence_figure or self.figure)(counts)

    def figure_over(self, counts: Floats) -> float:
        """The figure over all texts, from a row of counts for each."""
        return float(self.figure(counts.sum(axis=0))) if len(counts) else math.nan

    def count_classes(self, classes: Classes) -> Floats:
        """An undefined figure counts as 0."""
        assert self.of_classes
        return as_mean(np.nan_to_num(self.of_classes(classes)))

    def merits_of_pairs(self, values: Sequence[str], references: int) -> Floats:
        """A row for each value, and a column for each of the first values as its reference."""
        if self.compare_pairs:
            return self.compare_pairs(values, references)
        assert self.count_words
        repeated = [value for value in values for _ in range(references)]
        against = np.tile(np.arange(references), len(values))
        counts = self.count_words(repeated, [[value] for value in values[:references]], against)
        return self.merits(counts).reshape(len(values), references)

    @property
    def compares_words(self) -> bool:
        """Whether a result can be partly right, by how near its words come to a reference."""
        return self.count_words is not None and not self.is_all_or_nothing

    @property
    def heading(self) -> str:
        """As in "Accuracy, %"."""
        title = self.title.removeprefix("the ")
        if ":" not in title and title.split()[0].islower():
            title = title[0].upper() + title[1:]
        return f"{title},{self.unit}" if self.unit else title

    def text(self, figure: float) -> str:
        """As in "68.6 %"."""
        return "–" if math.isnan(figure) else f"{self.number(figure)}{self.unit}"

    def number(self, figure: float, *, signed: bool = False) -> str:
        if math.isnan(figure):
            return "–"
        rounded = round(figure * self.shown_times, self.digits) + 0.0
        return f"{rounded:{'+' if signed and rounded else ''}.{self.digits}f}".replace("-", "−")
