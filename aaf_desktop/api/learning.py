"""From whatever the user holds to a learned rating and its held-out figures."""

from __future__ import annotations

import logging
from collections.abc import Mapping

from aaf_desktop.api.diagnosing import check_gold
from aaf_desktop.basics.progress import Progress, quiet
from aaf_desktop.importing.attaching_gold import GivenGold, GivenReferences, with_gold
from aaf_desktop.importing.opening import Data, open_dataset
from aaf_desktop.learning.guarantee import check_accuracy
from aaf_desktop.learning.training import train
from aaf_desktop.measuring.defaults import criterion_for
from aaf_desktop.measuring.variants import one_run_per_text
from aaf_desktop.metrics.metric_catalog import GivenMetric
from aaf_desktop.ratings.saved_ratings import check_rating_name
from aaf_desktop.views.conclusion import cautions
from aaf_desktop.views.learning_result import LearningResult

_log = logging.getLogger(__name__)


def learn(
    data: Data,
    references: GivenReferences | None = None,
    *,
    gold: GivenGold | None = None,
    answer: str | None = None,
    layer: str | int | None = None,
    metric: GivenMetric | None = None,
    group: str | None = None,
    name: str = "learned",
    accuracy: float | None = None,
    normalise: bool = False,
    strategy: str | None = None,
    mapping: str = "strict",
    reference_columns: Mapping[str, str] | None = None,
    seed: int = 0,
    progress: Progress = quiet,
) -> LearningResult:
    """Learn a rating for a metric, and measure it on texts that it has not seen.

    >>> print(learn("turns.csv", references="references.csv", layer="meaning", group="call"))

    The arguments are those of `diagnose`. The texts of one `group`, such as a speaker's, stay in
    one fold. With an `accuracy` such as 0.9, the rating answers only those texts on which that
    is guaranteed, with 90 % confidence.
    """
    check_rating_name(name)
    check_accuracy(accuracy)
    opened = open_dataset(data, answer=answer, progress=progress)
    judged = with_gold(opened, references, gold, layer=layer, columns=reference_columns)
    dataset = one_run_per_text(judged, strategy)
    criterion = criterion_for(dataset, layer, metric, normalise=normalise, mapping=mapping)
    check_gold(dataset, criterion)
    training = train(dataset, criterion, name, group, seed, progress, accuracy=accuracy)
    for caution in cautions(training.held_out):
        _log.warning("%s", caution)
    return LearningResult(training)
