"""From one run, as the user holds it, to its paths in order and their scores."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from aaf_desktop.analysis.paths import RatedPath, paths_best_first
from aaf_desktop.analysis.rating_catalog import default_rating
from aaf_desktop.analysis.scores import LayerScores, score_layers
from aaf_desktop.engine.gold import GivenGold, with_gold
from aaf_desktop.engine.opening import as_run
from aaf_desktop.engine.saved_ratings import GivenRating, as_rating
from aaf_desktop.files.runs import PathLike
from aaf_desktop.model.dataset import Dataset, dataset_of
from aaf_desktop.model.judgments import Judgments, Verdicts
from aaf_desktop.model.run import Run


def rated_paths(
    run: Run | PathLike, rating: GivenRating | None = None, top: int | None = None
) -> Iterator[RatedPath]:
    """The `top` paths, best first, under a rating or else the run's own.

    >>> next(rated_paths(run, "LAST")).result
    [['play chess'], ['start a game']]

    The rating is a name, a file, a `Rating`, or a function that gives a number for each path.
    """
    run = as_run(run)
    return paths_best_first(run, as_rating(rating, run) if rating else default_rating(run), top)


def score_run(
    run: Run | PathLike, verdicts: Verdicts | GivenGold, mapping: str = "strict"
) -> list[LayerScores]:
    """Score every path in every layer: against gold, its file, a data set, or a text's verdicts.

    >>> score_run(run, imported.gold)[-1].of(0)
    Score(precision=1.0, recall=0.5, f1=0.6666666666666666)

    `mapping` is "strict", "lenient" or "half". Past its leaf, a short path finds nothing.
    """
    run = as_run(run)
    if isinstance(verdicts, Judgments):
        verdicts = verdicts.of_run(run)
    elif isinstance(verdicts, Dataset):
        verdicts = verdicts.verdicts(run)
    elif not isinstance(verdicts, Mapping):
        verdicts = with_gold(dataset_of([run]), gold=verdicts).verdicts(run)
    return score_layers(run, verdicts, mapping)
