from contextlib import suppress

import pytest
from hypothesis import given

from aaf_desktop.basics.errors import AafError
from aaf_desktop.lab.game import word_list as word_list_module
from aaf_desktop.lab.game.word_list import WordList, read_word_list
from tests.mutations import SAVED_AS, damaged

WORDS = ("café", "word", "tea")
PLAIN = "#!comment: a, b\n café\u00a0\n\nword\n# rank 2\ncafé\ntea"


@pytest.fixture
def read(tmp_path):
    def save_and_read(content, name="words.txt", **options):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_word_list(tmp_path / name, **options).words

    return save_and_read


@pytest.mark.parametrize("way", SAVED_AS)
def test_comments_blanks_and_repeats_are_dropped_however_the_list_was_saved(read, way):
    assert read(SAVED_AS[way](PLAIN)) == WORDS


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "café\t30\nword\t20\ntea\t10\n"),
        ("a.txt", "café 30\nword 0.2\ntea 10\n"),
        ("a.txt", "1. café\n2. word\n3. tea\n"),
        ("a.txt", "```\ncafé\nword\ntea\n```"),
        ("a.txt", "café,\nword,\ntea,\n"),
        ("a.csv", '"café"\n"word"\n"tea"\n'),
        ("a.csv", "Word\ncafé\nword\ntea\n"),
        ("a.csv", "My list\n\nKind;Word\nplace;café\nunit;word\ndrink;tea\n"),
    ],
)
def test_words_are_found_beside_figures_and_in_tables(read, name, content):
    assert read(content, name) == WORDS


def test_case_is_kept_unless_lowered(read):
    assert read("Tea\ntea\nice cream\n") == ("Tea", "tea", "ice cream")
    assert read("Tea\ntea\n", lower=True) == ("tea",)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("rank,count\n1,30\n2,20", "line 2: there are only figures"),
        ("# nothing\n", "words.txt: there are no words"),
        ("tea\n" + "a" * 256, "line 2: .* longer than 255"),
        ("\ntea, coffee, milk", 'line 2: both "tea" and "coffee"'),
        ('["tea",\n"milk"]', "line 1: this is XML or JSON"),
    ],
)
def test_a_malformed_list_names_its_line_and_cause(read, content, message):
    with pytest.raises(AafError, match=message):
        read(content)


@given(damaged(PLAIN.encode()) | damaged(b"word,count\ntea,3\nmilk,2\n"))
def test_damage_gives_a_result_or_our_error(read, content):
    with suppress(AafError):
        assert all(read(content))


def test_letters_are_counted_in_code_point_order():
    word_list = WordList(["tee", "a語"])
    assert word_list.letters == "aet語"
    assert word_list.counts.tolist() == [[0, 2, 1, 0], [1, 0, 0, 1]]


def test_too_large_a_list_is_refused(monkeypatch):
    monkeypatch.setattr(word_list_module, "COUNT_CELLS", 5)
    with pytest.raises(AafError, match="2 words over 3 letters"):
        WordList(["ab", "c"])


def test_the_wiktionary_list_is_read_with_all_its_quirks(reference):
    for lower, sizes in ((False, (83_404, 126)), (True, (69_972, 89))):
        word_list = read_word_list(reference / "words" / "wiki-100k.txt", lower=lower)
        assert (len(word_list), len(word_list.letters)) == sizes
