import json
import math

import numpy as np
import pytest

from aaf_desktop.basics.errors import AafError
from aaf_desktop.exploring.agent import agent
from aaf_desktop.exploring.explorer import explore
from aaf_desktop.exploring.pipeline import Pipeline
from aaf_desktop.exploring.plan import Plan
from aaf_desktop.ratings.layer_ratings import STANDARD, Aggregate, Term, Weighted, with_over
from aaf_desktop.ratings.ordering import best_first
from aaf_desktop.ratings.rating_catalog import default_rating, rating_from_spec, rating_spec
from aaf_desktop.stores.runs.run_files import load_run
from aaf_desktop.trees.dataset import block_of
from aaf_desktop.trees.hypothesis import HypothesisSet
from tests.toy import toy_run

SELECTORS = {"USE_SELECTION_FROM_BEFORE": "selected", "USE_HYPOTHESES": "offered"}


def two_layers(first, second, **scale):
    """The last set is about a word, so that it does not branch."""
    agents = [
        agent(lambda text: first, name="a", provides="a", **scale),
        agent(lambda a: HypothesisSet(second[a.value], word="x"), name="b", provides="b", **scale),
    ]
    return explore("x", Pipeline(agents), Plan("full"))


@pytest.mark.parametrize("name", ["test-explore", "edge"])
def test_the_ten_ratings_equal_the_originals(reference, name):
    run = load_run(reference / "eagle" / f"{name}.json")
    expected = json.loads((reference / "eagle" / f"{name}.expected.json").read_text())
    paths = [run.path(number) for number in range(run.path_count)]
    assert {p.leaf.id: [e.id for e in p.entries] for p in paths} == expected["paths"]
    for selector, over in SELECTORS.items():
        for rating in STANDARD:
            wanted = expected["ratings"][f"{selector}/{rating.name}"]
            for path, value in zip(paths, with_over(rating, over).rate(block_of(run)), strict=True):
                assert math.isclose(value, float(wanted[path.leaf.id]), rel_tol=1e-9, abs_tol=1e-15)


def test_an_unknown_confidence_is_left_out():
    run = two_layers({"p": 1, "q": 0}, {"p": {"x": 1, "y": None}, "q": {"x": 0, "y": 1}})
    assert Aggregate().rate(block_of(run)) == pytest.approx([2, 0.5], abs=1e-6)


def test_an_endless_confidence_does_not_flatten_the_others():
    run = two_layers({"p": -1, "q": -3, "r": -math.inf}, dict.fromkeys("pqr", ()))
    assert Aggregate().rate(block_of(run)) == pytest.approx([1, 0, 0], abs=1e-6)


def test_weights_of_one_give_the_standard_rating():
    run = toy_run()
    weighted = Weighted("w", (Term(1, "MIN"),) * 3)
    assert weighted.rate(block_of(run)) == pytest.approx(
        Aggregate("ADD", "MIN").rate(block_of(run))
    )
    assert rating_from_spec(rating_spec(weighted)) == weighted


def test_too_few_weights_are_refused():
    with pytest.raises(AafError, match="weights for 1 layer, but the run has 3"):
        Weighted("w", (Term(),)).rate(block_of(toy_run()))


def test_the_joint_rating_multiplies_probabilities_and_counts_a_tie_once():
    second = {"p": {"x": 0.5, "y": 0.5}, "q": {"x": 0.9, "y": 0.1}}
    run = two_layers({"p": 0.6, "q": 0.4}, second, scale="probability")
    assert np.exp(default_rating(block_of(run)).rate(block_of(run))) == pytest.approx([0.3, 0.36])


def test_the_joint_rating_prefers_low_costs():
    run = two_layers({"p": 5, "q": 1}, {"p": {"x": 1, "y": 9}, "q": {"x": 7, "y": 2}}, scale="cost")
    assert default_rating(block_of(run)).rate(block_of(run)).tolist() == [-3, -6]
    assert run.path(0).result == [["q"], ["y"]]


def test_ties_keep_the_order_of_the_tree():
    values = np.array([1.0, 3, 3, -np.inf, 2, 3])
    assert best_first(values).tolist() == [1, 2, 5, 4, 0, 3]
    assert best_first(values, 2).tolist() == [1, 2]


def test_in_the_joint_rating_an_unknown_confidence_is_not_a_certain_one():
    run = two_layers(
        {"p": 0.9, "q": 0.1, "r": None}, {v: {"x": 1} for v in "pqr"}, scale="probability"
    )
    assert np.exp(default_rating(block_of(run)).rate(block_of(run))) == pytest.approx(
        [0.9, 0.1, 0.1]
    )
