import csv
import json
import shutil

import pytest

from aaf_desktop.stores.gold.judgment_forms import load_judgments
from aaf_desktop.stores.gold.judgments_file import save_judgments
from aaf_desktop.stores.runs.run_files import load_run, save_run
from aaf_desktop.study.asking.participation import results_of, take_part
from aaf_desktop.study.merging.gathering import read_answers
from aaf_desktop.study.merging.merged_gold import keep_overrides
from aaf_desktop.study.results import save_results
from aaf_desktop.study.study_file import QuestionnaireField, load_study
from aaf_desktop.trees.gold.judgments import Judgments, Verdict, subject
from tests.study.cases import KNOWN, results_file, toy_study
from tests.toy import TEXT, toy_run

FISH = subject(0, "bass", "bass (fish)")


@pytest.fixture
def runs(tmp_path):
    for preset in ("none", "full"):
        save_run(toy_run(preset=preset), tmp_path / "runs" / f"{preset}.json")
    save_judgments(KNOWN, tmp_path / "runs" / "judgments.json")
    return tmp_path / "runs"


@pytest.fixture
def results(tmp_path):
    study = toy_study(tmp_path / "s.aafstudy").parts[0]
    answers = {"a": {"bass (fish)": 2, "food": 2}, "b": {"food": 2, "home": "open"}}
    return [results_file(study, tmp_path, name, values) for name, values in answers.items()]


def test_create_says_the_size_and_prints_an_invitation(aaf, runs, tmp_path):
    outcome = aaf("study", "create", runs, "-o", tmp_path / "s.aafstudy", "--contact", "Ada")
    assert "13 questions on 4 screens" in outcome.out and "send it to Ada" in outcome.out
    assert len(load_study(tmp_path / "s.aafstudy").questionnaire) == 4


def test_create_takes_the_researchers_own_texts_and_known_answers(aaf, runs, tmp_path):
    (tmp_path / "c.md").write_text("Einverständnis", "utf-16")
    (tmp_path / "q.csv").write_text('Form\nQuestion;Choices\nAge?;\nHand?;"left; right"\n')
    made = aaf(
        *("study", "create", runs, "-o", tmp_path / "s", "--json", "--question", "topics=About?"),
        *("--consent", tmp_path / "c.md", "--questionnaire", tmp_path / "q.csv"),
        *("--preclassify", runs / "judgments.json", "--checks", 1),
    ).json
    study = load_study(tmp_path / "s")
    assert (made["questions"], made["key"]) == (11, str(tmp_path / "s.aafkey"))
    assert (study.consent, study.prompts["Topics"]) == ("Einverständnis", "About?")
    assert study.questionnaire == (
        QuestionnaireField("Age?"),
        QuestionnaireField("Hand?", ("left", "right")),
    )


def test_mistakes_are_one_line_and_overwrite_nothing(aaf, runs, results, tmp_path):
    target = tmp_path / "out"
    for arguments, message in [
        (["create", runs, "-o", target, "--checks", 2], "need known answers"),
        (["create", runs, "-o", target, "--question", "why"], "names no layer"),
        (["create", runs, "-o", runs / "full.json"], "one of the inputs"),
        (["create", runs, "-o", tmp_path], "cannot have this name"),
        (["merge", *results, "-o", results[0]], "one of the inputs"),
        (["merge", *results, results[0], "-o", target], "imported twice"),
        (["agreement", runs / "full.json"], "not a results file"),
        (["agreement", runs], "there are no"),
    ]:
        outcome = aaf("study", *arguments)
        assert (outcome.code, outcome.err.count("\n")) == (2, 1) and message in outcome.err
    assert not target.exists()


def test_agreement_gives_figures_with_their_overlap(aaf, results):
    found = aaf("study", "agreement", *results, "--json").json
    assert [person["answered"] for person in found["participants"]] == [13, 12]
    _, topics, places = found["layers"]
    assert (topics["name"], topics["alpha"], topics["overlap"]) == ("Topics", 1, 4)
    assert topics["pairs"] == [
        {"participants": ["a", "b"], "kappa": 1, "overlap": 4, "undefined": None}
    ]
    assert places["alpha"] is None
    assert "undefined: all answers are of one class" in aaf("study", "agreement", *results).out


def test_merge_leaves_ties_out_until_they_are_decided(aaf, results, tmp_path):
    gold = tmp_path / "gold.json"
    merged = aaf("study", "merge", *results, "-o", gold, "--json").json
    assert [case["value"] for case in merged["undecided"]] == ["bass (fish)"]
    assert len(load_judgments(gold)) == 12 and load_judgments(gold).agreement
    keep_overrides(read_answers(results), {(TEXT, FISH): Verdict.CORRECT})
    assert "researcher decided 1" in aaf("study", "merge", *results, "-o", gold).out
    assert load_judgments(gold).of(TEXT)[FISH] == Verdict.CORRECT
    save_judgments(Judgments({TEXT: {FISH: Verdict.WRONG}}), tmp_path / "mine.json")
    aaf("study", "merge", *results, "-o", gold, "--overrides", tmp_path / "mine.json")
    assert load_judgments(gold).of(TEXT)[FISH] == Verdict.WRONG


def test_the_csv_of_answers_disarms_what_participants_typed(aaf, tmp_path):
    study = toy_study(tmp_path / "s.aafstudy").parts[0]
    interview = take_part(study, "=1+1", {})
    interview.note("@größe")
    interview.answer(2)
    interview.journal.close()
    save_results(results_of(study, interview.state), tmp_path / "r")
    aaf("study", "merge", tmp_path / "r", "-o", tmp_path / "g.csv", "--answers", tmp_path / "a.csv")
    text = (tmp_path / "a.csv").read_text("utf-8")
    assert text.startswith("\ufeff")
    (noted,) = (row for row in csv.DictReader(text[1:].splitlines()) if row["note"])
    assert (noted["participant"], noted["note"], noted["class"]) == ("'=1+1", "'@größe", "correct")


def test_eagles_labels_alone_merge_and_go_back_to_eagle(aaf, reference, tmp_path):
    source = reference / "eagle" / "test-explore.json.eval.json"
    files = [shutil.copy(source, tmp_path / f"{name}.eval.json") for name in "abc"]
    layers = aaf("study", "agreement", *files, "--json").json["layers"]
    assert [(layer["alpha"], layer["overlap"]) for layer in layers] == [(1, 10), (1, 20), (1, 12)]
    runs = [load_run(reference / "eagle" / "test-explore.json")]
    for to in ("eagle", "aaf"):
        assert aaf("study", "merge", *files, "-o", tmp_path / f"{to}.json", "--to", to).code == 0
        assert load_judgments(tmp_path / f"{to}.json", runs).of_run(runs[0]) == load_judgments(
            source, runs
        ).of_run(runs[0])
    assert json.loads((tmp_path / "eagle.json").read_text()).keys() == {"classificationPerLayer"}
