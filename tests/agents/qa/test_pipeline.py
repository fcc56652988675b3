import json
import re

import pytest

from aaf_desktop import open_dataset
from aaf_desktop.agents.encoder import load_encoder
from aaf_desktop.agents.qa import pipeline
from aaf_desktop.agents.qa.agents import ANSWER, PASSAGE, REPLY, SPAN_WEIGHTS, Extractor
from aaf_desktop.agents.qa.assembly import assemble
from aaf_desktop.agents.qa.corpus import SAMPLE_CORPUS, Corpus
from aaf_desktop.agents.qa.entries import Article, GoldAnswer, QaEntry
from aaf_desktop.agents.qa.evaluation import answerable, best_answer, compare_answers
from aaf_desktop.agents.qa.reader import AnswerSpan
from aaf_desktop.basics.errors import AafError, Cancelled
from aaf_desktop.exploring.explorer import explore
from aaf_desktop.stores.gold.judgment_forms import load_judgments
from aaf_desktop.trees.gold.judgments import Verdict, subject

QUESTION = "Who built the red tower?"
CORPUS = Corpus(
    [
        Article("decoy", "The red tower, the red tower! Bob saw it built."),
        Article("source", "Rain fell. Ada Byron built the tower in a year."),
        Article("other", "Nothing more happened."),
    ],
    [
        QaEntry("q", QUESTION, answers=(GoldAnswer("Ada Byron"),), relevant=("source",)),
        QaEntry("none", "Who built the green tower?"),
    ],
)
WITHOUT_MODELS = ("--reader", "none", "--model", "none")


def names(question, passage):
    scores = {"Bob": 5, "Ada Byron": 20, ". Ada Byron": 15, "Byron": 12, "a year": 1}
    found = ((re.search(re.escape(name), passage), score) for name, score in scores.items())
    return [AnswerSpan(*match.span(), score) for match, score in found if match]


NAMES = Extractor(names, SPAN_WEIGHTS, "names")


def test_exploring_recovers_from_a_wrong_first_passage():
    comparison = compare_answers(CORPUS, answerable(CORPUS), NAMES)
    assert comparison.predictions == {"greedy": {"q": "Bob"}, "explored": {"q": "Ada Byron"}}
    assert comparison.figures()["gain"]["f1"] == 100


def test_a_passage_is_read_once_for_all_types_and_both_plans():
    read = []
    counting = Extractor(lambda q, passage: read.append(passage) or names(q, passage), SPAN_WEIGHTS)
    compare_answers(CORPUS, answerable(CORPUS), counting)
    assert len(read) == len(set(read)) == 2


def test_a_reply_names_its_source_and_quotes_its_sentence():
    run = explore(QUESTION, assemble(CORPUS, NAMES))
    assert [layer.name for layer in run.layers] == ["Type", "Passage", "Answer", "Reply"]
    replies = {run.path(n).result[REPLY][0] for n in range(run.path_count)}
    sentence = "Ada Byron built the tower in a year."
    assert f"The answer is “Ada Byron”, according to source: “{sentence}”" in replies
    assert len(replies) == 4  # ". Ada Byron" is no answer of its own


def test_the_datasets_answers_become_gold():
    qa = assemble(CORPUS, NAMES)
    gold = qa.gold(explore("who built the red tower", qa))
    expected = {
        (PASSAGE, "source"): Verdict.CORRECT,
        (PASSAGE, "decoy"): Verdict.WRONG,
        (ANSWER, "Ada Byron"): Verdict.CORRECT,
        (ANSWER, "Byron"): Verdict.RATHER_CORRECT,
        (ANSWER, "Bob"): Verdict.WRONG,
    }
    assert {key: gold[subject(key[0], None, key[1])] for key in expected} == expected
    assert sorted(v for key, v in gold.items() if key.layer == REPLY) == [-2, -2, 1, 2]
    assert set(qa.gold(explore("Who built the green tower?", qa)).values()) == {Verdict.WRONG}
    assert qa.gold(explore("Who saw the tower?", qa)) == {}


def test_a_question_that_finds_nothing_says_why():
    qa = assemble(CORPUS, NAMES)
    run = explore("Zebras?", qa)
    assert best_answer(run, qa) == ""
    assert "shares a word" in run.path(0).entries[PASSAGE].note


def test_a_cancelled_evaluation_keeps_the_gold_of_its_runs(tmp_path):
    def stop(message, done=0, total=0):
        if message == "Answering" and done:
            raise Cancelled

    with pytest.raises(Cancelled):
        compare_answers(CORPUS, CORPUS.entries, NAMES, runs=tmp_path, progress=stop)
    assert load_judgments(tmp_path / "judgments.json").of(QUESTION)


def test_repeated_ids_are_refused():
    with pytest.raises(AafError, match='2 questions have the id "q"'):
        answerable(Corpus(CORPUS.articles, [CORPUS.entries[0]] * 2))


def test_the_sentence_model_finds_a_sentence_by_its_meaning(tmp_path):
    if load_encoder() is None:
        pytest.skip("the sentence model cannot be had")
    (tmp_path / "tom.txt").write_text("Tom plays chess. Tom earns his living as a dentist.")
    qa = pipeline(corpus=tmp_path, reader="none")
    run = explore("What is Tom's job?", qa)
    assert best_answer(run, qa) == "Tom earns his living as a dentist."
    assert run.provenance.options == {"corpus": str(tmp_path.resolve()), "reader": "none"}
    assert qa.gold is None


def test_evaluate_answers_writes_predictions_runs_and_gold(aaf, tmp_path):
    options = ("--limit", 4, "--predictions", tmp_path, "--runs", tmp_path / "runs", "--json")
    figures = aaf("evaluate", "answers", SAMPLE_CORPUS, *WITHOUT_MODELS, *options).json
    assert (figures["questions"], figures["paragraphs"], figures["answers"]) == (4, 18, "sentences")
    assert figures["explored"]["holds_answer"] >= 75
    for name in ("greedy", "explored"):
        answers = json.loads((tmp_path / f"{name}.json").read_bytes())
        assert list(answers) == ["q1", "q2", "q4", "q5"]  # q3 has no answer
        assert "basalt" in answers["q2"]
    runs = list(open_dataset(tmp_path / "runs"))
    assert sorted(run.provenance.strategy for run in runs) == ["beam"] * 4 + ["none"] * 4
    gold = load_judgments(tmp_path / "runs" / "judgments.json")
    assert all(gold.of(run.text) for run in runs)


def test_evaluate_answers_prints_a_table_and_refuses_other_files(aaf, tmp_path):
    assert "Explored" in aaf("evaluate", "answers", SAMPLE_CORPUS, *WITHOUT_MODELS).out
    (other := tmp_path / "other.json").write_text("[1]")
    refused = aaf("evaluate", "answers", other)
    assert refused.code == 2
    assert "other.json: this is not a SQuAD file" in refused.err
