"""A diagnosis with all that a window shows of it worked out, so that showing it takes no time."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from aaf_desktop.basics.progress import Progress, quiet
from aaf_desktop.measuring.defaults import criterion_for, judged_depths
from aaf_desktop.measuring.diagnosis.assembling import diagnose_dataset
from aaf_desktop.measuring.diagnosis.figures import Diagnosis
from aaf_desktop.measuring.statistics.grouping import grouping_choices
from aaf_desktop.ratings.rating import Rating
from aaf_desktop.trees.dataset import Dataset
from aaf_desktop.views.conclusion import Conclusion, cautions, conclusion
from aaf_desktop.views.text_lists import TextList, by_outcome
from aaf_desktop.window_state.criterion_choice import CriterionChoice

_NORMALISING = "Results > Ignore case and punctuation"
_FIGURES = ("estimates", "lost", "first_wrong_runs", "best_at", "ratings", "recommendation")


@dataclass(frozen=True, eq=False)
class Findings:
    """`judged_depths` are the layers with gold."""

    diagnosis: Diagnosis
    conclusion: Conclusion
    cautions: Sequence[str]
    lists: Sequence[TextList]
    judged_depths: Sequence[int]


def find(
    dataset: Dataset,
    choice: CriterionChoice,
    rating: Rating,
    earlier: Findings | None = None,
    progress: Progress = quiet,
) -> Findings:
    """The data set has one run per text. A layer or column that it lacks gives way to a default.

    What still holds of `earlier` findings is not measured again.
    """
    layer = choice.layer if choice.layer in dataset.layers else None
    criterion = criterion_for(
        dataset, layer, choice.metric, normalise=choice.normalise, mapping=choice.mapping
    )
    diagnosis = diagnose_dataset(
        dataset,
        criterion,
        [rating],
        group=choice.group if choice.group in grouping_choices(dataset) else None,
        earlier=earlier.diagnosis if earlier else None,
        progress=progress,
    )
    for figure in ("text_outcomes", *(_FIGURES if diagnosis.has_figures else ())):
        getattr(diagnosis, figure)
    return Findings(
        diagnosis=diagnosis,
        conclusion=conclusion(diagnosis),
        cautions=cautions(diagnosis, _NORMALISING),
        lists=by_outcome(diagnosis),
        judged_depths=judged_depths(dataset),
    )
