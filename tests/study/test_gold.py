import shutil
from collections import Counter
from itertools import product

import pytest

from aaf_desktop.basics.errors import AafError
from aaf_desktop.stores.gold.judgment_forms import load_judgments, save_eagle_judgments
from aaf_desktop.stores.runs.run_files import save_run
from aaf_desktop.study.merging.gathering import gather, read_answers
from aaf_desktop.study.merging.gold_export import export_gold
from aaf_desktop.study.merging.merge_rules import majority
from aaf_desktop.study.merging.merged_gold import Merger
from aaf_desktop.study.merging.quality import records_of
from aaf_desktop.study.study_file import kept_key_path
from aaf_desktop.trees.gold.judgments import Verdict, subject
from tests.study.cases import KNOWN, OTHER_TEXT, results_file, toy_study
from tests.toy import TEXT, toy_run

FISH, FOOD = subject(0, "bass", "bass (fish)"), subject(1, None, "food")


def test_three_participants_merge_by_the_rule_of_the_thesis():
    for votes in product(Verdict, repeat=3):
        usual, times = Counter(votes).most_common(1)[0]
        assert majority(votes) == (usual if times > 1 else sum(votes))


@pytest.mark.parametrize(
    ("votes", "merged"),
    [
        ([], None),
        ([-1], -1),
        ([2, -2], None),
        ([2, 1], 2),
        ([2, -1], 1),
        ([-2, -2, -1, -1], -2),
        ([2, 2, -2, -2, -1], -1),
        ([-1, -1, 2, 1], -1),
    ],
)
def test_the_single_most_frequent_class_wins_or_else_the_clipped_sum(votes, merged):
    assert majority([Verdict(vote) for vote in votes]) == merged


@pytest.fixture
def study(tmp_path):
    return toy_study(tmp_path / "s.aafstudy").parts[0]


def test_disagreements_come_worst_first_and_overrides_decide_them(study, tmp_path):
    files = [
        results_file(
            study, tmp_path, "a", {"bass (fish)": 2, "food": 2, "home": -1, "sport": None}
        ),
        results_file(study, tmp_path, "b", {"food": 1, "home": 1, "sport": 1}),
    ]
    merger = Merger.of(read_answers(files))
    assert [case.key[1].value for case in merger.disputes({})] == ["bass (fish)", "home", "food"]
    plain = merger.gold({})
    assert FISH not in plain.of(TEXT) and "undecided: 2 hypotheses" in plain.origin
    assert plain.of(TEXT)[subject(1, None, "sport")] == Verdict.RATHER_CORRECT
    decided = merger.gold({(TEXT, FISH): Verdict.CORRECT, (TEXT, FOOD): Verdict.WRONG})
    assert (decided.of(TEXT)[FISH], decided.of(TEXT)[FOOD]) == (Verdict.CORRECT, Verdict.WRONG)
    assert "2 participants" in decided.origin and "researcher decided 2" in decided.origin
    assert [row[3] for row in decided.agreement[0].rows] == [5, 4, 3]


def test_another_study_and_a_second_import_are_caught_and_cost_only_themselves(study, tmp_path):
    other = toy_study(tmp_path / "t.aafstudy", title="Another").parts[0]
    files = [
        results_file(study, tmp_path, "ada", {"food": "open"}),
        results_file(other, tmp_path, "bob", {}),
        shutil.copy(results_file(study, tmp_path / "later", " Ada", {}), tmp_path / "renamed.json"),
        results_file(study, tmp_path, "cy", {}),
    ]
    gathered, errors = gather(files)
    assert [person.name for person in gathered.participants] == ["ada", "cy"]
    assert [error.file for error in errors] == [str(files[1]), str(files[2])]
    assert "another study" in errors[0].cause
    assert all(words in errors[1].cause for words in ("twice", "with 12", "with 13"))


def test_one_person_may_answer_several_parts(tmp_path):
    parts = toy_study(tmp_path / "s.aafstudy", [TEXT, OTHER_TEXT], part_minutes=0.1).parts
    for part in parts:
        results_file(part, tmp_path / "back", "ada", {})
    (ada,) = read_answers([tmp_path / "back"]).participants
    assert (len(ada.files), len(ada.verdicts)) == (2, 26)


def test_checks_and_preclassified_answers_come_from_the_key(tmp_path):
    study = toy_study(tmp_path / "s.aafstudy", preclassified=KNOWN, known=KNOWN).parts[0]
    back = tmp_path / "back"
    results_file(study, back, "careful", {"bass (fish)": 1, "home": None, "music": "open"})
    results_file(study, back, "lazy", {})
    gathered = read_answers([back])
    careful, lazy = records_of(gathered)
    assert [(c.checks_passed, c.checks_answered) for c in (careful, lazy)] == [(2, 2), (1, 2)]
    assert (careful.completion, careful.skipped, lazy.completion) == (10 / 12, 1, 1)
    assert "testing" in careful.questionnaire.values()
    gold = Merger.of(gathered).gold({})
    assert KNOWN.of(TEXT).items() <= gold.of(TEXT).items() and gold.model_labelled

    kept_key_path(study.id).unlink()
    assert "was not found" in read_answers([back]).notices[0]
    assert read_answers([back, tmp_path / "s.aafkey"]).key == gathered.key


def eagle_file(path, **classes):
    labels = {subject(0, None, f"bass ({name})"): Verdict(v) for name, v in classes.items()}
    save_eagle_judgments(labels, path)
    return path


def test_eagles_labels_meet_the_results_under_their_words(study, tmp_path):
    results = results_file(study, tmp_path, "a", {"bass (fish)": 2})
    merger = Merger.of(read_answers([eagle_file(tmp_path / "b.eval.json", fish=1), results]))
    assert [(case.key[1], case.votes) for case in merger.disputes({})] == [(FISH, {"a": 2, "b": 1})]
    with pytest.raises(AafError, match="not in this study"):
        read_answers([results, eagle_file(tmp_path / "c.eval.json", voice=1)])


def test_the_evaluators_folders_tell_text_and_participant(tmp_path):
    texts = [TEXT, "eat the bass"]
    for name, (number, text) in product(["ada", "bob"], enumerate(texts)):
        save_run(toy_run(text), tmp_path / name / f"{number}.json")
        eagle_file(tmp_path / name / f"{number}.json.eval.json", fish=number + 1)
    gathered = read_answers([tmp_path])
    assert [person.name for person in gathered.participants] == ["ada", "bob"]
    gold = Merger.of(gathered).gold({})
    assert [list(gold.of(text).values()) for text in texts] == [[1], [2]]


def test_labels_with_nothing_in_common_are_not_mixed_in_silence(tmp_path):
    files = [eagle_file(tmp_path / "a.eval.json", fish=2), eagle_file(tmp_path / "b.json", voice=2)]
    assert "same text" in read_answers(files).notices[0]
    with pytest.raises(AafError, match="twice"):
        read_answers([files[0], files[0]])


@pytest.mark.parametrize(("to", "name"), [("aaf", "g.json"), ("csv", "g.csv"), ("eagle", "g")])
def test_every_export_is_read_back(tmp_path, to, name):
    study = toy_study(tmp_path / "s.aafstudy", [TEXT, OTHER_TEXT]).parts[0]
    gathered = read_answers([results_file(study, tmp_path, "a", {"bass (fish)": 2, "home": 1})])
    gold, runs = Merger.of(gathered).gold({}), [toy_run(TEXT), toy_run(OTHER_TEXT)]

    def facts(judgments):
        texts = [(t, judgments.of(t)) for t in (TEXT, OTHER_TEXT)]
        return {(t, s.layer, s.value, v) for t, verdicts in texts for s, v in verdicts.items()}

    files = export_gold(gold, gathered, tmp_path / name, to)
    assert len(files) == (2 if to == "eagle" else 1)
    assert set().union(*(facts(load_judgments(file, runs)) for file in files)) == facts(gold)
