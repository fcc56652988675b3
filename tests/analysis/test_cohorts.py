import pytest

from aaf_desktop.analysis.measures import Method
from aaf_desktop.analysis.series import chosen_scores, left_out, ranks, spread_of
from aaf_desktop.report.inputs import evaluate
from tests.judged import forked, judged

RIGHT_FIRST = [("right", 0.9, 0.5), ("wrong", 0.1, 0.5)]
RIGHT_LAST = [("wrong", 0.9, 0.5), ("right", 0.1, 0.5)]


def families(*runs, unjudged=()):
    gold = judged(runs, {run.text: {"right"} for run in runs})
    return evaluate([*runs, *unjudged], gold, Method()).families


def cohort_names(*runs):
    return [[cohort.name for cohort in family.cohorts] for family in families(*runs)]


def test_strategies_are_never_mixed():
    (family,) = families(
        forked("a", RIGHT_FIRST, strategy="full"), forked("a", RIGHT_LAST, strategy="top-x")
    )
    means = {c.name: spread_of(ranks(c, 0, "ADD-AVERAGE").rank).mean for c in family.cohorts}
    assert means == {"full": 0, "top-x": 0.5}


def test_budgets_and_custom_strategies_are_told_apart():
    assert cohort_names(
        forked("a", RIGHT_FIRST, strategy="beam", parameters={"budget": 10}),
        forked("a", RIGHT_FIRST, strategy="beam", parameters={"budget": 9}),
        forked("a", RIGHT_FIRST, strategy="custom", parameters={"layers": {"First": "full"}}),
        forked("a", RIGHT_FIRST, strategy="custom", parameters={"layers": {"First": "top-x"}}),
    ) == [["beam (budget 9)", "beam (budget 10)", "custom", "custom (2)"]]


def test_pipelines_with_other_layers_stay_apart_but_eagle_files_go_together():
    renamed = ("One", "Two")
    ours = forked("b", RIGHT_FIRST, renamed, product_version="1")
    assert cohort_names(forked("a", RIGHT_FIRST), ours) == [["unnamed"], ["unnamed"]]
    (family,) = families(forked("a", RIGHT_FIRST), forked("b", RIGHT_FIRST, renamed))
    assert family.layers[0] == "First / One"


def test_a_tree_that_ended_early_counts_as_nothing_found_below():
    whole, early = forked("a", RIGHT_FIRST), forked("b", [])
    gold = judged([whole], {"a": {"right", "after right"}})
    gold = gold.changed({"b": gold.of("a")})
    (family,) = evaluate([whole, early], gold, Method()).families
    assert spread_of(chosen_scores(family.widest, 1, "f1", "zero"))[:2] == (2, 0.5)
    assert spread_of(chosen_scores(family.widest, 1, "f1", "skip"))[:2] == (1, 1)


def test_several_runs_of_one_text_count_once():
    (family,) = families(forked("a", RIGHT_FIRST), forked("a", RIGHT_LAST), forked("b", RIGHT_LAST))
    found = spread_of(ranks(family.widest, 0, "ADD-AVERAGE").rank)
    assert (found.texts, found.mean) == (2, pytest.approx((0.25 + 0.5) / 2))


def test_texts_without_a_rank_are_counted_by_their_reason():
    (family,) = families(
        forked("ranked", RIGHT_FIRST),
        forked("one path", RIGHT_FIRST[:1]),
        forked("no hit", [("x", 0.9, 0.5), ("y", 0.1, 0.5)]),
        unjudged=[forked("not judged", RIGHT_FIRST)],
    )
    assert left_out(family.widest, 0) == (1, 1, 1)
    assert list(ranks(family.widest, 0, "ADD-MIN").rank) == ["ranked"]
