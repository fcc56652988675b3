import math

import numpy as np
import pytest
from scipy import stats

from aaf_desktop.measuring.statistics.significance import (
    bootstrap_interval,
    holm,
    mean_interval,
    paired_test,
)


@pytest.mark.parametrize(("pairs", "tolerance"), [(8, 1e-12), (16, 0.02)])
def test_the_paired_test_agrees_with_scipy(pairs, tolerance):
    a, b = np.random.default_rng(1).random((2, pairs))
    expected = stats.permutation_test(
        (a - b,), np.mean, permutation_type="samples", n_resamples=np.inf
    )
    assert paired_test(a - b) == pytest.approx(expected.pvalue, abs=tolerance)


def test_no_difference_is_no_evidence():
    assert paired_test(np.zeros(40)) == paired_test(np.zeros(0)) == 1


def test_an_estimated_p_is_never_zero():
    assert 0 < paired_test(np.ones(500)) < 0.001


def test_the_interval_is_near_the_normal_one_and_repeatable():
    values = np.random.default_rng(2).normal(3, 1, 400)
    margin = 1.96 * values.std() / 20
    interval = bootstrap_interval(values, seed=5)
    assert interval == pytest.approx((values.mean() - margin, values.mean() + margin), abs=0.01)
    assert interval == bootstrap_interval(values, seed=5) != bootstrap_interval(values, seed=6)


def test_one_value_has_no_interval():
    assert np.isnan(bootstrap_interval([1.0])).all()


def test_holm_keeps_the_order_and_passes_over_undefined_tests():
    corrected = holm([0.04, math.nan, 0.01, 0.03])
    assert corrected == pytest.approx([0.06, math.nan, 0.03, 0.06], nan_ok=True)


@pytest.mark.parametrize("count", [2, 3, 10, 100, 101, 5000])
def test_the_interval_of_a_mean_agrees_with_scipy(count):
    values = np.random.default_rng(1).random(count)
    expected = stats.t.interval(0.95, count - 1, values.mean(), stats.sem(values))
    assert mean_interval(values, np.arange(len(values))) == pytest.approx(expected, rel=1e-6)
