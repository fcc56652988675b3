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
    """A run's paths, best first. Each has its `rank` from 1, its `rating` and its `result`.

    Args:
        run: A run, or its file.
        rating: As in `diagnose`. By default, the run's own.
        top: How many paths. By default, all.

    >>> best = next(aaf.rated_paths(data["c011"], "JOINT"))
    >>> best.rank, best.result
    (1, [['i need some light in the shed'], ['lights_on']])
    """
    run = as_run(run)
    return paths_best_first(
        run, as_rating(rating, run) if rating else default_rating(block_of(run)), top
    )


def score_run(
    run: Run | PathLike, gold: Dataset | GivenGold, mapping: str = "strict"
) -> list[LayerScores]:
    """Score every path of a run. The result has an item per layer, whose `of` takes a path.

    Past its leaf, a short path finds nothing.

    Args:
        run: A run, or its file.
        gold: A data set whose gold is meant, or judgments: their file, a data frame or rows.
        mapping: What "rather correct" and "rather wrong" count for: nothing ("strict"), as much as
            the sure classes ("lenient"), or "half".

    >>> aaf.score_run(data["c001"], data)[-1].of(0)
    Score(precision=1.0, recall=1.0, f1=1.0)
    """
    run = as_run(run)
    if isinstance(gold, Judgments):
        gold = dataset_of([run], gold)
    elif not isinstance(gold, Dataset):
        gold = with_gold(dataset_of([run]), gold=gold)
    return score_layers(run, gold, mapping)
