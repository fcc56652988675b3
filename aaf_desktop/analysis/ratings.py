"""What a rating is: scores for paths that need no gold standard."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol, runtime_checkable

import numpy as np

from aaf_desktop.model.dataset import Block, Dataset
from aaf_desktop.model.errors import AafError, described
from aaf_desktop.model.ragged import Flags, Floats, Ints
from aaf_desktop.model.run import Run
from aaf_desktop.model.trees import Trees


@runtime_checkable
class Rating(Protocol):
    """Orders a run's paths without knowing the truth."""

    @property
    def name(self) -> str: ...

    @property
    def description(self) -> str:
        """What the rating does, in plain words."""

    def rate(self, run: Run) -> Floats:
        """One number per path; higher is better."""

    def shares(self, run: Run) -> Sequence[Floats]:
        """Per layer, what it contributes to each path; empty if the rating cannot say."""


@runtime_checkable
class TreesRating(Rating, Protocol):
    """A rating that can rate the paths of many texts at once."""

    def rate_trees(self, trees: Trees) -> Floats:
        """One number per path; minus infinity for a path that may not be chosen."""


@runtime_checkable
class BlockRating(Rating, Protocol):
    """A rating that rates many texts at once, and needs more than their trees, such as words."""

    def rate_block(self, block: Block) -> Floats:
        """One number per path; minus infinity for a path that may not be chosen."""


@runtime_checkable
class TrainedRating(Rating, Protocol):
    """A rating that was learnt from certain texts, and for their layers and scores."""

    @property
    def fingerprint(self) -> str:
        """Differs between ratings that share a name."""

    def fits(self, run: Run) -> bool: ...

    def seen_texts(self, dataset: Dataset) -> Flags:
        """For each run, whether the rating learnt from its text."""


@dataclass(frozen=True)
class FunctionRating:
    """A user's function from a run to one number per path."""

    name: str
    function: Callable[[Run], Any]

    @property
    def description(self) -> str:
        return (self.function.__doc__ or "A rating of your own.").strip().splitlines()[0]

    def shares(self, run: Run) -> list[Floats]:
        return []

    def rate(self, run: Run) -> Floats:
        try:
            values = np.array(self.function(run), np.float64)
        except Exception as error:
            cause = f'the rating "{self.name}" failed ({described(error)})'
            raise AafError(cause) from error
        if values.shape != (run.path_count,):
            raise AafError(f'the rating "{self.name}" must give one number per path')
        return np.where(np.isnan(values), -np.inf, values)


def best_first(values: Floats, top: int | None = None) -> Ints:
    """Path numbers by falling rating. Ties keep the tree's order."""
    if top is None or top >= len(values):
        return np.argsort(-values, kind="stable")
    contenders = np.flatnonzero(values >= np.partition(values, -top)[-top])
    return contenders[np.argsort(-values[contenders], kind="stable")[:top]]
