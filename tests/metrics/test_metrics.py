import jiwer
import numpy as np
import pytest
import sacrebleu
from hypothesis import given
from hypothesis import strategies as st

from aaf_desktop import AafError, diagnose
from aaf_desktop.metrics.metric_catalog import find_metric
from aaf_desktop.trees.gold.references import normalised_value
from tests.given import imported

words = st.sampled_from(["the", "cat", "Cat", "sat", "on", "mat.", "é"])
sentences = st.lists(words, max_size=7).map(" ".join)
corpora = st.lists(st.tuples(sentences, sentences.filter(bool)), min_size=1, max_size=5)


def figure(metric, values, references, **options):
    rows = [{"text_id": f"t{n}", "value": value} for n, value in enumerate(values)]
    gold = {f"t{n}": own for n, own in enumerate(references)}
    return diagnose(imported(rows), gold, metric=metric, rating="JOINT", **options).greedy


@given(corpus=corpora)
def test_the_figures_equal_jiwer_and_sacrebleu_over_the_whole_corpus(corpus):
    values, references = map(list, zip(*corpus, strict=True))
    expected = {
        "wer": jiwer.wer(references, values),
        "cer": jiwer.cer(references, values),
        "bleu": sacrebleu.corpus_bleu(values, [references]).score,
        "chrf": sacrebleu.corpus_chrf(values, [references]).score,
    }
    assert {name: figure(name, values, references) for name in expected} == pytest.approx(expected)


def test_several_references_are_alternatives():
    values = ["the cat sat on the mat", "a dog ran off today"]
    first, second = ["the cat sat on a mat", "no"], ["a cat sat on the mat too", "a dog ran off"]
    both = list(zip(first, second, strict=True))
    assert figure("bleu", values, both) == pytest.approx(
        sacrebleu.corpus_bleu(values, [first, second]).score
    )
    assert figure("chrf", values, both) == pytest.approx(
        sacrebleu.corpus_chrf(values, [first, second]).score
    )
    assert figure("wer", values, both) == (1 + 1) / (6 + 4)
    assert figure("accuracy", ["b", "c"], [["a", "b"], ["a", "b"]]) == 0.5


def test_the_best_reachable_bleu_goes_by_each_sentences_own_score():
    data = imported("text_id,value\nq,x y z\nq,a b c")
    (row,) = diagnose(data, {"q": "a b c"}, metric="bleu").rows
    assert (row["best_value"], row["best"]) == (
        "a b c",
        pytest.approx(sacrebleu.sentence_bleu("a b c", ["a b c"]).score),
    )


def test_squads_metrics_get_no_advice_to_normalise(caplog):
    assert figure("token-f1", ["well-known"], ["well known"]) == 0
    assert "--normalise" not in caplog.text
    figure("wer", ["well-known"], ["well known"])
    assert "--normalise" in caplog.text


def test_token_f1_counts_a_repeated_word_as_often_as_both_have_it():
    assert figure("token-f1", ["bora bora bora"], ["bora bora"]) == pytest.approx(0.8)


def test_squads_metrics_ignore_case_punctuation_and_articles():
    values, references = ["The Eiffel tower!", "in old Paris"], ["eiffel tower", ["Rome", "Paris"]]
    assert figure("em", values, references) == 0.5
    assert figure("token-f1", values, references) == pytest.approx((1 + 2 * 1 / (3 + 1)) / 2)


def test_normalising_keeps_apostrophes_and_accents_and_turns_other_marks_into_spaces():
    assert (
        normalised_value(" It’s a Well-known café_bar, हिन्दी! ")
        == "it's a well known café bar हिन्दी"
    )
    assert figure("wer", ["Hello, world."], ["hello world"], normalise=True) == 0
    assert figure("accuracy", ["Hello, world."], ["hello world"], normalise=True) == 1


def test_the_command_says_when_normalising_would_change_much(caplog):
    figure("wer", ["hello world"], ["hello word"])
    assert "--normalise" not in caplog.text
    figure("wer", ["Hello, world."], ["hello world"])
    assert "(--normalise), greedy's WER is 0.00 %, not 100.00 %" in caplog.text


def length_gap(value, reference):
    return abs(len(value) - len(reference))


length_gap.lower_is_better = True


def test_a_function_of_ones_own_is_a_metric_in_either_direction():
    data = imported("text_id,value,confidence\nq,abcde,0.9\nq,abc,0.1")
    found = diagnose(data, {"q": ["xx", "x"]}, metric="tests.metrics.test_metrics:length_gap")
    assert (found.greedy, found.best) == (3, 1)
    found = diagnose(data, {"q": ["xx", "x"]}, metric=lambda value, references: len(references))
    assert found.greedy == 2


@pytest.mark.parametrize(
    ("metric", "message"),
    [
        ("blue", 'no metric "blue". Did you mean "bleu"'),
        ("p@0", "needs a cutoff above 0"),
        (lambda value, reference: 1 / 0, 'failed on "a" .ZeroDivisionError'),
        (lambda value, reference: np.nan, "no finite number"),
    ],
)
def test_a_bad_metric_is_explained(metric, message):
    with pytest.raises(AafError, match=message):
        figure(metric, ["a"], ["a"])


_SENTENCES = st.lists(st.sampled_from(["a", "b", "cat", "it,", "é", "猫"]), max_size=8).map(
    " ".join
)


@pytest.mark.parametrize("name", ["bleu", "chrf"])
@given(st.lists(st.tuples(_SENTENCES, _SENTENCES, _SENTENCES), min_size=1, max_size=3))
def test_corpus_and_sentence_figures_are_sacrebleus(name, texts):
    values, *references = map(list, zip(*texts, strict=True))
    metric = find_metric(name)
    counts = metric.count_words(values, [text[1:] for text in texts], np.arange(len(texts)))
    corpus, sentence = (getattr(sacrebleu, f"{kind}_{name}") for kind in ("corpus", "sentence"))
    assert metric.figure_over(counts) == pytest.approx(corpus(values, references).score)
    expected = [sentence(value, others).score for value, *others in texts]
    assert metric.text_figures(counts) == pytest.approx(expected)
