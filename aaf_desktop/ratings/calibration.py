"""What a learned rating knows of how probable its choices are, and that for a block of texts."""

from __future__ import annotations

import json
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from aaf_desktop.basics.errors import AafError
from aaf_desktop.basics.ragged import Flags, Floats, Ints
from aaf_desktop.ratings.learned.deciding import Decider, Rivals, is_answered, probability_by
from aaf_desktop.ratings.learned.node_features import nodes_of
from aaf_desktop.ratings.learned.scoring import LayerWeights
from aaf_desktop.ratings.ordering import chosen_paths
from aaf_desktop.trees.nodes import Trees
from aaf_desktop.trees.run import Provenance


@dataclass(frozen=True)
class AdaptiveSetting:
    """All that decides where `adaptive` stops. `samples` has the most for each sampled layer.

    `steered_by` names the rating that ordered the calls, unless that is the calibrated one.
    """

    lead: int
    budget: int | None = None
    samples: tuple[int, ...] = ()
    steered_by: str = ""


def setting_of(made: Provenance, own_specs: Sequence[object] = ()) -> AdaptiveSetting | None:
    """None unless `adaptive` made the run. `own_specs` name the calibrated rating."""
    if not made.is_narrow:
        return None
    if "+" in (made.strategy or ""):  # explored on by hand, which nothing can repeat
        return AdaptiveSetting(lead=0)
    lead, budget, samples = map(made.parameters.get, ("lead", "budget", "samples"))
    is_own = samples or made.rating in own_specs  # samples stop by their vote under any rating
    steered_by = "" if is_own else json.dumps(made.rating, sort_keys=True)
    return AdaptiveSetting(lead or 0, budget, tuple(samples or ()), steered_by)


@dataclass(frozen=True)
class Calibration:
    """Of the results at `depth`, which were compared with or without `normalise`.

    `whole` decides on new texts, and each of the `folds` on the texts that it did not see. Their
    thresholds guarantee the `accuracy`, if one was asked for. It `needs_answers` if these were
    extracted from longer values.

    It holds for the trees of one `setting` of `adaptive`, or with None for those of other
    strategies. Further settings were `replayed` on the same texts.
    """

    depth: int | None
    normalise: bool
    needs_answers: bool
    accuracy: float | None
    whole: Decider
    folds: tuple[Decider, ...]
    setting: AdaptiveSetting | None = None
    replayed: tuple[Calibration, ...] = ()

    def __post_init__(self) -> None:
        deciders = self.whole, *self.folds
        models = [model for own in deciders for model in (own["chosen"], own["greedy"])]
        terms = [term for model in models for term in model["terms"].values()]
        numbers = [x["bias"] for x in models] + [x["mean"] + x["weight"] for x in terms]
        if not all(map(math.isfinite, numbers)) or not all(x["spread"] > 0 for x in terms):
            raise AafError("the calibration needs finite weights, and spreads above 0")
        shares = self.accuracy, *(own["threshold"] for own in deciders)
        if not all(0 <= (share or 0) <= 1 for share in shares) or (self.depth or 0) < 0:
            raise AafError("the calibration has an accuracy, threshold or depth out of range")
        if any(len(own.folds) != len(self.folds) or not own.setting for own in self.replayed):
            raise AafError("a replayed calibration needs a setting, and the same folds")


class Decisions(NamedTuple):
    """For each run, the probability that the `chosen` result is right, and that `greedy`'s is.

    Both are 0 without a result, and NaN for a tree unlike those learnt from: far narrower, made by
    another setting, or without a named score that counts.
    """

    chosen: Floats
    greedy: Floats
    answered: Flags


class TextRivals(NamedTuple):
    """`paths` are the choosable paths of one run, among those of its block. `greedy` is a place
    among these, or None if greedy's path may not be chosen."""

    run: int
    paths: Ints
    greedy: int | None
    rivals: Rivals


def rivals_of(
    layers: Sequence[LayerWeights], trees: Trees, depth: int | None
) -> Iterator[TextRivals]:
    """For each tree that has a path to choose."""
    for run, (nodes, ends) in enumerate(nodes_of(trees)):
        if ends:
            start, stop = trees.path_offsets[run : run + 2]
            paths, greedy = start + np.flatnonzero(trees.choosable[start:stop]), trees.greedy[run]
            place = int(np.searchsorted(paths, greedy)) if trees.choosable[greedy] else None
            yield TextRivals(run, paths, place, Rivals(layers, nodes, ends, depth))


def decide_block(
    calibration: Calibration,
    layers: Sequence[LayerWeights],
    trees: Trees,
    ratings: Floats,
    folds: Ints,
) -> Decisions:
    """`ratings` has one for each path. `folds` has each run's fold, or -1 for the whole rating."""
    of_chosen, of_greedy = np.zeros((2, len(trees)))
    answered, chosen = np.zeros(len(trees), bool), chosen_paths(trees, ratings)
    for run, paths, greedy, rivals in rivals_of(layers, trees, calibration.depth):
        decider = calibration.whole if folds[run] < 0 else calibration.folds[folds[run]]
        if len(paths) < decider["fewest_paths"]:
            of_chosen[run] = of_greedy[run] = np.nan
            continue
        place = int(np.searchsorted(paths, chosen[run]))
        evidence = rivals.evidence(ratings[paths].tolist(), place)
        of_chosen[run] = probability_by(decider["chosen"], evidence)
        answered[run] = is_answered(decider, of_chosen[run])
        if greedy is not None:
            of_greedy[run] = probability_by(decider["greedy"], rivals.own_evidence(greedy))
    return Decisions(of_chosen, of_greedy, answered)
