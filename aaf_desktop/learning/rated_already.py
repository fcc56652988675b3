"""Spares learning a second pass over all features, to measure what its matrices already tell."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from aaf_desktop.basics.ragged import Floats, Ints, count_groups, owners
from aaf_desktop.ratings.held_out import HeldOutRating
from aaf_desktop.ratings.rating import Rating
from aaf_desktop.trees.dataset import Block

_CLOSE = 1e-4
_ROUNDING = 1e-8  # relative


@dataclass(frozen=True, repr=False)
class RatedAlready(HeldOutRating[Rating]):
    """`known` orders each text's paths as its fold does, or is NaN where the fold must be asked."""

    known: Mapping[Block, Floats] = field(default_factory=dict, compare=False)

    def rate(self, block: Block) -> Floats:
        ratings = self.known[block].copy()
        is_open = count_groups(block.trees.path_offsets, np.isnan(ratings)) > 0
        if is_open.any():
            asked = block.take(np.flatnonzero(is_open).tolist())
            ratings[np.repeat(is_open, block.path_counts)] = super().rate(asked)
        return ratings


def without_close_calls(offsets: Ints, ratings: Floats) -> Floats:
    """NaN for the texts in which the saved rating, which rounds otherwise, might break a tie."""
    text = owners(offsets)
    rising = ratings[np.lexsort((ratings, text))]
    margin = _CLOSE + _ROUNDING * np.maximum.reduceat(np.abs(ratings), offsets[:-1])
    is_close = (np.diff(rising) < margin[text[1:]]) & (np.diff(text) == 0)
    return np.where(np.isin(text, text[1:][is_close]), np.nan, ratings)
