import asyncio
import json
import random
import threading
import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import aaf_desktop as aaf
from aaf_desktop import AafError, Hypothesis, Pipeline, Plan, agent, explore, explore_many
from aaf_desktop.basics.errors import Cancelled
from aaf_desktop.exploring.calls.allowance import Allowance
from aaf_desktop.exploring.calls.call_settings import CallSettings
from aaf_desktop.exploring.calls.ledger import MemoryLedger
from aaf_desktop.exploring.calls.pool import Request, pool_for
from aaf_desktop.exploring.calls.signals import StopBatch, TryAgain, UsedUp
from aaf_desktop.exploring.extending import widen
from aaf_desktop.trees.run import Entry, Spent
from tests.toy import content


class Log(list):
    """Of calls. What it holds is no part of an agent's fingerprint."""

    depends_on = {}  # noqa: RUF012


def entries(run):
    levels = enumerate(run.levels)
    return [Entry(run, depth, index) for depth, level in levels for index in range(len(level))]


def chosen(run):
    return next(aaf.rated_paths(run)).result[-1][0]


def drawing(samples, log, values=("7", "18", "18", "18", "3")):
    @agent(samples=samples)
    async def solve(text, *, sample):
        log.append(sample)
        return Hypothesis(values[sample % len(values)], -0.5, scores={"reward": sample}, tokens=10)

    return solve


def test_a_sampled_agent_is_called_once_per_sample_and_its_samples_vote():
    run = explore("t", drawing(5, log := Log()))
    assert log == [0, 1, 2, 3, 4]
    assert (run.layers[0].scale, run.provenance.rating, chosen(run)) == ("sample", "VOTE", "18")
    assert run.tree.values_of(run.tree.leaves[run.tree.greedy]) == ["7"]
    assert run.tree.scores["reward"].tolist() == [0, 1, 2, 3, 4]
    assert run.tree.scores["confidence"].tolist() == [-0.5] * 5
    assert run.root.spent == Spent(order=1, calls=5, tokens=50)
    assert (run.provenance.timing["calls"], run.provenance.timing["tokens"]) == (5, 50)


@pytest.mark.parametrize("returned", [18, "18", Hypothesis("18"), {"value": "18"}, ["18"]])
def test_a_sample_is_a_value_or_a_hypothesis(returned):
    run = explore("t", agent(lambda text: returned, provides="a", name="a", samples=2))
    assert list(run.tree.values) == ["18", "18"]


def test_a_sample_that_is_several_hypotheses_is_refused():
    with pytest.raises(AafError, match="2 hypotheses, but a sample is one"):
        explore("t", agent(lambda text: ["a", "b"], provides="a", name="a", samples=2))


def test_sixteen_samples_after_eight_pay_for_eight(tmp_path):
    explore("t", drawing(8, log := Log()), cache=tmp_path)
    run = explore("t", drawing(16, log), cache=tmp_path, concurrency=4)
    assert sorted(log) == list(range(16))
    assert run.path_count == 16


def test_no_sample_is_drawn_that_the_strategy_passes_over_and_widening_draws_the_rest():
    pipeline = Pipeline([drawing(5, log := Log())])
    narrow = explore("t", pipeline, "none")
    assert log == [0]
    wide = widen(narrow, pipeline, Plan("full"))
    assert log == [0, 1, 2, 3, 4]
    assert list(wide.tree.values) == ["7", "18", "18", "18", "3"]
    assert wide.provenance.timing["tokens"] == 50


def test_a_budget_drops_no_sample_that_was_paid_for():
    first = agent(lambda text: {"a": 0.6, "b": 0.4}, provides="a", name="a", scale="probability")
    assert explore("t", [first, drawing(60, Log())]).path_count == 120


def test_draws_are_never_shared_between_branches_even_equal_ones(tmp_path):
    @agent(samples=2)
    def rewrite(text):
        return "the same"

    @agent(samples=3)
    def answer(text, seed):
        return seed

    first, again = (explore("t", [rewrite, answer], cache=tmp_path) for _ in range(2))
    assert len(set(first.tree.values_of(first.tree.leaves))) == 6
    assert content(first) == content(again)


def test_equal_calls_are_made_once_across_texts_and_paid_for_once_in_each(tmp_path):
    log = Log()

    @agent
    def passage(text):
        return {"x": 0.5, "X": 0.3, "y": 0.2}

    @agent
    async def answer(passage):
        log.append(passage.value.lower())
        await asyncio.sleep(0.01)
        return Hypothesis("a", tokens=7)

    answer.call_key = lambda passage: passage.value.lower()
    data = explore_many(["one", "two"], [passage, answer], concurrency=8, cache=tmp_path)
    assert sorted(log) == ["x", "y"]
    for run in data:
        assert [child.spent[1:] for child in run.root.children] == [(1, 7), (0, 0), (1, 7)]
        assert run.provenance.timing["tokens"] == 14
        assert run.tree.scores["tokens"][run.tree.leaves].tolist() == [7, 0, 7]


def test_the_pipelines_rule_finds_the_answers_that_vote_and_are_judged(tmp_path):
    solve = drawing(3, Log(), ["It is 7.", "So $18.00", "2 + 16 = 18"])
    explore_many({"q": "t"}, Pipeline([solve], answer="last-number"), output=tmp_path / "x.aafset")
    diagnosis = aaf.diagnose(tmp_path / "x.aafset", references={"q": "18"})
    assert (diagnosis.greedy, diagnosis.chosen) == (0, 1)
    by_function = explore("t", Pipeline([solve], answer=lambda value: value[-1]))
    assert by_function.tree.answers_of(by_function.tree.leaves) == [".", "0", "8"]


@agent(repeat=3, scale="probability")
def step(text, steps):
    """Adds 1 or 2, until the sum is 4."""
    total = sum(map(int, steps))
    return [Hypothesis(str(n), p, final=total + n >= 4) for n, p in ((1, 0.6), (2, 0.4))]


def test_a_repeated_agent_gives_the_tree_that_an_import_gives():
    run, rows = explore("t", step, "full", text_id="t"), []

    def add(steps):
        for h in step("t", steps):
            own = [*steps, h.value]
            ids = {"id": "".join(own), "parent": "".join(steps)}
            rows.append(
                {
                    "text_id": "t",
                    "value": h.value,
                    "probability": h.confidence,
                    "final": h.final or None,
                }
                | ids
            )
            if not h.final and len(own) < 3:
                add(own)
            elif not h.final:
                rows[-1]["final"] = False

    add([])
    imported = aaf.import_hypotheses(rows)

    def paths(run):
        rated = aaf.rated_paths(run, "JOINT")
        return [(path.result, path.rating and round(path.rating, 9)) for path in rated]

    assert paths(run) == paths(imported[0])
    assert aaf.open_dataset(run).is_search and aaf.open_dataset(run).layers == imported.layers
    assert (run.path_count, run.choosable.sum()) == (7, 6)  # 1, 1, 1 reaches the limit
    assert next(aaf.rated_paths(run)).result == [["2"], ["2"], []]


@pytest.mark.parametrize("preset", ["none", "beam", "top-x", "random", "full"])
def test_a_search_works_under_any_preset_and_after_another_agent(preset, tmp_path):
    first = agent(lambda text: {"a": 0.6, "b": 0.4}, provides="a", name="a", scale="probability")
    run = explore("t", [step, first], Plan(preset, budget=4 if preset == "beam" else None))
    assert [layer.name for layer in run.layers][:2] == ["a", "depth 1"]
    for path, is_choosable in zip(run.paths, run.choosable, strict=True):
        assert (sum(int(x[0]) for x in path.result[1:] if x) >= 4) == is_choosable
    for name in ("run.json", "run.aaf"):
        aaf.save_run(run, tmp_path / name)
        assert content(aaf.load_run(tmp_path / name)) == content(run)


def test_a_widened_search_is_the_full_one():
    narrow = explore("t", step, Plan(budget=2))
    wide, full = widen(narrow, Pipeline([step]), Plan("full")), explore("t", step, "full")
    assert sorted(path.result for path in wide.paths) == sorted(path.result for path in full.paths)
    assert wide.choosable.sum() == 6


def test_a_repeated_agent_must_be_the_last():
    after = agent(lambda step: ["a"], provides="after", name="after")
    with pytest.raises(AafError, match="must be the last"):
        Pipeline([step, after])


@settings(max_examples=12, deadline=None, derandomize=True)
@given(st.integers(0, 99), st.sampled_from(["beam", "full", "top-x"]), st.booleans())
def test_the_runs_are_the_same_for_any_concurrency(seed, preset, is_sampled):
    def offer(*given):
        dice = random.Random(repr((seed, given)))
        time.sleep(random.random() / 500)
        if given[1:] and dice.random() < 0.15:
            raise ValueError("no")
        return [Hypothesis(dice.choice("ab"), dice.random(), tokens=3) for _ in range(3)]

    def last(text, b, *, sample=0):
        return offer(text, b.value, sample)[: 1 if is_sampled else 3]

    agents = [
        agent(lambda text: offer(text), provides="a", name="a"),
        agent(lambda text, a: offer(text, a.value), provides="b", name="b"),
        agent(last, samples=3 if is_sampled else None),
    ]

    def runs(concurrency):
        data = explore_many(list("uvw"), agents, Plan(preset, budget=5), concurrency=concurrency)
        spent = [[entry.spent for entry in entries(run)] for run in data]
        return spent, [(content(run), run.provenance.timing.get("tokens")) for run in data]

    assert runs(1) == runs(3) == runs(16)


@pytest.mark.parametrize("is_async", [False, True])
@pytest.mark.parametrize(("texts", "samples"), [(1, 12), (12, 1), (6, 2)])
def test_as_many_calls_overlap_as_are_allowed_within_and_across_texts(texts, samples, is_async):
    together, active = threading.Barrier(4, timeout=20), Log()
    peaks = Log()

    def plain(text):
        active.append(text)
        peaks.append(len(active))
        together.wait()
        active.pop()
        return "a"

    async def awaiting(text):
        return await asyncio.to_thread(plain, text)

    solve = agent(awaiting if is_async else plain, samples=samples)
    data = explore_many([f"t{n}" for n in range(texts)], solve, concurrency=4)
    assert not any(run.provenance.timing.get("failed_calls") for run in data)
    assert (len(peaks), max(peaks)) == (12, 4)


def test_a_plain_agent_stays_in_its_thread_without_concurrency(tmp_path):
    threads = Log()
    solve = agent(lambda text: threads.append(threading.get_ident()), name="a", samples=2)
    explore_many(["a", "b"], solve, cache=tmp_path)
    assert set(threads) == {threading.get_ident()}


def test_exploring_works_inside_a_running_event_loop():
    async def notebook():
        solve = drawing(5, Log())
        return explore("t", solve), explore_many({"a": "t", 2: "u"}, solve, concurrency=3)

    run, data = asyncio.run(notebook())
    assert (chosen(run), data.ids) == ("18", ["a", "2"])


def test_a_list_keeps_its_order_and_its_repeats():
    data = explore_many(["b", "a", "b", "b"], drawing(1, Log()), concurrency=4)
    assert (data.words, len(set(data.ids))) == (["b", "a", "b", "b"], 4)
    for texts in ([], ["a", " "], [1]):
        with pytest.raises(AafError):
            explore_many(texts, drawing(1, Log()))


@pytest.mark.parametrize("concurrency", [1, 8])
@pytest.mark.parametrize("limit", [{"max_calls": 23}, {"max_tokens": 235}])
def test_a_limit_holds_and_a_repeated_batch_pays_only_for_the_rest(concurrency, limit, tmp_path):
    texts, solve = [f"t{n}" for n in range(10)], drawing(4, log := Log())
    how = {"concurrency": concurrency, "cache": tmp_path / "cache", "output": tmp_path / "x.aafset"}
    some = explore_many(texts, solve, **how, **limit)
    assert (len(log), len(some)) == (23, 5)
    assert len(aaf.open_dataset(tmp_path / "x.aafset")) == 5
    assert (explore_many(texts, solve, **how).words, len(log)) == (texts, 40)
    assert aaf.open_dataset(tmp_path / "x.aafset").words == texts


def test_a_call_sets_aside_the_most_that_it_may_spend():
    solve = drawing(50, log := Log())
    solve.most_tokens = lambda text: 100
    with pytest.raises(AafError, match="limit of 135 tokens is used up"):
        explore("t", solve, concurrency=8, max_tokens=135)
    assert len(log) == 4  # 40 are spent, and 100 more might be


def flaky(log, broken):
    @agent(scale="probability")
    def speech(text):
        return {"a": 0.6, "b": 0.4}

    @agent(scale="probability")
    def intent(text, speech):
        log.append(speech.value)
        if speech.value in broken:
            raise OSError("secret-key")
        return {speech.value.upper(): 0.1}

    return [speech, intent]


def test_a_failed_branch_is_marked_and_never_chosen_and_tried_again(tmp_path, caplog):
    pipeline = flaky(log := Log(), broken := Log("a"))
    how = {"cache": tmp_path / "cache", "output": tmp_path / "runs"}
    (run,) = explore_many(["t"], pipeline, **how)
    assert (chosen(run), run.choosable.tolist()) == ("B", [False, True])
    assert run.root.children[0].note == "The call failed (OSError)."
    assert "1 call failed" in caplog.text and "secret-key" in caplog.text
    assert not any(b"secret" in file.read_bytes() for file in tmp_path.rglob("*.json"))
    broken.clear()
    for _ in range(2):
        (run,) = explore_many(["t"], pipeline, **how)
        assert (chosen(run), log) == ("A", ["a", "b", "a"])


def test_a_text_fails_when_all_its_branches_have_and_no_later_agent_is_called():
    later = agent(lambda intent: pytest.fail("called"), provides="later", name="later")
    for plan in ("beam", "full"):
        with pytest.raises(AafError, match='"intent" failed on "t" with speech = a: OSError'):
            explore("t", [*flaky(Log(), "ab"), later], plan)


def test_a_failed_sample_has_no_vote_and_nothing_follows_it():
    @agent(samples=4)
    def solve(text, sample):
        return "x" if sample == 3 else 1 / 0

    run = explore("t", solve)
    assert (chosen(run), run.choosable.tolist()) == ("x", [False, False, False, True])
    assert run.provenance.timing["failed_calls"] == 3
    check = agent(lambda solve: [solve.value + "!"], provides="check", name="check")
    assert [path.result[1] for path in explore("t", [solve, check]).paths] == [[], [], [], ["x!"]]


def test_a_broken_agent_is_given_up_early():
    wide = agent(lambda text: list(map(str, range(5000))), provides="wide", name="wide")
    log = Log()
    broken = agent(lambda wide: log.append(1) or 1 / 0, provides="b", name="b")
    with pytest.raises(AafError, match="ZeroDivisionError"):
        explore("t", [wide, broken], "full")
    assert len(log) < 70


def test_an_agent_with_its_own_retries_repeats_only_what_may_pass_and_waits_as_asked():
    times = Log()

    @agent
    async def solve(text):
        times.append(time.monotonic())
        if len(times) == 1:
            raise TryAgain("busy", 0.6)
        raise ValueError("a bad request")

    solve.retries = 5
    with pytest.raises(AafError, match="a bad request"):
        explore("t", solve)
    assert len(times) == 2 and times[1] - times[0] >= 0.6


@pytest.mark.parametrize("concurrency", [1, 4])
def test_a_refusal_stops_the_batch_and_keeps_what_was_finished(concurrency, tmp_path):
    log = Log()

    @agent
    async def solve(text):
        log.append(text)
        if len(log) > 6:
            raise StopBatch("the key was refused")
        return ["a"]

    texts = [f"t{n}" for n in range(99)]
    with pytest.raises(AafError, match=r"^The key was refused"):
        explore_many(texts, solve, concurrency=concurrency, output=tmp_path)
    assert len(log) <= 6 + concurrency
    assert len(aaf.open_dataset(tmp_path)) == 6


@pytest.mark.parametrize("concurrency", [1, 4])
def test_cancelling_ends_hanging_calls_and_repeats_only_those(concurrency, tmp_path):
    log, hangs = Log(), Log([True])

    @agent(samples=5)
    async def solve(text):
        log.append(text)
        if len(log) > 7 and hangs:
            await asyncio.sleep(600)
        return "a"

    def cancel(message, done=0, total=0):
        if len(log) == 7 + concurrency:
            raise Cancelled

    how = {"concurrency": concurrency, "cache": tmp_path}
    with pytest.raises(Cancelled):
        explore_many(list("abcd"), solve, **how, progress=cancel)
    hangs.clear()
    explore_many(list("abcd"), solve, **how)
    assert len(log) == 20 + concurrency


def test_progress_shows_calls_tokens_and_time_left(monkeypatch):
    monkeypatch.setattr("aaf_desktop.exploring.batches.batch_progress._FIRST_GUESS", 0)
    monkeypatch.setattr("aaf_desktop.exploring.batches.batch_progress._LEDGER_EVERY", 0)
    said = []
    explore_many(["a", "b"], drawing(5, Log()), progress=lambda message, *_: said.append(message))
    assert "Exploring: 1 of 2 texts done, 5 calls, 50 tokens, about 5 s left" in said


def test_a_cached_answer_counts_for_the_seconds_that_its_call_took(tmp_path):
    solve = drawing(1, Log())
    explore("t", solve, cache=tmp_path)
    (answer,) = (x for x in tmp_path.rglob("*.json") if x.name != "fingerprint.json")
    answer.write_text(json.dumps(json.loads(answer.read_text()) | {"seconds": 1000}))
    assert 999 < explore("t", solve, cache=tmp_path).provenance.timing["seconds"] < 1060


@pytest.mark.parametrize("is_under_way", [True, False])
def test_a_call_that_cancelling_ends_is_cancelled_and_is_no_failed_branch(is_under_way):
    """Its text would be saved without that branch."""

    async def hang():
        if is_under_way:
            pool.close()
        await asyncio.sleep(600)

    @agent(samples=1)
    def solve(text):
        if not is_under_way:
            pool.close()
        return hang()

    pool = pool_for(Pipeline([solve]), CallSettings(concurrency=2))
    call = pool.submit(Request(solve, ["t"], {}, list), here=False)
    try:
        assert isinstance(call.exception(10), Cancelled)
    finally:
        pool.close()


def test_a_call_that_reports_no_tokens_counts_for_its_bound():
    log = Log()
    solve = agent(lambda text: log.append(text) or "a", name="solve", samples=50)
    solve.most_tokens = lambda text: 100
    with pytest.raises(AafError, match="limit of 350 tokens is used up"):
        explore("t", solve, max_tokens=350)
    assert len(log) == 3


def two_workers(max_tokens):
    ledger = MemoryLedger()
    return [Allowance(CallSettings(max_tokens=max_tokens), ledger) for _ in range(2)]


def test_a_worker_waits_for_the_tokens_that_another_has_only_set_aside():
    one, other = two_workers(150)
    threading.Timer(0.2, one.end, ["a", one.begin("a", 100), 10]).start()
    assert other.begin("a", 100) == 100


def test_no_worker_waits_for_ever_for_one_that_has_died(monkeypatch):
    monkeypatch.setattr("aaf_desktop.exploring.calls.allowance._PATIENCE", 0.2)
    dead, other = two_workers(150)
    dead.begin("a", 100)
    with pytest.raises(UsedUp):
        other.begin("a", 100)
