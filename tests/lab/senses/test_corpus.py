from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from aaf_desktop.basics.errors import AafError
from aaf_desktop.lab.senses.corpus import read_corpus, read_key, write_key
from tests.mutations import SAVED_AS, damaged


def test_only_nouns_are_targets_and_their_spans_fit_the_text(corpus):
    first, second = read_corpus(corpus)
    assert first.text == "The bank lends money to cafés on the river bank"
    assert [first.text[slice(*t.span)] for t in first.targets] == ["bank", "money", "cafés", "bank"]
    assert second.targets[0] == ("d0.s2.t0", "lawn_mower", (0, 11))


@pytest.mark.parametrize("saved_as", SAVED_AS)
def test_the_files_read_the_same_however_they_were_saved(corpus, key, saved_as):
    sentences = read_corpus(corpus)
    right = read_key(key, sentences)
    for file in (corpus, key):
        file.write_bytes(SAVED_AS[saved_as](file.read_text("utf-8")))
    assert (read_corpus(corpus), read_key(key, sentences)) == (sentences, right)


def test_a_written_key_reads_back_and_missing_nouns_are_noticed(corpus, key, caplog):
    write_key(key, {"d0.s0.t0": "bank%1:14:00::"})
    assert read_key(key, read_corpus(corpus)) == {"d0.s0.t0": {"bank%1:14:00::"}}
    assert "no line for 5 nouns" in caplog.text


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("s0.t2", "s0.t0", 'line 8: the id "d0.s0.t0" .* used twice'),
        (' lemma="money"', "", 'line 8: <instance> has no attribute "lemma"'),
        (">money<", "><", "line 8: the <instance> holds no word"),
        ("NOUN", "ADJ", "no <instance> is a noun"),
        ("sentence", "line", "not a corpus"),
    ],
)
def test_a_bad_corpus_is_refused_with_its_place(corpus, old, new, message):
    corpus.write_text(corpus.read_text("utf-8").replace(old, new), "utf-8")
    with pytest.raises(AafError, match=message):
        read_corpus(corpus)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("d0.s0.t0 bank%1:14:00::\nd0.s0.t2 bn:00055644n", "line 2"),
        ("d0.s0.t0", "line 1"),
        ("d0.s0.t0 art%1:09:00::", "not the key of that corpus"),
        ("", "the key is empty"),
    ],
)
def test_a_bad_or_foreign_key_is_refused(corpus, key, text, message):
    key.write_text(text)
    with pytest.raises(AafError, match=message):
        read_key(key, read_corpus(corpus))


@given(data=st.data(), damage_key=st.booleans())
def test_damaged_files_give_a_result_or_our_error(corpus, key, tmp_path, data, damage_key):
    copy = tmp_path / "copy"
    copy.write_bytes(data.draw(damaged((key if damage_key else corpus).read_bytes())))
    with suppress(AafError):
        assert read_key(copy if damage_key else key, read_corpus(corpus if damage_key else copy))
