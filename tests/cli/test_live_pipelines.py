"""Slow and paid agents from the command line, in worker processes."""

import json
import signal
import subprocess
import sys
import time
from pathlib import Path
from unittest.mock import patch

import pytest

from aaf_desktop import load_pipeline, open_dataset
from tests.toy import content

AGENTS = """
import asyncio, os, pathlib
from aaf_desktop import Hypothesis

def beside(name):
    return pathlib.Path(__file__).with_name(name)

async def solve(text, sample):
    with beside("calls").open("a") as calls:
        print(text, sample, file=calls)
    if beside("hang").exists() and text >= "t3":
        await asyncio.sleep(600)
    if beside("fail").exists() and (text, sample) == ("t1", 2):
        raise OSError("down")
    await asyncio.sleep(0.01)
    return Hypothesis(f"\\x1b[2JSo it is {7 if sample == 0 else 18}.", tokens=10)

def last_word(value):
    return value.split()[-1].strip(".")

def step(text, plan, steps):
    return "1"
"""
CHILD = """
import json, sys
for line in sys.stdin:
    asked = json.loads(line)
    step = {"value": f"{asked['sample']}", "final": len(asked["steps"]) == 1, "tokens": 3}
    print(json.dumps({"hypotheses": [step]}), flush=True)
"""


@pytest.fixture
def project(tmp_path):
    (tmp_path / "mine.py").write_text(AGENTS)
    (tmp_path / "p.yaml").write_text(
        "answer: mine:last_word\nagents: [{agent: 'mine:solve', samples: 4, timeout: 300}]"
    )
    (tmp_path / "texts.csv").write_text("id,text\n" + "".join(f"q{n},t{n}\n" for n in range(8)))
    return tmp_path


def command(project, output="runs.aafset"):
    files = ["--pipeline", project / "p.yaml", "-i", project / "texts.csv"]
    return ["explore", *files, "-o", project / output, "--cache", project / f"{output}.cache"]


def calls(project):
    return (project / "calls").read_text().splitlines() if (project / "calls").exists() else []


def test_workers_and_concurrency_change_no_run(aaf, project):
    assert aaf(*command(project, "one")).code == 0
    assert aaf(*command(project), "--workers", 2, "--concurrency", 8).code == 0
    one, many = (open_dataset(project / name) for name in ("one", "runs.aafset"))
    assert list(map(content, one)) == list(map(content, many))
    assert many[0].tree.answers_of(many[0].tree.leaves) == ["7", "18", "18", "18"]


@pytest.mark.parametrize("limit", [("--max-calls", 13), ("--max-tokens", 135)])
def test_the_workers_share_the_limits(aaf, project, limit):
    ended = aaf(*command(project), "--workers", 2, "--concurrency", 4, *limit)
    assert ended.code == 2 and "is used up, and" in ended.err and "still to do" in ended.err
    assert 11 <= len(calls(project)) <= 13
    assert aaf(*command(project), "--concurrency", 4).code == 0
    assert len(calls(project)) == len(set(calls(project))) == 32


def test_a_failed_call_is_told_and_alone_made_again(aaf, project):
    (project / "fail").touch()
    ended = aaf(*command(project), "--concurrency", 4, "--json")
    assert ended.code == 2 and "1 call failed" in ended.err and "OSError: down" in ended.err
    assert [len(run.get("failed_calls", ())) for run in json.loads(ended.out)] == [0, 1, *[0] * 6]
    assert "(The call failed (OSError).)" in aaf("show", project / "runs.aafset", "q1").out
    (project / "fail").unlink()
    assert aaf(*command(project)).code == 0
    assert calls(project)[32:] == ["t1 2"]


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
@pytest.mark.parametrize("stop", ["SIGKILL", "SIGINT"])
def test_a_kill_repeats_only_the_calls_that_were_under_way(aaf, project, stop):
    (project / "hang").touch()
    words = [sys.executable, "-m", "aaf_desktop", *command(project), "--concurrency", 4]
    before = signal.signal(signal.SIGINT, signal.default_int_handler)  # ignored in background jobs
    process = subprocess.Popen(list(map(str, words)), stderr=subprocess.DEVNULL)
    signal.signal(signal.SIGINT, before)
    with process:
        deadline = time.monotonic() + 120
        while sum(x >= "t3" for x in calls(project)) < 4 and time.monotonic() < deadline:
            time.sleep(0.05)
        process.send_signal(getattr(signal, stop))
    (project / "hang").unlink()
    assert aaf(*command(project), "--concurrency", 4).code == 0
    assert (len(set(calls(project))), len(calls(project))) == (32, 36)


def test_a_cancelled_batch_says_how_to_go_on(aaf, project):
    with patch("aaf_desktop.exploring.batches.batch.explore_batch", side_effect=KeyboardInterrupt):
        ended = aaf(*command(project))
    assert ended.code == 130 and "repeat the command to go on" in ended.err


def test_a_batch_says_what_it_took(aaf, project):
    assert "This took 32 calls and 320 tokens" in aaf(*command(project)).err


def test_a_program_can_be_sampled_and_repeated(aaf, project):
    (project / "child.py").write_text(CHILD)
    step = {"command": [sys.executable, "child.py"], "name": "step", "requires": ["text", "steps"]}
    (project / "p.yaml").write_text(json.dumps({"agents": [step | {"samples": 2, "repeat": 5}]}))
    output = project / "run.json"
    ended = aaf("explore", "t", "--pipeline", project / "p.yaml", "--concurrency", 3, "-o", output)
    assert ended.code == 0
    run = open_dataset(output)[0]
    assert [path.result for path in run.paths] == [[[a], [b]] for a in "01" for b in "01"]
    assert run.provenance.timing["tokens"] == 18


def test_show_prints_the_tree_with_its_gold(aaf, project):
    aaf(*command(project))
    (project / "gold.csv").write_text("id,reference\nq2,18\n")
    show = ["show", project / "runs.aafset", "q2", "--references", project / "gold.csv"]
    lines = [" ".join(line.split()) for line in aaf(*show, "--top", 1).out.splitlines()]
    assert lines[:2] == ["t2", "Branch Tokens VOTE Gold"]
    assert lines[3:] == [
        "├─ 3 × 18 · [2JSo it is 18. ★ 10 0.750 ✓ correct",
        "├─ 1 × 7 · [2JSo it is 7. G 10 0.250 ✗ wrong",
        "└─ 2 more",
        "4 paths. ★ is the chosen one, and G greedy's.",
        'Reference for solve: "18".',
    ]
    tree = aaf(*show, "--json").json
    assert [(x["answers"], x["chosen"], x["greedy"]) for x in tree["branches"]][::3] == [
        (["18"], True, False),
        (["7"], False, True),
    ]
    assert "Name one" in aaf("show", project / "runs.aafset").err
    assert 'no text with the id "q22"' in aaf("show", project / "runs.aafset", "q22").err


def test_a_reply_cannot_steer_the_terminal(aaf, project):
    assert "\x1b" not in aaf("explore", "t0", "--pipeline", project / "p.yaml").out


def test_the_frozen_pipeline_file_opens(project):
    frozen = Path(__file__).parents[1] / "frozen" / "pipeline-2.yaml"
    (project / "p.yaml").write_bytes(frozen.read_bytes())
    pipeline = load_pipeline(project / "p.yaml")
    assert pipeline.layers == ["plan", "depth 1", "depth 2", "depth 3", "depth 4"]
    assert (pipeline.answer.name, [x.samples for x in pipeline.agents]) == ("last-number", [2, 3])
