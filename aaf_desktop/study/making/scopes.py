"""Which hypotheses a study asks about, for each thing that it may have to measure."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import product, zip_longest

from aaf_desktop.basics.errors import AafError
from aaf_desktop.measuring.diagnosis.differences import (
    LayerResult,
    compared_paths,
    deciding,
    distinct_results,
    final_result,
    is_search_tree,
    path_result,
)
from aaf_desktop.ratings.layer_ratings import STANDARD
from aaf_desktop.ratings.rating import Rating
from aaf_desktop.ratings.rating_catalog import default_rating
from aaf_desktop.ratings.saved_ratings import find_rating
from aaf_desktop.study.material import HypothesisKey
from aaf_desktop.trees.dataset import Block, Dataset, block_of
from aaf_desktop.trees.gold.coverage import PartialScope
from aaf_desktop.trees.run import Run
from aaf_desktop.trees.text_ids import TextKey

_NOTHING: LayerResult = frozenset()
_ResultsByRating = dict[str, list[LayerResult]]


class PathDifferences:
    """Notes how the paths of each text differ, as its runs go by.

    `ratings` are the names to compare with greedy. "all" stands for the ten and the runs' own,
    and no name for the runs' own alone.
    """

    def __init__(self, ratings: Sequence[str] = ()) -> None:
        self._names = ratings
        self._unknown: dict[str, AafError] = {}
        self._found: set[str] = set()
        self.compared: dict[str, None] = {}
        self.own: dict[str, None] = {}
        self._results: dict[tuple[TextKey, int], set[LayerResult]] = defaultdict(set)
        self._baselines: dict[TextKey, list[list[LayerResult]]] = defaultdict(list)
        self._explored: dict[TextKey, list[tuple[list[LayerResult], _ResultsByRating]]] = (
            defaultdict(list)
        )

    def watching(self, dataset: Dataset) -> Iterator[Run]:
        """The data set's runs, so that each is built only once."""
        for block in dataset.blocks:
            yield from self._runs_of(block)
        for name, error in self._unknown.items():
            if name not in self._found:
                raise error

    def _runs_of(self, block: Block) -> Iterator[Run]:
        first = block.run(0)
        greedy, chosen = compared_paths(
            block, [] if block.is_baseline else self._ratings_for(first)
        )
        self.compared |= dict.fromkeys(chosen)
        if not block.is_baseline:
            self.own[default_rating(block_of(first)).name] = None
        for number, text in enumerate(block.keys):
            run = block.run(number)
            for depth, results in enumerate(distinct_results(run)):
                self._results[text, depth] |= results
            if block.is_baseline:
                self._baselines[text].append(path_result(run, greedy[number]))
            else:
                paths = {greedy[number], *(own[number] for own in chosen.values())}
                of_path = {path: _compared_results(run, path) for path in paths}
                by_rating = {name: of_path[own[number]] for name, own in chosen.items()}
                self._explored[text].append((of_path[greedy[number]], by_rating))
            yield run

    def _ratings_for(self, run: Run) -> list[Rating]:
        ratings = [] if self._names else [default_rating(block_of(run))]
        for name in self._names:
            if name.lower() == "all":
                ratings += [default_rating(block_of(run)), *STANDARD]
                continue
            try:
                ratings.append(find_rating(name, run))
                self._found.add(name)
            except AafError as error:  # it may yet be a later run's own
                self._unknown[name] = error
        return [rating for rating in ratings if rating.fits(block_of(run))]

    def wanted(
        self, scope: PartialScope, ratings: Sequence[str]
    ) -> Callable[[HypothesisKey], bool]:
        """`ratings` are some of `compared`, and matter only to a decisive study."""
        keys: set[HypothesisKey] = set()
        if scope == "decisive":
            keys.update(self._decisive(ratings))
        else:
            for (text, _), results in self._results.items():
                asked = deciding(results) if scope == "ranks" else _NOTHING.union(*results)
                keys.update((text, about) for about in asked)
        return keys.__contains__

    def _decisive(self, ratings: Sequence[str]) -> Iterator[HypothesisKey]:
        """Both are taken for greedy: a path of the tree, and the text's run without exploration."""
        for text, runs in self._explored.items():
            for own_greedy, chosen in runs:
                compared = [chosen[name] for name in ratings if name in chosen]
                for greedy, result in product([own_greedy, *self._baselines[text]], compared):
                    for pair in zip_longest(greedy, result, fillvalue=_NOTHING):
                        yield from ((text, about) for about in deciding(pair))


def _compared_results(run: Run, path: int) -> list[LayerResult]:
    final = [final_result(run, path)] if is_search_tree(run) else []
    return [*path_result(run, path), *final]
