"""One text against its gold: what exploring did for it, and how far each hypothesis is off."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from aaf_desktop.basics.progress import Progress, quiet
from aaf_desktop.measuring.diagnosis.figures import Diagnosis, TextOutcome
from aaf_desktop.measuring.gaps import limiting_coverage
from aaf_desktop.measuring.grading import count_words, grade_paths
from aaf_desktop.measuring.measure import measure
from aaf_desktop.measuring.statistics.grouping import NO_GROUPS, find_grouping
from aaf_desktop.metrics.criterion import Criterion
from aaf_desktop.metrics.metric import Metric
from aaf_desktop.metrics.metric_catalog import ACCURACY, find_metric
from aaf_desktop.trees.dataset import Dataset, block_of
from aaf_desktop.trees.run import Run
from aaf_desktop.views.tree.rated_run import RatedRun

_PROSE = re.compile(r"[^=(){}\[\]<>_]*")


@dataclass(frozen=True)
class TextAssessment:
    """The figures are the metric's for this text alone.

    `best_path` is the first in the rating's order that is as good as any. `is_judged_right` says
    that a judgment calls the chosen result right, whatever a metric of words makes of it.
    """

    outcome: TextOutcome
    metric: Metric
    greedy: float
    chosen: float
    best: float
    best_path: int
    chosen_is_open: bool
    is_judged_right: bool
    references: Sequence[str]

    @property
    def can_do_better(self) -> bool:
        if self.outcome in (TextOutcome.UNJUDGED, TextOutcome.RIGHT):
            return False
        return self.best > self.chosen if self.metric.higher_is_better else self.best < self.chosen


def assess_text(
    dataset: Dataset, rated: RatedRun, criterion: Criterion, *, progress: Progress = quiet
) -> TextAssessment | None:
    """By measuring this text alone, so that it agrees with the diagnosis of the data set.

    None if the gold is that of a short study, which leaves too much of this text unjudged, or if
    the rating's figures are withheld on this text.
    """
    block = replace(block_of(rated.run), layers=dataset.layers)
    alone = replace(dataset, blocks=[block])
    if limiting_coverage(alone) or rated.is_withheld:
        return None
    outcomes = measure(alone, criterion, [rated.rating], progress=progress)
    diagnosis, metric = (
        Diagnosis(outcomes, outcomes.judged, find_grouping(alone, NO_GROUPS)),
        criterion.metric,
    )
    progress("Measuring")
    # A ranking metric measures the whole list, and of one path says only whether it is relevant.
    graded = grade_paths(
        alone, block, replace(criterion, metric=ACCURACY) if metric.rank else criterion
    )
    merit = np.where(block.trees.choosable, graded.merit, -np.inf)
    greedy, chosen, best = (
        float(metric.text_figures(x.counts[0])) for x in diagnosis.picks.values()
    )
    by_classes = replace(criterion, metric=ACCURACY)
    is_judged_right = (
        metric.count_words is not None
        and not outcomes.chosen.right[0]
        and grade_paths(alone, block, by_classes).right[rated.best]
    )
    return TextAssessment(
        outcome=TextOutcome(diagnosis.text_outcomes[0]),
        metric=metric,
        greedy=greedy,
        chosen=chosen,
        best=best,
        best_path=int(rated.order[merit[rated.order].argmax()]),
        chosen_is_open=bool(outcomes.chosen.is_open[0]),
        is_judged_right=bool(is_judged_right),
        references=criterion.references_of(dataset, block.ids[0]),
    )


def references_of(dataset: Dataset, run: Run, depth: int) -> list[str]:
    right = dataset.right_values(block_of(run).ids[0], run.layers[depth].title) or {}
    return [value for value, grade in right.items() if grade > 0]


def distance_metric(
    values: Iterable[str], references: Sequence[str], criterion: Criterion
) -> Metric | None:
    """The criterion's metric if it compares words, and else WER; none for mere labels."""
    if not references or criterion.metric.compares_words:
        return criterion.metric if references else None
    is_prose = all(map(_PROSE.fullmatch, references)) and any(" " in value for value in values)
    return find_metric("wer") if is_prose else None


def distances(
    values: Sequence[str], references: Sequence[str], criterion: Criterion
) -> tuple[str, list[str]] | None:
    """A title, and how near each value comes to the references."""
    if not values or (metric := distance_metric(values, references, criterion)) is None:
        return None
    texts = np.zeros(len(values), np.int64)
    counts = count_words(values, [references], texts, replace(criterion, metric=metric))
    if metric.name == "wer":
        return "Word errors", [f"{errors:.0f}" for errors in counts[:, 0]]
    return metric.title, list(map(metric.number, metric.text_figures(counts).tolist()))
