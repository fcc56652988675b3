"""The shipped pipeline against a real model. `.ci/run` starts the server."""

import sys

import pytest

from aaf_desktop import diagnose, explore_many, load_pipeline, load_run
from aaf_desktop.agents.chat.forecast import forecast
from aaf_desktop.exploring.plan import Plan
from tests.chat_server import example_at

QUESTION = "With what do bees seal their cells?"


@pytest.fixture
def example(real_chat_address, tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", [*sys.path])
    return example_at(real_chat_address, tmp_path)


def test_the_example_answers_from_the_command_line_and_from_python(example, aaf, tmp_path):
    file = tmp_path / "bees.json"
    done = aaf("explore", QUESTION, "--pipeline", example, "--concurrency", 4, "-o", file)
    assert done.code == 0, done.err
    run = load_run(file)
    answers = [run.path(n).result[2][0] for n in range(run.path_count)]
    assert len(answers) == 16
    assert len(set(answers)) > 1
    assert any("wax" in answer for answer in answers)

    pipeline = load_pipeline(example)
    rewriter = pipeline.agents[0]
    for rewrite in run.root.sets[0].hypotheses:
        assert rewrite.scores["logprob"] < rewrite.scores["mean_logprob"] < 0
        assert 20 < rewrite.tokens <= rewriter.most_tokens(QUESTION)
    assert run.provenance.timing["tokens"] <= forecast(pipeline, Plan(), [QUESTION]).tokens

    data = explore_many({"q": QUESTION}, pipeline, max_calls=2)  # all is cached but the retriever
    diagnosis = diagnose(data, references={"q": "wax"}, layer="answer", metric="token-f1")
    assert diagnosis.best > 0
