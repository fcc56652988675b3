"""What a replay says of recorded trees, and what is recommended."""

import json
import random
from pathlib import Path

import numpy as np
import pytest

import aaf_desktop as aaf
from aaf_desktop import AafError, Pipeline, Plan, agent
from aaf_desktop.exploring.selector import Strategy
from aaf_desktop.measuring.draws import _until_settled
from aaf_desktop.measuring.outcomes import Replayed
from aaf_desktop.measuring.replay.advice import DEFAULT, Spending
from aaf_desktop.measuring.replay.recordings import recordings, stages_of
from aaf_desktop.measuring.replay.replaying import Replays
from aaf_desktop.measuring.replay.settings import Setting, replay
from aaf_desktop.measuring.statistics.grouping import assign_folds
from aaf_desktop.metrics.metric import as_mean
from aaf_desktop.metrics.metric_catalog import ACCURACY
from aaf_desktop.ratings.saved_ratings import read_rating, save_rating
from aaf_desktop.spending.adaptive import Adaptive, Stop
from tests.spending.made_up import explored, replayed, result, sampler, search, spent, stage, stages

FROZEN = Path(__file__).parents[1] / "frozen" / "rating-3-guided.json"


def assert_as_replayed(row, live, **options):
    assert row["calls"] == pytest.approx(spent(live))
    assert (row["tokens"] or 0) == pytest.approx(spent(live, "tokens"))
    assert row["chosen"] == pytest.approx(aaf.diagnose(live, **options).chosen)


@pytest.mark.parametrize(
    "pipeline",
    [
        stages(2, "JOINT"),
        stages(3, "VOTE", "loose"),
        stages(3, "JOINT", "coarse", gaps=0.2),
        search(),
    ],
    ids=["joint", "vote", "ties and gaps", "search"],
)
def test_a_live_adaptive_run_spends_what_its_replay_said(pipeline):
    full = explored(pipeline, "full")
    rows = replayed(full)
    assert_as_replayed(rows["adaptive"], explored(pipeline, "adaptive"))
    assert_as_replayed(rows["full"], full)
    assert rows["adaptive"]["calls"] < rows["full"]["calls"]


def test_so_does_one_that_stops_by_its_budget_and_one_of_a_fixed_width():
    pipeline = stages(3, "ADD-AVERAGE")
    rows = replayed(explored(pipeline, "full"))
    assert_as_replayed(rows["adaptive, budget 5"], explored(pipeline, Plan("adaptive", budget=5)))
    narrow = dict.fromkeys(["stage0", "stage1"], Strategy("best-first", {"count": 2}))
    assert_as_replayed(rows["width 2"], explored(pipeline, Plan(layers=narrow)))


@pytest.mark.parametrize("above", [[], ["one"]])
def test_live_samples_stop_where_a_replay_in_their_order_does(above):
    pipeline = Pipeline([*(stage(name, []) for name in above), sampler(12, above)])
    full, live = explored(pipeline, "full"), explored(pipeline, "adaptive")
    (recording,) = recordings(full, stages_of(full), pipeline.rating)
    made, _ = replay(recording, Setting(adaptive=Adaptive()))
    calls = [run.provenance.timing["calls"] for run in live]
    assert np.bincount(recording.branches.text, made).tolist() == calls
    assert recording.tokens(made).tolist() == [run.provenance.timing["tokens"] for run in live]
    assert spent(live) < spent(full)


@pytest.mark.parametrize("lead", [2, 4, 6])
def test_the_quick_replay_of_votes_agrees_with_live_runs(lead):
    pipeline = Pipeline([sampler(14)])
    values = [list(run.tree.values) for run in explored(pipeline, "full", 40)]
    numbers = np.array([[[["", *"abc"].index(value) for value in own]] for own in values])
    drawn, winners = _until_settled(numbers)[lead]
    live = explored(pipeline, Plan("adaptive", lead=lead), 40)
    assert drawn.ravel().tolist() == live.path_counts
    chosen = [own[winner] for own, winner in zip(values, winners.ravel(), strict=True)]
    assert chosen == [result(run)[0] for run in live]


def test_samples_are_averaged_over_seeded_orders():
    dataset = explored(Pipeline([sampler(12)]), "full")
    first, again, other = (replayed(dataset, seed=seed) for seed in (0, 0, 1))
    assert first == again
    assert first["adaptive"] != other["adaptive"]
    assert first["samples 1"]["chosen"] == pytest.approx(aaf.diagnose(dataset).pass_at[1])
    by_trees = replayed(dataset, rating="CONSENSUS")  # the same vote, without the quick replay
    assert by_trees["adaptive"]["calls"] == pytest.approx(first["adaptive"]["calls"], rel=0.05)


def test_a_text_with_fewer_samples_than_others_pays_for_each_that_it_draws():
    rows = [
        {"text_id": str(count), "scale": "sample", "value": "ab"[n % 2], "tokens": 10}
        for count in (3, 8)
        for n in range(count)
    ]
    found = replayed(rows, references={"3": "a", "8": "a"})
    assert [found[f"samples {k}"]["tokens"] for k in (1, 2, 4)] == pytest.approx([10, 20, 35])


def test_a_branch_that_was_never_recorded_is_paid_for_and_lost():
    first = agent(
        lambda text: {"x": 0.5, "y": 0.4, "z": 0.1}, name="one", provides="one", scale="probability"
    )
    below = {"x": {"b": 0.5}, "y": {"a": 1.0}, "z": {"c": 1.0}}
    second = agent(lambda one: below[one.value], name="two", provides="two", scale="probability")
    skipping = Strategy(lambda sets: [[sets[0].hypotheses[0]], [sets[0].hypotheses[2]]])
    rows = replayed(explored([first, second], Plan(layers={"one": skipping}), 3))
    assert [rows["adaptive"][x] for x in ("calls", "unrecorded", "chosen")] == [3, 1, 0]
    assert (rows["recorded"]["calls"], "full" in rows) == (3, False)


def test_one_ranked_list_has_no_calls_to_save():
    found = aaf.diagnose(explored(stages(1, "JOINT"), "full"))
    assert found.data()["spending"] is None
    assert "Upper bound: what do the first paths hold?" in str(found)


def votes(texts, skill, samples=24):
    draw = random.Random(0)
    rows = [
        {"text_id": str(n), "layer": "answer", "scale": "sample", "value": value}
        for n in range(texts)
        for value in draw.choices("abcd", [skill, *[(1 - skill) / 3] * 3], k=samples)
    ]
    return aaf.diagnose(rows, {str(n): "a" for n in range(texts)}).data()["spending_advice"]


def test_a_clear_gain_gets_a_setting_with_its_line():
    advice = votes(400, 0.75)
    assert advice["line"] == "strategy: {name: adaptive, lead: 3}"
    assert advice["sentence"].startswith("Use adaptive with a lead of 3: it takes")
    assert advice["kept"] > 0.95


def test_advice_is_measured_on_texts_that_had_no_say_in_it():
    """`adaptive` fails in just one fold, for which the other folds therefore recommend it."""
    groups, ones = np.arange(200), np.ones(200)
    right = {Setting(width=1): 0 * ones, DEFAULT: assign_folds(groups, 0) > 0, Setting(): ones}
    settings = {
        setting: Replayed(calls * ones, 0 * ones, as_mean(own))
        for calls, (setting, own) in enumerate(right.items(), 1)
    }
    replays = Replays([], Stop.BUDGET, settings, {}, {}, orders=1, meets_unjudged=False)
    advised = Spending(replays, ACCURACY, ones > 0, groups, seed=0).advice.spent
    assert (advised.setting, advised.chosen, advised.kept) == (Setting(), 0.8, 0.8)


def test_a_small_gain_is_said_to_be_so_and_tunes_nothing():
    advice = votes(5, 0.4)
    assert "too small to tell the settings apart" in advice["sentence"]
    assert (advice["is_clear"], advice["policy"]) == (False, "adaptive")


def test_without_a_gain_the_least_is_recommended():
    advice = votes(20, 1.0)
    assert (advice["line"], advice["place"]) == ("samples: 1", "In the step of answer")


@pytest.fixture(scope="module")
def dialogue(reference):
    folder = reference / "nbest" / "dialogue"
    return aaf.open_dataset(folder / "turns.csv.gz", references=folder / "references.csv")


@pytest.mark.parametrize(("rating", "most"), [("JOINT", 0.16), ("VOTE", 0.27)])
def test_the_dialogue_needs_few_of_its_calls_for_the_same_choices(dialogue, rating, most):
    found = aaf.diagnose(dialogue, rating=rating).data()
    advice = found["spending_advice"]
    assert (advice["policy"], advice["chosen"]) == ("adaptive", found["chosen"])
    assert (advice["calls"] - 1) / 10 <= most


def test_the_votes_need_a_quarter_of_their_samples(reference):
    folder = reference / "samples" / "votes"
    found = aaf.diagnose(folder / "gpqa.csv", folder / "gpqa.references.csv").data()
    assert found["spending_advice"]["calls"] <= 10
    assert found["spending_advice"]["kept"] >= 0.95
    assert found["spending"][-1]["tokens"] * 198 == pytest.approx(37_237_076)


@pytest.fixture(scope="module")
def learned(dialogue):
    return aaf.learn(dialogue).rating


def test_a_learned_order_and_stop_keep_the_gain_on_held_out_texts(dialogue, learned, tmp_path):
    row = replayed(dialogue, rating=save_rating(learned, tmp_path / "learned.json"))["adaptive"]
    assert (row["calls"] - 1) / 10 <= 0.25
    assert row["kept"] >= 0.95
    assert len({json.dumps(fold.rating.guide.doubt) for fold in learned.folds}) == 5


def test_a_live_run_under_a_learned_rating_spends_what_its_replay_said(dialogue, learned):
    firsts = {words: n for n, words in enumerate(dialogue.words)}  # agents know a text by its words
    part = dialogue.take(list(firsts.values())[:60])
    runs = {run.text: run for run in part}

    def speech(text):
        offered = runs[text].root.sets[0].hypotheses
        return [own._replace(ref=str(n)) for n, own in enumerate(offered)]

    def meaning(text, speech):
        return runs[text].root.children[int(speech[0].ref)].sets[0].hypotheses

    agents = agent(speech, scale="log-probability"), agent(meaning, scale="probability")
    pipeline = Pipeline(agents, rating=learned)
    live = aaf.explore_many(dict(zip(part.ids, part.words, strict=True)), pipeline, "adaptive")
    live = live.with_same_runs(references=part.references)
    row = replayed(part, rating=learned.whole)["adaptive"]
    assert_as_replayed(row, live, rating=learned.whole)
    assert 2 < row["calls"] < 5


def test_a_stored_guide_still_orders_and_stops():
    runs = explored(stages(2, FROZEN), "adaptive", 12)
    assert [run.provenance.timing["calls"] for run in runs] == [2, 2, 2, 3, 4, 2, 2, 3, 2, 2, 2, 2]


@pytest.mark.parametrize("damage", [{"threshold": 1}, {"doubt": {}}, {"order": []}])
def test_a_damaged_guide_is_refused(damage, tmp_path):
    stored = json.loads(FROZEN.read_text("utf-8"))
    stored["guide"] |= damage
    (file := tmp_path / "rating.json").write_text(json.dumps(stored))
    with pytest.raises(AafError, match='"guide" is damaged'):
        read_rating(file)


def test_a_rating_of_ones_own_is_given_only_whole_runs():
    dataset = explored(stages(2, "JOINT"), "full", 5)
    by_id = {run.provenance.text_id: range(run.path_count) for run in dataset}
    found = aaf.diagnose(dataset, rating=lambda run: by_id[run.provenance.text_id])
    assert found.data()["spending"] is None


@pytest.mark.parametrize("rating", ["VOTE", "reward"])
def test_few_samples_give_each_figure_its_exact_value(rating):
    rows = [
        {"text_id": "p", "layer": "answer", "scale": "sample", "value": value, "reward": reward}
        for value, reward in (("8", 0.2), ("7", 0.9), ("7", 0.6))
    ]
    found = aaf.diagnose(rows, {"p": "7"}, rating=rating).data()
    chosen = {row["policy"]: row["chosen"] for row in found["spending"]}
    assert [chosen["samples 1"], found["vote_at"]["2"]] == pytest.approx([2 / 3, 2 / 3])
    assert chosen["samples 2"] == pytest.approx(1 if rating == "reward" else 2 / 3)
