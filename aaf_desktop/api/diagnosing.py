"""From whatever the user holds to a diagnosis."""

from __future__ import annotations

import logging
from collections.abc import Mapping

from aaf_desktop.api.selecting import Where, select_texts
from aaf_desktop.basics.errors import AafError
from aaf_desktop.basics.progress import Progress, quiet
from aaf_desktop.basics.words import listed
from aaf_desktop.importing.attaching_gold import GivenGold, GivenReferences, with_gold
from aaf_desktop.importing.opening import Data, open_dataset
from aaf_desktop.measuring.defaults import criterion_for, judged_depths
from aaf_desktop.measuring.diagnosis.assembling import diagnose_dataset
from aaf_desktop.measuring.diagnosis.figures import Diagnosis
from aaf_desktop.measuring.gaps import limiting_coverage, require_coverage
from aaf_desktop.measuring.variants import one_run_per_text
from aaf_desktop.metrics.criterion import Criterion
from aaf_desktop.metrics.metric_catalog import GivenMetric
from aaf_desktop.ratings.saved_ratings import GivenRating, as_rating
from aaf_desktop.trees.dataset import Dataset
from aaf_desktop.views.conclusion import cautions

_log = logging.getLogger(__name__)


def diagnose(
    data: Data,
    references: GivenReferences | None = None,
    *,
    gold: GivenGold | None = None,
    answer: str | None = None,
    layer: str | int | None = None,
    metric: GivenMetric | None = None,
    rating: GivenRating | None = None,
    by: str | None = None,
    group: str | None = None,
    where: Where | None = None,
    normalise: bool = False,
    strategy: str | None = None,
    mapping: str = "strict",
    reference_columns: Mapping[str, str] | None = None,
    seed: int = 0,
    progress: Progress = quiet,
) -> Diagnosis:
    """Say whether alternatives help, which layer loses the answer, and which rating to use.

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
        rating: What chooses a path: a name, a file, what `learn` returns, or a function from a run
            to a number per path. By default, the runs' own.
        by: Also give the figures for each value of this column, or of tag, text, length or
            reference.
        group: The column whose equal values belong together in intervals, tests and folds, or
            "none". By default, a column such as "speaker".
        where: Only the texts with these values, as in {"speaker": "1688", "tag": ["noise", "cut
            off"]}.
        normalise: Compare without case and punctuation.
        strategy: Whose runs to take, where a text was explored in several ways.
        mapping: What "rather correct" and "rather wrong" count for: nothing ("strict"), as much as
            the sure classes ("lenient"), or "half".
        reference_columns: For a layer, the column that holds its references, as in {"speech":
            "said"}.
        seed: For resampling and folds.
        progress: Called with a message, the steps done and their total.

    >>> diagnosis = aaf.diagnose(data, layer="intent")
    >>> diagnosis.greedy, diagnosis.chosen, diagnosis.best
    (0.715, 0.755, 0.97)
    >>> print(diagnosis)
    Keeping alternatives raises accuracy in intent from 71.5 % to 75.5 %. ...
    """
    opened = open_dataset(data, answer=answer, progress=progress)
    judged = with_gold(opened, references, gold, layer=layer, columns=reference_columns)
    dataset = select_texts(
        one_run_per_text(judged, strategy),
        where,
        layer=layer,
        metric=metric,
        rating=rating,
        normalise=normalise,
        mapping=mapping,
    )
    criterion = criterion_for(dataset, layer, metric, normalise=normalise, mapping=mapping)
    if not limiting_coverage(dataset):
        check_gold(dataset, criterion)
    chosen = [] if rating is None or rating == "all" else [as_rating(rating, dataset)]
    diagnosis = diagnose_dataset(
        dataset, criterion, chosen, by=by, group=group, seed=seed, progress=progress
    )
    if not (diagnosis.gains or diagnosis.has_figures or diagnosis.withheld):
        cause = f'no text has a right value in "{diagnosis.layer}" to compare with'
        raise AafError(cause, remedy="Give --references FILE.")
    for caution in cautions(diagnosis):
        _log.warning("%s", caution)
    return diagnosis


def check_gold(dataset: Dataset, criterion: Criterion) -> None:
    require_coverage(dataset, "all")
    depths = judged_depths(dataset)
    if not depths:
        remedy = (
            'Give --references FILE or --gold FILE, classify in the window ("aaf DATA"), '
            'or ask other people ("aaf study create").'
        )
        raise AafError("there is no gold for these texts", remedy=remedy)
    if criterion.depth is not None and criterion.depth not in depths:
        remedy = f"There is gold for {listed([dataset.layers[depth] for depth in depths])}."
        raise AafError(
            f'there is no gold for the layer "{dataset.layers[criterion.depth]}"', remedy=remedy
        )
