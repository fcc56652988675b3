"""What a rating is: numbers that order paths, and that need no gold."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol, runtime_checkable

import numpy as np

from aaf_desktop.basics.errors import AafError, described
from aaf_desktop.basics.ragged import Floats, rounded_to_bits
from aaf_desktop.trees.dataset import Block, block_of
from aaf_desktop.trees.nodes import Trees
from aaf_desktop.trees.run import Run

_KEPT_BITS = 40


@runtime_checkable
class Rating(Protocol):
    """Orders the paths of a block's trees without knowing the truth."""

    @property
    def name(self) -> str: ...

    @property
    def description(self) -> str:
        """What the rating does, in plain words."""

    def rate(self, block: Block) -> Floats:
        """One number per path; higher is better, and minus infinity may not be chosen."""

    def shares(self, block: Block) -> Sequence[Floats]:
        """Per layer, what it contributes to each path; empty if the rating cannot say."""
        return []

    def fits(self, block: Block) -> bool:
        """Whether the trees have the layers and the scores that it needs."""
        return True


@runtime_checkable
class TrainedRating(Rating, Protocol):
    """A rating that was learnt from certain texts."""

    @property
    def fingerprint(self) -> str:
        """Differs between ratings that share a name."""


@dataclass(frozen=True)
class FunctionRating(Rating):
    """A user's function from a run to one number per path."""

    function: Callable[[Run], Any]
    title: str

    @property
    def name(self) -> str:
        return self.title

    @property
    def description(self) -> str:
        return (self.function.__doc__ or "A rating of your own.").strip().splitlines()[0]

    def rate(self, block: Block) -> Floats:
        per_run = [self._rate_run(block.run(number)) for number in range(len(block))]
        return only_choosable(block.trees, np.concatenate(per_run))

    def _rate_run(self, run: Run) -> Floats:
        try:
            values = np.array(self.function(run), np.float64)
        except Exception as error:  # the user's code may raise anything
            raise AafError(f'the rating "{self.name}" failed ({described(error)})') from error
        if values.shape != (run.path_count,):
            raise AafError(f'the rating "{self.name}" must give one number per path')
        return values


def rate_paths(run: Run, rating: Rating) -> Floats:
    """One number for each of a run's paths."""
    return rating.rate(block_of(run))


def only_choosable(trees: Trees, ratings: Floats) -> Floats:
    return np.where(trees.choosable & ~np.isnan(ratings), ratings, -np.inf)


def without_last_bits(ratings: Floats) -> Floats:
    """So that equal sums tie, however they were added up."""
    return rounded_to_bits(ratings, _KEPT_BITS)


def shares_per_layer(trees: Trees, per_node: Floats, past_the_end: float = 0.0) -> list[Floats]:
    """Per layer, the number of each path's node there."""
    padded = np.append(per_node, past_the_end)
    return [padded[trees.path_nodes(depth)] for depth in range(len(trees.layers))]
