import math
import re
import subprocess
import sys

import numpy as np
import pytest
from tokenizers import Tokenizer
from tokenizers.models import WordLevel
from tokenizers.pre_tokenizers import Whitespace

from aaf_desktop import AafError, add_score, diagnose, open_dataset
from aaf_desktop.agents import pretrained
from aaf_desktop.agents.second_opinions import models
from aaf_desktop.agents.second_opinions.scorers import CROSS_ENCODER, LANGUAGE_MODEL, as_sentence
from aaf_desktop.basics.progress import quiet
from aaf_desktop.stores.aafset.dataset_file import DatasetFile
from aaf_desktop.trees.dataset import dataset_of
from tests.lists import noisy_lists, open_lists
from tests.toy import content, toy_run


def stored(folder, texts, **options):
    DatasetFile(folder / "data.aafset").add(open_lists(folder, texts, **options))
    return folder / "data.aafset"


def scores_in(file, name):
    """By text and value."""
    return {
        (block.ids[block.trees.tree[node]], block.trees.values[node]): block.trees.scores[name][
            node
        ]
        for block in open_dataset(file).blocks
        if name in block.trees.scores
        for node in np.flatnonzero(~np.isnan(block.trees.scores[name]))
    }


def test_each_distinct_hypothesis_of_the_layer_is_scored_once(tmp_path):
    texts = {"t": [("a", 0.6, [("xx", 0.5), ("y", 0.5)]), ("b", 0.4, [("xx", 1)])]}
    file, asked = stored(tmp_path, texts, words={"t": "hello"}), []

    def length(text, value):
        asked.append((text, value))
        return len(value)

    assert add_score(file, length).scored == 2
    assert asked == [("hello", "xx"), ("hello", "y")]
    assert sorted(np.nan_to_num(open_dataset(file).blocks[0].trees.scores["length"])) == [
        0,
        0,
        1,
        2,
        2,
    ]
    assert add_score(file, length, layer="speech").scored == 2
    assert (add_score(file, length).kept, len(asked)) == (2, 4)
    add_score(file, lambda value, text: len(text), name="length", fresh=True)
    assert scores_in(file, "length") == {
        ("t", "a"): 1,
        ("t", "b"): 1,
        ("t", "xx"): 5,
        ("t", "y"): 5,
    }


def test_a_changed_scorer_scores_anew_and_leaves_no_old_number(tmp_path, caplog):
    file = stored(tmp_path, {"t": [("a", 0.6), ("bb", 0.4)]})

    def weighted(weights):
        return lambda value: weights[value]

    add_score(file, weighted({"a": 1, "bb": 2}), name="own")
    assert add_score(file, weighted({"a": 1, "bb": 2}), name="own").kept == 2
    with pytest.raises(AafError, match='failed on "a"'):
        add_score(file, weighted({}), name="own")
    assert scores_in(file, "own") == {("t", "a"): 1, ("t", "bb"): 2}
    with pytest.raises(AafError, match='failed on "bb"'):
        add_score(file, weighted({"a": 5}), name="own")
    assert scores_in(file, "own") == {("t", "a"): 5}
    assert 'Redoing the score "own" from before a change in the settings.' in caplog.text


def test_an_imported_score_is_replaced_only_on_request(tmp_path):
    file = stored(tmp_path, {"t": [("abc", 0.6, {"lm": 9}), ("d", 0.4, {"lm": 8})]})
    with pytest.raises(AafError, match=r"does not say which scorer.*--fresh"):
        add_score(file, len, name="lm")
    add_score(file, len, name="lm", fresh=True)
    assert scores_in(file, "lm") == {("t", "abc"): 3, ("t", "d"): 1}


def test_a_retrieval_run_is_scored_by_its_documents_words(tmp_path, aaf, caplog):
    run, collection, file = (tmp_path / name for name in ("a.run", "words.tsv", "data.aafset"))
    run.write_text("q Q0 d1 1 3 bm25\nq Q0 d2 2 2 bm25\n")
    collection.write_text("d1\tThe Nile is long.\n")
    aaf("import", run, "-o", file)
    with pytest.raises(AafError, match=r"ids of documents.*--collection"):
        add_score(file, len)
    add_score(file, lambda document_id: int(document_id[1]), name="number")
    assert scores_in(file, "number") == {("q", "d1"): 1, ("q", "d2"): 2}
    aaf("import", run, "--collection", collection, "-o", file)
    add_score(file, len)
    assert scores_in(file, "len") == {("q", "d1"): 17}
    assert "No score for 1 document" in caplog.text


def test_a_cross_encoder_ranks_the_right_document_first(reference, tmp_path, aaf):
    model_or_skip(models.load_cross_encoder, CROSS_ENCODER)
    folder, file = reference / "faults" / "imports", tmp_path / "data.aafset"
    words = "--topics", folder / "ce.topics.tsv", "--collection", folder / "ce.collection.tsv"
    aaf("import", folder / "ce.run", *words, "-o", file)
    assert aaf("add-score", file, "--scorer", "cross-encoder").code == 0
    assert diagnose(file, folder / "ce.qrels", metric="mrr", rating="cross-encoder").chosen == 1


def test_a_scorer_is_found_in_the_working_directory(tmp_path, monkeypatch):
    (tmp_path / "my_opinions.py").write_text("def seven(value):\n    return 7\n")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [entry for entry in sys.path if entry])
    file = stored(tmp_path, {"t": [("abc", 1)]})
    add_score(file, "my_opinions:seven")
    assert scores_in(file, "seven") == {("t", "abc"): 7}


def test_a_score_that_is_named_as_a_cost_counts_against(tmp_path):
    file = stored(tmp_path, {"t": [("abc", 1)]})
    add_score(file, len, name="distance")
    assert scores_in(file, "distance") == {("t", "abc"): -3}


def unscored(run):
    return re.sub(r"scores=.*?, tokens", "tokens", repr(content(run)))


def test_an_explored_run_gets_the_score_and_keeps_all_else(tmp_path):
    file, run = tmp_path / "data.aafset", toy_run()
    DatasetFile(file).add(dataset_of([run]))
    add_score(file, len, layer="Senses")
    data = open_dataset(file)
    assert unscored(data[0]) == unscored(run)
    assert all(x.scores == {"len": len(x.value)} for x in data[0].layers[0].offered.labels)
    trees = data.blocks[0].trees
    assert trees.scores["len"][0] == len(trees.values[0].replace("; ", ""))


def explored(folder, text):
    DatasetFile(folder / "data.aafset").add(dataset_of([toy_run(text)]))
    return folder / "data.aafset"


def test_a_scorer_may_ask_for_word_span_and_description(tmp_path):
    file, asked = explored(tmp_path, "Table or table"), []

    def position(span, text, value, *, word, description):
        asked.append((text[slice(*span)], word, value, description))
        return span[0] + 100 * ("chart" in value)

    assert add_score(file, position, layer="Senses").scored == 4
    assert sorted(asked) == [
        (word, word, f"table ({kind})", f"a kind of {kind}")
        for word in ("Table", "table")
        for kind in ("chart", "furniture")
    ]
    data = open_dataset(file)
    offered = data[0].layers[0].offered.rows_of(0)
    assert [[x.scores["position"] for x, _ in rows] for rows in offered] == [[0, 100], [9, 109]]
    trees = data.blocks[0].trees
    for node in trees.by_depth[0]:
        assert trees.scores["position"][node] == 9 + 100 * trees.values[node].count("chart")
    assert unscored(data[0]) == unscored(toy_run("Table or table"))
    assert add_score(file, position, layer="Senses").kept == 4


@pytest.mark.parametrize(
    ("scorer", "calls"),
    [
        (lambda value: 1, 2),
        (lambda word: len(word), 2),
        (lambda text, word: text.index(word), 2),
        (lambda hypothesis, /, word: hypothesis.index(word), 2),
        (lambda value, span=None: span[0], 4),
    ],
)
def test_hypotheses_that_a_scorer_cannot_tell_apart_are_scored_once(tmp_path, scorer, calls):
    file = explored(tmp_path, "table or table")
    assert add_score(file, scorer, layer="Senses", name="own").scored == calls
    assert all("own" in x.scores for x in open_dataset(file)[0].layers[0].offered.labels)


def test_equal_values_with_other_descriptions_get_their_own_scores(tmp_path, aaf):
    table, file = tmp_path / "lists.csv", tmp_path / "data.aafset"
    table.write_text("text_id,value,confidence,description\n1,a,0.5,x\n1,a,0.3,xyz\n1,b,0.2,\n")
    aaf("import", table, "-o", file)
    add_score(file, lambda description: len(description), name="own")
    assert open_dataset(file).blocks[0].trees.scores["own"].tolist() == [1, 3, 0]


def test_a_detail_that_the_layer_lacks_is_refused_unless_it_has_a_default(tmp_path):
    file = stored(tmp_path, {"t": [("abc", 1)]})
    with pytest.raises(AafError, match=r'asks for a word.*call the parameter "value"'):
        add_score(file, lambda word: len(word or ""), name="own")
    add_score(file, lambda value, span=5: span, name="own")
    assert scores_in(file, "own") == {("t", "abc"): 5}


@pytest.mark.parametrize(("bad", "message"), [(None, "failed on"), (math.nan, "no finite number")])
def test_a_failing_scorer_is_explained_and_earlier_scores_stay(tmp_path, bad, message):
    file = stored(tmp_path, {"t": [("a", 0.6), ("b", 0.4)]})
    with pytest.raises(AafError, match=f'{message}.* "b"'):
        add_score(file, lambda value: 1 if value == "a" else bad, name="own")
    assert scores_in(file, "own") == {("t", "a"): 1}


def test_after_a_kill_it_goes_on_from_the_last_batch(tmp_path):
    file = stored(tmp_path, noisy_lists(40)[0])
    script = (
        "import itertools, os, sys, aaf_desktop\ncalls = itertools.count()\n"
        "score = lambda value: os._exit(9) if str(next(calls)) == sys.argv[2] else len(value)\n"
        "print(aaf_desktop.add_score(sys.argv[1], score, name='len').kept)"
    )
    assert subprocess.run([sys.executable, "-c", script, file, "150"]).returncode == 9
    assert 75 <= int(subprocess.check_output([sys.executable, "-c", script, file, "never"])) <= 150
    scores = scores_in(file, "len")
    assert len(scores) == 240 and all(len(value) == x for (_, value), x in scores.items())


def test_what_another_writer_stores_meanwhile_stays(tmp_path):
    texts = {"t": [("a", 0.6), ("b", 0.4)], "u": [("c", 1)], "v": [("d", 1)]}
    file = stored(tmp_path, texts, words=dict.fromkeys(texts, "old"))

    def interfering(value):
        if value == "b":
            add_score(file, len)
            stored(tmp_path, {"u": [("c", 1)], "w": [("e", 1)]}, words={"u": "new", "w": "new"})
        return 7

    add_score(file, interfering)
    assert sorted(open_dataset(file).ids) == ["t", "u", "v", "w"]
    untouched = [("t", "a"), ("t", "b"), ("v", "d")]
    assert scores_in(file, "len") == dict.fromkeys([*untouched, ("u", "c")], 1)  # it reads no text
    assert scores_in(file, "interfering") == dict.fromkeys(untouched, 7)


def test_wrong_scorers_and_texts_without_words_are_refused(tmp_path):
    file = stored(tmp_path, {"t": [("a", 1)]})
    with pytest.raises(AafError, match=r"no scorer.*language-model"):
        add_score(file, "language-modle")
    with pytest.raises(AafError, match="have no words"):
        add_score(file, "similarity")
    with pytest.raises(AafError, match="cannot be named"):
        add_score(file, len, name="joint")


def test_without_the_reader_extra_the_remedy_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr(pretrained, "find_spec", lambda name: None)
    with pytest.raises(AafError, match="needs the reader extra"):
        add_score(stored(tmp_path, {"t": [("a", 1)]}), "language-model")


def test_capitals_reach_a_language_model_as_sentences(tmp_path, monkeypatch, caplog):
    seen = []
    monkeypatch.setattr(pretrained, "model_folder", lambda *_: (tmp_path, "stand-in"))
    monkeypatch.setattr(
        models, "load_language_model", lambda *_: lambda own: seen.extend(own) or [0] * len(own)
    )
    texts = {"t": [("SO I THINK I'LL GO", 1)], "u": [("NASA", 0.5), ("nasal", 0.5)]}
    add_score(stored(tmp_path, texts), "language-model")
    assert seen == ["So I think I'll go.", "NASA", "nasal"]
    assert "all capitals" in caplog.text
    assert (as_sentence("WHY?"), as_sentence("")) == ("Why?", "")


def model_or_skip(load, name):
    try:
        return load(name, quiet)
    except AafError as error:
        pytest.skip(str(error))


def test_the_language_model_gives_the_librarys_log_probability_in_any_batch():
    score = model_or_skip(models.load_language_model, LANGUAGE_MODEL)
    sentences = ["The cat sat on the mat.", "The cat sat on the the.", "Hi.", "", "Hi."]
    together = score(sentences)
    assert together[0] > together[1] and together[3] < 0
    tokenizer, model = score.args
    for sentence, own in zip(sentences[:3], together, strict=False):
        tokens = tokenizer(tokenizer.bos_token + sentence, return_tensors="pt")["input_ids"]
        logs = model(tokens).logits[0, :-1].log_softmax(1).detach()
        assert own == pytest.approx(float(logs.gather(1, tokens[0, 1:, None]).sum()), abs=1e-3)


def tiny_model(folder, kind, config):
    """Random weights in several shards, and a tokenizer without a padding token."""
    transformers = pytest.importorskip("transformers", reason='needs the "reader" extra')
    words = Tokenizer(WordLevel({word: n for n, word in enumerate(["</s>", *"?abcdef"])}, "?"))
    words.pre_tokenizer = Whitespace()
    tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_object=words, eos_token="</s>")
    tokenizer.save_pretrained(folder)
    sizes = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2, "vocab_size": 8}
    settings = getattr(transformers, config)(**sizes, num_labels=1, initializer_range=0.5)
    getattr(transformers, kind)(settings).save_pretrained(folder, max_shard_size="2KB")
    return str(folder)


def test_a_language_model_that_sees_the_words_to_predict_is_refused(tmp_path):
    masked = tiny_model(tmp_path / "masked", "RobertaForMaskedLM", "RobertaConfig")
    with pytest.raises(AafError, match="it is not causal"):
        models.load_language_model(masked, quiet)
    causal = tiny_model(tmp_path / "causal", "GPT2LMHeadModel", "GPT2Config")
    assert models.load_language_model(causal, quiet)(["a b"])[0] < 0


def test_a_cross_encoder_without_a_padding_token_scores_each_pair_as_if_alone(tmp_path):
    folder = tiny_model(tmp_path, "GPT2ForSequenceClassification", "GPT2Config")
    score, values = models.load_cross_encoder(folder, quiet), ["b", "c d e"]
    assert score(["a", "a"], values) == [score(["a"], [value])[0] for value in values]


@pytest.mark.parametrize("scorer", ["cross-encoder", "similarity"])
def test_the_fitting_answer_scores_higher(tmp_path, scorer):
    good, bad = "Paris is the capital of France.", "Knead the dough well."
    file = stored(tmp_path, {"t": [(bad, 0.6), (good, 0.4)]}, words={"t": "France's capital?"})
    try:
        add_score(file, scorer)
    except AafError as error:
        if not any(sign in str(error) for sign in ("extra", "download", "sentence model")):
            raise
        pytest.skip(str(error))
    assert scores_in(file, scorer)["t", good] > scores_in(file, scorer)["t", bad]
