"""What goes wrong around a command ends in one line and an exit code, never in a traceback."""

import errno
import json
import os
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from aaf_desktop.__main__ import start
from aaf_desktop.files.places import SAMPLES
from aaf_desktop.trees.gold.judgments import MODEL_LABELLED_CAUTION
from aaf_desktop.views.plots import style

RUN = SAMPLES / "language" / "01-court.top-x.json"
AGENTS = """
import asyncio, os, time

def words(text):
    if text == "exit":
        os._exit(0)
    if text == "cancel":
        raise asyncio.CancelledError
    while text == "spin":
        pass
    if text == "sleep":
        time.sleep(600)
    return [("likely", 0.9), ("unlikely", 0.1)]

def then(words):
    return [("end", 1.0)]

def last_first(run):
    return list(range(run.path_count))
"""


@pytest.fixture
def explore(aaf, tmp_path):
    def call(texts, *options, step="", rest=""):
        (tmp_path / "mishaps.py").write_text(AGENTS)
        steps = f"agents: [{{agent: 'mishaps:words', {step}}}, 'mishaps:then']\n"
        (tmp_path / "p.yaml").write_text(steps + rest)
        (tmp_path / "texts.txt").write_text("\n".join(texts))
        files = ["--pipeline", tmp_path / "p.yaml", "-i", tmp_path / "texts.txt"]
        ended = aaf("explore", *files, "-o", tmp_path / "runs", "--json", *options)
        return ended.code, json.loads(ended.out)

    return call


def test_an_agent_that_exits_or_is_cancelled_costs_only_its_text(explore):
    code, (exited, cancelled, fine) = explore(["exit", "cancel", "fine"], "--retries", 1)
    assert code == 2
    assert "the worker process ended (code 0)" in exited["error"]
    assert cancelled["error"].endswith(": CancelledError.")
    assert fine["paths"] == 2


def test_a_crash_does_not_renew_the_cap_on_calls(explore):
    _, (_, later) = explore(["exit", "fine"], "--max-calls", 3)
    assert "limit of 3 calls is used up" in later["error"]


def test_a_python_step_is_held_to_its_timeout(explore):
    _, (spun, slept, fine) = explore(["spin", "sleep", "fine"], step="timeout: 0.5")
    assert all("no answer within 0.5 s" in failed["error"] for failed in (spun, slept))
    assert fine["paths"] == 2


def test_a_kept_run_is_shown_by_the_rating_in_the_users_code(explore):
    first, again = (explore(["a", "b"], rest="rating: 'mishaps:last_first'") for _ in range(2))
    assert first[1][0]["best"][0]["result"][0] == ["unlikely"]
    assert again == first


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
@pytest.mark.parametrize("arguments", [["rate", RUN], ["info", RUN, "--json"], ["--version"]])
def test_a_full_disk_under_standard_output_is_one_line(arguments):
    with Path("/dev/full").open("w") as full:
        command = [sys.executable, "-m", "aaf_desktop", *arguments]
        ended = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True)
    assert (ended.returncode, ended.stderr.count("\n")) == (2, 1), ended.stderr
    assert "No space left" in ended.stderr


@pytest.mark.parametrize("command", [[], ["score"], ["ranks"], ["convert", str(RUN)]])
def test_a_path_in_a_folder_that_may_not_be_entered_is_named(command, monkeypatch, capfd):
    real = os.stat

    def stat(path, **options):  # permissions would not stop root, who runs many test suites
        if "locked" in str(path):
            raise PermissionError(errno.EACCES, "Permission denied", str(path))
        return real(path, **options)

    monkeypatch.setattr(os, "stat", stat)
    assert start([*command, "locked/run.json"]) == 2
    said = capfd.readouterr().err
    assert "run.json" in said
    assert "Permission denied" in said


class Finaliser:
    def __del__(self):
        signal.raise_signal(signal.SIGINT)
        threading.Event().wait(0)


def converted():
    try:
        signal.raise_signal(signal.SIGINT)
    except KeyboardInterrupt:
        raise ValueError("Invalid affine transformation matrix") from None


@pytest.mark.parametrize("swallow", [Finaliser, converted])
def test_ctrl_c_stops_a_report_even_where_drawing_swallows_it(aaf, tmp_path, monkeypatch, swallow):
    draw = style.draw
    monkeypatch.setattr(style, "draw", lambda plot, **own: (swallow(), draw(plot, **own))[1])
    before = signal.signal(signal.SIGINT, signal.default_int_handler)  # ignored in background jobs
    try:
        ended = aaf("report", RUN, "-o", tmp_path)
    finally:
        signal.signal(signal.SIGINT, before)
    assert (ended.code, ended.err) == (130, f"{MODEL_LABELLED_CAUTION}\n")
    assert not (tmp_path / "report.html").exists()


def test_a_command_saves_its_output_though_its_reader_has_left(tmp_path):
    spoken = SAMPLES / "spoken-commands"
    command = [sys.executable, "-m", "aaf_desktop", "diagnose", spoken / "lists.csv"]
    command += ["--references", spoken / "references.csv", "-o", tmp_path / "texts.csv"]
    reader, writer = os.pipe()
    os.close(reader)
    code = subprocess.run(command, stdout=writer, stderr=writer).returncode
    os.close(writer)
    assert code == 0 and "c200" in (tmp_path / "texts.csv").read_text()
