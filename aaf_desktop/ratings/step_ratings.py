"""Ratings over the steps of a path, and named scores as ratings."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from aaf_desktop.basics.errors import AafError
from aaf_desktop.basics.ragged import Floats
from aaf_desktop.ratings.rating import (
    Rating,
    only_choosable,
    shares_per_layer,
    without_last_bits,
)
from aaf_desktop.trees.dataset import Block
from aaf_desktop.trees.nodes import Trees


def has_scales(trees: Trees) -> bool:
    """Whether every layer that has confidences says what they are."""
    if all(layer.scale for layer in trees.layers):
        return True
    is_unknown = np.isnan(trees.confidence_bounds[0])
    return all(
        layer.scale or is_unknown[:, depth].all() for depth, layer in enumerate(trees.layers)
    )


@dataclass(frozen=True)
class Joint(Rating):
    """The log-probability of a whole path, for runs that declare what their confidences are."""

    name = "JOINT"
    description = "Adds up the log-probabilities of a path's choices, less their costs."

    def fits(self, block: Block) -> bool:
        return has_scales(block.trees)

    def shares(self, block: Block) -> list[Floats]:
        return shares_per_layer(block.trees, block.trees.steps)

    def rate(self, block: Block) -> Floats:
        if not self.fits(block):
            raise AafError(
                "JOINT needs every layer declared a probability, a log-probability or a cost",
                remedy="Declare them when you import, or choose another rating.",
            )
        trees = block.trees
        return only_choosable(trees, without_last_bits(trees.along_paths(trees.steps)))


_OF_STEPS: dict[str, tuple[str, Callable[[Trees], Floats]]] = {
    "LAST": (
        "Takes the confidence of a path's last step alone.",
        lambda trees: trees.steps[trees.leaves],
    ),
    "MEAN": (
        "Takes the mean over a path's steps, so that a long path loses nothing.",
        lambda trees: trees.along_paths(trees.steps) / (trees.depth[trees.leaves] + 1),
    ),
    "MIN": (
        "Takes a path's least confident step.",
        lambda trees: trees.along_paths(trees.steps, np.minimum),
    ),
}


@dataclass(frozen=True)
class StepRating(Rating):
    """LAST, MEAN or MIN. A step counts as in JOINT: a probability by its logarithm."""

    kind: str

    @property
    def name(self) -> str:
        return self.kind

    @property
    def description(self) -> str:
        return _OF_STEPS[self.kind][0]

    def rate(self, block: Block) -> Floats:
        return only_choosable(block.trees, without_last_bits(_OF_STEPS[self.kind][1](block.trees)))


STEP_RATINGS = tuple(map(StepRating, _OF_STEPS))


@dataclass(frozen=True)
class NamedScore(Rating):
    score: str

    @property
    def name(self) -> str:
        return self.score

    @property
    def description(self) -> str:
        return f'Adds up the score "{self.score}" along a path; higher is better.'

    def fits(self, block: Block) -> bool:
        return self.score in block.trees.scores

    def shares(self, block: Block) -> list[Floats]:
        return shares_per_layer(block.trees, self._per_node(block.trees))

    def rate(self, block: Block) -> Floats:
        trees = block.trees
        return only_choosable(trees, without_last_bits(trees.along_paths(self._per_node(trees))))

    def _per_node(self, trees: Trees) -> Floats:
        score = trees.scores.get(self.score, np.zeros(len(trees.parent)))
        # A hypothesis without the score must come after all that have it, even the lowest.
        filled = np.where(np.isnan(score), trees.known_or_lowest(score) - 1, score)
        return np.where(np.isnan(filled), 0.0, filled)
