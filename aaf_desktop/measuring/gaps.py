"""What the gold leaves unjudged, and what can therefore not be measured."""

from __future__ import annotations

from typing import Literal, NamedTuple

import numpy as np

from aaf_desktop.basics.errors import AafError
from aaf_desktop.basics.ragged import Ints
from aaf_desktop.measuring.block_gold import BlockGold
from aaf_desktop.metrics.criterion import Criterion
from aaf_desktop.trees.dataset import Block, Dataset
from aaf_desktop.trees.gold.coverage import GoldCoverage
from aaf_desktop.trees.gold.judgments import Subject, subject


class Gaps(NamedTuple):
    """By text, how many classes its gold gives, and the subjects that have none."""

    judged: Ints
    unjudged: dict[int, set[Subject]]


def gaps_in(dataset: Dataset, block: Block) -> Gaps:
    gold = BlockGold(dataset, block, Criterion())
    offered = gold.trees.offered()
    known = gold.grade(offered).known
    unjudged: dict[int, set[Subject]] = {}
    places = offered.tree.tolist(), offered.depth.tolist()
    for row in np.flatnonzero(~known).tolist():
        about = subject(places[1][row], offered.words[row], offered.values[row])
        unjudged.setdefault(places[0][row], set()).add(about)
    judged = np.bincount(offered.tree[known], minlength=len(block))
    return Gaps(np.maximum(judged, list(map(len, gold.judgments))), unjudged)


def _coverage_with_gaps(dataset: Dataset) -> GoldCoverage | None:
    """A study's coverage no longer matters once references, or later judgments, fill the gaps."""
    coverage = dataset.judgments.coverage
    if coverage is None or dataset.references:
        return None
    for block in dataset.blocks:
        if any(coverage.has_text(block.keys[text]) for text in gaps_in(dataset, block).unjudged):
            return coverage
    return None


def limiting_coverage(dataset: Dataset) -> GoldCoverage | None:
    """The gold's coverage, if it allows no absolute figures."""
    coverage = dataset.judgments.coverage
    return _coverage_with_gaps(dataset) if coverage and coverage.asked != "results" else None


def recall_is_unknown(dataset: Dataset) -> bool:
    """Whether a study judged only the results, and so cannot say what else is correct."""
    coverage = dataset.judgments.coverage
    return bool(coverage and coverage.asked == "results" and _coverage_with_gaps(dataset))


def require_coverage(dataset: Dataset, needs: Literal["ranks", "all"]) -> GoldCoverage | None:
    """Refuse a job that the gold cannot support, and say why. Returns what limits it still."""
    coverage = limiting_coverage(dataset)
    if coverage and coverage.asked != needs:
        remedy = f'"aaf score" shows the gain. For this, make a study with --ask {needs}.'
        raise AafError(coverage.sentence, remedy=remedy)
    return coverage
