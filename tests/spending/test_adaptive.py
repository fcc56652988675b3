"""The preset `adaptive`, live."""

import asyncio
import math
from itertools import accumulate

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import aaf_desktop as aaf
from aaf_desktop import AafError, Hypothesis, HypothesisSet, Pipeline, Plan, agent, explore
from aaf_desktop.exploring.extending import what_if, widen
from tests.spending.made_up import Log, explored, result, sampler, search, stage, stages
from tests.toy import content

KINDS = st.sampled_from(["normal", "loose", "coarse"])


def calls(run):
    return run.provenance.timing["calls"]


def listing(name, by_input, requires="text", scale="probability"):
    def answer(given):
        return by_input[getattr(given, "value", given)]

    return agent(answer, name=name, provides=name, requires=[requires], scale=scale)


def two_stages(first, second, rating, scale="probability"):
    agents = listing("one", {"t": first}, scale=scale), listing("two", second, "one", scale)
    return Pipeline(agents, rating=rating)


@settings(max_examples=200, deadline=None, derandomize=True)
@given(st.integers(0, 10**6), st.integers(1, 3), st.sampled_from(["JOINT", "VOTE"]), KINDS)
def test_under_joint_and_vote_it_chooses_what_full_would(seed, layers, rating, kind):
    pipeline = stages(layers, rating, kind, gaps=0.15)
    full, adaptive = (explore(str(seed), pipeline, x) for x in ("full", "adaptive"))
    part = slice(-1, None) if rating == "VOTE" else slice(None)  # a vote chooses an answer
    assert (result(adaptive) or [])[part] == (result(full) or [])[part]
    assert calls(adaptive) <= calls(full)
    greedy = [run.paths[int(run.tree.greedy[0])].result for run in (full, adaptive)]
    assert greedy[0] == greedy[1]


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.integers(0, 10**6), KINDS)
def test_a_search_under_joint_ends_where_full_would(seed, kind):
    full, adaptive = (explore(str(seed), search(kind=kind), x) for x in ("full", "adaptive"))
    assert result(adaptive) == result(full)
    assert calls(adaptive) <= calls(full)


@settings(max_examples=30, deadline=None, derandomize=True)
@given(st.randoms(use_true_random=True), st.booleans())
def test_it_is_exact_for_sets_about_words(draw, ends_with_words):
    def sets():
        rivals = [tuple(Hypothesis(x, draw.choice([0.2, 0.5, 0.9])) for x in "ab") for _ in "xy"]
        return [HypothesisSet(own, word=word) for own, word in zip(rivals, "xy", strict=True)]

    first = sets()
    below = {
        (x, y): sets() if ends_with_words else {"c": draw.random()} for x in "ab" for y in "ab"
    }
    words = agent(lambda text: first, name="one", provides="one", scale="probability")
    last = agent(
        lambda one: below[tuple(one.values)], name="two", provides="two", scale="probability"
    )
    full, adaptive = (explore("x y", [words, last], x) for x in ("full", "adaptive"))
    assert next(aaf.rated_paths(adaptive)).result == next(aaf.rated_paths(full)).result


def test_it_stops_when_no_open_branch_can_win():
    second = {"x": {"a": 0.5}, "y": {"b": 0.95}, "z": {"c": 1.0}}
    run = explore("t", two_stages({"x": 0.55, "y": 0.3, "z": 0.15}, second, "JOINT"), "adaptive")
    assert (result(run), calls(run)) == (["y", "b"], 3)
    assert [(x.note, x.spent and x.spent.order) for x in run.root.children] == [
        ("", 2),
        ("", 3),
        ("pruned", None),
    ]


def test_a_vote_minds_confidences_that_add_up_to_more_than_one():
    second = {"x": {"a": 1.0}, "y": {"b": 1.0}, "z": {"b": 1.0}}
    run = explore("t", two_stages({"x": 0.9, "y": 0.6, "z": 0.5}, second, "VOTE"), "adaptive")
    assert result(run)[-1] == "b"


def test_a_list_that_gives_one_answer_more_than_its_branch_has_ends_the_bound(caplog):
    second = {"x": [("a", 0.9)] * 2, "y": [("b", 0.9)] * 5}
    pipeline = two_stages({"x": 0.7, "y": 0.3}, second, "VOTE")
    assert [result(explore("t", pipeline, x))[-1] for x in ("full", "adaptive")] == ["b", "b"]
    assert "stops by its budget" in caplog.text


@pytest.mark.parametrize("odd", [2.0, math.nan])
def test_a_confidence_that_is_no_probability_ends_the_bound(odd, caplog):
    second = {"x": {"a": -0.1, "c": odd}, "y": {"b": 9.0}}
    run = explore(
        "t", two_stages({"x": -0.1, "y": -5}, second, "JOINT", "log-probability"), "adaptive"
    )
    assert result(run) == ["y", "b"]
    assert "stops by its budget" in caplog.text


@pytest.mark.parametrize(("rating", "scale"), [("JOINT", "score"), ("ADD-MIN", "probability")])
def test_without_a_bound_it_says_so_and_stops_by_the_budget(rating, scale, caplog):
    pipeline = stages(4, rating, scale=scale)
    assert calls(explore("t", pipeline, Plan("adaptive", budget=7))) == 7
    assert "stops by its budget" in caplog.text
    tiny = explore("t", pipeline, Plan("adaptive", budget=1))
    assert (
        tiny.paths[int(tiny.tree.greedy[0])].result
        == explore("t", pipeline, "none").paths[0].result
    )


def drawing(values, rounds):
    """A sample is given only when all of its round are under way, and none of the next."""
    started, ends = Log(), list(accumulate(rounds))

    @agent(samples=len(values))
    async def solve(text, *, sample):
        started.append(sample)
        end = next(end for end in ends if end > sample)
        for _ in range(20_000):
            if len(started) == end:
                return values[sample].strip()
            await asyncio.sleep(0.001)
        raise TimeoutError

    return solve


@pytest.mark.parametrize(
    ("values", "lead", "wanted"),
    [
        ("aaaaaaaaaaaa", None, [4]),
        ("abaaaaaaaaaa", None, [4, 2]),
        ("a aaaaaaaaaa", None, [4, 1]),
        ("abaaaaaaaaaa", 2, [2, 2]),
        ("aaaaa", None, [3]),
    ],
)
def test_it_draws_at_once_as_many_samples_as_could_settle_the_vote(values, lead, wanted):
    run = explore("t", drawing(values, wanted), Plan("adaptive", lead=lead), concurrency=8)
    assert (calls(run), run.path_count) == (sum(wanted), sum(wanted))
    assert "failed_calls" not in run.provenance.timing


@pytest.mark.parametrize(
    "pipeline",
    [stages(3, "VOTE"), search(), Pipeline([stage("one", []), sampler(8, ["one"])])],
    ids=["stages", "search", "samples"],
)
def test_the_runs_are_the_same_at_any_concurrency(pipeline):
    one, many = (explored(pipeline, "adaptive", 6, concurrency=n) for n in (1, 8))
    assert list(map(content, one)) == list(map(content, many))
    assert list(map(calls, one)) == list(map(calls, many))


def test_a_failed_call_costs_only_its_branch():
    run = explore("t", two_stages({"x": 0.9, "y": 0.1}, {"y": {"b": 1}}, "JOINT"), "adaptive")
    assert result(run) == ["y", "b"]
    with pytest.raises(AafError, match='"two" failed'):
        explore("t", two_stages({"x": 0.9}, {}, "JOINT"), "adaptive")


@pytest.mark.parametrize("empty", [0, 1, 2])
def test_where_a_layer_has_nothing_all_go_on_as_under_full(empty):
    names = ["one", "two", "three"]
    agents = [stage(name, names[:n]) for n, name in enumerate(names)]
    name, above = names[empty], ["text", *names[:empty]]
    agents[empty] = agent(
        lambda *_: [], name=name, provides=name, requires=above, scale="probability"
    )
    assert result(explore("t", agents, "adaptive")) == result(explore("t", agents, "full"))


def test_a_plain_last_agent_never_makes_an_uncalled_branch_a_result():
    show = agent(lambda one, two: two.value, name="show", provides="show", plain=True)
    agents = [stage("one", []), stage("two", ["one"]), show]
    full, adaptive = (explore("t", agents, x) for x in ("full", "adaptive"))
    assert result(adaptive) == result(full)
    assert adaptive.choosable.sum() < full.choosable.sum()


def test_its_run_can_be_widened_and_asked_what_if():
    pipeline = stages(2, "JOINT", log=(log := Log()))
    run = next(x for n in range(9) if calls(x := explore(str(n), pipeline, "adaptive")) == 2)
    pruned = run.root.children[-1]
    assert calls(what_if(run.root, pruned.selection, pipeline)) > calls(run)
    log.clear()
    wide = widen(run, pipeline, Plan("full"))
    assert len(log) == len(run.root.children) - 1
    assert wide.choosable.sum() == explore(run.text, pipeline, "full").path_count
    with pytest.raises(AafError, match="cannot widen"):
        widen(run, pipeline, Plan("adaptive"))


def test_a_diagnosis_of_its_trees_calls_best_reachable_a_lower_bound():
    dataset = explored(Pipeline([sampler(20)]), "adaptive")
    found = aaf.diagnose(dataset).data()
    assert "is a lower bound" in found["conclusion"]
    assert (found["best_is_lower_bound"], found["pass_at"]) == (True, None)
    assert found["spending"][-1]["calls"] == sum(map(calls, dataset)) / len(dataset)
    assert found["spending_advice"] is None


AGENTS = """
import aaf_desktop as aaf

@aaf.agent(samples=12)
def solve(text):
    return "7"
"""


@pytest.mark.parametrize(
    ("line", "flags", "paths"),
    [
        ("strategy: adaptive", [], 4),
        ("strategy: {name: adaptive, lead: 3}", [], 3),
        ("strategy: {name: adaptive, lead: 3}", ["--lead", "2"], 2),
        ("strategy: {name: adaptive, lead: 3}", ["--strategy", "full"], 12),
        ("strategy: none", [], 1),
        ("", ["--strategy", "adaptive", "--budget", "2"], 2),
    ],
)
def test_a_pipeline_file_or_the_command_line_sets_it(tmp_path, aaf, line, flags, paths):
    (tmp_path / "own.py").write_text(AGENTS)
    (file := tmp_path / "own.yaml").write_text(f"{line}\nagents: [own:solve]")
    assert aaf("explore", "t", "--pipeline", file, *flags, "--json").json[0]["paths"] == paths


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("strategy: adaptiv\nagents: [own:solve]", 'no preset "adaptiv"'),
        ("strategy: {name: adaptive, lead: 0}\nagents: [own:solve]", "at least one vote"),
        ("strategy: {name: full, lead: 2}\nagents: [own:solve]", 'nly the preset "adaptive"'),
        ("agents: [{agent: 'own:solve', strategy: adaptive}]", "at the top of the file"),
    ],
)
def test_a_mistake_in_the_file_names_its_line(tmp_path, text, cause):
    (tmp_path / "own.py").write_text(AGENTS)
    (file := tmp_path / "own.yaml").write_text(text)
    with pytest.raises(AafError, match=f"line 1.*{cause}"):
        aaf.load_pipeline(file)
