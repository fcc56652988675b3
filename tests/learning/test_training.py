from dataclasses import replace
from random import Random

import numpy as np
import pytest

from aaf_desktop import AafError, diagnose, find_rating, learn
from aaf_desktop.learning import examples, selection
from aaf_desktop.learning.softmax import Fitter
from aaf_desktop.measuring.statistics.grouping import assign_folds
from aaf_desktop.trees.dataset import Dataset, block_of
from tests.lists import noisy_lists, open_lists, write_references


def test_a_telling_word_is_learnt_named_and_works_on_other_texts(by_word, tmp_path):
    assert by_word.greedy < 0.5
    assert by_word.held_out == by_word.best == 1
    assert "please" in by_word.summary[-2] and "peas" in by_word.summary[-1]
    texts, right = noisy_lists(30, seed=1)
    assert diagnose(open_lists(tmp_path, texts), right, rating=by_word.rating).chosen == 1


def test_a_telling_score_is_learnt_without_words(by_score):
    assert by_score.held_out == 1
    assert "words" not in by_score.data()["features"]
    assert 'a better "lm" in speech' in by_score.summary[1]


def test_the_words_of_the_text_are_learnt_beside_those_of_the_value(tmp_path):
    random, answers = Random(0), {"which food": "thai", "which area": "north"}
    words = {f"t{n}": random.choice(list(answers)) for n in range(60)}
    texts = {
        n: list(zip(random.sample(["thai", "north"], 2), (0.6, 0.4), strict=True)) for n in words
    }
    right = {n: answers[text] for n, text in words.items()}
    assert learn(open_lists(tmp_path, texts, words=words), right, metric="accuracy").held_out == 1


def test_an_error_rate_is_lowered(tmp_path):
    texts, _ = noisy_lists(40)
    right = {n: next(h[0] for h in own if "please" in h[0]) for n, own in texts.items()}
    found = learn(open_lists(tmp_path, texts), right, layer="speech", metric="wer")
    assert found.held_out == 0 < found.greedy
    assert "lowers WER" in found.headline


def test_a_ranking_metric_is_measured_on_the_whole_held_out_order(tmp_path):
    texts, right = noisy_lists(40, sign="score")
    found = learn(open_lists(tmp_path, texts), right, metric="mrr")
    assert 0.4 < found.greedy < 0.8 and found.held_out == 1


def test_where_nothing_beats_the_plain_rating_it_is_kept(tmp_path):
    texts, _ = noisy_lists(60, sign="nothing")
    random = Random(1)
    right = {n: own[random.choice([0, 0, 0, 0, 1, 2])][3][0][0] for n, own in texts.items()}
    data = open_lists(tmp_path, texts)
    found = learn(data, right)
    assert found.fell_back and found.held_out == found.plain
    assert found.rating.rate(block_of(data[0])) == pytest.approx(
        find_rating("JOINT").rate(block_of(data[0]))
    )


def test_a_named_score_that_is_the_runs_own_rating_is_kept_too(tmp_path):
    texts = {f"t{n}": [("a", 0.6, {"lm": n}), ("b", 0.4, {"lm": n + 1})] for n in range(12)}
    (block,) = open_lists(tmp_path, texts).blocks
    data = Dataset([replace(block, provenance=replace(block.provenance, rating="lm"))])
    saved = learn(data, dict.fromkeys(texts, "b")).save(tmp_path / "r.json")
    assert find_rating(str(saved)).rate(block_of(data[3])).tolist() == [3, 4]


def test_a_gain_within_chance_is_not_taken(tmp_path):
    texts = {f"t{n}": [("a", 0.6, {"lm": 1}), ("b", 0.4, {"lm": 0})] for n in range(60)}
    right = dict.fromkeys(texts, "a")
    for n in range(9):  # where "lm" prefers b, it is right 5 times in 9
        texts[f"t{n}"][1] = ("b", 0.4, {"lm": 9})
        right[f"t{n}"] = "b" if n < 5 else "a"
    assert learn(open_lists(tmp_path, texts), right).fell_back


def speakers_with_own_words(folder):
    """Each speaker has a word that is always right, which says nothing of other speakers."""
    random, texts, right, groups = Random(0), {}, {}, {}
    for n in range(120):
        values = random.sample([f"good{n // 8}", f"bad{n // 8}"], 2)
        texts[f"t{n}"] = [(values[0], 0.6), (values[1], 0.4)]
        right[f"t{n}"], groups[f"t{n}"] = f"good{n // 8}", f"s{n // 8}"
    return open_lists(folder, texts), write_references(folder / "r.csv", "speech", right, groups)


def test_a_group_cannot_teach_its_own_held_out_texts(tmp_path):
    data, references = speakers_with_own_words(tmp_path)
    assert learn(data, references, metric="accuracy", group="none").held_out > 0.95
    assert learn(data, references, metric="accuracy").held_out < 0.65


def test_each_speakers_own_words_are_no_gain_by_default(reference):
    learnt = learn(reference / "faults/verdicts/own-words.csv")
    data = learnt.data()
    assert (data["greedy"], data["held_out"], data["group"]) == (0.5, 0.5, "speaker")
    assert data["intervals"]["held_out"][0] < 0.5 < data["intervals"]["held_out"][1]
    assert "nothing better than JOINT: accuracy in result stays at 50.0 %" in learnt.headline
    assert "groups by speaker" in learnt.detail


def among_speakers(folder, speakers, sign):
    texts, right = noisy_lists(60, sign=sign)
    groups = {text_id: f"s{n % speakers}" for n, text_id in enumerate(texts)}
    references = write_references(folder / "r.csv", "intent", right, groups)
    return learn(open_lists(folder, texts), references)


@pytest.mark.parametrize("speakers", [2, 3, 5])
def test_few_groups_are_held_out_whole_and_prove_no_gain(tmp_path, speakers):
    learnt = among_speakers(tmp_path, speakers, "score")
    assert (learnt.held_out, len(learnt.rating.folds)) == (1, speakers)
    assert "could be chance" in learnt.headline
    assert f"{speakers} groups by speaker" in learnt.detail and "So few groups" in learnt.detail


def test_with_two_groups_neither_has_a_say_in_its_own_fold(tmp_path):
    texts, right = noisy_lists(60, sign="score")
    groups = {text_id: f"s{n % 2}" for n, text_id in enumerate(texts)}
    other = right | {n: texts[n][2][3][1][0] for n in texts if groups[n] == "s0"}
    data, ratings = open_lists(tmp_path, texts), []
    for gold in (right, other):
        learnt = learn(data, write_references(tmp_path / "r.csv", "intent", gold, groups))
        ratings.append(learnt.rating.rate(block_of(data["t0-0"])).tolist())
    assert ratings[0] == ratings[1]


def test_groups_too_few_for_words_are_named_as_the_reason(tmp_path):
    pairs = ("yes", "no"), ("no", "yes")
    texts = {f"t{n}": [(pairs[n % 2][0], 0.6), (pairs[n % 2][1], 0.4)] for n in range(60)}
    groups = {f"t{n}": f"s{n % 3}" for n in range(60)}
    references = write_references(tmp_path / "r.csv", "speech", dict.fromkeys(texts, "no"), groups)
    learnt = learn(open_lists(tmp_path, texts), references)
    assert learnt.fell_back and "So few groups cannot show what words tell" in learnt.detail


def test_a_gain_that_needs_another_transcript_is_credited_to_its_layer(by_word):
    assert by_word.without_earlier_layers == by_word.greedy
    assert by_word.data()["share_from_earlier_layers"] == 1
    assert "choice in speech" in by_word.detail and "all of the gain" in by_word.detail


def test_a_gain_in_the_last_layer_alone_is_not_credited_to_earlier_ones(tmp_path):
    intents = [("stop", 0.6), ("play", 0.4)]
    texts = {f"t{n}": [("a", 0.6, intents), ("b", 0.4, intents)] for n in range(30)}
    data = open_lists(tmp_path, texts)
    learnt = learn(data, dict.fromkeys(texts, "play"))
    assert (learnt.greedy, learnt.without_earlier_layers, learnt.held_out) == (0, 1, 1)
    assert "none of the gain" in learnt.detail
    first_layer = learn(data, dict.fromkeys(texts, "b"), layer="speech")
    assert (first_layer.held_out, first_layer.share_from_earlier_layers) == (1, None)


def test_the_gold_of_a_fold_has_no_say_in_its_choices(tmp_path):
    texts, right = noisy_lists(60, sign="score")
    data = open_lists(tmp_path, texts)
    first = learn(data, right)
    own = np.flatnonzero(first._training.folds == 0)
    second = learn(data, right | {data.ids[n]: texts[data.ids[n]][2][3][1][0] for n in own})
    assert second._training.fold_settings[0] == first._training.fold_settings[0]
    ratings = [
        x.diagnosis.chosen_rating.rate(x.diagnosis.dataset.blocks[0]) for x in (first, second)
    ]
    is_own = np.isin(data.blocks[0].trees.path_tree, own)
    assert ratings[0][is_own].tolist() == ratings[1][is_own].tolist()
    assert ratings[0][~is_own].tolist() != ratings[1][~is_own].tolist()


def test_choosing_for_a_fold_neither_fits_nor_tests_on_it(tmp_path, monkeypatch):
    choosers = []
    monkeypatch.setattr(selection.SettingsChooser, "choose", lambda own, _: choosers.append(own))
    texts, right = noisy_lists(40, sign="score")
    learn(open_lists(tmp_path, texts), right)
    monkeypatch.undo()
    chooser, compared, compare = choosers[0], [], selection.compare_counts
    monkeypatch.setattr(selection, "compare_counts", lambda *x: compared.append(x) or compare(*x))
    merit = chooser.merit.copy()
    merit[chooser.examples.rows_of(np.flatnonzero(chooser.folds == 0))[1]] *= -1000
    assert replace(chooser, merit=merit).choose(0) is not None
    _, _, counts = compared[0]
    assert counts[:, 0].tolist() == [1] * 32


def test_the_saved_weights_rate_as_the_fitted_ones_did(tmp_path, monkeypatch):
    fits, fit = [], Fitter.fit

    def remember(fitter, *arguments, **keywords):
        fitted = fit(fitter, *arguments, **keywords)
        if len(fitter._texts) == 30:
            fits.append((fitter._examples, fitted))
        return fitted

    richest = selection.CANDIDATES[-1]
    monkeypatch.setattr(selection.SettingsChooser, "choose", lambda *_: richest)
    monkeypatch.setattr(Fitter, "fit", remember)
    monkeypatch.setattr(examples, "_NODES_AT_ONCE", 50)
    texts, right = noisy_lists(30)
    data = open_lists(tmp_path, texts, words={n: f"play it {n[-1]}" for n in texts})
    rating = learn(data, right).rating.whole
    assert len(rating.layers[1]["words"]) == 6
    given, fitted = fits[0]
    ratings = rating.rate(data.blocks[0]).reshape(30, 6)
    expected = fitted.rate(given, np.arange(30)).reshape(30, 6)
    assert ratings - ratings[:, :1] == pytest.approx(expected, abs=1e-7)


@pytest.mark.parametrize("names", ["depth {}", "stage {}"])
def test_the_deep_layers_of_a_tree_share_their_weights(tmp_path, names):
    random, texts = Random(0), {}
    for n in range(20):
        below = list(zip(random.sample(["right", "wrong"], 2), (0.6, 0.4), strict=True))
        for _ in range(29):
            below = [("on", 0.9, below)]
        texts[f"t{n}"] = below
    data = open_lists(tmp_path, texts, layers=[names.format(n + 1) for n in range(30)])
    right = dict.fromkeys(texts, "right")
    learnt = learn(data, right)
    assert len(learnt.rating.whole.layers) == 8
    assert f'"right" in {names.format(8)} and below' in learnt.summary[-2]
    assert learnt.held_out == diagnose(data, right, rating=learnt.rating).chosen == 1


def test_large_data_chooses_on_a_sample_and_reports_on_all(tmp_path, monkeypatch):
    monkeypatch.setattr(selection, "_MOST_TEXTS", 30)
    texts, right = noisy_lists(90, sign="score")
    found = learn(open_lists(tmp_path, texts), right)
    assert (found.diagnosis.texts, found.held_out) == (90, 1)


def test_texts_without_gold_are_left_out_and_odd_numbers_do_no_harm(tmp_path):
    texts, right = noisy_lists(50, sign="score")
    del right["t0-0"]
    texts["t0-1"].append(("never", "", {"lm": -1e30}, [("play", "")]))
    found = learn(open_lists(tmp_path, texts), right)
    assert (found.diagnosis.texts, found.held_out) == (49, 1)


def test_folds_keep_groups_whole_and_even():
    groups = [f"g{n % 23}" for n in range(230)]
    folds = assign_folds(groups, 0)
    assert len(set(zip(groups, folds, strict=True))) == 23
    assert sorted(np.bincount(folds)) == [40, 40, 50, 50, 50]
    assert folds.tolist() != assign_folds(groups, 1).tolist()


def test_too_little_gold_and_too_few_groups_are_refused(tmp_path):
    texts, right = noisy_lists(12)
    data = open_lists(tmp_path, texts)
    with pytest.raises(AafError, match="at least 10 texts, and there is gold for 9"):
        learn(data, dict(list(right.items())[:9]))
    references = write_references(tmp_path / "r.csv", "intent", right)
    with pytest.raises(AafError, match="are 1 group by speaker, so no other"):
        learn(data, references, group="speaker")
    with pytest.raises(AafError, match='no column "speakers"'):
        learn(data, references, group="speakers")


def repaired_by_joint(folder):
    """JOINT is right in all 20 texts, and greedy in none."""
    tree = [("a", 0.6, [("wrong", 0.5)]), ("b", 0.4, [("right", 0.9)])]
    texts = {f"t{n}": tree for n in range(20)}
    return learn(open_lists(folder, texts), dict.fromkeys(texts, "right"))


def test_the_gain_of_the_plain_rating_is_not_credited_to_learning(tmp_path):
    found = repaired_by_joint(tmp_path)
    assert (found.greedy, found.held_out) == (0, 1)
    assert found.headline.startswith(
        "Learning finds nothing better than JOINT: accuracy in intent stays at 100"
    )
    assert found.detail.startswith("More gold may help")
    assert found.share_from_earlier_layers is None


def test_a_held_out_figure_that_differs_from_the_kept_rating_is_explained(reference):
    found = learn(reference / "nbest/search/game24.csv")
    assert found.fell_back and found.held_out != found.plain
    assert f"makes the held-out figure {100 * found.held_out:.1f} %" in found.detail
