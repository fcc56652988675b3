"""The diagnosis: whether alternatives help, where the answer is lost, and which rating to use."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import IntEnum
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from aaf_desktop.basics.ragged import Flags, Floats, Ints
from aaf_desktop.basics.words import natural_key
from aaf_desktop.files.tables.frames import FrameLibrary
from aaf_desktop.measuring.diagnosis.answering import Answered, Answering
from aaf_desktop.measuring.diagnosis.short_studies import Gains
from aaf_desktop.measuring.outcomes import Loss, Outcomes, Picks, only_rows, with_rows
from aaf_desktop.measuring.replay.advice import Spending
from aaf_desktop.measuring.replay.replaying import Replayer
from aaf_desktop.measuring.statistics.comparison import (
    Comparison,
    Estimate,
    compare_picks,
    estimate_picks,
)
from aaf_desktop.measuring.statistics.grouping import Grouping, assign_folds
from aaf_desktop.measuring.text_columns import annotation_columns, texts_by_value
from aaf_desktop.metrics.criterion import Criterion
from aaf_desktop.ratings.decisions import calibration_for, calibration_of, decision_columns
from aaf_desktop.ratings.held_out import held_out_title
from aaf_desktop.ratings.rating import Rating
from aaf_desktop.trees.dataset import Dataset, Selection

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_TRACE = 0.01


class TextOutcome(IntEnum):
    """What exploring did for a text. The first that applies holds."""

    UNJUDGED = 0
    """The gold does not tell how good greedy's or the chosen result is."""
    REPAIRED = 1
    """The chosen path is better than greedy's."""
    BROKEN = 2
    RIGHT = 3
    MISSED = 4
    """A better path is there, but is not chosen."""
    NOT_EXPLORED = 5
    """A right hypothesis is offered, but lies on no path that can be chosen."""
    WRONG = 6
    """No judged path is better, and some are unjudged."""
    NEVER_OFFERED = 7

    @property
    def label(self) -> str:
        return self.name.replace("_", " ").lower()


class Stage(NamedTuple):
    """How greedy does in a layer, on the `texts` in which it is right in all earlier ones."""

    texts: int
    right: int


class SampleTotals(NamedTuple):
    """How many samples there are, lack an answer or a class, or were cut off; and their tokens."""

    samples: int
    unanswered: int
    unjudged: int
    cut_off: int
    tokens: int


class Recommendation(NamedTuple):
    """A rating that beats the chosen one. `gain` is held out: each fold takes the rating that is
    best on the others."""

    rating: str
    gain: Comparison


@dataclass(frozen=True, eq=False, repr=False)
class Diagnosis:
    """What `diagnose` returns. `print` and Jupyter show its conclusion and its tables.

    A figure that the gold cannot tell is NaN. A short study tells only the `gain`.

    Attributes:
        texts: How many were measured.
        greedy: The figure of the system without exploring.
        chosen: The figure of the paths that the rating puts first.
        best: The figure of the best reachable paths.
        gain: From greedy to chosen: the `change`, its 95 % interval from `low` to `high`, `p`, and
            how many texts get `better` and `worse`.
        lost: By layer, the texts that another choice there would have repaired.
        ratings: Each rating's figure, best first.
        best_at: By k, the best reachable among the first k paths.
        pass_at: By k, the best among k samples.
        vote_at: By k, the vote of k samples.
        answered: Under a rating that abstains, the `share` answered and its `accuracy`.
        parts: A diagnosis for each value of the column `by`.
        rows: What `to_frame` has, as dicts.

    >>> gain = aaf.diagnose(data).gain
    >>> round(gain.change, 2), gain.better, gain.worse, round(gain.p, 3)
    (0.04, 8, 0, 0.008)
    """

    outcomes: Outcomes
    counted: Flags
    """The runs of the `outcomes` that the figures are over."""
    grouping: Grouping
    other_layers: Mapping[int, Outcomes] = field(default_factory=dict)
    """Of the other layers with gold, by depth."""
    best_by_luck: float = math.nan
    gains: Gains | None = None
    by: str | None = None
    seed: int = 0
    replayer: Replayer | None = None

    @property
    def dataset(self) -> Dataset:
        return self.outcomes.dataset

    @property
    def criterion(self) -> Criterion:
        return self.outcomes.criterion

    @property
    def chosen_rating(self) -> Rating:
        return self.outcomes.ratings[0]

    @cached_property
    def texts(self) -> int:
        return self.gain.texts if self.gains else int(self.counted.sum())

    @property
    def has_figures(self) -> bool:
        return bool(self.counted.any())

    @property
    def layer(self) -> str:
        return self.criterion.layer_name(self.dataset)

    @property
    def metric(self) -> str:
        return self.criterion.metric.name

    @property
    def rating(self) -> str:
        return self.chosen_rating.name

    def rating_title(self, name: str) -> str:
        """A rating's name, as it stands beside its figure."""
        return held_out_title(name, (self.outcomes.held_out[name] & self.counted).any())

    @property
    def held_out(self) -> int:
        """How many of the texts the chosen rating learnt from, and so rates by its folds."""
        return int((self.outcomes.held_out[self.rating] & self.counted).sum())

    @property
    def withheld(self) -> int:
        """How many texts are left out, since a rating learnt from them and has no folds."""
        if self.gains:
            return max((gain.withheld_texts for gain in self.gains.gains), default=0)
        return int(self.outcomes.withheld.sum())

    @property
    def without_gold(self) -> Flags:
        return ~(self.outcomes.judged | self.outcomes.withheld)

    @property
    def group(self) -> str | None:
        return self.grouping.column

    @property
    def picks(self) -> dict[str, Picks]:
        """Of all runs, counted or not."""
        outcomes = self.outcomes
        return {"greedy": outcomes.greedy, "chosen": outcomes.chosen, "best": outcomes.best}

    def _figure(self, counts: Floats) -> float:
        return self.criterion.metric.figure_over(counts[self.counted])

    def _unrated_figure(self, counts: Floats) -> float:
        """What owes nothing to a rating can be told even if all texts are withheld."""
        runs = self.counted if self.has_figures else self.outcomes.withheld
        return self.criterion.metric.figure_over(counts[runs])

    @cached_property
    def greedy(self) -> float:
        return self._unrated_figure(self.outcomes.greedy.counts)

    @cached_property
    def chosen(self) -> float:
        return self._figure(self.outcomes.chosen.counts)

    @cached_property
    def best(self) -> float:
        return self._unrated_figure(self.outcomes.best.counts)

    @property
    def by_luck(self) -> float | None:
        """What the trees would reach against other texts' references, if more than a trace."""
        return self.best_by_luck if self.has_figures and self.best_by_luck >= _TRACE else None

    @cached_property
    def estimates(self) -> dict[str, Estimate]:
        """The three figures with their intervals."""
        metric, groups = self.criterion.metric, self.grouping.numbers[self.counted]
        return {
            name: estimate_picks(metric, only_rows(picks, self.counted), groups)
            for name, picks in self.picks.items()
        }

    @property
    def unjudged(self) -> dict[str, int]:
        """How many of greedy's and of the chosen results the gold leaves open."""
        picks = self.picks
        return {x: int((picks[x].is_open & self.counted).sum()) for x in ("greedy", "chosen")}

    @cached_property
    def gain(self) -> Comparison:
        """From greedy to chosen."""
        if self.gains:
            return self.gains.of(self.rating, self.layer)
        return self.compared(self.outcomes.greedy, self.outcomes.chosen)

    def compared(self, before: Picks, after: Picks) -> Comparison:
        before, after = only_rows(before, self.counted), only_rows(after, self.counted)
        groups = self.grouping.numbers[self.counted]
        return compare_picks(self.criterion.metric, before, after, self.seed, groups)

    @cached_property
    def places(self) -> dict[str, int]:
        """The names of what `Outcomes.lost_in` may hold, but for what is not lost."""
        layers = self.dataset.layers[: self.criterion.depth_in(self.dataset) + 1]
        losses = {loss.label: int(loss) for loss in Loss if loss != Loss.NOT_LOST}
        return {name: depth for depth, name in enumerate(layers)} | losses

    @cached_property
    def lost(self) -> dict[str, int]:
        """By layer, the texts in which another choice there would have done better than greedy.

        Then come those in which no path does better, though greedy is not right.
        """
        lost_in = self.outcomes.lost_in[self.counted]
        counts = {name: int((lost_in == place).sum()) for name, place in self.places.items()}
        rare = Loss.NOT_EXPLORED.label, Loss.NOT_JUDGED.label
        return {name: count for name, count in counts.items() if count or name not in rare}

    @cached_property
    def _greedy_by_stage(self) -> dict[str, tuple[Flags, Flags]]:
        """By layer, the runs in which greedy comes there with right input, and those of them in
        which it is right. Empty unless an earlier layer has gold."""
        depth = self.criterion.depth_in(self.dataset)
        stages = {n: outcomes for n, outcomes in self.other_layers.items() if n < depth}
        if not stages or not self.has_figures:
            return {}
        by_stage, has_right_input = {}, self.counted
        for number, outcomes in (*stages.items(), (depth, self.outcomes)):
            arrives = has_right_input & outcomes.judged & ~outcomes.greedy.is_open
            has_right_input = arrives & outcomes.greedy.right
            by_stage[self.dataset.layers[number]] = arrives, has_right_input
        return by_stage

    @cached_property
    def on_right_input(self) -> dict[str, Stage]:
        return {
            name: Stage(texts=int(arrives.sum()), right=int(is_right.sum()))
            for name, (arrives, is_right) in self._greedy_by_stage.items()
        }

    @cached_property
    def first_wrong_runs(self) -> dict[str, Flags]:
        """Greedy's errors by the first layer in which it is wrong."""
        errors = self.counted & ~self.outcomes.greedy.right & ~self.outcomes.greedy.is_open
        runs = {
            name: errors & arrives & ~is_right
            for name, (arrives, is_right) in self._greedy_by_stage.items()
        }
        unexplained = errors & ~np.any([*runs.values()], axis=0)
        return runs | ({Loss.NOT_JUDGED.label: unexplained} if runs and unexplained.any() else {})

    @property
    def first_wrong(self) -> dict[str, int]:
        return {name: int(runs.sum()) for name, runs in self.first_wrong_runs.items()}

    @cached_property
    def gains_elsewhere(self) -> list[Diagnosis]:
        """The other layers in which the chosen rating clearly gains."""
        others = (
            Diagnosis(outcomes, outcomes.judged & self.counted, self.grouping, seed=self.seed)
            for outcomes in self.other_layers.values()
        )
        return [other for other in others if other.gain.is_gain(other.criterion.metric)]

    @cached_property
    def best_at(self) -> dict[int, float]:
        """The best reachable among the rating's first k paths."""
        return self._curve(self.outcomes.best_at)

    def _curve(self, counts_at: Mapping[int, Floats]) -> dict[int, float]:
        return {k: self._figure(counts) for k, counts in counts_at.items()}

    @cached_property
    def pass_at(self) -> dict[int, float]:
        """The unbiased pass@k: the best among k samples. It is empty unless they are samples."""
        return self._curve(self.outcomes.samples.pass_at)

    @cached_property
    def vote_at(self) -> dict[int, float]:
        """The vote of k samples, averaged over seeded draws."""
        return self._curve(self.outcomes.samples.vote_at)

    @cached_property
    def score_at(self) -> dict[str, dict[int, float]]:
        """For each named score, the sample that it rates highest among k."""
        return {name: self._curve(x) for name, x in self.outcomes.samples.score_at.items()}

    @cached_property
    def spending(self) -> Spending | None:
        """What other settings would spend and keep. None where there are no calls to save."""
        replays = self.replayer.replays() if self.replayer and self.has_figures else None
        metric, groups = self.criterion.metric, self.grouping.numbers
        return Spending(replays, metric, self.counted, groups, self.seed) if replays else None

    @cached_property
    def sample_totals(self) -> SampleTotals:
        samples = self.outcomes.samples
        columns = (
            samples.drawn,
            samples.unanswered,
            samples.unjudged,
            samples.cut_off,
            samples.tokens,
        )
        return SampleTotals(*(round(column[self.counted].sum()) for column in columns))

    @cached_property
    def ratings(self) -> dict[str, float]:
        """Each rating's figure, best first."""
        figures = {name: self._figure(picks.counts) for name, picks in self.outcomes.rated.items()}
        falling = self.criterion.metric.higher_is_better
        return dict(sorted(figures.items(), key=lambda item: round(item[1], 12), reverse=falling))

    @cached_property
    def recommendation(self) -> Recommendation | None:
        """The best of many owes its lead in part to chance, so it is chosen on other folds."""
        metric, rated = self.criterion.metric, self.outcomes.rated
        leader = next(iter(self.ratings))
        if not self.has_figures or self.ratings[leader] == self.chosen:
            return None
        folds = np.full(len(self.counted), -1)
        folds[self.counted] = assign_folds(self.grouping.numbers[self.counted], self.seed)
        held_out, sign = self.outcomes.chosen, 1 if metric.higher_is_better else -1
        for fold in range(folds.max() + 1):
            tested, others = folds == fold, self.counted & (folds != fold)
            figures = {
                x: sign * metric.figure_over(picks.counts[others]) for x, picks in rated.items()
            }
            winner = max(figures, key=figures.__getitem__)
            held_out = with_rows(held_out, tested, only_rows(rated[winner], tested))
        gain = self.compared(self.outcomes.chosen, held_out)
        return Recommendation(leader, gain) if gain.is_gain(metric) else None

    @cached_property
    def answering(self) -> Answering | None:
        """None unless the chosen rating was calibrated for this layer."""
        calibration, decisions = calibration_of(self.chosen_rating), self.outcomes.decisions
        if not (calibration and decisions and self.has_figures):
            return None
        of_setting = calibration_for(self.chosen_rating, self.dataset.typical_block)
        return Answering(of_setting or calibration, decisions, self.outcomes, self.counted)

    @property
    def answered(self) -> Answered | None:
        """The share answered and its accuracy, by a rating that was learnt for an accuracy."""
        return self.answering.answered if self.answering else None

    @cached_property
    def text_outcomes(self) -> Ints:
        """A `TextOutcome` for each run of the data set."""
        outcomes, greedy, chosen = self.outcomes, self.outcomes.greedy, self.outcomes.chosen
        gain = outcomes.gain(greedy.counts, chosen.counts)
        rules = {
            TextOutcome.UNJUDGED: ~self.counted | greedy.is_open | chosen.is_open,
            TextOutcome.REPAIRED: gain > 0,
            TextOutcome.BROKEN: gain < 0,
            TextOutcome.RIGHT: outcomes.lost_in == Loss.NOT_LOST,
            TextOutcome.MISSED: outcomes.lost_in >= 0,
            TextOutcome.NOT_EXPLORED: outcomes.lost_in == Loss.NOT_EXPLORED,
            TextOutcome.WRONG: outcomes.lost_in == Loss.NOT_JUDGED,
        }
        return np.select(list(rules.values()), list(rules), TextOutcome.NEVER_OFFERED)

    @cached_property
    def overrules(self) -> Flags:
        """For each run, judged or not, whether the chosen result is another than greedy's."""
        return np.asarray(self.outcomes.greedy.value != self.outcomes.chosen.value, bool)

    @cached_property
    def parts(self) -> dict[str, Diagnosis]:
        if self.by is None:
            return {}
        column, parts = texts_by_value(self.dataset, self.by, self.criterion), {}
        grouping = self.grouping.within(column.name, is_biased=column.is_biased)
        for cell in column.rows if column.is_ordered else sorted(column.rows, key=natural_key):
            rows, counted = list(column.rows[cell]), np.zeros_like(self.counted)
            counted[rows] = self.counted[rows]
            part = replace(self, by=None, best_by_luck=math.nan, grouping=grouping, counted=counted)
            if column.is_biased:
                tagged = Selection(f"{self.by} = {cell}", len(rows), len(counted), is_biased=True)
                part = part.with_same_runs(selection=tagged)
            if counted.any():
                parts[cell] = part
        return parts

    def with_same_runs(self, **fields: Any) -> Diagnosis:
        """With other fields of the data set, such as annotations, which change no figure."""
        dataset = self.dataset.with_same_runs(**fields)
        return replace(self, outcomes=self.outcomes._replace(dataset=dataset))

    @cached_property
    def rows(self) -> list[dict[str, Any]]:
        """One for each text. A figure is the text's own, and None where the gold does not tell."""
        return list(self.iter_rows())

    def iter_rows(self) -> Iterator[dict[str, Any]]:
        dataset, names = self.dataset, {place: name for name, place in self.places.items()}
        lost_in = np.where(self.counted, self.outcomes.lost_in, Loss.NOT_LOST)
        columns: dict[str, Sequence[Any]] = {
            "text_id": dataset.ids,
            "text": dataset.words,
            "outcome": [TextOutcome(number).label for number in self.text_outcomes.tolist()],
            "lost_in": list(map(names.get, lost_in.tolist())),
        }
        for name, picks in self.picks.items():
            figures = self.criterion.metric.text_figures(picks.counts).astype(object)
            figures[~self.counted | picks.is_open] = None
            columns[name] = figures.tolist()
        columns |= {f"{name}_value": picks.value.tolist() for name, picks in self.picks.items()}
        columns["paths"] = dataset.path_counts
        if decisions := self.outcomes.decisions:
            decided = decision_columns(self.chosen_rating, decisions)
            columns |= {
                f"chosen_{x}" if x in dataset.column_names else x: decided[x] for x in decided
            }
        columns |= {x: dataset.column(x) for x in dataset.column_names if x not in columns}
        if dataset.references and "reference" not in columns:
            references = (self.criterion.references_of(dataset, x) for x in dataset.ids)
            columns["reference"] = [next(iter(values), None) for values in references]
        annotated = annotation_columns(dataset, dataset.layers[self.criterion.depth_in(dataset)])
        columns |= {f"your_{x}" if x in columns else x: cells for x, cells in annotated.items()}
        for cells in zip(*columns.values(), strict=True):
            yield dict(zip(columns, cells, strict=True))

    def to_frame(self, library: FrameLibrary | None = None) -> Any:
        """A row per text: its outcome, and the figure and result of greedy, chosen and best.

        Args:
            library: "pandas" or "polars". By default pandas, or polars if only that is installed.

        >>> aaf.diagnose(data).to_frame()[["text_id", "outcome", "chosen_value"]].head(1)
          text_id outcome chosen_value
        0    c001   right     calendar
        """
        from aaf_desktop.views.notebook import diagnosis_frame

        return diagnosis_frame(self, library)

    def plot(self) -> Figure:
        """The report's figure, for matplotlib: the gain, where it is lost, and more paths.

        >>> aaf.diagnose(data).plot().axes[0].get_title("left")
        '(a) Does exploring help?'
        """
        from aaf_desktop.views.notebook import diagnosis_plot

        return diagnosis_plot(self)

    def _repr_html_(self) -> str:
        from aaf_desktop.views.notebook import diagnosis_html

        return diagnosis_html(self)

    def data(self) -> dict[str, Any]:
        """What `aaf diagnose --json` prints."""
        from aaf_desktop.views.diagnosis_tables import diagnosis_data

        return diagnosis_data(self)

    def __str__(self) -> str:
        from aaf_desktop.views.diagnosis_tables import diagnosis_text

        return diagnosis_text(self)

    __repr__ = __str__
