"""Fitting the probability that a result is right to its evidence, and a threshold to that."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from aaf_desktop.basics.ragged import Flags, Floats, Ints
from aaf_desktop.learning.guarantee import guaranteed_threshold
from aaf_desktop.measuring.outcomes import only_rows
from aaf_desktop.ratings.learned.deciding import FARTHEST, EvidenceTerm, ProbabilityModel
from aaf_desktop.ratings.learned.node_features import SCORE

_PENALTY = 3.0  # on the squares of the weights, against a loss summed over texts
_BIAS_PENALTY = 0.1  # keeps it finite where all results are right
_MOST_STEPS = 50
_LEAST_SPREAD = 1e-6


class Evidence(NamedTuple):
    """`table` has a row for each text, and a column for each of the `names`; NaN where unknown."""

    names: Sequence[str]
    table: Floats
    right: Flags
    groups: Ints
    folds: Ints

    def of(self, texts: Flags) -> Evidence:
        return only_rows(self, texts)

    def only(self, columns: Flags) -> Evidence:
        names = [name for name, is_kept in zip(self.names, columns, strict=True) if is_kept]
        return self._replace(names=names, table=self.table[:, columns])


class _Logistic(NamedTuple):
    means: Floats
    spreads: Floats
    weights: Floats  # the bias first

    def design(self, table: Floats) -> Floats:
        distances = ((table - self.means) / self.spreads).clip(-FARTHEST, FARTHEST)
        return np.column_stack([np.ones(len(table)), distances])

    def probabilities(self, table: Floats) -> Floats:
        return np.asarray(expit(self.design(table) @ self.weights))


def _fit(evidence: Evidence) -> _Logistic:
    """By Newton's method. Importing scikit-learn would take longer than all the fits."""
    table, width = evidence.table, len(evidence.names)
    if not len(table):
        return _Logistic(np.zeros(width), np.ones(width), np.zeros(width + 1))
    spreads = table.std(axis=0)
    spreads[spreads < _LEAST_SPREAD] = 1
    fitted = _Logistic(table.mean(axis=0), spreads, np.zeros(width + 1))
    design, weights = fitted.design(table), fitted.weights
    penalties = np.repeat([_BIAS_PENALTY, _PENALTY], [1, width])
    for _ in range(_MOST_STEPS):
        predicted = expit(design @ weights)
        slope = design.T @ (predicted - evidence.right) + penalties * weights
        curvature = (design.T * (predicted * (1 - predicted))) @ design + np.diag(penalties)
        step = np.linalg.solve(curvature, slope)
        weights -= step / max(1.0, np.abs(step).max())
        if np.abs(step).max() < 1e-8:
            break
    return fitted


def logistic_weights(names: Sequence[str], table: Floats, is_true: Flags) -> Floats:
    """The bias, and then a weight for each column as it is."""
    ungrouped = np.zeros(len(table), np.int64)
    means, spreads, weights = _fit(Evidence(names, table, is_true, ungrouped, ungrouped))
    return np.append(weights[0] - weights[1:] @ (means / spreads), weights[1:] / spreads)


def _cross_validated(evidence: Evidence) -> Floats:
    probabilities = np.zeros(len(evidence.right))
    for fold in np.unique(evidence.folds):
        tested = evidence.folds == fold
        probabilities[tested] = _fit(evidence.of(~tested)).probabilities(evidence.table[tested])
    return probabilities


def _losses(evidence: Evidence) -> Floats:
    probabilities = _cross_validated(evidence)
    of_the_truth = np.where(evidence.right, probabilities, 1 - probabilities)
    losses: Floats = -np.log(of_the_truth.clip(1e-12))
    return losses


def _telling(evidence: Evidence) -> Evidence:
    """What all texts have, and varies. Later data would have to bring the named scores too, so
    they are taken only if they gain a standard error."""
    table = evidence.table
    if len(table) < 2:
        return evidence.only(np.zeros(len(evidence.names), bool))
    evidence = evidence.only(table.std(axis=0) >= _LEAST_SPREAD)  # which NaN is not
    is_score = np.array([name.startswith(SCORE) for name in evidence.names], bool)
    if not is_score.any():
        return evidence
    saved = _losses(evidence.only(~is_score)) - _losses(evidence)
    is_gain = saved.mean() > saved.std() / math.sqrt(len(saved))
    return evidence if is_gain else evidence.only(~is_score)


def _stored(fitted: _Logistic, names: Sequence[str]) -> ProbabilityModel:
    means, spreads, (bias, *weights) = ([float(f"{x:.8g}") for x in column] for column in fitted)
    terms = {
        name: EvidenceTerm(mean=mean, spread=spread, weight=weight)
        for name, mean, spread, weight in zip(names, means, spreads, weights, strict=True)
    }
    return ProbabilityModel(bias=bias, terms=terms)


def fit_model(evidence: Evidence, accuracy: float | None) -> tuple[ProbabilityModel, float | None]:
    """With the threshold that guarantees the accuracy, if one does.

    It must pass on held-out probabilities, and on the model's own. Many texts may have the same
    evidence, and the model answers all of those or none, where its folds would answer a part.
    """
    evidence = _telling(evidence)
    fitted, threshold = _fit(evidence), None
    if accuracy is not None and len(evidence.right):
        probabilities = _cross_validated(evidence), fitted.probabilities(evidence.table)
        threshold = guaranteed_threshold(probabilities, evidence.right, evidence.groups, accuracy)
    return _stored(fitted, evidence.names), threshold
