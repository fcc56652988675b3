import numpy as np
import pytest
from scipy import stats

from aaf_desktop.measuring.statistics.comparison import compare_counts, compare_means, estimate
from aaf_desktop.measuring.statistics.significance import mean_interval
from aaf_desktop.metrics.metric import as_mean
from aaf_desktop.metrics.metric_catalog import ACCURACY, METRICS

TEXTS, TRIALS = 50, 600


@pytest.fixture
def no_test(monkeypatch):
    """The permutation test takes most of the time, and the interval does not depend on it."""
    monkeypatch.setattr(
        "aaf_desktop.measuring.statistics.comparison.paired_test", lambda *_, **__: 1.0
    )


@pytest.mark.parametrize(("repaired", "broken"), [(0.06, 0.02), (0.1, 0), (0.2, 0.1), (0.25, 0.25)])
def test_the_interval_of_accuracy_covers_about_95_per_cent_at_50_texts(no_test, repaired, broken):
    random, covered = np.random.default_rng(0), 0
    for _ in range(TRIALS):
        change = random.choice([1, -1, 0], TEXTS, p=[repaired, broken, 1 - repaired - broken])
        found = compare_means((change < 0).astype(float), (change > 0).astype(float))
        covered += found.low <= repaired - broken <= found.high
    assert 0.925 <= covered / TRIALS <= 0.985


def test_the_interval_of_wer_covers_about_95_per_cent_at_50_texts(no_test):
    random, covered = np.random.default_rng(0), 0
    for _ in range(TRIALS):
        length = random.integers(1, 30, TEXTS)
        before = random.binomial(length, 0.3)
        after = np.where(random.random(TEXTS) < 0.3, random.binomial(length, 0.2), before)
        counts = (np.column_stack([own, length]).astype(float) for own in (before, after))
        found = compare_counts(METRICS["wer"], *counts)
        covered += found.low <= 0.3 * (0.2 - 0.3) <= found.high
    assert 0.925 <= covered / TRIALS <= 0.985


def test_better_follows_the_metrics_direction_and_the_change_does_not():
    before, after = np.array([[3.0, 10], [1, 5], [0, 5]]), np.array([[1.0, 10], [0, 5], [1, 5]])
    found = compare_counts(METRICS["wer"], before, after)
    assert (found.better, found.worse, found.change) == (2, 1, pytest.approx(-2 / 20))


@pytest.mark.parametrize(("better", "worse"), [(9, 1), (40, 20), (1100, 1000)])
def test_the_p_of_accuracy_is_that_of_the_sign_test(better, worse):
    after = np.repeat([1.0, 0.0], [better, worse])
    exact = stats.binomtest(better, better + worse).pvalue
    assert compare_means(1 - after, after).p == pytest.approx(exact, abs=0.004)


@pytest.mark.parametrize("count", [5, 101, 3000])
def test_a_means_interval_is_students(count):
    values = np.random.default_rng(1).normal(size=count)
    expected = stats.t.interval(0.95, count - 1, values.mean(), stats.sem(values))
    assert mean_interval(values, np.arange(len(values))) == pytest.approx(expected, abs=1e-6)


def test_a_perfect_score_on_few_texts_is_not_certain():
    found = estimate(ACCURACY, as_mean([1.0] * 20))
    assert (found.figure, found.high) == (1, 1)
    assert 0.7 < found.low < 0.9
