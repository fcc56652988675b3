"""Real samples, against figures that were counted without AAF Desktop."""

import pytest

from aaf_desktop.files.places import SAMPLES

QWEN, GSM8K = "qwen/math_cot_100.jsonl.gz", "gsm8k/example_model_solutions.jsonl.gz"
GPQA = ["votes/gpqa.csv", "--references", "votes/gpqa.references.csv"]
MATH500 = ["votes/math500.csv", "--references", "votes/math500.references.csv"]
THOUGHTS = ["thoughts/game24_samples.json.gz", "--column", "correct=infos[].r"]


@pytest.fixture
def diagnose_in(aaf, reference, monkeypatch):
    def diagnose(folder, *arguments):
        monkeypatch.chdir(reference / folder)
        return aaf("diagnose", *arguments, "--json").json

    return diagnose


def counts(data):
    return [data["texts"], *(round(data[x] * data["texts"]) for x in ("greedy", "chosen", "best"))]


@pytest.mark.parametrize(
    ("arguments", "right", "pass_at", "totals"),
    [
        ([QWEN], [100, 90, 93, 96], {1: 91.00, 2: 93.29, 4: 95.10}, {}),
        ([QWEN, "--rating", "pred_score"], [100, 90, 94, 96], {}, {}),
        ([QWEN, "--answer", "boxed"], [100, 90, 93, 97], {}, {}),
        ([GSM8K], [1319, 742, 743, 887], None, {}),
        ([GSM8K, "--answer", "last-number"], [1319, 742, 743, 887], None, {}),
        (THOUGHTS, [100, 5, 9, 49], {1: 4.03, 10: 21.48}, {}),
        (["inspect/epochs.eval"], [2, 1, 1, 2], {1: 75}, {}),
        (["inspect/arc.json"], [3, 1, 1, 1], {}, {}),
        (GPQA, [198, 133, 142, 195], {1: 63.61, 10: 91.48}, {"tokens": 37_237_076}),
        (MATH500, [500, 466, 487, 497], {1: 92.28}, {"tokens": 48_049_677, "unanswered": 623}),
        ([*MATH500, "--answer", "whole"], [500, 445, 471, 491], {}, {}),
    ],
    ids=lambda given: " ".join(given) if isinstance(given, list) and "/" in str(given) else "",
)
def test_real_samples_give_their_known_figures(diagnose_in, arguments, right, pass_at, totals):
    data = diagnose_in("samples", *arguments)
    assert (data["metric"], counts(data)) == ("accuracy", right)
    assert totals.items() <= data["samples"].items()
    if pass_at is None:
        assert data["pass_at"] is None
    else:
        assert {k: round(100 * data["pass_at"][str(k)], 2) for k in pass_at} == pass_at


def test_forty_letters_mostly_hold_the_right_one_by_luck(diagnose_in):
    assert round(100 * diagnose_in("samples", *GPQA)["by_luck"], 1) == 58.9


@pytest.mark.parametrize(
    "arguments",
    [
        ["worked_answers.jsonl"],
        ["lmeval_repeats.jsonl"],
        ["parallel_lists.jsonl"],
        ["reward_is_greedy.csv", "--scale", "result=sample"],
    ],
    ids=" ".join,
)
def test_the_first_sample_is_greedy_and_equal_answers_are_counted(diagnose_in, arguments):
    data = diagnose_in("faults/samples", *arguments)
    assert counts(data) == [4, 1, 3, 4]
    assert [round(100 * data["pass_at"][k], 1) for k in "12"] == [58.3, 91.7]


def test_the_confidence_of_samples_is_a_rating(diagnose_in):
    data = diagnose_in("faults/samples", "reward_is_greedy.csv", "--scale", "result=sample")
    assert data["ratings"]["confidence"] == data["score_at"]["confidence"]["3"] == 0.75


@pytest.mark.parametrize("file", ["weighted_vote.jsonl", "null_votes.jsonl"])
def test_each_answer_has_one_vote_and_no_answer_has_none(diagnose_in, file):
    data = diagnose_in("faults/samples", file, "--references", "votes.ref.csv")
    assert (data["rating"], data["chosen"]) == ("VOTE", 1)
    assert -1 <= data["gain"]["low"] <= data["gain"]["high"] <= 1


def test_numbers_are_equal_by_value(diagnose_in, tmp_path):
    rows = tmp_path / "rows.csv"
    options = ["--references", "numbers.ref.csv", "--answer", "last-number", "-o", rows]
    diagnose_in("faults/samples", "numbers.csv", *options)
    lines = rows.read_text("utf-8-sig").splitlines()
    assert [line[0] for line in lines if ",right," in line] == ["a", "b", "c"]


def test_ranks_give_each_answer_one_place(aaf, tmp_path):
    rows = [f"{text},{value},7" for text in "ab" for value in "877777"]
    (tmp_path / "s.csv").write_text("\n".join(["text_id,value,reference", *rows]))
    said = aaf("ranks", tmp_path / "s.csv").out
    assert "a mean rank of 0.000, against 0.250 by chance" in said


def test_the_report_has_the_curves_and_confusions_are_of_answers(aaf, tmp_path):
    problems = SAMPLES / "word-problems.csv"
    assert aaf("report", problems, "-o", tmp_path / "report").code == 0
    assert "pass@k" in (tmp_path / "report/tables/draws.csv").read_text("utf-8")
    confusions = str(aaf("diagnose", problems, "--json").json["confusions"])
    assert "count" in confusions and "The answer is" not in confusions
