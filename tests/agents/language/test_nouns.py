import pytest
from hypothesis import given
from hypothesis import strategies as st

from aaf_desktop.agents.language.nouns import find_nouns, senses_of


@pytest.mark.parametrize(
    ("text", "lemmas"),
    [
        ("Put the washing machine next to the door", ["washing_machine", "door"]),
        ("Water the plants, then iron my shirts", ["plant", "shirt"]),
        ("uhm bring the ehm cup", ["cup"]),
        ("The mice ate the children's food", ["mouse", "child", "food"]),
        ("We don’t like the café in New York.", ["cafe", "new_york"]),
        ("THE CAT SAT ON THE MAT", ["cat", "mat"]),
        ("the T-shirt and ice-cream", ["t-shirt", "ice_cream"]),
        ("a planet that orbits a star", ["planet", "star"]),
        ("Open the can if you can", ["can"]),
        ("the U.S. economy", ["u.s.", "economy"]),
        ("can you bring me something", []),
        ("日本語 🙂 1234 ...", []),
    ],
)
def test_nouns_and_compounds_are_found(text, lemmas):
    assert [noun.lemmas[0] for noun in find_nouns(text)] == lemmas


def test_a_span_covers_the_whole_compound():
    text = "mow it  with the Lawn  Mowers!"
    assert [text[slice(*noun.span)] for noun in find_nouns(text)] == ["Lawn  Mowers"]


def test_a_plural_that_is_a_word_of_its_own_has_the_senses_of_both():
    (noun,) = find_nouns("where are my glasses")
    assert {sense.lemma for sense in senses_of(noun)} == {"glasses", "glass"}


@given(st.lists(st.text(max_size=6) | st.sampled_from(["the", "dog", "'s", "n't", "-", "."])))
def test_any_text_gives_known_nouns_in_order(words):
    text = " ".join(words)
    nouns = find_nouns(text)
    offsets = [0, *(offset for noun in nouns for offset in noun.span), len(text)]
    assert offsets == sorted(offsets)
    assert all(map(senses_of, nouns))
