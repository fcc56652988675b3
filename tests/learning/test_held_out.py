import csv
import json
import runpy
from dataclasses import replace
from pathlib import Path
from random import Random
from unittest.mock import patch

import numpy as np
import pytest

from aaf_desktop import (
    AafError,
    Pipeline,
    agent,
    compare,
    diagnose,
    explore,
    find_rating,
    learn,
    open_dataset,
    rated_paths,
    save_run,
    write_report,
)
from aaf_desktop.learning.selection import CANDIDATES, SettingsChooser
from aaf_desktop.measuring.diagnosis import short_studies
from aaf_desktop.ratings.held_out import Fold, HeldOutRating, marks_by_fold, seen_runs
from aaf_desktop.ratings.layer_ratings import Term, Weighted
from aaf_desktop.ratings.saved_ratings import save_rating
from aaf_desktop.trees.gold.coverage import GoldCoverage, text_mark
from aaf_desktop.trees.gold.judgments import Judgments, Verdict, subject
from aaf_desktop.trees.text_ids import TextId
from aaf_desktop.views.chosen_paths import export_results
from aaf_desktop.views.tree.rated_run import rate_run
from aaf_desktop.window_state.criterion_choice import CriterionChoice
from aaf_desktop.window_state.open_data import load_data
from aaf_desktop.window_state.remembering import RestoredWork, remember_work, restore_work
from tests.lists import noisy_lists, open_lists, write_references

FROZEN = Path(__file__).parents[1] / "frozen"


def word_lists(count, seed=0):
    """Which word is right is chance, so that all there is to learn is these very texts."""
    random, words = Random(seed), [f"w{n}" for n in range(40)]
    values = {f"t{n}": [" ".join(random.sample(words, 4)) for _ in "ab"] for n in range(count)}
    texts = {n: [(a, 0.6), (b, 0.4)] for n, (a, b) in values.items()}
    return texts, {n: random.choice(pair) for n, pair in values.items()}


@pytest.fixture(scope="module")
def overfitted(tmp_path_factory):
    folder, (texts, right) = tmp_path_factory.mktemp("overfitted"), word_lists(60)
    data = open_lists(folder, texts)
    with patch.object(SettingsChooser, "choose", return_value=CANDIDATES[-2]):
        learnt = learn(data, right, metric="accuracy")
    return data, right, learnt, learnt.save(folder / "rating.json")


@pytest.fixture
def older(overfitted, tmp_path):
    """The same rating as version 2 stored it."""
    stored = json.loads(overfitted[3].read_text("utf-8"))
    del stored["calibration"]
    stored |= {"version": 2, "learnt_from": "".join(x["texts"] for x in stored.pop("folds"))}
    (tmp_path / "older.json").write_text(json.dumps(stored), "utf-8")
    return tmp_path / "older.json"


def test_diagnose_and_compare_give_the_held_out_figure_of_learning(overfitted):
    data, right, learnt, file = overfitted
    flattered = diagnose(data, right, metric="accuracy", rating=learnt.rating.whole).chosen
    diagnosis = diagnose(data, right, metric="accuracy", rating=file)
    assert diagnosis.chosen == learnt.held_out < flattered - 0.2
    assert (diagnosis.gain, diagnosis.rows) == (learnt.gain, learnt.diagnosis.rows)
    assert "Chosen by learned (held out)" in str(diagnosis)
    assert diagnosis.data()["held_out_texts"] == 60
    both = compare(data, data, right, metric="accuracy", ratings=(None, file))
    assert both.b == learnt.held_out and "held out on the 60 texts" in both.conclusion.detail


def test_the_reports_latex_has_the_held_out_figure_and_says_so(overfitted, tmp_path):
    data, right, learnt, file = overfitted
    write_report(data, tmp_path, references=right, metric="accuracy", ratings=file)
    assert f"Chosen by learned (held out) & {100 * learnt.held_out:.1f}" in (
        tmp_path / "tables/diagnosis.tex"
    ).read_text("utf-8")
    for table in ("comparison", "ranks-overview.beam"):
        assert "held out on the 60" in (tmp_path / f"tables/{table}.tex").read_text("utf-8")


def test_trees_and_lists_are_held_out_while_export_and_scorer_are_not(overfitted, tmp_path):
    data, _, learnt, file = overfitted
    rating, held_out = find_rating(file), learnt.diagnosis.outcomes.chosen
    assert [rate_run(run, rating).best for run in data] == held_out.path.tolist()
    assert [next(rated_paths(run, rating)).result[0][0] for run in data] == held_out.value.tolist()
    assert rate_run(data[0], rating).title == "learned (held out)"
    export_results(data, tmp_path / "chosen.csv", lambda run: [rating])
    with (tmp_path / "chosen.csv").open(encoding="utf-8-sig") as lines:
        exported = [row["speech"] for row in csv.DictReader(lines)]
    choose = runpy.run_path(learnt.export(tmp_path / "scorer.py"))["choose"]
    lists = ([{"value": v, "confidence": p} for v, p in x] for x in word_lists(60)[0].values())
    assert exported == [choose(hypotheses)[0]["value"] for hypotheses in lists]
    assert exported != held_out.value.tolist()


def test_other_texts_with_the_same_ids_are_rated_by_the_whole_rating(overfitted, tmp_path):
    rating, (block,) = overfitted[2].rating, open_lists(tmp_path, word_lists(20, 1)[0]).blocks
    assert rating.rate(block).tolist() == rating.whole.rate(block).tolist()
    assert not seen_runs(rating, block).held_out.any()


def test_a_text_is_still_held_out_when_another_system_orders_it_otherwise(overfitted, tmp_path):
    texts = {n: [("new", 0.9), *hypotheses] for n, hypotheses in word_lists(60)[0].items()}
    assert seen_runs(overfitted[2].rating, open_lists(tmp_path, texts).blocks[0]).held_out.all()


def test_a_text_with_words_is_known_whatever_its_hypotheses(tmp_path):
    texts, right = noisy_lists(30, sign="score")
    words = {n: f"say {n}" for n in texts}
    rating = learn(open_lists(tmp_path, texts, words=words), right).rating
    others = open_lists(tmp_path, {n: [("new", 1)] for n in texts}, words=words)
    assert seen_runs(rating, others.blocks[0]).held_out.all()


def test_a_fold_rates_texts_that_all_lack_a_rare_score(tmp_path):
    texts, right = noisy_lists(40, sign="score")
    for hypotheses in (texts["t0-0"], texts["t0-1"]):
        for rank, hypothesis in enumerate(hypotheses):
            hypothesis[2]["rare"] = rank
    data = open_lists(tmp_path, texts)
    file = learn(data, right).save(tmp_path / "rating.json")
    assert diagnose(data, right, rating=file).chosen == 1


def test_learning_and_the_saved_file_break_ties_alike(tmp_path):
    """In floats, 0.1 + 0.2 is more than 0.3, but a rating lets the two tie."""
    texts, right = noisy_lists(30, sign="score")
    tie = [("a", 0.5, {"lm": 0.3}, [("first", 1)]), ("b", 0.5, {"lm": 0.1 + 0.2}, [("other", 1)])]
    data = open_lists(tmp_path, texts | {"tie": tie})
    learnt = learn(data, right | {"tie": "first"})
    saved = diagnose(data, right | {"tie": "first"}, rating=learnt.save(tmp_path / "r.json"))
    assert saved.rows == learnt.diagnosis.rows and saved.chosen == 1


def test_the_folds_hold_no_word_of_few_texts_or_of_few_groups(tmp_path):
    texts = {
        f"t{n}": [(f"few{n % 40}x pair{n % 10 // 2}x please", 0.4), ("peas", 0.6)]
        for n in range(120)
    }
    right = {n: hypotheses[0][0] for n, hypotheses in texts.items()}
    speakers = {f"t{n}": f"s{n % 10}" for n in range(120)}
    references = write_references(tmp_path / "r.csv", "speech", right, speakers)
    with patch.object(SettingsChooser, "choose", return_value=CANDIDATES[-2]):
        file = learn(open_lists(tmp_path, texts), references).save(tmp_path / "r.json")
    for fold in json.loads(file.read_text("utf-8"))["folds"]:
        assert set(fold["rating"]["layers"][0]["words"]["word"]) == {"please", "peas"}


def test_exploring_is_guided_by_the_rating_itself(overfitted):
    rating = overfitted[2].rating
    pipeline = Pipeline([agent(name="speech")(lambda text: {"w1": 1.0})], rating=rating)
    assert pipeline.rating is rating.whole


def fitted_to(data, marks=""):
    """All texts are in one fold, whose weights prefer the less confident hypothesis."""
    (texts,) = marks_by_fold(data, np.zeros(len(data), int))
    fold = Fold(texts + marks, Weighted("fitted", (Term(-1),)))
    return HeldOutRating(Weighted("fitted", (Term(1),)), (fold,))


def explored_with(rating, texts):
    speech = agent(name="speech")(lambda text: {"sure": 0.9, "unsure": 0.1})
    return [explore(text, Pipeline([speech], rating=rating), "full") for text in texts]


def test_runs_that_fitted_weights_guided_are_measured_by_their_folds(tmp_path):
    texts = [f"text {n}" for n in range(12)]
    rating = fitted_to(open_dataset(explored_with(None, texts[:10])))
    for number, run in enumerate(explored_with(rating, texts)):
        save_run(run, tmp_path / f"{number}.json")
    data = open_dataset(tmp_path)
    right = dict.fromkeys(data.ids, "sure")
    diagnosis = diagnose(data, right, metric="accuracy")
    assert (diagnosis.rating, diagnosis.held_out, diagnosis.chosen) == ("fitted", 10, 2 / 12)
    with patch.object(SettingsChooser, "choose", return_value=None):
        file = learn(data, right, metric="accuracy").save(tmp_path / "rating.json")
    assert diagnose(data, right, metric="accuracy", rating=file).chosen == 2 / 12


def test_runs_hold_only_the_name_of_weights_that_were_fitted_to_many_texts():
    rating = fitted_to(open_dataset(explored_with(None, ["text"])), "12345678" * 2000)
    (run,) = explored_with(rating, ["text"])
    assert run.provenance.rating == {"learned": "fitted"}
    data = open_dataset([run])
    assert diagnose(data, {data.ids[0]: "sure"}).rating == "ADD-AVERAGE"


def test_the_window_remembers_unsaved_weights_with_their_folds(overfitted, tmp_path):
    open_lists(tmp_path, word_lists(5)[0])
    data, weights = load_data([tmp_path / "lists.csv"]), Weighted("fitted", (Term(2),))
    fitted = HeldOutRating(weights, (Fold("12345678", Weighted("fitted", (Term(4),))),))
    learned = find_rating(overfitted[2].save())
    for rating in (fitted, learned):
        remembered = remember_work(RestoredWork(data, 0, CriterionChoice(), rating), "Overview")
        assert restore_work(remembered).rating == rating


def test_an_older_file_is_measured_on_the_other_texts_alone(older, tmp_path, caplog):
    texts, right = word_lists(75)
    data = open_lists(tmp_path, texts)
    diagnosis = diagnose(data, right, metric="accuracy", rating=older)
    others = diagnose(data.take(range(60, 75)), right, metric="accuracy", rating=older)
    assert (diagnosis.texts, diagnosis.withheld) == (15, 60)
    assert (diagnosis.greedy, diagnosis.chosen) == (others.greedy, others.chosen)
    assert "Left out 60 texts that the rating learnt from" in str(diagnosis)
    assert diagnosis.data()["texts_without_gold"] == 0 and "without gold" not in caplog.text
    assert compare(data, data, right, metric="accuracy", ratings=(None, older)).texts == 15


def test_with_no_other_text_an_older_file_has_no_figure(overfitted, older, tmp_path, aaf):
    data, right, learnt, _ = overfitted
    references = write_references(tmp_path / "r.csv", "speech", right)
    given = tmp_path / "lists.csv", "--references", references, "--metric", "accuracy"
    open_lists(tmp_path, word_lists(60)[0])
    figures = aaf("diagnose", *given, "--rating", older, "--json").json
    assert (figures["chosen"], figures["gain"], figures["withheld_texts"]) == (None, None, 60)
    assert (figures["greedy"], figures["best"]) == (learnt.greedy, learnt.best)
    assert "withheld" in figures["conclusion"]
    assert aaf("compare", given[0], *given, "--rating", older, "--json").json["b"] is None
    assert "No text is left" in aaf("compare", given[0], *given, "--rating", older).out
    assert "withheld" in aaf("ranks", *given, "--rating", older).out
    page = write_report(data, tmp_path / "report", references=right, ratings=older)
    assert "withheld" in page.read_text("utf-8")


@pytest.mark.parametrize("count", [60, 75])
def test_a_short_study_leaves_out_the_texts_of_an_older_file(older, tmp_path, count):
    texts, right = word_lists(count)
    verdicts = {
        TextId(n): {
            subject(0, None, x): Verdict.CORRECT if x == right[n] else Verdict.WRONG
            for x, _ in texts[n]
        }
        for n in texts
    }
    for of_text in verdicts.values():
        of_text.popitem()  # or the gold would be whole
    coverage = GoldCoverage("decisive", ("learned",), tuple(map(text_mark, verdicts)))
    data = replace(open_lists(tmp_path, texts), judgments=Judgments(verdicts, coverage=coverage))
    with patch.object(short_studies, "_MOST_UNJUDGED", 1):
        diagnosis = diagnose(data, rating=older)
        others = diagnose(data.take(range(60, count)), rating=older) if count > 60 else None
    assert (diagnosis.texts, diagnosis.data()["withheld_texts"]) == (count - 60, 60)
    assert diagnosis.data()["gain"] == (others and others.data()["gain"])
    assert 'Left out 60 texts that "learned" learnt from' in str(diagnosis)


def test_an_older_file_still_withholds_after_it_is_saved_again(tmp_path):
    older = find_rating(FROZEN / "rating-2.json")
    assert find_rating(save_rating(older, tmp_path / "again.json")) == older
    assert [fold.rating for fold in older.folds] == [None]


def test_the_frozen_file_with_folds_rates_as_it_did(tmp_path):
    file = FROZEN / "rating-3-folds.json"
    texts, right = noisy_lists(12, sign="score")
    diagnosis = diagnose(open_lists(tmp_path, texts), right, rating=file)
    assert (diagnosis.held_out, diagnosis.chosen) == (12, 1)
    assert save_rating(find_rating(file), tmp_path / "r.json").read_bytes() == file.read_bytes()


@pytest.mark.parametrize(
    "folds",
    [3, [3], [{"texts": "x"}], [{"texts": 1, "rating": None}], [{"texts": "", "rating": 3}]],
)
def test_damaged_folds_are_refused(tmp_path, folds):
    stored = json.loads((FROZEN / "rating-3.json").read_text("utf-8")) | {"folds": folds}
    (tmp_path / "damaged.json").write_text(json.dumps(stored), "utf-8")
    with pytest.raises(AafError, match=r"damaged\.json"):
        find_rating(tmp_path / "damaged.json")
