import shutil

from aaf_desktop.lab.muc.schema import FOLDER
from aaf_desktop.lab.muc.tool import MUC

KEY, CAREFUL, EAGER = (FOLDER / n for n in ("sample.key", "careful.response", "eager.response"))


def test_json_has_each_responses_rows(aaf):
    careful, perfect = aaf("lab", "muc", KEY, CAREFUL, KEY, "--json").json
    assert careful["response"] == str(CAREFUL)
    row = careful["rows"]["ALL TEMPLATES"]
    assert [row[name] for name in ("pos", "act", "cor", "par", "recall")] == [30, 20, 14, 3, 52]
    assert perfect["rows"]["ALL TEMPLATES"]["precision"] == 100


def test_tables_have_the_official_columns_and_the_plot_is_saved(aaf, tmp_path):
    done = aaf("lab", "muc", KEY, CAREFUL, EAGER, "--details", "--plot", tmp_path / "plot.svg")
    assert "POS ACT COR PAR INC ICR IPA SPU MIS NON REC PRE OVG FAL" in " ".join(done.out.split())
    assert "spurious" in done.out
    assert "Recall (%)" in (tmp_path / "plot.svg").read_text()


def test_responses_of_one_name_are_told_apart_by_their_folders(aaf, tmp_path):
    for site in "ab":
        (tmp_path / site).mkdir()
        shutil.copy(EAGER, tmp_path / site / "response")
    done = aaf("lab", "muc", KEY, *tmp_path.glob("*/response"), "--schema", "MUC-4")
    assert "a/response: MUC-4" in done.out


def test_a_malformed_file_is_one_line_and_exit_code_2(aaf, tmp_path):
    path = tmp_path / "broken"
    path.write_text(CAREFUL.read_text().replace('"GUNMEN"', '"GUNMEN'))
    done = aaf("lab", "muc", KEY, path)
    assert (done.code, done.out, done.err.count("\n")) == (2, "", 1)
    assert f"{path}, line 38: a quote is not closed" in done.err


def test_the_details_show_each_near_miss_in_its_story(aaf):
    files = (MUC.sample["key"], *MUC.sample["responses"], "--stories", MUC.sample["stories"])
    listed = aaf("lab", "muc", *files, "--details").out.partition("that nobody has judged")[2]
    first_story = MUC.sample["stories"].read_text().splitlines()[1]
    assert " ".join(first_story.split()[:3]) in listed
