"""A diagnosis with all that a window shows of it worked out, so that showing it takes no time."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from aaf_desktop.analysis.conclusion import Conclusion, cautions, conclusion
from aaf_desktop.analysis.criterion import criterion_for, judged_depths
from aaf_desktop.analysis.diagnosis import Diagnosis, compared_ratings, diagnose_dataset
from aaf_desktop.analysis.gains import Gains, limiting_coverage
from aaf_desktop.analysis.rating_catalog import default_rating
from aaf_desktop.analysis.ratings import Rating
from aaf_desktop.analysis.rediagnosis import rediagnose
from aaf_desktop.analysis.text_lists import TextList, by_outcome
from aaf_desktop.engine.diagnosing import spelling_caution
from aaf_desktop.engine.short_studies import covered_gains
from aaf_desktop.model.criterion_choice import CriterionChoice
from aaf_desktop.model.dataset import Dataset
from aaf_desktop.model.judgments import Judgments
from aaf_desktop.model.progress import Progress, quiet

_NORMALISING = "Results > Ignore case and punctuation"
_FIGURES = ("estimates", "lost", "best_at", "ratings")


@dataclass(frozen=True, eq=False)
class Findings:
    """`ratings` are those that the diagnosis compares, and `judged_depths` the layers with gold.

    Gold from a short study allows only `gains`. The diagnosis is then one without gold.
    """

    diagnosis: Diagnosis
    conclusion: Conclusion
    cautions: Sequence[str]
    lists: Sequence[TextList]
    ratings: Sequence[Rating]
    judged_depths: Sequence[int]
    gains: Gains | None = None


def find(
    dataset: Dataset, choice: CriterionChoice, rating: Rating, progress: Progress = quiet
) -> Findings:
    """The data set has one run per text. A chosen layer that it lacks gives way to the default."""
    if limiting_coverage(dataset):
        gains = covered_gains(dataset, progress=progress)
        bare = find(dataset.with_judgments(Judgments()), choice, rating, progress)
        return replace(bare, gains=gains, judged_depths=judged_depths(dataset))
    layer = choice.layer if choice.layer in dataset.layers else None
    criterion = criterion_for(
        dataset, layer, choice.metric, normalise=choice.normalise, mapping=choice.mapping
    )
    first = dataset[0]
    ratings = {
        own.name: own
        for own in (default_rating(first), *compared_ratings(dataset, criterion), rating)
    }
    compared = list(ratings.values())
    found = diagnose_dataset(dataset, criterion, rating, others=compared, progress=progress)
    return _worked_out(found, compared, judged_depths(dataset))


def find_again(
    earlier: Findings, dataset: Dataset, rows: Collection[int], progress: Progress = quiet
) -> Findings:
    """After the texts in `rows` were judged, in layers that had gold before."""
    progress("Measuring")
    found = rediagnose(earlier.diagnosis, dataset, rows, earlier.ratings)
    return _worked_out(found, earlier.ratings, earlier.judged_depths)


def _worked_out(found: Diagnosis, ratings: Sequence[Rating], depths: Sequence[int]) -> Findings:
    for cached in ("outcomes", *(_FIGURES if found.texts else ())):
        getattr(found, cached)
    said = [*cautions(found), spelling_caution(found, _NORMALISING)] if found.texts else []
    said = list(filter(None, said))
    return Findings(found, conclusion(found), said, by_outcome(found), ratings, depths)
