"""The first sentence is right with no option set."""

import math

import numpy as np
import pytest

from aaf_desktop import compare, diagnose, open_dataset, write_report
from aaf_desktop.files.places import SAMPLES
from aaf_desktop.measuring.statistics.comparison import compare_means, estimate
from aaf_desktop.measuring.statistics.grouping import assign_folds, find_grouping
from aaf_desktop.metrics.metric import as_mean
from aaf_desktop.metrics.metric_catalog import ACCURACY
from aaf_desktop.views.conclusion import conclusion
from aaf_desktop.views.diagnosis_tables import rating_places
from tests.given import imported
from tests.lists import open_lists


@pytest.fixture
def verdicts(reference, monkeypatch):
    monkeypatch.chdir(reference / "faults" / "verdicts")


@pytest.fixture(scope="module")
def dialogue(reference):
    folder = reference / "nbest" / "dialogue"
    return diagnose(folder / "turns.csv.gz", folder / "references.csv")


def two_way(answers, **columns):
    """For each text, whether its more confident hypothesis is right; the other one then is not."""
    return imported(
        {"text_id": f"t{n}", "value": value, "confidence": confidence, "correct": str(is_right)}
        | {name: cells[n] for name, cells in columns.items()}
        for n, answer in enumerate(answers)
        for value, confidence, is_right in (("a", 0.6, bool(answer)), ("b", 0.4, not answer))
    )


def test_the_stage_that_first_goes_wrong_is_blamed(dialogue):
    printed = dialogue.data()
    assert printed["first_wrong"] == {"speech": 562, "meaning": 39}
    assert printed["on_right_input"]["meaning"] == {"texts": 754, "right": 715}
    assert printed["lost"] == {"speech": 121, "meaning": 186, "never offered": 294}
    assert "first goes wrong in speech in 562 of its 601 errors" in printed["conclusion"]


def test_an_error_is_not_blamed_on_a_layer_whose_input_nobody_judged(tmp_path):
    texts = {name: [("said", 0.6, [("meant", 1)]), ("sad", 0.4, [("x", 1)])] for name in "abc"}
    (tmp_path / "r.csv").write_text("id,speech,intent\na,other,no\nb,said,no\nc,,no\n")
    diagnosis = diagnose(open_lists(tmp_path, texts), tmp_path / "r.csv")
    assert diagnosis.first_wrong == {"speech": 1, "intent": 1, "not judged": 1}


@pytest.mark.parametrize(
    "metric", ["wer", "token-f1", lambda value, right: -abs(len(value) - len(right))]
)
def test_a_repaired_text_is_never_also_never_offered(tmp_path, metric):
    texts = {"a": [("x", 0.6, {"lm": 0}), ("play the", 0.4, {"lm": 1})], "b": [("y", 1, {"lm": 0})]}
    references = {"a": "play the jazz", "b": "play the jazz"}
    diagnosis = diagnose(open_lists(tmp_path, texts), references, metric=metric, rating="lm")
    assert [(row["outcome"], row["lost_in"]) for row in diagnosis.rows] == [
        ("repaired", "speech"),
        ("never offered", "never offered"),
    ]


def test_a_result_is_right_when_the_metric_finds_no_fault(tmp_path):
    data = open_lists(tmp_path, {"a": [("The Cat!", 0.6), ("dog", 0.4)]})
    for metric in (
        "token-f1",
        lambda value, right: float(
            value[4] == right[0].upper() if len(value) > 4 else value == right
        ),
    ):
        assert diagnose(data, {"a": "cat"}, metric=metric).rows[0]["outcome"] == "right"


def test_intervals_go_by_call_and_luck_is_named(dialogue):
    low, high = dialogue.data()["intervals"]["greedy"]
    assert (dialogue.group, (high - low) / 2) == ("call", pytest.approx(0.0295, abs=0.0005))
    assert dialogue.by_luck == pytest.approx(0.205, abs=0.0005)


def test_kaldis_ids_name_the_speakers_and_wer_is_the_default(reference):
    folder = reference / "nbest" / "espnet"
    data = open_dataset(folder / "logdir", references=folder / "references.txt")
    for group, name, reach in ((None, "speaker", 0.025), ("none", None, 0.005)):
        diagnosis = diagnose(data, group=group)
        greedy = diagnosis.estimates["greedy"]
        assert (diagnosis.metric, diagnosis.group, diagnosis.by_luck) == ("wer", name, None)
        assert (greedy.high - greedy.low) / 2 == pytest.approx(reach, abs=0.0005)


@pytest.mark.parametrize(
    ("columns", "taken"),
    [
        ({"Speaker ID": "aabb", "call": "abab"}, "speaker_id"),
        ({"speaker": "aaaa", "session": "aabb"}, "session"),
        ({"document": "abcd"}, None),
        ({"speakers_present": "aabb"}, None),
    ],
)
def test_a_column_is_taken_if_it_is_named_like_groups_and_makes_some(columns, taken):
    assert find_grouping(two_way([1, 0, 1, 0], **columns)).column == taken


def test_texts_whose_speaker_is_unknown_are_not_one_speakers():
    grouping = find_grouping(two_way([1, 0, 1, 0], speaker=["a", "", "a", ""]))
    assert (grouping.column, sorted(np.bincount(grouping.numbers))) == ("speaker", [1, 1, 2])


@pytest.mark.parametrize("sizes", [[50] * 10, [200, 100, 50, 20, 10, 10, 5, 5], [30] * 40])
def test_about_five_of_a_hundred_sets_without_a_true_gain_report_one(sizes):
    random, groups = np.random.default_rng(0), np.repeat(np.arange(len(sizes)), sizes)
    by_group = by_text = 0
    for _ in range(200):
        helps = random.random(len(groups)) < random.beta(2, 2, len(sizes))[groups]
        by_group += compare_means(1.0 - helps, 1.0 * helps, groups=groups).is_clear
        by_text += compare_means(1.0 - helps, 1.0 * helps).is_clear
    assert by_group <= 16 and by_text >= 80
    assert by_group >= 4 or len(set(sizes)) > 1


def test_few_groups_cannot_show_a_change_and_say_so():
    data = two_way([0] * 60, speaker="abc" * 20)
    diagnosis = diagnose(data, rating=lambda run: [0, 1])
    assert (diagnosis.gain.change, diagnosis.gain.is_clear) == (1, False)
    assert "So few groups" in conclusion(diagnosis).detail
    assert diagnose(data, rating=lambda run: [0, 1], group="none").gain.is_clear


def test_no_interval_leaves_what_is_possible():
    gain = compare_means(np.array([0.0, 1.0]), np.array([1.0, 0.0]))
    assert (gain.low, gain.high) == (-1, 1)
    assert estimate(ACCURACY, as_mean([0, 1]))[1:3] == (0, 1)
    assert math.isnan(estimate(ACCURACY, as_mean([0, 1]), np.zeros(2, int)).low)


def test_a_group_stays_in_one_fold_and_the_folds_are_even():
    groups = np.repeat(np.arange(20), 3)
    folds = assign_folds(groups, seed=1)
    assert (folds.reshape(20, 3).std(axis=1) == 0).all() and np.bincount(folds).tolist() == [12] * 5


def test_speakers_hide_no_gain(aaf, verdicts):
    printed = aaf("diagnose", "speakers.csv", "--rating", "lm", "--json").json
    assert printed["group"] == "speaker" and printed["gain"]["low"] < 0 < printed["gain"]["high"]
    alone = aaf("diagnose", "speakers.csv", "--rating", "lm", "--group", "none", "--json").json
    assert alone["group"] is None and alone["gain"]["p"] < 0.05


def test_the_luckiest_of_thirty_random_scores_is_not_recommended(aaf, verdicts):
    printed = aaf("diagnose", "noise.csv", "--json").json
    assert printed["recommended"] is None and "none can be told apart" in printed["conclusion"]


def test_a_rating_that_is_clearly_better_is_in_the_headline(verdicts):
    diagnosis = diagnose("headline.csv")
    assert "The rating rm does better, with 75.0 % on held-out" in conclusion(diagnosis).headline
    assert sorted(rating_places(diagnosis).values()) == [1, 2, 2, 2]


def test_unjudged_results_give_a_range_everywhere(aaf, verdicts, tmp_path):
    printed = aaf("diagnose", "unjudged.csv", "--json").json
    assert (printed["unjudged"], printed["ranges"]["greedy"]) == (
        {"greedy": 1, "chosen": 1},
        [0.5, 1],
    )
    assert printed["lost"] == {"result": 0, "not judged": 1, "never offered": 0}
    assert "between 50.0 % and 100.0 %" in printed["conclusion"]
    write_report("unjudged.csv", tmp_path)
    assert "50.0 to 100.0" in (tmp_path / "tables" / "diagnosis.tex").read_text("utf-8")


def test_a_gain_over_unjudged_results_is_not_claimed():
    rows = [
        {"text_id": n, "value": value, "confidence": confidence, "lm": -confidence, "correct": mark}
        for n in range(30)
        for value, confidence, mark in (("a", 0.6, ""), ("b", 0.3, "yes"), ("c", 0.4, "no"))
    ]
    diagnosis = diagnose(imported(rows), rating="lm")
    assert not diagnosis.gain.is_clear and diagnosis.gain.low <= 0
    assert {row["outcome"] for row in diagnosis.rows} == {"unjudged"}


def test_a_text_is_never_offered_only_when_all_its_paths_are_judged():
    table = "text_id,value,confidence,correct\nq,a,0.6,no\nq,b,0.4,\nr,a,0.6,no\ns,a,1,yes"
    assert [row["outcome"] for row in diagnose(imported(table)).rows] == [
        "wrong",
        "never offered",
        "right",
    ]


def test_the_conclusion_mentions_another_layer_that_gains(tmp_path):
    texts = {f"t{n}": [("a", 0.6, [("x", 0.5)]), ("b", 0.4, [("x", 1)])] for n in range(12)}
    (tmp_path / "r.csv").write_text("id,speech,intent\n" + "".join(f"{n},b,x\n" for n in texts))
    headline, detail = conclusion(diagnose(open_lists(tmp_path, texts), tmp_path / "r.csv"))
    assert "leaves accuracy in intent at 100.0 %" in headline
    assert "in speech, where accuracy goes from 0.0 % to 100.0 %" in detail


@pytest.mark.parametrize(
    ("line", "greedy"),
    [
        (
            "verdicts/graded.run --references verdicts/graded.qrels --metric map "
            "--relevance-level 2",
            0.5,
        ),
        ("verdicts/prec.run --references verdicts/prec.qrels --metric mrr", 1),
        ("verdicts/chinese.nbest --references verdicts/chinese.ref", 84.65),
        ("verdicts/chinese.nbest --references verdicts/chinese.ref --tokenise 13a", 0),
        ("imports/inf.run --references imports/inf.qrels --metric map", 0.5),
        ("imports/squad-nbest.json --references imports/squad-dev.json --metric em", 0.5),
    ],
)
def test_metrics_are_those_of_their_fields(aaf, reference, monkeypatch, line, greedy):
    monkeypatch.chdir(reference / "faults")
    printed = aaf("diagnose", *line.split(), "--json").json
    assert (printed["greedy"], printed["chosen"]) == pytest.approx((greedy, greedy), abs=0.005)


def test_bleu_reports_its_signature(aaf, verdicts):
    printed = aaf("diagnose", "chinese.nbest", "--references", "chinese.ref", "--json").json
    assert printed["signature"].startswith("nrefs:1|case:mixed|eff:no|tok:zh|smooth:exp|version:")


def test_a_text_that_only_one_system_answered_counts_against_the_other():
    whole, part = two_way([1, 1, 1, 1]), two_way([1, 1])
    for comparison in (compare(whole, part), compare(part, whole)):
        assert (comparison.texts, {comparison.a, comparison.b}) == (4, {1, 0.5})
    assert "In 2 texts B gives nothing" in str(compare(whole, part))
    shared = compare(whole, part, shared_only=True)
    assert (shared.texts, shared.a, shared.b) == (2, 1, 1)


def test_compare_fails_only_on_a_clear_loss(aaf, tmp_path):
    for name, right in (("good", 20), ("fair", 19), ("bad", 5)):
        rows = (f"t{n},{'yes' if n < right else 'no'}\n" for n in range(20))
        (tmp_path / f"{name}.csv").write_text("text_id,value\n" + "".join(rows))
    (tmp_path / "r.csv").write_text("id,result\n" + "".join(f"t{n},yes\n" for n in range(20)))

    def code(*names):
        files = (tmp_path / f"{name}.csv" for name in names)
        return aaf("compare", *files, "--references", tmp_path / "r.csv", "--fail-if-worse").code

    assert (code("good", "bad"), code("good", "fair"), code("bad", "good")) == (1, 0, 0)


def test_best_reachable_is_a_path_and_the_same_in_every_view(aaf):
    folder = SAMPLES / "language"
    tables = {table["name"]: table for table in aaf("score", folder, "--json").json}
    for layer in ("Senses", "Topics", "Ontologies"):
        printed = aaf("diagnose", folder, "--layer", layer, "--metric", "f1", "--json").json
        for name in ("greedy", "chosen", "best"):
            rows = (
                dict(zip(tables[name]["columns"], row, strict=True)) for row in tables[name]["rows"]
            )
            row = next(
                x
                for x in rows
                if (x["Layer"], x["Measure"], x.get("Strategy", "beam")) == (layer, "F1", "beam")
            )
            assert row["Mean"] == pytest.approx(printed[name])
    assert (round(printed["best"], 3), printed["lost"]["not explored"]) == (0.847, 1)


def test_eagles_rivals_in_the_last_layer_are_not_reachable(aaf, reference):
    printed = aaf("diagnose", reference / "eagle" / "test-explore.json", "--json").json
    assert round(printed["best"], 3) == 0.667
