import pytest

from aaf_desktop.measuring.evaluation.series import chosen_scores, left_out, ranks
from tests.judged import evaluated, forked, judged

RIGHT_FIRST = [("right", 0.9, 0.5), ("wrong", 0.1, 0.5)]
RIGHT_LAST = [("wrong", 0.9, 0.5), ("right", 0.1, 0.5)]


def pipelines(*runs, unjudged=()):
    gold = judged(runs, {run.text: {"right"} for run in runs})
    return evaluated([*runs, *unjudged], gold).pipelines


def strategy_names(*runs):
    return [[own.name for own in pipeline.strategies] for pipeline in pipelines(*runs)]


def test_strategies_are_never_mixed():
    (pipeline,) = pipelines(
        forked("a", RIGHT_FIRST, strategy="full"), forked("a", RIGHT_LAST, strategy="top-x")
    )
    means = {c.name: ranks(c, 0, "ADD-AVERAGE").summary().mean for c in pipeline.strategies}
    assert means == {"full": 0, "top-x": 0.5}


def test_budgets_and_custom_strategies_are_told_apart():
    assert strategy_names(
        forked("a", RIGHT_FIRST, strategy="beam", parameters={"budget": 10}),
        forked("a", RIGHT_FIRST, strategy="beam", parameters={"budget": 9}),
        forked("a", RIGHT_FIRST, strategy="custom", parameters={"layers": {"First": "full"}}),
        forked("a", RIGHT_FIRST, strategy="custom", parameters={"layers": {"First": "top-x"}}),
    ) == [["beam (budget 9)", "beam (budget 10)", "custom", "custom (2)"]]


def test_pipelines_with_other_layers_stay_apart_but_eagle_files_go_together():
    renamed = ("One", "Two")
    ours = forked("b", RIGHT_FIRST, renamed, product_version="1")
    assert strategy_names(forked("a", RIGHT_FIRST), ours) == [["unnamed"], ["unnamed"]]
    (pipeline,) = pipelines(forked("a", RIGHT_FIRST), forked("b", RIGHT_FIRST, renamed))
    assert pipeline.layer_names[0] == "First / One"


def test_a_tree_that_ended_early_counts_as_nothing_found_below():
    whole, early = forked("a", RIGHT_FIRST), forked("b", [])
    gold = judged([whole], {"a": {"right", "after right"}})
    gold = gold.changed({"b": gold.of("a")})
    for undefined, expected in (("zero", (2, 0.5)), ("skip", (1, 1))):
        (pipeline,) = evaluated([whole, early], gold, undefined=undefined).pipelines
        assert chosen_scores(pipeline.widest, 1).summary()[:2] == expected


def test_several_runs_of_one_text_count_once():
    (pipeline,) = pipelines(
        forked("a", RIGHT_FIRST), forked("a", RIGHT_LAST), forked("b", RIGHT_LAST)
    )
    found = ranks(pipeline.widest, 0, "ADD-AVERAGE").summary()
    assert (found.texts, found.mean) == (2, pytest.approx((0.25 + 0.5) / 2))


def test_texts_without_a_rank_are_counted_by_their_reason():
    (pipeline,) = pipelines(
        forked("ranked", RIGHT_FIRST),
        forked("one path", RIGHT_FIRST[:1]),
        forked("no hit", [("x", 0.9, 0.5), ("y", 0.1, 0.5)]),
        unjudged=[forked("not judged", RIGHT_FIRST)],
    )
    assert left_out(pipeline.widest, 0) == (1, 1, 1)
    assert ranks(pipeline.widest, 0, "ADD-MIN").positions.tolist() == [0]
