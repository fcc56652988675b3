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

    Args:
        data: A data set, runs, a data frame, rows, or a path that `open_dataset` takes.
        references: The right values, in place of the data's own gold: a file or several, a data
            frame, a series, rows, or a dict from id to one or several values.
        gold: Judgments in place of references: their file, a data frame, rows, or a data set whose
            gold is meant.
        answer: The part of a value that is compared and voted on: "boxed", "last-number", "letter",
            "math", "whole", "regex:PATTERN" or "module:function". By default, what the data shows.
        layer: The layer to judge, by its name or its number from 0. By default, each path's last
            node.
        metric: A name such as "accuracy", "wer", "bleu" or "ndcg@10", or a function of your own. By
            default, the usual one for such data.
        group: The column whose equal values belong together in intervals, tests and folds, or
            "none". By default, a column such as "speaker".
        name: What the rating is called.
        accuracy: With a figure such as 0.9, the rating answers only those texts on which that is
            guaranteed, with 90 % confidence.
        normalise: Compare without case and punctuation.
        strategy: Whose runs to take, where a text was explored in several ways.
        mapping: What "rather correct" and "rather wrong" count for: nothing ("strict"), as much as
            the sure classes ("lenient"), or "half".
        reference_columns: For a layer, the column that holds its references, as in {"speech":
            "said"}.
        seed: For resampling and folds.
        progress: Called with a message, the steps done and their total.

    >>> learnt = aaf.learn(data, layer="intent")
    >>> learnt.greedy, learnt.held_out > learnt.greedy, learnt.best
    (0.715, True, 0.97)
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
