"""What a learned rating knows of how probable its choices are, and that for a block of texts."""

from __future__ import annotations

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


@dataclass(frozen=True)
class Calibration:
    """Of the results at `depth`, which were compared with or without `normalise`.

    `whole` decides on new texts, and each of the `folds` on the texts that it did not see. Their
    thresholds guarantee the `accuracy`, if one was asked for. It `needs_answers` if these were
    extracted from longer values.
    """

    depth: int | None
    normalise: bool
    needs_answers: bool
    accuracy: float | None
    whole: Decider
    folds: tuple[Decider, ...]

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


class Decisions(NamedTuple):
    """For each run, the probability that the `chosen` result is right, and that `greedy`'s is.

    Both are 0 without a result, and NaN for a tree unlike those learnt from: far narrower, or
    without a named score that counts.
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
