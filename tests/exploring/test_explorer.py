import sys
from collections import Counter

import pytest

from aaf_desktop import rated_paths
from aaf_desktop.basics.errors import AafError
from aaf_desktop.exploring.agent import AgentWrapper, NoHypotheses, agent
from aaf_desktop.exploring.explorer import Explorer, explore
from aaf_desktop.exploring.extending import what_if, widen
from aaf_desktop.exploring.pipeline import Pipeline
from aaf_desktop.exploring.plan import Plan
from aaf_desktop.exploring.selector import Strategy
from aaf_desktop.views.tree.path_lists import is_greedy
from tests.toy import PIPELINE, TEXT, content, places, senses, topics, toy_run


def stub(provides, *requires, result=None, **declared):
    return agent(lambda *_: result, name=provides, provides=provides, requires=requires, **declared)


def counting(agents):
    calls = Counter()

    class Counted(AgentWrapper):
        def __call__(self, *inputs):
            calls[self.name] += 1
            return self.inner(*inputs)

    return Pipeline(map(Counted, agents), name="toy"), calls


def results(run):
    return [run.path(number).result for number in range(run.path_count)]


def test_the_order_follows_from_what_agents_require():
    assert Pipeline([places, senses, topics]).layers == ["Senses", "Topics", "Places"]


@pytest.mark.parametrize(
    ("agents", "message"),
    [
        ([stub("a", "text"), stub("b", "aa")], '"b" requires "aa", which no agent provides'),
        ([senses, stub("senses", "text")], 'Both "Senses" and "senses" provide "senses"'),
        ([stub("a", "b"), stub("b", "a")], "cycle: a → b → a"),
        ([senses, stub("b", "text", mode="spoken")], "needs spoken input"),
        ([len], '"len" is not an agent'),
    ],
)
def test_a_faulty_pipeline_is_refused_before_anything_runs(agents, message):
    with pytest.raises(AafError, match=message):
        explore(TEXT, Pipeline(agents))


@pytest.mark.parametrize(
    ("preset", "paths"), [("none", 1), ("top-x", 9), ("random", 6), ("full", 18), ("beam", 18)]
)
def test_each_preset_makes_the_paths_that_it_estimates(preset, paths):
    assert Explorer(TEXT, PIPELINE, Plan(preset)).estimate() == paths
    assert toy_run(preset=preset).path_count == paths


def test_the_baseline_takes_the_best_sense_and_the_best_three_topics():
    assert results(toy_run(preset="none")) == [
        [["bass (singer)", "table (furniture)"], ["food", "home", "music"], ["kitchen"]]
    ]


def test_exploring_repairs_the_first_guess():
    assert next(rated_paths(toy_run())).result[0] == ["bass (fish)", "table (furniture)"]


def test_a_budget_keeps_whole_paths_the_best_and_the_greedy_one():
    run = explore(TEXT, PIPELINE, Plan(budget=4))
    assert run.path_count == 4
    assert (run.entries.path_entries >= 0).all()
    assert is_greedy(run, run.tree.greedy[0])
    assert next(rated_paths(run)).result == next(rated_paths(toy_run())).result


def test_each_entry_costs_one_call_and_a_repeated_call_none():
    pipeline, calls = counting([senses, topics, places, stub("other", "senses", result=["x"])])
    run = explore(TEXT, pipeline, Plan("full"))
    windows = {run.path(n).entries[2].chosen for n in range(run.path_count)}
    assert len(windows) < len(run.layers[2])
    assert calls == {"Senses": 1, "Topics": 6, "Places": len(windows), "other": 6}
    assert len(run.layers[3]) == 54


def test_plain_agents_mix_with_those_that_branch():
    @agent(plain=True)
    def shout(senses):
        return {"loud": senses.value.upper()}

    @agent
    def echo(shout, topics):
        return [(shout["loud"], 1.0)]

    run = explore(
        "a bass", Pipeline([stub("start", "text", plain=True), senses, shout, topics, echo])
    )
    assert [len(layer) for layer in run.layers] == [1, 1, 3, 3, 9]
    assert run.path(8).result[-1] == ["BASS (GUITAR)"]
    assert run.path(8).entries[2].note == "{'loud': 'BASS (GUITAR)'}"


def test_an_empty_result_is_explained_and_the_pipeline_goes_on():
    first = stub("a", "text", result=NoHypotheses("No nouns."))
    run = explore("go", Pipeline([first, stub("b", "a", result={"x": 1})]), Plan("top-x"))
    assert (run.root.note, results(run)) == ("No nouns.", [[[], ["x"]]])


@pytest.mark.parametrize("budget", [None, 50])
def test_a_path_that_finds_no_branch_ends_in_its_place(budget):
    picky = {"Topics": Strategy("top-x", {"x": 1}, min_confidence=0.85)}
    run = explore(TEXT, PIPELINE, Plan("full", picky, budget))
    assert [len(run.path(n).entries) for n in range(run.path_count)] == [2, 2, 3, 3, 2, 2]


@pytest.mark.parametrize(
    "faulty", [lambda senses: 1 / 0, lambda senses: {"a": "high"}, lambda senses: 3]
)
def test_an_agents_failure_names_the_agent_and_its_input(faulty):
    with pytest.raises(
        AafError, match=r'agent "bad" failed on "a bass" with senses = bass \(singer\)'
    ):
        explore("a bass", Pipeline([senses, agent(faulty, name="bad", provides="bad")]))


def test_too_many_paths_are_refused_at_once_with_the_presets_that_fit():
    pipeline, calls = counting([senses, topics, places])
    with pytest.raises(
        AafError, match=r"about 54 paths.*fit: none \(1\), top-x \(9\), random \(12\)"
    ):
        explore("bass bat table", pipeline, Plan("full", limit=20))
    assert calls["Places"] == 1  # to see whether the last layer branches


@pytest.mark.parametrize(
    ("text", "message"), [(" ", "empty"), ("a" * 20_001, "limit is 20,000")], ids="ab"
)
def test_an_empty_or_endless_text_is_refused(text, message):
    with pytest.raises(AafError, match=message):
        explore(text, PIPELINE)


@pytest.mark.parametrize("preset", ["full", "beam"])
def test_widening_adds_the_missing_branches_and_redoes_nothing(preset):
    narrow = toy_run(preset="top-x")
    pipeline, calls = counting(PIPELINE.agents)
    wide = widen(narrow, pipeline, Plan(preset))
    assert sorted(results(wide)) == sorted(results(toy_run()))
    assert calls == {"Topics": 3, "Places": 7}  # two of the nine new windows repeat
    assert wide.provenance.strategy == f"top-x+{preset}"
    leaves = {wide.path(n).leaf.id: result for n, result in enumerate(results(wide))}
    assert len(leaves) == 18
    assert all(leaves[narrow.path(n).leaf.id] == result for n, result in enumerate(results(narrow)))


@pytest.mark.parametrize("plan", [Plan("none"), Plan(budget=1)])
def test_what_if_explores_on_from_another_choice(plan):
    run = explore(TEXT, PIPELINE, plan)
    pipeline, calls = counting(PIPELINE.agents)
    bass, table = run.root.sets
    other = what_if(run.root, (bass.hypotheses[2:], table.hypotheses[:1]), pipeline)
    assert results(other)[0] == results(run)[0]
    assert results(other)[1][:2] == [
        ["bass (guitar)", "table (furniture)"],
        ["music", "food", "home"],
    ]
    assert (calls["Senses"], calls["Topics"]) == (0, 1)


def test_a_plain_result_is_computed_again_only_where_a_new_branch_needs_it():
    @agent(plain=True)
    def size(text):
        return len(text)

    @agent
    def last(size, senses):
        return {f"{size} {senses.value}": 1}

    pipeline, calls = counting([size, senses, last])
    run = explore("a bass", pipeline, Plan("none"))
    assert content(widen(run, pipeline, Plan("none"))) == content(run)
    assert calls["size"] == 1
    assert results(widen(run, pipeline, Plan("full")))[2][2] == ["6 bass (guitar)"]
    assert calls["size"] == 2


def test_another_pipeline_cannot_extend_a_run():
    with pytest.raises(AafError, match="Choose the pipeline that made the run"):
        widen(toy_run(), Pipeline([stub("a", "text")]), Plan())


@pytest.mark.parametrize(
    ("result", "message"),
    [
        (lambda text: sys.exit("no key"), "SystemExit: no key"),
        (lambda text: [{"value": "a", "score": 0.5}], 'keys value, score, but no "confidence"'),
        (lambda text: {"a": -2.3}, "-2.3 is not a probability"),
    ],
)
def test_a_result_that_would_be_misread_is_refused(result, message):
    with pytest.raises(AafError, match=message):
        explore("a", Pipeline([agent(result, scale="probability")]))


def test_names_serve_for_plans_strategies_and_ratings_and_the_seed_reaches_a_strategy():
    pipeline = Pipeline(PIPELINE.agents, rating="mul-max")
    assert next(rated_paths(explore(TEXT, pipeline, "none"))).function == "MUL-MAX"
    assert explore(TEXT, pipeline, Plan("full", {"Topics": "none"})).path_count == 6
    draws = [Plan("none", {"Senses": Strategy("random", {"count": 2})}, seed=s) for s in (1, 2)]
    assert len({repr(results(explore("bass bat table", pipeline, plan))) for plan in draws}) == 2
