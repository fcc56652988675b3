"""Ratings over the steps of a path, and named scores as ratings."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from aaf_desktop.model.errors import AafError, suggest
from aaf_desktop.model.ragged import Floats, rounded_to_bits
from aaf_desktop.model.run import Run
from aaf_desktop.model.tree_runs import trees_of
from aaf_desktop.model.trees import Trees

_KEPT_BITS = 40


def only_choosable(trees: Trees, ratings: Floats) -> Floats:
    """Finish a rating. Its last bits go, so that equal sums tie however they were added up."""
    rounded = rounded_to_bits(ratings, _KEPT_BITS)
    return np.where(trees.choosable & ~np.isnan(ratings), rounded, -np.inf)


def step_shares(trees: Trees, per_node: Floats | None = None) -> list[Floats]:
    """Per layer, what each path's node there adds; 0 past its end."""
    padded = np.append(trees.steps if per_node is None else per_node, 0.0)
    return [padded[trees.path_nodes(depth)] for depth in range(len(trees.layers))]


@dataclass(frozen=True)
class StepRating:
    """LAST, MEAN or MIN. A step counts as in JOINT: a probability by its logarithm."""

    name: str
    description: str

    def shares(self, run: Run) -> list[Floats]:
        return []

    def rate(self, run: Run) -> Floats:
        return self.rate_trees(trees_of(run))

    def rate_trees(self, trees: Trees) -> Floats:
        if self.name == "LAST":
            ratings = trees.steps[trees.leaves]
        elif self.name == "MEAN":
            ratings = trees.along_paths(trees.steps) / (trees.depth[trees.leaves] + 1)
        else:
            ratings = trees.along_paths(trees.steps, np.minimum)
        return only_choosable(trees, ratings)


STEP_RATINGS = (
    StepRating("LAST", "Takes the confidence of a path's last step alone."),
    StepRating("MEAN", "Takes the mean over a path's steps, so that a long path loses nothing."),
    StepRating("MIN", "Takes a path's least confident step."),
)


@dataclass(frozen=True)
class NamedScore:
    name: str

    @property
    def description(self) -> str:
        return f'Adds up the score "{self.name}" along a path; higher is better.'

    def _per_node(self, trees: Trees) -> Floats:
        if self.name not in trees.scores:
            remedy = suggest(self.name, trees.scores)
            raise AafError(f'the hypotheses have no score "{self.name}"', remedy=remedy)
        score = trees.scores[self.name]
        # A hypothesis without the score must come after all that have it, even the lowest.
        filled = np.where(np.isnan(score), trees.known_or_lowest(score) - 1, score)
        return np.where(np.isnan(filled), 0.0, filled)

    def shares(self, run: Run) -> list[Floats]:
        return step_shares(trees_of(run), self._per_node(trees_of(run)))

    def rate(self, run: Run) -> Floats:
        return self.rate_trees(trees_of(run))

    def rate_trees(self, trees: Trees) -> Floats:
        return only_choosable(trees, trees.along_paths(self._per_node(trees)))
