"""Columns and runs are two forms of one tree, and must never disagree."""

import math

import numpy as np
import pytest
from hypothesis import given

from aaf_desktop import find_rating, load_run, rated_paths, save_run
from aaf_desktop.ratings.layer_ratings import STANDARD, Term, Weighted
from aaf_desktop.trees.dataset import block_of
from tests.given import imported, tree_rows
from tests.toy import toy_run

RATINGS = [
    *STANDARD,
    *map(find_rating, ("JOINT", "LAST", "MEAN", "MIN")),
    Weighted("w", (Term(2, "MAX"), Term(0.5, "SIGMA"), Term())),
]
STEPS = """
text_id,id,parent,value,confidence,lm
q,a,,short,0.5,-1
q,b,,long,0.8,-3
q,c,b,middle,0.7,-1
q,d,c,end,0.6,-1
"""


@given(rows=tree_rows())
def test_a_block_is_rated_as_its_runs_are(rows):
    dataset = imported(rows)
    (block,) = dataset.blocks
    for rating in RATINGS:
        one_by_one = np.concatenate([rating.rate(block_of(run)) for run in dataset])
        np.testing.assert_allclose(rating.rate(block), one_by_one, 1e-9, err_msg=rating.name)


@given(rows=tree_rows())
def test_a_run_has_the_paths_of_its_tree_in_the_same_order(rows):
    dataset = imported(rows)
    trees = dataset.blocks[0].trees
    for number, run in enumerate(dataset):
        first, last = trees.path_offsets[number : number + 2]
        leaves = trees.leaves[first:last].tolist()
        values = [[*trees.values_above(leaf), trees.values[leaf]] for leaf in leaves]
        assert [
            [v for own in run.path(n).result for v in own] for n in range(run.path_count)
        ] == values
        assert run.choosable.tolist() == trees.choosable[first:last].tolist()
        assert run.tree.greedy[0] == trees.greedy[number] - first == run.tree.greedy[0]


@pytest.mark.parametrize("suffix", [".json", ".aaf"])
@given(rows=tree_rows())
def test_a_closed_run_is_saved_whole(tmp_path, suffix, rows):
    run = imported(rows)[0]
    save_run(run, tmp_path / f"run{suffix}")
    again = load_run(tmp_path / f"run{suffix}")
    assert list(rated_paths(again)) == list(rated_paths(run))
    assert [x.scale for x in again.layers] == [x.scale for x in run.layers]


def test_the_ratings_over_steps_and_a_named_score():
    run = imported(STEPS)["q"]
    expected = {
        "JOINT": [math.log(0.5), math.log(0.8 * 0.7 * 0.6)],
        "LAST": [math.log(0.5), math.log(0.6)],
        "MEAN": [math.log(0.5), math.log(0.8 * 0.7 * 0.6) / 3],
        "MIN": [math.log(0.5), math.log(0.6)],
        "lm": [-1, -5],
    }
    for name, ratings in expected.items():
        assert find_rating(name, run).rate(block_of(run)) == pytest.approx(ratings), name


def test_a_probability_of_zero_counts_as_a_trillionth():
    run = imported("text_id,value,confidence\nq,a,0\nq,b,1")["q"]
    assert find_rating("JOINT").rate(block_of(run)) == pytest.approx([math.log(1e-12), 0])


def test_an_explored_run_keeps_its_paths_as_a_tree():
    run = toy_run()
    trees = run.tree
    for depth in range(len(run.layers) - 1):
        results = ["; ".join(run.path(n).result[depth]) for n in range(run.path_count)]
        assert trees.values_of(trees.path_nodes(depth)) == results
    assert trees.greedy.tolist() == [run.tree.greedy[0]]


def test_a_long_list_is_not_repeated_in_each_of_its_branches(tmp_path):
    def size(count):
        rows = [{"text_id": "q", "value": f"v{n}", "confidence": -n} for n in range(count)]
        save_run(imported(rows)[0], tmp_path / "run.json")
        assert load_run(tmp_path / "run.json").path(7).leaf.selection[0][0].value == "v7"
        return (tmp_path / "run.json").stat().st_size

    assert size(1000) < 11 * size(100)
