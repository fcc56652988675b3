import csv
import os
import subprocess
import sys
from pathlib import Path

import pytest

from aaf_desktop.agents.language import pipeline
from aaf_desktop.basics.errors import AafError
from aaf_desktop.exploring.agent import SelectedHypotheses
from aaf_desktop.exploring.calls.results import as_sets
from aaf_desktop.exploring.explorer import explore
from aaf_desktop.exploring.plan import Plan
from aaf_desktop.ratings.rating_catalog import default_rating
from aaf_desktop.trees.dataset import block_of
from aaf_desktop.trees.hypothesis import Hypothesis
from benchmarks.language_commands import OUTSIDE


def best(text, language):
    run = explore(text, language)
    return run.path(default_rating(block_of(run)).rate(block_of(run)).argmax())


def test_each_noun_gets_its_five_best_senses_with_definitions(language):
    bass, oven = explore("Put the bass in the oven", language).root.sets
    assert (bass.word, bass.span, bass.only_one) == ("bass", (8, 12), True)
    assert len({hypothesis.value for hypothesis in bass.hypotheses}) == 5
    confidences = [hypothesis.confidence for hypothesis in bass.hypotheses]
    assert confidences == sorted(confidences, reverse=True)
    assert oven.hypotheses == (
        Hypothesis(
            "oven (kitchen appliance)",
            1.0,
            "kitchen appliance used for baking or roasting",
            "oven%1:06:00::",
        ),
    )


@pytest.mark.parametrize(
    ("text", "sense"),
    [
        ("The bank lends money at a low interest rate", "bank (financial institution)"),
        ("We sat on the bank of the river", "bank (slope)"),
        ("The mouse moves the cursor on the computer screen", "mouse (electronic device)"),
    ],
)
def test_the_context_decides_the_sense(language, text, sense):
    assert explore(text, language, Plan("none")).path(0).result[0][0] == sense


def test_a_noun_late_in_a_long_text_is_read_in_its_own_passage(with_model):
    text = "It rained and rained and it would not stop. " * 40 + "Click with the mouse."
    assert best(text, with_model).result[0][-1] == "mouse (electronic device)"


def test_ten_topics_name_the_senses_that_support_them(language):
    path = best("The doctor treats the infection in the hospital", language)
    (topics,) = path.entries[1].sets
    assert len({topic.value for topic in topics.hypotheses}) == 10
    assert not topics.only_one
    medicine = next(topic for topic in topics.hypotheses if topic.value == "medicine")
    definition, evidence = medicine.description.split("\nEvidence: ")
    assert "doctor" not in definition
    assert path.result[0][0] in evidence


def test_senses_that_agree_give_stronger_topics(language):
    text = "the trout and the bass"
    senses, topics, _ = language.agents
    trout, bass = offered = senses(text)

    def strength(is_fish):
        pick = next(h for h in bass.hypotheses if ("fish" in h.value) == is_fish)
        (found,) = topics(text, SelectedHypotheses.of(offered, (trout.hypotheses[:1], (pick,))))
        return found.hypotheses[0].confidence

    assert strength(is_fish=True) > strength(is_fish=False)


@pytest.mark.parametrize(
    ("text", "ontologies"),
    [
        ("Fetch the butter from the fridge", ["household_robot", "kitchen"]),
        ("Hover over the hedge and film the roses", ["drone", "garden"]),
        ("Siri, skip this song", ["virtual_assistant", "music"]),
        ("Drive to the doll and beep", ["lego_robot", "childrens_room"]),
    ],
)
def test_the_best_path_has_the_fitting_ontologies(language, text, ontologies):
    path = best(text, language)
    assert path.result[2] == ontologies
    kinds = {s.name: len(s.hypotheses) for s in path.leaf.sets}
    assert kinds == {"actors": 5, "environments": 9}


def test_topics_lead_to_an_ontology_that_the_text_does_not_mention(language):
    path = best("the oboe and the clarinet", language)
    (chosen,) = path.result_sets[2][1].hypotheses
    assert chosen.value == "music"
    assert chosen.description.endswith("none of its terms")


def test_a_courtroom_has_no_actor_and_no_environment(with_model):
    path = best("The judge read the sentence and closed the case", with_model)
    assert path.result[2] == ["none", "none"]


def test_sentences_from_outside_the_home_get_no_environment(language):
    assert sum(best(text, language).result[2][1] == "none" for text in OUTSIDE) >= 16


def test_a_text_without_nouns_gives_an_explained_empty_result(language):
    path = best("please go away", language)
    assert path.result == [[], [], []]
    assert "no noun" in path.entries[0].note


def test_results_need_no_conversion_by_the_engine(wordnet_only):
    text, given = "the cup on the table", ()
    for agent in wordnet_only.agents:
        sets = agent(text, *given)
        assert as_sets(sets, agent.name) is sets
        given = (SelectedHypotheses.of(sets, tuple(s.hypotheses[:1] for s in sets)),)


def test_another_process_gives_the_same_confidences(language):
    text = "Pour the port into a glass on the table"
    program = (
        "from aaf_desktop.agents.language import pipeline\n"
        "from aaf_desktop.exploring.explorer import explore\n"
        f"run = explore({text!r}, pipeline(reader={language.options.get('reader', 'none')!r}))\n"
        "print([layer.offered.confidence.tolist() for layer in run.layers])"
    )
    settings = {"PYTHONHASHSEED": "1"} | ({} if language.model else {"AAF_MODEL": "none"})
    printed = subprocess.check_output([sys.executable, "-c", program], env=os.environ | settings)
    here = [layer.offered.confidence.tolist() for layer in explore(text, language).layers]
    assert printed.decode().strip() == str(here)


def test_a_run_records_only_what_the_user_gave(with_model):
    provenance = explore("the cup", with_model).provenance
    assert (provenance.pipeline, provenance.options) == ("language", {})
    assert provenance.model == "Xenova/all-MiniLM-L6-v2"


def test_own_ontologies_are_read_again_when_they_change(tmp_path):
    kinds = {"Anchor": "Boat", "Tractor": "Farm"}

    def own(**things):
        for name, thing in things.items():
            (tmp_path / "places" / f"{name}.ttl").write_text(f"<#{thing}> a <#{kinds[thing]}> .")
        return pipeline(ontologies=tmp_path, model=Path("none"))

    (tmp_path / "places").mkdir()
    before, after = own(north="Anchor", south="Tractor"), own(north="Tractor", south="Anchor")
    assert best("drop the anchors from the boat", before).result[2] == ["north"]
    assert best("drop the anchors from the boat", after).result[2] == ["south"]
    assert after.options == {"ontologies": str(tmp_path.resolve()), "model": "none"}


def test_an_ontology_that_states_nothing_is_refused(tmp_path):
    (tmp_path / "empty.ttl").write_text("# to come")
    with pytest.raises(AafError, match=r"empty\.ttl: the ontology states nothing"):
        pipeline(ontologies=tmp_path, model=Path("none"))


def test_the_reference_commands_get_their_ontologies(reference, with_model):
    language = pipeline(ontologies=reference / "language" / "ontologies", reader="none")
    with (reference / "language" / "commands.csv").open(encoding="utf-8") as file:
        rows = [(row, best(row["text"], language).result[2]) for row in csv.DictReader(file)]

    def hits(column, position, common):
        labelled = [(row[column].split(), found[position]) for row, found in rows]
        return [
            sum(found in right for right, found in labelled if (common in right) == is_common)
            for is_common in (True, False)
        ]

    (robots, other_actors), (kitchens, other_places) = (
        hits("actor", 0, "robot"),
        hits("environment", 1, "kitchen"),
    )
    assert robots >= 40 and other_actors >= 5
    assert kitchens + other_places >= 46 and other_places >= 8
