"""From one run, as the user holds it, to its paths in order and their scores."""

from __future__ import annotations

from collections.abc import Iterator

from aaf_desktop.importing.attaching_gold import GivenGold, with_gold
from aaf_desktop.importing.opening import as_run
from aaf_desktop.measuring.layer_scores import LayerScores, score_layers
from aaf_desktop.ratings.rating_catalog import default_rating
from aaf_desktop.ratings.saved_ratings import GivenRating, as_rating
from aaf_desktop.stores.runs.run_files import PathLike
from aaf_desktop.trees.dataset import Dataset, block_of, dataset_of
from aaf_desktop.trees.gold.judgments import Judgments
from aaf_desktop.trees.run import Run
from aaf_desktop.views.tree.path_lists import RatedPath, paths_best_first


def rated_paths(
    run: Run | PathLike, rating: GivenRating | None = None, top: int | None = None
) -> Iterator[RatedPath]:
    """The `top` paths, best first, under a rating or else the run's own.

    >>> next(rated_paths(run, "LAST")).result
    [['play chess'], ['start a game']]

    The rating is a name, a file, a `Rating`, or a function that gives a number for each path.
    """
    run = as_run(run)
    return paths_best_first(
        run, as_rating(rating, run) if rating else default_rating(block_of(run)), top
    )


def score_run(
    run: Run | PathLike, gold: Dataset | GivenGold, mapping: str = "strict"
) -> list[LayerScores]:
    """Score every path in every layer: against a data set's gold, judgments, or their file.

    >>> score_run(run, data)[-1].of(0)
    Score(precision=1.0, recall=0.5, f1=0.6666666666666666)

    `mapping` is "strict", "lenient" or "half". Past its leaf, a short path finds nothing.
    """
    run = as_run(run)
    if isinstance(gold, Judgments):
        gold = dataset_of([run], gold)
    elif not isinstance(gold, Dataset):
        gold = with_gold(dataset_of([run]), gold=gold)
    return score_layers(run, gold, mapping)
