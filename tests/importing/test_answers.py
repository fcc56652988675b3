"""Samples and their answers, from rows to figures."""

import itertools
import math
import sys
from pathlib import Path

import pytest

from aaf_desktop import compare, diagnose, open_dataset
from aaf_desktop.basics.errors import AafError
from aaf_desktop.importing.answers import AnswerRuleNeeded
from aaf_desktop.importing.importer import dataset_from_rows, import_hypotheses
from aaf_desktop.measuring.diagnosis.differences import distinct_results
from aaf_desktop.metrics import answer_rules
from aaf_desktop.study.study_file import load_study
from aaf_desktop.trees.gold.judgments import Judgment, Verdict, subject
from aaf_desktop.trees.gold.references import References
from aaf_desktop.trees.hypothesis_rows import RowCollector

SUMS = {"a": "778", "b": "455", "c": "122", "d": "664"}
RIGHT = {"a": "7", "b": "5", "c": "2", "d": "4"}
FIGURES = (0.25, 0.75, 1.0)
OPENINGS = ("Well, that", "I think it", "In short, this")


def rows_of(form="{}", texts=SUMS, **fields):
    return [
        {"text_id": text_id, "value": form.format(answer, opening=opening), **fields}
        for text_id, answers in texts.items()
        for answer, opening in zip(answers, itertools.cycle(OPENINGS))
    ]


def figures(diagnosis):
    return diagnosis.greedy, diagnosis.chosen, diagnosis.best


def label(is_right):
    return Judgment(Verdict.CORRECT if is_right else Verdict.WRONG, "import")


@pytest.mark.parametrize(
    ("fields", "scales", "scale"),
    [
        ({}, {}, "sample"),
        ({"confidence": 0.5}, {}, "probability"),
        ({"rank": 1}, {}, None),
        ({}, {"result": "score"}, "score"),
        ({"confidence": 0.5}, {"result": "sample"}, "sample"),
    ],
)
def test_repeated_values_are_samples_unless_something_orders_them(fields, scales, scale):
    data = import_hypotheses(rows_of(**fields), scales=scales)
    assert data["a"].tree.layers[0].scale == scale


def test_a_list_whose_values_differ_is_no_set_of_samples():
    assert diagnose(rows_of(texts={"a": "781", "b": "456"}), RIGHT).pass_at == {}


@pytest.mark.parametrize(
    "form",
    ["{opening} is \\boxed{{{}}}, in 2 steps.", "{opening} makes 3 parts and ${}.00 in all."],
)
def test_a_plain_rule_is_found_and_shows_that_the_solutions_were_drawn(form):
    diagnosis = diagnose(rows_of(form), RIGHT)
    assert (diagnosis.rating, diagnosis.metric) == ("VOTE", "accuracy")
    assert figures(diagnosis) == FIGURES
    assert diagnosis.rows[1]["chosen_value"] == "5"


def test_where_no_rule_is_plain_the_user_is_asked():
    rows = rows_of("{opening} is town_{} or so, I would say today", scale="sample")
    right = {text_id: f"town_{answer}" for text_id, answer in RIGHT.items()}
    with pytest.raises(AnswerRuleNeeded, match="--answer"):
        diagnose(rows, right)
    assert figures(diagnose(rows, right, answer=r"regex:town_\d")) == FIGURES
    assert diagnose(rows, right, answer="whole").best == 0
    with pytest.raises(AafError, match="finds no answer"):
        diagnose(rows, right, answer="boxed")


def test_references_that_are_worked_solutions_give_their_answers_too():
    worked = {text_id: f"Take 10 less some of it.\n#### {x}" for text_id, x in RIGHT.items()}
    assert figures(diagnose(rows_of("{opening} is {}.", scale="sample"), worked)) == FIGURES


@pytest.mark.parametrize("store", ["folder", "file.aafset"])
def test_answers_are_stored_so_that_opening_runs_no_code(tmp_path, monkeypatch, store):
    (tmp_path / "own_rule.py").write_text("def last(value):\n    return value[-1]\n")
    monkeypatch.syspath_prepend(tmp_path)
    rows = rows_of("{opening} is x{}")
    open_dataset(rows, references=RIGHT, answer="own_rule:last").save(tmp_path / store)
    (tmp_path / "own_rule.py").write_text("raise SystemExit")
    del sys.modules["own_rule"], answer_rules._named_functions["own_rule:last"]

    assert figures(diagnose(tmp_path / store)) == FIGURES
    assert figures(diagnose(tmp_path / store, RIGHT)) == FIGURES
    assert figures(diagnose(tmp_path / store, RIGHT, answer="regex:x(.)")) == FIGURES
    assert open_dataset(tmp_path / store)["a"].path(0).result == [["Well, that is x7"]]


def test_the_frozen_samples_open_whole():
    data = open_dataset(Path(__file__).parents[1] / "frozen" / "dataset-2-samples.aafset")
    diagnosis = diagnose(data)
    assert figures(diagnosis) == FIGURES
    assert diagnosis.sample_totals.tokens == 66
    assert data["a"].path(2).result == [["In short, this is \\boxed{8}"]]


def graded_by_their_file():
    """The file's extraction and grade are wrong for the first sample."""
    collector = RowCollector()
    for value, answer in (("So \\boxed{7}", "8"), ("Or \\boxed{9}", "9")):
        collector.add("a", "solution", value, answer=answer, label=label(answer == "9"))
    rows = collector.finish({"solution": "sample"}, References({"solution": {"a": {"7": 1.0}}}))
    return dataset_from_rows(rows)


@pytest.mark.parametrize(
    ("given", "greedy"), [({}, 0), ({"answer": "boxed"}, 1), ({"references": {"a": "7"}}, 1)]
)
def test_a_files_own_answers_and_grades_count_unless_others_are_given(given, greedy):
    assert diagnose(graded_by_their_file(), **given).greedy == greedy


def test_samples_with_one_answer_keep_grades_that_differ():
    collector = RowCollector()
    collector.add("a", "solution", "By luck, 7", answer="7", label=label(False))
    collector.add("a", "solution", "By proof, 7", answer="7", label=label(True))
    diagnosis = diagnose(dataset_from_rows(collector.finish({"solution": "sample"})))
    assert (diagnosis.greedy, diagnosis.pass_at[1]) == (0, 0.5)


def test_curves_over_unjudged_samples_are_called_lower_bounds():
    marks = ("no", "", "")
    rows = [x | {"correct": m} for x, m in zip(rows_of(texts={"a": "778"}), marks, strict=True)]
    said = str(diagnose(rows))
    assert "gives at least 0.0 %" in said and "count 1 unjudged sample as wrong" in said


def test_samples_without_an_answer_are_counted_are_wrong_and_do_not_vote():
    rows = rows_of(texts={"a": ["", "", "7"], "b": ["", "", ""]}, scale="sample")
    diagnosis = diagnose(rows, {"a": "7", "b": "5"})
    assert figures(diagnosis) == (0, 0.5, 0.5)
    assert diagnosis.pass_at[1] == pytest.approx(1 / 6)
    assert diagnosis.vote_at[2] == pytest.approx(1 / 3, abs=0.04)
    assert "no answer in 5 of 6 samples" in str(diagnosis)


def test_mathematics_is_equal_by_default_and_its_spelling_does_not_tell_the_truth():
    rows = rows_of(texts={"a": ["3", "3", r"\frac12", "0.5", r"\dfrac{2}{4}"]})
    diagnosis = diagnose(rows, {"a": r"\frac{1}{2}"})
    assert (diagnosis.chosen, diagnosis.pass_at[1]) == (1, pytest.approx(0.6))
    assert diagnosis.rows[0]["chosen_value"] == r"\frac12"


@pytest.mark.parametrize(
    ("scores", "chosen"), [([0.9, 0.5, 0.5], 0), ([0.9, 0.4, 0.4], 1), ([-1, -3, -3], 1)]
)
def test_a_vote_can_be_weighted_by_a_score(scores, chosen):
    rows = rows_of(texts={"a": "788"}, scale="sample")
    rows = [row | {"reward": score} for row, score in zip(rows, scores, strict=True)]
    assert diagnose(rows, {"a": "7"}, rating="VOTE-reward").chosen == chosen


def test_the_curves_agree_with_trying_every_draw():
    answers, rewards = "7881787", [3, 6, 1, 0, 7, 2, 5]
    rows = rows_of(texts={"a": answers}, scale="sample")
    diagnosis = diagnose(
        [x | {"reward": r} for x, r in zip(rows, rewards, strict=True)], {"a": "7"}
    )
    assert list(diagnosis.pass_at) == [1, 2, 3, 4, 5, 7]
    for k, figure in diagnosis.pass_at.items():
        draws = list(itertools.permutations(range(7), k))
        best = [answers[max(draw, key=rewards.__getitem__)] for draw in draws]
        drawn = ["".join(answers[n] for n in draw) for draw in draws]
        voted = [max(each, key=each.count) for each in drawn].count("7") / len(draws)
        assert figure == pytest.approx(1 - math.comb(4, k) / math.comb(7, k))
        assert diagnosis.score_at["reward"][k] == pytest.approx(best.count("7") / len(draws))
        assert diagnosis.vote_at[k] == (
            pytest.approx(voted, abs=0.1) if k < 7 else diagnosis.chosen
        )


@pytest.mark.parametrize("store", ["folder", "file.aafset"])
def test_the_best_named_system_is_greedy_and_breaks_ties(tmp_path, store):
    collector = RowCollector()
    for text_id, answers in {"a": "17", "b": "45", "c": "21"}.items():
        for system, answer in zip(("small", "large"), answers, strict=True):
            collector.add(text_id, "solution", answer, description=system)
    dataset_from_rows(collector.finish({"solution": "system"})).save(tmp_path / store)
    diagnosis = diagnose(tmp_path / store, {x: RIGHT[x] for x in "abc"})
    assert figures(diagnosis) == pytest.approx((2 / 3, 2 / 3, 1))
    assert diagnosis.data()["pass_at"] is None
    assert "the best single system, large" in str(diagnosis)


def test_two_models_are_compared_by_their_answers():
    first = open_dataset(rows_of("{opening} is \\boxed{{{}}}"), references=RIGHT)
    second = rows_of("\\boxed{{\\frac{{{}}}{{1}}}}", {x: 3 * RIGHT[x] for x in RIGHT})
    assert compare(first, second).data()["gain"]["change"] == 0.25


def test_a_study_asks_once_about_each_answer(aaf, tmp_path):
    rows = rows_of("{opening} is \\boxed{{{}}}", {"a": "778"}, text="3 + 4")
    rows.append({"text_id": "a", "value": "I give up"})
    data = import_hypotheses(rows)
    data.save(tmp_path / "sums.aafset")
    made = aaf("study", "create", tmp_path / "sums.aafset", "-o", tmp_path / "s.aafstudy")
    assert made.code == 0, made.err
    (text,) = load_study(tmp_path / "s.aafstudy").texts
    assert [x.value for rivals in text.sets for x in rivals.candidates] == ["7", "8"]
    assert frozenset([subject(0, None, "7")]) in distinct_results(data["a"])[0]
