"""Tables of labels from other tools, how they are merged, and doubts about those who gave them."""

import csv
import json
import operator
import random

import pytest
from hypothesis import given

from aaf_desktop.stores.gold.judgment_forms import load_judgments
from aaf_desktop.stores.runs.run_files import save_run
from aaf_desktop.study.merging.gathering import gather
from aaf_desktop.study.merging.merge_rules import dawid_skene, majority
from aaf_desktop.study.merging.merged_gold import Merger
from aaf_desktop.trees.gold.judgments import Judgment, Verdict, subject
from tests.mutations import SAVED_AS, damaged
from tests.study.cases import KNOWN, results_file, toy_study
from tests.toy import TEXT, toy_run

TABLE = "worker,item,label\na,1,Käse\nb,1,Käse\nc,1,0\na,2,0\nb,2,Käse\na,007,1.0\nb,007,\n"


def rows_of(path):
    return list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))


@pytest.fixture
def merge(aaf, tmp_path):
    def merged(table, *options):
        (tmp_path / "t.csv").write_bytes(table if isinstance(table, bytes) else table.encode())
        outcome = aaf("study", "merge", tmp_path / "t.csv", "-o", tmp_path / "g.csv", *options)
        assert outcome.code == 0, outcome.err
        rows = rows_of(tmp_path / "g.csv")
        assert list(rows[0]) == ["item", "label"]
        return {row["item"]: row["label"] for row in rows}, outcome

    return merged


@pytest.mark.parametrize(
    "header", ["worker,item,label", "Annotator,Question,Answer", "rater,task_id,Response"]
)
def test_nominal_labels_merge_by_majority_and_keep_their_spelling(merge, header):
    labels, outcome = merge(TABLE.replace("worker,item,label", header))
    assert labels == {"1": "Käse", "007": "1.0"} and "undecided: 1 item" in outcome.out


@pytest.mark.parametrize("way", SAVED_AS)
def test_a_table_is_read_however_it_was_saved(merge, way):
    assert merge(SAVED_AS[way](TABLE))[0] == {"1": "Käse", "007": "1.0"}


@given(damaged(TABLE.encode()))
def test_a_damaged_table_merges_or_gives_our_error(tmp_path, data):
    (tmp_path / "t.csv").write_bytes(data)
    gathered, errors = gather([tmp_path / "t.csv"])
    assert len(gathered.files) + len(errors) == 1
    assert len(Merger.of(gathered, "dawid-skene").labels({})) < 20


def test_our_class_names_merge_by_the_sum_where_no_class_leads(merge):
    table = "worker,item,class\na,x,Correct\nb,x,rather_wrong\nc,x,skipped\n"
    assert merge(table)[0] == {"x": "rather correct"}


@pytest.mark.parametrize(
    ("row", "notice"),
    [
        ("ADA,2,1", 'workers: "ADA", "ada".'),
        ("ada.,2,1", 'workers: "ada", "ada.".'),
        ("ben,\uff117,1", 'items: "17", "\uff117".'),
        ("ben,17,1.0", 'labels: "1", "1.0".'),
    ],
)
def test_a_name_that_is_spelt_in_two_ways_is_pointed_out(merge, row, notice):
    table = "worker,item,label\nada,17,1\nada,170,0\nada,1.7,10\n"
    assert "nearly alike" not in merge(table)[1].err
    assert f"count as different {notice}" in merge(table + row)[1].err


def test_near_spellings_and_changed_labels_are_pointed_out(merge):
    labels, outcome = merge("worker,item,label\na,1,no\na,1,yes\na,2,Yes\n")
    assert labels == {"1": "yes", "2": "Yes"}
    assert "spelt nearly alike" in outcome.err and "The later one counts" in outcome.err


@pytest.mark.parametrize(
    ("table", "output", "message"),
    [
        ("who,item,label\na,1,x\n", "g.csv", "needs a column for the worker"),
        ("worker,item,label\n,1,x\n", "g.csv", 'line 2: there is a label, but no "worker"'),
        ("worker,item,label\na,1,\n", "g.csv", "holds no labels"),
        (TABLE, "g.json", "cannot become judgments"),
        (TABLE, "t.csv", "one of the inputs"),
    ],
)
def test_a_table_that_cannot_be_merged_so_is_explained(aaf, tmp_path, table, output, message):
    (tmp_path / "t.csv").write_text(table, "utf-8")
    outcome = aaf("study", "merge", tmp_path / "t.csv", "-o", tmp_path / output)
    assert outcome.code == 2 and message in outcome.err
    assert [path.name for path in tmp_path.iterdir()] == ["t.csv"]


def test_dawid_skene_outvotes_those_who_guess():
    chance = random.Random(0)
    truth = chance.choices("xyz", k=150)
    items = [
        {f"sound {n}": right if chance.random() < 0.95 else "x" for n in range(2)}
        | {f"lazy {n}": chance.choice("xxxxyz") for n in range(3)}
        for right in truth
    ]
    merged = [majority(votes.values()) for votes in items], dawid_skene(items)
    by_majority, weighed = (sum(map(operator.eq, labels, truth)) for labels in merged)
    assert by_majority < 0.7 * len(truth) and weighed > 0.9 * len(truth)
    assert dawid_skene([{"a": "x", "b": "y"}, {}]) == [None, None]


def test_dawid_skene_gives_an_item_only_a_label_that_someone_gave_it():
    agreed = {"a": "x", "b": "x", "c": "x"}
    items = [agreed, {"c": "y"}, agreed, {"a": "y", "b": "y", "c": "x"}]
    assert dawid_skene(items) == ["x", "y", "x", "y"]


def test_the_crowd_gives_the_reference_figures_in_a_summary(aaf, reference, merge):
    crowd = reference / "nbest" / "crowd"
    (layer,) = aaf("study", "agreement", crowd / "answers.csv", "--json").json["layers"]
    assert layer["alpha"] == pytest.approx(0.24148, abs=5e-6)
    assert aaf("study", "agreement", crowd / "answers.csv").out.count("\n") < 40
    truth = {(row["item"], row["label"]) for row in rows_of(crowd / "truth.csv")}
    table = (crowd / "answers.csv").read_bytes()
    by_majority, _ = merge(table)
    assert (len(by_majority), len(truth & by_majority.items())) == (800 - 65, 685)
    assert len(truth & merge(table, "--method", "dawid-skene")[0].items()) >= 740


def test_a_studys_questions_go_out_as_a_table_and_come_back_as_gold(aaf, tmp_path):
    save_run(toy_run(), tmp_path / "run.json")
    create = "study", "create", tmp_path / "run.json", "-o", tmp_path / "s.aafstudy"
    aaf(*create, "--table", tmp_path / "q.csv")
    asked = rows_of(tmp_path / "q.csv")
    back = tmp_path / "elsewhere" / "labels.csv"
    back.parent.mkdir()
    lines = (f"m,{r['item']},{'correct' if 'fish' in r['candidate'] else 'wrong'}" for r in asked)
    back.write_text("\n".join(["worker,item,label", *lines]))
    assert aaf("study", "merge", back, "-o", tmp_path / "g.json", "--model-labelled").code == 0
    gold = load_judgments(tmp_path / "g.json").with_origins(TEXT)
    assert len(gold) == len(asked) == 13
    assert gold[subject(0, "bass", "bass (fish)")] == Judgment(Verdict.CORRECT, "study", True)

    (tmp_path / "no.csv").write_text(back.read_text().replace("wrong", "no"))
    refused = aaf("study", "merge", tmp_path / "no.csv", "-o", tmp_path / "g.json")
    assert "Write them as correct, rather correct, rather wrong, wrong" in refused.err

    back.write_text(back.read_text() + "\nm,1.23E+15,wrong")
    assert "does not ask 1 item" in aaf("study", "agreement", back).err
    (tmp_path / "q.csv").write_text(
        (tmp_path / "q.csv").read_text("utf-8").strip() + "wrong", "utf-8"
    )
    assert "--force" in aaf(*create, "--table", tmp_path / "q.csv").err


def test_the_table_of_single_answers_gives_the_same_agreement_again(aaf, tmp_path):
    study = toy_study(tmp_path / "s.aafstudy").parts[0]
    answers = {"a": {"bass (fish)": 2, "food": 2}, "b": {"food": 1, "home": None}}
    files = [results_file(study, tmp_path, name, own) for name, own in answers.items()]
    aaf("study", "merge", *files, "-o", tmp_path / "g.json", "--answers", tmp_path / "a.csv")
    again = aaf("study", "agreement", tmp_path / "a.csv", "--json").json
    assert again["layers"] == aaf("study", "agreement", *files, "--json").json["layers"]


def timed(path, seconds):
    document = json.loads(path.read_text("utf-8"))
    for reply in document["texts"][0]["replies"]:
        reply["seconds"] = seconds
    path.write_text(json.dumps(document))
    return path


def test_haste_failed_checks_and_low_agreement_are_put_into_words(aaf, tmp_path):
    study = toy_study(tmp_path / "s.aafstudy", known=KNOWN).parts[0]
    right = {"bass (fish)": 2, "food": 2, "kitchen": 2}
    files = [
        timed(results_file(study, tmp_path, "quick", {}, usual=2), 0.1),
        timed(results_file(study, tmp_path, "brisk", right), 0.3),
        *(timed(results_file(study, tmp_path, name, right), 2.0) for name in ("ada", "ben")),
    ]
    printed = aaf("study", "agreement", *files).out
    assert "brisk answered too fast to have read the questions (0.9 s a screen, 12 % of" in printed
    assert "failed 1 of 2 attention checks, and disagrees with everyone" in printed
    (low,) = [line for line in printed.splitlines() if line.startswith("Agreement is too low")]
    assert "in Senses" in low and "in Topics" in low
    assert "field of study" in printed and "native language" not in printed
    merge = "study", "merge", *files, "-o", tmp_path / "g.json"
    assert "quick answered too fast" in aaf(*merge).err
    sound = aaf(*merge, "--without", "Quick", "--without", "brisk", "--json").json
    assert sound["doubts"] == [] and "left out 2 participants" in sound["origin"]
    assert 'Did you mean "quick"' in aaf(*merge, "--without", "quik").err
