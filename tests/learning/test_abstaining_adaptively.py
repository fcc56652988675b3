import json
import runpy
from pathlib import Path
from random import Random
from unittest.mock import patch

import numpy as np
import pytest

import aaf_desktop as aaf
from aaf_desktop.learning.selection import SettingsChooser
from aaf_desktop.trees.dataset import Dataset

SAMPLES = 12
FROZEN = Path(__file__).parents[1] / "frozen" / "rating-3-replayed.json"


def drawn(text, sample):
    """The right answer is 7. Where a problem is hard, the samples scatter."""
    skill, random = Random(text).choice([0.05, 0.5, 0.95, 0.95]), Random(f"{text} {sample}")
    return str(7 if random.random() < skill else random.randrange(5))


def solved(name, count, plan="full", samples=SAMPLES):
    @aaf.agent(samples=samples)
    def solve(text, *, sample):
        return drawn(text, sample)

    return explored(name, count, [solve], plan)


def explored(name, count, agents, plan):
    texts = {f"{name}{number}": f"{name} {number}" for number in range(count)}
    return aaf.explore_many(texts, agents, plan)


def diagnosed(data, rating):
    return aaf.diagnose(data, dict.fromkeys(data.ids, "7"), metric="accuracy", rating=rating)


def learnt_on(data, accuracy=0.9, references=None):
    with patch.object(SettingsChooser, "choose", return_value=None):
        references = references or dict.fromkeys(data.ids, "7")
        return aaf.learn(data, references, metric="accuracy", accuracy=accuracy)


@pytest.fixture(scope="module")
def full():
    return solved("seen", 200)


@pytest.fixture(scope="module")
def learnt(full):
    return learnt_on(full)


@pytest.fixture(scope="module")
def narrow():
    return solved("new", 150, "adaptive")


@pytest.fixture
def scorer(learnt, tmp_path):
    return runpy.run_path(learnt.export(tmp_path / "scorer.py"))


def test_a_rating_of_full_trees_answers_live_adaptive_runs(learnt, narrow, tmp_path):
    diagnosis = diagnosed(narrow, learnt.save(tmp_path / "rating.json"))
    assert diagnosis.answering.unknown == 0
    assert diagnosis.answered.accuracy >= 0.9 > diagnosis.chosen
    replayed = learnt.answered_adaptively["adaptive"]
    assert diagnosis.answered.share == pytest.approx(replayed.share, abs=0.12)
    assert diagnosis.answered.share > 0.5
    assert "adaptive, lead 3" in str(learnt)


@pytest.mark.parametrize("lead", [2, 4])
def test_the_scorer_draws_and_decides_as_a_live_run_does(learnt, scorer, lead):
    data = solved("live", 30, aaf.Plan("adaptive", lead=lead))
    rows = {row["text_id"]: row for row in diagnosed(data, learnt).rows}
    for run in data:
        samples, row = [], rows[run.provenance.text_id]
        every = [{"value": drawn(run.text, number)} for number in range(SAMPLES)]
        while count := scorer["more_samples"](samples, lead):
            samples = every[: len(samples) + count]
        assert len(samples) == run.path_count
        decision = scorer["decide"](samples, adaptive=True, lead=lead)
        assert decision["probability"] == pytest.approx(row["probability"], abs=1e-5)
        assert decision["answered"] == row["answered"]
        assert scorer["decide"](every, adaptive=True, lead=lead) == decision


def test_the_scorer_refuses_an_open_vote_and_a_lead_that_it_does_not_know(scorer):
    with pytest.raises(ValueError, match="not settled"):
        scorer["decide"]([{"value": "7"}] * 3, adaptive=True)
    with pytest.raises(ValueError, match=r"the leads are \[2, 3, 4, 5, 6\]"):
        scorer["more_samples"]([], lead=9)


@pytest.mark.parametrize(
    ("plan", "samples"),
    [
        (aaf.Plan("adaptive", lead=9), SAMPLES),
        (aaf.Plan("adaptive", budget=8), SAMPLES),
        ("adaptive", 8),
    ],
)
def test_nothing_is_promised_for_another_setting(learnt, plan, samples):
    diagnosis = diagnosed(solved("other", 12, plan, samples), learnt)
    assert (diagnosis.answering.unknown, diagnosis.answered.share) == (12, 0)
    assert "guarantees" not in str(diagnosis)
    assert "It knows adaptive with 12 samples" in str(diagnosis)


def test_nothing_is_promised_for_fewer_samples(scorer):
    decisions = [scorer["decide"]([{"value": "7"}] * count) for count in (8, 11)]
    assert [(x["probability"] is None, x["answered"]) for x in decisions] == [
        (True, False),
        (False, True),
    ]


def test_without_an_accuracy_nothing_is_replayed_and_adaptive_has_no_probability(full, narrow):
    learnt = learnt_on(full, accuracy=None)
    assert learnt.rating.calibration.replayed == ()
    assert not diagnosed(narrow, learnt).answering.has_probabilities


def test_a_rating_of_adaptive_runs_holds_for_these_alone(full, narrow, tmp_path):
    learnt = learnt_on(narrow)
    assert learnt.answered.share > 0.5
    assert not diagnosed(full, learnt).answering.has_probabilities
    scorer = runpy.run_path(learnt.export(tmp_path / "scorer.py"))
    scorer["check"]()
    assert scorer["decide"]([{"value": "7"}] * 4, adaptive=True)["answered"]
    with pytest.raises(ValueError, match="adaptive=True"):
        scorer["decide"]([{"value": "7"}] * SAMPLES)


def test_runs_of_several_settings_allow_no_promise(narrow):
    other = solved("other", 5, aaf.Plan("adaptive", lead=2))
    with pytest.raises(aaf.AafError, match="different settings"):
        learnt_on(Dataset([*narrow.blocks, *other.blocks]))


def test_a_folds_decider_does_not_see_its_own_gold(full, learnt):
    folds = np.concatenate([learnt.rating.folds_of(block) for block in full.blocks])
    changed = {x: "0" if fold == 0 else "7" for x, fold in zip(full.ids, folds, strict=True)}
    before, after = (x.rating.calibration for x in (learnt, learnt_on(full, references=changed)))
    for one, other in zip(before.replayed, after.replayed, strict=True):
        assert one.folds[0]["chosen"] == other.folds[0]["chosen"]
        assert one.folds[1]["chosen"] != other.folds[1]["chosen"]


def test_a_replayed_calibration_without_its_folds_is_refused(learnt, tmp_path):
    file = learnt.save(tmp_path / "rating.json")
    stored = json.loads(file.read_text(encoding="utf-8"))
    stored["calibration"]["replayed"][0]["folds"] = []
    file.write_text(json.dumps(stored), encoding="utf-8")
    with pytest.raises(aaf.AafError, match="the same folds"):
        aaf.find_rating(file)


@aaf.agent(scale="probability")
def hear(text):
    sure = Random(text).uniform(0.4, 0.95)
    return [aaf.Hypothesis(f"{text} {n}", x) for n, x in enumerate([sure, (1 - sure) * 0.6, 0.01])]


@aaf.agent(scale="probability")
def understand(hear):
    random = Random(hear.value)
    sure = random.choice([0.55, 0.99, 0.99])
    first, second = "78" if random.random() < sure else "87"
    return [aaf.Hypothesis(first, sure), aaf.Hypothesis(second, 1 - sure)]


def test_ranked_lists_get_the_promise_only_where_the_same_rating_steered_them():
    def heard(name, count, plan, rating="JOINT"):
        return explored(name, count, aaf.Pipeline([hear, understand], rating=rating), plan)

    learnt = learnt_on(heard("seen", 200, "full"))
    replayed = learnt.answered_adaptively["adaptive"]
    assert replayed.share > 0.5
    for rating in ("JOINT", learnt.rating):
        assert diagnosed(heard("seen", 200, "adaptive", rating), learnt).answered == replayed
    assert not diagnosed(heard("new", 12, "adaptive", "VOTE"), learnt).answering.has_probabilities
    beam = learnt_on(heard("seen", 60, aaf.Plan("beam", budget=1)))
    assert beam.answered_adaptively == {}


def test_the_frozen_file_answers_adaptive_runs_as_it_did():
    answered = diagnosed(solved("new", 40, "adaptive"), FROZEN).answered
    assert (answered.share, answered.accuracy) == pytest.approx((30 / 40, 28 / 30))
