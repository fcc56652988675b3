import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from aaf_desktop import diagnose, find_rating
from aaf_desktop.metrics.metric_catalog import METRICS
from aaf_desktop.ratings import rating_catalog
from aaf_desktop.trees.dataset import block_of
from tests.lists import open_lists, write_references

TWO_LAYERS = {
    "a": [
        ("play it", 0.4, [("play", 1.0)]),
        ("stop it", 0.35, [("stop", 0.6), ("halt", 0.4)]),
        ("top it", 0.25, [("stop", 1.0)]),
    ],
    "b": [("stop", 1.0, [("stop", 0.5), ("play", 0.5)])],
}
NEAR_EACH_OTHER = {"a": [("x y z", 0.4), ("a b d", 0.2), ("a b c", 0.21), ("a e c", 0.19)]}


def test_vote_adds_up_the_paths_with_one_result_within_each_text(tmp_path):
    (block,) = open_lists(tmp_path, TWO_LAYERS).blocks
    assert find_rating("vote").rate(block) == pytest.approx([0.4, 0.46, 0.14, 0.46, 0.5, 0.5])


def test_vote_counts_where_there_are_no_scores(tmp_path):
    data = open_lists(tmp_path, {"a": [("7", ""), ("9", ""), ("9", ""), ("8", "")]})
    assert find_rating("VOTE").rate(block_of(data[0])) == pytest.approx([0.25, 0.5, 0.5, 0.25])


def test_vote_is_about_the_judged_layer(tmp_path):
    data = open_lists(tmp_path, TWO_LAYERS)
    references = write_references(tmp_path / "r.csv", "speech", {"a": "play it"})
    assert diagnose(data, references, layer="speech", rating="VOTE").chosen == 1


def test_consensus_takes_the_least_expected_loss_under_the_metric(tmp_path):
    data = open_lists(tmp_path, NEAR_EACH_OTHER)
    assert find_rating("CONSENSUS").rate(block_of(data[0])) == pytest.approx(
        [-1.8, -1.79, -1.59, -1.81]
    )
    references = write_references(tmp_path / "r.csv", "speech", {"a": "a b c"})
    assert diagnose(data, references, metric="wer").ratings["CONSENSUS"] == 0
    assert diagnose(data, references, metric="accuracy").ratings["CONSENSUS"] == 0
    assert diagnose(data, references, metric="accuracy", rating="consensus-wer").chosen == 1


def test_consensus_on_many_texts_waits_to_be_named(tmp_path, monkeypatch):
    monkeypatch.setattr(rating_catalog, "_CONSENSUS_TEXTS", 1)
    data = open_lists(tmp_path, TWO_LAYERS)
    references = write_references(tmp_path / "r.csv", "intent", {"a": "stop"})
    assert {"VOTE", "CONSENSUS"} & set(diagnose(data, references).ratings) == {"VOTE"}
    assert diagnose(data, references, rating="CONSENSUS").chosen == 1


def test_consensus_on_very_long_lists_waits_to_be_named(tmp_path):
    texts = {f"t{n}": [(f"word {k}", 1 / (k + 2)) for k in range(1000)] for n in range(8)}
    data, references = open_lists(tmp_path, texts), dict.fromkeys(texts, "word 0")
    assert "CONSENSUS" not in diagnose(data, references, metric="wer").ratings
    assert "CONSENSUS" in diagnose(data, references, metric="accuracy").ratings


@pytest.mark.parametrize("name", ["VOTE", "CONSENSUS", "CONSENSUS-BLEU", "CONSENSUS-TOKEN-F1"])
def test_a_run_is_rated_as_in_its_block(tmp_path, name):
    data, rating = open_lists(tmp_path, TWO_LAYERS), find_rating(name)
    by_run = np.concatenate([rating.rate(block_of(run)) for run in data])
    assert by_run.tolist() == rating.rate(data.blocks[0]).tolist()


sentences = st.lists(st.sampled_from(["a", "b", "cat", "it,", "é"]), max_size=7).map(" ".join)


@pytest.mark.parametrize("name", ["wer", "cer", "bleu", "chrf", "em", "token-f1"])
@given(values=st.lists(sentences, min_size=2, max_size=4))
def test_all_pairs_at_once_agree_with_the_metric(name, values):
    metric, first = METRICS[name], np.zeros(len(values), int)
    columns = [metric.merits(metric.count_words(values, [[own]], first)) for own in values[:-1]]
    assert metric.merits_of_pairs(values, len(columns)) == pytest.approx(np.column_stack(columns))


def test_vote_on_the_dialogue_data_gives_the_reference_figure(reference):
    folder = reference / "nbest" / "dialogue"
    found = diagnose(folder / "turns.csv.gz", folder / "references.csv", layer="meaning")
    assert round(found.ratings["VOTE"] * found.texts) == 1334
