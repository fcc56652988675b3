"""The diagnosis: whether alternatives help, where the answer is lost, and which rating to use."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from typing import Any

import numpy as np

from aaf_desktop.analysis.agreement_ratings import Vote
from aaf_desktop.analysis.block_ratings import dataset_ratings
from aaf_desktop.analysis.choices import (
    NEVER_OFFERED,
    Choice,
    TextChoices,
    choose_in_block,
    joined_choices,
)
from aaf_desktop.analysis.comparison import (
    Comparison,
    Estimate,
    compare_counts,
    estimate,
    figure_of,
)
from aaf_desktop.analysis.criterion import Criterion, references_in
from aaf_desktop.analysis.layer_ratings import Aggregate
from aaf_desktop.analysis.rankings import rank_in_block
from aaf_desktop.analysis.rating_catalog import with_criterion
from aaf_desktop.analysis.ratings import Rating
from aaf_desktop.analysis.step_ratings import StepRating
from aaf_desktop.model.dataset import Dataset
from aaf_desktop.model.errors import AafError, suggest
from aaf_desktop.model.progress import Progress, quiet
from aaf_desktop.model.ragged import Flags, Floats, Ints
from aaf_desktop.model.words import keyword, natural_key

NEVER = "never offered"

_WIDTHS = (1, 2, 3, 5, 10, 20, 50, *(10**n for n in range(2, 8)))
_MOST_GROUPS = 1000
_ROUNDING = 1e-12


class TextOutcome(IntEnum):
    """What exploring did for a text. The first that applies holds."""

    UNJUDGED = 0
    REPAIRED = 1
    """The chosen path is better than greedy's."""
    BROKEN = 2
    RIGHT = 3
    MISSED = 4
    """A right path is there, but is not chosen."""
    NEVER_OFFERED = 5

    @property
    def label(self) -> str:
        return self.name.replace("_", " ").lower()


@dataclass(frozen=True, eq=False, repr=False)
class Diagnosis:
    """Greedy against chosen against best reachable. `print` it to read it.

    >>> found = diagnose("lists.csv", references="references.csv", metric="wer")
    >>> found.greedy, found.chosen, found.best, found.gain.p, found.lost, found.rows[0]

    `choices` has an item for each run of the `dataset`. The figures are over the `counted` ones.
    `groups` holds a diagnosis for each value of the column `by`.
    """

    dataset: Dataset
    criterion: Criterion
    chosen_rating: Rating
    choices: TextChoices
    counted: Flags
    by: str | None = None
    seed: int = 0

    @cached_property
    def texts(self) -> int:
        return int(self.counted.sum())

    @property
    def layer(self) -> str:
        return self.criterion.layer_name(self.dataset)

    @property
    def metric(self) -> str:
        return self.criterion.metric.name

    @property
    def rating(self) -> str:
        return self.chosen_rating.name

    def _figure(self, counts: Floats) -> float:
        return figure_of(self.criterion.metric, counts[self.counted])

    @cached_property
    def greedy(self) -> float:
        return self._figure(self.choices.greedy.counts)

    @cached_property
    def chosen(self) -> float:
        return self._figure(self.choices.chosen.counts)

    @cached_property
    def best(self) -> float:
        return self._figure(self.choices.best.counts)

    @cached_property
    def estimates(self) -> dict[str, Estimate]:
        """The three figures with their intervals."""
        return {
            name: estimate(self.criterion.metric, choice.counts[self.counted])
            for name, choice in self._three.items()
        }

    @property
    def _three(self) -> dict[str, Choice]:
        return {name: getattr(self.choices, name) for name in ("greedy", "chosen", "best")}

    @cached_property
    def gain(self) -> Comparison:
        """From greedy to chosen."""
        before, after = self.choices.greedy.counts, self.choices.chosen.counts
        return compare_counts(
            self.criterion.metric, before[self.counted], after[self.counted], self.seed
        )

    @cached_property
    def lost(self) -> dict[str, int]:
        """In how many texts greedy loses the right answer in each layer, and in how many no path
        has it."""
        lost_in, layers = self.choices.lost_in[self.counted], self.dataset.layers
        last = len(layers) - 1 if self.criterion.depth is None else self.criterion.depth
        counts = {name: int((lost_in == n).sum()) for n, name in enumerate(layers[: last + 1])}
        return counts | {NEVER: int((lost_in == NEVER_OFFERED).sum())}

    @cached_property
    def best_at(self) -> dict[int, float]:
        """The best reachable among the rating's first k paths."""
        return {k: self._figure(counts) for k, counts in self.choices.best_at.items()}

    @cached_property
    def ratings(self) -> dict[str, float]:
        """Each rating's figure, best first."""
        figures = {name: self._figure(counts) for name, counts in self.choices.by_rating.items()}
        falling = self.criterion.metric.higher_is_better
        return dict(sorted(figures.items(), key=lambda own: round(own[1], 12), reverse=falling))

    @cached_property
    def outcomes(self) -> Ints:
        """A `TextOutcome` for each run of the data set."""
        choices, merits = self.choices, self.criterion.metric.merits
        with np.errstate(invalid="ignore"):
            gain = merits(choices.chosen.counts) - merits(choices.greedy.counts)
        is_offered = choices.lost_in != NEVER_OFFERED
        cases = [
            ~choices.judged,
            gain > _ROUNDING,
            gain < -_ROUNDING,
            choices.chosen.right,
            is_offered,
        ]
        return np.select(cases, list(TextOutcome)[:-1], TextOutcome.NEVER_OFFERED)

    @property
    def overruled(self) -> int:
        """In how many texts, judged or not, the chosen result is another than greedy's."""
        return sum(map(str.__ne__, self.choices.greedy.value, self.choices.chosen.value))

    @cached_property
    def groups(self) -> dict[str, Diagnosis]:
        if self.by is None:
            return {}
        cells = self.dataset.column(self.by)
        numbers = {cell: n for n, cell in enumerate(sorted(set(cells), key=natural_key))}
        group = np.array([numbers[cell] for cell in cells])
        parts = {cell: self.counted & (group == n) for cell, n in numbers.items()}
        same = self.dataset, self.criterion, self.chosen_rating, self.choices
        return {
            cell: Diagnosis(*same, own, None, self.seed) for cell, own in parts.items() if own.any()
        }

    @cached_property
    def rows(self) -> list[dict[str, Any]]:
        """One for each text. A figure is the text's own, and None where it has no gold."""
        return list(self.iter_rows())

    def iter_rows(self) -> Iterator[dict[str, Any]]:
        dataset, judged = self.dataset, self.choices.judged.tolist()
        places = {NEVER_OFFERED: NEVER, **dict(enumerate(dataset.layers))}
        columns: dict[str, Sequence[Any]] = {
            "text_id": dataset.ids,
            "text": dataset.words,
            "outcome": [TextOutcome(n).label for n in self.outcomes.tolist()],
            "lost_in": [
                places.get(n) if own else None
                for n, own in zip(self.choices.lost_in.tolist(), judged, strict=True)
            ],
        }
        for name, choice in self._three.items():
            figures = self.criterion.metric.text_figures(choice.counts).tolist()
            columns[name] = [x if own else None for x, own in zip(figures, judged, strict=True)]
        columns |= {f"{name}_value": choice.value for name, choice in self._three.items()}
        columns["paths"] = dataset.path_counts
        columns |= {
            name: dataset.column(name) for name in dataset.column_names if name not in columns
        }
        if dataset.references and "reference" not in columns:
            columns["reference"] = [
                next(iter(references_in(dataset, text_id, self.criterion.depth)), None)
                for text_id in dataset.ids
            ]
        for cells in zip(*columns.values(), strict=True):
            yield dict(zip(columns, cells, strict=True))

    def data(self) -> dict[str, Any]:
        """What `aaf diagnose --json` prints."""
        from aaf_desktop.analysis.conclusion import conclusion

        names = ("texts", "layer", "metric", "rating", "greedy", "chosen", "best")
        found = {name: getattr(self, name) for name in names} | {
            "gain": self.gain.gain(),
            "lost": self.lost,
            "best_at": {str(k): figure for k, figure in self.best_at.items()},
            "ratings": self.ratings,
            "intervals": {name: [own.low, own.high] for name, own in self.estimates.items()},
            "texts_without_gold": int((~self.choices.judged).sum()),
            "unjudged_results": int((self.choices.unjudged & self.counted).sum()),
            "conclusion": " ".join(conclusion(self)),
        }
        return found | (
            {"by": {cell: own.data() for cell, own in self.groups.items()}} if self.by else {}
        )

    def __str__(self) -> str:
        from aaf_desktop.analysis.conclusion import conclusion, diagnosis_tables

        return "\n\n".join([str(conclusion(self)), *map(str, diagnosis_tables(self))])

    __repr__ = __str__


def diagnose_dataset(
    dataset: Dataset,
    criterion: Criterion,
    rating: Rating | None = None,
    *,
    others: Sequence[Rating] | None = None,
    by: str | None = None,
    seed: int = 0,
    progress: Progress = quiet,
) -> Diagnosis:
    """The data set must have one run per text. Without gold, no text is counted.

    `rating` is the chosen one, by default the runs' own. It is compared with the `others`, by
    default all built-in ones that fit.
    """
    by = by and column_named(dataset, by)
    if by and len(set(dataset.column(by))) > _MOST_GROUPS:
        raise AafError(f'the column "{by}" has more than {_MOST_GROUPS:,} different values')
    rating = with_criterion(rating or dataset_ratings(dataset)[0], criterion)
    given = compared_ratings(dataset, criterion) if others is None else others
    compared = [with_criterion(other, criterion) for other in given]
    ratings = [rating, *(other for other in compared if other.name != rating.name)]
    most = max(dataset.path_counts)
    widths = [*(k for k in _WIDTHS if k < most), most]
    if widths == [1] and dataset[0].closing is None:
        widths.append(2)  # the alternatives of the last layer
    parts, choose = [], rank_in_block if criterion.metric.rank else choose_in_block
    for start, block in zip(dataset.starts, dataset.blocks, strict=False):
        progress("Measuring", start, len(dataset))
        parts.append(choose(dataset, block, criterion, ratings, widths))
    choices: TextChoices = joined_choices(parts)
    return Diagnosis(dataset, criterion, rating, choices, choices.judged, by, seed)


def compared_ratings(dataset: Dataset, criterion: Criterion) -> list[Rating]:
    """The built-in ratings that are worth comparing on this data set."""
    built_in = dataset_ratings(dataset, criterion)
    if len(dataset.layers) == 1 and dataset[0].closing is not None:
        # These combine the confidences of several steps, and a plain list has only one.
        built_in = [own for own in built_in if not isinstance(own, Aggregate | StepRating)]
        if criterion.metric.rank:  # a ranking names each document once, so votes change nothing
            return [own for own in built_in if not isinstance(own, Vote)]
    return built_in


def column_named(dataset: Dataset, name: str) -> str:
    columns: Mapping[str, str] = {keyword(own): own for own in dataset.column_names}
    if keyword(name) not in columns:
        remedy = suggest(name, columns.values()) or "Add it to the table, or to the references."
        raise AafError(f'the texts have no column "{name}"', remedy=remedy)
    return columns[keyword(name)]
