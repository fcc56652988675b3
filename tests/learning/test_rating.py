import json
import math
import pickle
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from aaf_desktop import (
    AafError,
    Pipeline,
    Plan,
    agent,
    diagnose,
    explore,
    find_rating,
    learn,
    load_pipeline,
)
from aaf_desktop.ratings.learned.learned_rating import LearnedRating, blank_layer, measure_names
from aaf_desktop.ratings.rating_catalog import default_rating
from aaf_desktop.ratings.saved_ratings import save_rating, saved_ratings
from aaf_desktop.trees.dataset import block_of
from tests.lists import noisy_lists, open_lists
from tests.toy import toy_run

FROZEN = Path(__file__).parents[1] / "frozen" / "rating-2.json"


def test_a_run_is_rated_as_in_its_block_and_its_shares_add_up(by_word):
    data, rating = by_word.diagnosis.dataset, by_word.rating
    by_run = np.concatenate([rating.rate(block_of(run)) for run in data])
    assert by_run.tolist() == rating.rate(data.blocks[0]).tolist()
    assert sum(rating.shares(block_of(data[0]))) == pytest.approx(rating.rate(block_of(data[0])))


def every_feature(weights):
    layers = [blank_layer(name, "log-probability") for name in ("speech", "intent")]
    for layer in layers:
        layer["lowest"]["score lm"] = -5.0
        layer["measures"] = dict(zip(measure_names(layer), weights, strict=False))
        beside = {"a": {"": 0.7, "a": -0.4, "b": 0.9}, "b": {"": -0.3, "c": 1.1}}
        families = ("word", "word with text", "word with parent", "word with layer above")
        layer["words"] = dict.fromkeys(families, beside)
    return LearnedRating("all features", layers)


values = st.lists(st.sampled_from("abc"), max_size=3).map(" ".join)
scores = st.fixed_dictionaries({"lm": st.integers(-900, 900)})
leaves = st.lists(st.tuples(values, st.integers(-6, 0), scores), min_size=1, max_size=3)
trees = st.lists(st.tuples(values, st.integers(-6, 0), scores, leaves), min_size=1, max_size=4)


@given(
    tree=trees,
    weights=st.lists(st.floats(-3, 3), min_size=12, max_size=12),
    hopeless=st.tuples(values, st.integers(-1000, -60), scores),
    below_the_last=st.booleans(),
)
def test_a_hopeless_last_path_leaves_the_others_as_they_were(
    tmp_path, tree, weights, hopeless, below_the_last
):
    if below_the_last:
        larger = [*tree[:-1], (*tree[-1][:3], [*tree[-1][3], hopeless])]
    else:
        larger = [*tree, (*hopeless, [("a b", 0, {"lm": 3})])]
    texts = {"before": tree, "after": larger, "other": [("x", 0, {"lm": 1}, [("y", 0, {"lm": 2})])]}
    words = dict.fromkeys(texts, "a c")
    data = open_lists(tmp_path, texts, scale="log-probability", words=words)
    before, after = (
        every_feature(weights).rate(block_of(data[name])) for name in ("before", "after")
    )
    assert after[:-1] == pytest.approx(before, abs=1e-9)


def test_the_measures_of_a_small_list_are_as_worked_out(tmp_path):
    texts = {"t": [("a b", 0.2), ("a c", 0.5), ("a b", 0.1), ("", 0.2)]}
    run = open_lists(tmp_path, texts, words={"t": "C or d?"})[0]
    expected = {
        "confidence": np.log([0.2, 0.5, 0.1, 0.2]),
        "rank": np.log([2, 1, 4, 3]),
        "first": [0, 1, 0, 0],
        "length": [2, 2, 2, 0],
        "empty": [0, 0, 0, 1],
        "vote": [0.3, 0.5, 0.3, 0.2],
        "word consensus": [0.1, 0.3, 0.1, 0],
        "pair consensus": [-0.1, 0.3, -0.1, -0.3],
        "text overlap": [0, 1, 0, 0],
    }
    for name, numbers in expected.items():
        rating = LearnedRating(name, [blank_layer("speech") | {"measures": {name: 1.0}}])
        assert rating.rate(block_of(run)) == pytest.approx(numbers), name


def test_a_saved_rating_is_found_by_its_file_and_by_its_name(by_word, tmp_path):
    assert find_rating(str(by_word.save(tmp_path / "r.json"))) == by_word.rating
    by_word.save()
    assert (
        find_rating("Learned") == saved_ratings()[0] == pickle.loads(pickle.dumps(by_word.rating))
    )


def test_weights_of_version_1_are_saved_as_the_frozen_version_3(tmp_path):
    old, new = (FROZEN.with_name(f"rating-{version}.json") for version in (1, 3))
    saved = save_rating(find_rating(old), tmp_path / "mine.json")
    assert (saved.read_bytes(), find_rating(new)) == (new.read_bytes(), find_rating(old))


def test_the_frozen_rating_file_rates_as_it_did(tmp_path):
    texts = {
        "t": [
            ("jazz peas", 0.6, {"lm": 0.1}, [("play jazz", 0.8), ("stop jazz", 0.2)]),
            ("rock please", 0.4, {"lm": -0.2}, [("play rock", 1.0)]),
        ]
    }
    run = open_lists(tmp_path, texts, words={"t": "play it"})[0]
    assert find_rating(str(FROZEN)).rate(block_of(run)) == pytest.approx(
        [-2.055965716, -7.106017265, 2.276773944]
    )


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"measures": {"colour": 1}}, 'no measure "colour"'),
        ({"measures": {"rank": math.inf}}, "finite"),
        ({"measures": {"rank": "much"}}, "Expected"),
        ({"lowest": {}}, "no lowest confidence"),
    ],
)
def test_a_damaged_rating_file_is_explained(tmp_path, change, message):
    document = json.loads(FROZEN.read_text("utf-8"))
    document["layers"][0] |= change
    (tmp_path / "r.json").write_text(json.dumps(document))
    with pytest.raises(AafError, match=message):
        find_rating(str(tmp_path / "r.json"))


def test_a_score_that_the_data_lacks_is_named(by_score, tmp_path):
    texts = {n: [(h[0], h[1], h[3]) for h in own] for n, own in noisy_lists(3)[0].items()}
    data = open_lists(tmp_path, texts)
    assert not by_score.rating.fits(block_of(data[0]))
    with pytest.raises(AafError, match='needs the score "lm" in speech'):
        by_score.rating.rate(data.blocks[0])
    with pytest.raises(AafError, match='needs the score "lm" in speech'):
        by_score.rating.rate(block_of(data[0]))


def test_a_score_that_one_hypothesis_lacks_counts_as_the_lowest_seen(by_score, tmp_path, caplog):
    lowest = by_score.rating.whole.layers[0]["lowest"]["score lm"]
    assert lowest == np.nanmin(by_score.diagnosis.dataset.blocks[0].trees.scores["lm"])
    texts = {
        name: [("a", 0.6, own, [("x", 1)]), ("b", 0.4, {"lm": 1}, [("y", 1)])]
        for name, own in (("without", {}), ("with", {"lm": lowest}))
    }
    ratings = by_score.rating.rate(open_lists(tmp_path, texts).blocks[0])
    assert ratings[0] == ratings[2]
    assert 'lack the score "lm"' in caplog.text


def test_other_layers_are_refused(by_word, tmp_path):
    with pytest.raises(AafError, match=r"\(speech, intent\), but the data has Senses"):
        by_word.rating.rate(block_of(toy_run()))
    shorter = open_lists(tmp_path, {"a": [("x", 1)], "b": [("y", 1)]})
    with pytest.raises(AafError, match="but the data has speech"):
        by_word.rating.rate(shorter.blocks[0])


@agent(name="speech", scale="probability")
def speech(text):
    return {f"{noun} peas": 0.2 for noun in ("jazz", "rock", "soul", "pop")} | {"folk please": 0.1}


@agent(name="intent", scale="probability")
def intent(speech):
    return {f"play {speech[0].value.split()[0]}": 1.0}


def words_only():
    layers = [blank_layer("speech"), blank_layer("intent")]
    layers[0]["words"] = {"word": {"please": {"": 1.0}}}
    return LearnedRating("polite", layers)


def test_a_learned_rating_guides_beam_and_greedy_stays():
    def kept(rating):
        run = explore("hi", Pipeline([speech, intent], rating=rating), Plan(budget=2))
        assert default_rating(block_of(run)).name == "JOINT"
        return [entry.chosen[0].hypotheses[0].value for entry in run.root.children]

    assert kept(None) == ["jazz peas", "rock peas"]
    assert kept(words_only()) == ["jazz peas", "folk please"]


def test_a_guide_that_needs_a_score_is_refused_before_any_call(by_score):
    with pytest.raises(AafError, match='needs "lm"'):
        explore("hi", Pipeline([speech, intent], rating=by_score.rating))


def test_explore_and_pipeline_files_name_a_learned_rating(aaf, tmp_path):
    from aaf_desktop.ratings.saved_ratings import save_rating

    file = save_rating(words_only(), tmp_path / "polite.json")
    (tmp_path / "mine.py").write_text(
        "def speech(text):\n    return {'a': 0.5, 'b': 0.3, 'c please': 0.2}\n"
        "def intent(speech):\n    return {'x': 1.0}\n"
    )
    agents = "agents:\n  - mine:speech\n  - mine:intent\n"
    (tmp_path / "plain.yaml").write_text(agents)
    (tmp_path / "rated.yaml").write_text(f"{agents}rating: polite.json\n")
    assert load_pipeline(tmp_path / "rated.yaml").rating == words_only()
    options = "--pipeline", tmp_path / "plain.yaml", "--budget", 2, "--top", 1
    assert "please" not in aaf("explore", "hi", *options).out
    assert "please" in aaf("explore", "hi", *options, "--rating", file).out


def test_on_explored_runs_the_fallback_is_their_own_rating(tmp_path):
    runs = [toy_run(f"the bass {n}", text_id=f"t{n}") for n in range(12)]
    greedy = diagnose(runs, {"t0": "bass (singer)"}, layer=0).rows[0]["chosen_value"]
    found = learn(runs, {f"t{n}": greedy for n in range(12)}, layer=0)
    rating = find_rating(str(found.save(tmp_path / "r.json")))
    assert (
        rating.rate(block_of(runs[0])).tolist()
        == default_rating(block_of(runs[0])).rate(block_of(runs[0])).tolist()
    )
    with pytest.raises(AafError, match="no weights to export"):
        found.export(tmp_path / "scorer.py")


def test_whether_a_rating_without_scores_fits_is_told_without_building_the_tree(monkeypatch):
    run = toy_run()
    own = [blank_layer(layer.title, "score") for layer in run.layers]
    assert LearnedRating("own", own).fits(block_of(run))
    assert not every_feature([1.0] * 20).fits(block_of(run))
