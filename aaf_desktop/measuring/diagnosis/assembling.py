"""Measuring all that a diagnosis needs."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from aaf_desktop.basics.errors import AafError
from aaf_desktop.basics.progress import Progress, quiet
from aaf_desktop.measuring.defaults import judged_depths, metric_for
from aaf_desktop.measuring.diagnosis.figures import Diagnosis
from aaf_desktop.measuring.diagnosis.luck import best_by_luck
from aaf_desktop.measuring.diagnosis.short_studies import GAIN_CRITERION, measure_gains
from aaf_desktop.measuring.draws import drawing_for
from aaf_desktop.measuring.gaps import limiting_coverage
from aaf_desktop.measuring.measure import measure
from aaf_desktop.measuring.replay.replaying import Replayer
from aaf_desktop.measuring.statistics.grouping import find_grouping
from aaf_desktop.measuring.text_columns import texts_by_value
from aaf_desktop.metrics.criterion import Criterion
from aaf_desktop.ratings.rating import Rating
from aaf_desktop.ratings.rating_catalog import compared_ratings
from aaf_desktop.trees.dataset import Dataset

_WIDTHS = (1, 2, 3, 5, 10, 20, 50, *(10**n for n in range(2, 8)))
_MOST_PARTS = 1000


def diagnose_dataset(
    dataset: Dataset,
    criterion: Criterion,
    ratings: Sequence[Rating] = (),
    *,
    by: str | None = None,
    group: str | None = None,
    seed: int = 0,
    earlier: Diagnosis | None = None,
    progress: Progress = quiet,
) -> Diagnosis:
    """The data set must have one run per text. Without gold, no text is counted.

    The first of the `ratings` is the chosen one, by default the runs' own. It is compared with the
    others, and with all built-in ones that suit. What still holds of an `earlier` diagnosis is not
    measured again.
    """
    if by:
        by, rows, *_ = texts_by_value(dataset, by, criterion)
        if len(rows) > _MOST_PARTS:
            raise AafError(f'the column "{by}" has more than {_MOST_PARTS:,} different values')
    grouping = find_grouping(dataset, group)
    compared = [*ratings, *compared_ratings(dataset, criterion)]
    if coverage := limiting_coverage(dataset):
        gains = measure_gains(dataset, coverage, ratings, group=group, seed=seed, progress=progress)
        if criterion.depth is not None:
            gains = gains.in_layer(criterion.layer_name(dataset))
        outcomes = measure(dataset, replace(GAIN_CRITERION, depth=criterion.depth), compared[:1])
        return Diagnosis(outcomes, np.zeros(len(dataset), bool), grouping, gains=gains, seed=seed)
    most, drawing = max(dataset.path_counts), drawing_for(dataset, seed)
    outcomes = measure(
        dataset,
        criterion,
        compared,
        widths=[*(width for width in _WIDTHS if width < most), most],
        drawing=drawing,
        with_decisions=True,
        earlier=earlier.outcomes if earlier else None,
        progress=progress,
    )
    # The layers of a search are no stages.
    depths = (
        set() if dataset.is_search else {*judged_depths(dataset)} - {criterion.depth_in(dataset)}
    )
    other_layers = {
        depth: measure(
            dataset,
            replace(criterion, depth=depth, metric=metric_for(dataset, depth, None)),
            compared[:1],
            earlier=earlier.other_layers.get(depth) if earlier else None,
            progress=progress,
        )
        for depth in sorted(depths)
    }
    return Diagnosis(
        outcomes=outcomes,
        counted=outcomes.judged,
        grouping=grouping,
        other_layers=other_layers,
        best_by_luck=best_by_luck(dataset, criterion),
        by=by,
        seed=seed,
        replayer=Replayer(outcomes, seed, drawing.orders),
    )
