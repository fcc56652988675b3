"""One call of a chat step, against a stand-in."""

import asyncio
import math
import time
import traceback
from email.utils import formatdate
from threading import Thread

import pytest
import yaml

from aaf_desktop import AafError, Hypothesis, HypothesisSet, load_pipeline
from aaf_desktop.agents.chat.endpoint import Endpoint
from aaf_desktop.agents.chat.prompt import Prompt
from aaf_desktop.agents.chat.settings import ChatSettings
from aaf_desktop.agents.chat.step import ChatStep
from aaf_desktop.exploring.agent import SelectedHypotheses
from aaf_desktop.exploring.calls.signals import ReplyLost, StopBatch, TryAgain
from aaf_desktop.exploring.fingerprints.of_code import fingerprint_of
from tests.chat_server import CUT, HANG, TRICKLE, Raw, StandIn, refusal

KEY = "tk-0123456789abcdefghij"
LOOP = asyncio.new_event_loop()
Thread(target=LOOP.run_forever, daemon=True).start()


def ask(step, text="a b", **keywords):
    return asyncio.run_coroutine_threadsafe(step(text, **keywords), LOOP).result(20)


@pytest.fixture
def step(chat_server, monkeypatch):
    monkeypatch.setenv("TOY_KEY", KEY)

    def make(timeout=10, **settings):
        usual = {"model": "toy", "prompt": "{text}", "address": chat_server.address}
        return ChatStep(ChatSettings(**usual | settings), "reply", "reply", timeout)

    return make


def test_a_reply_has_its_log_probability_tokens_and_model(step, chat_server):
    made = step(system="Be brief.", stop=["."], extra={"mirostat": 1})
    reply = ask(made, "one two three")
    assert (reply.value, reply.confidence, reply.tokens) == ("ONE TWO THREE", -1.5, 6)
    assert dict(reply.scores) == {"cut_off": 0, "logprob": -1.5, "mean_logprob": -0.5}
    assert reply.ref == "toy"
    assert reply.tokens <= made.most_tokens("one two three")
    assert chat_server.chats[0].body == {
        "model": "toy",
        "messages": [
            {"role": "system", "content": "Be brief."},
            {"role": "user", "content": "one two three"},
        ],
        "max_tokens": 1024,
        "seed": 0,
        "logprobs": True,
        "temperature": 0,
        "stop": ["."],
        "mirostat": 1,
    }


def test_a_sample_is_one_request_with_its_own_seed_and_no_confidence(step, chat_server):
    reply = ask(step(samples=8, max_tokens=1, seed=1), seed=2**40 + 5)
    assert (reply.value, reply.scores["cut_off"]) == ("A", 1)
    assert math.isnan(reply.confidence)
    assert chat_server.chats[0].body["seed"] == 6
    assert not {"n", "temperature"} & chat_server.chats[0].body.keys()


def test_a_server_may_leave_out_log_probabilities_and_usage(step, chat_server):
    chat_server.script = [Raw(200, {"choices": [{"message": {"content": " yes\n"}}]})]
    reply = ask(step())
    assert (reply.value, reply.tokens, dict(reply.scores)) == ("yes", None, {"cut_off": 0})


def test_values_go_into_the_prompt_as_text():
    found = (Hypothesis("{text} \\1", description="long"), Hypothesis("two"))
    chosen = SelectedHypotheses.of([HypothesisSet(found)], (found,))
    prompt = Prompt('{text}|{hit}|{hit.description}|{{text}}|\\boxed{}|{"a": {"b": 1}}|{list}')
    assert prompt.places == ["text", "hit", "hit", "list"]
    assert prompt.filled({"text": "{hit}", "hit": chosen, "list": ["x", "y"]}) == (
        '{hit}|{text} \\1\ntwo|long\n|{text}|\\boxed{}|{"a": {"b": 1}}|x\ny'
    )


def test_what_the_server_does_not_know_is_taken_back_once(step, chat_server):
    complaints = {
        "max_tokens": refusal(400, "'max_tokens' is not supported. Use 'max_completion_tokens'."),
        "logprobs": refusal(403, "You may not ask this model for logprobs"),
        "temperature": refusal(400, "Unsupported value: 'temperature' cannot be 0."),
        "seed": refusal(400, 'Unknown name "seed"'),
    }
    chat_server.answer = lambda request: next(
        (reply for name, reply in complaints.items() if name in request.body), "fine"
    )
    made = step(max_tokens=7)
    assert [ask(made).value, ask(made).value, len(chat_server.chats)] == ["fine", "fine", 6]
    assert chat_server.chats[-1].body.keys() == {"model", "messages", "max_completion_tokens"}
    assert chat_server.chats[-1].body["max_completion_tokens"] == 7
    with pytest.raises(StopBatch, match='does not take the setting "temperature"'):
        ask(step(temperature=0.5))


def test_a_prompt_that_is_too_long_keeps_the_limit_on_replies(step, chat_server):
    chat_server.script = [refusal(400, "'max_tokens' or 'max_completion_tokens' is too large")]
    made = step()
    with pytest.raises(AafError, match="too large"):
        ask(made)
    ask(made)
    assert ["max_tokens" in request.body for request in chat_server.chats] == [True, True]


@pytest.mark.parametrize(
    ("reply", "kind", "words"),
    [
        (refusal(429, "slow down"), TryAgain, "429: slow down"),
        (refusal(500), TryAgain, "500"),
        (Raw(502, b"<h1>Bad gateway</h1>"), TryAgain, "Bad gateway"),
        (Raw(200, {"error": {"code": 503, "message": "busy"}}), TryAgain, "503: busy"),
        (Raw(200, b'{"choices": ['), ReplyLost, "not whole JSON"),
        (HANG, ReplyLost, "within 0.5 seconds"),
        (TRICKLE, ReplyLost, "within 0.5 seconds"),
        (CUT, ReplyLost, "broke"),
        (refusal(401), StopBatch, "wants a key"),
        (refusal(403), StopBatch, "wants a key"),
        (refusal(404), StopBatch, 'no model "toy"'),
        (refusal(400, "toy is not a valid model ID"), StopBatch, 'no model "toy"'),
        (refusal(429, code="insufficient_quota"), StopBatch, "no credit"),
        (refusal(429, Retry_After=7200), StopBatch, "120 minutes"),
        (refusal(400, "the prompt exceeds the context"), AafError, "exceeds the context"),
        (refusal(403, "flagged by moderation"), AafError, "flagged"),
        (Raw(200, {"choices": []}), AafError, "no chat reply"),
        (Raw(200, b"<html>", {"Content-Type": "text/html"}), AafError, "no chat reply"),
    ],
)
def test_only_what_may_pass_is_tried_again(step, chat_server, reply, kind, words):
    ask(step())  # the first call loads the client, which takes its time
    chat_server.script = [reply]
    with pytest.raises(AafError, match=words) as raised:
        ask(step(timeout=0.5 if reply in (HANG, TRICKLE) else 10))
    assert type(raised.value) is kind
    assert len(chat_server.chats) == 2


def test_retry_after_is_seconds_or_a_date(step, chat_server):
    waits = []
    for header in ("2.5", formatdate(time.time() + 300, usegmt=True), "soon", "nan", "-1"):
        chat_server.script = [refusal(429, Retry_After=header)]
        with pytest.raises(TryAgain) as raised:
            ask(step())
        waits.append(raised.value.after)
    assert waits == [2.5, pytest.approx(300, abs=60), None, None, 0]


def test_nothing_of_the_environment_goes_along_but_the_named_key(step, chat_server, monkeypatch):
    elsewhere = StandIn()
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", "private")
    headers = "Authorization: Bearer private\nX-Team: private\nUser-Agent: private"
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", headers)
    for name in ("OPENAI_BASE_URL", "HTTP_PROXY", "http_proxy", "ALL_PROXY"):
        monkeypatch.setenv(name, elsewhere.address)
    for name in ("NO_PROXY", "no_proxy"):
        monkeypatch.delenv(name, raising=False)
    try:
        ask(step())
        ask(step(key_variable="TOY_KEY"))
        chat_server.script = [refusal(307, Location=f"{elsewhere.address}/chat/completions")]
        with pytest.raises(StopBatch, match="redirects"):
            ask(step())
    finally:
        elsewhere.stop()
    assert elsewhere.requests == []
    assert "private" not in repr(chat_server.requests)
    sent = [request.headers.get("authorization") for request in chat_server.requests]
    assert sent == [None, None, f"Bearer {KEY}", f"Bearer {KEY}", None, None]


@pytest.mark.parametrize("status", [200, 400, 401, 429])
@pytest.mark.parametrize("echo", [KEY, f"'{KEY[:12]}…'", f"{KEY[:5]}*****{KEY[-4:]}"])
def test_a_key_that_the_server_quotes_is_in_no_error(step, chat_server, status, echo):
    chat_server.script = [refusal(status, f"{'x ' * 140}Wrong: {echo}")]
    with pytest.raises(AafError) as raised:
        ask(step(key_variable="TOY_KEY"))
    assert KEY[:5] not in "".join(traceback.format_exception(raised.value))
    assert raised.value.__context__ is None


def test_a_key_is_in_no_reply_and_no_fingerprint(step, chat_server, monkeypatch):
    chat_server.script = [f"You sent {KEY}."]
    assert ask(step(key_variable="TOY_KEY")).value == "You sent [key]."
    before = fingerprint_of(step(key_variable="TOY_KEY"))
    monkeypatch.setenv("TOY_KEY", "another-key")
    assert fingerprint_of(step(key_variable="TOY_KEY")) == before == fingerprint_of(step())


@pytest.mark.parametrize(
    ("variable", "words"),
    [("UNSET_KEY", "no key in UNSET_KEY"), ("tk_0123456789abc", "no key in the named variable")],
)
def test_a_missing_key_stops_before_any_request(step, chat_server, variable, words):
    with pytest.raises(AafError, match=words):
        step(key_variable=variable).before_calls()
    assert chat_server.requests == []


def test_openais_variable_belongs_to_openais_address(monkeypatch):
    """Only addresses are compared here, and nothing is connected."""
    monkeypatch.delenv("OPENAI_BASE_URL", raising=False)
    assert Endpoint.of(None, None) == Endpoint("https://api.openai.com/v1", "OPENAI_API_KEY")
    assert Endpoint.of("https://eu.api.openai.com/v1/", None).key_variable == "OPENAI_API_KEY"
    for address in ("http://api.openai.com/v1", "https://api.openai.com.example/v1"):
        assert Endpoint.of(address, None).key_variable is None
        with pytest.raises(AafError, match="goes only to OpenAI"):
            Endpoint.of(address, "OPENAI_API_KEY")
    monkeypatch.setenv("OPENAI_BASE_URL", "http://127.0.0.1:1/v1")
    with pytest.raises(AafError, match="has no address"):
        Endpoint.of(None, None)


def test_the_fingerprint_follows_the_model_that_the_server_lists(step, chat_server, caplog):
    made = step(model="any", samples=2)
    first = fingerprint_of(made)
    assert 'runs "toy", and not "any"' in caplog.text
    assert fingerprint_of(step(model="any", samples=16, timeout=1)) == first
    chat_server.model = "larger"
    made.before_calls()
    assert fingerprint_of(made) != first
    chat_server.model = "toy"
    assert fingerprint_of(step(model="any", samples=2)) == first
    assert chat_server.chats == []


@pytest.mark.parametrize(
    "change",
    [
        {"system": "Be brief."},
        {"prompt": "Say {text}"},
        {"max_tokens": 5},
        {"seed": 1},
        {"logprobs": False},
        {"temperature": 0.5},
        {"stop": ["."]},
        {"extra": {"mirostat": 1}},
    ],
    ids=lambda change: next(iter(change)),
)
def test_whatever_changes_the_request_changes_the_fingerprint(step, change):
    assert fingerprint_of(step(**change)) != fingerprint_of(step())


def test_a_name_that_moves_to_another_model_mixes_no_answers(step, chat_server):
    chat_server.listing = refusal(404)
    first = fingerprint_of(made := step())
    ask(made)
    assert fingerprint_of(step()) == first
    chat_server.model = "toy-2"
    for _ in range(2):
        with pytest.raises(StopBatch, match='now answers with "toy-2", and did with "toy"'):
            ask(made)
    made = step()
    assert fingerprint_of(made) != first
    assert ask(made).ref == "toy-2"


def test_a_server_that_is_down_keeps_its_fingerprint_and_stops_new_calls(step, chat_server):
    before = fingerprint_of(step())
    chat_server.stop()
    made = step()
    assert fingerprint_of(made) == before
    with pytest.raises(StopBatch, match="cannot be reached"):
        ask(made)
    with pytest.raises(StopBatch, match="cannot be reached"):
        step(model="never asked").before_calls()


@pytest.mark.parametrize(
    ("chat", "beside", "words"),
    [
        ({"prompt": "Hello"}, {}, "same for every text"),
        ({"prompt": {"text": None}}, {}, "Put it in quotes"),
        ({"prompt": "{txet}"}, {}, 'requires "txet", which no agent provides'),
        ({"prompt": "{text.__class__}"}, {}, "cannot take"),
        ({"samples": 0}, {}, "at least 1"),
        ({"temperature": "warm"}, {}, r"line \d+: Expected"),
        ({"temprature": 1}, {}, 'Did you mean "temperature"'),
        ({"extra": {"n": 4}}, {}, 'cannot set "n"'),
        ({"address": None}, {}, '"address" is empty'),
        ({"address": "127.0.0.1:8080"}, {}, "must look like"),
        ({"address": f"http://me:{KEY}@127.0.0.1/v1"}, {}, "cannot hold a key"),
        ({"address": f"http://127.0.0.1/v1?key={KEY}"}, {}, "cannot hold a key"),
        ({"api_key": KEY}, {}, 'no key "api_key"'),
        ({"key_variable": "OPENAI_API_KEY"}, {}, "goes only to OpenAI"),
        ({}, {"scale": "cost"}, 'takes no "scale"'),
        ({}, {"name": ""}, 'needs a "name"'),
    ],
)
def test_a_mistake_in_the_file_is_named(tmp_path, chat_server, chat, beside, words):
    usual = {"model": "toy", "prompt": "{text}", "address": chat_server.address}
    file = tmp_path / "p.yaml"
    file.write_text(yaml.safe_dump({"agents": [{"name": "reply", "chat": usual | chat} | beside]}))
    with pytest.raises(AafError, match=words) as raised:
        load_pipeline(file)
    assert KEY not in str(raised.value)
    assert chat_server.requests == []
