import itertools
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from aaf_desktop.basics.errors import AafError
from aaf_desktop.exploring.builtin_strategies import STRATEGIES
from aaf_desktop.exploring.plan import PRESETS, preset_selector
from aaf_desktop.exploring.selector import Strategy
from aaf_desktop.trees.hypothesis import Hypothesis, HypothesisSet


def make_set(word, *confidences, only_one=True):
    rivals = tuple(Hypothesis(f"{word}{n}".lower(), c) for n, c in enumerate(confidences))
    return HypothesisSet(rivals, word, word, only_one=only_one)


def values(strategy, sets):
    return [" ".join(h.value for p in picks for h in p) for picks in strategy.select(sets)]


def from_provider(provider, **decorators):
    match provider:
        case {"type": "SameWordSameDecision", "inner": inner}:
            return from_provider(inner, same_word=True)
        case {"type": "FilterByConfidence", "inner": inner, "min": least}:
            return from_provider(inner, min_confidence=least)
        case {"type": "TopXSlidingWindow", "window": size, "generations": steps}:
            return Strategy("sliding-window", {"size": size, "steps": steps})
        case {"type": "RandomHypothesis", "max": count, "ratio": ratio, "useFirst": keep}:
            limits = {"count": count if count > 0 else None, "ratio": ratio if ratio > 0 else None}
            return Strategy("random", {**limits, "keep_best": keep}, **decorators)
    name = {
        "FullExploration": "full",
        "NoExploration": "none",
        "TopXConfidence": "top-x",
        "TopXCombinations": "top-x-combinations",
    }[provider["type"]]
    return Strategy(name, {"x": provider["x"]} if "x" in provider else {}, **decorators)


def is_listed_fault(sets, strategy):
    words = [s.word for s in sets]
    bests = {max(s.hypotheses, key=lambda h: h.confidence) for s in sets if s.hypotheses}
    return (
        any(not s.hypotheses for s in sets)
        or (strategy.name == "sliding-window" and len(sets) > 1)
        or (strategy.same_word and (words.count(None) > 1 or len(bests) < len(sets)))
    )


def test_selections_equal_the_originals_except_for_its_faults(reference):
    compared = 0
    for case in json.loads((reference / "eagle" / "selections.expected.json").read_text()):
        sets = [
            HypothesisSet(
                tuple(Hypothesis(*h) for h in s["hypotheses"]),
                s["name"],
                s["word"],
                None,
                s["only_one"],
            )
            for s in case["sets"]
        ]
        for result in case["results"]:
            strategy = from_provider(result["provider"])
            if is_listed_fault(sets, strategy):
                continue
            compared += 1
            if "error" in result:
                with pytest.raises(AafError, match="Several hypotheses"):
                    list(strategy.select(sets))
                continue
            ours = [
                sorted(
                    (s.name, [[h.value, h.confidence] for h in p])
                    for s, p in zip(sets, picks, strict=True)
                    if p
                )
                for picks in strategy.select(sets)
            ]
            assert len(ours) == strategy.count(sets) == result["count"]
            if "selections" in result:
                theirs = [
                    sorted((s["set"], s["selected"]) for s in p) for p in result["selections"]
                ]
                order = sorted if strategy.same_word else list
                assert order(ours) == order(theirs), (case["name"], result["provider"])
    assert compared > 110


some_sets = st.lists(
    st.lists(st.floats(-9, 9) | st.just(float("nan")), max_size=4), max_size=3
).map(lambda rows: [make_set(f"w{n}_", *row) for n, row in enumerate(rows)])


@pytest.mark.parametrize(
    "strategy",
    [*map(Strategy, STRATEGIES), *(preset_selector(x) for x in PRESETS if x != "adaptive")],
)
@given(sets=some_sets)
def test_every_strategy_selects_distinct_branches_from_every_set_that_has_any(strategy, sets):
    selections = list(strategy.select(sets))
    assert len(set(values(strategy, sets))) == len(selections)
    assert max(strategy.count(sets), 1) == max(len(selections), 1)
    for selection in selections:
        for offered, picks in zip(sets, selection, strict=True):
            assert bool(picks) == bool(offered.hypotheses)
            assert all(pick in offered.hypotheses for pick in picks)


def test_two_words_with_the_same_best_hypothesis_stay_apart():
    shared = Hypothesis("vessel", 0.9)
    sets = [HypothesisSet((shared, Hypothesis(w, 0.1)), w, w) for w in ("cup", "mug")]
    assert values(Strategy("top-x", same_word=True), sets) == ["vessel vessel", "cup mug"]


def test_sets_without_a_word_are_not_merged():
    sets = [make_set(name, 2, 1)._replace(word=None) for name in "ab"]
    assert len(values(Strategy("full", same_word=True), sets)) == 4


def test_a_window_selects_from_every_set():
    sets = [make_set("a", 3, 2, 1, only_one=False), make_set("b", 2, 1, only_one=False)]
    window = Strategy("sliding-window", {"size": 2, "steps": 2})
    assert values(window, sets) == ["a0 a1 b0 b1", "a1 a2 b1"]


def test_in_the_top_x_preset_a_word_that_runs_out_keeps_its_best():
    sets = [make_set("a", 3, 2, 1), make_set("b", 1)]
    assert values(preset_selector("top-x"), sets) == ["a0 b0", "a1 b0", "a2 b0"]


def test_random_draws_only_what_it_keeps_and_follows_its_seed():
    sets = [make_set(f"w{n}_", 5, 4, 3, 2, 1) for n in range(40)]
    draws = [
        values(Strategy("random", {"count": 9, "seed": s, "keep_best": True}), sets)
        for s in (1, 1, 2)
    ]
    assert draws[0] == draws[1] != draws[2]
    assert len(set(draws[0])) == 9
    assert draws[0][0] == values(Strategy("none"), sets)[0]


@given(rows=st.lists(st.lists(st.integers(-9, 9), min_size=1, max_size=4), max_size=3))
def test_best_first_gives_every_combination_by_falling_sum(rows):
    sets = [make_set(f"w{n}_", *row) for n, row in enumerate(rows)]
    sums = [sum(p[0].confidence for p in picks) for picks in Strategy("best-first").select(sets)]
    assert sums == sorted(map(sum, itertools.product(*rows)), reverse=True)


@pytest.mark.parametrize(
    ("name", "parameters", "message"),
    [
        ("topx", {}, 'Did you mean "top-x"'),
        ("sliding-window", {"sise": 2}, 'Did you mean "size"'),
        ("top-x", {"x": 0}, "above 0"),
        ("random", {"ratio": 20}, "at most 1"),
    ],
)
def test_a_wrong_setting_is_refused_at_once(name, parameters, message):
    with pytest.raises(AafError, match=message):
        Strategy(name, parameters)


def test_different_questions_about_one_word_stay_apart():
    sets = [make_set(name, 2, 1)._replace(word="bass") for name in ("sense", "tense")]
    assert values(Strategy("top-x", same_word=True), sets) == ["sense0 tense0", "sense1 tense1"]
