import json
from contextlib import suppress

import pytest
from hypothesis import given

from aaf_desktop.agents.qa.corpus import SAMPLE_CORPUS, read_corpus
from aaf_desktop.agents.qa.entries import Article
from aaf_desktop.agents.qa.question_types import misfits, question_types
from aaf_desktop.agents.qa.retrieval import PassageIndex
from aaf_desktop.agents.qa.sentences import sentence_spans
from aaf_desktop.agents.qa.squad import holds_answer
from aaf_desktop.agents.stop_words import LANGUAGES, stop_words
from aaf_desktop.basics.errors import AafError
from aaf_desktop.metrics.word_metrics import exact_match, token_f1
from tests.mutations import SAVED_AS, damaged

QAS = [
    {"id": 7, "question": " Who? ", "answers": [{"text": "Zoë"}, {"text": "Zoë"}, {"text": 12}]},
    {"question": "Why?", "answers": [], "is_impossible": True, "plausible_answers": [{}]},
]
TOPIC = {"title": "Café", "paragraphs": [{"context": "Zoë is 12.", "qas": QAS}]}
SQUAD = json.dumps({"version": "v2.0", "data": [TOPIC, TOPIC]}, ensure_ascii=False, indent=1)


@pytest.mark.parametrize("saved", SAVED_AS)
def test_squad_is_read_however_it_was_saved(tmp_path, saved):
    (file := tmp_path / "Dev-v2.0.JSON").write_bytes(SAVED_AS[saved](SQUAD))
    corpus = read_corpus(file)
    assert corpus.articles == [Article(f"Café_{n}", "Zoë is 12.", "Café") for n in (0, 1)]
    first, second = corpus.entries[:2]
    assert (first.id, first.question, first.pre_evaluation_group) == ("7", "Who?", "dev")
    assert [answer.text for answer in first.answers] == ["Zoë", "12"]
    assert (first.relevant, second.relevant, second.answers) == (("Café_0",), (), ())


def test_a_squad_folder_gives_the_newest_official_files_with_train_first(tmp_path):
    for name in ("dev-v1.1", "dev-v2.0", "train-v2.0", "notes"):
        (tmp_path / f"{name}.json").write_text(SQUAD.replace("Café", name), "utf-8")
    titles = [article.title for article in read_corpus(tmp_path).articles]
    assert titles == ["train-v2.0"] * 2 + ["dev-v2.0"] * 2


@given(damaged(SQUAD.encode()))
def test_a_damaged_squad_file_gives_a_corpus_or_our_error(tmp_path, data):
    (file := tmp_path / "squad.json").write_bytes(data)
    with suppress(AafError):
        assert read_corpus(file).articles


def test_text_files_are_cut_into_passages_under_their_headings(tmp_path):
    (tmp_path / "pets").mkdir()
    (tmp_path / "pets" / "my_cat.MD").write_bytes(b"# Food\r\nIt eats\r\nfish.\r\n \r\nIt purrs.")
    (tmp_path / "long.txt").write_text("This sentence has some words. " * 100)
    (tmp_path / ".hidden.txt").write_text("Never read.")
    (tmp_path / "picture.png").write_bytes(b"\x89PNG")
    *long, first, second = read_corpus(tmp_path).articles
    assert first == Article("pets/my_cat.MD, passage 1", "It eats fish.", "my cat Food")
    assert second.text == "It purrs."
    assert len(long) == 3
    assert " ".join(a.text for a in long) == ("This sentence has some words. " * 100).strip()


@pytest.mark.parametrize(("name", "cause"), [("absent", "no such file"), ("", "no text here")])
def test_a_corpus_without_text_is_refused(tmp_path, name, cause):
    with pytest.raises(AafError, match=cause):
        read_corpus(tmp_path / name)


def test_the_samples_answers_stand_in_their_paragraphs():
    corpus = read_corpus(SAMPLE_CORPUS)
    texts = {article.name: article.text for article in corpus.articles}
    assert all(a.text in texts[e.indexed_article] for e in corpus.entries for a in e.answers)


def test_sentences_do_not_end_at_initials_or_abbreviations():
    parts = [
        "Dr. Watson met J. S. Bach in 1750.",
        'He said "no."',
        "Was it 3.5 m, e.g. Tall?",
        "Yes",
    ]
    text = " ".join(parts)
    assert [text[start:end] for start, end in sentence_spans(text)] == parts


def test_search_drops_zero_scores_and_keeps_ties_in_order():
    index = PassageIndex(
        [Article(str(n), text) for n, text in enumerate(["dog", "cat", "", "cat"])]
    )
    assert [n for n, _ in index.search("The CAT", 10)] == [1, 3]
    assert [n for n, _ in index.search("cat", 1)] == [1]
    assert index.search("the ?", 10) == index.search("zebra", 10) == []
    with pytest.raises(AafError, match="no words"):
        PassageIndex([Article("a", "? !")])


def test_every_language_has_stop_words():
    assert all(len(stop_words(language)) > 20 for language in LANGUAGES)


def test_answers_are_compared_as_squad_does():
    assert exact_match("The  Normans!", ["x", "normans"]) == 1
    assert exact_match("Normans of France", ["normans"]) == 0
    assert token_f1("in the 10th century", ["10th and 11th", "10th century"]) == pytest.approx(0.8)
    assert token_f1("", ["x"]) == 0
    assert (holds_answer("Often so.", ["ten"]), holds_answer("Ten, or so.", ["ten"])) == (0, 1)


@pytest.mark.parametrize(
    ("question", "kind"),
    [
        ("By whom was it sung?", "PERSON"),
        ("In which French city is it?", "LOCATION"),
        ("What did she say when she left?", "OTHER"),
        ("When it rains, how many stay in?", "MEASURE"),
        ("The war ended when?", "TIME"),
        ("何ですか", "OTHER"),
    ],
)
def test_the_type_is_a_distribution_led_by_the_questions_cue(question, kind):
    types = question_types(question)
    assert next(iter(types)) == kind
    assert sum(types.values()) == pytest.approx(1)


def test_an_answer_misfits_a_type_whose_shape_it_lacks():
    assert [misfits(kind, "in 1969") for kind in ("TIME", "PERSON", "OTHER")] == [0, 1, 0]
