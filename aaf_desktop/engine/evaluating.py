"""From a data set and the user's choices, as they are named, to an evaluation."""

from __future__ import annotations

import logging
from collections.abc import Sequence
from dataclasses import replace

from aaf_desktop.analysis.conclusion import learnt_caution
from aaf_desktop.analysis.criterion import Criterion, judged_depths
from aaf_desktop.analysis.diagnosis import compared_ratings
from aaf_desktop.analysis.evaluation import Evaluation, evaluate_dataset
from aaf_desktop.analysis.evaluation_method import EvaluationMethod
from aaf_desktop.analysis.gains import Gains, require_coverage
from aaf_desktop.analysis.layer_ratings import STANDARD, with_over
from aaf_desktop.analysis.measures import is_import
from aaf_desktop.analysis.metrics import F1
from aaf_desktop.analysis.rating_catalog import default_rating
from aaf_desktop.analysis.ratings import Rating
from aaf_desktop.analysis.variants import pipelines_in, strategy_name
from aaf_desktop.engine.diagnosing import check_gold
from aaf_desktop.engine.saved_ratings import GivenRating, as_rating
from aaf_desktop.engine.short_studies import covered_gains
from aaf_desktop.model.dataset import Dataset
from aaf_desktop.model.errors import AafError, suggest
from aaf_desktop.model.progress import Progress, quiet
from aaf_desktop.model.run import Run
from aaf_desktop.model.words import keyword, shorten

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
    for caution in filter(None, (learnt_caution(own, dataset) for own in method.ratings)):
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
    if dataset.judgments.coverage is None:
        return None
    chosen = [with_over(rating, method.over) for rating in _looked_up(ratings, dataset, method)]
    if method.over and (not chosen or dataset.judgments.coverage.asked == "decisive"):
        require_coverage(dataset, "all")  # it would change the ratings that the study compared
    names = {keyword(name): name for name in map(strategy_name, dataset.blocks)}
    for name in method.strategies:
        if keyword(name) not in names:
            remedy = suggest(name, names.values())
            raise AafError(f'no run has the strategy "{name}"', remedy=remedy)
    wanted = set(map(keyword, method.strategies)) or set(names)
    blocks = [block for block in dataset.blocks if keyword(strategy_name(block)) in wanted]
    baselines = [block for block in dataset.blocks if block.is_baseline]
    part = replace(dataset, blocks=blocks)
    return covered_gains(part, chosen, baselines=baselines, seed=method.seed, progress=progress)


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
    found: list[Rating] = []
    for rating in ratings:
        if means_all(rating) and is_import(dataset.blocks[0]):
            found += compared_ratings(dataset, Criterion(method.metric))
        elif means_all(rating):
            found += [default_rating(dataset[0]), *STANDARD] if method.with_own_rating else STANDARD
        elif isinstance(rating, str):
            found.append(as_rating(rating, _owner(rating, dataset)))
        else:
            found.append(as_rating(rating))
    return tuple({rating.name: rating for rating in found}.values())


def _owner(name: str, dataset: Dataset) -> Run:
    """A run whose own rating has this name, or else the first."""
    blocks = {repr(block.provenance.rating): block for block in dataset.blocks}.values()
    runs = (block.run(0) for block in blocks)
    return next((r for r in runs if keyword(default_rating(r).name) == keyword(name)), dataset[0])
