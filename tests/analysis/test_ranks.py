import math
from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from aaf_desktop.analysis.ranks import Ranking, best_paths, chance_rank, chance_within


def rank_of(values, *paths):
    return Ranking(np.array(values, float)).best_of(np.array(paths))


def test_a_constant_rating_gains_nothing():
    assert rank_of([0.5] * 9, 0) == (0, 4, 0)


def test_among_paths_tied_for_the_best_f1_the_best_rank_is_taken():
    assert rank_of([9, 7, 7, 5, 3], 2, 4) == (2, 1.5, 1)


def test_ratings_that_differ_by_rounding_are_equal():
    ranking = Ranking(np.array([0.3, 0.1 + 0.2, -0.3, -0.1 - 0.2]))
    assert (ranking.groups, ranking.top) == (2, 0)
    assert ranking.best_of(np.array([0])).rank == 0.5


def test_tiny_products_and_clamped_sums_stay_apart():
    assert Ranking(np.array([0, 1e-24, 1e-16, 2e-16, 2, 2 + 1e-9])).groups == 6


@given(st.lists(st.sampled_from([-math.inf, -1, 0, 0.5, 2, math.inf]), min_size=1), st.data())
def test_ranks_follow_their_definition(values, data):
    path = data.draw(st.integers(0, len(values) - 1))
    higher = [value for value in values if value > values[path]]
    expected = len(higher) + (values.count(values[path]) - 1) / 2
    assert rank_of(values, path) == (path, expected, len(set(higher)))


def test_the_three_best_paths_include_ties_and_need_a_hit():
    f1 = np.array([0.2, 0.9, 0.5, 0.7, 0.5, 0, np.nan])
    assert best_paths(f1).tolist() == [1]
    assert best_paths(f1, 3).tolist() == [1, 2, 3, 4]
    assert best_paths(f1[4:], 3).tolist() == [0]


@pytest.mark.parametrize("wanted", [1, 2, 5])
def test_chance_is_the_mean_over_all_orders(wanted):
    firsts = np.array([min(order[:wanted]) for order in permutations(range(5))])
    assert chance_rank(5, wanted) == pytest.approx(firsts.mean())
    for places in range(7):
        assert chance_within(5, wanted, places) == pytest.approx((firsts < places).mean())
