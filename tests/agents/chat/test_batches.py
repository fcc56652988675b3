"""Chat steps in whole batches, against a stand-in."""

import subprocess
import sys
import time

import pytest
import yaml

from aaf_desktop import Plan, explore, load_pipeline, load_run
from aaf_desktop.agents.chat.forecast import forecast
from aaf_desktop.exploring.plan import PRESETS
from tests.chat_server import CUT, HANG, example_at, refusal

KEY = "tk-0123456789abcdefghij"


@pytest.fixture
def pipeline(chat_server, tmp_path):
    def write(*steps, **beside):
        usual = {"model": "toy", "address": chat_server.address, "prompt": "{text}"}
        agents = [
            {"name": f"step{n}", "chat": usual | step} | beside for n, step in enumerate(steps)
        ]
        (tmp_path / "p.yaml").write_text(yaml.safe_dump({"agents": agents}))
        return tmp_path / "p.yaml"

    (tmp_path / "texts.csv").write_text("id,text\na,one\nb,two\nc,three\n")
    return write


@pytest.fixture
def arguments(tmp_path):
    places = {"--input": "texts.csv", "--pipeline": "p.yaml", "-o": "runs"}
    return ["explore", *(x for flag, name in places.items() for x in (flag, tmp_path / name))]


@pytest.fixture
def batch(aaf, arguments):
    return lambda *options: aaf(*arguments, *options)


def replies(tmp_path, text_id):
    run = load_run(next((tmp_path / "runs").glob(f"{text_id}.*")))
    return [hypothesis.value for hypothesis in run.root.sets[0].hypotheses]


def test_more_samples_pay_only_for_the_new_ones(pipeline, batch, chat_server, tmp_path):
    chat_server.answer = lambda request: str(request.body["seed"])
    pipeline({"samples": 2})
    assert batch("--concurrency", 4).code == 0
    first = replies(tmp_path, "a")
    pipeline({"samples": 5})
    assert batch().code == 0
    assert replies(tmp_path, "a")[:2] == first
    assert len({request.body["seed"] for request in chat_server.chats}) == 15
    assert len(chat_server.chats) == 15


def test_a_prompt_is_sent_once_unless_it_is_sampled(pipeline, batch, chat_server):
    chat_server.answer = lambda request: "same"
    pipeline({"samples": 2}, {"prompt": "once {step0}"}, {"prompt": "draw {step1}", "samples": 2})
    assert batch("--concurrency", 8).code == 0
    prompts = [request.prompt for request in chat_server.chats]
    assert (prompts.count("once same"), prompts.count("draw same")) == (1, 12)


def test_another_model_at_the_same_address_is_asked_anew(pipeline, batch, chat_server, tmp_path):
    chat_server.answer = lambda request: chat_server.model
    loaded = load_pipeline(pipeline({}))
    for model, calls in (("toy", 3), ("larger", 6), ("toy", 6)):
        chat_server.model = model
        assert batch().code == 0
        assert replies(tmp_path, "a") == [model]
        assert explore("one", loaded).path(0).result == [[model]]
        assert len(chat_server.chats) == calls


def test_what_may_pass_is_retried_after_the_servers_wait(pipeline, batch, chat_server, tmp_path):
    pipeline({}, timeout=2)
    chat_server.script = [refusal(429, Retry_After=2), "one", CUT, "two", HANG]
    assert batch().code == 0
    assert [replies(tmp_path, name) for name in "abc"] == [["one"], ["two"], ["THREE"]]
    assert len(chat_server.chats) == 6
    assert chat_server.chats[1].time - chat_server.chats[0].time >= 2


def test_a_refused_branch_is_not_retried_but_asked_in_the_next_batch(pipeline, batch, chat_server):
    pipeline({"samples": 2}, {"prompt": "{step0}"})
    chat_server.script = ["long", "short", refusal(400, "too long")]
    batch()
    assert [request.prompt for request in chat_server.chats].count("long") == 1
    paid = len(chat_server.chats)
    assert batch().code == 0
    assert [request.prompt for request in chat_server.chats[paid:]] == ["long"]


@pytest.mark.parametrize("workers", [1, 2])
def test_a_refused_key_stops_the_batch_and_is_written_nowhere(
    pipeline, batch, chat_server, tmp_path, home, monkeypatch, workers
):
    monkeypatch.setenv("TOY_KEY", KEY)
    pipeline({"samples": 2, "key_variable": "TOY_KEY"})
    chat_server.script = [f"I saw {KEY}", refusal(400, f"Bad header {KEY}"), "fine", "fine"]
    chat_server.answer = lambda request: refusal(401, f"Wrong key: {KEY}")
    done = batch("--workers", workers)
    assert done.code == 2
    assert "refused the key in TOY_KEY" in done.err
    assert len(chat_server.chats) <= 4 + workers
    assert KEY not in done.out + done.err
    files = [file for folder in (tmp_path, home) for file in folder.rglob("*") if file.is_file()]
    assert any(b"I saw [key]" in file.read_bytes() for file in files)
    assert not [file for file in files if KEY.encode() in file.read_bytes()]


def test_a_server_that_goes_away_stops_the_batch(pipeline, batch, chat_server, monkeypatch):
    monkeypatch.setattr("aaf_desktop.agents.chat.step._LONGEST_ABSENCE", 0.5)
    pipeline({})
    chat_server.script = ["one"]
    chat_server.answer = lambda request: chat_server.stop()
    done = batch()
    assert done.code == 2
    assert done.err.count("cannot be reached") == 1
    assert "Start the server" in done.err


def test_a_limit_on_tokens_holds_with_concurrency(pipeline, batch, chat_server):
    chat_server.answer = lambda request: "word " * 500
    pipeline({"samples": 4, "max_tokens": 300})
    assert batch("--concurrency", 8, "--max-tokens", 1500).code == 2
    assert len(chat_server.chats) == 4  # of 301 tokens; a fifth might take 431


@pytest.mark.parametrize(("reply", "sent"), [(CUT, 2), (refusal(429), 4)])
def test_a_lost_reply_counts_against_the_limit_on_tokens_and_a_refusal_does_not(
    pipeline, batch, chat_server, reply, sent
):
    pipeline({"max_tokens": 300})
    chat_server.script = [reply]
    chat_server.answer = lambda request: "word " * 100
    batch("--max-tokens", 900)  # a call may take 431, and takes 102
    assert len(chat_server.chats) == sent


def test_workers_do_not_stop_at_tokens_that_are_only_set_aside(pipeline, batch, chat_server):
    pipeline({"max_tokens": 300})
    chat_server.seconds = 1
    assert batch("--workers", 2, "--max-tokens", 500).code == 0
    assert (len(chat_server.chats), chat_server.most_at_once) == (3, 1)


def test_a_kill_repeats_only_the_calls_under_way(pipeline, batch, arguments, chat_server):
    pipeline({"samples": 4})
    chat_server.script = [*"abcde", HANG, HANG]
    command = [sys.executable, "-m", "aaf_desktop", *arguments, "--concurrency", "2"]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
        while len(chat_server.chats) < 7 and process.poll() is None:
            time.sleep(0.02)
        process.kill()
    assert batch().code == 0
    assert len(chat_server.chats) == 12 + 2


@pytest.mark.parametrize(
    "plan",
    [*map(Plan, PRESETS), Plan(budget=3), Plan("adaptive", budget=1), Plan("adaptive", budget=5)],
)
def test_no_plan_spends_more_than_its_forecast(pipeline, chat_server, plan):
    chat_server.answer = lambda request: f"{request.body['seed']} {request.prompt}"
    steps = {"samples": 4}, {"prompt": "{step0}", "samples": 3}, {"prompt": "{text}: {step1}"}
    loaded = load_pipeline(pipeline(*(step | {"max_tokens": 3} for step in steps)))
    foreseen = forecast(loaded, plan, ["one"])
    assert chat_server.requests == []
    run = explore("one", loaded, plan)
    assert len(chat_server.chats) <= foreseen.calls <= 4 + 12 + 12
    assert 0 < run.provenance.timing["tokens"] <= foreseen.tokens


def test_the_forecast_names_what_it_cannot_measure(chat_server, tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", [*sys.path])
    example = load_pipeline(example_at(chat_server.address, tmp_path))
    assert forecast(example, Plan("none"), ["Why?"]).calls == 2
    endless = forecast(example, Plan("full"), ["Why?"])
    assert endless.sentence(None, None).startswith('The calls depend on how much "sentence" offers')
    assert endless.sentence(50, None) == "At most 50 chat calls."
    assert endless.sentence(None, 9000) == "At most 9,000 tokens."
    foreseen = forecast(example, Plan(), ["Why?"])
    assert foreseen.sentence(None, None).startswith("At most 18 chat calls and ")
    assert foreseen.sentence(None, None).endswith("of {sentence} in the prompts.")
    assert foreseen.sentence(10, 90_000) == "At most 10 chat calls and 90,000 tokens."
