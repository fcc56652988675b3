import csv
import json
import math
import runpy
import subprocess
import sys
from pathlib import Path
from random import Random
from unittest.mock import patch

import numpy as np
import pytest

from aaf_desktop import AafError, diagnose, find_rating, learn, open_dataset
from aaf_desktop.learning.guarantee import fewest_groups, guaranteed_threshold, least_accuracy
from aaf_desktop.learning.selection import SettingsChooser
from aaf_desktop.ratings.saved_ratings import save_rating
from aaf_desktop.views.chosen_paths import export_results
from benchmarks.abstaining import WORLDS, simulate
from tests.lists import noisy_lists, open_lists, sure_lists, write_references

FROZEN = Path(__file__).parents[1] / "frozen" / "rating-3-calibrated.json"


def write_samples(path, count, seed=0, draws=8):
    """A problem's right answer is 7. Where it is hard, the samples scatter, and are long."""
    random, problems = Random(seed), {}
    for number in range(count):
        skill = random.choice([0.05, 0.5, 0.95, 0.95])
        answers = [7 if random.random() < skill else random.randrange(5) for _ in range(draws)]
        problems[f"p{seed}-{number}"] = [(f"Secret{number}x gives {x}", x) for x in answers]
    rows = [(key, value, 7) for key, samples in problems.items() for value, _ in samples]
    with path.open("w", newline="", encoding="utf-8") as file:
        header = ("text_id", "value", "reference", "scale")
        csv.writer(file).writerows([header, *((*row, "sample") for row in rows)])
    return open_dataset(path, answer="last-number"), problems


def exported(data, rating, path, **options):
    export_results(data, path, lambda run: [rating], **options)
    with path.open(encoding="utf-8-sig") as lines:
        return list(csv.DictReader(lines))


def decide_of(learnt, folder):
    return runpy.run_path(learnt.export(folder / "scorer.py"))["decide"]


@pytest.fixture(scope="module")
def listed(tmp_path_factory):
    folder, (texts, right) = tmp_path_factory.mktemp("listed"), sure_lists(600)
    data = open_lists(folder, texts)
    return data, right, learn(data, right, metric="accuracy", accuracy=0.85)


@pytest.fixture(scope="module")
def voted(tmp_path_factory):
    data, _ = write_samples(tmp_path_factory.mktemp("voted") / "samples.csv", 300)
    with patch.object(SettingsChooser, "choose", return_value=None):
        return learn(data, accuracy=0.9)


def test_the_plain_rating_gets_the_true_probability_and_answers_the_sure_texts(listed, tmp_path):
    learnt, (texts, right) = listed[2], sure_lists(2000, seed=1)
    assert learnt.fell_back
    diagnosis = diagnose(open_lists(tmp_path, texts), right, metric="accuracy", rating=learnt)
    truth = [hypotheses[0][1] for hypotheses in texts.values()]
    assert np.abs([row["probability"] for row in diagnosis.rows] - np.array(truth)).mean() < 0.04
    assert diagnosis.answered.accuracy == pytest.approx(0.87, abs=0.04)
    assert 0.3 < diagnosis.answered.share < 0.8


def test_the_saved_file_gives_the_held_out_figures_of_learning(listed, tmp_path):
    data, right, learnt = listed
    file = learnt.save(tmp_path / "rating.json")
    diagnosis = diagnose(data, right, metric="accuracy", rating=file)
    assert diagnosis.rows == learnt.diagnosis.rows and diagnosis.held_out == 600
    answered = [row["chosen"] for row in diagnosis.rows if row["answered"]]
    figures = {"share": len(answered) / 600, "accuracy": np.mean(answered)}
    assert diagnosis.data()["answered"] == figures | {"target": 0.85, "threshold": learnt.threshold}
    assert f"Held out, the rating answers {len(answered) / 6:.1f} %" in str(diagnosis)


@pytest.mark.parametrize("speakers", [2, 100])
def test_a_folds_own_gold_changes_nothing_of_its_probabilities_or_threshold(tmp_path, speakers):
    texts, right = noisy_lists(200, sign="score")
    right |= dict.fromkeys(list(right)[::13], "other")
    data, groups = open_lists(tmp_path, texts), {x: f"s{n % speakers}" for n, x in enumerate(texts)}

    def learnt_from(gold):
        references = write_references(tmp_path / "r.csv", "intent", gold, groups)
        return learn(data, references, accuracy=0.6)

    before = learnt_from(right)
    in_first = (before.rating.folds_of(data.blocks[0]) == 0).tolist()
    tested = [x for x, is_in in zip(data.ids, in_first, strict=True) if is_in]
    after = learnt_from(right | {x: texts[x][0][3][0][0] for x in tested[::3]})
    old, new = before.rating.calibration, after.rating.calibration
    assert old.folds[0] == new.folds[0] and old.folds[1] != new.folds[1] and old.whole != new.whole
    assert bool(old.folds[0]["threshold"]) == (speakers > 2)
    rows = [[x["probability"] for x in own.diagnosis.rows] for own in (before, after)]
    assert np.array_equal(*np.array(rows)[:, in_first])


def test_export_and_the_scorer_decide_alike_by_learned_weights(tmp_path):
    texts, right = noisy_lists(150, sign="score")
    right |= dict.fromkeys(list(right)[::5], "other")
    learnt = learn(open_lists(tmp_path, texts), right, accuracy=0.6)
    assert not learnt.fell_back and learnt.threshold
    decide, (texts, _) = decide_of(learnt, tmp_path), noisy_lists(30, 1, sign="score")
    rows = exported(open_lists(tmp_path, texts), learnt.rating, tmp_path / "chosen.csv")
    for row, hypotheses in zip(rows, texts.values(), strict=True):
        given = [
            {"value": value, "confidence": p, "scores": scores}
            | {"children": [{"value": x, "confidence": q} for x, q in below]}
            for value, p, scores, below in hypotheses
        ]
        decided = decide(given)
        assert decided["probability"] == pytest.approx(float(row["probability"]), abs=2e-6)
        assert (decided["result"], str(decided["answered"])) == (row["intent"], row["answered"])


def test_export_and_the_scorer_decide_alike_by_the_vote(voted, tmp_path):
    data, problems = write_samples(tmp_path / "new.csv", 60, seed=1)
    rating = find_rating(voted.save(tmp_path / "rating.json"))
    rows, decide = exported(data, rating, tmp_path / "chosen.csv"), decide_of(voted, tmp_path)
    decided = [decide([{"value": v, "answer": x} for v, x in own]) for own in problems.values()]
    assert [(x["path"][0]["value"], x["probability"], str(x["answered"])) for x in decided] == [
        (row["result"], float(row["probability"]), row["answered"]) for row in rows
    ]
    assert {row["answered"] for row in rows} == {"True", "False"}
    alone = [sys.executable, "-I", "-S", tmp_path / "scorer.py"]
    assert b"vectors pass" in subprocess.run(alone, capture_output=True).stdout


def test_the_scorer_does_not_vote_on_whole_solutions_or_on_nothing(voted, tmp_path):
    decide = decide_of(voted, tmp_path)
    with pytest.raises(ValueError, match="needs its 'answer'"):
        decide([{"value": "It gives 7"}] * 8)
    assert decide([]) == {"path": [], "result": None, "probability": 0, "answered": False}
    assert not decide([{"value": "No idea", "answer": ""}] * 8)["answered"]


def test_two_samples_that_agree_are_not_as_sure_as_eight(voted, tmp_path):
    decide, sample = decide_of(voted, tmp_path), {"value": "So 7", "answer": "7"}
    assert decide([sample] * 8)["answered"]
    assert (decide([sample] * 2)["probability"], decide([sample] * 2)["answered"]) == (None, False)
    data, _ = write_samples(tmp_path / "few.csv", 20, seed=1, draws=2)
    diagnosis = diagnose(data, rating=voted)
    assert diagnosis.answered.share == 0 and "no probability for 20 texts" in str(diagnosis)
    rows = exported(data, voted.rating, tmp_path / "chosen.csv")
    assert {(row["probability"], row["answered"]) for row in rows} == {("", "False")}


def test_neither_file_holds_a_word_or_an_id_of_the_texts(voted, tmp_path):
    for file in (voted.save(tmp_path / "rating.json"), voted.export(tmp_path / "scorer.py")):
        assert "secret" not in file.read_text("utf-8").lower()
        assert "p0-1" not in file.read_text("utf-8")


def test_only_a_runs_first_path_has_a_probability(listed, tmp_path):
    rows = exported(listed[0].take([0]), listed[2].rating, tmp_path / "chosen.csv", top=2)
    assert [bool(row["probability"] and row["answered"]) for row in rows] == [True, False]


def test_without_an_accuracy_there_is_a_probability_and_no_threshold(by_word, tmp_path):
    rows = exported(by_word.diagnosis.dataset, by_word.rating, tmp_path / "chosen.csv")
    assert float(rows[0]["probability"]) > 0.9 and "answered" not in rows[0]
    assert by_word.data()["answered"] is None and by_word.calibration_error < 0.05


def test_the_probability_of_one_layer_is_not_measured_in_another(by_word):
    data = by_word.diagnosis.dataset
    other = diagnose(data, dict.fromkeys(data.ids, "jazz peas"), layer="speech", rating=by_word)
    assert other.data()["calibration_error"] is None and "probability" not in other.rows[0]


@pytest.mark.parametrize(
    ("count", "speakers", "said"),
    [(20, 20, "Too few texts allow no promise"), (100, 10, "Too few groups allow no promise")],
)
def test_too_little_gold_allows_no_promise_even_without_an_error(tmp_path, count, speakers, said):
    texts = {f"t{n}": [("yes", 0.9), ("no", 0.1)] for n in range(count)}
    groups = {f"t{n}": f"s{n % speakers}" for n in range(count)}
    references = write_references(tmp_path / "r.csv", "speech", dict.fromkeys(texts, "yes"), groups)
    learnt = learn(open_lists(tmp_path, texts), references, accuracy=0.9)
    assert said in learnt.detail and learnt.threshold is None
    assert learnt.answered.share == 0 and math.isnan(learnt.answered.accuracy)


def test_an_accuracy_that_even_the_surest_lack_is_said_to_be_out_of_reach(tmp_path):
    texts = {f"t{n}": [("yes", 0.9), ("no", 0.1)] for n in range(100)}
    right = {key: ["yes", "maybe"][n % 2] for n, key in enumerate(texts)}
    assert "even of the surest" in learn(open_lists(tmp_path, texts), right, accuracy=0.9).detail


@pytest.mark.parametrize("accuracy", ["90", "0", "1", "-0.5", "nan"])
def test_an_impossible_accuracy_is_refused(aaf, tmp_path, accuracy):
    open_lists(tmp_path, sure_lists(3)[0])
    done = aaf("learn", tmp_path / "lists.csv", "--accuracy", accuracy)
    assert done.code and "For 90 %, give 0.9" in done.err


def test_a_whole_ranking_has_no_accuracy_to_promise(listed):
    with pytest.raises(AafError, match="whole ranking"):
        learn(*listed[:2], metric="mrr", accuracy=0.9)


def test_the_bound_is_clopper_and_pearsons_and_falls_where_errors_come_in_groups():
    right = np.arange(1000) >= 50
    assert least_accuracy(right, np.arange(1000)) == pytest.approx(0.94, abs=0.001)
    assert least_accuracy(right, np.arange(1000) % 100) == pytest.approx(0.94, abs=0.002)
    assert least_accuracy(right, np.arange(1000) // 10) < 0.915
    assert (fewest_groups(0.9), fewest_groups(0.95)) == (22, 45)


def test_texts_of_one_probability_are_answered_all_or_not_at_all():
    """Held out, half of the doubtful texts come first by chance, and with these it would pass."""
    right = np.concatenate([np.ones(300, bool), np.arange(700) % 6 > 0])
    own, held_out = (
        np.repeat([0.99, 0.83], [300, 700]),
        np.repeat([0.99, 0.825, 0.8], [300, 200, 500]),
    )
    assert guaranteed_threshold([held_out], right, np.arange(1000), 0.9) < 0.83
    assert guaranteed_threshold([held_out, own], right, np.arange(1000), 0.9) > 0.83


@pytest.mark.parametrize("title", ["300 independent texts", "40 such groups of 50"])
def test_the_guarantee_fails_no_more_often_than_it_says(title):
    failed, answered = simulate(*WORLDS[title], trials=60, population=40_000)
    assert failed <= 0.1 and answered > 0.2


def test_the_frozen_file_decides_as_it_did(tmp_path):
    rows = exported(
        open_lists(tmp_path, sure_lists(3, 1)[0]), find_rating(FROZEN), tmp_path / "x.csv"
    )
    assert [(row["probability"], row["answered"]) for row in rows] == [
        ("0.654851", "False"),
        ("0.879824", "True"),
        ("0.790425", "True"),
    ]
    assert save_rating(find_rating(FROZEN), tmp_path / "r.json").read_bytes() == FROZEN.read_bytes()


@pytest.mark.parametrize(
    "damage",
    [
        lambda x: x["folds"].pop(),
        lambda x: x.update(accuracy=90),
        lambda x: x.update(depth=-1),
        lambda x: x["whole"].pop("chosen"),
        lambda x: x["whole"]["chosen"].update(bias="nan"),
        lambda x: x["whole"]["chosen"]["terms"]["vote share"].update(spread=0),
    ],
)
def test_a_damaged_calibration_is_refused(tmp_path, damage):
    stored = json.loads(FROZEN.read_text("utf-8"))
    damage(stored["calibration"])
    (tmp_path / "damaged.json").write_text(json.dumps(stored), "utf-8")
    with pytest.raises(AafError, match=r"damaged\.json"):
        find_rating(tmp_path / "damaged.json")


@pytest.mark.parametrize(("accuracy", "share"), [(0.9, 0.6), (0.95, 0.4)])
def test_the_dialogue_is_calibrated_and_mostly_answered(reference, accuracy, share):
    folder = reference / "nbest" / "dialogue"
    learnt = learn(folder / "turns.csv.gz", folder / "references.csv", accuracy=accuracy)
    assert learnt.calibration_error <= 0.03
    assert learnt.answered.share >= share and learnt.answered.accuracy >= accuracy
