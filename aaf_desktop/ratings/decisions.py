"""Asking any rating how probable its choices are. Only a learned one can tell."""

from __future__ import annotations

import math

import numpy as np

from aaf_desktop.basics.ragged import Floats
from aaf_desktop.ratings.calibration import Calibration, Decisions, decide_block, setting_of
from aaf_desktop.ratings.held_out import HeldOutRating, itself
from aaf_desktop.ratings.learned.learned_rating import LearnedRating
from aaf_desktop.ratings.rating import Rating
from aaf_desktop.ratings.rating_catalog import rating_spec
from aaf_desktop.trees.dataset import Block


def calibration_of(rating: Rating) -> Calibration | None:
    return rating.calibration if isinstance(rating, HeldOutRating) else None


def calibration_for(rating: Rating, block: Block) -> Calibration | None:
    """The one that was found on trees of the block's setting."""
    if not (calibration := calibration_of(rating)):
        return None
    whole, made = itself(rating), block.provenance
    assert isinstance(whole, LearnedRating)
    own_specs = [rating_spec(x) for x in (whole, whole.built_in) if x and made.is_narrow]
    settings = setting_of(made), setting_of(made, own_specs)
    return next((x for x in (calibration, *calibration.replayed) if x.setting in settings), None)


def decisions(rating: Rating, block: Block, ratings: Floats, *, held_out: bool) -> Decisions:
    """Of a rating with a calibration. `ratings` are its folds' if `held_out`, and else its own."""
    assert isinstance(rating, HeldOutRating) and rating.calibration
    whole = rating.whole
    assert isinstance(whole, LearnedRating)
    calibration = calibration_for(rating, block)
    # A plain rating chooses on any layers.
    if not calibration or whole.other_layers(block.layers, whole=False):
        unknown = np.full(len(block), np.nan)
        return Decisions(unknown, unknown, np.zeros(len(block), bool))
    folds = rating.folds_of(block) if held_out else np.full(len(block), -1)
    return decide_block(calibration, whole.layers, block.trees, ratings, folds)


def decision_columns(rating: Rating, decided: Decisions) -> dict[str, list[float | bool | None]]:
    """For a table: the probability, or None; and if an accuracy was asked for, what is answered."""
    calibration = calibration_of(rating)
    columns = {"probability": [None if math.isnan(x) else x for x in decided.chosen.tolist()]}
    if calibration and calibration.accuracy is not None:
        columns["answered"] = decided.answered.tolist()
    return columns
