"""What lists say beside their values: ranks among several layers, speakers, and written scores."""

import json

import pytest

from aaf_desktop import diagnose, open_dataset
from tests.given import imported

RANKED = """
text_id,layer,id,parent,rank,value,confidence
u,speech,a,,1,first,0.1
u,speech,b,,2,second,0.9
u,intent,,{a},,x,0.6
u,intent,,{b},,y,0.5
"""


@pytest.mark.parametrize("store", ["set.aafset", "folder"])
def test_greedy_is_rank_one_while_joint_adds_up_the_scores(tmp_path, store):
    data = imported(RANKED.format(a="a", b="b"))
    data.save(tmp_path / store)
    for opened in (data, open_dataset(tmp_path / store)):
        row = diagnose(opened, {"u": "y"}).rows[0]
        assert (row["greedy_value"], row["chosen_value"]) == ("x", "y")


@pytest.mark.parametrize("preset", [None, "top-x"])
def test_so_it_is_where_the_layers_are_combined(preset):
    data = imported(RANKED.format(a="", b=""), preset=preset)
    row = diagnose(data, {"u": "second"}, layer="speech").rows[0]
    assert (row["greedy_value"], row["chosen_value"]) == ("first", "second")


@pytest.mark.parametrize("place", ["lists", "data"])
@pytest.mark.parametrize("file", ["text", "1best_recog/text"])
def test_utt2spk_beside_the_lists_or_their_references_names_the_speakers(tmp_path, place, file):
    rank = "-1" if file == "text" else ""
    for name, content in {
        f"lists/{file}": "".join(f"{x}{rank} hello\n" for x in "abc") + "a-2 yellow\n" * bool(rank),
        "data/text": "a hello\nb hello\nc jello\n",
        f"{place}/utt2spk": "a ann\nb ann\nc bob\nd cid\n",
    }.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(content)
    diagnosis = diagnose(tmp_path / "lists", tmp_path / "data" / "text")
    assert diagnosis.dataset.column("speaker") == ["ann", "ann", "bob"]
    assert diagnosis.group == "speaker"


def test_overlapping_speakers_meet_the_references_that_suit_them(tmp_path):
    (tmp_path / "1best_recog").mkdir()
    (tmp_path / "1best_recog" / "text_spk1").write_text("u good night\nv yes\n")
    (tmp_path / "1best_recog" / "text_spk2").write_text("u hello there\nv no\n")
    right = {"u_spk1": "hello here", "u_spk2": "good night", "v_spk1": "yes", "v_spk2": "no"}
    assert diagnose(tmp_path, right).greedy == 1 / 6


def test_scores_that_are_written_as_text_are_read_under_any_key(tmp_path):
    hyps = [
        {"text": "1.5", "am": "-3.1", "lm": "-2", "zip": "10115", "version": "1.2"},
        {"text": "2.5", "am": "-4e-1", "lm": "0", "zip": "10117", "version": "1.3"},
    ]
    (tmp_path / "a.jsonl").write_text(json.dumps({"id": "u", "hyps": hyps}))
    trees = open_dataset(tmp_path / "a.jsonl").blocks[0].trees
    assert list(trees.values) == ["1.5", "2.5"]
    assert {x: s.tolist() for x, s in trees.scores.items()} == {"am": [-3.1, -0.4], "lm": [-2, 0]}
