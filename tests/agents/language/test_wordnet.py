import pytest

from aaf_desktop.agents.language.meanings import name_of
from aaf_desktop.agents.language.wordnet import NOUN, VERB, load_wordnet


def test_a_sense_key_leads_to_its_synset_and_relations():
    wordnet = load_wordnet()
    dog = wordnet.synset(wordnet.sense("dog%1:05:00::").synset)
    assert dog.words == ("dog", "domestic dog", "Canis familiaris")
    assert dog.examples == ("the dog barked all night",)
    assert dog.definition.endswith("occurs in many breeds")
    assert {wordnet.synset(n).words[0] for n in dog.related("@")} == {"canine", "domestic animal"}
    assert wordnet.sense("dog%1:05:99::") is None


def test_senses_come_in_wordnets_order():
    assert [sense.rank for sense in load_wordnet().senses("bass", NOUN)] == list(range(1, 9))


def test_inflected_forms_lead_to_their_lemmas():
    assert load_wordnet().base_forms("geese", NOUN) == ["goose"]
    assert load_wordnet().base_forms("carries", VERB) == ["carry"]


@pytest.mark.parametrize("lemma", ["bass", "head", "line", "point", "washington", "popcorn"])
def test_the_senses_of_a_lemma_have_distinct_names(lemma):
    names = [name_of(sense) for sense in load_wordnet().senses(lemma, NOUN)]
    assert len({name.lower() for name in names}) == len(names) > 1
    assert all(name.lower().startswith(f"{lemma} (") for name in names)
