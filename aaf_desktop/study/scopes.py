"""Which hypotheses a study asks about, for each thing that it may have to measure."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import product, zip_longest

from aaf_desktop.analysis.differences import (
    LayerResult,
    chosen_path,
    deciding,
    distinct_results,
    path_result,
    stands_for_greedy,
)
from aaf_desktop.analysis.paths import greedy_path
from aaf_desktop.analysis.ratings import STANDARD, Rating, default_rating, fits
from aaf_desktop.engine.saved_ratings import find_rating
from aaf_desktop.model.coverage import PartialScope
from aaf_desktop.model.errors import AafError
from aaf_desktop.model.judgments import key_of
from aaf_desktop.model.run import Run
from aaf_desktop.model.text_ids import TextKey
from aaf_desktop.study.material import HypothesisKey

_NOTHING: LayerResult = frozenset()


class PathDifferences:
    """Notes how the paths of each text differ, as its runs go by.

    `ratings` are the names to compare with greedy. "all" stands for the ten and the runs' own,
    and no name for the runs' own alone.
    """

    def __init__(self, ratings: Sequence[str] = ()) -> None:
        self._names = ratings
        self._unknown: dict[str, AafError] = {}
        self._found: dict[str, Rating] = {}
        self.compared: dict[str, None] = {}
        self.own: dict[str, None] = {}
        self._results: dict[tuple[TextKey, int], set[LayerResult]] = defaultdict(set)
        self._baselines: dict[TextKey, list[list[LayerResult]]] = defaultdict(list)
        self._explored: dict[TextKey, list[tuple[list[LayerResult], _ResultsByRating]]] = (
            defaultdict(list)
        )

    def watching(self, runs: Iterable[Run]) -> Iterator[Run]:
        """The same runs, so that they are loaded only once."""
        for run in runs:
            self._add(run)
            yield run
        for name, error in self._unknown.items():
            if name not in self._found:
                raise error

    def _add(self, run: Run) -> None:
        text = key_of(run)
        for depth, results in enumerate(distinct_results(run)):
            self._results[text, depth] |= results
        if stands_for_greedy(run):
            self._baselines[text].append(path_result(run, 0))
            return
        chosen = {r.name: path_result(run, chosen_path(run, r)) for r in self._ratings_for(run)}
        self._explored[text].append((path_result(run, greedy_path(run)), chosen))
        self.compared |= dict.fromkeys(chosen)
        self.own[default_rating(run).name] = None

    def _ratings_for(self, run: Run) -> list[Rating]:
        ratings = [] if self._names else [default_rating(run)]
        for name in self._names:
            if name.lower() == "all":
                ratings += [default_rating(run), *STANDARD]
                continue
            try:
                ratings.append(self._found.setdefault(name, find_rating(name, run)))
            except AafError as error:  # it may yet be a later run's own
                self._unknown[name] = error
        return [rating for rating in ratings if fits(rating, run)]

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


_ResultsByRating = dict[str, list[LayerResult]]
