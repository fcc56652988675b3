"""Asking any rating how probable its choices are. Only a learned one can tell."""

from __future__ import annotations

import math

import numpy as np

from aaf_desktop.basics.ragged import Floats
from aaf_desktop.ratings.calibration import Calibration, Decisions, decide_block
from aaf_desktop.ratings.held_out import HeldOutRating
from aaf_desktop.ratings.learned.learned_rating import LearnedRating
from aaf_desktop.ratings.rating import Rating
from aaf_desktop.trees.dataset import Block


def calibration_of(rating: Rating) -> Calibration | None:
    return rating.calibration if isinstance(rating, HeldOutRating) else None


def decisions(rating: Rating, block: Block, ratings: Floats, *, held_out: bool) -> Decisions:
    """Of a rating with a calibration. `ratings` are its folds' if `held_out`, and else its own."""
    assert isinstance(rating, HeldOutRating) and rating.calibration
    whole = rating.whole
    assert isinstance(whole, LearnedRating)
    if whole.other_layers(block.layers, whole=False):  # a plain rating chooses on any layers
        unknown = np.full(len(block), np.nan)
        return Decisions(unknown, unknown, np.zeros(len(block), bool))
    folds = rating.folds_of(block) if held_out else np.full(len(block), -1)
    return decide_block(rating.calibration, whole.layers, block.trees, ratings, folds)


def decision_columns(rating: Rating, decided: Decisions) -> dict[str, list[float | bool | None]]:
    """For a table: the probability, or None; and if an accuracy was asked for, what is answered."""
    calibration = calibration_of(rating)
    columns = {"probability": [None if math.isnan(x) else x for x in decided.chosen.tolist()]}
    if calibration and calibration.accuracy is not None:
        columns["answered"] = decided.answered.tolist()
    return columns
