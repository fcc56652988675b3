"""Fitting the weights: a softmax over each text's paths, with a penalty on their size."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from scipy.optimize import minimize

from aaf_desktop.learning.examples import PathExamples
from aaf_desktop.learning.nodes import CONFIDENCE, SCORE
from aaf_desktop.model.ragged import Floats, Ints, owners

MOST_WORD_WEIGHTS = 5000
_FEWEST_TEXTS = 2  # in which a word feature must tell paths apart
_JOINT_PENALTY = 0.1
_FARTHEST = 50.0  # spreads; a stand-in such as -1e30 for "impossible" must not steer the fit
_ITERATIONS = 60


class FeatureLevel(IntEnum):
    """Each level has the features of those before it."""

    SCORES = 1
    """Confidences and named scores."""
    AGREEMENT = 2
    """Rank, length, vote and consensus."""
    WORDS = 3
    CONTEXT = 4
    """A value's words beside those of the text and of the layer above."""


class FitSettings(NamedTuple):
    """The penalties are on the squares of the weights, against a loss summed over texts."""

    level: FeatureLevel
    penalty: float
    word_penalty: float = 0.0


@dataclass(frozen=True, eq=False)
class FittedWeights:
    """`spreads` says how much each measure varies within a text. `words` are the weights of the
    word features with the numbers `word_columns`."""

    measures: Floats
    spreads: Floats
    word_columns: Ints
    words: Floats

    def rate(self, examples: PathExamples, rows: Ints) -> Floats:
        ratings: Floats = examples.measures[rows] @ self.measures
        if not len(self.words):
            return ratings
        weights = np.zeros(len(examples.word_keys))
        weights[self.word_columns] = self.words
        ratings += examples.mentions[rows] @ (examples.contexts @ weights)
        return ratings


class SoftmaxLoss:
    """A text's loss is minus the logarithm of the expected worth of a path that is drawn by the
    softmax of the ratings. Its best path is worth 1, and one that is worse by the usual margin 1/e.

    The loss is bounded, so a text that no rating could get right does not pull at the weights.
    """

    def __init__(self, offsets: Ints, merit: Floats) -> None:
        self.starts, self.sizes = offsets[:-1], np.diff(offsets)
        regret = np.repeat(np.maximum.reduceat(merit, self.starts), self.sizes) - merit
        margins = np.add.reduceat(regret, self.starts) / self.sizes
        self._regret = regret / margins[margins > 0].mean() if margins.any() else regret

    def _softmax(self, ratings: Floats) -> tuple[Floats, Floats]:
        highest = np.maximum.reduceat(ratings, self.starts)
        weights = np.exp(ratings - np.repeat(highest, self.sizes))
        totals = np.add.reduceat(weights, self.starts)
        return weights / np.repeat(totals, self.sizes), highest + np.log(totals)

    def __call__(self, ratings: Floats) -> tuple[Floats, Floats]:
        """Each text's loss, and its slope by each path's rating."""
        drawn, total = self._softmax(ratings)
        wanted, worth = self._softmax(ratings - self._regret)
        return total - worth, drawn - wanted


def _spreads(measures: Floats, offsets: Ints) -> Floats:
    """One number per measure for all texts; the few texts where it varies wildly are capped."""
    starts, sizes = offsets[:-1], np.diff(offsets)[:, None]
    means = np.add.reduceat(measures, starts) / sizes
    variances = np.add.reduceat((measures - means[owners(offsets)]) ** 2, starts) / sizes
    spreads = np.zeros(measures.shape[1])
    for column, own in enumerate(variances.T):
        if len(varying := own[own > 1e-18]):
            spreads[column] = np.sqrt(np.minimum(own, 100 * np.median(varying)).mean())
    return spreads


def _measure_basis(examples: PathExamples, spreads: Floats, level: FeatureLevel) -> Floats:
    """Columns that turn the fitted numbers into the measures' weights.

    The first is the sum of all confidences. It is hardly penalised, so that little evidence leaves
    the rating near JOINT.
    """
    names = [name for _, name in examples.measure_keys]
    is_confidence = np.array([name == CONFIDENCE for name in names]) & (spreads > 0)
    is_score = is_confidence | np.array([name.startswith(SCORE) for name in names])
    used = np.flatnonzero((spreads > 0) & (is_score | (level > FeatureLevel.SCORES)))
    joint = is_confidence / (np.linalg.norm(spreads[is_confidence]) or 1)
    return np.column_stack([joint, np.eye(len(names))[:, used] / spreads[used]])


def _word_matrices(
    examples: PathExamples, offsets: Ints, rows: Ints, level: FeatureLevel
) -> tuple[Any, Any, Ints]:
    """The mentions and contexts of these rows alone, and the word features that remain."""
    if level < FeatureLevel.WORDS:
        return sparse.csr_matrix((len(rows), 0)), sparse.csr_matrix((0, 0)), np.zeros(0, np.int64)
    mentions = examples.mentions[rows]
    present = np.flatnonzero(mentions.getnnz(axis=0))
    mentions, contexts = mentions[:, present], examples.contexts[present]
    if level < FeatureLevel.CONTEXT:
        allowed = np.flatnonzero(~examples.is_crossed())
    else:
        allowed = np.arange(contexts.shape[1])
    by_text = sparse.csr_matrix((np.ones(len(rows)), np.arange(len(rows)), offsets))
    texts = (by_text @ abs(mentions) @ contexts[:, allowed]).getnnz(axis=0)
    columns = allowed[texts >= _FEWEST_TEXTS]
    contexts = contexts[:, columns]
    useful = np.flatnonzero(contexts.getnnz(axis=1))
    return mentions[:, useful], contexts[useful], columns


def fit_weights(
    examples: PathExamples,
    merit: Floats,
    texts: Ints,
    settings: FitSettings,
    tick: Callable[[], None] = lambda: None,
) -> FittedWeights:
    """Learn from these texts alone. `merit` has an item for each row of the examples."""
    offsets, rows = examples.rows_of(texts)
    highest, lowest = (f.reduceat(merit[rows], offsets[:-1]) for f in (np.maximum, np.minimum))
    offsets, rows = examples.rows_of(texts[highest > lowest])  # the others have nothing to teach
    if not len(rows):
        nothing = np.zeros(len(examples.measure_keys))
        return FittedWeights(nothing, nothing, np.zeros(0, np.int64), np.zeros(0))
    softmax, measures = SoftmaxLoss(offsets, merit[rows]), examples.measures[rows]
    spreads = _spreads(measures, offsets)
    basis = _measure_basis(examples, spreads, settings.level)
    measures = np.clip(measures, -_FARTHEST * spreads, _FARTHEST * spreads) @ basis
    mentions, contexts, columns = _word_matrices(examples, offsets, rows, settings.level)
    cut = basis.shape[1]
    penalties = np.repeat(
        [_JOINT_PENALTY, settings.penalty, settings.word_penalty], [1, cut - 1, len(columns)]
    )
    # Common and rare words differ in curvature a thousandfold; evened out, few steps are needed.
    evenly = np.repeat(0.3 / softmax.sizes, softmax.sizes)
    curvature = [evenly @ measures**2, contexts.power(2).T @ (mentions.power(2).T @ evenly)]
    units = (np.concatenate(curvature) + penalties) ** -0.5
    to_mentions, to_words = mentions.T, contexts.T

    def objective(point: Floats) -> tuple[float, Floats]:
        tick()
        weights = point * units
        losses, slope = softmax(measures @ weights[:cut] + mentions @ (contexts @ weights[cut:]))
        gradient = np.concatenate([slope @ measures, to_words @ (to_mentions @ slope)])
        return losses.sum() + penalties @ weights**2 / 2, (gradient + penalties * weights) * units

    options = {"maxiter": _ITERATIONS, "ftol": 1e-5, "maxcor": 6}
    start = np.zeros(len(units))
    weights = minimize(objective, start, jac=True, method="L-BFGS-B", options=options).x * units
    words = weights[cut:].round(4)
    kept = np.argsort(-abs(words), kind="stable")[: min(np.count_nonzero(words), MOST_WORD_WEIGHTS)]
    rounded = np.array([float(f"{weight:.6g}") for weight in basis @ weights[:cut]])
    return FittedWeights(rounded, spreads, columns[kept], words[kept])
