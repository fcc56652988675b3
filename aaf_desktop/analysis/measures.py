"""All that an evaluation needs to know of one run, small enough to keep when the run is gone."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from aaf_desktop.analysis.averages import UNDEFINED
from aaf_desktop.analysis.ranks import Rank, Ranking, best_paths
from aaf_desktop.analysis.ratings import Over, Rating, default_rating, fits, ratings_for, with_over
from aaf_desktop.analysis.scores import LayerScores, Score, check_mapping, score_run, unjudged
from aaf_desktop.model.errors import AafError, suggest
from aaf_desktop.model.judgments import Subject, Verdicts, text_key
from aaf_desktop.model.progress import Progress, quiet
from aaf_desktop.model.ragged import Floats, Ints
from aaf_desktop.model.run import Provenance, Run
from aaf_desktop.model.words import shorten

TOP = 3
"""How many best paths the wider ranks look for."""
_SAMPLED_PATHS = 2000


@dataclass(frozen=True)
class Method:
    """How to evaluate.

    `ratings` and `strategies` are the chosen ones, which are tested against the baseline; by
    default each run's own rating, under every strategy. `seed` is that of the resampling.
    """

    mapping: str = "strict"
    undefined: str = "zero"
    ratings: tuple[Rating, ...] = ()
    strategies: tuple[str, ...] = ()
    over: Over | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        check_mapping(self.mapping)
        if self.undefined not in UNDEFINED:
            cause = f'there is no rule "{self.undefined}" for undefined values'
            raise AafError(cause, remedy=suggest(self.undefined, UNDEFINED))

    def chosen_for(self, run: Run) -> list[Rating]:
        chosen = [rating for rating in self.ratings if fits(rating, run)] or [default_rating(run)]
        return [with_over(rating, self.over) for rating in chosen]


@dataclass(frozen=True)
class Reach:
    """The best that a run holds in one layer, whatever the rating.

    `sought` counts the paths with the best F1, then those among the `TOP` best; 0 without a hit.
    """

    path: int
    score: Score
    recall: float
    sought: tuple[int, int]


@dataclass(frozen=True)
class Outcome:
    """What one rating makes of a run. Per layer, `ranks` follows `Reach.sought`."""

    rating: Rating
    path: int
    scores: Sequence[Score]
    groups: int
    ranks: Sequence[Sequence[Rank]]


@dataclass(frozen=True, eq=False)
class Measured:
    """A run whose text nobody judged has no `reach` and no `outcomes`.

    `text` is in the form of `text_key`, and `chosen` names some of the `outcomes`.
    """

    source: Path | None
    text: str
    layers: tuple[str, ...]
    provenance: Provenance
    is_baseline: bool
    paths: int
    unjudged: set[Subject]
    reach: Sequence[Reach]
    outcomes: Mapping[str, Outcome]
    chosen: Sequence[str]

    @property
    def name(self) -> str:
        return self.provenance.text_id or shorten(self.text, 40)

    def reach_in(self, depth: int) -> Reach:
        return self.reach[depth] if depth < len(self.reach) else _NO_LAYER

    def score_in(self, depth: int, rating: str) -> Score:
        return self.outcomes[rating].scores[depth] if depth < len(self.reach) else _NO_LAYER.score


_NO_LAYER = Reach(0, Score(math.nan, math.nan, math.nan), math.nan, (0, 0))


def measure_run(
    run: Run,
    verdicts: Verdicts,
    method: Method,
    *,
    source: Path | None = None,
    earlier: Measured | None = None,
    progress: Progress = quiet,
) -> Measured:
    """Score a run, and rank it under the built-in and the chosen ratings.

    `earlier` spares work; it must come from the same run, verdicts and mapping.
    """
    chosen = method.chosen_for(run)
    ratings = {r.name: with_over(r, method.over) for r in (*ratings_for(run), *chosen) if verdicts}
    known = {
        name: outcome
        for name, outcome in (earlier.outcomes if earlier else {}).items()
        if outcome.rating == ratings.get(name)
    }
    reach = earlier.reach if earlier else []
    if len(known) < len(ratings):
        progress("Scoring")
        scores = score_run(run, verdicts, method.mapping)
        sought = [(best_paths(layer.f1), best_paths(layer.f1, TOP)) for layer in scores]
        reach = [_reach(layer, *paths) for layer, paths in zip(scores, sought, strict=True)]
        for position, (name, rating) in enumerate(ratings.items()):
            progress(f"Ranking by {name}", position, len(ratings))
            known[name] = known.get(name) or _outcome(run, rating, scores, sought)
    return Measured(
        source=source,
        text=text_key(run.text),
        layers=tuple(layer.title for layer in run.layers),
        provenance=run.provenance,
        is_baseline=run.is_baseline or run.provenance.strategy == "none",
        paths=run.path_count,
        unjudged=earlier.unjudged if earlier else unjudged(run, verdicts),
        reach=reach,
        outcomes={name: known[name] for name in ratings},
        chosen=[rating.name for rating in chosen],
    )


def _reach(scores: LayerScores, best: Ints, top: Ints) -> Reach:
    path = int(best[0]) if len(best) else 0
    recall = scores.found / scores.correct if scores.correct else math.nan
    return Reach(path, scores.of(path), recall, (len(best), len(top)))


def _outcome(
    run: Run, rating: Rating, scores: Sequence[LayerScores], sought: Sequence[Sequence[Ints]]
) -> Outcome:
    if run.path_count == 1:
        return Outcome(rating, 0, [layer.of(0) for layer in scores], 1, [])
    ranking = Ranking(rating.rate(run))
    top = ranking.top
    ranks = [[ranking.best_of(paths) for paths in layer if len(paths)] for layer in sought]
    return Outcome(rating, top, [layer.of(top) for layer in scores], ranking.groups, ranks)


@dataclass(frozen=True)
class Sample:
    """Some paths of one run, with their ratings and, per layer, their F1.

    The path that the rating chooses comes first.
    """

    run: Measured
    rating: str
    paths: Ints
    values: Floats
    f1: Sequence[Floats]


def sample_paths(run: Run, measured: Measured, verdicts: Verdicts, method: Method) -> Sample:
    """Every path of full length or, of a huge run, a random share and those that matter most."""
    outcome = measured.outcomes[measured.chosen[0]]
    values = outcome.rating.rate(run)
    paths = np.flatnonzero(np.isfinite(values))
    if len(paths) > _SAMPLED_PATHS:
        drawn = np.random.default_rng(method.seed).choice(paths, _SAMPLED_PATHS, replace=False)
        paths = np.unique([*drawn, *(rank.path for layer in outcome.ranks for rank in layer)])
    paths = np.concatenate([[outcome.path], paths[paths != outcome.path]])
    f1 = [np.nan_to_num(layer.f1[paths]) for layer in score_run(run, verdicts, method.mapping)]
    return Sample(measured, outcome.rating.name, paths, values[paths], f1)
