"""Gold on which people disagreed says so, in whatever form it travels."""

import json
from pathlib import Path

import pytest

from aaf_desktop.importing.attaching_gold import with_gold
from aaf_desktop.importing.opening import open_dataset
from aaf_desktop.stores.gold.judgment_forms import load_judgments
from aaf_desktop.stores.runs.run_files import save_run
from aaf_desktop.study.merging.gathering import read_answers
from aaf_desktop.study.merging.merged_gold import Merger
from tests.study.cases import OTHER_TEXT, results_file, toy_study
from tests.toy import TEXT, toy_run

FROZEN = Path(__file__).parents[1] / "frozen"
AT_ODDS = {"a": {"bass (fish)": 2, "food": 2}, "b": {"bass (singer)": 2, "food": 2}}


@pytest.fixture
def merge(aaf, tmp_path):
    study = toy_study(tmp_path / "s.aafstudy").parts[0]
    files = [results_file(study, tmp_path, name, values) for name, values in AT_ODDS.items()]

    def merged(name, *options):
        assert aaf("study", "merge", *files, "-o", tmp_path / name, *options).code == 0
        return load_judgments(tmp_path / name, toy_run())

    return merged


@pytest.mark.parametrize("name", ["gold.json", "gold.csv", "gold.eval.json"])
def test_every_form_of_the_gold_keeps_the_caution_until_it_no_longer_holds(merge, name):
    (caution,) = merge(name).cautions
    assert caution.startswith("Agreement is too low") and "in Senses" in caution
    assert "Topics" not in caution
    assert merge(name, "--without", "b").cautions == []


@pytest.mark.parametrize("name", ["gold.json", "gold.csv", "gold.eval.json"])
def test_every_form_of_the_gold_says_that_a_model_labelled_it(merge, name):
    by_model = merge(name, "--model-labelled")
    assert by_model.model_labelled and by_model.low_agreement
    assert not merge(name).model_labelled


def test_eagles_labels_get_no_key_that_its_evaluator_would_reject(merge, tmp_path):
    save_run(toy_run(), tmp_path / "runs" / "r.json")
    caution = merge("runs/r.json.eval.json").low_agreement
    document = json.loads((tmp_path / "runs" / "r.json.eval.json").read_text("utf-8"))
    assert list(document) == ["classificationPerLayer"]
    assert open_dataset(tmp_path / "runs").judgments.cautions == [caution]


@pytest.mark.parametrize("name", ["set.aafset", "folder"])
def test_a_data_set_keeps_the_caution_with_the_gold(aaf, merge, tmp_path, name):
    gold = merge("gold.csv")
    save_run(toy_run(), tmp_path / "runs" / "r.json")
    with_gold(open_dataset(tmp_path / "runs"), gold=gold).save(tmp_path / name)
    assert open_dataset(tmp_path / name).judgments.cautions == gold.cautions != []


def test_gold_of_version_2_gets_the_caution_from_its_table_of_agreement(merge, tmp_path):
    gold = merge("gold.json")
    document = json.loads((tmp_path / "gold.json").read_text("utf-8"))
    del document["low_agreement"]
    (tmp_path / "old.json").write_text(json.dumps(document | {"version": 2}))
    assert load_judgments(tmp_path / "old.json").cautions == gold.cautions != []


def test_gold_of_version_3_opens_with_its_caution():
    gold = load_judgments(FROZEN / "judgments-3.json")
    assert len(gold) == 1 and "alpha 0.10 in Senses" in gold.low_agreement


def test_merged_labels_from_elsewhere_carry_the_caution(aaf, tmp_path):
    (tmp_path / "t.csv").write_text("worker,item,label\na,1,x\nb,1,y\nc,1,x\na,2,y\nb,2,x\nc,2,y\n")
    assert aaf("study", "merge", tmp_path / "t.csv", "-o", tmp_path / "l.csv").code == 0
    assert (tmp_path / "l.caution.txt").read_text().startswith("Agreement is too low")


def test_a_follow_up_study_inherits_the_caution_of_what_was_pre_classified(merge, tmp_path):
    earlier = merge("gold.json")
    study = toy_study(tmp_path / "t.aafstudy", [TEXT, OTHER_TEXT], preclassified=earlier).parts[0]
    gathered = read_answers([results_file(study, tmp_path, "c", {})])
    assert Merger.of(gathered).gold({}).cautions == earlier.cautions
