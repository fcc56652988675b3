"""One text against its gold: what exploring did for it, and how far each hypothesis is off."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from aaf_desktop.analysis.criterion import Criterion, references_in
from aaf_desktop.analysis.diagnosis import TextOutcome, diagnose_dataset
from aaf_desktop.analysis.gains import limiting_coverage
from aaf_desktop.analysis.metrics import ACCURACY, Metric, find_metric
from aaf_desktop.analysis.path_counts import count_paths
from aaf_desktop.analysis.rated import RatedRun
from aaf_desktop.analysis.results import count_values
from aaf_desktop.model.dataset import Dataset, block_of
from aaf_desktop.model.progress import Progress, quiet
from aaf_desktop.model.run import Run

_PROSE = re.compile(r"[^=(){}\[\]<>_]*")


@dataclass(frozen=True)
class TextAssessment:
    """The figures are the metric's for this text alone.

    `best_path` is the first in the rating's order that is right, or else as good as any. Where it
    `needs_alternative`, it is so only with another hypothesis of its last layer.
    """

    outcome: TextOutcome
    metric: Metric
    greedy: float
    chosen: float
    best: float
    best_path: int
    needs_alternative: bool
    chosen_is_unjudged: bool
    references: Sequence[str]

    @property
    def can_do_better(self) -> bool:
        if self.outcome in (TextOutcome.UNJUDGED, TextOutcome.RIGHT):
            return False
        return self.best > self.chosen if self.metric.higher_is_better else self.best < self.chosen

    @property
    def is_all_or_nothing(self) -> bool:
        """Whether the outcome says all that the figures would."""
        return self.metric.name in ("accuracy", "em")


def assess_text(
    dataset: Dataset, rated: RatedRun, criterion: Criterion, *, progress: Progress = quiet
) -> TextAssessment | None:
    """By a diagnosis of this text alone, so that it agrees with that of the data set.

    None if the gold is that of a short study, which leaves too much of this text unjudged.
    """
    block = replace(block_of(rated.run), layers=dataset.layers)
    alone = replace(dataset, blocks=[block])
    if limiting_coverage(alone):
        return None
    found = diagnose_dataset(alone, criterion, rated.rating, others=[], progress=progress)
    progress("Measuring")
    # A ranking metric measures the whole list, and of one path says only whether it is relevant.
    own = count_paths(
        alone, block, replace(criterion, metric=ACCURACY) if criterion.metric.rank else criterion
    )
    reach = own.with_alternatives or own
    merit = np.where(own.reachable, np.nan_to_num(reach.merit, nan=-np.inf), -np.inf)
    good = reach.right if reach.right.any() else merit == merit.max()
    if (good & own.right).any():
        good = good & own.right
    path = int(rated.order[good[rated.order].argmax()])
    choices = found.choices
    best_counts = choices.best.counts[0] if criterion.metric.rank else reach.counts[path]
    counts = [choices.greedy.counts[0], choices.chosen.counts[0], best_counts]
    greedy, chosen, best = criterion.metric.text_figures(np.array(counts)).tolist()
    needs_alternative = bool(reach.merit[path] > own.merit[path])
    outcome = TextOutcome(found.outcomes[0])
    return TextAssessment(
        outcome,
        criterion.metric,
        greedy,
        chosen,
        best,
        path,
        needs_alternative,
        bool(own.unjudged[rated.best]),
        references_in(dataset, block.ids[0], criterion.depth),
    )


def references_of(dataset: Dataset, run: Run, depth: int) -> list[str]:
    right = dataset.right_values(block_of(run).ids[0], run.layers[depth].title) or {}
    return [value for value, grade in right.items() if grade > 0]


def distances(
    values: Sequence[str], references: Sequence[str], criterion: Criterion
) -> tuple[str, list[str]] | None:
    """A title, and how near each value comes to the references, unless they are mere labels.

    That is the criterion's metric if it compares words, and else the number of word errors.
    """
    metric = criterion.metric
    if not (references and values):
        return None
    if not metric.compares_words:
        is_prose = all(map(_PROSE.fullmatch, references)) and any(" " in v for v in values)
        if not is_prose:
            return None
        metric = find_metric("wer")
    texts = np.zeros(len(values), np.int64)
    counts = count_values(values, [references], texts, replace(criterion, metric=metric))
    if metric.name == "wer":
        return "Word errors", [f"{errors:.0f}" for errors in counts[:, 0]]
    return metric.title, list(map(metric.number, metric.text_figures(counts).tolist()))
