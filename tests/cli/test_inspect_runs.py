import csv
import json
from pathlib import Path

import pytest

from aaf_desktop.files.places import SAMPLES
from tests.toy import TEXT

TOY = Path(__file__).parents[1] / "toy.yaml"


@pytest.fixture
def run(aaf, tmp_path):
    done = aaf("explore", TEXT, "--pipeline", TOY, "--strategy", "FULL", "-o", tmp_path / "r.aaf")
    assert "bass (fish), table (furniture)" in done.out
    return tmp_path / "r.aaf"


def test_info_counts_entries_and_paths(aaf, run):
    facts = aaf("info", run, "--json").json
    assert [facts[key] for key in ("text", "layers", "entries", "paths")] == [
        TEXT,
        ["Senses", "Topics", "Places"],
        25,
        18,
    ]
    assert "Topics (6 entries)" in aaf("info", run).out


def test_rate_lists_every_path_best_first_or_the_top_of_all_ten(aaf, run):
    paths = aaf("rate", run, "--json").json
    assert [path["rank"] for path in paths] == list(range(1, 19))
    assert [p["rating"] for p in paths] == sorted((p["rating"] for p in paths), reverse=True)
    assert paths[0]["result"][2] == ["kitchen"]
    assert (
        len({p["function"] for p in aaf("rate", run, "--rating", "all", "--top", 2, "--json").json})
        == 10
    )
    assert aaf("rate", run, "--over", "offered", "--json").json != paths


def test_imported_ids_are_kept_and_a_short_path_rates_null(aaf, reference):
    last = aaf("rate", reference / "eagle" / "edge.json", "--rating", "add-min", "--json").json[-1]
    assert (last["leaf"], last["rating"]) == ("TopicHypothesisSpec-2", None)
    assert last["result"] == [["bank (turn)"], ["Aviation"], []]


def test_convert_keeps_all_that_info_and_rate_say(aaf, run, tmp_path):
    assert aaf("convert", run, tmp_path / "r.JSON").code == 0
    for command in ("info", "rate"):
        assert aaf(command, run, "--json").json == aaf(command, tmp_path / "r.JSON", "--json").json


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["rate", "RUN", "--rating", "ADD-MINN"], 'Did you mean "ADD-MIN"?'),
        (["convert", "RUN", "r.txt"], "must end in .json or .aaf"),
        (["explore", "--input", SAMPLES], "this is a folder"),
        (["explore"], "either a text or --input"),
        (["explore", "a", "--strategy", "bem"], 'Did you mean "beam"?'),
        (["explore", "a", "--pipeline", TOY, "--corpus", "."], 'no use for the option "corpus"'),
    ],
)
def test_a_mistake_is_one_line_and_exit_code_2(aaf, run, arguments, message):
    done = aaf(*(run if argument == "RUN" else argument for argument in arguments))
    assert (done.code, done.err.count("\n"), done.out) == (2, 1, "")
    assert message in done.err


def test_a_file_of_texts_gives_a_run_each_and_resumes(aaf, tmp_path):
    (tmp_path / "t.csv").write_text("id,text\nk1,a bass\nk2,a bat")
    command = ["explore", "--input", tmp_path / "t.csv", "--pipeline", TOY, "-o", tmp_path / "out"]
    assert [Path(done["file"]).name for done in aaf(*command, "--json").json] == [
        "k1.beam.json",
        "k2.beam.json",
    ]
    assert "Kept 2 runs" in aaf(*command).err
    assert "Kept" not in aaf(*command, "--fresh").err


def test_the_best_paths_of_an_imported_folder_export_as_one_file(aaf, tmp_path):
    assert len(aaf("import", SAMPLES / "voice-assistant.csv", "-o", tmp_path, "--json").json) == 4
    for name in ("best.csv", "best.jsonl"):
        assert aaf("export", tmp_path, "-o", tmp_path / name).code == 0
    rows = list(csv.DictReader((tmp_path / "best.csv").read_text().splitlines()))
    assert (len(rows), rows[0]["text_id"], rows[0]["intent"]) == (4, "u1", "start a game")
    assert json.loads((tmp_path / "best.jsonl").read_text().splitlines()[0])["result"][1] == [
        "chess (game)"
    ]
