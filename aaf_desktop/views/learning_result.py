"""What learning found, as figures, sentences and files."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from aaf_desktop.basics.result_table import Cell, Table
from aaf_desktop.learning.scorer_file import export_scorer
from aaf_desktop.learning.training import Training
from aaf_desktop.learning.what_was_learnt import feature_kinds
from aaf_desktop.measuring.diagnosis.figures import Diagnosis
from aaf_desktop.measuring.statistics.comparison import Comparison
from aaf_desktop.ratings.learned.learned_rating import LearnedRating
from aaf_desktop.ratings.saved_ratings import save_rating
from aaf_desktop.stores.runs.run_files import PathLike
from aaf_desktop.views.conclusion import Conclusion, best_reachable_sentence, change_sentence


@dataclass(frozen=True, eq=False, repr=False)
class LearningResult:
    """A learned rating, and how it does on texts that it has not seen. `print` it to read it.

    >>> found = learn("lists.csv", references="references.csv", metric="wer", group="speaker")
    >>> found.greedy, found.held_out, found.best, found.gain.p
    >>> found.save("rating.json"), found.export("scorer.py")

    The `rating` was learnt from all texts. The figures are of ratings learnt in the same way, each
    without the fold that it was tested on.
    """

    _training: Training

    @property
    def group(self) -> str | None:
        return self.diagnosis.group

    @property
    def rating(self) -> LearnedRating:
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
    def fell_back(self) -> bool:
        """Whether nothing beat the runs' own rating, so that the learned one equals it."""
        return self._training.settings is None

    @property
    def headline(self) -> str:
        metric, gain = self.diagnosis.criterion.metric, self.gain
        greedy, held_out = metric.text(self.greedy), metric.text(self.held_out)
        hold = best_reachable_sentence(metric, self.best)
        if self.fell_back:
            stays = f"{metric.title} stays at {metric.text(self.plain)}"
            return f"Learning finds nothing better than {self._training.plain}: {stays}. {hold}"
        if not gain.change:
            change = f"leaves {metric.title} at {greedy}"
        elif gain.is_clear:
            verb = "raises" if gain.change > 0 else "lowers"
            change = f"{verb} {metric.title} from {greedy} to {held_out}"
        else:
            change = f"moves {metric.title} from {greedy} to {held_out}, which could be chance"
        return f"On held-out texts, learning {change}. {hold}"

    @property
    def detail(self) -> str:
        metric, training = self.diagnosis.criterion.metric, self._training
        if not self.fell_back:
            change = change_sentence(metric, self.gain, "repaired", "broken", self.diagnosis)
            if self.plain == self.greedy:
                return change
            return f"{change} Without learning, {training.plain} gives {metric.text(self.plain)}."
        advice = "More gold may help, or a second opinion such as a language model's score."
        if self.held_out == self.plain:
            return advice
        weighted = sum(own is not None for own in training.fold_settings)
        return (
            f"In {weighted} of {len(training.fold_settings)} folds, learnt weights looked better, "
            f"which makes the held-out figure {metric.text(self.held_out)}. {advice}"
        )

    @property
    def table(self) -> Table:
        metric, folds = self.diagnosis.criterion.metric, len(self._training.fold_settings)
        figures = {
            "Greedy": self.greedy,
            f"Chosen by {self._training.plain}": self.plain,
            "Learned, held out": self.held_out,
            "Best reachable": self.best,
        }
        rows: list[list[Cell]] = [[name, x * metric.shown_times] for name, x in figures.items()]
        columns = [f"Judged in {self.diagnosis.layer}", metric.heading]
        by = f" by {self.group}" if self.group else ""
        note = f"{folds} folds{by}; features and penalty were chosen without the tested fold."
        return Table("learned", "Does learning help?", columns, rows, note, metric.digits)

    def save(self, path: PathLike | None = None) -> Path:
        """Write the rating file. Without a path, keep it among the user's ratings."""
        return save_rating(self.rating, None if path is None else Path(path))

    def export(self, path: PathLike) -> Path:
        """Write the rating as one Python file that needs only the standard library."""
        export_scorer(self.rating, Path(path))
        return Path(path)

    def data(self) -> dict[str, Any]:
        """What `aaf learn --json` prints."""
        found, settings = self.diagnosis, self._training.settings
        names = ("greedy", "held_out", "best", "plain", "fell_back", "group")
        return {name: getattr(self, name) for name in names} | {
            "gain": self.gain.gain(),
            "texts": found.texts,
            "layer": found.layer,
            "metric": found.metric,
            "rating": self.rating.name,
            "plain_rating": self._training.plain,
            "features": feature_kinds(settings),
            "penalties": settings
            and {"measures": settings.penalty, "words": settings.word_penalty},
            "features_by_fold": list(map(feature_kinds, self._training.fold_settings)),
            "conclusion": f"{self.headline} {self.detail}",
            "summary": list(self.rating.summary),
        }

    def __str__(self) -> str:
        summary = "\n  ".join(["What did it learn?", *self.rating.summary])
        return f"{Conclusion(self.headline, self.detail)}\n\n{self.table}\n\n{summary}"

    __repr__ = __str__
