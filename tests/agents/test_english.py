import json

import pytest

from aaf_desktop.agents.english import looks_foreign


@pytest.mark.parametrize(
    "text",
    [
        "Wer erfand den Kaffeefilter?",
        "Was ist in Berlin passiert?",
        "Wer schrieb The Hobbit?",
        "Quand est né Molière ?",
        "¿Quién pintó el Guernica?",
        "誰がコーヒーフィルターを発明しましたか",
    ],
)
def test_other_languages_are_noticed(text):
    assert looks_foreign(text)


@pytest.mark.parametrize(
    "text",
    ["", "42", "bass", "Who founded Los Angeles?", "When did Dvořák die?", "open door"],
)
def test_english_passes_with_its_foreign_names(text):
    assert not looks_foreign(text)


def test_hardly_any_real_english_question_is_taken_for_foreign(reference):
    articles = json.loads((reference / "qa/squad/xquad.en.json").read_text("utf-8"))["data"]
    questions = [q["question"] for a in articles for p in a["paragraphs"] for q in p["qas"]]
    assert sum(map(looks_foreign, questions)) <= len(questions) / 500


@pytest.mark.parametrize("options", [["--pipeline", "qa", "--reader", "none"], []])
def test_a_german_text_gets_one_notice(aaf, options):
    ended = aaf("explore", "Wer erfand den Filter?", "--model", "none", *options)
    assert (ended.code, ended.err.count("does not look English")) == (0, 1)
