"""Every command and every save dialog obeys the rule in files/outputs.py."""

import ast
import shlex
import shutil
from pathlib import Path

import pytest
import typer

import aaf_desktop
from aaf_desktop.cli.app import app
from aaf_desktop.files.places import RESOURCES, SAMPLES
from tests.lab.senses.conftest import CORPUS, KEY

ROOT = Path(__file__).parents[2]
NAMES = {
    "run": "runs/01-court.top-x.json",
    "table": SAMPLES / "voice-assistant.csv",
    "toy": ROOT / "tests" / "toy.yaml",
    "results": ROOT / "tests" / "frozen" / "results-1.aafresults",
    "muc": RESOURCES / "muc",
    "harbour": RESOURCES / "triples" / "harbour",
    "words": RESOURCES / "game" / "words.txt",
    "squad": RESOURCES / "qa" / "corpus.json",
}
WRITERS = [
    ("explore 'bass table' --pipeline {toy} -o out.json", "out.json"),
    ("explore 'bass table' --pipeline {toy} -o out.aafset", "out.aafset"),
    ("import {table} -o out.aafset", "out.aafset"),
    ("convert {run} out.json", "out.json"),
    ("convert {run} out.aaf", "out.aaf"),
    ("convert runs out.aafset", "out.aafset"),
    ("export runs -o out.csv", "out.csv"),
    ("export runs -o out.jsonl", "out.jsonl"),
    ("diagnose {table} -o out.csv", "out.csv"),
    ("report runs/01-court.none.json -o out", "out/tables.tex"),
    ("fit runs -o out.json", "out.json"),
    ("learn few.csv -o out.json", "out.json"),
    ("learn few.csv --export out.py", "out.py"),
    ("study create {run} -o out.aafstudy", "out.aafstudy"),
    ("study merge {results} -o out.json", "out.json"),
    ("study merge {results} -o out.csv", "out.csv"),
    ("study merge {results} -o gold.json --answers out.csv", "out.csv"),
    ("evaluate senses tiny.data.xml --model none --predictions out", "out/greedy.key"),
    (
        "evaluate answers {squad} --limit 2 --reader none --model none --predictions out",
        "out/greedy.json",
    ),
    ("lab experiment -o out", "out/means.csv"),
    ("lab muc {muc}/sample.key {muc}/eager.response --plot out.svg", "out.svg"),
    ("lab kybot {harbour}.kybot.xml {harbour}.kaf -o out.trp", "out.trp"),
    ("lab baseline {harbour}.kaf -o out.trp", "out.trp"),
    ("lab game {words} --rounds 2 --save out.aaf", "out.aaf"),
    ("lab game {words} --rounds 2 --plot out.png", "out.png"),
]
"""A command, and a file that it writes."""

ONLY_PRINT = {"info", "show", "rate", "compare", "score", "ranks", "study agreement", "lab triples"}
ONLY_ADD = {"add-score"}  # to the data set that it is given


@pytest.fixture
def command(aaf, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("runs").mkdir()
    for pattern in ("*.none.json", "*.top-x.json", "judgments.json"):
        for file in (SAMPLES / "language").glob(pattern):
            shutil.copy(file, "runs")
    rows = (f"text {n},word,{row}" for n in range(12) for row in ("a,0.6,no", "b,0.4,yes"))
    Path("few.csv").write_text("\n".join(["text,layer,value,confidence,correct", *rows]))
    Path("tiny.data.xml").write_text(CORPUS, "utf-8")
    Path("tiny.gold.key.txt").write_text(KEY, "utf-8")
    return lambda line: aaf(*(word.format(**NAMES) for word in shlex.split(line)))


def command_names(group, above=""):
    for name, below in group.commands.items():
        if hasattr(below, "commands"):
            yield from command_names(below, f"{above}{name} ")
        else:
            yield above + name


def test_every_command_is_tried_here_or_only_prints():
    for name in set(command_names(typer.main.get_command(app))) - ONLY_PRINT - ONLY_ADD:
        assert any(line.startswith(f"{name} ") for line, _ in WRITERS), name


@pytest.mark.parametrize(("line", "output"), WRITERS, ids=[line for line, _ in WRITERS])
def test_a_users_file_needs_force_ours_does_not_and_a_read_only_one_stays(command, line, output):
    file, notes = Path(output), b'{"my notes": ["keep them"]}\n'
    file.parent.mkdir(exist_ok=True)
    file.write_bytes(notes)
    refused = command(line)
    assert (refused.code, file.read_bytes()) == (2, notes)
    assert "--force" in refused.err
    for again in (f"{line} --force", line):
        ended = command(again)
        assert ended.code == 0, ended.err
        assert file.read_bytes() != notes
    file.chmod(0o444)
    written = file.stat().st_mtime_ns
    refused = command(f"{line} --force")
    assert (refused.code, file.stat().st_mtime_ns) == (2, written)
    assert "this file is read-only" in refused.err


@pytest.mark.parametrize(
    ("line", "kept"),
    [
        ("fit runs -o runs/judgments.json", "runs/judgments.json"),
        ("convert {run} {run}", NAMES["run"]),
        ("export {run} -o source.csv", "source.csv"),
        ("export source.csv -o source.csv", "source.csv"),
        ("diagnose source.csv -o source.csv", "source.csv"),
        ("study merge {results} -o gold.json --overrides gold.json", "gold.json"),
        ("study merge {results} -o gold.json --answers gold.json", "gold.json"),
    ],
)
def test_an_input_or_another_output_is_not_written_over(command, line, kept):
    shutil.copy(NAMES["table"], "source.csv")
    assert command("study merge {results} -o gold.json").code == 0
    before = Path(kept).read_bytes()
    refused = command(line)
    assert (refused.code, Path(kept).read_bytes()) == (2, before)
    assert "--force" in refused.err


def test_an_export_without_a_mark_of_ours_replaces_nothing_without_force(command):
    line = "export {table} -o best.txt --as lines"
    assert [command(again).code for again in (line, line, f"{line} --force")] == [0, 2, 0]


def test_every_save_dialog_names_its_kind_or_checks_for_itself():
    window = Path(aaf_desktop.__file__).with_name("gui")
    asked = 0
    for file in set(window.rglob("*.py")) - {window / "parts" / "dialogs.py"}:
        source = file.read_text("utf-8")
        assert "QFileDialog" not in source, file
        checks_itself = "confirm_outputs(" in source or "offer_to_overwrite(" in source
        for call in ast.walk(ast.parse(source)):
            if (
                isinstance(call, ast.Call)
                and ast.unparse(call.func).split(".")[-1] == "choose_target"
            ):
                asked += 1
                assert checks_itself or "kind" in [given.arg for given in call.keywords], file
    assert asked
