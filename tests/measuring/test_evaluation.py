from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from aaf_desktop import diagnose, open_dataset
from aaf_desktop.basics.errors import AafError
from aaf_desktop.learning.layer_weights import fit_rating
from aaf_desktop.measuring.evaluation.method import EvaluationMethod
from aaf_desktop.measuring.evaluation.pipelines import evaluate_dataset
from aaf_desktop.measuring.evaluation.series import (
    best_scores,
    chance_ranks,
    chosen_scores,
    greedy_scores,
    left_out,
    ranks,
    tree_recall,
)
from aaf_desktop.measuring.outcomes import map_columns
from aaf_desktop.metrics.metric_catalog import find_metric
from aaf_desktop.trees.dataset import dataset_of
from tests.given import imported, tree_rows
from tests.judged import evaluated, graded_texts, judged, spoken_lists, toy_runs

WER = find_metric("wer")
SEARCH = """text_id,id,parent,value,confidence,final,correct
p,a,,left,0.6,,
p,b,,right,0.3,,
p,c,,cut,0.9,no,correct
p,a1,a,done,0.9,,wrong
p,b1,b,done,0.9,,correct
p,d,,early,0.1,,wrong
"""


@pytest.fixture
def spoken(tmp_path):
    lists, references = spoken_lists(tmp_path)
    return open_dataset(lists, references=references)


def test_texts_with_equal_words_stay_apart(spoken):
    evaluation = evaluated(spoken)
    assert evaluation.judged_sentence == "3 of 3 texts judged; no hypothesis unjudged."
    assert chosen_scores(evaluation.main_runs()[1], 1).values.tolist() == [1, 0, 1]


def test_greedy_is_a_path_of_the_tree(spoken):
    _, runs = evaluated(spoken).main_runs()
    assert greedy_scores(runs, 1).values.tolist() == [0, 0, 1]


def test_wer_is_over_all_words_and_equals_the_diagnosis(spoken):
    _, runs = evaluated(spoken, metric=WER, layer="speech").main_runs()
    series = greedy_scores(runs, 0), chosen_scores(runs, 0), best_scores(runs, 0)
    found = diagnose(spoken, layer="speech", metric="wer")
    figures = [own.summary().mean for own in series]
    assert figures == [3 / 8, 2 / 8, 1 / 8] == [found.greedy, found.chosen, found.best]


def test_under_wer_a_text_has_a_rank_although_no_path_is_right(spoken):
    _, by_wer = evaluated(spoken, metric=WER, layer="speech").main_runs()
    _, by_f1 = evaluated(spoken, layer="speech").main_runs()
    assert ranks(by_wer, 0, "JOINT", normalised=False).values.tolist() == [0, 1, 0]
    assert ranks(by_wer, 0, "score_lm").values.tolist() == [0, 0, 0]
    assert (left_out(by_wer, 0).no_hit, left_out(by_f1, 0).no_hit) == (0, 1)


def test_a_text_is_left_out_only_of_the_layer_that_it_has_no_reference_for(spoken):
    layers = {**spoken.references.layers, "intent": {"u1": {"off": 1.0}}}
    evaluation = evaluated(replace(spoken, references=replace(spoken.references, layers=layers)))
    _, runs = evaluation.main_runs()
    assert [len(chosen_scores(runs, layer)) for layer in (0, 1)] == [3, 1]
    assert evaluation.unjudged.tolist() == [0, 2, 2]


def test_normalising_makes_other_spellings_right(tmp_path):
    lists, _ = spoken_lists(tmp_path)
    for normalise, best in ((False, 0), (True, 1)):
        evaluation = evaluated(
            lists, references={"u1": "OFF!"}, layer="intent", normalise=normalise
        )
        assert best_scores(evaluation.main_runs()[1], 0).summary().mean == best


@pytest.mark.parametrize("metric", ["f1", "accuracy"])
def test_a_class_holds_under_its_own_parent_and_a_pruned_path_is_not_ranked(tmp_path, metric):
    (tmp_path / "search.csv").write_text(SEARCH)
    pipeline, runs = evaluated(tmp_path / "search.csv", metric=find_metric(metric)).main_runs()
    assert pipeline.layer_names == ["last node"]
    assert chosen_scores(runs, 0).values.tolist() == [0]
    assert greedy_scores(runs, 0).values.tolist() == [0]
    best = best_scores(runs, 0)
    assert runs.dataset[0].path(best.paths[0]).result == [["right"], ["done"]]
    assert best.values[0] > 0
    assert ranks(runs, 0, "JOINT").values.tolist() == [1 / 3]
    assert ranks(runs, 0, "JOINT").paths.tolist() == best.paths.tolist()
    assert chance_ranks(runs, 0, normalised=False).values.tolist() == [1]


def test_a_text_of_which_every_path_is_pruned_counts_as_wrong(tmp_path):
    rows = "q,a,,up,0.6,,\nq,a1,a,done,0.9,no,correct\nq,a2,a,other,0.1,no,wrong\n"
    (tmp_path / "search.csv").write_text(SEARCH + rows)
    _, runs = evaluated(tmp_path / "search.csv").main_runs()
    assert chosen_scores(runs, 0).values.tolist() == [0, 0]
    assert tree_recall(runs, 0).values[1] == 0
    assert left_out(runs, 0) == (0, 1, 0)


def test_right_paths_that_a_vote_rates_alike_do_not_count_against_it(tmp_path):
    (tmp_path / "votes.csv").write_text(
        "text_id,id,parent,layer,value,confidence\n"
        + "".join(
            f"t,{n},,speech,words {n},0.2\nt,{n}a,{n},intent,{intent},1\n"
            for n, intent in enumerate(["no", "yes", "yes", "yes"])
        )
    )
    _, runs = evaluated(tmp_path / "votes.csv", references={"t": "yes"}, layer="intent").main_runs()
    assert ranks(runs, 0, "VOTE", normalised=False).values.tolist() == [0]
    assert ranks(runs, 0, "JOINT", normalised=False).values.tolist() == [1.5]


@pytest.mark.parametrize("method", [{}, {"metric": WER}, {"over": "offered"}])
def test_a_block_of_many_texts_gives_what_their_runs_give_one_by_one(spoken, method):
    apart = replace(dataset_of(spoken), references=spoken.references)
    together, alone = (evaluated(own, **method).main_runs()[1] for own in (spoken, apart))
    assert list(together.ratings) == list(alone.ratings)
    for mine, theirs in zip(together.outcomes, alone.outcomes, strict=True):
        map_columns(np.testing.assert_array_equal, mine, theirs)


@pytest.mark.parametrize("over", ["selected", "offered"])
def test_fitting_a_block_gives_what_fitting_its_runs_gives(spoken, over):
    apart = replace(dataset_of(spoken), references=spoken.references)
    fits = [fit_rating(*evaluated(own, over=over).main_runs()) for own in (spoken, apart)]
    assert fits[0] == fits[1]
    assert fits[0].held_out["greedy"].before == pytest.approx(1 / 3)


def test_a_later_evaluation_scores_only_the_runs_whose_gold_changed(monkeypatch):
    runs, method = toy_runs("full"), EvaluationMethod()
    dataset = dataset_of(runs, judged(runs))
    earlier = evaluate_dataset(dataset, method)
    text, scored = runs[2].text, graded_texts(monkeypatch)
    gold = dataset.judgments.changed({text: dict.fromkeys(dataset.judgments.of(text))})
    later = evaluate_dataset(replace(dataset, judgments=gold), method, earlier=earlier)
    assert set(scored) == {dataset.ids[2]}
    assert later.judged_sentence.startswith("3 of 4 texts judged")


def test_a_metric_of_whole_rankings_is_refused():
    with pytest.raises(AafError, match="scores a whole ranking"):
        EvaluationMethod(metric=find_metric("ndcg@10"))


@pytest.mark.parametrize(
    ("data", "references", "metric"),
    [
        ("dialogue/turns.csv.gz", "dialogue/references.csv", "accuracy"),
        ("search/game24.csv", None, "accuracy"),
        ("espnet/logdir", "espnet/references.txt", "wer"),
    ],
)
def test_real_data_gives_the_figures_of_the_diagnosis(reference, data, references, metric):
    folder = reference / "nbest"
    dataset = open_dataset(folder / data, references=references and folder / references)
    found = diagnose(dataset, metric=metric)
    _, runs = evaluated(dataset, metric=find_metric(metric), every_layer=False).main_runs()
    assert greedy_scores(runs, 0).summary().mean == pytest.approx(found.greedy)
    assert best_scores(runs, 0).summary().mean == pytest.approx(found.best)
    by_rating = {name: chosen_scores(runs, 0, rating=name).summary().mean for name in runs.ratings}
    assert by_rating == pytest.approx(found.ratings)


@given(rows=tree_rows(named=True), data=st.data())
def test_f1_is_that_of_the_diagnosis_in_every_layer(rows, data):
    classes = st.sampled_from(["correct", "rather correct", "rather wrong", "wrong"])
    dataset = imported([row | {"correct": data.draw(classes)} for row in rows])
    for layer in dataset.layers:
        found = diagnose(dataset, layer=layer, metric="f1", mapping="half")
        _, runs = evaluated(dataset, layer=layer, mapping="half").main_runs()
        series = greedy_scores(runs, 0), chosen_scores(runs, 0), best_scores(runs, 0)
        figures = [own.summary().mean for own in series]
        assert figures == pytest.approx([found.greedy, found.chosen, found.best])
