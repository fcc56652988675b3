"""From a data set and the user's choices, as they are named, to an evaluation."""

from __future__ import annotations

import logging
from collections.abc import Sequence
from dataclasses import replace

from aaf_desktop.api.diagnosing import check_gold
from aaf_desktop.basics.errors import AafError
from aaf_desktop.basics.progress import Progress, quiet
from aaf_desktop.basics.words import keyword, shorten
from aaf_desktop.measuring.defaults import judged_depths
from aaf_desktop.measuring.diagnosis.short_studies import Gains, measure_gains
from aaf_desktop.measuring.evaluation.method import EvaluationMethod
from aaf_desktop.measuring.evaluation.pipelines import Evaluation, evaluate_dataset
from aaf_desktop.measuring.gaps import limiting_coverage, require_coverage
from aaf_desktop.measuring.variants import pipelines_in, with_strategies
from aaf_desktop.metrics.criterion import Criterion
from aaf_desktop.metrics.metric_catalog import F1
from aaf_desktop.ratings.layer_ratings import with_over
from aaf_desktop.ratings.rating import Rating
from aaf_desktop.ratings.rating_catalog import compared_ratings
from aaf_desktop.ratings.saved_ratings import GivenRating, as_rating
from aaf_desktop.trees.dataset import Dataset
from aaf_desktop.views.held_out_notes import withheld_sentences

_log = logging.getLogger(__name__)


def evaluate(
    dataset: Dataset,
    method: EvaluationMethod,
    ratings: Sequence[GivenRating] = (),
    *,
    progress: Progress = quiet,
) -> Evaluation:
    """`ratings` become the method's; a name is looked up. Choices that fit no run are refused."""
    require_gold(dataset)
    limits = require_coverage(dataset, "ranks" if method.metric is F1 else "all")
    if method.layer is not None:
        depth = dataset.depth_of(method.layer)
        if len(pipelines_in(dataset)) == 1 and not limits:
            check_gold(dataset, Criterion(depth=depth))
    method = replace(method, ratings=_looked_up(ratings, dataset, method))
    evaluation = evaluate_dataset(dataset, method, progress=progress)
    if not evaluation.pipelines and judged_depths(dataset):
        cause = f"no text has a right value to compare with under {method.metric.title}"
        raise AafError(cause, remedy="Give --references FILE.")
    evaluation.check()
    for caution in [*dataset.judgments.cautions, *withheld_sentences(evaluation)]:
        _log.warning("%s", caution)
    return evaluation


def evaluate_gains(
    dataset: Dataset,
    method: EvaluationMethod,
    ratings: Sequence[GivenRating] = (),
    *,
    progress: Progress = quiet,
) -> Gains | None:
    """What takes an evaluation's place where the gold is from a short study; None elsewhere."""
    coverage = limiting_coverage(dataset)
    if coverage is None:
        return None
    chosen = [with_over(rating, method.over) for rating in _looked_up(ratings, dataset, method)]
    if method.over and (not chosen or coverage.asked == "decisive"):
        require_coverage(dataset, "all")  # it would change the ratings that the study compared
    runs = with_strategies(dataset, method.strategies)
    return measure_gains(
        runs, coverage, chosen, group=method.group, seed=method.seed, progress=progress
    )


def require_gold(dataset: Dataset) -> None:
    """There must be gold for at least one of its texts, in whatever layer."""
    referenced = dataset.references.layers.values()
    keys = (key for block in dataset.blocks for key in block.keys)
    if any(text_id in texts for texts in referenced for text_id in dataset.ids):
        return
    if not any(map(dataset.judgments.with_origins, keys)):
        first = shorten(dataset.words[0] or dataset.ids[0])
        wanted = f'"{first}"' if len(dataset) == 1 else "these runs"
        remedy = 'Give --references FILE or --gold FILE, or classify in the window ("aaf DATA").'
        raise AafError(f"there are no judgments for {wanted}", remedy=remedy)


def means_all(rating: GivenRating) -> bool:
    return isinstance(rating, str) and keyword(rating) == "all"


def _looked_up(
    ratings: Sequence[GivenRating], dataset: Dataset, method: EvaluationMethod
) -> tuple[Rating, ...]:
    looked_up: list[Rating] = []
    for rating in ratings:
        if means_all(rating):
            looked_up += compared_ratings(dataset, Criterion(method.metric))
        else:
            looked_up.append(as_rating(rating, dataset))
    return tuple({rating.name: rating for rating in looked_up}.values())
