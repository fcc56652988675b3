"""What learning found, as figures, sentences and files."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from aaf_desktop.basics.result_table import Cell, Table
from aaf_desktop.basics.words import counted, listed
from aaf_desktop.learning.examples import FEWEST_GROUPS_PER_WORD
from aaf_desktop.learning.scorer_file import export_scorer
from aaf_desktop.learning.training import Training
from aaf_desktop.learning.what_was_learnt import feature_kinds
from aaf_desktop.measuring.diagnosis.answering import Answered
from aaf_desktop.measuring.diagnosis.figures import Diagnosis
from aaf_desktop.measuring.statistics.comparison import Comparison
from aaf_desktop.ratings.held_out import HeldOutRating
from aaf_desktop.ratings.learned.learned_rating import LearnedRating
from aaf_desktop.ratings.saved_ratings import save_rating
from aaf_desktop.stores.runs.run_files import PathLike
from aaf_desktop.views.abstaining import (
    adaptive_table,
    answering_data,
    answering_sentences,
    answering_table,
)
from aaf_desktop.views.conclusion import (
    Conclusion,
    best_reachable_sentence,
    change_sentence,
    in_layer,
)

_FEWEST_GROUPS_FOR_WORDS = FEWEST_GROUPS_PER_WORD + 2  # one to choose on, and one to test on


@dataclass(frozen=True, eq=False, repr=False)
class LearningResult:
    """What `learn` returns. `print` shows its conclusion and its tables.

    The figures are of ratings learnt in the same way as its own, each without the fold that it was
    tested on.

    Attributes:
        rating: Learnt from all texts. It keeps the folds' ratings, for measuring on these texts.
        greedy: The figure of the system without exploring.
        plain: The figure of the runs' own rating.
        held_out: The figure of the learned rating.
        best: The figure of the best reachable paths.
        gain: From greedy to held out, with the parts that a diagnosis's has.
        diagnosis: With each text's held-out choice as its chosen path.
        answered: The `share` of texts that are answered, and the `accuracy` on them. None unless an
            accuracy was asked for.
        answered_adaptively: The same for each setting of `adaptive` that was replayed, by its name.
        threshold: The probability from which on a text is answered, or None.

    >>> learnt = aaf.learn(data, name="mine")
    >>> aaf.diagnose(data, rating=learnt).chosen == learnt.held_out
    True
    >>> learnt.save("rating.json").name, learnt.export("scorer.py").name
    ('rating.json', 'scorer.py')
    """

    _training: Training

    @property
    def group(self) -> str | None:
        return self.diagnosis.group

    @property
    def rating(self) -> HeldOutRating[LearnedRating]:
        return self._training.rating

    @property
    def diagnosis(self) -> Diagnosis:
        """With each text's held-out choice as its chosen path."""
        return self._training.held_out

    @property
    def greedy(self) -> float:
        return self.diagnosis.greedy

    @property
    def plain(self) -> float:
        """The figure of the runs' own rating."""
        return self.diagnosis.ratings[self._training.plain]

    @property
    def held_out(self) -> float:
        return self.diagnosis.chosen

    @property
    def best(self) -> float:
        return self.diagnosis.best

    @property
    def gain(self) -> Comparison:
        """From greedy to held out."""
        return self.diagnosis.gain

    @property
    def answered(self) -> Answered | None:
        """The held-out share answered and its accuracy; None unless an accuracy was asked for."""
        return self.diagnosis.answered

    @property
    def answered_adaptively(self) -> dict[str, Answered]:
        return self._training.answered_adaptively

    @property
    def threshold(self) -> float | None:
        """The probability from which on a text is answered; None without a promise."""
        calibration = self.rating.calibration
        return calibration.whole["threshold"] if calibration else None

    @property
    def calibration_error(self) -> float | None:
        """How far the held-out probability is from the accuracy, on average."""
        answering = self.diagnosis.answering
        return answering.calibration_error if answering else None

    @property
    def fell_back(self) -> bool:
        """Whether nothing beat the runs' own rating, so that the learned one equals it."""
        return self._training.settings is None

    @property
    def summary(self) -> Sequence[str]:
        """What was learnt, in sentences."""
        return self.rating.whole.summary

    @property
    def without_earlier_layers(self) -> float | None:
        """The held-out figure of learning with only greedy's choices in the earlier layers.

        None unless these have alternatives, and learning clearly gains.
        """
        return self._training.without_earlier_layers

    @property
    def share_from_earlier_layers(self) -> float | None:
        """How much of the gain needs their alternatives, from 0 to 1."""
        if self.without_earlier_layers is None:
            return None
        share = (self.held_out - self.without_earlier_layers) / self.gain.change
        return min(max(0.0, share), 1.0)

    @property
    def headline(self) -> str:
        metric, gain = self.diagnosis.criterion.metric, self.gain
        figure = f"{metric.title} {in_layer(self.diagnosis)}"
        greedy, held_out = metric.text(self.greedy), metric.text(self.held_out)
        hold = best_reachable_sentence(metric, self.best)
        if self.fell_back:
            stays = f"{figure} stays at {metric.text(self.plain)}"
            return f"Learning finds nothing better than {self._training.plain}: {stays}. {hold}"
        if not gain.change:
            change = f"leaves {figure} at {greedy}"
        elif gain.is_clear:
            verb = "raises" if gain.change > 0 else "lowers"
            change = f"{verb} {figure} from {greedy} to {held_out}"
        else:
            change = f"moves {figure} from {greedy} to {held_out}, which could be chance"
        return f"On held-out texts, learning {change}. {hold}"

    @property
    def detail(self) -> str:
        learnt = self._why_nothing() if self.fell_back else self._whence_the_gain()
        return " ".join([*learnt, *answering_sentences(self.diagnosis, is_learning=True)])

    def _whence_the_gain(self) -> Iterator[str]:
        metric = self.diagnosis.criterion.metric
        yield change_sentence(metric, self.gain, "repaired", "broken", self.diagnosis)
        if self.plain != self.greedy:
            yield f"Without learning, {self._training.plain} gives {metric.text(self.plain)}."
        figure, share = self.without_earlier_layers, self.share_from_earlier_layers
        if figure is not None and share is not None:
            part = {0.0: "none", 1.0: "all"}.get(share, f"{100 * share:.0f} %")
            yield (
                f"With only greedy's choice in {self._earlier_layers}, learning reaches "
                f"{metric.text(figure)}, so {part} of the gain comes from the alternatives there."
            )

    @property
    def _earlier_layers(self) -> str:
        dataset = self.diagnosis.dataset
        return listed(dataset.layers[: self.diagnosis.criterion.depth_in(dataset)])

    def _why_nothing(self) -> Iterator[str]:
        diagnosis, by_fold = self.diagnosis, self._training.fold_settings
        if groups := diagnosis.grouping.phrase(diagnosis.counted):
            texts = counted(diagnosis.texts, "text")
            yield f"It was tested on {texts} in {groups}, each group held out as a whole."
        if groups and diagnosis.grouping.count(diagnosis.counted) < _FEWEST_GROUPS_FOR_WORDS:
            yield "So few groups cannot show what words tell about others."
        if self.held_out != self.plain:
            weighted = sum(settings is not None for settings in by_fold)
            yield (
                f"In {weighted} of {len(by_fold)} folds, learnt weights looked better, which makes "
                f"the held-out figure {diagnosis.criterion.metric.text(self.held_out)}."
            )
        yield "More gold may help, or a second opinion such as a language model's score."

    @property
    def table(self) -> Table:
        metric, folds = self.diagnosis.criterion.metric, len(self._training.fold_settings)
        figures = {
            "Greedy": self.greedy,
            f"Chosen by {self._training.plain}": self.plain,
            "Learned, held out": self.held_out,
            f"The same, with only greedy's {self._earlier_layers}": self.without_earlier_layers,
            "Best reachable": self.best,
        }
        rows: list[list[Cell]] = [
            [name, x * metric.shown_times] for name, x in figures.items() if x is not None
        ]
        columns = [f"Judged {in_layer(self.diagnosis)}", metric.heading]
        by = f" by {self.group}" if self.group else ""
        note = f"{folds} folds{by}; features and penalty were chosen without the tested fold."
        return Table("learned", "Does learning help?", columns, rows, note, metric.digits)

    @property
    def tables(self) -> list[Table]:
        replayed = adaptive_table(self.rating.calibration, self.answered_adaptively)
        return [self.table, *answering_table(self.diagnosis), *replayed]

    def save(self, path: PathLike | None = None) -> Path:
        """Write the rating's file, and return its path.

        Args:
            path: A `*.json`. By default, it is kept among your ratings, where its name finds it.
        """
        return save_rating(self.rating, None if path is None else Path(path))

    def export(self, path: PathLike) -> Path:
        """Write the rating as one Python file that needs only the standard library.

        Args:
            path: A `*.py`.
        """
        export_scorer(self.rating.whole, Path(path), self.rating.calibration)
        return Path(path)

    def data(self) -> dict[str, Any]:
        """What `aaf learn --json` prints."""
        diagnosis, settings = self.diagnosis, self._training.settings
        names = ("greedy", "held_out", "best", "plain", "fell_back", "group")
        names_of_gain = ("without_earlier_layers", "share_from_earlier_layers")
        estimates = zip(names[:3], diagnosis.estimates.values(), strict=True)
        return {name: getattr(self, name) for name in (*names, *names_of_gain)} | {
            "gain": self.gain.gain(),
            "intervals": {name: [x.low, x.high] for name, x in estimates},
            "texts": diagnosis.texts,
            "layer": diagnosis.layer,
            "metric": diagnosis.metric,
            "rating": self.rating.name,
            "plain_rating": self._training.plain,
            "features": feature_kinds(settings),
            "penalties": settings
            and {"measures": settings.penalty, "words": settings.word_penalty},
            "features_by_fold": list(map(feature_kinds, self._training.fold_settings)),
            **answering_data(diagnosis),
            "answered_adaptively": {
                name: x._asdict() for name, x in self.answered_adaptively.items()
            },
            "conclusion": f"{self.headline} {self.detail}",
            "summary": list(self.summary),
        }

    def __str__(self) -> str:
        summary = "\n  ".join(["What did it learn?", *self.summary])
        return "\n\n".join(
            map(str, [Conclusion(self.headline, self.detail), *self.tables, summary])
        )

    __repr__ = __str__
