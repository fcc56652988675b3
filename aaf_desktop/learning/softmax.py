"""Fitting the weights: a softmax over each text's paths, with a penalty on their size."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from scipy.optimize import minimize

from aaf_desktop.basics.ragged import Flags, Floats, Ints, owners
from aaf_desktop.learning.examples import PathExamples, common_words
from aaf_desktop.ratings.learned.node_features import CONFIDENCE, SCORE

MOST_WORD_WEIGHTS = 5000
_JOINT_PENALTY = 0.1
_FARTHEST = 50.0  # spreads; a stand-in such as -1e30 for "impossible" must not steer the fit
_WORST_REGRET = 600.0  # margins; beyond, a path's worth would round to 0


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

    def rate(self, examples: PathExamples, texts: Ints) -> Floats:
        """Each path of these texts, against its text's first."""
        offsets, rows = examples.rows_of(texts)
        ratings: Floats = examples.measures[rows] @ self.measures
        if len(self.words):
            weights = np.zeros(len(examples.word_keys))
            weights[self.word_columns] = self.words
            sums = np.cumsum(examples.changes[rows] @ (examples.contexts @ weights))
            # Rounded, so that paths with the same words tie however they were added up.
            ratings += (sums - sums[offsets[owners(offsets)]]).round(8)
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
        regret = regret / margins[margins > 0].mean() if margins.any() else regret
        self._worth = np.exp(-np.minimum(regret, _WORST_REGRET))

    def __call__(self, ratings: Floats) -> tuple[Floats, Floats]:
        """Each text's loss, and its slope by each path's rating."""
        highest = np.maximum.reduceat(ratings, self.starts)
        drawn = np.exp(ratings - np.repeat(highest, self.sizes))
        wanted = drawn * self._worth
        total, worth = np.add.reduceat(drawn, self.starts), np.add.reduceat(wanted, self.starts)
        slope = drawn / np.repeat(total, self.sizes) - wanted / np.repeat(worth, self.sizes)
        return np.log(total / worth), slope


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


class _WordMatrices(NamedTuple):
    """As in `PathExamples`, for the word features with the numbers `columns`."""

    changes: Any
    contexts: Any
    columns: Ints
    curvature: Floats


class Fitter:
    """Learns from these texts alone. `merit` has an item for each row of the examples."""

    def __init__(self, examples: PathExamples, merit: Floats, texts: Ints) -> None:
        offsets, rows = examples.rows_of(texts)
        highest, lowest = (f.reduceat(merit[rows], offsets[:-1]) for f in (np.maximum, np.minimum))
        self._examples = examples
        self._texts = texts[highest > lowest]  # the others have nothing to teach
        offsets, self._rows = examples.rows_of(self._texts)
        self._words: dict[FeatureLevel, _WordMatrices] = {}
        if not len(self._rows):
            return
        self._loss = SoftmaxLoss(offsets, merit[self._rows])
        measures = examples.measures[self._rows]
        self._spreads = _spreads(measures, offsets)
        measures = np.clip(measures, -_FARTHEST * self._spreads, _FARTHEST * self._spreads)
        sizes = self._loss.sizes
        means = np.add.reduceat(measures, offsets[:-1]) / sizes[:, None]
        self._measures = measures - means[owners(offsets)]
        self._evenly = np.repeat(0.3 / sizes, sizes)  # about each path's share of the curvature
        self._curvature = self._measures.T @ (self._measures * self._evenly[:, None])

    @cached_property
    def _is_common(self) -> Flags:
        examples = self._examples
        return common_words(examples.occurrences[self._texts], examples.groups[self._texts])

    def _word_matrices(self, level: FeatureLevel) -> _WordMatrices:
        if level < FeatureLevel.WORDS:
            changes, contexts = sparse.csr_matrix((len(self._rows), 0)), sparse.csr_matrix((0, 0))
            return _WordMatrices(changes, contexts, np.zeros(0, np.int64), np.zeros(0))
        allowed = (level >= FeatureLevel.CONTEXT) | ~self._examples.is_crossed()
        columns = np.flatnonzero(self._is_common & allowed)
        changes, contexts = self._examples.changes[self._rows], self._examples.contexts[:, columns]
        useful = np.flatnonzero(changes.getnnz(axis=0) * contexts.getnnz(axis=1))
        changes, contexts = changes[:, useful], contexts[useful]
        curvature = _squared(contexts).T @ (_squared(changes).T @ self._evenly)
        return _WordMatrices(changes, contexts, columns, curvature)

    def fit(
        self,
        settings: FitSettings,
        tick: Callable[[], None],
        *,
        start: FittedWeights | None,
        steps: int = 20,
    ) -> FittedWeights:
        """`start` saves steps. It must not have been learnt from texts that will test this fit."""
        if not len(self._rows):
            nothing = np.zeros(len(self._examples.measure_keys))
            return FittedWeights(nothing, nothing, np.zeros(0, np.int64), np.zeros(0))
        if settings.level not in self._words:
            self._words[settings.level] = self._word_matrices(settings.level)
        changes, contexts, columns, word_curvature = self._words[settings.level]
        to_changes, to_words = changes.T, contexts.T
        basis = _measure_basis(self._examples, self._spreads, settings.level)
        cut = basis.shape[1]
        penalties = np.repeat([_JOINT_PENALTY, settings.penalty], [1, cut - 1])
        # Measures go together, and common and rare words differ in curvature a thousandfold. In
        # units that even both out, few steps are needed.
        root = np.linalg.cholesky(basis.T @ self._curvature @ basis + np.diag(penalties)).T
        units, word_units = np.linalg.inv(root), (word_curvature + settings.word_penalty) ** -0.5
        measures = np.asfortranarray(self._measures @ (basis @ units))
        penalty = units.T @ (penalties[:, None] * units)

        def objective(point: Floats) -> tuple[float, Floats]:
            tick()
            head, words = point[:cut], point[cut:] * word_units
            ratings, word_slope = measures @ head, settings.word_penalty * words
            if len(words):  # what the sum carries over from earlier texts shifts a text as a whole
                ratings += np.cumsum(changes @ (contexts @ words))
            losses, slope = self._loss(ratings)
            loss = losses.sum() + (head @ penalty @ head + words @ word_slope) / 2
            if len(words):
                word_slope += to_words @ (to_changes @ np.cumsum(slope[::-1])[::-1])
            return loss, np.concatenate(
                [slope @ measures + penalty @ head, word_slope * word_units]
            )

        point = np.zeros(cut + len(columns))
        if start:
            # Of the numbers that give these weights, those with the least penalty.
            scaled = basis * self._spreads[:, None] * penalties**-0.5
            least = np.linalg.lstsq(scaled, start.measures * self._spreads)[0] * penalties**-0.5
            by_column = np.zeros(len(self._examples.word_keys))
            by_column[start.word_columns] = start.words
            point = np.concatenate([root @ least, by_column[columns] / word_units])
        options = {"maxiter": steps, "ftol": 1e-4, "maxcor": 6}
        point = minimize(objective, point, jac=True, method="L-BFGS-B", options=options).x
        words = (point[cut:] * word_units).round(4)
        kept = np.argsort(-abs(words), kind="stable")[: np.count_nonzero(words)][:MOST_WORD_WEIGHTS]
        rounded = np.array([float(f"{weight:.6g}") for weight in basis @ units @ point[:cut]])
        return FittedWeights(rounded, self._spreads, columns[kept], words[kept])


def _squared(matrix: Any) -> Any:
    """As `power(2)`, which would first sort each row."""
    return sparse.csr_matrix((matrix.data**2, matrix.indices, matrix.indptr), matrix.shape)
