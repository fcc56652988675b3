import pickle
import shutil

import pytest

from aaf_desktop.files.places import RESOURCES
from aaf_desktop.lab.tool import export_result
from aaf_desktop.lab.triples import tool as tools
from aaf_desktop.lab.triples.triple import Triple, write_triples

SAMPLES = RESOURCES / "triples"
GOLD, SYSTEM = SAMPLES / "harbour.gold.trp", SAMPLES / "harbour.system.trp"
KAF, KYBOT = SAMPLES / "harbour.kaf", SAMPLES / "harbour.kybot.xml"


@pytest.fixture
def scored(aaf):
    return lambda *options: aaf("lab", "triples", GOLD, SYSTEM, "--json", *options).json


def test_json_holds_the_four_modes(scored):
    modes = scored()["modes"]
    assert {name: (m["gold"], m["system_unique"], m["correct"]) for name, m in modes.items()} == {
        "exact_rel": (15, 16, 7),
        "exact_norel": (15, 15, 9),
        "partial_rel": (15, 16, 10),
        "partial_norel": (15, 15, 13),
    }
    assert (modes["exact_rel"]["precision"], modes["exact_rel"]["recall"]) == (7 / 16, 7 / 15)


def test_each_option_has_its_effect(scored):
    assert len(scored()["missed"]) == 5
    assert len(scored("--ignore-participants")["missed"]) == 4
    assert len(scored("--ignore-relations")["missed"]) == 2
    assert len(scored("--exact")["missed"]) == 8
    assert scored("--skip-time-and-location")["modes"]["exact_rel"]["gold"] == 13
    assert scored("--token-range", SAMPLES / "harbour.range.txt")["system_out_of_range"] == 2
    assert scored("--kaf", KAF)["system_out_of_range"] == 2


@pytest.mark.parametrize("noun", ["triples", "triplets"])
def test_the_originals_option_names_work(aaf, scored, noun):
    files = (f"--system-{noun}", SYSTEM, f"--gold-standard-{noun}", GOLD)
    result = aaf("lab", "triples", *files, "--ignore-element-second", "--json")
    assert result.json == scored("--ignore-participants")


def test_the_baseline_is_scored_and_long_lists_are_cut_unless_asked_for(aaf, tmp_path):
    made = tmp_path / "baseline.trp"
    assert aaf("lab", "baseline", KAF, "--relation", "use-of", "-o", made).code == 0
    assert "The first 10 of 15" in aaf("lab", "triples", GOLD, made).out
    assert "seabed [w39]" in aaf("lab", "triples", GOLD, made, "--full").out


def test_a_conversion_lands_beside_its_input_and_replaces_nothing(aaf, tmp_path):
    source = shutil.copy(KYBOT, tmp_path / "k.xml")
    for name in ("k.xml.60.trp", "k.xml.60-2.trp"):
        result = aaf("lab", "kybot", source, KAF, "--threshold", 60, "--json").json
        assert (result["triples"], result["output"]) == (15, str(tmp_path / name))
    assert "one of the inputs" in aaf("lab", "kybot", source, KAF, "-o", source).err
    assert source.read_bytes() == KYBOT.read_bytes()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["triples", GOLD], "Two files are needed"),
        (["triples", GOLD, SYSTEM, SYSTEM], "Two files are needed"),
        (["triples", GOLD, "missing.trp"], "missing.trp: there is no such file"),
        (["triples", GOLD, SYSTEM, "--kaf", KAF, "--token-range", KAF], "Give only one"),
        (["kybot", KYBOT, KAF, "--threshold", "nan"], "from 0 to 100"),
        (["baseline", KAF, "--relation", " "], "must be a name"),
    ],
)
def test_a_mistake_is_explained(aaf, arguments, message):
    result = aaf("lab", *arguments)
    assert (result.code, result.out) == (2, "")
    assert message in result.err


def test_a_range_or_kaf_of_another_text_is_pointed_out(aaf, tmp_path):
    (tmp_path / "range.txt").write_text("x1\n")
    result = aaf("lab", "triples", GOLD, SYSTEM, "--token-range", tmp_path / "range.txt", "--json")
    assert result.json["modes"]["exact_rel"]["precision"] is None
    assert "no triple's event" in result.err
    write_triples(tmp_path / "other.trp", [Triple(frozenset("a"), "r", frozenset("b"))])
    assert "none of gold's" in aaf("lab", "triples", tmp_path / "other.trp", GOLD, "--kaf", KAF).err


def test_a_precision_above_one_is_explained(aaf, tmp_path):
    for name, spans in (("gold", ["b", "d"]), ("system", ["bc", "cd"])):
        write_triples(tmp_path / name, [Triple(frozenset("a"), "r", frozenset(s)) for s in spans])
    result = aaf("lab", "triples", tmp_path / "gold", tmp_path / "system", "--json")
    assert result.json["modes"]["partial_rel"]["precision"] == 2
    assert "above 1" in result.err


@pytest.mark.parametrize(
    "tool", [tools.TRIPLES, tools.KYBOT, tools.BASELINE], ids=lambda tool: tool.name
)
def test_each_tool_runs_its_sample_as_the_lab_page_does(tool, tmp_path):
    before = set(SAMPLES.iterdir())
    inputs = {each.name: each.default for each in tool.inputs} | dict(tool.sample)
    outcome = pickle.loads(pickle.dumps(tool.run(**inputs)))
    export_result(outcome, tmp_path)
    assert len(list(tmp_path.glob("*.csv"))) == len(outcome.tables) > 0
    assert set(SAMPLES.iterdir()) == before
