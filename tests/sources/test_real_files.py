"""The figures that were computed for the reference data without the product."""

import pytest

from aaf_desktop import open_dataset


@pytest.fixture
def figures(aaf, reference, monkeypatch):
    monkeypatch.chdir(reference / "nbest")
    return lambda arguments: aaf("diagnose", *arguments.split(), "--json").json


def three(found, digits):
    return [round(found[key], digits) for key in ("greedy", "chosen", "best")]


def test_whispers_intents_are_lost_in_each_of_three_layers(figures):
    found = figures("whisper/nlu.jsonl --references whisper/references.tsv")
    assert three(found, 9) == [24 / 40, 25 / 40, 38 / 40]
    assert found["lost"] == {"nbest": 7, "scenario": 3, "intent": 4, "never offered": 2}


def test_whispers_transcripts_find_their_column_of_references(figures):
    wer = "--references whisper/references.tsv --metric wer --normalise"
    assert three(figures(f"whisper/nlu.jsonl {wer} --layer nbest"), 3) == [0.387, 0.373, 0.263]
    assert three(figures(f"whisper/whisper_nbest.jsonl {wer}"), 3) == [0.387, 0.387, 0.263]


def test_retrieval_traces_give_the_exact_matches(figures):
    found = figures("retrieval/traces.jsonl --references retrieval/answers.json --metric em")
    assert (found["texts"], found["greedy"], found["best"]) == (25, 0.6, 0.76)


def test_moses_lists_give_sacrebleus_figures(figures):
    lists = "moses/nbest.out.gz --references moses/reference.txt"
    assert three(figures(f"{lists} --metric bleu"), 4) == [7.2223, 7.2223, 11.7356]
    assert round(figures(f"{lists} --metric chrf")["greedy"], 4) == 30.5616
    (trees,) = (block.trees for block in open_dataset("moses/nbest.out.gz").blocks)
    assert len(set(zip(trees.tree.tolist(), trees.values, strict=True))) == 3740
    assert len(trees.scores) == 15


def test_a_ranking_in_a_workbook_measures_as_its_run_does(figures):
    found = figures("retrieval/bm25.xlsx --references retrieval/qrels.txt --metric ndcg@10")
    assert round(found["greedy"], 5) == 0.87047


@pytest.mark.parametrize(
    ("file", "layer", "first"),
    [
        ("fairseq/generate-test.txt", "translation", "but do you know ?"),
        ("squad/nbest_predictions.json", "answer", "Olive"),
        ("retrieval/openai_choices.jsonl", "choice", "charging their students tuition fees"),
    ],
)
def test_the_excerpts_read_with_no_option(reference, file, layer, first):
    dataset = open_dataset(reference / "nbest" / file)
    assert dataset.layers == (layer,)
    assert first in dataset.blocks[0].trees.values
