"""Pipelines whose last layer branches, as that of an imported tree does."""

import json
import math
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from aaf_desktop import load_run, rated_paths, save_run
from aaf_desktop.basics.errors import AafError
from aaf_desktop.exploring.agent import NoHypotheses, agent
from aaf_desktop.exploring.explorer import Explorer, explore
from aaf_desktop.exploring.extending import what_if, widen
from aaf_desktop.exploring.pipeline import Pipeline
from aaf_desktop.exploring.plan import PRESETS, Plan
from aaf_desktop.exploring.selector import Strategy
from aaf_desktop.ratings.rating_catalog import builtin_names, builtin_rating
from aaf_desktop.trees.builder import join_parts
from aaf_desktop.trees.dataset import block_of
from aaf_desktop.trees.hypothesis import Hypothesis, HypothesisSet, ranked
from tests.given import imported
from tests.toy import content, places, senses, topics

CONFIDENCES = [0.0, 0.125, 0.25, 0.5, 0.5, 1.0, math.nan]


def pipeline_of(*layers, scale="probability", rating=None):
    """A layer is its answer, or a function of what the branch took from the layer before."""

    def step(depth, layer):
        return agent(
            lambda before: layer(before) if callable(layer) else layer,
            name=f"l{depth}",
            provides=f"l{depth}",
            requires=f"l{depth - 1}" if depth else "text",
            scale=scale,
        )

    return Pipeline([step(depth, layer) for depth, layer in enumerate(layers)], rating=rating)


def results(run):
    return [tuple("".join(values) for values in path.result) for path in run.paths]


def best(run, rating):
    return ["".join(values) for values in next(rated_paths(run, rating)).result]


@st.composite
def trees(draw):
    """The hypotheses under each node by its id, best first. One path has every layer."""
    layers, below = draw(st.integers(1, 3)), {}
    hypothesis = st.tuples(st.sampled_from(["a", "b", "a b"]), st.sampled_from(CONFIDENCES))

    def grow(node, depth, is_complete):
        pairs = draw(st.lists(hypothesis, min_size=int(is_complete), max_size=3))
        below[node] = ranked(Hypothesis(*pair, ref=f"{node}{n}") for n, pair in enumerate(pairs))
        complete = draw(st.sampled_from(below[node])) if is_complete else None
        for child in below[node] if depth + 1 < layers else ():
            grow(child.ref, depth + 1, child is complete)

    grow("n", 0, True)
    return layers, below


def pipeline_over(tree, scale="probability"):
    layers, below = tree

    def later(before):
        return below[before[0].ref] or NoHypotheses("Nothing follows.")

    return pipeline_of(below["n"], *[later] * (layers - 1), scale=scale)


def assert_rated_alike(explored, given):
    assert results(explored) == results(given)
    assert explored.choosable.tolist() == given.choosable.tolist()
    for name in builtin_names():
        rating = builtin_rating(name)
        np.testing.assert_allclose(
            rating.rate(block_of(explored)), rating.rate(block_of(given)), 1e-9, err_msg=name
        )


@settings(max_examples=60, derandomize=True, deadline=None)
@given(trees(), st.sampled_from(["probability", "score"]), st.sampled_from(["full", "beam"]))
def test_a_tree_has_the_same_paths_and_ratings_explored_and_imported(tree, scale, preset):
    rows = [
        {"text": "t", "layer": f"l{len(node) - 1}", "id": h.ref, "parent": node * (node != "n")}
        | {"value": h.value, "confidence": h.confidence}
        for node, hypotheses in tree[1].items()
        for h in hypotheses
    ]
    scales = {f"l{depth}": scale for depth in range(tree[0])}
    explored = explore("t", pipeline_over(tree, scale), preset)
    assert_rated_alike(explored, imported(rows, scales=scales)[0])


@settings(max_examples=60, derandomize=True, deadline=None)
@given(
    st.lists(
        st.lists(
            st.tuples(st.sampled_from("abc"), st.sampled_from(CONFIDENCES)), min_size=1, max_size=4
        ),
        min_size=1,
        max_size=3,
    ),
    st.sampled_from(["probability", "log-probability", "cost"]),
    st.sampled_from([name for name in PRESETS if name != "adaptive"]),
    st.sampled_from([None, 1, 5]),
)
def test_lists_combine_alike_explored_and_imported(layers, scale, preset, budget):
    rows = [
        {"text": "t", "layer": f"l{depth}", "value": value, "confidence": confidence}
        for depth, layer in enumerate(layers)
        for value, confidence in layer
    ]
    scales = {f"l{depth}": scale for depth in range(len(layers))}
    explored = explore("t", pipeline_of(*layers, scale=scale), Plan(preset, budget=budget))
    given = imported(rows, scales=scales, preset=preset, budget=budget)[0]
    assert sorted(results(explored)) == sorted(results(given))
    for name in builtin_names():
        ratings = [sorted(builtin_rating(name).rate(block_of(run))) for run in (explored, given)]
        np.testing.assert_allclose(*ratings, 1e-9, err_msg=name)


@settings(max_examples=40, derandomize=True, deadline=None)
@given(trees(), st.sampled_from(["full", "beam"]))
def test_widening_gives_what_exploring_anew_would(tree, preset):
    layers, below = tree

    def later(before):
        return below.get(before[0].ref) if before else {"made up": 1}

    pipeline = pipeline_of(below["n"], *[later] * (layers - 1))
    wide = widen(explore("t", pipeline, "none"), pipeline, Plan(preset))
    assert_rated_alike(wide, explore("t", pipeline, preset))


@settings(max_examples=40, derandomize=True, deadline=None)
@given(trees())
def test_the_parts_of_a_tree_join_to_the_whole(tree):
    def explorer():
        return Explorer("t", pipeline_over(tree), Plan("full"))

    if fork := explorer().fork(1):
        depth, count = fork
        parts = [explorer().run(part=(depth, range(n, n + 1))) for n in range(count)]
        joined, whole = join_parts(parts, depth), explorer().run()
        assert content(joined) == content(whole)
        assert_rated_alike(joined, whole)


@pytest.mark.parametrize("preset", ["beam", "full", "top-x"])
@pytest.mark.parametrize("later", [(), (lambda before: {before.value: 1},)])
def test_equal_hypotheses_keep_their_votes(preset, later):
    samples = ["7", "18", "18", "18", "18"]
    pipeline = pipeline_of(samples, *later)
    widened = widen(explore("t", pipeline, "none"), pipeline, Plan(preset))
    for run in (explore("t", pipeline, preset), widened):
        assert [path[-1] for path in results(run)] == samples
        assert best(run, "VOTE")[-1] == "18"


@pytest.mark.parametrize("nothing", [NoHypotheses("None found."), {}, None])
@pytest.mark.parametrize("preset", ["beam", "full"])
def test_a_branch_without_hypotheses_ends_and_loses(nothing, preset):
    given = []
    pipeline = pipeline_of(
        {"a": 0.9, "b": 0.1},
        lambda before: nothing if before.value == "a" else {"c": 0.5},
        lambda before: given.append(before.values) or {"d": 0.5, "e": 0.4},
    )
    assert Explorer("t", pipeline, Plan(preset)).estimate() == 4
    run = explore("t", pipeline, preset)
    assert results(run) == [("a", "", ""), ("b", "c", "d"), ("b", "c", "e")]
    assert [] not in given
    assert {tuple(best(run, name)[:2]) for name in builtin_names()} == {("b", "c")}


def test_a_branch_whose_hypotheses_are_all_too_weak_ends_and_loses():
    pipeline = pipeline_of(
        {"a": 0.9, "b": 0.1}, lambda before: {"c": 0.2 if before.value == "a" else 0.6}, {"d": 1}
    )
    run = explore("t", pipeline, Plan("full", {"l1": Strategy("full", min_confidence=0.5)}))
    assert best(run, "JOINT") == ["b", "c", "d"]
    assert best(widen(run, pipeline, Plan("full")), "JOINT") == ["a", "c", "d"]


@pytest.mark.parametrize("preset", ["beam", "full"])
def test_all_go_on_where_no_branch_has_anything(preset):
    pipeline = pipeline_of({"a": 0.4, "b": 0.6}, NoHypotheses("None found."), {"c": 1})
    run = explore("t", pipeline, preset)
    assert results(run) == [("b", "", "c"), ("a", "", "c")]
    assert run.choosable.all()


@pytest.mark.parametrize(
    "last",
    [
        HypothesisSet({"c": 0.6, "d": 0.4}, only_one=False),
        HypothesisSet({"c": 0.6, "d": 0.4}, word="t"),
        [HypothesisSet({"c": 0.6, "d": 0.4}), HypothesisSet({"e": 1})],
    ],
)
def test_another_kind_of_last_layer_does_not_branch(last):
    explorer = Explorer("t", pipeline_of({"a": 0.6, "b": 0.4}, last), Plan("full"))
    assert (explorer.branching(), explorer.estimate(), explorer.run().path_count) == (["l0"], 2, 2)


def test_the_last_layer_takes_a_strategy_and_brings_no_budget_on_the_others():
    pipeline = pipeline_of({str(n): 0.005 for n in range(200)}, {"a": 0.6, "b": 0.3, "c": 0.1})
    assert Explorer("t", pipeline, Plan()).branching() == ["l0", "l1"]
    assert explore("t", pipeline).path_count == 100
    assert explore("t", pipeline, Plan(layers={"l0": "full"})).path_count == 600
    assert explore("t", pipeline, Plan("full", {"l1": "none"})).path_count == 200
    with pytest.raises(AafError, match="about 600 paths"):
        explore("t", pipeline, Plan("full", limit=599))


def test_what_if_takes_another_hypothesis_of_the_last_layer():
    pipeline = pipeline_of({"a": 0.6, "b": 0.4}, {"c": 0.7, "d": 0.3})
    last = explore("t", pipeline, "none").root.children[0]
    run = what_if(last, (last.sets[0].hypotheses[1:],), pipeline)
    assert results(run) == [("a", "c"), ("a", "d")]
    assert run.provenance.timing["calls"] == 2


def test_a_stored_run_whose_last_layer_did_not_branch_keeps_its_paths_when_widened():
    stored = load_run(Path(__file__).parents[1] / "frozen" / "run-1.json")
    one_place = agent(lambda topics: places(topics).hypotheses, name="Places")
    pipeline = Pipeline([senses, topics, one_place])
    assert explore(stored.text, pipeline, "full").path_count == 54
    assert content(widen(stored, pipeline, Plan("full"))) == content(stored)


def test_eagle_finds_every_layer_on_the_first_path_and_no_empty_set(tmp_path):
    pipeline = pipeline_of(
        {f"a{n}": 0.5 ** (n + 1) for n in range(12)},
        lambda before: {} if before.value == "a0" else {"b": 1},
        {"c": 1},
    )
    run = explore("t", pipeline)
    save_run(run, tmp_path / "run.json")
    first_path = [json.loads((tmp_path / "run.json").read_text())["explorationRoot"]]
    while children := first_path[-1]["children"]:
        first_path.append(children[0])
    assert [entry["agent"] for entry in first_path] == ["l0", "l1", "l2"]
    assert first_path[1]["hypotheses"] == []
    assert len(first_path[1]["selectionsFromBefore"][0]["allHypotheses"]["hypotheses"]) == 12
    assert content(load_run(tmp_path / "run.json")) == content(run)


def test_the_deepest_pipeline_can_be_explored():
    assert explore("t", pipeline_of(*[{"a": 1}] * 200), "full").path_count == 1
