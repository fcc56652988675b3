from itertools import pairwise

import pytest

from aaf_desktop.ratings.layer_ratings import Aggregate
from aaf_desktop.views.tree.branch_order import RatedTree
from aaf_desktop.views.tree.folding import Folding, Spacing, filling_paths, next_screenful
from aaf_desktop.views.tree.rated_run import rate_run
from tests.toy import toy_run

SPACING = Spacing(lambda branch: 10 * len(branch.taken), gap=4, fold=6)


@pytest.fixture
def tree():
    return RatedTree(rate_run(toy_run("bass bat table"), Aggregate()))


def test_a_paths_branches_take_its_result_in_every_layer(tree):
    for path in range(tree.run.path_count):
        taken = [[o.hypothesis.value for o in branch.taken] for branch in tree.branches(path)]
        assert taken == tree.run.path(path).result


def test_each_hypothesis_leads_to_the_best_path_that_takes_it(tree):
    rows = tree.offers_with_branches(tree.run.root)
    assert len(rows) == 8
    for row in rows:
        value = row.offer.hypothesis.value
        best = next(n for n in tree.rated.order if value in tree.run.path(n).result[0])
        assert tree.best_path(row.branch) == best


def test_a_folded_tree_accounts_for_every_branch_in_order_and_without_overlap(tree):
    placed = list(Folding(tree, SPACING, [53, 0, 1, 20, 22]).place().walk())
    for each in placed:
        assert len(each.children) + each.folded == each.branch.child_count
        ratings = [tree.rating(child.branch) for child in each.children]
        assert ratings == sorted(ratings, reverse=True)
    for depth in range(3):
        column = [each for each in placed[1:] if each.branch.source.depth == depth]
        for upper, lower in pairwise(column):
            reach = (SPACING.box(upper.branch) + SPACING.box(lower.branch)) / 2
            assert lower.middle - upper.middle >= reach + SPACING.gap


def test_the_best_paths_fill_the_room_and_one_more_would_not_fit(tree):
    worst = int(tree.rated.order[-1])
    paths = filling_paths(tree, SPACING, [worst], 300)
    assert paths == [worst, *tree.rated.order[: len(paths) - 1]]
    assert Folding(tree, SPACING, paths).height <= 300
    assert Folding(tree, SPACING, [*paths, tree.rated.order[len(paths) - 1]]).height > 300


def test_unfolding_screenful_by_screenful_reaches_every_branch(tree):
    paths, steps = [tree.rated.best], 0
    while (root := Folding(tree, SPACING, paths).place()).folded:
        paths += next_screenful(tree, SPACING, root, 250)
        steps += 1
    assert (len(root.children), steps) == (18, 3)
