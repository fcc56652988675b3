import ast
import csv
import gzip
import re
import runpy
import subprocess
import sys
from unittest.mock import patch

import numpy as np
import pytest

from aaf_desktop import learn, open_dataset
from aaf_desktop.importing.importer import dataset_from_rows
from aaf_desktop.learning.scorer_file import export_scorer
from aaf_desktop.learning.selection import CANDIDATES, SettingsChooser
from aaf_desktop.ratings.learned.learned_rating import LearnedRating, blank_layer
from aaf_desktop.ratings.ordering import chosen_paths
from aaf_desktop.trees.dataset import block_of
from aaf_desktop.trees.hypothesis_rows import RowCollector
from tests.lists import noisy_lists, open_lists, write_references


def as_given(hypotheses):
    return [
        {
            "value": value,
            "confidence": confidence,
            "scores": next((x for x in more if isinstance(x, dict)), {}),
            "children": as_given(next((x for x in more if isinstance(x, list)), [])),
        }
        for value, confidence, *more in hypotheses
    ]


def run_alone(path):
    return subprocess.run([sys.executable, "-I", "-S", path], capture_output=True, text=True)


def test_the_scorer_runs_on_the_standard_library_and_checks_its_vectors(by_word, tmp_path):
    path = by_word.export(tmp_path / "scorer.py")
    assert run_alone(path).stdout == "All 3 test vectors pass.\n"
    source = path.read_text("utf-8")
    ast.parse(source, feature_version=(3, 9))
    path.write_text(source.replace("math.log1p(self._ranks[n])", "9.0"), "utf-8")
    assert "Test vector 1 fails" in run_alone(path).stderr


@pytest.mark.parametrize("scale", ["probability", "cost"])
def test_the_scorer_rates_raw_numbers_as_the_product_does(tmp_path, scale):
    texts, right = noisy_lists(30, sign="score")
    texts = {
        n: [(value, p, {"lm_loss": -own["lm"]}, below) for value, p, own, below in hypotheses]
        for n, hypotheses in texts.items()
    }
    data = open_lists(tmp_path, texts, scale=scale)
    found = learn(data, right)
    scorer = runpy.run_path(found.export(tmp_path / "scorer.py"))
    scorer["check"]()
    for text_id, hypotheses in texts.items():
        ratings = [rating for rating, _ in scorer["rate"](as_given(hypotheses))]
        assert ratings == pytest.approx(
            sorted(found.rating.whole.rate(block_of(data[text_id])), reverse=True)
        )
        assert scorer["choose"](as_given(hypotheses))[-1]["value"] == right[text_id]
    with pytest.raises(ValueError, match="lack the score 'lm_loss'"):
        scorer["choose"]([{"value": "x", "confidence": 1}])


def test_a_path_that_was_cut_off_is_never_chosen(by_word, tmp_path):
    choose = runpy.run_path(by_word.export(tmp_path / "scorer.py"))["choose"]
    cut = {"value": "jazz please", "confidence": 0.9, "scores": {"lm": 0}, "final": False}
    other = {"value": "jazz peas", "confidence": 0.1, "scores": {"lm": 0}}
    assert (choose([cut, other]), choose([cut]), choose([])) == ([other], [], [])


def test_neither_file_holds_a_text_or_a_word_of_few_texts_or_of_few_groups(tmp_path):
    texts, right, words, speakers = {}, {}, {}, {}
    for n in range(120):
        name = f"Few{n % 40}x Pair{n % 10 // 2}x"  # in three texts; in those of two speakers
        values = [f"call {name} please", "call peas"][:: (-1) ** (n % 3)]
        texts[f"t{n}"] = [(values[0], 0.6), (values[1], 0.4)]
        right[f"t{n}"], words[f"t{n}"] = f"call {name} please", f"I am {name} at Secret{n}"
        speakers[f"t{n}"] = f"s{n % 10}"
    data = open_lists(tmp_path, texts, words=words)
    references = write_references(tmp_path / "r.csv", "speech", right, speakers)

    def written(group):
        with patch.object(SettingsChooser, "choose", return_value=CANDIDATES[-1]):
            learnt = learn(data, references, group=group)
        files = learnt.save(tmp_path / "rating.json"), learnt.export(tmp_path / "scorer.py")
        return "".join(file.read_text("utf-8") for file in files).lower()

    assert set(re.findall(r"(please|few\d+x|pair\dx|secret)", written(None))) == {"please"}
    assert "pair0x" in written("none") and "few0x" not in written("none")


def test_words_stay_data(tmp_path):
    odd = '"""\'\'\'\\ {x} \u202e\nraise SystemExit("ran") # é'
    layer = blank_layer(odd) | {"words": {"value": {odd: {"": 1.0}}}}
    export_scorer(LearnedRating(odd, [layer], odd, [odd]), tmp_path / "scorer.py")
    scorer = runpy.run_path(tmp_path / "scorer.py", run_name="__main__")
    assert scorer["ABOUT"] == [odd] * 3
    assert scorer["choose"]([{"value": "a"}, {"value": odd}]) == [{"value": odd}]


def test_the_scorer_picks_the_products_path_on_every_turn_of_the_dialogue_data(reference, tmp_path):
    folder = reference / "nbest" / "dialogue"
    data = open_dataset(folder / "turns.csv.gz", references=folder / "references.csv")
    found = learn(data.take(range(400)), layer="meaning", group="call")
    assert any(layer["words"] for layer in found.rating.whole.layers)
    choose = runpy.run_path(found.export(tmp_path / "scorer.py"))["choose"]
    roots, nodes, words, paths = {}, {}, {}, {}
    with gzip.open(folder / "turns.csv.gz", "rt", encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file):
            turn = row["text_id"]
            node = {"value": row["value"], "confidence": float(row["confidence"]), "children": []}
            nodes[turn, row["id"]], words[turn] = node, row["text"]
            if row["parent"]:
                node["path"] = paths[turn] = paths.get(turn, -1) + 1
                nodes[turn, row["parent"]]["children"].append(node)
            else:
                roots.setdefault(turn, []).append(node)
    ours = [
        chosen_paths(block.trees, found.rating.whole.rate(block)) - block.trees.path_offsets[:-1]
        for block in data.blocks
    ]
    theirs = [choose(roots[turn], words[turn])[-1]["path"] for turn in data.ids]
    assert theirs == np.concatenate(ours).tolist()


@pytest.mark.parametrize(("name", "module"), [("rescore.py", "rescore"), ("my-own.py", "scorer")])
def test_the_example_imports_the_file_by_its_name_where_python_can(by_word, tmp_path, name, module):
    assert f"from {module} import choose" in by_word.export(tmp_path / name).read_text("utf-8")


def test_samples_vote_by_their_answers_in_the_product_and_in_the_scorer(tmp_path):
    samples = [("no idea", ""), ("none", ""), ("hm", ""), ("1", "1"), ("so 2", "2"), ("2!", "2")]
    collector = RowCollector()
    for value, answer in samples:
        collector.add("q", "solution", value, None, answer=answer)
    (block,) = dataset_from_rows(collector.finish({"solution": "sample"})).blocks
    layer = blank_layer("solution", "sample") | {"measures": {"vote": 1.0}}
    rating = LearnedRating("votes", [layer])
    assert rating.rate(block) == pytest.approx([0, 0, 0, 1 / 6, 2 / 6, 2 / 6])
    export_scorer(rating, tmp_path / "scorer.py")
    choose = runpy.run_path(tmp_path / "scorer.py")["choose"]
    assert choose([{"value": x, "answer": answer} for x, answer in samples])[0]["value"] == "so 2"
