import numpy as np
import pytest

from aaf_desktop import Plan, explore
from aaf_desktop.exploring.selector import Strategy
from aaf_desktop.ratings.layer_ratings import Aggregate
from aaf_desktop.trees.dataset import block_of
from aaf_desktop.views.tree.branch_order import RatedTree
from aaf_desktop.views.tree.branches import offers_of
from aaf_desktop.views.tree.explain import standing, why_chosen
from aaf_desktop.views.tree.influence import influence
from aaf_desktop.views.tree.path_lists import is_greedy
from aaf_desktop.views.tree.rated_run import rate_run
from tests.toy import PIPELINE, TEXT, toy_run


def test_a_rating_that_multiplies_names_the_layers_without_amounts():
    tree = RatedTree(rate_run(toy_run(), Aggregate("MUL")))
    assert "gives up ground in Senses and gains ground in" in why_chosen(tree)


def test_any_path_is_compared_with_the_chosen_one():
    rated = rate_run(toy_run(), Aggregate())
    assert standing(rated, rated.greedy).startswith("This path has rank 2 of 18. Against the")
    assert "gains 0.071 in Senses" in standing(rated, rated.greedy)


def test_a_run_may_lack_the_greedy_path():
    worst = Strategy(lambda sets: [[s.hypotheses[-1] for s in sets]])
    run = explore(TEXT, PIPELINE, Plan("full", {"Senses": worst}))
    assert not is_greedy(run, run.tree.greedy[0])
    assert why_chosen(RatedTree(rate_run(run, Aggregate()))).startswith("The path nearest to")


def test_influence_equals_a_count_over_all_paths():
    run = toy_run("bass bat table")
    values = Aggregate().rate(block_of(run))
    results = [{v for layer in run.path(n).result for v in layer} for n in range(run.path_count)]
    assert len(offers_of(run.root)) == 8
    for offer in offers_of(run.root):
        found = influence(offer, values)
        chosen = np.array([offer.hypothesis.value in result for result in results])
        assert found.paths == chosen.sum()
        assert found.mean_with == pytest.approx(values[chosen].mean())
        assert found.mean_without == pytest.approx(values[~chosen].mean())
        assert found.effects
        for value, share_with, share_without in found.effects:
            holds = np.array([value in result for result in results])
            assert (share_with, share_without) == (holds[chosen].mean(), holds[~chosen].mean())
