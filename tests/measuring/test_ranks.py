import math
from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from aaf_desktop.basics.ragged import offsets_of
from aaf_desktop.measuring.path_ranks import RatingOrder, best_paths, chance_rank, chance_within


def order_of(*runs):
    return RatingOrder(
        offsets_of(np.array(list(map(len, runs)))), np.concatenate(runs, dtype=float)
    )


def rank_of(values, *paths):
    found = order_of(values).best_of(np.array([0, len(paths)]), np.array(paths))
    return tuple(column[0] for column in found)


def test_a_constant_rating_gains_nothing():
    assert rank_of([0.5] * 9, 0) == (0, 4, 0)


def test_among_paths_tied_for_the_best_f1_the_best_rank_is_taken():
    assert rank_of([9, 7, 7, 5, 3], 2, 4) == (2, 1.5, 1)


def test_ratings_that_differ_by_rounding_are_equal():
    values = [0.3, 0.1 + 0.2, -0.3, -0.1 - 0.2]
    assert order_of(values).groups.tolist() == [2]
    assert rank_of(values, 0) == (0, 0.5, 0)


def test_tiny_products_and_clamped_sums_stay_apart():
    assert order_of([0, 1e-24, 1e-16, 2e-16, 2, 2 + 1e-9]).groups.tolist() == [6]


RATINGS = st.lists(st.sampled_from([-math.inf, -1, 0, 0.5, 2, math.inf]), min_size=1)


@given(st.lists(RATINGS, min_size=1, max_size=4), st.data())
def test_ranks_follow_their_definition_in_each_run_of_a_block(runs, data):
    paths, expected, start = [], [], 0
    for values in runs:
        path = data.draw(st.integers(0, len(values) - 1))
        higher = [value for value in values if value > values[path]]
        rank = len(higher) + (values.count(values[path]) - 1) / 2
        paths.append(start + path)
        expected.append((start + path, rank, len(set(higher))))
        start += len(values)
    order = order_of(*runs)
    assert (
        list(zip(*order.best_of(np.arange(len(runs) + 1), np.array(paths)), strict=True))
        == expected
    )
    assert order.groups.tolist() == [len(set(values)) for values in runs]


def test_the_three_best_paths_include_ties_and_need_a_hit():
    f1 = np.array([0, 0.2, 0.9, 0.5, 0.7, 0.5, 0, 0.1, 0, 0])
    offsets = np.array([0, 1, 7, 9, 10])
    assert best_paths(offsets, f1, f1 > 0).tolist() == [2, 7]
    assert best_paths(offsets, f1, f1 > 0, 3).tolist() == [2, 3, 4, 5, 7]


@pytest.mark.parametrize("wanted", [1, 2, 5])
def test_chance_is_the_mean_over_all_orders(wanted):
    firsts = np.array([min(order[:wanted]) for order in permutations(range(5))])
    assert chance_rank(5, wanted) == pytest.approx(firsts.mean())
    for places in range(7):
        assert chance_within(5, wanted, places) == pytest.approx((firsts < places).mean())
