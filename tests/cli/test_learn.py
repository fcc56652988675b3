import pytest

from tests.lists import noisy_lists, write_lists, write_references


@pytest.fixture
def lists(tmp_path):
    texts, right = noisy_lists(30, sign="score")
    references = write_references(tmp_path / "right.csv", "intent", right)
    return write_lists(tmp_path / "lists.csv", texts), "--references", references


def test_learn_prints_held_out_figures_and_its_file_works_in_other_commands(aaf, lists, tmp_path):
    file, scorer = tmp_path / "mine.json", tmp_path / "scorer.py"
    found = aaf("learn", *lists, "-o", file, "--export", scorer, "--json").json
    assert found["greedy"] < found["held_out"] == found["best"] == 1
    assert found["gain"]["change"] == pytest.approx(1 - found["greedy"])
    measured = aaf("diagnose", *lists, "--rating", file, "--json")
    assert (measured.json["rating"], measured.json["chosen"]) == ("mine", 1)
    assert measured.json["held_out_texts"] == 30
    assert "held out on the 30 texts" in aaf("ranks", *lists, "--rating", file).out
    assert "rated by mine (held out)" in aaf("rate", lists[0], "--rating", file).out
    assert aaf("export", lists[0], "--rating", file, "-o", tmp_path / "chosen.csv").code == 0
    again = aaf("learn", *lists, "-o", file, "--export", scorer)
    assert again.code == 0 and "On held-out texts, learning raises accuracy" in again.out


@pytest.mark.parametrize("command", ["diagnose", "ranks", "export"])
def test_commands_name_the_score_that_new_data_lacks(aaf, lists, tmp_path, command):
    aaf("learn", *lists, "-o", tmp_path / "mine.json")
    texts = {n: [(h[0], h[1], h[3]) for h in own] for n, own in noisy_lists(30)[0].items()}
    new = write_lists(tmp_path / "new.csv", texts)
    more = ["-o", tmp_path / "chosen.csv"] if command == "export" else lists[1:]
    done = aaf(command, new, *more, "--rating", tmp_path / "mine.json")
    assert done.code == 2 and 'needs the score "lm"' in done.err


def test_a_named_rating_is_kept_among_the_users(aaf, lists):
    assert "Nothing was saved" in aaf("learn", *lists).err
    aaf("learn", *lists, "--name", "my best")
    assert aaf("diagnose", *lists, "--rating", "my best", "--json").json["chosen"] == 1
    assert 'cannot be named "vote"' in aaf("learn", *lists, "--name", "vote").err


def test_learn_overwrites_neither_its_gold_nor_the_users_code(aaf, lists, tmp_path):
    (tmp_path / "mine.py").write_text("print(1)")
    assert aaf("learn", *lists, "-o", lists[2]).code == 2
    assert aaf("learn", *lists, "--export", tmp_path / "mine.py").code == 2
    assert (tmp_path / "mine.py").read_text() == "print(1)"


def test_add_score_stores_what_diagnose_then_lists(aaf, lists, tmp_path):
    file = tmp_path / "data.aafset"
    assert "aaf import" in aaf("add-score", lists[0], "--scorer", "builtins:len").err
    aaf("import", *lists, "-o", file)
    added = aaf("add-score", file, "--scorer", "builtins:len", "--json").json
    assert added == {"name": "len", "layer": "intent", "scored": 180, "kept": 0}
    assert "len" in aaf("diagnose", file, "--json").json["ratings"]
    assert "already" in aaf("add-score", file, "--scorer", "builtins:len").out
